/* Engines that are started ahead, so that a lone upload does not wait for one. Each has seen no
 * run, and is given out once. They are started one at a time, and only while a worker has nothing
 * to do. Every call but rj_standby_enable is safe from any thread. */
#ifndef RJ_STANDBY_H
#define RJ_STANDBY_H

#include "server/cores/game.h"
#include "server/sandbox/sandbox.h"

typedef struct rj_standby_order rj_standby_order;

/* A kind's engine is a struct of its own, of which only the sandbox is known here. */
typedef struct {
    /* On the standby's thread. Gives an engine that now waits, and its sandbox; or NULL. `watch`
     * has no sandbox yet, and its bounds may be changed. `wanted` becomes readable when a job is
     * waiting for this engine, which then needs no more warming up. */
    void *(*start)(const rj_standby_order *order, rj_watch *watch, int wanted,
                   rj_sandbox **sandbox);
    void (*close)(void *engine);
} rj_engine_type;

/* An engine serves a job only if all of this is the same for both. */
struct rj_standby_order {
    const rj_engine_type *type;
    const char *program; /* an engine does not outlive a change of this file */
    const rj_game *game; /* NULL for an engine that can play any */
    uint64_t files_mark; /* the job's; 0 with no game */
    const void *recipe;  /* whatever else `start` needs. It is copied, and may be NULL */
    size_t recipe_size;
};

/* A server turns this on before its first job, and off after its last. */
void rj_standby_enable(bool on);
/* For the pool, as that changes. */
void rj_standby_set_busy(bool every_worker_is_busy);

/* Has one started in the background, unless one is ready or on its way. Call it after each job. */
void rj_standby_prepare(const rj_standby_order *order);
/* A living engine, which the caller now owns; or NULL. It waits for one that is on its way, unless
 * the descriptor `cancel` becomes readable. */
void *rj_standby_take(const rj_standby_order *order, int cancel);
/* For an engine that turned out not to bear the waiting: none is started for a long while. */
void rj_standby_refuse(const rj_standby_order *order);
/* Returns once no engine of this game is left, so that the game can be freed. */
void rj_standby_forget(const rj_game *game);

#endif
