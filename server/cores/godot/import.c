#include "server/cores/godot/import.h"

#include "server/base/clock.h"
#include "server/base/embedded.h"
#include "server/base/files.h"
#include "server/base/log.h"
#include "server/cores/host.h"
#include "server/sandbox/process.h"

#include <assert.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORKSPACE "work"

enum {
    NAME_BYTES = 16,
    LOCK_RETRY_MS = 100,
    MEASURE_MS = 1000,
    MEASURE_SHARE = 20, /* it waits this many times as long as measuring the workspace took */
    NOT_GODOT_4 = 64,   /* the exit status of the script below */
};

/* $0 is Godot, $1 the game's folder and $2 the workspace. The job file is import.gd. */
static const char start_script[] =
    "case $(\"$0\" --headless --version) in 4.*) ;; *) exit 64 ;; esac; "
    "cd \"$2\" && cat ~/" RJ_JOB_FILE " >import.gd && : >project.godot && "
    "export HOME=\"$2\" TMPDIR=\"$2\" && "
    "exec \"$0\" --headless --script import.gd -- \"$0\" \"$1\"";

static rj_status cache_trouble(const char *folder, rj_error *error)
{
    return rj_fail(error, RJ_GAME_UNAVAILABLE, "cannot keep the imported project in %.400s: %s",
                   folder, strerror(errno));
}

/* Another engine imports differently, so its file is part of the name. */
static rj_status name_folder(const rj_game *game, const char *program, char folder[PATH_MAX],
                             rj_error *error)
{
    char cache[PATH_MAX / 2], identity[2 * PATH_MAX], name[2 * NAME_BYTES + 1];
    unsigned char sum[NAME_BYTES];
    struct stat engine = {0};
    rj_status status = rj_host_cache(cache, sizeof cache, error);
    if (status != RJ_OK)
        return status;
    stat(program, &engine);
    snprintf(identity, sizeof identity, "%s %s %s %lld %lld %s", game->spec.id, game->spec.version,
             game->digest, (long long)engine.st_size, (long long)engine.st_mtime, program);
    crypto_generichash(sum, sizeof sum, (const unsigned char *)identity, strlen(identity), NULL, 0);
    snprintf(folder, PATH_MAX, "%s/godot-%s", cache,
             sodium_bin2hex(name, sizeof name, sum, sizeof sum));
    return RJ_OK;
}

static time_t last_use(const char *folder)
{
    struct stat info;
    return stat(folder, &info) == 0 ? info.st_mtime : 0;
}

static int by_last_use(const void *left, const void *right)
{
    time_t a = last_use(*(char *const *)left), b = last_use(*(char *const *)right);
    return (a < b) - (a > b);
}

/* Drops the packs beside `folder` that were used longest ago. One that is missed is made again. */
static void trim_cache(const char *folder)
{
    char pattern[PATH_MAX];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%.*s*", (int)strlen(folder) - 2 * NAME_BYTES, folder);
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    qsort((void *)found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, by_last_use);
    for (size_t i = RJ_MAX_GODOT_IMPORTS; i < found.gl_pathc; i++)
        rj_scratch_remove(found.gl_pathv[i]);
    globfree(&found);
}

/* The sandbox wrote it, so it is taken only if it is a plain file, and once the sandbox is gone. */
static rj_status keep_pack(int place, const char *folder, rj_error *error)
{
    static const char made[] = WORKSPACE "/" RJ_GODOT_PACK;
    struct stat info;
    int pack = openat(place, made, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    rj_status status = RJ_OK;
    if (pack < 0 || fstat(pack, &info) != 0 || !S_ISREG(info.st_mode))
        status = rj_fail(error, RJ_VERIFIER_FAILED, "Godot made no pack");
    else if (fchmod(pack, 0600) != 0 || fsync(pack) != 0 ||
             renameat(place, made, place, RJ_GODOT_PACK) != 0)
        status = cache_trouble(folder, error);
    rj_close(&pack);
    return status;
}

/* The database may be on the same disk. A lack of room there is not the game's failure. */
static rj_status check_room(const char *workspace, rj_error *error)
{
    struct statvfs disk;
    rj_scratch_usage usage = rj_usage_of_workspace(workspace);
    if (usage.bytes > RJ_MAX_WORKSPACE || usage.files > RJ_MAX_WORKSPACE_FILES)
        return rj_fail(error, RJ_VERIFIER_FAILED,
                       "it wrote more than %llu GiB or %d files, or folders that are locked or too "
                       "deep to measure",
                       RJ_MAX_WORKSPACE >> 30, RJ_MAX_WORKSPACE_FILES);
    if (statvfs(workspace, &disk) == 0 && (uint64_t)disk.f_bavail * disk.f_frsize < RJ_MAX_SCRATCH)
        return rj_fail(error, RJ_GAME_UNAVAILABLE, "the disk of %.400s has less than %d MiB free",
                       workspace, RJ_MAX_SCRATCH >> 20);
    return RJ_OK;
}

static rj_status await_import(rj_watch *watch, const char *workspace, int *wait_status,
                              rj_error *error)
{
    rj_status status = RJ_OK;
    int64_t took = 0;
    for (bool running = true; status == RJ_OK && running;) {
        status = rj_watch_settle(watch, watch->sandbox->control, INT64_MAX,
                                 MEASURE_MS + MEASURE_SHARE * took, error);
        running = rj_sandbox_is_sound(watch->sandbox);
        int64_t began = rj_clock_ticks();
        if (status == RJ_OK)
            status = check_room(workspace, error);
        took = rj_clock_ticks() - began;
    }
    return status == RJ_OK ? rj_sandbox_finish(watch, wait_status, error) : status;
}

static rj_status run_import(rj_play *importing, const char *program, const char *workspace)
{
    const rj_embedded *script = rj_embedded_find("server/cores/godot/import.gd");
    const char *source = importing->job->game->folder;
    rj_error *error = &importing->job->error;
    rj_buffer scratch = {0}, paths = {0};
    int input = rj_memory_file(), wait_status = 0;
    assert(script);
    rj_sandbox_name_scratch(importing->guards, &scratch);
    rj_plan plan = rj_godot_plan(importing, program, source, &paths);
    plan.workspace = workspace;
    const char *const command[] = {"sh",    "-c",   start_script,
                                   program, source, rj_plan_workspace(&plan)};
    memcpy(plan.command, command, sizeof command);
    plan.head.command_count = RJ_COUNT(command);
    plan.head.lists_dev = true; /* the editor looks for cameras, and crashes if it cannot */
    plan.scratch = scratch.data;
    rj_status status = !scratch.failed && !paths.failed && input >= 0 &&
                               write(input, script->data, script->size) == (ssize_t)script->size
                           ? rj_sandbox_start(&importing->watch, &plan, input, error)
                           : rj_fail_memory(error);
    if (status == RJ_OK)
        status = await_import(&importing->watch, workspace, &wait_status, error);
    rj_buffer_free(&paths);
    rj_close(&input);
    rj_buffer_free(&scratch);
    if (status == RJ_OK && WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == NOT_GODOT_4)
        return rj_fail(error, RJ_GAME_UNAVAILABLE,
                       "%.400s is not Godot 4, or needs files outside its own folder", program);
    return status == RJ_OK && wait_status != 0 ? rj_process_blame(wait_status, error) : status;
}

static uint32_t time_allowed(const rj_game *game)
{
    uint64_t bytes = rj_usage_of_workspace(game->folder).bytes;
    uint64_t mib = (bytes < RJ_MAX_WORKSPACE ? bytes : RJ_MAX_WORKSPACE) >> 20;
    return RJ_MAX_GODOT_IMPORT_MS + (uint32_t)mib * RJ_GODOT_IMPORT_MS_PER_MIB;
}

/* It has bounds of its own, and none of the job's false clock or second round. */
static rj_status make_pack(rj_play *play, const char *program, int place, const char *folder)
{
    const rj_game *game = play->job->game;
    char workspace[PATH_MAX + sizeof WORKSPACE];
    rj_sandbox sandbox = {0};
    rj_job plain = {.game = game};
    rj_play importing = {.job = &plain,
                         .guards = play->guards,
                         .watch = {.cancel = play->watch.cancel,
                                   .timeout_ms = time_allowed(game),
                                   .memory_mib = game->memory_mib + RJ_GODOT_TOOLS_MIB,
                                   .output_limit = RJ_MAX_CORE_OUTPUT,
                                   .started = rj_clock_ticks(),
                                   .sandbox = &sandbox}};
    rj_log(RJ_LOG_INFO, "importing %s %s into Godot", game->spec.id, game->spec.version);
    snprintf(workspace, sizeof workspace, "%s/" WORKSPACE, folder);
    rj_scratch_remove(workspace); /* a server that was killed has left its own */
    rj_status status = mkdir(workspace, 0700) == 0 ? run_import(&importing, program, workspace)
                                                   : cache_trouble(folder, &plain.error);
    rj_sandbox_close(&sandbox);
    if (status == RJ_OK)
        status = keep_pack(place, folder, &plain.error);
    rj_scratch_remove(workspace);
    if (status == RJ_OK) {
        rj_buffer_free(&importing.watch.tail);
        trim_cache(folder);
        return RJ_OK;
    }
    play->watch.tail = importing.watch.tail;
    play->job->error = plain.error;
    rj_error_at(&play->job->error, "importing the project");
    return status;
}

/* Another worker, or another process, may be importing the same project. */
static rj_status await_turn(const rj_play *play, int place, const char *folder)
{
    while (flock(place, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return cache_trouble(folder, &play->job->error);
        if (poll(&(struct pollfd){play->watch.cancel, POLLIN, 0}, 1, LOCK_RETRY_MS) > 0)
            return rj_fail(&play->job->error, RJ_OVERLOADED, "the run was stopped");
    }
    return RJ_OK;
}

static bool has_pack(int place)
{
    return faccessat(place, RJ_GODOT_PACK, R_OK, 0) == 0;
}

rj_status rj_godot_import(rj_play *play, const char *program, char folder[PATH_MAX])
{
    rj_error *error = &play->job->error;
    rj_status status = name_folder(play->job->game, program, folder, error);
    if (status != RJ_OK)
        return status;
    mkdir(folder, 0700);
    int place = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (place < 0)
        return cache_trouble(folder, error);
    futimens(place, NULL);
    if (!has_pack(place))
        status = await_turn(play, place, folder);
    if (status == RJ_OK && !has_pack(place))
        status = make_pack(play, program, place, folder);
    /* Closing alone would not do while a process that another thread is starting has a copy. */
    flock(place, LOCK_UN);
    close(place);
    rj_watch_renew(&play->watch);
    return status;
}
