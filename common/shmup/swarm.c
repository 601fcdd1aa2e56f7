/* The kernels for any processor. */
#include "common/shmup/swarm.h"

/* As shmup_box_holds, but it gives up early, which is quicker where nearly all are far away. */
static inline bool is_near(shmup_box box, int32_t x, int32_t y)
{
    return shmup_abs(y - box.y) <= box.reach_y && shmup_abs(x - box.x) <= box.reach_x;
}

static uint64_t move(shmup_pool *pool, int32_t first, int32_t count, shmup_box one, shmup_box two)
{
    uint64_t found = 0;
    for (int32_t i = 0; i < count; i++) {
        int16_t x = pool->x[first + i] = (int16_t)(pool->x[first + i] + pool->vx[first + i]);
        int16_t y = pool->y[first + i] = (int16_t)(pool->y[first + i] + pool->vy[first + i]);
        if (!is_near(SWARM_WORLD, x, y) || is_near(one, x, y) || is_near(two, x, y))
            found |= UINT64_C(1) << i;
    }
    return found;
}

static uint64_t find(const shmup_pool *pool, int32_t first, int32_t count, shmup_box box)
{
    uint64_t found = 0;
    for (int32_t i = 0; i < count; i++) {
        if (is_near(box, pool->x[first + i], pool->y[first + i]))
            found |= UINT64_C(1) << i;
    }
    return found;
}

const shmup_kernels rj_shmup_scalar_kernels = {move, find};
