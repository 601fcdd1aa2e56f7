/* The rules behind the Game Jolt routes: its games, its users and its form of a score. */
#ifndef RJ_GAMEJOLT_H
#define RJ_GAMEJOLT_H

#include "server/boards/ranks.h"
#include "server/players/players.h"
#include "server/store/gamejolt.h"

#include <jansson.h>

/* ---- games.c ---- */

/* The id of a game or a table: a whole number above 0. */
bool rj_gamejolt_read_id(const char *text, int64_t *id);
/* Makes or replaces a game from an admin's settings. Bad ones give RJ_INVALID_REQUEST. */
rj_status rj_gamejolt_save_game(rj_store *store, int64_t id, const json_t *settings,
                                const rj_deed *deed, rj_gamejolt_game *game, bool *created,
                                rj_error *error);
/* These two give RJ_NOT_FOUND if there is no such game. */
rj_status rj_gamejolt_find_game(rj_store *store, int64_t id, rj_gamejolt_game *game,
                                rj_error *error);
rj_status rj_gamejolt_delete_game(rj_store *store, int64_t id, const rj_deed *deed,
                                  rj_error *error);
/* All but the key. */
void rj_gamejolt_write_game(const rj_gamejolt_game *game, rj_buffer *out);

/* ---- users.c ---- */

/* These take a player whose name rj_name_read has set, and give them back whole.
 * RJ_UNAUTHORIZED, RJ_BANNED, RJ_RATE_LIMITED; RJ_NOT_FOUND if nobody has registered the name. */
rj_status rj_gamejolt_sign_in(rj_store *store, const char *token, int64_t now, rj_player *player,
                              rj_error *error);
/* Registers the name with that token. If it has been registered meanwhile, signs in. */
rj_status rj_gamejolt_enrol(rj_store *store, const char *token, int64_t now, rj_player *player,
                            rj_error *error);
/* The guest or the registered player of that name, as `guest` says. RJ_NOT_FOUND, also if banned.
 */
rj_status rj_gamejolt_find_player(rj_store *store, rj_player *player, rj_error *error);
/* Clients hold a user's id in 31 bits, so this is a digest of the player's and may not be unique.
 */
int64_t rj_gamejolt_user_id(const rj_secret *secret, int64_t player);

/* ---- sessions.c ---- */

/* Opens a session, or keeps it open for another RJ_MAX_GAMEJOLT_SESSION_SECONDS. */
void rj_gamejolt_open_session(int64_t game, int64_t player, int64_t now);
void rj_gamejolt_close_session(int64_t game, int64_t player);
bool rj_gamejolt_has_session(int64_t game, int64_t player, int64_t now);

/* ---- scores.c ---- */

typedef struct {
    bool listed; /* false for a run that has just gone */
    char name[RJ_MAX_NAME_BYTES + 1];
    bool guest;
    int64_t submitted_at;
    rj_gamejolt_form form; /* for a run that came another way, empty */
} rj_gamejolt_score;

rj_status rj_gamejolt_note_form(rj_store *store, int64_t run, const rj_gamejolt_form *form,
                                rj_error *error);
/* Fills one of `scores` for each place. */
rj_status rj_gamejolt_read_scores(rj_store *store, const rj_slice *slice, rj_gamejolt_score *scores,
                                  rj_error *error);

#endif
