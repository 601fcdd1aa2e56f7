/* Stolen runs: the same inputs and score, sent by another player. */
#ifndef RJ_DUPLICATES_H
#define RJ_DUPLICATES_H

#include "server/runs/attempt.h"

/* For write work, on a run with a fingerprint. Of two such runs the one received first is the
 * original, whichever was verified first; the other is rejected or flagged, as its board says. */
rj_status rj_duplicates_judge(rj_db *db, rj_attempt *attempt, rj_error *error);

#endif
