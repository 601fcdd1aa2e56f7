/* The one way to a rank: change the table of bests, and say so in the log. */
#include "server/boards/memory.h"

enum {
    MOST_UNSEEN = 512 /* changes that are weighed one by one: more than share a commit */
};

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
    rj_store_refresh_best(db, &ranking, period, player);
    /* Even if it is the same run: its card may differ. */
    log_best(db, board, &(rj_best){.period = period, .player = player});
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

/* The bests, as a transaction sees them, of the players whose changes memory has not seen. */
typedef struct {
    int64_t board, period;
    rj_best bests[MOST_UNSEEN];
    size_t count;
} unseen;

static bool note_unseen(const rj_change *change, void *context)
{
    unseen *news = context;
    bool wanted = change->kind == RJ_CHANGE_BEST && change->board == news->board &&
                  change->best.period == news->period;
    for (size_t i = 0; wanted && i < news->count; i++)
        wanted = news->bests[i].player != change->best.player;
    if (wanted)
        news->bests[news->count++] = change->best;
    return true;
}

/* How many bests beat `run`, by memory and `news`, or -1 if memory lacks those ranks. */
static int64_t count_better(rj_boards *boards, const rj_board *board, const rj_best *run,
                            const unseen *news)
{
    int64_t better = -1;
    pthread_mutex_lock(&boards->lock);
    const rj_ladder *ladder = rj_ladders_peek(boards, board->number, run->period);
    if (ladder && rj_boards_revision(boards, board->id) == board->revision) {
        const rj_ranks *ranks = &ladder->ranks;
        better =
            (int64_t)rj_ranks_count_before(ranks, &(rj_gap){run->value, run->tiebreak, run->run});
        for (size_t i = 0; i < news->count; i++) {
            rj_place old = rj_ranks_find(ranks, news->bests[i].player);
            better +=
                rj_ranks_beats(ranks, &news->bests[i], run) - rj_ranks_beats(ranks, &old.best, run);
        }
    }
    pthread_mutex_unlock(&boards->lock);
    return better;
}

/* Memory lacks the writes that share this transaction, and other nodes' of the last moment. Each
 * of those moves a place by one at most, so they are read only for a run that near the edge. */
bool rj_bests_would_enter(rj_db *db, rj_boards *boards, const rj_board *board, const rj_best *run,
                          uint32_t top)
{
    rj_ranking ranking = rj_board_ranking(board);
    if (top == 0 || rj_store_best_stands(db, &ranking, run))
        return false;
    pthread_mutex_lock(&boards->lock);
    int64_t applied = boards->applied;
    pthread_mutex_unlock(&boards->lock);
    unseen news = {.board = board->number, .period = run->period};
    int64_t doubt = rj_store_last_change(db) - applied;
    int64_t better = doubt >= 0 ? count_better(boards, board, run, &news) : -1;
    if (better >= 0 && (better + doubt < top || better - doubt >= top))
        return better < top;
    if (better >= 0 && doubt <= MOST_UNSEEN) {
        rj_store_each_change(db, applied, doubt, note_unseen, &news);
        better = count_better(boards, board, run, &news);
        if (better >= 0)
            return better < top;
    }
    return rj_store_count_better(db, &ranking, run, top) < top;
}
