/* Writes JSON straight into a buffer, which is some twenty times faster than building a tree.
 * `key` is the member's name inside an object and NULL elsewhere. Commas place themselves. */
#ifndef RJ_JSON_WRITER_H
#define RJ_JSON_WRITER_H

#include "common/base/buffer.h"

void rj_json_object(rj_buffer *out, const char *key);
void rj_json_end_object(rj_buffer *out);
void rj_json_array(rj_buffer *out, const char *key);
void rj_json_end_array(rj_buffer *out);

/* NULL is written as null, and bytes that are not UTF-8 as U+FFFD. */
void rj_json_text(rj_buffer *out, const char *key, const char *text);
void rj_json_sized_text(rj_buffer *out, const char *key, const char *text, size_t size);
void rj_json_int(rj_buffer *out, const char *key, int64_t number);
void rj_json_real(rj_buffer *out, const char *key, double number);
void rj_json_bool(rj_buffer *out, const char *key, bool value);
/* Milliseconds since 1970, as RFC 3339. */
void rj_json_time(rj_buffer *out, const char *key, int64_t time);
/* `json` is JSON text that this program wrote. */
void rj_json_raw(rj_buffer *out, const char *key, const char *json);

#endif
