/* Tests a game for what makes honest runs fail. */
#ifndef RJ_CHECK_H
#define RJ_CHECK_H

#include "server/verify/pool.h"

typedef struct {
    const char *name;
    const rj_replay *replay;
    bool has_score;
} rj_check_replay;

typedef struct {
    const rj_game *game;
    uint32_t random_runs, frames; /* the most in a random run */
    uint64_t seed;
    const rj_check_replay *supplied;
    size_t supplied_count;

    /* Is told each finding as it is made. `job` is one that failed, or NULL. */
    void (*tell)(bool is_fault, const char *finding, const rj_job *job);
    unsigned faults, warnings, replays;
} rj_check;

/* A fault of the game is counted in `check`. An error means that it could not be tested. */
rj_status rj_check_game(rj_pool *pool, rj_check *check, rj_error *error);

#endif
