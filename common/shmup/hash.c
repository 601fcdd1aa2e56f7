/* The state's hash: every field that a rule reads, by value and in a fixed order, so that it does
 * not depend on how the state lies in memory. */
#include "common/shmup/game.h"

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint64_t mix_two(uint64_t hash, int32_t first, int32_t second)
{
    return mix(hash, (uint64_t)(uint32_t)first << 32 | (uint32_t)second);
}

static uint64_t mix_gun(uint64_t hash, const shmup_gun *gun)
{
    return mix_two(mix_two(hash, gun->wait, gun->volley), gun->angle, 0);
}

static uint64_t mix_player(uint64_t hash, const shmup_player *player)
{
    hash = mix_two(hash, player->x, player->y);
    hash = mix_two(hash, player->lives, player->bombs);
    hash = mix_two(hash, player->power, player->shield);
    hash = mix_two(hash, player->dead, player->reload);
    hash = mix_two(hash, player->aim_x, player->aim_y);
    hash = mix_two(hash, player->held, 0);
    return mix(hash, (uint64_t)player->score);
}

static uint64_t mix_enemy(uint64_t hash, const shmup_enemy *enemy)
{
    hash = mix_two(hash, enemy->kind, enemy->pattern);
    hash = mix_two(hash, enemy->x, enemy->y);
    hash = mix_two(hash, enemy->side, enemy->age);
    hash = mix_two(hash, enemy->health, 0);
    return mix_gun(hash, &enemy->gun);
}

static uint64_t mix_boss(uint64_t hash, const shmup_boss *boss)
{
    hash = mix_two(hash, boss->x, boss->y);
    hash = mix_two(hash, boss->phase, boss->health);
    hash = mix_two(hash, boss->age, boss->sway);
    hash = mix_two(hash, boss->spoiled, 0);
    for (int32_t i = 0; i < BOSS_GUNS; i++)
        hash = mix_gun(hash, &boss->guns[i]);
    return hash;
}

/* A sum, so that no member waits for the one before it. Its place in the swarm is mixed in. */
static uint64_t mix_swarm(uint64_t hash, const shmup_pool *pool, const shmup_swarm *swarm)
{
    uint64_t sum = 0;
    for (int32_t slot = swarm->first; slot < swarm->end; slot++) {
        uint64_t motion = (uint64_t)(uint16_t)pool->x[slot] << 48 |
                          (uint64_t)(uint16_t)pool->y[slot] << 32 |
                          (uint64_t)(uint16_t)pool->vx[slot] << 16 | (uint16_t)pool->vy[slot];
        sum +=
            mix_two(mix(0, motion), slot - swarm->first, pool->look[slot] << 8 | pool->tag[slot]);
    }
    return mix(mix_two(hash, shmup_swarm_count(swarm), 0), sum);
}

uint64_t rj_shmup_hash(const void *state)
{
    const shmup_game *game = state;
    uint64_t hash = mix(mix(1, game->plan), game->luck);
    hash = mix_two(hash, game->frame, game->outcome);
    hash = mix_two(hash, game->stage, game->loop);
    hash = mix_two(hash, game->loops, game->act);
    hash = mix_two(hash, game->act_frame, game->stage_frame);
    hash = mix_two(hash, game->wave, game->next_wave);
    hash = mix_two(hash, game->chain, game->chain_left);
    hash = mix_two(hash, game->bomb_left, 0);
    hash = mix_two(hash, game->player_count, game->enemy_count);
    for (int32_t i = 0; i < STAT_COUNT; i++)
        hash = mix(hash, (uint64_t)game->stats[i]);
    for (int32_t i = 0; i < game->player_count; i++)
        hash = mix_player(hash, &game->players[i]);
    for (int32_t i = 0; i < game->enemy_count; i++)
        hash = mix_enemy(hash, &game->enemies[i]);
    hash = mix_boss(hash, &game->boss);
    hash = mix_swarm(hash, &game->pool, &game->bullets);
    hash = mix_swarm(hash, &game->pool, &game->shots);
    hash = mix_swarm(hash, &game->pool, &game->items);
    return shmup_scramble(hash);
}
