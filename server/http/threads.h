/* A bounded pool of threads, which are started when there is work and end when there is none. */
#ifndef RJ_THREADS_H
#define RJ_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>

typedef struct rj_task {
    STAILQ_ENTRY(rj_task) link;
    void (*run)(struct rj_task *task);
} rj_task;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t all_gone;
    STAILQ_HEAD(, rj_task) backlog;
    LIST_HEAD(, rj_sleeper) sleepers; /* the latest first: its memory is warm, and the rest end */
    unsigned waiting, count, most;
    unsigned on_their_way; /* woken or started, and yet to look at the backlog */
    bool closing, has_ended;
    pthread_t ended; /* each thread that ends joins the one before it */
} rj_threads;

void rj_threads_open(rj_threads *threads, unsigned most);
/* False if the backlog is full, or there is no thread and none can be started. */
bool rj_threads_submit(rj_threads *threads, rj_task *task);
/* Waits for every task. */
void rj_threads_close(rj_threads *threads);

#endif
