#include "server/sandbox/sandbox.h"

#include "server/sandbox/process.h"

#include <assert.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEPER_ROLE "runjudge-keeper"

enum {
    PIPE = -1
};

__attribute__((constructor)) static void take_role(int count, char **words)
{
    rj_process_take_role(count, words, KEEPER_ROLE, rj_keeper_main);
}

int rj_memory_file(void)
{
    return memfd_create("runjudge", MFD_CLOEXEC);
}

bool rj_write_all(int file, const rj_buffer *data)
{
    for (size_t at = 0; at < data->size;) {
        ssize_t wrote = TEMP_FAILURE_RETRY(write(file, data->data + at, data->size - at));
        if (wrote <= 0)
            return false;
        at += (size_t)wrote;
    }
    return !data->failed;
}

void rj_sandbox_name_scratch(unsigned guards, rj_buffer *path)
{
    if (guards & RJ_GUARD_NAMESPACES) {
        rj_buffer_add_text(path, RJ_PRIVATE_HOME);
        return;
    }
    const char *place = getenv("TMPDIR");
    rj_buffer_printf(path, "%s/runjudge-%08x%08x", place && place[0] == '/' ? place : "/tmp",
                     randombytes_random(), randombytes_random());
}

static bool write_plan(const rj_plan *plan, int file)
{
    rj_buffer out = {0};
    rj_plan_write(plan, &out);
    bool done = rj_write_all(file, &out);
    rj_buffer_free(&out);
    return done;
}

/* `type` is a socket's, or PIPE. */
static bool make_pair(int type, int *ours, int *theirs)
{
    int ends[2];
    if (type == PIPE ? pipe2(ends, O_CLOEXEC) : socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends))
        return false;
    *ours = ends[0];
    *theirs = ends[1];
    return fcntl(*ours, F_SETFL, O_NONBLOCK) == 0;
}

static void close_files(rj_sandbox *sandbox)
{
    rj_close(&sandbox->control);
    rj_close(&sandbox->channel);
    rj_close(&sandbox->scratch);
    rj_close(&sandbox->outputs[0]);
    rj_close(&sandbox->outputs[1]);
}

static rj_status start_keeper(rj_sandbox *sandbox, const rj_plan *plan, rj_error *error)
{
    int files[RJ_FD_COUNT] = {-1, -1, -1, -1, -1, rj_memory_file()};
    *sandbox = (rj_sandbox){.guards = plan->head.guards,
                            .control = -1,
                            .scratch = -1,
                            .channel = -1,
                            .outputs = {-1, -1}};
    rj_status status = RJ_OK;
    if (files[RJ_FD_PLAN] < 0 || !write_plan(plan, files[RJ_FD_PLAN]) ||
        !make_pair(plan->head.talks ? SOCK_STREAM : SOCK_SEQPACKET, &sandbox->channel,
                   &files[RJ_FD_CHANNEL]) ||
        !make_pair(SOCK_SEQPACKET, &sandbox->control, &files[RJ_FD_CONTROL]))
        status = rj_fail(error, RJ_OVERLOADED, "cannot start a sandbox: %s", strerror(errno));
    if (status == RJ_OK)
        status = rj_process_start(KEEPER_ROLE, files, &sandbox->keeper, error);
    for (int i = RJ_FD_CHANNEL; i < RJ_FD_COUNT; i++)
        rj_close(&files[i]);
    if (status != RJ_OK)
        close_files(sandbox);
    return status;
}

/* Waits for the keeper's next report. A fault comes before any code of the game has run, so it is
 * never the core's failure. */
static rj_status await_report(rj_watch *watch, rj_report *report, rj_error *error)
{
    rj_sandbox *sandbox = watch->sandbox;
    rj_status status = rj_watch_wait(watch, sandbox->control, POLLIN, error);
    if (status != RJ_OK)
        return status;
    int file = -1;
    if (rj_receive_with_file(sandbox->control, report, sizeof *report, &file) != sizeof *report)
        report->kind = RJ_REPORT_EMPTY;
    if (report->kind == RJ_REPORT_READY && sandbox->scratch < 0)
        sandbox->scratch = file;
    else
        rj_close(&file);
    if (report->kind != RJ_REPORT_FAULT)
        return RJ_OK;
    rj_error_set(error, "%.*s", RJ_MAX_DETAIL - 1, report->error.detail);
    bool passing = report->value == EAGAIN || report->value == ENOMEM || report->value == ENFILE;
    return passing ? RJ_OVERLOADED : RJ_GAME_UNAVAILABLE;
}

rj_status rj_sandbox_open(rj_watch *watch, const rj_plan *plan, rj_error *error)
{
    rj_sandbox *sandbox = watch->sandbox;
    rj_report report = {0};
    assert(sandbox && !sandbox->keeper);
    rj_status status = start_keeper(sandbox, plan, error);
    if (status == RJ_OK)
        status = await_report(watch, &report, error);
    if (status != RJ_OK)
        return status;
    if (sandbox->scratch < 0)
        return rj_fail(error, RJ_OVERLOADED, "the sandbox was killed as it started");
    sandbox->at_start = report.at_start;
    sandbox->vacant = true;
    return RJ_OK;
}

/* Each core gets new pipes, since it can change those that it has. */
rj_status rj_sandbox_launch(rj_sandbox *sandbox, const rj_launch *launch, int job, rj_error *error)
{
    /* With no job, any descriptor will do to keep the others in their places. */
    int files[RJ_LAUNCH_FILES] = {job >= 0 ? job : sandbox->scratch, -1, -1};
    bool sent = true;
    for (size_t i = 0; sandbox->vacant && i < RJ_COUNT(sandbox->outputs); i++) {
        rj_close(&sandbox->outputs[i]);
        sent = sent && make_pair(PIPE, &sandbox->outputs[i], &files[RJ_LAUNCH_OUTPUT + i]);
    }
    sent = sent && rj_send_with_files(sandbox->control, launch, sizeof *launch, files,
                                      sandbox->vacant ? RJ_LAUNCH_FILES : 1);
    rj_status status =
        sent ? RJ_OK : rj_fail(error, RJ_OVERLOADED, "cannot start the game: %s", strerror(errno));
    rj_close(&files[RJ_LAUNCH_OUTPUT]);
    rj_close(&files[RJ_LAUNCH_ERRORS]);
    sandbox->vacant = false;
    sandbox->given = launch->job_size + launch->replay_size;
    return status;
}

rj_status rj_sandbox_start(rj_watch *watch, const rj_plan *plan, int job, rj_error *error)
{
    rj_launch launch = {.job_size = job >= 0 ? (uint64_t)lseek(job, 0, SEEK_END) : 0};
    rj_status status = rj_sandbox_open(watch, plan, error);
    return status == RJ_OK ? rj_sandbox_launch(watch->sandbox, &launch, job, error) : status;
}

rj_status rj_sandbox_finish(rj_watch *watch, int *wait_status, rj_error *error)
{
    rj_report report = {0};
    rj_status status = await_report(watch, &report, error);
    bool exited = status == RJ_OK && report.kind == RJ_REPORT_EXITED;
    *wait_status = exited ? report.value : SIGKILL;
    watch->sandbox->vacant = exited && report.reusable;
    return status == RJ_OK ? rj_watch_drain(watch, error) : status;
}

/* A keeper has nothing to report until something has ended. */
bool rj_sandbox_is_sound(const rj_sandbox *sandbox)
{
    siginfo_t ended = {0};
    return poll(&(struct pollfd){sandbox->control, POLLIN, 0}, 1, 0) == 0 &&
           waitid(P_PID, (id_t)sandbox->keeper, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           ended.si_pid == 0;
}

bool rj_sandbox_untouched(const rj_sandbox *sandbox)
{
    rj_scratch_usage now =
        rj_usage_of_scratch(sandbox->scratch, sandbox->guards & RJ_GUARD_NAMESPACES);
    return now.files == sandbox->at_start.files && now.bytes == sandbox->at_start.bytes;
}

uint64_t rj_sandbox_memory(const rj_sandbox *sandbox)
{
    return rj_usage_of_processes(sandbox->keeper, true).memory +
           rj_usage_of_scratch(sandbox->scratch, sandbox->guards & RJ_GUARD_NAMESPACES).bytes;
}

void rj_sandbox_stop(const rj_sandbox *sandbox)
{
    assert(sandbox->keeper);
    /* Closing would not do while a process that another thread is starting has a copy. */
    shutdown(sandbox->control, SHUT_RDWR);
}

void rj_sandbox_close(rj_sandbox *sandbox)
{
    if (!sandbox->keeper)
        return;
    rj_sandbox_stop(sandbox);
    close_files(sandbox);
    rj_process_reap(sandbox->keeper);
    sandbox->keeper = 0;
}
