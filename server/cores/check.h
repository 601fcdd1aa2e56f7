/* What a test of a game is given, and where its findings go. */
#ifndef RJ_CORES_CHECK_H
#define RJ_CORES_CHECK_H

#include "server/cores/job.h"

typedef struct {
    const char *name;
    const rj_replay *replay;
    bool has_score;
} rj_check_replay;

/* Whether a web game is played in Firefox too. */
typedef enum {
    RJ_FIREFOX_OFF,
    RJ_FIREFOX_AUTO, /* where it can be */
    RJ_FIREFOX_ON,
    RJ_FIREFOX_ONLY,
} rj_check_firefox;

typedef struct {
    const rj_game *game;
    uint32_t random_runs, frames; /* the most in a random run. 0: the usual for its kind */
    uint32_t search_runs;         /* more that may be tried, to find one that gets further */
    bool search_is_default;       /* then a kind whose engine is slow to start may try fewer */
    bool brief;                   /* the runs are too short to say how much of a game they reach */
    uint64_t seed;
    const rj_check_replay *supplied;
    size_t supplied_count;
    rj_check_firefox firefox;
    rj_buffer *report; /* a web game adds a JSON object for each run; may be NULL */

    /* Is told each finding as it is made. `job` is one that failed, or NULL. */
    void (*tell)(void *context, bool is_fault, const char *finding, const rj_job *job);
    void *context;
    unsigned faults, warnings, replays;
    bool proved_little; /* a warning has said why */
} rj_check;

#endif
