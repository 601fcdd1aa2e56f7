#include "server/base/clock.h"
#include "server/sandbox/process.h"
#include "server/sandbox/sandbox.h"

#include <poll.h>
#include <unistd.h>

enum {
    /* A core can touch some 20 MiB between two looks. */
    MEASURE_MS = 10,
    SCRATCH_MEASURE_MS = 100,
    PIPE_SIZE = 65536,
};

#define over_limit(error, ...) rj_fail(error, RJ_VERIFIER_FAILED, __VA_ARGS__)

static bool limited(const rj_watch *watch)
{
    return watch->sandbox && (watch->sandbox->guards & RJ_GUARD_LIMITS);
}

static void keep_tail(rj_buffer *tail, const char *data, size_t size)
{
    size_t kept = size < RJ_MAX_KEPT_OUTPUT ? size : RJ_MAX_KEPT_OUTPUT;
    if (tail->size > 2 * (size_t)RJ_MAX_KEPT_OUTPUT) {
        memmove(tail->data, tail->data + tail->size - RJ_MAX_KEPT_OUTPUT, RJ_MAX_KEPT_OUTPUT);
        tail->size = RJ_MAX_KEPT_OUTPUT;
    }
    rj_buffer_add(tail, data + size - kept, kept);
}

/* Each pipe is read once, which empties it. A loop would never end for a core that keeps printing.
 */
rj_status rj_watch_drain(rj_watch *watch, rj_error *error)
{
    char piece[PIPE_SIZE];
    for (size_t i = 0; watch->sandbox && watch->sandbox->keeper && i < 2; i++) {
        int *output = &watch->sandbox->outputs[i];
        ssize_t got = *output < 0 ? -1 : read(*output, piece, sizeof piece);
        if (got == 0)
            rj_close(output);
        if (got <= 0)
            continue;
        keep_tail(&watch->tail, piece, (size_t)got);
        watch->output_size += (size_t)got;
        if (limited(watch) && watch->output_size > watch->output_limit)
            return over_limit(error, "the game printed more than %zu MiB",
                              watch->output_limit >> 20);
        if (i == 0 && watch->printed)
            rj_buffer_add(watch->printed, piece, (size_t)got);
    }
    return watch->printed ? rj_buffer_status(watch->printed, error) : RJ_OK;
}

static rj_status measure_processes(rj_watch *watch, rj_error *error)
{
    uint64_t most = (uint64_t)watch->memory_mib << 20;
    rj_process_usage usage = rj_usage_lately(watch->sandbox->keeper, &watch->census);
    if (usage.processes > RJ_MAX_CORE_PROCESSES || usage.threads > RJ_MAX_CORE_THREADS)
        return over_limit(error, "the game had more than %d processes or %d threads",
                          RJ_MAX_CORE_PROCESSES, RJ_MAX_CORE_THREADS);
    if (usage.memory > most && rj_usage_of_processes(watch->sandbox->keeper, true).memory > most)
        return over_limit(error, "the game used more than its `memory` of %u MiB",
                          watch->memory_mib);
    return RJ_OK;
}

/* With namespaces there is no need: the folder is a file system of the allowed size. */
static rj_status measure_scratch(const rj_sandbox *sandbox, rj_error *error)
{
    if (sandbox->scratch < 0 || (sandbox->guards & RJ_GUARD_NAMESPACES))
        return RJ_OK;
    rj_scratch_usage usage = rj_usage_of_scratch(sandbox->scratch, false);
    if (usage.bytes > RJ_MAX_SCRATCH + sandbox->given || usage.files > RJ_MAX_SCRATCH_FILES)
        return over_limit(error, "the game put more than %d MiB or %d files in its scratch folder",
                          RJ_MAX_SCRATCH >> 20, RJ_MAX_SCRATCH_FILES);
    return RJ_OK;
}

static rj_status measure(rj_watch *watch, int64_t now, rj_error *error)
{
    if (!limited(watch) || now < watch->started + MEASURE_MS || now < watch->measured + MEASURE_MS)
        return RJ_OK;
    watch->measured = now;
    rj_status status = measure_processes(watch, error);
    if (status != RJ_OK || now < watch->scratch_measured + SCRATCH_MEASURE_MS)
        return status;
    watch->scratch_measured = now;
    return measure_scratch(watch->sandbox, error);
}

void rj_watch_renew(rj_watch *watch)
{
    watch->started = rj_clock_ticks();
    watch->timer.used = watch->timer.slept = watch->timer.still = 0;
}

void rj_watch_restart(rj_watch *watch, rj_sandbox *sandbox)
{
    watch->sandbox = sandbox;
    watch->started = rj_clock_ticks();
    watch->timer = (rj_timer){0};
    watch->output_size = 0;
    rj_buffer_clear(&watch->tail);
}

/* Waits a few milliseconds at the most. */
static rj_status look(rj_watch *watch, struct pollfd awaited, bool *came, rj_error *error)
{
    const rj_sandbox *sandbox = watch->sandbox;
    rj_status status = rj_timer_check(&watch->timer, sandbox ? sandbox->keeper : watch->worker,
                                      watch->started, watch->timeout_ms, error);
    if (status == RJ_OK)
        status = measure(watch, rj_clock_ticks(), error);
    if (status != RJ_OK)
        return status;

    struct pollfd files[] = {awaited,
                             {watch->cancel, POLLIN, 0},
                             {sandbox ? sandbox->outputs[0] : -1, POLLIN, 0},
                             {sandbox ? sandbox->outputs[1] : -1, POLLIN, 0}};
    if (poll(files, RJ_COUNT(files), MEASURE_MS) < 0 && errno != EINTR)
        return rj_fail(error, RJ_OVERLOADED, "cannot wait for the game: %s", strerror(errno));
    if (files[1].revents)
        return rj_fail(error, RJ_OVERLOADED, "the run was stopped");
    *came = files[0].revents;
    return files[2].revents || files[3].revents ? rj_watch_drain(watch, error) : RJ_OK;
}

rj_status rj_watch_wait(rj_watch *watch, int file, short events, rj_error *error)
{
    rj_status status = RJ_OK;
    for (bool came = false; status == RJ_OK && !came;)
        status = look(watch, (struct pollfd){file, events, 0}, &came, error);
    return status;
}

rj_status rj_watch_settle(rj_watch *watch, int file, int64_t quiet_ms, int64_t most_ms,
                          rj_error *error)
{
    const int64_t began = rj_clock_ticks();
    int64_t now = began, worked = began, used = 0;
    rj_status status = RJ_OK;
    for (bool came = false;
         status == RJ_OK && !came && now - worked < quiet_ms && now - began < most_ms;) {
        status = look(watch, (struct pollfd){file, POLLIN, 0}, &came, error);
        now = rj_clock_ticks();
        worked = watch->timer.used > used ? now : worked;
        used = watch->timer.used;
    }
    return status;
}
