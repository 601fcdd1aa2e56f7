/* ---- Command line, log and HTTP ---- */
#define RJ_MAX_CONFIG (256 * 1024)     /* bytes in a --config file: a few dozen lines */
#define RJ_MAX_CONFIG_LINE 8192        /* bytes in one of its lines: a path and its key */
#define RJ_MAX_ADMIN_REPLY (512 << 20) /* bytes that `admin` takes: a long replay as text */
#define RJ_MAX_LOG_LINE 4096           /* bytes in a message: a few errors' worth */
#define RJ_MAX_LOG_BACKLOG (4 << 20)   /* bytes of request lines that wait for a slow log */
#define RJ_MAX_HEAD                                                                                \
    (32 * 1024)                  /* bytes of a request's line and headers: every connection has it \
                                  */
#define RJ_MAX_URL (1024 * 1024) /* bytes in a long URL: Game Jolt clients put a replay there */
#define RJ_MAX_LONG_URLS 64      /* connections with room for one, at once */
#define RJ_MAX_PATH 1024         /* bytes in a path, without its query: ids are short */
#define RJ_MAX_QUERY_PARAMETERS 64    /* each is compared with the others */
#define RJ_MAX_SMALL_BODY (64 * 1024) /* bytes that a request may hold whatever others hold */
#define RJ_MAX_READ_THREADS 16        /* reads are short, and bound by the processor */
#define RJ_MAX_WRITE_THREADS 384      /* most only wait for a verdict or a commit */
#define RJ_MAX_BULK_THREADS 8    /* for large bodies, whose parsed form is many times their size */
#define RJ_MAX_ADMIN_THREADS 8   /* their own, so that an admin gets through an overload */
#define RJ_MAX_POOL_BACKLOG 1024 /* requests that wait for one of a pool's threads */
#define RJ_MAX_ADDRESS_REQUESTS                                                                    \
    128                            /* of one address in the pools: a third of the write threads    \
                                    */
#define RJ_MAX_RATE_COUNTERS 65536 /* addresses, players and tickets that are counted: 1.5 MiB */
#define RJ_MAX_BEARER 256        /* bytes in a token: those that the server makes are far shorter */
#define RJ_MAX_GUESSES 20        /* wrong admin tokens a minute for one address */
#define RJ_MAX_PROXIES 64        /* ranges in --trusted-proxies: a CDN lists two dozen */
#define RJ_MAX_DRAIN_SECONDS 10  /* for transfers under way when the server stops */
#define RJ_MAX_LINGER_SECONDS 30 /* reading a refused body, so that its sender gets the reply */
