#include "server/cli/admin/table.h"

#include "common/base/text.h"
#include "server/base/log.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uchar.h>

enum {
    MOST_COLUMNS = 10
};

/* A list that is not here shows the members of its first row. A dot reaches into a member. */
static const struct {
    const char *list, *columns[MOST_COLUMNS];
} layouts[] = {
    {"runs",
     {"id", "submitted_at", "board", "player.name", "status", "score", "value_text", "code",
      "flags.code"}},
    {"boards",
     {"id", "game", "versions", "players", "metric", "order", "reset", "closed", "title"}},
    {"games", {"id", "version", "source", "state", "detail"}},
    {"players", {"id", "name", "guest", "banned", "external_id", "created_at"}},
    {"events", {"at", "actor", "action", "board", "name", "player", "run", "subject", "reason"}},
    {"jobs",
     {"id", "started_at", "game", "board", "version", "apply", "status", "total", "changed",
      "skipped"}},
    {"refusals", {"board", "version", "code", "uploads", "last_at", "detail"}},
    {"history", {"at", "actor", "action", "reason", "details"}},
    {"webhooks", {"id", "format", "events", "board", "game", "enabled", "pending", "trouble"}},
    {"deliveries", {"id", "created_at", "event", "status", "attempts", "retry_at", "detail"}},
    {"flags", {"code", "of", "detail"}},
    {"changes",
     {"run", "board", "name", "before.status", "before.value", "after.status", "after.value",
      "applied", "skipped", "after.detail"}},
    {"entries", {"board", "period", "rank", "total", "text", "run"}},
};

static void add_value(rj_buffer *out, const json_t *value)
{
    if (json_is_string(value)) {
        rj_log_escape(out, json_string_value(value), json_string_length(value));
    } else if (value && !json_is_null(value)) {
        char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(10));
        if (text)
            rj_log_escape(out, text, strlen(text));
        else
            out->failed = true;
        free(text);
    }
}

/* The items of a list are apart by commas, and nothing at all is a dash. */
static void add_cell(rj_buffer *out, const json_t *row, const char *column)
{
    const char *dot = strchr(column, '.');
    char key[64];
    snprintf(key, sizeof key, "%.*s", (int)strcspn(column, "."), column);
    const json_t *value = json_object_get(row, key);
    size_t start = out->size, count = json_is_array(value) ? json_array_size(value) : 1;
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_is_array(value) ? json_array_get(value, i) : value;
        rj_buffer_add_text(out, i > 0 ? "," : "");
        add_value(out, dot ? json_object_get(item, dot + 1) : item);
    }
    if (out->size == start)
        rj_buffer_add_byte(out, '-');
}

static void add_heading(rj_buffer *out, const char *column)
{
    size_t start = out->size;
    rj_log_escape(out, column, strlen(column));
    for (size_t i = start; i < out->size; i++)
        out->data[i] = (char)toupper((unsigned char)out->data[i]);
}

/* A space for each column that the character takes on a terminal. */
static bool add_columns(UChar32 character, rj_buffer *out)
{
    int kind = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
    if (u_charType(character) != U_NON_SPACING_MARK && u_charType(character) != U_FORMAT_CHAR)
        rj_buffer_add_text(out, kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? "  " : " ");
    return true;
}

static int width_of(const rj_buffer *cell)
{
    rj_buffer columns = {0};
    rj_text_rewrite(&columns, rj_buffer_text(cell), cell->size, add_columns);
    int width = (int)columns.size;
    rj_buffer_free(&columns);
    return width;
}

static size_t choose_columns(const char *list, json_t *first, const char *columns[MOST_COLUMNS])
{
    size_t count = 0;
    for (size_t i = 0; i < RJ_COUNT(layouts); i++)
        if (strcmp(layouts[i].list, list) == 0) {
            for (; count < MOST_COLUMNS && layouts[i].columns[count]; count++)
                columns[count] = layouts[i].columns[count];
            return count;
        }
    for (void *at = json_object_iter(first); at && count < MOST_COLUMNS;
         at = json_object_iter_next(first, at))
        columns[count++] = json_object_iter_key(at);
    return count;
}

/* Goes through the rows twice: to measure, and to write. */
static void add_table(rj_buffer *out, const char *list, const json_t *rows)
{
    const char *columns[MOST_COLUMNS];
    int widths[MOST_COLUMNS] = {0};
    size_t count = choose_columns(list, json_array_get(rows, 0), columns);
    rj_buffer cell = {0};
    for (int writing = 0; writing < 2; writing++)
        for (size_t line = 0; line <= json_array_size(rows); line++)
            for (size_t i = 0; i < count; i++) {
                rj_buffer_clear(&cell);
                if (line == 0)
                    add_heading(&cell, columns[i]);
                else
                    add_cell(&cell, json_array_get(rows, line - 1), columns[i]);
                out->failed |= cell.failed;
                int width = width_of(&cell);
                if (!writing)
                    widths[i] = width > widths[i] ? width : widths[i];
                else if (i + 1 < count)
                    rj_buffer_printf(out, "%s%*s", rj_buffer_text(&cell), widths[i] - width + 2,
                                     "");
                else
                    rj_buffer_printf(out, "%s\n", rj_buffer_text(&cell));
            }
    rj_buffer_free(&cell);
}

static bool is_table(const json_t *value)
{
    return json_is_object(json_array_get(value, 0));
}

void rj_admin_write_table(json_t *reply, rj_buffer *out)
{
    const char *key;
    json_t *value;
    bool only_a_list = json_object_size(reply) - (json_object_get(reply, "next") != NULL) == 1;
    json_object_foreach(reply, key, value)
    {
        if (is_table(value) || strcmp(key, "next") == 0)
            continue;
        if (only_a_list)
            rj_buffer_add_text(out, "no ");
        rj_log_escape(out, key, strlen(key));
        if (!only_a_list) {
            rj_buffer_printf(out, "%*s", strlen(key) < 16 ? 17 - (int)strlen(key) : 1, "");
            add_cell(out, reply, key);
        }
        rj_buffer_add_byte(out, '\n');
    }
    json_object_foreach(reply, key, value)
    {
        if (!is_table(value))
            continue;
        if (!only_a_list) {
            rj_buffer_add_byte(out, '\n');
            rj_log_escape(out, key, strlen(key));
            rj_buffer_add_text(out, ":\n");
        }
        add_table(out, key, value);
    }
}
