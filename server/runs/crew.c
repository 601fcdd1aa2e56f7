#include "server/runs/crew.h"

#include "server/base/clock.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    pthread_t thread;
    rj_crew *crew;
    void (*task)(void *);
    void *context;
} member;

struct rj_crew {
    pthread_mutex_t lock;
    pthread_cond_t stop, empty;
    atomic_bool stopping;
    size_t count;
    member *finished; /* the last to end; the next to end joins it, and rj_crew_close the last */
};

rj_crew *rj_crew_open(void)
{
    rj_crew *crew = malloc(sizeof *crew);
    if (crew)
        *crew = (rj_crew){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .stop = PTHREAD_COND_INITIALIZER,
                          .empty = PTHREAD_COND_INITIALIZER};
    return crew;
}

static void dismiss(member *finished)
{
    if (finished)
        pthread_join(finished->thread, NULL);
    free(finished);
}

void rj_crew_close(rj_crew *crew)
{
    if (!crew)
        return;
    pthread_mutex_lock(&crew->lock);
    crew->stopping = true;
    pthread_cond_broadcast(&crew->stop);
    while (crew->count > 0)
        pthread_cond_wait(&crew->empty, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
    dismiss(crew->finished);
    free(crew);
}

static void *serve(void *argument)
{
    member *self = argument;
    rj_crew *crew = self->crew;
    self->task(self->context);

    pthread_mutex_lock(&crew->lock);
    member *before = crew->finished;
    crew->finished = self;
    if (--crew->count == 0)
        pthread_cond_signal(&crew->empty);
    pthread_mutex_unlock(&crew->lock);
    dismiss(before);
    return NULL;
}

rj_status rj_crew_start(rj_crew *crew, void (*task)(void *), void *context, rj_error *error)
{
    member *recruit = malloc(sizeof *recruit);
    if (!recruit)
        return rj_fail_memory(error);
    *recruit = (member){.crew = crew, .task = task, .context = context};

    pthread_mutex_lock(&crew->lock);
    int failure = pthread_create(&recruit->thread, NULL, serve, recruit);
    crew->count += failure == 0;
    pthread_mutex_unlock(&crew->lock);
    if (failure == 0)
        return RJ_OK;
    free(recruit);
    return rj_fail(error, RJ_OVERLOADED, "cannot start a thread: %s", strerror(failure));
}

bool rj_crew_sleep(rj_crew *crew, int64_t milliseconds)
{
    int64_t deadline = rj_clock_ticks() + milliseconds;
    pthread_mutex_lock(&crew->lock);
    while (!crew->stopping && rj_clock_wait(&crew->stop, &crew->lock, deadline))
        continue;
    pthread_mutex_unlock(&crew->lock);
    return !crew->stopping;
}

bool rj_crew_stopping(rj_crew *crew)
{
    return crew->stopping;
}
