/* From what a worker found to the run's row. Only the simulation makes a score: the claim is
 * compared with it, and nothing more. */
#ifndef RJ_VERDICT_H
#define RJ_VERDICT_H

#include "server/runs/attempt.h"

/* Makes the run rejected, or for RJ_VERIFIER_FAILED failed. The caller fills run->why. */
void rj_verdict_refuse(rj_run *run, rj_status code);

/* Takes the score, frames, outcome, stats and the board's metrics from the attempt's finished job.
 * The run becomes failed, rejected as illegal, or accepted so far. */
void rj_verdict_score(rj_attempt *attempt);
/* Rejects an accepted run whose outcome the board does not count. */
void rj_verdict_check_outcome(rj_run *run, const rj_board *board);

/* All that can be judged outside the write, for a job that is done. Cuts the replay at the finish,
 * and makes run.inputs the hash of what is left. */
rj_status rj_verdict_prepare(rj_attempt *attempt, rj_error *error);

/* The rest, inside the write, with attempt->board up to date: tickets, duplicates, flags, review,
 * the row and the ranks. The run is added with `stored`, or updated where that is NULL. */
rj_status rj_verdict_apply(rj_db *db, rj_attempt *attempt, const rj_buffer *stored,
                           rj_error *error);

/* For write work: remembers the files of a game that has verified a run, to notice a change. */
void rj_verdict_note_game(rj_db *db, const rj_attempt *attempt);

/* After the verdict is on disk. */
void rj_verdict_announce(const rj_attempt *attempt);

#endif
