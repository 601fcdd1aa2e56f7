/* ---- Command line, log and HTTP ---- */
#define RJ_MAX_CONFIG (256 * 1024)   /* bytes in a --config file: a few dozen lines */
#define RJ_MAX_CONFIG_LINE 8192      /* bytes in one of its lines: a path and its key */
#define RJ_MAX_LOG_LINE 4096         /* bytes in a message: a few errors' worth */
#define RJ_MAX_LOG_BACKLOG (4 << 20) /* bytes of request lines that wait for a slow log */
