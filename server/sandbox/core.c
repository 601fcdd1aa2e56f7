/* The core's process, from its start until it has confined itself and become the command. */
#include "server/sandbox/inside.h"
#include "server/sandbox/process.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    STACK_SIZE = 1 << 20, /* Landlock's rules take a path's worth for each level of folders */
};

typedef struct {
    const rj_inside *inside;
    const int *streams;
} core_start;

static bool set_variables(const char *const variables[][2], size_t count, rj_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (setenv(variables[i][0], variables[i][1], 1) != 0)
            return rj_plan_fail(error, "setting the environment");
    return true;
}

/* A time namespace would not do: it moves every clock but the one that tells the date. */
static bool falsify_clock(const rj_plan *plan, rj_error *error)
{
    char shift[32];
    snprintf(shift, sizeof shift, "%+lld", (long long)plan->head.clock_shift);
    const char *const variables[][2] = {
        {"LD_PRELOAD", plan->faketime},
        {"FAKETIME", shift},
        /* Engines wait by the monotonic clock, and rebuild their caches by files' dates. */
        {"FAKETIME_DONT_FAKE_MONOTONIC", "1"},
        {"NO_FAKE_STAT", "1"},
        {"TZ", "<+0545>-5:45"},
        /* Else a program that was built with a sanitizer refuses any preloaded library. */
        {"ASAN_OPTIONS", "verify_asan_link_order=0"},
    };
    return set_variables(variables, RJ_COUNT(variables), error);
}

static bool set_environment(const rj_inside *inside, rj_error *error)
{
    const char *const variables[][2] = {
        {"HOME", inside->plan.scratch},
        {"TMPDIR", inside->plan.scratch},
        {"XDG_RUNTIME_DIR", inside->plan.scratch},
        {"PATH", RJ_PROGRAM_PATH},
        {"LANG", "C.UTF-8"},
        {"TZ", "UTC"},
        /* There is no sound card, and some engines will not start without one. */
        {"SDL_AUDIODRIVER", "dummy"},
        {"ALSOFT_DRIVERS", "null"},
        /* Else SDL looks for gamepads anew on each frame, which makes Godot 4 far slower. */
        {"SDL_AUTO_UPDATE_JOYSTICKS", "0"},
        /* Else .NET maps a file larger than the scratch folder. */
        {"DOTNET_EnableWriteXorExecute", "0"},
    };
    /* With restartable sequences, a core could have the kernel lead it out of being rewound. */
    const char *const of_a_host[][2] = {{"GLIBC_TUNABLES", "glibc.pthread.rseq=0"}};
    return set_variables(variables, RJ_COUNT(variables), error) &&
           (!inside->plan.head.runs_self || set_variables(of_a_host, 1, error)) &&
           (!inside->plan.faketime[0] || falsify_clock(&inside->plan, error));
}

bool rj_core_process_prepare(rj_inside *inside, rj_error *error)
{
    const rj_plan_head *head = &inside->plan.head;
    unsigned guards = head->guards | (head->loopback ? RJ_OWN_LOOPBACK : 0) |
                      (inside->plan.workspace[0] ? RJ_HAS_WORKSPACE : 0);
    return set_environment(inside, error) &&
           (!rj_inside_has(inside, RJ_GUARD_SECCOMP) ||
            rj_seccomp_compile(RJ_CALLS_PROGRAM, guards, &inside->filter, error));
}

static bool lower_limit(__rlimit_resource_t resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = most < limit.rlim_max ? most : limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

static bool drop_privileges(const rj_inside *inside, rj_error *error)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    rlim_t largest_file = inside->plan.workspace[0] ? RJ_MAX_WORKSPACE : RJ_MAX_SCRATCH;
    /* With no new privileges, exec does not give root its capabilities back. */
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        (rj_inside_has(inside, RJ_GUARD_CAPABILITIES) && syscall(SYS_capset, &header, none) != 0))
        return rj_plan_fail(error, "giving up privileges");
    if (!lower_limit(RLIMIT_CORE, 0) || !lower_limit(RLIMIT_NOFILE, RJ_MAX_CORE_DESCRIPTORS) ||
        (rj_inside_has(inside, RJ_GUARD_LIMITS) && !lower_limit(RLIMIT_FSIZE, largest_file)))
        return rj_plan_fail(error, "setting limits");
    return true;
}

static bool set_files(const rj_plan *plan, const int streams[3], rj_error *error)
{
    for (int i = 0; i < 3; i++)
        if (dup2(streams[i], i) < 0)
            return rj_plan_fail(error, "opening the standard streams");
    fcntl(RJ_FD_CONTROL, F_SETFD, FD_CLOEXEC);
    if (!plan->head.hosts && !plan->head.talks)
        close(RJ_FD_CHANNEL);
    return chdir(plan->folder[0] ? plan->folder : "/") == 0 ||
           rj_plan_fail(error, "%s", plan->folder);
}

static int run_core(void *argument)
{
    const core_start *start = argument;
    const rj_inside *inside = start->inside;
    const rj_plan *plan = &inside->plan;
    rj_error error;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* For when there are no namespaces, and keeper and init are killed together. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!set_files(plan, start->streams, &error) ||
        (rj_inside_has(inside, RJ_GUARD_LANDLOCK) &&
         !rj_landlock_confine(plan, &inside->view, inside->program, &error)) ||
        !drop_privileges(inside, &error) ||
        (rj_inside_has(inside, RJ_GUARD_SECCOMP) && !rj_seccomp_load(&inside->filter, &error)))
        return rj_inside_report_fault(&error);

    /* The control socket gives up its number, but must stay open in case exec fails. */
    int control = fcntl(RJ_FD_CONTROL, F_DUPFD_CLOEXEC, RJ_FD_COUNT);
    if (plan->head.talks)
        dup2(RJ_FD_CHANNEL, RJ_FD_CONTROL);
    if (plan->head.runs_self) {
        fexecve(inside->program, (char *const *)plan->command, environ);
        rj_plan_fail(&error, "starting %s", plan->command[0]);
    } else if (plan->command[0]) {
        execvp(plan->command[0], (char *const *)plan->command);
        rj_plan_fail(&error,
                     "cannot run \"%.200s\" (it must be executable, and in " RJ_PROGRAM_PATH
                     " or named by a path in the game's folder or under `read`)",
                     plan->command[0]);
    } else {
        return EXIT_SUCCESS;
    }
    dup2(control, RJ_FD_CONTROL);
    return rj_inside_report_fault(&error);
}

/* It borrows init's memory until the exec, since copying that would cost more than a small game's
 * whole run. A sanitizer cannot follow such a process. */
pid_t rj_core_process_start(const rj_inside *inside, const int streams[3])
{
    core_start start = {inside, streams};
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
    pid_t core = rj_inside_fork(0);
    if (core == 0)
        _exit(run_core(&start));
    return core;
#else
    alignas(16) char stack[STACK_SIZE];
    return clone(run_core, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &start);
#endif
}
