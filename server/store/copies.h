/* What the audit reads of earlier runs: the index of copies, and recent results. No statement here
 * reads more rows as a board grows. */
#ifndef RJ_STORE_COPIES_H
#define RJ_STORE_COPIES_H

#include "server/store/store.h"

typedef struct {
    int64_t number, player; /* the player is 0 if the run has been deleted */
    uint32_t frames;
    bool copied; /* it has that flag */
    bool queued; /* it waits for an admin's review */
} rj_earlier_run;

typedef struct {
    int64_t sketch;
    rj_earlier_run run;
} rj_sketch_hit;

/* Up to RJ_ASKED_SKETCHES different sketches, none of them 0. Gives the hits in order of run. */
size_t rj_store_find_sketches(rj_db *db, int64_t board, const int64_t *sketches, size_t count,
                              unsigned copied_bit, rj_sketch_hit *hits, size_t capacity);
void rj_store_add_sketches(rj_db *db, int64_t board, const int64_t *sketches, size_t count,
                           int64_t run);
void rj_store_delete_sketch(rj_db *db, int64_t board, int64_t sketch, int64_t run);

/* A board's recent accepted and held runs: first those not flagged as copies, and among them first
 * those on the seed of the run `like`. */
size_t rj_store_list_peers(rj_db *db, int64_t board, int64_t like, unsigned copied_bit,
                           rj_earlier_run runs[RJ_RECENT_RUNS]);

/* The values of those that were accepted among the last `limit` runs of a board, and among the last
 * RJ_RECENT_OWN_RUNS of a player. Runs that share the caller's commit may be missing. */
size_t rj_store_board_values(rj_db *db, int64_t board, size_t limit, int64_t *values);
size_t rj_store_player_values(rj_db *db, int64_t board, int64_t player, int64_t *values);

#endif
