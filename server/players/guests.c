#include "server/players/guests.h"

#include "server/base/clock.h"
#include "server/boards/chores.h"
#include "server/boards/run_state.h"
#include "server/players/merges.h"
#include "server/store/guests.h"
#include "server/store/moves.h"
#include "server/webhooks/announce.h"

#include <sodium.h>
#include <string.h>

int64_t rj_guest_proof_hash(const rj_guest_proof *proof)
{
    rj_token_hash hash = rj_token_digest(proof->text);
    uint64_t bits = 0;
    for (size_t i = 0; i < sizeof bits; i++)
        bits = bits << 8 | hash.bytes[i];
    return (int64_t)(bits >> 1 | 1);
}

/* The name is part of it, so that one address has another number under each name. */
int64_t rj_guest_sender(const rj_secret *secret, rj_address address, const rj_player *named)
{
    uint8_t hash[crypto_generichash_BYTES_MIN];
    crypto_generichash_state state;
    crypto_generichash_init(&state, secret->bytes, sizeof secret->bytes, sizeof hash);
    crypto_generichash_update(&state, (const uint8_t *)&address, sizeof address);
    crypto_generichash_update(&state, (const uint8_t *)named->skeleton, strlen(named->skeleton));
    crypto_generichash_final(&state, hash, sizeof hash);
    return 1 + (hash[0] << 8 | hash[1]);
}

void rj_guest_identify(const rj_secret *secret, rj_address address, rj_guest_proof *proof,
                       rj_player *guest)
{
    if (!proof->text[0]) {
        rj_text_copy(proof->text, sizeof proof->text, rj_token_make("rjg_").text);
        guest->shown.sender = rj_guest_sender(secret, address, guest);
    }
    guest->shown.proof = rj_guest_proof_hash(proof);
}

/* ---- Bringing runs ---- */

typedef struct {
    int64_t proof;
    rj_player *player;
    int64_t count;
    int64_t below; /* of the runs under a ban, those still to do; 0 when none is */
} bringing;

static rj_status count_runs(rj_db *db, void *context, rj_error *error)
{
    bringing *work = context;
    (void)error;
    work->count = rj_store_count_proved_runs(db, work->proof);
    return RJ_OK;
}

static rj_status start(rj_db *db, void *context, rj_error *error)
{
    const bringing *work = context;
    rj_status status = rj_player_reload(db, work->player, error);
    if (status != RJ_OK)
        return status;
    return rj_chore_start_moving(db, RJ_CHORE_BRING_RUNS, work->proof, work->player->number, error);
}

/* A guest name's ban does not say who earned it, so only an admin puts such a run back on a board.
 * One that does not stand now is held if it ever does. */
static rj_status move_and_hold(rj_db *db, const rj_moving_run *moving, int64_t target,
                               rj_error *error)
{
    rj_run run = {0};
    rj_board board = {0};
    if (!rj_announced_board(db, moving->board, &board))
        return RJ_OK;
    rj_store_move_run(db, moving->number, target);
    rj_store_pass_on_events(db, moving->player, target);
    rj_bests_refresh(db, &board, moving->period, moving->player);
    if (rj_store_load_run(db, moving->number, &run) && run.status == RJ_RUN_ACCEPTED) {
        rj_state_change(&run, RJ_HOLD);
        rj_announce_run(db, NULL, &board, &run, (rj_run_before){RJ_RUN_ACCEPTED, run.flag_set});
        rj_store_add_deed(
            db, &(rj_deed){"server", "brought from a banned guest", rj_clock_now()},
            (rj_event){.action = "hold", .board = board.id, .player = target, .run = run.number});
    }
    run.was_held = true;
    rj_store_update_run(db, &run);
    rj_status status = rj_run_check_memory(&run, error);
    rj_run_free(&run);
    return status;
}

/* This needs no chore: what a crash leaves behind still has the proof, and is on no board. */
static rj_status bring_batch_from_ban(rj_db *db, void *context, rj_error *error)
{
    bringing *work = context;
    rj_moving_run runs[RJ_SWEEP_BATCH];
    rj_status status = rj_player_reload(db, work->player, error);
    rj_chore place = {RJ_CHORE_BRING_RUNS, work->proof, work->below, work->player->number};
    size_t count = rj_store_list_moving_runs(db, &place, runs), next = 0;
    for (; status == RJ_OK && next < count && (next == 0 || rj_db_time_left(db)); next++)
        if (runs[next].may_move && runs[next].under_ban)
            status = move_and_hold(db, &runs[next], place.target, error);
    work->below = next > 0 ? runs[next - 1].number : 0;
    return status;
}

rj_status rj_guests_bring_runs(rj_store *store, const rj_guest_proof *proof, rj_player *player,
                               int64_t *count, rj_error *error)
{
    bringing work = {.proof = rj_guest_proof_hash(proof), .player = player, .below = INT64_MAX};
    rj_status status = rj_store_read(store, count_runs, &work, error);
    int64_t before = work.count;
    if (status == RJ_OK)
        status = rj_store_write(store, start, &work, error);
    if (status == RJ_OK) {
        rj_chore_finish(store, RJ_CHORE_BRING_RUNS, work.proof, INT64_MAX);
        status = rj_store_read(store, count_runs, &work, error);
    }
    while (status == RJ_OK && work.count > 0 && work.below > 0)
        status = rj_store_write(store, bring_batch_from_ban, &work, error);
    if (status == RJ_OK && work.count > 0)
        status = rj_store_read(store, count_runs, &work, error);
    *count = before > work.count ? before - work.count : 0;
    return status;
}

/* ---- Setting one poster apart ---- */

typedef struct {
    int64_t named, run;
    const rj_deed *deed;
    rj_id named_id;
    int64_t poster;
} parting;

static rj_status set_apart(rj_db *db, void *context, rj_error *error)
{
    parting *work = context;
    rj_player named;
    rj_run run = {0};
    bool theirs = rj_store_load_run(db, work->run, &run) && run.player == work->named;
    int64_t proof = run.proof, sender = run.sender;
    rj_run_free(&run);
    if (!theirs || !rj_player_load(db, work->named, &named))
        return rj_fail(error, RJ_NOT_FOUND, "run: that player has no such run");
    work->poster = named.number;
    if (!named.guest || named.apart)
        return RJ_OK;
    if (proof == 0)
        return rj_fail(error, RJ_CONFLICT,
                       "run: it was stored by version 1.0.0, which kept no note of who sent it. "
                       "Remove the run, or act on all the guests called \"%s\"",
                       named.name);
    rj_status status = rj_merges_check_none(db, named.number, error);
    if (status != RJ_OK)
        return status;

    work->poster = rj_store_set_poster_apart(db, named.number, rj_poster_key(proof, sender),
                                             rj_number_next(work->deed->now));
    if (work->poster == named.number) /* their bests repeat what has changed */
        return rj_chore_start(db, RJ_CHORE_REFRESH_PLAYER, named.number, INT64_MAX, error);
    rj_merges_log(db, "set_apart", &work->named_id, work->poster,
                  &(rj_deed){.actor = work->deed->actor, .now = work->deed->now});
    return rj_chore_start_moving(db, RJ_CHORE_SET_APART, named.number, work->poster, error);
}

rj_status rj_guests_set_apart(rj_store *store, int64_t run, const rj_deed *deed, int64_t *player,
                              rj_error *error)
{
    parting work = {*player, run, deed, rj_id_write(rj_store_secret(store), RJ_ID_PLAYER, *player),
                    0};
    rj_merges_finish(store, work.named);
    rj_status status = rj_store_write(store, set_apart, &work, error);
    if (status == RJ_OK) {
        rj_chore_finish(store, RJ_CHORE_SET_APART, work.named, INT64_MAX);
        *player = work.poster;
    }
    return status;
}

static rj_status check_alone(rj_db *db, void *context, rj_error *error)
{
    rj_player player;
    if (rj_player_load(db, *(const int64_t *)context, &player) && player.guest && !player.apart &&
        rj_store_guest_is_several(db, player.number))
        return rj_fail(error, RJ_CONFLICT,
                       "several people have posted as the guest \"%s\". Give `run` to erase only "
                       "whoever sent that run, or `everybody` to erase them all",
                       player.name);
    return RJ_OK;
}

rj_status rj_guests_check_alone(rj_store *store, int64_t player, rj_error *error)
{
    return rj_store_read(store, check_alone, &player, error);
}
