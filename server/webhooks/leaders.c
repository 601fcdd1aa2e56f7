/* Records on overall boards. Their totals are not stored, so no verdict can tell that it makes one.
 * Each node looks at the first places instead, and compares them with the last that any node
 * stored.
 */
#include "server/base/clock.h"
#include "server/boards/entries.h"
#include "server/boards/releases.h"
#include "server/webhooks/announce.h"
#include "server/webhooks/watch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t board; /* first, for rj_compare_numbers */
    rj_best best;
} leader;

typedef struct {
    const rj_webhooks_parts *parts;
    const rj_buffer *seen_before;
    rj_buffer hooks; /* an array of rj_webhook: those that want records */
    rj_buffer seen;  /* an array of leader */
    const rj_board *board;
    rj_best best; /* its first place */
} look;

/* A total also changes when others come and go, and when its runs are scored anew. Only one that a
 * new run has improved is a record. The tiebreak counts levels, where they count. */
static bool is_record(const rj_board *board, const rj_best *best, const rj_best *last)
{
    if (best->period != last->period || best->player != last->player)
        return true;
    if (best->run == last->run || best->tiebreak < last->tiebreak)
        return false;
    return best->tiebreak > last->tiebreak ||
           (board->metric.ascending ? best->value < last->value : best->value > last->value);
}

static void tell_webhook(rj_db *db, const rj_webhook *hook, void *context)
{
    const look *work = context;
    const rj_best *best = &work->best;
    /* A new webhook is not told of a lead that is older than it. */
    if (!rj_webhook_wants(hook, RJ_HOOK_RECORD, work->board) || best->run < hook->number)
        return;
    rj_delivery delivery = {.event = RJ_HOOK_RECORD,
                            .created_at = rj_clock_now(),
                            .board = work->board->number,
                            .period = best->period,
                            .player = best->player,
                            .run = best->run};
    char subject[48];
    snprintf(subject, sizeof subject, "%" PRId64 " %" PRId64, delivery.board, best->run);
    snprintf(delivery.facts, sizeof delivery.facts, "{\"value\":%" PRId64 "}", best->value);
    rj_announce(db, hook, &delivery, subject, 0);
}

static rj_status store_leader(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    look *work = context;
    rj_best last = {0};
    rj_store_load_overall_leader(db, work->board->number, &last);
    if (rj_store_save_overall_leader(db, work->board->number, &work->best) &&
        is_record(work->board, &work->best, &last))
        rj_store_each_subscriber(db, 1U << RJ_HOOK_RECORD, tell_webhook, work);
    return RJ_OK;
}

static rj_status check_settled(rj_db *db, void *context, rj_error *error)
{
    const look *work = context;
    if (rj_board_is_being_rescored(db, work->board))
        return rj_fail(error, RJ_CONFLICT, "its levels are being scored anew");
    return RJ_OK;
}

static bool is_wanted(const look *work, const rj_board *board)
{
    const rj_webhook *hooks = (const rj_webhook *)work->hooks.data;
    for (size_t i = 0; i < work->hooks.size / sizeof *hooks; i++)
        if (rj_webhook_wants(&hooks[i], RJ_HOOK_RECORD, board))
            return true;
    return false;
}

/* False for an empty board, too. */
static bool find_leader(look *work)
{
    rj_selection top = {.period = rj_period_at(work->board, rj_clock_now()), .limit = 1};
    rj_entries entries = {0};
    rj_error ignored;
    bool found =
        rj_entries_select(work->parts->boards, work->board, &top, &entries, &ignored) == RJ_OK &&
        entries.slice.count == 1;
    if (found)
        work->best = entries.slice.places[0].best;
    rj_entries_free(&entries);
    return found;
}

static bool was_seen(const look *work)
{
    const leader *seen =
        bsearch(&work->board->number, rj_buffer_text(work->seen_before),
                work->seen_before->size / sizeof *seen, sizeof *seen, rj_compare_numbers);
    return seen && memcmp(&seen->best, &work->best, sizeof work->best) == 0;
}

/* What fails is not noted as seen, and so is tried again at the next look. The leader is found anew
 * after the check, since a job may have ended just before it. */
static bool look_at(const rj_board *board, void *context)
{
    look *work = context;
    rj_store *store = work->parts->store;
    rj_error ignored;
    work->board = board;
    if (board->archived || !is_wanted(work, board) || !find_leader(work))
        return true;
    if (was_seen(work) ||
        (rj_store_read(store, check_settled, work, &ignored) == RJ_OK && find_leader(work) &&
         rj_store_write(store, store_leader, work, &ignored) == RJ_OK))
        rj_buffer_add(&work->seen, &(leader){board->number, work->best}, sizeof(leader));
    return true;
}

static void add_hook(rj_db *db, const rj_webhook *hook, void *hooks)
{
    (void)db;
    rj_buffer_add(hooks, hook, sizeof *hook);
}

static rj_status load_hooks(rj_db *db, void *hooks, rj_error *error)
{
    rj_store_each_subscriber(db, 1U << RJ_HOOK_RECORD, add_hook, hooks);
    return rj_buffer_status(hooks, error);
}

void rj_watch_leaders(const rj_webhooks_parts *parts, rj_leader_watch *watch)
{
    if (rj_clock_ticks() - watch->looked < RJ_SECOND)
        return;
    look work = {.parts = parts, .seen_before = &watch->seen};
    rj_board_filter only_overall = {.numbers = &(rj_buffer){0}};
    rj_error ignored;
    if (rj_store_read(parts->store, load_hooks, &work.hooks, &ignored) == RJ_OK)
        rj_boards_list(parts->boards, &only_overall, look_at, &work);
    if (work.seen.size > 0)
        qsort(work.seen.data, work.seen.size / sizeof(leader), sizeof(leader), rj_compare_numbers);
    rj_buffer_free(&work.hooks);
    rj_buffer_free(&watch->seen);
    *watch = (rj_leader_watch){rj_clock_ticks(), work.seen};
}
