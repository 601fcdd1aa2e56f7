/* Group commit.
 *
 * A write joins a queue, unless nobody is leading. Then its thread leads: it opens a transaction,
 * runs its own work and then that of every write that is waiting or arrives meanwhile, commits,
 * runs the follower, and reports to them all. Those that arrived during the commit have formed the
 * next batch. The first of them leads it, on its caller's thread if that is waiting, and otherwise
 * on one of the store's. So a write that arrives alone is committed on its caller's thread, and
 * under load one sync serves dozens. Where writes come one by one, each would still get a commit of
 * its own, so a leader whose write is not yet due waits for company. */
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/store/state.h"

#include <assert.h>
#include <inttypes.h>
#include <semaphore.h>
#include <stddef.h>
#include <unistd.h>

/* A write without `done`, and the thread that waits for it. */
typedef struct {
    rj_write write;
    bool leads;
    sem_t woken; /* when it is done, or is to lead */
} sleeper;

static sleeper *sleeper_of(rj_write *write)
{
    assert(!write->done);
    return (sleeper *)write;
}

typedef struct {
    rj_write *writes[RJ_MAX_BATCH];
    size_t count;
} batch;

/* Moves the first waiting write into the batch. NULL if none waits or the batch is full, or if it
 * is `too_late_to_foresee` and that write would be slow without. */
static rj_write *take(rj_store *store, batch *taken, bool too_late_to_foresee)
{
    if (taken->count == RJ_MAX_BATCH)
        return NULL;
    pthread_mutex_lock(&store->write_lock);
    rj_write *write = store->first;
    if (write && write->foresee && too_late_to_foresee)
        write = NULL;
    if (write) {
        store->first = write->next;
        taken->writes[taken->count++] = write;
    }
    pthread_mutex_unlock(&store->write_lock);
    return write;
}

bool rj_db_time_left(const rj_db *db)
{
    return !db->long_write &&
           rj_clock_microticks() - db->work_began < RJ_MAX_WRITE_SLICE * INT64_C(1000);
}

static bool run(rj_db *db, rj_write *write)
{
    db->work_began = rj_clock_microticks();
    write->status = write->work(db, write->context, write->error);
    db->long_write |= !rj_db_time_left(db);
    if (db->failure == RJ_INTERNAL)
        rj_log(RJ_LOG_ERROR, "%s", db->why.detail);
    write->status = rj_db_status(db, write->status, write->error);
    /* A failure of the database itself stays, and ends the whole batch. */
    if (db->failure == RJ_OK || db->failure == RJ_INTERNAL)
        rj_db_forgive(db);
    return write->status == RJ_OK;
}

/* Between the commit and the replies. See history.h. */
static void record_commit(rj_store *store, const rj_history *history)
{
    if (history->lineage == store->history.lineage && history->commits <= store->history.commits)
        rj_log(RJ_LOG_ERROR,
               "the database has lost acknowledged writes: it went back from %" PRId64
               " commits to %" PRId64,
               store->history.commits, history->commits - 1);
    store->history = *history;
    if (store->acknowledged >= 0 && rj_acknowledged_write(store->acknowledged, history))
        atomic_store(&store->acknowledged_unsynced, true);
}

void rj_store_sync_acknowledged(rj_store *store)
{
    if (atomic_exchange(&store->acknowledged_unsynced, false) &&
        fdatasync(store->acknowledged) != 0)
        atomic_store(&store->acknowledged_unsynced, true);
}

/* False if there is nothing to commit. */
static bool run_batch(rj_store *store, batch *taken)
{
    rj_db *db = store->writer;
    bool foresees = db->driver->foresee != NULL, any_kept = false;
    db->long_write = false;
    if (foresees) {
        while (take(store, taken, false))
            continue;
        db->driver->foresee(db, taken->writes, taken->count);
    }
    for (size_t i = 0; i < taken->count && !rj_db_failed(db); i++) {
        rj_write *write = taken->writes[i];
        db->driver->begin_part(db, write, taken->count == 1);
        bool kept = !rj_db_failed(db) && run(db, write);
        db->driver->end_part(db, kept);
        any_kept |= kept;
        if (any_kept && i + 1 == taken->count && !rj_db_failed(db))
            take(store, taken, foresees);
    }
    return any_kept;
}

static rj_status transact(rj_store *store, batch *taken, bool *committed, rj_error *error)
{
    rj_db *db = store->writer;
    if (run_batch(store, taken)) {
        rj_history history = rj_history_count_commit(db);
        if (!rj_db_failed(db))
            db->driver->commit_write(db);
        *committed = !rj_db_failed(db);
        if (*committed)
            record_commit(store, &history);
    }
    rj_status status = rj_db_status(db, RJ_OK, error);
    if (!*committed)
        rj_db_rollback(db);
    return status;
}

/* The writes are on disk whatever happens here. If the follower fails, readers see that from
 * rj_store_follower_failed and catch up before they answer, and the watcher tries again. */
static void run_follower(rj_store *store)
{
    rj_error error;
    pthread_mutex_lock(&store->follow_lock);
    rj_store_catch_up(store, &store->writer, RJ_DB_WRITER, &error);
    pthread_mutex_unlock(&store->follow_lock);
}

/* A `done` that waited for a write could hold the last thread that might lead it. */
static _Thread_local bool calling_done;

/* Calls `done` for a list of writes, each of which may be gone after that. */
static void finish_all(rj_write *first)
{
    calling_done = true;
    for (rj_write *write = first, *next; write; write = next) {
        next = write->next;
        write->done(write->context, write->status);
    }
    calling_done = false;
}

static rj_write *write_of(rj_thread_work *errand)
{
    return (rj_write *)((char *)errand - offsetof(rj_write, errand));
}

static void finish_errand(rj_thread_work *errand)
{
    finish_all(write_of(errand));
}

static void lead(rj_write *own);

static void lead_errand(rj_thread_work *errand)
{
    lead(write_of(errand));
}

/* Where the system has no thread to give, this one must do. */
static void run_elsewhere(rj_write *write, void (*run_errand)(rj_thread_work *))
{
    write->errand = (rj_thread_work){.run = run_errand};
    if (!rj_threads_submit(write->store->leaders, &write->errand))
        run_errand(&write->errand);
}

static void hand_over(rj_store *store)
{
    pthread_mutex_lock(&store->write_lock);
    assert(store->leading);
    rj_write *next = store->first;
    store->leading = next != NULL;
    if (next)
        store->first = next->next;
    pthread_mutex_unlock(&store->write_lock);
    if (next && next->done) {
        run_elsewhere(next, lead_errand);
    } else if (next) {
        sleeper_of(next)->leads = true;
        sem_post(&sleeper_of(next)->woken);
    }
}

/* Gives each write of the batch its outcome. `status` is the transaction's. */
static void report(const batch *taken, rj_status status, const rj_error *error)
{
    bool may_hold_locks = !taken->writes[0]->done;
    rj_write *unfinished = NULL, **last = &unfinished;
    for (size_t i = 0; i < taken->count; i++) {
        rj_write *write = taken->writes[i];
        /* Refusals too: they may rest on a write that has been undone. */
        if (status != RJ_OK) {
            write->status = status;
            *write->error = *error;
        }
        write->next = NULL;
        if (write->done) {
            *last = write;
            last = &write->next;
        } else if (i > 0) {
            sem_post(&sleeper_of(write)->woken);
        }
    }
    if (unfinished && may_hold_locks)
        run_elsewhere(unfinished, finish_errand);
    else
        finish_all(unfinished);
}

/* With the lock held. Do the writes that wait fill a batch, or is one of them due? */
static bool must_hurry(const rj_store *store)
{
    const int64_t now = rj_clock_ticks();
    size_t count = 1;
    for (const rj_write *write = store->first; write; write = write->next)
        if (write->due <= now || ++count == RJ_MAX_BATCH)
            return true;
    return false;
}

static void await_company(rj_store *store, int64_t due)
{
    pthread_mutex_lock(&store->write_lock);
    while (!must_hurry(store) && rj_clock_wait(&store->hurry, &store->write_lock, due))
        continue;
    pthread_mutex_unlock(&store->write_lock);
}

static void lead(rj_write *own)
{
    rj_store *store = own->store;
    batch taken = {.writes = {own}, .count = 1};
    rj_error error;
    bool committed = false;

    if (own->due > rj_clock_ticks())
        await_company(store, own->due);
    rj_status status = rj_store_begin(store, &store->writer, RJ_DB_WRITER, true, &error);
    if (status == RJ_OK)
        status = transact(store, &taken, &committed, &error);
    else /* Those behind would each wait as long for the same answer. */
        while (take(store, &taken, false))
            continue;
    if (status == RJ_STORAGE_UNAVAILABLE)
        rj_store_report(store, &error);
    if (committed)
        run_follower(store);
    hand_over(store);
    report(&taken, status, &error);
}

/* False if nobody was leading. Then the caller must. */
static bool join_queue(rj_store *store, rj_write *write)
{
    assert(!calling_done);
    write->store = store;
    write->next = NULL;
    pthread_mutex_lock(&store->write_lock);
    bool waits = store->leading;
    if (waits) {
        *(store->first ? &store->last->next : &store->first) = write;
        store->last = write;
        if (must_hurry(store))
            pthread_cond_signal(&store->hurry);
    }
    store->leading = true;
    pthread_mutex_unlock(&store->write_lock);
    return waits;
}

void rj_store_start_write(rj_store *store, rj_write *write)
{
    assert(write->done);
    if (!join_queue(store, write))
        lead(write);
}

rj_status rj_store_write(rj_store *store, rj_work work, void *context, rj_error *error)
{
    return rj_store_write_foreseen(store, work, NULL, context, error);
}

rj_status rj_store_write_foreseen(rj_store *store, rj_work work, rj_foresee *foresee, void *context,
                                  rj_error *error)
{
    sleeper self = {
        .write = {.work = work, .foresee = foresee, .context = context, .error = error}};
    sem_init(&self.woken, 0, 0);
    bool waits = join_queue(store, &self.write);
    while (waits && sem_wait(&self.woken) != 0)
        continue; /* a signal */
    if (!waits || self.leads)
        lead(&self.write);
    sem_destroy(&self.woken);
    return self.write.status;
}
