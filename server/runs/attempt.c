#include "server/runs/attempt.h"

#include "server/base/clock.h"

#include <stdlib.h>
#include <string.h>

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
    if (attempt->errand.agenda)
        rj_agenda_remove(&attempt->errand);
    rj_replay_free(&attempt->replay);
    rj_budget_release(&attempt->memory);
    rj_buffer_free(&attempt->stored);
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
    rj_status status = rj_run_check_memory(&attempt->run, error);
    if (status == RJ_OK)
        status = rj_board_load(db, attempt->run.board, &attempt->board, error);
    if (status == RJ_OK)
        status = rj_store_load_replay(db, attempt->run.number, &attempt->replay, error);
    attempt->as_sent = attempt->run.inputs;
    return status;
}

static rj_status prepare_job(rj_job *job)
{
    rj_attempt *attempt = job->context;
    rj_status status = attempt->from_disk ? rj_store_read(attempt->runs->parts.store,
                                                          rj_attempt_load, attempt, &job->error)
                                          : RJ_OK;
    const rj_hashes *hashes = &attempt->replay.hashes;
    job->hash_every = hashes->count > 0 ? hashes->every : 0;
    return status;
}

static void wake_attempt(rj_job *job)
{
    rj_attempt *attempt = job->context;
    if (attempt->errand.agenda)
        rj_agenda_wake(&attempt->errand);
}

rj_status rj_attempt_submit(rj_attempt *attempt, rj_urgency urgency, rj_error *error)
{
    rj_job_free(&attempt->job);
    attempt->job = (rj_job){.game = attempt->game,
                            .replay = &attempt->replay,
                            .urgency = urgency,
                            .address = attempt->claim.address,
                            .prepare = prepare_job,
                            .ended = wake_attempt,
                            .context = attempt};
    return rj_pool_submit(attempt->runs->parts.pool, &attempt->job, error);
}

/* Hashes serve to find where a client first went astray. Those after that say nothing more, nor do
 * those for which the game gave none to compare. */
static uint32_t count_useful_hashes(const rj_attempt *attempt, uint32_t step)
{
    const rj_hashes *sent = &attempt->replay.hashes;
    const rj_run *run = &attempt->run;
    if (!run->played)
        return sent->count;
    if (run->diverged.by > 0 && sent->every > 0)
        return run->diverged.by / sent->every + step - 1;
    return attempt->job.result.hashes.count;
}

/* Of too many, every second is kept, or every third, and so on. */
static void keep_hashes(const rj_attempt *attempt, rj_hashes *kept)
{
    const rj_hashes *sent = &attempt->replay.hashes;
    uint32_t useful = count_useful_hashes(attempt, 1);
    if (useful == 0 || sent->count == 0)
        return;
    uint32_t step = 1 + ((useful < sent->count ? useful : sent->count) - 1) / RJ_MAX_KEPT_HASHES;
    useful = count_useful_hashes(attempt, step);
    kept->every = sent->every * step;
    const char *hash = sent->text.data;
    for (uint32_t i = 1; i <= sent->count && i <= useful; i++, hash += strlen(hash) + 1)
        if (i % step == 0)
            rj_hashes_add(kept, hash);
}

rj_status rj_attempt_pack(rj_attempt *attempt, rj_error *error)
{
    const rj_run *run = &attempt->run;
    rj_replay kept = attempt->replay;
    /* A refused run may be tried again by a mended game, in which it finishes later. */
    uint32_t frames = run->played && run->code == RJ_OK ? run->frames : kept.inputs.frames;
    kept.hashes = (rj_hashes){0};
    keep_hashes(attempt, &kept.hashes);
    rj_buffer_clear(&attempt->stored);
    rj_status status = rj_buffer_status(&kept.hashes.text, error);
    if (status == RJ_OK)
        status = rj_replay_pack(&kept, frames, &attempt->stored, error);
    rj_buffer_free(&kept.hashes.text);
    return status;
}
