#include "server/store/webhooks.h"

#include "server/store/db.h"

#define COLUMNS                                                                                    \
    "number, id, url, secret, format, events, board, game, origin, enabled, periods_until, "       \
    "failures, trouble, paused_until, sender, lease_until"
#define SELECT_WEBHOOKS "SELECT " COLUMNS " FROM webhooks"

static bool next_webhook(rj_rows *rows, rj_webhook *hook)
{
    if (!rj_rows_next(rows))
        return false;
    hook->number = rj_rows_int(rows, 0);
    rj_text_copy(hook->id, sizeof hook->id, rj_rows_text(rows, 1));
    rj_text_copy(hook->url, sizeof hook->url, rj_rows_text(rows, 2));
    rj_text_copy(hook->secret, sizeof hook->secret, rj_rows_text(rows, 3));
    hook->format = (rj_hook_format)((uint64_t)rj_rows_int(rows, 4) % RJ_HOOK_FORMAT_COUNT);
    hook->events = (unsigned)rj_rows_int(rows, 5);
    rj_text_copy(hook->board, sizeof hook->board, rj_rows_text(rows, 6));
    rj_text_copy(hook->game, sizeof hook->game, rj_rows_text(rows, 7));
    rj_text_copy(hook->origin, sizeof hook->origin, rj_rows_text(rows, 8));
    hook->enabled = rj_rows_int(rows, 9) != 0;
    hook->periods_until = rj_rows_int(rows, 10);
    hook->failures = rj_rows_int(rows, 11);
    rj_text_copy(hook->trouble.detail, sizeof hook->trouble.detail, rj_rows_text(rows, 12));
    hook->paused_until = rj_rows_int(rows, 13);
    hook->sender = rj_rows_int(rows, 14);
    hook->lease_until = rj_rows_int(rows, 15);
    return true;
}

static bool load_one(rj_db *db, const char *sql, const rj_sql *arguments, rj_webhook *hook)
{
    rj_rows *rows = rj_db_query(db, sql, arguments);
    bool found = next_webhook(rows, hook);
    rj_rows_close(rows);
    return found;
}

bool rj_store_load_webhook(rj_db *db, int64_t number, rj_webhook *hook)
{
    return load_one(db, SELECT_WEBHOOKS " WHERE number = ?1", RJ_ARGS(RJ_INT(number)), hook);
}

bool rj_store_find_webhook(rj_db *db, const char *id, rj_webhook *hook)
{
    return load_one(db, SELECT_WEBHOOKS " WHERE id = ?1", RJ_ARGS(RJ_TEXT(id)), hook);
}

int64_t rj_store_count_webhooks(rj_db *db)
{
    return rj_db_number(db, "SELECT count(*) FROM webhooks", NULL, 0);
}

void rj_store_each_webhook(rj_db *db, rj_webhook_visitor *visit, void *context)
{
    rj_webhook hook;
    rj_rows *rows = rj_db_query(db, SELECT_WEBHOOKS " ORDER BY id", NULL);
    while (next_webhook(rows, &hook))
        visit(db, &hook, context);
    rj_rows_close(rows);
}

void rj_store_each_subscriber(rj_db *db, unsigned events, rj_webhook_visitor *visit, void *context)
{
    rj_webhook hook;
    rj_rows *rows = rj_db_look_up(db, SELECT_WEBHOOKS " WHERE enabled = 1", NULL);
    while (next_webhook(rows, &hook))
        if (hook.events & events)
            visit(db, &hook, context);
    rj_rows_close(rows);
}

void rj_store_save_webhook(rj_db *db, const rj_webhook *hook)
{
    rj_db_run(db,
              "INSERT INTO webhooks (" COLUMNS ") VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10,"
              " ?11, ?12, ?13, ?14, ?15, ?16) ON CONFLICT (number) DO UPDATE SET url = ?3,"
              " secret = ?4, format = excluded.format, events = excluded.events, board = ?7,"
              " game = ?8, origin = ?9, enabled = excluded.enabled, periods_until = ?11,"
              " failures = ?12, trouble = ?13, paused_until = ?14, sender = ?15, lease_until = ?16",
              RJ_ARGS(RJ_INT(hook->number), RJ_TEXT(hook->id), RJ_TEXT(hook->url),
                      RJ_TEXT(hook->secret), RJ_INT(hook->format), RJ_INT(hook->events),
                      RJ_TEXT(hook->board), RJ_TEXT(hook->game), RJ_TEXT(hook->origin),
                      RJ_INT(hook->enabled), RJ_INT(hook->periods_until), RJ_INT(hook->failures),
                      RJ_TEXT(hook->trouble.detail), RJ_INT(hook->paused_until),
                      RJ_INT(hook->sender), RJ_INT(hook->lease_until)));
}

void rj_store_delete_webhook(rj_db *db, int64_t number)
{
    rj_db_run(db, "DELETE FROM webhooks WHERE number = ?1", RJ_ARGS(RJ_INT(number)));
}
