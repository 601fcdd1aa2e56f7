/* The game that is compiled into this program. One standing worker plays run after run of it. */
#include "common/shmup/shmup.h"
#include "server/cores/kind.h"
#include "server/cores/kinds.h"
#include "server/cores/tasks.h"
#include "server/cores/worker.h"
#include "server/sandbox/process.h"

#include <stdlib.h>

#define ROLE "runjudge-worker"

const rj_embedded *rj_builtin_file(const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "shmup/%s", name);
    return rj_embedded_find(path);
}

static int worker_main(void)
{
    rj_order order;
    rj_replay replay;
    rj_buffer room = {0};
    rj_error ignored;
    rj_worker_begin();
    /* Where there is no seccomp, the server has said so. */
    rj_seccomp_confine(RJ_CALLS_COMPUTING, 0, &ignored);
    for (bool heard = true; heard && rj_wire_take_order(RJ_FD_CHANNEL, &order, &room, &replay);) {
        rj_job job = {0};
        job.status = rj_task_perform(&rj_shmup_core, &order, &replay, &job);
        heard = rj_wire_answer(RJ_FD_CHANNEL, &order, &job);
        rj_job_free(&job);
    }
    rj_buffer_free(&room);
    return EXIT_SUCCESS;
}

__attribute__((constructor)) static void take_role(int count, char **words)
{
    rj_process_take_role(count, words, ROLE, worker_main);
}

static rj_status play_job(rj_play *play)
{
    rj_job *job = play->job;
    if (!*play->kept)
        *play->kept = calloc(1, sizeof(rj_worker));
    rj_worker *worker = *play->kept;
    if (!worker)
        return rj_fail_memory(&job->error);

    rj_order order;
    rj_order_fill(&order, job, 0);
    play->reused = worker->pid != 0;
    rj_status status = play->reused ? RJ_OK : rj_worker_start(worker, ROLE, -1, &job->error);
    return status == RJ_OK ? rj_worker_ask(worker, &play->watch, &order, job) : status;
}

static void rest(void *kept)
{
    rj_worker_stop(kept);
    free(kept);
}

const rj_kind rj_kind_builtin = {
    .stays_loaded = true,
    .play = play_job,
    .rest = rest,
    .tasks = RJ_TASK_BIT(RJ_TASK_AGAIN) | RJ_TASK_BIT(RJ_TASK_SNAPSHOTS),
};
