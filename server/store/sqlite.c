/* SQLite, in WAL mode with a sync in every commit.
 *
 * Versions up to 3.51.2 can corrupt a WAL database when two connections write or checkpoint at the
 * same moment. So only the holder of the folder's lock opens a connection that can write, it opens
 * one, and every other connection is read-only, which never checkpoints. */
#include "server/base/clock.h"
#include "server/store/driver.h"
#include "server/store/sqlite_gaps.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUSY_WAIT = 5000, /* milliseconds; only a program other than this one can cause the wait */
    READER_WAIT = 10, /* for readers to leave the log, while every write waits too */
    WIPE_PAUSE = 200, /* before another try, after readers have kept the log from being wiped */
    LOCK_WAIT = 1000, /* for the folder */
    LOCK_PAUSE = 20,
    COPY_PAGES = 1024,
    /* A large change fills the log quickly, and writes wait while a checkpoint copies it. So in
     * such a change, checkpoints come this often and are short. */
    BUSY_LOG_PAGES = 512,
};

typedef struct {
    sqlite3 *handle;
    int log_pages, next_checkpoint;
    int64_t next_wipe; /* by rj_clock_ticks */
} connection;

static sqlite3 *handle_of(const rj_db *db)
{
    return ((connection *)db->connection)->handle;
}

static bool writes(const rj_db *db)
{
    return db->use == RJ_DB_WRITER || db->use == RJ_DB_COMMAND_WRITE;
}

static void fail_damaged(rj_db *db, const char *how)
{
    db->corrupt = db->corrupt || !rj_db_failed(db);
    rj_db_fail(db, RJ_STORAGE_UNAVAILABLE,
               "%s is corrupt (%s); `runjudge restore` puts a backup "
               "in its place",
               db->place->name, how);
}

static void check(rj_db *db, int result)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return;
    const char *name = db->place->name, *message = sqlite3_errmsg(handle_of(db));
    int cause = sqlite3_system_errno(handle_of(db));
    switch (result) {
    case SQLITE_NOMEM:
        rj_db_fail_memory(db);
        break;
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        fail_damaged(db, message);
        break;
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        rj_db_fail(db, RJ_STORAGE_UNAVAILABLE, "%s: %s", name, cause ? strerror(cause) : message);
        break;
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH:
    case SQLITE_MISUSE:
    case SQLITE_TOOBIG:
        rj_db_fail(db, RJ_INTERNAL, "%s: %s", name, message);
        break;
    default:
        rj_db_fail(db, RJ_STORAGE_UNAVAILABLE, "%s: %s", name, message);
    }
}

static void script(rj_db *db, const char *sql)
{
    check(db, sqlite3_exec(handle_of(db), sql, NULL, NULL, NULL));
}

static void control(rj_db *db, const char *sql)
{
    rj_db_run(db, sql, NULL);
}

/* ---- Connections ---- */

static void configure(void)
{
    /* Counting memory takes a global lock for each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    /* A savepoint copies each page that it changes. Transactions are small, so -1 keeps the copies
     * in memory. Never give a large threshold instead: SQLite spills in one write of that size, its
     * Unix layer cannot write 128 KiB or more at once, and it reports that as a full disk. */
    sqlite3_config(SQLITE_CONFIG_STMTJRNL_SPILL, -1);
    /* A limit on the size of files is then a full disk, and not the end of the process. */
    signal(SIGXFSZ, SIG_IGN);
}

static int note_log_size(void *context, sqlite3 *handle, const char *name, int pages)
{
    (void)handle, (void)name;
    connection *link = context;
    if (pages < link->log_pages)
        link->next_checkpoint = RJ_MAX_WAL_PAGES;
    link->log_pages = pages;
    return SQLITE_OK;
}

/* Closing folds the log into the database, which must not happen to one that is refused. */
static void keep_log_on_close(rj_db *db)
{
    char path[PATH_MAX];
    struct stat found;
    snprintf(path, sizeof path, "%s-wal", db->place->address);
    if (stat(path, &found) == 0 && found.st_size > 0)
        sqlite3_db_config(handle_of(db), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

static void connect_file(rj_db *db)
{
    static pthread_once_t configured = PTHREAD_ONCE_INIT;
    pthread_once(&configured, configure);

    connection *link = db->connection = calloc(1, sizeof *link);
    if (!link) {
        rj_db_fail_memory(db);
        return;
    }
    /* It holds the installation's secret, and SQLite would make it readable to all. */
    const char *path = db->place->address;
    int made = writes(db) ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (made >= 0)
        close(made);

    int mode = writes(db) ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    check(db, sqlite3_open_v2(path, &link->handle, mode | SQLITE_OPEN_NOMUTEX, NULL));
    if (rj_db_failed(db))
        return;
    sqlite3_busy_timeout(link->handle, BUSY_WAIT);
    if (!writes(db)) {
        if (db->use != RJ_DB_COMMAND_READ)
            script(db, "PRAGMA cache_size = -512");
        return;
    }
    if (sqlite3_db_readonly(link->handle, "main"))
        rj_db_fail(db, RJ_STORAGE_UNAVAILABLE, "%s: no permission to write", db->place->name);
    keep_log_on_close(db);
    link->next_checkpoint = RJ_MAX_WAL_PAGES;
    sqlite3_wal_hook(link->handle, note_log_size, link);
    /* A negative cache size is in KiB, and the limit on the log is in bytes. */
    script(db, "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -8192;"
               "PRAGMA journal_size_limit = 33554432; PRAGMA secure_delete = ON");
}

static void disconnect(rj_db *db)
{
    if (db->connection)
        sqlite3_close(handle_of(db));
    free(db->connection);
}

rj_status rj_sqlite_lock(const char *folder, int *lock, rj_error *error)
{
    *lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* A server that has just been killed, or a worker that it was starting, lets go in a moment. */
    for (int waited = 0; *lock >= 0; waited += LOCK_PAUSE) {
        if (flock(*lock, LOCK_EX | LOCK_NB) == 0)
            return RJ_OK;
        if (errno != EWOULDBLOCK || waited >= LOCK_WAIT)
            break;
        poll(NULL, 0, LOCK_PAUSE);
    }
    if (errno == EWOULDBLOCK)
        return rj_fail(error, RJ_CONFLICT, "%s is in use by another runjudge; stop that one first",
                       folder);
    return rj_fail(error, RJ_STORAGE_UNAVAILABLE, "cannot lock %s: %s", folder, strerror(errno));
}

void rj_sqlite_adopt(rj_db *db)
{
    if (rj_db_failed(db))
        return;
    sqlite3_db_config(handle_of(db), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    script(db, "PRAGMA journal_mode = WAL");
    rj_sqlite_zero_gaps(handle_of(db), db);
    /* A database gets its history in its first migration by a release that zeroes gaps. */
    bool unwiped = rj_db_number(db, rj_sqlite.has_history, NULL, 1) == 0;
    int page_size = (int)rj_db_number(db, "PRAGMA page_size", NULL, 0);
    int result = unwiped && !rj_db_failed(db) ? rj_sqlite_zero_old_gaps(handle_of(db), page_size)
                                              : SQLITE_OK;
    if (result != SQLITE_OK)
        rj_db_fail(db, RJ_STORAGE_UNAVAILABLE, "%s: %s", db->place->name, sqlite3_errstr(result));
}

void rj_sqlite_begin_filling(rj_db *db)
{
    rj_sqlite_zero_gaps(handle_of(db), db);
    rj_db_control(db, "BEGIN");
}

void rj_sqlite_inspect(rj_db *db, bool thorough)
{
    struct stat found;
    if (!thorough && stat(db->place->address, &found) == 0 && found.st_size > RJ_MAX_CHECKED_SIZE)
        return;
    rj_rows *rows =
        rj_db_query(db, thorough ? "PRAGMA integrity_check(1)" : "PRAGMA quick_check(1)", NULL);
    if (rj_rows_next(rows) && strcmp(rj_rows_text(rows, 0), "ok") != 0) {
        const char *report = rj_rows_text(rows, 0), *last_line = strrchr(report, '\n');
        fail_damaged(db, last_line ? last_line + 1 : report);
    }
    rj_rows_close(rows);
    sqlite3_db_release_memory(handle_of(db));
}

void rj_sqlite_copy(rj_db *from, rj_db *to, rj_progress *progress)
{
    rj_progress_start(progress, "pages", rj_db_number(from, "PRAGMA page_count", NULL, 0));
    rj_sqlite_zero_gaps(handle_of(to), from);
    sqlite3_backup *copy = sqlite3_backup_init(handle_of(to), "main", handle_of(from), "main");
    int result = copy ? SQLITE_OK : sqlite3_errcode(handle_of(to));
    while (result == SQLITE_OK) {
        result = sqlite3_backup_step(copy, COPY_PAGES);
        rj_progress_add(progress, result == SQLITE_OK ? COPY_PAGES : 0);
    }
    sqlite3_backup_finish(copy);
    check(to, result);
    /* Without a log, the copy is one file that can be read from a read-only disk. */
    rj_db_script(to, "PRAGMA schema_version; PRAGMA journal_mode = DELETE");
}

/* ---- Transactions ---- */

static void begin_read(rj_db *db)
{
    control(db, "BEGIN");
}

static void begin_write(rj_db *db)
{
    control(db, "BEGIN IMMEDIATE");
}

static void begin_part(rj_db *db, rj_write *write, bool alone)
{
    (void)write;
    db->in_savepoint = !alone;
    if (db->in_savepoint)
        control(db, "SAVEPOINT part");
}

static void end_part(rj_db *db, bool keep)
{
    if (db->in_savepoint && !keep)
        control(db, "ROLLBACK TO part");
    if (db->in_savepoint)
        control(db, "RELEASE part");
}

/* False if readers were in the way, or the disk failed. Neither loses anything. */
static bool checkpoint(connection *link, int mode)
{
    sqlite3_busy_timeout(link->handle, READER_WAIT);
    int result = sqlite3_wal_checkpoint_v2(link->handle, NULL, mode, NULL, NULL);
    sqlite3_busy_timeout(link->handle, BUSY_WAIT);
    link->next_checkpoint = link->log_pages + RJ_MAX_WAL_PAGES / 4;
    return result == SQLITE_OK;
}

/* The log holds earlier copies of pages, and so deleted rows, until it is cut to nothing. */
void rj_sqlite_wipe_log(rj_db *db)
{
    connection *link = db->connection;
    atomic_store(&db->place->wipe_due, true);
    if (rj_clock_ticks() < link->next_wipe)
        return;
    if (checkpoint(link, SQLITE_CHECKPOINT_TRUNCATE))
        atomic_store(&db->place->wipe_due, false);
    else
        link->next_wipe = rj_clock_ticks() + WIPE_PAUSE;
}

static void commit_write(rj_db *db)
{
    connection *link = db->connection;
    control(db, "COMMIT");
    if (rj_db_failed(db))
        return;
    if (atomic_load(&db->place->wipe_due))
        rj_sqlite_wipe_log(db);
    /* The log starts again only at a moment when no reader is in it, which steady reads could put
     * off for ever. So once it is far too long, the checkpoint waits briefly for them. */
    else if (link->log_pages >= link->next_checkpoint ||
             (db->long_write && link->log_pages >= BUSY_LOG_PAGES))
        checkpoint(link, link->log_pages >= 2 * RJ_MAX_WAL_PAGES ? SQLITE_CHECKPOINT_RESTART
                                                                 : SQLITE_CHECKPOINT_PASSIVE);
}

static void rollback(rj_db *db)
{
    /* After some errors SQLite has rolled back by itself. */
    if (!sqlite3_get_autocommit(handle_of(db)))
        control(db, "ROLLBACK");
}

static void write_version(rj_db *db, int64_t version)
{
    char sql[64];
    snprintf(sql, sizeof sql, "PRAGMA user_version = %d", (int)version);
    script(db, sql);
}

static void set_triggers(rj_db *db, bool on)
{
    sqlite3_db_config(handle_of(db), SQLITE_DBCONFIG_ENABLE_TRIGGER, on, NULL);
}

/* ---- Statements ---- */

static void prepare(rj_rows *rows, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    check(rows->db, sqlite3_prepare_v3(handle_of(rows->db), sql, -1, SQLITE_PREPARE_PERSISTENT,
                                       &statement, NULL));
    rows->prepared = statement;
}

static void discard(rj_rows *rows)
{
    sqlite3_finalize(rows->prepared);
}

static int bind(sqlite3_stmt *statement, int index, const rj_sql *value)
{
    if (value->type == RJ_SQL_INT)
        return sqlite3_bind_int64(statement, index, value->number);
    if (value->type == RJ_SQL_TEXT)
        return sqlite3_bind_text(statement, index, value->data, -1, SQLITE_STATIC);
    return sqlite3_bind_blob64(statement, index, value->data, value->size, SQLITE_STATIC);
}

static void start(rj_rows *rows, const rj_sql *arguments, rj_sending how)
{
    (void)how;
    int count = sqlite3_bind_parameter_count(rows->prepared), i = 0;
    for (; i < count && arguments[i].type != RJ_SQL_END; i++)
        check(rows->db, bind(rows->prepared, i + 1, &arguments[i]));
    if (i < count)
        rj_db_fail(rows->db, RJ_INTERNAL, "too few arguments: %.80s", rows->sql);
}

static bool step(rj_rows *rows)
{
    int result = sqlite3_step(rows->prepared);
    check(rows->db, result);
    return result == SQLITE_ROW;
}

static int64_t changes(rj_rows *rows)
{
    return sqlite3_changes(handle_of(rows->db));
}

static void finish(rj_rows *rows)
{
    check(rows->db, sqlite3_reset(rows->prepared));
}

static bool is_null(rj_rows *rows, int column)
{
    return sqlite3_column_type(rows->prepared, column) == SQLITE_NULL;
}

static int64_t number(rj_rows *rows, int column)
{
    return sqlite3_column_int64(rows->prepared, column);
}

/* SQLite gives NULL both for no value and for no memory. */
static const void *or_empty(rj_rows *rows, const void *value)
{
    if (!value && sqlite3_errcode(handle_of(rows->db)) == SQLITE_NOMEM)
        check(rows->db, SQLITE_NOMEM);
    return value ? value : "";
}

static const char *text(rj_rows *rows, int column)
{
    return or_empty(rows, sqlite3_column_text(rows->prepared, column));
}

static const void *blob(rj_rows *rows, int column, size_t *size)
{
    const void *value = sqlite3_column_blob(rows->prepared, column);
    *size = value ? (size_t)sqlite3_column_bytes(rows->prepared, column) : 0;
    return or_empty(rows, value);
}

static const char *const dialect[] = {
    "{key}", "INTEGER PRIMARY KEY", "{clustered}", "WITHOUT ROWID", "{place}", "1", NULL,
};

const rj_driver rj_sqlite = {
    .name = "sqlite",
    .dialect = dialect,
    .begin_migration = "BEGIN IMMEDIATE",
    .read_version = "PRAGMA user_version",
    .list_tables = "SELECT name FROM sqlite_master WHERE type = 'table' "
                   "AND name NOT LIKE 'sqlite%' AND name <> 'history' ORDER BY rowid",
    .has_history = "SELECT count(*) FROM sqlite_master WHERE name = 'history'",
    .connect = connect_file,
    .disconnect = disconnect,
    .script = script,
    .control = control,
    .begin_read = begin_read,
    .begin_write = begin_write,
    .begin_part = begin_part,
    .end_part = end_part,
    .commit_write = commit_write,
    .rollback = rollback,
    .write_version = write_version,
    .set_triggers = set_triggers,
    .prepare = prepare,
    .discard = discard,
    .start = start,
    .step = step,
    .changes = changes,
    .finish = finish,
    .is_null = is_null,
    .number = number,
    .text = text,
    .blob = blob,
};
