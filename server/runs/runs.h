/* The way of a run: from an upload, through the board's rules and a worker, to a verdict on disk.
 * Every call here may wait for the disk. boards/run_state.c has the life of a run. */
#ifndef RJ_RUNS_H
#define RJ_RUNS_H

#include "server/base/settings.h"
#include "server/boards/boards.h"
#include "server/players/players.h"
#include "server/store/runs.h"
#include "server/verify/pool.h"

typedef struct rj_runs rj_runs;

typedef struct {
    const rj_settings *settings;
    rj_store *store;
    rj_games *games;
    rj_pool *pool;
    rj_boards *boards;
} rj_runs_parts;

/* Starts working through the runs that are pending in the database. */
rj_status rj_runs_open(const rj_runs_parts *parts, rj_runs **runs, rj_error *error);
/* Runs that have no verdict yet stay pending for the next start, or for another node. */
void rj_runs_close(rj_runs *runs);

typedef struct {
    const rj_board *board;
    rj_player player; /* authenticated, or a guest's name */
    json_t *document; /* the replay object, with any `ticket` */
    rj_address address;
    int64_t received_at;
    int64_t number; /* from rj_number_next, on receipt */
    bool async;     /* do not wait for the verdict */
    /* `done` neither waits nor uses the store, so one thread may answer a commit's uploads. */
    bool done_is_quick;
} rj_upload;

/* A run with what is needed to show it. */
typedef struct {
    rj_run run;
    rj_board board;
    int64_t rank; /* its player's place now, or 0 */
    bool best;    /* this run holds that place */
} rj_run_view;

/* RJ_OK: `view` is a run on disk, in any status, and lasts for the call. Whether it was refused is
 * in view->run.code. Any other status: nothing was stored, and `error` says why. */
typedef void rj_upload_done(void *context, rj_status status, const rj_run_view *view, bool resent,
                            const rj_error *error);

/* Takes an upload, and calls `done` exactly once, perhaps before it returns and at the latest soon
 * after RJ_VERDICT_WAIT_MS. It copies the upload and its board. It takes over the caller's
 * reference to the document, which another thread may free. */
void rj_runs_submit(rj_runs *runs, const rj_upload *upload, rj_upload_done *done, void *context);

/* RJ_INVALID_REPLAY or RJ_TOO_LARGE if the upload is unreadable, whoever sent it; else RJ_OK. */
rj_status rj_runs_check_readable(rj_runs *runs, const rj_upload *upload, rj_error *error);

/* Who is looking. */
typedef struct {
    int64_t player; /* 0: anybody */
    bool admin;
    int64_t now;
} rj_viewer;

/* RJ_NOT_FOUND for a run that the viewer may not see. Always free view->run. */
rj_status rj_runs_view(rj_runs *runs, const rj_viewer *viewer, int64_t number, rj_run_view *view,
                       rj_error *error);
/* As that, without the rank, for a viewer who may see the play too. `replay`, unless NULL, gets it
 * cut at the finish. */
rj_status rj_runs_open_replay(rj_runs *runs, const rj_viewer *viewer, int64_t number,
                              rj_run_view *view, rj_replay *replay, rj_error *error);

/* After ranks have moved up for any reason: on boards with `review_top`, puts the runs that have
 * risen into that top, unreviewed, in the review queue. */
void rj_runs_review_risers(rj_runs *runs, int64_t now);

#endif
