#include "server/store/changes.h"

#include "server/store/db.h"
#include "server/store/news.h"

#include <stdatomic.h>

enum {
    TRIM_EVERY = 256 /* of this node's changes, so that most cost no further statement */
};

void rj_store_add_change(rj_db *db, const rj_change *change)
{
    static atomic_uint added;
    const rj_best *best = &change->best;
    rj_db_defer(db,
                "INSERT INTO changes (number, kind, board, period, player)"
                " VALUES ((SELECT last_change FROM installation) + {place}, ?1, ?2, ?3, ?4)",
                RJ_ARGS(RJ_INT(change->kind), RJ_INT(change->board), RJ_INT(best->period),
                        RJ_INT(best->player)));
    rj_db_defer(db, "UPDATE installation SET last_change = (SELECT max(number) FROM changes)",
                NULL);
    rj_db_tell_nodes(db, RJ_NEWS_OF_CHANGES);
    if (added++ % TRIM_EVERY == 0)
        rj_db_run(db, "DELETE FROM changes WHERE number <= ?1",
                  RJ_ARGS(RJ_INT(rj_store_last_change(db) + TRIM_EVERY - RJ_MAX_CHANGES)));
}

int64_t rj_store_last_change(rj_db *db)
{
    return rj_db_number(db, "SELECT last_change FROM installation", NULL, 0);
}

void rj_store_each_change(rj_db *db, int64_t after, int64_t limit,
                          bool (*visit)(const rj_change *change, void *context), void *context)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(after), RJ_INT(after + limit), RJ_INT(limit));
    rj_rows *rows = rj_db_query(db,
                                "SELECT number, kind, board, period, player, run, value, tiebreak,"
                                " card FROM changes LEFT JOIN bests USING (board, period, player)"
                                " WHERE number > ?1 AND number <= ?2 ORDER BY number LIMIT ?3",
                                arguments);
    while (rj_rows_next(rows)) {
        rj_change change = {
            .number = rj_rows_int(rows, 0),
            .kind = (rj_change_kind)rj_rows_int(rows, 1),
            .board = rj_rows_int(rows, 2),
            .best = {rj_rows_int(rows, 3), rj_rows_int(rows, 4), rj_rows_int(rows, 5),
                     rj_rows_int(rows, 6), rj_rows_int(rows, 7)},
            .card = rj_rows_text(rows, 8),
        };
        if (!visit(&change, context))
            break;
    }
    rj_rows_close(rows);
}
