/* A sandbox from the server's side: starting one, watching its core, and ending it. */
#ifndef RJ_SANDBOX_H
#define RJ_SANDBOX_H

#include "server/sandbox/plan.h"
#include "server/sandbox/timer.h"
#include "server/sandbox/usage.h"

typedef struct {
    pid_t keeper; /* 0: there is none, and nothing else here holds */
    unsigned guards;
    int control, scratch;
    int channel;               /* to the core, if the plan `hosts` or `talks` */
    int outputs[2];            /* the core's standard output and error */
    rj_scratch_usage at_start; /* what the scratch folder held at first */
    uint64_t given;            /* bytes that were put there for the core */
    bool vacant;               /* it has no core, and nothing that an earlier one left */
} rj_sandbox;

/* The bounds on one job. Every wait for a core goes through one of these. */
typedef struct {
    int cancel; /* a descriptor that becomes readable when the job is no longer wanted, or -1 */
    uint32_t timeout_ms; /* as timer.h counts time */
    uint32_t memory_mib;
    size_t output_limit;
    int64_t started;     /* in ticks */
    rj_sandbox *sandbox; /* NULL while the wait is for a worker that has none */
    pid_t worker;        /* that worker */

    rj_buffer *printed; /* gets all of standard output; may be NULL */
    rj_buffer tail;     /* ends with the last of both outputs */
    size_t output_size;
    rj_timer timer;
    rj_census census;
    int64_t measured, scratch_measured; /* in ticks */
} rj_watch;

/* Waits for `events` on `file`. RJ_VERIFIER_FAILED when the core passes a bound first, and
 * RJ_OVERLOADED when the job is cancelled or starved of processor time. */
rj_status rj_watch_wait(rj_watch *watch, int file, short events, rj_error *error);
/* Waits until `file` is readable, or the core has used no processor time for `quiet_ms`, or
 * `most_ms` have passed. */
rj_status rj_watch_settle(rj_watch *watch, int file, int64_t quiet_ms, int64_t most_ms,
                          rj_error *error);
/* Forgets all of an earlier try, for another in `sandbox`. */
void rj_watch_restart(rj_watch *watch, rj_sandbox *sandbox);
/* Starts the time limit anew, for a core that has shown that it is getting on. */
void rj_watch_renew(rj_watch *watch);
/* Takes what the core has printed so far. */
rj_status rj_watch_drain(rj_watch *watch, rj_error *error);

/* The scratch folder's path as a core under these guards will see it. */
void rj_sandbox_name_scratch(unsigned guards, rj_buffer *path);
/* Builds watch->sandbox, with no core yet. Always call rj_sandbox_close. */
rj_status rj_sandbox_open(rj_watch *watch, const rj_plan *plan, rj_error *error);
/* Starts a core in a vacant sandbox, or gives its job to one that was started ahead. `job` holds
 * the job and then any replay file, or is -1. */
rj_status rj_sandbox_launch(rj_sandbox *sandbox, const rj_launch *launch, int job, rj_error *error);
/* Both at once, for a sandbox that is to have one core. */
rj_status rj_sandbox_start(rj_watch *watch, const rj_plan *plan, int job, rj_error *error);
/* Waits until the core has ended and nothing that it started is left. */
rj_status rj_sandbox_finish(rj_watch *watch, int *wait_status, rj_error *error);
/* For one that has been left alone: has nothing in it ended meanwhile? */
bool rj_sandbox_is_sound(const rj_sandbox *sandbox);
/* Is the scratch folder as it was at first? */
bool rj_sandbox_untouched(const rj_sandbox *sandbox);
/* The bytes that its processes and its scratch folder hold. */
uint64_t rj_sandbox_memory(const rj_sandbox *sandbox);
/* Has every process in it ended, without waiting. */
void rj_sandbox_stop(const rj_sandbox *sandbox);
/* Ends every process in it, and returns once they are gone. */
void rj_sandbox_close(rj_sandbox *sandbox);

/* Finds by trial the guards that hold here, and logs each that does not. */
rj_status rj_sandbox_probe(unsigned *guards, rj_error *error);

/* A file in memory, or -1. */
int rj_memory_file(void);
bool rj_write_all(int file, const rj_buffer *data);

#endif
