/* The driver for PostgreSQL: transactions, and the rows of statements, which come in binary. */
#include "server/base/clock.h"
#include "server/store/postgres_batch.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    TYPE_NUMERIC = 1700, /* the numbers of built-in types never change */
    JUST_NOW = 10,       /* milliseconds */
};

/* ---- Transactions ---- */

static void script(rj_db *db, const char *sql)
{
    rj_foresight_forget(db, "", NULL);
    rj_changes_make_way(db, true);
    rj_link_script(db, sql);
}

/* A connection that has lain idle may be dead, and that must show before any work runs. On one that
 * worked just now, this goes with the first statement. */
static void begin_read(rj_db *db)
{
    static const char begin[] = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
    if (db->use != RJ_DB_WATCHER && rj_clock_ticks() - db->link.answered_at < JUST_NOW)
        rj_link_queue_command(db, begin);
    else
        rj_link_script(db, begin);
}

/* Each later statement takes a new snapshot, and so sees what the lock's last holder wrote. */
static void begin_write(rj_db *db)
{
    rj_link_queue_command(db, "BEGIN ISOLATION LEVEL READ COMMITTED");
    rj_db_run(db, "SELECT FROM installation FOR UPDATE", NULL);
}

static void end_batch(rj_db *db)
{
    rj_changes_end(db);
    rj_foresight_end(db);
    db->link.news_count = 0;
}

void rj_db_tell_nodes(rj_db *db, int64_t news)
{
    rj_link *link = &db->link;
    bool wanted = db->driver == &rj_postgres && link->news_count < RJ_COUNT(link->news);
    for (size_t i = 0; wanted && i < link->news_count; i++)
        wanted = link->news[i] != news;
    if (wanted)
        link->news[link->news_count++] = news;
}

/* It is the node and then its news, in hexadecimal. */
static void queue_notification(rj_db *db)
{
    rj_buffer sql = {0};
    rj_buffer_printf(&sql, "NOTIFY runjudge, '%" PRIx64, db->place->node);
    for (size_t i = 0; i < db->link.news_count; i++)
        rj_buffer_printf(&sql, " %" PRIx64, (uint64_t)db->link.news[i]);
    rj_buffer_add_byte(&sql, '\'');
    if (sql.failed)
        rj_db_fail_memory(db);
    rj_link_queue_command(db, sql.data);
    rj_buffer_free(&sql);
}

static void commit_write(rj_db *db)
{
    rj_changes_make_way(db, true);
    if (db->link.news_count > 0)
        queue_notification(db);
    rj_link_queue_command(db, "COMMIT");
    PGresult *result = rj_link_last(db);
    /* A transaction that has failed answers ROLLBACK, with no error. */
    if (!result || strcmp(PQcmdStatus(result), "COMMIT") != 0)
        rj_db_fail(db, RJ_STORAGE_UNAVAILABLE, "PostgreSQL did not commit");
    PQclear(result);
    end_batch(db);
}

static void rollback(rj_db *db)
{
    end_batch(db);
    rj_link_roll_back(db);
}

static void disconnect(rj_db *db)
{
    end_batch(db);
    rj_link_disconnect(db);
}

static void write_version(rj_db *db, int64_t version)
{
    rj_link_script(db, "CREATE TABLE IF NOT EXISTS schema_version (version BIGINT NOT NULL);"
                       "DELETE FROM schema_version");
    rj_db_run(db, "INSERT INTO schema_version VALUES (?1)", RJ_ARGS(RJ_INT(version)));
}

static void set_triggers(rj_db *db, bool on)
{
    rj_link_script(db, on ? "ALTER TABLE IF EXISTS runs ENABLE TRIGGER USER"
                          : "ALTER TABLE IF EXISTS runs DISABLE TRIGGER USER");
}

/* ---- Statements ---- */

static void start(rj_rows *rows, const rj_sql *arguments, rj_sending how)
{
    rj_db *db = rows->db;
    rj_statement *statement = rj_statement_of(rows);
    statement->row = -1;
    statement->end = 0;
    if (rj_foresight_answer(rows, arguments, how))
        return;
    if (statement->changes)
        rj_foresight_forget(db, statement->table, how == RJ_DEFERRED ? arguments : NULL);
    if (how == RJ_DEFERRED && rj_changes_defer(rows, arguments))
        return;

    rj_changes_make_way(db, statement->changes);
    if (how == RJ_STREAMED)
        rj_link_settle(db);
    if (db->link.pipelined)
        rj_link_queue(db);
    rj_statement_send(rows, &arguments, 1);
    if (rj_db_failed(db))
        return;
    statement->streaming = how == RJ_STREAMED && PQsetSingleRowMode(db->connection);
    if (db->link.pipelined)
        rj_link_limit_queue(db);
    else if (!statement->streaming)
        statement->result = rj_link_last(db);
    statement->end = PQntuples(statement->result);
}

static bool step(rj_rows *rows)
{
    rj_statement *statement = rj_statement_of(rows);
    if (statement->streaming) {
        PQclear(statement->result);
        statement->result = rj_link_next(rows->db);
        statement->row = -1;
        statement->end = PQntuples(statement->result);
    }
    return ++statement->row < statement->end;
}

static int64_t changes(rj_rows *rows)
{
    return strtoll(PQcmdTuples(rj_statement_of(rows)->result), NULL, 10);
}

static void finish(rj_rows *rows)
{
    rj_statement *statement = rj_statement_of(rows);
    if (!statement->borrowed)
        PQclear(statement->result);
    if (statement->streaming)
        PQclear(rj_link_last(rows->db));
    statement->result = NULL;
    statement->streaming = statement->borrowed = false;
}

static bool is_null(rj_rows *rows, int column)
{
    const rj_statement *statement = rj_statement_of(rows);
    return PQgetisnull(statement->result, statement->row, column);
}

static const void *blob(rj_rows *rows, int column, size_t *size)
{
    const rj_statement *statement = rj_statement_of(rows);
    const char *value = PQgetvalue(statement->result, statement->row, column);
    *size = (size_t)PQgetlength(statement->result, statement->row, column);
    return value ? value : "";
}

/* libpq puts a NUL after every value. */
static const char *text(rj_rows *rows, int column)
{
    size_t size;
    return blob(rows, column, &size);
}

static int64_t read_signed(const uint8_t *bytes, size_t size)
{
    uint64_t value = size > 0 && bytes[0] >= 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return (int64_t)value;
}

/* What sum() gives: 16-bit words for the count of digits, the power of the first, the sign and the
 * scale, and then digits in base 10,000. */
static int64_t read_numeric(const uint8_t *bytes)
{
    int64_t count = read_signed(bytes, 2), power = read_signed(bytes + 2, 2);
    uint64_t value = 0;
    for (int64_t i = 0; i <= power; i++)
        value = value * 10000 + (uint64_t)(i < count ? read_signed(bytes + 8 + 2 * i, 2) : 0);
    return (int64_t)(read_signed(bytes + 4, 2) != 0 ? 0 - value : value);
}

static int64_t number(rj_rows *rows, int column)
{
    size_t size;
    const uint8_t *bytes = blob(rows, column, &size);
    Oid type = PQftype(rj_statement_of(rows)->result, column);
    return type == TYPE_NUMERIC && size > 0 ? read_numeric(bytes) : read_signed(bytes, size);
}

/* Text sorts by its bytes, as in SQLite, whatever the database's locale. */
static const char *const dialect[] = {
    "?",       "$", "{key}",  "BIGINT PRIMARY KEY",   "{clustered}", "",
    "{place}", "1", " TEXT ", " TEXT COLLATE \"C\" ", " TEXT,",      " TEXT COLLATE \"C\",",
    NULL,
};

const rj_driver rj_postgres = {
    .name = "postgres",
    .dialect = dialect,
    .begin_migration = "BEGIN ISOLATION LEVEL READ COMMITTED;"
                       "SELECT pg_advisory_xact_lock(" RJ_LOCK_MIGRATION ")",
    .read_version = "SELECT version FROM schema_version",
    .list_tables = "SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
                   "WHERE nspname = current_schema() AND relkind = 'r' "
                   "AND relname NOT IN ('schema_version', 'history')",
    .has_history = "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND "
                   "tablename = 'history'",
    .connect = rj_link_connect,
    .disconnect = disconnect,
    .script = script,
    .control = script,
    .begin_read = begin_read,
    .begin_write = begin_write,
    .foresee = rj_foresight_gather,
    .begin_part = rj_changes_begin_part,
    .end_part = rj_changes_end_part,
    .commit_write = commit_write,
    .rollback = rollback,
    .write_version = write_version,
    .set_triggers = set_triggers,
    .prepare = rj_statement_make,
    .discard = rj_statement_free,
    .start = start,
    .step = step,
    .changes = changes,
    .finish = finish,
    .is_null = is_null,
    .number = number,
    .text = text,
    .blob = blob,
};
