/* A version is handed out as a bare pointer and may be in use on any thread, so none is freed
 * before the whole set is. A change is made in a copy, which shares the versions that stay as they
 * are, and then the lists are swapped. Memory grows only with the changes that an admin makes. */
#include "server/games/games.h"

#include "server/games/tree.h"
#include "server/games/version.h"

#include <string.h>

typedef struct {
    size_t count;
    rj_version *items[RJ_MAX_GAMES];
} version_list;

struct rj_games {
    char *folder, *extra;
    bool builtin;
    pthread_mutex_t lock; /* guards `now` */
    version_list now;
    rj_version *kept; /* all that this set owns, listed or not */

    void (*catch_up)(void *context);
    void *catch_up_context;
};

static int by_id_and_age(const void *left, const void *right)
{
    const rj_spec *a = &(*(rj_version *const *)left)->manifest.game.spec;
    const rj_spec *b = &(*(rj_version *const *)right)->manifest.game.spec;
    int order = strcmp(a->id, b->id);
    if (order == 0)
        order = rj_version_compare(a->version, b->version);
    return order != 0 ? order : strcmp(a->version, b->version);
}

/* `owners` maps each board's id to the index of the first version that named it. */
static rj_status claim_board(json_t *owners, const version_list *list, size_t index,
                             const char *board, rj_error *error)
{
    const json_t *first = json_object_get(owners, board);
    if (!first)
        return json_object_set_new(owners, board, json_integer((json_int_t)index)) == 0
                   ? RJ_OK
                   : rj_fail_memory(error);
    const rj_version *owner = list->items[json_integer_value(first)], *v = list->items[index];
    if (strcmp(owner->manifest.game.spec.id, v->manifest.game.spec.id) == 0)
        return RJ_OK;
    return rj_fail(error, RJ_INVALID_GAME, "%s: `boards`: \"%.64s\" is also a board of %s", v->file,
                   board, owner->file);
}

static rj_status check_clashes(const version_list *list, rj_error *error)
{
    json_t *owners = json_object();
    rj_status status = owners ? RJ_OK : rj_fail_memory(error);
    for (size_t i = 0; status == RJ_OK && i < list->count; i++) {
        const rj_spec *spec = &list->items[i]->manifest.game.spec;
        json_t *boards = json_object_get(list->items[i]->manifest.document, "boards");
        if (i > 0 && by_id_and_age(&list->items[i - 1], &list->items[i]) == 0)
            status =
                rj_fail(error, RJ_INVALID_GAME, "%s: `version`: %s %s is also %s",
                        list->items[i]->file, spec->id, spec->version, list->items[i - 1]->file);
        else if (json_object_size(boards) == 0)
            status = claim_board(owners, list, i, spec->id, error);
        for (void *at = json_object_iter(boards); at && status == RJ_OK;
             at = json_object_iter_next(boards, at))
            status = claim_board(owners, list, i, json_object_iter_key(at), error);
    }
    json_decref(owners);
    return status;
}

static void keep(rj_games *games, rj_version *version)
{
    version->next_kept = games->kept;
    games->kept = version;
}

static rj_status append(version_list *list, rj_version *version, rj_error *error)
{
    if (list->count == RJ_MAX_GAMES)
        return rj_fail(error, RJ_INVALID_GAME, "%s: more than %d versions of games", version->file,
                       RJ_MAX_GAMES);
    list->items[list->count++] = version;
    return RJ_OK;
}

static rj_version *with_same_folder(const version_list *list, const rj_version *version)
{
    for (size_t i = 0; i < list->count; i++) {
        rj_version *other = list->items[i];
        if (other->source == version->source &&
            (other->source == RJ_SOURCE_BUILTIN || strcmp(other->folder, version->folder) == 0))
            return other;
    }
    return NULL;
}

/* Adds the version in `folder`, or the built-in one for NULL. One in `before` that is the same
 * takes its place. */
static rj_status add(rj_games *games, const version_list *before, const char *folder,
                     rj_error *error)
{
    rj_version *version = NULL;
    rj_status status = folder ? rj_version_load_folder(folder, &version, error)
                              : rj_version_load_builtin(&version, error);
    if (status != RJ_OK)
        return status;
    rj_version *old = before ? with_same_folder(before, version) : NULL;
    if (with_same_folder(&games->now, version)) { /* reached a second time, through a link */
        rj_version_free(version);
        return RJ_OK;
    }
    if (old && strcmp(old->fingerprint, version->fingerprint) == 0 &&
        json_equal(old->manifest.document, version->manifest.document)) {
        rj_version_free(version);
        rj_version_look(old);
        return append(&games->now, old, error);
    }
    keep(games, version);
    return append(&games->now, version, error);
}

static rj_status load_all(rj_games *games, const rj_games *source, rj_error *error)
{
    const version_list *before = games == source ? NULL : &source->now;
    rj_buffer folders = {0};
    rj_status status = source->builtin ? add(games, before, NULL, error) : RJ_OK;
    if (status == RJ_OK && source->extra)
        status = add(games, before, source->extra, error);
    if (status == RJ_OK && source->folder)
        status = rj_tree_find_versions(source->folder, &folders, error);
    for (size_t at = 0; status == RJ_OK && at < folders.size; at += strlen(folders.data + at) + 1)
        status = add(games, before, folders.data + at, error);
    rj_buffer_free(&folders);
    if (status != RJ_OK)
        return status;
    qsort(games->now.items, games->now.count, sizeof(rj_version *), by_id_and_age);
    return check_clashes(&games->now, error);
}

static rj_status make_empty(rj_games **games, rj_error *error)
{
    *games = calloc(1, sizeof **games);
    if (!*games)
        return rj_fail_memory(error);
    pthread_mutex_init(&(*games)->lock, NULL);
    return RJ_OK;
}

static rj_status close_on_failure(rj_status status, rj_games **games)
{
    if (status != RJ_OK) {
        rj_games_close(*games);
        *games = NULL;
    }
    return status;
}

rj_status rj_games_open(const char *folder, bool builtin, rj_games **games, rj_error *error)
{
    return rj_games_open_with(folder, builtin, NULL, games, error);
}

rj_status rj_games_open_with(const char *folder, bool builtin, const char *extra, rj_games **games,
                             rj_error *error)
{
    rj_status status = make_empty(games, error);
    if (status != RJ_OK)
        return status;
    (*games)->builtin = builtin;
    (*games)->folder = folder ? strdup(folder) : NULL;
    (*games)->extra = extra ? strdup(extra) : NULL;
    bool copied = (!folder || (*games)->folder) && (!extra || (*games)->extra);
    status = copied ? load_all(*games, *games, error) : rj_fail_memory(error);
    return close_on_failure(status, games);
}

void rj_games_close(rj_games *games)
{
    if (!games)
        return;
    while (games->kept) {
        rj_version *version = games->kept;
        games->kept = version->next_kept;
        rj_version_free(version);
    }
    pthread_mutex_destroy(&games->lock);
    free(games->folder);
    free(games->extra);
    free(games);
}

static rj_status place(version_list *list, rj_version *version, rj_error *error)
{
    size_t at = 0;
    while (at < list->count && by_id_and_age(&list->items[at], &version) < 0)
        at++;
    if (at == list->count || by_id_and_age(&list->items[at], &version) != 0) {
        rj_status status = append(list, version, error);
        if (status != RJ_OK)
            return status;
        memmove(&list->items[at + 1], &list->items[at],
                (list->count - 1 - at) * sizeof(rj_version *));
    }
    list->items[at] = version;
    return RJ_OK;
}

rj_status rj_games_stage(rj_games *games, bool reread, rj_games **staged, rj_error *error)
{
    rj_status status = make_empty(staged, error);
    if (status == RJ_OK && !reread)
        (*staged)->now = games->now;
    else if (status == RJ_OK)
        status = load_all(*staged, games, error);
    /* A published version stands in front of a folder with the same id and version. */
    for (size_t i = 0; reread && status == RJ_OK && i < games->now.count; i++)
        if (games->now.items[i]->source == RJ_SOURCE_PUBLISHED)
            status = place(&(*staged)->now, games->now.items[i], error);
    return close_on_failure(status, staged);
}

rj_status rj_games_place(rj_games *staged, rj_version *version, rj_error *error)
{
    return place(&staged->now, version, error);
}

rj_status rj_games_put(rj_games *staged, rj_version *version, rj_error *error)
{
    keep(staged, version);
    return place(&staged->now, version, error);
}

void rj_games_remove(rj_games *staged, const rj_game *game)
{
    version_list *list = &staged->now;
    size_t left = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] != rj_version_of(game))
            list->items[left++] = list->items[i];
    list->count = left;
}

void rj_games_commit(rj_games *games, rj_games *staged)
{
    while (staged->kept) {
        rj_version *version = staged->kept;
        staged->kept = version->next_kept;
        keep(games, version);
    }
    pthread_mutex_lock(&games->lock);
    games->now = staged->now;
    pthread_mutex_unlock(&games->lock);
    rj_games_close(staged);
}

void rj_games_on_miss(rj_games *games, void (*catch_up)(void *context), void *context)
{
    games->catch_up = catch_up;
    games->catch_up_context = context;
}

const char *rj_game_manifest_name(const rj_game *game)
{
    return rj_version_of(game)->file;
}

const rj_game *rj_games_find(rj_games *games, const char *id, const char *wanted)
{
    const rj_game *found = NULL;
    pthread_mutex_lock(&games->lock);
    for (size_t i = games->now.count; i > 0 && !found; i--) {
        const rj_game *game = &games->now.items[i - 1]->manifest.game;
        if (strcmp(game->spec.id, id) == 0 &&
            (!wanted || !wanted[0] || strcmp(game->spec.version, wanted) == 0))
            found = game;
    }
    pthread_mutex_unlock(&games->lock);
    return found;
}

rj_status rj_games_require(rj_games *games, const char *id, const char *wanted,
                           const rj_game **game, rj_error *error)
{
    *game = rj_games_find(games, id, wanted);
    if (!*game && games->catch_up) {
        games->catch_up(games->catch_up_context);
        *game = rj_games_find(games, id, wanted);
    }
    if (!*game)
        return rj_fail(error, RJ_UNKNOWN_VERSION, "version: this server has no version %s of %s",
                       wanted, id);
    return RJ_OK;
}

size_t rj_games_list(rj_games *games, const rj_game *list[RJ_MAX_GAMES])
{
    pthread_mutex_lock(&games->lock);
    size_t count = games->now.count;
    for (size_t i = 0; i < count; i++)
        list[i] = &games->now.items[i]->manifest.game;
    pthread_mutex_unlock(&games->lock);
    return count;
}
