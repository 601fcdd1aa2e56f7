/* Writes the fields of a Game Jolt reply in any of its four formats. */
#ifndef RJ_GAMEJOLT_ANSWER_H
#define RJ_GAMEJOLT_ANSWER_H

#include "common/base/buffer.h"

typedef enum {
    RJ_ANSWER_JSON,
    RJ_ANSWER_KEYPAIR,
    RJ_ANSWER_DUMP,
    RJ_ANSWER_XML
} rj_answer_format;

/* Start from one that is zeroed but for the format, and free `text`. */
typedef struct {
    rj_answer_format format;
    rj_buffer text;
} rj_answer;

bool rj_answer_find_format(const char *name, rj_answer_format *format);
const char *rj_answer_type(rj_answer_format format);

void rj_answer_text(rj_answer *answer, const char *key, const char *value);
/* As text, which is how the protocol sends nearly every number. */
void rj_answer_int(rj_answer *answer, const char *key, int64_t value);
void rj_answer_number(rj_answer *answer, const char *key, int64_t value);

/* A list holds items, and an item fields. */
void rj_answer_list(rj_answer *answer, const char *name);
void rj_answer_end_list(rj_answer *answer, const char *name);
void rj_answer_item(rj_answer *answer, const char *name);
void rj_answer_end_item(rj_answer *answer, const char *name);

/* Writes how one call went: `success`, after a failure `message`, and then `fields`. */
void rj_answer_outcome(rj_answer *answer, rj_status status, const rj_error *error,
                       const rj_answer *fields);
/* As that, inside what begins and ends a whole reply. */
void rj_answer_whole(rj_answer *answer, rj_status status, const rj_error *error,
                     const rj_answer *fields);

#endif
