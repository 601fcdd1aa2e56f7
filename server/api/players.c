/* Players, as they and the public see them. */
#include "server/api/players.h"

#include "server/base/json_writer.h"
#include "server/formats/document.h"
#include "server/players/merges.h"
#include "server/players/names.h"

#include <string.h>

rj_status rj_api_read_name(const rj_app *app, const json_t *document, rj_player *player,
                           rj_error *error)
{
    rj_given_name name = {""};
    if (!rj_field(document, "name"))
        return rj_fail(error, RJ_INVALID_REQUEST, "name: is required");
    rj_status status = rj_field_text(document, "name", name.text, sizeof name.text, error);
    if (status == RJ_OK)
        status = rj_name_read(name.text, "name", app->settings->max_name, player, error);
    return status;
}

rj_status rj_api_read_grant(const rj_request *request, const json_t *document, rj_grant *grant,
                            rj_error *error)
{
    *grant = (rj_grant){.now = request->received_at};
    return rj_field_text(document, "device", grant->device, sizeof grant->device, error);
}

void rj_api_describe_player(const rj_app *app, const rj_player *player, bool for_admin,
                            rj_buffer *out)
{
    rj_api_write_id(app, out, "id", RJ_ID_PLAYER, player->number);
    rj_json_text(out, "name", player->name);
    rj_json_bool(out, "guest", player->guest);
    if (for_admin) {
        rj_json_bool(out, "banned", player->banned);
        rj_json_text(out, "external_id", player->external_id[0] ? player->external_id : NULL);
    }
    rj_json_time(out, "created_at", rj_number_time(player->number));
}

void rj_api_write_player(const rj_app *app, const rj_player *player, const rj_token *token,
                         bool for_admin, rj_buffer *out)
{
    rj_json_object(out, NULL);
    rj_api_describe_player(app, player, for_admin, out);
    if (token)
        rj_json_text(out, "token", token->text);
    rj_json_end_object(out);
}

typedef struct {
    const rj_app *app;
    rj_buffer *out;
    bool begun;
} merged_list;

static void write_merged(int64_t source, void *context)
{
    merged_list *list = context;
    if (!list->begun)
        rj_json_array(list->out, "merged");
    list->begun = true;
    rj_api_write_id(list->app, list->out, NULL, RJ_ID_PLAYER, source);
}

void rj_api_write_self(const rj_app *app, const rj_player *player, const rj_token *token,
                       rj_buffer *out)
{
    merged_list list = {app, out, false};
    rj_json_object(out, NULL);
    rj_api_describe_player(app, player, false, out);
    if (token)
        rj_json_text(out, "token", token->text);
    /* The token must be shown even if this fails. */
    rj_merges_each_source(app->store, player->number, write_merged, &list, &(rj_error){""});
    if (list.begun)
        rj_json_end_array(out);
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

rj_status rj_api_read_self(rj_app *app, const rj_request *request, rj_player *player,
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

rj_status rj_api_read_subject(rj_app *app, const rj_request *request, rj_player *player,
                              rj_error *error)
{
    int64_t number;
    bool me = strcmp(request->params[0], "me") == 0;
    rj_status status = me ? rj_api_read_self(app, request, player, error)
                          : rj_api_read_id(app, RJ_ID_PLAYER, request->params[0], &number, error);
    if (status == RJ_OK && !me)
        status = rj_players_get(app->store, number, player, error);
    if (status != RJ_OK || !player->banned)
        return status;
    return me ? rj_fail(error, RJ_BANNED, "\"%s\" is banned", player->name)
              : rj_fail(error, RJ_NOT_FOUND, "there is no such player");
}

static rj_status bring_runs(rj_app *app, const rj_request *request, const rj_guest_proof *proof,
                            rj_player *player, int64_t *brought, rj_error *error)
{
    rj_status status = rj_guests_bring_runs(app->store, proof, player, brought, error);
    if (*brought > 0)
        rj_runs_review_risers(app->runs, request->received_at);
    return status;
}

/* POST /v1/players */
rj_status rj_api_register(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    rj_buffer *out = &reply->body;
    json_t *document = NULL;
    rj_player player = {0};
    rj_grant grant;
    rj_guest_proof proof;

    rj_status status = rj_request_document(request, &document, error);
    if (status == RJ_OK)
        status = rj_api_read_name(app, document, &player, error);
    if (status == RJ_OK)
        status = rj_api_read_grant(request, document, &grant, error);
    if (status == RJ_OK)
        status = rj_api_read_proof(document, &proof, error);
    if (status == RJ_OK) {
        player.shown.sender = rj_guest_sender(app->secret, request->address, &player);
        status = rj_players_register(app->store, &player, &grant, error);
    }
    json_decref(document);
    if (status != RJ_OK)
        return status;

    reply->status = 201;
    rj_json_object(out, NULL);
    rj_api_describe_player(app, &player, false, out);
    rj_json_text(out, "token", grant.token.text);
    rj_json_text(out, "recovery", grant.recovery.text);
    /* The token must be shown even if this fails. The runs can be brought later. */
    int64_t brought;
    if (proof.text[0] && bring_runs(app, request, &proof, &player, &brought, error) == RJ_OK)
        rj_json_int(out, "brought", brought);
    rj_json_end_object(out);
    return RJ_OK;
}

/* GET /v1/players/{player} */
rj_status rj_api_get_player(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_player player;
    rj_status status = rj_api_read_subject(app, request, &player, &reply->error);
    if (status == RJ_OK && strcmp(request->params[0], "me") == 0)
        rj_api_write_self(app, &player, NULL, &reply->body);
    else if (status == RJ_OK)
        rj_api_write_player(app, &player, NULL, false, &reply->body);
    return status;
}

/* GET /v1/players/{player}/runs */
rj_status rj_api_player_runs(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_player player;
    rj_status status = rj_api_read_subject(app, request, &player, &reply->error);
    if (status == RJ_OK)
        status = rj_api_reply_player_runs(app, request, player.number, reply);
    return status;
}

/* PATCH /v1/players/{player} */
rj_status rj_api_rename(rj_app *app, const rj_request *request, rj_reply *reply)
{
    json_t *document = NULL;
    rj_player player;

    rj_status status = rj_api_read_self(app, request, &player, &reply->error);
    if (status == RJ_OK)
        status = rj_request_document(request, &document, &reply->error);
    if (status == RJ_OK)
        status = rj_api_read_name(app, document, &player, &reply->error);
    if (status == RJ_OK) {
        player.shown.sender = rj_guest_sender(app->secret, request->address, &player);
        status = rj_players_rename(app->store, &player, &reply->error);
    }
    if (status == RJ_OK)
        rj_api_write_self(app, &player, NULL, &reply->body);
    json_decref(document);
    return status;
}

/* POST /v1/players/{player}/guest-runs */
rj_status rj_api_bring_runs(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    json_t *document = NULL;
    rj_player player;
    rj_guest_proof proof;
    int64_t brought = 0;

    rj_status status = rj_api_read_self(app, request, &player, error);
    if (status == RJ_OK)
        status = rj_request_document(request, &document, error);
    if (status == RJ_OK)
        status = rj_api_read_proof(document, &proof, error);
    if (status == RJ_OK && !proof.text[0])
        status = rj_fail(error, RJ_INVALID_REQUEST,
                         "proof: give what the guest's uploads were answered with");
    if (status == RJ_OK)
        status = bring_runs(app, request, &proof, &player, &brought, error);
    rj_json_object(&reply->body, NULL);
    rj_json_int(&reply->body, "brought", brought);
    rj_json_end_object(&reply->body);
    json_decref(document);
    return status;
}

/* DELETE /v1/players/{player} */
rj_status rj_api_erase(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_player player;
    rj_deed deed = {.actor = "player", .now = request->received_at};
    rj_status status = rj_api_read_self(app, request, &player, &reply->error);
    return status == RJ_OK ? rj_api_erase_player(app, player.number, &deed, reply) : status;
}
