/* Changes that touch too many rows for one transaction.
 *
 * The transaction that asks for such a change makes it take effect, and stores a chore. The rows
 * then follow in short writes, between which uploads go on. Each write stores how far it came, so
 * after a crash any node carries on.
 *
 *   chore           asked for by              what holds from the first transaction on
 *   refresh_player  rename, ban, unban        a banned player is on no page
 *   erase_player    erasure                   the player is on no page, and has no name or token
 *   rank_board      order, tiebreak, outcomes every page is in the new order
 *   trim_board      a lower `keep`            nothing more: no best is deleted
 *   planned_levels  a change to all levels    nothing more: they come, change or go batch by batch
 *   drop_tickets    new rules on an empty board   its earlier tickets are refused
 *   delete_board    deleting a board          it cannot be found, and its id is free
 *   merge_runs      merging two players       the first one's devices and accounts are the second's
 *   bring_runs      a guest who registered    nothing more: each batch leaves the boards right
 *   set_apart       a ban or erasure by `run` that poster's new runs go to the new guest
 *
 * While a chore lasts, the rows of `bests` that it covers are not believed: ranks that are loaded
 * meanwhile, and bests that change meanwhile, come from the runs themselves (bests.c). */
#ifndef RJ_BOARDS_CHORES_H
#define RJ_BOARDS_CHORES_H

#include "server/games/games.h"
#include "server/store/chores.h"

/* In write work: does the first batch, and stores the rest as a chore. One of the same kind and
 * subject starts over. It covers the runs or tickets whose numbers are less than `below`. */
rj_status rj_chore_start(rj_db *db, rj_chore_kind kind, int64_t subject, int64_t below,
                         rj_error *error);
/* The same for a chore that moves runs to the player `target`. */
rj_status rj_chore_start_moving(rj_db *db, rj_chore_kind kind, int64_t subject, int64_t target,
                                rj_error *error);
/* After that write: works on the chore until it is done, or `milliseconds` have passed. Whatever
 * is left, also after a failure, is done in the background. */
void rj_chore_finish(rj_store *store, rj_chore_kind kind, int64_t subject, int64_t milliseconds);

/* The subject of the one chore planned_levels, which takes the plans in their order. */
enum {
    RJ_ALL_PLANS = 1
};
/* As rj_chore_finish, for that chore. */
void rj_chore_finish_plans(rj_store *store, rj_games *games, int64_t milliseconds);

/* The thread that does the chores which nobody waits for. */
typedef struct rj_chore_thread rj_chore_thread;

rj_status rj_chore_thread_start(rj_store *store, rj_games *games, rj_chore_thread **thread,
                                rj_error *error);
void rj_chore_thread_stop(rj_chore_thread *thread);

#endif
