/* The bot's player: it looks at the game and decides what to hold. */
#ifndef RJ_SHMUP_PILOT_H
#define RJ_SHMUP_PILOT_H

#include "common/shmup/game.h"

typedef struct {
    uint64_t chance;
    int32_t index; /* of its player */
    bool aims, focuses;

    int32_t tempo, home_y, inertia; /* its character */
    int32_t steering, planned;      /* direction and focus: held now, and next */
    int32_t wait, next_wait; /* frames until `planned` takes over, and for how long it will */
    int32_t whim;            /* how far beside its target it likes to be just now */
    bool firing;
    int32_t fire_left;
    int32_t bomb_in, bomb_left;
    shmup_point target, stick;
    bool has_target;
} shmup_pilot;

void rj_shmup_pilot_init(shmup_pilot *pilot, uint64_t seed, int32_t index, bool aims, bool focuses);
/* Fills one player's lanes for the next frame. */
void rj_shmup_pilot_step(shmup_pilot *pilot, const shmup_game *game, int32_t *lanes);

#endif
