/* What the files of this folder share: one attempt at a run's verdict.
 *
 * An attempt is an errand that the end of its job wakes. An upload makes one and usually sees it
 * through, so that the run is inserted already finished, in one commit. Otherwise the run is stored
 * as pending and the backlog goes on, with the same attempt if it has begun or else with a new one.
 */
#ifndef RJ_ATTEMPT_H
#define RJ_ATTEMPT_H

#include "server/audit/examine.h"
#include "server/base/agenda.h"
#include "server/base/budget.h"
#include "server/base/rates.h"
#include "server/runs/runs.h"
#include "server/store/queue.h"

struct rj_runs {
    rj_runs_parts parts;
    const rj_secret *secret;
    bool verifies; /* false on a node that only serves the API */
    rj_agenda *agenda;
    rj_threads *unpackers; /* few, since one upload can unpack to many times its size */
    rj_threads *chores;    /* upkeep, and one for each board that is being played again */
    struct rj_backlog *backlog;
    struct rj_refusals *refusals;
    rj_rates *stored; /* bytes a day, by address */
    _Atomic int reverifying;
    int64_t opened_at;
    int64_t first_number; /* lower ones were given out before that */
    pthread_mutex_t steps_lock;
    int64_t steps_recorded; /* how much of rj_clock_stepped_back is in the database */
};

typedef struct rj_attempt {
    rj_errand errand;
    rj_runs *runs;
    rj_board board;
    const rj_game *game;
    rj_replay replay;
    rj_inputs played;    /* the replay's inputs up to the finish, which share its memory */
    rj_allowance memory; /* for the replay, while it waits */
    rj_run_hash as_sent; /* of every frame, those after the finish too */
    rj_buffer stored;    /* the replay as it is to be kept */
    rj_run run;
    rj_job job;
    rj_claim claim;
    rj_flags flags;
    rj_findings *findings;
    int64_t began; /* in microticks */

    /* The backlog's own. */
    LIST_ENTRY(rj_attempt) link;
    bool from_disk, needs_no_worker;
} rj_attempt;

/* NULL when out of memory. */
rj_attempt *rj_attempt_new(rj_runs *runs);
/* Takes it off the agenda too. Its job must not be in the pool. */
void rj_attempt_free(rj_attempt *attempt);
/* Read work: loads the run that attempt->run.number names, with its board and its replay. */
rj_status rj_attempt_load(rj_db *db, void *attempt, rj_error *error);
/* A run that is `from_disk` is loaded only when its turn comes. */
rj_status rj_attempt_submit(rj_attempt *attempt, rj_urgency urgency, rj_error *error);
/* Fills attempt->stored with as much of the replay as its run needs. */
rj_status rj_attempt_pack(rj_attempt *attempt, rj_error *error);

/* Does a job that has ended say anything about its run? */
static inline bool rj_attempt_has_result(const rj_attempt *attempt)
{
    return attempt->job.status == RJ_OK || attempt->job.status == RJ_VERIFIER_FAILED;
}

/* rj_runs_view, without the rank. */
rj_status rj_runs_load(rj_runs *runs, const rj_viewer *viewer, int64_t number, rj_run_view *view,
                       rj_error *error);
/* Fills a view's `rank` and `best`. `followed` says that memory is known to have seen the run. */
rj_status rj_runs_place(rj_runs *runs, rj_run_view *view, bool followed, rj_error *error);

#endif
