#include "server/runs/intake.h"

#include "server/runs/resends.h"
#include "server/runs/verdict.h"
#include "server/store/boards.h"
#include "server/store/run_search.h"

/* Sees that the player may post; then finds the run that this repeats, or applies the rules. */
static rj_status check(rj_db *db, rj_intake *work, bool enrol, rj_error *error)
{
    rj_attempt *attempt = work->attempt;
    rj_player *player = &work->upload.player;
    rj_run *run = &attempt->run;
    player->shown.ticket = work->entry.ticket;
    rj_status status = rj_entry_admit(db, &attempt->board, player, enrol, run->submitted_at, error);
    if (status != RJ_OK)
        return status;
    run->player = player->number;
    run->guest = player->guest;
    run->proof = player->shown.proof;
    run->sender = player->shown.sender;
    if (enrol && run->proof && !run->sender)
        rj_store_forget_sender(db, run->proof);
    rj_text_copy(run->name, sizeof run->name, player->name);

    rj_ticket ticket;
    bool holds_ticket = rj_entry_find_ticket(db, &attempt->board, player, &work->entry,
                                             &attempt->replay.seed, &ticket);
    if (enrol && holds_ticket && ticket.player != run->player)
        rj_store_give_ticket(db, ticket.number, run->player);
    run->ticket = work->entry.ticket;
    run->seed = attempt->replay.seed;
    work->resend_of = rj_resends_find(db, attempt);
    if (work->resend_of)
        return RJ_OK;
    status = rj_entry_check_open(&attempt->board, error);
    if (status == RJ_OK)
        status = rj_entry_check(attempt->runs->secret, &attempt->board, &attempt->game->spec,
                                &work->entry, holds_ticket ? &ticket : NULL, &attempt->replay,
                                &run->period, error);
    return status;
}

rj_status rj_intake_check(rj_db *db, void *context, rj_error *error)
{
    return check(db, context, false, error);
}

rj_status rj_intake_store_finished(rj_db *db, void *context, rj_error *error)
{
    rj_intake *work = context;
    rj_status status = check(db, work, true, error);
    if (status != RJ_OK || work->resend_of)
        return status;
    return rj_verdict_apply(db, work->attempt, NULL, error);
}

/* The look-ups of `check`. */
static void foresee_check(rj_db *db, rj_intake *work)
{
    rj_attempt *attempt = work->attempt;
    rj_run *run = &attempt->run;
    rj_error ignored;
    rj_ticket ticket;
    if (work->upload.player.guest && !work->upload.player.number_if_new)
        work->upload.player.number_if_new = rj_number_next(run->submitted_at);
    rj_player player = work->upload.player;
    rj_store_board_revision(db, run->board);
    rj_player_admit(db, &player, true, run->submitted_at, &ignored);
    run->player = player.number;
    if (player.shown.proof && !player.shown.sender)
        rj_store_forget_sender(db, player.shown.proof);
    if (run->ticket)
        rj_store_load_ticket(db, run->ticket, &ticket);
    rj_resends_find(db, attempt);
}

void rj_intake_foresee_finished(rj_db *db, void *context)
{
    rj_intake *work = context;
    foresee_check(db, work);
    rj_verdict_foresee(db, work->attempt);
}

static rj_status check_queue(rj_db *db, const rj_intake *work, rj_error *error)
{
    const rj_settings *settings = work->attempt->runs->parts.settings;
    if (settings->rate_limit > 0 &&
        rj_store_count_pending_from(db, work->upload.address) * RJ_PENDING_SHARES >=
            settings->max_pending)
        return rj_fail(error, RJ_RATE_LIMITED, "this address has its share of runs waiting");
    if (rj_store_count_pending_uploads(db) >= settings->max_pending)
        return rj_fail(error, RJ_OVERLOADED, "too many runs are waiting for a verdict");
    return RJ_OK;
}

rj_status rj_intake_store_pending(rj_db *db, void *context, rj_error *error)
{
    rj_intake *work = context;
    rj_attempt *attempt = work->attempt;
    rj_status status = check(db, work, true, error);
    if (status != RJ_OK || work->resend_of)
        return status;
    if (attempt->claim.lease_until == 0) /* else it has its place in the pool already */
        status = check_queue(db, work, error);
    if (status == RJ_OK) {
        rj_game_key key = rj_game_key_of(attempt->game->spec.id, attempt->game->spec.version);
        rj_store_add_run(db, &attempt->run, &attempt->stored);
        rj_store_enqueue(db, &key, &attempt->claim);
    }
    return status;
}

void rj_intake_foresee_pending(rj_db *db, void *context)
{
    foresee_check(db, context);
}
