#include "server/runs/upkeep.h"

#include "server/base/clock.h"
#include "server/players/browser_sign_in.h"
#include "server/runs/attempt.h"
#include "server/runs/refusals.h"
#include "server/runs/retries.h"
#include "server/runs/reverify.h"
#include "server/runs/tickets.h"
#include "server/store/expiry.h"

#include <stdlib.h>

typedef struct {
    rj_runs *runs;
    int64_t now;
    rj_expired_range ranges[RJ_EXPIRED_RANGES];
} sweep;

/* A server may start under a wrong date, and has no earlier time of its own to tell that by. So at
 * first it ages nothing beyond the last run or ticket that came before it started. */
static int64_t trusted_time(rj_db *db, const rj_runs *runs, int64_t now)
{
    if (llabs(now - runs->opened_at) >= RJ_CLOCK_SETTLES_MS)
        return now;
    int64_t last_use = rj_number_time(rj_store_last_number_below(db, runs->first_number));
    return last_use < now ? last_use : now;
}

static rj_status find_ranges(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    sweep *work = context;
    const rj_settings *settings = work->runs->parts.settings;
    rj_retention retention = {.now = trusted_time(db, work->runs, work->now),
                              .rejected_days = settings->keep_rejected_days,
                              .max_bytes = settings->keep_rejected_size,
                              .max_tickets = settings->max_tickets};
    rj_store_find_expired(db, &retention, work->ranges);
    return RJ_OK;
}

typedef struct {
    rj_expired_range range; /* what has yet to be listed */
    int64_t numbers[RJ_SWEEP_BATCH];
    size_t count, next;
} batch;

static rj_status list_batch(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    batch *work = context;
    work->count = rj_store_list_expired(db, &work->range, work->numbers, RJ_SWEEP_BATCH);
    work->next = 0;
    if (work->count < RJ_SWEEP_BATCH)
        work->range.last = work->range.first - 1;
    else
        work->range.first = work->numbers[work->count - 1] + 1;
    return RJ_OK;
}

static rj_status delete_batch(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    batch *work = context;
    do
        rj_store_delete_expired(db, work->range.kind, work->numbers[work->next++]);
    while (work->next < work->count && rj_db_time_left(db));
    return RJ_OK;
}

static rj_status delete_range(rj_runs *runs, const rj_expired_range *range, rj_error *error)
{
    batch work = {.range = *range};
    rj_status status = RJ_OK;
    while (status == RJ_OK && !rj_threads_stopping(runs->chores)) {
        if (work.next < work.count)
            status = rj_store_write(runs->parts.store, delete_batch, &work, error);
        else if (work.range.first <= work.range.last)
            status = rj_store_read(runs->parts.store, list_batch, &work, error);
        else
            break;
    }
    return status;
}

static void delete_expired(rj_runs *runs, int64_t now)
{
    sweep work = {.runs = runs, .now = now};
    rj_error error; /* what fails now is tried again next time */
    rj_status status = rj_store_read(runs->parts.store, find_ranges, &work, &error);
    for (size_t i = 0; status == RJ_OK && i < RJ_EXPIRED_RANGES; i++)
        status = delete_range(runs, &work.ranges[i], &error);
}

void rj_upkeep(void *context)
{
    rj_runs *runs = context;
    int64_t refusals_saved = rj_clock_ticks();
    for (int64_t swept = 0; rj_threads_sleep(runs->chores, RJ_SECOND);) {
        rj_error error;
        int64_t now = rj_clock_settled();
        rj_tickets_note_clock(runs, &error);
        if (runs->verifies) {
            rj_retry_those_due(runs, now);
            rj_reverify_resume(runs);
        }
        if (rj_clock_ticks() - refusals_saved >= RJ_REFUSAL_SAVE_MS) {
            rj_refusals_save(runs);
            refusals_saved = rj_clock_ticks();
        }
        if (llabs(now - swept) >= RJ_SWEEP_MS) {
            swept = now;
            delete_expired(runs, now);
            rj_browser_sign_ins_sweep(runs->parts.store, now);
        }
    }
}
