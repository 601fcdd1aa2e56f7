/* --config FILE: `name = value` lines. Sections are allowed and mean nothing. */
#include "server/base/files.h"
#include "server/cli/settings.h"

#include <ini.h>
#include <string.h>
#include <unicode/ucnv.h>

/* Debian's inih can be tuned as it runs. Elsewhere these are absent, and its defaults hold. */
extern int ini_max_line __attribute__((weak));
extern char *ini_inline_comment_prefixes __attribute__((weak));

typedef struct {
    const char *next, *end;
    unsigned line;
    uint64_t seen; /* a bit for each row of the table */
    unsigned uses;
    rj_settings *settings;
    rj_buffer *texts;
    rj_status status;
    rj_error *error;
} reader;

/* Indentation is dropped, because inih would take such a line as more of the value above it. */
static char *read_line(char *line, int capacity, void *context)
{
    reader *file = context;
    if (file->status != RJ_OK || file->next >= file->end)
        return NULL;
    const char *start = file->next + strspn(file->next, " \t");
    size_t length = strcspn(start, "\r\n");
    file->next = start + length + (strncmp(start + length, "\r\n", 2) == 0 ? 2 : 1);
    file->line++;
    if (!start[length] && start + length < file->end)
        file->status = rj_fail(file->error, RJ_INVALID_REQUEST, "a NUL byte: this is not text");
    else if (length >= (size_t)capacity)
        file->status = rj_fail(file->error, RJ_TOO_LARGE, "longer than %d bytes", capacity - 1);
    if (file->status != RJ_OK)
        return NULL;
    memcpy(line, start, length);
    line[length] = '\0';
    return line;
}

static rj_status take(reader *file, const char *name, const char *value)
{
    const rj_setting *setting = rj_setting_find(name);
    if (!setting)
        return rj_fail(file->error, RJ_INVALID_REQUEST, "there is no setting \"%.60s\"", name);
    uint64_t bit = UINT64_C(1) << (setting - rj_setting_table);
    if (file->seen & bit)
        return rj_fail(file->error, RJ_INVALID_REQUEST, "%s is set twice", setting->name);
    file->seen |= bit;

    size_t length = strlen(value);
    if (length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0]) {
        value++;
        length -= 2;
    }
    if (!(setting->uses & file->uses) || length == 0)
        return RJ_OK;
    const char *kept = file->texts->data + file->texts->size;
    rj_buffer_add(file->texts, value, length);
    rj_buffer_add_byte(file->texts, '\0');
    rj_status status = rj_setting_apply(setting, kept, file->settings, file->error);
    if (status != RJ_OK)
        rj_error_at(file->error, "%s", setting->name);
    return status;
}

static int read_pair(void *context, const char *section, const char *name, const char *value)
{
    reader *file = context;
    (void)section;
    file->status = take(file, name, value);
    return 1;
}

static rj_status parse(reader *file)
{
    static char comments[] = ";#";
    if (&ini_max_line && &ini_inline_comment_prefixes) {
        ini_max_line = RJ_MAX_CONFIG_LINE + 1;
        ini_inline_comment_prefixes = comments;
    }
    /* The values are shorter than the file, so with this much room they never move. */
    if (!rj_buffer_reserve(file->texts, (size_t)(file->end - file->next) + 1))
        return rj_fail_memory(file->error);
    int bad_line = ini_parse_stream(read_line, file, read_pair, file);
    if (bad_line < 0)
        return rj_fail_memory(file->error);
    if (bad_line > 0)
        return rj_fail(file->error, RJ_INVALID_REQUEST, "line %d: expected name = value", bad_line);
    if (file->status != RJ_OK)
        rj_error_at(file->error, "line %u", file->line);
    return file->status;
}

/* As Notepad and PowerShell may save it. */
static rj_status convert_from_utf16(const char *path, rj_buffer *contents, rj_error *error)
{
    const char *text = rj_buffer_text(contents);
    if (strncmp(text, "\xff\xfe", 2) != 0 && strncmp(text, "\xfe\xff", 2) != 0)
        return RJ_OK;
    rj_buffer utf8 = {0};
    char *room = rj_buffer_reserve(&utf8, 2 * contents->size);
    if (!room)
        return rj_fail_memory(error);
    UErrorCode failure = U_ZERO_ERROR;
    int32_t size = ucnv_convert("UTF-8", "UTF-16", room, (int32_t)(2 * contents->size), text,
                                (int32_t)contents->size, &failure);
    rj_buffer_commit(&utf8, U_SUCCESS(failure) ? (size_t)size : 0);
    rj_buffer_free(contents);
    *contents = utf8;
    if (U_FAILURE(failure))
        return rj_fail(error, RJ_INVALID_REQUEST, "%s: bad UTF-16", path);
    return RJ_OK;
}

rj_status rj_settings_read_file(const char *path, unsigned uses, rj_settings *settings,
                                rj_buffer *texts, rj_error *error)
{
    rj_buffer contents = {0};
    rj_status status = rj_file_read(path, RJ_MAX_CONFIG, &contents, error);
    if (status == RJ_OK)
        status = convert_from_utf16(path, &contents, error);
    if (status == RJ_OK) {
        const char *text = rj_buffer_text(&contents);
        reader file = {.next = text,
                       .end = text + contents.size,
                       .uses = uses,
                       .settings = settings,
                       .texts = texts,
                       .error = error};
        status = parse(&file);
        if (status != RJ_OK)
            rj_error_at(error, "%s", path);
    }
    rj_buffer_free(&contents);
    return status;
}
