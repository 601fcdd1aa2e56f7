/* Sending a statement to PostgreSQL, with one list of arguments or with many at once. */
#ifndef RJ_POSTGRES_STATEMENT_H
#define RJ_POSTGRES_STATEMENT_H

#include "server/store/postgres_link.h"

/* What rj_rows has in `prepared`. */
typedef struct {
    char *sql;                       /* in PostgreSQL's dialect */
    char name[16], name_for_set[16]; /* "" until it is prepared in that form */
    bool changes;                    /* it is not a query */
    char table[RJ_MAX_ID + 1];       /* that it changes; "" if that could be any */

    /* While its rows are open. */
    PGresult *result;
    int row, end;
    bool borrowed;  /* the result is a foreseen answer's */
    bool streaming; /* more results are to come */
} rj_statement;

static inline rj_statement *rj_statement_of(const rj_rows *rows)
{
    return rows->prepared;
}

void rj_statement_make(rj_rows *rows, const char *sql);
void rj_statement_free(rj_rows *rows);

/* Prepares it unless it has been, for `count` lists like this one. It may wait for the database. */
void rj_statement_prepare(rj_rows *rows, const rj_sql *arguments, size_t count);
/* Prepares it likewise, and sends it as one request. With several lists, a query gives the rows of
 * each in turn, with the list's place, from 1, in a last column. */
void rj_statement_send(rj_rows *rows, const rj_sql *const *lists, size_t count);

/* A copy, with all that it points to, in one block from malloc. NULL when out of memory. */
rj_sql *rj_arguments_copy(const rj_sql *arguments, size_t *size);
bool rj_argument_equal(const rj_sql *left, const rj_sql *right);

#endif
