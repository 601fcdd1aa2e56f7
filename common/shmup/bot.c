/* Records a run of one or two pilots. */
#include "common/shmup/pilot.h"
#include "common/shmup/shmup.h"

#include <inttypes.h>

/* As in game.json; tests/cli/test_bot.py holds the two together. */
static const rj_layout layout = {
    .buttons = 8, .axes = 2, .axis = {{-MAX_AIM, MAX_AIM}, {-MAX_AIM, MAX_AIM}}};
static const struct {
    const char *name;
    int64_t min, max, preset;
} starts[START_COUNT] = {
    {"stage", 1, SHMUP_STAGES, 1},       {"checkpoint", 0, 1, 0},
    {"lives", 1, MAX_LIVES, 5},          {"bombs", 0, MAX_BOMBS, 3},
    {"power", 0, MAX_POWER, 0},          {"x", 0, WORLD_WIDTH / PIXEL, 120},
    {"y", 0, WORLD_HEIGHT / PIXEL, 280}, {"loops", 0, 99, 1},
};

static rj_status fill_start(const rj_values *given, rj_values *start, rj_error *error)
{
    for (start->count = 0; start->count < START_COUNT; start->count++) {
        rj_text_copy(start->names[start->count], sizeof(rj_key), starts[start->count].name);
        start->values[start->count] = starts[start->count].preset;
    }
    for (uint32_t i = 0; given && i < given->count; i++) {
        int index = rj_values_find(start, given->names[i]);
        if (index < 0)
            return rj_fail(error, RJ_WRONG_START,
                           "shmup has no start value \"%s\"; it has stage, checkpoint, lives, "
                           "bombs, power, x, y and loops",
                           given->names[i]);
        if (given->values[i] < starts[index].min || given->values[i] > starts[index].max)
            return rj_fail(error, RJ_WRONG_START,
                           "start value %s is %" PRId64 "; it must be %" PRId64 " to %" PRId64,
                           given->names[i], given->values[i], starts[index].min, starts[index].max);
        start->values[index] = given->values[i];
    }
    return RJ_OK;
}

rj_status rj_shmup_bot(const rj_shmup_bot_options *options, rj_replay *replay, rj_error *error)
{
    uint32_t players = options->players ? options->players : 1;
    uint32_t frames = options->frames ? options->frames : RJ_SHMUP_MAX_FRAMES;
    *replay = (rj_replay){.game = "shmup",
                          .version = "1",
                          .seed = options->seed,
                          .encoding = RJ_RLE,
                          .inputs.layout = layout};
    replay->inputs.layout.players = players;
    if (players > SHMUP_PLAYERS)
        return rj_fail(error, RJ_WRONG_PLAYERS, "shmup is for 1 or 2 players, not %u", players);
    if (frames > RJ_SHMUP_MAX_FRAMES)
        return rj_fail(error, RJ_INVALID_REQUEST, "a run of shmup has at most %d frames, not %u",
                       RJ_SHMUP_MAX_FRAMES, frames);
    rj_status status = fill_start(options->start, &replay->start, error);
    if (status != RJ_OK)
        return status;

    shmup_game game = {0};
    shmup_pilot pilots[SHMUP_PLAYERS];
    uint64_t person = shmup_scramble(shmup_scramble(options->seed) + options->style);
    rj_shmup_init(&game, options->seed, players, replay->start.values);
    for (uint32_t i = 0; i < players; i++)
        rj_shmup_pilot_init(&pilots[i], person, (int32_t)i, options->aim, !options->no_focus);

    while (status == RJ_OK && replay->inputs.frames < frames && game.outcome == RJ_CORE_PLAYING) {
        int32_t lanes[SHMUP_PLAYERS * SHMUP_LANES] = {0};
        for (uint32_t i = 0; i < players; i++)
            rj_shmup_pilot_step(&pilots[i], &game, lanes + i * SHMUP_LANES);
        rj_shmup_step(&game, lanes);
        status = rj_inputs_append(&replay->inputs, lanes, 1, error);
    }
    replay->score = rj_shmup_score(&game);
    return status;
}
