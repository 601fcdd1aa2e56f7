/* The boss at the end of each stage: three phases, each with its own health, path and guns. */
#include "common/shmup/game.h"

enum {
    STATION = 68 * PIXEL, /* the height at which it fights */
    ENTRY_FRAMES = 70,
    PAUSE_FRAMES = 40, /* between phases */

    PHASE_POINTS = 10000,
    POINTS_A_SPARE_FRAME = 10,
    FLAWLESS_POINTS = 20000,
};

static void begin_phase(shmup_game *game, int32_t phase, int32_t pause)
{
    shmup_boss *boss = &game->boss;
    int32_t health = rj_shmup_stages[game->stage].phases[phase].health;
    boss->phase = phase;
    boss->health = boss->max_health = shmup_toughen(game, health);
    boss->age = -pause;
    boss->spoiled = false;
    for (int32_t i = 0; i < BOSS_GUNS; i++)
        boss->guns[i] = (shmup_gun){.wait = 1 + 40 * i};
}

void rj_shmup_boss_enter(shmup_game *game)
{
    game->boss = (shmup_boss){.x = WORLD_WIDTH / 2, .y = -32 * PIXEL};
    game->boss.sway = shmup_random(&game->plan, 0, 1) * TURN / 2;
    begin_phase(game, 0, ENTRY_FRAMES);
    shmup_mark(game, MARK_BOSS);
}

shmup_box rj_shmup_boss_body(const shmup_boss *boss)
{
    return shmup_box_at(boss->x, boss->y, 24 * PIXEL, 14 * PIXEL);
}

/* It eases towards a point on a figure of eight, so a new phase's path begins with no jump. */
static void fly(shmup_boss *boss, const shmup_phase *phase)
{
    boss->sway = (boss->sway + phase->pace) % TURN;
    boss->x += (WORLD_WIDTH / 2 + shmup_sway(boss->sway, phase->range * PIXEL) - boss->x) / 16;
    boss->y += (STATION + shmup_sway(boss->sway * 2, 10 * PIXEL) - boss->y) / 16;
}

static void reward(shmup_game *game, bool last)
{
    const shmup_boss *boss = &game->boss;
    int32_t bonus = PHASE_POINTS + (PHASE_FRAMES - boss->age) * POINTS_A_SPARE_FRAME +
                    (boss->spoiled ? 0 : FLAWLESS_POINTS);
    for (int32_t i = 0; i < game->player_count; i++)
        game->players[i].score += bonus * (game->stage + 1) / game->player_count;

    rj_shmup_items_drop(game, ITEM_GEM, last ? 24 : 8, boss->x, boss->y);
    shmup_show(game, EFFECT_BLAST, boss->x, boss->y, 30);
    if (!last)
        return;
    game->stats[STAT_KILLS]++;
    game->stats[STAT_BOSSES]++;
    rj_shmup_items_drop(game, game->stage == 1 ? ITEM_LIFE : ITEM_BOMB, game->player_count, boss->x,
                        boss->y);
    shmup_show(game, EFFECT_WRECK, boss->x, boss->y, 56);
}

/* False if that was the last. */
static bool end_phase(shmup_game *game)
{
    bool beaten = game->boss.health <= 0, last = game->boss.phase + 1 == BOSS_PHASES;
    shmup_swarm_clear(&game->pool, &game->bullets);
    if (beaten)
        reward(game, last);
    if (!last)
        begin_phase(game, game->boss.phase + 1, PAUSE_FRAMES);
    shmup_mark(game, !last ? MARK_PHASE : beaten ? MARK_BOSS_DOWN : MARK_BOSS_FLED);
    return !last;
}

bool rj_shmup_boss_step(shmup_game *game, const shmup_kernels *kernels)
{
    shmup_boss *boss = &game->boss;
    const shmup_phase *phase = &rj_shmup_stages[game->stage].phases[boss->phase];
    fly(boss, phase);
    if (++boss->age < 0)
        return true;

    for (int32_t i = 0; i < BOSS_GUNS; i++) {
        if (--boss->guns[i].wait <= 0)
            rj_shmup_gun_fire(game, &boss->guns[i], phase->patterns[i], boss->x, boss->y);
    }

    shmup_player *by = NULL;
    shmup_box body = rj_shmup_boss_body(boss);
    rj_shmup_ram(game, body, CAUSE_BOSS);
    int32_t hits = rj_shmup_shots_land(game, kernels, body, &by);
    if (hits > 0) {
        boss->health -= hits;
        boss->hit_at = game->frame;
        game->chain_left = shmup_max(game->chain_left, 60);
    }
    return (boss->health > 0 && boss->age < PHASE_FRAMES) || end_phase(game);
}
