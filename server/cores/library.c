/* A `library` game: a shared object that exports the calls of core.h. A runner keeps sandboxed
 * hosts for each of the last few.
 *
 * One host plays each run in a fresh fork, and can do anything that a library may. Once a game is
 * busy it gets a second, which is rewound after each run. That is much cheaper, but serves only
 * runs that just compute. Whatever goes wrong there counts for nothing: the run is played in a
 * fork. */
#include "server/base/json_writer.h"
#include "server/cores/kind.h"
#include "server/cores/library_host.h"
#include "server/cores/wire.h"
#include "server/formats/document.h"
#include "server/sandbox/process.h"
#include "server/sandbox/rewind.h"

#include <limits.h>
#include <poll.h>
#include <sodium.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROLE "runjudge-host"
#define REWINDS "rewinds"

enum {
    FORKS_AT_FIRST = 16, /* which cost about as much as starting the second host */
    FORKS_AFTER_MISHAP = 256,
    MOST_REWOUND_MS = 1000, /* beside a longer run a fork costs nothing, and this much is lost */
};

typedef struct {
    const rj_game *game;
    uint64_t files_mark;
    int64_t last_used; /* in ticks */
    rj_sandbox forking, rewinding;
    unsigned forks_due; /* before rewinding is tried */
    pid_t rewound;      /* the process in `rewinding` */
} host;

/* Unlike the other roles, a host has arguments, and the keeper has closed its spare files. */
__attribute__((constructor)) static void take_role(int count, char **words)
{
    if (count < 2 || strcmp(words[0], ROLE) != 0)
        return;
    prctl(PR_SET_NAME, ROLE);
    _exit(count == 2 ? rj_library_host_fork(words[1]) : rj_library_host_rewind(words[1]));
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

static rj_status start_host(rj_play *play, bool rewinds)
{
    rj_buffer scratch = {0};
    rj_sandbox_name_scratch(play->guards, &scratch);
    rj_plan plan = rj_play_plan(play);
    plan.scratch = scratch.data;
    plan.head.runs_self = true;
    plan.head.hosts = !rewinds;
    plan.head.talks = rewinds;
    plan.command[plan.head.command_count++] = ROLE;
    plan.command[plan.head.command_count++] = library_of(play->job->game);
    if (rewinds)
        plan.command[plan.head.command_count++] = REWINDS;
    rj_status status = rj_buffer_status(&scratch, &play->job->error);
    if (status == RJ_OK)
        status = rj_sandbox_start(&play->watch, &plan, -1, &play->job->error);
    rj_buffer_free(&scratch);
    return status;
}

static void close_host(host *closed)
{
    rj_sandbox_close(&closed->forking);
    rj_sandbox_close(&closed->rewinding);
}

/* The game's, or a new one in place of the longest unused. A false clock is set as a host starts.
 */
static host *find_host(const rj_job *job, host hosts[RJ_MAX_HOSTS])
{
    host *oldest = hosts;
    for (host *each = hosts; each < hosts + RJ_MAX_HOSTS; each++) {
        if (!job->clock_shift && each->game == job->game && each->files_mark == job->files_mark)
            return each;
        oldest = each->last_used < oldest->last_used ? each : oldest;
    }
    close_host(oldest);
    *oldest = (host){.game = job->game, .files_mark = job->files_mark, .forks_due = FORKS_AT_FIRST};
    return oldest;
}

/* ---- By rewinding ---- */

static bool start_rewinding(rj_play *play, host *used)
{
    char ready;
    if (start_host(play, true) != RJ_OK ||
        rj_watch_wait(&play->watch, used->rewinding.channel, POLLIN, &play->job->error) != RJ_OK ||
        recv(used->rewinding.channel, &ready, 1, MSG_DONTWAIT) != 1)
        return false;
    used->rewound = rj_usage_find_core(used->rewinding.keeper);
    return used->rewound > 0 && kill(used->rewound, RJ_REWIND_SIGNAL) == 0;
}

/* The token is sent after the last run's signal, so that run cannot have answered for this one.
 * False if the job is still to be played. */
static bool play_rewound(rj_play *play, host *used, rj_order *order)
{
    rj_watch *watch = &play->watch;
    const uint32_t timeout_ms = watch->timeout_ms;
    bool answered = false;
    randombytes_buf(&order->token, sizeof order->token);
    watch->sandbox = &used->rewinding;
    watch->timeout_ms = timeout_ms < MOST_REWOUND_MS ? timeout_ms : MOST_REWOUND_MS;
    if ((used->rewinding.keeper || start_rewinding(play, used)) &&
        rj_wire_ask(watch, used->rewinding.channel, order, play->job, &answered) == RJ_OK &&
        kill(used->rewound, RJ_REWIND_SIGNAL) == 0)
        return true;

    rj_sandbox_close(&used->rewinding);
    used->forks_due = FORKS_AFTER_MISHAP;
    rj_job_free(play->job);
    play->job->error.detail[0] = '\0';
    watch->timeout_ms = timeout_ms;
    rj_watch_restart(watch, NULL);
    return false;
}

/* ---- In a fork ---- */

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

static rj_status play_forked(rj_play *play, host *used, const rj_order *order)
{
    rj_job *job = play->job;
    rj_ending ending = {0};
    int ends[2] = {-1, -1};
    bool answered = false;
    play->watch.sandbox = &used->forking;
    play->reused = used->forking.keeper != 0;
    rj_status status = play->reused ? RJ_OK : start_host(play, false);
    if (status == RJ_OK)
        status = rj_wire_open(ends, &job->error);
    if (status == RJ_OK) {
        /* If this fails, nobody holds the stream's other end, and the question below fails too. */
        rj_send_with_file(play->watch.sandbox->channel, "", 1, ends[1]);
        rj_close(&ends[1]);
        status = rj_wire_ask(&play->watch, ends[0], order, job, &answered);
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
    else if (used->forks_due > 0)
        used->forks_due--;
    return status;
}

static rj_status play_job(rj_play *play)
{
    rj_job *job = play->job;
    if (!*play->kept)
        *play->kept = calloc(RJ_MAX_HOSTS, sizeof(host));
    if (!*play->kept)
        return rj_fail_memory(&job->error);

    rj_order order;
    rj_order_fill(&order, job, 0);
    host *used = find_host(job, *play->kept);
    used->last_used = play->watch.started;
    if (used->forks_due == 0 && job->task == RJ_TASK_PLAY && job->clip.format == RJ_CLIP_NONE &&
        play_rewound(play, used, &order))
        return RJ_OK;
    return play_forked(play, used, &order);
}

static void rest(void *kept)
{
    host *hosts = kept;
    for (size_t i = 0; i < RJ_MAX_HOSTS; i++)
        close_host(&hosts[i]);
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
