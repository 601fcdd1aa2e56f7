/* Tells on standard error how far a long command has come. A short one says nothing. */
#ifndef RJ_PROGRESS_H
#define RJ_PROGRESS_H

#include <stdint.h>

typedef struct {
    const char *command; /* "backup" */
    const char *unit;    /* "rows" */
    int64_t done, total; /* a total of 0 is unknown */
    int64_t next_report;
} rj_progress;

void rj_progress_start(rj_progress *progress, const char *unit, int64_t total);
void rj_progress_add(rj_progress *progress, int64_t count);

#endif
