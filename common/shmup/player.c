/* A ship: moving, firing, bombing and dying. */
#include "common/shmup/game.h"

enum {
    SPEED = 144,
    FOCUS_SPEED = 68,
    DIAGONAL = 181, /* in 1/256: one over the root of two */

    RELOAD_FRAMES = 7,
    SHOT_SPEED = 9 * PIXEL,
    SHOT_SPREAD = 10, /* the angle between neighbouring shots */
    FOCUS_SPREAD = 2,
    BARREL_GAP = 4 * PIXEL,

    BOMB_DAMAGE = 50,
    BOMB_SHIELD = 150,
    RESPAWN_SHIELD = 180,
    RESPAWN_BOMBS = 2,
};

shmup_point rj_shmup_player_velocity(int32_t buttons)
{
    int32_t x = !!(buttons & SHMUP_RIGHT) - !!(buttons & SHMUP_LEFT);
    int32_t y = !!(buttons & SHMUP_DOWN) - !!(buttons & SHMUP_UP);
    int32_t speed = buttons & SHMUP_FOCUS ? FOCUS_SPEED : SPEED;
    speed = x & y ? speed * DIAGONAL / 256 : speed;
    return (shmup_point){x * speed, y * speed};
}

static void fire(shmup_game *game, shmup_player *player)
{
    int32_t aim =
        player->aim_x | player->aim_y ? shmup_angle(player->aim_x, player->aim_y) : ANGLE_UP;
    int32_t spread = player->held & SHMUP_FOCUS ? FOCUS_SPREAD : SHOT_SPREAD;
    int32_t outermost = player->power + 1;
    shmup_point across = shmup_polar(aim + TURN / 4, BARREL_GAP / 2);

    for (int32_t barrel = -outermost; barrel <= outermost; barrel += 2) {
        shmup_point place = {player->x + across.x * barrel, player->y + across.y * barrel};
        shmup_point velocity = shmup_polar(aim + barrel * spread / 2, SHOT_SPEED);
        shmup_swarm_add(&game->pool, &game->shots, place, velocity, 0,
                        (int32_t)(player - game->players));
    }
    player->reload = RELOAD_FRAMES;
}

static void break_chain(shmup_game *game)
{
    game->chain = game->chain_left = 0;
    game->boss.spoiled = true;
}

static void bomb(shmup_game *game, shmup_player *player)
{
    player->bombs--;
    player->shield = shmup_max(player->shield, BOMB_SHIELD);
    game->bomb_left = BOMB_FRAMES;
    game->stats[STAT_BOMBS_USED]++;
    break_chain(game);
    rj_shmup_enemies_bomb(game, player, BOMB_DAMAGE);
    if (game->act == ACT_BOSS && game->boss.age >= 0)
        game->boss.health -= BOMB_DAMAGE;
    shmup_show(game, EFFECT_BOMB, player->x, player->y, 0);
    shmup_mark(game, MARK_BOMB);
}

static void respawn(shmup_game *game, shmup_player *player)
{
    shmup_swarm_clear(&game->pool, &game->bullets);
    shmup_show(game, EFFECT_BOMB, player->x, player->y, 0);
    player->shield = RESPAWN_SHIELD;
    player->bombs = shmup_max(player->bombs, RESPAWN_BOMBS);
    player->reload = 0;
}

void rj_shmup_player_step(shmup_game *game, shmup_player *player, const int32_t *lanes)
{
    int32_t buttons = lanes[0] & (SHMUP_RESUMED - 1);
    int32_t pressed = lanes[0] & SHMUP_RESUMED ? 0 : buttons & ~player->held;
    player->held = buttons;
    player->aim_x = shmup_clamp(lanes[1], -MAX_AIM, MAX_AIM);
    player->aim_y = shmup_clamp(lanes[2], -MAX_AIM, MAX_AIM);

    if (!shmup_is_flying(player)) {
        if (player->dead > 0 && --player->dead == 0 && player->lives > 0)
            respawn(game, player);
        return;
    }

    shmup_point velocity = rj_shmup_player_velocity(buttons);
    player->x = shmup_clamp(player->x + velocity.x, PLAYER_MARGIN, WORLD_WIDTH - PLAYER_MARGIN);
    player->y = shmup_clamp(player->y + velocity.y, PLAYER_MARGIN, WORLD_HEIGHT - PLAYER_MARGIN);
    player->shield -= player->shield > 0;
    player->reload -= player->reload > 0;
    game->luck += (uint64_t)(player->x * 3 + player->y + (buttons & SHMUP_FIRE));

    if ((buttons & SHMUP_FIRE) && player->reload == 0)
        fire(game, player);
    if ((pressed & SHMUP_BOMB) && player->bombs > 0 && game->bomb_left == 0)
        bomb(game, player);
}

void rj_shmup_player_hurt(shmup_game *game, shmup_player *player, int32_t cause)
{
    if (!shmup_is_flying(player) || player->shield > 0)
        return;
    player->lives--;
    player->dead = RESPAWN_FRAMES;
    if (player->power > 0) {
        player->power--;
        rj_shmup_items_drop(game, ITEM_POWER, 1, player->x, shmup_max(player->y - 140 * PIXEL, 0));
    }
    game->stats[STAT_DEATHS]++;
    break_chain(game);

    game->cause = cause;
    game->last_hurt = (int32_t)(player - game->players);
    shmup_show(game, EFFECT_WRECK, player->x, player->y, 22);
    shmup_mark(game, MARK_DEATH);
}

static int32_t steps_to(const shmup_player *player, int32_t x, int32_t y)
{
    return shmup_is_flying(player) ? shmup_abs(player->x - x) + shmup_abs(player->y - y)
                                   : INT32_MAX;
}

shmup_player *rj_shmup_player_nearest(shmup_game *game, int32_t x, int32_t y)
{
    return &game->players[steps_to(&game->players[1], x, y) < steps_to(&game->players[0], x, y)];
}
