/* The job: its thread and its way through the boards. rescore.c does each run. */
#include "server/runs/reverify.h"

#include "server/base/clock.h"
#include "server/base/json_writer.h"
#include "server/runs/replaying.h"
#include "server/store/chores.h"
#include "server/store/events.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    PENDING_WAIT_MS = 300000 /* in all, for runs of other versions that have no verdict yet */
};

/* The way through one board. */
typedef struct {
    rj_replaying *job;
    rj_replayable runs;
    rj_attempt *attempt; /* of the run in hand */
    int64_t run;
    bool waiting;
} pass;

static rj_status pause_job(rj_replaying *job, rj_error *error)
{
    rj_threads_sleep(job->runs->chores, RJ_PROGRESS_MS);
    return rj_replaying_keep_going(job, error);
}

/* A release passes over the runs that have its version. A reverify plays those too: its number is
 * above theirs if they had been received when it began. */
static rj_replayable runs_of(const rj_replaying *job, size_t index)
{
    return (rj_replayable){((const int64_t *)job->boards.data)[index],
                           job->row.game[0] ? 0 : job->row.number, job->row.version};
}

static rj_status load_next(rj_db *db, void *context, rj_error *error)
{
    pass *work = context;
    work->run = rj_store_next_replayable(db, &work->runs, work->run);
    work->attempt->run.number = work->run;
    return work->run ? rj_attempt_load(db, work->attempt, error) : RJ_OK;
}

/* A lost attempt, or no room in the queue, is only a reason to wait. */
static rj_status play(rj_replaying *job, rj_attempt *attempt, rj_error *error)
{
    rj_pool *pool = job->runs->parts.pool;
    for (int lost = 0; lost < RJ_MAX_LOST_ATTEMPTS; lost++) {
        rj_status status = RJ_OK;
        while (status == RJ_OK && rj_attempt_submit(attempt, RJ_JOB_BACKGROUND, error) != RJ_OK)
            status = pause_job(job, error);
        while (status == RJ_OK &&
               !rj_pool_wait(pool, &attempt->job, rj_clock_ticks() + RJ_PROGRESS_MS)) {
            status = rj_replaying_keep_going(job, error);
            if (status != RJ_OK)
                rj_pool_cancel(pool, &attempt->job);
        }
        if (status == RJ_OK && attempt->job.status == RJ_GAME_UNAVAILABLE)
            status = rj_fail(error, RJ_GAME_UNAVAILABLE, "%s", attempt->job.error.detail);
        if (status != RJ_OK || attempt->job.status != RJ_OVERLOADED)
            return status;
    }
    return RJ_OK;
}

static rj_status replay_next(pass *work, rj_error *error)
{
    rj_replaying *job = work->job;
    rj_attempt *attempt = work->attempt;
    rj_status status = rj_store_read(job->runs->parts.store, load_next, work, error);
    if (status == RJ_NOT_FOUND) /* its player or its board is being deleted */
        return RJ_OK;
    if (status == RJ_INTERNAL && work->run != 0) /* the job cannot pass it until it is removed */
        rj_error_at(error, "run %s", rj_id_write(job->runs->secret, RJ_ID_RUN, work->run).text);
    if (status != RJ_OK || work->run == 0)
        return status;
    if (rj_rescore_adapt(attempt, job->row.version))
        status = play(job, attempt, error);
    if (status != RJ_OK)
        return status;
    job->row.at_run = work->run;
    job->row.done++;
    job->row.total = job->row.done > job->row.total ? job->row.done : job->row.total;
    status = rj_rescore_finish(attempt, job, rj_clock_now(), error);
    return status == RJ_OK ? rj_replaying_keep_going(job, error) : status;
}

static rj_status look_for_pending(rj_db *db, void *context, rj_error *error)
{
    pass *work = context;
    (void)error;
    work->waiting = rj_store_awaits_other_version(db, &work->runs);
    return RJ_OK;
}

/* A run of the old version that got its verdict behind the job's back would stay out of the ranks.
 */
static rj_status await_pending(pass *work, int *waited, rj_error *error)
{
    rj_status status = rj_store_read(work->job->runs->parts.store, look_for_pending, work, error);
    for (; status == RJ_OK && work->waiting && *waited < PENDING_WAIT_MS;
         *waited += RJ_PROGRESS_MS) {
        status = pause_job(work->job, error);
        if (status == RJ_OK)
            status = rj_store_read(work->job->runs->parts.store, look_for_pending, work, error);
    }
    return status;
}

static rj_status replay_board(pass *work, rj_error *error)
{
    rj_status status;
    do {
        work->attempt = rj_attempt_new(work->job->runs);
        status = work->attempt ? replay_next(work, error) : rj_fail_memory(error);
        rj_attempt_free(work->attempt);
    } while (status == RJ_OK && work->run != 0);
    return status;
}

static rj_status count_runs(rj_db *db, void *context, rj_error *error)
{
    rj_replaying *job = context;
    (void)error;
    job->row.total = 0;
    for (size_t i = 0; i < job->boards.size / sizeof(int64_t); i++) {
        rj_replayable runs = runs_of(job, i);
        job->row.total += rj_store_count_replayable(db, &runs);
    }
    return RJ_OK;
}

static rj_status trim_batch(rj_db *db, void *done, rj_error *error)
{
    (void)error;
    *(bool *)done = rj_store_trim_reverifications(db);
    return RJ_OK;
}

static rj_status forget_old_jobs(rj_replaying *job, rj_error *error)
{
    rj_status status = RJ_OK;
    for (bool done = false; status == RJ_OK && !done;) {
        status = rj_store_write(job->runs->parts.store, trim_batch, &done, error);
        if (status == RJ_OK)
            status = rj_replaying_keep_going(job, error);
    }
    return status;
}

static rj_status look_for_ranking(rj_db *db, void *found, rj_error *error)
{
    (void)error;
    *(bool *)found = rj_store_has_chores(db, RJ_CHORE_RANK_BOARD);
    return RJ_OK;
}

/* Until a board has been ranked anew, its stored bests can be neither frozen nor announced. */
static rj_status await_rankings(rj_replaying *job, rj_error *error)
{
    rj_status status = RJ_OK;
    for (bool found = true; status == RJ_OK && found;) {
        status = rj_store_read(job->runs->parts.store, look_for_ranking, &found, error);
        if (status == RJ_OK && found)
            status = pause_job(job, error);
    }
    return status;
}

static bool moves_boards(const rj_replaying *job)
{
    return job->row.applies && job->row.version[0];
}

static rj_status begin_release(rj_replaying *job, rj_error *error)
{
    rj_status status = rj_release_move_boards(job, error);
    if (status == RJ_OK && !job->row.boards_moved)
        status = rj_store_read(job->runs->parts.store, count_runs, job, error);
    job->row.boards_moved |= status == RJ_OK;
    return status;
}

static rj_status do_job(rj_replaying *job, rj_error *error)
{
    rj_reverification *row = &job->row;
    rj_status status = forget_old_jobs(job, error);
    if (status == RJ_OK && moves_boards(job))
        status = await_rankings(job, error);
    if (status == RJ_OK && row->game[0])
        status = begin_release(job, error);
    int waited = 0;
    for (size_t i = 0; status == RJ_OK && i < job->boards.size / sizeof(int64_t); i++) {
        pass work = {.job = job, .runs = runs_of(job, i)};
        if (work.runs.board < row->at_board)
            continue;
        work.run = row->at_run = work.runs.board == row->at_board ? row->at_run : 0;
        row->at_board = work.runs.board;
        if (moves_boards(job))
            status = await_pending(&work, &waited, error);
        if (status == RJ_OK)
            status = replay_board(&work, error);
    }
    return status;
}

/* However a job ends, it leaves no board frozen. If it cannot thaw them, it does not end yet. */
static rj_status wind_up(rj_replaying *job, rj_status outcome, rj_error *error)
{
    rj_error trouble = {0};
    if (!moves_boards(job) || rj_replaying_goes_on(job, outcome))
        return outcome;
    if (rj_release_thaw_boards(job, &trouble) == RJ_OK && await_rankings(job, &trouble) == RJ_OK)
        return outcome;
    *error = trouble;
    return RJ_OVERLOADED;
}

static void free_job(rj_replaying *job)
{
    rj_buffer_free(&job->boards);
    free(job);
}

static void run_thread(void *context)
{
    rj_replaying *job = context;
    rj_error error = {0};
    rj_status status = wind_up(job, do_job(job, &error), &error);
    if (job->row.applies)
        rj_runs_review_risers(job->runs, rj_clock_now());
    atomic_fetch_sub(&job->runs->reverifying, 1);
    rj_replaying_end(job, status, &error);
    free_job(job);
}

/* Gives the job a thread, once `prepare` has stored that it holds the row. `row` is left as the
 * thread finds it. */
static rj_status launch(rj_runs *runs, rj_reverification *row,
                        rj_status (*prepare)(rj_replaying *job, rj_error *error), rj_error *error)
{
    rj_replaying *job = malloc(sizeof *job);
    if (!job)
        return rj_fail_memory(error);
    *job = (rj_replaying){.runs = runs,
                          .row = *row,
                          .choice = RJ_RUNS_RESCORE,
                          .board_is_moved = row->game[0] || !row->version[0],
                          .saved = rj_clock_ticks()};
    for (rj_runs_choice choice = 0; choice < RJ_RUNS_CHOICE_COUNT; choice++)
        if (strcmp(row->choice, rj_runs_choices[choice]) == 0)
            job->choice = choice;

    rj_status status = atomic_fetch_add(&runs->reverifying, 1) < RJ_MAX_REVERIFYING
                           ? prepare(job, error)
                           : rj_fail(error, RJ_OVERLOADED, "%d jobs are playing runs again already",
                                     RJ_MAX_REVERIFYING);
    *row = job->row;
    if (status == RJ_OK)
        status = rj_threads_start(runs->chores, run_thread, job, error);
    if (status != RJ_OK) {
        atomic_fetch_sub(&runs->reverifying, 1);
        free_job(job);
    }
    return status;
}

/* ---- Beginning ---- */

static rj_status check_preview(rj_db *db, void *context, rj_error *error)
{
    const rj_replaying *job = context;
    const rj_reverification *row = &job->row;
    rj_reverification shown;
    if (!rj_store_load_reverification(db, row->preview, &shown))
        return rj_fail(error, RJ_NOT_FOUND, "preview: there is no such job");
    if (shown.applies || strcmp(shown.status, "done") != 0 || strcmp(shown.game, row->game) != 0 ||
        strcmp(shown.board, row->board) != 0 || strcmp(shown.version, row->version) != 0)
        return rj_fail(error, RJ_CONFLICT,
                       "preview: that job is no finished preview of these boards and this version");
    return RJ_OK;
}

static rj_status choose_board(rj_db *db, void *context, rj_error *error)
{
    rj_replaying *job = context;
    rj_board board = {0};
    rj_move move;
    rj_status status = rj_board_load(db, *(const int64_t *)job->boards.data, &board, error);
    if (status == RJ_OK && job->row.version[0])
        status = rj_move_prepare(db, job->runs->parts.games, &board, job->row.version,
                                 RJ_RUNS_RESCORE, &move, error);
    return status == RJ_OK ? count_runs(db, job, error) : status;
}

static rj_status prepare_reverify(rj_replaying *job, rj_error *error)
{
    const rj_runs_parts *parts = &job->runs->parts;
    const rj_game *game;
    rj_board board;
    rj_status status = rj_boards_find(parts->boards, job->row.board, &board, error);
    if (status == RJ_OK && job->row.version[0])
        status = rj_games_require(parts->games, board.game, job->row.version, &game, error);
    if (status != RJ_OK)
        return status;
    job->row.at_board = board.number;
    rj_buffer_add(&job->boards, &board.number, sizeof board.number);
    status = rj_buffer_status(&job->boards, error);
    return status == RJ_OK ? rj_store_read(parts->store, choose_board, job, error) : status;
}

static rj_status prepare_release(rj_replaying *job, rj_error *error)
{
    rj_reverification *row = &job->row;
    const rj_game *game;
    rj_status status =
        rj_games_require(job->runs->parts.games, row->game, row->version, &game, error);
    if (status != RJ_OK)
        return status;
    rj_text_copy(row->version, sizeof row->version, game->spec.version);
    return rj_release_check(job->runs, row, error);
}

static rj_status record_start(rj_db *db, void *context, rj_error *error)
{
    const rj_replaying *job = context;
    const rj_reverification *row = &job->row;
    rj_status status =
        row->game[0] && row->applies ? rj_release_replace_earlier(db, row, error) : RJ_OK;
    if (status != RJ_OK)
        return status;
    rj_buffer details = {0};
    rj_json_object(&details, NULL);
    if (row->game[0]) {
        rj_json_text(&details, "game", row->game);
        rj_json_text(&details, "runs", row->applies ? row->choice : NULL);
    }
    rj_json_text(&details, "version", row->version[0] ? row->version : NULL);
    rj_json_bool(&details, "apply", row->applies);
    rj_json_end_object(&details);
    rj_store_add_reverification(db, row);
    rj_store_add_event(db,
                       &(rj_event){.at = row->updated_at,
                                   .actor = row->actor,
                                   .action = row->game[0] ? "release_started" : "reverify_started",
                                   .board = row->board,
                                   .details = details.data});
    status = rj_buffer_status(&details, error);
    rj_buffer_free(&details);
    return status;
}

static rj_status prepare_new(rj_replaying *job, rj_error *error)
{
    rj_store *store = job->runs->parts.store;
    rj_status status =
        job->row.game[0] ? prepare_release(job, error) : prepare_reverify(job, error);
    if (status == RJ_OK && job->row.preview)
        status = rj_store_read(store, check_preview, job, error);
    return status == RJ_OK ? rj_store_write(store, record_start, job, error) : status;
}

rj_status rj_reverify_start(rj_runs *runs, rj_reverification *row, const rj_deed *deed,
                            rj_error *error)
{
    row->number = rj_number_next(deed->now);
    row->preview = row->applies ? row->preview : 0;
    rj_replaying_hold(row, deed->now);
    rj_text_copy(row->status, sizeof row->status, "running");
    rj_text_copy(row->actor, sizeof row->actor, deed->actor);
    return launch(runs, row, prepare_new, error);
}

/* ---- Going on after a crash ---- */

static rj_status take_over(rj_db *db, void *context, rj_error *error)
{
    rj_replaying *job = context;
    rj_reverification *row = &job->row;
    int64_t now = rj_clock_now();
    bool abandoned = rj_store_load_reverification(db, row->number, row) &&
                     rj_replaying_is_abandoned(job->runs, row, now);
    int64_t holder = row->holder;
    rj_replaying_hold(row, now);
    if (!abandoned || !rj_store_update_reverification(db, row, holder))
        return rj_fail(error, RJ_CONFLICT, "another node has the job");
    return RJ_OK;
}

static rj_status prepare_abandoned(rj_replaying *job, rj_error *error)
{
    if (!job->row.game[0])
        rj_buffer_add(&job->boards, &job->row.at_board, sizeof job->row.at_board);
    rj_status status = rj_buffer_status(&job->boards, error);
    return status == RJ_OK ? rj_store_write(job->runs->parts.store, take_over, job, error) : status;
}

/* Without the game, every run would be listed as one that cannot be played. */
static bool has_game(rj_runs *runs, const rj_reverification *row)
{
    rj_board board;
    if (!row->game[0] && !rj_boards_peek(runs->parts.boards, row->board, &board))
        return true; /* the board is gone, so the job has nothing left to do */
    return rj_games_find(runs->parts.games, row->game[0] ? row->game : board.game,
                         row->version[0] ? row->version : NULL);
}

static rj_status list_running(rj_db *db, void *jobs, rj_error *error)
{
    rj_store_list_running_reverifications(db, jobs);
    return rj_buffer_status(jobs, error);
}

void rj_reverify_resume(rj_runs *runs)
{
    rj_buffer running = {0};
    rj_error ignored; /* what fails now is tried again at the next call */
    bool listed = rj_store_read(runs->parts.store, list_running, &running, &ignored) == RJ_OK;
    rj_reverification *jobs = (rj_reverification *)running.data;
    for (size_t i = 0; listed && i < running.size / sizeof *jobs; i++)
        if (rj_replaying_is_abandoned(runs, &jobs[i], rj_clock_now()) && has_game(runs, &jobs[i]))
            launch(runs, &jobs[i], prepare_abandoned, &ignored);
    rj_buffer_free(&running);
}
