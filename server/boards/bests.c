/* The one way to a rank: change the table of bests, and say so in the log. */
#include "server/boards/memory.h"

rj_ranking rj_board_ranking(const rj_board *board)
{
    return (rj_ranking){board->number, board->metric.ascending, board->tiebreak.ascending,
                        board->outcomes};
}

static void log_best(rj_db *db, const rj_board *board, const rj_best *best)
{
    rj_store_add_change(
        db, &(rj_change){.kind = RJ_CHANGE_BEST, .board = board->number, .best = *best});
}

void rj_bests_offer(rj_db *db, const rj_board *board, const rj_best *run)
{
    rj_ranking ranking = rj_board_ranking(board);
    if (rj_store_offer_best(db, &ranking, run))
        log_best(db, board, run);
}

void rj_bests_refresh(rj_db *db, const rj_board *board, int64_t period, int64_t player)
{
    rj_ranking ranking = rj_board_ranking(board);
    rj_best best = rj_store_refresh_best(db, &ranking, period, player);
    log_best(db, board, &best); /* even if it is the same run: what is shown of it may differ */
}

typedef struct {
    rj_db *db;
    int64_t player;
    rj_board board;
    rj_status status;
    rj_error *error;
} player_refresh;

static void refresh_period(int64_t board, int64_t period, void *context)
{
    player_refresh *refresh = context;
    if (refresh->status == RJ_OK)
        refresh->status = rj_board_load(refresh->db, board, &refresh->board, refresh->error);
    if (refresh->status == RJ_OK)
        rj_bests_refresh(refresh->db, &refresh->board, period, refresh->player);
}

rj_status rj_bests_refresh_player(rj_db *db, int64_t player, rj_error *error)
{
    player_refresh refresh = {.db = db, .player = player, .error = error};
    rj_store_each_period_played(db, player, refresh_period, &refresh);
    return refresh.status;
}

/* Memory lacks the writes that share this transaction, and other nodes' of the last moment. Each
 * of those moves a place by one at most, so memory decides unless the run is that near the edge. */
bool rj_bests_would_enter(rj_db *db, rj_boards *boards, const rj_board *board, const rj_best *run,
                          uint32_t top)
{
    rj_ranking ranking = rj_board_ranking(board);
    if (top == 0 || rj_store_best_stands(db, &ranking, run))
        return false;
    int64_t last = rj_store_last_change(db), better = 0, doubt = INT32_MAX;
    pthread_mutex_lock(&boards->lock);
    const rj_ladder *ladder = rj_ladders_peek(boards, board->number, run->period);
    if (ladder && rj_boards_revision(boards, board->id) == board->revision) {
        rj_gap gap = {run->value, run->tiebreak, run->run};
        better = (int64_t)rj_ranks_count_before(&ladder->ranks, &gap);
        doubt = last > boards->applied ? last - boards->applied : 0;
    }
    pthread_mutex_unlock(&boards->lock);
    if (better + doubt < top || better - doubt >= top)
        return better < top;
    return rj_store_count_better(db, &ranking, run, top) < top;
}
