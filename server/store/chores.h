/* The table of unfinished large changes, and the batches that they are made of.
 * server/boards/chores.h says what each kind does. */
#ifndef RJ_STORE_CHORES_H
#define RJ_STORE_CHORES_H

#include "server/store/bests.h"

typedef enum {
    RJ_CHORE_ERASE_PLAYER,
    RJ_CHORE_REFRESH_PLAYER,
    RJ_CHORE_DROP_TICKETS,
    RJ_CHORE_RANK_BOARD,
    RJ_CHORE_TRIM_BOARD,
    RJ_CHORE_PLANNED_LEVELS,
    RJ_CHORE_DELETE_BOARD,
    RJ_CHORE_MERGE_RUNS,
    RJ_CHORE_BRING_RUNS,
    RJ_CHORE_SET_APART,
    RJ_CHORE_KIND_COUNT
} rj_chore_kind;

typedef struct {
    rj_chore_kind kind;
    int64_t subject; /* a player, a board or a guest's proof */
    int64_t below;   /* the runs or tickets with lower numbers are still to do */
    int64_t target;  /* the player to whom runs move, or 0 */
} rj_chore;

/* By its stored name; RJ_CHORE_KIND_COUNT if there is none. */
rj_chore_kind rj_chore_kind_named(const char *name);

/* Adds it, or replaces the one of that kind and subject. */
void rj_store_save_chore(rj_db *db, const rj_chore *chore);
void rj_store_delete_chore(rj_db *db, rj_chore_kind kind, int64_t subject);
/* Fills in the rest. False if there is no chore of that kind and subject. */
bool rj_store_load_chore(rj_db *db, rj_chore *chore);
bool rj_store_has_chores(rj_db *db, rj_chore_kind kind);
/* Appends every chore to `chores`, as an array of rj_chore. */
void rj_store_list_chores(rj_db *db, rj_buffer *chores);

/* Which rows of `bests` may be out of date. */
typedef struct {
    bool board;        /* all of this board, and its runs' tiebreaks too */
    bool some_players; /* those of players who have a chore */
} rj_stale_bests;

rj_stale_bests rj_store_find_stale_bests(rj_db *db, int64_t board);

/* A run, as the chores that refresh bests see it. */
typedef struct {
    int64_t board;
    rj_measured_run run;
    bool played;
    bool decides_best; /* it is its player's stored best, or they lack one and it may count */
    bool guest;
    int64_t proof, sender;
} rj_chore_run;

/* Visits the chore's next RJ_SWEEP_BATCH runs, newest first, until the visitor returns false. The
 * visitor may write. True if it has seen the last of them. */
bool rj_store_each_chore_run(rj_db *db, const rj_chore *chore,
                             bool (*visit)(const rj_chore_run *run, void *context), void *context);

/* Each deletes one batch and moves `below` on. True once nothing is left, in the first two cases
 * not even the subject's own row. */
bool rj_store_purge_player(rj_db *db, rj_chore *chore);
bool rj_store_purge_board(rj_db *db, rj_chore *chore);
bool rj_store_purge_tickets(rj_db *db, rj_chore *chore);

#endif
