/* The devices that a player is signed in on, each with a token, and the codes that sign in more. */
#ifndef RJ_DEVICES_H
#define RJ_DEVICES_H

#include "server/players/players.h"
#include "server/store/identities.h"
#include "server/store/tokens.h"

/* Every way into a player. */
typedef struct {
    rj_device devices[RJ_MAX_DEVICES];
    rj_identity identities[RJ_MAX_IDENTITIES];
    size_t device_count, identity_count;
    bool has_recovery;
} rj_credentials;

rj_status rj_devices_list(rj_store *store, int64_t player, rj_credentials *credentials,
                          rj_error *error);

/* These act for a player whom rj_players_authenticate gave. RJ_UNAUTHORIZED if their token has been
 * ended since, and RJ_BANNED. */

/* Gives the same device a new token. */
rj_status rj_devices_renew(rj_store *store, rj_player *player, rj_token *token, rj_error *error);
/* In place of any earlier one. */
rj_status rj_devices_make_recovery(rj_store *store, rj_player *player, rj_token *code,
                                   rj_error *error);
/* Ends one token, or for 0 all but the one in hand. A banned player may too. RJ_NOT_FOUND. */
rj_status rj_devices_end(rj_store *store, const rj_player *player, int64_t token, rj_error *error);

/* It lasts for RJ_CODE_MS from deed->now, and replaces any earlier one. If the deed has an actor,
 * that is an admin, and only the player's number counts. */
rj_status rj_devices_make_link_code(rj_store *store, rj_player *player, const rj_deed *deed,
                                    rj_token *code, rj_error *error);
/* For an admin: ends one token of a player, or for 0 every token and code. RJ_NOT_FOUND. */
rj_status rj_devices_sign_out(rj_store *store, int64_t player, int64_t token, const rj_deed *deed,
                              rj_error *error);

typedef enum {
    RJ_LINK_CODE,
    RJ_RECOVERY_CODE
} rj_code_kind;

/* By its length, since a player may type either where a game asks for one. */
rj_code_kind rj_code_kind_of(const char *code);
/* RJ_UNAUTHORIZED for a code that is nobody's. RJ_BANNED. */
rj_status rj_devices_sign_in(rj_store *store, const char *code, rj_player *player, rj_grant *grant,
                             rj_error *error);

/* ---- For work inside a transaction ---- */

void rj_credentials_load(rj_db *db, int64_t player, rj_credentials *credentials);
/* rj_player_reload, for a player whose token must still be good. */
rj_status rj_player_reload_with_token(rj_db *db, rj_player *player, rj_error *error);
void rj_grant_token(rj_db *db, int64_t player, const char *way, rj_grant *grant);
/* False if the token with that number has been ended. */
bool rj_grant_again(rj_db *db, int64_t number, rj_token *token);
void rj_grant_recovery(rj_db *db, int64_t player, rj_token *code);

#endif
