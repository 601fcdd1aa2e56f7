/* Every process that verifies is this program started anew under another name, with no arguments
 * and no environment. It holds nothing of the server, and can be started from any thread. */
#ifndef RJ_PROCESS_H
#define RJ_PROCESS_H

#include "common/base/status.h"

#include <sys/types.h>

/* The descriptors that they start with, after the standard three. */
enum {
    RJ_FD_CHANNEL = 3, /* jobs and results */
    RJ_FD_CONTROL = 4, /* a keeper's reports; the folder of pictures to gather */
    RJ_FD_PLAN = 5,    /* what a keeper is to build */
    RJ_FD_COUNT = 6,
};

/* files[i] becomes descriptor i; -1 is /dev/null. RJ_OVERLOADED if it cannot be started. */
rj_status rj_process_start(const char *role, const int files[RJ_FD_COUNT], pid_t *pid,
                           rj_error *error);
/* Waits for it to end, and gives its wait status. */
int rj_process_reap(pid_t pid);
/* Whose fault it is that a core gave no result, as a job's status, from its wait status. */
rj_status rj_process_blame(int wait_status, rj_error *error);

/* Closes `*file` unless it is -1, and sets it to -1. */
void rj_close(int *file);
/* One message with a descriptor, or with none for -1. */
bool rj_send_with_file(int socket, const void *data, size_t size, int file);
ssize_t rj_receive_with_file(int socket, void *data, size_t size, int *file);
/* The same with up to three. Those that did not come are -1. */
bool rj_send_with_files(int socket, const void *data, size_t size, const int *files, size_t count);
ssize_t rj_receive_with_files(int socket, void *data, size_t size, int *files, size_t count);

/* In the new process: lowers its priority, and makes it the kernel's first choice to kill when
 * memory runs out. */
void rj_process_lower_priority(void);

/* If this process was started as `role`, calls `run` and exits. Call it from a constructor, with
 * the constructor's arguments. That runs before the program's main, so any program that can start
 * the role can also be it: a test program that forgot would start copies of itself without end. */
void rj_process_take_role(int count, char **words, const char *role, int (*run)(void));

#endif
