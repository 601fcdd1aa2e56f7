/* Periods follow from the time alone: nothing has to run when one ends. */
#include "server/base/clock.h"
#include "server/base/zones.h"
#include "server/boards/board.h"

#include <assert.h>
#include <sodium.h>
#include <string.h>
#include <time.h>

#define FIRST_MONDAY (4 * RJ_DAY) /* 5 January 1970 */

/* Of a board whose periods are all equally long. */
static int64_t length_of(const rj_board *board)
{
    if (board->reset == RJ_RESET_CUSTOM)
        return board->every;
    return board->reset == RJ_RESET_WEEKLY ? 7 * RJ_DAY : RJ_DAY;
}

static struct tm calendar(int64_t time)
{
    time_t seconds = (time_t)(time / RJ_SECOND);
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    return parts;
}

static int64_t month_start(int64_t time, int months_later)
{
    struct tm now = calendar(time);
    struct tm first = {.tm_year = now.tm_year, .tm_mon = now.tm_mon + months_later, .tm_mday = 1};
    return timegm(&first) * RJ_SECOND;
}

static int64_t round_down(const rj_board *board, int64_t wall)
{
    if (board->reset == RJ_RESET_NEVER)
        return 0;
    if (board->reset == RJ_RESET_MONTHLY)
        return month_start(wall, 0);
    int64_t length = length_of(board);
    int64_t into = (wall - (board->reset == RJ_RESET_CUSTOM ? board->from : FIRST_MONDAY)) % length;
    return wall - (into < 0 ? into + length : into);
}

static int64_t following(const rj_board *board, int64_t period)
{
    return board->reset == RJ_RESET_MONTHLY ? month_start(period, 1) : period + length_of(board);
}

static const char *zone_of(const rj_board *board)
{
    return board->reset == RJ_RESET_NEVER || board->reset == RJ_RESET_CUSTOM ? "" : board->zone;
}

/* Is it a period of a custom reset that the board has since exchanged for a zone? */
static bool was_custom(const rj_board *board, int64_t period)
{
    const rj_bridges *bridges = &board->bridges;
    return bridges->count > 0 && period <= bridges->each[0].period &&
           period != round_down(board, period);
}

int64_t rj_period_at(const rj_board *board, int64_t time)
{
    const rj_bridge *bridge = board->bridges.each, *end = bridge + board->bridges.count;
    while (bridge < end && time >= bridge->ends)
        bridge++;
    if (bridge == end)
        return round_down(board, rj_zone_wall_time(zone_of(board), time));
    if (time >= bridge->starts)
        return bridge->period;
    int64_t wall = rj_zone_wall_time(bridge->zone, time);
    wall = wall < bridge->period ? wall : bridge->period - RJ_SECOND;
    return round_down(board, wall - bridge->shift) + bridge->shift;
}

/* When the clocks that held for `period` showed `wall`. */
static int64_t moment(const rj_board *board, int64_t period, int64_t wall)
{
    const rj_bridge *bridge = board->bridges.each, *end = bridge + board->bridges.count;
    int64_t earliest = INT64_MIN;
    for (; bridge < end && period > bridge->period; bridge++)
        earliest = bridge->ends;
    if (bridge < end && period == bridge->period)
        return wall == period ? bridge->starts : bridge->ends;
    int64_t time = was_custom(board, period)
                       ? wall
                       : rj_zone_moment(bridge < end ? bridge->zone : zone_of(board), wall);
    time = time > earliest ? time : earliest;
    return bridge < end && time > bridge->starts ? bridge->starts : time;
}

int64_t rj_period_start(const rj_board *board, int64_t period)
{
    return moment(board, period, period);
}

int64_t rj_period_end(const rj_board *board, int64_t period)
{
    if (board->reset == RJ_RESET_NEVER)
        return INT64_MAX;
    return moment(board, period, following(board, period));
}

bool rj_periods_compatible(const rj_board *before, const rj_board *after)
{
    if (before->reset == after->reset)
        return before->every == after->every && round_down(before, 0) == round_down(after, 0);
    return before->reset == RJ_RESET_CUSTOM && before->every == length_of(after) &&
           (after->reset == RJ_RESET_DAILY || after->reset == RJ_RESET_WEEKLY);
}

bool rj_periods_carry_on(const rj_board *before, rj_board *after, int64_t now)
{
    assert(rj_periods_compatible(before, after));
    rj_bridges *bridges = &after->bridges;
    *bridges = before->bridges;
    if (before->reset == after->reset && strcmp(zone_of(before), zone_of(after)) == 0)
        return false;

    int64_t period = rj_period_at(before, now), rounded = round_down(after, period);
    if (bridges->count == 0 || bridges->each[bridges->count - 1].period != period) {
        /* The first stays, since it may be all that is left of a custom reset. */
        if (bridges->count == RJ_MAX_ZONE_CHANGES)
            memmove(bridges->each + 1, bridges->each + 2,
                    (--bridges->count - 1) * sizeof(rj_bridge));
        rj_bridge *added = &bridges->each[bridges->count++];
        *added = (rj_bridge){
            .period = period, .starts = rj_period_start(before, period), .shift = period - rounded};
        rj_text_copy(added->zone, sizeof added->zone, zone_of(before));
    }
    rj_bridge *bridge = &bridges->each[bridges->count - 1];
    int64_t local = round_down(after, rj_zone_wall_time(after->zone, now));
    bridge->ends = rj_zone_moment(after->zone, following(after, local > rounded ? local : rounded));
    return true;
}

int64_t rj_period_closes(const rj_board *board, int64_t period)
{
    int64_t end = rj_period_end(board, period);
    return end == INT64_MAX ? end : end + board->grace * RJ_SECOND;
}

/* A name needs no escaping in a URL. */
static const char *const name_formats[] = {[RJ_RESET_NEVER] = "all",
                                           [RJ_RESET_DAILY] = "%Y-%m-%d",
                                           [RJ_RESET_WEEKLY] = "%Y-%m-%d",
                                           [RJ_RESET_MONTHLY] = "%Y-%m",
                                           [RJ_RESET_CUSTOM] = "%Y-%m-%d-%H%M%S"};

rj_period_id rj_period_name(const rj_board *board, int64_t period)
{
    rj_period_id name = {"all"};
    if (board->reset != RJ_RESET_NEVER) {
        struct tm parts = calendar(period);
        strftime(name.text, sizeof name.text,
                 name_formats[was_custom(board, period) ? RJ_RESET_CUSTOM : board->reset], &parts);
    }
    return name;
}

static bool read_name(const char *name, const char *format, int64_t *wall)
{
    struct tm parts = {.tm_year = 70, .tm_mday = 1};
    if (!strptime(name, format, &parts))
        return false;
    *wall = timegm(&parts) * RJ_SECOND;
    return true;
}

bool rj_period_find(const rj_board *board, const char *name, int64_t *period)
{
    if (board->bridges.count == 0 || !read_name(name, name_formats[RJ_RESET_CUSTOM], period)) {
        if (!read_name(name, name_formats[board->reset], period))
            return false;
        *period = round_down(board, *period);
    }
    return strcmp(rj_period_name(board, *period).text, name) == 0;
}

uint64_t rj_period_seed(const rj_secret *secret, const rj_board *board, int64_t period)
{
    /* The letter keeps this apart from every other use of the secret. */
    uint8_t message[17] = {[16] = 's'}, hash[crypto_shorthash_BYTES];
    for (int i = 0; i < 8; i++) {
        message[i] = (uint8_t)((uint64_t)board->number >> 8 * i);
        message[8 + i] = (uint8_t)((uint64_t)period >> 8 * i);
    }
    crypto_shorthash(hash, message, sizeof message, secret->bytes);
    uint64_t seed = 0;
    for (int i = 0; i < 4; i++)
        seed = seed << 8 | hash[i];
    return seed & INT32_MAX;
}

bool rj_period_of_seed(const rj_secret *secret, const rj_board *board, uint64_t seed, int64_t now,
                       int64_t *period)
{
    for (int64_t start = rj_period_at(board, now); now < rj_period_closes(board, start);
         start = rj_period_at(board, rj_period_start(board, start) - 1)) {
        if (rj_period_seed(secret, board, start) == seed) {
            *period = start;
            return true;
        }
        if (board->reset == RJ_RESET_NEVER)
            break;
    }
    return false;
}
