/* From an uploaded zip to a version that takes runs: unpack it, read it as any game is read, test
 * it in the sandbox, store it chunk by chunk, and then publish it in one small write. Until that
 * write nobody sees it, and whatever fails or crashes before leaves only what a sweep deletes. */
#include "server/catalogue/internal.h"

#include "server/base/clock.h"
#include "server/base/files.h"
#include "server/base/log.h"
#include "server/boards/manifests.h"
#include "server/catalogue/unzip.h"
#include "server/cores/kinds.h"
#include "server/games/guess.h"
#include "server/games/tree.h"
#include "server/store/versions.h"
#include "server/verify/check.h"

#include <assert.h>
#include <errno.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Enough to see that it runs and repeats itself. `game check` is the thorough test. */
    CHECKED_RUNS = 2,
    CHECKED_FRAMES = 180,
    SHOWN_OUTPUT = 300,
};

typedef struct {
    rj_catalogue *catalogue;
    const char *actor;
    struct rj_upload_slot *slot;
    rj_archive_id id;
    rj_archive archive;
    rj_archive_state from; /* the state of its row until it is done */
    char folder[PATH_MAX];
    rj_buffer manifest;
    rj_version *version; /* until the set of games owns it */
    rj_games *staged;
    rj_publication *result;
    rj_error fault; /* the first that the check found */
} upload;

/* ---- Progress ---- */

static rj_status take_slot(upload *work, rj_error *error)
{
    rj_catalogue *catalogue = work->catalogue;
    bool twice = false;
    pthread_mutex_lock(&catalogue->listing);
    for (size_t i = 0; i < RJ_MAX_PUBLISHING; i++) {
        twice |= strcmp(catalogue->uploads[i].archive.text, work->id.text) == 0;
        if (!catalogue->uploads[i].archive.text[0])
            work->slot = &catalogue->uploads[i];
    }
    if (twice)
        work->slot = NULL;
    if (work->slot)
        *work->slot = (struct rj_upload_slot){.archive = work->id, .progress.stage = "unpacking"};
    pthread_mutex_unlock(&catalogue->listing);
    if (twice)
        return rj_fail(error, RJ_CONFLICT, "this draft is being published already");
    if (!work->slot)
        return rj_fail(error, RJ_OVERLOADED, "%d games are being published; try again after them",
                       RJ_MAX_PUBLISHING);
    return RJ_OK;
}

static void show_progress(const upload *work, const char *stage, int64_t done, int64_t total)
{
    rj_publishing now = {.stage = stage, .done = done, .total = total};
    if (work->version) {
        memcpy(now.id, work->version->manifest.game.spec.id, sizeof now.id);
        memcpy(now.version, work->version->manifest.game.spec.version, sizeof now.version);
    }
    pthread_mutex_lock(&work->catalogue->listing);
    work->slot->progress = now;
    pthread_mutex_unlock(&work->catalogue->listing);
}

static bool show_unpacking(int64_t done, int64_t total, void *work)
{
    show_progress(work, "unpacking", done, total);
    return true;
}

size_t rj_catalogue_list_publishing(rj_catalogue *catalogue, rj_publishing list[RJ_MAX_PUBLISHING])
{
    size_t count = 0;
    pthread_mutex_lock(&catalogue->listing);
    for (size_t i = 0; i < RJ_MAX_PUBLISHING; i++)
        if (catalogue->uploads[i].archive.text[0])
            list[count++] = catalogue->uploads[i].progress;
    pthread_mutex_unlock(&catalogue->listing);
    return count;
}

static rj_status touch_row(rj_db *db, void *id, rj_error *error)
{
    (void)error;
    rj_store_touch_archive(db, id, rj_clock_now());
    return RJ_OK;
}

void rj_publish_keep_alive(rj_catalogue *catalogue)
{
    for (size_t i = 0; i < RJ_MAX_PUBLISHING && rj_store_shared(catalogue->parts.store); i++) {
        rj_error ignored;
        pthread_mutex_lock(&catalogue->listing);
        rj_archive_id id = catalogue->uploads[i].archive;
        pthread_mutex_unlock(&catalogue->listing);
        if (id.text[0])
            rj_store_write(catalogue->parts.store, touch_row, id.text, &ignored);
    }
}

/* ---- Reading and checking ---- */

static void add_warning(rj_publication *result, const char *place, const char *text)
{
    rj_buffer_printf(&result->warnings, "%s%s", place, text);
    rj_buffer_add_byte(&result->warnings, '\0');
}

static rj_status load(upload *work, rj_error *error)
{
    rj_status status = rj_published_write_manifest(work->folder, &work->manifest, error);
    if (status == RJ_OK)
        status = rj_version_load_archive(work->folder, &work->id, work->result->is_draft,
                                         &work->version, error);
    if (status != RJ_OK)
        return status == RJ_TOO_LARGE ? RJ_INVALID_GAME : status;
    const rj_buffer *warnings = &work->version->manifest.warnings;
    for (size_t at = 0; at < warnings->size; at += strlen(warnings->data + at) + 1)
        add_warning(work->result, RJ_MANIFEST_NAME ": ", warnings->data + at);
    memcpy(work->archive.digest, work->version->manifest.game.digest, sizeof work->archive.digest);
    memcpy(work->archive.contents, work->version->fingerprint, sizeof work->archive.contents);
    return RJ_OK;
}

static rj_status become_draft(upload *work, rj_error *error)
{
    char folder[PATH_MAX];
    json_t *manifest = NULL;
    rj_archive_folder(work->catalogue, work->id.text, true, folder);
    if (rename(work->folder, folder) != 0)
        return rj_fail(error, RJ_STORAGE_UNAVAILABLE, "%s: %s", folder, strerror(errno));
    memcpy(work->folder, folder, sizeof folder);
    work->result->is_draft = true;
    rj_guessed_page page; /* the admin can choose another on the draft's page */
    rj_status status = rj_guess_page(folder, &page, error);
    if (status == RJ_OK)
        status = rj_guess_web_manifest(folder, "draft", page.best, &manifest, error);
    if (status == RJ_OK)
        status = rj_guess_write_manifest(manifest, &work->manifest, error);
    else if (status == RJ_INVALID_GAME)
        rj_error_at(error, "the zip has no " RJ_MANIFEST_NAME);
    json_decref(manifest);
    return status;
}

static rj_status find_manifest(upload *work, bool may_draft, rj_error *error)
{
    char path[PATH_MAX + sizeof RJ_MANIFEST_NAME];
    snprintf(path, sizeof path, "%s/" RJ_MANIFEST_NAME, work->folder);
    if (access(path, F_OK) == 0)
        return rj_file_read(path, RJ_MAX_MANIFEST, &work->manifest, error) == RJ_OK
                   ? RJ_OK
                   : RJ_INVALID_GAME;
    if (may_draft)
        return become_draft(work, error);
    return rj_fail(error, RJ_INVALID_GAME,
                   "the zip has no " RJ_MANIFEST_NAME " at its top, or in the one folder there. "
                   "`runjudge game init` writes one");
}

static rj_status refuse_other_files(const rj_spec *spec, rj_error *error)
{
    return rj_fail(error, RJ_VERSION_EXISTS,
                   "%s %s exists with other files. Give these a new `version` in " RJ_MANIFEST_NAME
                   ". Or, if it was published and has no runs, first delete it: runjudge admin "
                   "delete-game %s %s",
                   spec->id, spec->version, spec->id, spec->version);
}

static rj_status read_twin(rj_db *db, void *context, rj_error *error)
{
    upload *work = context;
    const rj_spec *spec = &work->version->manifest.game.spec;
    const rj_game *twin = work->result->game;
    rj_archive archive;
    if (!rj_store_load_archive(db, rj_version_of(twin)->archive.text, &archive, NULL) ||
        strcmp(archive.contents, work->archive.contents) != 0)
        return refuse_other_files(spec, error);
    return RJ_OK;
}

/* With `changing` held. It gives the result a game if the very same is published already, and
 * otherwise stages the set as it would be. The version is only lent to that. */
static rj_status stage(upload *work, rj_error *error)
{
    rj_catalogue *catalogue = work->catalogue;
    const rj_game *game = &work->version->manifest.game;
    rj_status status = rj_published_follow(catalogue, error);
    if (status != RJ_OK)
        return status;
    const rj_game *twin = rj_games_find(catalogue->parts.games, game->spec.id, game->spec.version);
    if (twin && (twin->bundled || strcmp(twin->digest, game->digest) != 0) &&
        !rj_version_has_trouble(rj_version_of(twin), RJ_TROUBLE_OTHER_FILES))
        return refuse_other_files(&game->spec, error);
    if (twin && rj_version_of(twin)->source == RJ_SOURCE_PUBLISHED) {
        work->result->game = twin;
        return rj_store_read(catalogue->parts.store, read_twin, work, error);
    }
    status = rj_games_stage(catalogue->parts.games, false, &work->staged, error);
    if (status == RJ_OK)
        status = rj_games_place(work->staged, work->version, error);
    return status == RJ_OK ? rj_catalogue_check(work->staged, error) : status;
}

static void unstage(upload *work)
{
    rj_games_close(work->staged);
    work->staged = NULL;
}

static void note_finding(void *context, bool is_fault, const char *finding, const rj_job *job)
{
    upload *work = context;
    const char *output = job ? rj_buffer_text(&job->output) : "";
    output += strlen(output) > SHOWN_OUTPUT ? strlen(output) - SHOWN_OUTPUT : 0;
    if (!is_fault)
        add_warning(work->result, "", finding);
    else if (!work->fault.detail[0])
        rj_error_set(&work->fault, "%s%s%s", finding, output[0] ? ". It printed: " : "", output);
}

static rj_status check_in_sandbox(upload *work, rj_error *error)
{
    rj_check check = {.game = &work->version->manifest.game,
                      .random_runs = CHECKED_RUNS,
                      .frames = CHECKED_FRAMES,
                      .brief = true,
                      .seed = 1,
                      .tell = note_finding,
                      .context = work};
    show_progress(work, "checking", 0, 0);
    rj_status status = rj_check_game(work->catalogue->parts.pool, &check, error);
    if (status == RJ_GAME_UNAVAILABLE) {
        rj_error_at(error, RJ_MANIFEST_NAME ": this server cannot run the game");
        return RJ_INVALID_GAME;
    }
    if (status == RJ_OK && check.faults)
        return rj_fail(error, RJ_INVALID_GAME, "the game failed its check: %s", work->fault.detail);
    return status;
}

/* ---- Storing ---- */

static rj_status add_row(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    rj_store_add_archive(db, ((upload *)context)->id.text, rj_clock_now());
    return RJ_OK;
}

static rj_status report_gone(const upload *work, rj_error *error)
{
    if (work->from == RJ_ARCHIVE_DRAFT)
        return rj_fail(error, RJ_NOT_FOUND, "the draft has been discarded meanwhile");
    return rj_fail(error, RJ_OVERLOADED, "the upload stalled and was given up; send it again");
}

typedef struct {
    const upload *upload;
    int64_t part;
    unsigned char *bytes;
    size_t size;
} chunk;

static rj_status add_chunk(rj_db *db, void *context, rj_error *error)
{
    const chunk *next = context;
    return rj_store_add_chunk(db, next->upload->id.text, next->part, next->bytes, next->size)
               ? RJ_OK
               : report_gone(next->upload, error);
}

static rj_status store_chunks(upload *work, int zip, rj_error *error)
{
    crypto_generichash_state state;
    unsigned char sum[crypto_generichash_BYTES];
    chunk next = {.upload = work, .bytes = malloc(RJ_GAME_CHUNK)};
    rj_status status = next.bytes ? RJ_OK : rj_fail_memory(error);
    int64_t size = work->archive.size = lseek(zip, 0, SEEK_END);
    crypto_generichash_init(&state, NULL, 0, sizeof sum);
    for (int64_t done = 0; status == RJ_OK && done < size; done += RJ_GAME_CHUNK, next.part++) {
        show_progress(work, "storing", done, size);
        next.size = (size_t)(size - done < RJ_GAME_CHUNK ? size - done : RJ_GAME_CHUNK);
        if (pread(zip, next.bytes, next.size, done) != (ssize_t)next.size) {
            status = rj_fail(error, RJ_STORAGE_UNAVAILABLE, "cannot read the upload again");
            break;
        }
        crypto_generichash_update(&state, next.bytes, next.size);
        status = rj_store_write(work->catalogue->parts.store, add_chunk, &next, error);
    }
    free(next.bytes);
    crypto_generichash_final(&state, sum, sizeof sum);
    sodium_bin2hex(work->archive.sum, sizeof work->archive.sum, sum, sizeof sum);
    return status;
}

static rj_status save_row(rj_db *db, upload *work, rj_archive_state state, rj_error *error)
{
    work->archive.state = state;
    work->archive.changed_at = rj_clock_now();
    return rj_store_save_archive(db, &work->archive, &work->manifest, work->from)
               ? RJ_OK
               : report_gone(work, error);
}

static rj_status save_draft(rj_db *db, void *work, rj_error *error)
{
    return save_row(db, work, RJ_ARCHIVE_DRAFT, error);
}

static rj_status save_version(rj_db *db, void *context, rj_error *error)
{
    upload *work = context;
    const rj_game *game = &work->version->manifest.game;
    work->archive.game = rj_game_key_of(game->spec.id, game->spec.version);
    if (!rj_store_tie_digest(db, &work->archive.game, game->digest, RJ_TIE_IF_UNUSED))
        return refuse_other_files(&game->spec, error);
    if (rj_store_is_published(db, &work->archive.game))
        return RJ_CONFLICT;
    rj_status status = save_row(db, work, RJ_ARCHIVE_PUBLISHED, error);
    rj_catalogue_add_event(db, work->actor, "game_published", game);
    return status == RJ_OK ? rj_boards_make_from_manifests(db, work->staged, game->spec.id,
                                                           rj_clock_now(), error)
                           : status;
}

/* With `changing` held. RJ_CONFLICT if another node has just published this version. */
static rj_status commit(upload *work, rj_error *error)
{
    rj_status status = stage(work, error);
    if (status == RJ_OK && !work->result->game)
        status = rj_store_write(work->catalogue->parts.store, save_version, work, error);
    if (status != RJ_OK || work->result->game) {
        unstage(work);
        return status;
    }
    const rj_game *game = work->result->game = &work->version->manifest.game;
    work->result->is_new = work->version->trial.done = true;
    status = rj_games_put(work->staged, work->version, error);
    assert(status == RJ_OK); /* it has its place already */
    work->version = NULL;
    rj_catalogue_commit(work->catalogue, work->staged, status);
    work->staged = NULL;
    rj_levels_finish(work->catalogue->parts.store, work->catalogue->parts.games);
    rj_log(RJ_LOG_INFO, "published %s %s", game->spec.id, game->spec.version);
    return status;
}

/* `zip` is -1 for a draft's, which is stored already. */
static rj_status publish_loaded(upload *work, int zip, rj_error *error)
{
    pthread_mutex_t *changing = &work->catalogue->changing;
    pthread_mutex_lock(changing);
    rj_status status = stage(work, error);
    unstage(work);
    pthread_mutex_unlock(changing);
    if (status != RJ_OK || work->result->game)
        return status;

    status = check_in_sandbox(work, error);
    if (status == RJ_OK && zip >= 0)
        status = store_chunks(work, zip, error);
    if (status != RJ_OK)
        return status;
    pthread_mutex_lock(changing);
    status = commit(work, error);
    if (status == RJ_CONFLICT)
        status = commit(work, error);
    pthread_mutex_unlock(changing);
    return status == RJ_CONFLICT ? rj_fail(error, status, "another node is publishing it") : status;
}

static rj_status keep_draft(upload *work, int zip, rj_error *error)
{
    rj_catalogue *catalogue = work->catalogue;
    rj_status status = store_chunks(work, zip, error);
    if (status == RJ_OK)
        status = rj_store_write(catalogue->parts.store, save_draft, work, error);
    if (status == RJ_OK)
        status = rj_catalogue_find_draft(catalogue, work->id.text, &work->result->game, error);
    work->result->is_new = status == RJ_OK;
    return status;
}

static rj_status discard_row(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    const upload *work = context;
    rj_store_discard_archive(db, work->id.text, work->from);
    return RJ_OK;
}

/* The developer knows the files by their names in the zip, not by where they were unpacked. */
static void hide_folder(const upload *work, rj_error *error)
{
    char real[PATH_MAX];
    if (!work->folder[0])
        return;
    const char *const forms[] = {realpath(work->folder, real), work->folder};
    for (size_t i = 0; i < RJ_COUNT(forms); i++) {
        for (char *found; forms[i] && (found = strstr(error->detail, forms[i]));) {
            const char *rest = found + strlen(forms[i]);
            rest += *rest == '/';
            memmove(found, rest, strlen(rest) + 1);
        }
    }
}

static rj_status finish(upload *work, rj_status status, rj_error *error)
{
    rj_catalogue *catalogue = work->catalogue;
    rj_error ignored;
    rj_version_free(work->version);
    rj_buffer_free(&work->manifest);
    if (!work->slot)
        return status;
    if (status != RJ_OK)
        hide_folder(work, error);
    if (!work->result->is_new && work->folder[0]) {
        rj_tree_remove(work->folder);
        if (status == RJ_OK || work->from == RJ_ARCHIVE_ARRIVING)
            rj_store_write(catalogue->parts.store, discard_row, work, &ignored);
    }
    rj_published_sweep(catalogue, false);
    pthread_mutex_lock(&catalogue->listing);
    work->slot->archive.text[0] = '\0';
    pthread_mutex_unlock(&catalogue->listing);
    return status;
}

rj_status rj_catalogue_publish(rj_catalogue *catalogue, int zip, bool may_draft, const char *actor,
                               rj_publication *result, rj_error *error)
{
    upload work = {
        .catalogue = catalogue, .actor = actor, .from = RJ_ARCHIVE_ARRIVING, .result = result};
    unsigned char chance[sizeof work.id.text / 2];
    *result = (rj_publication){0};
    randombytes_buf(chance, sizeof chance);
    sodium_bin2hex(work.id.text, sizeof work.id.text, chance, sizeof chance);
    memcpy(work.archive.id, work.id.text, sizeof work.archive.id);
    rj_archive_folder(catalogue, work.id.text, false, work.folder);

    rj_status status = take_slot(&work, error);
    if (status == RJ_OK)
        status = rj_store_write(catalogue->parts.store, add_row, &work, error);
    if (status == RJ_OK)
        status = rj_unzip(zip, work.folder, show_unpacking, &work, &result->warnings, error);
    if (status == RJ_OK)
        status = find_manifest(&work, may_draft, error);
    if (status == RJ_OK)
        status = load(&work, error);
    if (status == RJ_OK)
        status =
            result->is_draft ? keep_draft(&work, zip, error) : publish_loaded(&work, zip, error);
    return finish(&work, status, error);
}

rj_status rj_catalogue_publish_draft(rj_catalogue *catalogue, const char *draft,
                                     const rj_buffer *manifest, const char *actor,
                                     rj_publication *result, rj_error *error)
{
    upload work = {
        .catalogue = catalogue, .actor = actor, .from = RJ_ARCHIVE_DRAFT, .result = result};
    int zip = -1;
    *result = (rj_publication){0};
    rj_text_copy(work.id.text, sizeof work.id.text, draft);
    rj_archive_folder(catalogue, work.id.text, false, work.folder);
    rj_buffer_add(&work.manifest, rj_buffer_text(manifest), manifest->size);

    /* The row is read with the slot held, or the draft could have been published in between. */
    rj_status status = take_slot(&work, error);
    if (status == RJ_OK)
        status =
            rj_published_read_row(catalogue, draft, RJ_ARCHIVE_DRAFT, &work.archive, NULL, error);
    if (status != RJ_OK)
        work.folder[0] = '\0';
    if (status == RJ_OK)
        status = rj_buffer_status(&work.manifest, error);
    if (status == RJ_OK)
        status = rj_published_read_zip(catalogue, &work.archive, &zip, error);
    if (status == RJ_OK) {
        rj_tree_remove(work.folder); /* what a crash may have left */
        status = rj_unzip(zip, work.folder, show_unpacking, &work, &result->warnings, error);
    }
    if (zip >= 0)
        close(zip);
    if (status == RJ_OK)
        status = load(&work, error);
    if (status == RJ_OK)
        status = publish_loaded(&work, -1, error);
    return finish(&work, status, error);
}

rj_status rj_catalogue_preview(const rj_game *draft, const rj_buffer *manifest, rj_buffer *out,
                               rj_error *error)
{
    rj_manifest tried;
    rj_status status =
        rj_manifest_read(rj_buffer_text(manifest), manifest->size, false, &tried, error);
    tried.game.folder = draft->folder;
    memcpy(tried.game.digest, draft->digest, sizeof tried.game.digest);
    if (status == RJ_OK)
        status = rj_manifest_check_self_contained(&tried, error);
    if (status == RJ_OK)
        status = rj_core_check_files(&tried.game, error);
    if (status == RJ_OK)
        status = rj_manifest_write_public(&tried, error);
    if (status == RJ_OK)
        rj_buffer_add_text(out, tried.game.public_json);
    else
        rj_error_at(error, RJ_MANIFEST_NAME);
    rj_manifest_free(&tried);
    return status;
}
