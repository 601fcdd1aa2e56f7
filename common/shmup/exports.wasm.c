/* The game under the names of core.h, as any other game would export it. This is the wasm core's
 * face, and it builds into a `library` as well. */
#include "common/shmup/game.h"

uint32_t rj_core_abi(void)
{
    return RJ_CORE_ABI;
}

size_t rj_core_state_size(void)
{
    return rj_shmup_state_size();
}

void rj_core_init(void *state, uint64_t seed, uint32_t players, const int64_t *start)
{
    rj_shmup_init(state, seed, players, start);
}

int32_t rj_core_step(void *state, const int32_t *lanes)
{
    return rj_shmup_step(state, lanes);
}

int64_t rj_core_score(const void *state)
{
    return rj_shmup_score(state);
}

uint64_t rj_core_hash(const void *state)
{
    return rj_shmup_hash(state);
}

int64_t rj_core_stat(const void *state, uint32_t index)
{
    return rj_shmup_stat(state, index);
}

void rj_core_scene(const void *state, uint32_t layers, rj_scene *scene)
{
    rj_shmup_scene(state, layers, scene);
}

const char *rj_core_sprite(uint32_t index)
{
    return rj_shmup_sprite(index);
}

uint32_t rj_core_color(uint32_t character)
{
    return rj_shmup_color(character);
}

uint32_t rj_core_objects(const void *state, rj_object *objects, uint32_t capacity)
{
    return rj_shmup_objects(state, objects, capacity);
}

const char *rj_core_object_type(uint32_t index)
{
    return rj_shmup_object_type(index);
}

const char *rj_core_mark(const void *state)
{
    return rj_shmup_mark(state);
}

const char *rj_core_cause(const void *state)
{
    return rj_shmup_cause(state);
}
