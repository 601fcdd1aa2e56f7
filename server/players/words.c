/* Names and words are compared by their letters (names.h). The name "Big B.a.d Wolf" is searched as
 * " bigbadwoif big b a d woif ": all its letters, and then its parts. A word's pattern is "%bad%",
 * and a whole word's "% bad %". */
#include "server/players/words.h"

#include "server/base/json_writer.h"
#include "server/formats/document.h"
#include "server/players/names.h"
#include "server/store/words.h"

#include <string.h>

/* Between words. Spreadsheets save with semicolons, and paste with tabs. */
#define SEPARATORS ",;\t\r\n"

static const char *const lists[] = {"words", "whole_words"}; /* by whether they are whole */

static void add_without_spaces(rj_buffer *out, const rj_buffer *letters)
{
    for (size_t at = 0; at < letters->size; at++)
        if (letters->data[at] != ' ')
            rj_buffer_add_byte(out, letters->data[at]);
}

rj_status rj_words_check(rj_db *db, const char *name, rj_error *error)
{
    rj_buffer letters = {0}, searched = {0};
    rj_status status = rj_name_letters(name, &letters, error);
    rj_buffer_add_byte(&searched, ' ');
    add_without_spaces(&searched, &letters);
    rj_buffer_printf(&searched, " %s ", rj_buffer_text(&letters));
    if (status == RJ_OK)
        status = rj_buffer_status(&searched, error);
    if (status == RJ_OK && rj_store_words_match(db, searched.data))
        status = rj_fail(error, RJ_NAME_TAKEN,
                         "\"%s\" has a word that this server does not allow in names", name);
    rj_buffer_free(&letters);
    rj_buffer_free(&searched);
    return status;
}

/* ---- Changing the lists ---- */

typedef struct {
    bool given;
    size_t count;
    rj_buffer rows; /* a word, a NUL, its pattern, a NUL and so on */
} word_list;

static rj_status add_word(word_list *list, bool whole, const char *start, size_t size,
                          rj_error *error)
{
    char word[RJ_MAX_NAME_BYTES + 1];
    if (size >= sizeof word)
        return rj_fail(error, RJ_INVALID_REQUEST, "\"%.40s...\" is longer than any name", start);
    if (++list->count > RJ_MAX_REFUSED_WORDS)
        return rj_fail(error, RJ_INVALID_REQUEST, "there are over %d", RJ_MAX_REFUSED_WORDS);
    memcpy(word, start, size);
    word[size] = '\0';
    rj_buffer letters = {0};
    rj_status status = rj_name_letters(word, &letters, error);
    if (status == RJ_OK && letters.size == 0)
        status = rj_fail(error, RJ_INVALID_REQUEST, "\"%s\" has no letter", word);
    rj_buffer_add(&list->rows, word, size + 1);
    rj_buffer_add_text(&list->rows, whole ? "% " : "%");
    add_without_spaces(&list->rows, &letters);
    rj_buffer_add_text(&list->rows, whole ? " %" : "%");
    rj_buffer_add_byte(&list->rows, '\0');
    rj_buffer_free(&letters);
    return status;
}

static rj_status add_words(word_list *list, bool whole, const json_t *value, rj_error *error)
{
    const char *text = json_string_value(value);
    if (!text || strlen(text) != json_string_length(value))
        return rj_fail(error, RJ_INVALID_REQUEST, "must be a list of words, in quotes");
    rj_status status = RJ_OK;
    if (strncmp(text, "\uFEFF", strlen("\uFEFF")) == 0) /* a file from Notepad */
        text += strlen("\uFEFF");
    while (status == RJ_OK && *(text += strspn(text, SEPARATORS " "))) {
        size_t size = strcspn(text, SEPARATORS), kept = size;
        while (text[kept - 1] == ' ')
            kept--;
        status = add_word(list, whole, text, kept, error);
        text += size;
    }
    return status;
}

static rj_status read_list(const json_t *document, bool whole, word_list *list, rj_error *error)
{
    const json_t *value = rj_field(document, lists[whole]);
    list->given = value != NULL;
    rj_status status =
        value && !json_is_array(value) ? add_words(list, whole, value, error) : RJ_OK;
    for (size_t i = 0; status == RJ_OK && i < json_array_size(value); i++)
        status = add_words(list, whole, json_array_get(value, i), error);
    if (status != RJ_OK)
        rj_error_at(error, "%s", lists[whole]);
    return status == RJ_OK ? rj_buffer_status(&list->rows, error) : status;
}

typedef struct {
    word_list lists[RJ_COUNT(lists)];
    const rj_deed *deed;
} saving;

static rj_status save(rj_db *db, void *context, rj_error *error)
{
    const saving *task = context;
    (void)error;
    for (size_t whole = 0; whole < RJ_COUNT(lists); whole++) {
        const word_list *list = &task->lists[whole];
        if (list->given)
            rj_store_clear_words(db, whole);
        const char *word = list->rows.data;
        for (size_t i = 0; i < list->count; i++) {
            const char *pattern = word + strlen(word) + 1;
            rj_store_add_word(db, word, whole, pattern);
            word = pattern + strlen(pattern) + 1;
        }
    }
    rj_store_add_deed(db, task->deed, (rj_event){.action = "words_saved"});
    return RJ_OK;
}

rj_status rj_words_save(rj_store *store, const json_t *document, const rj_deed *deed,
                        rj_error *error)
{
    saving task = {.deed = deed};
    rj_status status = read_list(document, false, &task.lists[false], error);
    if (status == RJ_OK)
        status = read_list(document, true, &task.lists[true], error);
    if (status == RJ_OK && !task.lists[false].given && !task.lists[true].given)
        status = rj_fail(error, RJ_INVALID_REQUEST, "give `words`, `whole_words` or both");
    if (status == RJ_OK)
        status = rj_store_write(store, save, &task, error);
    rj_buffer_free(&task.lists[false].rows);
    rj_buffer_free(&task.lists[true].rows);
    return status;
}

static void write_word(const char *word, void *out)
{
    rj_json_text(out, NULL, word);
}

static rj_status write_lists(rj_db *db, void *out, rj_error *error)
{
    rj_json_object(out, NULL);
    for (size_t whole = 0; whole < RJ_COUNT(lists); whole++) {
        rj_json_array(out, lists[whole]);
        rj_store_each_word(db, whole, write_word, out);
        rj_json_end_array(out);
    }
    rj_json_end_object(out);
    return rj_buffer_status(out, error);
}

rj_status rj_words_write(rj_store *store, rj_buffer *out, rj_error *error)
{
    return rj_store_read(store, write_lists, out, error);
}
