/* The bounded log of all that memory holds a copy of. Its numbers have no gaps. */
#ifndef RJ_STORE_CHANGES_H
#define RJ_STORE_CHANGES_H

#include "server/store/bests.h"

/* These numbers are stored: add to the end. */
typedef enum {
    RJ_CHANGE_BEST,     /* a player's best is now this; run 0 is none */
    RJ_CHANGE_SETTINGS, /* a board was made or edited, and its ranks stand */
    RJ_CHANGE_RANKING,  /* a board was ranked anew, or deleted */
    RJ_CHANGE_NAME      /* a player was renamed */
} rj_change_kind;

typedef struct {
    int64_t number; /* set by the store */
    rj_change_kind kind;
    int64_t board;
    rj_best best;
} rj_change;

void rj_store_add_change(rj_db *db, const rj_change *change);
int64_t rj_store_last_change(rj_db *db);
/* Fills `changes` with up to `limit` that follow `after`, and returns how many. */
size_t rj_store_load_changes(rj_db *db, int64_t after, rj_change *changes, size_t limit);

#endif
