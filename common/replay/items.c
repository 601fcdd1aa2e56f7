/* The `NUMBER:V,V,...` items that `events` and `rle` are made of. */
#include "common/replay/codec.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_DIGITS = 18 /* any more could overflow */
};

static int peek(const rj_items *items)
{
    return items->next < items->size ? (unsigned char)items->text[items->next] : -1;
}

static bool take(rj_items *items, int character)
{
    bool found = peek(items) == character;
    items->next += found;
    return found;
}

static bool is_digit(int character)
{
    return character >= '0' && character <= '9';
}

static bool is_separator(int character)
{
    return character == ';' || rj_is_space(character);
}

static rj_status unexpected(const rj_items *items, const char *expected, rj_error *error)
{
    return rj_text_unexpected(items->text, items->size, items->next, expected, error);
}

/* Engines whose only numbers are floats write 2 as 2.0. */
static inline rj_status read_digits(rj_items *items, const char *what, uint64_t *number,
                                    rj_error *error)
{
    size_t first = items->next;
    uint64_t sum = 0;
    for (; is_digit(peek(items)) && items->next - first < MAX_DIGITS; items->next++)
        sum = sum * 10 + (uint64_t)(peek(items) - '0');
    *number = sum;
    if (items->next == first)
        return unexpected(items, what, error);
    if (is_digit(peek(items)))
        return rj_fail(error, RJ_INVALID_REPLAY, "character %zu: the number is too long",
                       first + 1);
    if (take(items, '.')) {
        while (peek(items) == '0')
            items->next++;
        if (is_digit(peek(items)))
            return rj_fail(error, RJ_INVALID_REPLAY, "character %zu: the number is not whole",
                           first + 1);
    }
    return RJ_OK;
}

bool rj_items_more(rj_items *items)
{
    while (is_separator(peek(items)))
        items->next++;
    return items->next < items->size;
}

static rj_status read_value(rj_items *items, uint32_t lane, rj_error *error)
{
    size_t first = items->next;
    bool negative = take(items, '-');
    uint64_t size;
    rj_status status = read_digits(items, "a lane's value", &size, error);
    if (status == RJ_OK && size > INT32_MAX)
        status = rj_fail(error, RJ_INVALID_REPLAY, "character %zu: %s%" PRIu64 " is out of range",
                         first + 1, negative ? "-" : "", size);
    if (status != RJ_OK)
        return status;
    items->row[lane] = negative ? -(int32_t)size : (int32_t)size;
    return RJ_OK;
}

rj_status rj_items_read(rj_items *items, const rj_sink *sink, bool counts)
{
    items->start = items->next;
    rj_status status = read_digits(items, counts ? "a count of frames" : "a frame number",
                                   &items->number, sink->error);
    if (status != RJ_OK)
        return status;
    if (!take(items, ':'))
        return unexpected(items, "':'", sink->error);

    uint32_t lane = 0;
    do {
        if (lane < sink->lanes)
            status = read_value(items, lane, sink->error);
        else
            status = rj_fail(sink->error, RJ_INVALID_REPLAY,
                             "character %zu: too many values; a frame of %" PRIu32
                             " player(s) has %" PRIu32 " lane(s)",
                             items->next + 1, sink->inputs->layout.players, sink->lanes);
        if (status != RJ_OK) {
            rj_error_at(sink->error, "frame %" PRIu64 ", lane %" PRIu32,
                        counts ? sink->inputs->frames : items->number, lane);
            return status;
        }
        lane++;
    } while (take(items, ','));

    if (items->next < items->size && !is_separator(peek(items)))
        return unexpected(items, "',', ';' or white space", sink->error);
    memset(items->row + lane, 0, (sink->lanes - lane) * sizeof *items->row);
    return RJ_OK;
}

rj_status rj_items_blame(const rj_items *items, rj_status status, rj_error *error)
{
    if (status == RJ_INVALID_REPLAY)
        rj_error_at(error, "character %zu", items->start + 1);
    return status;
}

void rj_items_write(rj_buffer *out, bool first, uint32_t number, const int32_t *row, uint32_t lanes)
{
    while (lanes > 1 && row[lanes - 1] == 0)
        lanes--;
    if (!first)
        rj_buffer_add_byte(out, ' ');
    rj_buffer_add_int(out, number);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        rj_buffer_add_byte(out, lane == 0 ? ':' : ',');
        rj_buffer_add_int(out, row[lane]);
    }
}
