/* ---- Games and their verification ---- */
#define RJ_MAX_GAMES 1024              /* versions loaded at once */
#define RJ_MAX_MANIFEST (1 << 20)      /* bytes in a game.json: room for thousands of boards */
#define RJ_MAX_GAME_FILES 200000       /* under --games, or in one version: each is visited */
#define RJ_MAX_GAME_DEPTH 32           /* folders within folders, which are walked by recursion */
#define RJ_MAX_WASM (64 << 20)         /* bytes in a core for the browser, which stays in memory */
#define RJ_MAX_COMMAND_WORDS 128       /* in a manifest's `command`, and paths in its `read` */
#define RJ_MAX_FPS 1000                /* a frame is no shorter than the clock's millisecond */
#define RJ_MAX_TIMEOUT 3600            /* seconds that a manifest may give one run */
#define RJ_MAX_MEMORY 65536            /* MiB that a manifest may give one run */
#define RJ_MAX_REPLAY_FILE (256 << 20) /* bytes of a replay on the command line, also unpacked */
#define RJ_MAX_CORE_OUTPUT (16 << 20)  /* bytes that a core may print, beside its hashes */
#define RJ_MAX_KEPT_OUTPUT 4096        /* the last bytes of that, stored with a failed run */
#define RJ_MAX_CORE_PRODUCT (64 << 20) /* bytes of a clip or a state that a core hands back */
#define RJ_MAX_CORE_PROCESSES 64       /* at once: a wrapper, a display and an engine need five */
#define RJ_MAX_CORE_THREADS 1024       /* in all of them: runtimes start a few for each CPU */
#define RJ_MAX_CORE_DESCRIPTORS 1024   /* open in each of them */
#define RJ_MAX_SCRATCH (256 << 20)     /* bytes in a core's scratch folder, beside its job file */
#define RJ_MAX_SCRATCH_FILES 8192      /* files there: a clip's frames and an engine's caches */
#define RJ_MAX_HIDDEN 4                /* paths kept from cores: data, settings and keys */
#define RJ_MAX_SPARE_WORKERS 4         /* for other games while slow runs hold every worker */
#define RJ_MAX_HOSTS 4                 /* libraries that one worker keeps loaded */
#define RJ_MAX_IDLE_ACCOUNTS 64        /* addresses whose use of workers is remembered per game */
#define RJ_MAX_CAUSE 120               /* bytes in the `cause` that a command gives for a clip */
