/* Playing replays: the simulator, on shmup's two paths and on a core that misbehaves. */
#include "common/shmup/game.h"
#include "common/shmup/shmup.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static rj_error error;

static rj_replay bot_run(rj_shmup_bot_options options)
{
    rj_replay replay;
    assert_int_equal(rj_shmup_bot(&options, &replay, &error), RJ_OK);
    return replay;
}

/* Any start, and any lanes that the manifest allows. */
static rj_replay random_run(uint64_t seed, uint32_t frames)
{
    static const int32_t most[START_COUNT] = {3, 1, 40, 9, 4, 240, 320, 3};
    rj_replay replay = {.seed = seed, .start.count = START_COUNT};
    replay.inputs.layout = (rj_layout){.players = 1 + seed % 2, .buttons = 8, .axes = 2};
    for (int i = 0; i < START_COUNT; i++)
        replay.start.values[i] = shmup_random(&seed, 0, most[i]);
    while (replay.inputs.frames < frames) {
        int32_t row[SHMUP_PLAYERS * SHMUP_LANES];
        for (size_t i = 0; i < RJ_COUNT(row); i++)
            row[i] = shmup_random(&seed, 0, 254) - (i % SHMUP_LANES ? MAX_AIM : 0);
        assert_int_equal(rj_inputs_append(&replay.inputs, row, shmup_random(&seed, 1, 40), &error),
                         RJ_OK);
    }
    return replay;
}

static rj_result play(const rj_core *core, const rj_replay *replay, uint32_t hash_every)
{
    rj_result result;
    assert_int_equal(rj_sim_play(core, replay, STAT_COUNT, hash_every, &result, &error), RJ_OK);
    return result;
}

static void the_bot_clears_a_crowded_game_differently_each_time(void **unused)
{
    (void)unused;
    int64_t last_score = 0;
    for (uint32_t i = 0; i < 4; i++) {
        rj_replay replay =
            bot_run((rj_shmup_bot_options){.seed = i, .players = 1 + i % 2, .aim = i >= 2});
        rj_result result = play(&rj_shmup_core, &replay, 0);
        assert_int_equal(result.outcome, RJ_WON);
        assert_int_equal(result.score, replay.score);
        assert_int_equal(result.frames, replay.inputs.frames);
        assert_true(result.stats[STAT_BULLET_FRAMES] >= 100 * (int64_t)result.frames);
        assert_int_not_equal(result.score, last_score);
        last_score = result.score;
        rj_replay_free(&replay);
    }
}

static void both_paths_keep_the_same_state_to_the_byte(void **unused)
{
    (void)unused;
    for (uint64_t seed = 0; seed < 24; seed++) {
        rj_replay replay = random_run(seed, 4000);
        rj_sim wide, scalar;
        assert_int_equal(rj_sim_open(&wide, &rj_shmup_core, &replay, &error), RJ_OK);
        assert_int_equal(rj_sim_open(&scalar, &rj_shmup_scalar_core, &replay, &error), RJ_OK);
        for (uint32_t frame = 50; rj_sim_advance(&wide, frame); frame += 50) {
            assert_true(rj_sim_advance(&scalar, frame));
            assert_int_equal(memcmp(wide.state, scalar.state, wide.state_size), 0);
        }
        rj_sim_close(&wide);
        rj_sim_close(&scalar);
        rj_replay_free(&replay);
    }
}

static void copy_sim(rj_sim *to, const rj_sim *from)
{
    void *state = to->state;
    *to = *from;
    to->state = memcpy(state, from->state, from->state_size);
}

static void a_restored_snapshot_plays_on_the_same(void **unused)
{
    (void)unused;
    rj_replay replay = bot_run((rj_shmup_bot_options){.frames = 900});
    rj_sim sim, saved;
    assert_int_equal(rj_sim_open(&sim, &rj_shmup_core, &replay, &error), RJ_OK);
    assert_int_equal(rj_sim_open(&saved, &rj_shmup_core, &replay, &error), RJ_OK);
    assert_true(rj_sim_advance(&sim, 333));
    copy_sim(&saved, &sim);
    assert_false(rj_sim_advance(&sim, 901));
    uint64_t hash = rj_shmup_hash(sim.state);

    copy_sim(&sim, &saved);
    assert_int_not_equal(rj_shmup_hash(sim.state), hash);
    assert_true(rj_sim_advance(&sim, 900));
    assert_int_equal(rj_shmup_hash(sim.state), hash);
    rj_sim_close(&sim);
    rj_sim_close(&saved);
    rj_replay_free(&replay);
}

static void one_altered_frame_shows_at_once_and_changes_the_score(void **unused)
{
    (void)unused;
    rj_replay replay = bot_run((rj_shmup_bot_options){.frames = 1800}), altered = replay;
    altered.inputs = (rj_inputs){.layout = replay.inputs.layout};
    for (uint32_t frame = 0; frame < replay.inputs.frames; frame++) {
        int32_t buttons = *rj_inputs_row(&replay.inputs, rj_inputs_find(&replay.inputs, frame));
        int32_t row[SHMUP_LANES] = {frame == 500 ? buttons ^ SHMUP_FIRE : buttons};
        assert_int_equal(rj_inputs_append(&altered.inputs, row, 1, &error), RJ_OK);
    }
    rj_result honest = play(&rj_shmup_core, &replay, 1), other = play(&rj_shmup_core, &altered, 1);
    assert_int_equal(honest.hashes.count, 1800);
    assert_int_equal(rj_hashes_compare(&honest.hashes, &other.hashes).by, 501);
    assert_int_not_equal(honest.score, other.score);
    rj_buffer_free(&honest.hashes.text);
    rj_buffer_free(&other.hashes.text);
    rj_inputs_free(&altered.inputs);
    rj_replay_free(&replay);
}

static void every_shape_names_a_sprite_and_an_object_that_exist(void **unused)
{
    (void)unused;
    static rj_scene scene;
    static rj_object objects[2048];
    rj_replay replay = random_run(5, 3000);
    rj_sim sim;
    assert_int_equal(rj_sim_open(&sim, &rj_shmup_core, &replay, &error), RJ_OK);
    for (uint32_t frame = 0; rj_sim_advance(&sim, frame); frame += 37) {
        scene.count = 0;
        rj_shmup_scene(sim.state, RJ_LAYER_PICTURE | RJ_LAYER_HITBOXES | RJ_LAYER_QUERIES, &scene);
        uint32_t count = rj_shmup_objects(sim.state, objects, RJ_COUNT(objects));
        assert_in_range(scene.count, 1, RJ_SCENE_SHAPES - 1);
        for (const rj_shape *shape = scene.shapes; shape < scene.shapes + scene.count; shape++) {
            uint32_t named = 0;
            for (uint32_t i = 0; i < count; i++)
                named += objects[i].id == shape->object && rj_shmup_object_type(objects[i].type);
            assert_int_equal(named, shape->object != 0);
            assert_non_null(rj_shmup_sprite(shape->sprite));
        }
    }
    rj_sim_close(&sim);
    rj_replay_free(&replay);
}

/* A core whose step returns its first lane. */
static size_t echo_size(void)
{
    return sizeof(int64_t);
}

static void echo_init(void *state, uint64_t seed, uint32_t players, const int64_t *start)
{
    (void)state, (void)seed, (void)players, (void)start;
}

static int32_t echo_step(void *state, const int32_t *lanes)
{
    ++*(int64_t *)state;
    return lanes[0];
}

static int64_t echo_score(const void *state)
{
    return *(const int64_t *)state;
}

static rj_status play_echo(int32_t on_frame_five, rj_result *result)
{
    static const rj_core echo = {
        .state_size = echo_size, .init = echo_init, .step = echo_step, .score = echo_score};
    rj_replay replay = {.inputs.layout = {.players = 1, .buttons = 3}};
    assert_int_equal(rj_inputs_append(&replay.inputs, (int32_t[]){0}, 5, &error), RJ_OK);
    assert_int_equal(rj_inputs_append(&replay.inputs, &on_frame_five, 5, &error), RJ_OK);
    rj_status status = rj_sim_play(&echo, &replay, 1, 2, result, &error);
    rj_replay_free(&replay);
    return status;
}

static void play_stops_on_the_frame_of_the_finish(void **unused)
{
    (void)unused;
    rj_result result;
    assert_int_equal(play_echo(RJ_CORE_WON, &result), RJ_OK);
    assert_int_equal(result.frames, 6);
    assert_int_equal(result.score, 6);
    assert_int_equal(result.hashes.count + result.stats_known, 0);

    assert_int_equal(play_echo(RJ_CORE_ILLEGAL, &result), RJ_OK);
    assert_int_equal(result.outcome, RJ_ILLEGAL);
    assert_non_null(strstr(error.detail, "frame 5"));
    assert_int_equal(play_echo(7, &result), RJ_VERIFIER_FAILED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bot_clears_a_crowded_game_differently_each_time),
        cmocka_unit_test(both_paths_keep_the_same_state_to_the_byte),
        cmocka_unit_test(a_restored_snapshot_plays_on_the_same),
        cmocka_unit_test(one_altered_frame_shows_at_once_and_changes_the_score),
        cmocka_unit_test(every_shape_names_a_sprite_and_an_object_that_exist),
        cmocka_unit_test(play_stops_on_the_frame_of_the_finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
