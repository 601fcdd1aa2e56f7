/* Background threads that can be told to stop, and waited for, all together. */
#ifndef RJ_CREW_H
#define RJ_CREW_H

#include "common/base/status.h"

typedef struct rj_crew rj_crew;

/* NULL when out of memory. */
rj_crew *rj_crew_open(void);
/* Tells the threads to stop, and returns when they have. */
void rj_crew_close(rj_crew *crew);

rj_status rj_crew_start(rj_crew *crew, void (*task)(void *), void *context, rj_error *error);
/* False, at once, when it is time to stop. */
bool rj_crew_sleep(rj_crew *crew, int64_t milliseconds);
bool rj_crew_stopping(rj_crew *crew);

#endif
