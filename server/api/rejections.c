/* Rejections by version, and by where the hashes diverge. Many players who diverge at the same
 * frame have met a fault in the game; a cheat diverges alone. */
#include "server/api/api.h"
#include "server/base/json_writer.h"
#include "server/store/run_search.h"

#include <string.h>

typedef struct {
    int64_t board;
    char version[RJ_MAX_ID + 1];
    int64_t codes[RJ_STATUS_COUNT];
    rj_buffer frames; /* the members of a JSON array */
    int places;
} group;

typedef struct {
    int64_t board;
    rj_buffer groups, *out;
} report;

static group *group_at(const report *work, size_t index)
{
    bool there = index < work->groups.size / sizeof(group);
    return there ? (group *)(void *)work->groups.data + index : NULL;
}

static group *group_of(report *work, const rj_run_tally *tally)
{
    size_t index = 0;
    for (group *each; (each = group_at(work, index)); index++)
        if (each->board == tally->board && strcmp(each->version, tally->version) == 0)
            return each;
    group added = {.board = tally->board};
    rj_text_copy(added.version, sizeof added.version, tally->version);
    rj_buffer_add(&work->groups, &added, sizeof added);
    return group_at(work, index);
}

static void add_code(const rj_run_tally *tally, void *context)
{
    group *found = group_of(context, tally);
    if (found)
        found->codes[tally->code] += tally->runs;
}

static void add_divergence(const rj_run_tally *tally, void *context)
{
    group *found = group_of(context, tally);
    if (!found || found->places == RJ_MAX_DIVERGENCES)
        return;
    found->places++;
    rj_json_object(&found->frames, NULL);
    rj_json_int(&found->frames, "after", tally->diverged.after);
    rj_json_int(&found->frames, "by", tally->diverged.by);
    rj_json_int(&found->frames, "runs", tally->runs);
    rj_json_int(&found->frames, "players", tally->players);
    rj_json_end_object(&found->frames);
}

static void write_group(rj_buffer *out, const rj_board *board, const group *each)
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
    rj_buffer_add_text(out, rj_buffer_text(&each->frames));
    out->failed |= each->frames.failed;
    rj_json_end_array(out);
    rj_json_end_object(out);
}

static rj_status write_report(rj_db *db, void *context, rj_error *error)
{
    report *work = context;
    rj_store_tally_codes(db, work->board, add_code, work);
    rj_store_tally_divergences(db, work->board, add_divergence, work);

    rj_status status = rj_buffer_status(&work->groups, error);
    rj_json_object(work->out, NULL);
    rj_json_array(work->out, "versions");
    for (size_t index = 0; group_at(work, index); index++) {
        group *each = group_at(work, index);
        rj_board board = {0};
        if (status == RJ_OK)
            status = rj_board_load(db, each->board, &board, error);
        if (status == RJ_OK)
            write_group(work->out, &board, each);
        rj_buffer_free(&each->frames);
    }
    rj_json_end_array(work->out);
    rj_json_end_object(work->out);
    return status;
}

/* GET /v1/admin/rejections */
rj_status rj_api_rejections(rj_app *app, const rj_request *request, rj_reply *reply)
{
    report work = {.out = &reply->body};
    rj_status status = rj_api_read_board_filter(app, request, &work.board, &reply->error);
    if (status == RJ_OK)
        status = rj_store_read(app->store, write_report, &work, &reply->error);
    rj_buffer_free(&work.groups);
    return status;
}
