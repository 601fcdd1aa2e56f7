#ifndef RJ_STORE_NUMBERS_H
#define RJ_STORE_NUMBERS_H

#include "server/store/db.h"

/* Fills `numbers` from the first column of a query, and gives how many there were room for. */
static inline size_t rj_db_numbers(rj_db *db, const char *sql, const rj_sql *arguments,
                                   int64_t *numbers, size_t capacity)
{
    size_t count = 0;
    rj_rows *rows = rj_db_query(db, sql, arguments);
    while (count < capacity && rj_rows_next(rows))
        numbers[count++] = rj_rows_int(rows, 0);
    rj_rows_close(rows);
    return count;
}

#endif
