/* An open store, as its three files share it: store.c opens and reads, writer.c commits, and
 * watcher.c follows other nodes and finds out when a failed database works again. */
#ifndef RJ_STORE_STATE_H
#define RJ_STORE_STATE_H

#include "server/store/history.h"

#include <pthread.h>

struct rj_store {
    rj_site site;
    rj_secret secret;

    pthread_mutex_t write_lock;
    rj_write *first, *last; /* waiting for their turn */
    pthread_cond_t hurry;   /* for a leader that waits for more of them */
    bool leading;           /* a thread is running a batch, and `writer` is its own */
    rj_db *writer;
    rj_threads *leaders; /* for writes that have no thread of their own */
    rj_history history;  /* as of this node's last commit; the leader's too */

    int acknowledged; /* the file that repeats `history`, or -1 */
    atomic_bool acknowledged_unsynced;

    pthread_mutex_t read_lock;
    pthread_cond_t reader_free;
    rj_db *idle[RJ_MAX_READERS];
    unsigned idle_count, busy_count;

    pthread_mutex_t follow_lock;
    rj_work follower;
    void *follower_context;
    atomic_bool follower_due; /* there may be commits that it has not seen */
    atomic_bool follower_failed;

    pthread_mutex_t listen_lock;
    rj_listener *listener;
    void *listener_context;

    pthread_mutex_t watch_lock;
    pthread_cond_t wake;
    pthread_t watcher;
    rj_db *watcher_db; /* its connection, while its thread does not run */
    bool watching, stopping;
    bool writes_failing;
    rj_error write_error; /* the latest, while they are */
};

/* Begins a transaction on `*db`, which is opened first if it is NULL or proves to be lost. */
rj_status rj_store_begin(rj_store *store, rj_db **db, rj_db_use use, bool write, rj_error *error);
/* One read transaction on `*db`. */
rj_status rj_store_read_on(rj_store *store, rj_db **db, rj_db_use use, rj_work work, void *context,
                           rj_error *error);
/* Runs the follower on `*db`. The caller holds `follow_lock`. */
rj_status rj_store_catch_up(rj_store *store, rj_db **db, rj_db_use use, rj_error *error);
/* Makes the store unready, until the watcher sees a write succeed. */
void rj_store_report(rj_store *store, const rj_error *trouble);

void rj_store_sync_acknowledged(rj_store *store);

rj_status rj_store_start_watcher(rj_store *store, rj_error *error);
void rj_store_stop_watcher(rj_store *store);

#endif
