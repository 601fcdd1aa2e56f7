#include "server/base/files.h"
#include "server/base/log.h"
#include "server/store/migrate.h"
#include "server/store/state.h"

#include <sodium.h>
#include <stdlib.h>
#include <unistd.h>

/* Opens a connection, unless the database has less than this server has acknowledged. */
static rj_status open_checked(rj_store *store, const char *folder, rj_db **db, rj_error *error)
{
    rj_history acknowledged;
    rj_status status = rj_acknowledged_read(folder, &acknowledged, error);
    if (status == RJ_OK)
        status = rj_acknowledged_check_file(&acknowledged, &store->site, error);
    if (status == RJ_OK)
        status = rj_db_open(&store->site.place, RJ_DB_COMMAND_WRITE, db, error);
    return status == RJ_OK ? rj_acknowledged_check(&acknowledged, *db, error) : status;
}

static rj_status open_acknowledged(rj_store *store, const char *folder, rj_db *db, rj_error *error)
{
    store->history = rj_history_load(db);
    rj_status status = rj_db_status(db, RJ_OK, error);
    if (status != RJ_OK || !folder)
        return status;
    status = rj_acknowledged_open(folder, &store->history, &store->acknowledged, error);
    /* A node of a cluster may have no folder that it can write to. */
    if (status != RJ_OK && rj_store_shared(store)) {
        rj_log(RJ_LOG_WARN,
               "this node will not notice if PostgreSQL loses writes while it is stopped: %s",
               error->detail);
        return RJ_OK;
    }
    return status;
}

static rj_status prepare_database(rj_store *store, const char *folder, rj_error *error)
{
    rj_db *db = NULL;
    rj_status status = open_checked(store, folder, &db, error);
    if (status == RJ_OK)
        status = rj_schema_migrate(db, &store->secret, error);
    if (status == RJ_OK)
        status = open_acknowledged(store, folder, db, error);
    if (status == RJ_OK) {
        rj_number_seen(rj_db_number(db, "SELECT max(number) FROM runs", NULL, 0));
        rj_number_seen(rj_db_number(db, "SELECT max(number) FROM events", NULL, 0));
        status = rj_db_status(db, RJ_OK, error);
    }
    /* SQLite's connection is kept: the last one to close removes files that reads need, and on a
     * full disk they could not be made again. PostgreSQL's writer has time limits of its own. */
    if (status == RJ_OK && !rj_store_shared(store)) {
        store->writer = db;
        rj_sqlite_wipe_log(db); /* the last server may have died between an erasure and its wipe */
    } else {
        rj_db_close(db);
    }
    return status;
}

rj_status rj_store_open(const rj_store_options *options, rj_store **opened, rj_error *error)
{
    *opened = NULL;
    rj_store *store = malloc(sizeof *store);
    if (!store)
        return rj_fail_memory(error);
    *store = (rj_store){
        .acknowledged = -1,
        .write_lock = PTHREAD_MUTEX_INITIALIZER,
        .hurry = PTHREAD_COND_INITIALIZER,
        .read_lock = PTHREAD_MUTEX_INITIALIZER,
        .reader_free = PTHREAD_COND_INITIALIZER,
        .follow_lock = PTHREAD_MUTEX_INITIALIZER,
        .listen_lock = PTHREAD_MUTEX_INITIALIZER,
        .watch_lock = PTHREAD_MUTEX_INITIALIZER,
        .wake = PTHREAD_COND_INITIALIZER,
    };

    rj_status status = rj_site_open(options, true, &store->site, error);
    if (status == RJ_OK && !(store->leaders = rj_threads_open(RJ_MAX_LEADER_THREADS)))
        status = rj_fail_memory(error);
    if (status == RJ_OK && rj_store_shared(store) && options->data)
        status = rj_folder_make(options->data, 0700, error);
    if (status == RJ_OK)
        status = prepare_database(store, options->data, error);
    if (status == RJ_OK && !rj_store_shared(store))
        store->site.place.name = RJ_DATABASE_FILE; /* errors reach clients from here on */
    if (status == RJ_OK)
        status = rj_store_start_watcher(store, error);

    if (status == RJ_OK)
        *opened = store;
    else
        rj_store_close(store);
    return status;
}

void rj_store_close(rj_store *store)
{
    if (!store)
        return;
    rj_threads_close(store->leaders);
    rj_store_stop_watcher(store);
    for (unsigned i = 0; i < store->idle_count; i++)
        rj_db_close(store->idle[i]);
    rj_db_close(store->writer); /* last, so that it can fold SQLite's log into the database */
    rj_store_sync_acknowledged(store);
    if (store->acknowledged >= 0)
        close(store->acknowledged);
    rj_site_close(&store->site);
    sodium_memzero(&store->secret, sizeof store->secret);
    free(store);
}

const rj_secret *rj_store_secret(const rj_store *store)
{
    return &store->secret;
}

bool rj_store_shared(const rj_store *store)
{
    return store->site.place.driver == &rj_postgres;
}

/* libpq's reason names hosts and users, so it is for the watcher's log and not for clients. */
static rj_status fail_away(rj_error *error)
{
    return rj_fail(error, RJ_STORAGE_UNAVAILABLE, "PostgreSQL cannot be reached");
}

/* A kept connection may have died since its last use. No work has run yet, so it is safe to try
 * once more on a new one. */
rj_status rj_store_begin(rj_store *store, rj_db **db, rj_db_use use, bool write, rj_error *error)
{
    rj_db_place *place = &store->site.place;
    for (;;) {
        if (use != RJ_DB_WATCHER && atomic_load(&place->away))
            return fail_away(error);
        bool fresh = !*db;
        rj_status status = fresh ? rj_db_open(place, use, db, error) : RJ_OK;
        if (status == RJ_STORAGE_UNAVAILABLE && rj_store_shared(store) && use != RJ_DB_WATCHER) {
            rj_store_report(store, error);
            return fail_away(error);
        }
        if (status != RJ_OK)
            return status;

        if (!rj_db_failed(*db))
            (write ? place->driver->begin_write : place->driver->begin_read)(*db);
        status = rj_db_status(*db, RJ_OK, error);
        if (status == RJ_OK)
            return RJ_OK;
        rj_db_rollback(*db);
        if (!(*db)->lost)
            return status;
        rj_db_close(*db);
        *db = NULL;
        if (fresh)
            return status;
    }
}

rj_status rj_store_read_on(rj_store *store, rj_db **db, rj_db_use use, rj_work work, void *context,
                           rj_error *error)
{
    rj_status status = rj_store_begin(store, db, use, false, error);
    if (status != RJ_OK)
        return status;
    status = work(*db, context, error);
    if ((*db)->failure == RJ_INTERNAL)
        rj_log(RJ_LOG_ERROR, "%s", (*db)->why.detail);
    status = rj_db_status(*db, status, error);
    rj_db_rollback(*db);
    return status;
}

rj_status rj_store_read(rj_store *store, rj_work work, void *context, rj_error *error)
{
    pthread_mutex_lock(&store->read_lock);
    while (store->busy_count == RJ_MAX_READERS)
        pthread_cond_wait(&store->reader_free, &store->read_lock);
    store->busy_count++;
    rj_db *db = store->idle_count > 0 ? store->idle[--store->idle_count] : NULL;
    pthread_mutex_unlock(&store->read_lock);

    rj_status status = rj_store_read_on(store, &db, RJ_DB_READER, work, context, error);

    pthread_mutex_lock(&store->read_lock);
    store->busy_count--;
    if (db)
        store->idle[store->idle_count++] = db;
    pthread_cond_signal(&store->reader_free);
    pthread_mutex_unlock(&store->read_lock);
    return status;
}

rj_status rj_store_catch_up(rj_store *store, rj_db **db, rj_db_use use, rj_error *error)
{
    atomic_store(&store->follower_due, false);
    if (!store->follower)
        return RJ_OK;
    rj_status status =
        rj_store_read_on(store, db, use, store->follower, store->follower_context, error);
    if (status != RJ_OK)
        atomic_store(&store->follower_due, true);
    if (!atomic_exchange(&store->follower_failed, status != RJ_OK) && status != RJ_OK)
        rj_log(RJ_LOG_WARN, "the ranks in memory are behind the database: %s", error->detail);
    return status;
}

bool rj_store_follower_failed(const rj_store *store)
{
    return atomic_load(&store->follower_failed);
}

rj_status rj_store_follow(rj_store *store, rj_work follower, void *context, rj_error *error)
{
    pthread_mutex_lock(&store->follow_lock);
    rj_status status = follower ? rj_store_read(store, follower, context, error) : RJ_OK;
    store->follower = status == RJ_OK ? follower : NULL;
    store->follower_context = context;
    pthread_mutex_unlock(&store->follow_lock);
    return status;
}
