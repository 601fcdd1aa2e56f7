#include "server/api/api.h"
#include "server/formats/replay_json.h"

static rj_status find_game(rj_app *app, const rj_request *request, const rj_replay_header *header,
                           const rj_game **game, rj_error *error)
{
    const char *id = header->game[0] ? header->game : rj_request_query(request, "game");
    if (!id)
        return rj_fail(error, RJ_INVALID_REPLAY, "game: name it in the replay, or with ?game=");
    if (!rj_games_find(app->games, id, NULL))
        return rj_fail(error, RJ_WRONG_GAME, "game: this server has no game %.64s", id);
    return rj_games_require(app->games, id, header->version, game, error);
}

/* POST /v1/replays: reads a replay as an upload would, and gives it back. Nothing is played. */
rj_status rj_api_convert(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    json_t *document = NULL;
    rj_replay_header header = {0};
    const rj_game *game = NULL;
    rj_replay replay = {0};

    rj_status status = rj_request_document(request, &document, error);
    if (status == RJ_OK)
        status = rj_replay_read_header(document, &header, error);
    if (status == RJ_OK)
        status = find_game(app, request, &header, &game, error);
    if (status == RJ_OK)
        status = rj_replay_read(document, &header, &game->spec, (size_t)app->settings->max_body,
                                &replay, error);
    if (status == RJ_OK)
        status = rj_api_reply_replay(request, &replay, header.has_score, game->spec.id, reply);

    rj_replay_free(&replay);
    json_decref(document);
    return status;
}
