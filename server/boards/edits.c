#include "server/boards/edits.h"

#include "server/boards/memory.h"
#include "server/formats/document.h"
#include "server/store/boards.h"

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

/* A frozen board takes up its versions when it thaws. */
static bool ranks_differ(const rj_board *before, const rj_board *after)
{
    return !rj_metric_equal(&before->metric, &after->metric) ||
           !rj_metric_equal(&before->tiebreak, &after->tiebreak) ||
           before->outcomes != after->outcomes ||
           (!after->frozen_by && strcmp(before->unranked, after->unranked) != 0);
}

static rj_status replace(rj_db *db, const rj_board *before, rj_board *board, bool new_rules,
                         const rj_deed *deed, rj_error *error)
{
    board->number = before->number;
    board->revision = before->revision + 1;
    bool new_periods = !new_rules && rj_periods_carry_on(before, board, deed->now);
    bool rank_again = new_rules || ranks_differ(before, board);
    bool reload = rank_again || new_periods || before->frozen_by != board->frozen_by ||
                  board->overall.by != RJ_NOT_OVERALL;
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
    rj_board before, board;
    bool new_rules; /* no run or ticket from before would fit them */
    rj_edit_result *result;
} editing;

static rj_status check_conditions(const editing *work, rj_error *error)
{
    const rj_board_edit *edit = work->edit;
    bool exists = work->before.number != 0;
    if (edit->partial && !exists)
        return rj_fail(error, RJ_NOT_FOUND, "there is no board \"%s\"", edit->id);
    if (edit->only_new && exists)
        return rj_fail(error, RJ_CHANGED_SINCE, "there is a board \"%s\" already", edit->id);
    if (edit->if_match &&
        !(exists && (strcmp(edit->if_match, "*") == 0 ||
                     strstr(edit->if_match, rj_board_tag_of(&work->before).text))))
        return rj_fail(error, RJ_CHANGED_SINCE,
                       "board \"%s\" has been changed or deleted since it was read: read it again",
                       edit->id);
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

/* Finds what the edit makes of the board, and writes nothing. */
static rj_status prepare(rj_db *db, editing *work, rj_error *error)
{
    const rj_board_edit *edit = work->edit;
    int64_t number = rj_store_board_number(db, edit->id);
    work->before.number = 0;
    work->new_rules = false;
    rj_status status = number ? rj_board_load(db, number, &work->before, error) : RJ_OK;
    if (status == RJ_OK)
        status = check_conditions(work, error);
    if (status == RJ_OK && edit->partial)
        status = rj_board_patch(edit->settings, work->games, &work->before, &work->board, error);
    else if (status == RJ_OK)
        status = rj_board_read(edit->settings, edit->id, work->games, number ? &work->before : NULL,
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

rj_status rj_edit_rehearse(rj_db *db, rj_games *games, const rj_board_edit *edit,
                           rj_edit_result *result, rj_error *error)
{
    return rehearse(db, &(editing){.games = games, .edit = edit, .result = result}, error);
}

rj_status rj_edit_refuse_deleting(const rj_edit_result *result, rj_error *error)
{
    int64_t runs = result->doomed_runs;
    if (runs == 0)
        return RJ_OK;
    return rj_fail(error, RJ_WOULD_DELETE,
                   "keep: that would delete %" PRId64 " run%s for good. Nothing has changed; "
                   "to go ahead, add --delete-runs, or ?delete_runs=true",
                   runs, runs == 1 ? "" : "s");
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

rj_status rj_edit_apply(rj_db *db, rj_games *games, const rj_board_edit *edit, rj_error *error)
{
    return save_board(db, &(editing){.games = games, .edit = edit}, error);
}

rj_status rj_boards_save(rj_boards *boards, const rj_board_edit *edit, rj_board *board,
                         rj_edit_result *result, rj_error *error)
{
    editing work = {.games = boards->games, .edit = edit, .result = result};
    *result = (rj_edit_result){.boards = 1};
    rj_status status = rj_board_check_id(edit->id, error);
    if (status == RJ_OK && rj_field(edit->settings, "each"))
        status = rj_fail(error, RJ_INVALID_REQUEST,
                         "each: use `admin put-levels`, or PUT /v1/admin/levels/%s", edit->id);
    if (status == RJ_OK && !edit->delete_runs)
        status = rj_store_read(boards->store, rehearse, &work, error);
    if (status == RJ_OK)
        status = rj_edit_refuse_deleting(result, error);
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

rj_status rj_board_delete(rj_db *db, int64_t number, const char *id, const rj_deed *deed,
                          rj_error *error)
{
    rj_store_mark_board_deleted(db, number);
    rj_store_add_change(db, &(rj_change){.kind = RJ_CHANGE_RANKING, .board = number});
    rj_store_add_event(
        db,
        &(rj_event){.at = deed->now, .actor = deed->actor, .action = "board_deleted", .board = id});
    rj_store_delete_chore(db, RJ_CHORE_RANK_BOARD, number);
    return rj_chore_start(db, RJ_CHORE_DELETE_BOARD, number, INT64_MAX, error);
}

typedef struct {
    const char *id;
    const rj_deed *deed;
    int64_t number;
} deleting;

static rj_status delete_named(rj_db *db, void *context, rj_error *error)
{
    deleting *work = context;
    if (!(work->number = rj_store_board_number(db, work->id)))
        return rj_fail(error, RJ_NOT_FOUND, "there is no board \"%s\"", work->id);
    return rj_board_delete(db, work->number, work->id, work->deed, error);
}

rj_status rj_boards_delete(rj_boards *boards, const char *id, const rj_deed *deed, rj_error *error)
{
    if (rj_board_check_id(id, error) != RJ_OK)
        return RJ_NOT_FOUND;
    deleting work = {.id = id, .deed = deed};
    rj_status status = rj_store_write(boards->store, delete_named, &work, error);
    if (status == RJ_OK)
        rj_chore_finish(boards->store, RJ_CHORE_DELETE_BOARD, work.number, CHORE_WAIT);
    return status;
}
