/* Random text that proves who has it. It is shown once, and only its hash is stored. */
#ifndef RJ_SECRETS_H
#define RJ_SECRETS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char text[48];
} rj_token;

typedef struct {
    uint8_t bytes[32];
} rj_token_hash;

/* 256 random bits. `prefix` has up to four letters, by which a scanner for leaks can know it. */
rj_token rj_token_make(const char *prefix);
rj_token_hash rj_token_digest(const char *token);

/* For a person to type: groups of four characters, with five random bits in each character. */
rj_token rj_code_make(size_t groups);
/* A code as it was typed, in capitals and with no dash or space. O, I and L become the digits that
 * they look like. */
rj_token rj_code_characters(const char *code);
rj_token_hash rj_code_digest(const char *code);

#endif
