/* Players' bests: changing them, saying so in the log of changes, and loading them as ranks. */
#include "server/boards/bests.h"

#include "server/boards/chores.h"
#include "server/boards/memory.h"
#include "server/store/run_search.h"

#include <string.h>

enum {
    MOST_UNSEEN = 512 /* changes that are weighed one by one: more than share a commit */
};

rj_ranking rj_board_ranking(const rj_board *board)
{
    return (rj_ranking){board->number, board->metric.ascending, board->tiebreak.ascending,
                        board->outcomes, board->unranked};
}

rj_best rj_best_of(const rj_run *run)
{
    return (rj_best){run->period, run->player, run->number, run->value, run->tiebreak};
}

bool rj_bests_measure_tiebreak(const rj_board *board, const rj_measured_run *run, int64_t *tiebreak)
{
    const rj_metric *metric = &board->tiebreak;
    if (metric->kind != RJ_METRIC_STAT) {
        *tiebreak = metric->kind == RJ_METRIC_NONE    ? 0
                    : metric->kind == RJ_METRIC_SCORE ? run->score
                                                      : run->frames;
        return true;
    }
    json_t *stats = json_loads(run->stats, 0, NULL);
    const json_t *stat = json_object_get(stats, metric->stat);
    /* A run whose core never reported that stat loses every tie. */
    int64_t worst = metric->ascending ? RJ_MAX_SAFE_INTEGER : -RJ_MAX_SAFE_INTEGER;
    *tiebreak = json_is_integer(stat) ? json_integer_value(stat) : worst;
    bool parsed = stats != NULL;
    json_decref(stats);
    return parsed;
}

/* ---- Finding bests from the runs ---- */

/* The best of the runs seen so far. Tiebreaks are measured, as the stored ones may be stale. */
typedef struct {
    const rj_board *board;
    rj_best best; /* run 0: none yet */
    rj_buffer card;
    bool out_of_memory;
} best_search;

static bool is_better(const rj_board *board, const rj_best *run, const rj_best *other)
{
    if (run->value != other->value)
        return (run->value < other->value) == board->metric.ascending;
    if (run->tiebreak != other->tiebreak)
        return (run->tiebreak < other->tiebreak) == board->tiebreak.ascending;
    return run->run < other->run;
}

static bool consider_run(const rj_measured_run *run, const char *card, void *context)
{
    best_search *search = context;
    rj_best candidate = run->best;
    search->out_of_memory |= !rj_bests_measure_tiebreak(search->board, run, &candidate.tiebreak);
    if (search->best.run == 0 || is_better(search->board, &candidate, &search->best)) {
        search->best = candidate;
        rj_buffer_clear(&search->card);
        rj_buffer_add_text(&search->card, card);
        search->out_of_memory |= search->card.failed;
    }
    return !search->out_of_memory;
}

/* The caller frees the card. */
static best_search find_best(rj_db *db, const rj_board *board, int64_t period, int64_t player)
{
    best_search search = {.board = board, .best = {.period = period, .player = player}};
    rj_ranking ranking = rj_board_ranking(board);
    bool stale_tiebreaks = rj_store_find_stale_bests(db, board->number).board;
    rj_store_each_top_run(db, &ranking, period, player, stale_tiebreaks, consider_run, &search);
    return search;
}

/* ---- The entries of a frozen board ---- */

/* The run may have a new score by now, so only what the card says of its player is renewed. */
static void keep_standing(const rj_best *best, const char *card, const char *name, bool guest,
                          void *context)
{
    enum {
        NAME_LINE = 3, /* as RJ_CARD_SQL has them */
        GUEST_LINE = 5
    };
    best_search *search = context;
    search->best = *best;
    for (int line = 0; line <= GUEST_LINE; line++) {
        size_t length = strcspn(card, "\n");
        if (line == NAME_LINE || line == GUEST_LINE)
            rj_buffer_add_text(&search->card, line == NAME_LINE ? name : guest ? "1" : "0");
        else
            rj_buffer_add(&search->card, card, length);
        rj_buffer_add_byte(&search->card, '\n');
        card += length + (card[length] != '\0');
    }
    rj_buffer_add_text(&search->card, card);
    search->out_of_memory = search->card.failed;
}

static best_search find_standing(rj_db *db, const rj_board *board, int64_t period,
                                 int64_t stored_for, int64_t owner)
{
    best_search search = {.board = board, .best = {.period = period, .player = owner}};
    rj_store_visit_standing(db, board->number, period, stored_for, owner, keep_standing, &search);
    return search;
}

/* What the board is to show of a player. The caller frees the card. */
static best_search find_entry(rj_db *db, const rj_board *board, int64_t period, int64_t player)
{
    return board->frozen_by ? find_standing(db, board, period, player, player)
                            : find_best(db, board, period, player);
}

/* ---- Changing bests ---- */

static void log_best(rj_db *db, const rj_board *board, const rj_best *best)
{
    rj_store_add_change(
        db, &(rj_change){.kind = RJ_CHANGE_BEST, .board = board->number, .best = *best});
}

void rj_bests_rewrite(rj_db *db, const rj_board *board, int64_t period, int64_t player)
{
    best_search found = find_entry(db, board, period, player);
    if (found.out_of_memory)
        rj_db_fail_memory(db);
    if (found.best.run == 0)
        rj_store_delete_best(db, board->number, period, player);
    else if (board->frozen_by)
        rj_store_save_best_and_card(db, board->number, &found.best, rj_buffer_text(&found.card));
    else
        rj_store_save_best(db, board->number, &found.best);
    rj_buffer_free(&found.card);
}

void rj_bests_refresh(rj_db *db, const rj_board *board, int64_t period, int64_t player)
{
    rj_bests_rewrite(db, board, period, player);
    /* Even if it is the same run: its card may differ. */
    log_best(db, board, &(rj_best){.period = period, .player = player});
}

/* A frozen entry cannot be found again from the runs, so it goes along with its run. */
static void pass_standing_on(rj_db *db, const rj_board *board, int64_t period, int64_t from,
                             int64_t to)
{
    best_search moved = find_standing(db, board, period, from, to);
    rj_best own = rj_store_load_best(db, board->number, period, to);
    if (moved.out_of_memory)
        rj_db_fail_memory(db);
    else if (moved.best.run != 0 && (own.run == 0 || is_better(board, &moved.best, &own)))
        rj_store_save_best_and_card(db, board->number, &moved.best, moved.card.data);
    rj_buffer_free(&moved.card);
}

void rj_bests_refresh_moved(rj_db *db, const rj_board *board, int64_t period, int64_t from,
                            int64_t to)
{
    if (board->frozen_by)
        pass_standing_on(db, board, period, from, to);
    rj_bests_refresh(db, board, period, from);
    rj_bests_refresh(db, board, period, to);
}

static bool any_stale(rj_db *db, const rj_board *board)
{
    rj_stale_bests stale = rj_store_find_stale_bests(db, board->number);
    return stale.board || stale.some_players;
}

void rj_bests_offer(rj_db *db, const rj_board *board, const rj_best *run)
{
    if (board->frozen_by)
        return;
    if (any_stale(db, board)) {
        rj_bests_refresh(db, board, run->period, run->player);
        return;
    }
    rj_best old = rj_store_load_best(db, board->number, run->period, run->player);
    if (old.run == 0 || is_better(board, run, &old)) {
        rj_store_save_best(db, board->number, run);
        log_best(db, board, run);
    }
}

bool rj_bests_trim(rj_db *db, const rj_board *board, const rj_run *whose, int64_t spared)
{
    int64_t beyond[RJ_MAX_TRIMMED];
    rj_run_order order = {board->metric.ascending ? 1 : -1, board->tiebreak.ascending ? 1 : -1,
                          board->outcomes, board->unranked};
    size_t count = rj_store_runs_beyond(db, whose, &order, board->keep, beyond, RJ_COUNT(beyond));
    int64_t shown = board->frozen_by
                        ? rj_store_load_best(db, board->number, whose->period, whose->player).run
                        : 0;
    for (size_t i = 0; i < count; i++) {
        if (beyond[i] == spared || beyond[i] == shown)
            continue;
        rj_store_retire_fingerprint(db, beyond[i]);
        rj_store_delete_run(db, beyond[i]);
    }
    return count < RJ_COUNT(beyond);
}

void rj_bests_hide_player(rj_db *db, int64_t player)
{
    rj_store_add_change(db, &(rj_change){.kind = RJ_CHANGE_HIDDEN, .best.player = player});
}

/* ---- Loading ranks ---- */

typedef struct {
    rj_ranks *ranks;
    best_search search; /* of the player whose runs are coming */
} rank_loading;

static bool load_best(const rj_best *best, const char *card, void *context)
{
    rank_loading *load = context;
    load->search.out_of_memory =
        load->search.out_of_memory || !rj_ranks_load(load->ranks, best, card);
    return !load->search.out_of_memory;
}

static void end_player(rank_loading *load)
{
    if (load->search.best.run != 0)
        load_best(&load->search.best, load->search.card.data, load);
    load->search.best.run = 0;
}

static bool load_run(const rj_measured_run *run, const char *card, void *context)
{
    rank_loading *load = context;
    if (run->best.player != load->search.best.player)
        end_player(load);
    return consider_run(run, card, &load->search);
}

/* Replaces the entries of players whose stored bests may be stale. */
static bool correct_players(rj_db *db, const rj_board *board, rj_ranks *ranks)
{
    rj_buffer chores = {0};
    rj_store_list_chores(db, &chores);
    bool fits = !chores.failed;
    for (size_t at = 0; fits && at < chores.size; at += sizeof(rj_chore)) {
        rj_chore chore;
        memcpy(&chore, chores.data + at, sizeof chore);
        if (chore.kind != RJ_CHORE_REFRESH_PLAYER && chore.kind != RJ_CHORE_ERASE_PLAYER)
            continue;
        best_search found = find_entry(db, board, ranks->period, chore.subject);
        fits = !found.out_of_memory && rj_ranks_set(ranks, &found.best, found.card.data);
        rj_buffer_free(&found.card);
    }
    rj_buffer_free(&chores);
    return fits;
}

bool rj_bests_load(rj_db *db, const rj_board *board, rj_ranks *ranks)
{
    rank_loading load = {ranks, {.board = board}};
    rj_stale_bests stale = rj_store_find_stale_bests(db, board->number);
    ranks->ranking = rj_board_ranking(board);
    if (stale.board && !board->frozen_by)
        rj_store_each_counted_run(db, &ranks->ranking, ranks->period, load_run, &load);
    else
        rj_store_each_best(db, board->number, ranks->period, load_best, &load);
    ranks->ranking.unranked = NULL; /* the ranks outlive the board that it points into */
    end_player(&load);
    rj_buffer_free(&load.search.card);
    return !load.search.out_of_memory && rj_ranks_end_loading(ranks) &&
           (!stale.some_players || correct_players(db, board, ranks));
}

/* ---- Would a run enter the top? ---- */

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

bool rj_bests_is_best(rj_db *db, const rj_board *board, const rj_best *run)
{
    best_search own = find_best(db, board, run->period, run->player);
    rj_buffer_free(&own.card);
    if (own.out_of_memory)
        rj_db_fail_memory(db);
    return own.best.run == run->run;
}

bool rj_bests_would_improve(rj_db *db, const rj_board *board, const rj_best *run)
{
    best_search own = find_best(db, board, run->period, run->player);
    rj_buffer_free(&own.card);
    return own.out_of_memory || own.best.run == 0 || is_better(board, run, &own.best);
}

/* Memory lacks the writes that share this transaction, and other nodes' of the last moment. Each
 * of those moves a place by one at most, so they are read only for a run that is that near
 * the edge. */
bool rj_bests_would_enter(rj_db *db, rj_boards *boards, const rj_board *board, const rj_best *run,
                          uint32_t top)
{
    rj_ranking ranking = rj_board_ranking(board);
    if (top == 0 || !rj_bests_would_improve(db, board, run))
        return false;
    if (board->frozen_by) /* its ranks are on another scale than the run */
        return true;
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
    /* Stale bests cannot show that a run stays out of the top, so it is held for review. */
    return any_stale(db, board) || rj_store_count_better(db, &ranking, run, top) < top;
}
