/* Uploads that a board refuses before they are played leave no run, so they are counted. Anybody
 * can send them, so the counts gather in memory and are saved together now and then, and nothing
 * that a sender makes up tells one count from another. */
#ifndef RJ_REFUSALS_H
#define RJ_REFUSALS_H

#include "server/runs/runs.h"

typedef struct rj_refusals rj_refusals;

/* NULL when out of memory. */
rj_refusals *rj_refusals_open(void);
void rj_refusals_close(rj_refusals *refusals);

/* Counts one, if its code says that the game and the board disagree. `game` is NULL where the
 * upload named none that this server has. It never waits for the disk. */
void rj_refusals_count(rj_runs *runs, int64_t board, const rj_game *game, rj_status code,
                       const rj_error *why);
/* Saves what this node has counted, in one write. What cannot be saved is kept for next time. */
void rj_refusals_save(rj_runs *runs);
/* The time before which counts are no longer shown. */
int64_t rj_refusals_kept_since(void);

#endif
