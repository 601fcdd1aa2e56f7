/* The list of boards in memory: packed, and sorted both by id and by number. In the order of ids,
 * numbers count as numbers, and all ids that begin with "level-" stand together. */
#include "common/base/text.h"
#include "server/boards/levels.h"
#include "server/boards/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unicode/uchar.h>

enum {
    WORDS = sizeof(rj_board) / sizeof(uint64_t),
    STRETCH = 256 /* boards that are looked at before others get the lock */
};

static bool fold_case(UChar32 character, rj_buffer *out)
{
    uint8_t bytes[U8_MAX_LENGTH];
    size_t size = 0;
    UChar32 folded = u_foldCase(character, U_FOLD_CASE_DEFAULT);
    if (folded == character)
        return false;
    U8_APPEND_UNSAFE(bytes, size, (uint32_t)folded);
    rj_buffer_add(out, bytes, size);
    return true;
}

/* Appends the text in one case of letters, and a space. */
static void add_folded(rj_buffer *out, const char *text)
{
    rj_text_rewrite(out, text, strlen(text), fold_case);
    rj_buffer_add_byte(out, ' ');
}

rj_packed_board *rj_board_pack(const rj_board *board)
{
    uint64_t words[WORDS];
    rj_packed_board head = {.number = board->number,
                            .revision = board->revision,
                            .overall = board->overall.by != RJ_NOT_OVERALL};
    size_t count = 0;
    _Static_assert(sizeof words == sizeof *board, "a board is whole words");
    memcpy(words, board, sizeof words);
    for (size_t i = 0; i < WORDS; i++)
        if (words[i] != 0) {
            head.present[i / 64] |= UINT64_C(1) << i % 64;
            words[count++] = words[i];
        }
    memcpy(head.id, board->id, sizeof head.id);
    memcpy(head.game, board->game, sizeof head.game);
    rj_buffer names = {0};
    add_folded(&names, board->id);
    add_folded(&names, board->title);
    rj_packed_board *packed =
        names.failed ? NULL : malloc(sizeof head + count * sizeof words[0] + names.size + 1);
    if (packed) {
        *packed = head;
        memcpy(packed->words, words, count * sizeof words[0]);
        packed->names = memcpy(packed->words + count, names.data, names.size + 1);
    }
    rj_buffer_free(&names);
    return packed;
}

static void unpack(const rj_packed_board *packed, rj_board *board)
{
    const uint64_t *word = packed->words;
    memset(board, 0, sizeof *board);
    for (size_t i = 0; i < RJ_COUNT(packed->present); i++)
        for (uint64_t bits = packed->present[i]; bits != 0; bits &= bits - 1)
            memcpy((char *)board + (64 * i + (size_t)__builtin_ctzll(bits)) * sizeof *word, word++,
                   sizeof *word);
}

/* ---- Finding ---- */

/* Where the board with that id is, or would be. */
static size_t position_of_id(const rj_boards *boards, const char *id)
{
    size_t low = 0, high = boards->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strverscmp(boards->by_id[middle]->id, id) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t position_of_number(const rj_boards *boards, int64_t number)
{
    size_t low = 0, high = boards->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (boards->by_number[middle]->number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const rj_packed_board *named(const rj_boards *boards, const char *id)
{
    size_t at = position_of_id(boards, id);
    return at < boards->count && strcmp(boards->by_id[at]->id, id) == 0 ? boards->by_id[at] : NULL;
}

const rj_packed_board *rj_boards_numbered(const rj_boards *boards, int64_t number)
{
    size_t at = position_of_number(boards, number);
    bool found = at < boards->count && boards->by_number[at]->number == number;
    return found ? boards->by_number[at] : NULL;
}

int64_t rj_boards_revision(const rj_boards *boards, const char *id)
{
    const rj_packed_board *board = named(boards, id);
    return board ? board->revision : 0;
}

static bool has_prefix(const rj_boards *boards, size_t at, const char *prefix)
{
    return at < boards->count && strncmp(boards->by_id[at]->id, prefix, strlen(prefix)) == 0;
}

void rj_boards_unpack(const rj_boards *boards, const rj_packed_board *packed, rj_board *board)
{
    unpack(packed, board);
    if (!packed->overall)
        return;
    rj_level_id prefix = rj_levels_prefix(board->overall.of);
    for (size_t at = position_of_id(boards, prefix.text); has_prefix(boards, at, prefix.text);
         at++) {
        const rj_packed_board *other = boards->by_id[at];
        if (!other->overall && strcmp(other->game, board->game) == 0 &&
            rj_is_level(other->id, board->overall.of)) {
            rj_board first;
            unpack(other, &first);
            rj_overall_inherit(board, &first);
            return;
        }
    }
}

static bool copy_board(rj_boards *boards, const char *id, rj_board *board)
{
    pthread_mutex_lock(&boards->lock);
    const rj_packed_board *packed = named(boards, id);
    if (packed)
        rj_boards_unpack(boards, packed, board);
    pthread_mutex_unlock(&boards->lock);
    return packed != NULL;
}

bool rj_boards_peek(rj_boards *boards, const char *id, rj_board *board)
{
    return !rj_store_follower_failed(boards->store) && copy_board(boards, id, board);
}

rj_status rj_boards_find(rj_boards *boards, const char *id, rj_board *board, rj_error *error)
{
    if (rj_boards_peek(boards, id, board))
        return RJ_OK;
    rj_status status = rj_boards_catch_up(boards, error);
    if (status == RJ_OK && !copy_board(boards, id, board))
        status = rj_fail(error, RJ_NOT_FOUND, "there is no board \"%.100s\"", id);
    return status;
}

/* ---- Changing ---- */

static void remove_board(rj_boards *boards, const rj_packed_board *board)
{
    if (!board)
        return;
    size_t id = position_of_id(boards, board->id),
           number = position_of_number(boards, board->number);
    boards->count--;
    memmove(boards->by_id + id, boards->by_id + id + 1, (boards->count - id) * sizeof(void *));
    memmove(boards->by_number + number, boards->by_number + number + 1,
            (boards->count - number) * sizeof(void *));
    free((void *)board);
}

void rj_boards_replace(rj_boards *boards, int64_t number, rj_packed_board *board)
{
    boards->list_stamp++;
    remove_board(boards, rj_boards_numbered(boards, number));
    /* Settings come from a snapshot that may be ahead of the change in hand, so a board can arrive
     * before the deletion of the one that had its id. */
    if (board)
        remove_board(boards, named(boards, board->id));
    if (!board || boards->count == RJ_MAX_BOARDS) {
        free(board);
        return;
    }
    size_t id = position_of_id(boards, board->id), at = position_of_number(boards, number);
    memmove(boards->by_id + id + 1, boards->by_id + id, (boards->count - id) * sizeof(void *));
    memmove(boards->by_number + at + 1, boards->by_number + at,
            (boards->count - at) * sizeof(void *));
    boards->by_id[id] = boards->by_number[at] = board;
    boards->count++;
}

static int compare_ids(const void *left, const void *right)
{
    return strverscmp((*(rj_packed_board *const *)left)->id,
                      (*(rj_packed_board *const *)right)->id);
}

static int compare_numbers(const void *left, const void *right)
{
    return rj_compare_numbers(&(*(rj_packed_board *const *)left)->number,
                              &(*(rj_packed_board *const *)right)->number);
}

void rj_boards_replace_all(rj_boards *boards, rj_packed_board **list, size_t count)
{
    boards->list_stamp++;
    while (boards->count > 0)
        free(boards->by_id[--boards->count]);
    for (; boards->count < count; boards->count++)
        boards->by_id[boards->count] = boards->by_number[boards->count] = list[boards->count];
    qsort(boards->by_id, count, sizeof(void *), compare_ids);
    qsort(boards->by_number, count, sizeof(void *), compare_numbers);
}

/* ---- Listing ---- */

uint64_t rj_boards_stamp(rj_boards *boards)
{
    pthread_mutex_lock(&boards->lock);
    uint64_t stamp = boards->list_stamp;
    pthread_mutex_unlock(&boards->lock);
    return stamp;
}

int rj_compare_numbers(const void *left, const void *right)
{
    int64_t one = *(const int64_t *)left, other = *(const int64_t *)right;
    return (one > other) - (one < other);
}

/* Each of the words ends in a space. */
static bool has_words(const char *names, const char *words)
{
    for (size_t length; *words; words += length + 1)
        if (!memmem(names, strlen(names), words, length = strcspn(words, " ")))
            return false;
    return true;
}

static bool passes(const rj_board_filter *filter, const rj_packed_board *board)
{
    const rj_buffer *numbers = filter->numbers;
    return (!filter->game || strcmp(board->game, filter->game) == 0) &&
           (!filter->search || has_words(board->names, filter->search)) &&
           (!filter->levels || (!board->overall && rj_is_level(board->id, filter->levels))) &&
           (!numbers || board->overall ||
            bsearch(&board->number, rj_buffer_text(numbers), numbers->size / sizeof(int64_t),
                    sizeof(int64_t), rj_compare_numbers));
}

/* Moves `last` on to the next board that passes, or some way towards it. False at the end. */
static bool find_next(rj_boards *boards, const rj_board_filter *filter, rj_level_id *last,
                      rj_board *board, bool *found)
{
    rj_level_id prefix = filter->levels ? rj_levels_prefix(filter->levels) : (rj_level_id){""};
    pthread_mutex_lock(&boards->lock);
    size_t at =
        position_of_id(boards, strverscmp(last->text, prefix.text) > 0 ? last->text : prefix.text);
    at += at < boards->count && strcmp(boards->by_id[at]->id, last->text) == 0;
    const rj_packed_board *seen = NULL;
    *found = false;
    for (size_t end = at + STRETCH; !*found && at < end && has_prefix(boards, at, prefix.text);
         at++)
        *found = passes(filter, seen = boards->by_id[at]);
    if (seen)
        rj_text_copy(last->text, sizeof last->text, seen->id);
    if (*found)
        rj_boards_unpack(boards, seen, board);
    pthread_mutex_unlock(&boards->lock);
    return seen != NULL;
}

void rj_boards_list(rj_boards *boards, const rj_board_filter *filter,
                    bool (*visit)(const rj_board *board, void *context), void *context)
{
    rj_level_id last;
    rj_board board;
    bool found;
    rj_buffer words = {0};
    rj_board_filter folded = *filter;
    if (filter->search)
        add_folded(&words, filter->search);
    folded.search = words.failed ? NULL : words.data;
    rj_text_copy(last.text, sizeof last.text, filter->after ? filter->after : "");
    while (find_next(boards, &folded, &last, &board, &found))
        if (found && !visit(&board, context))
            break;
    rj_buffer_free(&words);
}

void rj_boards_each(rj_boards *boards, void (*visit)(const rj_board *board, void *context),
                    void *context)
{
    rj_level_id last = {""};
    rj_board board;
    bool found;
    while (find_next(boards, &(rj_board_filter){0}, &last, &board, &found))
        visit(&board, context);
}
