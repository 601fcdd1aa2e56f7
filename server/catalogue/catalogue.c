#include "server/catalogue/internal.h"

#include "server/audit/examine.h"
#include "server/base/clock.h"
#include "server/base/json_writer.h"
#include "server/base/log.h"
#include "server/base/roles.h"
#include "server/boards/manifests.h"
#include "server/store/events.h"
#include "server/store/versions.h"

#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define RELOADED "games_reloaded" /* in the audit log, which is how other nodes hear of it */

enum {
    WATCH_MS = 1000,
    WATCH_SHARE = 50, /* the watcher rests this many times as long as it looks at files */
    LONGEST_REST_MS = 30000,
    FIRST_FETCH_MS = 5000, /* that a start waits for published files before it serves */
    THREADS = 3,
};

rj_status rj_catalogue_check(rj_games *games, rj_error *error)
{
    const rj_game *list[RJ_MAX_GAMES];
    size_t count = rj_games_list(games, list);
    rj_status status = rj_boards_check_manifests(games, error);
    for (size_t i = 0; i < count && status == RJ_OK; i++)
        if ((status = rj_audit_check_game(list[i], error)) != RJ_OK)
            rj_error_at(error, "%s", rj_game_manifest_name(list[i]));
    return status;
}

const char *rj_catalogue_source(const rj_game *game)
{
    static const char *const names[] = {[RJ_SOURCE_BUILTIN] = "built_in",
                                        [RJ_SOURCE_FOLDER] = "folder",
                                        [RJ_SOURCE_PUBLISHED] = "published",
                                        [RJ_SOURCE_DRAFT] = "draft"};
    return names[rj_version_of(game)->source];
}

/* ---- Changing the set, and telling of it ---- */

static void log_trouble(const rj_game *game, rj_trouble trouble, rj_trouble before,
                        const rj_error *cause)
{
    const char *id = game->spec.id, *version = game->spec.version;
    if (trouble == RJ_TROUBLE_NONE && before != RJ_TROUBLE_FETCHING)
        rj_log(RJ_LOG_INFO, "%s %s can be judged again", id, version);
    else if (trouble == RJ_TROUBLE_OTHER_FILES || trouble == RJ_TROUBLE_EDITED)
        rj_log(RJ_LOG_ERROR, "THE FILES OF %s %s HAVE CHANGED, so its runs wait: %s", id, version,
               cause->detail);
    else if (trouble == RJ_TROUBLE_BROKEN)
        rj_log(RJ_LOG_ERROR, "%s %s cannot run here, so its runs wait: %s", id, version,
               cause->detail);
    else if (trouble == RJ_TROUBLE_FAILING)
        rj_log(RJ_LOG_ERROR, "%s %s: %s", id, version, cause->detail);
}

/* Logs the troubles that have begun or ended. */
static void report_troubles(rj_catalogue *catalogue)
{
    const rj_game *list[RJ_MAX_GAMES];
    size_t count = rj_games_list(catalogue->parts.games, list);
    for (size_t i = 0; i < count; i++) {
        rj_version *version = rj_version_of(list[i]);
        rj_error cause;
        rj_trouble trouble = rj_game_trouble(list[i], &cause);
        if (trouble != version->seen.trouble)
            log_trouble(list[i], trouble, version->seen.trouble, &cause);
        version->seen.trouble = trouble;
    }
}

rj_status rj_catalogue_commit(rj_catalogue *catalogue, rj_games *staged, rj_status status)
{
    if (status != RJ_OK) {
        rj_games_close(staged);
        return status;
    }
    rj_games_commit(catalogue->parts.games, staged);
    report_troubles(catalogue);
    return RJ_OK;
}

rj_status rj_catalogue_put(rj_catalogue *catalogue, rj_version *version, rj_error *error)
{
    rj_games *staged = NULL;
    rj_status status = rj_games_stage(catalogue->parts.games, false, &staged, error);
    if (status == RJ_OK)
        status = rj_games_put(staged, version, error);
    else
        rj_version_free(version);
    return rj_catalogue_commit(catalogue, staged, status);
}

void rj_catalogue_add_event(rj_db *db, const char *actor, const char *action, const rj_game *game)
{
    rj_buffer details = {0};
    rj_json_object(&details, NULL);
    rj_json_text(&details, "game", game->spec.id);
    rj_json_text(&details, "version", game->spec.version);
    rj_json_end_object(&details);
    if (details.failed)
        rj_db_fail_memory(db);
    rj_store_add_event(
        db, &(rj_event){
                .at = rj_clock_now(), .actor = actor, .action = action, .details = details.data});
    rj_buffer_free(&details);
}

/* ---- Tying the versions under --games to their files ---- */

static void set_other_files(rj_version *version, bool other)
{
    rj_error cause;
    rj_error_set(&cause,
                 "%.400s does not hold the files that this version had before. Put the old files "
                 "back, and give the new ones a new version. If the rules are the same, reload or "
                 "start with --accept-changes",
                 version->folder);
    rj_version_set_trouble(version, RJ_TROUBLE_OTHER_FILES, other ? cause.detail : NULL);
}

static void keep_number(const rj_event *event, void *number)
{
    *(int64_t *)number = event->number;
}

static rj_status find_last_reload(rj_db *db, void *number, rj_error *error)
{
    (void)error;
    rj_store_each_event(db, &(rj_event_filter){.action = RELOADED, .limit = 1}, keep_number,
                        number);
    return RJ_OK;
}

typedef struct {
    rj_games *games;
    rj_tie how;
    bool accept_changes, tells_nodes;
    const char *actor;
    int64_t earlier_reload, own_reload; /* events, if it tells the nodes */
    const rj_game *list[RJ_MAX_GAMES];
    bool tied[RJ_MAX_GAMES];
    size_t count;
} adoption;

static rj_status store_adoption(rj_db *db, void *context, rj_error *error)
{
    adoption *work = context;
    for (size_t i = 0; i < work->count; i++) {
        const rj_game *game = work->list[i];
        if (rj_version_of(game)->source != RJ_SOURCE_FOLDER)
            continue;
        rj_game_key key = rj_game_key_of(game->spec.id, game->spec.version);
        work->tied[i] = rj_store_tie_digest(db, &key, game->digest, work->how);
        if (!work->tied[i] && work->accept_changes &&
            (work->tied[i] = rj_store_tie_digest(db, &key, game->digest, RJ_TIE_ANYWAY)))
            rj_catalogue_add_event(db, work->actor, "changes_accepted", game);
    }
    if (work->tells_nodes) {
        find_last_reload(db, &work->earlier_reload, error);
        rj_store_add_event(
            db, &(rj_event){.at = rj_clock_now(), .actor = work->actor, .action = RELOADED});
        find_last_reload(db, &work->own_reload, error);
    }
    return rj_boards_make_from_manifests(db, work->games, NULL, rj_clock_now(), error);
}

/* Ties the versions of its games, makes their new boards, and marks those with other files. */
static rj_status adopt(rj_catalogue *catalogue, adoption *work, rj_error *error)
{
    work->count = rj_games_list(work->games, work->list);
    rj_status status = rj_store_write(catalogue->parts.store, store_adoption, work, error);
    if (status == RJ_OK)
        rj_levels_finish(catalogue->parts.store, catalogue->parts.games);
    for (size_t i = 0; status == RJ_OK && i < work->count; i++)
        if (rj_version_of(work->list[i])->source == RJ_SOURCE_FOLDER)
            set_other_files(rj_version_of(work->list[i]), !work->tied[i]);
    return status;
}

static rj_status read_folder_again(rj_catalogue *catalogue, adoption *work, rj_error *error)
{
    rj_status status = rj_games_stage(catalogue->parts.games, true, &work->games, error);
    if (status == RJ_OK)
        status = rj_catalogue_check(work->games, error);
    if (status == RJ_OK)
        status = adopt(catalogue, work, error);
    return rj_catalogue_commit(catalogue, work->games, status);
}

rj_status rj_catalogue_reload(rj_catalogue *catalogue, bool accept_changes, const char *actor,
                              rj_error *error)
{
    adoption work = {.how = RJ_TIE_IF_UNUSED,
                     .accept_changes = accept_changes,
                     .tells_nodes = true,
                     .actor = actor};
    pthread_mutex_lock(&catalogue->changing);
    rj_status status = read_folder_again(catalogue, &work, error);
    if (status == RJ_OK && work.earlier_reload == catalogue->reloaded)
        catalogue->reloaded = work.own_reload;
    pthread_mutex_unlock(&catalogue->changing);
    return status;
}

/* The node that was asked has said which files count, so this one takes no version away from it. */
static void follow_reloads(rj_catalogue *catalogue)
{
    int64_t last = 0;
    rj_error error;
    if (!rj_store_shared(catalogue->parts.store) ||
        rj_store_read(catalogue->parts.store, find_last_reload, &last, &error) != RJ_OK ||
        last == catalogue->reloaded)
        return;
    rj_status status = read_folder_again(catalogue, &(adoption){.how = RJ_TIE_IF_NEW}, &error);
    if (status == RJ_STORAGE_UNAVAILABLE)
        return;
    catalogue->reloaded = last;
    if (status == RJ_OK)
        rj_log(RJ_LOG_INFO, "reloaded the games, as another node did");
    else
        rj_log(RJ_LOG_ERROR, "another node reloaded its games, but this one cannot: %s",
               error.detail);
}

/* Loads a folder again, and takes it if it now holds the files that the version is tied to. */
static void take_if_put_back(rj_catalogue *catalogue, const rj_version *old, const char *digest)
{
    const rj_spec *spec = &old->manifest.game.spec;
    rj_version *version = NULL;
    rj_games *staged = NULL;
    rj_error ignored;
    if (rj_version_load_folder(old->folder, &version, &ignored) != RJ_OK)
        return;
    const rj_game *game = &version->manifest.game;
    if (strcmp(game->digest, digest) != 0 || strcmp(game->spec.id, spec->id) != 0 ||
        strcmp(game->spec.version, spec->version) != 0 ||
        rj_games_stage(catalogue->parts.games, false, &staged, &ignored) != RJ_OK) {
        rj_version_free(version);
        return;
    }
    version->seen.trouble = RJ_TROUBLE_OTHER_FILES; /* so that its return is logged */
    rj_status status = rj_games_put(staged, version, &ignored);
    if (status == RJ_OK)
        status = rj_catalogue_check(staged, &ignored);
    rj_catalogue_commit(catalogue, staged, status);
}

static void keep_digest(const char *game, const char *digest, void *digests)
{
    json_object_set_new(digests, game, json_string(digest));
}

static rj_status read_digests(rj_db *db, void *digests, rj_error *error)
{
    (void)error;
    rj_store_each_digest(db, keep_digest, digests);
    return RJ_OK;
}

/* Another node may have accepted changes, and the operator may have put files back. */
static void compare_digests(rj_catalogue *catalogue)
{
    const rj_game *list[RJ_MAX_GAMES];
    size_t count = rj_games_list(catalogue->parts.games, list);
    json_t *digests = NULL;
    rj_error ignored;
    for (size_t i = 0; i < count; i++) {
        rj_version *version = rj_version_of(list[i]);
        if (version->source != RJ_SOURCE_FOLDER ||
            (!rj_store_shared(catalogue->parts.store) &&
             !rj_version_has_trouble(version, RJ_TROUBLE_OTHER_FILES)))
            continue;
        if (!digests && (!(digests = json_object()) ||
                         rj_store_read(catalogue->parts.store, read_digests, digests, &ignored)))
            break;
        rj_game_key key = rj_game_key_of(list[i]->spec.id, list[i]->spec.version);
        const char *digest = json_string_value(json_object_get(digests, key.text));
        if (!digest)
            continue;
        bool other = strcmp(digest, list[i]->digest) != 0;
        set_other_files(version, other);
        uint64_t mark = other ? rj_version_look(version) : 0;
        if (other && (mark != version->seen.mark || strcmp(digest, version->seen.digest) != 0))
            take_if_put_back(catalogue, version, digest);
        version->seen.mark = mark;
        rj_text_copy(version->seen.digest, sizeof version->seen.digest, digest);
    }
    json_decref(digests);
}

/* ---- Watching ---- */

static void keep_archives(void *context)
{
    rj_catalogue *catalogue = context;
    rj_published_fetch(catalogue, INT64_MAX);
    if (rj_clock_ticks() >= catalogue->sweep_due)
        rj_published_sweep(catalogue, false);
    catalogue->keeping_archives = false;
}

static void try_versions(void *context)
{
    rj_catalogue *catalogue = context;
    rj_trials_run(catalogue);
    catalogue->trying = false;
}

/* Work whose thread cannot be started now is found again by the next round. */
static void start_once(rj_catalogue *catalogue, atomic_bool *running, void (*work)(void *))
{
    rj_error ignored;
    *running = true;
    if (rj_threads_start(catalogue->threads, work, catalogue, &ignored) != RJ_OK)
        *running = false;
}

/* Also waits for a change that is under way on this node. */
static void catch_up(void *context)
{
    rj_catalogue *catalogue = context;
    rj_error ignored;
    pthread_mutex_lock(&catalogue->changing);
    if (rj_store_shared(catalogue->parts.store))
        rj_published_follow(catalogue, &ignored);
    pthread_mutex_unlock(&catalogue->changing);
}

/* Gives when to look next. A run never depends on this: it only tells the operator sooner. */
static int64_t look_at_files(rj_catalogue *catalogue, int64_t due)
{
    const rj_game *list[RJ_MAX_GAMES];
    size_t count = rj_games_list(catalogue->parts.games, list);
    int64_t began = rj_clock_ticks();
    for (size_t i = 0; i < count && !catalogue->stopping; i++)
        if (began >= due || rj_version_has_trouble(rj_version_of(list[i]), RJ_TROUBLE_EDITED))
            rj_version_look(rj_version_of(list[i]));
    int64_t rest = (rj_clock_ticks() - began) * WATCH_SHARE;
    return began < due ? due : began + (rest < LONGEST_REST_MS ? rest : LONGEST_REST_MS);
}

static void watch(void *context)
{
    rj_catalogue *catalogue = context;
    int64_t look_due = 0;
    do {
        catch_up(catalogue);
        look_due = look_at_files(catalogue, look_due);
        pthread_mutex_lock(&catalogue->changing);
        follow_reloads(catalogue);
        compare_digests(catalogue);
        report_troubles(catalogue);
        pthread_mutex_unlock(&catalogue->changing);
        rj_publish_keep_alive(catalogue);
        if (!catalogue->keeping_archives &&
            (rj_clock_ticks() >= catalogue->sweep_due || rj_published_wanted(catalogue)))
            start_once(catalogue, &catalogue->keeping_archives, keep_archives);
        if (!catalogue->trying && rj_trials_wanted(catalogue))
            start_once(catalogue, &catalogue->trying, try_versions);
    } while (rj_threads_sleep(catalogue->threads, WATCH_MS));
}

static rj_status take_up_games(rj_catalogue *catalogue, rj_error *error)
{
    const rj_catalogue_parts *parts = &catalogue->parts;
    /* A node that joins with other files must not take a version away from the rest. */
    adoption work = {.games = parts->games,
                     .how = rj_store_shared(parts->store) ? RJ_TIE_IF_NEW : RJ_TIE_IF_UNUSED,
                     .accept_changes = parts->settings->accept_changes,
                     .actor = RJ_ADMIN_ACTOR};
    pthread_mutex_lock(&catalogue->changing);
    rj_status status = rj_published_follow(catalogue, error);
    if (status == RJ_OK)
        status = rj_store_read(parts->store, find_last_reload, &catalogue->reloaded, error);
    if (status == RJ_OK)
        status = adopt(catalogue, &work, error);
    pthread_mutex_unlock(&catalogue->changing);
    if (status != RJ_OK)
        return status;
    rj_published_sweep(catalogue, true);
    rj_published_fetch(catalogue, rj_clock_ticks() + FIRST_FETCH_MS);
    rj_trials_find_engines(catalogue);
    report_troubles(catalogue);
    return RJ_OK;
}

rj_status rj_catalogue_open(const rj_catalogue_parts *parts, rj_catalogue **catalogue,
                            rj_error *error)
{
    rj_catalogue *opened = *catalogue = calloc(1, sizeof *opened);
    if (!opened)
        return rj_fail_memory(error);
    opened->parts = *parts;
    pthread_mutex_init(&opened->fetching, NULL);
    pthread_mutex_init(&opened->changing, NULL);
    pthread_mutex_init(&opened->listing, NULL);
    opened->cancel = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    opened->threads = rj_threads_open(THREADS);
    if (opened->cancel < 0 || !opened->threads)
        return rj_fail(error, RJ_OVERLOADED, "cannot watch the games: %s", strerror(errno));
    rj_games_on_miss(parts->games, catch_up, opened);
    rj_status status = take_up_games(opened, error);
    return status == RJ_OK ? rj_threads_start(opened->threads, watch, opened, error) : status;
}

void rj_catalogue_stop(rj_catalogue *catalogue)
{
    if (!catalogue)
        return;
    catalogue->stopping = true;
    if (catalogue->cancel >= 0)
        eventfd_write(catalogue->cancel, 1);
    rj_threads_close(catalogue->threads);
    catalogue->threads = NULL;
}

void rj_catalogue_close(rj_catalogue *catalogue)
{
    if (!catalogue)
        return;
    rj_catalogue_stop(catalogue);
    while (catalogue->drafts) {
        rj_version *draft = catalogue->drafts;
        catalogue->drafts = draft->next_kept;
        rj_version_free(draft);
    }
    if (catalogue->cancel >= 0)
        close(catalogue->cancel);
    pthread_mutex_destroy(&catalogue->fetching);
    pthread_mutex_destroy(&catalogue->changing);
    pthread_mutex_destroy(&catalogue->listing);
    free(catalogue);
}
