/* The store's one thread. It runs the follower when another node has committed or a call of it has
 * failed, notices when PostgreSQL goes away and comes back, and after a failed write keeps trying
 * one of its own, so that readiness returns though a load balancer sends no traffic. It also syncs
 * the count of acknowledged commits, so that no write has to wait for that. */
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/store/state.h"

enum {
    TICK = 250,          /* milliseconds between looks */
    SHORT_TICK = 20,     /* when the follower is busy and has more to see */
    PROBE_SIZE = 262144, /* a full disk often has room for a page or two, but not for this */
};

rj_status rj_store_ready(rj_store *store, rj_error *error)
{
    pthread_mutex_lock(&store->watch_lock);
    bool failing = store->writes_failing;
    if (failing && rj_store_shared(store))
        rj_error_set(error, "PostgreSQL cannot be reached, or takes no writes");
    else if (failing)
        *error = store->write_error;
    pthread_mutex_unlock(&store->watch_lock);
    return failing ? RJ_STORAGE_UNAVAILABLE : RJ_OK;
}

void rj_store_report(rj_store *store, const rj_error *trouble)
{
    pthread_mutex_lock(&store->watch_lock);
    bool news = !store->writes_failing;
    store->writes_failing = true;
    store->write_error = *trouble;
    pthread_mutex_unlock(&store->watch_lock);
    if (news)
        rj_log(RJ_LOG_ERROR, "writes are failing: %s", trouble->detail);
}

static rj_status fill_probe(rj_db *db, void *filler, rj_error *error)
{
    (void)error;
    rj_db_run(db, "DELETE FROM probe", NULL);
    if (filler)
        rj_db_run(db, "INSERT INTO probe (one, filler) VALUES (1, ?1)",
                  RJ_ARGS(RJ_BLOB(filler, PROBE_SIZE)));
    return RJ_OK;
}

static void probe(rj_store *store)
{
    static char filler[PROBE_SIZE];
    rj_error error;
    if (rj_store_ready(store, &error) == RJ_OK ||
        rj_store_write(store, fill_probe, filler, &error) != RJ_OK ||
        rj_store_write(store, fill_probe, NULL, &error) != RJ_OK)
        return;
    pthread_mutex_lock(&store->watch_lock);
    store->writes_failing = false;
    pthread_mutex_unlock(&store->watch_lock);
    rj_log(RJ_LOG_INFO, "writes work again");
}

static rj_status nothing(rj_db *db, void *context, rj_error *error)
{
    (void)db, (void)context, (void)error;
    return RJ_OK;
}

/* A commit wipes the log if that is due, and an idle server has no other. */
static void retry_wipe(rj_store *store)
{
    rj_error error;
    if (atomic_load(&store->site.place.wipe_due))
        rj_store_write(store, nothing, NULL, &error);
}

/* Notifications that were sent while the connection was down are gone, so every look is also a
 * reason to catch up. */
static void look(rj_store *store, rj_db **db)
{
    rj_error error;
    rj_status status = rj_store_read_on(store, db, RJ_DB_WATCHER, nothing, NULL, &error);
    atomic_store(&store->site.place.away, status == RJ_STORAGE_UNAVAILABLE);
    if (status == RJ_STORAGE_UNAVAILABLE)
        rj_store_report(store, &error);
    if (status != RJ_OK)
        return;
    atomic_store(&store->follower_due, true);
    rj_postgres_mend_plans(*db);
}

/* False if the follower is busy. Waiting for it could mean waiting for a silent database, which is
 * what this thread is to notice. */
static bool catch_up(rj_store *store, rj_db **db)
{
    rj_error error;
    if (!atomic_load(&store->follower_due) || atomic_load(&store->site.place.away))
        return true;
    if (pthread_mutex_trylock(&store->follow_lock) != 0)
        return false;
    rj_store_catch_up(store, db, RJ_DB_WATCHER, &error);
    pthread_mutex_unlock(&store->follow_lock);
    return true;
}

void rj_store_listen(rj_store *store, rj_listener *listener, void *context)
{
    pthread_mutex_lock(&store->listen_lock);
    store->listener = listener;
    store->listener_context = context;
    pthread_mutex_unlock(&store->listen_lock);
}

static void pass_on(int64_t news, void *context)
{
    rj_store *store = context;
    if (news == RJ_NEWS_OF_CHANGES) {
        atomic_store(&store->follower_due, true);
        return;
    }
    pthread_mutex_lock(&store->listen_lock);
    if (store->listener)
        store->listener(news, store->listener_context);
    pthread_mutex_unlock(&store->listen_lock);
}

/* False when it is time to stop. */
static bool rest(rj_store *store, rj_db *db, int milliseconds)
{
    bool listens = rj_store_shared(store) && db && !db->lost;
    if (listens)
        rj_postgres_wait(db, milliseconds, pass_on, store);

    pthread_mutex_lock(&store->watch_lock);
    if (!listens && !store->stopping)
        rj_clock_wait(&store->wake, &store->watch_lock, rj_clock_ticks() + milliseconds);
    bool stopping = store->stopping;
    pthread_mutex_unlock(&store->watch_lock);
    return !stopping;
}

static void *watch(void *context)
{
    rj_store *store = context;
    rj_db *db = store->watcher_db;
    int64_t next_look = 0;
    for (int pause = 0; rest(store, db, pause);) {
        if (rj_clock_ticks() >= next_look) {
            if (rj_store_shared(store))
                look(store, &db);
            probe(store);
            retry_wipe(store);
            rj_store_sync_acknowledged(store);
            next_look = rj_clock_ticks() + TICK;
        }
        pause = catch_up(store, &db) ? TICK : SHORT_TICK;
    }
    store->watcher_db = db;
    return NULL;
}

rj_status rj_store_start_watcher(rj_store *store, rj_error *error)
{
    rj_status status = RJ_OK;
    if (rj_store_shared(store))
        status = rj_db_open(&store->site.place, RJ_DB_WATCHER, &store->watcher_db, error);
    if (status != RJ_OK)
        return status;
    int result = pthread_create(&store->watcher, NULL, watch, store);
    if (result != 0)
        return rj_fail(error, RJ_OVERLOADED, "cannot start a thread: %s", strerror(result));
    store->watching = true;
    return RJ_OK;
}

void rj_store_stop_watcher(rj_store *store)
{
    pthread_mutex_lock(&store->watch_lock);
    store->stopping = true;
    pthread_cond_signal(&store->wake);
    pthread_mutex_unlock(&store->watch_lock);
    if (store->watching)
        pthread_join(store->watcher, NULL);
    rj_db_close(store->watcher_db);
}
