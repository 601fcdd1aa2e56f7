/* An admin's changes to one board, or to all the levels of an id. */
#include "server/api/boards.h"
#include "server/base/json_writer.h"
#include "server/boards/level_edits.h"

#include <string.h>

/* The caller releases the settings. */
static rj_status read_edit(const rj_request *request, rj_board_edit *edit, rj_error *error)
{
    const char *deleting = rj_request_query(request, "delete_runs");
    const char *none_match = rj_request_header(request, "If-None-Match");
    edit->id = request->params[0];
    edit->partial = strcmp(request->method, "PATCH") == 0;
    edit->if_match = rj_request_header(request, "If-Match");
    edit->only_new = none_match && strcmp(none_match, "*") == 0;
    edit->delete_runs = deleting && strcmp(deleting, "true") == 0;
    if (deleting && !edit->delete_runs && strcmp(deleting, "false") != 0)
        return rj_fail(error, RJ_INVALID_REQUEST, "delete_runs: must be true or false");
    json_t *settings = NULL;
    rj_status status = rj_request_document(request, &settings, error);
    edit->settings = settings;
    return status;
}

static rj_status end_edit(rj_app *app, const rj_board_edit *edit, const rj_edit_result *result,
                          rj_status status, rj_reply *reply)
{
    if (status == RJ_OK)
        rj_runs_review_risers(app->runs, edit->deed->now);
    if (status == RJ_WOULD_DELETE)
        rj_json_int(&reply->members, "runs", result->doomed_runs);
    json_decref((json_t *)edit->settings);
    return status;
}

/* PUT and PATCH /v1/admin/boards/{board} */
rj_status rj_api_put_board(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_board_edit edit = {.deed = RJ_DEED(request, NULL)};
    rj_edit_result result = {0};
    rj_board board;

    rj_status status = read_edit(request, &edit, &reply->error);
    if (status == RJ_OK)
        status = rj_boards_save(app->boards, &edit, &board, &result, &reply->error);
    if (status == RJ_OK) {
        reply->status = result.created ? 201 : 200;
        rj_api_reply_board(app, &board, request->received_at, reply);
    }
    return end_edit(app, &edit, &result, status, reply);
}

/* DELETE /v1/admin/boards/{board} */
rj_status rj_api_delete_board(rj_app *app, const rj_request *request, rj_reply *reply)
{
    reply->status = 204;
    return rj_boards_delete(app->boards, request->params[0], RJ_DEED(request, NULL), &reply->error);
}

/* PUT and PATCH /v1/admin/levels/{levels} */
rj_status rj_api_save_levels(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_board_edit edit = {.deed = RJ_DEED(request, NULL)};
    rj_edit_result result = {0};

    rj_status status = read_edit(request, &edit, &reply->error);
    if (status == RJ_OK && (edit.if_match || edit.only_new))
        status = rj_fail(&reply->error, RJ_INVALID_REQUEST,
                         "a condition is for one board, not for its levels");
    if (status == RJ_OK)
        status = rj_boards_save_levels(app->boards, &edit, &result, &reply->error);
    if (status == RJ_OK) {
        rj_json_object(&reply->body, NULL);
        rj_json_text(&reply->body, "levels", edit.id);
        rj_json_int(&reply->body, "boards", result.boards);
        rj_json_end_object(&reply->body);
    }
    return end_edit(app, &edit, &result, status, reply);
}

/* DELETE /v1/admin/levels/{levels} */
rj_status rj_api_delete_levels(rj_app *app, const rj_request *request, rj_reply *reply)
{
    reply->status = 204;
    return rj_boards_delete_levels(app->boards, request->params[0], RJ_DEED(request, NULL),
                                   &reply->error);
}
