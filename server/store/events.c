#include "server/store/events.h"

#include "server/store/db.h"

#include <ctype.h>

static const char *or_else(const char *text, const char *otherwise)
{
    return text && text[0] ? text : otherwise;
}

void rj_store_add_event(rj_db *db, const rj_event *event)
{
    /* The log keeps the order of the writes, whatever the clocks of the nodes say. */
    rj_number_seen(rj_db_number(db, "SELECT MAX(number) FROM events", NULL, 0));
    rj_db_run(db,
              "INSERT INTO events (number, at, actor, action, board, player, run, reason, details)"
              " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
              RJ_ARGS(RJ_INT(rj_number_next(event->at)), RJ_INT(event->at), RJ_TEXT(event->actor),
                      RJ_TEXT(event->action), RJ_TEXT(or_else(event->board, "")),
                      RJ_INT(event->player), RJ_INT(event->run),
                      RJ_TEXT(or_else(event->reason, "")), RJ_TEXT(or_else(event->details, "{}"))));
}

void rj_store_add_deed(rj_db *db, const rj_deed *deed, rj_event event)
{
    event.at = deed->now;
    event.actor = deed->actor;
    event.reason = deed->reason;
    rj_store_add_event(db, &event);
}

/* False if `reason` does not have `text` in it. */
static bool redact(const char *reason, const char *text, rj_buffer *out)
{
    const char *rest = reason;
    size_t length = strlen(text);
    rj_buffer_clear(out);
    for (const char *at = reason; (at = strcasestr(at, text)) != NULL;) {
        if ((at > reason && isalnum((unsigned char)at[-1])) || isalnum((unsigned char)at[length])) {
            at++;
            continue;
        }
        rj_buffer_add(out, rest, (size_t)(at - rest));
        rj_buffer_add_text(out, "[erased]");
        at += length;
        rest = at;
    }
    rj_buffer_add_text(out, rest);
    return rest != reason;
}

rj_status rj_store_redact_events(rj_db *db, int64_t player, const char *text, rj_error *error)
{
    if (!text[0])
        return RJ_OK;
    rj_buffer redacted = {0};
    const rj_sql *arguments = RJ_ARGS(RJ_INT(player));
    rj_rows *rows = rj_db_query(
        db, "SELECT number, reason FROM events WHERE player = ?1 AND reason <> ''", arguments);
    while (!redacted.failed && rj_rows_next(rows))
        if (redact(rj_rows_text(rows, 1), text, &redacted) && !redacted.failed)
            rj_db_run(db, "UPDATE events SET reason = ?2 WHERE number = ?1",
                      RJ_ARGS(RJ_INT(rj_rows_int(rows, 0)), RJ_TEXT(redacted.data)));
    rj_rows_close(rows);
    rj_status status = rj_buffer_status(&redacted, error);
    rj_buffer_free(&redacted);
    return status;
}

/* The name of whoever has the player's runs now. */
#define NAME                                                                                       \
    "(SELECT name FROM players WHERE number = coalesce((SELECT coalesce(nullif(merged_into, 0),"   \
    " number) FROM players WHERE number = events.player), heir))"

/* Every list takes the same arguments. `indexed` repeats the condition that has the best index. */
#define LIST(indexed)                                                                              \
    "SELECT number, at, actor, action, board, player, run, reason, details, " NAME                 \
    " FROM events WHERE " indexed " number < ?1 AND (?2 = 0 OR run = ?2)"                          \
    " AND (?3 = 0 OR player = ?3) AND (?5 = '' OR board = ?5) AND (?6 = '' OR action = ?6)"        \
    " AND (?7 = '' OR actor = ?7) ORDER BY number DESC LIMIT ?4"

static const char *list_for(const rj_event_filter *filter)
{
    if (filter->run)
        return LIST("run <> 0 AND run = ?2 AND");
    if (filter->player)
        return LIST("player <> 0 AND player = ?3 AND");
    if (filter->board)
        return filter->action ? LIST("board <> '' AND board = ?5 AND action = ?6 AND")
                              : LIST("board <> '' AND board = ?5 AND");
    if (filter->actor)
        return filter->action ? LIST("actor = ?7 AND action = ?6 AND") : LIST("actor = ?7 AND");
    return filter->action ? LIST("action = ?6 AND") : LIST("");
}

void rj_store_each_event(rj_db *db, const rj_event_filter *filter,
                         void (*visit)(const rj_event *event, void *context), void *context)
{
    const rj_sql *arguments =
        RJ_ARGS(RJ_INT(filter->before ? filter->before : INT64_MAX), RJ_INT(filter->run),
                RJ_INT(filter->player), RJ_INT(filter->limit), RJ_TEXT(or_else(filter->board, "")),
                RJ_TEXT(or_else(filter->action, "")), RJ_TEXT(or_else(filter->actor, "")));
    rj_rows *rows = rj_db_query(db, list_for(filter), arguments);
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
            .name = rj_rows_text(rows, 9),
        };
        visit(&event, context);
    }
    rj_rows_close(rows);
}
