#include "server/api/api.h"
#include "server/base/json_writer.h"
#include "server/formats/document.h"
#include "server/runs/catalogue.h"

/* GET /v1/games */
rj_status rj_api_list_games(rj_app *app, const rj_request *request, rj_reply *reply)
{
    (void)request;
    const rj_game *games[RJ_MAX_GAMES];
    size_t count = rj_games_list(app->games, games);
    rj_json_object(&reply->body, NULL);
    rj_json_array(&reply->body, "games");
    for (size_t i = 0; i < count; i++)
        rj_json_raw(&reply->body, NULL, games[i]->public_json);
    rj_json_end_array(&reply->body);
    rj_json_end_object(&reply->body);
    return RJ_OK;
}

/* GET /v1/games/{game}/{version}/core.wasm */
rj_status rj_api_get_wasm(rj_app *app, const rj_request *request, rj_reply *reply)
{
    const rj_game *game = rj_games_find(app->games, request->params[0], request->params[1]);
    if (!game || !game->wasm)
        return rj_fail(&reply->error, RJ_NOT_FOUND,
                       "there is no such version, or it has no core for the browser");
    reply->type = "application/wasm";
    rj_buffer_add(&reply->body, game->wasm, game->wasm_size);
    return RJ_OK;
}

static void write_change(const rj_game *game, const char *advice, void *out)
{
    rj_json_object(out, NULL);
    rj_json_text(out, "game", game->spec.id);
    rj_json_text(out, "version", game->spec.version);
    rj_json_text(out, "detail", advice);
    rj_json_end_object(out);
}

typedef struct {
    rj_games *games;
    rj_buffer *out;
} survey;

static void write_if_behind(const rj_board *board, void *context)
{
    const survey *work = context;
    const rj_game *newest = rj_games_find(work->games, board->game, NULL);
    if (!newest || rj_board_takes_version(board, newest->spec.version))
        return;
    rj_json_object(work->out, NULL);
    rj_json_text(work->out, "board", board->id);
    rj_json_text(work->out, "game", board->game);
    rj_json_text(work->out, "version", newest->spec.version);
    rj_json_end_object(work->out);
}

static void write_versions(rj_app *app, rj_buffer *out)
{
    const rj_game *games[RJ_MAX_GAMES];
    size_t count = rj_games_list(app->games, games);
    rj_json_array(out, "games");
    for (size_t i = 0; i < count; i++) {
        rj_json_object(out, NULL);
        rj_json_text(out, "id", games[i]->spec.id);
        rj_json_text(out, "version", games[i]->spec.version);
        rj_json_end_object(out);
    }
    rj_json_end_array(out);
    rj_json_array(out, "boards_behind");
    rj_boards_each(app->boards, write_if_behind, &(survey){app->games, out});
    rj_json_end_array(out);
}

/* POST /v1/admin/games/reload */
rj_status rj_api_reload_games(rj_app *app, const rj_request *request, rj_reply *reply)
{
    const rj_runs_parts parts = {app->settings, app->store, app->games, app->pool, app->boards};
    rj_error *error = &reply->error;
    rj_buffer *out = &reply->body;
    json_t *document = NULL;
    bool accept = false;

    rj_status status = rj_request_document(request, &document, error);
    if (status == RJ_OK)
        status = rj_field_bool(document, "accept_changes", &accept, error);
    if (status == RJ_OK)
        status = rj_catalogue_reload(&parts, error);
    if (status == RJ_OK) {
        rj_json_object(out, NULL);
        rj_json_array(out, "changed");
        status = rj_catalogue_adopt(&parts, accept, request->received_at, write_change, out, error);
        rj_json_end_array(out);
        write_versions(app, out);
        rj_json_end_object(out);
    }
    json_decref(document);
    return status;
}
