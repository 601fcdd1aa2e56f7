/* Small questions about a board's ranks. */
#include "server/base/clock.h"
#include "server/boards/entries.h"
#include "server/boards/levels.h"
#include "server/boards/memory.h"
#include "server/store/boards.h"

enum {
    MOST_COUNTED = 2000 /* entries in a period whose ranks are counted, and not loaded */
};

typedef struct {
    rj_board board;
    int64_t period, player;
    int64_t rank, run;
    bool counted;
} rank_count;

static rj_status count_rank(rj_db *db, void *context, rj_error *error)
{
    rank_count *count = context;
    rj_status status = rj_board_load(db, count->board.number, &count->board, error);
    rj_stale_bests stale = rj_store_find_stale_bests(db, count->board.number);
    rj_ranking ranking = rj_board_ranking(&count->board);
    count->counted = status == RJ_OK && !stale.board && !stale.some_players &&
                     rj_store_count_rank(db, &ranking, count->period, count->player, MOST_COUNTED,
                                         &count->rank, &count->run);
    return status;
}

/* A list of a player's runs asks once about each of many ended periods. Loading them all would be
 * slow, and would push out the periods that others read, so a small one is counted instead. */
static bool count_in_ended_period(rj_boards *boards, const rj_board *board, int64_t period,
                                  int64_t player, int64_t *rank, int64_t *run)
{
    if (rj_period_closes(board, period) > rj_clock_now() ||
        rj_entries_stamp(boards, board, period) != 0)
        return false;
    rank_count count = {.board = *board, .period = period, .player = player};
    rj_error ignored; /* loading the period will meet the same failure, and report it */
    bool counted =
        rj_store_read(boards->store, count_rank, &count, &ignored) == RJ_OK && count.counted;
    *rank = count.rank;
    *run = count.run;
    return counted;
}

rj_status rj_boards_rank(rj_boards *boards, const rj_board *board, int64_t period, int64_t player,
                         int64_t *rank, int64_t *run, rj_error *error)
{
    if (count_in_ended_period(boards, board, period, player, rank, run))
        return RJ_OK;
    rj_place place = {0};
    rj_ladder *ladder;
    pthread_mutex_lock(&boards->lock);
    rj_status status = rj_ladders_get(boards, board, period, &ladder, error);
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
    const rj_board *board;
    int64_t present, before;
    int64_t *periods;
    size_t count, limit;
} period_search;

static int64_t previous_period(rj_db *db, const rj_board *board, int64_t before)
{
    if (board->overall.by == RJ_NOT_OVERALL)
        return rj_store_previous_period(db, board->number, before);
    return rj_store_previous_period_of_any(db, rj_levels_prefix(board->overall.of).text, before);
}

static rj_status find_periods(rj_db *db, void *context, rj_error *error)
{
    period_search *search = context;
    (void)error;
    for (int64_t period = search->before; search->count < search->limit;) {
        period =
            period > search->present ? search->present : previous_period(db, search->board, period);
        if (period == INT64_MIN)
            break;
        search->periods[search->count++] = period;
    }
    return RJ_OK;
}

rj_status rj_boards_periods(rj_boards *boards, const rj_board *board, int64_t now, int64_t before,
                            int64_t *periods, size_t *count, rj_error *error)
{
    period_search search = {board, rj_period_at(board, now), before, periods, 0, *count};
    rj_status status = rj_store_read(boards->store, find_periods, &search, error);
    *count = search.count;
    return status;
}
