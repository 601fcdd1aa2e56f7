/* A `godot` game: a Godot 4 project as it is, with the add-on. */
#include "server/base/json_writer.h"
#include "server/cores/godot/engine.h"
#include "server/cores/godot/hazards.h"
#include "server/cores/godot/manifest.h"
#include "server/cores/godot/play.h"
#include "server/cores/program.h"

static rj_status find_engine(const rj_game *game, rj_error *error)
{
    (void)game;
    char program[PATH_MAX];
    return rj_godot_find(program, error);
}

static void write_public(const rj_game *game, rj_buffer *out)
{
    rj_json_bool(out, "video", game->clips);
}

const rj_kind rj_kind_godot = {
    .name = "godot",
    .name_is_common = true,
    .unused_folder = ".godot",
    .read = rj_godot_read_manifest,
    .write_rules = rj_kind_write_section,
    .write_public = write_public,
    .check_files = rj_godot_check_files,
    .find_engine = find_engine,
    .play = rj_godot_play,
    .rest = rj_program_rest,
    .makes_videos = true,
    .tasks = RJ_TASK_BIT(RJ_TASK_AGAIN) | RJ_TASK_BIT(RJ_TASK_OTHER_DATE),
    .inspect = rj_godot_warn_of_hazards,
};
