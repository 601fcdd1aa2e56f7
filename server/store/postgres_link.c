/* A server cannot tell a slow statement from a dead database by waiting for it. So only the
 * watcher, whose statements are quick, has a short time limit; when that passes it marks the
 * database as away, and every other connection stops waiting. In the other direction, PostgreSQL
 * drops a node that falls silent inside a write, so that the rest can take the lock. */
#include "server/store/postgres_link.h"

#include "server/base/clock.h"
#include "server/base/ids.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SLICE = 200, /* milliseconds between looks at `away` */
    PIPELINE_DEPTH = 256,
};

static void lose(rj_db *db, const char *why)
{
    char line[RJ_MAX_DETAIL];
    rj_text_copy(line, sizeof line, why);
    line[strcspn(line, "\n")] = '\0';
    rj_db_fail(db, RJ_STORAGE_UNAVAILABLE, "PostgreSQL: %s", line);
    db->lost = true;
}

static bool waited_too_long(const rj_db *db, int64_t waited)
{
    if (db->use == RJ_DB_WATCHER)
        return waited > RJ_MAX_STALL;
    if (db->use == RJ_DB_READER || db->use == RJ_DB_WRITER)
        return atomic_load(&db->place->away) || waited > RJ_MAX_STATEMENT_TIME + RJ_MAX_STALL;
    return false;
}

static void await(rj_db *db, short events)
{
    struct pollfd socket = {.fd = PQsocket(db->connection), .events = events};
    int64_t since = rj_clock_ticks();
    while (socket.fd >= 0 && poll(&socket, 1, SLICE) <= 0) {
        if (waited_too_long(db, rj_clock_ticks() - since)) {
            lose(db, "no answer");
            if (db->use == RJ_DB_WATCHER)
                atomic_store(&db->place->away, true);
            return;
        }
    }
    if (!PQconsumeInput(db->connection))
        lose(db, PQerrorMessage(db->connection));
}

static void flush(rj_db *db, int sent)
{
    int unsent = sent ? PQflush(db->connection) : -1;
    while (unsent > 0 && !db->lost) {
        await(db, POLLIN | POLLOUT);
        unsent = PQflush(db->connection);
    }
    if (unsent < 0)
        lose(db, PQerrorMessage(db->connection));
}

bool rj_link_has_queue(const rj_db *db)
{
    return PQpipelineStatus(db->connection) != PQ_PIPELINE_OFF;
}

void rj_link_sent(rj_db *db, int sent)
{
    if (!sent || !rj_link_has_queue(db))
        flush(db, sent);
}

/* By the class of its SQLSTATE: is the statement at fault, or the database? */
static void fail_by_sqlstate(rj_db *db, const PGresult *result)
{
    static const char *const ours[] = {"0A", "21", "22", "23", "2B", "42", "54", "P0"};
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const char *severity = PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED);
    if (!state || !message || !severity || strcmp(severity, "ERROR") != 0) {
        lose(db, message ? message : PQerrorMessage(db->connection));
        return;
    }
    rj_status status = RJ_STORAGE_UNAVAILABLE;
    for (size_t i = 0; i < RJ_COUNT(ours); i++)
        if (strncmp(state, ours[i], 2) == 0)
            status = RJ_INTERNAL;
    rj_db_fail(db, status, "PostgreSQL: %s", message);
    /* After a failover this may be a standby, and a new connection may find the primary. */
    if (strcmp(state, "25006") == 0)
        db->lost = true;
}

PGresult *rj_link_next(rj_db *db)
{
    while (!db->lost && PQisBusy(db->connection))
        await(db, POLLIN);
    PGresult *result = db->lost ? NULL : PQgetResult(db->connection);
    if (result && PQresultStatus(result) == PGRES_FATAL_ERROR)
        fail_by_sqlstate(db, result);
    return result;
}

/* The next result of a queue that has been sent, or NULL at its end. */
static PGresult *next_of_queue(rj_db *db)
{
    PGresult *result = NULL;
    while (!result && !db->lost)
        result = rj_link_next(db);
    if (result && PQresultStatus(result) != PGRES_PIPELINE_SYNC)
        return result;
    PQclear(result);
    if (!db->lost && !PQexitPipelineMode(db->connection))
        lose(db, PQerrorMessage(db->connection));
    return NULL;
}

static void send_queue(rj_db *db)
{
    db->link.queued = 0;
    if (!db->lost)
        flush(db, PQpipelineSync(db->connection));
}

PGresult *rj_link_last(rj_db *db)
{
    bool queued = rj_link_has_queue(db);
    if (queued)
        send_queue(db);
    PGresult *last = NULL;
    for (PGresult *next; (next = queued ? next_of_queue(db) : rj_link_next(db)); last = next)
        PQclear(last);
    if (!db->link.rolling_back)
        db->link.answered_at = rj_clock_ticks();
    db->link.rolling_back = false;
    return last;
}

size_t rj_link_collect(rj_db *db, PGresult **results, size_t capacity)
{
    size_t count = 0;
    if (!rj_link_has_queue(db))
        return 0;
    send_queue(db);
    for (PGresult *result; (result = next_of_queue(db)) != NULL;) {
        if (PQresultStatus(result) == PGRES_TUPLES_OK && count < capacity)
            results[count++] = result;
        else
            PQclear(result);
    }
    return count;
}

void rj_link_settle(rj_db *db)
{
    if (db->link.rolling_back || rj_link_has_queue(db))
        PQclear(rj_link_last(db));
}

void rj_link_queue(rj_db *db)
{
    if (db->link.rolling_back)
        rj_link_settle(db);
    if (!rj_db_failed(db) && !PQenterPipelineMode(db->connection))
        lose(db, PQerrorMessage(db->connection));
}

void rj_link_queue_command(rj_db *db, const char *sql)
{
    rj_link_queue(db);
    if (!rj_db_failed(db))
        rj_link_sent(db, PQsendQueryParams(db->connection, sql, 0, NULL, NULL, NULL, NULL, 0));
}

void rj_link_limit_queue(rj_db *db)
{
    if (++db->link.queued == PIPELINE_DEPTH)
        rj_link_settle(db);
}

void rj_postgres_pipeline(rj_db *db, bool on)
{
    rj_link_settle(db);
    db->link.pipelined = on;
}

void rj_link_script(rj_db *db, const char *sql)
{
    rj_link_settle(db);
    if (rj_db_failed(db))
        return;
    rj_link_sent(db, PQsendQuery(db->connection, sql));
    PQclear(rj_link_last(db));
}

/* Nobody need wait for the answer, which is read when the connection is next used. */
void rj_link_roll_back(rj_db *db)
{
    rj_link_settle(db);
    rj_db_forgive(db);
    if (db->lost || PQtransactionStatus(db->connection) == PQTRANS_IDLE)
        return;
    rj_link_sent(db, PQsendQuery(db->connection, "ROLLBACK"));
    db->link.rolling_back = true;
    if (db->use != RJ_DB_READER && db->use != RJ_DB_WRITER)
        rj_link_settle(db);
}

static void ignore_notice(void *context, const char *message)
{
    (void)context, (void)message;
}

/* Nodes that number a run in the same millisecond differ only by their tags, so each holds a lock
 * on its own. After a lost connection it looks in the same place first. */
static void take_tag(rj_db *db)
{
    const uint64_t count = 1U << RJ_TAG_BITS;
    for (uint64_t i = 0; i < count && !rj_db_failed(db); i++) {
        int64_t tag = (int64_t)((db->place->node + i) % count);
        if (rj_db_number(db, "SELECT pg_try_advisory_lock(" RJ_LOCK_TAGS " + ?1)",
                         RJ_ARGS(RJ_INT(tag)), 0)) {
            rj_number_tag(tag);
            return;
        }
    }
    rj_db_fail(db, RJ_STORAGE_UNAVAILABLE, "PostgreSQL: more than %" PRIu64 " nodes", count);
}

static bool belongs_to_server(const rj_db *db)
{
    return db->use != RJ_DB_COMMAND_READ && db->use != RJ_DB_COMMAND_WRITE;
}

static void set_up_session(rj_db *db)
{
    bool serves = belongs_to_server(db);
    int stall = db->use == RJ_DB_WRITER ? RJ_MAX_STALL : RJ_MAX_STATEMENT_TIME;
    char sql[512];
    snprintf(sql, sizeof sql,
             "SET client_encoding = 'UTF8'; SET jit = off; SET statement_timeout = %d;"
             "SET idle_in_transaction_session_timeout = %d; SET tcp_user_timeout = %d;"
             "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10;"
             "SELECT set_config('synchronous_commit', 'on', false)"
             " WHERE current_setting('synchronous_commit') = 'off'",
             serves ? RJ_MAX_STATEMENT_TIME : 0, serves ? stall : 0, serves ? stall : 0);
    rj_link_script(db, sql);
    /* A plan is kept, and one made while a table was small would go on reading all of it. */
    rj_link_script(db, "SET enable_seqscan = off");
    if (serves)
        rj_link_script(db, "SET enable_hashjoin = off; SET enable_mergejoin = off");
    if (db->use == RJ_DB_WATCHER && !rj_db_failed(db)) {
        rj_link_script(db, "LISTEN runjudge; SELECT pg_advisory_lock_shared(" RJ_LOCK_SERVERS ")");
        take_tag(db);
    }
}

void rj_link_connect(rj_db *db)
{
    /* A kept connection may lead to a machine that has vanished, while the watcher's new one works.
     * Only TCP can tell that from a slow statement. */
    char unacknowledged[16];
    snprintf(unacknowledged, sizeof unacknowledged, "%d", belongs_to_server(db) ? RJ_MAX_STALL : 0);
    /* Of several hosts, only the primary will do: a standby takes no writes, and its reads may lack
     * what was acknowledged. A command that only reads, such as a backup, may use any. */
    const char *host_kind = db->use == RJ_DB_COMMAND_READ ? "any" : "read-write";
    /* The URL comes last, so its parameters override these. The two timeouts are for each host, in
     * seconds, and for unacknowledged data, in milliseconds. */
    static const char *const keys[] = {
        "connect_timeout",  "fallback_application_name", "keepalives_idle", "keepalives_interval",
        "tcp_user_timeout", "target_session_attrs",      "dbname",          NULL};
    const char *values[] = {"5",       "runjudge",         "30", "10", unacknowledged,
                            host_kind, db->place->address, NULL};

    /* libpq's own complaint would quote the URL, password and all. */
    PQconninfoOption *parsed = PQconninfoParse(db->place->address, NULL);
    if (!parsed) {
        rj_db_fail(db, RJ_INVALID_REQUEST,
                   "--database: libpq cannot read the URL; check its "
                   "parameters, and percent-encode any punctuation in the password");
        return;
    }
    PQconninfoFree(parsed);

    db->connection = PQconnectdbParams(keys, values, 1);
    if (PQstatus(db->connection) != CONNECTION_OK || PQsetnonblocking(db->connection, 1) != 0) {
        lose(db, PQerrorMessage(db->connection));
        return;
    }
    PQsetNoticeProcessor(db->connection, ignore_notice, NULL);
    set_up_session(db);
}

void rj_link_disconnect(rj_db *db)
{
    if (db->connection)
        PQfinish(db->connection);
}

static bool take_notifications(rj_db *db, rj_listener *listener, void *context)
{
    bool others = false;
    for (PGnotify *note; (note = PQnotifies(db->connection)) != NULL; PQfreemem(note)) {
        char *rest, *end;
        if (strtoull(note->extra, &rest, 16) == db->place->node)
            continue;
        others = true;
        for (uint64_t news = strtoull(rest, &end, 16); end != rest;
             news = strtoull(rest, &end, 16)) {
            listener((int64_t)news, context);
            rest = end;
        }
    }
    return others;
}

void rj_postgres_wait(rj_db *db, int milliseconds, rj_listener *listener, void *context)
{
    struct pollfd socket = {.fd = PQsocket(db->connection), .events = POLLIN};
    if (take_notifications(db, listener, context))
        return;
    if (poll(&socket, 1, milliseconds) > 0 && !PQconsumeInput(db->connection))
        lose(db, PQerrorMessage(db->connection));
    take_notifications(db, listener, context);
}

/* Until a table has been analysed, the planner takes its indexes to be equally good, and keeps
 * plans that read every run of a board. PostgreSQL would mend that by itself only within a minute.
 */
void rj_postgres_mend_plans(rj_db *db)
{
    rj_rows *rows = rj_db_query(
        db,
        "SELECT 'ANALYZE (SKIP_LOCKED) ' || relname FROM pg_class WHERE oid IN"
        " ('runs'::regclass, 'tickets'::regclass, 'events'::regclass, 'deliveries'::regclass)"
        " AND relpages < 32 AND pg_relation_size(oid) / 8192 BETWEEN 8 + 4 * relpages AND 4096",
        NULL);
    while (rj_rows_next(rows))
        rj_link_script(db, rj_rows_text(rows, 0));
    rj_rows_close(rows);
    rj_db_forgive(db);
}

void rj_postgres_exclude_servers(rj_db *db)
{
    /* PostgreSQL takes a moment to see that a server which has just stopped is gone. */
    for (int tries = 0; tries < 10; tries++) {
        if (rj_db_number(db, "SELECT pg_try_advisory_xact_lock(" RJ_LOCK_SERVERS ")", NULL, 1))
            return;
        poll(NULL, 0, 100);
    }

    rj_db_fail(db, RJ_CONFLICT,
               "the database is in use by a runjudge server; stop every node first");
}
