/* Times a core fairly on a busy machine.
 *
 * A core is charged for the processor time of all its processes, and for the time that it chooses
 * to sleep. It is not charged while it waits for a processor. A shared processor also does less in
 * a second, so a core that has waited is allowed that much more, up to twice its time. The load
 * therefore fails no run, and one that runs out need not be tried again. The wall clock is only a
 * backstop, and passing that is the server's trouble. */
#ifndef RJ_TIMER_H
#define RJ_TIMER_H

#include "common/base/status.h"

#include <sys/types.h>

/* A zeroed one is ready. All times are in milliseconds. */
typedef struct {
    pid_t root;          /* the process that was measured last, with its descendants */
    int64_t measured_at; /* in ticks */
    int64_t processor;   /* what they had used by then, before this job too */
    int64_t used, slept; /* what the job is charged */
    int64_t still;       /* the sleep since the core last used any processor time */
    bool ran_out;        /* the core has used up its `timeout`, or hangs in its sleep */
} rj_timer;

/* Call it every few milliseconds while a job that began at `started` is under way. Gives
 * RJ_VERIFIER_FAILED once the core has had its time, and RJ_OVERLOADED at the backstop. */
rj_status rj_timer_check(rj_timer *timer, pid_t root, int64_t started, uint32_t timeout_ms,
                         rj_error *error);

#endif
