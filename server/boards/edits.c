#include "server/boards/edits.h"

#include "server/boards/levels.h"
#include "server/boards/memory.h"
#include "server/formats/document.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    CHORE_WAIT = 5000 /* milliseconds that a request helps with the rows; then it is answered */
};

rj_board_tag rj_board_tag_of(const rj_board *board)
{
    rj_board_tag tag;
    snprintf(tag.text, sizeof tag.text, "%" PRIx64 "-%" PRIx64 "-", (uint64_t)board->number,
             (uint64_t)board->revision);
    return tag;
}

/* ---- Storing ---- */

rj_status rj_board_store(rj_db *db, const rj_board *board, rj_change_kind kind, const rj_deed *deed,
                         rj_error *error)
{
    rj_buffer text = {0};
    rj_board_write_stored(board, &text);
    rj_status status = rj_buffer_status(&text, error);
    /* Stored settings that cannot be read would stop every node, at every start. */
    if (status == RJ_OK)
        status = rj_board_read_stored(text.data, board->id, &(rj_board){0}, error);
    if (status == RJ_OK) {
        rj_store_save_board(db,
                            &(rj_board_row){board->number, board->revision, board->id, text.data});
        rj_store_add_change(db, &(rj_change){.kind = kind, .board = board->number});
    }
    if (status == RJ_OK && deed)
        rj_store_add_event(db, &(rj_event){.at = deed->now,
                                           .actor = deed->actor,
                                           .action = "board_saved",
                                           .board = board->id,
                                           .details = text.data});
    rj_buffer_free(&text);
    return status;
}

rj_status rj_board_add(rj_db *db, rj_board *board, const rj_deed *deed, rj_error *error)
{
    if (rj_store_count_boards(db) >= RJ_MAX_BOARDS)
        return rj_fail(error, RJ_CONFLICT, "there are %d boards already, which is the most",
                       RJ_MAX_BOARDS);
    board->number = rj_number_next(deed->now);
    board->revision = 1;
    return rj_board_store(db, board, RJ_CHANGE_SETTINGS, deed, error);
}

static bool ranks_differ(const rj_board *before, const rj_board *after)
{
    return !rj_metric_equal(&before->metric, &after->metric) ||
           !rj_metric_equal(&before->tiebreak, &after->tiebreak) ||
           before->outcomes != after->outcomes || strcmp(before->unranked, after->unranked) != 0;
}

static rj_status replace(rj_db *db, const rj_board *before, rj_board *board, bool new_rules,
                         const rj_deed *deed, rj_error *error)
{
    board->number = before->number;
    board->revision = before->revision + 1;
    bool new_periods = !new_rules && rj_periods_carry_on(before, board, deed->now);
    bool rank_again = new_rules || ranks_differ(before, board);
    bool reload = rank_again || new_periods || board->overall.by != RJ_NOT_OVERALL;
    rj_status status =
        rj_board_store(db, board, reload ? RJ_CHANGE_RANKING : RJ_CHANGE_SETTINGS, deed, error);
    if (status == RJ_OK && rank_again)
        status = rj_chore_start(db, RJ_CHORE_RANK_BOARD, board->number, INT64_MAX, error);
    /* Tickets bind seeds and periods of the old rules. */
    if (status == RJ_OK && new_rules)
        status = rj_chore_start(db, RJ_CHORE_DROP_TICKETS, board->number,
                                rj_store_last_board_ticket(db, board->number) + 1, error);
    return status;
}

rj_status rj_board_replace(rj_db *db, const rj_board *before, rj_board *board, const rj_deed *deed,
                           rj_error *error)
{
    return replace(db, before, board, false, deed, error);
}

/* ---- An admin's edit of one board ---- */

typedef struct {
    rj_games *games;
    const rj_board_edit *edit;
    const char *id; /* of the board in hand */
    rj_board before, board;
    bool new_rules; /* no run or ticket from before would fit them */
    rj_edit_result *result;
    rj_buffer levels; /* their ids, as an array of rj_level_id */
    size_t next;      /* in those, in bytes */
} editing;

static rj_status check_conditions(const editing *work, rj_error *error)
{
    const rj_board_edit *edit = work->edit;
    bool exists = work->before.number != 0;
    if (edit->partial && !exists)
        return rj_fail(error, RJ_NOT_FOUND, "there is no board \"%s\"", work->id);
    if (edit->only_new && exists)
        return rj_fail(error, RJ_CHANGED_SINCE, "there is a board \"%s\" already", work->id);
    if (edit->if_match &&
        !(exists && (strcmp(edit->if_match, "*") == 0 ||
                     strstr(edit->if_match, rj_board_tag_of(&work->before).text))))
        return rj_fail(error, RJ_CHANGED_SINCE,
                       "board \"%s\" has been changed or deleted since it was read: read it again",
                       work->id);
    return RJ_OK;
}

static rj_status check_runs(rj_db *db, editing *work, rj_error *error)
{
    const rj_board *before = &work->before, *board = &work->board;
    const char *breaking = rj_board_breaking_change(before, board, work->games);
    if (!rj_store_board_has_runs(db, before->number)) {
        work->new_rules =
            breaking || before->reset != board->reset ||
            (board->reset != RJ_RESET_NEVER && strcmp(before->zone, board->zone) != 0);
        return RJ_OK;
    }
    if (breaking)
        return rj_fail(error, RJ_BOARD_IN_USE,
                       "%s: board \"%s\" has runs that another value would make incomparable; "
                       "make a new board, or delete this one first",
                       breaking, board->id);
    if (work->edit->partial && !rj_field(work->edit->settings, "versions") &&
        !rj_board_takes_version(before, board->default_version))
        return rj_fail(
            error, RJ_BOARD_IN_USE,
            "default_version: board \"%s\" has runs that may be on another scale than "
            "those of %s; release that version, or name it in `versions` to rank them together",
            board->id, board->default_version);
    return RJ_OK;
}

/* Finds what the edit makes of the board in hand, and writes nothing. */
static rj_status prepare(rj_db *db, editing *work, rj_error *error)
{
    const rj_board_edit *edit = work->edit;
    int64_t number = rj_store_board_number(db, work->id);
    work->before.number = 0;
    work->new_rules = false;
    rj_status status = number ? rj_board_load(db, number, &work->before, error) : RJ_OK;
    if (status == RJ_OK)
        status = check_conditions(work, error);
    if (status == RJ_OK && edit->partial)
        status = rj_board_patch(edit->settings, work->games, &work->before, &work->board, error);
    else if (status == RJ_OK)
        status = rj_board_read(edit->settings, work->id, work->games, number ? &work->before : NULL,
                               &work->board, error);
    return status == RJ_OK && number ? check_runs(db, work, error) : status;
}

static bool lowers_keep(const editing *work)
{
    int64_t before = work->before.keep, after = work->board.keep;
    return work->before.number != 0 && after != 0 && (before == 0 || after < before);
}

/* Read work, because counting takes longer the more runs there are. */
static rj_status rehearse(rj_db *db, void *context, rj_error *error)
{
    editing *work = context;
    rj_status status = prepare(db, work, error);
    if (status == RJ_OK && !work->edit->delete_runs && lowers_keep(work))
        work->result->doomed_runs += rj_store_count_runs_beyond(
            db, work->before.number, work->board.unranked, work->board.keep);
    return status;
}

static rj_status refuse_deleting(const editing *work, rj_error *error)
{
    int64_t runs = work->result->doomed_runs;
    if (runs == 0)
        return RJ_OK;
    return rj_fail(error, RJ_WOULD_DELETE,
                   "keep: %" PRId64 " would delete %" PRId64
                   " run%s for good. Nothing has changed; "
                   "to go ahead, add --delete-runs, or ?delete_runs=true",
                   work->board.keep, runs, runs == 1 ? "" : "s");
}

static rj_status store_prepared(rj_db *db, editing *work, rj_error *error)
{
    const rj_deed *deed = work->edit->deed;
    if (work->before.number == 0)
        return rj_board_add(db, &work->board, deed, error);
    rj_status status = replace(db, &work->before, &work->board, work->new_rules, deed, error);
    if (status == RJ_OK && work->edit->delete_runs && work->board.keep != 0)
        status = rj_chore_start(db, RJ_CHORE_TRIM_BOARD, work->board.number, INT64_MAX, error);
    return status;
}

static rj_status save_board(rj_db *db, void *context, rj_error *error)
{
    rj_status status = prepare(db, context, error);
    return status == RJ_OK ? store_prepared(db, context, error) : status;
}

rj_status rj_boards_save(rj_boards *boards, const rj_board_edit *edit, rj_board *board,
                         rj_edit_result *result, rj_error *error)
{
    editing work = {.games = boards->games, .edit = edit, .id = edit->id, .result = result};
    *result = (rj_edit_result){.boards = 1};
    rj_status status = rj_board_check_id(edit->id, error);
    if (status == RJ_OK && rj_field(edit->settings, "each"))
        status = rj_fail(error, RJ_INVALID_REQUEST,
                         "each: use `admin put-levels`, or PUT /v1/admin/levels/%s", edit->id);
    if (status == RJ_OK && !edit->delete_runs)
        status = rj_store_read(boards->store, rehearse, &work, error);
    if (status == RJ_OK)
        status = refuse_deleting(&work, error);
    if (status == RJ_OK)
        status = rj_store_write(boards->store, save_board, &work, error);
    if (status != RJ_OK)
        return status;

    result->created = work.before.number == 0;
    if (!result->created)
        rj_chore_finish(boards->store, RJ_CHORE_RANK_BOARD, work.board.number, CHORE_WAIT);
    if (edit->delete_runs)
        rj_chore_finish(boards->store, RJ_CHORE_TRIM_BOARD, work.board.number, CHORE_WAIT);
    /* Memory adds what an overall board has from its levels. */
    if (work.board.overall.by == RJ_NOT_OVERALL || !rj_boards_peek(boards, edit->id, board))
        *board = work.board;
    return RJ_OK;
}

/* ---- Deleting ---- */

static rj_status delete_board(rj_db *db, void *context, rj_error *error)
{
    editing *work = context;
    const rj_deed *deed = work->edit->deed;
    int64_t number = work->before.number = rj_store_board_number(db, work->id);
    if (number == 0)
        return rj_fail(error, RJ_NOT_FOUND, "there is no board \"%s\"", work->id);
    rj_store_mark_board_deleted(db, number);
    rj_store_add_change(db, &(rj_change){.kind = RJ_CHANGE_RANKING, .board = number});
    rj_store_add_event(db, &(rj_event){.at = deed->now,
                                       .actor = deed->actor,
                                       .action = "board_deleted",
                                       .board = work->id});
    rj_store_delete_chore(db, RJ_CHORE_RANK_BOARD, number);
    return rj_chore_start(db, RJ_CHORE_DELETE_BOARD, number, INT64_MAX, error);
}

rj_status rj_boards_delete(rj_boards *boards, const char *id, const rj_deed *deed, rj_error *error)
{
    if (rj_board_check_id(id, error) != RJ_OK)
        return RJ_NOT_FOUND;
    editing work = {.edit = &(rj_board_edit){.deed = deed}, .id = id};
    rj_status status = rj_store_write(boards->store, delete_board, &work, error);
    if (status == RJ_OK)
        rj_chore_finish(boards->store, RJ_CHORE_DELETE_BOARD, work.before.number, CHORE_WAIT);
    return status;
}

/* ---- All the levels of an id ---- */

static bool collect_id(const rj_board *board, void *ids)
{
    rj_level_id id = {0};
    rj_text_copy(id.text, sizeof id.text, board->id);
    rj_buffer_add(ids, &id, sizeof id);
    return true;
}

static rj_status find_levels(rj_boards *boards, editing *work, rj_error *error)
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

static rj_status rehearse_levels(rj_db *db, void *context, rj_error *error)
{
    editing *work = context;
    rj_status status = RJ_OK;
    for (size_t at = 0; status == RJ_OK && at < work->levels.size; at += sizeof(rj_level_id)) {
        work->id = work->levels.data + at;
        status = rehearse(db, work, error);
    }
    return status;
}

static rj_status change_level(rj_db *db, editing *work, rj_error *error)
{
    if (!work->edit->settings)
        return delete_board(db, work, error);
    rj_status status = prepare(db, work, error);
    const char *title = json_string_value(rj_field(work->edit->settings, "title"));
    if (status == RJ_OK && title)
        rj_level_set_title(&work->board, work->edit->id, title);
    return status == RJ_OK ? store_prepared(db, work, error) : status;
}

static rj_status change_some_levels(rj_db *db, void *context, rj_error *error)
{
    editing *work = context;
    rj_status status;
    do {
        work->id = work->levels.data + work->next;
        work->next += sizeof(rj_level_id);
        status = change_level(db, work, error);
        if (status == RJ_NOT_FOUND) /* it was deleted meanwhile */
            status = RJ_OK;
    } while (status == RJ_OK && work->next < work->levels.size && rj_db_time_left(db));
    return status;
}

/* An edit without settings deletes them. */
static rj_status change_levels(rj_boards *boards, editing *work, rj_error *error)
{
    rj_status status = find_levels(boards, work, error);
    if (status == RJ_OK && work->edit->settings)
        status = rj_store_read(boards->store, rehearse_levels, work, error);
    if (status == RJ_OK)
        status = refuse_deleting(work, error);
    while (status == RJ_OK && work->next < work->levels.size)
        status = rj_store_write(boards->store, change_some_levels, work, error);
    rj_buffer_free(&work->levels);
    return status;
}

static rj_status plan_levels(rj_db *db, void *context, rj_error *error)
{
    const editing *work = context;
    const rj_board_edit *edit = work->edit;
    rj_level_plan plan;
    rj_status status = rj_levels_read(edit->settings, edit->id, work->games, NULL, &plan, error);
    if (status == RJ_OK)
        status = rj_levels_plan(db, &plan, edit->deed->actor, edit->deed->now, error);
    work->result->boards = plan.last - plan.next + 1;
    rj_buffer_free(&plan.settings);
    return status;
}

rj_status rj_boards_save_levels(rj_boards *boards, const rj_board_edit *edit,
                                rj_edit_result *result, rj_error *error)
{
    editing work = {.games = boards->games, .edit = edit, .result = result};
    *result = (rj_edit_result){0};
    if (edit->partial &&
        (json_object_get(edit->settings, "start") || json_object_get(edit->settings, "overall")))
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "`start` and `overall` cannot be set on all levels at once");
    if (edit->partial)
        return change_levels(boards, &work, error);
    rj_status status = rj_store_write(boards->store, plan_levels, &work, error);
    if (status == RJ_OK)
        rj_levels_finish(boards->store);
    return status;
}

rj_status rj_boards_delete_levels(rj_boards *boards, const char *id, const rj_deed *deed,
                                  rj_error *error)
{
    rj_board_edit edit = {.id = id, .deed = deed};
    rj_edit_result result = {0};
    editing work = {.edit = &edit, .result = &result};
    return change_levels(boards, &work, error);
}
