/* The parts of the benchmark that run inside one process.
 *
 *   micro step PATH FRAMES COUNT     plays the bot's runs on the "vector" or the "scalar" path
 *   micro decode                     reads 30 minutes of buttons from `packed`
 *   micro uploads FRAMES FIRST COUNT prints true uploads for load.c, each with its own seed and
 * name
 */
#include "common/shmup/game.h"
#include "common/shmup/shmup.h"
#include "server/base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    HALF_AN_HOUR = 108000,
    REPEATS = 5,
};

static rj_error error;

static void must(rj_status status)
{
    if (status == RJ_OK)
        return;
    fprintf(stderr, "micro: %s\n", error.detail);
    exit(EXIT_FAILURE);
}

/* The bench's board pins the same start. */
static rj_replay bot_run(uint64_t seed, uint32_t frames)
{
    static const rj_values endless = {2, {"lives", "loops"}, {255, 99}};
    rj_shmup_bot_options options = {.seed = seed, .frames = frames, .start = &endless};
    rj_replay replay;
    must(rj_shmup_bot(&options, &replay, &error));
    return replay;
}

/* Each run is timed on its first playing after the bot's: repeats would train the branch predictor
 * as no upload does. */
static void step(const char *path, uint32_t frames, uint32_t count)
{
    const rj_core *core = strcmp(path, "scalar") == 0 ? &rj_shmup_scalar_core : &rj_shmup_core;
    int64_t microseconds = 0, played = 0, bullets = 0;
    for (uint32_t seed = 0; seed < count; seed++) {
        rj_replay replay = bot_run(seed, frames);
        rj_result result;
        int64_t began = rj_clock_microticks();
        must(rj_sim_play(core, &replay, STAT_COUNT, 0, &result, &error));
        microseconds += rj_clock_microticks() - began;
        played += result.frames;
        bullets += result.stats[STAT_BULLET_FRAMES];
        rj_replay_free(&replay);
    }
    printf("{\"rate\": %.0f, \"bullets\": %.1f}\n", (double)played * 1e6 / (double)microseconds,
           (double)bullets / (double)played);
}

static void decode(void)
{
    rj_replay replay = bot_run(1, HALF_AN_HOUR);
    rj_reading reading = {.max_frames = HALF_AN_HOUR, .max_bytes = 8 << 20};
    rj_buffer text = {0};
    must(rj_inputs_encode(&replay.inputs, RJ_PACKED, &text, &error));

    int64_t began = rj_clock_microticks();
    for (int i = 0; i < REPEATS; i++) {
        rj_inputs inputs = {.layout = replay.inputs.layout};
        must(rj_inputs_decode(&inputs, RJ_PACKED, text.data, text.size, &reading, &error));
        rj_inputs_free(&inputs);
    }
    printf("{\"milliseconds\": %.3f}\n", (double)(rj_clock_microticks() - began) / 1e3 / REPEATS);
    rj_buffer_free(&text);
    rj_replay_free(&replay);
}

static void uploads(uint32_t frames, uint32_t first, uint32_t count)
{
    rj_buffer text = {0};
    for (uint32_t seed = first; seed < first + count; seed++) {
        rj_replay replay = bot_run(seed, frames);
        rj_buffer_clear(&text);
        must(rj_inputs_encode(&replay.inputs, RJ_RLE, &text, &error));
        printf("/v1/boards/bench/runs {\"guest\":\"bot %u-%u\",\"seed\":%u,\"score\":%" PRId64
               ",\"encoding\":\"rle\",\"inputs\":\"%s\"}\n",
               frames, seed, seed, replay.score, text.data);
        rj_replay_free(&replay);
    }
    rj_buffer_free(&text);
}

static uint32_t number(const char *text)
{
    return (uint32_t)strtoul(text, NULL, 10);
}

int main(int argc, char **argv)
{
    if (argc == 5 && strcmp(argv[1], "step") == 0)
        step(argv[2], number(argv[3]), number(argv[4]));
    else if (argc == 2 && strcmp(argv[1], "decode") == 0)
        decode();
    else if (argc == 5 && strcmp(argv[1], "uploads") == 0)
        uploads(number(argv[2]), number(argv[3]), number(argv[4]));
    else
        must(rj_fail(&error, RJ_INVALID_REQUEST, "see the top of tests/bench/micro.c for usage"));
    return EXIT_SUCCESS;
}
