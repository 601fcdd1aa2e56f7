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

/* Or the outcomes that count do, as ?4 to ?6. */
#define OUTCOMES(ranking)                                                                          \
    counted(ranking, RJ_PLAYING), counted(ranking, RJ_WON), counted(ranking, RJ_LOST)
#define RUNS_AND_PLAYERS " FROM runs JOIN players ON players.number = runs.player"
#define RUNS_THAT_COUNT                                                                            \
    RUNS_AND_PLAYERS                                                                               \
    " WHERE runs.board = ?1"                                                                       \
    " AND runs.status = 'accepted' AND runs.outcome IN (?4, ?5, ?6) AND players.banned = 0"

#define INSERT_BEST "INSERT INTO bests (board, period, player, run, value, tiebreak, card)"

static rj_sql counted(const rj_ranking *ranking, rj_outcome outcome)
{
    return RJ_TEXT(ranking->outcomes & 1U << outcome ? rj_outcome_name(outcome) : "-");
}

bool rj_store_offer_best(rj_db *db, const rj_ranking *ranking, const rj_best *run)
{
    return rj_db_run(db,
                     INSERT_BEST " SELECT ?1, ?4, ?5, ?6, ?7, ?8, " RJ_CARD_SQL RUNS_AND_PLAYERS
                                 " WHERE runs.number = ?6"
                                 " ON CONFLICT (board, period, player) DO UPDATE"
                                 " SET run = ?6, value = ?7, tiebreak = ?8, card = excluded.card"
                                 " WHERE (" GIVEN_KEY ") < (" BEST_KEY ")",
                     RJ_ARGS(RANKING(ranking), GIVEN(run))) > 0;
}

void rj_store_refresh_best(rj_db *db, const rj_ranking *ranking, int64_t period, int64_t player)
{
    rj_best best = {.period = period, .player = player};
    const rj_sql *arguments =
        RJ_ARGS(RANKING(ranking), OUTCOMES(ranking), RJ_INT(period), RJ_INT(player));
    rj_rows *rows =
        rj_db_query(db,
                    "SELECT runs.number, runs.value, runs.tiebreak" RUNS_THAT_COUNT
                    " AND runs.period = ?7 AND runs.player = ?8 ORDER BY " RUN_KEY " LIMIT 1",
                    arguments);
    if (rj_rows_next(rows)) {
        best.run = rj_rows_int(rows, 0);
        best.value = rj_rows_int(rows, 1);
        best.tiebreak = rj_rows_int(rows, 2);
    }
    rj_rows_close(rows);

    rj_db_run(db, "DELETE FROM bests WHERE board = ?1 AND period = ?2 AND player = ?3",
              RJ_ARGS(RJ_INT(ranking->board), RJ_INT(period), RJ_INT(player)));
    if (best.run != 0)
        rj_store_offer_best(db, ranking, &best);
}

void rj_store_rebuild_bests(rj_db *db, const rj_ranking *ranking)
{
    rj_db_run(db, "DELETE FROM bests WHERE board = ?1", RJ_ARGS(RJ_INT(ranking->board)));
    rj_db_run(db,
              INSERT_BEST " SELECT board, period, player, run, value, tiebreak, card FROM ("
                          "SELECT runs.board, runs.period, runs.player, runs.number AS run,"
                          " runs.value, runs.tiebreak, " RJ_CARD_SQL " AS card, row_number() OVER ("
                          "PARTITION BY runs.period, runs.player ORDER BY " RUN_KEY
                          ") AS place" RUNS_THAT_COUNT ") AS ranked WHERE place = 1",
              RJ_ARGS(RANKING(ranking), OUTCOMES(ranking)));
}

bool rj_store_best_stands(rj_db *db, const rj_ranking *ranking, const rj_best *run)
{
    return rj_db_number(db,
                        "SELECT 1 FROM bests WHERE board = ?1 AND period = ?4 AND player = ?5"
                        " AND (" BEST_KEY ") <= (" GIVEN_KEY ")",
                        RJ_ARGS(RANKING(ranking), GIVEN(run)), 0) != 0;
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

void rj_store_each_period_played(rj_db *db, int64_t player,
                                 void (*visit)(int64_t board, int64_t period, void *context),
                                 void *context)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(player));
    rj_rows *rows = rj_db_query(
        db, "SELECT DISTINCT board, period FROM runs WHERE player = ?1 ORDER BY board", arguments);
    while (rj_rows_next(rows))
        visit(rj_rows_int(rows, 0), rj_rows_int(rows, 1), context);
    rj_rows_close(rows);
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

void rj_store_measure_tiebreaks(rj_db *db, int64_t board,
                                int64_t (*measure)(int64_t score, int64_t frames, const char *stats,
                                                   void *context),
                                void *context)
{
    enum {
        BATCH = 512
    };
    int64_t runs[BATCH], tiebreaks[BATCH], after = 0;
    for (size_t count = BATCH; count == BATCH;) {
        const rj_sql *arguments = RJ_ARGS(RJ_INT(board), RJ_INT(after), RJ_INT(BATCH));
        rj_rows *rows = rj_db_query(db,
                                    "SELECT number, score, frames, stats FROM runs WHERE board = ?1"
                                    " AND number > ?2 AND outcome <> '' ORDER BY number LIMIT ?3",
                                    arguments);
        for (count = 0; rj_rows_next(rows); count++) {
            after = runs[count] = rj_rows_int(rows, 0);
            tiebreaks[count] =
                measure(rj_rows_int(rows, 1), rj_rows_int(rows, 2), rj_rows_text(rows, 3), context);
        }
        rj_rows_close(rows);
        for (size_t i = 0; i < count; i++)
            rj_db_run(db, "UPDATE runs SET tiebreak = ?2 WHERE number = ?1 AND tiebreak <> ?2",
                      RJ_ARGS(RJ_INT(runs[i]), RJ_INT(tiebreaks[i])));
    }
}
