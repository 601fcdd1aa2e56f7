#include "server/boards/moves.h"

#include "server/boards/boards.h"
#include "server/store/guests.h"
#include "server/store/moves.h"

#include <assert.h>

static rj_status refresh_both(rj_db *db, const rj_moving_run *run, int64_t target, rj_error *error)
{
    rj_board board = {0};
    rj_status status = rj_board_load(db, run->board, &board, error);
    if (status == RJ_OK)
        rj_bests_refresh_moved(db, &board, run->period, run->player, target);
    return status == RJ_NOT_FOUND ? RJ_OK : status; /* a board that is being deleted needs none */
}

static bool share_a_best(const rj_moving_run *run, const rj_moving_run *other)
{
    return run->player == other->player && run->board == other->board &&
           run->period == other->period;
}

/* A registered player's row stays, without a name, so that their id leads to the target. */
static void retire(rj_db *db, int64_t number, int64_t target)
{
    rj_player player;
    rj_store_pass_on_events(db, number, target);
    if (rj_player_load(db, number, &player) && !player.guest)
        rj_store_mark_player_erased(db, number);
    rj_store_forget_idle_guest(db, number);
}

rj_status rj_moves_do_batch(rj_db *db, rj_chore *chore, bool *done, rj_error *error)
{
    assert(chore->target != 0);
    rj_moving_run runs[RJ_SWEEP_BATCH];
    size_t count = rj_store_list_moving_runs(db, chore, runs);
    rj_status status = RJ_OK;
    bool best_moved = false, going = true;
    size_t next = 0;
    while (status == RJ_OK && going && next < count) {
        const rj_moving_run *run = &runs[next++];
        if (run->may_move && !run->under_ban) {
            rj_store_move_run(db, run->number, chore->target);
            best_moved |= run->accepted;
        }
        chore->below = run->number;
        going = rj_db_time_left(db);
        if (going && next < count && share_a_best(run, &runs[next]))
            continue;
        if (best_moved)
            status = refresh_both(db, run, chore->target, error);
        best_moved = false;
        rj_store_pass_on_events(db, run->player, chore->target);
        rj_store_forget_idle_guest(db, run->player);
    }
    *done = next == count && count < RJ_SWEEP_BATCH;
    if (*done && chore->kind == RJ_CHORE_MERGE_RUNS) {
        *done = rj_store_move_remains(db, chore);
        if (*done)
            retire(db, chore->subject, chore->target);
    }
    return status;
}
