#include "server/cores/godot/engine.h"

#include "server/cores/host.h"

#include <libgen.h>
#include <stdlib.h>

#define HOW_TO_GET_ONE                                                                             \
    "Download the Godot 4 that the game is made with from https://godotengine.org/download/, and " \
    "put it on the PATH as `godot`, or name it with --godot PATH"

static bool resolve(const char *path, char program[PATH_MAX])
{
    return realpath(path, program) && rj_host_has_program(program, "");
}

rj_status rj_godot_find(char program[PATH_MAX], rj_error *error)
{
    const char *given = rj_host_settings()->godot, *places = getenv("PATH");
    if (given && strchr(given, '/'))
        return resolve(given, program)
                   ? RJ_OK
                   : rj_fail(error, RJ_GAME_UNAVAILABLE,
                             "--godot: there is no program at %.200s. " HOW_TO_GET_ONE, given);
    for (const char *place = places ? places : RJ_PROGRAM_PATH; *place;) {
        char path[PATH_MAX];
        int length = (int)strcspn(place, ":");
        snprintf(path, sizeof path, "%.*s/%s", length, place, given ? given : "godot");
        if (place[0] == '/' && resolve(path, program))
            return RJ_OK;
        place += length + (place[length] == ':');
    }
    return rj_fail(error, RJ_GAME_UNAVAILABLE, "there is no `%.200s` on the PATH. " HOW_TO_GET_ONE,
                   given ? given : "godot");
}

/* Its folder may hold its libraries. A home folder holds too much else. */
static void name_readable(const char *program, rj_buffer *paths)
{
    char copy[PATH_MAX], home[PATH_MAX];
    rj_text_copy(copy, sizeof copy, program);
    const char *folder = dirname(copy), *own = getenv("HOME");
    bool is_private = strcmp(folder, "/") == 0 || strcmp(folder, "/tmp") == 0 ||
                      (own && realpath(own, home) && rj_path_within(home, folder));
    rj_buffer_printf(paths, "%s%c", is_private ? program : folder, '\0');
}

rj_plan rj_godot_plan(const rj_play *play, const char *program, const char *folder,
                      rj_buffer *paths)
{
    rj_plan plan = rj_play_plan(play);
    name_readable(program, paths);
    /* The manifest's paths are from the game's own folder, which the sandbox may not be in. */
    for (uint32_t i = 0; i < plan.head.read_count; i++)
        rj_buffer_printf(paths, "%s%s%s%c", plan.read[i][0] == '/' ? "" : plan.folder,
                         plan.read[i][0] == '/' ? "" : "/", plan.read[i], '\0');
    plan.head.read_count = 0;
    RJ_EACH_PATH (path, *paths)
        if (plan.head.read_count < RJ_COUNT(plan.read))
            plan.read[plan.head.read_count++] = path;
    plan.folder = folder;
    return plan;
}
