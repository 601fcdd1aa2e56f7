/* runjudge game init DIR */
#include "server/base/files.h"
#include "server/cli/cli.h"
#include "server/cli/game_steps.h"
#include "server/games/guess.h"
#include "server/games/guess_godot.h"
#include "server/games/manifest.h"
#include "server/games/tree.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#define INSTALLED                                                                                  \
    "Installed and enabled addons/runjudge. If the editor is open, reload the project.\n"

typedef struct {
    const rj_call *call;
    const char *folder;
    char id[RJ_MAX_ID + 1];
    json_t *manifest;
    bool is_godot;
    rj_buffer left_out; /* the names of inputs that the manifest has no room for */
} guessing;

/* An expression that is not given stays blank, to show where it goes. */
static rj_status add_expression(const guessing *work, const char *name, rj_error *error)
{
    const char *given = rj_call_option(work->call, name);
    json_t *section = json_object_get(work->manifest, work->is_godot ? "godot" : "web");
    if (json_object_set_new(section, name, json_string(given ? given : "")) != 0)
        return rj_fail(error, RJ_INVALID_REQUEST, "--%s is not UTF-8", name);
    return RJ_OK;
}

/* RJ_NOT_FOUND if the folder has no page. */
static rj_status guess_web(guessing *work, rj_error *error)
{
    const char *page = rj_call_option(work->call, "page");
    rj_guessed_page found;
    if (!page) {
        if (rj_guess_page(work->folder, &found, error) != RJ_OK && !found.best[0])
            return RJ_NOT_FOUND;
        if (found.rival[0])
            return rj_fail(error, RJ_INVALID_REQUEST,
                           "both %.200s and %.200s could be the game's page: choose with --page",
                           found.best, found.rival);
        page = found.best;
    }
    return rj_guess_web_manifest(work->folder, work->id, page, &work->manifest, error);
}

/* RJ_NOT_FOUND if the folder has no project, or if a page was asked for. */
static rj_status guess_godot(guessing *work, rj_error *error)
{
    if (rj_call_option(work->call, "page"))
        return RJ_NOT_FOUND;
    rj_status status =
        rj_guess_godot_manifest(work->folder, work->id, &work->manifest, &work->left_out, error);
    work->is_godot = status == RJ_OK;
    return status;
}

/* One for each kind of game that can be told by its files. The first that does not say
 * RJ_NOT_FOUND is taken, so an engine's project goes before `web`: it may hold an export. */
static rj_status (*const guessers[])(guessing *work, rj_error *error) = {guess_godot, guess_web};

static rj_status guess(guessing *work, rj_error *error)
{
    rj_status status = RJ_NOT_FOUND;
    for (size_t i = 0; i < RJ_COUNT(guessers) && status == RJ_NOT_FOUND; i++)
        status = guessers[i](work, error);
    if (status == RJ_NOT_FOUND)
        rj_error_at(error,
                    "found no browser game in %.200s, and no project.godot (give the folder of "
                    "the game's web export, or see `runjudge game new` for the other kinds)",
                    work->folder);
    if (status == RJ_OK)
        status = add_expression(work, "score", error);
    return status == RJ_OK ? add_expression(work, "over", error) : status;
}

static rj_status write_manifest(const guessing *work, const char *path, rj_error *error)
{
    rj_buffer text = {0};
    rj_manifest manifest = {0};
    rj_status status = rj_guess_write_manifest(work->manifest, &text, error);
    if (status == RJ_OK)
        status = rj_manifest_read(text.data, text.size, false, &manifest, error);
    if (status == RJ_OK && work->is_godot)
        status = rj_install_godot_add_on(work->folder, error);
    if (status == RJ_OK)
        status = rj_file_write(path, text.data, text.size, error);
    rj_manifest_free(&manifest);
    rj_buffer_free(&text);
    return status;
}

static void print_next_steps(const guessing *work, const char *path)
{
    printf("Wrote %s for the game \"%s\".\n", path, work->id);
    if (work->is_godot)
        printf(INSTALLED);
    if (work->left_out.size > 0)
        printf("These inputs are not recorded, as `buttons` holds %d names of up to %d bytes: %s\n",
               RJ_MAX_BUTTONS, RJ_MAX_KEY, work->left_out.data);
    bool has_blanks = !rj_call_option(work->call, "score") || !rj_call_option(work->call, "over");
    if (has_blanks && work->is_godot)
        printf("Fill in its two expressions, as a script on the scene's root would read them:\n"
               "  \"score\": \"score\", \"over\": \"get_node('Player').lives == 0\"\n");
    else if (has_blanks)
        printf("Fill in its two expressions, as you would type them in the browser's console:\n"
               "  \"score\": \"game.score\", \"over\": \"game.lives === 0\"\n");
    if (work->is_godot)
        printf("The game posts its runs to the server in the project setting runjudge/url. Set "
               "that before you publish.\n");
    printf("Next:\n");
    rj_print_own_step("game check", work->folder);
    rj_print_own_step("game publish", work->folder);
}

static int renew_add_on(const char *folder)
{
    rj_error error;
    rj_status status = rj_install_godot_add_on(folder, &error);
    if (status == RJ_OK)
        printf(INSTALLED);
    return rj_call_exit(status, &error);
}

static int run(const rj_call *call)
{
    if (rj_call_option(call, "add-on"))
        return renew_add_on(call->arguments[0]);
    guessing work = {.call = call, .folder = call->arguments[0]};
    const char *id = rj_call_option(call, "id");
    char path[PATH_MAX];
    rj_error error;
    rj_status status = RJ_OK;
    snprintf(path, sizeof path, "%s/" RJ_MANIFEST_NAME, work.folder);
    if (!id)
        rj_guess_id(work.folder, work.id);
    else if (!rj_text_copy(work.id, sizeof work.id, id))
        status = rj_fail(&error, RJ_INVALID_REQUEST, "--id has more than %d bytes", RJ_MAX_ID);
    if (status == RJ_OK && !rj_call_option(call, "force") && access(path, F_OK) == 0)
        status = rj_fail(&error, RJ_CONFLICT, "%.400s exists; --force replaces it", path);
    if (status == RJ_OK)
        status = guess(&work, &error);
    if (status == RJ_OK)
        status = write_manifest(&work, path, &error);
    if (status == RJ_OK)
        print_next_steps(&work, path);
    json_decref(work.manifest);
    rj_buffer_free(&work.left_out);
    return rj_call_exit(status, &error);
}

const rj_command rj_command_game_init = {
    .name = "game init",
    .arguments = "DIR",
    .summary = "Write a game.json for the browser game or Godot project in a folder",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = (const rj_option[]){{"score", "EXPRESSION", "what gives the score"},
                                   {"over", "EXPRESSION", "what is true at the end"},
                                   {"id", "ID", "the game's id (default: the folder's name)"},
                                   {"page", "FILE", "the page to open (default: index.html)"},
                                   {"force", NULL, "replace a game.json that is there"},
                                   {"add-on", NULL, "only install or update Godot's add-on"},
                                   {0}},
    .run = run,
};
