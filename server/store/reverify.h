/* Jobs that play a board's runs again, and what they found. Any node can show them. */
#ifndef RJ_STORE_REVERIFY_H
#define RJ_STORE_REVERIFY_H

#include "server/store/store.h"

typedef struct {
    int64_t number;
    char game[RJ_MAX_ID + 1];    /* "" unless it is a release */
    char board[RJ_MAX_ID + 1];   /* in a release also an id of levels, or "" for all its boards */
    char version[RJ_MAX_ID + 1]; /* "": each run's own */
    char choice[8];              /* one of rj_runs_choices, in a release that applies */
    bool applies;
    char status[8]; /* "running", "done" or "failed" */
    rj_error why;
    int64_t done, total, changed, skipped; /* runs */
    int64_t moved, unmoved;                /* boards */
    int64_t updated_at;
    char actor[RJ_MAX_KEY_NAME + 1];
    int64_t preview;          /* the job whose list of changes binds this one, or 0 */
    bool boards_moved;        /* a release has done its first step */
    int64_t at_board, at_run; /* boards and their runs are played by number, and it is past these */
    int64_t holder, lease_until;
} rj_reverification;

void rj_store_add_reverification(rj_db *db, const rj_reverification *job);
/* False, with no change, unless the stored one is running and has this holder. */
bool rj_store_update_reverification(rj_db *db, const rj_reverification *job, int64_t holder);
/* Appends those that are running, as an array of rj_reverification. */
void rj_store_list_running_reverifications(rj_db *db, rj_buffer *jobs);
/* Has a job yet to give a new version's scores to the runs of this board of this game? For a board
 * that stands for others, `prefix` is that of their ids. */
bool rj_store_is_being_rescored(rj_db *db, const char *game, const char *prefix);
/* Deletes a batch of the jobs beyond those that are kept. True if there were none. */
bool rj_store_trim_reverifications(rj_db *db);
bool rj_store_load_reverification(rj_db *db, int64_t number, rj_reverification *job);
/* Those below `before`, newest first. */
size_t rj_store_list_reverifications(rj_db *db, int64_t before, int64_t *jobs, size_t capacity);

/* A board's runs to play again: those that are accepted or held, or that an earlier job rejected.
 */
typedef struct {
    int64_t board;
    int64_t last;        /* those up to this number, */
    const char *version; /* and unless this is "", all of other versions */
} rj_replayable;

int64_t rj_store_count_replayable(rj_db *db, const rj_replayable *runs);
/* The next after `after`, or 0. */
int64_t rj_store_next_replayable(rj_db *db, const rj_replayable *runs, int64_t after);
/* Does a run of another version still wait for its verdict there? */
bool rj_store_awaits_other_version(rj_db *db, const rj_replayable *runs);
void rj_store_set_claimed_score(rj_db *db, int64_t run, int64_t score);

/* Has a job ever changed this run? */
bool rj_store_was_reverified(rj_db *db, int64_t run);

/* `change` is a JSON object. */
void rj_store_add_run_change(rj_db *db, int64_t job, int64_t run, const char *change);
/* False if the job did not list that run. */
bool rj_store_load_run_change(rj_db *db, int64_t job, int64_t run, rj_buffer *change);
/* In order of runs, from after `after`. `name` is the player's now: "" once they are erased. */
typedef void rj_change_visitor(int64_t run, const char *change, const char *name, void *context);
void rj_store_each_run_change(rj_db *db, int64_t job, int64_t after, int64_t limit,
                              rj_change_visitor *visit, void *context);

void rj_store_add_unmoved_board(rj_db *db, int64_t job, const char *board, const char *detail);
void rj_store_each_unmoved_board(rj_db *db, int64_t job,
                                 void (*visit)(const char *board, const char *detail,
                                               void *context),
                                 void *context);

#endif
