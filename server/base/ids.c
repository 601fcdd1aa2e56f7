#include "server/base/ids.h"

#include <endian.h>
#include <sodium.h>
#include <stdatomic.h>
#include <string.h>

/* A number is the millisecond, a count within it, and a tag that keeps nodes apart. A server that
 * is alone has random bits there instead, in case its clock is set back between two starts. 63 bits
 * last until the year 2248. */
enum {
    NO_TAG = -1,
    TIME_SHIFT = 20,
    HALF = RJ_ID_LENGTH / 2
};

static const char digits[] = "0123456789abcdefghjkmnpqrstvwxyz";
static _Atomic int64_t last, own_tag = NO_TAG;

int64_t rj_number_next(int64_t now)
{
    static _Thread_local uint64_t noise;
    if (noise == 0)
        randombytes_buf(&noise, sizeof noise);
    noise = noise * 6364136223846793005U + 1442695040888963407U;

    int64_t tag = atomic_load(&own_tag), before = atomic_load(&last), number;
    do {
        int64_t following = ((before >> RJ_TAG_BITS) + 1) << RJ_TAG_BITS;
        number = now << TIME_SHIFT > following ? now << TIME_SHIFT : following;
        number |= tag != NO_TAG ? tag : (int64_t)(noise >> (64 - RJ_TAG_BITS));
    } while (!atomic_compare_exchange_weak(&last, &before, number));
    return number;
}

void rj_number_seen(int64_t number)
{
    int64_t before = atomic_load(&last);
    while (before < number && !atomic_compare_exchange_weak(&last, &before, number))
        continue;
}

void rj_number_tag(int64_t tag)
{
    atomic_store(&own_tag, tag);
}

int64_t rj_number_time(int64_t number)
{
    return number >> TIME_SHIFT;
}

static uint64_t keyed_hash(const uint8_t *key, rj_id_kind kind, uint64_t value)
{
    uint8_t message[sizeof value + 1] = {[sizeof value] = (uint8_t)kind};
    uint64_t hash;
    value = htole64(value);
    memcpy(message, &value, sizeof value);
    crypto_shorthash_siphash24((uint8_t *)&hash, message, sizeof message, key);
    return le64toh(hash);
}

static uint64_t mask_of(const rj_secret *secret, rj_id_kind kind, uint64_t signature)
{
    return keyed_hash(secret->bytes + crypto_shorthash_KEYBYTES, kind, signature);
}

rj_id rj_id_write(const rj_secret *secret, rj_id_kind kind, int64_t number)
{
    uint64_t signature = keyed_hash(secret->bytes, kind, (uint64_t)number);
    uint64_t masked = (uint64_t)number ^ mask_of(secret, kind, signature);
    rj_id id = {0};
    for (int i = 0; i < HALF; i++) {
        id.text[i] = digits[signature >> 5 * i & 31];
        id.text[HALF + i] = digits[masked >> 5 * i & 31];
    }
    return id;
}

int64_t rj_id_read(const rj_secret *secret, rj_id_kind kind, const char *text)
{
    uint64_t halves[2] = {0};
    if (strlen(text) != RJ_ID_LENGTH || strspn(text, digits) != RJ_ID_LENGTH)
        return 0;
    for (int i = 0; i < RJ_ID_LENGTH; i++)
        halves[i / HALF] |= (uint64_t)(strchr(digits, text[i]) - digits) << 5 * (i % HALF);
    int64_t number = (int64_t)(halves[1] ^ mask_of(secret, kind, halves[0]));
    rj_id expected = rj_id_write(secret, kind, number);
    return sodium_memcmp(expected.text, text, RJ_ID_LENGTH) == 0 ? number : 0;
}
