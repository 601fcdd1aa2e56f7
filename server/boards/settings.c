/* A board's settings as JSON, in both directions. What is written can be read again. */
#include "server/boards/settings.h"

#include "server/base/clock.h"
#include "server/base/json_writer.h"
#include "server/base/zones.h"
#include "server/formats/document.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define STAT_PREFIX "stats."
#define invalid(error, ...) rj_fail((error), RJ_INVALID_REQUEST, __VA_ARGS__)

enum {
    DEFAULT_SEAL_EVERY = 300
};

/* `id`, `defaults` and `current` are no settings, but a board that was fetched has them. */
static const char *const keys[] = {"title",
                                   "game",
                                   "players",
                                   "default_version",
                                   "versions",
                                   "metric",
                                   "order",
                                   "tiebreak",
                                   "start",
                                   "free_start",
                                   "outcomes",
                                   "seed",
                                   "reset",
                                   "grace",
                                   "guests",
                                   "signed_in",
                                   "closed",
                                   "duplicates",
                                   "tickets",
                                   "seal_every",
                                   "review",
                                   "keep",
                                   "review_top",
                                   "replays",
                                   "zone",
                                   "display",
                                   "overall",
                                   "archived",
                                   "unranked_versions",
                                   "id",
                                   "defaults",
                                   "current"};

const char *const rj_following_settings[4] = {"outcomes", "tickets", "grace", "duplicates"};

static const char *const orders[] = {"desc", "asc"};
static const char *const seed_rules[] = {
    [RJ_SEED_ANY] = "any", [RJ_SEED_PERIOD] = "period", [RJ_SEED_TICKET] = "ticket"};
static const char *const resets[] = {"never", "daily", "weekly", "monthly"};
static const char *const duplicate_rules[] = {"reject", "flag"};
static const char *const ticket_rules[] = {"optional", "required"};
static const char *const review_rules[] = {"none", "flagged"};
static const char *const replay_rules[] = {"public", "after_period", "private"};

/* ---- Reading ---- */

rj_status rj_settings_check_keys(const json_t *object, const char *const *known, size_t count,
                                 rj_error *error)
{
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)object, key, value)
    {
        size_t i = 0;
        while (i < count && strcmp(key, known[i]) != 0)
            i++;
        if (i == count && strchr(key, '.'))
            return invalid(
                error, "%.100s: an object is given whole, as in display={\"unit\": \"m\"}", key);
        if (i == count)
            return invalid(error, "%.100s: there is no such setting", key);
    }
    return RJ_OK;
}

static bool is_word(const json_t *json, const char *word)
{
    return word && json_is_string(json) && json_string_length(json) == strlen(word) &&
           strcasecmp(json_string_value(json), word) == 0;
}

static rj_status read_switch(const json_t *object, const char *key, const char *const words[2],
                             bool *second, rj_error *error)
{
    int index = *second;
    rj_status status = rj_field_choice(object, key, words, 2, &index, error);
    *second = index == 1;
    return status;
}

static rj_status read_count(const json_t *object, const char *key, int64_t min, int64_t max,
                            uint32_t *count, rj_error *error)
{
    int64_t value = *count;
    rj_status status = rj_field_int(object, key, min, max, &value, error);
    *count = (uint32_t)value;
    return status;
}

/* Reads a list of up to `limit` texts into `texts`, which are `width` bytes apart. One that is
 * named twice counts once. */
static rj_status read_list(const json_t *object, const char *key, char *texts, size_t width,
                           uint32_t limit, uint32_t *count, rj_error *error)
{
    json_t *list = rj_field(object, key);
    if (list && (!json_is_array(list) || json_array_size(list) > limit))
        return invalid(error, "%s: must be a list of at most %u, written as [\"a\", \"b\"]", key,
                       limit);
    rj_status status = RJ_OK;
    for (size_t i = 0; status == RJ_OK && i < json_array_size(list); i++) {
        char place[RJ_MAX_KEY], *text = texts + *count * width;
        snprintf(place, sizeof place, "%s[%zu]", key, i);
        status = rj_value_text(json_array_get(list, i), place, text, width, error);
        if (status == RJ_OK && !text[0])
            status = invalid(error, "%s: is empty", place);
        const char *first = texts;
        while (strcmp(first, text) != 0)
            first += width;
        if (first == text)
            ++*count;
        else
            text[0] = '\0';
    }
    return status;
}

static rj_status read_names(const json_t *settings, rj_board *board, rj_error *error)
{
    char id[RJ_MAX_ID + 1] = "";
    rj_status status = rj_settings_check_keys(settings, keys, RJ_COUNT(keys), error);
    if (status == RJ_OK)
        status = rj_field_text(settings, "id", id, sizeof id, error);
    if (status == RJ_OK && id[0] && strcmp(id, board->id) != 0)
        status = invalid(error, "id: is \"%s\", but the board is \"%s\"", id, board->id);
    if (status == RJ_OK)
        status = rj_field_text(settings, "title", board->title, sizeof board->title, error);
    if (status == RJ_OK && !board->title[0])
        rj_text_copy(board->title, sizeof board->title, board->id);
    if (status == RJ_OK)
        status = rj_field_text(settings, "game", board->game, sizeof board->game, error);
    if (status == RJ_OK && !board->game[0])
        status = invalid(error, "game: is required");
    return status;
}

static rj_status read_versions(const json_t *settings, rj_board *board, rj_error *error)
{
    rj_status status = rj_field_text(settings, "default_version", board->default_version,
                                     sizeof board->default_version, error);
    if (status == RJ_OK)
        status = read_list(settings, "versions", (char *)board->versions, sizeof board->versions[0],
                           RJ_MAX_BOARD_VERSIONS, &board->version_count, error);
    if (status == RJ_OK && rj_field(settings, "versions") && board->version_count == 0)
        status = invalid(error, "versions: is empty; to take no runs, set \"closed\"");
    return status;
}

/* A version that the board takes is always ranked. */
static rj_status read_unranked(const json_t *settings, rj_board *board, rj_error *error)
{
    char versions[RJ_MAX_BOARD_VERSIONS][RJ_MAX_ID + 1], *end = board->unranked;
    uint32_t count = 0;
    rj_status status = read_list(settings, "unranked_versions", (char *)versions,
                                 sizeof versions[0], RJ_MAX_BOARD_VERSIONS, &count, error);
    for (uint32_t i = 0; status == RJ_OK && i < count; i++) {
        if (rj_board_takes_version(board, versions[i]) ||
            strcmp(versions[i], board->default_version) == 0)
            continue;
        if (strchr(versions[i], '\n'))
            return invalid(error, "unranked_versions[%u]: is not a version", i);
        if ((size_t)(end - board->unranked) + strlen(versions[i]) >= RJ_MAX_UNRANKED)
            return invalid(error, "unranked_versions: are longer than %d bytes together",
                           RJ_MAX_UNRANKED);
        end += sprintf(end, "\n%s\n", versions[i]) - 1;
    }
    return status;
}

static rj_status read_metric(const json_t *object, rj_metric *metric, rj_error *error)
{
    char name[sizeof STAT_PREFIX + RJ_MAX_KEY] = "score";
    const char *stat = name + strlen(STAT_PREFIX);
    rj_status status = rj_field_text(object, "metric", name, sizeof name, error);
    if (status != RJ_OK)
        return status;
    if (strcasecmp(name, "score") == 0) {
        metric->kind = RJ_METRIC_SCORE;
    } else if (strcasecmp(name, "frames") == 0) {
        metric->kind = RJ_METRIC_FRAMES;
    } else if (strncasecmp(name, STAT_PREFIX, strlen(STAT_PREFIX)) == 0 && *stat) {
        metric->kind = RJ_METRIC_STAT;
        rj_text_copy(metric->stat, sizeof metric->stat, stat);
    } else {
        return invalid(error, "metric: must be score, frames or stats.NAME, not \"%s\"", name);
    }
    return read_switch(object, "order", orders, &metric->ascending, error);
}

static rj_status read_metrics(const json_t *settings, rj_board *board, rj_error *error)
{
    const json_t *tiebreak = rj_field(settings, "tiebreak");
    rj_status status = read_metric(settings, &board->metric, error);
    if (status != RJ_OK || !tiebreak || is_word(tiebreak, "none"))
        return status;
    if (!json_is_object(tiebreak) || !rj_field(tiebreak, "metric"))
        return invalid(error, "tiebreak: must be an object with a \"metric\" and an \"order\"");
    status = rj_settings_check_keys(tiebreak, (const char *const[]){"metric", "order"}, 2, error);
    if (status == RJ_OK)
        status = read_metric(tiebreak, &board->tiebreak, error);
    if (status != RJ_OK)
        rj_error_at(error, "tiebreak");
    return status;
}

static rj_status read_start(const json_t *settings, rj_board *board, rj_error *error)
{
    json_t *start = rj_field(settings, "start"), *value;
    const char *name;
    rj_values *values = &board->start;
    if (start && (!json_is_object(start) || json_object_size(start) > RJ_MAX_START))
        return invalid(error, "start: must be an object of at most %d values", RJ_MAX_START);
    json_object_foreach(start, name, value)
    {
        char place[sizeof "start." + RJ_MAX_KEY];
        if (json_is_null(value))
            continue;
        if (!rj_text_copy(values->names[values->count], sizeof(rj_key), name))
            return invalid(error, "start: a name is longer than %d bytes", RJ_MAX_KEY);
        snprintf(place, sizeof place, "start.%s", values->names[values->count]);
        rj_status status = rj_value_int(value, place, -RJ_MAX_SAFE_INTEGER, RJ_MAX_SAFE_INTEGER,
                                        &values->values[values->count++], error);
        if (status != RJ_OK)
            return status;
    }
    return read_list(settings, "free_start", (char *)board->free_start.names, sizeof(rj_key),
                     RJ_MAX_START, &board->free_start.count, error);
}

/* Where less is better, doing nothing would beat every real run. */
static unsigned default_outcomes(const rj_board *board)
{
    return 1U << RJ_WON | (board->metric.ascending ? 0 : 1U << RJ_PLAYING | 1U << RJ_LOST);
}

static rj_status read_outcomes(const json_t *settings, rj_board *board, rj_error *error)
{
    const json_t *list = rj_field(settings, "outcomes");
    if (!list) {
        board->outcomes = default_outcomes(board);
        return RJ_OK;
    }
    if (json_array_size(list) == 0)
        return invalid(
            error,
            "outcomes: must be a list of one or more of playing, won and lost, such as [\"won\"]");
    for (size_t i = 0; i < json_array_size(list); i++) {
        rj_outcome outcome = RJ_PLAYING;
        while (outcome <= RJ_LOST && !is_word(json_array_get(list, i), rj_outcome_name(outcome)))
            outcome++;
        if (outcome > RJ_LOST)
            return invalid(error, "outcomes[%zu]: must be playing, won or lost", i);
        board->outcomes |= 1U << outcome;
    }
    return RJ_OK;
}

static rj_status read_seed(const json_t *settings, rj_board *board, rj_error *error)
{
    const json_t *seed = rj_field(settings, "seed");
    int64_t number;
    for (unsigned rule = 0; rule < RJ_COUNT(seed_rules); rule++)
        if (!seed || is_word(seed, seed_rules[rule])) {
            board->seed_rule = rule;
            return RJ_OK;
        }
    if (rj_value_int(seed, "seed", 0, RJ_MAX_SAFE_INTEGER, &number, error) != RJ_OK)
        return invalid(error, "seed: must be any, period, ticket or a whole number up to 2^53-1");
    board->seed_rule = RJ_SEED_FIXED;
    board->seed = (uint64_t)number;
    return RJ_OK;
}

/* RFC 3339, or a date alone. A fraction of a second is dropped. The year is checked in UTC, as
 * that is how the time is stored and read again. */
static bool parse_time(const char *text, int64_t *time)
{
    struct tm parts = {0}, zone = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    if (rest && *rest) {
        rest = strchr("Tt ", *rest) ? strptime(rest + 1, "%H:%M:%S", &parts) : NULL;
        if (rest && *rest == '.')
            rest += 1 + strspn(rest + 1, "0123456789");
        if (rest)
            rest = *rest == 'z' ? rest + 1 : strptime(rest, "%z", &zone);
    }
    int day = parts.tm_mday; /* timegm moves a day that the month lacks */
    time_t seconds = timegm(&parts) - zone.tm_gmtoff;
    struct tm utc;
    *time = seconds * RJ_SECOND;
    return rest && !*rest && parts.tm_mday == day && gmtime_r(&seconds, &utc) && utc.tm_year >= 0 &&
           utc.tm_year <= 9999 - 1900;
}

static rj_status read_custom_reset(const json_t *reset, rj_board *board, rj_error *error)
{
    char from[RJ_MAX_ID] = "1970-01-01";
    rj_status status =
        rj_settings_check_keys(reset, (const char *const[]){"every", "from"}, 2, error);
    if (status == RJ_OK)
        status = rj_field_int(reset, "every", 1, RJ_MAX_SECONDS, &board->every, error);
    if (status == RJ_OK && board->every == 0)
        status = invalid(error, "every: is required");
    if (status == RJ_OK)
        status = rj_field_text(reset, "from", from, sizeof from, error);
    if (status == RJ_OK && !parse_time(from, &board->from))
        status = invalid(error, "from: \"%s\" is not a time such as 2030-01-31T18:00:00Z", from);
    if (status != RJ_OK)
        rj_error_at(error, "reset");
    board->reset = RJ_RESET_CUSTOM;
    board->every *= RJ_SECOND;
    return status;
}

static rj_status read_reset(const json_t *settings, rj_board *board, rj_error *error)
{
    const json_t *reset = rj_field(settings, "reset");
    rj_status status = rj_field_text(settings, "zone", board->zone, sizeof board->zone, error);
    if (status == RJ_OK)
        status = rj_zone_open(board->zone, error);
    if (status != RJ_OK)
        return status;
    if (json_is_object(reset))
        return read_custom_reset(reset, board, error);
    for (unsigned rule = 0; rule < RJ_COUNT(resets); rule++)
        if (!reset || is_word(reset, resets[rule])) {
            board->reset = rule;
            return RJ_OK;
        }
    return invalid(error, "reset: must be never, daily, weekly, monthly or "
                          "{\"every\": SECONDS, \"from\": TIME}");
}

static rj_status read_admission(const json_t *settings, rj_board *board, rj_error *error)
{
    rj_status status = read_count(settings, "players", 1, RJ_MAX_PLAYERS, &board->players, error);
    if (status == RJ_OK)
        status = rj_field_int(settings, "grace", 0, RJ_MAX_SECONDS, &board->grace, error);
    if (status == RJ_OK)
        status = rj_field_bool(settings, "guests", &board->guests, error);
    if (status == RJ_OK)
        status = rj_field_bool(settings, "signed_in", &board->signed_in, error);
    if (status == RJ_OK)
        status = rj_field_bool(settings, "closed", &board->closed, error);
    if (status == RJ_OK)
        status = read_switch(settings, "tickets", ticket_rules, &board->tickets_required, error);
    if (status == RJ_OK)
        status = read_count(settings, "seal_every", 1, RJ_MAX_FRAMES, &board->seal_every, error);
    if (status == RJ_OK)
        status = rj_field_bool(settings, "archived", &board->archived, error);
    board->closed |= board->archived;
    if (board->seed_rule == RJ_SEED_TICKET && !board->tickets_required) {
        board->tickets_required = true;
        board->defaults |= RJ_DEFAULT_TICKETS;
    }
    return status;
}

static rj_status read_handling(const json_t *settings, rj_board *board, rj_error *error)
{
    int replays = RJ_REPLAYS_PUBLIC;
    rj_status status =
        read_switch(settings, "duplicates", duplicate_rules, &board->flag_duplicates, error);
    if (status == RJ_OK)
        status = read_switch(settings, "review", review_rules, &board->review_flagged, error);
    if (status == RJ_OK)
        status =
            read_count(settings, "review_top", 0, RJ_MAX_REVIEW_TOP, &board->review_top, error);
    if (status == RJ_OK)
        status = rj_field_choice(settings, "replays", replay_rules, RJ_COUNT(replay_rules),
                                 &replays, error);
    board->replays = (unsigned)replays;
    if (status == RJ_OK && !is_word(rj_field(settings, "keep"), "all") &&
        rj_field_int(settings, "keep", 1, INT32_MAX, &board->keep, error) != RJ_OK)
        status = invalid(error, "keep: must be all, or a whole number from 1 to %d", INT32_MAX);
    return status;
}

rj_status rj_board_check_id(const char *id, rj_error *error)
{
    size_t length = 0;
    while (isalnum((unsigned char)id[length]) || (id[length] && strchr("._-", id[length])))
        length++;
    if (!id[length] && length >= 1 && length <= RJ_MAX_ID && id[0] != '.')
        return RJ_OK;
    return invalid(error,
                   "a board's id is 1 to %d letters, digits, '-', '_' and '.', with no '.' first; "
                   "\"%.100s\" is not",
                   RJ_MAX_ID, id);
}

rj_status rj_board_parse(const json_t *settings, const char *id, rj_board *board, rj_error *error)
{
    /* Outcomes follow from the metric, and admission from the seed. */
    static rj_status (*const readers[])(const json_t *, rj_board *, rj_error *) = {
        read_names, read_versions, read_unranked, read_metrics,   rj_display_read, read_outcomes,
        read_start, read_seed,     read_reset,    read_admission, read_handling,   rj_overall_read};

    *board = (rj_board){.players = 1, .guests = true, .seal_every = DEFAULT_SEAL_EVERY};
    rj_text_copy(board->id, sizeof board->id, id);
    for (unsigned i = 0; i < RJ_COUNT(rj_following_settings); i++)
        board->defaults |= rj_field(settings, rj_following_settings[i]) ? 0 : 1U << i;
    rj_status status = rj_board_check_id(id, error);
    for (size_t i = 0; status == RJ_OK && i < RJ_COUNT(readers); i++)
        status = readers[i](settings, board, error);
    return status;
}

unsigned rj_settings_read_defaults(const json_t *list)
{
    unsigned bits = 0;
    for (size_t at = 0; at < json_array_size(list); at++)
        for (unsigned i = 0; i < RJ_COUNT(rj_following_settings); i++)
            bits |= is_word(json_array_get(list, at), rj_following_settings[i]) ? 1U << i : 0;
    return bits;
}

/* Release 1.0.0 stored no list of defaults, so a value that equals its default counts as one. */
static unsigned guess_defaults(const rj_board *board)
{
    bool outcomes = board->outcomes == default_outcomes(board);
    bool tickets = board->tickets_required == (board->seed_rule == RJ_SEED_TICKET);
    return (outcomes ? RJ_DEFAULT_OUTCOMES : 0U) | (tickets ? RJ_DEFAULT_TICKETS : 0U);
}

static rj_status read_bridge(const json_t *given, rj_bridge *bridge, rj_error *error)
{
    bridge->period = json_integer_value(json_object_get(given, "period"));
    bridge->starts = json_integer_value(json_object_get(given, "starts"));
    bridge->ends = json_integer_value(json_object_get(given, "ends"));
    bridge->shift = json_integer_value(json_object_get(given, "shift"));
    rj_status status = rj_field_text(given, "zone", bridge->zone, sizeof bridge->zone, error);
    return status == RJ_OK ? rj_zone_open(bridge->zone, error) : status;
}

rj_status rj_board_read_stored(const char *settings, const char *id, rj_board *board,
                               rj_error *error)
{
    json_t *document = NULL;
    rj_status status = rj_document_read_json(settings, strlen(settings), 4, &document, error);
    json_t *bridges = json_incref(json_object_get(document, "bridges"));
    const json_t *defaults = json_object_get(document, "defaults");
    int64_t frozen_by = json_integer_value(json_object_get(document, "frozen_by"));
    json_object_del(document, "bridges");
    json_object_del(document, "frozen_by");
    if (status == RJ_OK)
        status = rj_board_parse(document, id, board, error);
    board->frozen_by = frozen_by;
    if (status == RJ_OK)
        board->defaults = defaults ? rj_settings_read_defaults(defaults) : guess_defaults(board);
    for (size_t i = 0; status == RJ_OK && i < json_array_size(bridges) && i < RJ_MAX_ZONE_CHANGES;
         i++)
        status = read_bridge(json_array_get(bridges, i),
                             &board->bridges.each[board->bridges.count++], error);
    json_decref(bridges);
    json_decref(document);
    if (status != RJ_OK)
        rj_error_at(error, "the stored settings of board \"%s\"", id);
    return status == RJ_INVALID_REQUEST ? RJ_INTERNAL : status;
}

/* ---- Writing ---- */

static void write_metric(const rj_metric *metric, rj_buffer *out)
{
    char stat[sizeof STAT_PREFIX + RJ_MAX_KEY];
    snprintf(stat, sizeof stat, STAT_PREFIX "%s", metric->stat);
    const char *names[] = {
        [RJ_METRIC_SCORE] = "score", [RJ_METRIC_FRAMES] = "frames", [RJ_METRIC_STAT] = stat};
    rj_json_text(out, "metric", names[metric->kind]);
    rj_json_text(out, "order", orders[metric->ascending]);
}

static void write_ranking(const rj_board *board, rj_buffer *out)
{
    write_metric(&board->metric, out);
    if (board->tiebreak.kind == RJ_METRIC_NONE) {
        rj_json_raw(out, "tiebreak", "null");
    } else {
        rj_json_object(out, "tiebreak");
        write_metric(&board->tiebreak, out);
        rj_json_end_object(out);
    }
    rj_json_array(out, "outcomes");
    for (rj_outcome outcome = RJ_PLAYING; outcome <= RJ_LOST; outcome++)
        if (board->outcomes & 1U << outcome)
            rj_json_text(out, NULL, rj_outcome_name(outcome));
    rj_json_end_array(out);
}

static void write_conditions(const rj_board *board, rj_buffer *out)
{
    rj_json_object(out, "start");
    for (uint32_t i = 0; i < board->start.count; i++)
        rj_json_int(out, board->start.names[i], board->start.values[i]);
    rj_json_end_object(out);
    rj_json_array(out, "free_start");
    for (uint32_t i = 0; i < board->free_start.count; i++)
        rj_json_text(out, NULL, board->free_start.names[i]);
    rj_json_end_array(out);

    if (board->seed_rule == RJ_SEED_FIXED)
        rj_json_int(out, "seed", (int64_t)board->seed);
    else
        rj_json_text(out, "seed", seed_rules[board->seed_rule]);
    if (board->reset == RJ_RESET_CUSTOM) {
        rj_json_object(out, "reset");
        rj_json_int(out, "every", board->every / RJ_SECOND);
        rj_json_time(out, "from", board->from);
        rj_json_end_object(out);
    } else {
        rj_json_text(out, "reset", resets[board->reset]);
    }
    rj_json_text(out, "zone", board->zone[0] ? board->zone : "UTC");
}

void rj_board_write(const rj_board *board, rj_buffer *out)
{
    rj_json_text(out, "title", board->title);
    rj_json_text(out, "game", board->game);
    rj_json_int(out, "players", board->players);
    rj_json_text(out, "default_version", board->default_version);
    rj_json_array(out, "versions");
    for (uint32_t i = 0; i < board->version_count; i++)
        rj_json_text(out, NULL, board->versions[i]);
    rj_json_end_array(out);
    rj_json_array(out, "unranked_versions");
    for (const char *at = board->unranked; at[0] && at[1]; at = strchr(at + 1, '\n'))
        rj_json_sized_text(out, NULL, at + 1, strcspn(at + 1, "\n"));
    rj_json_end_array(out);
    write_ranking(board, out);
    rj_display_write(&board->display, out);
    rj_overall_write(&board->overall, out);
    write_conditions(board, out);
    rj_json_int(out, "grace", board->grace);
    rj_json_bool(out, "guests", board->guests);
    rj_json_bool(out, "signed_in", board->signed_in);
    rj_json_bool(out, "closed", board->closed);
    rj_json_text(out, "duplicates", duplicate_rules[board->flag_duplicates]);
    rj_json_text(out, "tickets", ticket_rules[board->tickets_required]);
    rj_json_int(out, "seal_every", board->seal_every);
    rj_json_text(out, "review", review_rules[board->review_flagged]);
    rj_json_int(out, "review_top", board->review_top);
    rj_json_text(out, "replays", replay_rules[board->replays]);
    if (board->keep == 0)
        rj_json_text(out, "keep", "all");
    else
        rj_json_int(out, "keep", board->keep);
    rj_json_bool(out, "archived", board->archived);
    rj_json_array(out, "defaults");
    for (unsigned i = 0; i < RJ_COUNT(rj_following_settings); i++)
        if (board->defaults >> i & 1)
            rj_json_text(out, NULL, rj_following_settings[i]);
    rj_json_end_array(out);
}

static void write_bridges(const rj_bridges *bridges, rj_buffer *out)
{
    rj_json_array(out, "bridges");
    for (uint32_t i = 0; i < bridges->count; i++) {
        const rj_bridge *bridge = &bridges->each[i];
        rj_json_object(out, NULL);
        rj_json_int(out, "period", bridge->period);
        rj_json_int(out, "starts", bridge->starts);
        rj_json_int(out, "ends", bridge->ends);
        rj_json_text(out, "zone", bridge->zone);
        rj_json_int(out, "shift", bridge->shift);
        rj_json_end_object(out);
    }
    rj_json_end_array(out);
}

void rj_board_write_stored(const rj_board *board, rj_buffer *out)
{
    rj_json_object(out, NULL);
    rj_board_write(board, out);
    if (board->bridges.count > 0)
        write_bridges(&board->bridges, out);
    if (board->frozen_by)
        rj_json_int(out, "frozen_by", board->frozen_by);
    rj_json_end_object(out);
}
