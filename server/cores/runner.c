#include "server/cores/runner.h"

#include "server/base/clock.h"
#include "server/cores/host.h"
#include "server/cores/kind.h"
#include "server/cores/protocol.h"

#include <assert.h>

rj_plan rj_play_plan(const rj_play *play)
{
    const rj_game *game = play->job->game;
    rj_plan plan = {.head = {.guards = play->guards, .rounds = 1}, .folder = game->folder};
    assert(json_array_size(game->read) <= RJ_COUNT(plan.read));
    for (size_t i = 0; i < json_array_size(game->read); i++)
        plan.read[plan.head.read_count++] = json_string_value(json_array_get(game->read, i));
    plan.head.clock_shift = play->job->clock_shift;
    plan.faketime = plan.head.clock_shift ? rj_host_faketime() : NULL;
    plan.head.hidden_count = rj_host_hidden(plan.hidden);
    return plan;
}

static rj_watch watch_for(const rj_runner *runner, const rj_job *job)
{
    /* A test of a game plays its replay up to three times. */
    uint32_t plays = job->task == RJ_TASK_PLAY || job->task == RJ_TASK_FIRST ? 1 : 3;
    size_t hashes = job->hash_every ? job->replay->inputs.frames / job->hash_every : 0;
    return (rj_watch){.cancel = runner->cancel,
                      .timeout_ms = job->game->timeout_ms * plays,
                      .memory_mib = job->game->memory_mib,
                      .output_limit =
                          (RJ_MAX_CORE_OUTPUT + hashes * (RJ_MAX_HASH + sizeof "\"\", ")) * plays,
                      .started = rj_clock_ticks()};
}

/* Under `reverify`, a run may meet a version whose frames have other lanes. */
static bool fits_game(const rj_job *job)
{
    const rj_layout *given = &job->replay->inputs.layout, *wanted = &job->game->spec.layout;
    return given->axes == wanted->axes && given->players <= wanted->players;
}

static rj_status play_once(rj_play *play)
{
    rj_job *job = play->job;
    const rj_game *game = job->game;
    if (!fits_game(job))
        return rj_fail(&job->error, RJ_VERIFIER_FAILED,
                       "the run has other axes or more players than %s %s", game->spec.id,
                       game->spec.version);
    if ((job->replay->file.size > 0) != (game->spec.file_extension[0] != '\0'))
        return rj_fail(&job->error, RJ_VERIFIER_FAILED, "%s %s takes %s, and the run has none",
                       game->spec.id, game->spec.version,
                       game->spec.file_extension[0] ? "a replay file" : "inputs");
    if (job->clip.format == RJ_CLIP_MP4 && !game->kind->makes_videos)
        return rj_fail(&job->error, RJ_NOT_FOUND, "the server makes no video of %s", game->spec.id);
    rj_status status = rj_core_ready(game, &job->error);
    if (status == RJ_OK && !game->bundled)
        status = rj_host_guards(&play->guards, &job->error);
    if (status != RJ_OK)
        return status;
    return job->task == RJ_TASK_WASM ? rj_wasm_play(play) : game->kind->play(play);
}

static void keep_output(rj_job *job, const rj_buffer *tail)
{
    size_t size = tail->size < RJ_MAX_KEPT_OUTPUT ? tail->size : RJ_MAX_KEPT_OUTPUT;
    if (size > 0)
        rj_buffer_add(&job->output, tail->data + tail->size - size, size);
    job->output.size = rj_protocol_tame(job->output.data, job->output.size, true);
}

void rj_runner_play(rj_runner *runner, rj_job *job)
{
    assert(job->game && job->replay && rj_core_can(job->game, job->task));
    /* A kept process may have been killed while it was idle, which is no loss of this job's. */
    for (bool again = true; again;) {
        rj_play play = {.job = job,
                        .watch = watch_for(runner, job),
                        .kept = &runner->kept[rj_kind_index(job->game->kind)]};
        rj_job_free(job);
        job->error.detail[0] = '\0';
        job->status = play_once(&play);
        job->timed_out = play.watch.timer.ran_out;
        if (job->status != RJ_OK)
            keep_output(job, &play.watch.tail);
        rj_buffer_free(&play.watch.tail);
        again = job->status == RJ_OVERLOADED && play.reused;
        if (again)
            rj_runner_rest(runner);
    }
    rj_protocol_tame(job->error.detail, strlen(job->error.detail), false);
}

void rj_runner_rest(rj_runner *runner)
{
    for (size_t i = 0; i < RJ_KIND_SLOTS; i++) {
        if (runner->kept[i])
            rj_kind_at(i)->rest(runner->kept[i]);
        runner->kept[i] = NULL;
    }
}

void rj_job_free(rj_job *job)
{
    rj_buffer_free(&job->result.hashes.text);
    rj_buffer_free(&job->output);
    rj_buffer_free(&job->data);
    job->result = (rj_result){0};
}
