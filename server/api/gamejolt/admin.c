/* Setting up a game for the Game Jolt routes. */
#include "server/api/api.h"
#include "server/gamejolt/gamejolt.h"

static rj_status read_game_id(const rj_request *request, int64_t *id, rj_error *error)
{
    if (!rj_gamejolt_read_id(request->params[0], id))
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "a Game Jolt game's id is a whole number above 0, not \"%.40s\"",
                       request->params[0]);
    return RJ_OK;
}

/* PUT /v1/admin/gamejolt/{game_id} */
rj_status rj_api_put_gamejolt(rj_app *app, const rj_request *request, rj_reply *reply)
{
    json_t *settings = NULL;
    rj_gamejolt_game game;
    int64_t id;
    bool created;

    rj_status status = read_game_id(request, &id, &reply->error);
    if (status == RJ_OK)
        status = rj_request_document(request, &settings, &reply->error);
    if (status == RJ_OK)
        status = rj_gamejolt_save_game(app->store, id, settings, RJ_DEED(request, NULL), &game,
                                       &created, &reply->error);
    if (status == RJ_OK) {
        reply->status = created ? 201 : 200;
        rj_gamejolt_write_game(&game, &reply->body);
    }
    json_decref(settings);
    return status;
}

/* DELETE /v1/admin/gamejolt/{game_id} */
rj_status rj_api_delete_gamejolt(rj_app *app, const rj_request *request, rj_reply *reply)
{
    int64_t id;
    rj_status status = read_game_id(request, &id, &reply->error);
    if (status == RJ_OK)
        status = rj_gamejolt_delete_game(app->store, id, RJ_DEED(request, NULL), &reply->error);
    reply->status = 204;
    return status;
}
