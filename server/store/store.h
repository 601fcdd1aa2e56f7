/* The database: SQLite in the data folder, or a PostgreSQL that several nodes share.
 *
 * Work is a function that is handed a connection inside a transaction. The writes of all nodes
 * happen one after another, so write work sees no other change between its statements. */
#ifndef RJ_STORE_H
#define RJ_STORE_H

#include "common/base/buffer.h"
#include "server/base/ids.h"
#include "server/base/threads.h"

typedef struct rj_store rj_store;
typedef struct rj_db rj_db;

typedef rj_status (*rj_work)(rj_db *db, void *context, rj_error *error);

typedef struct {
    const char *data;     /* the folder; made if missing */
    const char *database; /* a PostgreSQL URL, or NULL */
} rj_store_options;

/* Locks the folder, migrates, and makes the installation's row on first use. */
rj_status rj_store_open(const rj_store_options *options, rj_store **store, rj_error *error);
void rj_store_close(rj_store *store);

const rj_secret *rj_store_secret(const rj_store *store);
/* Can other nodes write to it? */
bool rj_store_shared(const rj_store *store);
/* RJ_OK if writes are expected to work now. Never waits. */
rj_status rj_store_ready(rj_store *store, rj_error *error);

/* Runs `work` once, on one snapshot that holds every write acknowledged so far. */
rj_status rj_store_read(rj_store *store, rj_work work, void *context, rj_error *error);

/* Runs `work` at most once, perhaps on another thread, and returns when it is on disk and the
 * follower has run; a failure of the follower does not fail the write. Work that does not return
 * RJ_OK is undone. Writes that arrive together share a commit. Work never calls rj_store_read or
 * rj_store_write, and never waits. */
rj_status rj_store_write(rj_store *store, rj_work work, void *context, rj_error *error);

/* Makes the look-ups that a write's work is likely to, so that a whole batch's can be answered at
 * once: see db.h. It may be called a few times, or not at all. In it, statements change nothing,
 * and find no rows unless they have been answered. */
typedef void rj_foresee(rj_db *db, void *context);
rj_status rj_store_write_foreseen(rj_store *store, rj_work work, rj_foresee *foresee, void *context,
                                  rj_error *error);

/* A write for which no thread waits. The caller keeps it until `done` is called. */
typedef struct rj_write {
    rj_work work;
    void *context;
    rj_error *error;
    /* Gets what rj_store_write would return. Those of one commit are called one after another, with
     * no lock held. It should not wait, and must not write. */
    void (*done)(void *context, rj_status status);
    rj_foresee *foresee; /* or NULL */
    int64_t due;         /* in ticks: until then it may wait for others to share its commit */

    /* The store's own. */
    rj_store *store;
    rj_status status;
    struct rj_write *next;
    rj_thread_work errand;
} rj_write;

/* The caller holds no lock, since its thread is used for the commit if no other is under way. */
void rj_store_start_write(rj_store *store, rj_write *write);

/* Sets the follower, and runs it once. It is read work that runs, one call at a time, after each
 * commit of this node, within a second of another node's, and again soon after it has failed.
 * NULL stops that, and returns once no call is under way. */
rj_status rj_store_follow(rj_store *store, rj_work follower, void *context, rj_error *error);
/* Did its last call fail? Then memory may lack an acknowledged write. Never waits. */
bool rj_store_follower_failed(const rj_store *store);

/* For write work that could go on and on: false once it has kept other writes waiting for
 * RJ_MAX_WRITE_SLICE, or an earlier write of the same commit has. It should then return, and leave
 * the rest to another write. */
bool rj_db_time_left(const rj_db *db);

/* For write work that deletes personal data: SQLite's log is emptied after the commit, or as soon
 * as no reader needs it. PostgreSQL has no such thing. */
void rj_db_wipe_log(rj_db *db);

/* Fails the work as a statement would. */
void rj_db_fail_memory(rj_db *db);
/* Has a statement of this work failed? If so, what it has read is not to be believed. */
bool rj_db_failed(const rj_db *db);

#endif
