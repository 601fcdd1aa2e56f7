/* Everything that grows has a limit here, with its reason. Those that an operator can change are
 * in the table of settings instead. */
#ifndef RJ_LIMITS_H
#define RJ_LIMITS_H

#include <stdint.h>

/* clang-format off */

/* ---- Replays and games ---- */
#define RJ_MAX_SAFE_INTEGER INT64_C(9007199254740991) /* 2^53-1: exact in every engine's double */
#define RJ_MAX_PLAYERS 8                /* in one run */
#define RJ_MAX_BUTTONS 31               /* a button word is a positive int32 */
#define RJ_MAX_AXES 8                   /* for each player */
#define RJ_MAX_LANES (RJ_MAX_PLAYERS * (1 + RJ_MAX_AXES))
#define RJ_MAX_FRAMES 16777216          /* three days at 60 frames a second */
#define RJ_MAX_START 32                 /* start values: they are held in fixed arrays */
#define RJ_MAX_STATS 32                 /* stats, likewise */
#define RJ_MAX_ID 64                    /* bytes in the id of a game or a board, or in a version */
#define RJ_MAX_KEY 32 /* bytes in the name of a button, axis, start value or stat */
#define RJ_MAX_TITLE 200                /* bytes in the title of a game or a board */
#define RJ_MAX_HASH 64                  /* characters in a state hash: a SHA-256 in hex */
#define RJ_MAX_META 4096                /* bytes of `meta`, which is stored with every run */
#define RJ_MAX_DETAIL 768 /* bytes in an error's message: a path and a sentence or two */

/* ---- Reading and writing replays ---- */
#define RJ_MAX_INPUT_GROWTH 16          /* inputs in memory, as a multiple of the limit on a body */
#define RJ_MAX_FRAME_DATA (64u << 20)   /* `bytes` data written for one run; `rle` has no limit */
#define RJ_MAX_STORED_BYTES (256u << 20) /* a stored replay once inflated: stops a planted bomb */
#define RJ_MAX_JSON_MEMORY (96 << 20) /* for a document's values: a hash a frame for four hours */
#define RJ_MAX_FORM_FIELDS 256          /* in a form or a query: a Game Jolt batch has 50 */
#define RJ_MAX_META_DEPTH 31            /* of JSON text in a field: the body's default, less one */
#define RJ_MAX_PACKED_STEPS 16777216 /* decisions in one `packed` stream: under a second's work */
#define RJ_MAX_PACKED_STEPS_A_BYTE 128  /* so that a tiny stream cannot ask for much work */

/* ---- Examining runs ---- */
/* presses, releases and moves compared, from a run's start: 3 hours of keys */
#define RJ_MAX_EDGES 65536
#define RJ_KEPT_SKETCHES 8 /* for one run: each is a write at a random place in the index */
#define RJ_ASKED_SKETCHES 16 /* twice as many, so that a copy padded to twice the length is found */
#define RJ_RUNS_A_SKETCH 8 /* the earliest; it keeps a look-up's cost from growing with the board */
#define RJ_MAX_SUSPECTS 4               /* earlier runs that one upload is compared with */
#define RJ_MAX_PEERS 7 /* more runs, to see how alike the board's honest runs are */
#define RJ_MAX_RECONSIDERED 3           /* flagged runs that one upload has judged again */
#define RJ_MAX_PEER_BYTES 262144        /* stored: one huge run must not slow every later upload */
#define RJ_MAX_STRETCHES 16             /* listed in a `copied` flag: the longest */
#define RJ_RECENT_RUNS 256              /* of a board, that peers and outliers are judged from */
#define RJ_RECENT_OWN_RUNS 64           /* of a player, likewise */

/* ---- States and clips ---- */
#define RJ_MAX_STATE (256 << 20)        /* bytes in a library's state, which snapshots copy whole */
#define RJ_MAX_CLIP_SECONDS 30          /* in one clip: 900 pictures, which anyone may ask for */
#define RJ_MAX_CLIP_BYTES (64 << 20)    /* in one clip: 30 seconds of noise still fit */
#define RJ_MAX_CLIP_SOURCE_SIDE 4096    /* pixels across a picture that a `command` game draws */
#define RJ_MAX_CLIP_CAUSE 200           /* bytes in a cause of death: a few words */
#define RJ_MAX_CLIPS_KEPT 1024          /* in the cache, which is searched from end to end */
#define RJ_MAX_CLIP_WAIT_MS 60000       /* for a clip, after which the client is told to retry */

/* ---- Games and their verification ---- */
#define RJ_MAX_GAMES 1024               /* versions loaded at once */
#define RJ_MAX_MANIFEST (1 << 20)       /* bytes in a game.json: room for thousands of boards */
#define RJ_MAX_GAME_FILES 200000        /* under --games, or in one version: each is visited */
#define RJ_MAX_GAME_DEPTH 32            /* folders within folders, which are walked by recursion */
#define RJ_MAX_GAME_ZIP (1 << 30)       /* bytes in a published zip, which the database holds */
#define RJ_MAX_GAME_BYTES (INT64_C(2) << 30) /* in its files: every node unpacks them */
#define RJ_MAX_GAME_ENTRIES 100000      /* files and folders in it: each is looked at for a run */
#define RJ_MAX_GAME_PAGE (64 << 20)     /* bytes in a game's page or script that is read whole */
#define RJ_GAME_CHUNK (1 << 20)         /* bytes of a zip in one write: uploads go on between */
#define RJ_ABANDONED_MS 120000          /* of silence from the node that was storing a zip */
#define RJ_MAX_PUBLISHING 4             /* zips at once on one node: each holds an admin thread */
#define RJ_MAX_DRAFTS 8                 /* zips without a manifest; one more discards the oldest */
#define RJ_DRAFT_MS 86400000            /* that a draft is kept: a day */
#define RJ_MAX_WASM (64 << 20)          /* bytes in a core for the browser, which stays in memory */
#define RJ_MAX_PLAY_ITEMS 64 /* in one list of a manifest's `play` */
#define RJ_MAX_PLAY_TEXT 500 /* bytes in one text there */
#define RJ_MAX_COMMAND_WORDS 128        /* in a manifest's `command`, and paths in its `read` */
#define RJ_MAX_FPS 1000                 /* a frame is no shorter than the clock's millisecond */
#define RJ_MAX_TIMEOUT 3600             /* seconds that a manifest may give one run */
#define RJ_MAX_CORE_STILL_MS 10000      /* with no thread running: a verifier awaits nothing */
#define RJ_BACKSTOP_TIMEOUTS 10         /* on the wall clock, after which a starved core is stopped */
#define RJ_BACKSTOP_EXTRA_MS 5000       /* added to those, for the sake of very short timeouts */
#define RJ_MAX_MEMORY 65536             /* MiB that a manifest may give one run */
#define RJ_MAX_REPLAY_FILE (256 << 20)  /* bytes of a replay on the command line, also unpacked */
#define RJ_MAX_CORE_OUTPUT (16 << 20)   /* bytes that a core may print, beside its hashes */
#define RJ_MAX_KEPT_OUTPUT 4096         /* the last bytes of that, stored with a failed run */
#define RJ_MAX_CORE_PRODUCT (64 << 20)  /* bytes of a clip or a state that a core hands back */
#define RJ_MAX_CORE_PROCESSES 64        /* at once: a wrapper, a display and an engine need five */
#define RJ_MAX_CORE_THREADS 1024        /* in all of them: runtimes start a few for each CPU */
#define RJ_MAX_CORE_DESCRIPTORS 1024    /* open in each of them */
#define RJ_MAX_SCRATCH (256 << 20)      /* bytes in a core's scratch folder, beside its job file */
#define RJ_MAX_SCRATCH_FILES 8192       /* files there: a clip's frames and an engine's caches */
#define RJ_MAX_WORKSPACE (32ULL << 30) /* on disk: an import can be many times its game's size */
#define RJ_MAX_WORKSPACE_FILES 1000000 /* an import makes up to five for each file of a game */
#define RJ_MAX_HIDDEN 4                 /* paths kept from cores: data, settings and keys */
#define RJ_MAX_SPARE_WORKERS 4          /* for other games while slow runs hold every worker */
#define RJ_MAX_HOSTS 4                  /* libraries that one worker keeps loaded */
#define RJ_MAX_STANDBY_ENGINES 8        /* started ahead, for the versions that were played last */
#define RJ_MAX_STANDBY_MIB 768          /* in all of those: a browser takes a third of it */
#define RJ_STANDBY_MS 3600000           /* that one of them waits for a run: an hour */
#define RJ_MAX_REWOUND (4 << 20)        /* bytes put back after a library's run; more, and it forks */
#define RJ_MAX_IDLE_ACCOUNTS 64         /* addresses whose use of workers is remembered per game */
#define RJ_MAX_CAUSE 120                /* bytes in the `cause` that a command gives for a clip */

/* ---- Web games ---- */
#define RJ_MAX_WEB_SIDE 4096            /* CSS pixels across or down a game's window */
#define RJ_MAX_WEB_FPS 240              /* the fastest displays: a frame is an animation frame */
#define RJ_MAX_WEB_BUTTONS 128          /* a whole keyboard, with the mouse and a gamepad */
#define RJ_MAX_WEB_EXPRESSION 4096      /* bytes in `score` or another: it runs after each frame */
#define RJ_MAX_WEB_FILE (72 << 20) /* unpacked: as base64 it must fit a DevTools message, 100 MiB */
#define RJ_MAX_BROWSER_MESSAGE (64 << 20) /* from a browser: a hash for each frame of four hours */
#define RJ_WEB_STRETCH 600 /* frames that `timeout` is for: a long run gets it again and again */

/* ---- Godot games ---- */
#define RJ_MAX_GODOT_EXPRESSION 4096    /* bytes in `score` or another: it runs after each tick */
#define RJ_MAX_GODOT_TEXT (16 << 20)    /* bytes in a project.godot, script or scene that is read */
#define RJ_MAX_GODOT_IMPORT_MS 900000   /* of processor time: compressing textures is slow */
#define RJ_GODOT_IMPORT_MS_PER_MIB 5000 /* and this much more, by the size of the project */
#define RJ_MAX_GODOT_IMPORTS 64         /* imported versions that are kept: those used last */
#define RJ_MAX_GODOT_PICTURE_MS 2000    /* of processor time for each: 3D is drawn in software */
#define RJ_GODOT_TOOLS_MIB 2048 /* beside `memory`: for the editor, or a display and an encoder */

/* ---- Runs ---- */
#define RJ_VERDICT_WAIT_MS 5000         /* that an upload waits before it is answered with 202 */
#define RJ_LEASE_MS 15000               /* after which a silent node's runs go to another */
#define RJ_MAX_LOST_ATTEMPTS 3 /* then a run is failed, lest it take down node after node */
#define RJ_FIRST_RETRY_MS 60000 /* until a failed run is tried again; then four times as long */
#define RJ_LONGEST_RETRY_MS 86400000    /* so that a game that is mended is noticed within a day */
#define RJ_MAX_BULK_RETRIES 10240       /* that one request queues: a second or two of writes */
#define RJ_MAX_VERDICT_THREADS 128      /* two batches of writes: one commits while one gathers */
#define RJ_MAX_SMALL_UNPACK 65536       /* as a limit on a body: inputs of 1 MiB in memory */
#define RJ_MAX_UNPACK_THREADS 4         /* for runs beyond that; one address gets one of them */
#define RJ_MAX_KEPT_HASHES 4096         /* stored with a run: one a second for over an hour */
#define RJ_CLOCK_SETTLES_MS 3600000     /* that a jump ahead must last before it expires anything */
#define RJ_KEPT_CLOCK_STEPS 1000        /* the newest: far more than a ticket lives to see */
#define RJ_PENDING_SHARES 8             /* one address may have this fraction of --max-pending */
#define RJ_DISTINCTIVE_CHANGES 50       /* of input: with fewer, two honest runs can be the same */
#define RJ_MAX_RESEND_LENGTHS 32 /* earlier finishes tried on an upload before it is played */
#define RJ_MAX_LATER_COPIES 64 /* that one verdict exposes, having overtaken it in the queue */
#define RJ_MAX_TRIMMED 64               /* runs that `keep` deletes for one upload */
#define RJ_TICKET_DAYS 30               /* a run may wait this long in a client's offline queue */
#define RJ_MAX_SEALS 16384              /* for one ticket: a day's play at the default pace */
#define RJ_SPARE_SEALS 64               /* beyond those that the longest run is due */
#define RJ_SEALS_A_MINUTE 600 /* for one ticket: ten a second, or a backlog sent at once */
#define RJ_SEALS_PER_TICKET 20 /* on average over --max-tickets, before the oldest tickets go */
#define RJ_MAX_REASON 1000              /* bytes in the reason for a decision */
#define RJ_MAX_LIST 1000                /* items in one page of a list */
#define RJ_MAX_REVERIFYING 4            /* jobs at once on one node: each has a thread */
#define RJ_KEPT_REVERIFICATIONS 100     /* the newest, with their lists of changes */
#define RJ_FAILED_RUN_DAYS 366          /* that a run which could not be played is kept */
#define RJ_MAX_DIVERGED_RUNS 5000 /* the newest of a board's version, searched for those places */
#define RJ_MAX_DIVERGENCES 50           /* places listed for each version: the most frequent */
#define RJ_REFUSAL_SAVE_MS 10000 /* between writes of the counts of refused uploads */
#define RJ_MAX_UNSAVED_REFUSALS 256 /* such counts between two writes: one short write */
#define RJ_KEPT_REFUSALS 1000       /* such counts stored, the latest: one reply */
#define RJ_REFUSAL_DAYS 30          /* that such a count lasts after its last upload */
#define RJ_SWEEP_MS 60000               /* between looks for what has been kept long enough */
#define RJ_SWEEP_BATCH 256 /* rows deleted in one write, so that uploads go on between */

/* ---- Boards and players ---- */
#define RJ_MAX_BOARDS 100000            /* every node holds the settings of all, packed */
#define RJ_MAX_BOARD_LIST 4096          /* boards in one page of their list: 3 MB */
#define RJ_MAX_BOARD_LISTS 8            /* such pages kept as whole replies */
#define RJ_MAX_NAMED_BOARDS 100         /* of one game, in a reply that is about something else */
#define RJ_MAX_UNRANKED 512             /* bytes in a board's `unranked_versions` together */
#define RJ_MAX_PLACES 100               /* that give points on an overall board */
#define RJ_MAX_STALE_TOTALS 65536       /* noted for an overall board; then all are added up anew */
#define RJ_MAX_DECIMALS 9               /* with which a value is shown: nanoseconds */
#define RJ_MAX_UNIT 32                  /* bytes in the unit that follows it */
#define RJ_MAX_ZONE_CHANGES 8           /* that a board remembers, for its earlier periods' times */
#define RJ_MAX_BOARD_VERSIONS 32        /* that one board takes at once */
#define RJ_MAX_SECONDS 315360000        /* in a custom period, or its grace: ten years */
#define RJ_MAX_OPEN_PERIODS 65536 /* in grace at once: an upload's seed is tried against each */
#define RJ_MAX_REVIEW_TOP 1000          /* places under review: more than an admin can watch */
#define RJ_DEFAULT_PAGE 25              /* entries in a page: a screenful */
#define RJ_MAX_PAGE 1000                /* entries in a page, and ids in its `players` */
#define RJ_MAX_CHANGES 65536            /* in the log; a node that is further behind loads anew */
#define RJ_MAX_PAST_PERIODS 64          /* ended periods whose ranks stay in memory */
#define RJ_MAX_PAST_ENTRIES 250000      /* in those together, besides the largest: 25 MB */
#define RJ_MAX_TOP_PAGES 128            /* first pages kept as whole replies */
#define RJ_MAX_TOP_PAGE_ENTRIES 100     /* in such a page: 35 KB */
#define RJ_MAX_NAME_BYTES 256           /* in a player's name: 64 characters of any script */
#define RJ_MAX_SKELETON_BYTES 512       /* in the form by which names are compared */
#define RJ_MAX_NAME_INDEXING_MS 2000    /* that one search spends on the index of names */
#define RJ_MAX_EXTERNAL_ID 256          /* bytes in a studio's own id for a player */
#define RJ_MAX_DEVICES 64               /* tokens of one player; one more ends the least used */
#define RJ_MAX_DEVICE_NAME 100          /* bytes in what a device calls itself */
#define RJ_CODE_MS 600000 /* that a link code, or a sign-in in a browser, lasts: ten minutes */
#define RJ_MAX_CODE_GUESSES 10 /* wrong link or recovery codes a minute for one address */
#define RJ_MAX_ALL_CODE_GUESSES 6000 /* wrong link codes a minute on a node: they have 40 bits */
#define RJ_MIN_PROOF 20                 /* bytes in a guest's proof: too many to guess */
#define RJ_MAX_PROOF 128                /* likewise: a SHA-512 in hex */
#define RJ_MAX_REFUSED_WORDS 2000 /* in one list: each is looked for in every new name */
#define RJ_MAX_DOWNLOADS 3 /* of a player's data in a minute: each reads all their replays */
#define RJ_MAX_IDENTITIES 16            /* accounts with providers that a player can add */
#define RJ_MAX_PROVIDERS 16             /* each is a button on the page */
#define RJ_MAX_PROVIDER_TEXT 512        /* bytes in one of a provider's settings */
#define RJ_MAX_PROVIDER_PROOF 8192 /* bytes in a code, token or ticket: Steam's has up to 5,120 */
#define RJ_MAX_PROVIDER_REPLY (256 * 1024) /* bytes: a discovery document has a few thousand */
#define RJ_MAX_PROVIDER_WAIT_MS 10000   /* for all of one sign-in's calls, from its arrival */
#define RJ_MAX_PROVIDER_THREADS 128     /* for those calls; one provider gets a quarter */
#define RJ_MAX_ADMIN_KEYS 256           /* each is compared with an admin request's token */
#define RJ_MAX_KEY_NAME 128             /* bytes in such a key's name: 32 characters */
#define RJ_MAX_GAMEJOLT_TABLES 256      /* of one game: all are listed in one reply */
#define RJ_MAX_GAMEJOLT_TEXT 255 /* bytes in a private key, a user's token or a score's text */
#define RJ_MAX_GAMEJOLT_BATCH 50        /* calls in a batch, as the protocol says */
#define RJ_MAX_GAMEJOLT_SCORES 100      /* in a listing, likewise */
#define RJ_MAX_GAMEJOLT_SESSION_SECONDS 120 /* without a ping, likewise */
#define RJ_MAX_GAMEJOLT_SESSIONS 65536 /* open at once on a node: 1.5 MiB */
#define RJ_MAX_GAMEJOLT_DATA 8388608    /* bytes of replays in one reply */
#define RJ_MAX_GAMEJOLT_GUESSES 10      /* wrong tokens a minute for one user: they are short */

/* ---- Webhooks ---- */
#define RJ_MAX_WEBHOOKS 32              /* each is looked at in a verdict's write, and has a thread */
#define RJ_MAX_LINK 2048                /* bytes in a URL that an admin gives */
#define RJ_MAX_WEBHOOK_SECRET 100       /* "whsec_" and 64 bytes in base64 */
#define RJ_MAX_WEBHOOK_TESTS 8          /* at once on one node: each has a thread */
#define RJ_WEBHOOK_TIMEOUT_MS 15000     /* for a receiver's answer */
#define RJ_MAX_DELIVERY_ATTEMPTS 13     /* which take about three days */
#define RJ_FIRST_DELIVERY_WAIT_MS 5000  /* after a failed attempt; then four times as long */
#define RJ_LONGEST_DELIVERY_WAIT_MS 43200000 /* so that a mended receiver hears within half a day */
#define RJ_LONGEST_WEBHOOK_PAUSE_MS 320000 /* and hears of new things within minutes */
#define RJ_MAX_PENDING_DELIVERIES 100000 /* of one webhook, beyond which the oldest are dropped */
#define RJ_KEPT_DELIVERIES 1000         /* the newest finished ones of a webhook: its log */
#define RJ_MAX_DELIVERY_FACTS 6144      /* bytes stored with one: an error's message, escaped */
#define RJ_GAME_ALERT_MS 3600000        /* between two alerts about one version, from any nodes */

/* ---- The site's look ---- */
#define RJ_MAX_LOGO_SOURCE_SIDE 4096    /* pixels across a logo as it is sent: 64 MiB to decode */
#define RJ_LOGO_SIDE 512                /* and as it is kept, which is enough for a link preview */

/* ---- Command line, log and HTTP ---- */
#define RJ_MAX_CONFIG (256 * 1024)      /* bytes in a --config file: a few dozen lines */
#define RJ_MAX_CONFIG_LINE 8192         /* bytes in one of its lines: a path and its key */
#define RJ_MAX_ADMIN_REPLY (512 << 20)  /* bytes that `admin` takes: a long replay as text */
#define RJ_MAX_LOG_LINE 4096            /* bytes in a message: a few errors' worth */
#define RJ_MAX_LOG_BACKLOG (4 << 20)    /* bytes of request lines that wait for a slow log */
#define RJ_MAX_HEAD (32 * 1024) /* bytes of a request's line and headers: every connection has it */
#define RJ_MAX_URL (1024 * 1024) /* bytes in a long URL: Game Jolt clients put a replay there */
#define RJ_MAX_PATH 1024                /* bytes in a path, without its query: ids are short */
#define RJ_MAX_QUERY_PARAMETERS 64      /* each is compared with the others */
#define RJ_MAX_SMALL_BODY (64 * 1024)   /* bytes that a request may hold whatever others hold */
#define RJ_READ_BYTES (64 * 1024)       /* of a reply count as one more read: about as dear */
#define RJ_MAX_READ_THREADS 16          /* reads are short, and bound by the processor */
#define RJ_MAX_WRITE_THREADS 384        /* most only wait for a commit */
#define RJ_MAX_BULK_THREADS 8 /* for large bodies, whose parsed form is many times their size */
#define RJ_MAX_ADMIN_THREADS 8          /* their own, so that an admin gets through an overload */
#define RJ_MAX_POOL_BACKLOG 1024        /* requests that wait for one of a pool's threads */
#define RJ_MAX_ADDRESS_REQUESTS 128 /* of one address in the pools: a third of the write threads */
#define RJ_MAX_RATE_COUNTERS 65536 /* addresses, players and tickets that are counted: 1.5 MiB */
#define RJ_MAX_BEARER 256 /* bytes in a token: those that the server makes are far shorter */
#define RJ_MAX_GUESSES 20               /* wrong admin tokens a minute for one address */
#define RJ_MAX_PROXIES 64               /* ranges in --trusted-proxies: a CDN lists two dozen */
#define RJ_MAX_DRAIN_SECONDS 10         /* for transfers under way when the server stops */
#define RJ_MAX_LINGER_SECONDS 30 /* reading a refused body, so that its sender gets the reply */

/* ---- The database (times in milliseconds) ---- */
#define RJ_MAX_BATCH 64 /* writes in one commit: more saves little and delays the first */
#define RJ_MAX_WRITE_SLICE 4            /* that one batch of a large change keeps others waiting */
#define RJ_MAX_LEADER_THREADS 4 /* one commits, while others answer for the commits before */
#define RJ_MAX_READERS 8 /* read connections: each has a cache, or a PostgreSQL process */
#define RJ_MAX_STATEMENTS 1024 /* prepared on one connection: several times what there are */
#define RJ_MAX_ARGUMENTS 64             /* of one statement, and so columns in a table */
#define RJ_MAX_TABLES 64                /* that export and backup list in a fixed array */
#define RJ_MAX_WAL_PAGES 4096 /* between checkpoints: 16 MiB to read again after a crash */
#define RJ_MAX_CHECKED_SIZE 33554432    /* a larger database is not read whole on every start */
#define RJ_MAX_STALL 10000              /* that a silent node may hold PostgreSQL's write lock */
#define RJ_MAX_STATEMENT_TIME 300000    /* enough to read a board of millions of runs */
#define RJ_MAX_EXPORT_LINE 1073741824   /* one row: neither database stores a longer value */
#define RJ_MAX_PROBLEMS 100             /* that `check` prints: it counts the rest */

/* clang-format on */

#endif
