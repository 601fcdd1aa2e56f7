/* Plays a job on the game's `wasm` instead of its native core, so that the two can be compared.
 * Node runs it, with the same engine as Chromium, as if it were a `command` game whose replay file
 * is the wasm itself. */
#include "server/base/embedded.h"
#include "server/cores/host.h"
#include "server/cores/kind.h"

#include <assert.h>

enum {
    NODE_MEMORY_MIB = 256, /* what Node itself may use, beside the game's `memory` */
    NODE_START_MS = 5000,
};

rj_status rj_wasm_find_engine(rj_error *error)
{
    if (rj_host_has_program("node", NULL))
        return RJ_OK;
    return rj_fail(error, RJ_GAME_UNAVAILABLE,
                   "that needs `node` in " RJ_PROGRAM_PATH " (apt-get install nodejs)");
}

/* The player prints a library's objects, which as a command's state arrive under another name. */
static rj_status rename_state(rj_job *job)
{
    static const char arrived[] = "{\"" RJ_STATE_FIELDS "\":";
    if (job->data.size == 0)
        return RJ_OK;
    assert(strncmp(job->data.data, arrived, strlen(arrived)) == 0);
    rj_buffer renamed = {0};
    rj_buffer_printf(&renamed, "{\"" RJ_STATE_OBJECTS "\":%s", job->data.data + strlen(arrived));
    rj_buffer_free(&job->data);
    job->data = renamed;
    return rj_buffer_status(&job->data, &job->error);
}

rj_status rj_wasm_play(rj_play *play)
{
    rj_job *job = play->job;
    assert(job->game->wasm && job->replay->file.size == 0);
    json_t *manifest =
        json_pack("{s:[sssss]}", "command", "node", "-e",
                  rj_embedded_find("cores/wasm_player.cjs")->data, "{job}", job->game->public_json);
    if (!manifest)
        return rj_fail_memory(&job->error);

    /* It has no folder, or a package.json there could change how Node reads the script. */
    rj_game game = {.spec = job->game->spec, .manifest = manifest};
    rj_replay replay = *job->replay;
    rj_text_copy(game.spec.file_extension, sizeof game.spec.file_extension, "wasm");
    replay.file = (rj_buffer){.data = (char *)job->game->wasm, .size = job->game->wasm_size};
    rj_job own = {
        .game = &game, .replay = &replay, .hash_every = job->hash_every, .task = RJ_TASK_FIRST};

    void **kept = play->kept, *booths = NULL;
    play->kept = &booths;
    play->job = &own;
    play->watch.memory_mib += NODE_MEMORY_MIB;
    play->watch.timeout_ms += NODE_START_MS;
    rj_status status = rj_kind_command.play(play);
    rj_kind_command.rest(booths);
    play->kept = kept;
    play->job = job;

    job->error = own.error;
    job->result = own.result;
    job->result.identity[0] = '\0';
    job->data = own.data;
    json_decref(manifest);
    return status == RJ_OK ? rename_state(job) : status;
}
