/* One upload, from its document to a run on disk. Each function that returns nothing ends the
 * upload or leaves it waiting, and the upload may be gone when it returns.
 *
 * The board's rules are applied twice. Before the run is played they save a worker from playing
 * what will be refused, or what is stored already, unless playing it costs less than asking. Inside
 * the write they decide, since by then a ban, a changed board or a twin of this upload may have
 * come first. */
#include "server/base/clock.h"
#include "server/boards/entries.h"
#include "server/cores/kinds.h"
#include "server/games/health.h"
#include "server/runs/answers.h"
#include "server/runs/backlog.h"
#include "server/runs/claims.h"
#include "server/runs/entry.h"
#include "server/runs/identity.h"
#include "server/runs/quota.h"
#include "server/runs/refusals.h"
#include "server/runs/resends.h"
#include "server/runs/verdict.h"
#include "server/store/boards.h"
#include "server/store/run_search.h"

#include <semaphore.h>
#include <stdlib.h>

enum {
    FEW_FRAMES = 600 /* that a loaded game plays in about the time that a look-up takes */
};

typedef struct {
    rj_thread_work unpacking;
    rj_upload upload; /* its board is the attempt's, and its document is held until it is read */
    rj_sender sender;
    rj_attempt *attempt;
    rj_entry entry;
    int64_t first;  /* the run of which this is a resend, or 0 */
    rj_write write; /* of the finished run */
    rj_status status;
    rj_error error;
} intake;

/* ---- Inside a transaction ---- */

/* Sees that the player may post; then finds the run that this repeats, or applies the rules. */
static rj_status check(rj_db *db, intake *work, bool enrol, rj_error *error)
{
    rj_attempt *attempt = work->attempt;
    rj_player *player = &work->upload.player;
    rj_run *run = &attempt->run;
    player->shown.ticket = work->entry.ticket;
    rj_status status = rj_entry_admit(db, &attempt->board, player, enrol, run->submitted_at, error);
    if (status != RJ_OK)
        return status;
    run->player = player->number;
    run->guest = player->guest;
    run->proof = player->shown.proof;
    run->sender = player->shown.sender;
    if (enrol && run->proof && !run->sender)
        rj_store_forget_sender(db, run->proof);
    rj_text_copy(run->name, sizeof run->name, player->name);

    rj_ticket ticket;
    bool holds_ticket = rj_entry_find_ticket(db, &attempt->board, player, &work->entry,
                                             &attempt->replay.seed, &ticket);
    if (enrol && holds_ticket && ticket.player != run->player)
        rj_store_give_ticket(db, ticket.number, run->player);
    run->ticket = work->entry.ticket;
    run->seed = attempt->replay.seed;
    work->first = rj_resends_find(db, attempt);
    if (work->first)
        return RJ_OK;
    status = rj_entry_check_open(&attempt->board, error);
    if (status == RJ_OK)
        status = rj_entry_check(attempt->runs->secret, &attempt->board, &attempt->game->spec,
                                &work->entry, holds_ticket ? &ticket : NULL, &attempt->replay,
                                &run->period, error);
    return status;
}

static rj_status check_early(rj_db *db, void *work, rj_error *error)
{
    return check(db, work, false, error);
}

static rj_status store_finished(rj_db *db, void *context, rj_error *error)
{
    intake *work = context;
    rj_status status = check(db, work, true, error);
    if (status != RJ_OK || work->first)
        return status;
    return rj_verdict_apply(db, work->attempt, NULL, error);
}

static void foresee_check(rj_db *db, void *context)
{
    intake *work = context;
    rj_attempt *attempt = work->attempt;
    rj_run *run = &attempt->run;
    rj_error ignored;
    rj_ticket ticket;
    if (work->upload.player.guest && !work->upload.player.number_if_new)
        work->upload.player.number_if_new = rj_number_next(run->submitted_at);
    rj_player player = work->upload.player;
    rj_store_board_revision(db, run->board);
    rj_player_admit(db, &player, true, run->submitted_at, &ignored);
    run->player = player.number;
    if (player.shown.proof && !player.shown.sender)
        rj_store_forget_sender(db, player.shown.proof);
    if (run->ticket)
        rj_store_load_ticket(db, run->ticket, &ticket);
    rj_resends_find(db, attempt);
}

static void foresee_finished(rj_db *db, void *context)
{
    intake *work = context;
    foresee_check(db, work);
    rj_verdict_foresee(db, work->attempt);
}

static rj_status check_queue(rj_db *db, const intake *work, rj_error *error)
{
    const rj_settings *settings = work->attempt->runs->parts.settings;
    if (settings->rate_limit > 0 &&
        rj_store_count_pending_from(db, work->upload.address) * RJ_PENDING_SHARES >=
            settings->max_pending)
        return rj_fail(error, RJ_RATE_LIMITED, "this address has its share of runs waiting");
    if (rj_store_count_pending_uploads(db) >= settings->max_pending)
        return rj_fail(error, RJ_OVERLOADED, "too many runs are waiting for a verdict");
    return RJ_OK;
}

static rj_status store_pending(rj_db *db, void *context, rj_error *error)
{
    intake *work = context;
    rj_attempt *attempt = work->attempt;
    rj_status status = check(db, work, true, error);
    if (status != RJ_OK || work->first)
        return status;
    if (attempt->claim.lease_until == 0) /* else it has its place in the pool already */
        status = check_queue(db, work, error);
    if (status == RJ_OK) {
        rj_game_key key = rj_game_key_of(attempt->game->spec.id, attempt->game->spec.version);
        rj_store_add_run(db, &attempt->run, &attempt->stored);
        rj_store_enqueue(db, &key, &attempt->claim);
    }
    return status;
}

/* ---- The ends of an upload ---- */

static void free_intake(intake *work)
{
    rj_attempt_free(work->attempt);
    free(work);
}

/* Answers for an upload that has stored nothing: it was refused, or is a resend. */
static void end_unstored(intake *work, rj_status status, const rj_error *error)
{
    const rj_attempt *attempt = work->attempt;
    rj_refusals_count(attempt->runs, attempt->board.number, attempt->game, status, error);
    if (status == RJ_OK)
        rj_answer_resend(&work->sender, attempt->runs, work->first);
    else
        rj_answer_error(&work->sender, status, error);
    free_intake(work);
}

static rj_status write_pending(intake *work, rj_error *error)
{
    rj_attempt *attempt = work->attempt;
    rj_status status = rj_attempt_pack(attempt, error);
    if (status == RJ_OK)
        status = rj_store_write_foreseen(attempt->runs->parts.store, store_pending, foresee_check,
                                         work, error);
    if (status == RJ_OK && !work->first)
        rj_quota_charge(attempt->runs, work->upload.address, attempt);
    return status;
}

static void leave_for_later(intake *work)
{
    rj_attempt *attempt = work->attempt;
    rj_runs *runs = attempt->runs;
    rj_error error;
    rj_status status = write_pending(work, &error);
    if (status != RJ_OK || work->first) {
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

/* The job goes on. The run is stored as pending under this node's claim, and the backlog gets it.
 */
static void hand_over(intake *work)
{
    rj_attempt *attempt = work->attempt;
    rj_error error;
    rj_claim_begin(attempt);
    rj_status status = write_pending(work, &error);
    if (status != RJ_OK || work->first) {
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
    intake *work = context;
    rj_attempt *attempt = work->attempt;
    rj_run *run = &attempt->run;
    if (work->status == RJ_GAME_UNAVAILABLE) {
        attempt->claim.lost += attempt->job.status == RJ_OVERLOADED;
        rj_state_forget_verdict(run);
        run->frames = attempt->replay.inputs.frames;
        run->inputs = attempt->as_sent;
        leave_for_later(work);
    } else if (work->status != RJ_OK || work->first) {
        end_unstored(work, work->status, &work->error);
    } else {
        rj_quota_charge(attempt->runs, work->upload.address, attempt);
        rj_verdict_announce(attempt);
        rj_answer_now(&work->sender, attempt);
        free_intake(work);
    }
}

/* Can an upload whose write has ended be answered without the database? */
static bool can_answer_from_memory(const intake *work)
{
    const rj_attempt *attempt = work->attempt;
    const rj_runs_parts *parts = &attempt->runs->parts;
    return work->upload.done_is_quick && work->status == RJ_OK && !work->first &&
           !rj_store_follower_failed(parts->store) &&
           rj_entries_stamp(parts->boards, &attempt->board, attempt->run.period) != 0;
}

/* The rest of the commit's uploads wait for this call, so a slow answer gets another thread. */
static void end_written(void *context, rj_status status)
{
    intake *work = context;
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

static void judge(intake *work)
{
    rj_attempt *attempt = work->attempt;
    work->status = rj_attempt_has_result(attempt) ? rj_verdict_prepare(attempt, &work->error)
                                                  : RJ_GAME_UNAVAILABLE;
    if (work->status != RJ_OK) {
        end_played(work);
        return;
    }
    work->write = (rj_write){.work = store_finished,
                             .foresee = foresee_finished,
                             .context = work,
                             .error = &work->error,
                             .done = end_written};
    rj_store_start_write(attempt->runs->parts.store, &work->write);
}

/* ---- The way in ---- */

static void watch_job(void *context)
{
    intake *work = context;
    rj_attempt *attempt = work->attempt;
    rj_runs *runs = attempt->runs;
    if (rj_pool_has_ended(runs->parts.pool, &attempt->job))
        judge(work);
    else if (rj_clock_ticks() >= work->sender.deadline || rj_agenda_closing(runs->agenda))
        hand_over(work);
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
static bool can_wait_in_memory(intake *work)
{
    rj_attempt *attempt = work->attempt;
    rj_error why;
    return !work->upload.async && attempt->runs->verifies &&
           rj_game_ready(attempt->game, &why) == RJ_OK &&
           rj_budget_set(&attempt->memory, work->upload.address, memory_of(&attempt->replay),
                         &why) == RJ_OK;
}

static rj_status describe_run(intake *work, rj_error *error)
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

/* True for a run that is quicker to play than to look up, and that nothing in memory speaks
 * against.
 */
static bool can_play_unchecked(intake *work)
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
static void admit(intake *work, rj_status status, rj_error *error)
{
    rj_attempt *attempt = work->attempt;
    rj_runs *runs = attempt->runs;
    json_decref(work->upload.document);
    work->upload.document = NULL;
    if (status == RJ_OK)
        status = describe_run(work, error);
    if (status == RJ_OK && !can_play_unchecked(work)) {
        status = rj_store_read(runs->parts.store, check_early, work, error);
        if (status == RJ_OK && !work->first)
            status = rj_quota_check(runs, work->upload.address, error);
    }

    if (status != RJ_OK || work->first) {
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

static rj_status read_document(intake *work, int64_t max_bytes, rj_error *error)
{
    rj_attempt *attempt = work->attempt;
    rj_replay_free(&attempt->replay);
    return rj_entry_read(&attempt->runs->parts, &work->upload, (size_t)max_bytes, &work->entry,
                         &attempt->game, &attempt->replay, error);
}

static void unpack_large(rj_thread_work *unpacking)
{
    intake *work = (intake *)unpacking;
    rj_error error;
    admit(work, read_document(work, work->attempt->runs->parts.settings->max_body, &error), &error);
}

void rj_runs_submit(rj_runs *runs, const rj_upload *upload, rj_upload_done *done, void *context)
{
    int64_t max_body = runs->parts.settings->max_body;
    rj_sender sender = {done, context, upload->address,
                        upload->async ? 0 : rj_clock_ticks() + RJ_VERDICT_WAIT_MS};
    rj_error error;
    intake *work = malloc(sizeof *work);
    rj_attempt *attempt = work ? rj_attempt_new(runs) : NULL;
    if (!attempt) {
        free(work);
        json_decref(upload->document);
        rj_answer_error(&sender, rj_fail_memory(&error), &error);
        return;
    }
    *work = (intake){.unpacking = {.run = unpack_large, .owner = upload->address},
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

/* ---- For callers that have a thread to spare ---- */

typedef struct {
    sem_t answered;
    rj_status status;
    rj_run_view *view;
    bool *resent;
    rj_error *error;
} awaited;

static void keep_answer(void *context, rj_status status, const rj_run_view *view, bool resent,
                        const rj_error *error)
{
    awaited *answer = context;
    answer->status = status;
    *answer->resent = resent;
    if (status == RJ_OK) {
        rj_run *run = &answer->view->run;
        *answer->view = *view;
        run->meta = run->stats = run->flags = run->output = (rj_buffer){0};
    } else {
        *answer->error = *error;
    }
    sem_post(&answer->answered);
}

rj_status rj_runs_upload(rj_runs *runs, const rj_upload *upload, rj_run_view *view, bool *resent,
                         rj_error *error)
{
    awaited answer = {.view = view, .resent = resent, .error = error};
    sem_init(&answer.answered, 0, 0);
    rj_runs_submit(runs, upload, keep_answer, &answer);
    while (sem_wait(&answer.answered) != 0)
        continue; /* a signal */
    sem_destroy(&answer.answered);
    return answer.status;
}

/* Nobody has answered for this upload, so little is unpacked for it. */
rj_status rj_runs_check_readable(rj_runs *runs, const rj_upload *upload, rj_error *error)
{
    int64_t max_body = runs->parts.settings->max_body;
    bool whole = max_body <= RJ_MAX_SMALL_UNPACK;
    rj_entry entry;
    const rj_game *game;
    rj_replay replay = {0};
    rj_error found;
    rj_status status =
        rj_entry_read(&runs->parts, upload, whole ? (size_t)max_body : RJ_MAX_SMALL_UNPACK, &entry,
                      &game, &replay, &found);
    rj_replay_free(&replay);
    if (status != RJ_INVALID_REPLAY && !(whole && status == RJ_TOO_LARGE))
        return RJ_OK;
    *error = found;
    return status;
}
