#include "server/webhooks/announce.h"

#include "server/base/clock.h"
#include "server/boards/releases.h"
#include "server/store/chores.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    RECORD = 1 << RJ_HOOK_RECORD,
    BEST = 1 << RJ_HOOK_BEST,
    FLAGGED = 1 << RJ_HOOK_FLAGGED,
    HELD = 1 << RJ_HOOK_HELD,
    OF_SCORES = RECORD | BEST | 1 << RJ_HOOK_PERIOD_ENDED,
};

bool rj_announced_board(rj_db *db, int64_t number, rj_board *board)
{
    rj_error ignored;
    rj_status status = rj_board_load(db, number, board, &ignored);
    if (status != RJ_OK && status != RJ_NOT_FOUND)
        rj_db_fail_memory(db);
    return status == RJ_OK;
}

bool rj_announced_any_board(rj_db *db, rj_boards *boards, int64_t number, rj_board *board)
{
    if (!rj_announced_board(db, number, board))
        return false;
    if (board->overall.by == RJ_NOT_OVERALL)
        return true;
    char id[RJ_MAX_ID + 1];
    memcpy(id, board->id, sizeof id);
    if (rj_boards_peek(boards, id, board) && board->number == number)
        return true;
    rj_db_fail_memory(db); /* this node is behind, and will have caught up by the next try */
    return false;
}

bool rj_webhook_wants(const rj_webhook *hook, rj_hook_event event, const rj_board *board)
{
    if (!hook->enabled || !(hook->events >> event & 1))
        return false;
    if (hook->board[0])
        return strcmp(hook->board, board->id) == 0;
    /* The scores of a private board go only where an admin has asked for that board by name. */
    if (board->replays == RJ_REPLAYS_PRIVATE && (OF_SCORES >> event & 1))
        return false;
    return !hook->game[0] || strcmp(hook->game, board->game) == 0;
}

void rj_announce(rj_db *db, const rj_webhook *hook, rj_delivery *delivery, const char *subject,
                 int64_t since)
{
    char whole[4 * RJ_MAX_ID];
    snprintf(whole, sizeof whole, "%d %s", (int)delivery->event, subject);
    if (rj_store_was_announced(db, hook->number, whole, since))
        return;
    delivery->number = rj_number_next(rj_clock_now());
    delivery->webhook = hook->number;
    rj_store_add_delivery(db, delivery, whole);
}

typedef struct {
    rj_boards *boards;
    const rj_board *board;
    const rj_run *run;
    unsigned events; /* RECORD and BEST are only possible until `ranked` */
    bool ranked;
    bool rescoring; /* a job may yet give the board's runs better scores */
} news;

static bool takes_first_place(rj_db *db, const news *told, const rj_best *best)
{
    if (!rj_bests_would_enter(db, told->boards, told->board, best, 1))
        return false;
    /* In the middle of a large change, that says yes when in doubt. */
    rj_stale_bests stale = rj_store_find_stale_bests(db, told->board->number);
    rj_ranking ranking = rj_board_ranking(told->board);
    return !(stale.board || stale.some_players) ||
           rj_store_count_better(db, &ranking, best, 1) == 0;
}

/* This takes statements, so it is done only once a webhook has asked. */
static void rank_run(rj_db *db, news *told)
{
    rj_best best = rj_best_of(told->run);
    told->ranked = true;
    told->rescoring = rj_board_is_being_rescored(db, told->board);
    if (!rj_bests_would_improve(db, told->board, &best))
        told->events &= ~(unsigned)(RECORD | BEST);
    else if (!told->board->frozen_by && !takes_first_place(db, told, &best))
        told->events &= ~(unsigned)RECORD;
}

static void announce_event(rj_db *db, const rj_webhook *hook, const news *told, rj_hook_event event)
{
    const rj_run *run = told->run;
    rj_delivery delivery = {.event = event,
                            .created_at = rj_clock_now(),
                            .board = run->board,
                            .period = run->period,
                            .player = run->player,
                            .run = run->number};
    if (told->rescoring && (OF_SCORES >> event & 1))
        delivery.retry_at = delivery.created_at + RJ_RESCORE_WAIT_MS;
    char subject[24];
    snprintf(subject, sizeof subject, "%" PRId64, run->number);
    snprintf(delivery.facts, sizeof delivery.facts,
             "{\"score\":%" PRId64 ",\"value\":%" PRId64 ",\"frames\":%u}", run->score, run->value,
             run->frames);
    rj_announce(db, hook, &delivery, subject, 0);
}

static void tell_webhook(rj_db *db, const rj_webhook *hook, void *context)
{
    news *told = context;
    unsigned events = 0;
    for (rj_hook_event event = RJ_HOOK_RECORD; event <= RJ_HOOK_HELD; event++)
        events |= (unsigned)rj_webhook_wants(hook, event, told->board) << event;
    if (!told->ranked && (events & told->events & (RECORD | BEST)))
        rank_run(db, told);
    events &= told->events;

    /* People need not read the same thing twice. But a record that waits may never be sent. */
    if (hook->format != RJ_HOOK_JSON && (events & RECORD) && !told->rescoring)
        events &= ~(unsigned)BEST;
    if (hook->format != RJ_HOOK_JSON && (events & HELD))
        events &= ~(unsigned)FLAGGED;
    for (rj_hook_event event = RJ_HOOK_RECORD; event <= RJ_HOOK_HELD; event++)
        if (events >> event & 1)
            announce_event(db, hook, told, event);
}

void rj_announce_run(rj_db *db, rj_boards *boards, const rj_board *board, const rj_run *run,
                     rj_run_before before)
{
    bool listed = run->status == RJ_RUN_ACCEPTED, held = run->status == RJ_RUN_HELD;
    if (run->banned || !(listed || held))
        return;
    news told = {.boards = boards, .board = board, .run = run};
    if (run->flag_set & ~before.flag_set)
        told.events |= FLAGGED;
    if (held && before.status != RJ_RUN_HELD)
        told.events |= HELD;
    if (listed && before.status != RJ_RUN_ACCEPTED && (board->outcomes >> run->outcome & 1) &&
        rj_board_ranks_version(board, run->version))
        told.events |= RECORD | BEST;
    if (told.events != 0)
        rj_store_each_subscriber(db, told.events, tell_webhook, &told);
}
