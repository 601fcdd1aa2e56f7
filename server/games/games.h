/* The game versions that this process has: the built-in one, those under --games, and those that
 * were published. A version lives until rj_games_close, through any reload. */
#ifndef RJ_GAMES_H
#define RJ_GAMES_H

#include "server/games/health.h"

typedef struct rj_games rj_games;

/* `folder` may be NULL. Errors are RJ_INVALID_GAME and name the file and the field. */
rj_status rj_games_open(const char *folder, bool builtin, rj_games **games, rj_error *error);
/* The same, and the version in the folder `extra`, unless that is NULL. */
rj_status rj_games_open_with(const char *folder, bool builtin, const char *extra, rj_games **games,
                             rj_error *error);
void rj_games_close(rj_games *games);

/* The newest version where `wanted` is NULL or "". NULL if there is none. */
const rj_game *rj_games_find(rj_games *games, const char *id, const char *wanted);
/* As that, for a version that a request names: RJ_UNKNOWN_VERSION if there is none. It may read
 * the database, for one that another node has just published, so store work must not call it. */
rj_status rj_games_require(rj_games *games, const char *id, const char *wanted,
                           const rj_game **game, rj_error *error);
/* Fills `list`, by id and then from the oldest version, and returns how many. */
size_t rj_games_list(rj_games *games, const rj_game *list[RJ_MAX_GAMES]);
/* The game's game.json, as a message should name it. */
const char *rj_game_manifest_name(const rj_game *game);

/* ---- For the catalogue, which makes one change at a time ---- */

struct rj_version;

/* A copy of the set, to change and check before it counts. With `reread`, the versions under
 * --games are loaded again. Commit the copy or close it. */
rj_status rj_games_stage(rj_games *games, bool reread, rj_games **staged, rj_error *error);
/* Puts it in the place of any with its id and version. The copy owns it, whatever the status. */
rj_status rj_games_put(rj_games *staged, struct rj_version *version, rj_error *error);
/* The same, but the caller still owns it: such a copy is only for checking. */
rj_status rj_games_place(rj_games *staged, struct rj_version *version, rj_error *error);
void rj_games_remove(rj_games *staged, const rj_game *game);
void rj_games_commit(rj_games *games, rj_games *staged);

/* `catch_up` is what rj_games_require calls before it gives up. Set it before threads ask. */
void rj_games_on_miss(rj_games *games, void (*catch_up)(void *context), void *context);

#endif
