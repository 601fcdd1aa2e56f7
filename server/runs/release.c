/* The first and the last step of a release. All its boards go over to the version before any runs
 * are played, and those that this freezes thaw only after all of them. So an overall board does not
 * have levels on two scales for as long as the playing takes.
 *
 * Both steps go in batches. Each board changes in one transaction, and one that has changed is left
 * alone. So a job that is taken up after a crash simply goes through them all again. */
#include "server/base/clock.h"
#include "server/boards/levels.h"
#include "server/runs/replaying.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t number;
    char version[RJ_MAX_ID + 1]; /* its default, before the release */
} chosen_board;

typedef struct {
    const rj_reverification *row;
    rj_replaying *job;
    /* Arrays of chosen_board. The overall boards come first, since an archive is named after the
     * version that their levels have until they move. */
    rj_buffer boards, playable;
    size_t next;
    rj_status (*change)(rj_db *db, rj_replaying *job, const chosen_board *chosen, rj_error *error);
} board_changes;

static bool choose(const rj_board *board, void *context)
{
    board_changes *work = context;
    const char *only = work->row->board;
    chosen_board chosen = {.number = board->number};
    memcpy(chosen.version, board->default_version, sizeof chosen.version);
    if (!board->archived && (!only[0] || strcmp(board->id, only) == 0 ||
                             rj_is_level(board->id, only) || strcmp(board->overall.of, only) == 0))
        rj_buffer_add(board->overall.by == RJ_NOT_OVERALL ? &work->playable : &work->boards,
                      &chosen, sizeof chosen);
    return true;
}

static rj_status choose_boards(rj_runs *runs, board_changes *work, rj_error *error)
{
    const rj_reverification *row = work->row;
    rj_status status = rj_boards_catch_up(runs->parts.boards, error);
    if (status != RJ_OK)
        return status;
    rj_boards_list(runs->parts.boards, &(rj_board_filter){.game = row->game}, choose, work);
    bool none = work->playable.size == 0;
    rj_buffer_add(&work->boards, rj_buffer_text(&work->playable), work->playable.size);
    work->boards.failed |= work->playable.failed;
    rj_buffer_free(&work->playable);
    if (none && !work->boards.failed)
        return rj_fail(error, RJ_NOT_FOUND, "%s has no board%s%s that takes runs", row->game,
                       row->board[0] ? " or levels " : "", row->board);
    return rj_buffer_status(&work->boards, error);
}

rj_status rj_release_check(rj_runs *runs, const rj_reverification *row, rj_error *error)
{
    board_changes work = {.row = row};
    rj_status status = choose_boards(runs, &work, error);
    rj_buffer_free(&work.boards);
    return status;
}

rj_status rj_release_replace_earlier(rj_db *db, const rj_reverification *row, rj_error *error)
{
    rj_buffer running = {0};
    rj_store_list_running_reverifications(db, &running);
    rj_status status = rj_buffer_status(&running, error);
    rj_reverification *jobs = (rj_reverification *)running.data;
    for (size_t i = 0; status == RJ_OK && i < running.size / sizeof *jobs; i++) {
        rj_reverification *earlier = &jobs[i];
        if (!earlier->applies || strcmp(earlier->game, row->game) != 0)
            continue;
        if (row->board[0] && strcmp(row->board, earlier->board) != 0)
            status = rj_fail(error, RJ_CONFLICT,
                             "the release of %s %s is still under way: wait for it to end",
                             earlier->game, earlier->version);
        rj_text_copy(earlier->status, sizeof earlier->status, "failed");
        rj_error_set(&earlier->why, "a later release has taken its place");
        rj_store_update_reverification(db, earlier, earlier->holder);
    }
    rj_buffer_free(&running);
    return status;
}

static rj_status move_board(rj_db *db, rj_replaying *job, const chosen_board *chosen,
                            rj_error *error)
{
    rj_reverification *row = &job->row;
    rj_deed deed = {.actor = row->actor, .now = rj_clock_now()};
    rj_board board = {0};
    rj_move move;
    rj_status status = rj_board_load(db, chosen->number, &board, error);
    if (status != RJ_OK || board.archived)
        return status == RJ_NOT_FOUND ? RJ_OK : status;
    if (board.overall.by != RJ_NOT_OVERALL)
        return job->choice == RJ_RUNS_AFRESH && strcmp(chosen->version, row->version) != 0
                   ? rj_move_archive_overall(db, &board, chosen->version, &deed, error)
                   : RJ_OK;

    status = rj_move_prepare(db, job->runs->parts.games, &board, row->version, job->choice, &move,
                             error);
    if (status == RJ_INVALID_REQUEST) {
        if (!row->boards_moved && row->unmoved++ < RJ_MAX_NAMED_BOARDS)
            rj_store_add_unmoved_board(db, row->number, board.id, error->detail);
        return RJ_OK;
    }
    if (status != RJ_OK)
        return status;
    if (job->choice == RJ_RUNS_RESCORE && move.other_runs)
        rj_buffer_add(&job->boards, &board.number, sizeof board.number);
    if (row->boards_moved) /* it is only finding its boards again */
        return RJ_OK;
    row->moved += move.changes;
    return row->applies ? rj_move_apply(db, &board, job->choice, &move, row->number, &deed, error)
                        : RJ_OK;
}

static rj_status thaw_board(rj_db *db, rj_replaying *job, const chosen_board *chosen,
                            rj_error *error)
{
    return rj_board_thaw(db, chosen->number, job->row.number, error);
}

static rj_status change_some(rj_db *db, void *context, rj_error *error)
{
    board_changes *work = context;
    const chosen_board *boards = (const chosen_board *)work->boards.data;
    rj_status status;
    do
        status = work->change(db, work->job, &boards[work->next++], error);
    while (status == RJ_OK && work->next < work->boards.size / sizeof *boards &&
           rj_db_time_left(db));
    return status == RJ_OK ? rj_replaying_save(db, work->job, error) : status;
}

static rj_status change_all(board_changes *work, rj_error *error)
{
    rj_status status = RJ_OK;
    while (status == RJ_OK && work->next < work->boards.size / sizeof(chosen_board)) {
        status = rj_store_write(work->job->runs->parts.store, change_some, work, error);
        if (status == RJ_OK)
            status = rj_replaying_keep_going(work->job, error);
    }
    return status;
}

rj_status rj_release_move_boards(rj_replaying *job, rj_error *error)
{
    board_changes work = {.row = &job->row, .job = job, .change = move_board};
    rj_reverification *row = &job->row;
    /* After a crash, only the boards that really moved will not be counted again. */
    if (!row->boards_moved) {
        row->unmoved = 0;
        row->moved = row->applies ? row->moved : 0;
    }
    rj_status status = choose_boards(job->runs, &work, error);
    if (status == RJ_OK)
        status = change_all(&work, error);
    rj_buffer_free(&work.boards);
    if (job->boards.size > 0)
        qsort(job->boards.data, job->boards.size / sizeof(int64_t), sizeof(int64_t),
              rj_compare_numbers);
    return status == RJ_OK ? rj_buffer_status(&job->boards, error) : status;
}

/* A release that took another's place inherits its frozen boards, so only it may thaw those. */
static void choose_frozen(const rj_board *board, void *context)
{
    board_changes *work = context;
    if (board->frozen_by == work->row->number ||
        (board->frozen_by && strcmp(board->game, work->row->game) == 0))
        rj_buffer_add(&work->boards, &(chosen_board){.number = board->number},
                      sizeof(chosen_board));
}

rj_status rj_release_thaw_boards(rj_replaying *job, rj_error *error)
{
    board_changes work = {.row = &job->row, .job = job, .change = thaw_board};
    rj_status status = rj_boards_catch_up(job->runs->parts.boards, error);
    if (status == RJ_OK) {
        rj_boards_each(job->runs->parts.boards, choose_frozen, &work);
        status = rj_buffer_status(&work.boards, error);
    }
    if (status == RJ_OK)
        status = change_all(&work, error);
    rj_buffer_free(&work.boards);
    return status;
}
