#include "server/sandbox/timer.h"

#include "server/base/clock.h"
#include "server/sandbox/usage.h"

#include <assert.h>

enum {
    /* Most jobs end before the first measurement, and so never pay for reading /proc. */
    MEASURE_MS = 50,
    /* A measurement that comes late says little about the time before it. */
    MOST_SLEEP_MS = 2 * MEASURE_MS,
};

static void measure(rj_timer *timer, pid_t root, int64_t now)
{
    rj_time_usage usage = rj_usage_of_time(root);
    int64_t elapsed = now - timer->measured_at;
    timer->measured_at = now;
    if (root != timer->root) {
        /* A process that is kept between jobs brings the time of the earlier ones. */
        timer->root = root;
        timer->processor = usage.processor_ms;
        return;
    }
    /* The sum dips if a child ends while it is taken, and recovers the next time. */
    int64_t gained =
        usage.processor_ms > timer->processor ? usage.processor_ms - timer->processor : 0;
    int64_t rest = (elapsed < MOST_SLEEP_MS ? elapsed : MOST_SLEEP_MS) - gained;
    int64_t slept = usage.asleep && rest > 0 ? rest : 0;
    timer->processor += gained;
    timer->used += gained;
    timer->slept += slept;
    timer->still = gained ? 0 : timer->still + slept;
}

rj_status rj_timer_check(rj_timer *timer, pid_t root, int64_t started, uint32_t timeout_ms,
                         rj_error *error)
{
    assert(root > 0);
    int64_t now = rj_clock_ticks();
    if (now < (timer->root ? timer->measured_at : started) + MEASURE_MS)
        return RJ_OK;
    measure(timer, root, now);

    int64_t charged = timer->used + timer->slept, waited = now - started - charged;
    int64_t allowance = waited < 0 ? 0 : waited < timeout_ms ? waited : timeout_ms;
    timer->ran_out = charged > timeout_ms + allowance;
    if (timer->ran_out)
        return rj_fail(error, RJ_VERIFIER_FAILED,
                       "the game ran past its `timeout` of %g s: %.1f s of processor time, and "
                       "%.1f s asleep",
                       timeout_ms / 1000.0, (double)timer->used / 1000,
                       (double)timer->slept / 1000);
    /* Where its processes cannot be found, a busy core looks asleep too. */
    timer->ran_out = timer->still > RJ_MAX_CORE_STILL_MS && rj_usage_available();
    if (timer->ran_out)
        return rj_fail(error, RJ_VERIFIER_FAILED,
                       "the game did nothing for %d s: it waits for something that does not come",
                       RJ_MAX_CORE_STILL_MS / 1000);
    if (now - started > (int64_t)timeout_ms * RJ_BACKSTOP_TIMEOUTS + RJ_BACKSTOP_EXTRA_MS)
        return rj_fail(error, RJ_OVERLOADED,
                       "the machine is too busy: the game got %.1f s of processor time in %.0f s",
                       (double)timer->used / 1000, (double)(now - started) / 1000);
    return RJ_OK;
}
