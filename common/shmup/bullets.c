/* The rules of the three swarms: enemy bullets, the players' shots and items. */
#include "common/shmup/game.h"

enum {
    GRAZE_POINTS = 20,
    GRAZE_CHAIN_FRAMES = 60,
    HIT_POINTS = 2,
    SPARE_ITEM_POINTS = 2000,

    LOOP_SPEEDUP = 4, /* added to every bullet's speed on each later loop */

    ITEM_FALL = 52,
    ITEM_PULL = 4 * PIXEL,
    ITEM_REACH = 10 * PIXEL,
};

void rj_shmup_gun_fire(shmup_game *game, shmup_gun *gun, int32_t pattern_index, int32_t x,
                       int32_t y)
{
    const shmup_pattern *pattern = &rj_shmup_patterns[pattern_index];
    int32_t angle = ANGLE_DOWN + gun->angle;
    if (pattern->aimed) {
        const shmup_player *target = rj_shmup_player_nearest(game, x, y);
        angle = shmup_angle(target->x - x, target->y - y);
    }
    angle += shmup_random(&game->luck, -pattern->scatter, pattern->scatter);

    /* In 1/256 of an angle's unit, so that a ring of any number closes evenly. */
    int32_t gap = pattern->spread ? pattern->spread * 256 : TURN * 256 / pattern->ways;
    int32_t first = angle * 256 - (pattern->spread ? gap * (pattern->ways - 1) / 2 : 0);
    int32_t speed = pattern->speed + gun->volley * pattern->boost +
                    shmup_min(game->loop, HARDEST_LOOP) * LOOP_SPEEDUP;
    for (int32_t way = 0; way < pattern->ways; way++)
        shmup_swarm_add(&game->pool, &game->bullets, (shmup_point){x, y},
                        shmup_polar((first + way * gap) / 256, speed), pattern->look, 0);

    gun->angle = (gun->angle + pattern->spin) % TURN;
    gun->volley = gun->volley + 1 < pattern->burst ? gun->volley + 1 : 0;
    gun->wait = gun->volley ? pattern->period : pattern->rest;
}

/* What a ship can reach; nothing while it is not flying. */
static shmup_box around(const shmup_player *player, int32_t reach)
{
    return shmup_is_flying(player) ? shmup_box_at(player->x, player->y, reach, reach)
                                   : SWARM_NOWHERE;
}

/* A bullet that is within grazing reach of a ship. */
static void pass_close(shmup_game *game, int32_t slot, int32_t index)
{
    shmup_pool *pool = &game->pool;
    shmup_player *player = &game->players[index];
    int32_t x = pool->x[slot] - player->x, y = pool->y[slot] - player->y;
    int32_t reach = PLAYER_RADIUS + rj_shmup_bullet_radius[pool->look[slot]];

    if (x * x + y * y <= reach * reach) {
        rj_shmup_player_hurt(game, player, CAUSE_BULLET + pool->look[slot]);
    } else if (!(pool->tag[slot] >> index & 1) && player->shield == 0) {
        pool->tag[slot] |= (uint8_t)(1 << index);
        player->score += GRAZE_POINTS * shmup_multiplier(game);
        game->stats[STAT_GRAZES]++;
        game->chain_left = shmup_max(game->chain_left, GRAZE_CHAIN_FRAMES);
        shmup_show(game, EFFECT_GRAZE, player->x + x / 2, player->y + y / 2, 0);
    }
}

static void move_bullets(shmup_game *game, const shmup_kernels *kernels)
{
    shmup_pool *pool = &game->pool;
    shmup_box one = around(&game->players[0], GRAZE_REACH);
    shmup_box two = around(&game->players[1], GRAZE_REACH);

    /* From the back, so that a bullet which fills a gap has already been moved. */
    for (int32_t end = game->bullets.end; end > 0;) {
        int32_t first = (end - 1) / SWARM_GROUP * SWARM_GROUP;
        uint64_t found = kernels->move(pool, first, end - first, one, two);
        while (found) {
            int32_t slot = first + shmup_take_last(&found);
            int32_t x = pool->x[slot], y = pool->y[slot];
            if (!shmup_box_holds(SWARM_WORLD, x, y)) {
                shmup_swarm_remove(pool, &game->bullets, slot);
                continue;
            }
            if (shmup_box_holds(one, x, y))
                pass_close(game, slot, 0);
            if (shmup_box_holds(two, x, y))
                pass_close(game, slot, 1);
        }
        end = first;
    }
}

static void move_shots(shmup_game *game, const shmup_kernels *kernels)
{
    shmup_swarm *shots = &game->shots;
    uint64_t gone = kernels->move(&game->pool, shots->first, shmup_swarm_count(shots),
                                  SWARM_NOWHERE, SWARM_NOWHERE);
    while (gone)
        shmup_swarm_remove(&game->pool, shots, shots->first + shmup_take_last(&gone));
}

int32_t rj_shmup_shots_land(shmup_game *game, const shmup_kernels *kernels, shmup_box body,
                            shmup_player **by)
{
    shmup_swarm *shots = &game->shots;
    if (shmup_swarm_count(shots) == 0)
        return 0;

    int32_t hits = 0;
    shmup_box reach =
        shmup_box_at(body.x, body.y, body.reach_x + SHOT_RADIUS, body.reach_y + SHOT_RADIUS);
    uint64_t found = kernels->find(&game->pool, shots->first, shmup_swarm_count(shots), reach);
    for (; found; hits++) {
        int32_t slot = shots->first + shmup_take_last(&found);
        *by = &game->players[game->pool.tag[slot]];
        (*by)->score += HIT_POINTS;
        shmup_swarm_remove(&game->pool, shots, slot);
    }
    return hits;
}

void rj_shmup_items_drop(shmup_game *game, int item, int count, int32_t x, int32_t y)
{
    int32_t scatter = shmup_min(count - 1, 8) * 4 * PIXEL;
    for (int i = 0; i < count; i++) {
        shmup_point place = {x, y};
        place.x += shmup_random(&game->luck, -scatter, scatter);
        place.y += shmup_random(&game->luck, -scatter, scatter);
        place.x = shmup_clamp(place.x, PLAYER_MARGIN, WORLD_WIDTH - PLAYER_MARGIN);
        place.y = shmup_clamp(place.y, 0, WORLD_HEIGHT);
        shmup_swarm_add(&game->pool, &game->items, place, (shmup_point){0, ITEM_FALL}, item, 0);
    }
}

static void gain(shmup_player *player, int32_t *stock, int32_t most)
{
    if (*stock < most)
        ++*stock;
    else
        player->score += SPARE_ITEM_POINTS;
}

static void collect(shmup_game *game, shmup_player *player, int item)
{
    if (item == ITEM_GEM) /* worth more the further up the ship dares to go */
        player->score += (20 + (WORLD_HEIGHT - player->y) / PIXEL) * shmup_multiplier(game);
    else if (item == ITEM_POWER)
        gain(player, &player->power, MAX_POWER);
    else if (item == ITEM_BOMB)
        gain(player, &player->bombs, MAX_BOMBS);
    else
        gain(player, &player->lives, MAX_LIVES);
    shmup_show(game, EFFECT_PICKUP, player->x, player->y, item == ITEM_GEM ? 9 : 20);
}

static void move_items(shmup_game *game, const shmup_kernels *kernels)
{
    shmup_pool *pool = &game->pool;
    shmup_swarm *items = &game->items;
    int32_t reach = game->act == ACT_CLEAR ? WORLD_HEIGHT : MAGNET_REACH;
    uint64_t found =
        kernels->move(pool, items->first, shmup_swarm_count(items),
                      around(&game->players[0], reach), around(&game->players[1], reach));
    while (found) {
        int32_t slot = items->first + shmup_take_last(&found);
        int32_t x = pool->x[slot], y = pool->y[slot];
        shmup_player *player = rj_shmup_player_nearest(game, x, y);
        if (!shmup_box_holds(SWARM_WORLD, x, y)) {
            shmup_swarm_remove(pool, items, slot);
        } else if (shmup_box_holds(around(player, ITEM_REACH), x, y)) {
            collect(game, player, pool->look[slot]);
            shmup_swarm_remove(pool, items, slot);
        } else {
            shmup_point pull = shmup_polar(shmup_angle(player->x - x, player->y - y), ITEM_PULL);
            pool->vx[slot] = (int16_t)pull.x;
            pool->vy[slot] = (int16_t)pull.y;
        }
    }
}

void rj_shmup_swarms_step(shmup_game *game, const shmup_kernels *kernels)
{
    if (game->bomb_left > 0) {
        game->bomb_left--;
        shmup_swarm_clear(&game->pool, &game->bullets);
    }
    if (shmup_swarm_count(&game->shots) > 0)
        move_shots(game, kernels);
    move_bullets(game, kernels);
    if (shmup_swarm_count(&game->items) > 0)
        move_items(game, kernels);
}
