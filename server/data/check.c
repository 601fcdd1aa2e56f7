#include "server/data/check.h"

#include "server/boards/boards.h"
#include "server/catalogue/stored.h"
#include "server/store/boards.h"
#include "server/store/checks.h"
#include "server/store/migrate.h"
#include "server/store/runs.h"
#include "server/store/snapshot.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    rj_database_check *check;
    rj_snapshot snapshot;
    const char *board; /* whose bests are being checked */
} checking;

__attribute__((format(printf, 2, 3))) static void problem(checking *job, const char *format, ...)
{
    char text[2 * RJ_MAX_DETAIL];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (++job->check->problems <= RJ_MAX_PROBLEMS)
        job->check->report(text);
}

static rj_id run_id(const checking *job, int64_t number)
{
    return rj_id_write(&job->snapshot.secret, RJ_ID_RUN, number);
}

static void faulty_run(int64_t number, const char *fault, void *context)
{
    problem(context, "run %s %s", run_id(context, number).text, fault);
}

static void faulty_game(const char *game, const char *fault, void *context)
{
    problem(context, "the published game %s: %s", game, fault);
}

static void wrong_best(int64_t player, const char *fault, void *context)
{
    checking *job = context;
    problem(job, "board %s: player %s %s", job->board,
            rj_id_write(&job->snapshot.secret, RJ_ID_PLAYER, player).text, fault);
}

static void check_board(const rj_board_row *row, void *context)
{
    checking *job = context;
    rj_board board = {0};
    rj_error error;
    job->board = row->id;
    if (rj_board_load(job->snapshot.db, row->number, &board, &error) != RJ_OK) {
        problem(job, "board %s: %s", row->id, error.detail);
        return;
    }
    rj_ranking ranking = rj_board_ranking(&board);
    if (!board.frozen_by)
        rj_store_each_wrong_best(job->snapshot.db, &ranking, wrong_best, job);
}

/* ---- Replays ---- */

typedef struct {
    rj_run run;
    rj_replay replay;
    rj_job job;
    bool playing;
} slot;

/* Loads a run into `next`, and sets it playing if it is one that counts. */
static rj_status start_run(checking *job, int64_t number, slot *next, rj_error *error)
{
    rj_run *run = &next->run;
    if (!rj_store_load_run(job->snapshot.db, number, run))
        return RJ_OK;
    rj_status status = rj_store_load_replay(job->snapshot.db, number, &next->replay, error);
    if (status == RJ_INTERNAL)
        problem(job, "run %s: %s", run_id(job, number).text, error->detail);
    if (status != RJ_OK || (run->status != RJ_RUN_ACCEPTED && run->status != RJ_RUN_HELD))
        return status == RJ_OVERLOADED ? status : RJ_OK;

    const rj_game *game = rj_games_find(job->check->games, next->replay.game, run->version);
    if (!game) {
        problem(job, "run %s cannot be played: give the folder of %s %s as --games DIR",
                run_id(job, number).text, next->replay.game, run->version);
        return RJ_OK;
    }
    next->job = (rj_job){.game = game, .replay = &next->replay, .urgency = RJ_JOB_STORED};
    status = rj_pool_submit(job->check->pool, &next->job, error);
    next->playing = status == RJ_OK;
    return status;
}

static void compare(checking *job, const slot *done)
{
    const rj_run *run = &done->run;
    const rj_result *result = &done->job.result;
    rj_id id = run_id(job, run->number);
    job->check->played++;
    if (done->job.status != RJ_OK)
        problem(job, "run %s cannot be played: %s", id.text, done->job.error.detail);
    else if (result->score != run->score || result->frames != run->frames ||
             result->outcome != run->outcome)
        problem(job,
                "run %s is stored as score %" PRId64 ", %u frames, %s; it plays as score %" PRId64
                ", %u frames, %s",
                id.text, run->score, run->frames, rj_outcome_name(run->outcome), result->score,
                result->frames, rj_outcome_name(result->outcome));
}

static void finish_run(checking *job, slot *done)
{
    if (done->playing) {
        rj_pool_wait(job->check->pool, &done->job, INT64_MAX);
        if (done->job.status == RJ_OVERLOADED)
            rj_pool_run(job->check->pool, &done->job);
        compare(job, done);
    }
    rj_job_free(&done->job);
    rj_replay_free(&done->replay);
    rj_run_free(&done->run);
    *done = (slot){0};
}

static rj_status check_replays(checking *job, rj_error *error)
{
    size_t count = job->check->at_once;
    slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return rj_fail_memory(error);
    rj_progress progress = {.command = "check"};
    rj_progress_start(&progress, "runs", job->check->runs);

    rj_status status = RJ_OK;
    int64_t number = 0;
    while (status == RJ_OK && (number = rj_store_run_after(job->snapshot.db, number)) != 0) {
        slot *next = &slots[(size_t)progress.done % count];
        finish_run(job, next);
        status = start_run(job, number, next, error);
        rj_progress_add(&progress, 1);
    }
    for (size_t i = 0; i < count; i++)
        finish_run(job, &slots[i]);
    free(slots);
    return status;
}

static rj_status check_rows(checking *job, rj_error *error)
{
    rj_db *db = job->snapshot.db;
    if (job->snapshot.tables->version < rj_schema_newest())
        return rj_fail(error, RJ_CONFLICT,
                       "the database is intact but of an older release; start "
                       "the server once to bring it up to date, then check its rows");
    job->check->runs = rj_store_count_runs(db);
    int64_t orphans = rj_store_count_orphans(db);
    if (orphans > 0)
        problem(job, "rows that refer to one that is missing: %" PRId64, orphans);
    int64_t tallies = rj_store_count_wrong_tallies(db);
    if (tallies > 0)
        problem(job, "counts of runs by code that are wrong: %" PRId64, tallies);
    rj_store_each_faulty_run(db, faulty_run, job);
    rj_store_each_board(db, check_board, job);
    rj_stored_games published = {.games = job->check->games, .report = faulty_game, .context = job};
    rj_status status = rj_stored_games_open(db, &published, error);
    if (status == RJ_OK && job->check->pool)
        status = check_replays(job, error);
    rj_stored_games_close(&published);
    return rj_db_status(db, status, error);
}

rj_status rj_data_check(const rj_store_options *store, rj_database_check *check, rj_error *error)
{
    checking job = {.check = check};
    bool lost;
    rj_status status = rj_snapshot_open_checked(store, &job.snapshot, &lost, error);
    if (status == RJ_OK)
        status = rj_snapshot_inspect(&job.snapshot, error);
    if (status == RJ_OK)
        status = check_rows(&job, error);
    if (lost || (job.snapshot.db && job.snapshot.db->corrupt)) {
        problem(&job, "%s", error->detail);
        status = RJ_OK;
    }
    rj_snapshot_close(&job.snapshot);
    return status;
}
