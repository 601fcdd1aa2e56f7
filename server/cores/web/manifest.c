/* The lanes that are derived here are read by name in static/harness. Stored runs depend on their
 * order and ranges, so neither may change for a released `harness` number. */
#include "server/cores/web/manifest.h"

#include "server/cores/kind.h"
#include "server/cores/web/keys.h"
#include "server/formats/document.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>

enum {
    DEFAULT_WIDTH = 800,
    DEFAULT_HEIGHT = 600,
    NEWEST_HARNESS = 1,
    MOST_STICKS = 2,
    KEY_LANES = 3, /* keys that can be held at once, of those beyond the button word */
    WHEEL_STEPS = 16,
    STICK_STEPS = 127,
};

#define invalid(error, ...) rj_fail(error, RJ_INVALID_GAME, __VA_ARGS__)

/* Escape is left to the Play page, which pauses on it. */
static const char *const default_buttons[] = {
    "ArrowLeft", "ArrowRight", "ArrowUp",   "ArrowDown",   "KeyW",   "KeyA",   "KeyS",  "KeyD",
    "Space",     "Enter",      "ShiftLeft", "ControlLeft", "KeyZ",   "KeyX",   "KeyC",  "KeyV",
    "KeyQ",      "KeyE",       "KeyR",      "KeyF",        "KeyP",   "KeyM",   "KeyJ",  "KeyK",
    "KeyL",      "Digit1",     "Digit2",    "Digit3",      "Digit4", "Mouse0", "Mouse2"};

/* Takes over `value`, which is NULL if it could not be made. */
static rj_status put(json_t *object, const char *key, json_t *value, rj_error *error)
{
    return json_object_set_new(object, key, value) == 0 ? RJ_OK : rj_fail_memory(error);
}

static bool holds(const json_t *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        const char *other = json_string_value(json_array_get(names, i));
        if (other && strcmp(other, name) == 0)
            return true;
    }
    return false;
}

/* ---- The fields of `web` ---- */

static rj_status refuse_unknown(json_t *given, rj_error *error)
{
    static const char *const known[] = {"page",  "size",    "score",   "over",  "won",
                                        "stats", "storage", "harness", "wheel", "sticks"};
    for (void *at = json_object_iter(given); at; at = json_object_iter_next(given, at)) {
        const char *key = json_object_iter_key(at);
        size_t i = 0;
        while (i < RJ_COUNT(known) && strcmp(known[i], key) != 0)
            i++;
        if (i == RJ_COUNT(known))
            return invalid(error,
                           "`%.64s` is not one of its fields: page, size, score, over, won, stats, "
                           "storage, wheel, sticks and harness",
                           key);
    }
    return RJ_OK;
}

static rj_status read_page(const json_t *given, json_t *web, rj_error *error)
{
    const json_t *json = rj_field(given, "page");
    const char *page = json ? rj_kind_text(json) : "index.html";
    while (page && strncmp(page, "./", 2) == 0)
        page += 2;
    const char *extension = page ? strrchr(page, '.') : NULL;
    if (!extension || (strcasecmp(extension, ".html") != 0 && strcasecmp(extension, ".htm") != 0) ||
        page[0] == '/' || strstr(page, "../") || strchr(page, '\\') ||
        strlen(page) > RJ_MAX_PATH / 4)
        return invalid(error, "`page` must be an HTML file in the game's folder, as in "
                              "\"index.html\" or \"build/game.html\"");
    return put(web, "page", json_string(page), error);
}

static rj_status read_size(const json_t *given, json_t *web, rj_error *error)
{
    const json_t *size = rj_field(given, "size");
    int64_t sides[2] = {DEFAULT_WIDTH, DEFAULT_HEIGHT};
    if (size && json_array_size(size) != 2)
        return invalid(error, "`size` must be a width and a height, as in [800, 600]");
    rj_status status = RJ_OK;
    for (size_t i = 0; size && status == RJ_OK && i < 2; i++)
        status = rj_value_int(json_array_get(size, i), i ? "size[1]" : "size[0]", 1,
                              RJ_MAX_WEB_SIDE, &sides[i], error);
    if (status != RJ_OK)
        return status;
    return put(web, "size", json_pack("[i,i]", (int)sides[0], (int)sides[1]), error);
}

static bool is_expression(const json_t *json)
{
    return rj_kind_text(json) && json_string_length(json) <= RJ_MAX_WEB_EXPRESSION;
}

static bool is_blank(const json_t *text)
{
    return strspn(json_string_value(text), " \t\r\n") == json_string_length(text);
}

/* One that is left blank is the same as none. */
static rj_status read_expressions(const json_t *given, json_t *web, rj_error *error)
{
    static const char *const keys[] = {"score", "over", "won"};
    rj_status status = RJ_OK;
    for (size_t i = 0; status == RJ_OK && i < RJ_COUNT(keys); i++) {
        json_t *expression = rj_field(given, keys[i]);
        if (expression && !is_expression(expression))
            return invalid(error, "`%s` must be JavaScript in quotes, of at most %d bytes", keys[i],
                           RJ_MAX_WEB_EXPRESSION);
        if (expression && !is_blank(expression))
            status = put(web, keys[i], json_incref(expression), error);
    }
    return status;
}

static rj_status read_tables(const json_t *given, json_t *web, rj_error *error)
{
    json_t *stats = rj_field(given, "stats"), *storage = rj_field(given, "storage");
    if (stats && !json_is_object(stats))
        return invalid(error, "`stats` must be an object, from each name to its expression");
    if (storage && !json_is_object(storage))
        return invalid(error, "`storage` must be an object, from each key to its text");
    for (void *at = json_object_iter(stats); at; at = json_object_iter_next(stats, at))
        if (!is_expression(json_object_iter_value(at)) || is_blank(json_object_iter_value(at)))
            return invalid(error, "`stats.%.64s` must be JavaScript in quotes, of at most %d bytes",
                           json_object_iter_key(at), RJ_MAX_WEB_EXPRESSION);
    for (void *at = json_object_iter(storage); at; at = json_object_iter_next(storage, at))
        if (!json_is_string(json_object_iter_value(at)))
            return invalid(error, "`storage.%.64s` must be text, as localStorage holds it",
                           json_object_iter_key(at));
    rj_status status = put(web, "stats", stats ? json_incref(stats) : json_object(), error);
    if (status == RJ_OK)
        status = put(web, "storage", storage ? json_incref(storage) : json_object(), error);
    return status;
}

static rj_status read_options(const json_t *given, json_t *web, rj_error *error)
{
    int64_t harness = 1, sticks = 0;
    bool wheel = false;
    rj_status status = rj_field_int(given, "harness", 1, INT32_MAX, &harness, error);
    if (status == RJ_OK && harness > NEWEST_HARNESS)
        return invalid(error, "`harness` is %d, which needs a newer runjudge: this one knows %d",
                       (int)harness, NEWEST_HARNESS);
    if (status == RJ_OK)
        status = rj_field_int(given, "sticks", 0, MOST_STICKS, &sticks, error);
    if (status == RJ_OK)
        status = rj_field_bool(given, "wheel", &wheel, error);
    if (status == RJ_OK)
        status = put(web, "harness", json_integer(harness), error);
    if (status == RJ_OK)
        status = put(web, "sticks", json_integer(sticks), error);
    return status == RJ_OK ? put(web, "wheel", json_boolean(wheel), error) : status;
}

static rj_status read_section(json_t *given, json_t *web, rj_error *error)
{
    static rj_status (*const readers[])(const json_t *, json_t *, rj_error *) = {
        read_page, read_size, read_expressions, read_tables, read_options};
    if (!json_is_object(given))
        return invalid(error, "`web` must be an object, as in {\"score\": \"game.score\"}");
    rj_status status = refuse_unknown(given, error);
    for (size_t i = 0; status == RJ_OK && i < RJ_COUNT(readers); i++)
        status = readers[i](given, web, error);
    if (status != RJ_OK)
        rj_error_at(error, "`web`");
    return status;
}

/* ---- The fields that follow from it ---- */

/* Gives the right spelling of a button's name, or false if there is no such button. */
static bool spell_button(const char *name, rj_key spelling)
{
    static const struct {
        const char *prefix;
        int count;
    } devices[] = {{"Mouse", 3}, {"Touch", 2}, {"Pad", 17}};
    for (size_t i = 0; i < RJ_COUNT(devices); i++) {
        int number = rj_web_numbered(name, devices[i].prefix, devices[i].count);
        if (number >= 0)
            return snprintf(spelling, sizeof(rj_key), "%s%d", devices[i].prefix, number) > 0;
    }
    rj_web_key key;
    return rj_web_key_find(name, &key) && rj_text_copy(spelling, sizeof(rj_key), key.code);
}

static rj_status check_buttons(const json_t *buttons, rj_error *error)
{
    if (!json_is_array(buttons))
        return invalid(error, "`buttons` must be a list, in [ ]");
    if (json_array_size(buttons) > RJ_MAX_WEB_BUTTONS)
        return invalid(error, "`buttons` has %zu items; the most is %d", json_array_size(buttons),
                       RJ_MAX_WEB_BUTTONS);
    for (size_t i = 0; i < json_array_size(buttons); i++) {
        const char *name = rj_kind_text(json_array_get(buttons, i));
        rj_key spelling;
        if (!name || !spell_button(name, spelling))
            return invalid(error,
                           "`buttons[%zu]`: \"%.32s\" is no button. Use a KeyboardEvent.code such "
                           "as ArrowLeft, KeyA, Digit1 or Space, or Mouse0, Touch0 or Pad0",
                           i, name ? name : "");
        if (strcmp(name, spelling) != 0)
            return invalid(error, "`buttons[%zu]`: \"%s\" is spelled \"%s\"", i, name, spelling);
        if (holds(buttons, i, name))
            return invalid(error, "`buttons[%zu]`: \"%s\" is named twice", i, name);
    }
    return RJ_OK;
}

/* `web.buttons` gets them all, and `buttons` those that fit the button word. */
static rj_status derive_buttons(json_t *manifest, json_t *web, rj_error *error)
{
    json_t *given = rj_field(manifest, "buttons");
    rj_status status = given ? check_buttons(given, error) : RJ_OK;
    if (status != RJ_OK)
        return status;
    json_t *all = given ? json_incref(given) : json_array(), *in_word = json_array();
    int failed = 0;
    for (size_t i = 0; !given && i < RJ_COUNT(default_buttons); i++)
        failed |= json_array_append_new(all, json_string(default_buttons[i]));
    for (size_t i = 0; i < json_array_size(all) && i < RJ_MAX_BUTTONS; i++)
        failed |= json_array_append(in_word, json_array_get(all, i));
    failed |= json_object_set_new(web, "buttons", all);
    failed |= json_object_set_new(manifest, "buttons", in_word);
    return failed ? rj_fail_memory(error) : RJ_OK;
}

/* 0 if it was added, as jansson's own calls give. */
static int add_axis(json_t *axes, const char *name, int min, int max)
{
    return json_array_append_new(axes,
                                 json_pack("{s:s,s:i,s:i}", "name", name, "min", min, "max", max));
}

static rj_status derive_axes(json_t *manifest, const json_t *web, rj_error *error)
{
    const json_t *buttons = rj_field(web, "buttons");
    int beyond_word = (int)json_array_size(buttons) - RJ_MAX_BUTTONS;
    json_int_t sticks = json_integer_value(rj_field(web, "sticks"));
    bool second_finger = holds(buttons, json_array_size(buttons), "Touch1");
    const struct {
        const char *name;
        int min, max;
        bool wanted;
    } lanes[] = {
        {"x", INT16_MIN, INT16_MAX, true},
        {"y", INT16_MIN, INT16_MAX, true},
        {"wheel", -WHEEL_STEPS, WHEEL_STEPS, json_is_true(rj_field(web, "wheel"))},
        {"x2", INT16_MIN, INT16_MAX, second_finger},
        {"y2", INT16_MIN, INT16_MAX, second_finger},
        {"stick0", -STICK_STEPS, STICK_STEPS, sticks >= 1},
        {"stick1", -STICK_STEPS, STICK_STEPS, sticks >= 1},
        {"stick2", -STICK_STEPS, STICK_STEPS, sticks >= 2},
        {"stick3", -STICK_STEPS, STICK_STEPS, sticks >= 2},
        {"key1", 0, beyond_word, beyond_word > 0},
        {"key2", 0, beyond_word, beyond_word > 0},
        {"key3", 0, beyond_word, beyond_word > 0},
    };
    if (rj_field(manifest, "axes"))
        return invalid(error, "a `web` game has no `axes` of its own: the pointer is always there, "
                              "and `web.wheel` and `web.sticks` add the others");
    json_t *axes = json_array();
    int failed = 0;
    for (size_t i = 0; i < RJ_COUNT(lanes); i++)
        if (lanes[i].wanted)
            failed |= add_axis(axes, lanes[i].name, lanes[i].min, lanes[i].max);
    /* Which element is under the pointer, since another host's fonts may move it a little. */
    if (json_array_size(axes) < RJ_MAX_AXES)
        failed |= add_axis(axes, "target", 0, INT16_MAX);
    size_t count = json_array_size(axes);
    if (json_object_set_new(manifest, "axes", axes) != 0 || failed)
        return rj_fail_memory(error);
    if (count > RJ_MAX_AXES)
        return invalid(error,
                       "its inputs need %zu axes, and the most is %d: the pointer takes 2, "
                       "`web.wheel` 1, Touch1 2, each stick 2, and more than %d `buttons` %d",
                       count, RJ_MAX_AXES, RJ_MAX_BUTTONS, KEY_LANES);
    return RJ_OK;
}

static rj_status read_common(json_t *manifest, rj_error *error)
{
    double fps = 1;
    int64_t players = 1;
    rj_status status = rj_field_real(manifest, "fps", 1, RJ_MAX_WEB_FPS, &fps, error);
    if (status == RJ_OK)
        status = rj_field_int(manifest, "players", 1, RJ_MAX_PLAYERS, &players, error);
    if (status == RJ_OK && players != 1)
        return invalid(error, "`players` must be 1: people who share a web game share its keys");
    if (status == RJ_OK && json_array_size(rj_field(manifest, "read")) >= RJ_MAX_COMMAND_WORDS)
        return invalid(error, "`read` has too many paths: the most for a `web` game is %d",
                       RJ_MAX_COMMAND_WORDS - 1);
    if (status == RJ_OK && !rj_field(manifest, "encoding"))
        status = put(manifest, "encoding", json_string("packed"), error);
    if (status == RJ_OK && !rj_field(manifest, "clips"))
        status = put(manifest, "clips", json_true(), error);
    return status;
}

rj_status rj_web_read_manifest(json_t *manifest, rj_game *game, rj_error *error)
{
    (void)game;
    json_t *web = json_object();
    rj_status status =
        web ? read_section(rj_field(manifest, "web"), web, error) : rj_fail_memory(error);
    if (status == RJ_OK)
        status = read_common(manifest, error);
    if (status == RJ_OK)
        status = derive_buttons(manifest, web, error);
    if (status == RJ_OK)
        status = derive_axes(manifest, web, error);
    if (status == RJ_OK)
        status = rj_kind_add_stats(manifest, rj_field(web, "stats"), error);
    if (status == RJ_OK)
        status = put(manifest, "web", json_incref(web), error);
    json_decref(web);
    return status == RJ_OK || status == RJ_OVERLOADED ? status : RJ_INVALID_GAME;
}

static const json_t *field_of(const rj_game *game, const char *key)
{
    const json_t *field = rj_field(rj_field(game->manifest, "web"), key);
    assert(field);
    return field;
}

const char *rj_web_page(const rj_game *game)
{
    return json_string_value(field_of(game, "page"));
}

rj_web_size rj_web_window(const rj_game *game)
{
    const json_t *size = field_of(game, "size");
    return (rj_web_size){(int)json_integer_value(json_array_get(size, 0)),
                         (int)json_integer_value(json_array_get(size, 1))};
}

const json_t *rj_web_buttons(const rj_game *game)
{
    return field_of(game, "buttons");
}

bool rj_web_has_wheel(const rj_game *game)
{
    return json_is_true(field_of(game, "wheel"));
}
