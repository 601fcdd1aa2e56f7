/* The state of shmup, and the calls between its parts.
 *
 * Version 1 is released: no change here may alter a score or a hash, and tests/golden holds it to
 * that. Everything is in whole numbers. Places are in 1/64 of a pixel, which fits the world in 16
 * bits, and angles in 1/1024 of a turn, clockwise from the right. These files also build to wasm32,
 * so they use nothing from the C library. */
#ifndef RJ_SHMUP_GAME_H
#define RJ_SHMUP_GAME_H

#include "common/core.h"
#include "common/shmup/maths.h"
#include "common/shmup/swarm.h"
#include "common/shmup/tables.h"

enum {
    SHMUP_LEFT = 1,
    SHMUP_RIGHT = 2,
    SHMUP_UP = 4,
    SHMUP_DOWN = 8,
    SHMUP_FIRE = 16,
    SHMUP_BOMB = 32,
    SHMUP_FOCUS = 64,
    SHMUP_RESUMED = 128,
};

/* These two lists are in the manifest's order. */
enum {
    START_STAGE,
    START_CHECKPOINT,
    START_LIVES,
    START_BOMBS,
    START_POWER,
    START_X,
    START_Y,
    START_LOOPS,
    START_COUNT
};

enum {
    STAT_KILLS,
    STAT_DEATHS,
    STAT_BULLET_FRAMES,
    STAT_GRAZES,
    STAT_BOMBS_USED,
    STAT_BOSSES,
    STAT_BEST_CHAIN,
    STAT_COUNT
};

enum {
    SHMUP_PLAYERS = 2,
    SHMUP_LANES = 3, /* for each player */
    SHMUP_ENEMIES = 32,
    SHMUP_EFFECTS = 32,

    MAX_LIVES = 255,
    MAX_BOMBS = 9,
    MAX_POWER = 4,
    MAX_AIM = 127,
    HARDEST_LOOP = 3, /* after which the game gets no harder */

    PLAYER_MARGIN = 6 * PIXEL, /* from the edge of the world */
    PLAYER_RADIUS = PIXEL,
    GRAZE_REACH = 12 * PIXEL,
    MAGNET_REACH = 36 * PIXEL,
    SHOT_RADIUS = 3 * PIXEL,

    RESPAWN_FRAMES = 60,
    BOMB_FRAMES = 40,
    ARMOUR_FRAMES = 36,     /* after an enemy enters, in which it neither hits nor is hit */
    PHASE_FRAMES = 40 * 60, /* after which a boss gives up a phase, and its bonus */
};

/* The look of an item in its swarm. */
enum {
    ITEM_GEM,
    ITEM_POWER,
    ITEM_BOMB,
    ITEM_LIFE
};

/* The parts of a stage. */
enum {
    ACT_WAVES,
    ACT_WARNING,
    ACT_BOSS,
    ACT_CLEAR
};

/* What a step can put on the timeline; of two in one step the later in this list is kept. */
enum {
    MARK_NONE,
    MARK_BOMB,
    MARK_STAGE,
    MARK_PHASE,
    MARK_BOSS,
    MARK_BOSS_DOWN,
    MARK_BOSS_FLED,
    MARK_DEATH
};

/* A bullet's cause is CAUSE_BULLET plus its look. */
enum {
    CAUSE_NONE,
    CAUSE_ENEMY,
    CAUSE_BOSS,
    CAUSE_BULLET
};

enum {
    EFFECT_NONE,
    EFFECT_BLAST,
    EFFECT_WRECK,
    EFFECT_BOMB,
    EFFECT_GRAZE,
    EFFECT_PICKUP
};

typedef struct {
    int32_t x, y;
    int32_t lives; /* with the ship in play; 0 once the player is out */
    int32_t bombs, power;
    int32_t shield; /* frames for which nothing hurts */
    int32_t dead;   /* frames until the wreck has burnt out */
    int32_t reload;
    int32_t held, aim_x, aim_y; /* the last frame's input */
    int64_t score;
} shmup_player;

typedef struct {
    int32_t wait, volley, angle;
} shmup_gun;

typedef struct {
    int32_t kind, pattern;
    int32_t x, y;
    int32_t side; /* 1 or -1: which way its path bends */
    int32_t age;  /* below 0 while it waits its turn outside the world */
    int32_t health;
    shmup_gun gun;
    int32_t id, hit_at; /* only for the scene */
} shmup_enemy;

typedef struct {
    int32_t x, y;
    int32_t phase, health, max_health;
    int32_t age;     /* of the phase; below 0 during the pause before it */
    int32_t sway;    /* how far along its path it is */
    int32_t spoiled; /* a death or a bomb has cost this phase's bonus */
    shmup_gun guns[BOSS_GUNS];
    int32_t hit_at; /* only for the scene */
} shmup_boss;

typedef struct {
    int16_t kind, size; /* the size in pixels */
    int16_t x, y;
    int32_t born;
} shmup_effect;

typedef struct {
    shmup_pool pool;
    shmup_swarm bullets, shots, items;

    /* `plan` follows the seed alone, so that everyone on one seed meets the same waves. `luck`
     * scatters bullets and is stirred by how the ships move, so that no fixed route is safe. */
    uint64_t plan, luck;
    int32_t frame, outcome;
    int32_t stage, loop, loops; /* the first two count from 0 */
    int32_t act, act_frame, stage_frame;
    int32_t wave, next_wave; /* the index of the next wave, and the act_frame on which it comes */
    int32_t chain, chain_left;
    int32_t bomb_left;
    int64_t stats[STAT_COUNT];

    int32_t player_count, enemy_count;
    shmup_player players[SHMUP_PLAYERS];
    shmup_boss boss;
    shmup_enemy enemies[SHMUP_ENEMIES];

    /* Only for the scene: no rule reads these. */
    int32_t mark, cause, last_hurt, last_id;
    uint32_t effect_count;
    shmup_effect effects[SHMUP_EFFECTS];
} shmup_game;

static inline bool shmup_is_flying(const shmup_player *player)
{
    return player->lives > 0 && player->dead == 0;
}

static inline int32_t shmup_multiplier(const shmup_game *game)
{
    return 1 + shmup_min(game->chain / 8, 7);
}

/* Health is doubled for two players, and grows by a third on each later loop. */
static inline int32_t shmup_toughen(const shmup_game *game, int32_t health)
{
    return health * game->player_count * (3 + shmup_min(game->loop, HARDEST_LOOP)) / 3;
}

static inline void shmup_mark(shmup_game *game, int32_t mark)
{
    game->mark = shmup_max(game->mark, mark);
}

static inline void shmup_show(shmup_game *game, int kind, int32_t x, int32_t y, int size)
{
    game->effects[game->effect_count++ % SHMUP_EFFECTS] =
        (shmup_effect){(int16_t)kind, (int16_t)size, (int16_t)x, (int16_t)y, game->frame};
}

/* game.c and hash.c: the calls of core.h. */
size_t rj_shmup_state_size(void);
void rj_shmup_init(void *state, uint64_t seed, uint32_t players, const int64_t *start);
int32_t rj_shmup_step(void *state, const int32_t *lanes);
int32_t rj_shmup_step_scalar(void *state, const int32_t *lanes);
int64_t rj_shmup_score(const void *state);
int64_t rj_shmup_stat(const void *state, uint32_t index);
uint64_t rj_shmup_hash(const void *state);

/* scene.c, sprites.c and outline.c: the rest of them. */
void rj_shmup_scene(const void *state, uint32_t layers, rj_scene *scene);
const char *rj_shmup_sprite(uint32_t index);
uint32_t rj_shmup_color(uint32_t character);
uint32_t rj_shmup_objects(const void *state, rj_object *objects, uint32_t capacity);
const char *rj_shmup_object_type(uint32_t index);
const char *rj_shmup_mark(const void *state);
const char *rj_shmup_cause(const void *state);

/* player.c */
void rj_shmup_player_step(shmup_game *game, shmup_player *player, const int32_t *lanes);
/* How far a ship moves in one frame with these buttons held. */
shmup_point rj_shmup_player_velocity(int32_t buttons);
void rj_shmup_player_hurt(shmup_game *game, shmup_player *player, int32_t cause);
/* The nearest ship in flight; the first player if there is none. */
shmup_player *rj_shmup_player_nearest(shmup_game *game, int32_t x, int32_t y);

/* bullets.c: everything that lives in a swarm. */
void rj_shmup_swarms_step(shmup_game *game, const shmup_kernels *kernels);
/* Fires the next volley of a gun whose wait is over. */
void rj_shmup_gun_fire(shmup_game *game, shmup_gun *gun, int32_t pattern, int32_t x, int32_t y);
void rj_shmup_items_drop(shmup_game *game, int item, int count, int32_t x, int32_t y);
/* Spends the shots that touch a body and returns how many. `by` becomes whose the last one was. */
int32_t rj_shmup_shots_land(shmup_game *game, const shmup_kernels *kernels, shmup_box body,
                            shmup_player **by);

/* enemies.c */
void rj_shmup_wave_spawn(shmup_game *game, const shmup_wave *wave);
void rj_shmup_enemies_step(shmup_game *game, const shmup_kernels *kernels);
void rj_shmup_enemies_bomb(shmup_game *game, shmup_player *by, int32_t damage);
shmup_box rj_shmup_enemy_body(const shmup_enemy *enemy);
/* Hurts every ship inside a body. */
void rj_shmup_ram(shmup_game *game, shmup_box body, int32_t cause);

/* boss.c */
void rj_shmup_boss_enter(shmup_game *game);
/* False once it is beaten or has fled. */
bool rj_shmup_boss_step(shmup_game *game, const shmup_kernels *kernels);
shmup_box rj_shmup_boss_body(const shmup_boss *boss);

/* stages.c */
void rj_shmup_stage_begin(shmup_game *game, int32_t act);
void rj_shmup_stage_step(shmup_game *game, const shmup_kernels *kernels);

#endif
