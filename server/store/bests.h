/* Each player's best run on a board in a period. */
#ifndef RJ_STORE_BESTS_H
#define RJ_STORE_BESTS_H

#include "server/store/store.h"

/* An accepted run, as ranks see it. */
typedef struct {
    int64_t period, player, run;
    int64_t value, tiebreak; /* the metrics as they are, whatever the order */
} rj_best;

/* A best's card is the rest of what its entry shows, as these lines of text. */
#define RJ_CARD_SQL                                                                                \
    "runs.score || '\n' || runs.frames || '\n' || runs.submitted_at || '\n' || players.name"       \
    " || '\n' || runs.outcome || '\n' || players.guest || '\n' || runs.version || '\n' || "        \
    "runs.stats"

/* How a board ranks. */
typedef struct {
    int64_t board;
    bool ascending, tiebreak_ascending;
    unsigned outcomes; /* bit (1 << rj_outcome) for each that counts */
} rj_ranking;

/* Saves `run`, which is stored, if it beats its player's best, and says whether it did. */
bool rj_store_offer_best(rj_db *db, const rj_ranking *ranking, const rj_best *run);
/* Finds the best among a player's runs and saves it, with a fresh card. */
void rj_store_refresh_best(rj_db *db, const rj_ranking *ranking, int64_t period, int64_t player);
void rj_store_rebuild_bests(rj_db *db, const rj_ranking *ranking);

/* Is its player's best as good as `run`, or better? */
bool rj_store_best_stands(rj_db *db, const rj_ranking *ranking, const rj_best *run);
/* How many bests beat `run`, counted up to `limit`. */
int64_t rj_store_count_better(rj_db *db, const rj_ranking *ranking, const rj_best *run,
                              int64_t limit);
/* Visits them by player until the visitor, which runs no statement, returns false. */
void rj_store_each_best(rj_db *db, int64_t board, int64_t period,
                        bool (*visit)(const rj_best *best, const char *card, void *context),
                        void *context);
/* The last period before `before` that has entries, or INT64_MIN. */
int64_t rj_store_previous_period(rj_db *db, int64_t board, int64_t before);
/* Visits every board and period in which the player has a run. */
void rj_store_each_period_played(rj_db *db, int64_t player,
                                 void (*visit)(int64_t board, int64_t period, void *context),
                                 void *context);

/* Who played a run, and when. Its text lives only during the visit. */
typedef struct {
    int64_t submitted_at;
    const char *name;
    bool guest;
} rj_listed_run;

/* False, and no visit, unless the run is accepted and its player not banned. */
bool rj_store_visit_listed(rj_db *db, int64_t run,
                           void (*visit)(const rj_listed_run *run, void *context), void *context);

/* Sets the tiebreak of every played run of the board to what `measure` makes of it. */
void rj_store_measure_tiebreaks(rj_db *db, int64_t board,
                                int64_t (*measure)(int64_t score, int64_t frames, const char *stats,
                                                   void *context),
                                void *context);

#endif
