/* Fair queueing on two levels: over games, and within a game over addresses.
 *
 * Each has an account of the time that its jobs have played, and the one that has used least goes
 * next. An account that returns from idleness is raised to the level of the one served last, so
 * that nobody saves up; but what it owes is remembered, so that sending hours of play one run at a
 * time gains nothing. The cost of a job is known only afterwards, and nothing is pre-empted.
 *
 * So runs that hang could hold every worker until they time out. Once all have been held for a
 * while, a game with nothing playing may start a job on a spare worker. */
#include "server/verify/queue.h"

#include <stdlib.h>
#include <string.h>

enum {
    GUESSED_COST = 10 * 1000,      /* of a job that still plays */
    HELD = 500 * 1000,             /* a worker counts as held after this long on one job */
    BACKGROUND_TURN = 5 * 1000000, /* under endless uploads, one background job starts this often */
    ADDRESS_SHARE = 4,             /* one address may fill a quarter of the queue */
    GAME_RESERVE = 16,             /* each game has a sixteenth, though others fill it */
};

static unsigned load(const rj_account *account)
{
    return account->waiting + account->playing;
}

static rj_account *root_of(rj_queue *queue, const rj_job *job)
{
    return job->urgency == RJ_JOB_BACKGROUND ? &queue->background : &queue->urgent;
}

static void free_members(rj_account *parent)
{
    while (parent->members) {
        rj_account *member = parent->members;
        parent->members = member->next;
        free_members(member);
        free(member);
    }
}

/* Finds or makes a member. Where too many are idle, the one that owes least is forgotten. */
static rj_account *member_of(rj_account *parent, const char *game, rj_address address)
{
    rj_account **end = &parent->members, *spare = NULL;
    unsigned idle = 0;
    for (; *end; end = &(*end)->next) {
        rj_account *member = *end;
        if (game ? strcmp(member->game, game) == 0 : member->address == address)
            return member;
        if (load(member) == 0 && (idle++ == 0 || member->used < spare->used))
            spare = member;
    }
    if (idle < RJ_MAX_IDLE_ACCOUNTS)
        spare = *end = calloc(1, sizeof *spare);
    if (spare) {
        free_members(spare);
        *spare = (rj_account){.next = spare->next, .address = address};
        rj_text_copy(spare->game, sizeof spare->game, game ? game : "");
    }
    return spare;
}

static unsigned load_of_address(const rj_account *root, rj_address address)
{
    unsigned total = 0;
    for (const rj_account *team = root->members; team; team = team->next)
        for (const rj_account *one = load(team) ? team->members : NULL; one; one = one->next)
            total += one->address == address ? load(one) : 0;
    return total;
}

static rj_status admit(const rj_queue *queue, const rj_account *root, const rj_account *team,
                       const rj_job *job, rj_error *error)
{
    unsigned size = queue->options.queue_size, share = (size + ADDRESS_SHARE - 1) / ADDRESS_SHARE;
    if (job->urgency == RJ_JOB_STORED)
        return RJ_OK;
    if (queue->options.share_limits && job->address != 0 && load(root) >= share &&
        load_of_address(root, job->address) >= share)
        return rj_fail(error, RJ_RATE_LIMITED,
                       "this address already has %u runs in the queue, which is its share", share);
    if (load(root) >= size && (load(team) >= size / GAME_RESERVE || load(root) - size >= size))
        return rj_fail(error, RJ_OVERLOADED, "the queue is full: it holds %u runs", size);
    return RJ_OK;
}

static void join(const rj_account *parent, rj_account *member)
{
    if (member->waiting++ == 0 && member->used < parent->level)
        member->used = parent->level;
}

rj_status rj_queue_add(rj_queue *queue, rj_job *job, int64_t now, rj_error *error)
{
    rj_account *root = root_of(queue, job);
    rj_account *team = member_of(root, job->game->spec.id, 0);
    if (!team)
        return rj_fail_memory(error);
    rj_status status = admit(queue, root, team, job, error);
    if (status != RJ_OK)
        return status;
    rj_account *account = member_of(team, NULL, job->address);
    if (!account)
        return rj_fail_memory(error);

    root->waiting++;
    join(root, team);
    join(team, account);
    memset(&job->place, 0, sizeof job->place);
    job->place.team = team;
    job->place.account = account;
    job->place.since = now;
    *(account->first ? &account->last->place.next : &account->first) = job;
    account->last = job;
    return RJ_OK;
}

static int64_t standing(const rj_account *account)
{
    return account->used + (int64_t)account->playing * GUESSED_COST;
}

/* Of addresses that stand equal, the one that has waited longest. */
static bool goes_before(const rj_account *left, const rj_account *right)
{
    if (standing(left) != standing(right) || !left->first)
        return standing(left) < standing(right);
    return left->first->place.since < right->first->place.since;
}

static rj_account *neediest(const rj_account *parent, bool only_stalled)
{
    rj_account *best = NULL;
    for (rj_account *member = parent->members; member; member = member->next)
        if (member->waiting && !(only_stalled && member->playing) &&
            (!best || goes_before(member, best)))
            best = member;
    return best;
}

static rj_job *first_of(const rj_account *root, bool only_stalled)
{
    const rj_account *team = root->waiting ? neediest(root, only_stalled) : NULL;
    const rj_account *account = team ? neediest(team, false) : NULL;
    return account ? account->first : NULL;
}

static bool all_held(const rj_queue *queue, int64_t now)
{
    for (const rj_job *job = queue->playing; job; job = job->place.next)
        if (now - job->place.since < HELD)
            return false;
    return true;
}

/* Background jobs leave a worker free for uploads, where there are two. */
static bool background_fits(const rj_queue *queue)
{
    unsigned playing = queue->background.playing;
    return queue->background.waiting && (playing == 0 || playing + 1 < queue->options.workers);
}

bool rj_queue_may_take(const rj_queue *queue)
{
    unsigned playing = rj_queue_playing(queue), workers = queue->options.workers;
    if (playing < workers)
        return queue->urgent.waiting || background_fits(queue);
    return playing < workers + RJ_MAX_SPARE_WORKERS && neediest(&queue->urgent, true);
}

static rj_job *choose(const rj_queue *queue, int64_t now)
{
    if (!rj_queue_may_take(queue))
        return NULL;
    if (rj_queue_playing(queue) >= queue->options.workers)
        return all_held(queue, now) ? first_of(&queue->urgent, true) : NULL;
    rj_job *background = background_fits(queue) ? first_of(&queue->background, false) : NULL;
    if (background && now - background->place.since >= BACKGROUND_TURN &&
        now - queue->background_served >= BACKGROUND_TURN)
        return background;
    return queue->urgent.waiting ? first_of(&queue->urgent, false) : background;
}

/* Gives the job before it, or NULL. */
static rj_job *unlink_job(rj_job **list, rj_job *job)
{
    rj_job *before = NULL;
    for (; *list != job; list = &before->place.next)
        before = *list;
    *list = job->place.next;
    return before;
}

static void stop_waiting(rj_queue *queue, rj_job *job)
{
    rj_account *account = job->place.account;
    rj_job *before = unlink_job(&account->first, job);
    if (account->last == job)
        account->last = before;
    account->waiting--;
    job->place.team->waiting--;
    root_of(queue, job)->waiting--;
}

static void serve(rj_account *parent, rj_account *member)
{
    member->playing++;
    if (parent->level < member->used)
        parent->level = member->used;
}

rj_job *rj_queue_take(rj_queue *queue, int64_t now)
{
    rj_job *job = choose(queue, now);
    if (!job)
        return NULL;
    rj_account *root = root_of(queue, job);
    stop_waiting(queue, job);
    root->playing++;
    serve(root, job->place.team);
    serve(job->place.team, job->place.account);
    if (job->urgency == RJ_JOB_BACKGROUND)
        queue->background_served = now;
    job->place.since = now;
    job->place.begun = true;
    job->place.next = queue->playing;
    queue->playing = job;
    return job;
}

/* A debt is forgiven when nobody else wants the workers: it would else fall due hours later. */
static void charge(rj_account *parent, rj_account *member, int64_t cost)
{
    member->playing--;
    member->used += cost;
    if (load(parent) == 0 && parent->level < member->used)
        parent->level = member->used;
}

void rj_queue_remove(rj_queue *queue, rj_job *job, int64_t now)
{
    if (!job->place.begun) {
        stop_waiting(queue, job);
        return;
    }
    rj_account *root = root_of(queue, job);
    int64_t cost = now > job->place.since ? now - job->place.since : 1;
    unlink_job(&queue->playing, job);
    root->playing--;
    charge(root, job->place.team, cost);
    charge(job->place.team, job->place.account, cost);
}

rj_job *rj_queue_any(const rj_queue *queue)
{
    return first_of(queue->urgent.waiting ? &queue->urgent : &queue->background, false);
}

void rj_queue_free(rj_queue *queue)
{
    free_members(&queue->urgent);
    free_members(&queue->background);
}
