#include "server/boards/manifests.h"

#include "server/boards/edits.h"
#include "server/boards/levels.h"
#include "server/boards/memory.h"
#include "server/formats/document.h"
#include "server/store/boards.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    rj_games *games;
    const rj_game *list[RJ_MAX_GAMES];
    size_t count;
    rj_db *db;        /* NULL to check and not make */
    const char *only; /* the id of the one game to visit, or NULL */
    int64_t now;
} survey;

static bool same_game(const rj_game *left, const rj_game *right)
{
    return strcmp(left->spec.id, right->spec.id) == 0;
}

/* A game none of whose versions names a board gets one with its own id. */
static bool gets_default_board(const survey *all, const rj_game *game)
{
    for (size_t i = 0; i < all->count; i++)
        if (same_game(all->list[i], game) && json_object_size(all->list[i]->boards) > 0)
            return false;
    return true;
}

static rj_status check_owner(const survey *all, const rj_game *game, const char *id,
                             rj_error *error)
{
    /* A clash with the built-in game is told of the other one, whose manifest can be edited. */
    for (size_t i = 0; i < all->count && !game->bundled; i++) {
        const rj_game *other = all->list[i];
        if (!same_game(other, game) &&
            (json_object_get(other->boards, id) ||
             (strcmp(other->spec.id, id) == 0 && gets_default_board(all, other))))
            return rj_fail(error, RJ_INVALID_GAME,
                           "both \"%s\" and \"%s\" have a board with that id", game->spec.id,
                           other->spec.id);
    }
    return RJ_OK;
}

/* What one entry of `boards` declares: a board, or with `each` a plan of levels. */
typedef struct {
    rj_board board;
    rj_level_plan plan;
} declared;

static rj_status read_entry(const survey *all, const rj_game *game, const char *id,
                            const json_t *settings, declared *entry, rj_error *error)
{
    rj_buffer_free(&entry->plan.settings);
    if (rj_field(settings, "each"))
        return rj_levels_read(settings, id, all->games, game, &entry->plan, error);
    return rj_board_read(settings, id, all->games, NULL, &entry->board, error);
}

/* The board is for the newest version, unless its settings suit only the one that names it. */
static rj_status read_settings(const survey *all, const rj_game *game, const char *id,
                               json_t *given, declared *entry, rj_error *error)
{
    char named[RJ_MAX_ID + 1] = "";
    if (given && !json_is_object(given))
        return rj_fail(error, RJ_INVALID_GAME, "the settings must be an object");
    if (rj_field_text(given, "game", named, sizeof named, error) != RJ_OK ||
        (named[0] && strcmp(named, game->spec.id) != 0))
        return rj_fail(error, RJ_INVALID_GAME, "game: a manifest's board is for its own game");
    json_t *settings = given ? json_deep_copy(given) : json_object();
    if (!settings || json_object_set_new(settings, "game", json_string(game->spec.id)) != 0) {
        json_decref(settings);
        return rj_fail_memory(error);
    }
    rj_status status = read_entry(all, game, id, settings, entry, error);
    if (status == RJ_INVALID_REQUEST && !rj_field(settings, "default_version") &&
        !rj_field(settings, "versions") &&
        json_object_set_new(settings, "default_version", json_string(game->spec.version)) == 0)
        status = read_entry(all, game, id, settings, entry, error);
    json_decref(settings);
    return status == RJ_INVALID_REQUEST ? RJ_INVALID_GAME : status;
}

/* The range is marked as made under a name that no board can have, so a start does not have to look
 * at each level. */
static rj_status plan_once(const survey *all, const rj_game *game, rj_level_plan *plan,
                           rj_error *error)
{
    char range[RJ_MAX_ID + 48];
    snprintf(range, sizeof range, "%s %" PRId64 " to %" PRId64, plan->id, plan->next, plan->last);
    if (rj_store_manifest_board_made(all->db, range, game->spec.id))
        return RJ_OK;
    rj_store_add_manifest_board(all->db, range, game->spec.id);
    plan->by_manifest = true;
    rj_status status =
        rj_levels_plan(all->db, plan, &(rj_deed){.actor = "server", .now = all->now}, error);
    return status == RJ_CONFLICT ? RJ_INVALID_GAME : status;
}

/* Its levels come from `each`, or are named one by one. */
static rj_status check_overall(const rj_game *game, const rj_overall *overall, rj_error *error)
{
    const char *id;
    json_t *settings;
    json_object_foreach((json_t *)game->boards, id, settings)
    {
        if (rj_field(settings, "each") ? strcmp(id, overall->of) == 0
                                       : rj_is_level(id, overall->of))
            return RJ_OK;
    }
    return rj_fail(error, RJ_INVALID_GAME, "overall: of: no board \"%s\" here has `each`",
                   overall->of);
}

static rj_status make_once(const survey *all, rj_board *board, rj_error *error)
{
    if (rj_store_manifest_board_made(all->db, board->id, board->game))
        return RJ_OK;
    rj_store_add_manifest_board(all->db, board->id, board->game);
    int64_t number = rj_store_board_number(all->db, board->id);
    if (number == 0)
        return rj_board_add(all->db, board, &(rj_deed){.actor = "server", .now = all->now}, error);

    rj_board there = {0};
    rj_status status = rj_board_load(all->db, number, &there, error);
    if (status == RJ_OK && strcmp(there.game, board->game) != 0)
        status = rj_fail(error, RJ_INVALID_GAME, "the game \"%s\" has a board with that id already",
                         there.game);
    return status;
}

static rj_status visit_board(const survey *all, const rj_game *game, const char *id,
                             json_t *settings, rj_error *error)
{
    declared entry = {0};
    rj_status status = check_owner(all, game, id, error);
    if (status == RJ_OK)
        status = read_settings(all, game, id, settings, &entry, error);
    if (status == RJ_OK && !settings)
        rj_text_copy(entry.board.title, sizeof entry.board.title, game->title);
    if (status == RJ_OK && entry.board.overall.by != RJ_NOT_OVERALL)
        status = check_overall(game, &entry.board.overall, error);
    if (status == RJ_OK && all->db)
        status = rj_field(settings, "each") ? plan_once(all, game, &entry.plan, error)
                                            : make_once(all, &entry.board, error);
    rj_buffer_free(&entry.plan.settings);
    if (status != RJ_OK)
        rj_error_at(error, "%s: boards.%.100s", rj_game_manifest_name(game), id);
    return status;
}

/* Newest versions first: of two that name one board, the newer makes it. */
static rj_status visit_games(rj_db *db, void *context, rj_error *error)
{
    survey *all = context;
    rj_status status = RJ_OK;
    all->db = db;
    all->count = rj_games_list(all->games, all->list);
    for (size_t i = all->count; status == RJ_OK && i-- > 0;) {
        const rj_game *game = all->list[i];
        const char *id;
        json_t *settings;
        if (all->only && strcmp(game->spec.id, all->only) != 0)
            continue;
        if (gets_default_board(all, game))
            status = visit_board(all, game, game->spec.id, NULL, error);
        json_object_foreach((json_t *)game->boards, id, settings)
        {
            if (status == RJ_OK)
                status = visit_board(all, game, id, settings, error);
        }
    }
    return status;
}

rj_status rj_boards_check_manifests(rj_games *games, rj_error *error)
{
    return visit_games(NULL, &(survey){.games = games}, error);
}

rj_status rj_boards_make_from_manifests(rj_db *db, rj_games *games, const char *only, int64_t now,
                                        rj_error *error)
{
    return visit_games(db, &(survey){.games = games, .only = only, .now = now}, error);
}
