#include "server/store/expiry.h"

#include "server/store/numbers.h"
#include "server/store/runs.h"

/* A run that `reverify` rejected was once accepted, and can be again: it stays. */
#define REFUSED                                                                                    \
    "status <> 'accepted' AND status IN ('rejected', 'failed') AND NOT EXISTS (SELECT 1 FROM "     \
    "events WHERE events.run <> 0 AND events.run = runs.number AND action = 'reverify')"
/* A pending run still needs its ticket, and so does a failed one, which can be tried again. */
#define UNUSED                                                                                     \
    "spent_by = 0 AND number NOT IN (SELECT ticket FROM runs WHERE status <> 'accepted' "          \
    "AND status IN ('pending', 'failed') AND ticket <> 0)"

/* Rows are a number, a time and a weight, newest first. */
static int64_t find_cutoff(rj_rows *rows, int64_t oldest, int64_t max_count, int64_t max_weight)
{
    int64_t cutoff = 0, count = 0, weight = 0;
    while (cutoff == 0 && rj_rows_next(rows)) {
        weight += rj_rows_int(rows, 2);
        if (rj_rows_int(rows, 1) < oldest || ++count > max_count || weight > max_weight)
            cutoff = rj_rows_int(rows, 0);
    }
    rj_rows_close(rows);
    return cutoff;
}

int64_t rj_store_refused_cutoff(rj_db *db, int64_t oldest, int64_t max_bytes)
{
    /* 512 bytes stand for the rest of the row and its indexes. The + 0 keeps SQLite from walking
     * every run in order, rather than sorting these few. */
    return find_cutoff(rj_db_stream(db,
                                    "SELECT number, submitted_at, size + LENGTH(meta) + "
                                    "LENGTH(output) + 512 FROM runs WHERE " REFUSED
                                    " ORDER BY number + 0 DESC",
                                    NULL),
                       oldest, INT64_MAX, max_bytes);
}

int64_t rj_store_ticket_cutoff(rj_db *db, int64_t oldest, int64_t max_tickets)
{
    return find_cutoff(rj_db_stream(db,
                                    "SELECT number, issued_at, seal_count FROM tickets "
                                    "WHERE " UNUSED " ORDER BY number DESC",
                                    NULL),
                       oldest, max_tickets, max_tickets * RJ_SEALS_PER_TICKET + RJ_MAX_SEALS);
}

static void forget_idle_guest(rj_db *db, int64_t player)
{
    rj_db_run(db,
              "DELETE FROM players WHERE number = ?1 AND guest = 1 AND banned = 0 "
              "AND NOT EXISTS (SELECT 1 FROM runs WHERE player = ?1) "
              "AND NOT EXISTS (SELECT 1 FROM retired_runs WHERE player = ?1) "
              "AND NOT EXISTS (SELECT 1 FROM tickets WHERE player = ?1)",
              RJ_ARGS(RJ_INT(player)));
}

static int64_t delete_ticket(rj_db *db, int64_t number)
{
    return rj_db_number(db, "DELETE FROM tickets WHERE number = ?1 RETURNING player",
                        RJ_ARGS(RJ_INT(number)), 0);
}

/* `delete_row` takes a number that `list` gave, and returns that row's player. */
static bool expire(rj_db *db, const char *list, int64_t (*delete_row)(rj_db *, int64_t),
                   int64_t cutoff)
{
    int64_t numbers[RJ_SWEEP_BATCH];
    size_t count = rj_db_numbers(db, list, RJ_ARGS(RJ_INT(cutoff), RJ_INT(RJ_SWEEP_BATCH)), numbers,
                                 RJ_SWEEP_BATCH);
    for (size_t i = 0; i < count; i++)
        forget_idle_guest(db, delete_row(db, numbers[i]));
    return count == RJ_SWEEP_BATCH;
}

bool rj_store_expire_refused(rj_db *db, int64_t cutoff)
{
    return expire(db, "SELECT number FROM runs WHERE " REFUSED " AND number <= ?1 LIMIT ?2",
                  rj_store_delete_run, cutoff);
}

bool rj_store_expire_tickets(rj_db *db, int64_t cutoff)
{
    return expire(db, "SELECT number FROM tickets WHERE " UNUSED " AND number <= ?1 LIMIT ?2",
                  delete_ticket, cutoff);
}
