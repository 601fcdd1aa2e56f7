/* A sandbox's init. It builds the sandbox, and then for each order of the server starts a core,
 * waits for it, and leaves nothing of it. It runs no code of a game, and reads none of its data.
 *
 * A core that is started ahead must wait for its job. On standard input it finds a pipe. A job file
 * has to be an ordinary file, since engines refuse a FIFO, so init holds a lease on it, and the
 * kernel then keeps the core inside its `open`. The kernel ends that wait after 45 seconds, so init
 * stops the core meanwhile: the call is made anew once it goes on. */
#include "server/base/clock.h"
#include "server/sandbox/inside.h"
#include "server/sandbox/process.h"

#include <assert.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    AWAKE_MS = 20000, /* after which a core that was started ahead is stopped, wherever it is */
};

typedef struct {
    rj_inside *inside;
    pid_t home_group; /* the keeper's */
    int signals, scratch;
    rj_scratch_usage when_empty;

    /* Of the run that is under way. */
    rj_launch launch;
    int streams[3];
    int gate; /* while the core waits for its job: the leased file or the pipe's end; else -1 */
} init;

static bool has_namespaces(const init *self)
{
    return rj_inside_has(self->inside, RJ_GUARD_NAMESPACES);
}

/* ---- Building ---- */

static bool write_text(const char *path, const char *text, rj_error *error)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool done = (file >= 0 && write(file, text, strlen(text)) > 0) ||
                rj_plan_fail(error, "writing %s", path);
    rj_close(&file);
    return done;
}

static bool map_user(const rj_inside *inside, rj_error *error)
{
    char user[32], group[32];
    snprintf(user, sizeof user, "%u %u 1", inside->user, inside->user);
    snprintf(group, sizeof group, "%u %u 1", inside->group, inside->group);
    return write_text("/proc/self/setgroups", "deny", error) &&
           write_text("/proc/self/uid_map", user, error) &&
           write_text("/proc/self/gid_map", group, error);
}

static bool build(init *self, rj_error *error)
{
    rj_inside *inside = self->inside;
    sigset_t heard;
    sigemptyset(&heard);
    sigaddset(&heard, SIGCHLD);
    sigaddset(&heard, SIGIO); /* the core is at the leased file */
    sigprocmask(SIG_BLOCK, &heard, NULL);
    self->signals = signalfd(-1, &heard, SFD_CLOEXEC);
    self->home_group = getpgrp();
    if (self->signals < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0)
        return rj_plan_fail(error, "starting the sandbox");
    if ((inside->new_user && !map_user(inside, error)) ||
        (has_namespaces(self) &&
         !rj_mounts_enter(&inside->view, rj_inside_has(inside, RJ_GUARD_LIMITS), error)) ||
        (inside->plan.head.loopback && !rj_loopback_open(RJ_FD_CHANNEL, error)) ||
        !rj_core_process_prepare(inside, error))
        return false;
    self->scratch = open(inside->plan.scratch, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (self->scratch < 0)
        return rj_plan_fail(error, "%s", inside->plan.scratch);
    self->when_empty = rj_usage_of_scratch(self->scratch, has_namespaces(self));
    return true;
}

/* ---- The job ---- */

static bool copy_part(int to, int job, uint64_t from, uint64_t end)
{
    bool done = to >= 0;
    for (off_t at = (off_t)from; done && (uint64_t)at < end;)
        done = sendfile(to, job, &at, end - (uint64_t)at) > 0;
    return done;
}

static int create(const init *self, const char *name)
{
    return openat(self->scratch, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static bool copy_to_file(const init *self, const char *name, int job, uint64_t from, uint64_t end)
{
    if (from == end)
        return true;
    int file = create(self, name);
    bool done = copy_part(file, job, from, end);
    rj_close(&file);
    return done;
}

/* `job` holds the job and then any replay file. */
static bool hand_over(init *self, int job, rj_error *error)
{
    const rj_plan *plan = &self->inside->plan;
    const uint64_t size = self->launch.job_size, end = size + self->launch.replay_size;
    bool piped = self->gate >= 0 && plan->head.job_on_input, leased = self->gate >= 0 && !piped;
    if (has_namespaces(self) && rj_inside_has(self->inside, RJ_GUARD_LIMITS) &&
        !rj_mounts_make_room(end, error))
        return false;
    /* All of it must be there at once, as a file would be. */
    if (piped && (size > INT32_MAX || fcntl(self->gate, F_SETPIPE_SZ, (int)size) < 0)) {
        errno = ENOMEM;
        return rj_plan_fail(error, "fitting the job into a pipe");
    }
    if ((self->launch.draws && mkdirat(self->scratch, RJ_CLIP_FOLDER, 0700) != 0) ||
        !copy_to_file(self, plan->replay_name, job, size, end) ||
        (!leased && !copy_to_file(self, RJ_JOB_FILE, job, 0, size)) ||
        (self->gate >= 0 && !copy_part(self->gate, job, 0, size)))
        return rj_plan_fail(error, "writing the job in the scratch folder");
    rj_close(&self->gate);
    return true;
}

static bool close_gate(init *self, rj_error *error)
{
    int ends[2];
    if (!self->inside->plan.head.job_on_input) {
        self->gate = create(self, RJ_JOB_FILE);
        return (self->gate >= 0 && fcntl(self->gate, F_SETLEASE, F_WRLCK) == 0) ||
               rj_plan_fail(error, "leasing the job file");
    }
    if (pipe2(ends, O_CLOEXEC) != 0)
        return rj_plan_fail(error, "making a pipe for the job");
    self->streams[STDIN_FILENO] = ends[0];
    self->gate = ends[1];
    return fcntl(self->gate, F_SETFL, O_NONBLOCK) == 0 || rj_plan_fail(error, "the job's pipe");
}

/* ---- The core's processes ---- */

/* For kill and waitpid. They are all the others in the namespace, or else the group that bears
 * init's number, which seccomp lets nobody leave. */
static pid_t whole_core(const init *self)
{
    assert(!has_namespaces(self) || getpid() == 1);
    return has_namespaces(self) ? -1 : -getpid();
}

/* Init founds that group for the core to be born into, and then steps out of it. */
static pid_t start_core(init *self, rj_error *error)
{
    int *input = &self->streams[STDIN_FILENO];
    if (*input < 0)
        *input = self->inside->plan.head.job_on_input
                     ? openat(self->scratch, RJ_JOB_FILE, O_RDONLY | O_CLOEXEC)
                     : open("/dev/null", O_RDONLY | O_CLOEXEC);
    pid_t core =
        *input >= 0 && setpgid(0, 0) == 0 ? rj_core_process_start(self->inside, self->streams) : -1;
    if (core < 0)
        rj_plan_fail(error, "starting the game");
    else if (!has_namespaces(self))
        setpgid(0, self->home_group);
    /* A pipe keeps its reader, so that writing to it cannot fail. */
    if (self->gate < 0)
        rj_close(input);
    return core;
}

static void end_core(const init *self)
{
    kill(whole_core(self), SIGKILL);
    while (waitpid(whole_core(self), NULL, __WALL) > 0 || errno == EINTR)
        continue;
}

/* False if the server has let go. */
static bool take_order(rj_launch *launch, int files[RJ_LAUNCH_FILES])
{
    return rj_receive_with_files(RJ_FD_CONTROL, launch, sizeof *launch, files, RJ_LAUNCH_FILES) ==
           sizeof *launch;
}

static bool release_core(init *self)
{
    int files[RJ_LAUNCH_FILES];
    rj_error error;
    if (!take_order(&self->launch, files))
        return false;
    assert(self->gate >= 0);
    bool done = hand_over(self, files[RJ_LAUNCH_JOB], &error);
    if (done)
        kill(whole_core(self), SIGCONT);
    else
        rj_inside_report_fault(&error);
    for (size_t i = 0; i < RJ_LAUNCH_FILES; i++)
        rj_close(&files[i]);
    return done;
}

/* Reaps whatever ends, until the core does. False if the server lets go first. */
static bool await_core(init *self, pid_t core, int *status)
{
    const int64_t stops_at = rj_clock_ticks() + AWAKE_MS;
    for (bool stopped = false;;) {
        for (pid_t ended; (ended = waitpid(-1, status, WNOHANG | __WALL)) > 0;)
            if (ended == core)
                return true;
        struct pollfd files[] = {{self->signals, POLLIN, 0}, {RJ_FD_CONTROL, POLLIN, 0}};
        struct signalfd_siginfo heard = {0};
        int64_t left = stops_at - rj_clock_ticks();
        int patience = self->gate < 0 || stopped ? -1 : left > 0 ? (int)left : 0;
        long ready = TEMP_FAILURE_RETRY(poll(files, RJ_COUNT(files), patience));
        if (ready < 0 || (files[0].revents && read(self->signals, &heard, sizeof heard) < 0) ||
            (files[1].revents && !release_core(self)))
            return false;
        if (self->gate >= 0 && (ready == 0 || heard.ssi_signo == SIGIO))
            stopped = kill(whole_core(self), SIGSTOP) == 0;
    }
}

/* ---- A run ---- */

/* Is it now as it was when it was built? */
static bool clear_scratch(const init *self)
{
    if (has_namespaces(self))
        rj_mounts_clear(&self->inside->view);
    else
        rj_scratch_clear(self->inside->plan.scratch);
    rj_scratch_usage now = rj_usage_of_scratch(self->scratch, has_namespaces(self));
    return now.files == self->when_empty.files && now.bytes == self->when_empty.bytes;
}

/* False if there is to be no other. */
static bool carry_out(init *self, int job)
{
    rj_error error;
    if (!(self->launch.ahead ? close_gate(self, &error) : hand_over(self, job, &error))) {
        rj_inside_report_fault(&error);
        return false;
    }
    int status = 0;
    for (uint32_t round = 0; status == 0 && round < self->inside->plan.head.rounds; round++) {
        pid_t core = start_core(self, &error);
        if (core < 0)
            rj_inside_report_fault(&error);
        /* The channel is now the core's alone. Its number stays taken. */
        dup3(self->signals, RJ_FD_CHANNEL, O_CLOEXEC);
        if (core < 0 || !await_core(self, core, &status))
            return false;
    }
    end_core(self);
    bool reusable = self->launch.clears && self->gate < 0 && clear_scratch(self);
    rj_inside_report((rj_report){.kind = RJ_REPORT_EXITED, .value = status, .reusable = reusable},
                     -1);
    return reusable;
}

int rj_init_main(rj_inside *inside)
{
    init self = {.inside = inside, .streams = {-1, -1, -1}, .gate = -1};
    rj_error error;
    if (!build(&self, &error))
        return rj_inside_report_fault(&error);
    rj_inside_report((rj_report){.kind = RJ_REPORT_READY, .at_start = self.when_empty},
                     self.scratch);

    int files[RJ_LAUNCH_FILES];
    for (bool again = true; again && take_order(&self.launch, files);) {
        self.streams[STDOUT_FILENO] = files[RJ_LAUNCH_OUTPUT];
        self.streams[STDERR_FILENO] = files[RJ_LAUNCH_ERRORS];
        again = carry_out(&self, files[RJ_LAUNCH_JOB]);
        for (size_t i = 0; i < RJ_LAUNCH_FILES; i++)
            rj_close(&files[i]);
        rj_close(&self.streams[STDIN_FILENO]);
    }
    kill(whole_core(&self), SIGKILL);
    return EXIT_SUCCESS;
}
