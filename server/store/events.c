#include "server/store/events.h"

#include "server/store/db.h"

static const char *or_else(const char *text, const char *otherwise)
{
    return text && text[0] ? text : otherwise;
}

void rj_store_add_event(rj_db *db, const rj_event *event)
{
    /* The log keeps the order of the writes, whatever the clocks of the nodes say. */
    rj_number_seen(rj_db_number(db, "SELECT MAX(number) FROM events", NULL, 0));
    rj_db_run(db,
              "INSERT INTO events (number, at, actor, action, board, player, run, reason, details) "
              "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
              RJ_ARGS(RJ_INT(rj_number_next(event->at)), RJ_INT(event->at), RJ_TEXT(event->actor),
                      RJ_TEXT(event->action), RJ_TEXT(or_else(event->board, "")),
                      RJ_INT(event->player), RJ_INT(event->run),
                      RJ_TEXT(or_else(event->reason, "")), RJ_TEXT(or_else(event->details, "{}"))));
}

#define LIST(indexed)                                                                              \
    "SELECT number, at, actor, action, board, player, run, reason, details FROM events "           \
    "WHERE " indexed " number < ?1 AND (?2 = 0 OR run = ?2) AND (?3 = 0 OR player = ?3) "          \
    "ORDER BY number DESC LIMIT ?4"

void rj_store_each_event(rj_db *db, const rj_event_filter *filter,
                         void (*visit)(const rj_event *event, void *context), void *context)
{
    const char *sql = filter->run      ? LIST("run <> 0 AND run = ?2 AND")
                      : filter->player ? LIST("player <> 0 AND player = ?3 AND")
                                       : LIST("");
    rj_rows *rows =
        rj_db_query(db, sql,
                    RJ_ARGS(RJ_INT(filter->before ? filter->before : INT64_MAX),
                            RJ_INT(filter->run), RJ_INT(filter->player), RJ_INT(filter->limit)));
    while (rj_rows_next(rows)) {
        rj_event event = {
            .number = rj_rows_int(rows, 0),
            .at = rj_rows_int(rows, 1),
            .actor = rj_rows_text(rows, 2),
            .action = rj_rows_text(rows, 3),
            .board = rj_rows_text(rows, 4),
            .player = rj_rows_int(rows, 5),
            .run = rj_rows_int(rows, 6),
            .reason = rj_rows_text(rows, 7),
            .details = rj_rows_text(rows, 8),
        };
        visit(&event, context);
    }
    rj_rows_close(rows);
}
