/* libmicrohttpd has a reader of forms, but it trusts the Content-Type and needs a connection. */
#include "server/formats/form.h"

#include <string.h>
#include <strings.h>

enum {
    MAX_BOUNDARY = 200 /* RFC 2046 allows 70 */
};

typedef struct {
    const char *data;
    size_t size;
} span;

static int hex_value(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    int letter = digit | 0x20;
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

size_t rj_percent_decode(const char *from, size_t size, bool plus_is_space, char *to)
{
    size_t length = 0;
    for (size_t at = 0; at < size; at++) {
        char byte = from[at];
        if (byte == '+' && plus_is_space) {
            byte = ' ';
        } else if (byte == '%' && size - at > 2 && hex_value(from[at + 1]) >= 0 &&
                   hex_value(from[at + 2]) >= 0) {
            byte = (char)(hex_value(from[at + 1]) * 16 + hex_value(from[at + 2]));
            at += 2;
        }
        to[length++] = byte;
    }
    return length;
}

static span skip(span text, size_t count)
{
    return (span){text.data + count, text.size - count};
}

static bool is_one_of(char byte, const char *set)
{
    return byte != '\0' && strchr(set, byte);
}

static span trim(span text, const char *set)
{
    while (text.size > 0 && is_one_of(text.data[0], set))
        text = skip(text, 1);
    while (text.size > 0 && is_one_of(text.data[text.size - 1], set))
        text.size--;
    return text;
}

/* Takes what comes before the next `separator`, or all that is left. */
static span cut(span *rest, char separator)
{
    const char *end = memchr(rest->data, separator, rest->size);
    span first = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
    *rest = skip(*rest, first.size + (end != NULL));
    return first;
}

static bool is_word(span text, const char *word)
{
    return text.size == strlen(word) && strncasecmp(text.data, word, text.size) == 0;
}

/* The fields point into the text, so it is allocated once: nothing grows as it is decoded. */
static rj_status make_room(rj_form *form, size_t size, rj_error *error)
{
    rj_buffer_reserve(&form->text, size + 2 * RJ_MAX_FORM_FIELDS);
    return rj_buffer_status(&form->text, error);
}

static const char *keep(rj_form *form, span text, bool encoded, size_t *size)
{
    char *to = form->text.data + form->text.size;
    *size = text.size;
    if (encoded)
        *size = rj_percent_decode(text.data, text.size, true, to);
    else
        memcpy(to, text.data, text.size);
    to[*size] = '\0';
    rj_buffer_commit(&form->text, *size + 1);
    return to;
}

static rj_status add_field(rj_form *form, span key, span value, bool encoded, rj_error *error)
{
    if (form->count == RJ_MAX_FORM_FIELDS)
        return rj_fail(error, RJ_INVALID_REQUEST, "there are more than %d fields",
                       RJ_MAX_FORM_FIELDS);
    rj_form_field *field = &form->fields[form->count++];
    field->key = keep(form, key, encoded, &field->key_size);
    field->value = keep(form, value, encoded, &field->value_size);
    field->is_file = false;
    return RJ_OK;
}

rj_status rj_form_read_query(const char *data, size_t size, rj_form *form, rj_error *error)
{
    rj_status status = make_room(form, size, error);
    for (span rest = {data, size}; status == RJ_OK && rest.size > 0;) {
        span value = cut(&rest, '&');
        if (value.size > 0) {
            span key = cut(&value, '=');
            status = add_field(form, key, value, true, error);
        }
    }
    return status;
}

/* A parameter of a header such as `form-data; name="a;b"`. Its data is NULL if there is none. */
static span find_parameter(span header, const char *name)
{
    cut(&header, ';');
    while (header.size > 0) {
        span key = trim(cut(&header, '='), " \t;"), value;
        header = trim(header, " \t\r");
        if (header.size > 0 && header.data[0] == '"') {
            header = skip(header, 1);
            value = cut(&header, '"');
        } else {
            value = trim(cut(&header, ';'), " \t");
        }
        if (is_word(key, name))
            return value;
    }
    return (span){NULL, 0};
}

/* Finds the first delimiter: a line break, two hyphens and the boundary. `rest` follows it. */
static size_t find_delimiter(span body, const char *content_type, char *delimiter, span *rest)
{
    if (body.size == 0)
        return 0;
    *rest = trim(body, "\r\n");
    span boundary = {NULL, 0};
    bool opens = rest->size > 2 && memcmp(rest->data, "--", 2) == 0;
    if (opens) {
        span line = skip(*rest, 2);
        boundary = trim(cut(&line, '\n'), " \t\r");
    } else if (content_type) {
        boundary = find_parameter((span){content_type, strlen(content_type)}, "boundary");
    }
    if (boundary.size == 0 || boundary.size > MAX_BOUNDARY)
        return 0;

    delimiter[0] = '\n';
    delimiter[1] = delimiter[2] = '-';
    memcpy(delimiter + 3, boundary.data, boundary.size);
    const char *first =
        memmem(rest->data, rest->size, delimiter + opens, boundary.size + 3 - opens);
    if (!first)
        return 0;
    *rest = skip(*rest, (size_t)(first - rest->data) + boundary.size + 3 - opens);
    return boundary.size + 3;
}

bool rj_form_is_multipart(const char *data, size_t size, const char *content_type)
{
    char delimiter[MAX_BOUNDARY + 3];
    span rest;
    return find_delimiter((span){data, size}, content_type, delimiter, &rest) > 0;
}

static rj_status read_part(span part, rj_form *form, rj_error *error)
{
    span name = {NULL, 0};
    bool is_file = false;
    cut(&part, '\n'); /* the rest of the boundary's line */
    for (span line; (line = trim(cut(&part, '\n'), "\r")).size > 0;)
        if (is_word(cut(&line, ':'), "content-disposition")) {
            name = find_parameter(line, "name");
            is_file = find_parameter(line, "filename").data != NULL;
        }
    if (!name.data)
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "part %zu of the form has no Content-Disposition with a name",
                       form->count + 1);

    part.size -= part.size > 0 && part.data[part.size - 1] == '\r';
    rj_status status = add_field(form, name, part, false, error);
    if (status == RJ_OK)
        form->fields[form->count - 1].is_file = is_file;
    return status;
}

rj_status rj_form_read_body(const char *data, size_t size, const char *content_type, rj_form *form,
                            rj_error *error)
{
    char delimiter[MAX_BOUNDARY + 3];
    span rest;
    size_t length = find_delimiter((span){data, size}, content_type, delimiter, &rest);
    if (length == 0)
        return rj_form_read_query(data, size, form, error);

    rj_status status = make_room(form, size, error);
    while (status == RJ_OK && rest.size > 0 && rest.data[0] != '-') {
        const char *end = memmem(rest.data, rest.size, delimiter, length);
        if (!end)
            return rj_fail(error, RJ_INVALID_REQUEST,
                           "part %zu of the form is cut short: no boundary follows it",
                           form->count + 1);
        span part = {rest.data, (size_t)(end - rest.data)};
        status = read_part(part, form, error);
        rest = skip(rest, part.size + length);
    }
    return status;
}

const rj_form_field *rj_form_find(const rj_form *form, const char *key)
{
    for (size_t i = 0; i < form->count; i++)
        if (form->fields[i].key_size == strlen(key) && strcmp(form->fields[i].key, key) == 0)
            return &form->fields[i];
    return NULL;
}

void rj_form_free(rj_form *form)
{
    rj_buffer_free(&form->text);
    form->count = 0;
}
