#include "server/webhooks/message.h"

#include "server/audit/flags.h"
#include "server/base/json_writer.h"
#include "server/boards/entries.h"
#include "server/boards/releases.h"
#include "server/store/runs.h"
#include "server/webhooks/announce.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEADERS = 10 /* of a period that has ended */
};

static bool is_of_score(rj_hook_event event)
{
    return event == RJ_HOOK_RECORD || event == RJ_HOOK_BEST;
}

/* Was it announced while its board was being re-scored? */
static bool is_provisional(const rj_delivery *delivery)
{
    return is_of_score(delivery->event) && delivery->attempts == 0 && delivery->retry_at != 0;
}

static bool has_stood(rj_db *db, const rj_message *message, const rj_run *run)
{
    rj_best best = rj_best_of(run);
    rj_ranking ranking = rj_board_ranking(&message->board);
    return message->run_kept && rj_bests_is_best(db, &message->board, &best) &&
           (message->delivery.event == RJ_HOOK_BEST ||
            rj_store_count_better(db, &ranking, &best, 1) == 0);
}

static const char *load_run(rj_db *db, rj_message *message)
{
    rj_hook_event event = message->delivery.event;
    rj_run run = {0};
    message->run_kept = rj_store_load_run(db, message->delivery.run, &run);
    message->flag_set = run.flag_set;
    int64_t player = message->run_kept ? run.player : message->delivery.player;
    /* Only `keep` deletes a run that is listed, and it was what it was announced as. */
    bool listed = !message->run_kept || run.status == RJ_RUN_ACCEPTED;
    bool beaten = is_provisional(&message->delivery) && !has_stood(db, message, &run);
    rj_run_free(&run);

    if (!rj_player_load(db, player, &message->player) || message->player.banned)
        return "its player has been banned or erased";
    if (beaten && listed)
        return "the board has a better run, now that its runs have been scored anew";
    return is_of_score(event) && !listed ? "its run is no longer listed" : NULL;
}

const char *rj_message_load(rj_db *db, rj_boards *boards, rj_message *message)
{
    const rj_delivery *delivery = &message->delivery;
    message->too_early = false;
    if (delivery->board == 0)
        return NULL;
    if (!rj_announced_any_board(db, boards, delivery->board, &message->board))
        return "its board has been deleted";
    if (!rj_webhook_wants(&message->hook, delivery->event, &message->board))
        return "the webhook no longer asks for it";
    message->too_early = (is_provisional(delivery) || delivery->event == RJ_HOOK_PERIOD_ENDED) &&
                         rj_board_is_being_rescored(db, &message->board);
    return delivery->run ? load_run(db, message) : NULL;
}

/* The link is the server's address, and then `path`, `id` and `query`. */
static void write_link(const rj_webhooks_parts *parts, const rj_message *message, const char *path,
                       const char *id, const char *query, rj_buffer *out)
{
    const char *origin = parts->settings->public_url;
    origin = origin ? origin : message->hook.origin;
    size_t length = strlen(origin);
    while (length > 0 && origin[length - 1] == '/')
        length--;
    rj_buffer link = {0};
    rj_buffer_printf(&link, "%.*s%s%s%s", (int)length, origin, path, id, query);
    rj_json_text(out, "url", rj_buffer_text(&link));
    out->failed |= link.failed;
    rj_buffer_free(&link);
}

static rj_status write_place(const rj_webhooks_parts *parts, const rj_message *message,
                             rj_buffer *out, rj_error *error)
{
    const rj_delivery *delivery = &message->delivery;
    int64_t rank = 1, best = delivery->run;
    rj_status status = RJ_OK;
    if (delivery->event == RJ_HOOK_BEST)
        status = rj_boards_catch_up(parts->boards, error);
    if (delivery->event == RJ_HOOK_BEST && status == RJ_OK)
        status = rj_boards_rank(parts->boards, &message->board, delivery->period,
                                message->player.number, &rank, &best, error);
    if (best == delivery->run)
        rj_json_int(out, "rank", rank);
    else
        rj_json_raw(out, "rank", "null");
    return status;
}

static rj_status write_run(const rj_webhooks_parts *parts, const rj_message *message,
                           rj_buffer *out, rj_error *error)
{
    const rj_secret *secret = rj_store_secret(parts->store);
    rj_id run = rj_id_write(secret, RJ_ID_RUN, message->delivery.run);
    bool of_score = is_of_score(message->delivery.event);
    rj_json_text(out, "run", run.text);
    rj_json_object(out, "player");
    rj_json_text(out, "id", rj_id_write(secret, RJ_ID_PLAYER, message->player.number).text);
    rj_json_text(out, "name", message->player.name);
    rj_json_bool(out, "guest", message->player.guest);
    rj_json_end_object(out);
    if (message->run_kept && message->board.overall.by == RJ_NOT_OVERALL)
        write_link(parts, message, of_score ? "/runs/" : "/admin/runs/", run.text, "", out);
    else
        write_link(parts, message, "/boards/", message->board.id, "", out);
    if (of_score)
        return write_place(parts, message, out, error);

    rj_json_array(out, "flags");
    for (int flag = 0; flag < RJ_FLAG_COUNT; flag++)
        if (message->flag_set >> flag & 1)
            rj_json_text(out, NULL, rj_flag_codes[flag]);
    rj_json_end_array(out);
    return RJ_OK;
}

static rj_status write_leaders(const rj_webhooks_parts *parts, const rj_message *message,
                               rj_buffer *out, rj_error *error)
{
    const rj_board *board = &message->board;
    rj_selection top = {.period = message->delivery.period, .limit = LEADERS};
    rj_entries entries = {0};
    char query[sizeof(rj_period_id) + 16];
    snprintf(query, sizeof query, "?period=%s", rj_period_name(board, top.period).text);
    rj_status status = rj_entries_list(parts->boards, board, &top, &entries, error);
    if (status == RJ_OK) {
        write_link(parts, message, "/boards/", board->id, query, out);
        rj_json_int(out, "total", (int64_t)entries.total);
        rj_json_raw(out, "entries", entries.json.data);
    }
    rj_entries_free(&entries);
    return status;
}

/* The members of `data` that are not among the stored facts. */
static rj_status write_data(const rj_webhooks_parts *parts, const rj_message *message,
                            rj_buffer *out, rj_error *error)
{
    const rj_delivery *delivery = &message->delivery;
    const rj_board *board = &message->board;
    if (delivery->board == 0) {
        bool test = delivery->event == RJ_HOOK_TEST;
        rj_json_text(out, "webhook", message->hook.id);
        write_link(parts, message, test ? "/" : "/admin/games", "", "", out);
        return RJ_OK;
    }
    rj_json_text(out, "board", board->id);
    rj_json_text(out, "title", board->title);
    rj_json_text(out, "game", board->game);
    rj_json_text(out, "period", rj_period_name(board, delivery->period).text);
    return (delivery->run ? write_run : write_leaders)(parts, message, out, error);
}

static rj_status make_data(const rj_webhooks_parts *parts, const rj_message *message, json_t **data,
                           rj_error *error)
{
    rj_buffer text = {0};
    rj_json_object(&text, NULL);
    rj_status status = write_data(parts, message, &text, error);
    rj_json_end_object(&text);
    *data = json_loadb(rj_buffer_text(&text), text.size, 0, NULL);
    rj_buffer_free(&text);
    int failure = json_object_update_new(*data, json_loads(message->delivery.facts, 0, NULL));
    return status == RJ_OK && failure ? rj_fail_memory(error) : status;
}

static void write_envelope(const rj_delivery *delivery, const json_t *data, rj_buffer *body)
{
    char *text = json_dumps(data, JSON_COMPACT);
    rj_json_object(body, NULL);
    rj_json_text(body, "type", rj_hook_events[delivery->event]);
    rj_json_time(body, "timestamp", delivery->created_at);
    rj_json_raw(body, "data", text ? text : "");
    rj_json_end_object(body);
    body->failed |= !text;
    free(text);
}

rj_status rj_message_write(const rj_webhooks_parts *parts, const rj_message *message,
                           rj_buffer *body, rj_error *error)
{
    json_t *data = NULL;
    rj_status status = make_data(parts, message, &data, error);
    if (status == RJ_OK && message->hook.format == RJ_HOOK_JSON) {
        write_envelope(&message->delivery, data, body);
    } else if (status == RJ_OK) {
        const rj_board *board = &message->board;
        const rj_game *game = rj_games_find(parts->games, board->game, board->default_version);
        rj_chat_write(message, data, game ? game->spec.fps : 0, body);
    }
    json_decref(data);
    return status == RJ_OK ? rj_buffer_status(body, error) : status;
}
