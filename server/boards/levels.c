/* Declaring a board for each level, and the settings of a board over them all. */
#include "server/boards/levels.h"

#include "server/base/clock.h"
#include "server/base/json_writer.h"
#include "server/base/log.h"
#include "server/boards/chores.h"
#include "server/boards/level_edits.h"
#include "server/boards/settings.h"
#include "server/formats/document.h"
#include "server/store/events.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define invalid(error, ...) rj_fail((error), RJ_INVALID_REQUEST, __VA_ARGS__)

enum {
    FEWEST_LEVELS = 64, /* in a batch, which has to count the boards first */
    WAIT_MS = 60000
};

rj_level_id rj_levels_prefix(const char *id)
{
    rj_level_id prefix;
    snprintf(prefix.text, sizeof prefix.text, "%.*s-", RJ_MAX_ID, id);
    return prefix;
}

static rj_level_id level_id(const char *id, int64_t value)
{
    rj_level_id level;
    snprintf(level.text, sizeof level.text, "%.*s-%" PRId64, RJ_MAX_ID, id, value);
    return level;
}

bool rj_is_level(const char *board, const char *id)
{
    size_t length = strlen(id);
    if (strncmp(board, id, length) != 0 || board[length] != '-')
        return false;
    const char *digits = board + length + 1 + (board[length + 1] == '-');
    return *digits && !digits[strspn(digits, "0123456789")];
}

rj_title rj_level_title(const char *level, const char *id, const char *title)
{
    rj_title made;
    char text[RJ_MAX_TITLE + RJ_MAX_ID + 2];
    const char *number = level + strlen(id) + 1, *open = strchr(title, '{');
    const char *close = open ? strchr(open, '}') : NULL;
    if (close)
        snprintf(text, sizeof text, "%.*s%s%s", (int)(open - title), title, number, close + 1);
    else
        snprintf(text, sizeof text, "%s %s", title, number);
    rj_text_copy(made.text, sizeof made.text, title[0] ? text : level);
    return made;
}

/* ---- Declaring ---- */

static rj_status read_range(const json_t *settings, rj_games *games, const rj_game *version,
                            rj_level_plan *plan, rj_error *error)
{
    rj_board board;
    rj_status status = RJ_OK;
    if (!version &&
        (status = rj_board_read(settings, plan->id, games, NULL, &board, error)) != RJ_OK)
        return status;
    const rj_spec *spec =
        &(version ? version : rj_games_find(games, board.game, board.default_version))->spec;
    int at = rj_values_find(&spec->start, plan->start_name);
    if (at < 0)
        return invalid(error, "each: %s %s has no start value \"%s\"", spec->id, spec->version,
                       plan->start_name);
    plan->next = spec->start_min[at];
    plan->last = spec->start_max[at];
    if (plan->last - plan->next >= RJ_MAX_BOARDS)
        return invalid(error,
                       "each: %s goes from %" PRId64 " to %" PRId64 ", and a server has at most %d "
                       "boards: give it a `min` and a `max`",
                       plan->start_name, plan->next, plan->last, RJ_MAX_BOARDS);
    return RJ_OK;
}

/* The first level and the last stand for all: between them lie no longer ids or other limits. */
static rj_status read_ends(json_t *settings, rj_games *games, rj_level_plan *plan, rj_error *error)
{
    rj_board board;
    json_t *start = rj_field(settings, "start");
    if (rj_field(start, plan->start_name))
        return invalid(error, "start.%s: `each` sets it", plan->start_name);
    if (!start && json_object_set_new(settings, "start", start = json_object()) != 0)
        return rj_fail_memory(error);
    for (int end = 0; end < 2; end++) {
        int64_t value = end ? plan->last : plan->next;
        if (json_is_object(start) &&
            json_object_set_new(start, plan->start_name, json_integer(value)) != 0)
            return rj_fail_memory(error);
        rj_status status =
            rj_board_read(settings, level_id(plan->id, value).text, games, NULL, &board, error);
        if (status != RJ_OK)
            return status;
    }
    if (board.overall.by != RJ_NOT_OVERALL)
        return invalid(error, "overall: goes in a board of its own, with \"of\": \"%s\"", plan->id);
    if (rj_values_find(&board.free_start, plan->start_name) >= 0)
        return invalid(error, "free_start: would let a player choose the level");
    rj_board_write_stored(&board, &plan->settings);
    return rj_buffer_status(&plan->settings, error);
}

rj_status rj_levels_read(const json_t *settings, const char *id, rj_games *games,
                         const rj_game *version, rj_level_plan *plan, rj_error *error)
{
    *plan = (rj_level_plan){0};
    rj_text_copy(plan->id, sizeof plan->id, id);
    json_t *rest = json_deep_copy(settings);
    rj_status status = rest ? rj_board_check_id(id, error) : rj_fail_memory(error);
    json_object_del(rest, "each");
    if (status == RJ_OK)
        status = rj_field_text(settings, "each", plan->start_name, sizeof plan->start_name, error);
    if (status == RJ_OK && !plan->start_name[0])
        status = invalid(error, "each: name the start value that holds the level");
    if (status == RJ_OK)
        status = rj_field_text(settings, "title", plan->title, sizeof plan->title, error);
    if (status == RJ_OK)
        status = read_range(rest, games, version, plan, error);
    if (status == RJ_OK)
        status = read_ends(rest, games, plan, error);
    json_decref(rest);
    return status;
}

void rj_levels_queue(rj_db *db, rj_level_plan *plan, const rj_deed *deed)
{
    plan->number = rj_number_next(deed->now);
    rj_text_copy(plan->actor, sizeof plan->actor, deed->actor);
    rj_store_save_level_plan(db, plan);
    rj_store_save_chore(
        db,
        &(rj_chore){.kind = RJ_CHORE_PLANNED_LEVELS, .subject = RJ_ALL_PLANS, .below = INT64_MAX});
}

rj_status rj_levels_plan(rj_db *db, rj_level_plan *plan, const rj_deed *deed, rj_error *error)
{
    int64_t others =
        rj_store_count_boards(db) - rj_store_count_boards_like(db, rj_levels_prefix(plan->id).text);
    if (others + plan->last - plan->next >= RJ_MAX_BOARDS)
        return rj_fail(error, RJ_CONFLICT,
                       "each: that would make more than %d boards, which is the most",
                       RJ_MAX_BOARDS);
    rj_buffer details = {0};
    rj_json_object(&details, NULL);
    rj_json_text(&details, "each", plan->start_name);
    rj_json_int(&details, "from", plan->next);
    rj_json_int(&details, "to", plan->last);
    rj_json_raw(&details, "settings", plan->settings.data);
    rj_json_end_object(&details);
    rj_levels_queue(db, plan, deed);
    rj_store_add_event(db, &(rj_event){.at = deed->now,
                                       .actor = deed->actor,
                                       .action = "levels_declared",
                                       .board = plan->id,
                                       .details = details.data});
    rj_status status = rj_buffer_status(&details, error);
    rj_buffer_free(&details);
    return status;
}

void rj_levels_finish(rj_store *store, rj_games *games)
{
    rj_chore_finish_plans(store, games, WAIT_MS);
}

/* ---- Making ---- */

/* A manifest makes each level once, so one that an admin deleted stays deleted. */
static bool is_wanted(rj_db *db, const rj_level_plan *plan, const rj_board *level)
{
    if (plan->by_manifest && rj_store_manifest_board_made(db, level->id, level->game))
        return false;
    if (plan->by_manifest)
        rj_store_add_manifest_board(db, level->id, level->game);
    return rj_store_board_number(db, level->id) == 0;
}

static rj_status make_some(rj_db *db, rj_level_plan *plan, rj_error *error)
{
    rj_board level;
    int64_t room = RJ_MAX_BOARDS - rj_store_count_boards(db), first = plan->next;
    rj_status status = rj_buffer_status(&plan->settings, error);
    if (status == RJ_OK)
        status = rj_board_read_stored(plan->settings.data, plan->id, &level, error);
    int at = status == RJ_OK ? rj_values_find(&level.start, plan->start_name) : -1;
    if (status == RJ_OK && at < 0)
        status = rj_fail(error, RJ_INTERNAL, "the stored plan of the levels \"%s\" is damaged",
                         plan->id);
    for (; status == RJ_OK && plan->next <= plan->last &&
           (plan->next - first < FEWEST_LEVELS || rj_db_time_left(db));
         plan->next++) {
        if (room <= 0) {
            rj_log(RJ_LOG_ERROR,
                   "no room for the levels from %s on: a server has at most %d boards",
                   level_id(plan->id, plan->next).text, RJ_MAX_BOARDS);
            plan->next = plan->last + 1;
            break;
        }
        memset(level.id, 0, sizeof level.id);
        rj_text_copy(level.id, sizeof level.id, level_id(plan->id, plan->next).text);
        if (!is_wanted(db, plan, &level))
            continue;
        memset(level.title, 0, sizeof level.title);
        rj_text_copy(level.title, sizeof level.title,
                     rj_level_title(level.id, plan->id, plan->title).text);
        level.start.values[at] = plan->next;
        level.number = rj_number_next(rj_clock_now());
        level.revision = 1;
        status = rj_board_store(db, &level, RJ_CHANGE_SETTINGS, NULL, error);
        room--;
    }
    return status;
}

rj_status rj_levels_do_batch(rj_db *db, rj_games *games, bool *done, rj_error *error)
{
    rj_level_plan plan;
    *done = !rj_store_load_level_plan(db, &plan);
    if (*done)
        return RJ_OK;
    rj_status status = plan.action == RJ_PLAN_MAKE ? make_some(db, &plan, error)
                                                   : rj_levels_change_some(db, games, &plan, error);
    rj_store_save_level_plan(db, &plan);
    rj_buffer_free(&plan.settings);
    return status;
}

/* ---- Overall boards ---- */

static const char *const methods[] = {"sum", "points"};

/* Unless they are given, first place has 100 points and each further place one less. */
static rj_status read_points(const json_t *list, rj_overall *overall, rj_error *error)
{
    size_t count = list ? json_array_size(list) : RJ_MAX_PLACES;
    if (count == 0 || count > RJ_MAX_PLACES)
        return invalid(error, "points: must be a list of 1 to %d numbers, for first place onwards",
                       RJ_MAX_PLACES);
    rj_status status = RJ_OK;
    for (size_t i = 0; status == RJ_OK && i < count; i++) {
        int64_t points = RJ_MAX_PLACES - (int64_t)i;
        if (list)
            status = rj_value_int(json_array_get(list, i), "points", 0, INT32_MAX, &points, error);
        overall->points[overall->places++] = (int32_t)points;
    }
    return status;
}

static rj_status read_overall(const json_t *given, rj_overall *overall, rj_error *error)
{
    const json_t *points = rj_field(given, "points");
    int by_points = points != NULL;
    if (!rj_field(given, "of"))
        return invalid(error, "must be an object such as {\"of\": \"level\", \"by\": \"sum\"}");
    rj_status status =
        rj_settings_check_keys(given, (const char *const[]){"of", "by", "points"}, 3, error);
    if (status == RJ_OK)
        status = rj_field_text(given, "of", overall->of, sizeof overall->of, error);
    if (status == RJ_OK)
        status = rj_board_check_id(overall->of, error);
    if (status == RJ_OK)
        status = rj_field_choice(given, "by", methods, RJ_COUNT(methods), &by_points, error);
    overall->by = by_points ? RJ_BY_POINTS : RJ_BY_SUM;
    if (status == RJ_OK && points && !by_points)
        return invalid(error, "points: a sum has none");
    return status == RJ_OK && by_points ? read_points(points, overall, error) : status;
}

rj_status rj_overall_read(const json_t *settings, rj_board *board, rj_error *error)
{
    const json_t *given = rj_field(settings, "overall");
    if (!given)
        return RJ_OK;
    board->closed = true;
    board->review_top = 0;
    rj_status status = read_overall(given, &board->overall, error);
    if (status != RJ_OK)
        rj_error_at(error, "overall");
    return status;
}

void rj_overall_write(const rj_overall *overall, rj_buffer *out)
{
    if (overall->by == RJ_NOT_OVERALL) {
        rj_json_raw(out, "overall", "null");
        return;
    }
    rj_json_object(out, "overall");
    rj_json_text(out, "of", overall->of);
    rj_json_text(out, "by", methods[overall->by == RJ_BY_POINTS]);
    if (overall->by == RJ_BY_POINTS) {
        rj_json_array(out, "points");
        for (uint32_t i = 0; i < overall->places; i++)
            rj_json_int(out, NULL, overall->points[i]);
        rj_json_end_array(out);
    }
    rj_json_end_object(out);
}

void rj_overall_inherit(rj_board *overall, const rj_board *first)
{
    bool sum = overall->overall.by == RJ_BY_SUM;
    overall->metric = sum ? first->metric : (rj_metric){.kind = RJ_METRIC_SCORE};
    if (sum && overall->display.as == RJ_SHOW_BY_METRIC)
        overall->display = first->display;
    overall->players = first->players;
    overall->reset = first->reset;
    overall->every = first->every;
    overall->from = first->from;
    overall->bridges = first->bridges;
    overall->grace = first->grace;
    overall->frozen_by = first->frozen_by;
    if (first->replays == RJ_REPLAYS_PRIVATE)
        overall->replays = RJ_REPLAYS_PRIVATE;
    overall->version_count = first->version_count;
    memcpy(overall->zone, first->zone, sizeof overall->zone);
    memcpy(overall->versions, first->versions, sizeof overall->versions);
    memcpy(overall->default_version, first->default_version, sizeof overall->default_version);
}

bool rj_overall_counts(const rj_board *overall, const rj_board *level)
{
    /* Levels thaw in batches, and until its turn a level shows the scale of an earlier version. */
    if (!level->frozen_by != !overall->frozen_by &&
        strcmp(level->default_version, overall->default_version) == 0)
        return false;
    return level->overall.by == RJ_NOT_OVERALL && strcmp(level->game, overall->game) == 0 &&
           rj_is_level(level->id, overall->overall.of) && rj_periods_compatible(level, overall) &&
           (overall->overall.by == RJ_BY_POINTS ||
            rj_metric_equal(&level->metric, &overall->metric));
}
