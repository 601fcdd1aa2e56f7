#include "server/http/threads.h"

#include "server/base/clock.h"

#define IDLE_TIME (5 * RJ_SECOND)
#define STACK_SIZE ((size_t)2 << 20)

typedef struct rj_sleeper {
    LIST_ENTRY(rj_sleeper) link;
    pthread_cond_t wake;
    bool woken;
} rj_sleeper;

void rj_threads_open(rj_threads *threads, unsigned most)
{
    *threads = (rj_threads){
        .lock = PTHREAD_MUTEX_INITIALIZER, .all_gone = PTHREAD_COND_INITIALIZER, .most = most};
    STAILQ_INIT(&threads->backlog);
}

static void wake_one(rj_threads *threads)
{
    rj_sleeper *sleeper = LIST_FIRST(&threads->sleepers);
    LIST_REMOVE(sleeper, link);
    sleeper->woken = true;
    threads->on_their_way++;
    pthread_cond_signal(&sleeper->wake);
}

/* False if nobody has needed this thread for a while. */
static bool sleep_until_needed(rj_threads *threads, rj_sleeper *self)
{
    int64_t deadline = rj_clock_ticks() + IDLE_TIME;
    self->woken = false;
    LIST_INSERT_HEAD(&threads->sleepers, self, link);
    while (!self->woken && rj_clock_wait(&self->wake, &threads->lock, deadline))
        ;
    if (!self->woken)
        LIST_REMOVE(self, link);
    return self->woken;
}

static void *work(void *context);

static void start_one(rj_threads *threads)
{
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) != 0)
        return;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    if (pthread_create(&thread, &attributes, work, threads) == 0) {
        threads->count++;
        threads->on_their_way++;
    }
    pthread_attr_destroy(&attributes);
}

/* One thread is called at a time, and it calls the next if it leaves a backlog behind. So a burst
 * of short tasks is served by a thread or two, while tasks that wait soon have one each. */
static void call_for_help(rj_threads *threads)
{
    if (threads->waiting == 0 || threads->on_their_way > 0)
        return;
    if (!LIST_EMPTY(&threads->sleepers))
        wake_one(threads);
    else if (threads->count < threads->most)
        start_one(threads);
}

static void *work(void *context)
{
    rj_threads *threads = context;
    rj_sleeper self = {.wake = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&threads->lock);
    do {
        threads->on_their_way--;
        for (rj_task *task; (task = STAILQ_FIRST(&threads->backlog));) {
            STAILQ_REMOVE_HEAD(&threads->backlog, link);
            threads->waiting--;
            call_for_help(threads);
            pthread_mutex_unlock(&threads->lock);
            task->run(task);
            pthread_mutex_lock(&threads->lock);
        }
    } while (!threads->closing && sleep_until_needed(threads, &self));

    bool has_previous = threads->has_ended;
    pthread_t previous = threads->ended;
    threads->ended = pthread_self();
    threads->has_ended = true;
    if (--threads->count == 0)
        pthread_cond_signal(&threads->all_gone);
    pthread_mutex_unlock(&threads->lock);
    pthread_cond_destroy(&self.wake);
    if (has_previous)
        pthread_join(previous, NULL);
    return NULL;
}

bool rj_threads_submit(rj_threads *threads, rj_task *task)
{
    pthread_mutex_lock(&threads->lock);
    if (threads->count == 0)
        start_one(threads);
    bool taken = threads->count > 0 && threads->waiting < RJ_MAX_POOL_BACKLOG;
    if (taken) {
        STAILQ_INSERT_TAIL(&threads->backlog, task, link);
        threads->waiting++;
        call_for_help(threads);
    }
    pthread_mutex_unlock(&threads->lock);
    return taken;
}

void rj_threads_close(rj_threads *threads)
{
    pthread_mutex_lock(&threads->lock);
    threads->closing = true;
    while (!LIST_EMPTY(&threads->sleepers))
        wake_one(threads);
    while (threads->count > 0)
        pthread_cond_wait(&threads->all_gone, &threads->lock);
    pthread_mutex_unlock(&threads->lock);
    if (threads->has_ended)
        pthread_join(threads->ended, NULL);
}
