/* Makes a clip of the pictures that a game drew. They are no more trusted than its code, so a
 * confined process of their own decodes them. */
#include "server/base/clock.h"
#include "server/cores/kind.h"
#include "server/cores/worker.h"
#include "server/sandbox/process.h"

#include <stdlib.h>
#include <unistd.h>

#define ROLE "runjudge-gather"

static int gather_main(void)
{
    rj_order order;
    rj_replay replay;
    rj_buffer room = {0};
    rj_job job = {.status = RJ_VERIFIER_FAILED};
    rj_worker_begin();
    if (fchdir(RJ_FD_CONTROL) != 0 || !rj_wire_take_order(RJ_FD_CHANNEL, &order, &room, &replay))
        return EXIT_FAILURE;
    if ((!(order.guards & RJ_GUARD_LANDLOCK) ||
         rj_landlock_confine_to(RJ_FD_CONTROL, &job.error)) &&
        (!(order.guards & RJ_GUARD_SECCOMP) ||
         rj_seccomp_confine(RJ_CALLS_READING, 0, &job.error))) {
        rj_clip_drawing drawing = {".", rj_clip_frames(&order.clip, order.fps, order.frames),
                                   order.score, order.cause[0] ? order.cause : NULL};
        job.status = rj_clip_gather(&drawing, order.fps, &order.clip, &job.data, &job.error);
    }
    return rj_wire_answer(RJ_FD_CHANNEL, &order, &job) ? EXIT_SUCCESS : EXIT_FAILURE;
}

__attribute__((constructor)) static void take_role(int count, char **words)
{
    rj_process_take_role(count, words, ROLE, gather_main);
}

rj_status rj_play_gather_clip(rj_play *play, int folder, const char *cause)
{
    rj_job *job = play->job;
    rj_order order;
    rj_order_fill(&order, job, play->guards);
    order.score = job->result.score;
    order.event_count = 0;
    rj_text_copy(order.cause, sizeof order.cause, cause);

    rj_worker gatherer = {0};
    rj_watch watch = {.cancel = play->watch.cancel,
                      .timeout_ms = play->watch.timeout_ms,
                      .started = rj_clock_ticks()};
    rj_job_free(job);
    rj_status status = rj_worker_start(&gatherer, ROLE, folder, &job->error);
    if (status == RJ_OK)
        status = rj_worker_ask(&gatherer, &watch, &order, job);
    rj_worker_stop(&gatherer);
    return status;
}
