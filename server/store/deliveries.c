#include "server/store/deliveries.h"

#include "server/store/db.h"

#define COLUMNS                                                                                    \
    "number, webhook, event, created_at, board, period, player, run, facts, state, attempts, "     \
    "retry_at, tried_at, answer, detail"
#define SELECT_DELIVERIES "SELECT " COLUMNS " FROM deliveries"
#define PENDING " WHERE webhook = ?1 AND state = 0"
#define PENDING_OR_NOT " FROM deliveries WHERE webhook = ?1 AND (state = 0) = (?2 = 1)"

void rj_store_add_delivery(rj_db *db, const rj_delivery *delivery, const char *subject)
{
    rj_db_run(db,
              "INSERT INTO deliveries (" COLUMNS ", subject) VALUES (?1, ?2, ?3, ?4, ?5, ?6,"
              " NULLIF(?7, 0), ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)",
              RJ_ARGS(RJ_INT(delivery->number), RJ_INT(delivery->webhook), RJ_INT(delivery->event),
                      RJ_INT(delivery->created_at), RJ_INT(delivery->board),
                      RJ_INT(delivery->period), RJ_INT(delivery->player), RJ_INT(delivery->run),
                      RJ_TEXT(delivery->facts), RJ_INT(delivery->state), RJ_INT(delivery->attempts),
                      RJ_INT(delivery->retry_at), RJ_INT(delivery->tried_at),
                      RJ_INT(delivery->answer), RJ_TEXT(delivery->detail.detail),
                      RJ_TEXT(subject)));
}

bool rj_store_was_announced(rj_db *db, int64_t webhook, const char *subject, int64_t since)
{
    return rj_db_number(db,
                        "SELECT 1 FROM deliveries WHERE webhook = ?1 AND subject = ?2"
                        " AND created_at > ?3 AND state <> 3 LIMIT 1",
                        RJ_ARGS(RJ_INT(webhook), RJ_TEXT(subject), RJ_INT(since)), 0) != 0;
}

void rj_store_update_delivery(rj_db *db, const rj_delivery *delivery)
{
    rj_db_run(db,
              "UPDATE deliveries SET state = ?2, attempts = ?3, retry_at = ?4, tried_at = ?5,"
              " answer = ?6, detail = ?7 WHERE number = ?1",
              RJ_ARGS(RJ_INT(delivery->number), RJ_INT(delivery->state), RJ_INT(delivery->attempts),
                      RJ_INT(delivery->retry_at), RJ_INT(delivery->tried_at),
                      RJ_INT(delivery->answer), RJ_TEXT(delivery->detail.detail)));
}

static bool next_delivery(rj_rows *rows, rj_delivery *delivery)
{
    if (!rj_rows_next(rows))
        return false;
    *delivery = (rj_delivery){
        .number = rj_rows_int(rows, 0),
        .webhook = rj_rows_int(rows, 1),
        .event = (rj_hook_event)((uint64_t)rj_rows_int(rows, 2) % RJ_HOOK_EVENT_COUNT),
        .created_at = rj_rows_int(rows, 3),
        .board = rj_rows_int(rows, 4),
        .period = rj_rows_int(rows, 5),
        .player = rj_rows_int(rows, 6),
        .run = rj_rows_int(rows, 7),
        .state = (rj_delivery_state)((uint64_t)rj_rows_int(rows, 9) % RJ_DELIVERY_STATE_COUNT),
        .attempts = rj_rows_int(rows, 10),
        .retry_at = rj_rows_int(rows, 11),
        .tried_at = rj_rows_int(rows, 12),
        .answer = (unsigned)rj_rows_int(rows, 13),
    };
    rj_text_copy(delivery->facts, sizeof delivery->facts, rj_rows_text(rows, 8));
    rj_text_copy(delivery->detail.detail, sizeof delivery->detail.detail, rj_rows_text(rows, 14));
    return true;
}

static bool load_one(rj_db *db, const char *sql, const rj_sql *arguments, rj_delivery *delivery)
{
    rj_rows *rows = rj_db_query(db, sql, arguments);
    bool found = next_delivery(rows, delivery);
    rj_rows_close(rows);
    return found;
}

bool rj_store_load_delivery(rj_db *db, int64_t number, rj_delivery *delivery)
{
    return load_one(db, SELECT_DELIVERIES " WHERE number = ?1", RJ_ARGS(RJ_INT(number)), delivery);
}

static bool first_between(rj_db *db, int64_t webhook, int64_t from, int64_t to,
                          rj_delivery *delivery)
{
    return load_one(db,
                    SELECT_DELIVERIES PENDING
                    " AND retry_at BETWEEN ?2 AND ?3 ORDER BY retry_at, number LIMIT 1",
                    RJ_ARGS(RJ_INT(webhook), RJ_INT(from), RJ_INT(to)), delivery);
}

bool rj_store_next_delivery(rj_db *db, int64_t webhook, int64_t now, rj_delivery *delivery)
{
    /* A retry that is further off than any can be was timed by a clock that was wrong. */
    int64_t impossible = now + 2 * (int64_t)RJ_LONGEST_DELIVERY_WAIT_MS;
    return first_between(db, webhook, 1, now, delivery) ||
           first_between(db, webhook, 0, 0, delivery) ||
           first_between(db, webhook, impossible, INT64_MAX, delivery);
}

int64_t rj_store_count_pending_deliveries(rj_db *db, int64_t webhook)
{
    return rj_db_number(db, "SELECT count(*) FROM deliveries" PENDING, RJ_ARGS(RJ_INT(webhook)), 0);
}

void rj_store_each_delivery(rj_db *db, int64_t webhook, int64_t before, int64_t limit,
                            void (*visit)(const rj_delivery *delivery, void *context),
                            void *context)
{
    const rj_sql *arguments =
        RJ_ARGS(RJ_INT(webhook), RJ_INT(before ? before : INT64_MAX), RJ_INT(limit));
    rj_rows *rows = rj_db_query(
        db, SELECT_DELIVERIES " WHERE webhook = ?1 AND number < ?2 ORDER BY number DESC LIMIT ?3",
        arguments);
    rj_delivery delivery;
    while (next_delivery(rows, &delivery))
        visit(&delivery, context);
    rj_rows_close(rows);
}

int64_t rj_store_delivery_cutoff(rj_db *db, int64_t webhook, bool pending, int64_t kept)
{
    return rj_db_number(db,
                        "SELECT number" PENDING_OR_NOT " ORDER BY number DESC LIMIT 1 OFFSET ?3",
                        RJ_ARGS(RJ_INT(webhook), RJ_INT(pending), RJ_INT(kept)), 0);
}

int64_t rj_store_delete_deliveries(rj_db *db, int64_t webhook, bool pending, int64_t cutoff)
{
    return rj_db_run(
        db,
        "DELETE FROM deliveries WHERE number IN (SELECT number" PENDING_OR_NOT
        " AND number <= ?3 ORDER BY number LIMIT ?4)",
        RJ_ARGS(RJ_INT(webhook), RJ_INT(pending), RJ_INT(cutoff), RJ_INT(RJ_SWEEP_BATCH)));
}

void rj_store_load_overall_leader(rj_db *db, int64_t board, rj_best *best)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(board));
    rj_rows *row = rj_db_query(
        db, "SELECT period, player, run, value, tiebreak FROM overall_leaders WHERE board = ?1",
        arguments);
    if (rj_rows_next(row))
        *best = (rj_best){rj_rows_int(row, 0), rj_rows_int(row, 1), rj_rows_int(row, 2),
                          rj_rows_int(row, 3), rj_rows_int(row, 4)};
    rj_rows_close(row);
}

bool rj_store_save_overall_leader(rj_db *db, int64_t board, const rj_best *best)
{
    return rj_db_run(
               db,
               "INSERT INTO overall_leaders SELECT ?1, ?2, ?3, ?4, ?5, ?6 FROM boards, players"
               " WHERE boards.number = ?1 AND players.number = ?3 ON CONFLICT (board) DO UPDATE"
               " SET period = ?2, player = ?3, run = ?4, value = ?5, tiebreak = ?6",
               RJ_ARGS(RJ_INT(board), RJ_INT(best->period), RJ_INT(best->player), RJ_INT(best->run),
                       RJ_INT(best->value), RJ_INT(best->tiebreak))) > 0;
}
