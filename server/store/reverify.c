#include "server/store/reverify.h"

#include "server/store/numbers.h"

#define COLUMNS                                                                                    \
    "board, version, applies, status, detail, done, total, changed, updated_at, "                  \
    "game, choice, skipped, moved, unmoved, "                                                      \
    "actor, preview, boards_moved, at_board, run_cursor, holder, lease_until, number"
/* With EXISTS in place of the subquery's LIMIT, PostgreSQL reads the whole log for each run. The
 * `|| ''` keeps both databases to the index of a run's events, and off that of actions. */
#define REPLAYABLE                                                                                 \
    "board = ?1 AND (number <= ?2 OR (?3 <> '' AND version <> ?3)) "                               \
    "AND (status IN ('accepted', 'held') OR (status = 'rejected' AND "                             \
    "(SELECT 1 FROM events WHERE events.run <> 0 AND events.run = runs.number "                    \
    "AND action || '' = 'reverify' LIMIT 1) = 1))"

void rj_store_add_reverification(rj_db *db, const rj_reverification *job)
{
    rj_db_run(db,
              "INSERT INTO reverifications (number, game, board, version, choice, applies, actor,"
              " preview, status, detail, done, total, changed, updated_at)"
              " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, 'running', '', 0, 0, 0, 0)",
              RJ_ARGS(RJ_INT(job->number), RJ_TEXT(job->game), RJ_TEXT(job->board),
                      RJ_TEXT(job->version), RJ_TEXT(job->choice), RJ_INT(job->applies),
                      RJ_TEXT(job->actor), RJ_INT(job->preview)));
    rj_store_update_reverification(db, job, 0);
}

bool rj_store_update_reverification(rj_db *db, const rj_reverification *job, int64_t holder)
{
    return rj_db_run(db,
                     "UPDATE reverifications SET status = ?3, detail = ?4, done = ?5, total = ?6,"
                     " changed = ?7, skipped = ?8, moved = ?9, unmoved = ?10, updated_at = ?11,"
                     " boards_moved = ?12, at_board = ?13, run_cursor = ?14, holder = ?15,"
                     " lease_until = ?16 WHERE number = ?1 AND holder = ?2 AND status = 'running'",
                     RJ_ARGS(RJ_INT(job->number), RJ_INT(holder), RJ_TEXT(job->status),
                             RJ_TEXT(job->why.detail), RJ_INT(job->done), RJ_INT(job->total),
                             RJ_INT(job->changed), RJ_INT(job->skipped), RJ_INT(job->moved),
                             RJ_INT(job->unmoved), RJ_INT(job->updated_at),
                             RJ_INT(job->boards_moved), RJ_INT(job->at_board), RJ_INT(job->at_run),
                             RJ_INT(job->holder), RJ_INT(job->lease_until))) > 0;
}

bool rj_store_trim_reverifications(rj_db *db)
{
    int64_t job =
        rj_db_number(db,
                     "SELECT number FROM reverifications"
                     " ORDER BY status = 'running' DESC, updated_at DESC LIMIT 1 OFFSET ?1",
                     RJ_ARGS(RJ_INT(RJ_KEPT_REVERIFICATIONS)), 0);
    if (job == 0)
        return true;
    while (rj_db_run(db,
                     "DELETE FROM reverified_runs WHERE job = ?1 AND run IN "
                     "(SELECT run FROM reverified_runs WHERE job = ?1 LIMIT ?2)",
                     RJ_ARGS(RJ_INT(job), RJ_INT(RJ_SWEEP_BATCH))) > 0)
        if (!rj_db_time_left(db))
            return false;
    rj_db_run(db, "DELETE FROM reverifications WHERE number = ?1", RJ_ARGS(RJ_INT(job)));
    return false;
}

static bool next_job(rj_rows *row, rj_reverification *job)
{
    if (!rj_rows_next(row))
        return false;
    *job = (rj_reverification){
        .applies = rj_rows_int(row, 2),
        .done = rj_rows_int(row, 5),
        .total = rj_rows_int(row, 6),
        .changed = rj_rows_int(row, 7),
        .updated_at = rj_rows_int(row, 8),
        .skipped = rj_rows_int(row, 11),
        .moved = rj_rows_int(row, 12),
        .unmoved = rj_rows_int(row, 13),
        .preview = rj_rows_int(row, 15),
        .boards_moved = rj_rows_int(row, 16),
        .at_board = rj_rows_int(row, 17),
        .at_run = rj_rows_int(row, 18),
        .holder = rj_rows_int(row, 19),
        .lease_until = rj_rows_int(row, 20),
        .number = rj_rows_int(row, 21),
    };
    rj_text_copy(job->board, sizeof job->board, rj_rows_text(row, 0));
    rj_text_copy(job->version, sizeof job->version, rj_rows_text(row, 1));
    rj_text_copy(job->status, sizeof job->status, rj_rows_text(row, 3));
    rj_text_copy(job->why.detail, sizeof job->why.detail, rj_rows_text(row, 4));
    rj_text_copy(job->game, sizeof job->game, rj_rows_text(row, 9));
    rj_text_copy(job->choice, sizeof job->choice, rj_rows_text(row, 10));
    rj_text_copy(job->actor, sizeof job->actor, rj_rows_text(row, 14));
    return true;
}

bool rj_store_load_reverification(rj_db *db, int64_t number, rj_reverification *job)
{
    rj_rows *row = rj_db_query(db, "SELECT " COLUMNS " FROM reverifications WHERE number = ?1",
                               RJ_ARGS(RJ_INT(number)));
    bool found = next_job(row, job);
    rj_rows_close(row);
    return found;
}

size_t rj_store_list_reverifications(rj_db *db, int64_t before, int64_t *jobs, size_t capacity)
{
    return rj_db_numbers(
        db, "SELECT number FROM reverifications WHERE number < ?1 ORDER BY number DESC LIMIT ?2",
        RJ_ARGS(RJ_INT(before), RJ_INT(capacity)), jobs, capacity);
}

void rj_store_list_running_reverifications(rj_db *db, rj_buffer *jobs)
{
    rj_rows *rows = rj_db_query(
        db, "SELECT " COLUMNS " FROM reverifications WHERE status = 'running' ORDER BY number",
        NULL);
    for (rj_reverification job; next_job(rows, &job);)
        rj_buffer_add(jobs, &job, sizeof job);
    rj_rows_close(rows);
}

bool rj_store_is_being_rescored(rj_db *db, const char *game, const char *prefix)
{
    return rj_db_number(db,
                        "SELECT 1 FROM reverifications WHERE status = 'running' AND applies = 1"
                        " AND version <> ''"
                        " AND ((game = ?1 AND choice = 'rescore')"
                        " OR (game = '' AND substr(board, 1, length(?2)) = ?2)) LIMIT 1",
                        RJ_ARGS(RJ_TEXT(game), RJ_TEXT(prefix)), 0);
}

int64_t rj_store_count_replayable(rj_db *db, const rj_replayable *runs)
{
    return rj_db_number(db, "SELECT COUNT(*) FROM runs WHERE " REPLAYABLE,
                        RJ_ARGS(RJ_INT(runs->board), RJ_INT(runs->last), RJ_TEXT(runs->version)),
                        0);
}

int64_t rj_store_next_replayable(rj_db *db, const rj_replayable *runs, int64_t after)
{
    return rj_db_number(
        db, "SELECT number FROM runs WHERE " REPLAYABLE " AND number > ?4 ORDER BY number LIMIT 1",
        RJ_ARGS(RJ_INT(runs->board), RJ_INT(runs->last), RJ_TEXT(runs->version), RJ_INT(after)), 0);
}

bool rj_store_awaits_other_version(rj_db *db, const rj_replayable *runs)
{
    return rj_db_number(db,
                        "SELECT 1 FROM queue CROSS JOIN runs WHERE runs.number = queue.run"
                        " AND board = ?1 AND version <> ?2 LIMIT 1",
                        RJ_ARGS(RJ_INT(runs->board), RJ_TEXT(runs->version)), 0);
}

void rj_store_set_claimed_score(rj_db *db, int64_t run, int64_t score)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(run), RJ_INT(score));
    /* A Game Jolt score's text spells out the claim, so it goes with it. */
    rj_db_run(db,
              "UPDATE gamejolt_scores SET label = '' WHERE run = ?1"
              " AND ?2 <> (SELECT claimed_score FROM runs WHERE number = ?1)",
              arguments);
    rj_db_run(db, "UPDATE runs SET claimed_score = ?2 WHERE number = ?1", arguments);
}

bool rj_store_was_reverified(rj_db *db, int64_t run)
{
    return rj_db_number(
        db,
        "SELECT 1 FROM events WHERE run <> 0 AND run = ?1 AND action || '' = 'reverify' LIMIT 1",
        RJ_ARGS(RJ_INT(run)), 0);
}

void rj_store_add_run_change(rj_db *db, int64_t job, int64_t run, const char *change)
{
    rj_db_run(db, "INSERT INTO reverified_runs (job, run, change) VALUES (?1, ?2, ?3)",
              RJ_ARGS(RJ_INT(job), RJ_INT(run), RJ_TEXT(change)));
}

bool rj_store_load_run_change(rj_db *db, int64_t job, int64_t run, rj_buffer *change)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(job), RJ_INT(run));
    rj_rows *row = rj_db_query(db, "SELECT change FROM reverified_runs WHERE job = ?1 AND run = ?2",
                               arguments);
    bool found = rj_rows_next(row);
    if (found)
        rj_buffer_add_text(change, rj_rows_text(row, 0));
    rj_rows_close(row);
    return found;
}

void rj_store_each_run_change(rj_db *db, int64_t job, int64_t after, int64_t limit,
                              rj_change_visitor *visit, void *context)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(job), RJ_INT(after), RJ_INT(limit));
    rj_rows *rows =
        rj_db_query(db,
                    "SELECT run, change, (SELECT name FROM runs JOIN players"
                    " ON players.number = player WHERE runs.number = run)"
                    " FROM reverified_runs WHERE job = ?1 AND run > ?2 ORDER BY run LIMIT ?3",
                    arguments);
    while (rj_rows_next(rows))
        visit(rj_rows_int(rows, 0), rj_rows_text(rows, 1), rj_rows_text(rows, 2), context);
    rj_rows_close(rows);
}

void rj_store_add_unmoved_board(rj_db *db, int64_t job, const char *board, const char *detail)
{
    rj_db_run(db,
              "INSERT INTO unmoved_boards (job, board, detail) VALUES (?1, ?2, ?3)"
              " ON CONFLICT DO NOTHING",
              RJ_ARGS(RJ_INT(job), RJ_TEXT(board), RJ_TEXT(detail)));
}

void rj_store_each_unmoved_board(rj_db *db, int64_t job,
                                 void (*visit)(const char *board, const char *detail,
                                               void *context),
                                 void *context)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(job));
    rj_rows *rows = rj_db_query(
        db, "SELECT board, detail FROM unmoved_boards WHERE job = ?1 ORDER BY length(board), board",
        arguments);
    while (rj_rows_next(rows))
        visit(rj_rows_text(rows, 0), rj_rows_text(rows, 1), context);
    rj_rows_close(rows);
}
