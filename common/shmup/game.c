/* The start of a run, and the order of things within a frame. */
#include "common/shmup/game.h"

enum {
    OPENING_SHIELD = 120,
    COOP_GAP = 40 * PIXEL,
};

size_t rj_shmup_state_size(void)
{
    return sizeof(shmup_game);
}

/* The server has checked the range already; a page that loads the wasm may not have. */
static int32_t within(int64_t value, int32_t low, int32_t high)
{
    return value < low ? low : value > high ? high : (int32_t)value;
}

void rj_shmup_init(void *state, uint64_t seed, uint32_t players, const int64_t *start)
{
    shmup_game *game = state;
    game->bullets = (shmup_swarm){0, 0, SHMUP_BULLETS};
    game->shots = (shmup_swarm){SHMUP_BULLETS, SHMUP_BULLETS, SHMUP_BULLETS + SHMUP_SHOTS};
    game->items = (shmup_swarm){game->shots.limit, game->shots.limit, POOL_SIZE};
    game->plan = shmup_scramble(seed);
    game->luck = shmup_scramble(~seed);
    game->stage = within(start[START_STAGE], 1, SHMUP_STAGES) - 1;
    game->loops = within(start[START_LOOPS], 0, 99);
    game->player_count = within(players, 1, SHMUP_PLAYERS);

    int32_t x = within(start[START_X], 0, WORLD_WIDTH / PIXEL) * PIXEL;
    int32_t y = within(start[START_Y], 0, WORLD_HEIGHT / PIXEL) * PIXEL;
    x -= (game->player_count - 1) * COOP_GAP / 2;
    for (int32_t i = 0; i < game->player_count; i++) {
        game->players[i] = (shmup_player){
            .x = shmup_clamp(x + i * COOP_GAP, PLAYER_MARGIN, WORLD_WIDTH - PLAYER_MARGIN),
            .y = shmup_clamp(y, PLAYER_MARGIN, WORLD_HEIGHT - PLAYER_MARGIN),
            .lives = within(start[START_LIVES], 1, MAX_LIVES),
            .bombs = within(start[START_BOMBS], 0, MAX_BOMBS),
            .power = within(start[START_POWER], 0, MAX_POWER),
            .shield = OPENING_SHIELD,
        };
    }
    rj_shmup_stage_begin(game, start[START_CHECKPOINT] ? ACT_WARNING : ACT_WAVES);
}

static int32_t step(shmup_game *game, const int32_t *lanes, const shmup_kernels *kernels)
{
    if (game->outcome != RJ_CORE_PLAYING)
        return game->outcome;
    game->frame++;
    game->mark = MARK_NONE;

    int32_t left = 0;
    for (int32_t i = 0; i < game->player_count; i++) {
        rj_shmup_player_step(game, &game->players[i], lanes + i * SHMUP_LANES);
        left |= game->players[i].lives | game->players[i].dead;
    }
    rj_shmup_swarms_step(game, kernels);
    rj_shmup_enemies_step(game, kernels);
    rj_shmup_stage_step(game, kernels);

    if (game->chain_left > 0 && --game->chain_left == 0)
        game->chain = 0;
    game->stats[STAT_BULLET_FRAMES] += shmup_swarm_count(&game->bullets);
    if (!left)
        game->outcome = RJ_CORE_LOST;
    return game->outcome;
}

int32_t rj_shmup_step_scalar(void *state, const int32_t *lanes)
{
    return step(state, lanes, &rj_shmup_scalar_kernels);
}

int32_t rj_shmup_step(void *state, const int32_t *lanes)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return step(state, lanes, &rj_shmup_avx2_kernels);
#endif
    return rj_shmup_step_scalar(state, lanes);
}

int64_t rj_shmup_score(const void *state)
{
    const shmup_game *game = state;
    return game->players[0].score + game->players[1].score;
}

int64_t rj_shmup_stat(const void *state, uint32_t index)
{
    const shmup_game *game = state;
    return index < STAT_COUNT ? game->stats[index] : 0;
}
