/* Decides which stored runs this node claims. claims.c sees each through.
 *
 * A node takes, for each game, as many runs as it has workers. So it leaves work for other nodes,
 * and a slow game's backlog never stands before another game's. Beyond that it takes a few more,
 * one for each address that has none here, so that the fair queue can put them before a flood. */
#include "server/runs/backlog.h"

#include "server/base/clock.h"
#include "server/games/health.h"
#include "server/runs/answers.h"
#include "server/runs/claims.h"
#include "server/store/news.h"

#include <sodium.h>
#include <stdlib.h>

enum {
    LOOK_MS = 500, /* between looks for a game that is back, a lease that has ended, or lost news */
    MOST_HESITATION_MS = 16, /* after news of work, so that idle nodes do not all try for one run */
    CANDIDATES = 64,         /* at the head of a game's queue, among which an address is sought */
    OTHERS_FIRST_MS = 1000,  /* for which a busy node leaves a new run to idle ones */
};

struct rj_backlog {
    rj_errand claiming;
    rj_runs *runs;
    pthread_mutex_t lock;
    LIST_HEAD(, rj_attempt) adopted;
};

void rj_backlog_wake(rj_backlog *backlog)
{
    if (backlog->runs->verifies)
        rj_agenda_wake(&backlog->claiming);
}

void rj_backlog_adopt(rj_attempt *attempt)
{
    rj_backlog *backlog = attempt->runs->backlog;
    pthread_mutex_lock(&backlog->lock);
    LIST_INSERT_HEAD(&backlog->adopted, attempt, link);
    pthread_mutex_unlock(&backlog->lock);
    rj_claim_pursue(attempt);
}

void rj_backlog_note_played(rj_attempt *attempt)
{
    rj_backlog *backlog = attempt->runs->backlog;
    pthread_mutex_lock(&backlog->lock);
    attempt->needs_no_worker = true;
    pthread_mutex_unlock(&backlog->lock);
    rj_backlog_wake(backlog);
}

void rj_backlog_drop(rj_attempt *attempt)
{
    rj_backlog *backlog = attempt->runs->backlog;
    pthread_mutex_lock(&backlog->lock);
    LIST_REMOVE(attempt, link);
    pthread_mutex_unlock(&backlog->lock);
    rj_backlog_wake(backlog);
    rj_attempt_free(attempt);
}

typedef struct {
    int64_t unplayed, from_disk, of_address;
} load;

static load load_of(rj_backlog *backlog, const rj_game *game, rj_address address)
{
    load here = {0};
    const rj_attempt *attempt;
    pthread_mutex_lock(&backlog->lock);
    LIST_FOREACH(attempt, &backlog->adopted, link)
    {
        if (attempt->game != game)
            continue;
        here.unplayed += !attempt->needs_no_worker;
        here.from_disk += attempt->from_disk;
        here.of_address += attempt->claim.address == address;
    }
    pthread_mutex_unlock(&backlog->lock);
    return here;
}

static int64_t least(int64_t left, int64_t right)
{
    return left < right ? left : right;
}

/* For work: finds the game's runs that this node should claim next, and gives how many. */
static size_t choose(rj_db *db, rj_runs *runs, const rj_game *game, rj_claim chosen[CANDIDATES])
{
    int64_t workers = runs->parts.settings->workers, now = rj_clock_now();
    load here = load_of(runs->backlog, game, 0);
    int64_t room = least(2 * workers - here.from_disk, CANDIDATES), idle = workers - here.unplayed;
    if (room <= 0)
        return 0;
    rj_game_key key = rj_game_key_of(game->spec.id, game->spec.version);
    size_t count = rj_store_list_unclaimed(db, &key, rj_claim_live_leases(runs), chosen,
                                           idle > 0 ? (size_t)least(idle, room) : CANDIDATES);
    if (idle > 0)
        return count;
    for (size_t i = 0; i < count; i++) {
        bool is_new = llabs(now - rj_number_time(chosen[i].run)) < OTHERS_FIRST_MS;
        if (!(rj_store_shared(runs->parts.store) && is_new) &&
            load_of(runs->backlog, game, chosen[i].address).of_address == 0) {
            chosen[0] = chosen[i];
            return 1;
        }
    }
    return 0;
}

typedef struct {
    rj_runs *runs;
    const rj_game *games[RJ_MAX_GAMES];
    size_t count;
} survey;

/* Looking first spares the writer, which on a shared database every node waits for. */
static rj_status find_games_with_work(rj_db *db, void *context, rj_error *error)
{
    survey *work = context;
    rj_runs *runs = work->runs;
    size_t known = rj_store_any_unclaimed(db, rj_claim_live_leases(runs))
                       ? rj_games_list(runs->parts.games, work->games)
                       : 0;
    work->count = 0;
    for (size_t i = 0; i < known; i++) {
        const rj_game *game = work->games[i];
        rj_claim claims[CANDIDATES];
        if (rj_game_ready(game, error) == RJ_OK && choose(db, runs, game, claims) > 0)
            work->games[work->count++] = game;
    }
    return RJ_OK;
}

typedef struct {
    rj_runs *runs;
    const rj_game *game;
    rj_attempt *attempts[CANDIDATES];
    size_t count;
} claiming;

static rj_status claim_next(rj_db *db, void *context, rj_error *error)
{
    claiming *work = context;
    rj_claim chosen[CANDIDATES];
    size_t count = choose(db, work->runs, work->game, chosen);
    if (count == 0)
        return rj_fail(error, RJ_NOT_FOUND, "another node has claimed them");
    for (size_t i = 0; i < count; i++) {
        rj_attempt *attempt = rj_attempt_new(work->runs);
        if (!attempt)
            return rj_fail_memory(error);
        work->attempts[work->count++] = attempt;
        attempt->game = work->game;
        attempt->from_disk = true;
        attempt->run.number = chosen[i].run;
        attempt->claim = chosen[i];
        attempt->claim.lost += chosen[i].lease_until != 0; /* a lease ran out */
        rj_claim_begin(attempt);
        rj_store_take_claim(db, &attempt->claim);
    }
    return RJ_OK;
}

static bool claim_for(rj_runs *runs, const rj_game *game)
{
    claiming work = {.runs = runs, .game = game};
    rj_error error;
    bool claimed = rj_store_write(runs->parts.store, claim_next, &work, &error) == RJ_OK;
    for (size_t i = 0; i < work.count; i++) {
        if (claimed) {
            rj_agenda_add(runs->agenda, &work.attempts[i]->errand);
            rj_backlog_adopt(work.attempts[i]);
        } else {
            rj_attempt_free(work.attempts[i]);
        }
    }
    return claimed;
}

/* Claims runs of each game that has some. True if it got any. */
static bool claim_round(rj_runs *runs)
{
    survey work = {.runs = runs};
    rj_error error;
    bool claimed = false;
    if (rj_store_read(runs->parts.store, find_games_with_work, &work, &error) != RJ_OK)
        return false;
    for (size_t i = 0; i < work.count; i++)
        claimed |= claim_for(runs, work.games[i]);
    return claimed;
}

static void claim_runs(void *context)
{
    rj_backlog *backlog = context;
    rj_runs *runs = backlog->runs;
    while (!rj_agenda_closing(runs->agenda) && claim_round(runs))
        continue;
    if (rj_agenda_closing(runs->agenda))
        rj_agenda_remove(&backlog->claiming);
    else
        rj_agenda_wait(&backlog->claiming, rj_clock_ticks() + LOOK_MS);
}

static void hear(int64_t news, void *context)
{
    rj_backlog *backlog = context;
    if (news != RJ_NEWS_OF_WORK)
        rj_answer_waiting(backlog->runs, news);
    else if (backlog->runs->verifies)
        rj_agenda_wake_by(&backlog->claiming,
                          rj_clock_ticks() + randombytes_uniform(MOST_HESITATION_MS));
}

static rj_status drop_claims(rj_db *db, void *context, rj_error *error)
{
    (void)context, (void)error;
    rj_store_release_claims(db);
    return RJ_OK;
}

rj_status rj_backlog_open(rj_runs *runs, rj_error *error)
{
    rj_backlog *backlog = runs->backlog = malloc(sizeof *backlog);
    if (!backlog)
        return rj_fail_memory(error);
    *backlog = (rj_backlog){.claiming = {.step = claim_runs, .context = backlog},
                            .runs = runs,
                            .lock = PTHREAD_MUTEX_INITIALIZER};

    rj_status status = RJ_OK;
    if (!rj_store_shared(runs->parts.store))
        status = rj_store_write(runs->parts.store, drop_claims, NULL, error);
    if (status == RJ_OK && runs->verifies) {
        rj_agenda_add(runs->agenda, &backlog->claiming);
        rj_agenda_wait(&backlog->claiming, 0);
    }
    if (status == RJ_OK)
        rj_store_listen(runs->parts.store, hear, backlog);
    return status;
}

void rj_backlog_free(rj_backlog *backlog)
{
    free(backlog);
}
