/* Players: registered ones, who hold a token, and guests, who are only a name. */
#ifndef RJ_PLAYERS_H
#define RJ_PLAYERS_H

#include "server/store/store.h"

typedef struct rj_player {
    int64_t number; /* 0: a guest who has not been looked up, or is new */
    char name[RJ_MAX_NAME_BYTES + 1];
    char skeleton[RJ_MAX_SKELETON_BYTES + 1]; /* equal for names that look alike */
    bool guest, banned;
} rj_player;

/* Checks and normalises a guest's name, of at most `max_name` characters. No database. */
rj_status rj_player_name_guest(const char *name, int64_t max_name, rj_player *player,
                               rj_error *error);
/* RJ_UNAUTHORIZED for a token that is nobody's. */
rj_status rj_players_authenticate(rj_store *store, const char *token, rj_player *player,
                                  rj_error *error);

/* ---- For work inside a transaction ---- */

/* May this player post now? RJ_BANNED; RJ_NAME_TAKEN for a guest with a registered player's name;
 * RJ_UNAUTHORIZED for a player erased meanwhile. Sets a known guest's number and stored name.
 * With `enrol`, which needs write work, a new guest is added. */
rj_status rj_player_admit(rj_db *db, rj_player *player, bool enrol, int64_t now, rj_error *error);
bool rj_player_load(rj_db *db, int64_t number, rj_player *player);

#endif
