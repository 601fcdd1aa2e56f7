#include "common/replay/base64.h"

#include "common/replay/codec.h"

#define COMMON_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
static const char standard_digits[] = COMMON_DIGITS "+/", url_digits[] = COMMON_DIGITS "-_";

enum {
    DIGIT = 64 /* set in the table beside the value of each character that is a digit */
};

/* Takes groups of four digits until something else comes, and returns how many. */
static size_t read_groups(const uint8_t *table, const uint8_t *text, size_t size, uint8_t *to)
{
    size_t groups = 0;
    for (; groups < size / 4; groups++, text += 4, to += 3) {
        uint32_t a = table[text[0]], b = table[text[1]], c = table[text[2]], d = table[text[3]];
        if (!(a & b & c & d & DIGIT))
            break;
        uint32_t bits = (a << 18) + (b << 12) + (c << 6) + d - DIGIT * 0x41041;
        to[0] = (uint8_t)(bits >> 16);
        to[1] = (uint8_t)(bits >> 8);
        to[2] = (uint8_t)bits;
    }
    return groups;
}

rj_status rj_base64_read(const char *text, size_t size, bool space_is_plus, rj_buffer *data,
                         rj_error *error)
{
    uint8_t table[256] = {[' '] = space_is_plus ? DIGIT | 62 : 0};
    for (uint8_t value = 0; value < 64; value++)
        table[(uint8_t)standard_digits[value]] = table[(uint8_t)url_digits[value]] = DIGIT | value;
    uint8_t *to = (uint8_t *)rj_buffer_reserve(data, size / 4 * 3 + 3);
    if (!to)
        return rj_fail_memory(error);

    const uint8_t *from = (const uint8_t *)text;
    size_t at = 0, length = 0;
    uint32_t bits = 0, held = 0;
    for (; at < size; at++) {
        if (held == 0) {
            size_t groups = read_groups(table, from + at, size - at, to + length);
            at += 4 * groups;
            length += 3 * groups;
        }
        if (at == size || !(table[from[at]] || rj_is_space(from[at])))
            break;
        if (!table[from[at]])
            continue;
        bits = bits << 6 | (table[from[at]] & 63u);
        held += 6;
        if (held >= 8) {
            held -= 8;
            to[length++] = (uint8_t)(bits >> held);
        }
    }
    rj_buffer_commit(data, length);

    bool padded = at < size && text[at] == '=';
    while (at < size && (text[at] == '=' || rj_is_space(text[at])))
        at++;
    if (at < size)
        return rj_text_unexpected(text, size, at, padded ? "the end, after '='" : "base64", error);
    if (held == 6)
        return rj_fail(error, RJ_INVALID_REPLAY, "character %zu: the base64 is cut short", size);
    return RJ_OK;
}

void rj_base64_write(const void *data, size_t size, bool url, rj_buffer *text)
{
    const char *digits = url ? url_digits : standard_digits;
    const uint8_t *from = data;
    char *to = rj_buffer_reserve(text, size / 3 * 4 + 4);
    if (!to)
        return;

    size_t length = 0;
    for (size_t at = 0; at < size; at += 3) {
        size_t count = size - at < 3 ? size - at : 3;
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)from[at + i] << (16 - 8 * i);
        for (size_t i = 0; i <= count; i++)
            to[length++] = digits[bits >> (18 - 6 * i) & 63];
    }
    while (!url && length % 4 != 0)
        to[length++] = '=';
    rj_buffer_commit(text, length);
}
