/* The server's clips: drawn by workers, once however many ask, and kept within a bound. Whether a
 * viewer may see a run is not known here: ask that first, on every request. */
#ifndef RJ_CLIP_CACHE_H
#define RJ_CLIP_CACHE_H

#include "server/verify/pool.h"

typedef struct rj_clips rj_clips;

typedef struct {
    int64_t run;
    const rj_game *game;
    rj_clip_request request;
} rj_clip_key;

/* It keeps at most `capacity` bytes of clips, and drops those that were asked for longest ago. */
rj_status rj_clips_open(rj_pool *pool, int64_t capacity, rj_clips **clips, rj_error *error);
/* No thread may still be in a call. Takes NULL. */
void rj_clips_close(rj_clips *clips);

/* Appends the clip to `out` if it is ready. */
bool rj_clips_recall(rj_clips *clips, const rj_clip_key *key, rj_buffer *out);
/* Waits for the clip, and appends it to `out`. RJ_OVERLOADED if too many are waiting already. */
rj_status rj_clips_draw(rj_clips *clips, const rj_clip_key *key, const rj_replay *replay,
                        rj_address address, rj_buffer *out, rj_error *error);

#endif
