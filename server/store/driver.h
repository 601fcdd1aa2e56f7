/* What differs between the two databases, and the connection that the rest of the store builds on
 * it. Files of statements need only db.h. */
#ifndef RJ_DRIVER_H
#define RJ_DRIVER_H

#include "server/base/progress.h"
#include "server/store/db.h"
#include "server/store/news.h"

#include <stdatomic.h>

#define RJ_DATABASE_FILE "runjudge.db"

typedef struct rj_driver rj_driver;

/* Where a database is. It outlives its connections. */
typedef struct {
    const rj_driver *driver;
    const char *address;  /* a path or a URL, which may hold a password */
    const char *name;     /* for messages */
    uint64_t node;        /* tells this process's notifications from others' */
    atomic_bool away;     /* the watcher has lost the database: nobody else need wait for it */
    atomic_bool wipe_due; /* see rj_db_wipe_log */
} rj_db_place;

typedef enum {
    RJ_DB_WRITER,
    RJ_DB_READER,
    RJ_DB_WATCHER,      /* reads, hears of other nodes' commits, and soon gives up on silence */
    RJ_DB_COMMAND_READ, /* a command's connections have no time limits */
    RJ_DB_COMMAND_WRITE,
} rj_db_use;

/* Which function of db.h has started a statement. */
typedef enum {
    RJ_AT_ONCE,
    RJ_STREAMED,
    RJ_LOOKED_UP,
    RJ_GLANCED,
    RJ_DEFERRED
} rj_sending;

typedef struct rj_changes rj_changes;
typedef struct rj_foresight rj_foresight;

/* What only a connection to PostgreSQL has. */
typedef struct {
    unsigned names;      /* given to prepared statements */
    int64_t answered_at; /* by rj_clock_ticks */
    bool rolling_back;   /* the answer to that has yet to be read */
    bool pipelined;      /* see rj_postgres_pipeline */
    unsigned queued;     /* since then */
    rj_changes *changes; /* these two last for a transaction: postgres_batch.h */
    rj_foresight *foresight;
    int64_t news[RJ_MAX_BATCH + 2]; /* for its commit to send */
    size_t news_count;
} rj_link;

/* A prepared statement, and its rows while they are open. */
struct rj_rows {
    rj_db *db;
    rj_rows *next; /* in its bucket */
    uint64_t types;
    bool open, finished;
    void *prepared; /* the driver's */
    char sql[];
};

struct rj_db {
    const rj_driver *driver;
    rj_db_place *place;
    rj_db_use use;
    void *connection; /* the driver's */

    rj_status failure; /* the first since rj_db_begin or rj_db_forgive */
    rj_error why;
    bool corrupt; /* that failure is damage to the file */
    bool lost;    /* the connection is of no more use */

    int64_t work_began; /* rj_clock_microticks, when the write in hand started */
    bool long_write;    /* a write of this transaction has used all its time */

    bool in_savepoint; /* only SQLite */
    rj_link link;

    rj_rows *buckets[127];
    unsigned statement_count, open_count;
};

/* A function that fails calls rj_db_fail. None is called after a failure, but for those that let
 * go of something. */
struct rj_driver {
    const char *name;           /* as in schema/NNN_topic.NAME.sql */
    const char *const *dialect; /* pairs of a word and its replacement, then NULL */
    const char *begin_migration;
    const char *read_version; /* 0 for an empty database */
    const char *list_tables;  /* those of the schema */
    const char *has_history;  /* see history.h */

    void (*connect)(rj_db *db);
    void (*disconnect)(rj_db *db);
    /* Several statements, without arguments or rows. */
    void (*script)(rj_db *db, const char *sql);
    /* One such statement that is run often. */
    void (*control)(rj_db *db, const char *sql);
    void (*begin_read)(rj_db *db);
    void (*begin_write)(rj_db *db);
    /* Answers the look-ups of these writes ahead. NULL where asking costs no round trip. */
    void (*foresee)(rj_db *db, rj_write *const *writes, size_t count);
    /* Around each write of a transaction. One that is kept may yet be given a failure, until the
     * commit. If the write is `alone` so far and is not kept, the transaction must be rolled back.
     */
    void (*begin_part)(rj_db *db, rj_write *write, bool alone);
    void (*end_part)(rj_db *db, bool keep);
    void (*commit_write)(rj_db *db);
    void (*rollback)(rj_db *db);
    void (*write_version)(rj_db *db, int64_t version);
    /* Turns the triggers on `runs` off, or on again before the transaction ends. */
    void (*set_triggers)(rj_db *db, bool on);

    void (*prepare)(rj_rows *rows, const char *sql);
    void (*discard)(rj_rows *rows);
    void (*start)(rj_rows *rows, const rj_sql *arguments, rj_sending how);
    bool (*step)(rj_rows *rows);
    int64_t (*changes)(rj_rows *rows);
    void (*finish)(rj_rows *rows);
    bool (*is_null)(rj_rows *rows, int column);
    int64_t (*number)(rj_rows *rows, int column);
    const char *(*text)(rj_rows *rows, int column);
    const void *(*blob)(rj_rows *rows, int column, size_t *size);
};

extern const rj_driver rj_sqlite, rj_postgres;

rj_status rj_db_open(rj_db_place *place, rj_db_use use, rj_db **db, rj_error *error);
void rj_db_close(rj_db *db);

void rj_db_fail(rj_db *db, rj_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The failure, if there is one; otherwise `status`, with `error` as it is. */
rj_status rj_db_status(const rj_db *db, rj_status status, rj_error *error);
/* Closes any open rows and forgets the failure. */
void rj_db_forgive(rj_db *db);

void rj_db_control(rj_db *db, const char *sql);
/* Several statements in the portable dialect. */
void rj_db_script(rj_db *db, const char *sql);
/* Ends any transaction without a change, and leaves the connection ready unless it is lost. */
void rj_db_rollback(rj_db *db);
bool rj_rows_null(rj_rows *rows, int column);

/* ---- Only SQLite ---- */

/* Locks a data folder against other writers, until `lock` is closed. */
rj_status rj_sqlite_lock(const char *folder, int *lock, rj_error *error);
/* Until this is called, a connection that may write leaves the files as it found them. */
void rj_sqlite_adopt(rj_db *db);
/* Begins the transaction that fills a new file. */
void rj_sqlite_begin_filling(rj_db *db);
/* Fails if the file is damaged. Unless `thorough`, it looks only at a small one. */
void rj_sqlite_inspect(rj_db *db, bool thorough);
/* Between transactions: empties the log, or leaves `wipe_due` set if it cannot. */
void rj_sqlite_wipe_log(rj_db *db);
/* Copies every page into an empty database, which gets any failure. */
void rj_sqlite_copy(rj_db *from, rj_db *to, rj_progress *progress);

/* ---- Only PostgreSQL ---- */

/* While this is on, statements are sent without waiting for each answer. They give no rows. */
void rj_postgres_pipeline(rj_db *db, bool on);

/* On a watcher: waits up to `milliseconds` for other nodes' news, and gives it to the listener. */
void rj_postgres_wait(rj_db *db, int milliseconds, rj_listener *listener, void *context);
/* On a watcher, between transactions: has plans made anew for tables that have outgrown them. */
void rj_postgres_mend_plans(rj_db *db);
/* Keeps servers off until the transaction ends. Fails if one is running. */
void rj_postgres_exclude_servers(rj_db *db);

#endif
