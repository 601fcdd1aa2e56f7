/* One line for each event, on standard error. Users' text cannot break a line or forge one. */
#ifndef RJ_LOG_H
#define RJ_LOG_H

typedef enum {
    RJ_LOG_ERROR,
    RJ_LOG_WARN,
    RJ_LOG_INFO
} rj_log_level;

void rj_log(rj_log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
