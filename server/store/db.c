#include "server/store/driver.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void rj_db_fail(rj_db *db, rj_status status, const char *format, ...)
{
    if (db->failure != RJ_OK)
        return;
    db->failure = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(db->why.detail, sizeof db->why.detail, format, arguments);
    va_end(arguments);
}

void rj_db_fail_memory(rj_db *db)
{
    rj_db_fail(db, RJ_OVERLOADED, "out of memory");
}

void rj_db_wipe_log(rj_db *db)
{
    if (db->driver == &rj_sqlite)
        atomic_store(&db->place->wipe_due, true);
}

bool rj_db_failed(const rj_db *db)
{
    return db->failure != RJ_OK;
}

rj_status rj_db_status(const rj_db *db, rj_status status, rj_error *error)
{
    if (db->failure == RJ_OK)
        return status;
    *error = db->why;
    return db->failure;
}

rj_status rj_db_open(rj_db_place *place, rj_db_use use, rj_db **opened, rj_error *error)
{
    *opened = NULL;
    rj_db *db = calloc(1, sizeof *db);
    if (!db)
        return rj_fail_memory(error);
    db->driver = place->driver;
    db->place = place;
    db->use = use;
    db->driver->connect(db);

    rj_status status = rj_db_status(db, RJ_OK, error);
    if (status == RJ_OK)
        *opened = db;
    else
        rj_db_close(db);
    return status;
}

void rj_db_close(rj_db *db)
{
    if (!db)
        return;
    for (size_t i = 0; i < RJ_COUNT(db->buckets); i++) {
        for (rj_rows *rows = db->buckets[i], *next; rows; rows = next) {
            next = rows->next;
            db->driver->discard(rows);
            free(rows);
        }
    }
    db->driver->disconnect(db);
    free(db);
}

void rj_db_forgive(rj_db *db)
{
    for (size_t i = 0; db->open_count > 0 && i < RJ_COUNT(db->buckets); i++)
        for (rj_rows *rows = db->buckets[i]; rows; rows = rows->next)
            rj_rows_close(rows);
    if (!db->lost)
        db->failure = RJ_OK;
}

void rj_db_rollback(rj_db *db)
{
    rj_db_forgive(db);
    if (!rj_db_failed(db))
        db->driver->rollback(db);
    db->lost = rj_db_failed(db);
}

/* Puts the driver's words in place of the portable ones, outside quotes and comments. */
static const char *translate(rj_db *db, const char *sql, rj_buffer *out)
{
    while (*sql) {
        const char *const *pair = db->driver->dialect;
        while (*pair && strncmp(sql, pair[0], strlen(pair[0])) != 0)
            pair += 2;
        if (*pair) {
            rj_buffer_add_text(out, pair[1]);
            sql += strlen(pair[0]);
            continue;
        }
        const char *last = sql;
        if (*sql == '\'' || strncmp(sql, "--", 2) == 0)
            last = strchr(sql + 1, *sql == '\'' ? '\'' : '\n');
        size_t length = last ? (size_t)(last - sql) + 1 : strlen(sql);
        rj_buffer_add(out, sql, length);
        sql += length;
    }
    if (out->failed)
        rj_db_fail_memory(db);
    return rj_buffer_text(out);
}

void rj_db_script(rj_db *db, const char *sql)
{
    rj_buffer translated = {0};
    sql = translate(db, sql, &translated);
    if (!rj_db_failed(db))
        db->driver->script(db, sql);
    rj_buffer_free(&translated);
}

void rj_db_control(rj_db *db, const char *sql)
{
    if (!rj_db_failed(db))
        db->driver->control(db, sql);
}

static rj_rows *prepare(rj_db *db, const char *sql)
{
    size_t size = strlen(sql) + 1;
    rj_rows *rows = calloc(1, sizeof *rows + size);
    if (!rows) {
        rj_db_fail_memory(db);
        return NULL;
    }
    rows->db = db;
    memcpy(rows->sql, sql, size);

    rj_buffer translated = {0};
    sql = translate(db, sql, &translated);
    if (db->statement_count == RJ_MAX_STATEMENTS)
        rj_db_fail(db, RJ_INTERNAL, "more than %d different statements", RJ_MAX_STATEMENTS);
    if (!rj_db_failed(db))
        db->driver->prepare(rows, sql);
    rj_buffer_free(&translated);
    if (rj_db_failed(db)) {
        db->driver->discard(rows);
        free(rows);
        return NULL;
    }
    db->statement_count++;
    return rows;
}

/* PostgreSQL fixes the types of arguments when it prepares, so they are part of the key. The
 * length of the text is hash enough for a few hundred statements. */
static rj_rows *find(rj_db *db, const char *sql, const rj_sql *arguments)
{
    uint64_t types = 0;
    size_t count = 0;
    for (; arguments[count].type != RJ_SQL_END; count++)
        types = types * 5 + arguments[count].type;
    if (count > RJ_MAX_ARGUMENTS) {
        rj_db_fail(db, RJ_INTERNAL, "more than %d arguments: %.80s", RJ_MAX_ARGUMENTS, sql);
        return NULL;
    }

    rj_rows **bucket = &db->buckets[strlen(sql) % RJ_COUNT(db->buckets)], *rows = *bucket;
    while (rows && (rows->types != types || strcmp(rows->sql, sql) != 0))
        rows = rows->next;
    if (rows)
        return rows;
    rows = prepare(db, sql);
    if (rows) {
        rows->types = types;
        rows->next = *bucket;
        *bucket = rows;
    }
    return rows;
}

static rj_rows *start(rj_db *db, const char *sql, const rj_sql *arguments, rj_sending how)
{
    static const rj_sql none = {.type = RJ_SQL_END};
    if (!arguments)
        arguments = &none;
    rj_rows *rows = rj_db_failed(db) ? NULL : find(db, sql, arguments);
    if (!rows)
        return NULL;
    if (rows->open) {
        rj_db_fail(db, RJ_INTERNAL, "a statement was run inside itself: %.80s", sql);
        return NULL;
    }
    rows->open = true;
    rows->finished = false;
    db->open_count++;
    db->driver->start(rows, arguments, how);
    return rows;
}

rj_rows *rj_db_query(rj_db *db, const char *sql, const rj_sql *arguments)
{
    return start(db, sql, arguments, RJ_AT_ONCE);
}

rj_rows *rj_db_stream(rj_db *db, const char *sql, const rj_sql *arguments)
{
    return start(db, sql, arguments, RJ_STREAMED);
}

rj_rows *rj_db_look_up(rj_db *db, const char *sql, const rj_sql *arguments)
{
    return start(db, sql, arguments, RJ_LOOKED_UP);
}

rj_rows *rj_db_glance(rj_db *db, const char *sql, const rj_sql *arguments)
{
    return start(db, sql, arguments, RJ_GLANCED);
}

void rj_db_defer(rj_db *db, const char *sql, const rj_sql *arguments)
{
    rj_rows *rows = start(db, sql, arguments, RJ_DEFERRED);
    rj_rows_next(rows);
    rj_rows_close(rows);
}

int64_t rj_db_run(rj_db *db, const char *sql, const rj_sql *arguments)
{
    rj_rows *rows = rj_db_query(db, sql, arguments);
    while (rj_rows_next(rows))
        continue;
    int64_t changes = rj_db_failed(db) ? 0 : db->driver->changes(rows);
    rj_rows_close(rows);
    return changes;
}

static int64_t first_number(rj_rows *rows, int64_t otherwise)
{
    int64_t number = otherwise;
    if (rj_rows_next(rows) && !rj_rows_null(rows, 0))
        number = rj_rows_int(rows, 0);
    rj_rows_close(rows);
    return number;
}

int64_t rj_db_number(rj_db *db, const char *sql, const rj_sql *arguments, int64_t otherwise)
{
    return first_number(rj_db_query(db, sql, arguments), otherwise);
}

int64_t rj_db_look_up_number(rj_db *db, const char *sql, const rj_sql *arguments, int64_t otherwise)
{
    return first_number(rj_db_look_up(db, sql, arguments), otherwise);
}

bool rj_rows_next(rj_rows *rows)
{
    if (!rows || rows->finished || rj_db_failed(rows->db))
        return false;
    rows->finished = !rows->db->driver->step(rows);
    return !rows->finished;
}

void rj_rows_close(rj_rows *rows)
{
    if (!rows || !rows->open)
        return;
    rows->db->driver->finish(rows);
    rows->open = false;
    rows->db->open_count--;
}

bool rj_rows_null(rj_rows *rows, int column)
{
    return rows->db->driver->is_null(rows, column);
}

int64_t rj_rows_int(rj_rows *rows, int column)
{
    return rows->db->driver->number(rows, column);
}

const char *rj_rows_text(rj_rows *rows, int column)
{
    return rows->db->driver->text(rows, column);
}

const void *rj_rows_blob(rj_rows *rows, int column, size_t *size)
{
    return rows->db->driver->blob(rows, column, size);
}
