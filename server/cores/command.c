/* A `command` game: any program that reads a job and prints a RESULT line. */
#include "server/base/json_writer.h"
#include "server/cores/host.h"
#include "server/cores/program.h"
#include "server/cores/protocol.h"
#include "server/formats/document.h"
#include "server/sandbox/process.h"

#include <ctype.h>

#define invalid(error, ...) rj_fail(error, RJ_INVALID_GAME, __VA_ARGS__)

static const json_t *command_of(const rj_game *game)
{
    return rj_field(game->manifest, "command");
}

static rj_status read_words(const json_t *command, rj_error *error)
{
    size_t count = json_array_size(command);
    if (!json_is_array(command))
        return invalid(error, "`command` must be a list, in [ ]");
    if (count == 0)
        return invalid(error, "`command` is empty");
    if (count > RJ_MAX_COMMAND_WORDS)
        return invalid(error, "`command` has %zu items; the most is %d", count,
                       RJ_MAX_COMMAND_WORDS);
    for (size_t i = 0; i < count; i++)
        if (!rj_kind_text(json_array_get(command, i)))
            return invalid(error, "`command[%zu]`: it must be text", i);
    if (!rj_kind_text(json_array_get(command, 0))[0])
        return invalid(error, "`command[0]`: it is empty");
    return RJ_OK;
}

/* The extension ends up in file names and in a header, so it is kept plain. */
static rj_status read_replay_file(json_t *manifest, rj_game *game, rj_error *error)
{
    const json_t *section = rj_field(manifest, "replay_file");
    if (!section)
        return RJ_OK;
    const char *extension = rj_kind_text(rj_field(section, "extension"));
    if (!extension || json_object_size(section) != 1)
        return invalid(error,
                       "`replay_file` must hold only `extension`, as in {\"extension\": \"lmp\"}");
    extension += extension[0] == '.';
    bool plain =
        isalnum((unsigned char)extension[0]) &&
        rj_text_copy(game->spec.file_extension, sizeof game->spec.file_extension, extension);
    for (const char *c = extension; plain && *c; c++)
        plain = isalnum((unsigned char)*c) || strchr("._-", *c);
    if (!plain)
        return invalid(error, "`replay_file.extension` must be 1 to %d letters, digits and ._-",
                       RJ_MAX_KEY);
    if (!rj_field(manifest, "buttons") &&
        json_object_set_new(manifest, "buttons", json_array()) != 0)
        return rj_fail_memory(error);
    return RJ_OK;
}

static rj_status read_manifest(json_t *manifest, rj_game *game, rj_error *error)
{
    rj_status status = read_words(command_of(game), error);
    return status == RJ_OK ? read_replay_file(manifest, game, error) : status;
}

static void write_public(const rj_game *game, rj_buffer *out)
{
    if (!game->spec.file_extension[0])
        return;
    rj_json_object(out, "replay_file");
    rj_json_text(out, "extension", game->spec.file_extension);
    rj_json_end_object(out);
}

static void write_rules(const rj_game *game, rj_buffer *out)
{
    rj_json_text(out, "library", NULL);
    rj_json_array(out, "command");
    for (size_t i = 0; i < json_array_size(command_of(game)); i++)
        rj_json_text(out, NULL, json_string_value(json_array_get(command_of(game), i)));
    rj_json_end_array(out);
    write_public(game, out);
}

static rj_status find_engine(const rj_game *game, rj_error *error)
{
    const char *program = json_string_value(json_array_get(command_of(game), 0));
    if (rj_host_has_program(program, game->folder))
        return RJ_OK;
    return rj_fail(error, RJ_GAME_UNAVAILABLE,
                   "cannot run \"%.200s\": it must be executable, and in " RJ_PROGRAM_PATH
                   " or named by a path in the game's folder or under `read`",
                   program);
}

static rj_status read_result(rj_play *play, int wait_status, int clip)
{
    const rj_buffer *printed = play->watch.printed;
    char cause[RJ_MAX_CAUSE + 1] = "";
    if (wait_status != 0)
        return rj_process_blame(wait_status, &play->job->error);
    rj_status status =
        rj_protocol_read_result(rj_buffer_text(printed), printed->size, play->job, cause);
    return status == RJ_OK && clip >= 0 ? rj_play_gather_clip(play, clip, cause) : status;
}

static rj_status play_job(rj_play *play)
{
    rj_job *job = play->job;
    const rj_game *game = job->game;
    if (job->clip.format != RJ_CLIP_NONE && !game->clips)
        return rj_fail(&job->error, RJ_NOT_FOUND, "%s draws no clips", game->spec.id);

    char path[PATH_MAX] = "", replay_name[sizeof "replay." + RJ_MAX_KEY];
    rj_program program = {path, rj_play_plan(play), read_result};
    rj_plan *plan = &program.plan;
    for (size_t i = 0; i < json_array_size(command_of(game)); i++)
        plan->command[plan->head.command_count++] =
            json_string_value(json_array_get(command_of(game), i));
    snprintf(replay_name, sizeof replay_name, "replay.%s", game->spec.file_extension);
    plan->replay_name = game->spec.file_extension[0] ? replay_name : NULL;
    plan->head.rounds = job->task == RJ_TASK_AGAIN ? 2 : 1;
    rj_host_find_program(plan->command[0], game->folder, path);
    return rj_program_play(play, &program);
}

const rj_kind rj_kind_command = {
    .name = "command",
    .other_fields = (const char *const[]){"replay_file", NULL},
    .read = read_manifest,
    .write_rules = write_rules,
    .write_public = write_public,
    .find_engine = find_engine,
    .play = play_job,
    .rest = rj_program_rest,
    .tasks =
        RJ_TASK_BIT(RJ_TASK_AGAIN) | RJ_TASK_BIT(RJ_TASK_OTHER_DATE) | RJ_TASK_BIT(RJ_TASK_WASM),
};
