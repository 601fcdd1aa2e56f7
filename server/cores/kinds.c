#include "server/cores/kinds.h"

#include "server/base/json_writer.h"
#include "server/cores/host.h"
#include "server/cores/kind.h"
#include "server/formats/document.h"

#include <assert.h>

static const rj_kind *const kinds[] = {
    &rj_kind_builtin, &rj_kind_command, &rj_kind_library, &rj_kind_web, &rj_kind_godot,
};
static_assert(RJ_COUNT(kinds) <= RJ_KIND_SLOTS, "each kind needs a slot in a runner");

size_t rj_kind_index(const rj_kind *kind)
{
    size_t index = 0;
    while (index < RJ_COUNT(kinds) && kinds[index] != kind)
        index++;
    assert(index < RJ_COUNT(kinds));
    return index;
}

const rj_kind *rj_kind_at(size_t index)
{
    assert(index < RJ_COUNT(kinds));
    return kinds[index];
}

const char *rj_kind_text(const json_t *json)
{
    const char *text = json_string_value(json);
    return text && strlen(text) == json_string_length(json) ? text : NULL;
}

void rj_kind_write_section(const rj_game *game, rj_buffer *out)
{
    const char *name = game->kind->name;
    char *text = json_dumps(rj_field(game->manifest, name), JSON_COMPACT | JSON_SORT_KEYS);
    out->failed |= !text;
    if (text)
        rj_json_raw(out, name, text);
    free(text);
}

static bool lists(const json_t *names, const char *name)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *other = json_string_value(json_array_get(names, i));
        if (other && strcmp(other, name) == 0)
            return true;
    }
    return false;
}

rj_status rj_kind_add_stats(json_t *manifest, json_t *expressions, rj_error *error)
{
    if (!rj_field(manifest, "stats") && json_object_set_new(manifest, "stats", json_array()) != 0)
        return rj_fail_memory(error);
    json_t *names = rj_field(manifest, "stats");
    for (void *at = json_object_iter(expressions); at && json_is_array(names);
         at = json_object_iter_next(expressions, at)) {
        const char *name = json_object_iter_key(at);
        if (json_array_size(names) > RJ_MAX_STATS)
            return rj_fail(error, RJ_INVALID_GAME, "`stats` has too many: the most is %d",
                           RJ_MAX_STATS);
        if (!lists(names, name) && json_array_append_new(names, json_string(name)) != 0)
            return rj_fail_memory(error);
    }
    return RJ_OK;
}

static rj_status choose_kind(const json_t *manifest, const rj_kind **chosen, rj_error *error)
{
    char names[128] = "";
    *chosen = NULL;
    for (size_t i = 0; i < RJ_COUNT(kinds); i++) {
        const char *name = kinds[i]->name;
        if (!name)
            continue;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s`%s`", used ? " or " : "", name);
        if (!rj_field(manifest, name))
            continue;
        if (*chosen)
            return rj_fail(error, RJ_INVALID_GAME, "it has both `%s` and `%s`; keep one",
                           (*chosen)->name, name);
        *chosen = kinds[i];
    }
    if (!*chosen)
        return rj_fail(error, RJ_INVALID_GAME, "%s is missing: nothing says how to run it", names);
    return RJ_OK;
}

rj_status rj_core_read(json_t *manifest, bool builtin, rj_game *game, rj_error *error)
{
    game->manifest = manifest;
    game->bundled = builtin;
    game->kind = &rj_kind_builtin;
    rj_status status = builtin ? RJ_OK : choose_kind(manifest, &game->kind, error);
    if (status != RJ_OK)
        return status;
    if (rj_field(manifest, "replay_file") && !rj_core_knows_field(game, "replay_file"))
        return rj_fail(error, RJ_INVALID_GAME, "`replay_file` needs a `command` to play the file");
    return game->kind->read ? game->kind->read(manifest, game, error) : RJ_OK;
}

bool rj_core_is_manifest(const json_t *document)
{
    for (size_t i = 0; i < RJ_COUNT(kinds); i++) {
        const json_t *value = kinds[i]->name ? rj_field(document, kinds[i]->name) : NULL;
        if (kinds[i]->name_is_common ? json_is_object(value) && rj_field(document, "id") : !!value)
            return true;
    }
    return false;
}

const char *rj_core_file_field(const rj_game *game)
{
    return game->kind->names_file ? game->kind->name : NULL;
}

const char *rj_core_unused_folder(const rj_game *game)
{
    return game->kind->unused_folder;
}

const char *rj_core_word(const rj_game *game, size_t index)
{
    const json_t *value = game->kind->name ? rj_field(game->manifest, game->kind->name) : NULL;
    if (json_is_array(value))
        return json_string_value(json_array_get(value, index));
    return index == 0 ? json_string_value(value) : NULL;
}

bool rj_core_knows_field(const rj_game *game, const char *key)
{
    for (const char *const *field = game->kind->other_fields; field && *field; field++)
        if (strcmp(*field, key) == 0)
            return true;
    return game->kind->name && strcmp(game->kind->name, key) == 0;
}

void rj_core_write_rules(const rj_game *game, rj_buffer *out)
{
    if (game->kind->write_rules)
        game->kind->write_rules(game, out);
}

void rj_core_write_public(const rj_game *game, rj_buffer *out)
{
    if (game->kind->write_public)
        game->kind->write_public(game, out);
}

bool rj_core_stays_loaded(const rj_game *game)
{
    return game->kind->stays_loaded;
}

bool rj_core_is_page(const rj_game *game)
{
    return game->kind->is_page;
}

rj_status rj_core_check_files(const rj_game *game, rj_error *error)
{
    return game->kind->check_files ? game->kind->check_files(game, error) : RJ_OK;
}

rj_status rj_core_ready(const rj_game *game, rj_error *error)
{
    unsigned guards = 0;
    rj_status status = game->bundled ? RJ_OK : rj_host_guards(&guards, error);
    if (status == RJ_OK && game->kind->find_engine)
        status = game->kind->find_engine(game, error);
    return status;
}

bool rj_core_can(const rj_game *game, rj_task task)
{
    if (task == RJ_TASK_WASM && (!game->wasm || game->spec.file_extension[0]))
        return false;
    return task <= RJ_TASK_FIRST || (game->kind->tasks & RJ_TASK_BIT(task));
}

rj_status rj_core_find_tool(rj_task task, rj_error *error)
{
    if (task == RJ_TASK_OTHER_DATE && !rj_host_faketime())
        return rj_fail(error, RJ_GAME_UNAVAILABLE,
                       "that needs libfaketime (apt-get install libfaketime)");
    return task == RJ_TASK_WASM ? rj_wasm_find_engine(error) : RJ_OK;
}

bool rj_core_check_itself(rj_check *check, rj_status *status, rj_error *error)
{
    const rj_kind *kind = check->game->kind;
    if (kind->inspect && (*status = kind->inspect(check, error)) != RJ_OK)
        return true;
    if (kind->check)
        *status = kind->check(check, error);
    return kind->check != NULL;
}
