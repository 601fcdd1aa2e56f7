/* ---- Reading and writing replays ---- */
#define RJ_MAX_INPUT_GROWTH 16        /* inputs in memory, as a multiple of the limit on a body */
#define RJ_MAX_FRAME_DATA (64u << 20) /* `bytes` data written for one run; `rle` has no limit */
#define RJ_MAX_STORED_BYTES (256u << 20) /* a stored replay once inflated: stops a planted bomb */
#define RJ_MAX_JSON_VALUES 1048576       /* in one document: a hash for each frame of four hours */
#define RJ_MAX_JSON_CONTAINERS 65536     /* objects and arrays: each costs some 200 bytes to hold */
#define RJ_MAX_FORM_FIELDS 256           /* in a form or a query: a Game Jolt batch has 50 */
#define RJ_MAX_META_DEPTH 31             /* of JSON text in a field: the body's default, less one */
#define RJ_MAX_PACKED_STEPS 16777216   /* decisions in one `packed` stream: under a second's work */
#define RJ_MAX_PACKED_STEPS_A_BYTE 128 /* so that a tiny stream cannot ask for much work */

/* ---- Examining runs ---- */
#define RJ_MAX_EDGES                                                                               \
    65536 /* presses, releases and moves compared, from a run's start: 3 hours of keys */
#define RJ_KEPT_SKETCHES 8 /* for one run: each is a write at a random place in the index */
#define RJ_ASKED_SKETCHES                                                                          \
    16 /* twice as many, so that a copy padded to twice the length is found                        \
        */
#define RJ_RUNS_A_SKETCH                                                                           \
    8                     /* the earliest; it keeps a look-up's cost from growing with the board   \
                           */
#define RJ_MAX_SUSPECTS 4 /* earlier runs that one upload is compared with */
#define RJ_MAX_PEERS 7    /* more runs, to see how alike the board's honest runs are */
#define RJ_MAX_PEER_BYTES 262144 /* stored: one huge run must not slow every later upload */
#define RJ_MAX_STRETCHES 16      /* listed in a `copied` flag: the longest */
#define RJ_RECENT_RUNS 256       /* of a board, that peers and outliers are judged from */
#define RJ_RECENT_OWN_RUNS 64    /* of a player, likewise */
