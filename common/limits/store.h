/* ---- The database (times in milliseconds) ---- */
#define RJ_MAX_BATCH 64        /* writes in one commit: more saves little and delays the first */
#define RJ_MAX_READERS 8       /* read connections: each has a cache, or a PostgreSQL process */
#define RJ_MAX_STATEMENTS 1024 /* prepared on one connection: several times what there are */
#define RJ_MAX_ARGUMENTS 64    /* of one statement, and so columns in a table */
#define RJ_MAX_TABLES 64       /* that export and backup list in a fixed array */
#define RJ_MAX_WAL_PAGES 4096  /* between checkpoints: 16 MiB to read again after a crash */
#define RJ_MAX_CHECKED_SIZE 33554432  /* a larger database is not read whole on every start */
#define RJ_MAX_STALL 10000            /* that a silent node may hold PostgreSQL's write lock */
#define RJ_MAX_STATEMENT_TIME 300000  /* enough to delete a board of millions of runs */
#define RJ_MAX_EXPORT_LINE 1073741824 /* one row: neither database stores a longer value */
#define RJ_MAX_PROBLEMS 100           /* that `check` prints: it counts the rest */
