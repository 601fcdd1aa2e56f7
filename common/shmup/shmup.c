#include "common/shmup/shmup.h"

#include "common/shmup/game.h"

#define SHARED_CALLS                                                                               \
    .state_size = rj_shmup_state_size, .init = rj_shmup_init, .score = rj_shmup_score,             \
    .hash = rj_shmup_hash, .stat = rj_shmup_stat, .scene = rj_shmup_scene,                         \
    .sprite = rj_shmup_sprite, .color = rj_shmup_color, .objects = rj_shmup_objects,               \
    .object_type = rj_shmup_object_type, .mark = rj_shmup_mark, .cause = rj_shmup_cause

const rj_core rj_shmup_core = {SHARED_CALLS, .step = rj_shmup_step};
const rj_core rj_shmup_scalar_core = {SHARED_CALLS, .step = rj_shmup_step_scalar};
