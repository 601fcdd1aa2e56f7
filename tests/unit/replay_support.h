/* What the tests of replays share: seeded inputs, and ways to compare them. */
#ifndef RJ_REPLAY_SUPPORT_H
#define RJ_REPLAY_SUPPORT_H

#include "common/replay/replay.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static const rj_reading any_size = {.max_frames = RJ_MAX_FRAMES, .max_bytes = 8 << 20};

static inline uint32_t below(uint64_t *seed, uint64_t bound)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*seed >> 32) % bound);
}

static inline rj_layout random_layout(uint64_t *seed)
{
    rj_layout layout = {.players = 1 + below(seed, 2) * below(seed, RJ_MAX_PLAYERS)};
    layout.buttons = below(seed, RJ_MAX_BUTTONS + 1);
    layout.axes = below(seed, 2) * below(seed, RJ_MAX_AXES + 1);
    for (uint32_t i = 0; i < layout.axes; i++) {
        layout.axis[i].min = -(int32_t)(32768 >> below(seed, 17));
        layout.axis[i].max = 32767 >> below(seed, 16);
    }
    return layout;
}

static inline rj_inputs random_inputs(uint64_t *seed, rj_layout layout, uint32_t changes)
{
    rj_inputs inputs = {.layout = layout};
    int32_t row[RJ_MAX_LANES] = {0};
    rj_error error;
    for (uint32_t i = 0; i < changes; i++) {
        for (uint32_t left = below(seed, 4); left > 0; left--) {
            uint32_t lane = below(seed, rj_layout_lanes(&layout));
            rj_range range = rj_layout_range(&layout, lane);
            int32_t any = range.min + (int32_t)below(seed, (int64_t)range.max - range.min + 1);
            const int32_t choices[] = {0, range.min, range.max, any, any};
            row[lane] = choices[below(seed, RJ_COUNT(choices))];
        }
        uint32_t longest = 1u << below(seed, 6);
        assert_int_equal(rj_inputs_append(&inputs, row, 1 + below(seed, longest), &error), RJ_OK);
    }
    return inputs;
}

static inline void assert_same_inputs(const rj_inputs *left, const rj_inputs *right)
{
    assert_int_equal(left->frames, right->frames);
    assert_int_equal(left->count, right->count);
    assert_memory_equal(left->at, right->at, left->count * sizeof *left->at);
    assert_memory_equal(left->rows, right->rows,
                        sizeof *left->rows * left->count * rj_layout_lanes(&left->layout));
}

static inline void assert_says(const rj_error *error, const char *words)
{
    if (!strstr(error->detail, words))
        fail_msg("\"%s\" does not say \"%s\"", error->detail, words);
}

#endif
