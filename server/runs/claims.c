/* A claim has an attempt number and a lease, which is renewed while the run waits and plays. If the
 * node dies or stalls the lease runs out and another node claims the run under a new number, after
 * which the first node's writes match no row, so no verdict is applied twice. A server that is
 * alone with its database needs no leases: it drops every claim when it starts. */
#include "server/runs/claims.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/runs/answers.h"
#include "server/runs/backlog.h"
#include "server/runs/resends.h"
#include "server/runs/retries.h"
#include "server/runs/verdict.h"
#include "server/store/boards.h"

#include <stdlib.h>
#include <string.h>

enum {
    TICK_MS = 200,   /* between looks at the lease, and before a run goes back to the queue */
    PAUSE_MS = 1000, /* after a write has failed */
    /* A lease that ends further off than this was given before the clock stepped back. */
    MOST_SKEW_MS = 300000,
};

static int64_t new_lease(const rj_runs *runs)
{
    return rj_store_shared(runs->parts.store) ? rj_clock_now() + RJ_LEASE_MS : INT64_MAX;
}

void rj_claim_begin(rj_attempt *attempt)
{
    attempt->claim.attempt = rj_number_next(rj_clock_now());
    attempt->claim.lease_until = new_lease(attempt->runs);
}

rj_lease_range rj_claim_live_leases(const rj_runs *runs)
{
    if (!rj_store_shared(runs->parts.store))
        return (rj_lease_range){1, INT64_MAX};
    return (rj_lease_range){rj_clock_settled(), rj_clock_now() + RJ_LEASE_MS + MOST_SKEW_MS};
}

static rj_status claim_lost(rj_error *error)
{
    return rj_fail(error, RJ_NOT_FOUND, "the run is gone, or another attempt has it");
}

static rj_status save_claim(rj_db *db, void *claim, rj_error *error)
{
    return rj_store_save_claim(db, claim) ? RJ_OK : claim_lost(error);
}

/* A pending run can turn out to be a resend only now that its finish is known. Its id has been
 * given out, so its row stays, and points to the first, which is tried again if it failed. */
static rj_status settle_as_resend(rj_db *db, rj_attempt *attempt, int64_t first, rj_run *row,
                                  rj_error *error)
{
    /* It takes the first's claim, under which another resend may have these inputs already. */
    if (row->claim != attempt->run.claim)
        memcpy(row->inputs.bytes, &row->number, sizeof row->number);
    row->claim = attempt->run.claim;
    row->same_as = attempt->run.same_as = first;
    rj_state_change(row, RJ_PROVED_RESEND);
    rj_store_update_run(db, row);
    if (rj_store_load_run(db, first, row) && row->status == RJ_RUN_FAILED)
        rj_retry(db, &attempt->board, row, attempt->claim.address);
    return rj_run_check_memory(row, error);
}

static rj_status settle(rj_db *db, void *context, rj_error *error)
{
    rj_attempt *attempt = context;
    rj_run row = {0};
    if (!rj_store_finish_claim(db, &attempt->claim) ||
        !rj_store_load_run(db, attempt->claim.run, &row))
        return claim_lost(error);

    /* The run may have gone to another player while it was played. */
    attempt->run.player = row.player;
    attempt->run.guest = row.guest;
    attempt->run.banned = row.banned;
    rj_status status = rj_run_check_memory(&row, error);
    if (status == RJ_OK)
        status = rj_board_load(db, row.board, &attempt->board, error);
    int64_t first = status == RJ_OK ? rj_resends_find(db, attempt) : 0;
    if (first != 0)
        status = settle_as_resend(db, attempt, first, &row, error);
    else if (status == RJ_OK)
        status = rj_verdict_apply(db, attempt, &row, error);
    rj_run_free(&row);
    return status;
}

static void foresee_settling(rj_db *db, void *context)
{
    rj_attempt *attempt = context;
    int64_t claim = attempt->run.claim;
    rj_store_board_revision(db, attempt->run.board);
    rj_resends_find(db, attempt);
    attempt->run.claim = claim;
    rj_verdict_foresee(db, attempt);
}

static rj_status give_up(rj_db *db, void *context, rj_error *error)
{
    rj_attempt *attempt = context;
    rj_run *run = &attempt->run;
    if (!rj_store_finish_claim(db, &attempt->claim) || !rj_store_load_run(db, run->number, run))
        return claim_lost(error);
    run->code = rj_fail(&run->why, RJ_VERIFIER_FAILED, "%d attempts to verify the run were lost",
                        RJ_MAX_LOST_ATTEMPTS);
    rj_verdict_refuse(run);
    rj_store_update_run(db, run);
    return rj_run_check_memory(run, error);
}

static void put_back(void *context)
{
    rj_attempt *attempt = context;
    rj_runs *runs = attempt->runs;
    rj_error error;
    rj_claim released = attempt->claim;
    released.lease_until = 0;
    rj_status status = rj_store_write(runs->parts.store, save_claim, &released, &error);
    if (status == RJ_OK || status == RJ_NOT_FOUND || rj_agenda_closing(runs->agenda))
        rj_backlog_drop(attempt);
    else
        rj_agenda_wait(&attempt->errand, rj_clock_ticks() + PAUSE_MS);
}

/* Trouble with the database or the game's files says nothing of the run, and is not counted. */
static void conclude(rj_attempt *attempt, rj_status status, const rj_error *why)
{
    rj_runs *runs = attempt->runs;
    if (status == RJ_OK || status == RJ_NOT_FOUND) {
        if (status == RJ_OK && !attempt->run.same_as)
            rj_verdict_announce(attempt);
        rj_answer_waiting(runs, attempt->claim.run);
        rj_backlog_drop(attempt);
        return;
    }
    rj_log(RJ_LOG_WARN, "run %s goes back to the queue: %s",
           rj_id_write(runs->secret, RJ_ID_RUN, attempt->claim.run).text, why->detail);
    attempt->claim.lost += status != RJ_STORAGE_UNAVAILABLE && status != RJ_GAME_UNAVAILABLE;
    attempt->errand.step = put_back;
    rj_agenda_wait(&attempt->errand, rj_clock_ticks() + TICK_MS);
}

static rj_status judge(rj_attempt *attempt, rj_error *error)
{
    *error = attempt->job.error;
    if (!rj_attempt_has_result(attempt))
        return attempt->job.status;
    rj_status status = rj_verdict_prepare(attempt, error);
    if (status != RJ_OK)
        return status;
    return rj_store_write_foreseen(attempt->runs->parts.store, settle, foresee_settling, attempt,
                                   error);
}

/* Fails only if the run is another's by now: the database may be back before the run ends. */
static rj_status keep_lease(rj_attempt *attempt, rj_error *error)
{
    rj_claim renewed = attempt->claim;
    renewed.lease_until = new_lease(attempt->runs);
    if (llabs(renewed.lease_until - attempt->claim.lease_until) < RJ_LEASE_MS / 3)
        return RJ_OK;
    rj_status status = rj_store_write(attempt->runs->parts.store, save_claim, &renewed, error);
    if (status == RJ_OK)
        attempt->claim.lease_until = renewed.lease_until;
    return status == RJ_NOT_FOUND ? status : RJ_OK;
}

static void watch_job(void *context)
{
    rj_attempt *attempt = context;
    rj_runs *runs = attempt->runs;
    rj_error error;
    if (rj_pool_has_ended(runs->parts.pool, &attempt->job)) {
        rj_backlog_note_played(attempt);
        conclude(attempt, judge(attempt, &error), &error);
        return;
    }
    rj_status status = rj_agenda_closing(runs->agenda)
                           ? rj_fail(&error, RJ_STORAGE_UNAVAILABLE, "the server is stopping")
                           : keep_lease(attempt, &error);
    if (status == RJ_OK) {
        bool leased = rj_store_shared(runs->parts.store);
        rj_agenda_wait(&attempt->errand, leased ? rj_clock_ticks() + TICK_MS : INT64_MAX);
    } else {
        rj_pool_cancel(runs->parts.pool, &attempt->job);
        conclude(attempt, status, &error);
    }
}

void rj_claim_pursue(rj_attempt *attempt)
{
    rj_error error;
    attempt->errand.step = watch_job;
    attempt->errand.context = attempt;
    if (attempt->claim.lost >= RJ_MAX_LOST_ATTEMPTS) {
        conclude(attempt, rj_store_write(attempt->runs->parts.store, give_up, attempt, &error),
                 &error);
        return;
    }
    rj_status status =
        attempt->from_disk ? rj_attempt_submit(attempt, RJ_JOB_STORED, &error) : RJ_OK;
    if (status == RJ_OK)
        rj_agenda_wait(&attempt->errand, rj_clock_ticks() + TICK_MS);
    else
        conclude(attempt, status, &error);
}
