/* Taking up the games on disk: at start, and when an admin asks for them to be read again. */
#ifndef RJ_CATALOGUE_H
#define RJ_CATALOGUE_H

#include "server/runs/runs.h"

/* Checks the parts of every manifest that are about boards and the audit. */
rj_status rj_catalogue_check(rj_games *games, rj_error *error);

/* Called for each version whose files have changed since it verified runs. */
typedef void (*rj_change_visit)(const rj_game *game, const char *advice, void *context);

/* Makes the manifests' new boards, and logs each changed version. With `accept_changes` those are
 * taken as they are now. `visit` may be NULL. */
rj_status rj_catalogue_adopt(const rj_runs_parts *parts, bool accept_changes, int64_t now,
                             rj_change_visit visit, void *context, rj_error *error);

/* Reads the folder again. After an error the games are as they were. */
rj_status rj_catalogue_reload(const rj_runs_parts *parts, rj_error *error);

#endif
