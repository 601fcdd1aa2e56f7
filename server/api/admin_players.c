/* Players, as an admin or a studio's backend sees them. */
#include "common/base/text.h"
#include "server/api/players.h"
#include "server/base/json_writer.h"
#include "server/formats/document.h"
#include "server/players/accounts.h"
#include "server/players/merges.h"
#include "server/players/names.h"
#include "server/players/search.h"

#include <string.h>

typedef struct {
    const rj_app *app;
    rj_buffer *out;
    int64_t room, last;
    bool more;
} listing;

static void list_player(const rj_player *player, void *context)
{
    listing *list = context;
    list->more = list->room-- <= 0;
    if (!list->more) {
        rj_api_write_player(list->app, player, NULL, true, list->out);
        list->last = player->number;
    }
}

static rj_status read_filter(const rj_app *app, const rj_request *request, rj_player *like,
                             rj_player_filter *filter, rj_error *error)
{
    const char *name = rj_request_query(request, "name");
    const char *external_id = rj_request_query(request, "external_id");
    filter->like = name && name[0] ? like : NULL;
    filter->external_id = external_id && external_id[0] ? external_id : NULL;
    if (filter->external_id && !rj_text_is_valid(external_id, strlen(external_id)))
        return rj_fail(error, RJ_INVALID_REQUEST, "external_id: is not UTF-8");
    /* A stored name may be longer than new ones are allowed to be. */
    rj_status status =
        filter->like ? rj_name_read(name, "name", RJ_MAX_NAME_BYTES, like, error) : RJ_OK;
    if (status == RJ_OK)
        status =
            rj_api_read_paging(app, request, RJ_ID_PLAYER, &filter->limit, &filter->before, error);
    return status;
}

/* GET /v1/admin/players */
rj_status rj_api_admin_find_players(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_player like;
    rj_player_filter filter;
    rj_buffer *out = &reply->body;
    rj_status status = read_filter(app, request, &like, &filter, &reply->error);
    if (status != RJ_OK)
        return status;
    const char *text = rj_request_query(request, "search");
    bool searches = text && text[0];
    if (searches && (filter.like || filter.external_id))
        return rj_fail(&reply->error, RJ_INVALID_REQUEST,
                       "search: give it without `name` and `external_id`");

    listing list = {.app = app, .out = out, .room = filter.limit};
    filter.limit++; /* one more tells whether there is a next page */
    rj_json_object(out, NULL);
    rj_json_array(out, "players");
    status = searches ? rj_players_search_text(app->store, text, &filter, list_player, &list,
                                               &reply->error)
                      : rj_players_search(app->store, &filter, list_player, &list, &reply->error);
    rj_json_end_array(out);
    rj_api_write_id(app, out, "next", RJ_ID_PLAYER, list.more ? list.last : 0);
    rj_json_end_object(out);
    return status;
}

/* POST /v1/admin/players */
rj_status rj_api_admin_vouch(rj_app *app, const rj_request *request, rj_reply *reply)
{
    json_t *document = NULL;
    rj_error *error = &reply->error;
    char external_id[RJ_MAX_EXTERNAL_ID + 1] = "";
    rj_given_name name = {""};
    rj_arrival arrival = {.name = name.text, .max_name = app->settings->max_name};

    rj_status status = rj_request_document(request, &document, error);
    if (status == RJ_OK)
        status = rj_field_text(document, "external_id", external_id, sizeof external_id, error);
    if (status == RJ_OK && !external_id[0])
        status = rj_fail(error, RJ_INVALID_REQUEST, "external_id: is required");
    if (status == RJ_OK)
        status = rj_field_text(document, "name", name.text, sizeof name.text, error);
    if (status == RJ_OK)
        status = rj_api_read_grant(request, document, &arrival.grant, error);
    if (status == RJ_OK)
        status = rj_accounts_vouch(app->store, external_id, request->actor.name, &arrival, error);
    if (status == RJ_OK) {
        reply->status = arrival.created ? 201 : 200;
        rj_api_write_player(app, &arrival.player, &arrival.grant.token, true, &reply->body);
    }
    json_decref(document);
    return status;
}

/* GET /v1/admin/players/{player} */
rj_status rj_api_admin_get_player(rj_app *app, const rj_request *request, rj_reply *reply)
{
    int64_t number;
    rj_player player;
    rj_credentials credentials;
    rj_buffer *out = &reply->body;
    rj_status status =
        rj_api_read_id(app, RJ_ID_PLAYER, request->params[0], &number, &reply->error);
    if (status == RJ_OK)
        status = rj_players_get(app->store, number, &player, &reply->error);
    if (status == RJ_OK)
        status = rj_devices_list(app->store, number, &credentials, &reply->error);
    if (status == RJ_OK) {
        rj_json_object(out, NULL);
        rj_api_describe_player(app, &player, true, out);
        rj_api_write_devices(app, &credentials, 0, out);
        rj_api_write_identities(&credentials, out);
        rj_json_end_object(out);
    }
    return status;
}

/* What is done to the player in the path, and why. The caller releases the document. */
typedef struct {
    rj_player player; /* only the number */
    json_t *document;
    char reason[RJ_MAX_REASON + 1];
    rj_deed deed;
} ruling;

static rj_status read_ruling(const rj_app *app, const rj_request *request, ruling *read,
                             rj_error *error)
{
    *read = (ruling){.deed = *RJ_DEED(request, read->reason)};
    rj_status status =
        rj_api_read_id(app, RJ_ID_PLAYER, request->params[0], &read->player.number, error);
    if (status == RJ_OK)
        status = rj_request_document(request, &read->document, error);
    if (status == RJ_OK)
        status = rj_field_text(read->document, "reason", read->reason, sizeof read->reason, error);
    return status;
}

/* PATCH /v1/admin/players/{player} */
rj_status rj_api_edit_player(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    ruling ruled;
    rj_player named;
    char external_id[RJ_MAX_EXTERNAL_ID + 1] = "";

    rj_status status = read_ruling(app, request, &ruled, error);
    rj_player_edit edit = {rj_field(ruled.document, "name") ? &named : NULL,
                           json_object_get(ruled.document, "external_id") ? external_id : NULL};
    if (status == RJ_OK && !edit.named && !edit.external_id)
        status = rj_fail(error, RJ_INVALID_REQUEST, "give `name`, `external_id` or both");
    if (status == RJ_OK && edit.named)
        status = rj_api_read_name(app, ruled.document, &named, error);
    if (status == RJ_OK)
        status =
            rj_field_text(ruled.document, "external_id", external_id, sizeof external_id, error);
    if (status == RJ_OK)
        status = rj_players_edit(app->store, &edit, &ruled.deed, &ruled.player, error);
    if (status == RJ_OK)
        rj_api_write_player(app, &ruled.player, NULL, true, &reply->body);
    json_decref(ruled.document);
    return status;
}

/* POST /v1/admin/players/{player}/merge */
rj_status rj_api_merge(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    ruling ruled;
    char from[RJ_MAX_ID + 1] = "";

    rj_status status = read_ruling(app, request, &ruled, error);
    if (status == RJ_OK)
        status = rj_field_text(ruled.document, "from", from, sizeof from, error);
    if (status == RJ_OK && !from[0])
        status = rj_fail(error, RJ_INVALID_REQUEST, "from: give the id of the player who is to go");
    if (status == RJ_OK)
        status = rj_players_merge(app->store, rj_id_read(app->secret, RJ_ID_PLAYER, from),
                                  &ruled.player, &ruled.deed, error);
    if (status == RJ_OK) {
        rj_runs_review_risers(app->runs, request->received_at);
        rj_api_write_player(app, &ruled.player, NULL, true, &reply->body);
    }
    json_decref(ruled.document);
    return status;
}

/* POST /v1/admin/players/{player}/link-codes */
rj_status rj_api_admin_link_code(rj_app *app, const rj_request *request, rj_reply *reply)
{
    ruling ruled;
    rj_status status = read_ruling(app, request, &ruled, &reply->error);
    json_decref(ruled.document);
    return status == RJ_OK ? rj_api_reply_link_code(app, &ruled.player, &ruled.deed, reply)
                           : status;
}

/* DELETE /v1/admin/players/{player}/tokens */
rj_status rj_api_admin_sign_out(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    ruling ruled;
    char device[RJ_MAX_ID + 1] = "";
    int64_t token = 0;

    rj_status status = read_ruling(app, request, &ruled, error);
    if (status == RJ_OK)
        status = rj_field_text(ruled.document, "device", device, sizeof device, error);
    if (status == RJ_OK && rj_field(ruled.document, "device"))
        status = rj_api_read_id(app, RJ_ID_TOKEN, device, &token, error);
    if (status == RJ_OK)
        status = rj_devices_sign_out(app->store, ruled.player.number, token, &ruled.deed, error);
    reply->status = 204;
    json_decref(ruled.document);
    return status;
}

/* DELETE /v1/admin/players/{player}/identities */
rj_status rj_api_admin_remove_identity(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    ruling ruled;
    char provider[RJ_MAX_KEY + 1] = "";

    rj_status status = read_ruling(app, request, &ruled, error);
    if (status == RJ_OK)
        status = rj_field_text(ruled.document, "provider", provider, sizeof provider, error);
    if (status == RJ_OK && !provider[0])
        status = rj_fail(error, RJ_INVALID_REQUEST, "provider: is required");
    if (status == RJ_OK)
        status = rj_accounts_remove(app->store, &ruled.player, provider, &ruled.deed, error);
    reply->status = 204;
    json_decref(ruled.document);
    return status;
}

/* With a `run`, the ruling is on whoever sent it, and not on all the guests of their name. */
static rj_status narrow_to_poster(rj_app *app, ruling *ruled, rj_error *error)
{
    char run[RJ_MAX_ID + 1] = "";
    rj_status status = rj_field_text(ruled->document, "run", run, sizeof run, error);
    if (status != RJ_OK || !rj_field(ruled->document, "run"))
        return status;
    return rj_guests_set_apart(app->store, rj_id_read(app->secret, RJ_ID_RUN, run), &ruled->deed,
                               &ruled->player.number, error);
}

/* DELETE /v1/admin/players/{player} */
rj_status rj_api_admin_erase(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    ruling ruled;
    bool everybody = false;

    rj_status status = read_ruling(app, request, &ruled, error);
    if (status == RJ_OK)
        status = rj_field_bool(ruled.document, "everybody", &everybody, error);
    if (status == RJ_OK)
        status = narrow_to_poster(app, &ruled, error);
    if (status == RJ_OK && !everybody)
        status = rj_guests_check_alone(app->store, ruled.player.number, error);
    json_decref(ruled.document);
    return status == RJ_OK ? rj_api_erase_player(app, ruled.player.number, &ruled.deed, reply)
                           : status;
}

static rj_status set_ban(rj_app *app, const rj_request *request, bool banned, rj_reply *reply)
{
    ruling ruled;
    rj_player player;
    rj_buffer *out = &reply->body;
    rj_status status = read_ruling(app, request, &ruled, &reply->error);
    if (status == RJ_OK)
        status = narrow_to_poster(app, &ruled, &reply->error);
    json_decref(ruled.document);
    if (status == RJ_OK)
        status = rj_players_set_ban(app->store, ruled.player.number, banned, &ruled.deed, &player,
                                    &reply->error);
    if (status != RJ_OK)
        return status;
    rj_runs_review_risers(app->runs, request->received_at);
    if (player.number != 0) {
        rj_api_write_player(app, &player, NULL, true, out);
    } else {
        rj_json_object(out, NULL);
        rj_api_write_id(app, out, "id", RJ_ID_PLAYER, ruled.player.number);
        rj_json_bool(out, "banned", false);
        rj_json_bool(out, "erased", true);
        rj_json_end_object(out);
    }
    return RJ_OK;
}

/* POST /v1/admin/players/{player}/ban */
rj_status rj_api_ban(rj_app *app, const rj_request *request, rj_reply *reply)
{
    return set_ban(app, request, true, reply);
}

/* POST /v1/admin/players/{player}/unban */
rj_status rj_api_unban(rj_app *app, const rj_request *request, rj_reply *reply)
{
    return set_ban(app, request, false, reply);
}
