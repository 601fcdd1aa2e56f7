#include "server/base/agenda.h"

#include "server/base/clock.h"

#include <assert.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>

enum {
    GRAIN_MS = 4 /* the least time between two walks over all errands */
};

struct rj_agenda {
    rj_threads *threads; /* one of them keeps the time */
    pthread_mutex_t lock;
    pthread_cond_t changed, ended;
    LIST_HEAD(, rj_errand) errands;
    int64_t next_walk;
    atomic_bool closing;
    bool keeping_time;
};

static void run_step(rj_thread_work *work)
{
    rj_errand *errand = (rj_errand *)((char *)work - offsetof(rj_errand, work));
    errand->step(errand->context);
}

/* This and the next two are called with the lock held. */
static void walk_by(rj_agenda *agenda, int64_t due)
{
    if (due < agenda->next_walk) {
        agenda->next_walk = due;
        pthread_cond_signal(&agenda->changed);
    }
}

static void wake(rj_errand *errand)
{
    rj_agenda *agenda = errand->agenda;
    errand->woken = errand->held;
    if (errand->held)
        return;
    errand->held = true;
    if (!rj_threads_submit(agenda->threads, &errand->work)) {
        errand->held = false;
        errand->due = rj_clock_ticks() + GRAIN_MS;
        walk_by(agenda, errand->due);
    }
}

static void wake_those_due(rj_agenda *agenda, int64_t now)
{
    rj_errand *errand;
    agenda->next_walk = INT64_MAX;
    LIST_FOREACH(errand, &agenda->errands, link)
    {
        if (errand->held)
            continue;
        if (errand->due <= now || agenda->closing)
            wake(errand);
        else
            walk_by(agenda, errand->due > now + GRAIN_MS ? errand->due : now + GRAIN_MS);
    }
}

static void keep_time(void *context)
{
    rj_agenda *agenda = context;
    pthread_mutex_lock(&agenda->lock);
    while (!agenda->closing || !LIST_EMPTY(&agenda->errands))
        if (!rj_clock_wait(&agenda->changed, &agenda->lock, agenda->next_walk))
            wake_those_due(agenda, rj_clock_ticks());
    agenda->keeping_time = false;
    pthread_cond_signal(&agenda->ended);
    pthread_mutex_unlock(&agenda->lock);
}

rj_status rj_agenda_open(unsigned threads, rj_agenda **opened, rj_error *error)
{
    rj_agenda *agenda = malloc(sizeof *agenda);
    if (!agenda)
        return rj_fail_memory(error);
    *agenda = (rj_agenda){.threads = rj_threads_open(threads + 1),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER,
                          .ended = PTHREAD_COND_INITIALIZER,
                          .keeping_time = true};
    rj_status status = agenda->threads ? rj_threads_start(agenda->threads, keep_time, agenda, error)
                                       : rj_fail_memory(error);
    if (status == RJ_OK) {
        *opened = agenda;
    } else {
        rj_threads_close(agenda->threads);
        free(agenda);
    }
    return status;
}

void rj_agenda_close(rj_agenda *agenda)
{
    if (!agenda)
        return;
    pthread_mutex_lock(&agenda->lock);
    agenda->closing = true;
    agenda->next_walk = 0;
    pthread_cond_signal(&agenda->changed);
    while (agenda->keeping_time)
        pthread_cond_wait(&agenda->ended, &agenda->lock);
    pthread_mutex_unlock(&agenda->lock);
    rj_threads_close(agenda->threads);
    free(agenda);
}

bool rj_agenda_closing(const rj_agenda *agenda)
{
    return agenda->closing;
}

void rj_agenda_add(rj_agenda *agenda, rj_errand *errand)
{
    errand->agenda = agenda;
    errand->work = (rj_thread_work){.run = run_step};
    errand->held = true;
    errand->woken = false;
    pthread_mutex_lock(&agenda->lock);
    LIST_INSERT_HEAD(&agenda->errands, errand, link);
    pthread_mutex_unlock(&agenda->lock);
}

void rj_agenda_wait(rj_errand *errand, int64_t due)
{
    rj_agenda *agenda = errand->agenda;
    pthread_mutex_lock(&agenda->lock);
    assert(errand->held);
    errand->held = false;
    errand->due = due;
    if (errand->woken || agenda->closing)
        wake(errand);
    else
        walk_by(agenda, due);
    pthread_mutex_unlock(&agenda->lock);
}

/* It stays held for good, which is why waking it does nothing. */
void rj_agenda_remove(rj_errand *errand)
{
    rj_agenda *agenda = errand->agenda;
    pthread_mutex_lock(&agenda->lock);
    assert(errand->held);
    LIST_REMOVE(errand, link);
    if (agenda->closing)
        pthread_cond_signal(&agenda->changed);
    pthread_mutex_unlock(&agenda->lock);
}

void rj_agenda_wake(rj_errand *errand)
{
    rj_agenda *agenda = errand->agenda;
    pthread_mutex_lock(&agenda->lock);
    wake(errand);
    pthread_mutex_unlock(&agenda->lock);
}

void rj_agenda_wake_by(rj_errand *errand, int64_t due)
{
    rj_agenda *agenda = errand->agenda;
    pthread_mutex_lock(&agenda->lock);
    if (errand->held) {
        wake(errand);
    } else if (due < errand->due) {
        errand->due = due;
        walk_by(agenda, due);
    }
    pthread_mutex_unlock(&agenda->lock);
}

void rj_agenda_wake_key(rj_agenda *agenda, int64_t key)
{
    rj_errand *errand;
    pthread_mutex_lock(&agenda->lock);
    LIST_FOREACH(errand, &agenda->errands, link)
    {
        if (errand->key == key)
            wake(errand);
    }
    pthread_mutex_unlock(&agenda->lock);
}
