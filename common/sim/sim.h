/* Plays a replay on a core that is in this process: the built-in one, or a loaded library. */
#ifndef RJ_SIM_H
#define RJ_SIM_H

#include "common/core.h"
#include "common/sim/result.h"

/* The calls of core.h: member NAME is rj_core_NAME. Those from `hash` on may be NULL. */
typedef struct {
    size_t (*state_size)(void);
    void (*init)(void *state, uint64_t seed, uint32_t players, const int64_t *start);
    int32_t (*step)(void *state, const int32_t *lanes);
    int64_t (*score)(const void *state);

    uint64_t (*hash)(const void *state);
    int64_t (*stat)(const void *state, uint32_t index);
    void (*scene)(const void *state, uint32_t layers, rj_scene *scene);
    const char *(*sprite)(uint32_t index);
    uint32_t (*color)(uint32_t character);
    uint32_t (*objects)(const void *state, rj_object *objects, uint32_t capacity);
    const char *(*object_type)(uint32_t index);
    const char *(*mark)(const void *state);
    const char *(*cause)(const void *state);
} rj_core;

/* Plays `replay` to its last frame or its finish. There are hashes if `hash_every` is not 0 and the
 * core has `hash`. For RJ_ILLEGAL the status is RJ_OK and `error` names the frame. A core that
 * breaks the interface gives RJ_VERIFIER_FAILED. Always free result->hashes.text. */
rj_status rj_sim_play(const rj_core *core, const rj_replay *replay, uint32_t stat_count,
                      uint32_t hash_every, rj_result *result, rj_error *error);

/* A replay part of the way through. */
typedef struct {
    const rj_core *core;
    const rj_inputs *inputs;
    void *state;
    size_t state_size;
    uint32_t frame;  /* how many have been played */
    uint32_t event;  /* the one that holds on the next frame */
    int32_t outcome; /* what the last step returned */
} rj_sim;

/* Starts at frame 0. `replay` must outlive the sim. Always call rj_sim_close. */
rj_status rj_sim_open(rj_sim *sim, const rj_core *core, const rj_replay *replay, rj_error *error);
void rj_sim_close(rj_sim *sim);

/* Steps until `frame` frames have been played. False if the inputs or the game end before that. */
bool rj_sim_advance(rj_sim *sim, uint32_t frame);

#endif
