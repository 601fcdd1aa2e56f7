#include "server/base/progress.h"

#include "server/base/clock.h"

#include <inttypes.h>
#include <stdio.h>

#define INTERVAL (2 * RJ_SECOND)

void rj_progress_start(rj_progress *progress, const char *unit, int64_t total)
{
    progress->unit = unit;
    progress->done = 0;
    progress->total = total;
    progress->next_report = rj_clock_ticks() + INTERVAL;
}

void rj_progress_add(rj_progress *progress, int64_t count)
{
    progress->done += count;
    int64_t now = rj_clock_ticks();
    if (now < progress->next_report)
        return;
    progress->next_report = now + INTERVAL;
    fprintf(stderr, "%s: %" PRId64, progress->command, progress->done);
    if (progress->total > 0)
        fprintf(stderr, " of %" PRId64, progress->total);
    fprintf(stderr, " %s\n", progress->unit);
}
