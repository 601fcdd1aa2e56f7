/* Small questions about a board's ranks. */
#include "server/boards/entries.h"
#include "server/boards/memory.h"

rj_status rj_boards_rank(rj_boards *boards, const rj_board *board, int64_t period, int64_t player,
                         int64_t *rank, int64_t *run, rj_error *error)
{
    rj_place place = {0};
    rj_ladder *ladder;
    rj_status status = rj_boards_catch_up(boards, error);
    pthread_mutex_lock(&boards->lock);
    if (status == RJ_OK)
        status = rj_ladders_get(boards, board, period, &ladder, error);
    if (status == RJ_OK)
        place = rj_ranks_find(&ladder->ranks, player);
    pthread_mutex_unlock(&boards->lock);
    *rank = place.rank;
    *run = place.best.run;
    return status;
}

rj_status rj_boards_top(rj_boards *boards, const rj_board *board, int64_t period, int64_t *runs,
                        size_t *count, rj_error *error)
{
    rj_entries top = {0};
    rj_selection selection = {.period = period, .limit = *count};
    rj_status status = rj_entries_select(boards, board, &selection, &top, error);
    *count = status == RJ_OK ? top.slice.count : 0;
    for (size_t i = 0; i < *count; i++)
        runs[i] = top.slice.places[i].best.run;
    rj_entries_free(&top);
    return status;
}

typedef struct {
    int64_t board, present, before;
    int64_t *periods;
    size_t count, limit;
} period_search;

static rj_status find_periods(rj_db *db, void *context, rj_error *error)
{
    period_search *search = context;
    (void)error;
    for (int64_t period = search->before; search->count < search->limit;) {
        period = period > search->present ? search->present
                                          : rj_store_previous_period(db, search->board, period);
        if (period == INT64_MIN)
            break;
        search->periods[search->count++] = period;
    }
    return RJ_OK;
}

rj_status rj_boards_periods(rj_boards *boards, const rj_board *board, int64_t now, int64_t before,
                            int64_t *periods, size_t *count, rj_error *error)
{
    period_search search = {board->number, rj_period_at(board, now), before, periods, 0, *count};
    rj_status status = rj_store_read(boards->store, find_periods, &search, error);
    *count = search.count;
    return status;
}
