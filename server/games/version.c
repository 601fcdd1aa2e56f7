#include "server/games/version.h"

#include "server/base/files.h"
#include "server/base/log.h"
#include "server/cores/kinds.h"
#include "server/cores/standby.h"
#include "server/games/public.h"
#include "server/games/tree.h"

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <string.h>

static_assert(offsetof(rj_version, manifest.game) == 0, "a game is the start of its version");

rj_version *rj_version_of(const rj_game *game)
{
    return (rj_version *)game;
}

void rj_version_free(rj_version *version)
{
    if (!version)
        return;
    rj_standby_forget(&version->manifest.game);
    rj_manifest_free(&version->manifest);
    rj_buffer_free(&version->rules);
    rj_buffer_free(&version->wasm);
    rj_survey_free(&version->survey);
    json_decref(version->public_names);
    pthread_mutex_destroy(&version->surveying);
    pthread_mutex_destroy(&version->lock);
    free(version->folder);
    free(version->file);
    free(version);
}

static rj_status begin(rj_source source, const char *file, rj_version **version, rj_error *error)
{
    rj_version *made = *version = calloc(1, sizeof *made);
    if (!made)
        return rj_fail_memory(error);
    pthread_mutex_init(&made->surveying, NULL);
    pthread_mutex_init(&made->lock, NULL);
    made->source = source;
    made->file = strdup(file);
    return made->file ? RJ_OK : rj_fail_memory(error);
}

static rj_status finish(rj_status status, rj_version **version, rj_error *error)
{
    if (status == RJ_OK)
        status = rj_manifest_write_public(&(*version)->manifest, error);
    if (status == RJ_OK)
        return RJ_OK;
    rj_version_free(*version);
    *version = NULL;
    return status == RJ_OVERLOADED || status == RJ_TOO_LARGE ? status : RJ_INVALID_GAME;
}

static rj_status read_manifest(rj_version *version, const char *text, size_t size, rj_error *error)
{
    rj_status status = rj_manifest_read(text, size, version->source == RJ_SOURCE_BUILTIN,
                                        &version->manifest, error);
    if (status != RJ_OK)
        return status;
    rj_manifest_write_rules(&version->manifest, &version->rules);
    return rj_buffer_status(&version->rules, error);
}

static rj_status load_wasm(rj_version *version, rj_error *error)
{
    const char *name = version->manifest.wasm_path;
    char path[PATH_MAX];
    struct stat info;
    snprintf(path, sizeof path, "%s/%s", name[0] == '/' ? "" : version->folder,
             name + (name[0] == '/'));
    if (stat(path, &info) != 0)
        return rj_fail(error, RJ_INVALID_GAME, "`wasm`: %s: %s", path, strerror(errno));
    if (!S_ISREG(info.st_mode))
        return rj_fail(error, RJ_INVALID_GAME, "`wasm`: %s is not a file", path);
    rj_buffer *wasm = &version->wasm;
    if (rj_file_read(path, RJ_MAX_WASM, wasm, error) != RJ_OK)
        return RJ_INVALID_GAME;
    /* It is served to anyone, so it must not be some other file by mistake. */
    if (wasm->size < 4 || memcmp(wasm->data, "\0asm", 4) != 0)
        return rj_fail(error, RJ_INVALID_GAME, "`wasm`: %s is not WebAssembly", path);
    version->manifest.game.wasm = wasm->data;
    version->manifest.game.wasm_size = wasm->size;
    return RJ_OK;
}

static rj_status load_files(rj_version *version, const char *folder, rj_error *error)
{
    rj_game *game = &version->manifest.game;
    char path[PATH_MAX];
    rj_buffer text = {0};
    version->folder = realpath(folder, NULL);
    if (!version->folder)
        return rj_fail(error, RJ_INVALID_GAME, "%s: %s", folder, strerror(errno));
    snprintf(path, sizeof path, "%s/" RJ_MANIFEST_NAME, folder);
    if (rj_file_read(path, RJ_MAX_MANIFEST, &text, error) != RJ_OK) {
        rj_buffer_free(&text);
        return RJ_INVALID_GAME;
    }
    rj_status status = read_manifest(version, rj_buffer_text(&text), text.size, error);
    rj_buffer_free(&text);
    game->folder = version->folder;
    game->open_public = rj_game_open_public;
    if (status == RJ_OK && version->source != RJ_SOURCE_FOLDER)
        status = rj_manifest_check_self_contained(&version->manifest, error);
    if (status == RJ_OK)
        status = rj_core_check_files(game, error);
    if (status == RJ_OK)
        status = rj_version_first_look(version, error);
    if (status == RJ_OK && version->manifest.wasm_path)
        status = load_wasm(version, error);
    if (status == RJ_OK)
        status = rj_public_choose(version, error);
    if (status != RJ_OK)
        rj_error_at(error, "%s", version->file);
    return status;
}

rj_status rj_version_load_builtin(rj_version **version, rj_error *error)
{
    const rj_embedded *text = rj_builtin_file(RJ_MANIFEST_NAME);
    const rj_embedded *wasm = rj_builtin_file("core.wasm");
    rj_status status =
        begin(RJ_SOURCE_BUILTIN, "the built-in game (--builtin off leaves it out)", version, error);
    if (status == RJ_OK)
        status = read_manifest(*version, text->data, text->size, error);
    if (status == RJ_OK && wasm) {
        (*version)->manifest.game.wasm = wasm->data;
        (*version)->manifest.game.wasm_size = wasm->size;
    }
    if (status == RJ_OK)
        status = rj_version_first_look(*version, error);
    return finish(status, version, error);
}

rj_status rj_version_load_folder(const char *folder, rj_version **version, rj_error *error)
{
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%s/" RJ_MANIFEST_NAME, folder);
    rj_status status = begin(RJ_SOURCE_FOLDER, file, version, error);
    if (status == RJ_OK)
        status = load_files(*version, folder, error);
    if (status == RJ_OK) {
        const rj_buffer *warnings = &(*version)->manifest.warnings;
        for (size_t at = 0; at < warnings->size; at += strlen(warnings->data + at) + 1)
            rj_log(RJ_LOG_WARN, "%s: %s", file, warnings->data + at);
    }
    return finish(status, version, error);
}

rj_status rj_version_load_archive(const char *folder, const rj_archive_id *archive, bool draft,
                                  rj_version **version, rj_error *error)
{
    rj_status status =
        begin(draft ? RJ_SOURCE_DRAFT : RJ_SOURCE_PUBLISHED, RJ_MANIFEST_NAME, version, error);
    if (status == RJ_OK) {
        (*version)->archive = *archive;
        status = load_files(*version, folder, error);
    }
    /* A draft's files are served under its secret, not under a hash that others could work out. */
    if (status == RJ_OK && draft)
        memcpy((*version)->manifest.game.digest, archive->text, sizeof archive->text);
    return finish(status, version, error);
}

rj_status rj_version_announce(const rj_buffer *manifest, const rj_archive_id *archive,
                              const char *digest, rj_version **version, rj_error *error)
{
    rj_status status = begin(RJ_SOURCE_PUBLISHED, RJ_MANIFEST_NAME, version, error);
    if (status == RJ_OK)
        status = read_manifest(*version, rj_buffer_text(manifest), manifest->size, error);
    if (status == RJ_OK) {
        rj_game *game = &(*version)->manifest.game;
        (*version)->archive = *archive;
        rj_text_copy(game->digest, sizeof game->digest, digest);
        rj_version_set_trouble(*version, RJ_TROUBLE_FETCHING,
                               "its files are on their way from the database");
    }
    return finish(status, version, error);
}
