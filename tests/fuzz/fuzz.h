/* What the libFuzzer targets share. Each gives a parser any bytes, and checks what it accepts. */
#ifndef RJ_FUZZ_H
#define RJ_FUZZ_H

#include "common/replay/replay.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define CHECK(condition) check((condition), #condition)

static inline void check(bool holds, const char *claim)
{
    if (!holds) {
        fprintf(stderr, "does not hold: %s\n", claim);
        abort();
    }
}

/* The bytes with a NUL after them and no room to spare, so that reading on is caught. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    CHECK(text != NULL);
    return memcpy(text, data, size);
}

static const rj_spec fuzz_spec = {
    .id = "g",
    .version = "1",
    .fps = 60,
    .max_frames = 5000,
    .encoding = RJ_RLE,
    .layout = {.players = 2, .buttons = 6, .axes = 1, .axis = {{-200, 200}}},
    .start = {.count = 1, .names = {"level"}, .values = {1}},
    .start_max = {40},
    .stat_count = 1,
    .stat_names = {"coins"},
};

static inline void check_canonical(const rj_inputs *inputs)
{
    uint32_t lanes = rj_layout_lanes(&inputs->layout);
    CHECK(inputs->count > 0 ? inputs->at[0] == 0 : inputs->frames == 0);
    for (uint32_t event = 0; event < inputs->count; event++) {
        const int32_t *row = rj_inputs_row(inputs, event);
        CHECK(inputs->at[event] < rj_inputs_end(inputs, event));
        CHECK(event == 0 || memcmp(row - lanes, row, lanes * sizeof *row) != 0);
        for (uint32_t lane = 0; lane < lanes; lane++) {
            rj_range range = rj_layout_range(&inputs->layout, lane);
            CHECK(row[lane] >= range.min && row[lane] <= range.max);
        }
    }
}

static inline void check_same(const rj_inputs *left, const rj_inputs *right)
{
    size_t values = (size_t)left->count * rj_layout_lanes(&left->layout);
    CHECK(left->frames == right->frames && left->count == right->count);
    CHECK(values == 0 || memcmp(left->at, right->at, left->count * sizeof *left->at) == 0);
    CHECK(values == 0 || memcmp(left->rows, right->rows, values * sizeof *left->rows) == 0);
}

#endif
