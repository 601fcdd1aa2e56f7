/* The boards and their ranks in memory, derived from the database by following its log. */
#ifndef RJ_BOARDS_H
#define RJ_BOARDS_H

#include "server/boards/board.h"
#include "server/games/games.h"
#include "server/store/bests.h"
#include "server/store/events.h"
#include "server/store/runs.h"

typedef struct rj_boards rj_boards;

/* Loads them, and becomes the store's follower. */
rj_status rj_boards_open(rj_store *store, rj_games *games, rj_boards **boards, rj_error *error);
void rj_boards_close(rj_boards *boards);

/* Checks the `boards` of every manifest, without touching the database. */
rj_status rj_boards_check_manifests(rj_games *games, rj_error *error);

/* Brings memory up to what the database holds now. Work must not call it. */
rj_status rj_boards_catch_up(rj_boards *boards, rj_error *error);

/* RJ_NOT_FOUND. On a shared database it looks there before it says so, and so may wait. */
rj_status rj_boards_find(rj_boards *boards, const char *id, rj_board *board, rj_error *error);
/* As that, from memory alone: it never waits. */
bool rj_boards_peek(rj_boards *boards, const char *id, rj_board *board);
/* A number that changes whenever any board's settings do. */
uint64_t rj_boards_stamp(rj_boards *boards);

/* NULL members let every board pass. */
typedef struct {
    const char *game;
    const char *levels;       /* only the boards ID-N of this ID */
    const char *search;       /* only those whose id or title has each of its words, in any case */
    const rj_buffer *numbers; /* only these, a rising array of int64_t, and overall boards */
    const char *after;        /* an id */
} rj_board_filter;

/* For qsort and bsearch on int64_t. */
int rj_compare_numbers(const void *left, const void *right);
/* Visits them by id, with no lock held, until the visitor returns false. */
void rj_boards_list(rj_boards *boards, const rj_board_filter *filter,
                    bool (*visit)(const rj_board *board, void *context), void *context);
/* Visits them all likewise. */
void rj_boards_each(rj_boards *boards, void (*visit)(const rj_board *board, void *context),
                    void *context);

/* A player's place, and the run that holds it: 0 and 0 without one. For one that is no older than
 * what the caller has read from the database, catch up first. Work must not call it. */
rj_status rj_boards_rank(rj_boards *boards, const rj_board *board, int64_t period, int64_t player,
                         int64_t *rank, int64_t *run, rj_error *error);

/* Fills `runs` with the runs that hold the first `count` places now, and gives how many in `count`.
 * Work must not call it. */
rj_status rj_boards_top(rj_boards *boards, const rj_board *board, int64_t period, int64_t *runs,
                        size_t *count, rj_error *error);

/* Fills `periods` with up to `count` that started before `before`, newest first: the one at `now`
 * and those with entries. Gives how many in `count`. */
rj_status rj_boards_periods(rj_boards *boards, const rj_board *board, int64_t now, int64_t before,
                            int64_t *periods, size_t *count, rj_error *error);

rj_ranking rj_board_ranking(const rj_board *board);
rj_best rj_best_of(const rj_run *run);

/* ---- For work inside a transaction ---- */

/* Fills `board` with the settings that the transaction sees. Cheap where `board` is that board at
 * that revision already; else pass a zeroed one. RJ_NOT_FOUND if it has been deleted. */
rj_status rj_board_load(rj_db *db, int64_t number, rj_board *board, rj_error *error);

/* Tells of a run that has become accepted and whose outcome counts. Its player is not banned. */
void rj_bests_offer(rj_db *db, const rj_board *board, const rj_best *run);
/* Finds a player's best again from their runs, after one changed in any other way. */
void rj_bests_refresh(rj_db *db, const rj_board *board, int64_t period, int64_t player);
/* The same for two players, after runs have moved from the first to the second. */
void rj_bests_refresh_moved(rj_db *db, const rj_board *board, int64_t period, int64_t from,
                            int64_t to);
/* Deletes some of the runs beyond the board's `keep` that have the player and period of `whose`,
 * but not the run `spared`. True if no more are left to delete. */
bool rj_bests_trim(rj_db *db, const rj_board *board, const rj_run *whose, int64_t spared);
/* Takes a banned or erased player off every page at once. A chore must delete their bests. */
void rj_bests_hide_player(rj_db *db, int64_t player);
/* Is this stored run its player's best? */
bool rj_bests_is_best(rj_db *db, const rj_board *board, const rj_best *run);
/* Would this run become its player's best? */
bool rj_bests_would_improve(rj_db *db, const rj_board *board, const rj_best *run);
/* Would this run become its player's best, and stand in the top `top`? Yes, if in doubt. */
bool rj_bests_would_enter(rj_db *db, rj_boards *boards, const rj_board *board, const rj_best *run,
                          uint32_t top);

#endif
