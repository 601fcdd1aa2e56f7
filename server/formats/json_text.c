/* JSON as people save it. jansson does the parsing; one pass before it does what jansson cannot:
 *
 *   - holds the text to the limits on depth and on values, before any memory is spent on a tree;
 *   - escapes the line breaks in a string that an editor has wrapped;
 *   - quotes a whole number too large for 64 signed bits, such as a hash, so that it stays whole;
 *   - lifts out the one long string that an upload mostly consists of. jansson reads a string a
 *     byte at a time, which for a long run would take a third as long as playing it. */
#include "server/formats/document.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

#define INPUTS_KEY "\"inputs\""

typedef struct {
    const char *text;
    size_t size, next;
    size_t copied; /* the text before this is in `tidy` */
    rj_buffer tidy;
    bool may_lift;
    const char *lifted; /* the value of `inputs`, or NULL */
    size_t lifted_size;
} scanner;

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* Puts `with` in place of `count` bytes at `at`. */
static void replace(scanner *scan, size_t at, size_t count, const char *with)
{
    rj_buffer_add(&scan->tidy, scan->text + scan->copied, at - scan->copied);
    rj_buffer_add_text(&scan->tidy, with);
    scan->copied = at + count;
}

/* Is it printable ASCII with no escapes, and so its own value? Eight bytes at a time. */
static bool is_plain(const char *text, size_t size)
{
    const uint64_t ones = UINT64_MAX / 255;
    uint64_t high = 0;
    size_t at = 0;
    for (uint64_t word; size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        high |= word | (word - ones * ' ');
    }
    for (; at < size; at++)
        high |= (uint8_t)text[at] | (uint8_t)(text[at] - ' ');
    return (high & ones * 0x80) == 0 && !memchr(text, '\\', size);
}

/* At a key of the outer object: if it is `inputs` with a plain string, leaves "" in its place. */
static bool lift_inputs(scanner *scan)
{
    const char *text = scan->text;
    size_t at = scan->next + strlen(INPUTS_KEY), colons = 0;
    if (!scan->may_lift || at > scan->size ||
        memcmp(text + scan->next, INPUTS_KEY, strlen(INPUTS_KEY)) != 0)
        return false;
    for (; at < scan->size && (is_blank(text[at]) || text[at] == ':'); at++)
        colons += text[at] == ':';
    if (colons != 1 || at == scan->size || text[at++] != '"')
        return false;

    scan->may_lift = false;
    const char *end = memchr(text + at, '"', scan->size - at);
    if (!end || !is_plain(text + at, (size_t)(end - text) - at))
        return false;
    scan->lifted = text + at;
    scan->lifted_size = (size_t)(end - scan->lifted);
    replace(scan, at, scan->lifted_size, "");
    scan->next = at + scan->lifted_size + 1;
    return true;
}

static void scan_string(scanner *scan)
{
    size_t at = scan->next + 1, lines = 0;
    for (; at < scan->size && scan->text[at] != '"'; at++) {
        char byte = scan->text[at];
        if (byte == '\\')
            at++;
        else if (byte != ' ' && is_blank(byte))
            replace(scan, at, 1, byte == '\n' ? "\\n" : byte == '\r' ? "\\r" : "\\t");
        lines += byte == '\n';
    }
    scan->next = at < scan->size ? at + 1 : scan->size;
    /* The lines go back in after the string, so that a later error has the right line number. */
    for (; at < scan->size && lines > 0; lines--)
        replace(scan, scan->next, 0, "\n");
}

static void scan_number(scanner *scan)
{
    size_t first = scan->next;
    bool whole = true;
    for (scan->next++; scan->next < scan->size; scan->next++) {
        char byte = scan->text[scan->next];
        if (!is_digit(byte) && (byte == '\0' || !strchr("+-.eE", byte)))
            break;
        whole = whole && is_digit(byte);
    }

    char digits[24] = {0};
    size_t length = scan->next - first;
    if (!whole || length < 19)
        return;
    memcpy(digits, scan->text + first, length < sizeof digits ? length : sizeof digits - 1);
    errno = 0;
    if (strtoll(digits, NULL, 10) != 0 && errno == ERANGE) {
        replace(scan, first, 0, "\"");
        replace(scan, scan->next, 0, "\"");
    }
}

static rj_status scan_text(scanner *scan, unsigned max_depth, rj_error *error)
{
    size_t depth = 0, containers = 0, commas = 0;
    while (scan->next < scan->size) {
        char byte = scan->text[scan->next];
        if (byte == '"') {
            if (depth != 1 || !lift_inputs(scan))
                scan_string(scan);
            continue;
        }
        if (byte == '-' || is_digit(byte)) {
            scan_number(scan);
            continue;
        }

        scan->next++;
        bool opens = byte == '{' || byte == '[';
        depth += opens;
        depth -= depth > 0 && (byte == '}' || byte == ']');
        containers += opens;
        commas += byte == ',';
        if (depth > max_depth)
            return rj_fail(error, RJ_INVALID_REQUEST,
                           "byte %zu: the JSON is nested more than %u deep", scan->next, max_depth);
        if (containers > RJ_MAX_JSON_CONTAINERS || commas >= RJ_MAX_JSON_VALUES)
            return rj_fail(error, RJ_INVALID_REQUEST,
                           "byte %zu: the JSON has more than %d values, or %d objects and arrays",
                           scan->next, RJ_MAX_JSON_VALUES, RJ_MAX_JSON_CONTAINERS);
    }
    if (scan->copied > 0)
        replace(scan, scan->size, 0, "");
    return rj_buffer_status(&scan->tidy, error);
}

/* jansson quotes only short tokens, so a repeated key is found from where it stopped. */
static rj_status refuse_repeat(const char *text, const json_error_t *cause, rj_error *error)
{
    size_t end = cause->position > 0 ? (size_t)cause->position - 1 : 0, start = end;
    while (start > 0 && (text[start - 1] != '"' || (start > 1 && text[start - 2] == '\\')))
        start--;
    return rj_fail(error, RJ_INVALID_REQUEST, "line %d, column %d: the key `%.*s` appears twice",
                   cause->line, cause->column, (int)(end - start < 100 ? end - start : 100),
                   text + start);
}

static rj_status refuse(const char *text, const json_error_t *cause, rj_error *error)
{
    const char *reason = cause->text;
    if (!reason[0]) /* jansson says nothing of most allocations that fail */
        return rj_fail_memory(error);
    switch (json_error_code(cause)) {
    case json_error_out_of_memory:
        return rj_fail_memory(error);
    case json_error_duplicate_key:
        return refuse_repeat(text, cause, error);
    case json_error_null_character:
    case json_error_null_byte_in_key:
        reason = "a string holds a NUL (\\u0000)";
        break;
    case json_error_invalid_utf8:
        reason = "the text is not UTF-8";
        break;
    default:
        break;
    }
    return rj_fail(error, RJ_INVALID_REQUEST, "bad JSON at line %d, column %d: %s", cause->line,
                   cause->column, reason);
}

static rj_status parse(scanner *scan, unsigned max_depth, json_t **json, rj_error *error)
{
    rj_status status = scan_text(scan, max_depth, error);
    if (status == RJ_OK) {
        const char *text = scan->copied > 0 ? scan->tidy.data : scan->text;
        json_error_t cause;
        errno = 0;
        *json = json_loadb(text, scan->copied > 0 ? scan->tidy.size : scan->size,
                           JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &cause);
        if (!*json && errno == ENOMEM)
            status = rj_fail_memory(error);
        else if (!*json)
            status = refuse(text, &cause, error);
    }
    if (status == RJ_OK && scan->lifted &&
        json_string_setn_nocheck(json_object_get(*json, "inputs"), scan->lifted,
                                 scan->lifted_size) != 0) {
        json_decref(*json);
        *json = NULL;
        status = rj_fail_memory(error);
    }
    rj_buffer_free(&scan->tidy);
    return status;
}

static rj_status read_utf8(const char *text, size_t size, unsigned max_depth, json_t **json,
                           rj_error *error)
{
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) {
        text += 3;
        size -= 3;
    }
    while (size > 0 && (text[size - 1] == '\0' || is_blank(text[size - 1])))
        size--;
    if (size == 0)
        return rj_fail(error, RJ_INVALID_REQUEST, "expected JSON, but the text is empty");

    scanner scan = {.text = text, .size = size, .may_lift = true};
    rj_status status = parse(&scan, max_depth, json, error);
    if (status == RJ_INVALID_REQUEST && scan.lifted) /* again, to get the column right */
        status = parse(&(scanner){.text = text, .size = size}, max_depth, json, error);
    return status;
}

/* With no BOM, UTF-16 shows in the zero beside the first character, which in JSON is ASCII. */
bool rj_document_is_utf16(const char *data, size_t size)
{
    return size >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0 ||
                         (size >= 4 && !data[0] != !data[1] && !data[2] != !data[3]));
}

static uint32_t read_unit(const uint8_t *data, size_t high)
{
    return (uint32_t)data[high] << 8 | data[1 - high];
}

static rj_status convert_utf16(const uint8_t *data, size_t size, rj_buffer *text, rj_error *error)
{
    size_t high = data[0] == 0xfe || data[0] == 0 ? 0 : 1, length = 0;
    uint8_t *to = (uint8_t *)rj_buffer_reserve(text, size / 2 * 3);
    if (!to)
        return rj_fail_memory(error);

    for (size_t at = 0; size - at >= 2; at += 2) {
        uint32_t character = read_unit(data + at, high);
        if (U16_IS_SURROGATE(character)) {
            uint32_t trail = size - at < 4 ? 0 : read_unit(data + at + 2, high);
            if (!U16_IS_LEAD(character) || !U16_IS_TRAIL(trail))
                return rj_fail(error, RJ_INVALID_REQUEST, "byte %zu: bad UTF-16", at + 1);
            character = (uint32_t)U16_GET_SUPPLEMENTARY(character, trail);
            at += 2;
        }
        U8_APPEND_UNSAFE(to, length, character); /* NOLINT: ICU's macro */
    }
    rj_buffer_commit(text, length);
    if (size % 2 != 0 && data[size - 1] != 0)
        return rj_fail(error, RJ_INVALID_REQUEST, "byte %zu: the UTF-16 is cut short", size);
    return RJ_OK;
}

rj_status rj_document_read_value(const char *data, size_t size, unsigned max_depth, json_t **value,
                                 rj_error *error)
{
    *value = NULL;
    if (!rj_document_is_utf16(data, size))
        return read_utf8(data, size, max_depth, value, error);

    rj_buffer text = {0};
    rj_status status = convert_utf16((const uint8_t *)data, size, &text, error);
    if (status == RJ_OK)
        status = read_utf8(text.data, text.size, max_depth, value, error);
    rj_buffer_free(&text);
    return status;
}

rj_status rj_document_read_json(const char *data, size_t size, unsigned max_depth,
                                json_t **document, rj_error *error)
{
    rj_status status = rj_document_read_value(data, size, max_depth, document, error);
    if (status != RJ_OK || json_is_object(*document))
        return status;
    rj_error_set(error, "expected a JSON object, not %s", rj_value_kind(*document));
    json_decref(*document);
    *document = NULL;
    return RJ_INVALID_REQUEST;
}
