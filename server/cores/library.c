/* A `library` game: a shared object that exports the calls of core.h. A runner keeps a sandboxed
 * host for each of the last few, and every run is played in a fresh fork of its host. */
#include "server/base/json_writer.h"
#include "server/cores/kind.h"
#include "server/cores/library_host.h"
#include "server/cores/wire.h"
#include "server/formats/document.h"
#include "server/sandbox/process.h"

#include <limits.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROLE "runjudge-host"

typedef struct {
    const rj_game *game;
    uint64_t files_mark;
    rj_sandbox sandbox;
    int64_t last_used; /* in ticks */
} host;

/* Unlike the other roles, a host has an argument, and the keeper has closed its spare files. */
__attribute__((constructor)) static void take_role(int count, char **words)
{
    if (count == 2 && strcmp(words[0], ROLE) == 0) {
        prctl(PR_SET_NAME, ROLE);
        _exit(rj_library_host_main(words[1]));
    }
}

static const char *library_of(const rj_game *game)
{
    return rj_kind_text(rj_field(game->manifest, "library"));
}

static rj_status read_manifest(json_t *manifest, rj_game *game, rj_error *error)
{
    (void)manifest;
    if (!library_of(game) || !library_of(game)[0])
        return rj_fail(error, RJ_INVALID_GAME, "`library` must be the name of a file");
    return RJ_OK;
}

static void write_rules(const rj_game *game, rj_buffer *out)
{
    rj_json_text(out, "library", library_of(game));
    rj_json_array(out, "command");
    rj_json_end_array(out);
}

static rj_status check_files(const rj_game *game, rj_error *error)
{
    const char *name = library_of(game);
    char path[PATH_MAX];
    struct stat info;
    snprintf(path, sizeof path, "%s/%s", name[0] == '/' ? "" : game->folder,
             name + (name[0] == '/'));
    if (stat(path, &info) != 0)
        return rj_fail(error, RJ_INVALID_GAME, "`library`: %s: %s", path, strerror(errno));
    if (!S_ISREG(info.st_mode))
        return rj_fail(error, RJ_INVALID_GAME, "`library`: %s is not a file", path);
    return RJ_OK;
}

static rj_status start_host(rj_play *play)
{
    rj_buffer scratch = {0};
    rj_sandbox_name_scratch(play->guards, &scratch);
    rj_plan plan = rj_play_plan(play);
    plan.scratch = scratch.data;
    plan.head.runs_self = plan.head.hosts = true;
    plan.command[plan.head.command_count++] = ROLE;
    plan.command[plan.head.command_count++] = library_of(play->job->game);
    rj_status status = rj_buffer_status(&scratch, &play->job->error);
    if (status == RJ_OK)
        status = rj_sandbox_start(&play->watch, &plan, -1, &play->job->error);
    rj_buffer_free(&scratch);
    return status;
}

/* Points the watch at the game's host, starting one in place of the longest unused if need be. */
static rj_status find_host(rj_play *play, host hosts[RJ_MAX_HOSTS])
{
    host *chosen = hosts;
    for (host *each = hosts; each < hosts + RJ_MAX_HOSTS && !play->reused; each++) {
        /* A false clock is set as a host starts. */
        play->reused = !play->job->clock_shift && each->game == play->job->game &&
                       each->files_mark == play->job->files_mark && each->sandbox.keeper;
        if (play->reused || each->last_used < chosen->last_used)
            chosen = each;
    }
    chosen->game = play->job->game;
    chosen->files_mark = play->job->files_mark;
    chosen->last_used = play->watch.started;
    play->watch.sandbox = &chosen->sandbox;
    if (play->reused)
        return RJ_OK;
    rj_sandbox_close(&chosen->sandbox);
    return start_host(play);
}

/* How the run's process ended or, if the host itself has gone, how that did. */
static rj_status await_ending(rj_play *play, rj_ending *ending, rj_error *error)
{
    int channel = play->watch.sandbox->channel;
    rj_status status = rj_watch_wait(&play->watch, channel, POLLIN, error);
    if (status != RJ_OK || recv(channel, ending, sizeof *ending, MSG_DONTWAIT) == sizeof *ending)
        return status;
    ending->alone = false;
    return rj_sandbox_finish(&play->watch, &ending->wait_status, error);
}

static rj_status play_job(rj_play *play)
{
    rj_job *job = play->job;
    rj_order order;
    rj_ending ending = {0};
    int ends[2] = {-1, -1};
    bool answered = false;
    rj_order_fill(&order, job, 0);

    if (!*play->kept)
        *play->kept = calloc(RJ_MAX_HOSTS, sizeof(host));
    if (!*play->kept)
        return rj_fail_memory(&job->error);

    rj_status status = find_host(play, *play->kept);
    if (status == RJ_OK)
        status = rj_wire_open(ends, &job->error);
    if (status == RJ_OK) {
        /* If this fails, nobody holds the stream's other end, and the question below fails too. */
        rj_send_with_file(play->watch.sandbox->channel, "", 1, ends[1]);
        rj_close(&ends[1]);
        status = rj_wire_ask(&play->watch, ends[0], &order, job, &answered);
        rj_close(&ends[0]);
    }
    if (answered || status == RJ_INTERNAL) {
        rj_status waited = await_ending(play, &ending, &job->error);
        if (waited != RJ_OK)
            status = waited;
        else if (!answered || ending.wait_status != 0)
            status = rj_process_blame(ending.wait_status, &job->error);
    }
    /* Whatever a run leaves could reach the next, so then the sandbox is not used again. */
    rj_error ignored;
    rj_watch_drain(&play->watch, &ignored);
    if (status != RJ_OK || !ending.alone || !rj_sandbox_untouched(play->watch.sandbox) ||
        job->task > RJ_TASK_DESCRIBE)
        rj_sandbox_close(play->watch.sandbox);
    return status;
}

static void rest(void *kept)
{
    host *hosts = kept;
    for (size_t i = 0; i < RJ_MAX_HOSTS; i++)
        rj_sandbox_close(&hosts[i].sandbox);
    free(hosts);
}

const rj_kind rj_kind_library = {
    .name = "library",
    .names_file = true,
    .stays_loaded = true,
    .read = read_manifest,
    .write_rules = write_rules,
    .check_files = check_files,
    .play = play_job,
    .rest = rest,
    .tasks = RJ_TASK_BIT(RJ_TASK_AGAIN) | RJ_TASK_BIT(RJ_TASK_OTHER_DATE) |
             RJ_TASK_BIT(RJ_TASK_WASM) | RJ_TASK_BIT(RJ_TASK_SNAPSHOTS),
};
