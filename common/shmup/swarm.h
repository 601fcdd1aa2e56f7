/* Many small things that fly in straight lines: bullets, the players' shots and items.
 *
 * Nearly all of a step is moving these and asking which are in a box, so each field has its own
 * array of 16-bit numbers, and one AVX2 instruction handles sixteen. A kernel only does that sum
 * and answers with a bit for each member. The rules then visit the few whose bit is set, in code
 * that every processor shares, which is why all paths give the same hashes. */
#ifndef RJ_SHMUP_SWARM_H
#define RJ_SHMUP_SWARM_H

#include "common/shmup/maths.h"

enum {
    SWARM_GROUP = 64, /* members that one call of a kernel answers for */
    SHMUP_BULLETS = 12 * SWARM_GROUP,
    SHMUP_SHOTS = SWARM_GROUP,
    SHMUP_ITEMS = SWARM_GROUP,
    POOL_SIZE = SHMUP_BULLETS + SHMUP_SHOTS + SHMUP_ITEMS,

    SWARM_MARGIN = 8 * PIXEL, /* how far outside the world a member lives on */
};

/* A free slot has no velocity, so a kernel may move it with its neighbours. */
typedef struct {
    int16_t x[POOL_SIZE], y[POOL_SIZE], vx[POOL_SIZE], vy[POOL_SIZE];
    uint8_t look[POOL_SIZE];
    uint8_t tag[POOL_SIZE]; /* a bullet: a bit for each player who grazed it; a shot: whose it is */
} shmup_pool;

/* The slots of the pool from `first` up to `end` are in use, and those up to `limit` may be. */
typedef struct {
    int32_t first, end, limit;
} shmup_swarm;

/* Both look at 1 to SWARM_GROUP slots, from a multiple of SWARM_GROUP. */
typedef struct {
    /* Moves them, and tells which have left the world or are now in either box. */
    uint64_t (*move)(shmup_pool *pool, int32_t first, int32_t count, shmup_box one, shmup_box two);
    uint64_t (*find)(const shmup_pool *pool, int32_t first, int32_t count, shmup_box box);
} shmup_kernels;

extern const shmup_kernels rj_shmup_scalar_kernels;
#ifdef __x86_64__
extern const shmup_kernels rj_shmup_avx2_kernels;
#endif

#define SWARM_NOWHERE ((shmup_box){0, 0, -1, -1})
#define SWARM_WORLD                                                                                \
    ((shmup_box){WORLD_WIDTH / 2, WORLD_HEIGHT / 2, WORLD_WIDTH / 2 + SWARM_MARGIN,                \
                 WORLD_HEIGHT / 2 + SWARM_MARGIN})

static inline int32_t shmup_swarm_count(const shmup_swarm *swarm)
{
    return swarm->end - swarm->first;
}

/* A full swarm takes no more. */
static inline void shmup_swarm_add(shmup_pool *pool, shmup_swarm *swarm, shmup_point place,
                                   shmup_point velocity, int32_t look, int32_t tag)
{
    if (swarm->end == swarm->limit)
        return;
    int32_t slot = swarm->end++;
    pool->x[slot] = (int16_t)place.x;
    pool->y[slot] = (int16_t)place.y;
    pool->vx[slot] = (int16_t)velocity.x;
    pool->vy[slot] = (int16_t)velocity.y;
    pool->look[slot] = (uint8_t)look;
    pool->tag[slot] = (uint8_t)tag;
}

/* The last member takes the slot, so remove from the back to the front. */
static inline void shmup_swarm_remove(shmup_pool *pool, shmup_swarm *swarm, int32_t slot)
{
    int32_t last = --swarm->end;
    pool->x[slot] = pool->x[last];
    pool->y[slot] = pool->y[last];
    pool->vx[slot] = pool->vx[last];
    pool->vy[slot] = pool->vy[last];
    pool->look[slot] = pool->look[last];
    pool->tag[slot] = pool->tag[last];
    pool->vx[last] = pool->vy[last] = 0;
}

static inline void shmup_swarm_clear(shmup_pool *pool, shmup_swarm *swarm)
{
    for (int32_t slot = swarm->first; slot < swarm->end; slot++)
        pool->vx[slot] = pool->vy[slot] = 0;
    swarm->end = swarm->first;
}

/* Takes the highest bit out of `bits`, which must have one, and returns its number. */
static inline int32_t shmup_take_last(uint64_t *bits)
{
    int32_t last = 63 - __builtin_clzll(*bits);
    *bits ^= UINT64_C(1) << last;
    return last;
}

#endif
