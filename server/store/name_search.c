/* Neither database has an index for a part of a text without an extension, and a row for each part
 * of each name would cost every new player a dozen writes. So players are taken in blocks, by
 * number, and each block has a Bloom filter of the grams in its names: every run of one to
 * four bytes. A search opens only the blocks that may have all the grams of its text.
 *
 * The blocks cover every number up to the last of them, with no gap. Players beyond that, and those
 * of a block whose filter a trigger has taken away, are compared one by one. */
#include "server/store/name_search.h"

#include "server/store/numbers.h"

#include <assert.h>

/* Blocks are stored, so the last three of these, and `bit_of`, never change. */
enum {
    BLOCKS_AT_ONCE = 256,
    BLOCK_PLAYERS = 256,
    LONGEST_GRAM = 4,
    BLOOM_BYTES = 1920, /* two to a page of SQLite's, and not compressed by PostgreSQL */
    BITS_PER_GRAM = 2,
};

typedef struct {
    int64_t first, last;
} range;

static size_t bit_of(const char *gram, size_t length, unsigned which)
{
    uint64_t mixed = which + 1;
    for (size_t i = 0; i < length; i++)
        mixed = mixed << 8 | (uint8_t)gram[i];
    mixed *= 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15U;
    return (size_t)(mixed >> 32) % ((size_t)BLOOM_BYTES * 8);
}

/* Fills `bits` with those of all the grams of a skeleton, and gives their number. */
#define MOST_BITS (RJ_MAX_SKELETON_BYTES * LONGEST_GRAM * BITS_PER_GRAM)
static size_t bits_of(const char *text, uint16_t bits[MOST_BITS])
{
    size_t count = 0, size = strnlen(text, RJ_MAX_SKELETON_BYTES);
    for (size_t length = 1; length <= LONGEST_GRAM; length++)
        for (size_t at = 0; at + length <= size; at++)
            for (unsigned which = 0; which < BITS_PER_GRAM; which++)
                bits[count++] = (uint16_t)bit_of(text + at, length, which);
    return count;
}

static int64_t first_unindexed(rj_db *db)
{
    return rj_db_number(db, "SELECT max(last_player) FROM name_blocks", NULL, 0) + 1;
}

/* ---- Making the index ---- */

/* An outdated block, or else a new one for which there are enough players. */
static bool find_block_to_make(rj_db *db, range *block)
{
    rj_rows *row = rj_db_query(
        db, "SELECT first_player, last_player FROM name_blocks WHERE bloom IS NULL LIMIT 1", NULL);
    bool outdated = rj_rows_next(row);
    if (outdated)
        *block = (range){rj_rows_int(row, 0), rj_rows_int(row, 1)};
    rj_rows_close(row);
    if (outdated)
        return true;
    block->first = first_unindexed(db);
    block->last = rj_db_number(
        db, "SELECT number FROM players WHERE number >= ?1 ORDER BY number LIMIT 1 OFFSET ?2",
        RJ_ARGS(RJ_INT(block->first), RJ_INT(BLOCK_PLAYERS - 1)), 0);
    return block->last != 0;
}

bool rj_store_names_await_index(rj_db *db)
{
    return find_block_to_make(db, &(range){0});
}

bool rj_store_index_names(rj_db *db)
{
    range block;
    if (!find_block_to_make(db, &block))
        return false;
    uint8_t bloom[BLOOM_BYTES] = {0};
    uint16_t bits[MOST_BITS];
    const rj_sql *arguments = RJ_ARGS(RJ_INT(block.first), RJ_INT(block.last));
    rj_rows *rows =
        rj_db_query(db, "SELECT skeleton FROM players WHERE number BETWEEN ?1 AND ?2", arguments);
    while (rj_rows_next(rows))
        for (size_t i = bits_of(rj_rows_text(rows, 0), bits); i-- > 0;)
            bloom[bits[i] / 8] |= (uint8_t)(1U << bits[i] % 8);
    rj_rows_close(rows);
    rj_db_run(db,
              "INSERT INTO name_blocks (first_player, last_player, bloom) VALUES (?1, ?2, ?3)"
              " ON CONFLICT (last_player) DO UPDATE SET bloom = ?3",
              RJ_ARGS(RJ_INT(block.first), RJ_INT(block.last), RJ_BLOB(bloom, sizeof bloom)));
    return true;
}

/* ---- Searching ---- */

typedef struct {
    const char *part;
    uint16_t bits[MOST_BITS];
    size_t bit_count;
    int64_t before;
    int64_t *found;
    size_t count, capacity;
} search;

static bool may_have_part(const search *work, const uint8_t *bloom, size_t size)
{
    if (size != BLOOM_BYTES)
        return true;
    for (size_t i = 0; i < work->bit_count; i++)
        if (!(bloom[work->bits[i] / 8] >> work->bits[i] % 8 & 1))
            return false;
    return true;
}

static void compare_names(rj_db *db, search *work, range players)
{
    size_t room = work->capacity - work->count;
    int64_t last = players.last < work->before ? players.last : work->before - 1;
    work->count += rj_db_numbers(
        db,
        "SELECT number FROM players WHERE number BETWEEN ?1 AND ?2 AND name <> ''"
        " AND replace(skeleton, ?3, '') <> skeleton ORDER BY number DESC LIMIT ?4",
        RJ_ARGS(RJ_INT(players.first), RJ_INT(last), RJ_TEXT(work->part), RJ_INT(room)),
        work->found + work->count, room);
}

/* Goes through some of the blocks that end at `last` or below. Gives the `last` for the rest. */
static int64_t search_blocks(rj_db *db, search *work, int64_t last)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(last), RJ_INT(BLOCKS_AT_ONCE));
    rj_rows *rows = rj_db_query(db,
                                "SELECT first_player, last_player, bloom FROM name_blocks"
                                " WHERE last_player <= ?1 ORDER BY last_player DESC LIMIT ?2",
                                arguments);
    int64_t rest = 0;
    while (work->count < work->capacity && rj_rows_next(rows)) {
        range block = {rj_rows_int(rows, 0), rj_rows_int(rows, 1)};
        size_t size = 0;
        const uint8_t *bloom = rj_rows_blob(rows, 2, &size);
        if (may_have_part(work, bloom, size))
            compare_names(db, work, block);
        rest = block.first - 1;
    }
    rj_rows_close(rows);
    return rest;
}

size_t rj_store_find_name_part(rj_db *db, const char *part, int64_t before, int64_t *players,
                               size_t capacity)
{
    assert(part[0] != '\0');
    search work = {.part = part, .before = before, .capacity = capacity};
    work.found = players;
    work.bit_count = bits_of(part, work.bits);
    range unindexed = {first_unindexed(db), INT64_MAX};
    compare_names(db, &work, unindexed);

    int64_t last =
        rj_db_number(db, "SELECT min(last_player) FROM name_blocks WHERE last_player >= ?1",
                     RJ_ARGS(RJ_INT(before)), unindexed.first - 1);
    while (last > 0 && work.count < capacity)
        last = search_blocks(db, &work, last);
    return work.count;
}
