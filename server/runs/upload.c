/* One upload, from its document to a run on disk. Each function that returns nothing ends the
 * upload or leaves it waiting, and the upload may be gone when it returns.
 *
 * Read it from the end: rj_runs_submit, admit, watch_job, judge, end_written, end_played. A run
 * that cannot have its verdict now leaves that way by leave_for_later or pass_to_backlog. */
#include "server/base/clock.h"
#include "server/boards/entries.h"
#include "server/cores/kinds.h"
#include "server/games/health.h"
#include "server/runs/backlog.h"
#include "server/runs/claims.h"
#include "server/runs/identity.h"
#include "server/runs/intake.h"
#include "server/runs/quota.h"
#include "server/runs/refusals.h"
#include "server/runs/verdict.h"

#include <stdlib.h>

enum {
    FEW_FRAMES = 600, /* that a loaded game plays in about the time that a look-up takes */
    MOST_PATIENCE_MS = 50,
};

/* ---- The ends of an upload ---- */

static void free_intake(rj_intake *work)
{
    rj_attempt_free(work->attempt);
    free(work);
}

/* Answers for an upload that has stored nothing: it was refused, or is a resend. */
static void end_unstored(rj_intake *work, rj_status status, const rj_error *error)
{
    const rj_attempt *attempt = work->attempt;
    rj_refusals_count(attempt->runs, attempt->board.number, attempt->game, status, error);
    if (status == RJ_OK)
        rj_answer_resend(&work->sender, attempt->runs, work->resend_of);
    else
        rj_answer_error(&work->sender, status, error);
    free_intake(work);
}

static rj_status write_pending(rj_intake *work, rj_error *error)
{
    rj_attempt *attempt = work->attempt;
    rj_status status = rj_attempt_pack(attempt, error);
    if (status == RJ_OK)
        status = rj_store_write_foreseen(attempt->runs->parts.store, rj_intake_store_pending,
                                         rj_intake_foresee_pending, work, error);
    if (status == RJ_OK && !work->resend_of)
        rj_quota_charge(attempt->runs, work->upload.address, attempt);
    return status;
}

/* Stores the run as pending, for any node to claim. */
static void leave_for_later(rj_intake *work)
{
    rj_attempt *attempt = work->attempt;
    rj_runs *runs = attempt->runs;
    rj_error error;
    rj_status status = write_pending(work, &error);
    if (status != RJ_OK || work->resend_of) {
        end_unstored(work, status, &error);
        return;
    }
    rj_backlog_wake(runs->backlog);
    /* Whoever asked not to wait is told `pending`, even if the verdict has overtaken the reply. */
    if (work->upload.async ||
        (!rj_store_shared(runs->parts.store) && rj_game_ready(attempt->game, &error) != RJ_OK))
        rj_answer_now(&work->sender, attempt);
    else
        rj_answer_when_judged(&work->sender, attempt);
    free_intake(work);
}

/* Stores the run as pending, under this node's claim. Its job goes on, as the backlog's. */
static void pass_to_backlog(rj_intake *work)
{
    rj_attempt *attempt = work->attempt;
    rj_error error;
    rj_claim_begin(attempt);
    rj_status status = write_pending(work, &error);
    if (status != RJ_OK || work->resend_of) {
        rj_pool_cancel(attempt->runs->parts.pool, &attempt->job);
        end_unstored(work, status, &error);
        return;
    }
    rj_buffer_free(&attempt->stored);
    rj_answer_now(&work->sender, attempt);
    free(work);
    rj_backlog_adopt(attempt);
}

/* Ends an upload whose job has ended, by work->status. */
static void end_played(void *context)
{
    rj_intake *work = context;
    rj_attempt *attempt = work->attempt;
    rj_run *run = &attempt->run;
    if (work->status == RJ_GAME_UNAVAILABLE) { /* the server's trouble is no verdict */
        attempt->claim.lost += attempt->job.status == RJ_OVERLOADED;
        rj_state_forget_verdict(run);
        run->frames = attempt->replay.inputs.frames;
        run->inputs = attempt->as_sent;
        leave_for_later(work);
    } else if (work->status != RJ_OK || work->resend_of) {
        end_unstored(work, work->status, &work->error);
    } else {
        rj_quota_charge(attempt->runs, work->upload.address, attempt);
        rj_verdict_announce(attempt);
        rj_answer_now(&work->sender, attempt);
        free_intake(work);
    }
}

/* Can an upload whose write has ended be answered without the database? */
static bool can_answer_from_memory(const rj_intake *work)
{
    const rj_attempt *attempt = work->attempt;
    const rj_runs_parts *parts = &attempt->runs->parts;
    return work->upload.done_is_quick && work->status == RJ_OK && !work->resend_of &&
           !rj_store_follower_failed(parts->store) &&
           rj_entries_stamp(parts->boards, &attempt->board, attempt->run.period) != 0;
}

/* The rest of the commit's uploads wait for this call, so a slow answer gets another thread. */
static void end_written(void *context, rj_status status)
{
    rj_intake *work = context;
    rj_attempt *attempt = work->attempt;
    work->status = status;
    if (can_answer_from_memory(work)) {
        end_played(work);
        return;
    }
    attempt->errand.step = end_played;
    rj_agenda_wake(&attempt->errand);
    rj_agenda_wait(&attempt->errand, INT64_MAX);
}

/* Results come one by one from busy workers, and a commit for each would take half of the processor
 * from them. So while they have more to play, a run may wait half as long again as it has. */
static int64_t commit_due(const rj_attempt *attempt)
{
    if (!attempt->job.left_backlog)
        return 0;
    int64_t patience_ms = (rj_clock_microticks() - attempt->began) / 1000 / 2;
    return rj_clock_ticks() + (patience_ms < MOST_PATIENCE_MS ? patience_ms : MOST_PATIENCE_MS);
}

static void judge(rj_intake *work)
{
    rj_attempt *attempt = work->attempt;
    work->status = rj_attempt_has_result(attempt) ? rj_verdict_prepare(attempt, &work->error)
                                                  : RJ_GAME_UNAVAILABLE;
    if (work->status != RJ_OK) {
        end_played(work);
        return;
    }
    work->write = (rj_write){.work = rj_intake_store_finished,
                             .foresee = rj_intake_foresee_finished,
                             .context = work,
                             .error = &work->error,
                             .done = end_written,
                             .due = commit_due(attempt)};
    rj_store_start_write(attempt->runs->parts.store, &work->write);
}

/* ---- The way in ---- */

static void watch_job(void *context)
{
    rj_intake *work = context;
    rj_attempt *attempt = work->attempt;
    rj_runs *runs = attempt->runs;
    if (rj_pool_has_ended(runs->parts.pool, &attempt->job))
        judge(work);
    else if (rj_clock_ticks() >= work->sender.deadline || rj_agenda_closing(runs->agenda))
        pass_to_backlog(work);
    else
        rj_agenda_wait(&attempt->errand, work->sender.deadline);
}

static size_t memory_of(const rj_replay *replay)
{
    const rj_inputs *inputs = &replay->inputs;
    return inputs->capacity * sizeof(int32_t) * (1 + rj_layout_lanes(&inputs->layout)) +
           replay->hashes.text.capacity + replay->file.capacity;
}

/* A run for which there is no memory waits on disk instead. */
static bool can_wait_in_memory(rj_intake *work)
{
    rj_attempt *attempt = work->attempt;
    rj_error why;
    return !work->upload.async && attempt->runs->verifies &&
           rj_game_ready(attempt->game, &why) == RJ_OK &&
           rj_budget_set(&attempt->memory, work->upload.address, memory_of(&attempt->replay),
                         &why) == RJ_OK;
}

static rj_status describe_run(rj_intake *work, rj_error *error)
{
    const rj_upload *upload = &work->upload;
    rj_attempt *attempt = work->attempt;
    const rj_replay *replay = &attempt->replay;
    rj_run *run = &attempt->run;
    attempt->claim = (rj_claim){.run = upload->number, .address = upload->address};
    run->number = upload->number;
    run->board = attempt->board.number;
    run->submitted_at = upload->received_at;
    run->claimed_score = replay->score;
    run->score_unknown = replay->score_unknown;
    run->frames = replay->inputs.frames;
    run->inputs = attempt->as_sent = rj_identity_play(replay, run->frames);
    rj_text_copy(run->version, sizeof run->version, replay->version);
    if (replay->meta.size > 0)
        rj_buffer_add(&run->meta, replay->meta.data, replay->meta.size);
    return rj_run_check_memory(run, error);
}

/* Is the run quicker to play than to look up, and does nothing in memory speak against it? */
static bool can_play_unchecked(rj_intake *work)
{
    rj_attempt *attempt = work->attempt;
    rj_runs *runs = attempt->runs;
    rj_run *run = &attempt->run;
    rj_error why;
    if (run->frames > FEW_FRAMES || !rj_core_stays_loaded(attempt->game) || work->entry.has_ticket)
        return false;
    run->player = work->upload.player.number;
    return rj_entry_check_open(&attempt->board, &why) == RJ_OK &&
           rj_entry_check(runs->secret, &attempt->board, &attempt->game->spec, &work->entry, NULL,
                          &attempt->replay, &run->period, &why) == RJ_OK &&
           rj_quota_check(runs, work->upload.address, &why) == RJ_OK;
}

/* Goes on with an upload whose document has been read, with this `status`. */
static void admit(rj_intake *work, rj_status status, rj_error *error)
{
    rj_attempt *attempt = work->attempt;
    rj_runs *runs = attempt->runs;
    json_decref(work->upload.document);
    work->upload.document = NULL;
    if (status == RJ_OK)
        status = describe_run(work, error);
    if (status == RJ_OK && !can_play_unchecked(work)) {
        status = rj_store_read(runs->parts.store, rj_intake_check, work, error);
        if (status == RJ_OK && !work->resend_of)
            status = rj_quota_check(runs, work->upload.address, error);
    }

    if (status != RJ_OK || work->resend_of) {
        end_unstored(work, status, error);
    } else if (!can_wait_in_memory(work)) {
        leave_for_later(work);
    } else {
        attempt->errand = (rj_errand){.step = watch_job, .context = work};
        rj_agenda_add(runs->agenda, &attempt->errand);
        status = rj_attempt_submit(attempt, RJ_JOB_UPLOAD, error);
        if (status == RJ_OK)
            rj_agenda_wait(&attempt->errand, work->sender.deadline);
        else
            end_unstored(work, status, error);
    }
}

static rj_status read_document(rj_intake *work, int64_t max_bytes, rj_error *error)
{
    rj_attempt *attempt = work->attempt;
    rj_replay_free(&attempt->replay);
    return rj_entry_read(&attempt->runs->parts, &work->upload, (size_t)max_bytes, &work->entry,
                         &attempt->game, &attempt->replay, error);
}

static void unpack_large(rj_thread_work *unpacking)
{
    rj_intake *work = (rj_intake *)unpacking;
    rj_error error;
    admit(work, read_document(work, work->attempt->runs->parts.settings->max_body, &error), &error);
}

void rj_runs_submit(rj_runs *runs, const rj_upload *upload, rj_upload_done *done, void *context)
{
    int64_t max_body = runs->parts.settings->max_body;
    rj_sender sender = {done, context, upload->address,
                        upload->async ? 0 : rj_clock_ticks() + RJ_VERDICT_WAIT_MS};
    rj_error error;
    rj_intake *work = malloc(sizeof *work);
    rj_attempt *attempt = work ? rj_attempt_new(runs) : NULL;
    if (!attempt) {
        free(work);
        json_decref(upload->document);
        rj_answer_error(&sender, rj_fail_memory(&error), &error);
        return;
    }
    *work = (rj_intake){.unpacking = {.run = unpack_large, .owner = upload->address},
                        .upload = *upload,
                        .sender = sender,
                        .attempt = attempt};
    attempt->board = *upload->board;
    work->upload.board = &attempt->board;

    /* Any number of threads may be here, so each unpacks only a little. */
    rj_status status = read_document(
        work, max_body < RJ_MAX_SMALL_UNPACK ? max_body : RJ_MAX_SMALL_UNPACK, &error);
    if (status == RJ_TOO_LARGE && max_body > RJ_MAX_SMALL_UNPACK) {
        rj_replay_free(&attempt->replay);
        if (rj_threads_submit(runs->unpackers, &work->unpacking))
            return;
        status = rj_fail(&error, RJ_OVERLOADED, "too many long runs are waiting to be read");
    }
    admit(work, status, &error);
}
