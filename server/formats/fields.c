/* Reads the members of a document, however an engine or a form has spelt them. */
#include "server/formats/document.h"
#include "server/formats/quirks.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

typedef enum {
    WHOLE,
    HUGE_NUMBER, /* whole, but not exact in 64 bits */
    FRACTION,
    NOT_A_NUMBER
} number_kind;

const char *rj_value_kind(const json_t *json)
{
    static const char *const kinds[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "text",
        [JSON_INTEGER] = "a number", [JSON_REAL] = "a number",  [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null",
    };
    return json ? kinds[json_typeof(json)] : "nothing";
}

json_t *rj_field(const json_t *object, const char *key)
{
    json_t *member = json_object_get(object, key);
    return json_is_null(member) ? NULL : member;
}

typedef struct {
    char text[32];
} real_text;

/* In the fewest digits that give it back: %g would show 2.9999999999999996 as 3. */
static real_text format_real(double real)
{
    real_text shown;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(shown.text, sizeof shown.text, "%.*g", digits, real);
        if (strtod(shown.text, NULL) == real)
            break;
    }
    return shown;
}

/* strtod alone would also take hex, "inf" and "nan". */
static bool read_decimal(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && end[strspn(end, " ")] == '\0' && !text[strspn(text, DIGITS "+-.eE ")];
}

static number_kind real_to_int(double real, int64_t *value)
{
    if (real != trunc(real))
        return FRACTION;
    if (fabs(real) > (double)RJ_MAX_SAFE_INTEGER)
        return HUGE_NUMBER;
    *value = (int64_t)real;
    return WHOLE;
}

static number_kind read_number(const json_t *json, int64_t *value)
{
    if (json_is_integer(json)) {
        *value = json_integer_value(json);
        return WHOLE;
    }
    if (json_is_real(json))
        return real_to_int(json_real_value(json), value);
    const char *text = json_string_value(json);
    double real;
    if (text && rj_quirks_read_int64(text, value))
        return WHOLE;
    if (!text || !read_decimal(text, &real))
        return NOT_A_NUMBER;
    if (strpbrk(text, "eE"))
        return real_to_int(real, value);

    const char *point = strchr(text, '.');
    if (point && point[1 + strspn(point + 1, "0 ")] != '\0')
        return FRACTION;
    errno = 0;
    *value = strtoll(text, NULL, 10);
    return errno == ERANGE ? HUGE_NUMBER : WHOLE;
}

static rj_status refuse(const json_t *json, const char *name, const char *expected, rj_error *error)
{
    char found[64];
    if (json_is_string(json))
        snprintf(found, sizeof found, "\"%.40s%s\"", json_string_value(json),
                 json_string_length(json) > 40 ? "..." : "");
    else if (json_is_integer(json))
        snprintf(found, sizeof found, "%" PRId64, (int64_t)json_integer_value(json));
    else if (json_is_real(json))
        snprintf(found, sizeof found, "%s", format_real(json_real_value(json)).text);
    else
        snprintf(found, sizeof found, "%s", rj_value_kind(json));
    return rj_fail(error, RJ_INVALID_REQUEST, "`%s` must be %s, not %s", name, expected, found);
}

rj_status rj_value_int(const json_t *json, const char *name, int64_t min, int64_t max,
                       int64_t *value, rj_error *error)
{
    int64_t number = 0;
    number_kind kind = read_number(json, &number);
    if (kind == WHOLE && number >= min && number <= max) {
        *value = number;
        return RJ_OK;
    }
    char expected[80] = "a whole number";
    double real = json_real_value(json);
    if (kind == HUGE_NUMBER && json_is_real(json) && real > (double)min && real < (double)max)
        snprintf(expected, sizeof expected, "written with no point or exponent, to be exact");
    else if (kind == WHOLE || kind == HUGE_NUMBER)
        snprintf(expected, sizeof expected, "from %" PRId64 " to %" PRId64, min, max);
    return refuse(json, name, expected, error);
}

rj_status rj_field_int(const json_t *object, const char *key, int64_t min, int64_t max,
                       int64_t *value, rj_error *error)
{
    const json_t *json = rj_field(object, key);
    return json ? rj_value_int(json, key, min, max, value, error) : RJ_OK;
}

rj_status rj_field_real(const json_t *object, const char *key, double min, double max,
                        double *value, rj_error *error)
{
    const json_t *json = rj_field(object, key);
    if (!json)
        return RJ_OK;
    double real = json_number_value(json);
    bool known = json_is_number(json) ||
                 (json_is_string(json) && read_decimal(json_string_value(json), &real));
    if (known && real >= min && real <= max) {
        *value = real;
        return RJ_OK;
    }
    char expected[96];
    snprintf(expected, sizeof expected, "a number from %s to %s", format_real(min).text,
             format_real(max).text);
    return refuse(json, key, expected, error);
}

rj_status rj_field_bool(const json_t *object, const char *key, bool *value, rj_error *error)
{
    const json_t *json = rj_field(object, key);
    if (!json)
        return RJ_OK;
    const char *text = json_is_string(json) ? json_string_value(json) : "";
    int64_t number = -1;
    bool whole = read_number(json, &number) == WHOLE;
    if (json_is_true(json) || strcasecmp(text, "true") == 0 || (whole && number == 1))
        *value = true;
    else if (json_is_false(json) || strcasecmp(text, "false") == 0 || (whole && number == 0))
        *value = false;
    else
        return refuse(json, key, "true or false", error);
    return RJ_OK;
}

rj_status rj_value_text(const json_t *json, const char *name, char *text, size_t capacity,
                        rj_error *error)
{
    char digits[24];
    const char *found = json_string_value(json);
    size_t length = json_string_length(json);
    int64_t number = 0;
    if (found ? rj_quirks_read_int64(found, &number) : read_number(json, &number) == WHOLE) {
        length = (size_t)snprintf(digits, sizeof digits, "%" PRId64, number);
        found = digits;
    }
    if (!found)
        return refuse(json, name, json_is_real(json) ? "text in quotes, or a whole number" : "text",
                      error);
    if (strlen(found) != length)
        return rj_fail(error, RJ_INVALID_REQUEST, "`%s` holds a NUL", name);
    if (length >= capacity)
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "`%s` is too long: %zu bytes, and the most is %zu", name, length,
                       capacity - 1);
    memcpy(text, found, length + 1);
    return RJ_OK;
}

rj_status rj_field_text(const json_t *object, const char *key, char *text, size_t capacity,
                        rj_error *error)
{
    const json_t *json = rj_field(object, key);
    return json ? rj_value_text(json, key, text, capacity, error) : RJ_OK;
}

rj_status rj_field_choice(const json_t *object, const char *key, const char *const *words,
                          size_t count, int *index, rj_error *error)
{
    const json_t *json = rj_field(object, key);
    if (!json)
        return RJ_OK;
    for (size_t i = 0; json_is_string(json) && i < count; i++)
        if (strcasecmp(json_string_value(json), words[i]) == 0) {
            *index = (int)i;
            return RJ_OK;
        }

    char expected[RJ_MAX_DETAIL / 2] = "";
    for (size_t i = 0, length = 0; i < count && length < sizeof expected; i++) {
        const char *before = i == 0 ? "" : i + 1 < count ? ", " : " or ";
        length +=
            (size_t)snprintf(expected + length, sizeof expected - length, "%s%s", before, words[i]);
    }
    return refuse(json, key, expected, error);
}

rj_status rj_field_nested(const json_t *object, const char *key, json_type type, json_t **value,
                          rj_error *error)
{
    json_t *json = rj_field(object, key), *parsed = NULL;
    *value = NULL;
    if (json_is_string(json)) {
        size_t size = json_string_length(json);
        rj_status status = size == 0 ? RJ_OK
                                     : rj_document_read_value(json_string_value(json), size,
                                                              RJ_MAX_META_DEPTH, &parsed, error);
        if (status != RJ_OK) {
            rj_error_at(error, "`%s` is text, so it must hold JSON", key);
            return status;
        }
        json = parsed;
    }

    /* Lua has one kind of table, and writes an empty one as either. */
    bool empty = (json_is_object(json) || json_is_array(json)) &&
                 json_object_size(json) + json_array_size(json) == 0;
    rj_status status = RJ_OK;
    if (json && json_typeof(json) == type)
        *value = json_incref(json);
    else if (json && !empty && !json_is_null(json))
        status = refuse(json, key, type == JSON_OBJECT ? "an object" : "an array", error);
    json_decref(parsed);
    return status;
}
