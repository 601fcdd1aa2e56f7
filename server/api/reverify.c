/* Jobs that play runs again: a reverify of one board, and a release of a game. */
#include "server/runs/reverify.h"

#include "server/api/api.h"
#include "server/base/json_writer.h"
#include "server/formats/document.h"

#include <stdio.h>
#include <string.h>

static void write_unmoved(const char *board, const char *detail, void *out)
{
    rj_json_object(out, NULL);
    rj_json_text(out, "board", board);
    rj_json_text(out, "detail", detail);
    rj_json_end_object(out);
}

/* Writes the members into an open object. */
static void write_summary(const rj_app *app, rj_buffer *out, const rj_reverification *job)
{
    rj_api_write_id(app, out, "id", RJ_ID_REVERIFY, job->number);
    rj_json_time(out, "started_at", rj_number_time(job->number));
    rj_json_text(out, "board", job->board[0] ? job->board : NULL);
    rj_json_text(out, "version", job->version[0] ? job->version : NULL);
    rj_json_bool(out, "apply", job->applies);
    rj_json_text(out, "status", job->status);
    rj_json_text(out, "detail", job->why.detail[0] ? job->why.detail : NULL);
    rj_json_int(out, "done", job->done);
    rj_json_int(out, "total", job->total);
    rj_json_int(out, "changed", job->changed);
    rj_json_int(out, "skipped", job->skipped);
    if (job->game[0]) {
        rj_json_text(out, "game", job->game);
        rj_json_text(out, "runs", job->choice[0] ? job->choice : NULL);
        rj_json_int(out, "moved", job->moved);
        rj_json_int(out, "unmoved", job->unmoved);
    }
}

/* `db` is NULL for a job that has only just begun. */
static void begin_job(const rj_app *app, rj_db *db, rj_buffer *out, const rj_reverification *job)
{
    rj_json_object(out, NULL);
    write_summary(app, out, job);
    if (job->game[0]) {
        rj_json_array(out, "unmoved_boards");
        if (db)
            rj_store_each_unmoved_board(db, job->number, write_unmoved, out);
        rj_json_end_array(out);
    }
    rj_json_array(out, "changes");
}

static void end_job(const rj_app *app, rj_buffer *out, int64_t next)
{
    rj_json_end_array(out);
    rj_api_write_id(app, out, "next", RJ_ID_RUN, next);
    rj_json_end_object(out);
}

/* Reads the fields that both kinds have, and begins the job. */
static rj_status start(rj_app *app, const rj_request *request, const json_t *document,
                       rj_reverification *job, rj_reply *reply)
{
    rj_error *error = &reply->error;
    char shown[RJ_MAX_ID + 1] = "", location[64];

    rj_status status = rj_field_text(document, "board", job->board, sizeof job->board, error);
    if (status == RJ_OK && !job->board[0] && !job->game[0])
        status = rj_fail(error, RJ_INVALID_REQUEST, "board: name the board to play again");
    if (status == RJ_OK)
        status = rj_field_text(document, "version", job->version, sizeof job->version, error);
    if (status == RJ_OK)
        status = rj_field_text(document, "preview", shown, sizeof shown, error);
    if (status == RJ_OK && shown[0])
        status = rj_api_read_id(app, RJ_ID_REVERIFY, shown, &job->preview, error);
    if (status == RJ_OK)
        status = rj_reverify_start(app->runs, job, RJ_DEED(request, NULL), error);
    if (status == RJ_OK) {
        snprintf(location, sizeof location, "/v1/admin/reverify/%s",
                 rj_id_write(app->secret, RJ_ID_REVERIFY, job->number).text);
        rj_reply_header(reply, "Location", location);
        reply->status = 202;
        begin_job(app, NULL, &reply->body, job);
        end_job(app, &reply->body, 0);
    }
    return status;
}

/* POST /v1/admin/reverify */
rj_status rj_api_start_reverify(rj_app *app, const rj_request *request, rj_reply *reply)
{
    json_t *document = NULL;
    rj_reverification job = {0};

    rj_status status = rj_request_document(request, &document, &reply->error);
    if (status == RJ_OK)
        status = rj_field_bool(document, "apply", &job.applies, &reply->error);
    if (status == RJ_OK)
        status = start(app, request, document, &job, reply);
    json_decref(document);
    return status;
}

/* POST /v1/admin/releases */
rj_status rj_api_start_release(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    json_t *document = NULL;
    rj_reverification job = {0};
    int choice = RJ_RUNS_RESCORE;

    rj_status status = rj_request_document(request, &document, error);
    if (status == RJ_OK)
        status = rj_field_text(document, "game", job.game, sizeof job.game, error);
    if (status == RJ_OK && !job.game[0])
        status = rj_fail(error, RJ_INVALID_REQUEST, "game: name the game whose boards are to move");
    if (status == RJ_OK)
        status = rj_field_choice(document, "runs", rj_runs_choices, RJ_RUNS_CHOICE_COUNT, &choice,
                                 error);
    job.applies = rj_field(document, "runs") != NULL;
    if (job.applies)
        rj_text_copy(job.choice, sizeof job.choice, rj_runs_choices[choice]);
    if (status == RJ_OK)
        status = start(app, request, document, &job, reply);
    json_decref(document);
    return status;
}

typedef struct {
    const rj_app *app;
    rj_buffer *out;
    int64_t job;
    int64_t room, last;
    bool more;
} paging;

static void write_change(int64_t run, const char *change, const char *name, void *context)
{
    paging *page = context;
    page->more = page->room-- == 0;
    if (!page->more) {
        /* The stored change holds no name, which an erasure would have to find. */
        rj_json_object(page->out, NULL);
        rj_json_text(page->out, "name", name[0] ? name : NULL);
        rj_buffer_add_byte(page->out, ',');
        rj_buffer_add_text(page->out, change + strspn(change, "{"));
        page->last = run;
    }
}

static rj_status write_job(rj_db *db, void *context, rj_error *error)
{
    paging *page = context;
    rj_reverification job;
    if (!rj_store_load_reverification(db, page->job, &job))
        return rj_fail(error, RJ_NOT_FOUND, "there is no such job");
    begin_job(page->app, db, page->out, &job);
    rj_store_each_run_change(db, page->job, page->last, page->room + 1, write_change, page);
    end_job(page->app, page->out, page->more ? page->last : 0);
    return RJ_OK;
}

/* GET /v1/admin/reverify/{job} */
rj_status rj_api_get_reverify(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    paging page = {.app = app, .out = &reply->body};
    rj_status status = rj_api_read_id(app, RJ_ID_REVERIFY, request->params[0], &page.job, error);
    if (status == RJ_OK)
        status = rj_api_read_paging(app, request, RJ_ID_RUN, &page.room, &page.last, error);
    if (!rj_request_query(request, "limit"))
        page.room = RJ_MAX_LIST; /* whoever is about to apply them should see them all */
    return status == RJ_OK ? rj_store_read(app->store, write_job, &page, error) : status;
}

static rj_status write_jobs(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    const paging *page = context;
    int64_t jobs[RJ_MAX_LIST + 1]; /* one more tells that there is a next page */
    size_t room = (size_t)page->room;
    size_t count =
        rj_store_list_reverifications(db, page->last ? page->last : INT64_MAX, jobs, room + 1);
    rj_json_object(page->out, NULL);
    rj_json_array(page->out, "jobs");
    rj_reverification job;
    for (size_t i = 0; i < count && i < room && rj_store_load_reverification(db, jobs[i], &job);
         i++) {
        rj_json_object(page->out, NULL);
        write_summary(page->app, page->out, &job);
        rj_json_end_object(page->out);
    }
    rj_json_end_array(page->out);
    rj_api_write_id(page->app, page->out, "next", RJ_ID_REVERIFY,
                    count > room ? jobs[room - 1] : 0);
    rj_json_end_object(page->out);
    return RJ_OK;
}

/* GET /v1/admin/reverify */
rj_status rj_api_list_jobs(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    paging page = {.app = app, .out = &reply->body};
    rj_status status =
        rj_api_read_paging(app, request, RJ_ID_REVERIFY, &page.room, &page.last, error);
    return status == RJ_OK ? rj_store_read(app->store, write_jobs, &page, error) : status;
}
