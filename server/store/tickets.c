#include "server/store/tickets.h"

#include "server/store/db.h"
#include "server/store/guests.h"

#define TICKET_COLUMNS                                                                             \
    "board, player, period, seed, seal_every, max_frames, issued_at, seal_count, spent_by"

void rj_store_add_ticket(rj_db *db, const rj_ticket *ticket)
{
    rj_db_run(db,
              "INSERT INTO tickets (number, " TICKET_COLUMNS ") "
              "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, 0, 0)",
              RJ_ARGS(RJ_INT(ticket->number), RJ_INT(ticket->board), RJ_INT(ticket->player),
                      RJ_INT(ticket->period), RJ_INT(ticket->seed), RJ_INT(ticket->seal_every),
                      RJ_INT(ticket->max_frames), RJ_INT(ticket->issued_at)));
}

bool rj_store_load_ticket(rj_db *db, int64_t number, rj_ticket *ticket)
{
    rj_rows *row = rj_db_look_up(
        db,
        "SELECT " TICKET_COLUMNS " FROM tickets WHERE number = ?1 AND NOT EXISTS "
        "(SELECT 1 FROM chores WHERE kind = 'drop_tickets' AND subject = tickets.board "
        "AND tickets.number < below)",
        RJ_ARGS(RJ_INT(number)));
    bool found = rj_rows_next(row);
    if (found)
        *ticket = (rj_ticket){
            .number = number,
            .board = rj_rows_int(row, 0),
            .player = rj_rows_int(row, 1),
            .period = rj_rows_int(row, 2),
            .seed = (uint64_t)rj_rows_int(row, 3),
            .seal_every = rj_rows_int(row, 4),
            .max_frames = rj_rows_int(row, 5),
            .issued_at = rj_rows_int(row, 6),
            .seal_count = rj_rows_int(row, 7),
            .spent_by = rj_rows_int(row, 8),
        };
    rj_rows_close(row);
    return found;
}

bool rj_store_ticket_passes_to(rj_db *db, const rj_ticket *ticket, const rj_player *player)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(ticket->player), RJ_INT(player->number),
                                      RJ_INT(player->shown.sender), RJ_TEXT(player->skeleton));
    return rj_db_number(db,
                        "SELECT 1 FROM players WHERE number = ?1"
                        " AND ((merged_into <> 0 AND merged_into = ?2)"
                        " OR (guest <> 0 AND (?3 = 0 OR skeleton = ?4)))",
                        arguments, 0) != 0;
}

void rj_store_give_ticket(rj_db *db, int64_t ticket, int64_t player)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(ticket), RJ_INT(player));
    int64_t before = rj_db_number(db, "SELECT player FROM tickets WHERE number = ?1",
                                  RJ_ARGS(RJ_INT(ticket)), 0);
    rj_db_run(db, "UPDATE tickets SET player = ?2 WHERE number = ?1", arguments);
    rj_store_forget_idle_guest(db, before);
}

bool rj_store_next_ticket(rj_db *db, int64_t player, rj_ticket *ticket)
{
    const rj_sql *arguments =
        RJ_ARGS(RJ_INT(player), RJ_INT(ticket->spent_by), RJ_INT(ticket->number));
    rj_rows *row =
        rj_db_query(db,
                    "SELECT number, spent_by FROM tickets WHERE player = ?1"
                    " AND (spent_by, number) > (?2, ?3) ORDER BY spent_by, number LIMIT 1",
                    arguments);
    bool found = rj_rows_next(row);
    if (found)
        *ticket = (rj_ticket){.number = rj_rows_int(row, 0), .spent_by = rj_rows_int(row, 1)};
    rj_rows_close(row);
    return found;
}

bool rj_store_spend_ticket(rj_db *db, int64_t ticket, int64_t run)
{
    int64_t spender = rj_db_look_up_number(db, "SELECT spent_by FROM tickets WHERE number = ?1",
                                           RJ_ARGS(RJ_INT(ticket)), -1);
    if (spender == 0)
        rj_db_defer(db, "UPDATE tickets SET spent_by = ?2 WHERE number = ?1",
                    RJ_ARGS(RJ_INT(ticket), RJ_INT(run)));
    return spender == 0 || spender == run;
}

void rj_store_add_seal(rj_db *db, int64_t ticket, const rj_seal *seal)
{
    rj_db_defer(db, "INSERT INTO seals (ticket, frame, hash, received_at) VALUES (?1, ?2, ?3, ?4)",
                RJ_ARGS(RJ_INT(ticket), RJ_INT(seal->frame), RJ_BLOB(seal->hash, seal->size),
                        RJ_INT(seal->received_at)));
    rj_db_defer(db, "UPDATE tickets SET seal_count = seal_count + 1 WHERE number = ?1",
                RJ_ARGS(RJ_INT(ticket)));
}

static size_t read_seals(rj_rows *rows, rj_seal *seals, size_t capacity)
{
    size_t count = 0;
    while (count < capacity && rj_rows_next(rows)) {
        rj_seal *seal = &seals[count++];
        *seal = (rj_seal){.frame = rj_rows_int(rows, 0), .received_at = rj_rows_int(rows, 1)};
        size_t size = 0;
        const void *hash = rj_rows_blob(rows, 2, &size);
        if (size > 0 && size <= sizeof seal->hash) {
            seal->size = size;
            memcpy(seal->hash, hash, size);
        }
    }
    rj_rows_close(rows);
    return count;
}

bool rj_store_load_seal(rj_db *db, int64_t ticket, int64_t frame, rj_seal *seal)
{
    return read_seals(
        rj_db_look_up(db,
                      "SELECT frame, received_at, hash FROM seals "
                      "JOIN tickets ON number = ticket WHERE ticket = ?1 AND frame = ?2",
                      RJ_ARGS(RJ_INT(ticket), RJ_INT(frame))),
        seal, 1);
}

size_t rj_store_load_seals(rj_db *db, int64_t ticket, int64_t until, rj_seal *seals,
                           size_t capacity)
{
    return read_seals(rj_db_query(db,
                                  "SELECT frame, received_at, hash FROM seals "
                                  "WHERE ticket = ?1 AND received_at <= ?2 ORDER BY frame",
                                  RJ_ARGS(RJ_INT(ticket), RJ_INT(until))),
                      seals, capacity);
}

void rj_store_add_clock_step(rj_db *db, int64_t number, int64_t milliseconds)
{
    rj_db_run(db, "INSERT INTO clock_steps (number, milliseconds) VALUES (?1, ?2)",
              RJ_ARGS(RJ_INT(number), RJ_INT(milliseconds)));
    rj_db_run(db,
              "DELETE FROM clock_steps WHERE number IN "
              "(SELECT number FROM clock_steps ORDER BY number DESC LIMIT 1 OFFSET ?1)",
              RJ_ARGS(RJ_INT(RJ_KEPT_CLOCK_STEPS)));
}

int64_t rj_store_clock_steps_since(rj_db *db, int64_t number)
{
    return rj_db_number(
        db, "SELECT CAST(SUM(milliseconds) AS BIGINT) FROM clock_steps WHERE number > ?1",
        RJ_ARGS(RJ_INT(number)), 0);
}
