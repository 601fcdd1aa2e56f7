/* In URL-safe base64: a signature, the direction, then period, value, tiebreak and run. The
 * signature also covers the board, which is not sent. */
#include "server/boards/cursor.h"

#include <endian.h>
#include <sodium.h>
#include <string.h>

#define ALPHABET sodium_base64_VARIANT_URLSAFE_NO_PADDING

enum {
    DIRECTION_AT = crypto_shorthash_BYTES,
    NUMBERS_AT = DIRECTION_AT + 1,
    NUMBERS = 5,
    WHOLE = NUMBERS_AT + 8 * NUMBERS,
    SENT = WHOLE - 8
};

rj_cursor_text rj_cursor_write(const rj_secret *secret, int64_t board, const rj_cursor *cursor)
{
    const rj_gap *gap = &cursor->gap;
    const int64_t numbers[NUMBERS] = {cursor->period, gap->value, gap->tiebreak, gap->run, board};
    uint8_t bytes[WHOLE] = {[DIRECTION_AT] = cursor->backwards};
    for (size_t i = 0; i < NUMBERS; i++) {
        uint64_t word = htole64((uint64_t)numbers[i]);
        memcpy(bytes + NUMBERS_AT + 8 * i, &word, 8);
    }
    crypto_shorthash(bytes, bytes + DIRECTION_AT, WHOLE - DIRECTION_AT, secret->bytes);

    rj_cursor_text written;
    _Static_assert(sizeof written.text == sodium_base64_ENCODED_LEN(SENT, ALPHABET), "its size");
    sodium_bin2base64(written.text, sizeof written.text, bytes, SENT, ALPHABET);
    return written;
}

bool rj_cursor_read(const rj_secret *secret, int64_t board, const char *text, rj_cursor *cursor)
{
    uint8_t bytes[SENT];
    size_t size, length = strlen(text);
    if (sodium_base642bin(bytes, SENT, text, length, NULL, &size, NULL, ALPHABET) != 0 ||
        size != SENT)
        return false;
    int64_t numbers[NUMBERS - 1];
    for (size_t i = 0; i < NUMBERS - 1; i++) {
        uint64_t word;
        memcpy(&word, bytes + NUMBERS_AT + 8 * i, 8);
        numbers[i] = (int64_t)le64toh(word);
    }
    *cursor = (rj_cursor){numbers[0], {numbers[1], numbers[2], numbers[3]}, bytes[DIRECTION_AT]};
    return strcmp(rj_cursor_write(secret, board, cursor).text, text) == 0;
}
