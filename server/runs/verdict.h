/* From what a worker found to the run's row. Only the simulation makes a score: the claim is
 * compared with it, and nothing more. */
#ifndef RJ_VERDICT_H
#define RJ_VERDICT_H

#include "server/boards/run_state.h"
#include "server/runs/attempt.h"

/* These two leave the status alone: they set the run's `code` and `why` if it does not hold. The
 * first takes the score, frames, outcome, stats and the board's metrics from the finished job. */
void rj_verdict_score(rj_attempt *attempt);
void rj_verdict_check_outcome(rj_run *run, const rj_board *board);

/* Makes a pending run that has a `code` rejected, or failed with a time for its next try. */
void rj_verdict_refuse(rj_run *run);

/* All that can be judged outside the write, for a job that has a result. It makes run.inputs the
 * hash of the frames up to the finish, and packs those. The run is still pending. */
rj_status rj_verdict_prepare(rj_attempt *attempt, rj_error *error);

/* The rest, inside the write, with attempt->board up to date: tickets, duplicates, flags, review,
 * the status, the row and the ranks. `row` is the run as it is stored, or NULL if it is not yet.
 * RJ_GAME_UNAVAILABLE, with the run still pending, if other files than its version's judged it. */
rj_status rj_verdict_apply(rj_db *db, rj_attempt *attempt, const rj_run *row, rj_error *error);

/* Makes the look-ups of that, for a write's `foresee`. */
void rj_verdict_foresee(rj_db *db, const rj_attempt *attempt);

/* For write work: sees that the game's files are its version's. The first to pass a run become so.
 */
rj_status rj_verdict_check_files(rj_db *db, const rj_attempt *attempt, rj_error *error);

/* After the verdict is on disk. */
void rj_verdict_announce(const rj_attempt *attempt);

#endif
