/* The ids by which shapes name their objects. */
#ifndef RJ_SHMUP_OUTLINE_H
#define RJ_SHMUP_OUTLINE_H

#include "common/shmup/swarm.h"

enum {
    ID_GAME = 1,
    ID_PLAYER, /* plus its index */
    ID_BOSS = ID_PLAYER + 2,
    ID_SLOT,                       /* plus a slot of the pool */
    ID_ENEMY = ID_SLOT + POOL_SIZE /* plus its own id */
};

#endif
