#include "server/store/bests.h"

#include "common/sim/result.h"
#include "server/store/db.h"

/* Statements that rank take the board as ?1 and its two orders as ?2 and ?3. Lower keys are
 * better. -1 - x turns an order round and, unlike -x, cannot overflow. */
#define RANKING(ranking)                                                                           \
    RJ_INT((ranking)->board), RJ_INT((ranking)->ascending), RJ_INT((ranking)->tiebreak_ascending)
#define KEY(value, tiebreak, run)                                                                  \
    "CASE WHEN ?2 = 1 THEN " value " ELSE -1 - " value " END, "                                    \
    "CASE WHEN ?3 = 1 THEN " tiebreak " ELSE -1 - " tiebreak " END, " run
#define BEST_KEY KEY("bests.value", "bests.tiebreak", "bests.run")
#define RUN_KEY KEY("runs.value", "runs.tiebreak", "runs.number")

/* A run in hand follows as ?4 to ?8. */
#define GIVEN(best)                                                                                \
    RJ_INT((best)->period), RJ_INT((best)->player), RJ_INT((best)->run), RJ_INT((best)->value),    \
        RJ_INT((best)->tiebreak)
#define GIVEN_KEY KEY("?7", "?8", "?6")

/* Or the outcomes that count follow, as ?4 to ?6, then a period as ?7, and `unranked` as ?8. */
#define OUTCOMES(ranking)                                                                          \
    counted(ranking, RJ_PLAYING), counted(ranking, RJ_WON), counted(ranking, RJ_LOST)
#define RUNS_AND_PLAYERS " FROM runs JOIN players ON players.number = runs.player"
#define SELECT_RUNS "SELECT " RJ_MEASURED_RUN_SQL ", " RJ_CARD_SQL RUNS_AND_PLAYERS
#define COUNTS                                                                                     \
    "board = ?1 AND period = ?7 AND status = 'accepted' AND outcome IN (?4, ?5, ?6) "              \
    "AND " RJ_RANKED_SQL("?8")

static rj_sql counted(const rj_ranking *ranking, rj_outcome outcome)
{
    return RJ_TEXT(ranking->outcomes & 1U << outcome ? rj_outcome_name(outcome) : "-");
}

rj_best rj_store_load_best(rj_db *db, int64_t board, int64_t period, int64_t player)
{
    rj_best best = {.period = period, .player = player};
    const rj_sql *arguments = RJ_ARGS(RJ_INT(player), RJ_INT(board), RJ_INT(period));
    rj_rows *row = rj_db_look_up(
        db,
        "SELECT run, value, tiebreak FROM bests WHERE player = ?1 AND board = ?2 AND period = ?3",
        arguments);
    if (rj_rows_next(row))
        best = (rj_best){period, player, rj_rows_int(row, 0), rj_rows_int(row, 1),
                         rj_rows_int(row, 2)};
    rj_rows_close(row);
    return best;
}

#define SAVE_BEST(card)                                                                            \
    "INSERT INTO bests (board, period, player, run, value, tiebreak, card)"                        \
    " VALUES (?1, ?2, ?3, ?4, ?5, ?6, " card ")"                                                   \
    " ON CONFLICT (board, period, player) DO UPDATE SET run = excluded.run,"                       \
    " value = excluded.value, tiebreak = excluded.tiebreak, card = excluded.card"

void rj_store_save_best(rj_db *db, int64_t board, const rj_best *run)
{
    rj_db_defer(db, SAVE_BEST("(SELECT " RJ_CARD_SQL RUNS_AND_PLAYERS " WHERE runs.number = ?4)"),
                RJ_ARGS(RJ_INT(board), GIVEN(run)));
}

void rj_store_save_best_and_card(rj_db *db, int64_t board, const rj_best *run, const char *card)
{
    rj_db_run(db, SAVE_BEST("?7"), RJ_ARGS(RJ_INT(board), GIVEN(run), RJ_TEXT(card)));
}

void rj_store_delete_best(rj_db *db, int64_t board, int64_t period, int64_t player)
{
    rj_db_run(db, "DELETE FROM bests WHERE board = ?1 AND period = ?2 AND player = ?3",
              RJ_ARGS(RJ_INT(board), RJ_INT(period), RJ_INT(player)));
}

rj_measured_run rj_rows_measured_run(rj_rows *rows)
{
    return (rj_measured_run){
        .best = {rj_rows_int(rows, 0), rj_rows_int(rows, 1), rj_rows_int(rows, 2),
                 rj_rows_int(rows, 3), rj_rows_int(rows, 4)},
        .score = rj_rows_int(rows, 5),
        .frames = rj_rows_int(rows, 6),
        .stats = rj_rows_text(rows, 7),
    };
}

static void visit_runs(rj_rows *rows, rj_run_visitor *visit, void *context)
{
    while (rj_rows_next(rows)) {
        rj_measured_run run = rj_rows_measured_run(rows);
        if (!visit(&run, rj_rows_text(rows, RJ_MEASURED_RUN_COLUMNS), context))
            break;
    }
    rj_rows_close(rows);
}

/* The index of accepted runs is in the order of their values, so the top value costs one look. */
#define OF_PLAYER COUNTS " AND player = ?9"
#define TOP_RUNS(direction)                                                                        \
    SELECT_RUNS " WHERE banned = 0 AND runs.number IN (SELECT number FROM runs WHERE " OF_PLAYER   \
                " AND value = (SELECT value FROM runs WHERE " OF_PLAYER                            \
                " ORDER BY value " direction " LIMIT 1)"                                           \
                " ORDER BY " RUN_KEY " LIMIT ?10)"

void rj_store_each_top_run(rj_db *db, const rj_ranking *ranking, int64_t period, int64_t player,
                           bool all_tied, rj_run_visitor *visit, void *context)
{
    const rj_sql *arguments =
        RJ_ARGS(RANKING(ranking), OUTCOMES(ranking), RJ_INT(period), RJ_TEXT(ranking->unranked),
                RJ_INT(player), RJ_INT(all_tied ? INT32_MAX : 1));
    visit_runs(rj_db_query(db, ranking->ascending ? TOP_RUNS("ASC") : TOP_RUNS("DESC"), arguments),
               visit, context);
}

void rj_store_each_counted_run(rj_db *db, const rj_ranking *ranking, int64_t period,
                               rj_run_visitor *visit, void *context)
{
    const rj_sql *arguments =
        RJ_ARGS(RANKING(ranking), OUTCOMES(ranking), RJ_INT(period), RJ_TEXT(ranking->unranked));
    visit_runs(rj_db_stream(db, SELECT_RUNS " WHERE banned = 0 AND " COUNTS " ORDER BY runs.player",
                            arguments),
               visit, context);
}

void rj_store_set_tiebreak(rj_db *db, int64_t run, int64_t tiebreak)
{
    rj_db_run(db, "UPDATE runs SET tiebreak = ?2 WHERE number = ?1",
              RJ_ARGS(RJ_INT(run), RJ_INT(tiebreak)));
}

bool rj_store_count_rank(rj_db *db, const rj_ranking *ranking, int64_t period, int64_t player,
                         int64_t limit, int64_t *rank, int64_t *run)
{
    const rj_sql *arguments =
        RJ_ARGS(RANKING(ranking), RJ_INT(period), RJ_INT(player), RJ_INT(limit + 1));
    rj_rows *row = rj_db_query(
        db,
        "SELECT max(own.run), count(*), sum(CASE WHEN (" BEST_KEY ") <= (" KEY(
            "own.value", "own.tiebreak",
            "own.run") ") THEN 1 ELSE 0 END)"
                       " FROM bests AS own CROSS JOIN (SELECT value, tiebreak, run FROM bests"
                       " WHERE board = ?1 AND period = ?4 LIMIT ?6) AS bests"
                       " WHERE own.board = ?1 AND own.period = ?4 AND own.player = ?5",
        arguments);
    bool counted_all = rj_rows_next(row) && rj_rows_int(row, 1) <= limit;
    if (counted_all) {
        *run = rj_rows_int(row, 0);
        *rank = rj_rows_int(row, 2);
    }
    rj_rows_close(row);
    return counted_all;
}

int64_t rj_store_count_better(rj_db *db, const rj_ranking *ranking, const rj_best *run,
                              int64_t limit)
{
    return rj_db_number(db,
                        "SELECT count(*) FROM (SELECT 1 FROM bests"
                        " WHERE board = ?1 AND period = ?4 AND player <> ?5"
                        " AND (" BEST_KEY ") < (" GIVEN_KEY ") LIMIT ?9) AS better",
                        RJ_ARGS(RANKING(ranking), GIVEN(run), RJ_INT(limit)), 0);
}

void rj_store_visit_standing(rj_db *db, int64_t board, int64_t period, int64_t stored_for,
                             int64_t owner, rj_standing_visitor *visit, void *context)
{
    const rj_sql *arguments =
        RJ_ARGS(RJ_INT(board), RJ_INT(period), RJ_INT(stored_for), RJ_INT(owner));
    rj_rows *row = rj_db_query(
        db,
        "SELECT bests.run, bests.value, bests.tiebreak, card, name, guest" RUNS_AND_PLAYERS
        " JOIN bests ON bests.run = runs.number"
        " WHERE bests.board = ?1 AND bests.period = ?2 AND bests.player = ?3"
        " AND runs.player = ?4 AND banned = 0 AND status = 'accepted'",
        arguments);
    if (rj_rows_next(row))
        visit(&(rj_best){period, owner, rj_rows_int(row, 0), rj_rows_int(row, 1),
                         rj_rows_int(row, 2)},
              rj_rows_text(row, 3), rj_rows_text(row, 4), rj_rows_int(row, 5) != 0, context);
    rj_rows_close(row);
}

void rj_store_each_best(rj_db *db, int64_t board, int64_t period,
                        bool (*visit)(const rj_best *best, const char *card, void *context),
                        void *context)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(board), RJ_INT(period));
    rj_rows *rows = rj_db_stream(db,
                                 "SELECT player, run, value, tiebreak, card FROM bests"
                                 " WHERE board = ?1 AND period = ?2 ORDER BY player",
                                 arguments);
    while (rj_rows_next(rows)) {
        rj_best best = {period, rj_rows_int(rows, 0), rj_rows_int(rows, 1), rj_rows_int(rows, 2),
                        rj_rows_int(rows, 3)};
        if (!visit(&best, rj_rows_text(rows, 4), context))
            break;
    }
    rj_rows_close(rows);
}

int64_t rj_store_previous_period(rj_db *db, int64_t board, int64_t before)
{
    return rj_db_number(db, "SELECT max(period) FROM bests WHERE board = ?1 AND period < ?2",
                        RJ_ARGS(RJ_INT(board), RJ_INT(before)), INT64_MIN);
}

int64_t rj_store_next_period(rj_db *db, int64_t board, int64_t after)
{
    return rj_db_number(db, "SELECT min(period) FROM bests WHERE board = ?1 AND period > ?2",
                        RJ_ARGS(RJ_INT(board), RJ_INT(after)), INT64_MAX);
}

bool rj_store_visit_listed(rj_db *db, int64_t run,
                           void (*visit)(const rj_listed_run *run, void *context), void *context)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(run));
    rj_rows *rows = rj_db_query(db,
                                "SELECT submitted_at, name, guest" RUNS_AND_PLAYERS
                                " WHERE runs.number = ?1 AND status = 'accepted' AND banned = 0",
                                arguments);
    bool found = rj_rows_next(rows);
    if (found)
        visit(&(rj_listed_run){rj_rows_int(rows, 0), rj_rows_text(rows, 1),
                               rj_rows_int(rows, 2) != 0},
              context);
    rj_rows_close(rows);
    return found;
}
