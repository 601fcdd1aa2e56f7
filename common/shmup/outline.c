/* The game in words and numbers: objects for the outliner and the HUD, marks for the timeline. */
#include "common/shmup/outline.h"

#include "common/shmup/game.h"

enum {
    TYPE_GAME,
    TYPE_PLAYER,
    TYPE_BOSS,
    TYPE_ENEMY,
    TYPE_ITEM,
    TYPE_SHOT,
    TYPE_BULLET,
    TYPE_COUNT
};

static const char *const types[TYPE_COUNT] = {
    [TYPE_GAME] = "game stage loop chain multiplier frame stage_frame warning chain_left",
    [TYPE_PLAYER] = "player x y lives bombs power shield dead score",
    [TYPE_BOSS] = "boss x y health max_health phase phases seconds_left",
    [TYPE_ENEMY] = "enemy x y kind health age pattern reload",
    [TYPE_ITEM] = "item x y vx vy kind",
    [TYPE_SHOT] = "shot x y vx vy",
    [TYPE_BULLET] = "bullet x y vx vy kind grazed",
};

typedef struct {
    rj_object *objects;
    uint32_t count, capacity;
} object_list;

static void add(object_list *list, rj_object object)
{
    if (list->count < list->capacity)
        list->objects[list->count++] = object;
}

static void add_player(object_list *list, const shmup_player *player, int32_t index)
{
    int32_t score = player->score < INT32_MAX ? (int32_t)player->score : INT32_MAX;
    add(list, (rj_object){ID_PLAYER + index,
                          TYPE_PLAYER,
                          {player->x / PIXEL, player->y / PIXEL, player->lives, player->bombs,
                           player->power, player->shield, player->dead, score}});
}

static void add_boss(object_list *list, const shmup_boss *boss)
{
    int32_t seconds_left = (PHASE_FRAMES - shmup_max(boss->age, 0) + 59) / 60;
    add(list, (rj_object){ID_BOSS,
                          TYPE_BOSS,
                          {boss->x / PIXEL, boss->y / PIXEL, boss->health, boss->max_health,
                           boss->phase + 1, BOSS_PHASES, seconds_left}});
}

static void add_enemy(object_list *list, const shmup_enemy *enemy)
{
    add(list, (rj_object){ID_ENEMY + enemy->id,
                          TYPE_ENEMY,
                          {enemy->x / PIXEL, enemy->y / PIXEL, enemy->kind, enemy->health,
                           enemy->age, enemy->pattern, shmup_max(enemy->gun.wait, 0)}});
}

static void add_swarm(object_list *list, const shmup_pool *pool, const shmup_swarm *swarm,
                      int32_t type)
{
    for (int32_t slot = swarm->first; slot < swarm->end; slot++)
        add(list, (rj_object){ID_SLOT + slot,
                              type,
                              {pool->x[slot] / PIXEL, pool->y[slot] / PIXEL, pool->vx[slot],
                               pool->vy[slot], pool->look[slot], pool->tag[slot]}});
}

uint32_t rj_shmup_objects(const void *state, rj_object *objects, uint32_t capacity)
{
    const shmup_game *game = state;
    object_list list = {objects, 0, capacity};
    add(&list,
        (rj_object){ID_GAME,
                    TYPE_GAME,
                    {game->stage + 1, game->loop + 1, game->chain, shmup_multiplier(game),
                     game->frame, game->stage_frame, game->act == ACT_WARNING, game->chain_left}});
    for (int32_t i = 0; i < game->player_count; i++)
        add_player(&list, &game->players[i], i);
    if (game->act == ACT_BOSS)
        add_boss(&list, &game->boss);
    for (int32_t i = 0; i < game->enemy_count; i++) {
        if (game->enemies[i].age >= 0)
            add_enemy(&list, &game->enemies[i]);
    }
    add_swarm(&list, &game->pool, &game->items, TYPE_ITEM);
    add_swarm(&list, &game->pool, &game->shots, TYPE_SHOT);
    add_swarm(&list, &game->pool, &game->bullets, TYPE_BULLET);
    return list.count;
}

const char *rj_shmup_object_type(uint32_t index)
{
    return index < TYPE_COUNT ? types[index] : NULL;
}

#define DEATH "death: "

static const char *const deaths[CAUSE_BULLET + LOOK_COUNT] = {
    [CAUSE_ENEMY] = DEATH "collision with an enemy",
    [CAUSE_BOSS] = DEATH "collision with the boss",
    [CAUSE_BULLET + LOOK_AIMED] = DEATH "aimed bullet",
    [CAUSE_BULLET + LOOK_FAN] = DEATH "fan bullet",
    [CAUSE_BULLET + LOOK_SPIRAL] = DEATH "spiral bullet",
    [CAUSE_BULLET + LOOK_RING] = DEATH "ring bullet",
    [CAUSE_BULLET + LOOK_HEAVY] = DEATH "cannon shell",
};

const char *rj_shmup_mark(const void *state)
{
    static const char *const stages[SHMUP_STAGES] = {"stage: 1, Outer Patrol", "stage: 2, The Hive",
                                                     "stage: 3, Crown Fleet"};
    static const char *const bosses[SHMUP_STAGES] = {"boss: Pincer", "boss: Mantis",
                                                     "boss: Regent"};
    const shmup_game *game = state;
    switch (game->mark) {
    case MARK_BOMB:
        return "bomb: used";
    case MARK_STAGE:
        return stages[game->stage];
    case MARK_PHASE:
        return "boss: next phase";
    case MARK_BOSS:
        return bosses[game->stage];
    case MARK_BOSS_DOWN:
        return "boss: beaten";
    case MARK_BOSS_FLED:
        return "boss: fled";
    case MARK_DEATH:
        return deaths[game->cause];
    default:
        return NULL;
    }
}

const char *rj_shmup_cause(const void *state)
{
    const shmup_game *game = state;
    return game->cause == CAUSE_NONE ? NULL : deaths[game->cause] + sizeof DEATH - 1;
}
