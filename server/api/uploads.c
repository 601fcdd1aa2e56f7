#include "server/api/run_json.h"
#include "server/base/json_writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static rj_status reply_refusal(const rj_app *app, const rj_run *run, rj_reply *reply)
{
    rj_api_write_id(app, &reply->members, "run", RJ_ID_RUN, run->number);
    if (run->status == RJ_RUN_REMOVED)
        return rj_fail(&reply->error, RJ_WAS_REMOVED, "an admin has removed this run");
    if (run->code == RJ_SCORE_MISMATCH) {
        rj_json_int(&reply->members, "claimed_score", run->claimed_score);
        rj_json_int(&reply->members, "verified_score", run->score);
    }
    rj_api_write_divergence(&reply->members, run);
    return rj_fail(&reply->error, run->code, "%s", rj_api_public_detail(run));
}

/* A resend may come from anybody who has watched the run, so it gets no proof that it lacks. */
static void write_proof(const rj_run *run, const rj_guest_proof *proof, rj_buffer *out)
{
    if (proof->text[0] && run->proof == rj_guest_proof_hash(proof))
        rj_json_text(out, "proof", proof->text);
}

static rj_status reply_verdict(const rj_app *app, const rj_run_view *view, bool resent,
                               const rj_guest_proof *proof, rj_reply *reply)
{
    const rj_run *run = &view->run;
    if (run->code != RJ_OK || run->status == RJ_RUN_REMOVED) {
        write_proof(run, proof, &reply->members);
        return reply_refusal(app, run, reply);
    }

    char location[64];
    snprintf(location, sizeof location, "/v1/runs/%s",
             rj_id_write(app->secret, RJ_ID_RUN, run->number).text);
    rj_reply_header(reply, "Location", location);
    reply->status = run->status != RJ_RUN_ACCEPTED ? 202 : resent ? 200 : 201;
    rj_json_object(&reply->body, NULL);
    rj_api_write_run(app, &reply->body, view, false);
    write_proof(run, proof, &reply->body);
    rj_json_end_object(&reply->body);
    return RJ_OK;
}

/* An unreadable upload is told so first, whoever sent it. */
static rj_status read_poster(rj_app *app, const rj_request *request, rj_upload *upload,
                             rj_guest_proof *proof, rj_reply *reply)
{
    rj_status status =
        rj_api_read_poster(app, request, upload->document, &upload->player, proof, reply);
    if (status != RJ_UNAUTHORIZED)
        return status;
    rj_status readable = rj_runs_check_readable(app->runs, upload, &reply->error);
    return readable == RJ_OK ? status : readable;
}

typedef struct {
    const rj_app *app;
    const rj_request *request;
    rj_reply *reply;
    rj_guest_proof proof;
} deferred;

static void complete(void *context, rj_status status, const rj_run_view *view, bool resent,
                     const rj_error *error)
{
    deferred *waiting = context;
    if (status == RJ_OK)
        status = reply_verdict(waiting->app, view, resent, &waiting->proof, waiting->reply);
    else
        waiting->reply->error = *error;
    rj_request_complete(waiting->request, status);
    free(waiting);
}

/* POST /v1/boards/{board}/runs */
rj_status rj_api_upload(rj_app *app, const rj_request *request, rj_reply *reply)
{
    const char *prefer = rj_request_header(request, "Prefer");
    json_t *document = NULL;
    rj_board board;
    rj_guest_proof proof;

    rj_status status = rj_request_document(request, &document, &reply->error);
    rj_upload upload = {
        .board = &board,
        .document = document,
        .address = request->address,
        .received_at = request->received_at,
        .number = request->number,
        .async = prefer && strcasestr(prefer, "respond-async"),
        .done_is_quick = true,
    };
    if (status == RJ_OK)
        status = rj_boards_find(app->boards, request->params[0], &board, &reply->error);
    if (status == RJ_OK)
        status = read_poster(app, request, &upload, &proof, reply);
    deferred *waiting = status == RJ_OK ? malloc(sizeof *waiting) : NULL;
    if (!waiting) {
        json_decref(document);
        return status == RJ_OK ? rj_fail_memory(&reply->error) : status;
    }
    *waiting = (deferred){app, request, reply, proof};
    rj_request_defer(request);
    rj_runs_submit(app->runs, &upload, complete, waiting);
    return RJ_OK;
}
