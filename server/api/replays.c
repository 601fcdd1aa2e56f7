/* Replay files that are looked at, but neither played nor kept. */
#include "server/api/api.h"
#include "server/base/json_writer.h"
#include "server/runs/entry.h"

#include <string.h>

/* `board` is NULL where the replay is read for none. */
static rj_status find_game(rj_app *app, const rj_request *request, const rj_replay_header *header,
                           const rj_board *board, const rj_game **game, rj_error *error)
{
    const char *id = header->game[0] ? header->game
                     : board         ? board->game
                                     : rj_request_query(request, "game");
    if (!id)
        return rj_fail(error, RJ_INVALID_REPLAY, "game: name it in the replay, or with ?game=");
    if (!rj_games_find(app->games, id, NULL))
        return rj_fail(error, RJ_WRONG_GAME, "game: this server has no game %.64s", id);
    if (board && strcmp(id, board->game) != 0)
        return rj_fail(error, RJ_WRONG_GAME, "game: the board %s is for %s, not for %s", board->id,
                       board->game, id);
    const char *version = board && !header->version[0] ? board->default_version : header->version;
    return rj_games_require(app->games, id, version, game, error);
}

/* POST /v1/replays: reads a replay as an upload would, and gives it back. */
rj_status rj_api_convert(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    json_t *document = NULL;
    rj_replay_header header = {0};
    const rj_game *game = NULL;
    rj_replay replay = {0};
    rj_board board;
    const char *board_id = rj_request_query(request, "board");
    bool for_board = board_id && board_id[0];

    rj_status status = rj_request_document(request, &document, error);
    if (status == RJ_OK && for_board)
        status = rj_boards_find(app->boards, board_id, &board, error);
    if (status == RJ_OK)
        status = rj_replay_read_header(document, &header, error);
    if (status == RJ_OK)
        status = find_game(app, request, &header, for_board ? &board : NULL, &game, error);
    if (status == RJ_OK && for_board)
        rj_entry_complete(&header, &board, &game->spec);
    if (status == RJ_OK)
        status = rj_replay_read(document, &header, &game->spec, (size_t)app->settings->max_body,
                                &replay, error);
    if (status == RJ_OK)
        status = rj_api_reply_replay(request, &replay, header.has_score, game->spec.id, reply);

    rj_replay_free(&replay);
    json_decref(document);
    return status;
}

typedef struct {
    rj_app *app;
    const rj_game *game;
    rj_replay_header header;
    rj_ticket ticket; /* the file's, with a `board` of 0 if it has none that this server keeps */
    int64_t now;
    rj_buffer *out;
} board_search;

static rj_status load_ticket(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    rj_ticket *ticket = context;
    if (!rj_store_load_ticket(db, ticket->number, ticket))
        *ticket = (rj_ticket){0};
    return RJ_OK;
}

/* What an upload is checked for before it is played. `ticket` is NULL for an upload without. */
static rj_status check_entry(const board_search *search, const rj_board *board,
                             const rj_ticket *ticket, rj_replay *replay)
{
    rj_replay_header header = search->header;
    const char *version = header.version[0] ? header.version : board->default_version;
    const rj_game *game = rj_games_find(search->app->games, board->game, version);
    if (!game)
        return RJ_UNKNOWN_VERSION;
    if (ticket && !header.has_seed) {
        header.has_seed = true;
        header.seed = ticket->seed;
    }
    rj_entry entry = {.has_seed = header.has_seed,
                      .has_ticket = ticket != NULL,
                      .received_at = search->now,
                      .settled_at = search->now};
    int64_t period;
    rj_error untold;
    rj_entry_complete(&header, board, &game->spec);
    rj_status status = rj_replay_read_setup(&header, &game->spec, replay, &untold);
    if (status == RJ_OK)
        status = rj_entry_check(search->app->secret, board, &game->spec, &entry, ticket, replay,
                                &period, &untold);
    return status;
}

static bool write_if_taken(const rj_board *board, void *context)
{
    const board_search *search = context;
    if (board->closed)
        return true;
    rj_replay replay;
    rj_status status = check_entry(search, board, NULL, &replay);
    /* The ticket may be another player's, so it is used only where the board asks for one. */
    bool ticketed = status == RJ_TICKET_REQUIRED && search->ticket.board == board->number;
    if (ticketed)
        status = check_entry(search, board, &search->ticket, &replay);
    if (status != RJ_OK)
        return true;
    rj_json_object(search->out, NULL);
    rj_json_text(search->out, "id", board->id);
    rj_replay_write_setup(&replay, search->out);
    if (ticketed)
        rj_api_write_id(search->app, search->out, "ticket", RJ_ID_TICKET, search->ticket.number);
    rj_json_end_object(search->out);
    return true;
}

/* POST /v1/replays/boards: the open boards that would play a replay, each with the setup that it
 * would play it from. The inputs are not read. */
rj_status rj_api_find_replay_boards(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    json_t *document = NULL;
    char ticket[256] = "";
    board_search search = {.app = app, .now = request->received_at, .out = &reply->body};

    rj_status status = rj_request_document(request, &document, error);
    if (status == RJ_OK)
        status = rj_replay_read_header(document, &search.header, error);
    if (status == RJ_OK)
        status = rj_field_text(document, "ticket", ticket, sizeof ticket, error);
    if (status == RJ_OK)
        status = find_game(app, request, &search.header, NULL, &search.game, error);
    search.ticket.number = rj_id_read(app->secret, RJ_ID_TICKET, ticket);
    if (status == RJ_OK && search.ticket.number)
        status = rj_store_read(app->store, load_ticket, &search.ticket, error);
    if (status == RJ_OK) {
        rj_json_object(search.out, NULL);
        rj_json_array(search.out, "boards");
        rj_boards_list(app->boards, &(rj_board_filter){.game = search.game->spec.id},
                       write_if_taken, &search);
        rj_json_end_array(search.out);
        rj_json_end_object(search.out);
    }
    json_decref(document);
    return status;
}
