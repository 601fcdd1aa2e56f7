#include "server/formats/spelling.h"

#include <ctype.h>
#include <string.h>

/* Among shorter names, nearly any word is one letter from another. */
#define SHORTEST_CHECKED 4

typedef struct {
    char text[2 * RJ_MAX_KEY];
} letters;

static letters fold(const char *name)
{
    letters folded = {""};
    for (size_t length = 0; *name && length < sizeof folded.text - 1; name++)
        if (*name != '-' && *name != '_' && *name != ' ' && *name != '\t')
            folded.text[length++] = (char)tolower((unsigned char)*name);
    return folded;
}

static int first_letter(const char *key)
{
    while (*key == ' ')
        key++;
    return tolower((unsigned char)*key);
}

/* One letter added, dropped or changed, or two swapped. A slip rarely hits the first letter, and
 * `name` is no slip for `game`. */
static bool is_one_slip(const char *a, const char *b)
{
    if (*a != *b || strlen(b) < SHORTEST_CHECKED)
        return false;
    for (; *a && *a == *b; a++)
        b++;
    if (!*a || !*b)
        return strlen(a) + strlen(b) == 1;
    return strcmp(a + 1, b) == 0 || strcmp(a, b + 1) == 0 || strcmp(a + 1, b + 1) == 0 ||
           (a[0] == b[1] && a[1] == b[0] && strcmp(a + 2, b + 2) == 0);
}

/* Games send these beside a replay, and mean them. `player` is a slip only where it is a count. */
static bool is_own_word(const char *key, const json_t *value)
{
    static const char *const words[] = {"speed", "stars", "star",  "stat",  "frame", "gamer",
                                        "games", "guess", "store", "scope", "seen",  "fire"};
    for (size_t i = 0; i < RJ_COUNT(words); i++)
        if (strcmp(key, words[i]) == 0)
            return true;
    return strcmp(key, "player") == 0 && json_number_value(value) < 2;
}

static rj_status correct_field(json_t *object, const char *name, const char *const *names,
                               size_t count, rj_error *error)
{
    const char *key, *found = NULL, *slip = NULL;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        if (json_is_null(value) || first_letter(key) != *name)
            continue;
        letters wanted = fold(name), given = fold(key);
        if (strcmp(given.text, wanted.text) == 0) {
            if (found)
                return rj_fail(error, RJ_INVALID_REQUEST,
                               "`%s` appears twice, as `%.100s` and `%.100s`", name, found, key);
            found = key;
        } else if (is_one_slip(given.text, wanted.text) && !is_own_word(given.text, value)) {
            size_t other = 0;
            while (other < count && strcmp(given.text, fold(names[other]).text) != 0)
                other++;
            slip = other == count ? key : slip;
        }
    }
    if (!found && slip)
        return rj_fail(error, RJ_INVALID_REQUEST, "there is no field `%.100s`; did you mean `%s`?",
                       slip, name);
    if (!found || strcmp(found, name) == 0)
        return RJ_OK;
    if (json_object_set(object, name, json_object_get(object, found)) != 0)
        return rj_fail_memory(error);
    json_object_del(object, found);
    return RJ_OK;
}

rj_status rj_spelling_correct(json_t *object, const char *const *names, size_t count,
                              rj_error *error)
{
    rj_status status = RJ_OK;
    for (size_t i = 0; status == RJ_OK && i < count; i++)
        status = correct_field(object, names[i], names, count, error);
    return status;
}
