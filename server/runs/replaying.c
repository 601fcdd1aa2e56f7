/* A job's progress, and its hold on its row.
 *
 * The row says how far the job has come, and is saved in every transaction in which the job changes
 * anything. So whoever takes the job up after a crash does each thing once. Saving also renews a
 * lease, and fails if the job has since passed to another holder. */
#include "server/runs/replaying.h"

#include "server/base/clock.h"

enum {
    LEASE_MS = 30000,
    TROUBLE_WAIT_MS = 5000
};

void rj_replaying_hold(rj_reverification *row, int64_t now)
{
    row->holder = rj_number_next(now);
    row->updated_at = now;
    row->lease_until = now + LEASE_MS;
    row->why = (rj_error){0};
}

/* A lease that ends later than any can was timed by a clock that was wrong. */
bool rj_replaying_is_abandoned(const rj_runs *runs, const rj_reverification *row, int64_t now)
{
    bool before_restart = !rj_store_shared(runs->parts.store) && row->holder < runs->first_number;
    return before_restart || row->lease_until <= now || row->lease_until > now + 2 * LEASE_MS;
}

rj_status rj_replaying_save(rj_db *db, void *context, rj_error *error)
{
    rj_replaying *job = context;
    job->saved = rj_clock_ticks();
    job->row.updated_at = rj_clock_now();
    job->row.lease_until = job->row.updated_at + LEASE_MS;
    if (!rj_store_update_reverification(db, &job->row, job->row.holder))
        return rj_fail(error, RJ_CONFLICT, "the job has been taken over");
    return RJ_OK;
}

rj_status rj_replaying_keep_going(rj_replaying *job, rj_error *error)
{
    if (rj_threads_stopping(job->runs->chores))
        return rj_fail(error, RJ_OVERLOADED, "the server was stopped");
    return rj_clock_ticks() - job->saved < RJ_PROGRESS_MS
               ? RJ_OK
               : rj_store_write(job->runs->parts.store, rj_replaying_save, job, error);
}

/* The row in memory may be ahead of a write that failed, so the stored one is used. */
static rj_status put_down(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    const rj_replaying *job = context;
    rj_reverification row;
    if (!rj_store_load_reverification(db, job->row.number, &row))
        return RJ_OK;
    row.why = job->row.why;
    row.lease_until = rj_threads_stopping(job->runs->chores) ? 0 : rj_clock_now() + TROUBLE_WAIT_MS;
    rj_store_update_reverification(db, &row, job->row.holder);
    return RJ_OK;
}

/* A job that gave up after moving its boards would leave its unplayed runs out of the ranks. */
bool rj_replaying_goes_on(const rj_replaying *job, rj_status status)
{
    const rj_reverification *row = &job->row;
    return status == RJ_OVERLOADED || status == RJ_STORAGE_UNAVAILABLE ||
           (status == RJ_GAME_UNAVAILABLE && row->applies && (row->game[0] || row->moved));
}

void rj_replaying_end(rj_replaying *job, rj_status status, const rj_error *cause)
{
    rj_reverification *row = &job->row;
    rj_error ignored; /* then the lease runs out, and the job is taken up again */
    bool goes_on = rj_replaying_goes_on(job, status);
    rj_text_copy(row->status, sizeof row->status, status == RJ_OK ? "done" : "failed");
    if (status == RJ_OK)
        row->total = row->done; /* runs may have been removed meanwhile */
    else
        row->why = *cause;
    rj_store_write(job->runs->parts.store, goes_on ? put_down : rj_replaying_save, job, &ignored);
}
