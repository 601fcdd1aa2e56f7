/* One stored run, played again. */
#ifndef RJ_RESCORE_H
#define RJ_RESCORE_H

#include "server/runs/attempt.h"
#include "server/store/reverify.h"

/* Finds the game for a loaded attempt, in `version` or for "" in the run's own, and makes the
 * replay one of that version. False if it cannot be played; its job then says why. */
bool rj_rescore_adapt(rj_attempt *attempt, const char *version);

/* Adds the run to the job's changes if it came out otherwise, and applies that if the job does.
 * A failure is never applied, nor another status to a run on which an admin has decided. */
rj_status rj_rescore_finish(rj_attempt *attempt, rj_reverification *job, int64_t now,
                            rj_error *error);

#endif
