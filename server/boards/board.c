/* A board's settings against its game, and against what they were before. */
#include "server/base/clock.h"
#include "server/base/json_writer.h"
#include "server/boards/settings.h"
#include "server/formats/document.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    UPLOAD_SECONDS = 3600 /* of the default grace, on top of the longest run */
};

bool rj_board_takes_version(const rj_board *board, const char *version)
{
    for (uint32_t i = 0; i < board->version_count; i++)
        if (strcmp(board->versions[i], version) == 0)
            return true;
    return false;
}

bool rj_board_ranks_version(const rj_board *board, const char *version)
{
    char line[RJ_MAX_ID + 3];
    snprintf(line, sizeof line, "\n%s\n", version);
    return !strstr(board->unranked, line);
}

/* `newest` may be NULL where `before` is not. */
static const char *default_version(const rj_board *board, const rj_board *before,
                                   const rj_game *newest)
{
    if (board->version_count == 0)
        return before ? before->default_version : newest->spec.version;
    if (before && rj_board_takes_version(board, before->default_version))
        return before->default_version;
    const char *latest = board->versions[0];
    for (uint32_t i = 1; i < board->version_count; i++)
        if (rj_version_compare(board->versions[i], latest) > 0)
            latest = board->versions[i];
    return latest;
}

static rj_status complete_versions(rj_board *board, const rj_board *before, rj_games *games,
                                   rj_error *error)
{
    const rj_game *newest = rj_games_find(games, board->game, NULL);
    if (!newest && !before)
        return rj_fail(error, RJ_INVALID_REQUEST, "game: this server has no game \"%s\"",
                       board->game);
    if (!board->default_version[0])
        rj_text_copy(board->default_version, sizeof board->default_version,
                     default_version(board, before, newest));
    if (board->version_count == 0)
        rj_text_copy(board->versions[board->version_count++], sizeof board->versions[0],
                     board->default_version);
    if (!rj_board_takes_version(board, board->default_version))
        return rj_fail(error, RJ_INVALID_REQUEST, "default_version: \"%s\" is not in versions",
                       board->default_version);
    return RJ_OK;
}

static rj_status check_stat(const rj_metric *metric, const char *setting, const rj_spec *spec,
                            rj_error *error)
{
    if (metric->kind != RJ_METRIC_STAT)
        return RJ_OK;
    for (uint32_t i = 0; i < spec->stat_count; i++)
        if (strcmp(spec->stat_names[i], metric->stat) == 0)
            return RJ_OK;
    return rj_fail(error, RJ_INVALID_REQUEST, "%s: %s %s has no stat \"%s\"", setting, spec->id,
                   spec->version, metric->stat);
}

static rj_status check_start(const rj_values *values, bool pinned, const rj_spec *spec,
                             rj_error *error)
{
    for (uint32_t i = 0; i < values->count; i++) {
        int at = rj_values_find(&spec->start, values->names[i]);
        if (at < 0)
            return rj_fail(error, RJ_INVALID_REQUEST, "%s: %s %s has no start value \"%s\"",
                           pinned ? "start" : "free_start", spec->id, spec->version,
                           values->names[i]);
        int64_t value = values->values[i], min = spec->start_min[at], max = spec->start_max[at];
        if (pinned && (value < min || value > max))
            return rj_fail(error, RJ_INVALID_REQUEST,
                           "start.%s: %s %s takes %" PRId64 " to %" PRId64 ", not %" PRId64,
                           values->names[i], spec->id, spec->version, min, max, value);
    }
    return RJ_OK;
}

static rj_status check_version(const rj_board *board, const rj_spec *spec, rj_error *error)
{
    if (board->players > spec->layout.players)
        return rj_fail(error, RJ_INVALID_REQUEST, "players: %s %s takes at most %u, not %u",
                       spec->id, spec->version, spec->layout.players, board->players);
    rj_status status = check_stat(&board->metric, "metric", spec, error);
    if (status == RJ_OK)
        status = check_stat(&board->tiebreak, "tiebreak", spec, error);
    if (status == RJ_OK)
        status = check_start(&board->start, true, spec, error);
    if (status == RJ_OK)
        status = check_start(&board->free_start, false, spec, error);
    return status;
}

/* Gives the seconds of the longest run. A version that the board took before may be gone from the
 * disk: its board can still be edited, if only to close it. */
static rj_status check_versions(const rj_board *board, const rj_board *before, rj_games *games,
                                int64_t *longest, rj_error *error)
{
    rj_status status = RJ_OK;
    for (uint32_t i = 0; status == RJ_OK && i < board->version_count; i++) {
        const char *version = board->versions[i];
        const rj_game *game = rj_games_find(games, board->game, version);
        if (game) {
            double fps = game->spec.fps;
            int64_t seconds = fps > 0 ? (int64_t)ceil(game->spec.max_frames / fps) : 0;
            *longest = seconds > *longest ? seconds : *longest;
            status = check_version(board, &game->spec, error);
        } else if (!before || !rj_board_takes_version(before, version)) {
            status = rj_fail(error, RJ_INVALID_REQUEST, "%s: %s has no version \"%s\"",
                             strcmp(version, board->default_version) == 0 ? "default_version"
                                                                          : "versions",
                             board->game, version);
        }
    }
    return status;
}

static rj_status check_open_periods(const rj_board *board, rj_error *error)
{
    if (board->seed_rule == RJ_SEED_PERIOD && board->reset == RJ_RESET_CUSTOM &&
        board->grace * RJ_SECOND / board->every > RJ_MAX_OPEN_PERIODS)
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "grace: %" PRId64 " seconds would keep more than %d period seeds open",
                       board->grace, RJ_MAX_OPEN_PERIODS);
    return RJ_OK;
}

/* A setting that guards a board changes only when it is named, so that leaving one out of an edit
 * can never publish private replays, or let in players or runs that were kept out. More grace opens
 * an ended period to uploads, and less shows its replays early. */
static const char *const guards[] = {
    "replays",    "guests",     "signed_in", "closed", "tickets",  "seal_every",        "review",
    "review_top", "duplicates", "grace",     "zone",   "archived", "unranked_versions", "overall"};

/* What an admin or a manifest has set: all but the defaults that follow from other settings. NULL
 * when out of memory. */
static json_t *settings_of(const rj_board *board, bool with_defaults)
{
    rj_buffer text = {0};
    rj_json_object(&text, NULL);
    rj_board_write(board, &text);
    rj_json_end_object(&text);
    json_t *settings = text.failed ? NULL : json_loadb(text.data, text.size, 0, NULL);
    rj_buffer_free(&text);
    json_object_del(settings, "defaults");
    for (unsigned i = 0; !with_defaults && i < RJ_COUNT(rj_following_settings); i++)
        if (board->defaults >> i & 1)
            json_object_del(settings, rj_following_settings[i]);
    return settings;
}

/* A board that is fetched and put back lists its defaults. One that comes back unchanged is still a
 * default. False when out of memory, as are the next two. */
static bool drop_unchanged_defaults(json_t *given, const rj_board *before)
{
    unsigned bits =
        rj_settings_read_defaults(json_object_get(given, "defaults")) & before->defaults;
    json_t *old = bits ? settings_of(before, true) : NULL;
    for (unsigned i = 0; old && i < RJ_COUNT(rj_following_settings); i++) {
        const char *name = rj_following_settings[i];
        if (bits >> i & 1 && json_equal(json_object_get(given, name), json_object_get(old, name)))
            json_object_del(given, name);
    }
    json_decref(old);
    return !bits || old;
}

static bool keep_omitted_guards(json_t *given, const rj_board *before)
{
    json_t *old = settings_of(before, false);
    bool whole = old != NULL;
    for (size_t i = 0; whole && i < RJ_COUNT(guards); i++)
        if (!rj_field(given, guards[i]) && rj_field(old, guards[i]))
            whole = json_object_set(given, guards[i], rj_field(old, guards[i])) == 0;
    json_decref(old);
    return whole;
}

/* A setting that is "" asks for its default. */
static bool clear_blanks(json_t *given)
{
    for (void *at = json_object_iter(given); at; at = json_object_iter_next(given, at)) {
        const json_t *value = json_object_iter_value(at);
        if (json_is_string(value) && json_string_length(value) == 0 &&
            json_object_iter_set(given, at, json_null()) != 0)
            return false;
    }
    return true;
}

static rj_status read_with_defaults(const json_t *settings, const char *id, rj_games *games,
                                    const rj_board *before, rj_board *board, rj_error *error)
{
    int64_t longest = 0;
    rj_status status = rj_board_parse(settings, id, board, error);
    if (before && strcmp(before->game, board->game) != 0)
        before = NULL;
    if (status == RJ_OK)
        status = complete_versions(board, before, games, error);
    if (status == RJ_OK)
        status = check_versions(board, before, games, &longest, error);
    if (status != RJ_OK)
        return status;

    if (before && board->overall.by == RJ_NOT_OVERALL)
        board->frozen_by = before->frozen_by;
    const rj_game *game = rj_games_find(games, board->game, board->default_version);
    if (!rj_field(settings, "grace"))
        board->grace = longest + UPLOAD_SECONDS;
    /* In a turn-based game, two players may well find the same moves. */
    if (!rj_field(settings, "duplicates"))
        board->flag_duplicates = game && game->spec.fps == 0;
    return RJ_OK;
}

/* It changes `given`, and releases it. That is NULL where memory was lacking. */
static rj_status read_given(json_t *given, const char *id, rj_games *games, const rj_board *before,
                            rj_board *board, rj_error *error)
{
    rj_status status =
        given && (!before || drop_unchanged_defaults(given, before)) && clear_blanks(given)
            ? read_with_defaults(given, id, games, before, board, error)
            : rj_fail_memory(error);
    json_decref(given);
    return status == RJ_OK ? check_open_periods(board, error) : status;
}

rj_status rj_board_read(const json_t *settings, const char *id, rj_games *games,
                        const rj_board *before, rj_board *board, rj_error *error)
{
    json_t *given = json_copy((json_t *)settings);
    if (given && before && !keep_omitted_guards(given, before)) {
        json_decref(given);
        given = NULL;
    }
    return read_given(given, id, games, before, board, error);
}

rj_status rj_board_patch(const json_t *changes, rj_games *games, const rj_board *before,
                         rj_board *board, rj_error *error)
{
    json_t *given = settings_of(before, false);
    const json_t *game = json_object_get(changes, "game");
    bool other_game = game && !json_equal(game, json_object_get(given, "game"));
    /* Each of these two is the other's default. */
    if (other_game || json_object_get(changes, "versions"))
        json_object_del(given, "default_version");
    if (other_game || (json_object_get(changes, "default_version") && before->version_count == 1))
        json_object_del(given, "versions");
    if (given && json_object_update(given, (json_t *)changes) != 0) {
        json_decref(given);
        given = NULL;
    }
    return read_given(given, before->id, games, before, board, error);
}

static bool same_measure(const rj_metric *left, const rj_metric *right)
{
    return left->kind == right->kind && strcmp(left->stat, right->stat) == 0;
}

bool rj_metric_equal(const rj_metric *left, const rj_metric *right)
{
    return same_measure(left, right) && left->ascending == right->ascending;
}

/* Does `other` start with every value that `board` names? Naming a default changes nothing. */
static bool keeps_start(const rj_board *board, const rj_board *other, rj_games *games)
{
    const rj_game *game = rj_games_find(games, other->game, other->default_version);
    for (uint32_t i = 0; i < board->start.count; i++) {
        const rj_values *values = &other->start;
        if (game && rj_values_find(values, board->start.names[i]) < 0)
            values = &game->spec.start;
        int at = rj_values_find(values, board->start.names[i]);
        if (at < 0 || values->values[at] != board->start.values[i])
            return false;
    }
    return true;
}

const char *rj_board_breaking_change(const rj_board *before, const rj_board *after, rj_games *games)
{
    if (strcmp(before->game, after->game) != 0)
        return "game";
    if (!same_measure(&before->metric, &after->metric))
        return "metric";
    if (before->players != after->players)
        return "players";
    if (before->seed_rule != after->seed_rule || before->seed != after->seed)
        return "seed";
    if (!keeps_start(before, after, games) || !keeps_start(after, before, games))
        return "start";
    if (!rj_periods_compatible(before, after))
        return "reset";
    if (before->overall.by != after->overall.by)
        return "overall";
    return NULL;
}
