#include "server/runs/review.h"

#include "server/base/log.h"
#include "server/runs/backlog.h"
#include "server/runs/identity.h"
#include "server/runs/retries.h"
#include "server/store/events.h"
#include "server/store/run_search.h"
#include "server/store/tickets.h"
#include "server/webhooks/announce.h"

#include <stdio.h>

const char *const rj_actions[RJ_ACTION_COUNT] = {"approve", "hold", "remove", "restore", "retry"};

typedef struct {
    int64_t number;
    rj_run_event action;
    const rj_deed *deed;
    rj_boards *boards; /* not needed for a retry */
    rj_run run;
    rj_board board;
} decision;

/* Gives a run that was rejected as a duplicate what every accepted run has. */
static rj_status reinstate(rj_db *db, rj_run *run, rj_error *error)
{
    rj_replay replay = {0};
    rj_status status = rj_store_load_replay(db, run->number, &replay, error);
    /* Only the game knows a file's identity, and the original keeps that fingerprint anyway. */
    if (status == RJ_OK && replay.file.size == 0)
        rj_identity_mark(run, &replay, "");
    rj_store_spend_ticket(db, run->ticket, run->number);
    rj_replay_free(&replay);
    return status;
}

/* Whether a run still waits for an admin. Removing it settles nothing, so that restoring it puts it
 * back as it was. One that waited only for its place in the top is found again by queue_top. */
static void settle_review(rj_run *run, rj_run_event action)
{
    if (action == RJ_APPROVE || action == RJ_HOLD) {
        run->decided = true;
        run->queued = run->status == RJ_RUN_HELD;
    } else if (action == RJ_RESTORE && !run->decided && run->flag_set != 0) {
        run->queued = true;
    }
}

static rj_status decide(rj_db *db, void *context, rj_error *error)
{
    decision *work = context;
    rj_run *run = &work->run;
    rj_board *board = &work->board;
    if (!rj_store_load_run(db, work->number, run) ||
        (run->same_as && !rj_store_load_run(db, run->same_as, run)))
        return rj_fail(error, RJ_NOT_FOUND, "there is no such run");
    rj_status status = rj_board_load(db, run->board, board, error);
    if (status == RJ_OK && work->action == RJ_APPROVE && run->code == RJ_DUPLICATE_REPLAY)
        status = reinstate(db, run, error);
    if (status != RJ_OK)
        return status;

    rj_run_before was = {run->status, run->flag_set};
    const char *before = rj_run_statuses[run->status];
    if (work->action == RJ_RETRY ? !rj_retry(db, board, run, 0) : !rj_state_try(run, work->action))
        return rj_fail(error, RJ_CONFLICT, "action: %s does not apply to a run that is %s",
                       rj_actions[work->action], before);
    if (work->action != RJ_RETRY) {
        settle_review(run, work->action);
        rj_announce_run(db, work->boards, board, run, was);
        rj_store_update_run(db, run);
        rj_bests_refresh(db, board, run->period, run->player);
    }
    char details[64];
    snprintf(details, sizeof details, "{\"from\":\"%s\",\"to\":\"%s\"}", before,
             rj_run_statuses[run->status]);
    rj_store_add_deed(db, work->deed,
                      (rj_event){.action = rj_actions[work->action],
                                 .board = board->id,
                                 .player = run->player,
                                 .run = run->number,
                                 .details = details});
    return rj_run_check_memory(run, error);
}

rj_status rj_review_retry(rj_db *db, int64_t run, const rj_deed *deed, rj_error *error)
{
    decision work = {.number = run, .action = RJ_RETRY, .deed = deed};
    rj_status status = decide(db, &work, error);
    rj_run_free(&work.run);
    return status;
}

/* ---- Runs that rise into a reviewed top ---- */

typedef struct {
    int64_t runs[RJ_MAX_REVIEW_TOP];
    size_t count;
} leaders;

static rj_status queue_leaders(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    const leaders *top = context;
    for (size_t i = 0; i < top->count; i++)
        rj_store_queue_for_review(db, top->runs[i]);
    return RJ_OK;
}

static void queue_top(rj_runs *runs, const rj_board *board, int64_t period)
{
    if (board->review_top == 0)
        return;
    leaders top = {.count = board->review_top};
    rj_error error;
    rj_status status =
        rj_boards_top(runs->parts.boards, board, period, top.runs, &top.count, &error);
    if (status == RJ_OK && top.count > 0)
        status = rj_store_write(runs->parts.store, queue_leaders, &top, &error);
    if (status != RJ_OK)
        rj_log(RJ_LOG_WARN, "cannot queue the top of %s for review: %s", board->id, error.detail);
}

static void collect_reviewed(const rj_board *board, void *ids)
{
    if (board->review_top > 0)
        rj_buffer_add(ids, board->id, sizeof board->id);
}

void rj_runs_review_risers(rj_runs *runs, int64_t now)
{
    rj_buffer ids = {0};
    rj_board board;
    rj_error error;
    rj_boards_each(runs->parts.boards, collect_reviewed, &ids);
    for (size_t at = 0; at < ids.size; at += sizeof board.id) {
        if (rj_boards_find(runs->parts.boards, ids.data + at, &board, &error) != RJ_OK)
            continue;
        /* The period before matters too: that is when its prizes are given. */
        int64_t period = rj_period_at(&board, now),
                before = rj_period_at(&board, rj_period_start(&board, period) - 1);
        queue_top(runs, &board, period);
        if (before != period)
            queue_top(runs, &board, before);
    }
    rj_buffer_free(&ids);
}

rj_status rj_review_decide(rj_runs *runs, int64_t run, rj_run_event action, const rj_deed *deed,
                           rj_error *error)
{
    decision work = {.number = run, .action = action, .deed = deed};
    work.boards = runs->parts.boards;
    rj_status status = rj_store_write(runs->parts.store, decide, &work, error);
    if (status == RJ_OK && action == RJ_RETRY)
        rj_backlog_wake(runs->backlog);
    else if (status == RJ_OK)
        queue_top(runs, &work.board, work.run.period);
    rj_run_free(&work.run);
    return status;
}
