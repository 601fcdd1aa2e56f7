/* ---- game ---- */
#define RJ_MAX_STATE (256 << 20)        /* bytes in a library's state, which snapshots copy whole */
#define RJ_MAX_CLIP_SECONDS 30          /* in one clip: 900 pictures, which anyone may ask for */
#define RJ_MAX_CLIP_BYTES (64 << 20)    /* in one clip: 30 seconds of noise still fit */
#define RJ_MAX_CLIP_SOURCE_SIDE 4096    /* pixels across a picture that a `command` game draws */
#define RJ_MAX_CLIP_RENDERS 8           /* different clips being drawn or waiting, at once */
#define RJ_MAX_CLIP_WAIT_MS (60 * 1000) /* for a clip, after which the client is told to retry */
