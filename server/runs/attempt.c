#include "server/runs/attempt.h"

#include "server/base/clock.h"

#include <stdlib.h>

rj_attempt *rj_attempt_new(rj_runs *runs)
{
    rj_attempt *attempt = calloc(1, sizeof *attempt);
    if (attempt) {
        attempt->runs = runs;
        attempt->began = rj_clock_microticks();
    }
    return attempt;
}

void rj_attempt_free(rj_attempt *attempt)
{
    if (!attempt)
        return;
    rj_replay_free(&attempt->replay);
    rj_run_free(&attempt->run);
    rj_job_free(&attempt->job);
    rj_buffer_free(&attempt->flags.items);
    if (attempt->findings)
        rj_findings_free(attempt->findings);
    free(attempt);
}

rj_status rj_attempt_load(rj_db *db, void *context, rj_error *error)
{
    rj_attempt *attempt = context;
    if (!rj_store_load_run(db, attempt->run.number, &attempt->run))
        return rj_fail(error, RJ_NOT_FOUND, "the run has been deleted");
    rj_status status = rj_run_whole(&attempt->run, error);
    if (status == RJ_OK)
        status = rj_board_load(db, attempt->run.board, &attempt->board, error);
    if (status == RJ_OK)
        status = rj_store_load_replay(db, attempt->run.number, &attempt->replay, error);
    return status;
}

rj_status rj_attempt_submit(rj_attempt *attempt, rj_urgency urgency, rj_error *error)
{
    const rj_hashes *hashes = &attempt->replay.hashes;
    attempt->job.game = attempt->game;
    attempt->job.replay = &attempt->replay;
    attempt->job.hash_every = hashes->count > 0 ? hashes->every : 0;
    attempt->job.urgency = urgency;
    attempt->job.address = attempt->claim.address;
    return rj_pool_submit(attempt->runs->parts.pool, &attempt->job, error);
}
