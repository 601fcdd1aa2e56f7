#include "server/store/expiry.h"

#include "server/base/clock.h"
#include "server/store/guests.h"
#include "server/store/numbers.h"
#include "server/store/runs.h"

/* A run that `reverify` took off its board was once accepted, and can be again: it stays. The
 * first condition lets the databases use their index of unlisted runs. */
#define EXPIRING(status)                                                                           \
    " FROM runs WHERE status <> 'accepted' AND status = " status " AND NOT EXISTS (SELECT 1 FROM " \
    "events WHERE events.run <> 0 AND events.run = runs.number AND action || '' = 'reverify')"
/* 512 bytes stand for the rest of the row and its indexes. */
#define SELECT_WEIGHTS "SELECT number, submitted_at, size + LENGTH(meta) + LENGTH(output) + 512"
/* A pending run still needs its ticket, and so does a failed one, which can be tried again. */
#define UNUSED_TICKETS                                                                             \
    " FROM tickets WHERE spent_by = 0 AND NOT EXISTS (SELECT 1 FROM runs WHERE ticket <> 0"        \
    " AND status IN ('pending', 'failed') AND ticket = tickets.number)"

typedef struct {
    int64_t now, days;
    int64_t count, weight;
} allowance;

/* Rows are a number, a time and a weight. Gives the first from which on they have to go, or 0.
 *
 * A wrong clock puts times out of order. So a row that seems too old takes none with it that is
 * still young, and one that is dated in the future holds none back. */
static int64_t find_cutoff(rj_rows *rows, allowance left)
{
    int64_t cutoff = 0;
    while (left.count >= 0 && left.weight >= 0 && rj_rows_next(rows)) {
        int64_t age = left.now - rj_rows_int(rows, 1);
        left.count--;
        left.weight -= rj_rows_int(rows, 2);
        bool too_old = age > left.days * RJ_DAY;
        if (!too_old && age >= 0)
            cutoff = 0;
        if (cutoff == 0 && (too_old || left.count < 0 || left.weight < 0))
            cutoff = rj_rows_int(rows, 0);
    }
    rj_rows_close(rows);
    return cutoff;
}

void rj_store_find_expired(rj_db *db, const rj_retention *retention,
                           rj_expired_range ranges[RJ_EXPIRED_RANGES])
{
    static const char newest_first[] = SELECT_WEIGHTS EXPIRING("?1") " ORDER BY number DESC";
    static const char oldest_first[] =
        SELECT_WEIGHTS EXPIRING("'failed'") " AND number > ?1 ORDER BY number";
    static const char tickets[] =
        "SELECT number, issued_at, seal_count" UNUSED_TICKETS " ORDER BY number DESC";
    int64_t now = retention->now, bytes = retention->max_bytes, most = retention->max_tickets;

    int64_t rejected = find_cutoff(rj_db_stream(db, newest_first, RJ_ARGS(RJ_TEXT("rejected"))),
                                   (allowance){now, retention->rejected_days, INT64_MAX, bytes});
    int64_t old_failed = find_cutoff(rj_db_stream(db, newest_first, RJ_ARGS(RJ_TEXT("failed"))),
                                     (allowance){now, RJ_FAILED_RUN_DAYS, INT64_MAX, INT64_MAX});
    int64_t surplus_failed =
        find_cutoff(rj_db_stream(db, oldest_first, RJ_ARGS(RJ_INT(old_failed))),
                    (allowance){now, INT64_MAX / RJ_DAY, INT64_MAX, bytes});
    int64_t ticket = find_cutoff(
        rj_db_stream(db, tickets, NULL),
        (allowance){now, RJ_TICKET_DAYS, most, most * RJ_SEALS_PER_TICKET + RJ_MAX_SEALS});

    ranges[0] = (rj_expired_range){RJ_EXPIRING_REJECTED, 1, rejected};
    ranges[1] = (rj_expired_range){RJ_EXPIRING_FAILED, 1, old_failed};
    ranges[2] =
        (rj_expired_range){RJ_EXPIRING_FAILED, surplus_failed, surplus_failed ? INT64_MAX : -1};
    ranges[3] = (rj_expired_range){RJ_EXPIRING_TICKET, 1, ticket};
}

#define IN_RANGE(rows) "SELECT number" rows " AND number BETWEEN ?1 AND ?2 ORDER BY number LIMIT ?3"

size_t rj_store_list_expired(rj_db *db, const rj_expired_range *range, int64_t *numbers,
                             size_t capacity)
{
    static const char *const lists[] = {[RJ_EXPIRING_REJECTED] = IN_RANGE(EXPIRING("'rejected'")),
                                        [RJ_EXPIRING_FAILED] = IN_RANGE(EXPIRING("'failed'")),
                                        [RJ_EXPIRING_TICKET] = IN_RANGE(UNUSED_TICKETS)};
    return rj_db_numbers(db, lists[range->kind],
                         RJ_ARGS(RJ_INT(range->first), RJ_INT(range->last), RJ_INT(capacity)),
                         numbers, capacity);
}

static int64_t delete_ticket(rj_db *db, int64_t number)
{
    return rj_db_number(db, "DELETE FROM tickets WHERE number = ?1 RETURNING player",
                        RJ_ARGS(RJ_INT(number)), 0);
}

void rj_store_delete_expired(rj_db *db, rj_expiring kind, int64_t number)
{
    if (rj_store_list_expired(db, &(rj_expired_range){kind, number, number}, &number, 1) == 1)
        rj_store_forget_idle_guest(db, kind == RJ_EXPIRING_TICKET
                                           ? delete_ticket(db, number)
                                           : rj_store_delete_run(db, number));
}

int64_t rj_store_last_number_below(rj_db *db, int64_t limit)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(limit));
    int64_t run = rj_db_number(db, "SELECT max(number) FROM runs WHERE number < ?1", arguments, 0);
    int64_t ticket =
        rj_db_number(db, "SELECT max(number) FROM tickets WHERE number < ?1", arguments, 0);
    return run > ticket ? run : ticket;
}
