/* Splits a query, a urlencoded form or a multipart body into its fields. */
#ifndef RJ_FORM_H
#define RJ_FORM_H

#include "common/base/buffer.h"

/* Both are decoded and followed by a NUL, but are raw bytes: they may hold a NUL, or bad UTF-8. */
typedef struct {
    const char *key, *value;
    size_t key_size, value_size;
    bool is_file; /* a part with a file name */
} rj_form_field;

/* Fields in the order sent, repeated keys included. Start from a zeroed one. */
typedef struct {
    size_t count;
    rj_form_field fields[RJ_MAX_FORM_FIELDS];
    rj_buffer text; /* what the fields point into */
} rj_form;

/* Each fills an empty form. Errors are RJ_INVALID_REQUEST. Always call rj_form_free. */
rj_status rj_form_read_query(const char *data, size_t size, rj_form *form, rj_error *error);
/* Multipart or urlencoded, judging by the bytes. `content_type` may be NULL. */
rj_status rj_form_read_body(const char *data, size_t size, const char *content_type, rj_form *form,
                            rj_error *error);
void rj_form_free(rj_form *form);

bool rj_form_is_multipart(const char *data, size_t size, const char *content_type);
/* The first field of that name, or NULL. */
const rj_form_field *rj_form_find(const rj_form *form, const char *key);

/* Undoes %XX into `to`, which needs `size` bytes, and returns how many it wrote. A percent sign
 * before anything else stands for itself. */
size_t rj_percent_decode(const char *from, size_t size, bool plus_is_space, char *to);

#endif
