/* One upload, from its document to a run on disk.
 *
 * The board's rules are applied twice. Before the run is played they save a worker from playing
 * what will be refused, or what is stored already. Inside the write they decide, since by then a
 * ban, a changed board or a twin of this upload may have come first. */
#include "server/base/clock.h"
#include "server/runs/backlog.h"
#include "server/runs/crew.h"
#include "server/runs/entry.h"
#include "server/runs/identity.h"
#include "server/runs/verdict.h"
#include "server/store/run_search.h"

#include <string.h>

enum {
    /* Up to this many frames, the built-in core plays a run sooner than it can be looked up. */
    CHEAP_FRAMES = 300,
    LONGEST_POLL_MS = 50,
};

typedef struct {
    const rj_upload *upload;
    rj_attempt *attempt;
    rj_entry entry;
    rj_player player;
    rj_run_hash as_sent; /* the hash of every frame, those after the finish too */
    rj_buffer stored;
    int64_t first; /* the run of which this is a resend, or 0 */
} intake;

static int64_t find_resent(rj_db *db, const intake *work)
{
    const rj_run *run = &work->attempt->run;
    const rj_inputs *inputs = &work->attempt->replay.inputs;
    int64_t first = rj_store_find_resent(db, run, &run->inputs);
    if (first != 0)
        return first;
    if (run->played)
        return memcmp(&run->inputs, &work->as_sent, sizeof work->as_sent) == 0
                   ? 0
                   : rj_store_find_resent(db, run, &work->as_sent);

    /* Where this run finishes is not known yet. If it repeats one, that is where that one did. */
    int64_t lengths[RJ_MAX_RESEND_LENGTHS];
    size_t count = rj_store_finish_lengths(db, run, lengths, RJ_COUNT(lengths));
    for (size_t i = 0; i < count && first == 0; i++) {
        rj_run_hash hash = rj_identity_inputs(inputs, (uint32_t)lengths[i]);
        first = rj_store_find_resent(db, run, &hash);
    }
    return first;
}

static rj_status check_rules(const intake *work, const rj_ticket *ticket, rj_error *error)
{
    rj_attempt *attempt = work->attempt;
    rj_status status = rj_entry_check_open(&attempt->board, error);
    if (status == RJ_OK)
        status =
            rj_entry_check(attempt->runs->secret, &attempt->board, &attempt->game->spec,
                           &work->entry, ticket, &attempt->replay, &attempt->run.period, error);
    return status;
}

/* Sees that the player may post; then finds the run that this repeats, or else applies the rules.
 */
static rj_status check(rj_db *db, intake *work, bool enrol, rj_error *error)
{
    rj_attempt *attempt = work->attempt;
    rj_run *run = &attempt->run;
    rj_status status =
        rj_entry_admit(db, &attempt->board, &work->player, enrol, run->submitted_at, error);
    if (status != RJ_OK)
        return status;
    run->player = work->player.number;
    run->guest = work->player.guest;
    rj_text_copy(run->name, sizeof run->name, work->player.name);

    rj_ticket ticket;
    bool holds_ticket = run->ticket && rj_store_load_ticket(db, run->ticket, &ticket) &&
                        ticket.player == run->player && ticket.board == run->board;
    if (holds_ticket && !work->entry.has_seed) {
        attempt->replay.seed = ticket.seed;
        work->entry.has_seed = true;
    }
    run->seed = attempt->replay.seed;
    run->claim = rj_identity_claim(&attempt->replay);
    work->first = run->player ? find_resent(db, work) : 0;
    return work->first ? RJ_OK : check_rules(work, holds_ticket ? &ticket : NULL, error);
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
    return rj_verdict_apply(db, work->attempt, &work->stored, error);
}

static rj_status check_queue(rj_db *db, const intake *work, rj_error *error)
{
    const rj_settings *settings = work->attempt->runs->parts.settings;
    if (settings->rate_limit > 0 &&
        rj_store_count_pending_from(db, work->upload->address) * RJ_PENDING_SHARES >=
            settings->max_pending)
        return rj_fail(error, RJ_RATE_LIMITED, "this address has its share of runs waiting");
    if (rj_store_count_pending(db) >= settings->max_pending)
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
        rj_store_add_run(db, &attempt->run, &work->stored);
        rj_store_enqueue(db, &key, &attempt->claim);
    }
    return status;
}

static rj_status store(intake *work, rj_work how, rj_error *error)
{
    rj_attempt *attempt = work->attempt;
    rj_status status =
        rj_replay_pack(&attempt->replay, attempt->replay.inputs.frames, &work->stored, error);
    if (status == RJ_OK)
        status = rj_store_write(attempt->runs->parts.store, how, work, error);
    return status;
}

static rj_status leave_for_later(intake *work, rj_error *error)
{
    rj_status status = store(work, store_pending, error);
    rj_backlog_wake(work->attempt->runs->backlog);
    return status;
}

/* The job goes on. The run is stored as pending under this node's claim, and the backlog gets it.
 */
static rj_status hand_over(intake *work, rj_error *error)
{
    rj_attempt *attempt = work->attempt;
    attempt->claim.attempt = attempt->run.number;
    attempt->claim.lease_until = rj_backlog_lease(attempt->runs, rj_clock_now());
    rj_status status = store(work, store_pending, error);
    if (status == RJ_OK && !work->first) {
        work->attempt = NULL;
        rj_backlog_adopt(attempt);
    } else {
        rj_pool_cancel(attempt->runs->parts.pool, &attempt->job);
    }
    return status;
}

static rj_status play(intake *work, int64_t deadline, rj_error *error)
{
    rj_attempt *attempt = work->attempt;
    rj_status status = rj_attempt_submit(attempt, RJ_JOB_UPLOAD, error);
    if (status != RJ_OK)
        return status;
    if (!rj_pool_wait(attempt->runs->parts.pool, &attempt->job, deadline))
        return hand_over(work, error);
    if (attempt->job.status == RJ_OVERLOADED) {
        attempt->claim.lost++;
        return leave_for_later(work, error);
    }
    status = rj_verdict_prepare(attempt, error);
    if (status == RJ_OK)
        status = store(work, store_finished, error);
    if (status == RJ_OK && !work->first)
        rj_verdict_announce(attempt);
    return status;
}

static rj_status begin(intake *work, rj_error *error)
{
    const rj_upload *upload = work->upload;
    rj_attempt *attempt = work->attempt;
    rj_replay *replay = &attempt->replay;
    rj_run *run = &attempt->run;
    rj_status status =
        rj_entry_read(&attempt->runs->parts, upload, &work->entry, &attempt->game, replay, error);
    if (status != RJ_OK)
        return status;

    attempt->board = *upload->board;
    attempt->claim = (rj_claim){.run = upload->number, .address = upload->address};
    run->number = upload->number;
    run->board = upload->board->number;
    run->submitted_at = upload->received_at;
    run->claimed_score = replay->score;
    run->ticket = work->entry.ticket;
    run->frames = replay->inputs.frames;
    run->inputs = work->as_sent = rj_identity_inputs(&replay->inputs, run->frames);
    rj_text_copy(run->version, sizeof run->version, replay->version);
    if (replay->meta.size > 0)
        rj_buffer_add(&run->meta, replay->meta.data, replay->meta.size);
    return rj_run_whole(run, error);
}

static rj_status take(intake *work, int64_t deadline, rj_error *error)
{
    rj_attempt *attempt = work->attempt;
    rj_runs *runs = attempt->runs;
    bool later = work->upload->async || !runs->verifies;
    bool cheap = !later && !attempt->game->folder && attempt->run.frames <= CHEAP_FRAMES &&
                 !work->entry.has_ticket && check_rules(work, NULL, error) == RJ_OK;
    rj_status status = cheap ? RJ_OK : rj_store_read(runs->parts.store, check_early, work, error);
    if (status != RJ_OK || work->first)
        return status;
    return later ? leave_for_later(work, error) : play(work, deadline, error);
}

typedef struct {
    const rj_upload *upload;
    rj_run *run;
    bool retried;
} retrial;

static rj_status retry(rj_db *db, void *context, rj_error *error)
{
    retrial *work = context;
    if (!rj_store_load_run(db, work->run->number, work->run))
        return rj_fail(error, RJ_OVERLOADED, "the run expired just now: send it again");
    work->retried = work->run->status == RJ_RUN_FAILED;
    if (work->retried)
        rj_backlog_requeue(db, work->upload->board, work->run, work->upload->address);
    return rj_run_whole(work->run, error);
}

/* Answers from the database: tries a failed run again, and waits a while for a pending one. */
static rj_status look_up(rj_runs *runs, const intake *work, int64_t deadline, rj_run_view *view,
                         bool *resent, rj_error *error)
{
    const rj_viewer owner = {.admin = true};
    int64_t number = work->first ? work->first : work->upload->number;
    rj_status status = rj_runs_view(runs, &owner, number, view, error);
    *resent = work->first != 0;
    if (status == RJ_OK && *resent && view->run.status == RJ_RUN_FAILED) {
        retrial again = {.upload = work->upload, .run = &view->run};
        status = rj_store_write(runs->parts.store, retry, &again, error);
        *resent = !again.retried;
        rj_backlog_wake(runs->backlog);
    }
    for (int64_t pause = 1; status == RJ_OK && view->run.status == RJ_RUN_PENDING &&
                            !work->upload->async && rj_clock_ticks() < deadline;) {
        rj_crew_sleep(runs->crew, pause);
        pause = pause * 2 < LONGEST_POLL_MS ? pause * 2 : LONGEST_POLL_MS;
        rj_run_view fresh = {0};
        if (rj_runs_view(runs, &owner, number, &fresh, error) == RJ_OK) {
            rj_run_free(&view->run);
            *view = fresh;
        } else {
            rj_run_free(&fresh.run); /* it is on disk all the same: 202 is still true */
        }
    }
    *resent |= view->run.number != number;
    return status;
}

rj_status rj_runs_upload(rj_runs *runs, const rj_upload *upload, rj_run_view *view, bool *resent,
                         rj_error *error)
{
    int64_t deadline = rj_clock_ticks() + RJ_VERDICT_WAIT_MS;
    intake work = {.upload = upload, .attempt = rj_attempt_new(runs), .player = upload->player};
    *resent = false;
    rj_status status = work.attempt ? begin(&work, error) : rj_fail_memory(error);
    if (status == RJ_OK)
        status = take(&work, deadline, error);

    /* Whoever asked not to wait is told `pending`, even if the verdict has overtaken the reply. */
    rj_attempt *attempt = work.attempt;
    if (status == RJ_OK && attempt && !work.first &&
        (upload->async || attempt->run.status != RJ_RUN_PENDING)) {
        view->board = attempt->board;
        view->run = attempt->run;
        attempt->run = (rj_run){0};
        status = rj_runs_place(runs, view, error);
    } else if (status == RJ_OK) {
        status = look_up(runs, &work, deadline, view, resent, error);
    }
    rj_buffer_free(&work.stored);
    rj_attempt_free(attempt);
    return status;
}

rj_status rj_runs_check_readable(rj_runs *runs, const rj_upload *upload, rj_error *error)
{
    rj_entry entry;
    const rj_game *game;
    rj_replay replay = {0};
    rj_error found;
    rj_status status = rj_entry_read(&runs->parts, upload, &entry, &game, &replay, &found);
    rj_replay_free(&replay);
    if (status != RJ_INVALID_REPLAY && status != RJ_TOO_LARGE)
        return RJ_OK;
    *error = found;
    return status;
}
