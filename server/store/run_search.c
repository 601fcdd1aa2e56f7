#include "server/store/run_search.h"

#include "server/store/bests.h"
#include "server/store/numbers.h"

/* A run of a deleted board or an erased player waits for its chore, and no longer counts. */
#define NOT_GOING                                                                                  \
    " AND NOT EXISTS (SELECT 1 FROM chores WHERE (kind = 'delete_board' AND subject = runs.board)" \
    " OR (kind = 'erase_player' AND subject = runs.player))"

int64_t rj_store_find_resent(rj_db *db, const rj_run *run, const rj_run_hash *inputs)
{
    return rj_db_look_up_number(
        db,
        "SELECT CASE WHEN same_as = 0 THEN number ELSE same_as END FROM runs "
        "WHERE player = ?1 AND board = ?2 AND claim = ?3 AND inputs = ?4",
        RJ_ARGS(RJ_INT(run->player), RJ_INT(run->board), RJ_INT(run->claim),
                RJ_BLOB(inputs->bytes, RJ_RUN_HASH_SIZE)),
        0);
}

size_t rj_store_finish_lengths(rj_db *db, const rj_run *run, int64_t *frames, size_t capacity)
{
    return rj_db_numbers(db,
                         "SELECT DISTINCT frames FROM (SELECT frames, outcome FROM runs "
                         "WHERE player = ?1 AND board = ?2 AND claim = ?3 LIMIT ?5) AS alike "
                         "WHERE frames < ?4 AND outcome NOT IN ('', 'playing')",
                         RJ_ARGS(RJ_INT(run->player), RJ_INT(run->board), RJ_INT(run->claim),
                                 RJ_INT(run->frames), RJ_INT(capacity)),
                         frames, capacity);
}

int64_t rj_store_first_with(rj_db *db, const rj_run_hash *fingerprint, int64_t *player)
{
    rj_rows *row = rj_db_look_up(db,
                                 "SELECT number, player FROM runs WHERE fingerprint = ?1" NOT_GOING
                                 " UNION ALL "
                                 "SELECT run, player FROM retired_runs WHERE fingerprint = ?1 "
                                 "ORDER BY 1 LIMIT 1",
                                 RJ_ARGS(RJ_BLOB(fingerprint->bytes, RJ_RUN_HASH_SIZE)));
    int64_t run = 0;
    if (rj_rows_next(row)) {
        run = rj_rows_int(row, 0);
        *player = rj_rows_int(row, 1);
    }
    rj_rows_close(row);
    return run;
}

size_t rj_store_copies_of(rj_db *db, const rj_run *run, int64_t *runs, size_t capacity)
{
    return rj_db_numbers(db,
                         "SELECT number FROM runs WHERE fingerprint = ?1 AND player <> ?2 "
                         "AND status IN ('accepted', 'held') AND decided = 0" NOT_GOING " LIMIT ?3",
                         RJ_ARGS(RJ_BLOB(run->fingerprint.bytes, RJ_RUN_HASH_SIZE),
                                 RJ_INT(run->player), RJ_INT(capacity)),
                         runs, capacity);
}

#define RANKED "AND " RJ_RANKED_SQL("?10") " "

size_t rj_store_runs_beyond(rj_db *db, const rj_run *run, const rj_run_order *order, int64_t keep,
                            int64_t *runs, size_t capacity)
{
    return rj_db_numbers(
        db,
        "SELECT number FROM runs WHERE player = ?1 AND board = ?2 AND period = ?3 "
        "AND " RJ_POSTER_SQL " = ?9 " RANKED
        "AND status = 'accepted' AND NOT EXISTS (SELECT 1 FROM chores "
        "WHERE kind = 'rank_board' AND subject = ?2) ORDER BY "
        "(?4 & CASE outcome WHEN 'playing' THEN 1 WHEN 'won' THEN 2 ELSE 4 END) = 0, "
        "value * ?5, tiebreak * ?6, number LIMIT ?7 OFFSET ?8",
        RJ_ARGS(RJ_INT(run->player), RJ_INT(run->board), RJ_INT(run->period),
                RJ_INT(order->outcomes), RJ_INT(order->value_sign), RJ_INT(order->tiebreak_sign),
                RJ_INT(capacity), RJ_INT(keep), RJ_INT(run->sender ? run->sender : run->proof),
                RJ_TEXT(order->unranked)),
        runs, capacity);
}

/* Only a proof's first run can have come without it. */
void rj_store_forget_sender(rj_db *db, int64_t proof)
{
    int64_t first = rj_db_look_up_number(
        db,
        "SELECT CASE WHEN sender <> 0 THEN number END FROM runs WHERE proof <> 0 AND proof = ?1"
        " ORDER BY number LIMIT 1",
        RJ_ARGS(RJ_INT(proof)), 0);
    if (first != 0)
        rj_db_run(db, "UPDATE runs SET sender = 0 WHERE number = ?1", RJ_ARGS(RJ_INT(first)));
}

void rj_store_retire_fingerprint(rj_db *db, int64_t number)
{
    rj_db_run(db,
              "INSERT INTO retired_runs (fingerprint, run, player) SELECT fingerprint, number, "
              "player FROM runs WHERE number = ?1 AND fingerprint IS NOT NULL "
              "AND NOT EXISTS (SELECT 1 FROM retired_runs AS earlier "
              "WHERE earlier.fingerprint = runs.fingerprint AND earlier.run <= ?1)",
              RJ_ARGS(RJ_INT(number)));
}

/* Every list takes the same arguments. `indexed` repeats the condition that has the best index. */
#define LIST(indexed)                                                                              \
    "SELECT number FROM runs WHERE " indexed " number < ?1 AND same_as = 0 "                       \
    "AND (?2 = '' OR status = ?2) AND (?3 = 0 OR board = ?3) AND (?4 = 0 OR player = ?4) "         \
    "AND (?5 = 0 OR (flag_set & ?5) <> 0) ORDER BY number DESC LIMIT ?6"

size_t rj_store_list_runs(rj_db *db, const rj_run_filter *filter, int64_t *runs, size_t capacity)
{
    const char *status = filter->status ? filter->status : "";
    const char *sql = LIST("");
    if (filter->player)
        sql = LIST("player = ?4 AND");
    else if (filter->flags)
        sql = LIST("flag_set <> 0 AND");
    else if (status[0] && strcmp(status, rj_run_statuses[RJ_RUN_ACCEPTED]) != 0)
        sql = LIST("status <> 'accepted' AND status = ?2 AND");
    else if (filter->board)
        sql = LIST("board = ?3 AND");
    return rj_db_numbers(db, sql,
                         RJ_ARGS(RJ_INT(filter->before ? filter->before : INT64_MAX),
                                 RJ_TEXT(status), RJ_INT(filter->board), RJ_INT(filter->player),
                                 RJ_INT(filter->flags), RJ_INT(capacity)),
                         runs, capacity);
}

size_t rj_store_list_queued(rj_db *db, const rj_run_filter *filter, int64_t *runs, size_t capacity)
{
    int64_t severity = rj_db_number(db, "SELECT severity FROM runs WHERE number = ?1",
                                    RJ_ARGS(RJ_INT(filter->before)), INT32_MAX);
    return rj_db_numbers(
        db,
        "SELECT number FROM runs WHERE queued = 1 AND (severity, number) < (?1, ?2) "
        "AND (?3 = 0 OR board = ?3) AND NOT EXISTS (SELECT 1 FROM players "
        "WHERE players.number = runs.player AND banned = 1) "
        "ORDER BY severity DESC, number DESC LIMIT ?4",
        RJ_ARGS(RJ_INT(severity), RJ_INT(filter->before), RJ_INT(filter->board), RJ_INT(capacity)),
        runs, capacity);
}

void rj_store_queue_for_review(rj_db *db, int64_t run)
{
    rj_db_run(db,
              "UPDATE runs SET queued = 1 "
              "WHERE number = ?1 AND status = 'accepted' AND decided = 0 AND queued = 0",
              RJ_ARGS(RJ_INT(run)));
}

void rj_store_each_tally(rj_db *db, int64_t board,
                         void (*visit)(const rj_run_tally *tally, void *context), void *context)
{
    const rj_sql *arguments =
        RJ_ARGS(RJ_INT(board ? board : INT64_MIN), RJ_INT(board ? board : INT64_MAX));
    rj_rows *rows =
        rj_db_query(db,
                    "SELECT board, version, code, runs FROM run_tallies"
                    " WHERE board BETWEEN ?1 AND ?2 AND runs > 0 ORDER BY board, version",
                    arguments);
    while (rj_rows_next(rows))
        visit(&(rj_run_tally){rj_rows_int(rows, 0), rj_rows_text(rows, 1),
                              rj_status_from_code(rj_rows_text(rows, 2)), rj_rows_int(rows, 3)},
              context);
    rj_rows_close(rows);
}

size_t rj_store_list_divergences(rj_db *db, int64_t board, const char *version,
                                 rj_divergence_tally places[RJ_MAX_DIVERGENCES])
{
    const rj_sql *arguments =
        RJ_ARGS(RJ_INT(board), RJ_TEXT(version), RJ_INT(RJ_MAX_DIVERGED_RUNS));
    rj_rows *rows = rj_db_query(
        db,
        "SELECT diverged_after, diverged_by, count(*), count(DISTINCT player) FROM"
        " (SELECT diverged_after, diverged_by, player FROM runs WHERE board = ?1 AND version = ?2"
        " AND status = 'rejected' AND diverged_by > 0 ORDER BY number DESC LIMIT ?3) AS newest"
        " GROUP BY diverged_after, diverged_by ORDER BY 3 DESC, 2",
        arguments);
    size_t count = 0;
    while (count < RJ_MAX_DIVERGENCES && rj_rows_next(rows))
        places[count++] =
            (rj_divergence_tally){{(uint32_t)rj_rows_int(rows, 0), (uint32_t)rj_rows_int(rows, 1)},
                                  rj_rows_int(rows, 2),
                                  rj_rows_int(rows, 3)};
    rj_rows_close(rows);
    return count;
}
