#include "server/webhooks/watch.h"

#include "server/base/clock.h"
#include "server/base/json_writer.h"
#include "server/boards/levels.h"
#include "server/boards/releases.h"
#include "server/store/boards.h"
#include "server/webhooks/announce.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* ---- Periods ---- */

typedef struct {
    const rj_webhooks_parts *parts;
    int64_t since, now, next_close;
    rj_buffer boards; /* the numbers of those that have closed a period */
    size_t done;
    rj_board board;
    rj_delivery delivery; /* for the period in hand; its board is 0 between boards */
    bool empty;           /* that period has no entries */
} closing;

/* The newest period that has closed by `now`. */
static int64_t last_closed(const rj_board *board, int64_t now)
{
    int64_t open = rj_period_at(board, now - board->grace * RJ_SECOND);
    return rj_period_at(board, rj_period_start(board, open) - 1);
}

static void note_board(const rj_board *board, void *context)
{
    closing *work = context;
    if (board->reset == RJ_RESET_NEVER || board->archived)
        return;
    int64_t period = last_closed(board, work->now);
    int64_t next = rj_period_closes(board, rj_period_at(board, rj_period_end(board, period)));
    work->next_close = next < work->next_close ? next : work->next_close;
    if (rj_period_closes(board, period) > work->since)
        rj_buffer_add(&work->boards, &board->number, sizeof board->number);
}

static void announce_period(rj_db *db, const rj_webhook *hook, void *context)
{
    closing *work = context;
    rj_delivery *delivery = &work->delivery;
    if (delivery->created_at <= hook->periods_until ||
        !rj_webhook_wants(hook, delivery->event, &work->board) ||
        (work->empty && hook->format != RJ_HOOK_JSON))
        return;
    char subject[48];
    snprintf(subject, sizeof subject, "%" PRId64 " %" PRId64, delivery->board, delivery->period);
    rj_announce(db, hook, delivery, subject, 0);
}

/* The first period after `period` that has entries, or INT64_MAX. */
static int64_t next_played(rj_db *db, const rj_board *board, int64_t period)
{
    return board->overall.by == RJ_NOT_OVERALL
               ? rj_store_next_period(db, board->number, period)
               : rj_store_next_period_of_any(db, rj_levels_prefix(board->overall.of).text, period);
}

/* The period of the board in hand to announce after `period`, going forwards: the next that has
 * entries, or else the last that has closed. */
static int64_t period_after(rj_db *db, const closing *work, int64_t period)
{
    int64_t last = last_closed(&work->board, work->now);
    int64_t next = next_played(db, &work->board, period);
    return next < last ? next : last;
}

/* Announces one period, or moves on to the next board. */
static void advance(rj_db *db, closing *work)
{
    rj_board *board = &work->board;
    rj_delivery *delivery = &work->delivery;
    int64_t number;
    memcpy(&number, work->boards.data + work->done * sizeof number, sizeof number);
    bool resets = rj_announced_any_board(db, work->parts->boards, number, board) &&
                  board->reset != RJ_RESET_NEVER;
    if (resets && delivery->board == 0) {
        int64_t made = rj_number_time(number);
        delivery->period = last_closed(board, work->since > made ? work->since : made);
    }
    if (!resets || delivery->period >= last_closed(board, work->now)) {
        delivery->board = 0;
        work->done++;
        return;
    }
    delivery->board = number;
    delivery->period = period_after(db, work, delivery->period);
    delivery->created_at = rj_period_closes(board, delivery->period);
    work->empty = next_played(db, board, delivery->period - 1) != delivery->period &&
                  !rj_board_is_being_rescored(db, board);
    if (work->empty && rj_period_end(board, delivery->period) <= rj_number_time(number))
        return; /* The board was made during this period's grace. */
    rj_store_each_subscriber(db, 1U << RJ_HOOK_PERIOD_ENDED, announce_period, work);
}

static void mark_announced(rj_db *db, const rj_webhook *hook, void *context)
{
    const closing *work = context;
    rj_webhook marked = *hook;
    marked.periods_until = work->now;
    if (hook->periods_until >= work->since && hook->periods_until < work->now)
        rj_store_save_webhook(db, &marked);
}

static bool is_finished(const closing *work)
{
    return work->done * sizeof(int64_t) == work->boards.size;
}

static rj_status announce_batch(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    closing *work = context;
    do
        advance(db, work);
    while (!is_finished(work) && rj_db_time_left(db));
    if (is_finished(work))
        rj_store_each_subscriber(db, 1U << RJ_HOOK_PERIOD_ENDED, mark_announced, work);
    return RJ_OK;
}

void rj_watch_periods(const rj_webhooks_parts *parts, rj_period_watch *watch, int64_t since)
{
    closing work = {.parts = parts,
                    .since = since,
                    .now = rj_clock_settled(),
                    .next_close = INT64_MAX,
                    .delivery = {.event = RJ_HOOK_PERIOD_ENDED, .facts = "{}"}};
    uint64_t stamp = rj_boards_stamp(parts->boards);
    if (stamp == watch->stamp && since == watch->since && work.now < watch->next_close)
        return;
    rj_error error; /* what fails now is tried again at the next look */
    rj_boards_each(parts->boards, note_board, &work);
    rj_status status = rj_buffer_status(&work.boards, &error);
    while (status == RJ_OK && !is_finished(&work))
        status = rj_store_write(parts->store, announce_batch, &work, &error);
    if (status == RJ_OK)
        *watch = (rj_period_watch){stamp, since, work.next_close};
    rj_buffer_free(&work.boards);
}

/* ---- Games ---- */

typedef struct {
    const rj_game *game;
    rj_delivery delivery;
} game_news;

static bool concerns(rj_db *db, const rj_webhook *hook, const char *game)
{
    if (!hook->board[0])
        return !hook->game[0] || strcmp(hook->game, game) == 0;
    rj_board board = {0};
    return rj_announced_board(db, rj_store_board_number(db, hook->board), &board) &&
           strcmp(board.game, game) == 0;
}

static void tell_of_game(rj_db *db, const rj_webhook *hook, void *context)
{
    game_news *news = context;
    const rj_spec *spec = &news->game->spec;
    char subject[2 * RJ_MAX_ID + 2];
    snprintf(subject, sizeof subject, "%s/%s", spec->id, spec->version);
    if (concerns(db, hook, spec->id))
        rj_announce(db, hook, &news->delivery, subject,
                    news->delivery.created_at - RJ_GAME_ALERT_MS);
}

static rj_status announce_game(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    rj_store_each_subscriber(db, 1U << RJ_HOOK_GAME_UNAVAILABLE, tell_of_game, context);
    return RJ_OK;
}

static bool announce_trouble(rj_store *store, const rj_game *game, rj_trouble trouble,
                             const rj_error *cause)
{
    game_news news = {game, {.event = RJ_HOOK_GAME_UNAVAILABLE, .created_at = rj_clock_now()}};
    rj_buffer facts = {0};
    rj_error error;
    rj_json_object(&facts, NULL);
    rj_json_text(&facts, "game", game->spec.id);
    rj_json_text(&facts, "version", game->spec.version);
    rj_json_text(&facts, "state", rj_trouble_name(trouble));
    rj_json_text(&facts, "detail", cause->detail);
    rj_json_end_object(&facts);
    bool stored = !facts.failed &&
                  rj_text_copy(news.delivery.facts, sizeof news.delivery.facts, facts.data) &&
                  rj_store_write(store, announce_game, &news, &error) == RJ_OK;
    rj_buffer_free(&facts);
    return stored;
}

static bool was_announced(const rj_game_watch *watch, const rj_game *game)
{
    for (size_t i = 0; i < watch->count; i++)
        if (watch->announced[i] == game)
            return true;
    return false;
}

void rj_watch_games(const rj_webhooks_parts *parts, rj_game_watch *watch)
{
    const rj_game *games[RJ_MAX_GAMES];
    size_t count = rj_games_list(parts->games, games);
    rj_game_watch now = {0};
    for (size_t i = 0; i < count; i++) {
        rj_error cause;
        rj_trouble trouble = rj_game_trouble(games[i], &cause);
        if (trouble == RJ_TROUBLE_NONE || trouble == RJ_TROUBLE_DELETED ||
            trouble == RJ_TROUBLE_FETCHING)
            continue;
        if (was_announced(watch, games[i]) ||
            announce_trouble(parts->store, games[i], trouble, &cause))
            now.announced[now.count++] = games[i];
    }
    *watch = now;
}
