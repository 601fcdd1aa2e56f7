#include "server/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static _Atomic int64_t *offset;

static int64_t microseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t rj_clock_now(void)
{
    return microseconds(CLOCK_REALTIME) / 1000 + (offset ? atomic_load(offset) : 0);
}

int64_t rj_clock_ticks(void)
{
    return rj_clock_microticks() / 1000;
}

int64_t rj_clock_microticks(void)
{
    return microseconds(CLOCK_MONOTONIC);
}

rj_status rj_clock_follow(const char *path, rj_error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return rj_fail(error, RJ_INVALID_REQUEST, "%s: %s", path, strerror(errno));
    void *mapped = MAP_FAILED;
    if (lseek(file, 0, SEEK_END) == (off_t)sizeof *offset)
        mapped = mmap(NULL, sizeof *offset, PROT_READ, MAP_SHARED, file, 0);
    close(file);
    if (mapped == MAP_FAILED)
        return rj_fail(error, RJ_INVALID_REQUEST, "%s: a clock file holds 8 bytes", path);
    offset = mapped;
    return RJ_OK;
}

/* pthread_cond_clockwait would be exact, but ThreadSanitizer 14 does not know it. Short waits on
 * the wall clock keep a change of that clock from mattering for long. */
bool rj_clock_wait(pthread_cond_t *wake, pthread_mutex_t *lock, int64_t deadline)
{
    int64_t left = deadline - rj_clock_ticks();
    if (left <= 0)
        return false;
    int64_t until = microseconds(CLOCK_REALTIME) + (left < RJ_SECOND ? left : RJ_SECOND) * 1000;
    struct timespec time = {.tv_sec = until / 1000000, .tv_nsec = until % 1000000 * 1000};
    pthread_cond_timedwait(wake, lock, &time);
    return rj_clock_ticks() < deadline;
}

rj_time_text rj_time_format(int64_t time)
{
    rj_time_text result;
    int64_t fraction = (time % RJ_SECOND + RJ_SECOND) % RJ_SECOND;
    time_t seconds = (time_t)((time - fraction) / RJ_SECOND);
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    size_t length = strftime(result.text, sizeof result.text, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(result.text + length, sizeof result.text - length, fraction ? ".%03dZ" : "Z",
             (int)fraction);
    return result;
}
