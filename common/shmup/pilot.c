/* The pilot plays within a person's limits, so that its runs can stand in for honest ones.
 *
 * It glances at the game at uneven intervals, and what it decides at one glance reaches its fingers
 * only at the next: that is its reaction time, and why no key is held for just a frame or two. At a
 * glance it carries the bullets forward in straight lines, tries every way of steering against
 * them, and takes the one that is safest and leads nearest to where it wants to be. It cannot see
 * bullets that are not fired yet, and it never runs the game ahead. */
#include "common/shmup/pilot.h"

enum {
    SHORTEST_GLANCE = 4,
    LOOK_AHEAD = 22,       /* frames past the start of the next move */
    CLEARANCE = 7 * PIXEL, /* that it likes to keep from a bullet's edge */
    SIGHT = 110 * PIXEL,
    DIRECTIONS = 9,
    MOVES = 2 * DIRECTIONS,
    COST_OF_A_HIT = 40000,
    LAPSE_ODDS = 60, /* one glance in this many sees no bullets */
    CAREFUL_LIVES = 3,
};

static const int32_t directions[DIRECTIONS] = {
    0,
    SHMUP_LEFT,
    SHMUP_RIGHT,
    SHMUP_UP,
    SHMUP_DOWN,
    SHMUP_LEFT | SHMUP_UP,
    SHMUP_LEFT | SHMUP_DOWN,
    SHMUP_RIGHT | SHMUP_UP,
    SHMUP_RIGHT | SHMUP_DOWN,
};

/* Where the ship would be on each frame of each move, and what that would cost. */
typedef struct {
    shmup_point now, start; /* the ship at the glance, and when the next move begins */
    shmup_point held;       /* its velocity until then */
    int32_t delay;          /* frames until then */
    int32_t span;           /* how far any move takes it from `start` */
    shmup_point paths[LOOK_AHEAD][MOVES];
    int32_t costs[MOVES];
    int32_t doomed_in; /* frames until a hit that no move avoids; 0 if there is none */
} forecast;

static int32_t move_buttons(int32_t move)
{
    return directions[move % DIRECTIONS] | (move < DIRECTIONS ? 0 : SHMUP_FOCUS);
}

static shmup_point travel(shmup_point from, shmup_point velocity, int32_t frames)
{
    return (shmup_point){
        shmup_clamp(from.x + velocity.x * frames, PLAYER_MARGIN, WORLD_WIDTH - PLAYER_MARGIN),
        shmup_clamp(from.y + velocity.y * frames, PLAYER_MARGIN, WORLD_HEIGHT - PLAYER_MARGIN)};
}

/* Mostly short, now and then long, as people's are. */
static int32_t glance_length(shmup_pilot *pilot)
{
    int32_t most = shmup_random(&pilot->chance, 1, pilot->tempo);
    return SHORTEST_GLANCE + shmup_random(&pilot->chance, 0, most);
}

static int32_t squared_gap(shmup_point a, shmup_point b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/* Charges each move for how near it passes a thing of this radius. */
static void fear(forecast *view, shmup_point place, shmup_point velocity, int32_t radius)
{
    int32_t hit = radius + PLAYER_RADIUS, wary = hit + CLEARANCE;
    if (shmup_abs(place.x - view->now.x) > SIGHT || shmup_abs(place.y - view->now.y) > SIGHT)
        return;

    for (int32_t frame = 1; frame <= view->delay; frame++) {
        place = (shmup_point){place.x + velocity.x, place.y + velocity.y};
        if (squared_gap(place, travel(view->now, view->held, frame)) <= hit * hit)
            view->doomed_in = view->doomed_in ? shmup_min(view->doomed_in, frame) : frame;
    }
    for (int32_t frame = 0; frame < LOOK_AHEAD; frame++) {
        place = (shmup_point){place.x + velocity.x, place.y + velocity.y};
        if (shmup_abs(place.x - view->start.x) > view->span + wary ||
            shmup_abs(place.y - view->start.y) > view->span + wary)
            continue;
        int32_t urgency = LOOK_AHEAD - frame;
        for (int32_t move = 0; move < MOVES; move++) {
            int32_t gap = squared_gap(place, view->paths[frame][move]);
            if (gap < wary * wary)
                view->costs[move] += (shmup_min((wary * wary - gap) >> 12, 100) +
                                      (gap <= hit * hit ? COST_OF_A_HIT / LOOK_AHEAD : 0)) *
                                     urgency * urgency / LOOK_AHEAD;
        }
    }
}

static void look(forecast *view, const shmup_game *game)
{
    const shmup_pool *pool = &game->pool;
    for (int32_t slot = game->bullets.first; slot < game->bullets.end; slot++)
        fear(view, (shmup_point){pool->x[slot], pool->y[slot]},
             (shmup_point){pool->vx[slot], pool->vy[slot]},
             rj_shmup_bullet_radius[pool->look[slot]]);

    for (int32_t i = 0; i < game->enemy_count; i++) {
        const shmup_enemy *enemy = &game->enemies[i];
        bool dives = rj_shmup_breeds[enemy->kind].path == PATH_DIVE;
        if (enemy->age >= 0)
            fear(view, (shmup_point){enemy->x, enemy->y},
                 dives ? (shmup_point){enemy->side * 70, 104} : (shmup_point){0, 48},
                 rj_shmup_enemy_body(enemy).reach_x * 2);
    }
}

static void choose_target(shmup_pilot *pilot, const shmup_game *game, shmup_point ship)
{
    int32_t best = INT32_MAX;
    pilot->has_target = game->act == ACT_BOSS;
    pilot->target = (shmup_point){game->boss.x, game->boss.y};
    for (int32_t i = 0; game->act != ACT_BOSS && i < game->enemy_count; i++) {
        const shmup_enemy *enemy = &game->enemies[i];
        int32_t effort = shmup_abs(enemy->x - ship.x) - (enemy->kind == ENEMY_CARRIER) * 90 * PIXEL;
        if (enemy->age > 20 && enemy->y < ship.y - 50 * PIXEL && effort < best) {
            best = effort;
            pilot->target = (shmup_point){enemy->x, enemy->y};
            pilot->has_target = true;
        }
    }
}

/* Under its target, unless there is something better than a gem to fetch. */
static shmup_point choose_goal(const shmup_pilot *pilot, const shmup_game *game)
{
    const shmup_pool *pool = &game->pool;
    for (int32_t slot = game->items.first; slot < game->items.end; slot++) {
        if (pool->look[slot] != ITEM_GEM && pool->y[slot] > 170 * PIXEL)
            return (shmup_point){pool->x[slot], shmup_max(pool->y[slot], pilot->home_y)};
    }
    int32_t x = pilot->has_target ? pilot->target.x : WORLD_WIDTH / 2;
    return (shmup_point){shmup_clamp(x + pilot->whim, 24 * PIXEL, WORLD_WIDTH - 24 * PIXEL),
                         pilot->home_y + pilot->whim};
}

static int32_t choose_move(shmup_pilot *pilot, const forecast *view, shmup_point goal)
{
    int32_t best = 0, lowest = INT32_MAX;
    for (int32_t move = 0; move < (pilot->focuses ? MOVES : DIRECTIONS); move++) {
        shmup_point end = view->paths[LOOK_AHEAD - 1][move];
        int32_t buttons = move_buttons(move), changed = buttons ^ pilot->steering;
        int32_t cost = view->costs[move] + shmup_random(&pilot->chance, 0, 40) +
                       (shmup_abs(end.x - goal.x) * 16 + shmup_abs(end.y - goal.y) * 5) / PIXEL +
                       (changed ? pilot->inertia : 0) +
                       (changed & SHMUP_FOCUS ? pilot->inertia : 0);
        if (cost < lowest) {
            lowest = cost;
            best = buttons;
        }
    }
    return best;
}

static void glance(shmup_pilot *pilot, const shmup_game *game)
{
    const shmup_player *player = &game->players[pilot->index];
    forecast view = {.now = {player->x, player->y}, .delay = pilot->wait};
    view.held = rj_shmup_player_velocity(pilot->steering);
    view.start = travel(view.now, view.held, view.delay);
    view.span = rj_shmup_player_velocity(SHMUP_RIGHT).x * pilot->next_wait;
    for (int32_t move = 0; move < MOVES; move++) {
        shmup_point velocity = rj_shmup_player_velocity(move_buttons(move));
        for (int32_t frame = 0; frame < LOOK_AHEAD; frame++)
            view.paths[frame][move] =
                travel(view.start, velocity, shmup_min(frame + 1, pilot->next_wait));
    }
    /* Its mind wanders now and then, but not once lives are short. */
    bool lapse = player->lives > CAREFUL_LIVES && shmup_random(&pilot->chance, 1, LAPSE_ODDS) == 1;
    if (!lapse && player->shield < view.delay + LOOK_AHEAD)
        look(&view, game);

    if (shmup_random(&pilot->chance, 0, 7) == 0)
        pilot->whim = shmup_random(&pilot->chance, -8 * PIXEL, 8 * PIXEL);
    choose_target(pilot, game, view.start);
    pilot->planned = choose_move(pilot, &view, choose_goal(pilot, game));

    bool in_time = view.doomed_in > 2 && view.doomed_in > player->shield;
    if (in_time && shmup_is_flying(player) && player->bombs > 0 && pilot->bomb_left == 0) {
        pilot->bomb_in = shmup_random(&pilot->chance, 2, view.doomed_in - 1);
        pilot->bomb_left = shmup_random(&pilot->chance, 5, 13);
    }
}

/* It holds fire for seconds on end and lets go for a moment, longer when there is nothing to hit.
 */
static int32_t trigger_finger(shmup_pilot *pilot)
{
    if (--pilot->fire_left <= 0) {
        pilot->firing = !pilot->firing;
        pilot->fire_left = pilot->firing
                               ? shmup_random(&pilot->chance, 30, 420)
                               : shmup_random(&pilot->chance, 5, pilot->has_target ? 16 : 45);
    }
    return pilot->firing ? SHMUP_FIRE : 0;
}

static int32_t bomb_finger(shmup_pilot *pilot)
{
    if (pilot->bomb_in > 0) {
        pilot->bomb_in--;
        return 0;
    }
    if (pilot->bomb_left == 0)
        return 0;
    pilot->bomb_left--;
    return SHMUP_BOMB;
}

/* The stick eases towards the target, with a slight tremor. */
static void thumb(shmup_pilot *pilot, const shmup_player *player, int32_t *lanes)
{
    shmup_point wanted = {0, 0};
    if (pilot->has_target)
        wanted = shmup_polar(shmup_angle(pilot->target.x - player->x, pilot->target.y - player->y),
                             MAX_AIM - 12);
    pilot->stick.x += (wanted.x - pilot->stick.x) / 5;
    pilot->stick.y += (wanted.y - pilot->stick.y) / 5;
    if (pilot->has_target && shmup_random(&pilot->chance, 0, 3) == 0) {
        pilot->stick.x += shmup_random(&pilot->chance, -2, 2);
        pilot->stick.y += shmup_random(&pilot->chance, -2, 2);
    }
    bool in_dead_zone = shmup_abs(pilot->stick.x) + shmup_abs(pilot->stick.y) < 16;
    lanes[1] = in_dead_zone ? 0 : shmup_clamp(pilot->stick.x, -MAX_AIM, MAX_AIM);
    lanes[2] = in_dead_zone ? 0 : shmup_clamp(pilot->stick.y, -MAX_AIM, MAX_AIM);
}

void rj_shmup_pilot_init(shmup_pilot *pilot, uint64_t seed, int32_t index, bool aims, bool focuses)
{
    *pilot = (shmup_pilot){.chance = shmup_scramble(seed + (uint64_t)index),
                           .index = index,
                           .aims = aims,
                           .focuses = focuses};
    pilot->tempo = shmup_random(&pilot->chance, 8, 12);
    pilot->home_y = shmup_random(&pilot->chance, 250, 284) * PIXEL;
    pilot->inertia = shmup_random(&pilot->chance, 50, 110);
    pilot->wait = shmup_random(&pilot->chance, 8, 30);
    pilot->next_wait = glance_length(pilot);
    pilot->fire_left = shmup_random(&pilot->chance, 6, 30);
}

void rj_shmup_pilot_step(shmup_pilot *pilot, const shmup_game *game, int32_t *lanes)
{
    if (pilot->wait == 0) {
        pilot->steering = pilot->planned;
        pilot->wait = pilot->next_wait;
        pilot->next_wait = glance_length(pilot);
        glance(pilot, game);
    }
    pilot->wait--;

    lanes[0] = pilot->steering | trigger_finger(pilot);
    lanes[0] |= bomb_finger(pilot);
    lanes[1] = lanes[2] = 0;
    if (pilot->aims)
        thumb(pilot, &game->players[pilot->index], lanes);
}
