/* Turns what engines and people send into a JSON object, judging by the bytes and not the label. */
#ifndef RJ_DOCUMENT_H
#define RJ_DOCUMENT_H

#include "server/formats/form.h"

#include <jansson.h>

/* JSON as people save it: in what rj_text_decode reads, with CRLF, a NUL at the end or strings
 * wrapped over lines. A key that appears twice is an error. Errors are RJ_INVALID_REQUEST. */
rj_status rj_document_read_json(const char *data, size_t size, unsigned max_depth,
                                json_t **document, rj_error *error);
/* The same for a value of any kind; rj_document_read_json takes only an object. */
rj_status rj_document_read_value(const char *data, size_t size, unsigned max_depth, json_t **value,
                                 rj_error *error);

/* An HTTP body: that, percent-encoded JSON, or a urlencoded form. An empty body is {}. */
rj_status rj_document_read_body(const char *data, size_t size, unsigned max_depth,
                                json_t **document, rj_error *error);
/* A form's fields become strings, and a file named `file` becomes base64. */
rj_status rj_document_read_form(const rj_form *form, unsigned max_depth, json_t **document,
                                rj_error *error);

/* The readers below take a member of `object`. One that is absent or null leaves the result as
 * it was. Errors are RJ_INVALID_REQUEST and name the field. */

/* NULL for a member that is absent or null. */
json_t *rj_field(const json_t *object, const char *key);
/* 12, 12.0, "12" and GameMaker's "@i64@c$i64$" are whole numbers. */
rj_status rj_field_int(const json_t *object, const char *key, int64_t min, int64_t max,
                       int64_t *value, rj_error *error);
rj_status rj_field_real(const json_t *object, const char *key, double min, double max,
                        double *value, rj_error *error);
/* true, 1, 1.0 and "true". */
rj_status rj_field_bool(const json_t *object, const char *key, bool *value, rj_error *error);
/* Text with no NUL that fits `capacity` with one. A whole number is read as its text. */
rj_status rj_field_text(const json_t *object, const char *key, char *text, size_t capacity,
                        rj_error *error);
/* One of `count` words, in any case of letters; gives its index. */
rj_status rj_field_choice(const json_t *object, const char *key, const char *const *words,
                          size_t count, int *index, rj_error *error);
/* An object or an array, as `type` says, or JSON text that holds one. Gives a new reference, or
 * NULL where there is none. */
rj_status rj_field_nested(const json_t *object, const char *key, json_type type, json_t **value,
                          rj_error *error);
/* As rj_field_int and rj_field_text, of a value in hand. `name` is for the error. */
rj_status rj_value_int(const json_t *json, const char *name, int64_t min, int64_t max,
                       int64_t *value, rj_error *error);
rj_status rj_value_text(const json_t *json, const char *name, char *text, size_t capacity,
                        rj_error *error);
/* "an array", "text" and so on, for an error. */
const char *rj_value_kind(const json_t *json);

#endif
