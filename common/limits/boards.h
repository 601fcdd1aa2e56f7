/* ---- Boards and players ---- */
#define RJ_MAX_BOARDS 4096           /* every node holds the settings of all, 5 KB each */
#define RJ_MAX_BOARD_VERSIONS 32     /* that one board takes at once */
#define RJ_MAX_SECONDS 315360000     /* in a custom period, or its grace: ten years */
#define RJ_MAX_OPEN_PERIODS 65536    /* in grace at once: an upload's seed is tried against each */
#define RJ_MAX_REVIEW_TOP 1000       /* places under review: more than an admin can watch */
#define RJ_DEFAULT_PAGE 25           /* entries in a page: a screenful */
#define RJ_MAX_PAGE 1000             /* entries in a page, and ids in its `players` */
#define RJ_MAX_CHANGES 65536         /* in the log; a node that is further behind loads anew */
#define RJ_MAX_PAST_PERIODS 64       /* ended periods whose ranks stay in memory */
#define RJ_MAX_PAST_ENTRIES 250000   /* in those together, besides the largest: 25 MB */
#define RJ_MAX_TOP_PAGES 128         /* first pages kept as whole replies */
#define RJ_MAX_TOP_PAGE_ENTRIES 100  /* in such a page: 35 KB */
#define RJ_MAX_NAME_BYTES 256        /* in a player's name: 64 characters of any script */
#define RJ_MAX_SKELETON_BYTES 512    /* in the form by which names are compared */
#define RJ_MAX_EXTERNAL_ID 256       /* bytes in a studio's own id for a player */
#define RJ_MAX_GAMEJOLT_TABLES 256   /* of one game: all are listed in one reply */
#define RJ_MAX_GAMEJOLT_TEXT 255     /* bytes in a private key, a user's token or a score's text */
#define RJ_MAX_GAMEJOLT_BATCH 50     /* calls in a batch, as the protocol says */
#define RJ_MAX_GAMEJOLT_SCORES 100   /* in a listing, likewise */
#define RJ_MAX_GAMEJOLT_DATA 8388608 /* bytes of replays in one reply */
#define RJ_MAX_GAMEJOLT_GUESSES 10   /* wrong tokens a minute for one user: they are short */
