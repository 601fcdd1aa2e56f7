/* Each thread here takes a job from the queue, plays it on a runner and wakes whoever waits for it.
 * Under load a thread goes straight from one job to the next, so a job costs one wake-up of the
 * worker, one of the thread and one of the waiter.
 *
 * Threads start when a job could begin and none is idle. Runners are handed out lowest first, so
 * light traffic keeps one worker process warm, and a runner's processes end after a short rest. */
#include "server/verify/pool.h"

#include "server/base/clock.h"
#include "server/base/threads.h"
#include "server/cores/runner.h"
#include "server/cores/standby.h"
#include "server/games/health.h"
#include "server/verify/queue.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    REST_MS = 3000,     /* a new worker takes a few milliseconds, an idle one some megabytes */
    LOOK_AGAIN_MS = 50, /* while a job waits for a spare worker */
    ATTEMPTS = 3,
    LOSSES = 8,         /* in a row, after which the pool calls itself unhealthy */
    RECOVERY_MS = 5000, /* until so long after the last: else no traffic would come to heal it */
};

struct rj_pool {
    pthread_mutex_t lock;
    pthread_cond_t work, stopped;
    rj_queue queue;
    bool closing;
    unsigned size; /* of `runners`, and the most threads */
    rj_runner *runners;
    rj_threads *threads;
    unsigned started, idle;
    uint64_t frames_played;
    unsigned losses;
    int64_t last_loss;
};

/* From here to rj_pool_open, functions are called with the lock held. */

static void work(void *argument);

/* Sees to it that a thread will look at the queue, if there is reason to. */
static void call_thread(rj_pool *pool)
{
    if (pool->closing || !rj_queue_may_take(&pool->queue))
        return;
    if (pool->idle > 0) {
        pthread_cond_signal(&pool->work);
        return;
    }
    rj_error error; /* a job that finds no thread at all is refused */
    if (pool->started < pool->size &&
        rj_threads_start(pool->threads, work, pool, &error) == RJ_OK) {
        pool->started++;
        pool->idle++;
    }
}

static void tell_standby(const rj_pool *pool)
{
    const rj_queue *queue = &pool->queue;
    rj_standby_set_busy(rj_queue_playing(queue) + queue->urgent.waiting >= queue->options.workers);
}

static void finish(rj_pool *pool, rj_job *job)
{
    rj_queue_remove(&pool->queue, job, rj_clock_microticks());
    tell_standby(pool);
    job->place.runner = NULL;
    job->place.done = true;
    job->left_backlog = rj_queue_waiting(&pool->queue) > pool->queue.options.workers;
    if (job->place.waiter)
        pthread_cond_signal(job->place.waiter);
    if (job->ended)
        job->ended(job);
}

static void abandon(rj_pool *pool, rj_job *job)
{
    job->status = rj_fail(&job->error, RJ_OVERLOADED, "the run was stopped");
    finish(pool, job);
}

static void interrupt(rj_runner *runner)
{
    runner->cancelled = true;
    eventfd_write(runner->cancel, 1);
}

/* Called without the lock. False if the job ended before it came to a worker. */
static bool prepare_and_play(rj_runner *runner, rj_job *job)
{
    job->status = job->prepare ? job->prepare(job) : RJ_OK;
    if (job->status == RJ_OK)
        job->status = rj_game_before_play(job->game, &job->files_mark, &job->error);
    if (job->status != RJ_OK)
        return false;
    rj_runner_play(runner, job);
    job->status = rj_game_after_play(job->game, job->files_mark, job->status, &job->error);
    return true;
}

static void play(rj_pool *pool, rj_job *job)
{
    /* There are as many runners as threads, and a thread holds one at most. */
    rj_runner *runner = pool->runners;
    while (runner->busy)
        runner++;
    runner->busy = true;
    job->place.runner = runner;
    pool->idle--;
    tell_standby(pool);
    call_thread(pool);

    pthread_mutex_unlock(&pool->lock);
    bool played = prepare_and_play(runner, job);
    int64_t now = rj_clock_ticks();
    pthread_mutex_lock(&pool->lock);

    if (runner->cancelled) {
        eventfd_t ignored;
        eventfd_read(runner->cancel, &ignored);
        pthread_cond_broadcast(&pool->stopped);
    } else if (played && job->status == RJ_OVERLOADED) {
        pool->losses++;
        pool->last_loss = now;
    } else if (played) {
        pool->losses = 0;
        pool->frames_played += job->result.frames;
    }
    runner->busy = runner->cancelled = false;
    runner->rests_at = now + REST_MS;
    pool->idle++;
    finish(pool, job);
}

/* The idle runner whose processes are to end first, or NULL. */
static rj_runner *next_to_rest(rj_pool *pool)
{
    rj_runner *first = NULL;
    for (rj_runner *runner = pool->runners; runner < pool->runners + pool->size; runner++)
        if (!runner->busy && runner->rests_at && (!first || runner->rests_at < first->rests_at))
            first = runner;
    return first;
}

static void idle(rj_pool *pool)
{
    rj_runner *runner = next_to_rest(pool);
    int64_t now = rj_clock_ticks();
    if (rj_queue_may_take(&pool->queue)) {
        rj_clock_wait(&pool->work, &pool->lock, now + LOOK_AGAIN_MS);
    } else if (!runner) {
        pthread_cond_wait(&pool->work, &pool->lock);
    } else if (now < runner->rests_at) {
        rj_clock_wait(&pool->work, &pool->lock, runner->rests_at);
    } else {
        runner->busy = true;
        pthread_mutex_unlock(&pool->lock);
        rj_runner_rest(runner);
        pthread_mutex_lock(&pool->lock);
        runner->busy = false;
        runner->rests_at = 0;
    }
}

static void work(void *argument)
{
    rj_pool *pool = argument;
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        rj_job *job = rj_queue_take(&pool->queue, rj_clock_microticks());
        if (job)
            play(pool, job);
        else
            idle(pool);
    }
    pthread_mutex_unlock(&pool->lock);
}

static rj_status make_runners(rj_pool *pool, const rj_pool_options *options, rj_error *error)
{
    unsigned size = options->workers + RJ_MAX_SPARE_WORKERS;
    pool->runners = calloc(size, sizeof *pool->runners);
    pool->threads = rj_threads_open(size);
    bool whole = pool->runners && pool->threads;
    while (whole && pool->size < size) {
        pool->runners[pool->size].cancel = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
        whole = pool->runners[pool->size].cancel >= 0;
        pool->size += whole;
    }
    if (!whole)
        return rj_fail(error, RJ_OVERLOADED, "cannot set up the workers: %s", strerror(errno));
    return RJ_OK;
}

rj_status rj_pool_open(const rj_pool_options *options, rj_pool **pool, rj_error *error)
{
    rj_pool *opened = calloc(1, sizeof *opened);
    *pool = NULL;
    if (!opened)
        return rj_fail_memory(error);
    pthread_mutex_init(&opened->lock, NULL);
    pthread_cond_init(&opened->work, NULL);
    pthread_cond_init(&opened->stopped, NULL);
    opened->queue.options = *options;

    rj_status status = options->workers ? make_runners(opened, options, error) : RJ_OK;
    if (status != RJ_OK) {
        rj_pool_close(opened);
        return status;
    }
    *pool = opened;
    return RJ_OK;
}

void rj_pool_close(rj_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    for (rj_job *job; (job = rj_queue_any(&pool->queue));)
        abandon(pool, job);
    for (rj_job *job = pool->queue.playing; job; job = job->place.next)
        interrupt(job->place.runner);
    pthread_cond_broadcast(&pool->work);
    pthread_mutex_unlock(&pool->lock);

    rj_threads_close(pool->threads);
    for (unsigned i = 0; i < pool->size; i++) {
        rj_runner_rest(&pool->runners[i]);
        close(pool->runners[i].cancel);
    }
    rj_queue_free(&pool->queue);
    pthread_mutex_destroy(&pool->lock);
    pthread_cond_destroy(&pool->work);
    pthread_cond_destroy(&pool->stopped);
    free(pool->runners);
    free(pool);
}

rj_status rj_pool_submit(rj_pool *pool, rj_job *job, rj_error *error)
{
    if (pool->size == 0)
        return rj_fail(error, RJ_OVERLOADED, "this server has no workers");
    pthread_mutex_lock(&pool->lock);
    rj_status status = rj_queue_add(&pool->queue, job, rj_clock_microticks(), error);
    if (status == RJ_OK)
        call_thread(pool);
    if (status == RJ_OK && pool->started == 0) {
        abandon(pool, job);
        status = rj_fail(error, RJ_OVERLOADED, "cannot start a worker's thread");
    }
    pthread_mutex_unlock(&pool->lock);
    return status;
}

bool rj_pool_wait(rj_pool *pool, rj_job *job, int64_t deadline)
{
    pthread_cond_t wake = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&pool->lock);
    job->place.waiter = &wake;
    while (!job->place.done && rj_clock_wait(&wake, &pool->lock, deadline))
        continue;
    job->place.waiter = NULL;
    bool done = job->place.done;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_destroy(&wake);
    return done;
}

bool rj_pool_has_ended(rj_pool *pool, const rj_job *job)
{
    pthread_mutex_lock(&pool->lock);
    bool done = job->place.done;
    pthread_mutex_unlock(&pool->lock);
    return done;
}

void rj_pool_cancel(rj_pool *pool, rj_job *job)
{
    pthread_mutex_lock(&pool->lock);
    if (job->place.runner)
        interrupt(job->place.runner);
    else if (job->place.account && !job->place.done)
        abandon(pool, job);
    while (job->place.runner)
        pthread_cond_wait(&pool->stopped, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

rj_status rj_pool_run(rj_pool *pool, rj_job *job)
{
    rj_status status = RJ_OVERLOADED;
    for (int attempt = 0; status == RJ_OVERLOADED && attempt < ATTEMPTS; attempt++) {
        status = rj_pool_submit(pool, job, &job->error);
        if (status == RJ_OK && rj_pool_wait(pool, job, INT64_MAX))
            status = job->status;
    }
    return job->status = status;
}

rj_pool_state rj_pool_inspect(rj_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    rj_pool_state state = {.workers = pool->queue.options.workers,
                           .playing = rj_queue_playing(&pool->queue),
                           .waiting = rj_queue_waiting(&pool->queue),
                           .frames_played = pool->frames_played,
                           .healthy = pool->losses < LOSSES ||
                                      rj_clock_ticks() - pool->last_loss > RECOVERY_MS};
    pthread_mutex_unlock(&pool->lock);
    return state;
}
