/* The rules of shmup, one at a time, on states that are set up by hand. */
#include "common/shmup/game.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static shmup_game game;
static shmup_player *const ship = &game.players[0];

typedef struct {
    int64_t stage, checkpoint, lives, loops;
    uint32_t players;
} opening;

static void begin(opening given)
{
    int64_t start[START_COUNT] = {
        given.stage, given.checkpoint, given.lives ? given.lives : 3, 2, 0, 120, 280, given.loops};
    memset(&game, 0, sizeof game);
    rj_shmup_init(&game, 7, given.players, start);
}

/* An empty sky, and no shield. */
static void begin_quietly(uint32_t players)
{
    begin((opening){.players = players});
    game.next_wave = -1;
    game.players[0].shield = game.players[1].shield = 0;
}

static int32_t hold(int32_t buttons, int frames)
{
    int32_t lanes[SHMUP_PLAYERS * SHMUP_LANES] = {buttons}, outcome = RJ_CORE_PLAYING;
    for (int i = 0; i < frames; i++)
        outcome = rj_shmup_step(&game, lanes);
    return outcome;
}

static void put_bullet(const shmup_player *beside, int32_t offset)
{
    shmup_swarm_add(&game.pool, &game.bullets, (shmup_point){beside->x + offset, beside->y},
                    (shmup_point){0, 0}, LOOK_SPIRAL, 0);
}

static void put_enemy(int32_t kind, int32_t above)
{
    game.enemies[game.enemy_count++] = (shmup_enemy){.kind = kind,
                                                     .x = ship->x,
                                                     .y = ship->y - above * PIXEL,
                                                     .age = 100,
                                                     .health = 1,
                                                     .gun.wait = 1000};
}

static void angles_are_as_close_as_stated(void **unused)
{
    (void)unused;
    for (int32_t angle = -TURN; angle < 2 * TURN; angle++) {
        double radians = angle * 2 * M_PI / TURN;
        assert_true(fabs(shmup_sine(angle) / (double)SINE_ONE - sin(radians)) < 0.002);
        int32_t found = shmup_angle((int32_t)(9000 * cos(radians)), (int32_t)(9000 * sin(radians)));
        assert_in_range((found - angle + 2 * TURN + 1) % TURN, 0, 2);
    }
}

static void a_ship_is_slower_in_focus_and_stays_in_the_world(void **unused)
{
    (void)unused;
    begin_quietly(1);
    hold(SHMUP_RIGHT, 4);
    assert_int_equal(ship->x, 129 * PIXEL);
    hold(SHMUP_LEFT | SHMUP_FOCUS, 16);
    assert_int_equal(ship->x, 112 * PIXEL);
    hold(SHMUP_LEFT | SHMUP_RIGHT, 5);
    assert_int_equal(ship->x, 112 * PIXEL);
    hold(SHMUP_LEFT | SHMUP_DOWN, 200);
    assert_int_equal(ship->x, PLAYER_MARGIN);
    assert_int_equal(ship->y, WORLD_HEIGHT - PLAYER_MARGIN);
}

static void shots_follow_the_stick_and_go_ahead_without_it(void **unused)
{
    (void)unused;
    begin_quietly(1);
    hold(SHMUP_FIRE, 1);
    int32_t slot = game.shots.first;
    assert_int_equal(shmup_swarm_count(&game.shots), 2);
    assert_true(game.pool.vy[slot] < -8 * PIXEL);
    assert_int_equal(game.pool.vx[slot], -game.pool.vx[slot + 1]);

    begin_quietly(1);
    rj_shmup_step(&game, (int32_t[]){SHMUP_FIRE, -40, 0});
    assert_true(game.pool.vx[slot] < -8 * PIXEL);
}

static void a_near_miss_is_one_graze(void **unused)
{
    (void)unused;
    begin_quietly(1);
    put_bullet(ship, 3 * PIXEL + 1);
    put_bullet(ship, GRAZE_REACH + 1);
    hold(0, 10);
    assert_int_equal(game.stats[STAT_GRAZES], 1);
    assert_int_equal(game.stats[STAT_DEATHS], 0);
    assert_int_equal(game.stats[STAT_BULLET_FRAMES], 20);
    assert_int_equal(rj_shmup_score(&game), 20);
}

static void a_hit_costs_a_life_and_the_last_one_the_game(void **unused)
{
    (void)unused;
    begin_quietly(1);
    assert_null(rj_shmup_cause(&game));
    put_bullet(ship, 3 * PIXEL);
    put_bullet(ship, 0);
    hold(0, 1);
    assert_int_equal(ship->lives, 2);
    assert_string_equal(rj_shmup_mark(&game), "death: spiral bullet");
    assert_string_equal(rj_shmup_cause(&game), "spiral bullet");

    hold(0, RESPAWN_FRAMES);
    assert_null(rj_shmup_mark(&game));
    assert_int_equal(shmup_swarm_count(&game.bullets), 0);
    put_bullet(ship, 0);
    hold(0, ship->shield - 1);
    assert_int_equal(ship->lives, 2);

    ship->lives = 1;
    assert_int_equal(hold(0, RESPAWN_FRAMES), RJ_CORE_PLAYING);
    assert_int_equal(hold(0, 1), RJ_CORE_LOST);
    uint64_t hash = rj_shmup_hash(&game);
    assert_int_equal(hold(SHMUP_FIRE, 9), RJ_CORE_LOST);
    assert_int_equal(rj_shmup_hash(&game), hash);
}

static void co_op_goes_on_while_either_lives(void **unused)
{
    (void)unused;
    begin_quietly(2);
    game.players[0].lives = game.players[1].lives = 1;
    put_bullet(&game.players[0], 0);
    assert_int_equal(hold(0, 200), RJ_CORE_PLAYING);
    put_bullet(&game.players[1], 0);
    assert_int_equal(hold(0, 200), RJ_CORE_LOST);
    assert_int_equal(game.stats[STAT_DEATHS], 2);
}

static void a_bomb_takes_a_fresh_press(void **unused)
{
    (void)unused;
    begin_quietly(1);
    hold(SHMUP_BOMB | SHMUP_RESUMED, 1);
    hold(SHMUP_BOMB, 5);
    assert_int_equal(ship->bombs, 2);

    hold(0, 1);
    put_bullet(ship, 50 * PIXEL);
    put_enemy(ENEMY_MINE, 100);
    hold(SHMUP_BOMB, 200);
    assert_int_equal(ship->bombs, 1);
    assert_int_equal(shmup_swarm_count(&game.bullets), 0);
    assert_int_equal(game.stats[STAT_KILLS], 1);
}

static int64_t worth_of_a_kill(int32_t above, int32_t chain)
{
    begin_quietly(1);
    game.chain = chain;
    put_enemy(ENEMY_DART, above);
    hold(SHMUP_FIRE | SHMUP_FOCUS, 1);
    hold(0, 30);
    assert_int_equal(game.stats[STAT_KILLS], 1);
    return rj_shmup_score(&game);
}

static void daring_and_chains_pay(void **unused)
{
    (void)unused;
    int64_t hits = 4;
    assert_int_equal(worth_of_a_kill(220, 0), 100 + hits);
    assert_true(worth_of_a_kill(40, 0) > 170);
    assert_int_equal(worth_of_a_kill(220, 16), 300 + hits);
    assert_int_equal(worth_of_a_kill(220, 999), 800 + hits);
    hold(0, 150);
    assert_int_equal(game.chain, 0);
}

static void a_carrier_leaves_power(void **unused)
{
    (void)unused;
    begin_quietly(1);
    put_enemy(ENEMY_CARRIER, 80);
    hold(SHMUP_FIRE, 1);
    hold(0, 120);
    assert_int_equal(ship->power, 1);
    hold(SHMUP_FIRE, 1);
    assert_int_equal(shmup_swarm_count(&game.shots), 3);
}

static void a_full_swarm_keeps_to_its_slots(void **unused)
{
    (void)unused;
    begin_quietly(1);
    for (int i = 0; i < POOL_SIZE + 1; i++)
        put_bullet(ship, 50 * PIXEL);
    hold(0, 1);
    assert_int_equal(shmup_swarm_count(&game.bullets), SHMUP_BULLETS);
    assert_int_equal(game.pool.x[game.shots.first], 0);
}

/* Sits out a run behind a shield, and counts the bosses that came. */
static int bosses_before_the_win(opening given)
{
    int bosses = 0;
    begin(given);
    ship->shield = INT32_MAX;
    while (hold(0, 1) == RJ_CORE_PLAYING)
        bosses += game.mark == MARK_BOSS;
    assert_int_equal(game.outcome, RJ_CORE_WON);
    assert_int_equal(game.stats[STAT_BOSSES], 0); /* they all fled */
    return bosses;
}

static void the_start_sets_the_course(void **unused)
{
    (void)unused;
    assert_int_equal(bosses_before_the_win((opening){.stage = 1, .loops = 0}), 1);
    assert_int_equal(bosses_before_the_win((opening){.stage = 2, .loops = 1}), 2);
    assert_int_equal(bosses_before_the_win((opening){.stage = 3, .loops = 2}), 4);

    begin((opening){.stage = 2, .checkpoint = 1});
    hold(0, 60);
    assert_string_equal(rj_shmup_mark(&game), "boss: Mantis");
}

static void waves_follow_the_seed_whatever_the_player_does(void **unused)
{
    (void)unused;
    uint64_t plans[2];
    for (int i = 0; i < 2; i++) {
        begin((opening){.lives = MAX_LIVES});
        hold(i ? SHMUP_FIRE | SHMUP_LEFT : 0, 4000);
        plans[i] = game.plan;
    }
    assert_int_equal(plans[0], plans[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(angles_are_as_close_as_stated),
        cmocka_unit_test(a_ship_is_slower_in_focus_and_stays_in_the_world),
        cmocka_unit_test(shots_follow_the_stick_and_go_ahead_without_it),
        cmocka_unit_test(a_near_miss_is_one_graze),
        cmocka_unit_test(a_hit_costs_a_life_and_the_last_one_the_game),
        cmocka_unit_test(co_op_goes_on_while_either_lives),
        cmocka_unit_test(a_bomb_takes_a_fresh_press),
        cmocka_unit_test(daring_and_chains_pay),
        cmocka_unit_test(a_carrier_leaves_power),
        cmocka_unit_test(a_full_swarm_keeps_to_its_slots),
        cmocka_unit_test(the_start_sets_the_course),
        cmocka_unit_test(waves_follow_the_seed_whatever_the_player_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
