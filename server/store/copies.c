#include "server/store/copies.h"

#include "server/store/db.h"

_Static_assert(RJ_ASKED_SKETCHES == 16, "a statement lists them");

/* From five columns: number, player, frames, whether it is flagged as a copy, and queued. */
static rj_earlier_run read_earlier_run(rj_rows *rows)
{
    return (rj_earlier_run){rj_rows_int(rows, 0), rj_rows_int(rows, 1),
                            (uint32_t)rj_rows_int(rows, 2), rj_rows_int(rows, 3) != 0,
                            rj_rows_int(rows, 4) != 0};
}

/* One probe for each. With IN, SQLite makes a temporary table, and PostgreSQL may read the board.
 */
#define PROBE(place) "SELECT run, sketch FROM sketches WHERE board = ?1 AND sketch = ?" #place
#define PROBES(a, b, c, d)                                                                         \
    PROBE(a) " UNION ALL " PROBE(b) " UNION ALL " PROBE(c) " UNION ALL " PROBE(d)
#define ALL_PROBES                                                                                 \
    PROBES(3, 4, 5, 6)                                                                             \
    " UNION ALL " PROBES(7, 8, 9, 10) " UNION ALL " PROBES(11, 12, 13, 14) " UNION ALL " PROBES(   \
        15, 16, 17, 18)

/* Keeps the hits in order of run, and of too many the earliest. Gives their new count. */
static size_t insert_hit(rj_sketch_hit *hits, size_t count, size_t capacity, rj_sketch_hit hit)
{
    size_t place = count;
    for (; place > 0 && hits[place - 1].run.number > hit.run.number; place--)
        if (place < capacity)
            hits[place] = hits[place - 1];
    if (place < capacity)
        hits[place] = hit;
    return count + (count < capacity);
}

size_t rj_store_find_sketches(rj_db *db, int64_t board, const int64_t *sketches, size_t count,
                              unsigned copied_bit, rj_sketch_hit *hits, size_t capacity)
{
    if (count == 0)
        return 0;
    rj_sql arguments[2 + RJ_ASKED_SKETCHES + 1] = {RJ_INT(board), RJ_INT(copied_bit)};
    for (size_t i = 0; i < RJ_ASKED_SKETCHES; i++)
        arguments[2 + i] = RJ_INT(i < count ? sketches[i] : 0);
    rj_rows *rows = rj_db_query(db,
                                "SELECT hit.run, player, frames, flag_set & ?2, queued, sketch"
                                " FROM (" ALL_PROBES ") AS hit LEFT JOIN runs ON number = hit.run",
                                arguments);
    size_t found = 0;
    while (rj_rows_next(rows))
        found = insert_hit(
            hits, found, capacity,
            (rj_sketch_hit){.sketch = rj_rows_int(rows, 5), .run = read_earlier_run(rows)});
    rj_rows_close(rows);
    return found;
}

void rj_store_add_sketches(rj_db *db, int64_t board, const int64_t *sketches, size_t count,
                           int64_t run)
{
    for (size_t i = 0; i < count; i++)
        rj_db_defer(db,
                    "INSERT INTO sketches (board, sketch, run) VALUES (?1, ?2, ?3)"
                    " ON CONFLICT DO NOTHING",
                    RJ_ARGS(RJ_INT(board), RJ_INT(sketches[i]), RJ_INT(run)));
}

void rj_store_delete_sketch(rj_db *db, int64_t board, int64_t sketch, int64_t run)
{
    rj_db_run(db, "DELETE FROM sketches WHERE board = ?1 AND sketch = ?2 AND run = ?3",
              RJ_ARGS(RJ_INT(board), RJ_INT(sketch), RJ_INT(run)));
}

size_t rj_store_list_peers(rj_db *db, int64_t board, int64_t like, unsigned copied_bit,
                           rj_earlier_run runs[RJ_RECENT_RUNS])
{
    rj_rows *rows = rj_db_query(
        db,
        "SELECT number, player, frames, flag_set & ?3 AS copied, queued FROM "
        "(SELECT number, player, frames, flag_set, queued, status, seed, size FROM runs "
        " WHERE board = ?1 ORDER BY number DESC LIMIT ?4) AS recent "
        "WHERE status IN ('accepted', 'held') AND size <= ?5 "
        "ORDER BY copied, seed <> (SELECT seed FROM runs WHERE number = ?2), number DESC",
        RJ_ARGS(RJ_INT(board), RJ_INT(like), RJ_INT(copied_bit), RJ_INT(RJ_RECENT_RUNS),
                RJ_INT(RJ_MAX_PEER_BYTES)));
    size_t count = 0;
    while (count < RJ_RECENT_RUNS && rj_rows_next(rows))
        runs[count++] = read_earlier_run(rows);
    rj_rows_close(rows);
    return count;
}

static size_t read_values(rj_rows *rows, int64_t *values, size_t capacity)
{
    size_t count = 0;
    while (count < capacity && rj_rows_next(rows))
        values[count++] = rj_rows_int(rows, 0);
    rj_rows_close(rows);
    return count;
}

size_t rj_store_board_values(rj_db *db, int64_t board, size_t limit, int64_t *values)
{
    return read_values(rj_db_glance(db,
                                    "SELECT value FROM (SELECT value, status FROM runs "
                                    "WHERE board = ?1 ORDER BY number DESC LIMIT ?2) AS recent "
                                    "WHERE status = 'accepted'",
                                    RJ_ARGS(RJ_INT(board), RJ_INT(limit))),
                       values, limit);
}

size_t rj_store_player_values(rj_db *db, int64_t board, int64_t player, int64_t *values)
{
    return read_values(
        rj_db_glance(db,
                     "SELECT value FROM (SELECT value, status, board FROM runs "
                     "WHERE player = ?2 ORDER BY number DESC LIMIT ?3) AS recent "
                     "WHERE status = 'accepted' AND board = ?1",
                     RJ_ARGS(RJ_INT(board), RJ_INT(player), RJ_INT(RJ_RECENT_OWN_RUNS))),
        values, RJ_RECENT_OWN_RUNS);
}
