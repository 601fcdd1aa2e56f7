/* Players: registered ones, who hold a token, and guests, who are only a name. */
#ifndef RJ_PLAYERS_H
#define RJ_PLAYERS_H

#include "server/store/players.h"

/* It is shown once; only its hash is kept. */
typedef struct {
    char text[48];
} rj_token;

/* Checks and normalises a guest's name, of at most `max_name` characters. No database. */
rj_status rj_player_name_guest(const char *name, int64_t max_name, rj_player *player,
                               rj_error *error);
/* RJ_UNAUTHORIZED for a token that is nobody's. A banned player's token is still theirs. */
rj_status rj_players_authenticate(rj_store *store, const char *token, rj_player *player,
                                  rj_error *error);
/* RJ_NOT_FOUND. */
rj_status rj_players_get(rj_store *store, int64_t number, rj_player *player, rj_error *error);
rj_status rj_players_search(rj_store *store, const rj_player_filter *filter,
                            void (*visit)(const rj_player *player, void *context), void *context,
                            rj_error *error);

/* These take a player whose name rj_name_read has set, and give them back whole.
 * RJ_NAME_TAKEN, RJ_BANNED. */
rj_status rj_players_register(rj_store *store, rj_player *player, int64_t now, rj_token *token,
                              rj_error *error);
rj_status rj_players_rename(rj_store *store, rj_player *player, rj_error *error);
/* Registers the player with that `external_id`, or else gives them a new token, and the name
 * unless it is empty. */
rj_status rj_players_vouch(rj_store *store, rj_player *player, int64_t now, rj_token *token,
                           bool *created, rj_error *error);
/* The old token stops working. */
rj_status rj_players_new_token(rj_store *store, rj_player *player, rj_token *token,
                               rj_error *error);

/* Who does something to a player, for the audit log. */
typedef struct {
    const char *actor, *reason;
    int64_t now;
} rj_deed;

/* RJ_NOT_FOUND. Lifting the ban of an erased player gives a player whose number is 0. */
rj_status rj_players_set_ban(rj_store *store, int64_t number, bool banned, const rj_deed *deed,
                             rj_player *player, rj_error *error);
/* With all their runs. RJ_NOT_FOUND. */
rj_status rj_players_erase(rj_store *store, int64_t number, const rj_deed *deed, rj_error *error);

/* ---- For work inside a transaction ---- */

/* May this player post now? RJ_BANNED; RJ_NAME_TAKEN for a guest with a registered player's name;
 * RJ_UNAUTHORIZED for a player erased meanwhile. Sets a known guest's number and stored name.
 * With `enrol`, which needs write work, a new guest is added. */
rj_status rj_player_admit(rj_db *db, rj_player *player, bool enrol, int64_t now, rj_error *error);
/* Adds a registered player and sets their number. `token` may be NULL. RJ_NAME_TAKEN, RJ_BANNED. */
rj_status rj_player_add(rj_db *db, rj_player *player, const rj_token_hash *token, int64_t now,
                        rj_error *error);

rj_token_hash rj_token_digest(const char *token);

#endif
