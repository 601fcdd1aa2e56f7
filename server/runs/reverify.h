/* Plays runs again, behind the uploads, and lists or applies what would change. A reverify does so
 * for one board. A release first moves a game's boards to a version. */
#ifndef RJ_REVERIFY_H
#define RJ_REVERIFY_H

#include "server/boards/releases.h"
#include "server/runs/runs.h"
#include "server/store/reverify.h"

/* `job` comes with its game, board, version, `applies`, `choice` and `preview`, and is filled with
 * how it begins; the rest is found in the database. */
rj_status rj_reverify_start(rj_runs *runs, rj_reverification *job, const rj_deed *deed,
                            rj_error *error);

/* Goes on with the jobs whose node has stopped, or that met trouble which may have passed. */
void rj_reverify_resume(rj_runs *runs);

#endif
