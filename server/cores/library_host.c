/* The inside of a library's sandbox: a host that loads it, and then either forks for each run, or
 * is rewound after each. */
#include "server/cores/library_host.h"

#include "server/cores/tasks.h"
#include "server/sandbox/process.h"
#include "server/sandbox/rewind.h"

#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    USUAL_RUN_BYTES = 32 << 10 /* for the inputs and hashes of a minute or two */
};

static rj_status load_library(const char *name, rj_core *core, rj_error *error)
{
    uint32_t (*abi)(void) = NULL;
    const struct {
        const char *name;
        void *call;
        bool required;
    } calls[] = {
        {"rj_core_abi", &abi, true},
        {"rj_core_state_size", &core->state_size, true},
        {"rj_core_init", &core->init, true},
        {"rj_core_step", &core->step, true},
        {"rj_core_score", &core->score, true},
        {"rj_core_hash", &core->hash, false},
        {"rj_core_stat", &core->stat, false},
        {"rj_core_scene", &core->scene, false},
        {"rj_core_sprite", &core->sprite, false},
        {"rj_core_color", &core->color, false},
        {"rj_core_objects", &core->objects, false},
        {"rj_core_object_type", &core->object_type, false},
        {"rj_core_mark", &core->mark, false},
        {"rj_core_cause", &core->cause, false},
    };
    char path[PATH_MAX];
    setvbuf(stdout, NULL, _IONBF, 0); /* or a crash would take a core's last words with it */
    snprintf(path, sizeof path, "%s%s", name[0] == '/' ? "" : "./", name);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return rj_fail(error, RJ_GAME_UNAVAILABLE, "cannot load the `library`: %s", dlerror());
    for (size_t i = 0; i < RJ_COUNT(calls); i++) {
        void *address = dlsym(library, calls[i].name);
        if (!address && calls[i].required)
            return rj_fail(error, RJ_GAME_UNAVAILABLE, "%s does not export %s", name,
                           calls[i].name);
        memcpy(calls[i].call, &address, sizeof address);
    }
    uint32_t version = abi ? abi() : 0;
    if (version != RJ_CORE_ABI)
        return rj_fail(error, RJ_GAME_UNAVAILABLE, "%s: rj_core_abi gave %u, not %d", name, version,
                       RJ_CORE_ABI);
    return RJ_OK;
}

/* `job` says how the loading went. */
static bool play_one_run(int stream, const rj_core *core, rj_job *job)
{
    rj_order order;
    rj_replay replay;
    rj_buffer room = {0};
    if (!rj_wire_take_order(stream, &order, &room, &replay))
        return false;
    if (job->status == RJ_OK)
        job->status = rj_task_perform(core, &order, &replay, job);
    return rj_wire_answer(stream, &order, job);
}

/* Each run comes on a stream of its own, which only this fork ever holds. */
static int play_in_fork(const rj_core *core, rj_job *job)
{
    char ignored;
    int stream = -1;
    rj_receive_with_file(RJ_FD_CHANNEL, &ignored, 1, &stream);
    close(RJ_FD_CHANNEL);
    return stream >= 0 && play_one_run(stream, core, job) ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The host never sees a replay, so every fork of it starts alike. It forks before the run arrives,
 * which takes that cost off the player's wait. */
int rj_library_host_fork(const char *library)
{
    rj_core core = {0};
    rj_job job = {0};
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    job.status = load_library(library, &core, &job.error);

    /* Forks have in common the places in files that the library opened as it was loaded, and any
     * memory that it mapped as shared. */
    off_t places[RJ_MAX_CORE_DESCRIPTORS];
    for (int file = 0; file < RJ_MAX_CORE_DESCRIPTORS; file++)
        places[file] = lseek(file, 0, SEEK_CUR);
    rj_maps maps;
    rj_maps_read(&maps);

    for (;;) {
        pid_t run = fork();
        if (run == 0)
            _exit(play_in_fork(&core, &job));
        rj_ending ending = {.wait_status = run < 0 ? SIGKILL : rj_process_reap(run)};
        ending.alone = waitpid(-1, NULL, WNOHANG | __WALL) < 0 && !maps.shared;
        for (int file = RJ_FD_CHANNEL; file < RJ_MAX_CORE_DESCRIPTORS; file++)
            if (places[file] >= 0)
                lseek(file, places[file], SEEK_SET);
        if (!rj_send_with_file(RJ_FD_CHANNEL, &ending, sizeof ending, -1) || ending.wait_status)
            return EXIT_FAILURE;
    }
}

static void play_rewound(void *core)
{
    rj_job job = {0};
    if (!play_one_run(RJ_FD_CHANNEL, core, &job))
        _exit(EXIT_FAILURE);
}

int rj_library_host_rewind(const char *library)
{
    rj_core core = {0};
    rj_error ignored;
    rj_rewind_prepare();
    if (load_library(library, &core, &ignored) == RJ_OK)
        rj_rewind_serve(RJ_FD_CHANNEL, core.state_size() + USUAL_RUN_BYTES, play_rewound, &core);
    return EXIT_FAILURE;
}
