#include "server/store/boards.h"

#include "server/store/run_search.h"

#include "server/store/bests.h"
#include "server/store/db.h"

/* No valid id starts with a dot, so that marks a board whose rows are still being deleted. */
#define LIVE_BOARDS " FROM boards WHERE id NOT LIKE '.%'"
#define SELECT_BOARDS "SELECT number, revision, id, settings" LIVE_BOARDS

static void visit_rows(rj_rows *rows, rj_board_visitor *visit, void *context)
{
    while (rj_rows_next(rows))
        visit(&(rj_board_row){rj_rows_int(rows, 0), rj_rows_int(rows, 1), rj_rows_text(rows, 2),
                              rj_rows_text(rows, 3)},
              context);
    rj_rows_close(rows);
}

void rj_store_each_board(rj_db *db, rj_board_visitor *visit, void *context)
{
    visit_rows(rj_db_query(db, SELECT_BOARDS, NULL), visit, context);
}

void rj_store_visit_board(rj_db *db, int64_t number, rj_board_visitor *visit, void *context)
{
    visit_rows(rj_db_query(db, SELECT_BOARDS " AND number = ?1", RJ_ARGS(RJ_INT(number))), visit,
               context);
}

int64_t rj_store_board_number(rj_db *db, const char *id)
{
    return rj_db_number(db, "SELECT number FROM boards WHERE id = ?1", RJ_ARGS(RJ_TEXT(id)), 0);
}

int64_t rj_store_board_revision(rj_db *db, int64_t number)
{
    return rj_db_look_up_number(db, "SELECT revision FROM boards WHERE number = ?1",
                                RJ_ARGS(RJ_INT(number)), 0);
}

int64_t rj_store_count_boards(rj_db *db)
{
    return rj_db_number(db, "SELECT count(*) FROM boards", NULL, 0);
}

bool rj_store_board_has_runs(rj_db *db, int64_t number)
{
    return rj_db_number(db, "SELECT 1 FROM runs WHERE board = ?1 LIMIT 1", RJ_ARGS(RJ_INT(number)),
                        0) != 0;
}

static void list_numbers(rj_rows *rows, rj_buffer *numbers)
{
    while (rj_rows_next(rows))
        rj_buffer_add(numbers, &(int64_t){rj_rows_int(rows, 0)}, sizeof(int64_t));
    rj_rows_close(rows);
}

#define WITH_PREFIX " FROM boards WHERE substr(id, 1, length(?1)) = ?1"

int64_t rj_store_count_boards_like(rj_db *db, const char *prefix)
{
    return rj_db_number(db, "SELECT count(*)" WITH_PREFIX, RJ_ARGS(RJ_TEXT(prefix)), 0);
}

int64_t rj_store_newest_board_like(rj_db *db, const char *prefix, int64_t last,
                                   char id[RJ_MAX_ID + 1])
{
    const rj_sql *arguments = RJ_ARGS(RJ_TEXT(prefix), RJ_INT(last));
    rj_rows *row = rj_db_query(
        db, "SELECT number, id" WITH_PREFIX " AND number <= ?2 ORDER BY number DESC LIMIT 1",
        arguments);
    int64_t number = rj_rows_next(row) ? rj_rows_int(row, 0) : 0;
    rj_text_copy(id, RJ_MAX_ID + 1, number ? rj_rows_text(row, 1) : "");
    rj_rows_close(row);
    return number;
}

void rj_store_list_boards_with_runs(rj_db *db, const char *prefix, rj_buffer *numbers)
{
    list_numbers(rj_db_query(db,
                             "SELECT number" WITH_PREFIX " AND (SELECT 1 FROM runs"
                             " WHERE board = boards.number LIMIT 1) = 1 ORDER BY number",
                             RJ_ARGS(RJ_TEXT(prefix))),
                 numbers);
}

void rj_store_list_boards_of_player(rj_db *db, int64_t player, rj_buffer *numbers)
{
    list_numbers(rj_db_query(db, "SELECT DISTINCT board FROM runs WHERE player = ?1 ORDER BY board",
                             RJ_ARGS(RJ_INT(player))),
                 numbers);
}

int64_t rj_store_previous_period_of_any(rj_db *db, const char *prefix, int64_t before)
{
    return rj_db_number(db,
                        "SELECT max((SELECT max(period) FROM bests"
                        " WHERE board = boards.number AND period < ?2))" WITH_PREFIX,
                        RJ_ARGS(RJ_TEXT(prefix), RJ_INT(before)), INT64_MIN);
}

int64_t rj_store_next_period_of_any(rj_db *db, const char *prefix, int64_t after)
{
    return rj_db_number(db,
                        "SELECT min((SELECT min(period) FROM bests"
                        " WHERE board = boards.number AND period > ?2))" WITH_PREFIX,
                        RJ_ARGS(RJ_TEXT(prefix), RJ_INT(after)), INT64_MAX);
}

void rj_store_each_board_version(rj_db *db, int64_t number,
                                 void (*visit)(const char *version, bool holds, void *context),
                                 void *context)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(number));
    rj_rows *rows = rj_db_query(db,
                                "SELECT version, max(CASE WHEN code = 'ok' THEN 1 ELSE 0 END)"
                                " FROM run_tallies WHERE board = ?1 AND runs > 0"
                                " GROUP BY version ORDER BY version",
                                arguments);
    while (rj_rows_next(rows))
        visit(rj_rows_text(rows, 0), rj_rows_int(rows, 1) != 0, context);
    rj_rows_close(rows);
}

int64_t rj_store_count_runs_beyond(rj_db *db, int64_t number, const char *unranked, int64_t keep)
{
    return rj_db_number(
        db,
        "SELECT CAST(sum(extra) AS BIGINT) FROM (SELECT count(*) - ?3 AS extra FROM runs"
        " WHERE board = ?1 AND status = 'accepted' AND " RJ_RANKED_SQL(
            "?2") " GROUP BY period, player, " RJ_POSTER_SQL " HAVING count(*) > ?3) AS players",
        RJ_ARGS(RJ_INT(number), RJ_TEXT(unranked), RJ_INT(keep)), 0);
}

void rj_store_save_board(rj_db *db, const rj_board_row *row)
{
    rj_db_run(db,
              "INSERT INTO boards (number, revision, id, settings) VALUES (?1, ?2, ?3, ?4)"
              " ON CONFLICT (number) DO UPDATE SET revision = ?2, id = ?3, settings = ?4",
              RJ_ARGS(RJ_INT(row->number), RJ_INT(row->revision), RJ_TEXT(row->id),
                      RJ_TEXT(row->settings)));
}

void rj_store_mark_board_deleted(rj_db *db, int64_t number)
{
    rj_db_run(db, "UPDATE boards SET id = '.' || number, revision = revision + 1 WHERE number = ?1",
              RJ_ARGS(RJ_INT(number)));
}

int64_t rj_store_last_board_ticket(rj_db *db, int64_t number)
{
    return rj_db_number(db, "SELECT max(number) FROM tickets WHERE board = ?1",
                        RJ_ARGS(RJ_INT(number)), 0);
}

bool rj_store_manifest_board_made(rj_db *db, const char *id, const char *game)
{
    return rj_db_number(db, "SELECT 1 FROM manifest_boards WHERE id = ?1 AND game = ?2",
                        RJ_ARGS(RJ_TEXT(id), RJ_TEXT(game)), 0) != 0;
}

void rj_store_add_manifest_board(rj_db *db, const char *id, const char *game)
{
    rj_db_run(db,
              "INSERT INTO manifest_boards (id, game) VALUES (?1, ?2)"
              " ON CONFLICT (id) DO UPDATE SET game = ?2",
              RJ_ARGS(RJ_TEXT(id), RJ_TEXT(game)));
}

void rj_store_save_level_plan(rj_db *db, const rj_level_plan *plan)
{
    if (plan->next > plan->last) {
        rj_db_run(db, "DELETE FROM planned_levels WHERE number = ?1",
                  RJ_ARGS(RJ_INT(plan->number)));
        return;
    }
    rj_db_run(db,
              "INSERT INTO planned_levels VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)"
              " ON CONFLICT (number) DO UPDATE SET next_value = ?4, last_value = ?5",
              RJ_ARGS(RJ_INT(plan->number), RJ_TEXT(plan->id), RJ_TEXT(plan->start_name),
                      RJ_INT(plan->next), RJ_INT(plan->last), RJ_TEXT(plan->title),
                      RJ_TEXT(rj_buffer_text(&plan->settings)), RJ_INT(plan->by_manifest),
                      RJ_INT(plan->action), RJ_TEXT(plan->actor), RJ_INT(plan->delete_runs)));
}

bool rj_store_load_level_plan(rj_db *db, rj_level_plan *plan)
{
    rj_rows *row = rj_db_query(db,
                               "SELECT number, id, start_name, next_value, last_value, title,"
                               " settings, by_manifest, action, actor, delete_runs"
                               " FROM planned_levels ORDER BY number LIMIT 1",
                               NULL);
    bool found = rj_rows_next(row);
    if (found) {
        *plan = (rj_level_plan){.number = rj_rows_int(row, 0),
                                .next = rj_rows_int(row, 3),
                                .last = rj_rows_int(row, 4),
                                .by_manifest = rj_rows_int(row, 7) != 0,
                                .action = (rj_plan_action)rj_rows_int(row, 8),
                                .delete_runs = rj_rows_int(row, 10) != 0};
        rj_text_copy(plan->actor, sizeof plan->actor, rj_rows_text(row, 9));
        rj_text_copy(plan->id, sizeof plan->id, rj_rows_text(row, 1));
        rj_text_copy(plan->start_name, sizeof plan->start_name, rj_rows_text(row, 2));
        rj_text_copy(plan->title, sizeof plan->title, rj_rows_text(row, 5));
        rj_buffer_add_text(&plan->settings, rj_rows_text(row, 6));
    }
    rj_rows_close(row);
    return found;
}
