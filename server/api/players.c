/* Players, as they and the public see them. */
#include "server/api/players.h"

#include "server/base/json_writer.h"
#include "server/formats/document.h"
#include "server/players/names.h"

#include <string.h>

rj_status rj_api_read_name(const rj_app *app, const json_t *document, rj_player *player,
                           rj_error *error)
{
    char name[4 * RJ_MAX_NAME_BYTES] = "";
    if (!rj_field(document, "name"))
        return rj_fail(error, RJ_INVALID_REQUEST, "name: is required");
    rj_status status = rj_field_text(document, "name", name, sizeof name, error);
    if (status == RJ_OK)
        status = rj_name_read(name, "name", app->settings->max_name, player, error);
    return status;
}

void rj_api_write_player(const rj_app *app, const rj_player *player, const rj_token *token,
                         bool for_admin, rj_buffer *out)
{
    rj_json_object(out, NULL);
    rj_api_write_id(app, out, "id", RJ_ID_PLAYER, player->number);
    rj_json_text(out, "name", player->name);
    rj_json_bool(out, "guest", player->guest);
    if (for_admin) {
        rj_json_bool(out, "banned", player->banned);
        rj_json_text(out, "external_id", player->external_id[0] ? player->external_id : NULL);
    }
    rj_json_time(out, "created_at", rj_number_time(player->number));
    if (token)
        rj_json_text(out, "token", token->text);
    rj_json_end_object(out);
}

rj_status rj_api_erase_player(rj_app *app, int64_t player, const rj_deed *deed, rj_reply *reply)
{
    rj_status status = rj_players_erase(app->store, player, deed, &reply->error);
    if (status == RJ_OK) {
        rj_runs_review_risers(app->runs, deed->now);
        reply->status = 204;
    }
    return status;
}

/* The token's player, who must be the one in the path. */
static rj_status read_self(rj_app *app, const rj_request *request, rj_player *player,
                           rj_error *error)
{
    const char *token = rj_request_bearer(request), *id = request->params[0];
    if (!token)
        return rj_fail(error, RJ_UNAUTHORIZED,
                       "send the player's token as `Authorization: Bearer`");
    rj_status status = rj_players_authenticate(app->store, token, player, error);
    if (status == RJ_OK && strcmp(id, "me") != 0 &&
        rj_id_read(app->secret, RJ_ID_PLAYER, id) != player->number)
        status = rj_fail(error, RJ_FORBIDDEN, "the token is another player's");
    return status;
}

/* The player in the path. A banned one is told so; to others they do not exist. */
static rj_status read_subject(rj_app *app, const rj_request *request, rj_player *player,
                              rj_error *error)
{
    int64_t number;
    bool me = strcmp(request->params[0], "me") == 0;
    rj_status status = me ? read_self(app, request, player, error)
                          : rj_api_read_id(app, RJ_ID_PLAYER, request->params[0], &number, error);
    if (status == RJ_OK && !me)
        status = rj_players_get(app->store, number, player, error);
    if (status != RJ_OK || !player->banned)
        return status;
    return me ? rj_fail(error, RJ_BANNED, "\"%s\" is banned", player->name)
              : rj_fail(error, RJ_NOT_FOUND, "there is no such player");
}

/* POST /v1/players */
rj_status rj_api_register(rj_app *app, const rj_request *request, rj_reply *reply)
{
    json_t *document = NULL;
    rj_player player = {0};
    rj_token token;

    rj_status status = rj_request_document(request, &document, &reply->error);
    if (status == RJ_OK)
        status = rj_api_read_name(app, document, &player, &reply->error);
    if (status == RJ_OK)
        status =
            rj_players_register(app->store, &player, request->received_at, &token, &reply->error);
    if (status == RJ_OK) {
        reply->status = 201;
        rj_api_write_player(app, &player, &token, false, &reply->body);
    }
    json_decref(document);
    return status;
}

/* GET /v1/players/{player} */
rj_status rj_api_get_player(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_player player;
    rj_status status = read_subject(app, request, &player, &reply->error);
    if (status == RJ_OK)
        rj_api_write_player(app, &player, NULL, false, &reply->body);
    return status;
}

/* GET /v1/players/{player}/runs */
rj_status rj_api_player_runs(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_player player;
    rj_status status = read_subject(app, request, &player, &reply->error);
    if (status == RJ_OK)
        status = rj_api_reply_player_runs(app, request, player.number, reply);
    return status;
}

/* PATCH /v1/players/{player} */
rj_status rj_api_rename(rj_app *app, const rj_request *request, rj_reply *reply)
{
    json_t *document = NULL;
    rj_player player;

    rj_status status = read_self(app, request, &player, &reply->error);
    if (status == RJ_OK)
        status = rj_request_document(request, &document, &reply->error);
    if (status == RJ_OK)
        status = rj_api_read_name(app, document, &player, &reply->error);
    if (status == RJ_OK)
        status = rj_players_rename(app->store, &player, &reply->error);
    if (status == RJ_OK)
        rj_api_write_player(app, &player, NULL, false, &reply->body);
    json_decref(document);
    return status;
}

/* POST /v1/players/{player}/token */
rj_status rj_api_new_token(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_player player;
    rj_token token;
    rj_status status = read_self(app, request, &player, &reply->error);
    if (status == RJ_OK)
        status = rj_players_new_token(app->store, &player, &token, &reply->error);
    if (status == RJ_OK)
        rj_api_write_player(app, &player, &token, false, &reply->body);
    return status;
}

/* DELETE /v1/players/{player} */
rj_status rj_api_erase(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_player player;
    rj_deed deed = {.actor = "player", .now = request->received_at};
    rj_status status = read_self(app, request, &player, &reply->error);
    return status == RJ_OK ? rj_api_erase_player(app, player.number, &deed, reply) : status;
}
