/* Work that waits without a thread.
 *
 * An errand is either held or waiting. Whoever holds it may use it freely, and must end with
 * rj_agenda_wait or rj_agenda_remove. A waiting errand's `step` is called, and so holds it, as soon
 * as it is woken or its time has come. One that is woken while it is held does not wait next time,
 * so no wake-up is lost. A step may be early, and must look for itself at what has happened.
 *
 * The agenda's lock is never held during a step, so errands may be woken under any lock. */
#ifndef RJ_AGENDA_H
#define RJ_AGENDA_H

#include "server/base/threads.h"

typedef struct rj_agenda rj_agenda;

typedef struct rj_errand {
    void (*step)(void *context);
    void *context;
    int64_t key; /* for rj_agenda_wake_key, or 0 */

    /* The agenda's own. */
    rj_agenda *agenda;
    rj_thread_work work;
    LIST_ENTRY(rj_errand) link;
    int64_t due;
    bool held, woken;
} rj_errand;

/* At most `threads` steps run at once. */
rj_status rj_agenda_open(unsigned threads, rj_agenda **agenda, rj_error *error);
/* Wakes every errand, and returns when all have been removed. It takes NULL too. */
void rj_agenda_close(rj_agenda *agenda);
/* Once the agenda is closing, a step should remove its errand. */
bool rj_agenda_closing(const rj_agenda *agenda);

/* The errand starts out held by the caller. */
void rj_agenda_add(rj_agenda *agenda, rj_errand *errand);
/* Lets go of it until rj_clock_ticks() reaches `due`. By the time this returns it may be gone. */
void rj_agenda_wait(rj_errand *errand, int64_t due);
void rj_agenda_remove(rj_errand *errand);

/* Waking one that has been removed does nothing, as long as its memory and the agenda last. */
void rj_agenda_wake(rj_errand *errand);
/* The same, but one that is waiting may go on waiting until `due`. */
void rj_agenda_wake_by(rj_errand *errand, int64_t due);
void rj_agenda_wake_key(rj_agenda *agenda, int64_t key);

#endif
