/* Changing all the levels of an id. The request is checked and stored as a plan, which a chore then
 * carries out in batches, on any node and also after a crash. */
#include "server/boards/level_edits.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/boards/levels.h"
#include "server/boards/memory.h"
#include "server/formats/document.h"

#include <stdlib.h>
#include <string.h>

/* Makes the edit of one level from that of them all. False when out of memory. Always release its
 * settings. */
static bool edit_of_level(const rj_board_edit *all, const char *level, rj_board_edit *edit)
{
    const char *title = json_string_value(rj_field(all->settings, "title"));
    json_t *settings = json_copy((json_t *)all->settings);
    *edit = *all;
    edit->id = level;
    edit->settings = settings;
    return settings &&
           (!title ||
            json_object_set_new(settings, "title",
                                json_string(rj_level_title(level, all->id, title).text)) == 0);
}

/* ---- The request ---- */

typedef struct {
    rj_games *games;
    const rj_board_edit *edit; /* without settings, it deletes the levels */
    rj_edit_result *result;
    rj_buffer levels; /* an array of rj_level_id */
} request;

static bool collect_id(const rj_board *board, void *ids)
{
    rj_level_id id = {0};
    rj_text_copy(id.text, sizeof id.text, board->id);
    rj_buffer_add(ids, &id, sizeof id);
    return true;
}

static rj_status find_levels(rj_boards *boards, request *work, rj_error *error)
{
    const char *id = work->edit->id;
    rj_status status = rj_boards_catch_up(boards, error);
    if (status != RJ_OK)
        return status;
    rj_boards_list(boards, &(rj_board_filter){.levels = id}, collect_id, &work->levels);
    work->result->boards = (int64_t)(work->levels.size / sizeof(rj_level_id));
    if (work->levels.size == 0 && !work->levels.failed)
        return rj_fail(error, RJ_NOT_FOUND, "there is no board \"%.100s-N\" for any number N", id);
    return rj_buffer_status(&work->levels, error);
}

static rj_status rehearse_all(rj_db *db, void *context, rj_error *error)
{
    const request *work = context;
    rj_status status = RJ_OK;
    for (size_t at = 0; status == RJ_OK && at < work->levels.size; at += sizeof(rj_level_id)) {
        rj_board_edit edit;
        status = edit_of_level(work->edit, work->levels.data + at, &edit)
                     ? rj_edit_rehearse(db, work->games, &edit, work->result, error)
                     : rj_fail_memory(error);
        json_decref((json_t *)edit.settings);
    }
    return status == RJ_OK ? rj_edit_refuse_deleting(work->result, error) : status;
}

static rj_status plan_change(rj_db *db, void *context, rj_error *error)
{
    const rj_board_edit *edit = ((const request *)context)->edit;
    rj_level_plan plan = {.action = edit->settings ? RJ_PLAN_EDIT : RJ_PLAN_DELETE,
                          .next = 1,
                          .last = INT64_MAX,
                          .delete_runs = edit->delete_runs};
    char *changes = edit->settings ? json_dumps(edit->settings, JSON_COMPACT) : strdup("");
    rj_text_copy(plan.id, sizeof plan.id, edit->id);
    rj_buffer_add_text(&plan.settings, changes ? changes : "");
    rj_status status = changes ? rj_buffer_status(&plan.settings, error) : rj_fail_memory(error);
    if (status == RJ_OK)
        rj_levels_queue(db, &plan, edit->deed);
    free(changes);
    rj_buffer_free(&plan.settings);
    return status;
}

static rj_status change_levels(rj_boards *boards, request *work, rj_error *error)
{
    rj_levels_finish(boards->store,
                     boards->games); /* it is checked against what earlier plans leave */
    rj_status status = find_levels(boards, work, error);
    if (status == RJ_OK && work->edit->settings)
        status = rj_store_read(boards->store, rehearse_all, work, error);
    if (status == RJ_OK)
        status = rj_store_write(boards->store, plan_change, work, error);
    if (status == RJ_OK)
        rj_levels_finish(boards->store, boards->games);
    rj_buffer_free(&work->levels);
    return status;
}

static rj_status plan_levels(rj_db *db, void *context, rj_error *error)
{
    const request *work = context;
    const rj_board_edit *edit = work->edit;
    rj_level_plan plan;
    rj_status status = rj_levels_read(edit->settings, edit->id, work->games, NULL, &plan, error);
    if (status == RJ_OK)
        status = rj_levels_plan(db, &plan, edit->deed, error);
    work->result->boards = plan.last - plan.next + 1;
    rj_buffer_free(&plan.settings);
    return status;
}

rj_status rj_boards_save_levels(rj_boards *boards, const rj_board_edit *edit,
                                rj_edit_result *result, rj_error *error)
{
    request work = {.games = boards->games, .edit = edit, .result = result};
    *result = (rj_edit_result){0};
    if (edit->partial &&
        (json_object_get(edit->settings, "start") || json_object_get(edit->settings, "overall")))
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "`start` and `overall` cannot be set on all levels at once");
    if (edit->partial)
        return change_levels(boards, &work, error);
    rj_status status = rj_store_write(boards->store, plan_levels, &work, error);
    if (status == RJ_OK)
        rj_levels_finish(boards->store, boards->games);
    return status;
}

rj_status rj_boards_delete_levels(rj_boards *boards, const char *id, const rj_deed *deed,
                                  rj_error *error)
{
    rj_board_edit edit = {.id = id, .deed = deed};
    rj_edit_result result = {0};
    return change_levels(boards, &(request){.edit = &edit, .result = &result}, error);
}

/* ---- The batches ---- */

/* Every level took the edit when it was rehearsed. One that has changed since, and refuses it now,
 * must not hold up the others. */
static rj_status edit_level(rj_db *db, rj_games *games, const rj_board_edit *all, const char *level,
                            rj_error *error)
{
    rj_board_edit edit;
    rj_status status = edit_of_level(all, level, &edit) ? rj_edit_apply(db, games, &edit, error)
                                                        : rj_fail_memory(error);
    json_decref((json_t *)edit.settings);
    if (status != RJ_INVALID_REQUEST && status != RJ_BOARD_IN_USE)
        return status;
    rj_log(RJ_LOG_WARN, "the edit of the levels %s leaves out %s: %s", all->id, level,
           error->detail);
    return RJ_OK;
}

/* It goes from the newest board to the oldest, so one that is made meanwhile is left alone. */
rj_status rj_levels_change_some(rj_db *db, rj_games *games, rj_level_plan *plan, rj_error *error)
{
    bool deletes = plan->action == RJ_PLAN_DELETE;
    json_t *changes =
        deletes ? NULL : json_loads(rj_buffer_text(&plan->settings), JSON_ALLOW_NUL, NULL);
    rj_deed deed = {.actor = plan->actor, .now = rj_clock_now()};
    rj_board_edit edit = {.id = plan->id,
                          .settings = changes,
                          .partial = true,
                          .delete_runs = plan->delete_runs,
                          .deed = &deed};
    rj_status status = deletes || changes ? RJ_OK : rj_fail_memory(error);
    do {
        char id[RJ_MAX_ID + 1];
        int64_t number =
            rj_store_newest_board_like(db, rj_levels_prefix(plan->id).text, plan->last, id);
        rj_board board = {0};
        plan->last = number - 1;
        if (status != RJ_OK || number == 0 || !rj_is_level(id, plan->id))
            continue;
        status = rj_board_load(db, number, &board, error);
        if (status == RJ_OK && board.overall.by == RJ_NOT_OVERALL)
            status = deletes ? rj_board_delete(db, number, id, &deed, error)
                             : edit_level(db, games, &edit, id, error);
    } while (status == RJ_OK && plan->last >= plan->next && rj_db_time_left(db));
    json_decref(changes);
    return status;
}
