/* One connection, inside a transaction, as the files of statements in this folder see it.
 *
 * Statements are string constants in SQL that both databases take, with ?1, ?2... for arguments.
 * Each is prepared once for a connection and found again by its text.
 *
 * Failure sticks. After one, every call does nothing and finds no rows, and the transaction's
 * runner reports it in place of whatever the work returned. So work reads straight down. */
#ifndef RJ_DB_H
#define RJ_DB_H

#include "server/store/store.h"

#include <string.h>

typedef struct {
    enum {
        RJ_SQL_END,
        RJ_SQL_NULL,
        RJ_SQL_INT,
        RJ_SQL_TEXT,
        RJ_SQL_BLOB
    } type;
    int64_t number;
    const void *data; /* NULL text or a NULL blob is SQL's NULL */
    size_t size;
} rj_sql;

#define RJ_INT(value) ((rj_sql){.type = RJ_SQL_INT, .number = (int64_t)(value)})
#define RJ_TEXT(text) ((rj_sql){.type = RJ_SQL_TEXT, .data = (text)})
#define RJ_BLOB(bytes, length) ((rj_sql){.type = RJ_SQL_BLOB, .data = (bytes), .size = (length)})
#define RJ_ARGS(...) ((const rj_sql[]){__VA_ARGS__, {.type = RJ_SQL_END}})

/* Runs a statement and gives the number of rows that it changed. `arguments` may be NULL. */
int64_t rj_db_run(rj_db *db, const char *sql, const rj_sql *arguments);
/* The first column of the first row, or `otherwise` where there is none or it is NULL. */
int64_t rj_db_number(rj_db *db, const char *sql, const rj_sql *arguments, int64_t otherwise);

/* A query's rows. Other statements may run while they are open, but not the same one. What the
 * arguments point to must live until they are closed. NULL, after a failure, is no rows. */
typedef struct rj_rows rj_rows;

rj_rows *rj_db_query(rj_db *db, const char *sql, const rj_sql *arguments);
/* As that, for more rows than memory should hold at once. No other statement runs meanwhile. */
rj_rows *rj_db_stream(rj_db *db, const char *sql, const rj_sql *arguments);
bool rj_rows_next(rj_rows *rows);
void rj_rows_close(rj_rows *rows);

/* A column of the present row, valid until the next. NULL reads as 0, "" or no bytes. */
int64_t rj_rows_int(rj_rows *rows, int column);
const char *rj_rows_text(rj_rows *rows, int column);
const void *rj_rows_blob(rj_rows *rows, int column, size_t *size);

/* ---- The statements of an upload ----
 *
 * On PostgreSQL these cost a batch of writes a few round trips in all, where any other statement
 * costs one each time. On SQLite they are statements like the rest. */

/* A query that a write's `foresee` can have answered ahead. The answer is dropped when a table that
 * the query names is changed; by a deferred change, only if the query's first argument is one of
 * the change's too. So that argument must be the key of every row that a deferred change could
 * bring into the answer. It also names each table from which a trigger or a cascade reaches those
 * that it reads, but for players and boards. */
rj_rows *rj_db_look_up(rj_db *db, const char *sql, const rj_sql *arguments);
int64_t rj_db_look_up_number(rj_db *db, const char *sql, const rj_sql *arguments,
                             int64_t otherwise);
/* As that, for an answer that may lack the writes which share the commit. */
rj_rows *rj_db_glance(rj_db *db, const char *sql, const rj_sql *arguments);

/* A change that may wait until something could see it, and then go together with the like changes
 * of other writes: those to players, then to runs, then the rest in the order of their first use.
 * It is an INSERT with VALUES for one row or an UPDATE with a WHERE, in which {place} counts from 1
 * among those that go together. Or it has no arguments, and then runs once, after them all. */
void rj_db_defer(rj_db *db, const char *sql, const rj_sql *arguments);

#endif
