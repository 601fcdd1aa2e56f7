/* Decides what an HTTP body is from its bytes, since engines label theirs at random. */
#include "server/formats/document.h"
#include "server/formats/form.h"

#include <string.h>
#include <unicode/utf8.h>

/* Only a replay gets this member, and a client that sends it changes nothing but its own upload. */
#define FORM_MARK "inputs came in a form"

bool rj_document_mark_form(json_t *document)
{
    return !rj_field(document, "inputs") ||
           json_object_set_new_nocheck(document, FORM_MARK, json_true()) == 0;
}

bool rj_document_is_form(const json_t *document)
{
    return json_is_true(json_object_get(document, FORM_MARK));
}

/* The offset of the first byte after a BOM and white space. */
static size_t skip_blanks(const char *data, size_t size)
{
    size_t at = size >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (at < size && (data[at] == ' ' || (data[at] >= '\t' && data[at] <= '\r')))
        at++;
    return at;
}

static bool is_text(const char *data, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)data;
    for (size_t at = 0; at < size;) {
        UChar32 character;
        U8_NEXT(bytes, at, size, character); /* NOLINT: ICU's macro */
        if (character <= 0)
            return false;
    }
    return true;
}

static rj_status refuse_repeat(const char *key, rj_error *error)
{
    return rj_fail(error, RJ_INVALID_REQUEST, "the field `%.100s` appears twice", key);
}

/* The members of the `replay` field stand beside the form's other fields. */
static rj_status add_replay(json_t *document, const rj_form_field *field, unsigned max_depth,
                            rj_error *error)
{
    json_t *replay, *value;
    rj_status status =
        rj_document_read_json(field->value, field->value_size, max_depth, &replay, error);
    if (status != RJ_OK) {
        rj_error_at(error, "the field `replay`");
        return status;
    }
    const char *key;
    json_object_foreach(replay, key, value)
    {
        if (status != RJ_OK || json_is_null(value))
            continue;
        if (json_object_get(document, key))
            status = refuse_repeat(key, error);
        else if (json_object_set_nocheck(document, key, value) != 0)
            status = rj_fail_memory(error);
    }
    json_decref(replay);
    return status;
}

static rj_status add_field(json_t *document, const rj_form_field *field, rj_error *error)
{
    const char *value = field->value;
    size_t size = field->value_size;
    bool is_inputs = strcmp(field->key, "inputs") == 0;
    if (field->is_file && size >= 3 && memcmp(value, "\xef\xbb\xbf", 3) == 0) {
        value += 3;
        size -= 3;
    }
    /* A form has no null: a field that is not in use is sent empty. */
    if (size == 0 && !is_inputs)
        return RJ_OK;
    if (!is_text(value, size)) {
        if (field->is_file && !is_inputs) /* a screenshot, say: an unknown field */
            return RJ_OK;
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "the field `%.100s` is not UTF-8 text, or holds a NUL", field->key);
    }
    if (json_object_set_new_nocheck(document, field->key, json_stringn_nocheck(value, size)) != 0)
        return rj_fail_memory(error);
    return RJ_OK;
}

static rj_status add_fields(json_t *document, const rj_form *form, unsigned max_depth,
                            rj_error *error)
{
    const rj_form_field *replay = rj_form_find(form, "replay"),
                        *inputs = rj_form_find(form, "inputs");
    rj_status status = RJ_OK;
    for (size_t i = 0; status == RJ_OK && i < form->count; i++) {
        const rj_form_field *field = &form->fields[i];
        if (!is_text(field->key, field->key_size))
            status = rj_fail(error, RJ_INVALID_REQUEST,
                             "the name of field %zu is not UTF-8 text, or holds a NUL", i + 1);
        else if (rj_form_find(form, field->key) != field)
            status = refuse_repeat(field->key, error);
        else if (field != replay)
            status = add_field(document, field, error);
    }
    if (status == RJ_OK && replay && replay->value_size > 0)
        status = add_replay(document, replay, max_depth, error);

    const rj_form_field *source = inputs ? inputs : replay;
    if (status == RJ_OK && source && !source->is_file && !rj_document_mark_form(document))
        return rj_fail_memory(error);
    return status;
}

static rj_status read_form(const char *data, size_t size, const char *content_type,
                           unsigned max_depth, json_t **document, rj_error *error)
{
    rj_form form = {0};
    rj_status status = rj_form_read_body(data, size, content_type, &form, error);
    if (status == RJ_OK) {
        *document = json_object();
        if (*document)
            status = add_fields(*document, &form, max_depth, error);
        else
            status = rj_fail_memory(error);
    }
    rj_form_free(&form);
    return status;
}

/* Does it open an object once decoded, with an escape among its first bytes? */
static bool is_percent_json(const char *data, size_t size)
{
    char start[64];
    size_t count = size < sizeof start ? size : sizeof start;
    size_t length = rj_percent_decode(data, count, true, start), at = skip_blanks(start, length);
    return at < length && start[at] == '{' && length < count && !memchr(data, '"', count);
}

static rj_status read_percent_json(const char *data, size_t size, unsigned max_depth,
                                   json_t **document, rj_error *error)
{
    /* An encoder that writes a space as %20 does not also write it as a plus. */
    bool plus_is_space = !memmem(data, size, "%20", 3);
    rj_buffer text = {0};
    char *to = rj_buffer_reserve(&text, size);
    if (!to)
        return rj_fail_memory(error);
    rj_status status = rj_document_read_json(to, rj_percent_decode(data, size, plus_is_space, to),
                                             max_depth, document, error);
    if (status == RJ_OK && plus_is_space && !rj_document_mark_form(*document))
        status = rj_fail_memory(error);
    rj_buffer_free(&text);
    return status;
}

static rj_status read_body(const char *data, size_t size, const char *content_type,
                           unsigned max_depth, json_t **document, rj_error *error)
{
    if (rj_document_is_utf16(data, size))
        return rj_document_read_json(data, size, max_depth, document, error);

    while (size > 0 && (data[size - 1] == '\0' || data[size - 1] == '\n' || data[size - 1] == '\r'))
        size--;
    size_t first = skip_blanks(data, size);
    if (first == size) {
        *document = json_object();
        return *document ? RJ_OK : rj_fail_memory(error);
    }

    const char *start = data + first;
    size_t left = size - first;
    if (is_percent_json(start, left))
        return read_percent_json(start, left, max_depth, document, error);
    if (*start == '{' || *start == '[' || *start == '"')
        return rj_document_read_json(data, size, max_depth, document, error);
    if (memchr(start, '=', left) || rj_form_is_multipart(start, left, content_type))
        return read_form(start, left, content_type, max_depth, document, error);
    return rj_fail(error, RJ_INVALID_REQUEST,
                   "byte %zu: the body is neither a JSON object nor a form", first + 1);
}

rj_status rj_document_read_body(const char *data, size_t size, const char *content_type,
                                unsigned max_depth, json_t **document, rj_error *error)
{
    *document = NULL;
    rj_status status = read_body(data, size, content_type, max_depth, document, error);
    if (status != RJ_OK) {
        json_decref(*document);
        *document = NULL;
    }
    return status;
}
