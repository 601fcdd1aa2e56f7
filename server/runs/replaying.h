/* A reverify or a release, as the thread that does it sees it. reverify.c has that thread. */
#ifndef RJ_REPLAYING_H
#define RJ_REPLAYING_H

#include "server/boards/releases.h"
#include "server/runs/attempt.h"
#include "server/store/reverify.h"

typedef struct {
    rj_runs *runs;
    rj_reverification row;
    rj_runs_choice choice;
    rj_buffer boards;    /* the numbers of those whose runs are to be played, rising */
    bool board_is_moved; /* to the job's version, or it need not be */
    int64_t saved;       /* when the progress last was, in ticks */
} rj_replaying;

/* ---- replaying.c ---- */

enum {
    RJ_PROGRESS_MS = 500 /* between saves of a job's progress, at most */
};

/* Makes the caller the row's holder, once that is stored. */
void rj_replaying_hold(rj_reverification *row, int64_t now);
/* Is a running job without a holder who is still at work? */
bool rj_replaying_is_abandoned(const rj_runs *runs, const rj_reverification *row, int64_t now);
/* Write work whose context is the job. RJ_CONFLICT if it has been taken over. */
rj_status rj_replaying_save(rj_db *db, void *job, rj_error *error);
/* Is it trouble that may pass, after which the job stays running? */
bool rj_replaying_goes_on(const rj_replaying *job, rj_status status);
/* Stores how the thread ended. */
void rj_replaying_end(rj_replaying *job, rj_status status, const rj_error *cause);
/* Saves the progress now and then. It fails once the server is stopping. */
rj_status rj_replaying_keep_going(rj_replaying *job, rj_error *error);

/* ---- release.c ---- */

/* RJ_NOT_FOUND if the release names no board. */
rj_status rj_release_check(rj_runs *runs, const rj_reverification *row, rj_error *error);
/* For the write that begins a release which applies: ends those under way that it replaces.
 * RJ_CONFLICT if one of the game is under way that it does not. */
rj_status rj_release_replace_earlier(rj_db *db, const rj_reverification *row, rj_error *error);
/* Moves the boards, or in a preview only tries to, and fills the job's `boards`. */
rj_status rj_release_move_boards(rj_replaying *job, rj_error *error);
/* Thaws the boards that the job has frozen. A release also thaws those of its game that earlier
 * jobs have left so. */
rj_status rj_release_thaw_boards(rj_replaying *job, rj_error *error);

/* ---- rescore.c ---- */

/* Finds the game for a loaded attempt, in `version` or for "" in the run's own, and makes the
 * replay one of that version. False if it cannot be played; its job then says why. */
bool rj_rescore_adapt(rj_attempt *attempt, const char *version);
/* Adds the run to the job's changes if it came out otherwise, and applies that if the job does.
 * A failure is never applied, nor another status to a run on which an admin has decided. */
rj_status rj_rescore_finish(rj_attempt *attempt, rj_replaying *job, int64_t now, rj_error *error);

#endif
