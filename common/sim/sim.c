#include "common/sim/sim.h"

#include <stdlib.h>
#include <string.h>

enum {
    STATE_ALIGNMENT = 64 /* a cache line, which suits any vector that a core may keep */
};

rj_status rj_sim_open(rj_sim *sim, const rj_core *core, const rj_replay *replay, rj_error *error)
{
    *sim = (rj_sim){.core = core, .inputs = &replay->inputs, .state_size = core->state_size()};
    if (sim->state_size == 0 || sim->state_size > RJ_MAX_STATE)
        return rj_fail(error, RJ_VERIFIER_FAILED,
                       "rj_core_state_size gave %zu; a state is 1 to %d bytes", sim->state_size,
                       RJ_MAX_STATE);

    size_t room = (sim->state_size + STATE_ALIGNMENT - 1) / STATE_ALIGNMENT * STATE_ALIGNMENT;
    sim->state = aligned_alloc(STATE_ALIGNMENT, room);
    if (!sim->state)
        return rj_fail_memory(error);
    memset(sim->state, 0, room);
    core->init(sim->state, replay->seed, replay->inputs.layout.players, replay->start.values);
    return RJ_OK;
}

void rj_sim_close(rj_sim *sim)
{
    free(sim->state);
    sim->state = NULL;
}

bool rj_sim_advance(rj_sim *sim, uint32_t frame)
{
    const rj_inputs *inputs = sim->inputs;
    int32_t (*step)(void *, const int32_t *) = sim->core->step;
    uint32_t stop = frame < inputs->frames ? frame : inputs->frames;
    uint32_t now = sim->frame;
    int32_t outcome = sim->outcome;

    while (now < stop && outcome == RJ_CORE_PLAYING) {
        const int32_t *row = rj_inputs_row(inputs, sim->event);
        uint32_t change = rj_inputs_end(inputs, sim->event);
        uint32_t until = change < stop ? change : stop;
        for (; now < until && outcome == RJ_CORE_PLAYING; now++)
            outcome = step(sim->state, row);
        sim->event += now == change;
    }
    sim->frame = now;
    sim->outcome = outcome;
    return now == frame;
}

static void add_hash(rj_hashes *hashes, uint64_t hash)
{
    char text[17] = {0};
    for (int digit = 15; digit >= 0; digit--, hash >>= 4)
        text[digit] = "0123456789abcdef"[hash & 15];
    rj_hashes_add(hashes, text);
}

static rj_status read_result(const rj_sim *sim, uint32_t stat_count, rj_result *result,
                             rj_error *error)
{
    if (sim->outcome < RJ_CORE_PLAYING || sim->outcome > RJ_CORE_ILLEGAL)
        return rj_fail(error, RJ_VERIFIER_FAILED,
                       "frame %u: rj_core_step returned %d, which is not 0, 1, 2 or 3",
                       sim->frame - 1, sim->outcome);
    if (sim->outcome == RJ_CORE_ILLEGAL)
        rj_error_set(error, "frame %u: the game refused the input", sim->frame - 1);

    result->outcome = (rj_outcome)sim->outcome;
    result->frames = sim->frame;
    result->score = sim->core->score(sim->state);
    for (uint32_t i = 0; sim->core->stat && i < stat_count; i++) {
        result->stats[i] = sim->core->stat(sim->state, i);
        result->stats_known |= UINT32_C(1) << i;
    }
    return rj_buffer_status(&result->hashes.text, error);
}

rj_status rj_sim_play(const rj_core *core, const rj_replay *replay, uint32_t stat_count,
                      uint32_t hash_every, rj_result *result, rj_error *error)
{
    rj_sim sim;
    *result = (rj_result){.hashes.every = core->hash ? hash_every : 0};

    rj_status status = rj_sim_open(&sim, core, replay, error);
    if (status == RJ_OK) {
        uint32_t every = result->hashes.every;
        while (core->hash && every && every <= replay->inputs.frames - sim.frame &&
               rj_sim_advance(&sim, sim.frame + every))
            add_hash(&result->hashes, core->hash(sim.state));
        rj_sim_advance(&sim, replay->inputs.frames);
        status = read_result(&sim, stat_count, result, error);
    }
    rj_sim_close(&sim);
    return status;
}
