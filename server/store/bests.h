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
    unsigned outcomes;    /* bit (1 << rj_outcome) for each that counts */
    const char *unranked; /* as a board has it */
} rj_ranking;

/* Is a run's version missing from that argument, which holds `unranked`? */
#define RJ_RANKED_SQL(unranked)                                                                    \
    "(" unranked " = '' OR replace(" unranked ", '\n' || version || '\n', '') = " unranked ")"

/* Run 0 if the player has none. */
rj_best rj_store_load_best(rj_db *db, int64_t board, int64_t period, int64_t player);
/* Makes `run`, which is stored, its player's best. */
void rj_store_save_best(rj_db *db, int64_t board, const rj_best *run);
/* The same with a card of the caller's. */
void rj_store_save_best_and_card(rj_db *db, int64_t board, const rj_best *run, const char *card);
void rj_store_delete_best(rj_db *db, int64_t board, int64_t period, int64_t player);

/* A run with all that a tiebreak can be measured from. `stats` lives only during a visit. */
typedef struct {
    rj_best best;
    int64_t score, frames;
    const char *stats;
} rj_measured_run;

#define RJ_MEASURED_RUN_SQL                                                                        \
    "runs.period, runs.player, runs.number, runs.value, runs.tiebreak, runs.score, runs.frames, "  \
    "runs.stats"
#define RJ_MEASURED_RUN_COLUMNS 8

struct rj_rows;
/* Reads those columns, which come first. */
rj_measured_run rj_rows_measured_run(struct rj_rows *rows);

/* It runs no statement, and returns false to stop. */
typedef bool rj_run_visitor(const rj_measured_run *run, const char *card, void *context);

/* Visits the best of a player's runs that count, by the stored tiebreaks. With `all_tied`, visits
 * every run that has its value. A banned player has none. */
void rj_store_each_top_run(rj_db *db, const rj_ranking *ranking, int64_t period, int64_t player,
                           bool all_tied, rj_run_visitor *visit, void *context);
/* Visits every run of a period that counts, in the order of their players. */
void rj_store_each_counted_run(rj_db *db, const rj_ranking *ranking, int64_t period,
                               rj_run_visitor *visit, void *context);
void rj_store_set_tiebreak(rj_db *db, int64_t run, int64_t tiebreak);

/* A player's place and best run, by counting: 0 and 0 without one. False, with no answer, if the
 * period has more than `limit` entries. */
bool rj_store_count_rank(rj_db *db, const rj_ranking *ranking, int64_t period, int64_t player,
                         int64_t limit, int64_t *rank, int64_t *run);
/* How many bests beat `run`, counted up to `limit`. */
int64_t rj_store_count_better(rj_db *db, const rj_ranking *ranking, const rj_best *run,
                              int64_t limit);
/* Visits the best that is stored for `stored_for`, if its run is accepted and now belongs to
 * `owner`, who is not banned. The name is the owner's. */
typedef void rj_standing_visitor(const rj_best *best, const char *card, const char *name,
                                 bool guest, void *context);
void rj_store_visit_standing(rj_db *db, int64_t board, int64_t period, int64_t stored_for,
                             int64_t owner, rj_standing_visitor *visit, void *context);
/* Visits them by player until the visitor, which runs no statement, returns false. */
void rj_store_each_best(rj_db *db, int64_t board, int64_t period,
                        bool (*visit)(const rj_best *best, const char *card, void *context),
                        void *context);
/* The last period before `before` that has entries, or INT64_MIN. */
int64_t rj_store_previous_period(rj_db *db, int64_t board, int64_t before);
/* The first after `after`, or INT64_MAX. */
int64_t rj_store_next_period(rj_db *db, int64_t board, int64_t after);

/* Who played a run, and when. Its text lives only during the visit. */
typedef struct {
    int64_t submitted_at;
    const char *name;
    bool guest;
} rj_listed_run;

/* False, and no visit, unless the run is accepted and its player not banned. */
bool rj_store_visit_listed(rj_db *db, int64_t run,
                           void (*visit)(const rj_listed_run *run, void *context), void *context);

#endif
