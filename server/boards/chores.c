#include "server/boards/chores.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/threads.h"
#include "server/boards/bests.h"
#include "server/boards/levels.h"
#include "server/boards/moves.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* ---- One batch ---- */

/* Listing a batch's runs can use up its time, as on a distant or busy PostgreSQL. It still does
 * this many, or it would make a list and a commit for every run. */
enum {
    FEWEST_RUNS = 16
};

typedef struct {
    rj_db *db;
    rj_chore *chore;
    rj_board board; /* of the last run, to spare loading it for each */
    bool players_have_chores;
    size_t runs_done;
    rj_status status;
    rj_error *error;
} refresh_batch;

static void rank_run_again(refresh_batch *batch, const rj_chore_run *row)
{
    const rj_best *run = &row->run.best;
    int64_t tiebreak = run->tiebreak;
    if (row->played && !rj_bests_measure_tiebreak(&batch->board, &row->run, &tiebreak))
        batch->status = rj_fail_memory(batch->error);
    if (tiebreak != run->tiebreak)
        rj_store_set_tiebreak(batch->db, run->run, tiebreak);
    /* Memory has the new ranks already, so the log of changes need not hear of this. But a player's
     * own chore could then miss a best that has moved to a run which it has passed. */
    if (row->decides_best && batch->players_have_chores)
        rj_bests_refresh(batch->db, &batch->board, run->period, run->player);
    else if (row->decides_best)
        rj_bests_rewrite(batch->db, &batch->board, run->period, run->player);
}

static bool refresh_run(const rj_chore_run *row, void *context)
{
    refresh_batch *batch = context;
    const rj_best *run = &row->run.best;
    bool whole_board = batch->chore->kind == RJ_CHORE_RANK_BOARD;
    rj_status status = RJ_OK;
    if (batch->board.number != row->board && (whole_board || row->decides_best))
        status = rj_board_load(batch->db, row->board, &batch->board, batch->error);

    if (status == RJ_OK && whole_board)
        rank_run_again(batch, row);
    else if (status == RJ_OK && row->decides_best)
        rj_bests_refresh(batch->db, &batch->board, run->period, run->player);
    else if (status != RJ_NOT_FOUND) /* a board that is being deleted needs no bests */
        batch->status = status;
    batch->chore->below = run->run;
    return batch->status == RJ_OK &&
           (++batch->runs_done < FEWEST_RUNS || rj_db_time_left(batch->db));
}

static bool trim_player(const rj_chore_run *row, void *context)
{
    refresh_batch *batch = context;
    const rj_best *run = &row->run.best;
    rj_run whose = {.board = row->board,
                    .period = run->period,
                    .player = run->player,
                    .proof = row->proof,
                    .sender = row->sender};
    /* Guests of one name share a best, but each has a `keep` of their own. */
    while ((row->decides_best || row->guest) && !rj_bests_trim(batch->db, &batch->board, &whose, 0))
        if (!rj_db_time_left(batch->db))
            return false;
    batch->chore->below = run->run;
    return ++batch->runs_done < FEWEST_RUNS || rj_db_time_left(batch->db);
}

/* True once it is done. Which runs are a player's worst is not known while the board is being
 * ranked, so it waits for that. */
static bool trim_board(refresh_batch *batch)
{
    int64_t number = batch->chore->subject;
    rj_status status = rj_board_load(batch->db, number, &batch->board, batch->error);
    if (status != RJ_OK || batch->board.keep == 0) {
        batch->status = status == RJ_NOT_FOUND ? RJ_OK : status;
        return true;
    }
    return !rj_store_find_stale_bests(batch->db, number).board &&
           rj_store_each_chore_run(batch->db, batch->chore, trim_player, batch);
}

/* Does one batch, and then stores the chore or deletes it. Only plans of levels need `games`. */
static rj_status do_batch(rj_db *db, rj_games *games, rj_chore *chore, bool *done, rj_error *error)
{
    refresh_batch batch = {.db = db, .chore = chore, .error = error};
    switch (chore->kind) {
    case RJ_CHORE_ERASE_PLAYER:
        *done = rj_store_purge_player(db, chore);
        if (*done)
            rj_db_wipe_log(db);
        break;
    case RJ_CHORE_TRIM_BOARD:
        *done = trim_board(&batch);
        break;
    case RJ_CHORE_PLANNED_LEVELS:
        assert(games);
        batch.status = rj_levels_do_batch(db, games, done, error);
        break;
    case RJ_CHORE_DROP_TICKETS:
        *done = rj_store_purge_tickets(db, chore);
        break;
    case RJ_CHORE_DELETE_BOARD:
        *done = rj_store_purge_board(db, chore);
        break;
    case RJ_CHORE_MERGE_RUNS:
    case RJ_CHORE_BRING_RUNS:
    case RJ_CHORE_SET_APART:
        batch.status = rj_moves_do_batch(db, chore, done, error);
        break;
    default:
        batch.players_have_chores = rj_store_find_stale_bests(db, chore->subject).some_players;
        *done = rj_store_each_chore_run(db, chore, refresh_run, &batch);
    }
    if (*done)
        rj_store_delete_chore(db, chore->kind, chore->subject);
    else
        rj_store_save_chore(db, chore);
    return batch.status;
}

static rj_status start(rj_db *db, rj_chore chore, rj_error *error)
{
    assert(chore.subject != 0 && chore.below > 0);
    bool done;
    rj_store_save_chore(db, &chore); /* the batch itself asks which bests are stale */
    return do_batch(db, NULL, &chore, &done, error);
}

rj_status rj_chore_start(rj_db *db, rj_chore_kind kind, int64_t subject, int64_t below,
                         rj_error *error)
{
    return start(db, (rj_chore){kind, subject, below, 0}, error);
}

rj_status rj_chore_start_moving(rj_db *db, rj_chore_kind kind, int64_t subject, int64_t target,
                                rj_error *error)
{
    return start(db, (rj_chore){kind, subject, INT64_MAX, target}, error);
}

/* ---- Batch after batch ---- */

typedef struct {
    rj_games *games;
    rj_chore chore;
    bool done;
} progress;

static rj_status check_if_done(rj_db *db, void *context, rj_error *error)
{
    progress *job = context;
    (void)error;
    job->done = !rj_store_load_chore(db, &job->chore);
    return RJ_OK;
}

/* Another thread or node may have moved the chore on, so its place is read again each time. */
static rj_status do_next_batch(rj_db *db, void *context, rj_error *error)
{
    progress *job = context;
    check_if_done(db, job, error);
    return job->done ? RJ_OK : do_batch(db, job->games, &job->chore, &job->done, error);
}

static void work_on(rj_store *store, rj_games *games, rj_chore chore, int64_t milliseconds)
{
    progress job = {.games = games, .chore = chore};
    rj_error error;
    int64_t began = rj_clock_ticks();
    rj_status status = rj_store_read(store, check_if_done, &job, &error);
    while (status == RJ_OK && !job.done && rj_clock_ticks() - began < milliseconds)
        status = rj_store_write(store, do_next_batch, &job, &error);
    if (status != RJ_OK && status != RJ_STORAGE_UNAVAILABLE) /* which the store has logged */
        rj_log(RJ_LOG_WARN, "a large change will be finished later: %s", error.detail);
}

void rj_chore_finish(rj_store *store, rj_chore_kind kind, int64_t subject, int64_t milliseconds)
{
    work_on(store, NULL, (rj_chore){.kind = kind, .subject = subject}, milliseconds);
}

void rj_chore_finish_plans(rj_store *store, rj_games *games, int64_t milliseconds)
{
    work_on(store, games, (rj_chore){.kind = RJ_CHORE_PLANNED_LEVELS, .subject = RJ_ALL_PLANS},
            milliseconds);
}

/* ---- The thread ---- */

enum {
    TURN = 100 /* milliseconds on one chore before the next has its turn */
};

struct rj_chore_thread {
    rj_store *store;
    rj_games *games;
    rj_threads *threads;
};

static rj_status list_chores(rj_db *db, void *context, rj_error *error)
{
    rj_store_list_chores(db, context);
    return rj_buffer_status(context, error);
}

/* True if a chore used its whole turn, and so has more to do at once. */
static bool give_each_a_turn(rj_chore_thread *self)
{
    rj_buffer chores = {0};
    rj_error error;
    bool more = false;
    rj_status status = rj_store_read(self->store, list_chores, &chores, &error);
    for (size_t at = 0; status == RJ_OK && at < chores.size && !rj_threads_stopping(self->threads);
         at += sizeof(rj_chore)) {
        rj_chore chore;
        memcpy(&chore, chores.data + at, sizeof chore);
        int64_t began = rj_clock_ticks();
        work_on(self->store, self->games, chore, TURN);
        more = more || rj_clock_ticks() - began >= TURN;
    }
    rj_buffer_free(&chores);
    return more;
}

static void do_chores(void *context)
{
    rj_chore_thread *self = context;
    while (!rj_threads_stopping(self->threads))
        if (!give_each_a_turn(self))
            rj_threads_sleep(self->threads, RJ_SECOND);
}

rj_status rj_chore_thread_start(rj_store *store, rj_games *games, rj_chore_thread **thread,
                                rj_error *error)
{
    rj_chore_thread *self = malloc(sizeof *self);
    if (!self)
        return rj_fail_memory(error);
    *self = (rj_chore_thread){store, games, rj_threads_open(1)};
    rj_status status = self->threads ? rj_threads_start(self->threads, do_chores, self, error)
                                     : rj_fail_memory(error);
    if (status == RJ_OK)
        *thread = self;
    else
        rj_chore_thread_stop(self);
    return status;
}

void rj_chore_thread_stop(rj_chore_thread *thread)
{
    if (!thread)
        return;
    rj_threads_close(thread->threads);
    free(thread);
}
