#include "server/base/secrets.h"

#include "common/base/buffer.h"

#include <assert.h>
#include <sodium.h>
#include <string.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

rj_token rj_token_make(const char *prefix)
{
    rj_token token = {""};
    uint8_t random[32];
    size_t length = strlen(prefix);
    assert(length <= 4);
    rj_text_copy(token.text, sizeof token.text, prefix);
    randombytes_buf(random, sizeof random);
    sodium_bin2base64(token.text + length, sizeof token.text - length, random, sizeof random,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    return token;
}

/* Nobody chose these secrets, so a fast hash is as safe as a slow one. */
rj_token_hash rj_token_digest(const char *token)
{
    rj_token_hash hash;
    crypto_hash_sha256(hash.bytes, (const uint8_t *)token, strlen(token));
    return hash;
}

rj_token rj_code_make(size_t groups)
{
    static const char alphabet[] = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
    rj_token code = {""};
    assert(groups > 0 && 5 * groups <= sizeof code.text);
    for (size_t at = 0; at < 5 * groups - 1; at++)
        code.text[at] = (char)(at % 5 == 4 ? '-' : alphabet[randombytes_uniform(32)]);
    return code;
}

/* Only letters and digits count, since editors and chat programs change dashes and spaces. ICU also
 * knows the full-width ones, which an East Asian keyboard types. */
rj_token rj_code_characters(const char *code)
{
    static const char digits[] = "0123456789ABCDEFGH1JK1MN0PQRSTUVWXYZ";
    rj_token plain = {""};
    size_t size = strlen(code);
    for (size_t at = 0, length = 0; at < size && length < sizeof plain.text - 1;) {
        UChar32 character;
        U8_NEXT((const uint8_t *)code, at, size, character); /* NOLINT: ICU's macro */
        int32_t value = character < 0 ? -1 : u_digit(character, sizeof digits - 1);
        if (value >= 0)
            plain.text[length++] = digits[value];
    }
    return plain;
}

rj_token_hash rj_code_digest(const char *code)
{
    return rj_token_digest(rj_code_characters(code).text);
}
