/* One thread claims pending runs, and each claimed run is then carried by a thread of its own:
 * submitted, waited for and settled.
 *
 * A claim has an attempt number and a lease. The carrier renews the lease while the run plays. If
 * the node dies or stalls the lease runs out and another node claims the run under a new number,
 * after which the old carrier's writes match no row, so no verdict is applied twice. A server that
 * is alone with its database needs no leases: it drops every claim when it starts.
 *
 * A node claims, for each game, only as many runs as it has workers. So it leaves work for other
 * nodes, and a slow game's backlog never stands before another game's. */
#include "server/runs/backlog.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/runs/crew.h"
#include "server/runs/verdict.h"
#include "server/store/run_search.h"

#include <stdlib.h>

enum {
    TICK_MS = 200,  /* between looks at the clock, and for other nodes' runs */
    PAUSE_MS = 1000 /* after a failure, and between looks when nothing is expected */
};

struct rj_backlog {
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool woken, stopping;
    rj_attempt *carried;
};

int64_t rj_backlog_lease(const rj_runs *runs, int64_t now)
{
    return rj_store_shared(runs->parts.store) ? now + RJ_LEASE_MS : INT64_MAX;
}

void rj_backlog_wake(rj_backlog *backlog)
{
    pthread_mutex_lock(&backlog->lock);
    backlog->woken = true;
    pthread_cond_signal(&backlog->wake);
    pthread_mutex_unlock(&backlog->lock);
}

void rj_backlog_requeue(rj_db *db, const rj_board *board, rj_run *run, rj_address address)
{
    rj_game_key game = rj_game_key_of(board->game, run->version);
    run->status = RJ_RUN_PENDING;
    run->code = RJ_OK;
    run->why.detail[0] = '\0';
    rj_store_update_run(db, run);
    rj_store_enqueue(db, &game, &(rj_claim){.run = run->number, .address = address});
}

/* ---- Carrying one run ---- */

static rj_status claim_lost(rj_error *error)
{
    return rj_fail(error, RJ_NOT_FOUND, "the run is gone, or another attempt has it");
}

static rj_status save_claim(rj_db *db, void *claim, rj_error *error)
{
    return rj_store_save_claim(db, claim) ? RJ_OK : claim_lost(error);
}

/* A pending run can turn out to be a resend only now that its finish is known. Its id has been
 * given out, so its row stays, and points to the first, which is tried again if it failed. */
static rj_status settle_as_resend(rj_db *db, rj_attempt *attempt, int64_t first, rj_run *row,
                                  rj_error *error)
{
    row->status = RJ_RUN_REMOVED;
    row->same_as = attempt->run.same_as = first;
    rj_store_update_run(db, row);
    if (rj_store_load_run(db, first, row) && row->status == RJ_RUN_FAILED)
        rj_backlog_requeue(db, &attempt->board, row, attempt->claim.address);
    return rj_run_whole(row, error);
}

static rj_status settle(rj_db *db, void *context, rj_error *error)
{
    rj_attempt *attempt = context;
    rj_run row = {0};
    if (!rj_store_finish_claim(db, &attempt->claim) ||
        !rj_store_load_run(db, attempt->claim.run, &row))
        return claim_lost(error);

    attempt->run.banned = row.banned;
    rj_status status = rj_run_whole(&row, error);
    if (status == RJ_OK)
        status = rj_board_load(db, row.board, &attempt->board, error);
    int64_t first = rj_store_find_resent(db, &attempt->run, &attempt->run.inputs);
    if (status == RJ_OK && first != 0 && first != row.number)
        status = settle_as_resend(db, attempt, first, &row, error);
    else if (status == RJ_OK)
        status = rj_verdict_apply(db, attempt, NULL, error);
    rj_run_free(&row);
    return status;
}

static rj_status give_up(rj_db *db, void *context, rj_error *error)
{
    rj_attempt *attempt = context;
    rj_run *run = &attempt->run;
    if (!rj_store_finish_claim(db, &attempt->claim) || !rj_store_load_run(db, run->number, run))
        return claim_lost(error);
    rj_error_set(&run->why, "%d attempts to verify the run were lost", RJ_MAX_LOST_ATTEMPTS);
    rj_verdict_refuse(run, RJ_VERIFIER_FAILED);
    rj_store_update_run(db, run);
    return rj_run_whole(run, error);
}

static rj_status await_job(rj_attempt *attempt, rj_error *error)
{
    rj_runs *runs = attempt->runs;
    while (!rj_pool_wait(runs->parts.pool, &attempt->job, rj_clock_ticks() + TICK_MS)) {
        rj_status status = RJ_OK;
        int64_t now = rj_clock_now();
        if (rj_crew_stopping(runs->crew)) {
            status = rj_fail(error, RJ_STORAGE_UNAVAILABLE, "the server is stopping");
        } else if (now > attempt->claim.lease_until - RJ_LEASE_MS * 2 / 3) {
            rj_claim renewed = attempt->claim;
            renewed.lease_until = rj_backlog_lease(runs, now);
            status = rj_store_write(runs->parts.store, save_claim, &renewed, error);
            if (status == RJ_OK)
                attempt->claim = renewed;
            else if (status != RJ_NOT_FOUND)
                status = RJ_OK; /* the database may be back before the run ends */
        }
        if (status != RJ_OK) {
            rj_pool_cancel(runs->parts.pool, &attempt->job);
            return status;
        }
    }
    *error = attempt->job.error;
    return attempt->job.status == RJ_OVERLOADED ? RJ_OVERLOADED : RJ_OK;
}

static rj_status verify(rj_attempt *attempt, rj_error *error)
{
    rj_store *store = attempt->runs->parts.store;
    rj_status status = RJ_OK;
    if (attempt->claim.lost >= RJ_MAX_LOST_ATTEMPTS)
        return rj_store_write(store, give_up, attempt, error);
    if (!attempt->job.game) {
        status = rj_store_read(store, rj_attempt_load, attempt, error);
        if (status == RJ_OK)
            status = rj_attempt_submit(attempt, RJ_JOB_STORED, error);
    }
    if (status == RJ_OK)
        status = await_job(attempt, error);
    if (status == RJ_OK)
        status = rj_verdict_prepare(attempt, error);
    if (status == RJ_OK)
        status = rj_store_write(store, settle, attempt, error);
    return status;
}

/* Puts the run back for another attempt. Trouble with the database is not held against it. */
static void release(rj_attempt *attempt, rj_status cause, const rj_error *why)
{
    rj_runs *runs = attempt->runs;
    rj_log(RJ_LOG_WARN, "run %s goes back to the queue: %s",
           rj_id_write(runs->secret, RJ_ID_RUN, attempt->claim.run).text, why->detail);
    attempt->claim.lost += cause != RJ_STORAGE_UNAVAILABLE;
    attempt->claim.lease_until = 0;
    for (bool going = rj_crew_sleep(runs->crew, TICK_MS);;
         going = rj_crew_sleep(runs->crew, PAUSE_MS)) {
        rj_error error;
        rj_status status = rj_store_write(runs->parts.store, save_claim, &attempt->claim, &error);
        if (status == RJ_OK || status == RJ_NOT_FOUND || !going)
            return;
    }
}

static void carry(void *context)
{
    rj_attempt *attempt = context;
    rj_backlog *backlog = attempt->runs->backlog;
    rj_error error = {0};
    rj_status status = verify(attempt, &error);
    if (status == RJ_OK && !attempt->run.same_as)
        rj_verdict_announce(attempt);
    else if (status != RJ_OK && status != RJ_NOT_FOUND)
        release(attempt, status, &error);

    pthread_mutex_lock(&backlog->lock);
    rj_attempt **link = &backlog->carried;
    while (*link != attempt)
        link = &(*link)->next;
    *link = attempt->next;
    pthread_mutex_unlock(&backlog->lock);
    rj_attempt_free(attempt);
    rj_backlog_wake(backlog);
}

void rj_backlog_adopt(rj_attempt *attempt)
{
    rj_backlog *backlog = attempt->runs->backlog;
    pthread_mutex_lock(&backlog->lock);
    attempt->next = backlog->carried;
    backlog->carried = attempt;
    pthread_mutex_unlock(&backlog->lock);

    rj_error error;
    if (rj_crew_start(attempt->runs->crew, carry, attempt, &error) != RJ_OK)
        carry(attempt);
}

/* ---- Claiming ---- */

typedef struct {
    rj_runs *runs;
    const rj_game *games[RJ_MAX_GAMES];
    size_t count;
} survey;

static bool has_room(rj_runs *runs, const rj_game *game)
{
    rj_backlog *backlog = runs->backlog;
    int64_t carried = 0;
    pthread_mutex_lock(&backlog->lock);
    for (const rj_attempt *attempt = backlog->carried; attempt; attempt = attempt->next)
        carried += attempt->game == game;
    pthread_mutex_unlock(&backlog->lock);
    return carried < runs->parts.settings->workers;
}

/* Looking first spares the writer, which on a shared database every node waits for. */
static rj_status find_games_with_work(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    survey *work = context;
    int64_t now = rj_clock_now();
    size_t known =
        rj_store_has_work(db, NULL, now) ? rj_games_list(work->runs->parts.games, work->games) : 0;
    work->count = 0;
    for (size_t i = 0; i < known; i++) {
        const rj_game *game = work->games[i];
        rj_game_key key = rj_game_key_of(game->spec.id, game->spec.version);
        if (has_room(work->runs, game) && rj_store_has_work(db, &key, now))
            work->games[work->count++] = game;
    }
    return RJ_OK;
}

static rj_status claim_next(rj_db *db, void *context, rj_error *error)
{
    rj_attempt *attempt = context;
    rj_game_key key = rj_game_key_of(attempt->game->spec.id, attempt->game->spec.version);
    int64_t now = rj_clock_now();
    if (!rj_store_claim(db, &key, now, rj_backlog_lease(attempt->runs, now), &attempt->claim))
        return claim_lost(error);
    attempt->run.number = attempt->claim.run;
    return RJ_OK;
}

/* Claims one run of each game that has some. True if it got any. */
static bool claim_round(rj_runs *runs)
{
    survey work = {.runs = runs};
    rj_error error;
    bool claimed = false;
    if (rj_store_read(runs->parts.store, find_games_with_work, &work, &error) != RJ_OK)
        return false;
    for (size_t i = 0; i < work.count; i++) {
        rj_attempt *attempt = rj_attempt_new(runs);
        if (!attempt)
            break;
        attempt->game = work.games[i];
        if (rj_store_write(runs->parts.store, claim_next, attempt, &error) == RJ_OK) {
            rj_backlog_adopt(attempt);
            claimed = true;
        } else {
            rj_attempt_free(attempt);
        }
    }
    return claimed;
}

static void dispatch(void *context)
{
    rj_runs *runs = context;
    rj_backlog *backlog = runs->backlog;
    int64_t patience = rj_store_shared(runs->parts.store) ? TICK_MS / 2 : PAUSE_MS;
    for (bool stopping = false; !stopping;) {
        int64_t deadline = claim_round(runs) ? 0 : rj_clock_ticks() + patience;
        pthread_mutex_lock(&backlog->lock);
        while (!backlog->woken && !backlog->stopping &&
               rj_clock_wait(&backlog->wake, &backlog->lock, deadline))
            continue;
        backlog->woken = false;
        stopping = backlog->stopping;
        pthread_mutex_unlock(&backlog->lock);
    }
}

static rj_status drop_claims(rj_db *db, void *context, rj_error *error)
{
    (void)context, (void)error;
    rj_store_release_claims(db);
    return RJ_OK;
}

rj_status rj_backlog_open(rj_runs *runs, rj_error *error)
{
    runs->backlog = malloc(sizeof *runs->backlog);
    if (!runs->backlog)
        return rj_fail_memory(error);
    *runs->backlog =
        (rj_backlog){.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};

    rj_status status = RJ_OK;
    if (!rj_store_shared(runs->parts.store))
        status = rj_store_write(runs->parts.store, drop_claims, NULL, error);
    if (status == RJ_OK && runs->verifies)
        status = rj_crew_start(runs->crew, dispatch, runs, error);
    return status;
}

void rj_backlog_stop(rj_backlog *backlog)
{
    pthread_mutex_lock(&backlog->lock);
    backlog->stopping = true;
    pthread_cond_signal(&backlog->wake);
    pthread_mutex_unlock(&backlog->lock);
}

void rj_backlog_free(rj_backlog *backlog)
{
    free(backlog);
}
