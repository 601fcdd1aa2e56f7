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
