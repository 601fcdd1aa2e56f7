/* Rejections by version, and by where the hashes diverge. Many players who diverge at the same
 * frame have met a fault in the game; a cheat diverges alone. Beside them, the uploads that
 * were refused before they were played. */
#include "server/api/api.h"
#include "server/base/json_writer.h"
#include "server/runs/refusals.h"
#include "server/store/refusals.h"
#include "server/store/run_search.h"

#include <string.h>

/* The runs of one board and version, by code. */
typedef struct {
    int64_t board;
    char version[RJ_MAX_ID + 1];
    int64_t codes[RJ_STATUS_COUNT];
} group;

typedef struct {
    int64_t board;    /* 0: all */
    rj_buffer groups; /* used as a growing array */
    rj_buffer *out;
} report;

static group *group_at(const report *work, size_t index)
{
    bool there = index < work->groups.size / sizeof(group);
    return there ? (group *)(void *)work->groups.data + index : NULL;
}

/* Tallies come in order, so each belongs to the last group or begins a new one. */
static void add_tally(const rj_run_tally *tally, void *context)
{
    report *work = context;
    size_t count = work->groups.size / sizeof(group);
    group *last = count > 0 ? group_at(work, count - 1) : NULL;
    if (!last || last->board != tally->board || strcmp(last->version, tally->version) != 0) {
        group added = {.board = tally->board};
        rj_text_copy(added.version, sizeof added.version, tally->version);
        rj_buffer_add(&work->groups, &added, sizeof added);
        last = group_at(work, count);
    }
    if (last)
        last->codes[tally->code] += tally->runs;
}

static void write_divergences(rj_db *db, const group *each, rj_buffer *out)
{
    rj_divergence_tally places[RJ_MAX_DIVERGENCES];
    size_t count = rj_store_list_divergences(db, each->board, each->version, places);
    for (size_t i = 0; i < count; i++) {
        rj_json_object(out, NULL);
        rj_json_int(out, "after", places[i].diverged.after);
        rj_json_int(out, "by", places[i].diverged.by);
        rj_json_int(out, "runs", places[i].runs);
        rj_json_int(out, "players", places[i].players);
        rj_json_end_object(out);
    }
}

static void write_group(rj_db *db, const rj_board *board, const group *each, rj_buffer *out)
{
    int64_t refused = 0;
    rj_json_object(out, NULL);
    rj_json_text(out, "board", board->id);
    rj_json_text(out, "game", board->game);
    rj_json_text(out, "version", each->version);
    rj_json_object(out, "codes");
    for (rj_status code = RJ_OK + 1; code < RJ_STATUS_COUNT; code++) {
        refused += each->codes[code];
        if (each->codes[code] > 0)
            rj_json_int(out, rj_status_code(code), each->codes[code]);
    }
    rj_json_end_object(out);
    rj_json_int(out, "runs", refused + each->codes[RJ_OK]);
    rj_json_int(out, "rejected", refused - each->codes[RJ_VERIFIER_FAILED]);
    rj_json_array(out, "frames");
    if (refused > 0)
        write_divergences(db, each, out);
    rj_json_end_array(out);
    rj_json_end_object(out);
}

static void write_refusal(const rj_refusal_tally *tally, const char *board, void *out)
{
    rj_json_object(out, NULL);
    rj_json_text(out, "board", board);
    rj_json_text(out, "version", tally->version[0] ? tally->version : NULL);
    rj_json_text(out, "code", rj_status_code(tally->code));
    rj_json_int(out, "uploads", tally->uploads);
    rj_json_time(out, "first_at", tally->first_at);
    rj_json_time(out, "last_at", tally->last_at);
    rj_json_text(out, "detail", tally->why.detail);
    rj_json_end_object(out);
}

static rj_status write_report(rj_db *db, void *context, rj_error *error)
{
    report *work = context;
    rj_board board = {0};
    rj_store_each_tally(db, work->board, add_tally, work);

    rj_status status = rj_buffer_status(&work->groups, error);
    rj_json_object(work->out, NULL);
    rj_json_array(work->out, "versions");
    for (size_t index = 0; status == RJ_OK && group_at(work, index); index++) {
        const group *each = group_at(work, index);
        status = rj_board_load(db, each->board, &board, error);
        if (status == RJ_OK)
            write_group(db, &board, each, work->out);
        else if (status == RJ_NOT_FOUND) /* the board is being deleted */
            status = RJ_OK;
    }
    rj_json_end_array(work->out);
    rj_json_array(work->out, "refusals");
    rj_store_each_refusal(db, work->board, rj_refusals_kept_since(), write_refusal, work->out);
    rj_json_end_array(work->out);
    rj_json_end_object(work->out);
    return status;
}

/* GET /v1/admin/rejections */
rj_status rj_api_rejections(rj_app *app, const rj_request *request, rj_reply *reply)
{
    report work = {.out = &reply->body};
    rj_status status = rj_api_read_board_filter(app, request, &work.board, &reply->error);
    if (status == RJ_OK) {
        rj_refusals_save(app->runs);
        status = rj_store_read(app->store, write_report, &work, &reply->error);
    }
    rj_buffer_free(&work.groups);
    return status;
}
