/* What rj_boards holds, for the files of this folder alone.
 *
 * Memory is a copy of the database as of change number `applied`, in which the players and
 * boards that later changes name may be newer. Only the follower moves it on.
 * One lock guards all of it, and is never held across a statement. */
#ifndef RJ_BOARDS_MEMORY_H
#define RJ_BOARDS_MEMORY_H

#include "server/boards/boards.h"
#include "server/boards/chores.h"
#include "server/boards/ranks.h"
#include "server/store/changes.h"

#include <pthread.h>

/* A board's settings without their zeros, which are most of them. One block from malloc. */
typedef struct {
    int64_t number, revision;
    char id[RJ_MAX_ID + 1], game[RJ_MAX_ID + 1];
    bool overall;
    const char *names; /* its id and title in one case of letters, after the words */
    uint64_t present[(sizeof(rj_board) / 8 + 63) / 64]; /* a bit for each word that is not 0 */
    uint64_t words[];
} rj_packed_board;

/* What the ladder of an overall board has yet to take in. */
typedef struct {
    struct rj_ladder *next; /* of all such ladders */
    char of[RJ_MAX_ID + 1];
    uint32_t places;   /* that give points, or 0 for a sum */
    bool knows_levels; /* the database has been asked which have runs */
    rj_buffer levels;  /* the numbers of those, rising */
    rj_buffer players; /* whose totals are stale */
    bool all_stale;
} rj_totals;

/* One period's ranks, as the cache holds them. */
typedef struct rj_ladder {
    rj_ranks ranks;
    int64_t ends;
    int64_t since;     /* the change as of which they were loaded: it may be ahead of `applied` */
    uint64_t stamp;    /* new whenever its entries may look different */
    uint64_t used;     /* when it was last asked for, as `requests` was then */
    bool loading;      /* then only the board and the period are set, and nothing may free it */
    rj_buffer backlog; /* the changes that came meanwhile, each with its card */
    rj_totals *totals; /* NULL unless the board is an overall one */
} rj_ladder;

struct rj_boards {
    rj_store *store;
    rj_games *games;
    rj_chore_thread *chores;

    pthread_mutex_t following; /* one thread at a time follows the log */
    int64_t followed;          /* the last change that the store's own follower has seen */

    pthread_mutex_t lock;
    pthread_cond_t loaded;
    int64_t applied;
    rj_packed_board **by_id, **by_number; /* each with room for RJ_MAX_BOARDS */
    size_t count;
    uint64_t list_stamp; /* rises with every change to the list */
    rj_ladder **ladders; /* sorted by board and period */
    size_t ladder_count, ladder_capacity;
    uint64_t requests; /* for ladders, counted to tell which was used longest ago */
    int64_t swept;     /* when ended periods were last counted, in ticks */
    rj_ladder *overall_ladders;
};

/* ---- follower.c ---- */

/* The store's follower. Its context is the boards. */
rj_status rj_boards_follow(rj_db *db, void *context, rj_error *error);

/* ---- list.c ---- */

/* NULL when out of memory. */
rj_packed_board *rj_board_pack(const rj_board *board);

/* ---- list.c, with the lock held ---- */

/* Takes over `board`, in the place of the one with that number. NULL for none. */
void rj_boards_replace(rj_boards *boards, int64_t number, rj_packed_board *board);
/* Takes over these boards, in the place of all. */
void rj_boards_replace_all(rj_boards *boards, rj_packed_board **list, size_t count);
/* NULL if there is none. */
const rj_packed_board *rj_boards_numbered(const rj_boards *boards, int64_t number);
/* An overall board gets the settings that it has from its levels. */
void rj_boards_unpack(const rj_boards *boards, const rj_packed_board *packed, rj_board *board);
/* Of the board with that id, or 0. */
int64_t rj_boards_revision(const rj_boards *boards, const char *id);

/* ---- ladders.c, with the lock held ---- */

/* NULL unless it is in memory. It is valid until the lock is let go. */
rj_ladder *rj_ladders_peek(rj_boards *boards, int64_t board, int64_t period);
/* As that, but loads it if need be, for which it lets go of the lock. */
rj_status rj_ladders_get(rj_boards *boards, const rj_board *board, int64_t period,
                         rj_ladder **ladder, rj_error *error);
void rj_ladders_apply(rj_boards *boards, const rj_change *change);
void rj_ladders_clear(rj_boards *boards);

/* ---- overall.c, with the lock held ---- */

/* Tells the overall ladders of a change. `rank` is the better of its player's places before and
 * after it: 0 if that is not known. */
void rj_totals_note(rj_boards *boards, const rj_change *change, int64_t rank);
bool rj_totals_stale(const rj_totals *totals);
/* Adds up what is stale, for which it lets go of the lock. The ladder is marked as loading. */
rj_status rj_totals_update(rj_boards *boards, rj_ladder *ladder, rj_error *error);

#endif
