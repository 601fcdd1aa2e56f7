/* runjudge game new DIR */
#include "server/base/embedded.h"
#include "server/base/files.h"
#include "server/cli/cli.h"
#include "server/cli/game_steps.h"
#include "server/games/guess.h"
#include "server/games/manifest.h"
#include "server/games/tree.h"

#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#define ENGINES "c, csharp, godot, godot3, javascript or lua"

typedef struct {
    const char *folder;
    char prefix[64]; /* of the starter's embedded files */
    char id[RJ_MAX_ID + 1];
    rj_buffer manifest;
    bool has_makefile;
} starter;

static const char *engine_named(const char *name)
{
    static const char *const others[][2] = {
        {"js", "javascript"}, {"node", "javascript"}, {"love", "lua"},     {"gdscript", "godot"},
        {"c#", "csharp"},     {"cs", "csharp"},       {"unity", "csharp"}, {"godot4", "godot"}};
    for (size_t i = 0; i < RJ_COUNT(others); i++)
        if (strcasecmp(name, others[i][0]) == 0)
            return others[i][1];
    return name;
}

/* Replaces the sample's id in the text itself, which keeps its layout. */
static rj_status rename_game(starter *s, const rj_embedded *sample, rj_error *error)
{
    rj_manifest manifest;
    char quoted[RJ_MAX_ID + 3];
    rj_status status = rj_manifest_read(sample->data, sample->size, false, &manifest, error);
    snprintf(quoted, sizeof quoted, "\"%s\"", manifest.game.spec.id);
    rj_manifest_free(&manifest);
    if (status != RJ_OK)
        return status;

    const char *rest = sample->data;
    for (const char *found; (found = strstr(rest, quoted)); rest = found + strlen(quoted))
        rj_buffer_printf(&s->manifest, "%.*s\"%s\"", (int)(found - rest), rest, s->id);
    rj_buffer_add_text(&s->manifest, rest);
    status =
        rj_manifest_read(rj_buffer_text(&s->manifest), s->manifest.size, false, &manifest, error);
    if (status == RJ_OK && strcmp(manifest.game.spec.id, s->id) != 0)
        status = RJ_INVALID_GAME;
    rj_manifest_free(&manifest);
    if (status == RJ_INVALID_GAME)
        rj_error_set(error, "\"%s\" cannot be the id: give --id with letters, digits and ._-",
                     s->id);
    return status;
}

static bool is_empty(const char *folder)
{
    DIR *entries = opendir(folder);
    bool empty = true;
    for (const struct dirent *entry; entries && empty && (entry = readdir(entries));)
        empty = entry->d_name[0] == '.';
    if (entries)
        closedir(entries);
    return empty;
}

static rj_status write_files(starter *s, rj_error *error)
{
    if (!is_empty(s->folder))
        return rj_fail(error, RJ_CONFLICT, "%s is not empty; nothing was written", s->folder);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%sMakefile", s->prefix);
    s->has_makefile = rj_embedded_find(path) != NULL;
    snprintf(path, sizeof path, "%s/" RJ_MANIFEST_NAME, s->folder);
    rj_status status = rj_embedded_unpack(s->prefix, s->folder, error);
    return status == RJ_OK ? rj_file_write(path, s->manifest.data, s->manifest.size, error)
                           : status;
}

static rj_status make_starter(const rj_call *call, starter *s, rj_error *error)
{
    const char *engine = rj_call_option(call, "engine"), *id = rj_call_option(call, "id");
    char name[sizeof s->prefix + sizeof RJ_MANIFEST_NAME];
    snprintf(s->prefix, sizeof s->prefix, "starters/%.32s/",
             engine ? engine_named(engine) : "javascript");
    for (char *c = s->prefix; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    snprintf(name, sizeof name, "%s" RJ_MANIFEST_NAME, s->prefix);
    const rj_embedded *sample = rj_embedded_find(name);
    if (!sample)
        return rj_fail(error, RJ_INVALID_REQUEST, "--engine must be " ENGINES);
    if (!id)
        rj_guess_id(s->folder, s->id);
    else if (!rj_text_copy(s->id, sizeof s->id, id))
        return rj_fail(error, RJ_INVALID_REQUEST, "--id has more than %d bytes", RJ_MAX_ID);
    rj_status status = rename_game(s, sample, error);
    return status == RJ_OK ? write_files(s, error) : status;
}

static int run(const rj_call *call)
{
    starter s = {.folder = call->arguments[0]};
    rj_error error;
    rj_status status = make_starter(call, &s, &error);
    rj_buffer_free(&s.manifest);
    if (status == RJ_OK) {
        printf("Wrote the game \"%s\" to %s. Its README.md says how to play it. Next:\n", s.id,
               s.folder);
        if (s.has_makefile)
            rj_print_step("make", "-C", s.folder);
        rj_print_own_step("game check", s.folder);
        rj_print_own_step("serve --games", s.folder);
    }
    return rj_call_exit(status, &error);
}

const rj_command rj_command_game_new = {
    .name = "game new",
    .arguments = "DIR",
    .summary = "Write a small working game to start from",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = (const rj_option[]){{"engine", "NAME", ENGINES " (default: javascript)"},
                                   {"id", "ID", "the game's id (default: the folder's name)"},
                                   {0}},
    .run = run,
};
