/* Periods follow from the time alone: nothing has to run when one ends. */
#include "server/base/clock.h"
#include "server/boards/board.h"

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

int64_t rj_period_at(const rj_board *board, int64_t time)
{
    if (board->reset == RJ_RESET_NEVER)
        return 0;
    if (board->reset == RJ_RESET_MONTHLY)
        return month_start(time, 0);
    int64_t length = length_of(board);
    int64_t into = (time - (board->reset == RJ_RESET_CUSTOM ? board->from : FIRST_MONDAY)) % length;
    return time - (into < 0 ? into + length : into);
}

int64_t rj_period_end(const rj_board *board, int64_t period)
{
    if (board->reset == RJ_RESET_NEVER)
        return INT64_MAX;
    return board->reset == RJ_RESET_MONTHLY ? month_start(period, 1) : period + length_of(board);
}

int64_t rj_period_closes(const rj_board *board, int64_t period)
{
    int64_t end = rj_period_end(board, period);
    return end == INT64_MAX ? end : end + board->grace * RJ_SECOND;
}

/* A name needs no escaping in a URL. */
static const char *name_format(const rj_board *board)
{
    static const char *const formats[] = {[RJ_RESET_NEVER] = "all",
                                          [RJ_RESET_DAILY] = "%Y-%m-%d",
                                          [RJ_RESET_WEEKLY] = "%Y-%m-%d",
                                          [RJ_RESET_MONTHLY] = "%Y-%m",
                                          [RJ_RESET_CUSTOM] = "%Y-%m-%d-%H%M%S"};
    return formats[board->reset];
}

rj_period_id rj_period_name(const rj_board *board, int64_t period)
{
    rj_period_id name = {"all"};
    if (board->reset != RJ_RESET_NEVER) {
        struct tm parts = calendar(period);
        strftime(name.text, sizeof name.text, name_format(board), &parts);
    }
    return name;
}

bool rj_period_find(const rj_board *board, const char *name, int64_t *period)
{
    struct tm parts = {.tm_year = 70, .tm_mday = 1};
    if (!strptime(name, name_format(board), &parts))
        return false;
    *period = rj_period_at(board, timegm(&parts) * RJ_SECOND);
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
         start = rj_period_at(board, start - RJ_SECOND)) {
        if (rj_period_seed(secret, board, start) == seed) {
            *period = start;
            return true;
        }
        if (board->reset == RJ_RESET_NEVER)
            break;
    }
    return false;
}
