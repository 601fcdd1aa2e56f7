/* What a sandbox uses, as seen from outside it. */
#ifndef RJ_USAGE_H
#define RJ_USAGE_H

#include "common/limits.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    uint64_t memory; /* bytes that its processes have written to, not those merely reserved */
    uint32_t processes, threads;
} rj_process_usage;

typedef struct {
    uint64_t bytes, files;
} rj_scratch_usage;

typedef struct {
    int64_t processor_ms; /* of the living processes, and of all that they have waited for */
    bool asleep;          /* no thread runs, waits for a processor or a disk, or is stopped */
} rj_time_usage;

/* What the last search for a core's processes found. A zeroed one is ready. */
typedef struct {
    pid_t keeper;
    long newest;   /* the last number that the system had given to any process or thread */
    unsigned uses; /* since */
    rj_process_usage usage;
    pid_t members[RJ_MAX_CORE_PROCESSES + 1]; /* a thread of each */
} rj_census;

/* Does the kernel list a process's children? Without that, a core's processes cannot be found. */
bool rj_usage_available(void);

/* Of the core's processes, which are all those below `keeper` but init. It stops counting just past
 * the limits. Unless `exact`, which is slower, a page counts once for each process that has it. */
rj_process_usage rj_usage_of_processes(pid_t keeper, bool exact);
/* The same, not exact, for looking again and again. A search reads a file for each thread, so it is
 * left out while nothing has been started. */
rj_process_usage rj_usage_lately(pid_t keeper, rj_census *census);

/* The process that init started, or 0. */
pid_t rj_usage_find_core(pid_t keeper);

/* Of `root` and all the processes below it. */
rj_time_usage rj_usage_of_time(pid_t root);

/* `mounted`: the folder is on a file system of its own. Else it is walked, and where that cannot
 * be done it counts as having too many files. */
rj_scratch_usage rj_usage_of_scratch(int folder, bool mounted);
/* The same for a folder that is walked, and may have up to RJ_MAX_WORKSPACE_FILES. */
rj_scratch_usage rj_usage_of_workspace(const char *path);
/* Empties the folder. Call it once no process of the core is left. */
void rj_scratch_clear(const char *path);
/* And removes it. */
void rj_scratch_remove(const char *path);

#endif
