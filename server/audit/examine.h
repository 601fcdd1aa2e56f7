/* Suspicion: what a true run's inputs and score suggest about how it was made. It only flags. */
#ifndef RJ_EXAMINE_H
#define RJ_EXAMINE_H

#include "server/audit/flags.h"
#include "server/boards/board.h"
#include "server/games/games.h"
#include "server/store/store.h"

/* Checks the manifest's `audit` thresholds. RJ_INVALID_GAME names the field. */
rj_status rj_audit_check_game(const rj_game *game, rj_error *error);

/* A run whose score is true. */
typedef struct {
    const rj_secret *secret; /* to write ids */
    const rj_game *game;
    const rj_board *board;
    const rj_inputs *inputs; /* cut at the finish */
    int64_t run, period, value;
    int64_t player; /* known only by the time of rj_audit_conclude */
} rj_subject;

typedef struct rj_findings rj_findings;

/* The costly part, outside the write. It may use rj_store_read. `findings` may come back NULL. */
rj_status rj_audit_examine(rj_store *store, const rj_subject *subject, rj_findings **findings,
                           rj_error *error);
/* The quick part, inside the write that makes the run accepted or held, before its row is saved:
 * adds `copied`, `inhuman` and `outlier`, and enters the run in the index of copies. */
void rj_audit_conclude(rj_db *db, const rj_subject *subject, const rj_findings *findings,
                       rj_flags *flags);
/* Makes the usual look-ups of that, for a write's `foresee`. */
void rj_outlier_foresee(rj_db *db, const rj_subject *subject);
/* Earlier runs that were flagged as edited copies, when what they share with their source has since
 * proved common on the board. Gives how many. */
size_t rj_audit_cleared(const rj_findings *findings, const int64_t **runs);
void rj_findings_free(rj_findings *findings);

/* The thresholds of `slow` and `unsealed` for a game. */
typedef struct {
    double min_speed;  /* game time over real time, by the median gap between seals */
    double min_sealed; /* the share of the seals that were due */
} rj_pace_thresholds;

rj_pace_thresholds rj_audit_pace_thresholds(const rj_game *game);

#endif
