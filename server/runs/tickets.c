#include "server/runs/tickets.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/runs/attempt.h"
#include "server/runs/entry.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

void rj_tickets_open(rj_runs *runs)
{
    int64_t now = rj_clock_now(), behind = rj_number_time(rj_number_next(now)) - now;
    runs->steps_recorded = rj_clock_stepped_back() - (behind > RJ_SECOND ? behind : 0);
}

static rj_status add_step(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    rj_store_add_clock_step(db, rj_number_next(rj_clock_now()), *(const int64_t *)context);
    return RJ_OK;
}

rj_status rj_tickets_note_clock(rj_runs *runs, rj_error *error)
{
    pthread_mutex_lock(&runs->steps_lock);
    int64_t step = rj_clock_stepped_back() - runs->steps_recorded;
    rj_status status = step > 0 ? rj_store_write(runs->parts.store, add_step, &step, error) : RJ_OK;
    if (step > 0 && status == RJ_OK) {
        runs->steps_recorded += step;
        rj_log(RJ_LOG_WARN,
               "the clock was set back by %.1f seconds; tickets that are out are "
               "credited with that time",
               (double)step / RJ_SECOND);
    }
    pthread_mutex_unlock(&runs->steps_lock);
    return status;
}

typedef struct {
    rj_runs *runs;
    rj_board board;
    rj_player player;
    rj_ticket *ticket;
} issuing;

static int64_t longest_run(rj_games *games, const rj_board *board)
{
    int64_t longest = 0;
    for (uint32_t i = 0; i < board->version_count; i++) {
        const rj_game *game = rj_games_find(games, board->game, board->versions[i]);
        if (game && game->spec.max_frames > longest)
            longest = game->spec.max_frames;
    }
    return longest;
}

static rj_status issue(rj_db *db, void *context, rj_error *error)
{
    issuing *work = context;
    rj_board *board = &work->board;
    rj_ticket *ticket = work->ticket;
    rj_status status = rj_entry_admit(db, board, &work->player, true, ticket->issued_at, error);
    if (status == RJ_OK)
        status = rj_entry_check_open(board, error);
    if (status != RJ_OK)
        return status;

    ticket->board = board->number;
    ticket->player = work->player.number;
    ticket->period = rj_period_at(board, ticket->issued_at);
    ticket->seal_every = board->seal_every;
    ticket->max_frames = longest_run(work->runs->parts.games, board);
    if (board->seed_rule == RJ_SEED_FIXED)
        ticket->seed = board->seed;
    else if (board->seed_rule == RJ_SEED_PERIOD)
        ticket->seed = rj_period_seed(work->runs->secret, board, ticket->period);
    rj_store_add_ticket(db, ticket);
    return RJ_OK;
}

rj_status rj_tickets_issue(rj_runs *runs, const rj_board *board, const rj_player *player,
                           int64_t now, rj_ticket *ticket, int64_t *expires_at, rj_error *error)
{
    rj_status status =
        rj_tickets_note_clock(runs, error); /* first, or it would count for this one */
    *ticket = (rj_ticket){
        .number = rj_number_next(now),
        .issued_at = now,
        .seed = randombytes_random() >> 1, /* 31 bits, which every engine can hold */
    };
    issuing work = {.runs = runs, .board = *board, .player = *player, .ticket = ticket};
    if (status == RJ_OK)
        status = rj_store_write(runs->parts.store, issue, &work, error);
    *expires_at = rj_ticket_expiry(&work.board, ticket);
    return status;
}

typedef struct {
    int64_t ticket;
    rj_seal *seal;
    bool repeated;
} sealing;

static rj_status check_room(const rj_ticket *ticket, const rj_seal *seal, rj_error *error)
{
    if (ticket->spent_by || rj_clock_settled() >= ticket->issued_at + RJ_TICKET_DAYS * RJ_DAY)
        return rj_fail(error, RJ_TICKET_INVALID, "the ticket is spent, or has expired");
    if (seal->frame > ticket->max_frames)
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "frame: no run on this board has more than %" PRId64, ticket->max_frames);
    if (ticket->seal_count >= RJ_MAX_SEALS ||
        ticket->seal_count >= ticket->max_frames / ticket->seal_every + RJ_SPARE_SEALS)
        return rj_fail(error, RJ_TOO_LARGE, "the ticket has %" PRId64 " seals and takes no more",
                       ticket->seal_count);
    return RJ_OK;
}

static rj_status add_seal(rj_db *db, void *context, rj_error *error)
{
    sealing *work = context;
    rj_seal *seal = work->seal, earlier;
    rj_ticket ticket;
    if (!rj_store_load_ticket(db, work->ticket, &ticket))
        return rj_fail(error, RJ_NOT_FOUND, "there is no such ticket");

    if (rj_store_load_seal(db, work->ticket, seal->frame, &earlier)) {
        if (earlier.size != seal->size || memcmp(earlier.hash, seal->hash, seal->size) != 0)
            return rj_fail(error, RJ_SEAL_CHANGED, "frame %" PRId64 " is sealed with another hash",
                           seal->frame);
        *seal = earlier;
        work->repeated = true;
        return RJ_OK;
    }
    rj_status status = check_room(&ticket, seal, error);
    if (status == RJ_OK)
        rj_store_add_seal(db, work->ticket, seal);
    return status;
}

static void foresee_seal(rj_db *db, void *context)
{
    const sealing *work = context;
    rj_ticket ticket;
    rj_seal earlier;
    rj_store_load_ticket(db, work->ticket, &ticket);
    rj_store_load_seal(db, work->ticket, work->seal->frame, &earlier);
}

rj_status rj_tickets_seal(rj_runs *runs, int64_t ticket, rj_seal *seal, bool *repeated,
                          rj_error *error)
{
    sealing work = {.ticket = ticket, .seal = seal};
    rj_status status =
        rj_store_write_foreseen(runs->parts.store, add_seal, foresee_seal, &work, error);
    *repeated = work.repeated;
    return status;
}

typedef struct {
    const rj_run *run;
    rj_evidence *evidence;
} gathering;

static rj_status gather(rj_db *db, void *context, rj_error *error)
{
    const rj_run *run = ((gathering *)context)->run;
    rj_evidence *evidence = ((gathering *)context)->evidence;
    evidence->found = rj_store_load_ticket(db, run->ticket, &evidence->ticket);
    evidence->unmeasured = rj_store_clock_steps_since(db, run->ticket);
    if (!evidence->found || evidence->ticket.seal_count == 0)
        return RJ_OK;
    size_t capacity = (size_t)evidence->ticket.seal_count;
    evidence->seals = calloc(capacity, sizeof *evidence->seals);
    if (!evidence->seals)
        return rj_fail_memory(error);
    evidence->count = rj_store_load_seals(db, run->ticket, run->submitted_at + evidence->unmeasured,
                                          evidence->seals, capacity);
    return RJ_OK;
}

rj_status rj_tickets_evidence(rj_runs *runs, const rj_run *run, rj_evidence *evidence,
                              rj_error *error)
{
    *evidence = (rj_evidence){0};
    gathering work = {run, evidence};
    if (!run->ticket)
        return RJ_OK;
    rj_status status = rj_tickets_note_clock(runs, error);
    return status == RJ_OK ? rj_store_read(runs->parts.store, gather, &work, error) : status;
}
