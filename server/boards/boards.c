/* Opening and closing what memory holds, and loading one board inside a transaction. */
#include "server/store/boards.h"
#include "server/base/clock.h"
#include "server/boards/memory.h"

#include <stdlib.h>
#include <string.h>

static rj_status list_played(rj_db *db, void *numbers, rj_error *error)
{
    rj_store_list_boards_with_runs(db, "", numbers);
    return rj_buffer_status(numbers, error);
}

/* So that a server which says it is ready keeps no reader of a large board waiting. */
static rj_status load_present_periods(rj_boards *boards, rj_error *error)
{
    rj_buffer played = {0};
    rj_status status = rj_store_read(boards->store, list_played, &played, error);
    const int64_t *numbers = (const int64_t *)played.data;
    pthread_mutex_lock(&boards->lock);
    for (size_t i = 0; status == RJ_OK && i < played.size / sizeof *numbers; i++) {
        const rj_packed_board *packed = rj_boards_numbered(boards, numbers[i]);
        rj_board board;
        rj_ladder *ladder;
        if (!packed)
            continue;
        rj_boards_unpack(boards, packed, &board);
        status =
            rj_ladders_get(boards, &board, rj_period_at(&board, rj_clock_now()), &ladder, error);
        if (status == RJ_NOT_FOUND) /* another node has just deleted it */
            status = RJ_OK;
    }
    pthread_mutex_unlock(&boards->lock);
    rj_buffer_free(&played);
    return status;
}

rj_status rj_boards_open(rj_store *store, rj_games *games, rj_boards **boards, rj_error *error)
{
    rj_boards *made = malloc(sizeof *made);
    *boards = NULL;
    if (!made)
        return rj_fail_memory(error);
    *made = (rj_boards){.store = store,
                        .games = games,
                        .following = PTHREAD_MUTEX_INITIALIZER,
                        .followed = INT64_MAX, /* so that the first call loads everything */
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .loaded = PTHREAD_COND_INITIALIZER,
                        .by_id = malloc(2 * sizeof(void *) * RJ_MAX_BOARDS)};
    if (!made->by_id) {
        free(made);
        return rj_fail_memory(error);
    }
    made->by_number = made->by_id + RJ_MAX_BOARDS;
    rj_status status = rj_store_follow(store, rj_boards_follow, made, error);
    if (status == RJ_OK)
        status = load_present_periods(made, error);
    if (status == RJ_OK)
        status = rj_chore_thread_start(store, games, &made->chores, error);
    if (status == RJ_OK)
        *boards = made;
    else
        rj_boards_close(made);
    return status;
}

void rj_boards_close(rj_boards *boards)
{
    rj_error ignored;
    if (!boards)
        return;
    rj_chore_thread_stop(boards->chores);
    rj_store_follow(boards->store, NULL, NULL, &ignored);
    rj_boards_replace_all(boards, NULL, 0);
    rj_ladders_clear(boards);
    free(boards->ladders);
    free(boards->by_id);
    free(boards);
}

typedef struct {
    rj_board *board;
    rj_status status;
    rj_error *error;
} loading;

static void load_row(const rj_board_row *row, void *context)
{
    loading *load = context;
    load->status = rj_board_read_stored(row->settings, row->id, load->board, load->error);
    load->board->number = load->status == RJ_OK ? row->number : 0;
    load->board->revision = row->revision;
}

rj_status rj_board_load(rj_db *db, int64_t number, rj_board *board, rj_error *error)
{
    if (board->number == number && board->revision == rj_store_board_revision(db, number))
        return RJ_OK;
    loading load = {board, RJ_NOT_FOUND, error};
    rj_store_visit_board(db, number, load_row, &load);
    if (load.status == RJ_NOT_FOUND)
        rj_error_set(error, "the board has been deleted");
    return load.status;
}
