/* The inside of a sandbox. It is three processes, of which only the last runs a game's code:
 *
 *   keeper   stays outside, and removes the scratch folder at the end
 *     init   process 1 of the new namespaces; builds the mounts, and starts a core for each run
 *       core   confines itself, and becomes the game's command or a library's host
 *
 * The server holds the other end of RJ_FD_CONTROL and enforces the limits from outside. When it
 * lets go, even by dying, init ends, and with it everything that the core started: through the
 * pid namespace, or else through the process group that bears init's number. Keeper and init each
 * kill that group, so that either may itself be killed.
 *
 * Processes are made by the bare system call. A sanitizer's fork starts a thread, and a process
 * with threads can enter no user namespace. */
#include "server/sandbox/inside.h"
#include "server/sandbox/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

void rj_inside_report(rj_report message, int file)
{
    rj_send_with_file(RJ_FD_CONTROL, &message, sizeof message, file);
}

int rj_inside_report_fault(const rj_error *error)
{
    rj_inside_report((rj_report){.kind = RJ_REPORT_FAULT, .value = errno, .error = *error}, -1);
    return EXIT_FAILURE;
}

pid_t rj_inside_fork(unsigned long namespaces)
{
    return (pid_t)syscall(SYS_clone, namespaces | SIGCHLD, 0, 0, 0, 0);
}

static bool read_plan(rj_plan *plan, rj_error *error)
{
    struct stat info;
    const void *written = MAP_FAILED;
    if (fstat(RJ_FD_PLAN, &info) == 0)
        written = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, RJ_FD_PLAN, 0);
    if (written == MAP_FAILED)
        return rj_plan_fail(error, "reading the sandbox's plan");
    close(RJ_FD_PLAN);
    rj_plan_read(written, plan);
    return true;
}

static bool prepare(rj_inside *inside, rj_error *error)
{
    if (!read_plan(&inside->plan, error))
        return false;
    /* Paths under `read` may be relative to it. */
    if (inside->plan.folder[0] && chdir(inside->plan.folder) != 0)
        return rj_plan_fail(error, "%s", inside->plan.folder);
    inside->program = open("/proc/self/exe", O_PATH | O_CLOEXEC);
    if (inside->program < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0)
        return rj_plan_fail(error, "starting the sandbox");
    return rj_view_make(&inside->plan, &inside->view, error) &&
           (rj_inside_has(inside, RJ_GUARD_NAMESPACES) || mkdir(inside->plan.scratch, 0700) == 0 ||
            rj_plan_fail(error, "making the scratch folder %s", inside->plan.scratch));
}

/* Root needs no user namespace, and in one could not pass through other users' folders. */
static pid_t start_init(rj_inside *inside)
{
    const unsigned long spaces = CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC;
    pid_t init = rj_inside_fork(rj_inside_has(inside, RJ_GUARD_NAMESPACES) ? spaces : 0);
    if (init < 0 && errno == EPERM) {
        inside->new_user = true;
        init = rj_inside_fork(spaces | CLONE_NEWUSER);
    }
    return init;
}

int rj_keeper_main(void)
{
    static rj_inside inside;
    rj_error error;
    inside.user = geteuid();
    inside.group = getegid();
    rj_process_lower_priority();
    if (!prepare(&inside, &error))
        return rj_inside_report_fault(&error);

    pid_t init = start_init(&inside);
    if (init == 0)
        _exit(rj_init_main(&inside));
    if (init < 0) {
        rj_plan_fail(&error, "starting the sandbox");
        rj_inside_report_fault(&error);
    }
    close(RJ_FD_CHANNEL);
    if (init > 0) {
        /* Until init is reaped, no other process can take its number. */
        siginfo_t ignored;
        TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)init, &ignored, WEXITED | WNOWAIT));
        kill(-init, SIGKILL);
        rj_process_reap(init);
        while (waitpid(-init, NULL, __WALL) > 0)
            continue;
    }
    rj_inside_report((rj_report){.kind = RJ_REPORT_EMPTY}, -1);

    /* The server may still want the pictures of a clip. */
    TEMP_FAILURE_RETRY(poll(&(struct pollfd){RJ_FD_CONTROL, POLLIN, 0}, 1, -1));
    if (!rj_inside_has(&inside, RJ_GUARD_NAMESPACES))
        rj_scratch_remove(inside.plan.scratch);
    return EXIT_SUCCESS;
}
