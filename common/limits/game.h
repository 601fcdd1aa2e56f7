/* ---- game ---- */
#define RJ_MAX_STATE (256 << 20)     /* bytes in a library's state, which snapshots copy whole */
#define RJ_MAX_CLIP_SECONDS 30       /* in one clip: 900 pictures, which anyone may ask for */
#define RJ_MAX_CLIP_BYTES (64 << 20) /* in one clip: 30 seconds of noise still fit */
#define RJ_MAX_CLIP_SOURCE_SIDE 4096 /* pixels across a picture that a `command` game draws */
#define RJ_MAX_CLIP_CAUSE 200        /* bytes in a cause of death: a few words */
#define RJ_MAX_CLIPS_KEPT 1024       /* in the cache, which is searched from end to end */
#define RJ_MAX_CLIP_WAITERS 32       /* requests waiting for clips: each holds a thread */
#define RJ_MAX_CLIP_WAIT_MS 60000    /* for a clip, after which the client is told to retry */
