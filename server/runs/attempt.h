/* What the files of this folder share: one attempt at a run's verdict.
 *
 * An upload makes an attempt and usually sees it through, so that the run is inserted already
 * finished, in one commit. Otherwise the run is stored as pending and the backlog takes over,
 * with the same attempt if it has begun or with a new one read from the database. */
#ifndef RJ_ATTEMPT_H
#define RJ_ATTEMPT_H

#include "server/audit/examine.h"
#include "server/runs/runs.h"
#include "server/store/queue.h"

struct rj_runs {
    rj_runs_parts parts;
    const rj_secret *secret;
    bool verifies; /* false on a node that only serves the API */
    struct rj_crew *crew;
    struct rj_backlog *backlog;
    _Atomic int reverifying;
};

typedef struct rj_attempt {
    rj_runs *runs;
    rj_board board;
    const rj_game *game;
    rj_replay replay;
    rj_run run;
    rj_job job;
    rj_claim claim;
    rj_flags flags;
    rj_findings *findings;
    int64_t began;           /* in microticks */
    struct rj_attempt *next; /* among those that the backlog carries */
} rj_attempt;

/* NULL when out of memory. */
rj_attempt *rj_attempt_new(rj_runs *runs);
/* Its job must not be in the pool. */
void rj_attempt_free(rj_attempt *attempt);
/* Read work: loads the run that attempt->run.number names, with its board and its replay. */
rj_status rj_attempt_load(rj_db *db, void *attempt, rj_error *error);
rj_status rj_attempt_submit(rj_attempt *attempt, rj_urgency urgency, rj_error *error);

/* Fills a view's `rank` and `best`. */
rj_status rj_runs_place(rj_runs *runs, rj_run_view *view, rj_error *error);

#endif
