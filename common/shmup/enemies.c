/* Enemies other than bosses: how a wave arrives, flies, fires and dies. */
#include "common/shmup/game.h"

enum {
    EDGE = 20 * PIXEL, /* how far outside the world they enter and leave */
    FIRST_VOLLEY = 22, /* frames after entering */
    CEASE_FIRE = 200 * PIXEL,
    TOO_CLOSE = 40 * PIXEL,

    HOVER_ENTRY = 64,
    HOVER_STAY = 400,

    CHAIN_FRAMES = 150,
    POINT_BLANK = 160, /* pixels within which a kill is worth more */
};

void rj_shmup_wave_spawn(shmup_game *game, const shmup_wave *wave)
{
    const shmup_breed *breed = &rj_shmup_breeds[wave->kind];
    int32_t side = shmup_random(&game->plan, 0, 1) * 2 - 1;
    int32_t width = (wave->count - 1) * wave->spacing * PIXEL;
    int32_t play = shmup_max((WORLD_WIDTH - width) / 2 - 36 * PIXEL, 0);
    int32_t centre = WORLD_WIDTH / 2 + shmup_random(&game->plan, -play, play);

    for (int32_t i = 0; i < wave->count; i++) {
        int32_t offset = i * wave->spacing * PIXEL;
        int32_t lift = shmup_random(&game->plan, 0, 12 * PIXEL);
        shmup_enemy enemy = {
            .kind = wave->kind,
            .pattern = wave->pattern,
            .x = centre + side * (offset - width / 2),
            .y = -EDGE + lift / 2,
            .age = -1 - i * wave->gap,
            .health = shmup_toughen(game, breed->health),
            .gun = {.wait = FIRST_VOLLEY},
            .id = ++game->last_id,
        };
        enemy.side = enemy.x < WORLD_WIDTH / 2 ? 1 : -1;
        if (breed->path == PATH_CROSS) {
            enemy.side = side;
            enemy.x = WORLD_WIDTH / 2 - side * (WORLD_WIDTH / 2 + EDGE);
            enemy.y = 24 * PIXEL + offset + lift;
        }
        if (game->enemy_count < SHMUP_ENEMIES)
            game->enemies[game->enemy_count++] = enemy;
    }
}

static void fly(shmup_enemy *enemy)
{
    int32_t age = enemy->age;
    switch (rj_shmup_breeds[enemy->kind].path) {
    case PATH_DIVE:
        enemy->x += enemy->side * shmup_min(age / 2, 70);
        enemy->y += 104;
        break;
    case PATH_WEAVE:
        enemy->x += enemy->side * shmup_sway(age * 6 + TURN / 4, 80);
        enemy->y += 60;
        break;
    case PATH_CROSS:
        enemy->x += enemy->side * 84;
        enemy->y += 10;
        break;
    case PATH_HOVER:
        enemy->x += enemy->side * 4;
        enemy->y += shmup_max(HOVER_ENTRY - age, 0) * 5 / 2 - shmup_max(age - HOVER_STAY, 0);
        break;
    default:
        enemy->y += 36 + shmup_max(HOVER_ENTRY - age, 0);
        break;
    }
}

shmup_box rj_shmup_enemy_body(const shmup_enemy *enemy)
{
    const shmup_breed *breed = &rj_shmup_breeds[enemy->kind];
    return shmup_box_at(enemy->x, enemy->y, breed->reach_x * PIXEL, breed->reach_y * PIXEL);
}

void rj_shmup_ram(shmup_game *game, shmup_box body, int32_t cause)
{
    for (int32_t i = 0; i < game->player_count; i++) {
        if (shmup_box_holds(body, game->players[i].x, game->players[i].y))
            rj_shmup_player_hurt(game, &game->players[i], cause);
    }
}

static void destroy(shmup_game *game, const shmup_enemy *enemy, shmup_player *by)
{
    const shmup_breed *breed = &rj_shmup_breeds[enemy->kind];
    int32_t distance = (shmup_abs(by->x - enemy->x) + shmup_abs(by->y - enemy->y)) / PIXEL;
    int32_t daring = shmup_max(POINT_BLANK - distance, 0);
    by->score += (breed->points + breed->points * daring / POINT_BLANK) * shmup_multiplier(game);

    game->chain++;
    game->chain_left = CHAIN_FRAMES;
    game->stats[STAT_KILLS]++;
    if (game->chain > game->stats[STAT_BEST_CHAIN])
        game->stats[STAT_BEST_CHAIN] = game->chain;

    rj_shmup_items_drop(game, ITEM_GEM, breed->gems, enemy->x, enemy->y);
    if (enemy->kind == ENEMY_CARRIER)
        rj_shmup_items_drop(game, ITEM_POWER, game->player_count, enemy->x, enemy->y);
    shmup_show(game, EFFECT_BLAST, enemy->x, enemy->y, breed->reach_x + 6);
}

/* False once it is dead. */
static bool wound(shmup_game *game, shmup_enemy *enemy, shmup_player *by, int32_t damage)
{
    enemy->health -= damage;
    enemy->hit_at = game->frame;
    if (enemy->health <= 0)
        destroy(game, enemy, by);
    return enemy->health > 0;
}

/* It holds its fire low on the screen and right beside a ship, where nobody could dodge. */
static bool has_fair_shot(shmup_game *game, const shmup_enemy *enemy)
{
    const shmup_player *player = rj_shmup_player_nearest(game, enemy->x, enemy->y);
    shmup_box beside = shmup_box_at(enemy->x, enemy->y, TOO_CLOSE, TOO_CLOSE);
    return enemy->y < CEASE_FIRE && !shmup_box_holds(beside, player->x, player->y);
}

/* False once it is dead or gone. */
static bool step_enemy(shmup_game *game, const shmup_kernels *kernels, shmup_enemy *enemy)
{
    if (++enemy->age < 0)
        return true;
    fly(enemy);
    shmup_box sky = shmup_box_at(WORLD_WIDTH / 2, WORLD_HEIGHT / 2, WORLD_WIDTH / 2 + EDGE,
                                 WORLD_HEIGHT / 2 + EDGE);
    if (!shmup_box_holds(sky, enemy->x, enemy->y))
        return false;

    if (--enemy->gun.wait <= 0 && has_fair_shot(game, enemy))
        rj_shmup_gun_fire(game, &enemy->gun, enemy->pattern, enemy->x, enemy->y);
    if (enemy->age < ARMOUR_FRAMES)
        return true;

    shmup_player *by = NULL;
    shmup_box body = rj_shmup_enemy_body(enemy);
    rj_shmup_ram(game, body, CAUSE_ENEMY);
    int32_t hits = rj_shmup_shots_land(game, kernels, body, &by);
    return hits == 0 || wound(game, enemy, by, hits);
}

void rj_shmup_enemies_step(shmup_game *game, const shmup_kernels *kernels)
{
    for (int32_t i = game->enemy_count - 1; i >= 0; i--) {
        if (!step_enemy(game, kernels, &game->enemies[i]))
            game->enemies[i] = game->enemies[--game->enemy_count];
    }
}

void rj_shmup_enemies_bomb(shmup_game *game, shmup_player *by, int32_t damage)
{
    for (int32_t i = game->enemy_count - 1; i >= 0; i--) {
        if (game->enemies[i].age >= 0 && !wound(game, &game->enemies[i], by, damage))
            game->enemies[i] = game->enemies[--game->enemy_count];
    }
}
