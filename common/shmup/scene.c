/* The game as shapes. Stars, flames and sparks are worked out from the frame number, so the state
 * pays nothing for them and any frame can be drawn on its own. */
#include "common/shmup/game.h"
#include "common/shmup/outline.h"
#include "common/shmup/sprites.h"

#define WHITE 0xffffff00U /* these take an opacity in their last byte */
#define YELLOW 0xffdf5e00U
#define ORANGE 0xf28a2200U
#define RED 0xff4a5e00U
#define CYAN 0x6fe3ff00U
#define GREEN 0x9cf28a00U
#define STARLIGHT 0xb8c4ff00U

enum {
    WIDTH = WORLD_WIDTH / PIXEL,
    HEIGHT = WORLD_HEIGHT / PIXEL,
    STARS = 72,
    SOLID = 0xff,
};

/* Places come in the game's units and sizes in pixels. */
static void add(rj_scene *scene, int32_t kind, shmup_point at, int32_t w, int32_t h, uint32_t color)
{
    rj_scene_add(scene, (rj_shape){kind, at.x / PIXEL, at.y / PIXEL, w, h, color, 0, 0});
}

static void add_sprite(rj_scene *scene, int32_t sprite, shmup_point at, uint32_t tint, int32_t id)
{
    rj_scene_add(scene,
                 (rj_shape){RJ_SHAPE_SPRITE, at.x / PIXEL, at.y / PIXEL, 1, 1, tint, sprite, id});
}

static shmup_point slot_place(const shmup_game *game, int32_t slot)
{
    return (shmup_point){game->pool.x[slot], game->pool.y[slot]};
}

/* From solid at the age of 0 to clear at `life`, in a few steps, which keeps clips small. */
static uint32_t fading(uint32_t color, int32_t age, int32_t life)
{
    return color | (uint32_t)(SOLID - age * 4 / life * 64);
}

static void draw_sky(const shmup_game *game, rj_scene *scene)
{
    static const uint32_t skies[SHMUP_STAGES] = {0x0b0d22ff, 0x07161cff, 0x170a20ff};
    scene->background = skies[game->stage];

    int32_t planet_y = (game->stage_frame / 12 + 110) % (HEIGHT + 160) - 80;
    rj_scene_add(scene, (rj_shape){RJ_SHAPE_SPRITE, game->stage == 1 ? 50 : 180, planet_y, 2, 2, 0,
                                   SPRITE_PLANET, 0});

    uint64_t chance = 0;
    for (int32_t star = 0; star < STARS; star++) {
        int32_t nearness = 1 + star * star * 3 / (STARS * STARS);
        int32_t x = shmup_random(&chance, 0, WIDTH - 1);
        int32_t y = shmup_random(&chance, 0, HEIGHT - 1) + game->frame * nearness * nearness / 6;
        add(scene, RJ_SHAPE_RECT, (shmup_point){x * PIXEL, y % HEIGHT * PIXEL}, 1, nearness,
            STARLIGHT | (uint32_t)(0x20 + 0x28 * nearness));
    }
    if (game->act == ACT_WARNING && game->act_frame / 15 % 2 == 0)
        add(scene, RJ_SHAPE_RECT, (shmup_point){0, 0}, WIDTH, HEIGHT, RED | 0x18);
}

static void draw_foe(const shmup_game *game, rj_scene *scene, int32_t sprite, shmup_point at,
                     int32_t hit_at, int32_t id)
{
    add_sprite(scene, sprite, at, 0, id);
    if (hit_at > 0 && game->frame - hit_at < 2)
        add_sprite(scene, sprite, at, WHITE | (id == ID_BOSS ? 0x40 : 0xb0), id);
}

static void draw_enemies(const shmup_game *game, rj_scene *scene)
{
    const shmup_boss *boss = &game->boss;
    if (game->act == ACT_BOSS)
        draw_foe(game, scene, SPRITE_BOSS_ONE + game->stage, (shmup_point){boss->x, boss->y},
                 boss->hit_at, ID_BOSS);
    for (int32_t i = 0; i < game->enemy_count; i++) {
        const shmup_enemy *enemy = &game->enemies[i];
        if (enemy->age >= 0)
            draw_foe(game, scene, SPRITE_DART + enemy->kind, (shmup_point){enemy->x, enemy->y},
                     enemy->hit_at, ID_ENEMY + enemy->id);
    }
}

static void draw_shots(const shmup_game *game, rj_scene *scene)
{
    const shmup_pool *pool = &game->pool;
    for (int32_t slot = game->shots.first; slot < game->shots.end; slot++)
        rj_scene_add(scene, (rj_shape){RJ_SHAPE_LINE, pool->x[slot] / PIXEL, pool->y[slot] / PIXEL,
                                       -pool->vx[slot] / 80, -pool->vy[slot] / 80,
                                       (pool->tag[slot] ? GREEN : CYAN) | 0xd0, 0, ID_SLOT + slot});
}

static void draw_swarm(const shmup_game *game, rj_scene *scene, const shmup_swarm *swarm,
                       int32_t first_sprite)
{
    for (int32_t slot = swarm->first; slot < swarm->end; slot++)
        add_sprite(scene, first_sprite + game->pool.look[slot], slot_place(game, slot), 0,
                   ID_SLOT + slot);
}

static void draw_ship(const shmup_game *game, rj_scene *scene, int32_t index)
{
    const shmup_player *player = &game->players[index];
    shmup_point at = {player->x, player->y};
    shmup_point exhaust = {at.x, at.y + (8 + game->frame / 2 % 2) * PIXEL};
    add_sprite(scene, SPRITE_FLAME, exhaust, 0, ID_PLAYER + index);
    add_sprite(scene, SPRITE_SHIP + index, at, 0, ID_PLAYER + index);

    /* The shield flickers before it fails. */
    if (player->shield > 45 || player->shield / 4 % 2) {
        add(scene, RJ_SHAPE_DISC, at, 12, 0, CYAN | 0x20);
        add(scene, RJ_SHAPE_RING, at, 12, 0, CYAN | 0xa0);
    }
    if (player->held & SHMUP_FOCUS) {
        add(scene, RJ_SHAPE_DISC, at, 2, 0, RED | SOLID);
        add(scene, RJ_SHAPE_DISC, at, 1, 0, WHITE | SOLID);
    }
}

/* A flash, balls of fire that drift apart and shrink, a shock ring and sparks. */
static void draw_blast(rj_scene *scene, const shmup_effect *effect, int32_t age, int32_t life)
{
    uint64_t chance = (uint64_t)effect->born * 65536 + (uint16_t)effect->x;
    shmup_point at = {effect->x, effect->y};
    int32_t reach = shmup_sway(age * (TURN / 4) / life, effect->size * PIXEL);

    for (int32_t ball = 0; ball < 7; ball++) {
        int32_t angle = shmup_random(&chance, 0, TURN);
        shmup_point out = shmup_polar(angle, reach * shmup_random(&chance, 2, 8) / 8);
        shmup_point place = {at.x + out.x, at.y + out.y};
        int32_t radius = effect->size * (life - age) * shmup_random(&chance, 3, 5) / (life * 10);
        add(scene, RJ_SHAPE_DISC, place, radius, 0, (age * 2 < life ? ORANGE : RED) | SOLID);
        add(scene, RJ_SHAPE_DISC, place, radius / 2, 0, (age * 2 < life ? YELLOW : ORANGE) | SOLID);
    }
    for (int32_t spark = 0; spark < effect->size; spark++) {
        int32_t angle = shmup_random(&chance, 0, TURN);
        shmup_point out = shmup_polar(angle, reach * shmup_random(&chance, 8, 18) / 8);
        add(scene, RJ_SHAPE_RECT, (shmup_point){at.x + out.x, at.y + out.y}, 1 + spark % 2,
            1 + spark % 2, fading(YELLOW, age, life));
    }
    add(scene, RJ_SHAPE_RING, at, reach * 3 / 2 / PIXEL, 0, fading(WHITE, age, life));
    if (age < 4)
        add(scene, RJ_SHAPE_DISC, at, effect->size * (5 - age) / 7, 0, WHITE | SOLID);
}

static void draw_effect(rj_scene *scene, const shmup_effect *effect, int32_t age)
{
    static const int32_t lives[] = {[EFFECT_BLAST] = 24,
                                    [EFFECT_WRECK] = 54,
                                    [EFFECT_BOMB] = 36,
                                    [EFFECT_GRAZE] = 8,
                                    [EFFECT_PICKUP] = 12};
    shmup_point at = {effect->x, effect->y};
    int32_t life = lives[effect->kind];
    if (age >= life)
        return;

    if (effect->kind == EFFECT_BOMB) {
        add(scene, RJ_SHAPE_DISC, at, age * 10, 0, CYAN | (uint32_t)(0x40 - age * 4 / life * 0x10));
        add(scene, RJ_SHAPE_RING, at, age * 10, 0, fading(WHITE, age, life));
        add(scene, RJ_SHAPE_RING, at, age * 7, 0, fading(CYAN, age, life));
    } else if (effect->kind == EFFECT_GRAZE) {
        add(scene, RJ_SHAPE_RING, at, 1 + age / 2, 0, fading(WHITE, age, life));
    } else if (effect->kind == EFFECT_PICKUP) {
        add(scene, RJ_SHAPE_RING, at, 4 + effect->size * age / life, 0, fading(YELLOW, age, life));
    } else {
        draw_blast(scene, effect, age, life);
    }
}

static void draw_picture(const shmup_game *game, rj_scene *scene)
{
    draw_sky(game, scene);
    draw_shots(game, scene);
    draw_swarm(game, scene, &game->items, SPRITE_GEM);
    for (int32_t i = 0; i < game->player_count; i++) {
        if (shmup_is_flying(&game->players[i]))
            draw_ship(game, scene, i);
    }
    for (int32_t i = 0; i < SHMUP_EFFECTS; i++)
        draw_effect(scene, &game->effects[i], game->frame - game->effects[i].born);
    /* Last, so that only what can kill ever hides what can kill. */
    draw_swarm(game, scene, &game->bullets, SPRITE_AIMED);
    draw_enemies(game, scene);
}

static void add_box(rj_scene *scene, shmup_box box, int32_t margin, uint32_t color, int32_t id)
{
    int32_t across = (box.reach_x + margin) / PIXEL, down = (box.reach_y + margin) / PIXEL;
    rj_scene_add(scene, (rj_shape){RJ_SHAPE_OUTLINE, box.x / PIXEL - across, box.y / PIXEL - down,
                                   2 * across + 1, 2 * down + 1, color, 0, id});
}

static void add_bodies(const shmup_game *game, rj_scene *scene, int32_t margin, uint32_t color)
{
    if (game->act == ACT_BOSS && game->boss.age >= 0)
        add_box(scene, rj_shmup_boss_body(&game->boss), margin, color, ID_BOSS);
    for (int32_t i = 0; i < game->enemy_count; i++) {
        const shmup_enemy *enemy = &game->enemies[i];
        if (enemy->age >= ARMOUR_FRAMES)
            add_box(scene, rj_shmup_enemy_body(enemy), margin, color, ID_ENEMY + enemy->id);
    }
}

static void add_circle(rj_scene *scene, shmup_point at, int32_t radius, uint32_t color, int32_t id)
{
    rj_scene_add(scene, (rj_shape){RJ_SHAPE_RING, at.x / PIXEL, at.y / PIXEL, radius / PIXEL, 0,
                                   color, 0, id});
}

static void draw_hitboxes(const shmup_game *game, rj_scene *scene)
{
    add_bodies(game, scene, 0, RED | SOLID);
    for (int32_t slot = game->bullets.first; slot < game->bullets.end; slot++)
        add_circle(scene, slot_place(game, slot), rj_shmup_bullet_radius[game->pool.look[slot]],
                   RED | SOLID, ID_SLOT + slot);
    for (int32_t i = 0; i < game->player_count; i++) {
        const shmup_player *player = &game->players[i];
        if (shmup_is_flying(player))
            add_circle(scene, (shmup_point){player->x, player->y}, PLAYER_RADIUS, GREEN | SOLID,
                       ID_PLAYER + i);
    }
}

/* The boxes that the step asked about, and a line to each bullet that it then measured exactly. */
static void draw_queries(const shmup_game *game, rj_scene *scene)
{
    if (shmup_swarm_count(&game->shots) > 0)
        add_bodies(game, scene, SHOT_RADIUS, CYAN | 0xc0);
    for (int32_t i = 0; i < game->player_count; i++) {
        const shmup_player *player = &game->players[i];
        shmup_box graze = shmup_box_at(player->x, player->y, GRAZE_REACH, GRAZE_REACH);
        if (!shmup_is_flying(player) && player->dead != RESPAWN_FRAMES)
            continue;
        add_box(scene, graze, 0, YELLOW | SOLID, ID_PLAYER + i);
        if (shmup_swarm_count(&game->items) > 0)
            add_box(scene, graze, MAGNET_REACH - GRAZE_REACH, GREEN | 0x80, ID_PLAYER + i);
        for (int32_t slot = game->bullets.first; slot < game->bullets.end; slot++) {
            shmup_point at = slot_place(game, slot);
            if (shmup_box_holds(graze, at.x, at.y))
                add(scene, RJ_SHAPE_LINE, at, player->x / PIXEL - at.x / PIXEL,
                    player->y / PIXEL - at.y / PIXEL, YELLOW | SOLID);
        }
    }
}

/* The first player, unless the second is the only one left or the last to have gone. */
static const shmup_player *followed(const shmup_game *game)
{
    const shmup_player *one = &game->players[0], *two = &game->players[1];
    if (one->lives > 0 || one->dead > 0)
        return one;
    return two->lives > 0 ? two : &game->players[game->last_hurt];
}

void rj_shmup_scene(const void *state, uint32_t layers, rj_scene *scene)
{
    const shmup_game *game = state;
    scene->width = WIDTH;
    scene->height = HEIGHT;
    scene->focus_x = followed(game)->x / PIXEL;
    scene->focus_y = followed(game)->y / PIXEL;
    if (layers & RJ_LAYER_PICTURE)
        draw_picture(game, scene);
    if (layers & RJ_LAYER_HITBOXES)
        draw_hitboxes(game, scene);
    if (layers & RJ_LAYER_QUERIES)
        draw_queries(game, scene);
}
