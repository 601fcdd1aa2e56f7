/* The add-on derives the same axes, in harness/layout.gd. Stored runs depend on their order and
 * their ranges. */
#include "server/cores/godot/manifest.h"

#include "server/cores/godot/project.h"
#include "server/cores/kind.h"
#include "server/formats/document.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    STICK_STEPS = 127
};

#define invalid(error, ...) rj_fail(error, RJ_INVALID_GAME, __VA_ARGS__)

static rj_status check_text(const json_t *value, const char *prefix, const char *key,
                            rj_error *error)
{
    if (rj_kind_text(value) && json_string_length(value) <= RJ_MAX_GODOT_EXPRESSION)
        return RJ_OK;
    return invalid(error, "`godot.%s%.64s` must be text in quotes, of at most %d bytes", prefix,
                   key, RJ_MAX_GODOT_EXPRESSION);
}

static rj_status check_stats(json_t *stats, rj_error *error)
{
    if (!json_is_object(stats) || json_object_size(stats) > RJ_MAX_STATS)
        return invalid(error,
                       "`godot.stats` must be an object, from each of at most %d names to "
                       "its expression",
                       RJ_MAX_STATS);
    rj_status status = RJ_OK;
    for (void *at = json_object_iter(stats); at && status == RJ_OK;
         at = json_object_iter_next(stats, at))
        status = check_text(json_object_iter_value(at), "stats.", json_object_iter_key(at), error);
    return status;
}

static rj_status check_analog(const json_t *analog, rj_error *error)
{
    bool fits = json_is_array(analog);
    for (size_t i = 0; fits && i < json_array_size(analog); i++) {
        const json_t *actions = json_array_get(analog, i);
        size_t count = json_array_size(actions);
        fits = (count == 1 || count == 2) && rj_kind_text(json_array_get(actions, 0)) &&
               rj_kind_text(json_array_get(actions, count - 1));
    }
    return fits ? RJ_OK
                : invalid(error, "`godot.analog` must list each stick's two actions and each "
                                 "trigger's one, as in [[\"left\", \"right\"], [\"throttle\"]]");
}

static rj_status check_field(const char *key, json_t *value, rj_error *error)
{
    static const char *const texts[] = {"score", "over", "won", "scene"};
    for (size_t i = 0; i < RJ_COUNT(texts); i++)
        if (strcmp(key, texts[i]) == 0)
            return check_text(value, "", key, error);
    if (strcmp(key, "stats") == 0)
        return check_stats(value, error);
    if (strcmp(key, "analog") == 0)
        return check_analog(value, error);
    if (strcmp(key, "mouse") == 0)
        return json_is_boolean(value) ? RJ_OK
                                      : invalid(error, "`godot.mouse` must be true or false");
    return invalid(error,
                   "`godot.%.64s` is not one of its fields: score, over, won, stats, scene, mouse "
                   "and analog",
                   key);
}

static int add_axis(json_t *axes, const char *name, int min, int max)
{
    return json_array_append_new(axes,
                                 json_pack("{s:s,s:i,s:i}", "name", name, "min", min, "max", max));
}

static rj_status derive_axes(json_t *manifest, const json_t *godot, rj_error *error)
{
    const json_t *analog = rj_field(godot, "analog");
    bool has_mouse = !json_is_false(rj_field(godot, "mouse"));
    size_t room = RJ_MAX_AXES - (has_mouse ? RJ_GODOT_MOUSE_AXES : 0);
    if (rj_field(manifest, "axes"))
        return invalid(error, "a `godot` game has no `axes` of its own: `godot.mouse` and "
                              "`godot.analog` make them");
    if (json_array_size(analog) > room)
        return invalid(error, "`godot.analog` has %zu items; the most is %d, or %d with the mouse",
                       json_array_size(analog), RJ_MAX_AXES, RJ_MAX_AXES - RJ_GODOT_MOUSE_AXES);
    json_t *axes = json_array();
    int failed = 0;
    for (int i = 0; has_mouse && i < RJ_GODOT_MOUSE_AXES; i++)
        failed |= add_axis(axes, i ? "mouse_y" : "mouse_x", INT16_MIN, INT16_MAX);
    /* Each is named for the action of its positive side. */
    for (size_t i = 0; i < json_array_size(analog); i++) {
        const json_t *actions = json_array_get(analog, i);
        size_t last = json_array_size(actions) - 1;
        failed |= add_axis(axes, json_string_value(json_array_get(actions, last)),
                           last ? -STICK_STEPS : 0, STICK_STEPS);
    }
    failed |= json_object_set_new(manifest, "axes", axes);
    return failed ? rj_fail_memory(error) : RJ_OK;
}

rj_status rj_godot_read_manifest(json_t *manifest, rj_game *game, rj_error *error)
{
    (void)game;
    json_t *godot = rj_field(manifest, "godot");
    int64_t players = 1;
    if (!json_is_object(godot))
        return invalid(error, "`godot` must be an object, as in {\"score\": \"score\"}");
    if (rj_field_int(manifest, "players", 1, 1, &players, error) != RJ_OK)
        return invalid(error, "`players` must be 1: people who share a game share its actions");
    rj_status status = RJ_OK;
    for (void *at = json_object_iter(godot); at && status == RJ_OK;
         at = json_object_iter_next(godot, at))
        status = check_field(json_object_iter_key(at), json_object_iter_value(at), error);
    if (status == RJ_OK)
        status = derive_axes(manifest, godot, error);
    if (status == RJ_OK)
        status = rj_kind_add_stats(manifest, rj_field(godot, "stats"), error);
    if (status == RJ_OK && !rj_field(manifest, "clips") &&
        json_object_set_new(manifest, "clips", json_true()) != 0)
        return rj_fail_memory(error);
    return status;
}

static bool has_file(const rj_game *game, const char *name)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", game->folder, name) < PATH_MAX &&
           access(path, R_OK) == 0;
}

static rj_status check_project(const rj_game *game, const rj_buffer *project, rj_error *error)
{
    const char *scene = json_string_value(rj_field(rj_field(game->manifest, "godot"), "scene"));
    if (!has_file(game, RJ_GODOT_ADD_ON "/runjudge.gd") ||
        !rj_godot_project_mentions(project, "autoload", RJ_GODOT_AUTOLOAD, "\"*"))
        return invalid(error, "the project lacks " RJ_GODOT_ADD_ON ", or has not enabled it: "
                              "`runjudge game init --add-on` does both");
    if (game->spec.fps != rj_godot_tick_rate(project))
        return invalid(error, "`fps` must be %d, the project's physics ticks per second",
                       rj_godot_tick_rate(project));
    if (scene && scene[0] && strncmp(scene, "uid://", 6) != 0 &&
        (strncmp(scene, "res://", 6) != 0 || !has_file(game, scene + 6)))
        return invalid(error,
                       "`godot.scene`: the project has no \"%.200s\". Name one as in "
                       "\"res://level.tscn\"",
                       scene);
    if (rj_godot_project_mentions(project, "application", "config/features", "\"C#\""))
        return invalid(error, "the server builds no C#. Verify such a project as a `command` game, "
                              "with the C# SDK");
    return RJ_OK;
}

rj_status rj_godot_check_files(const rj_game *game, rj_error *error)
{
    rj_buffer project = {0};
    rj_status status = rj_godot_project_read(game->folder, &project, error);
    if (status == RJ_OK)
        status = check_project(game, &project, error);
    rj_buffer_free(&project);
    return status == RJ_OK || status == RJ_OVERLOADED ? status : RJ_INVALID_GAME;
}
