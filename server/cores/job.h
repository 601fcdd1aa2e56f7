/* One replay to be played on one game, and what came of it. */
#ifndef RJ_JOB_H
#define RJ_JOB_H

#include "common/sim/result.h"
#include "server/base/address.h"
#include "server/clip/clip.h"
#include "server/cores/game.h"

#include <pthread.h>

typedef enum {
    RJ_JOB_UPLOAD,     /* refused when the queue is full or the address is over its share */
    RJ_JOB_STORED,     /* a run that was acknowledged: as urgent, and never refused for room */
    RJ_JOB_BACKGROUND, /* clips and reverify, which yield to the others */
} rj_urgency;

/* What is done with the replay, unless the job asks for a clip. */
typedef enum {
    RJ_TASK_PLAY,
    RJ_TASK_DESCRIBE, /* also put the last state in `data` as JSON, if the core can show it */
    /* For testing a game. These show the state too, and hash a library that has no hash of its own
     * by its state's bytes. */
    RJ_TASK_FIRST,      /* play it once */
    RJ_TASK_AGAIN,      /* play it after other runs in the same process and scratch folder */
    RJ_TASK_SNAPSHOTS,  /* play it on a library while saving, moving and restoring the state */
    RJ_TASK_OTHER_DATE, /* play it under a false clock, and in another time zone */
    RJ_TASK_WASM,       /* play it on the game's `wasm` instead of its native core */
} rj_task;

/* A state in a job's `data` is a JSON object with one of these members. */
#define RJ_STATE_FIELDS "fields"   /* whatever a command gave as its `state` */
#define RJ_STATE_OBJECTS "objects" /* a library's objects */
#define RJ_STATE_BYTES "bytes"     /* or else the start of its block, in hex */

/* The caller zeroes a job, fills the first part, and keeps it and its replay alive until
 * rj_pool_wait has said true or rj_pool_cancel has returned. */
typedef struct rj_job {
    const rj_game *game;
    const rj_replay *replay;
    uint32_t hash_every; /* 0: no hashes */
    rj_urgency urgency;
    rj_address address;
    rj_clip_request clip; /* with a format, `data` is the clip and `result` does not hold */
    rj_task task;
    int64_t clock_shift; /* for RJ_TASK_OTHER_DATE: seconds into the future */
    /* Both are optional. `prepare` is called when the job's turn has come, on the worker's thread,
     * to fill in the replay; any status but RJ_OK ends the job. `ended` is called with the pool's
     * lock held, and may only wake somebody. */
    rj_status (*prepare)(struct rj_job *job);
    void (*ended)(struct rj_job *job);
    void *context;
    uint64_t files_mark; /* changes when the game's files do: what was loaded from them is stale */

    /* RJ_OK: `result` holds. For RJ_ILLEGAL `error` says why, and in a check it may say why nothing
     * scored. RJ_VERIFIER_FAILED: the core failed. RJ_NOT_FOUND: the game draws no clips. The other
     * two are the server's trouble and say nothing of the run. RJ_OVERLOADED: this attempt was
     * lost; try again soon. RJ_GAME_UNAVAILABLE: the game cannot run on this host until the
     * operator acts. */
    rj_status status;
    rj_error error;
    rj_result result;
    rj_buffer output; /* the end of what a failed core printed, as UTF-8 with no NUL */
    rj_buffer data;
    bool outcome_assumed; /* a command's result named no outcome */
    bool timed_out;       /* why the core failed */
    bool left_backlog;    /* when it ended, every worker had more jobs waiting for it */

    /* The pool's own. */
    struct {
        struct rj_job *next;
        struct rj_account *team, *account;
        struct rj_runner *runner; /* while it plays */
        pthread_cond_t *waiter;
        int64_t since; /* when it was queued and then when it began, in microticks */
        bool begun, done;
    } place;
} rj_job;

/* Frees what the job's results hold. */
void rj_job_free(rj_job *job);

#endif
