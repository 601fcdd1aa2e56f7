#include "server/store/chores.h"

#include "server/store/numbers.h"

#include <assert.h>

/* These are stored, and some statements name them. */
static const char *const kinds[RJ_CHORE_KIND_COUNT] = {
    [RJ_CHORE_ERASE_PLAYER] = "erase_player", [RJ_CHORE_REFRESH_PLAYER] = "refresh_player",
    [RJ_CHORE_DROP_TICKETS] = "drop_tickets", [RJ_CHORE_RANK_BOARD] = "rank_board",
    [RJ_CHORE_TRIM_BOARD] = "trim_board",     [RJ_CHORE_PLANNED_LEVELS] = "planned_levels",
    [RJ_CHORE_DELETE_BOARD] = "delete_board", [RJ_CHORE_MERGE_RUNS] = "merge_runs",
    [RJ_CHORE_BRING_RUNS] = "bring_runs",     [RJ_CHORE_SET_APART] = "set_apart"};

rj_chore_kind rj_chore_kind_named(const char *name)
{
    rj_chore_kind kind = 0;
    while (kind < RJ_CHORE_KIND_COUNT && strcmp(kinds[kind], name) != 0)
        kind++;
    return kind;
}

void rj_store_save_chore(rj_db *db, const rj_chore *chore)
{
    rj_db_run(db,
              "INSERT INTO chores (kind, subject, below, target) VALUES (?1, ?2, ?3, ?4)"
              " ON CONFLICT (kind, subject) DO UPDATE SET below = ?3, target = ?4",
              RJ_ARGS(RJ_TEXT(kinds[chore->kind]), RJ_INT(chore->subject), RJ_INT(chore->below),
                      RJ_INT(chore->target)));
}

void rj_store_delete_chore(rj_db *db, rj_chore_kind kind, int64_t subject)
{
    rj_db_run(db, "DELETE FROM chores WHERE kind = ?1 AND subject = ?2",
              RJ_ARGS(RJ_TEXT(kinds[kind]), RJ_INT(subject)));
}

bool rj_store_load_chore(rj_db *db, rj_chore *chore)
{
    const rj_sql *arguments = RJ_ARGS(RJ_TEXT(kinds[chore->kind]), RJ_INT(chore->subject));
    rj_rows *row = rj_db_query(
        db, "SELECT below, target FROM chores WHERE kind = ?1 AND subject = ?2", arguments);
    bool found = rj_rows_next(row);
    if (found) {
        chore->below = rj_rows_int(row, 0);
        chore->target = rj_rows_int(row, 1);
    }
    rj_rows_close(row);
    return found;
}

bool rj_store_has_chores(rj_db *db, rj_chore_kind kind)
{
    return rj_db_number(db, "SELECT 1 FROM chores WHERE kind = ?1 LIMIT 1",
                        RJ_ARGS(RJ_TEXT(kinds[kind])), 0);
}

void rj_store_list_chores(rj_db *db, rj_buffer *chores)
{
    rj_rows *rows = rj_db_query(db, "SELECT kind, subject, below, target FROM chores", NULL);
    while (rj_rows_next(rows)) {
        rj_chore chore = {rj_chore_kind_named(rj_rows_text(rows, 0)), rj_rows_int(rows, 1),
                          rj_rows_int(rows, 2), rj_rows_int(rows, 3)};
        if (chore.kind != RJ_CHORE_KIND_COUNT)
            rj_buffer_add(chores, &chore, sizeof chore);
    }
    rj_rows_close(rows);
}

rj_stale_bests rj_store_find_stale_bests(rj_db *db, int64_t board)
{
    rj_stale_bests stale = {0};
    const rj_sql *arguments = RJ_ARGS(RJ_INT(board));
    rj_rows *row = rj_db_look_up(
        db,
        "SELECT EXISTS (SELECT 1 FROM chores WHERE kind = 'rank_board' AND subject = ?1),"
        " EXISTS (SELECT 1 FROM chores WHERE kind = 'refresh_player')"
        " OR EXISTS (SELECT 1 FROM chores WHERE kind = 'erase_player')",
        arguments);
    if (rj_rows_next(row))
        stale = (rj_stale_bests){rj_rows_int(row, 0) != 0, rj_rows_int(row, 1) != 0};
    rj_rows_close(row);
    return stale;
}

/* ---- Refreshing ---- */

#define NEXT_RUNS(subject)                                                                         \
    "SELECT " RJ_MEASURED_RUN_SQL ", runs.board, runs.outcome <> '', coalesce("                    \
    "(SELECT run FROM bests WHERE bests.board = runs.board AND bests.period = runs.period"         \
    " AND bests.player = runs.player) = runs.number, runs.status = 'accepted'),"                   \
    " (SELECT guest FROM players WHERE players.number = runs.player), runs.proof, runs.sender"     \
    " FROM runs WHERE " subject " = ?1 AND number < ?2 ORDER BY number DESC LIMIT ?3"

bool rj_store_each_chore_run(rj_db *db, const rj_chore *chore,
                             bool (*visit)(const rj_chore_run *run, void *context), void *context)
{
    bool of_board = chore->kind == RJ_CHORE_RANK_BOARD || chore->kind == RJ_CHORE_TRIM_BOARD;
    assert(of_board || chore->kind == RJ_CHORE_REFRESH_PLAYER);
    const rj_sql *arguments =
        RJ_ARGS(RJ_INT(chore->subject), RJ_INT(chore->below), RJ_INT(RJ_SWEEP_BATCH));
    rj_rows *rows = rj_db_query(db, of_board ? NEXT_RUNS("board") : NEXT_RUNS("player"), arguments);
    size_t count = 0;
    bool going = true;
    for (; going && rj_rows_next(rows); count++) {
        rj_chore_run run = {.run = rj_rows_measured_run(rows),
                            .board = rj_rows_int(rows, RJ_MEASURED_RUN_COLUMNS),
                            .played = rj_rows_int(rows, RJ_MEASURED_RUN_COLUMNS + 1) != 0,
                            .decides_best = rj_rows_int(rows, RJ_MEASURED_RUN_COLUMNS + 2) != 0,
                            .guest = rj_rows_int(rows, RJ_MEASURED_RUN_COLUMNS + 3) != 0,
                            .proof = rj_rows_int(rows, RJ_MEASURED_RUN_COLUMNS + 4),
                            .sender = rj_rows_int(rows, RJ_MEASURED_RUN_COLUMNS + 5)};
        going = visit(&run, context);
    }
    rj_rows_close(rows);
    return going && count < RJ_SWEEP_BATCH;
}

/* ---- Deleting ---- */

#define NEXT(table, condition)                                                                     \
    "SELECT number FROM " table " WHERE " condition " AND number < ?2 ORDER BY number DESC LIMIT " \
    "?3"

/* Deletes the rows that `list` gives, one at a time, because each may take a large replay or many
 * seals with it. True if there are no more. */
static bool delete_listed(rj_db *db, const char *list, void (*delete_row)(rj_db *, int64_t),
                          int64_t subject, int64_t *below)
{
    int64_t numbers[RJ_SWEEP_BATCH];
    size_t count =
        rj_db_numbers(db, list, RJ_ARGS(RJ_INT(subject), RJ_INT(*below), RJ_INT(RJ_SWEEP_BATCH)),
                      numbers, RJ_SWEEP_BATCH);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && !rj_db_time_left(db))
            return false;
        delete_row(db, numbers[i]);
        *below = numbers[i];
    }
    return count < RJ_SWEEP_BATCH;
}

/* Runs a statement that deletes about RJ_SWEEP_BATCH small rows, until it finds none: then true. */
static bool delete_ranges(rj_db *db, const char *sql, int64_t subject)
{
    while (rj_db_run(db, sql, RJ_ARGS(RJ_INT(subject), RJ_INT(RJ_SWEEP_BATCH))) > 0)
        if (!rj_db_time_left(db))
            return false;
    return true;
}

static void delete_ticket(rj_db *db, int64_t number)
{
    rj_db_run(db, "DELETE FROM tickets WHERE number = ?1", RJ_ARGS(RJ_INT(number)));
}

static void delete_run(rj_db *db, int64_t number)
{
    rj_db_run(db, "DELETE FROM runs WHERE number = ?1", RJ_ARGS(RJ_INT(number)));
}

/* No index finds a player's bests, so they are found through the runs. */
static void delete_run_and_best(rj_db *db, int64_t number)
{
    rj_db_run(db,
              "DELETE FROM bests WHERE (board, period, player) ="
              " (SELECT board, period, player FROM runs WHERE number = ?1)",
              RJ_ARGS(RJ_INT(number)));
    delete_run(db, number);
}

bool rj_store_purge_player(rj_db *db, rj_chore *chore)
{
    int64_t player = chore->subject;
    bool done =
        delete_listed(db, NEXT("runs", "player = ?1"), delete_run_and_best, player,
                      &chore->below) &&
        delete_listed(db, "SELECT number FROM tickets WHERE player = ?1 AND number < ?2 LIMIT ?3",
                      delete_ticket, player, &(int64_t){INT64_MAX}) &&
        delete_ranges(db,
                      "DELETE FROM retired_runs WHERE (fingerprint, run) IN"
                      " (SELECT fingerprint, run FROM retired_runs WHERE player = ?1 LIMIT ?2)",
                      player);
    if (done)
        rj_db_run(db, "DELETE FROM players WHERE number = ?1", RJ_ARGS(RJ_INT(player)));
    return done;
}

bool rj_store_purge_tickets(rj_db *db, rj_chore *chore)
{
    return delete_listed(db, NEXT("tickets", "board = ?1"), delete_ticket, chore->subject,
                         &chore->below);
}

/* Pending runs go first, so that no worker spends time on them. */
bool rj_store_purge_board(rj_db *db, rj_chore *chore)
{
    int64_t board = chore->subject;
    bool done =
        delete_listed(db,
                      "SELECT run FROM queue WHERE run < ?2"
                      " AND (SELECT board FROM runs WHERE number = run) = ?1 LIMIT ?3",
                      delete_run, board, &(int64_t){chore->below == INT64_MAX ? INT64_MAX : 0}) &&
        delete_listed(db, NEXT("runs", "board = ?1"), delete_run, board, &chore->below) &&
        delete_listed(db, NEXT("tickets", "board = ?1"), delete_ticket, board,
                      &(int64_t){INT64_MAX}) &&
        delete_ranges(
            db,
            "DELETE FROM bests WHERE board = ?1 AND (period, player) <= (SELECT period, player"
            " FROM (SELECT period, player FROM bests WHERE board = ?1 ORDER BY period, player"
            " LIMIT ?2) AS batch ORDER BY period DESC, player DESC LIMIT 1)",
            board) &&
        delete_ranges(
            db,
            "DELETE FROM sketches WHERE board = ?1 AND sketch <= (SELECT max(sketch) FROM"
            " (SELECT sketch FROM sketches WHERE board = ?1 ORDER BY sketch LIMIT ?2) AS batch)",
            board);
    if (done)
        rj_db_run(db, "DELETE FROM boards WHERE number = ?1", RJ_ARGS(RJ_INT(board)));
    return done;
}
