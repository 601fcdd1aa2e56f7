/* Players: registered ones, who hold tokens, and guests, who share a name (guests.h). */
#ifndef RJ_PLAYERS_H
#define RJ_PLAYERS_H

#include "server/store/events.h"
#include "server/store/players.h"

/* A device's sign-in: what it asks with, and what it is given. */
typedef struct {
    char device[RJ_MAX_DEVICE_NAME + 1];
    int64_t now;

    int64_t number;           /* of the token */
    rj_token token, recovery; /* "" for none */
} rj_grant;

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
rj_status rj_players_register(rj_store *store, rj_player *player, rj_grant *grant, rj_error *error);
rj_status rj_players_rename(rj_store *store, rj_player *player, rj_error *error);

/* What an admin changes. NULL leaves a thing as it is. */
typedef struct {
    const rj_player *named;
    const char *external_id; /* "" for none */
} rj_player_edit;

/* Takes the player's number, and gives them back whole. They cannot take the old name again.
 * RJ_NOT_FOUND, RJ_NAME_TAKEN, RJ_CONFLICT, RJ_BANNED. */
rj_status rj_players_edit(rj_store *store, const rj_player_edit *edit, const rj_deed *deed,
                          rj_player *player, rj_error *error);
/* RJ_NOT_FOUND. Lifting the ban of an erased player gives a player whose number is 0. */
rj_status rj_players_set_ban(rj_store *store, int64_t number, bool banned, const rj_deed *deed,
                             rj_player *player, rj_error *error);
/* With all their runs. RJ_NOT_FOUND. */
rj_status rj_players_erase(rj_store *store, int64_t number, const rj_deed *deed, rj_error *error);

/* ---- For work inside a transaction ---- */

/* May this player post now? RJ_BANNED; RJ_NAME_TAKEN for a guest who may not have that name;
 * RJ_UNAUTHORIZED for a player erased meanwhile. Sets a known guest's number and stored name.
 * With `enrol`, which needs write work, a new guest is added. */
rj_status rj_player_admit(rj_db *db, rj_player *player, bool enrol, int64_t now, rj_error *error);
/* Has a provider or a backend said who they are? With `hold`, which needs write work, they can no
 * longer remove the accounts that show it. */
bool rj_player_has_signed_in(rj_db *db, const rj_player *player, bool hold);
/* Loads a registered player as the transaction sees them: after a merge, as the player whom they
 * became. RJ_UNAUTHORIZED, RJ_BANNED. */
rj_status rj_player_reload(rj_db *db, rj_player *player, rj_error *error);

/* These three give RJ_NAME_TAKEN or RJ_BANNED for a name that the player may not have. */
rj_status rj_player_check_name(rj_db *db, const rj_player *player, rj_error *error);
/* Adds a registered player and sets their number. */
rj_status rj_player_add(rj_db *db, rj_player *player, int64_t now, rj_error *error);
/* Finish the chore RJ_CHORE_REFRESH_PLAYER after the write. */
rj_status rj_player_take_name(rj_db *db, rj_player *player, const rj_player *wanted,
                              rj_error *error);

#endif
