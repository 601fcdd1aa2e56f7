/* Giving one player's rows to another: in a merge, when a guest brings their runs, or when one is
 * set apart. */
#ifndef RJ_STORE_MOVES_H
#define RJ_STORE_MOVES_H

#include "server/store/chores.h"

typedef struct {
    int64_t number, player, board, period;
    bool accepted;
    bool may_move;
    bool under_ban; /* it is to be brought from a banned guest */
} rj_moving_run;

/* The chore's next runs, newest first. Gives how many. */
size_t rj_store_list_moving_runs(rj_db *db, const rj_chore *chore,
                                 rj_moving_run runs[RJ_SWEEP_BATCH]);
/* With the ticket that it used. The caller sees to the bests. */
void rj_store_move_run(rj_db *db, int64_t run, int64_t target);
/* Lets an erasure of `target` reach what was said of them as `source`. The events of `source`
 * become theirs once it has no run left. */
void rj_store_pass_on_events(rj_db *db, int64_t source, int64_t target);
/* Moves a batch of what else a merged player has. True once nothing is left. */
bool rj_store_move_remains(rj_db *db, const rj_chore *merge);

/* Gives `target` the tokens and identities of a registered player, and their recovery code if it
 * has none. From then on `source` stands for `target`. */
void rj_store_move_credentials(rj_db *db, int64_t source, int64_t target);
/* The player after `after` among those who were merged into this one, or 0. */
int64_t rj_store_next_merged(rj_db *db, int64_t player, int64_t after);
/* For a player who is marked as erased: deletes what is left of the players who were merged into
 * them, of the guests that they were, and of their earlier names. */
void rj_store_erase_former_selves(rj_db *db, int64_t player);

/* A chore that moves runs to this player or from them. False if there is none. */
bool rj_store_find_move(rj_db *db, int64_t player, rj_chore *chore);
int64_t rj_store_count_proved_runs(rj_db *db, int64_t proof);

#endif
