#include "common/replay/inputs.h"

#include <stdlib.h>
#include <string.h>

rj_range rj_layout_range(const rj_layout *layout, uint32_t lane)
{
    uint32_t place = lane % (1 + layout->axes);
    if (place == 0)
        return (rj_range){0, (int32_t)((UINT32_C(1) << layout->buttons) - 1)};
    return (rj_range){layout->axis[place - 1].min, layout->axis[place - 1].max};
}

bool rj_layout_valid(const rj_layout *layout)
{
    if (layout->players < 1 || layout->players > RJ_MAX_PLAYERS ||
        layout->buttons > RJ_MAX_BUTTONS || layout->axes > RJ_MAX_AXES)
        return false;
    for (uint32_t i = 0; i < layout->axes; i++)
        if (layout->axis[i].min < INT16_MIN || layout->axis[i].min > 0 || layout->axis[i].max < 0 ||
            layout->axis[i].max > INT16_MAX)
            return false;
    return true;
}

static unsigned place_bytes(const rj_layout *layout, uint32_t place)
{
    if (place == 0)
        return (layout->buttons + 7) / 8;
    bool narrow =
        layout->axis[place - 1].min >= INT8_MIN && layout->axis[place - 1].max <= INT8_MAX;
    return narrow ? 1 : 2;
}

unsigned rj_layout_lane_bytes(const rj_layout *layout, uint32_t lane)
{
    return place_bytes(layout, lane % (1 + layout->axes));
}

size_t rj_layout_frame_bytes(const rj_layout *layout)
{
    size_t size = 0;
    for (uint32_t place = 0; place <= layout->axes; place++)
        size += place_bytes(layout, place);
    return size * layout->players;
}

size_t rj_layout_pack(const rj_layout *layout, const int32_t *row, uint8_t *to)
{
    size_t size = 0;
    for (uint32_t player = 0; player < layout->players; player++)
        for (uint32_t place = 0; place <= layout->axes; place++) {
            uint32_t value = (uint32_t)*row++;
            for (unsigned left = place_bytes(layout, place); left > 0; left--, value >>= 8)
                to[size++] = (uint8_t)value;
        }
    return size;
}

rj_status rj_inputs_reserve(rj_inputs *inputs, uint32_t events, rj_error *error)
{
    if (events <= inputs->capacity)
        return RJ_OK;
    size_t row_size = rj_layout_lanes(&inputs->layout) * sizeof *inputs->rows;
    if (row_size == 0 || events > SIZE_MAX / row_size)
        return rj_fail_memory(error);

    uint32_t *at = realloc(inputs->at, events * sizeof *at);
    if (!at)
        return rj_fail_memory(error);
    inputs->at = at;
    int32_t *rows = realloc(inputs->rows, events * row_size);
    if (!rows)
        return rj_fail_memory(error);
    inputs->rows = rows;
    inputs->capacity = events;
    return RJ_OK;
}

/* Rows are a few lanes long: a call to memcmp costs more than the loop. */
static bool same_row(const int32_t *left, const int32_t *right, uint32_t lanes)
{
    for (uint32_t lane = 0; lane < lanes; lane++)
        if (left[lane] != right[lane])
            return false;
    return true;
}

rj_status rj_inputs_append(rj_inputs *inputs, const int32_t *row, uint32_t frames, rj_error *error)
{
    if (frames > RJ_MAX_FRAMES - inputs->frames)
        return rj_fail(error, RJ_INVALID_REPLAY, "a run has at most %d frames", RJ_MAX_FRAMES);
    if (frames == 0)
        return RJ_OK;

    uint32_t lanes = rj_layout_lanes(&inputs->layout), count = inputs->count;
    if (count == 0 || !same_row(row, rj_inputs_row(inputs, count - 1), lanes)) {
        if (count >= inputs->capacity) {
            rj_status status = rj_inputs_reserve(inputs, count < 128 ? 256 : count * 2, error);
            if (status != RJ_OK)
                return status;
        }
        inputs->at[count] = inputs->frames;
        memcpy(inputs->rows + (size_t)count * lanes, row, lanes * sizeof *row);
        inputs->count++;
    }
    inputs->frames += frames;
    return RJ_OK;
}

uint32_t rj_inputs_find(const rj_inputs *inputs, uint32_t frame)
{
    uint32_t low = 0, high = inputs->count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (inputs->at[middle] <= frame)
            low = middle;
        else
            high = middle;
    }
    return low;
}

void rj_inputs_cut(rj_inputs *inputs, uint32_t frames)
{
    if (frames >= inputs->frames)
        return;
    inputs->count = frames == 0 ? 0 : rj_inputs_find(inputs, frames - 1) + 1;
    inputs->frames = frames;
}

void rj_inputs_free(rj_inputs *inputs)
{
    free(inputs->at);
    free(inputs->rows);
    *inputs = (rj_inputs){.layout = inputs->layout};
}
