/* A name is shown as it was written, in normal form C, and compared by two keys that are made with
 * the look-alike tables of Unicode's UTS #39.
 *
 * The skeleton folds case first, so "Bill" and "BILL" meet. The shape looks at the letters as they
 * were written, so "Bill" and "BiII" (with capital i) meet. One key cannot do both: it would have
 * to join i with l, and by way of Greek capitals n with v. ICU's tables are first touched here, so
 * a server that has seen no name does not hold them. */
#include "server/players/names.h"

#include <inttypes.h>
#include <pthread.h>
#include <sodium.h>
#include <string.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>
#include <unicode/uspoof.h>
#include <unicode/ustring.h>

enum {
    MOST_GIVEN = 4 * RJ_MAX_NAME_BYTES, /* before it is trimmed and composed */
    ROOM = 18 * RJ_MAX_NAME_BYTES / 2,  /* one character of three bytes unfolds to 18 */
    JOINER = 0x200d,
    NON_JOINER = 0x200c
};

typedef struct {
    UChar units[ROOM];
    int32_t length;
} text16;

/* ICU's own failures stick, in a UErrorCode, so each step runs straight after the last. */
static const USpoofChecker *look_alikes(UErrorCode *code)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static USpoofChecker *checker;
    pthread_mutex_lock(&lock);
    if (!checker)
        checker = uspoof_open(code);
    const USpoofChecker *opened = checker;
    pthread_mutex_unlock(&lock);
    return opened;
}

static void normalise(const UNormalizer2 *form, const text16 *from, text16 *to, UErrorCode *code)
{
    to->length = unorm2_normalize(form, from->units, from->length, to->units, ROOM, code);
}

static void flatten(const text16 *from, text16 *to, UErrorCode *code)
{
    const USpoofChecker *checker = look_alikes(code);
    to->length = uspoof_getSkeleton(checker, 0, from->units, from->length, to->units, ROOM, code);
}

/* The braille blank is a symbol, but shows as a space. */
static bool is_blank(UChar unit)
{
    return u_charType(unit) == U_SPACE_SEPARATOR || unit == 0x2800;
}

/* Drops blanks at both ends, and with `squeeze` makes each run of them one space. */
static void trim(text16 *text, bool squeeze)
{
    int32_t kept = 0;
    for (int32_t i = 0; i < text->length; i++) {
        bool blank = is_blank(text->units[i]);
        if (!blank || (kept > 0 && !(squeeze && text->units[kept - 1] == ' ')))
            text->units[kept++] = blank && squeeze ? ' ' : text->units[i];
    }
    while (kept > 0 && is_blank(text->units[kept - 1]))
        kept--;
    text->length = kept;
}

/* Of the formatting characters, Persian, Indic scripts and emoji need joiners, and flags tags. */
static bool is_allowed(UChar32 character)
{
    if (character == JOINER || character == NON_JOINER ||
        (character >= 0xe0020 && character <= 0xe007f))
        return true;
    uint32_t refused = U_GC_CC_MASK | U_GC_CF_MASK | U_GC_ZL_MASK | U_GC_ZP_MASK;
    return !(U_GET_GC_MASK(character) & refused) && !U_IS_UNICODE_NONCHAR(character);
}

static rj_status check_characters(const text16 *name, int64_t max_name, rj_error *error)
{
    int64_t count = 0;
    bool visible = false;
    for (int32_t at = 0; at < name->length; count++) {
        UChar32 character = name->units[at++];
        if (U16_IS_LEAD(name->units[at - 1]))
            character = U16_GET_SUPPLEMENTARY(character, name->units[at++]);
        if (!is_allowed(character))
            return rj_fail(error, RJ_INVALID_REQUEST,
                           "character %" PRId64 " (U+%04X) is a control or formatting character",
                           count + 1, (unsigned)character);
        visible |= !(U_GET_GC_MASK(character) & (U_GC_M_MASK | U_GC_Z_MASK)) &&
                   character != 0x2800 &&
                   !u_hasBinaryProperty(character, UCHAR_DEFAULT_IGNORABLE_CODE_POINT);
    }
    if (!visible)
        return rj_fail(error, RJ_INVALID_REQUEST, "must have a visible character");
    if (count > max_name)
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "has %" PRId64 " characters; the most is %" PRId64, count, max_name);
    return RJ_OK;
}

/* A key that is too long for its place is replaced by its hash. */
static void make_key(const text16 *name, char key[RJ_MAX_SKELETON_BYTES + 1], UErrorCode *code)
{
    text16 folded, flat;
    char bytes[3 * ROOM];
    int32_t size = 0;
    normalise(unorm2_getNFKCCasefoldInstance(code), name, &folded, code);
    flatten(&folded, &flat, code);
    if (U_FAILURE(*code))
        return;
    trim(&flat, true);
    u_strToUTF8(bytes, sizeof bytes, &size, flat.units, flat.length, code);
    if (U_SUCCESS(*code) && size <= RJ_MAX_SKELETON_BYTES) {
        memcpy(key, bytes, (size_t)size + 1);
    } else if (U_SUCCESS(*code)) {
        uint8_t hash[crypto_hash_sha256_BYTES];
        crypto_hash_sha256(hash, (const uint8_t *)bytes, (uint32_t)size);
        sodium_bin2hex(key, RJ_MAX_SKELETON_BYTES + 1, hash, sizeof hash);
    }
}

static void make_keys(const text16 *name, rj_player *player, UErrorCode *code)
{
    text16 plain, flat;
    make_key(name, player->skeleton, code);
    normalise(unorm2_getNFKCInstance(code), name, &plain, code);
    flatten(&plain, &flat, code);
    make_key(&flat, player->shape, code);
}

static rj_status explain(UErrorCode code, rj_error *error)
{
    if (U_SUCCESS(code))
        return RJ_OK;
    if (code == U_INVALID_CHAR_FOUND)
        return rj_fail(error, RJ_INVALID_REQUEST, "is not UTF-8");
    if (code == U_BUFFER_OVERFLOW_ERROR)
        return rj_fail(error, RJ_INVALID_REQUEST, "is too long");
    if (code == U_MEMORY_ALLOCATION_ERROR)
        return rj_fail_memory(error);
    return rj_fail(error, RJ_INTERNAL, "ICU failed with %s", u_errorName(code));
}

rj_status rj_name_read(const char *text, const char *field, int64_t max_name, rj_player *player,
                       rj_error *error)
{
    text16 given, name;
    int32_t size = 0;
    UErrorCode code = U_ZERO_ERROR;
    given.length = 0;
    u_strFromUTF8(given.units, MOST_GIVEN, &given.length, text, -1, &code);
    normalise(unorm2_getNFCInstance(&code), &given, &name, &code);
    rj_status status = explain(code, error);
    if (status == RJ_OK) {
        trim(&name, false);
        status = check_characters(&name, max_name, error);
    }
    if (status == RJ_OK) {
        u_strToUTF8(player->name, RJ_MAX_NAME_BYTES, &size, name.units, name.length, &code);
        player->name[U_SUCCESS(code) ? size : 0] = '\0';
        make_keys(&name, player, &code);
        status = explain(code, error);
    }
    if (status != RJ_OK)
        rj_error_at(error, "%s", field);
    return status;
}
