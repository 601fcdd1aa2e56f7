/* A run's inputs in memory: one row of lanes for each frame on which something changed, so memory
 * follows what was sent and not the number of frames claimed.
 *
 * The form is canonical. The first event is at frame 0, frames rise, all are below `frames`, and
 * neighbouring rows differ. So equal inputs are equal here, whatever encoding they came in. */
#ifndef RJ_INPUTS_H
#define RJ_INPUTS_H

#include "common/base/buffer.h"

typedef struct {
    uint32_t players, buttons, axes;
    struct {
        int32_t min, max;
    } axis[RJ_MAX_AXES];
} rj_layout;

typedef struct {
    rj_layout layout;
    uint32_t frames;
    uint32_t count, capacity; /* events; none when there are no frames */
    uint32_t *at;             /* the frame of each event */
    int32_t *rows;            /* rj_layout_lanes() values for each event */
} rj_inputs;

static inline uint32_t rj_layout_lanes(const rj_layout *layout)
{
    return layout->players * (1 + layout->axes);
}

static inline const int32_t *rj_inputs_row(const rj_inputs *inputs, uint32_t event)
{
    return inputs->rows + (size_t)event * rj_layout_lanes(&inputs->layout);
}

/* The frame after the last one that `event` holds for. */
static inline uint32_t rj_inputs_end(const rj_inputs *inputs, uint32_t event)
{
    return event + 1 < inputs->count ? inputs->at[event + 1] : inputs->frames;
}

/* The values that a lane can take. */
typedef struct {
    int32_t min, max;
} rj_range;

rj_range rj_layout_range(const rj_layout *layout, uint32_t lane);
/* Is it within the limits, with every axis inside 16 signed bits and including 0? */
bool rj_layout_valid(const rj_layout *layout);

/* Makes room for `events` events in all, so that appending them need not allocate. */
rj_status rj_inputs_reserve(rj_inputs *inputs, uint32_t events, rj_error *error);
/* Adds `frames` frames of `row` at the end. Start from `(rj_inputs){.layout = ...}`. */
rj_status rj_inputs_append(rj_inputs *inputs, const int32_t *row, uint32_t frames, rj_error *error);
/* The event that holds on `frame`, which must be below inputs->frames. */
uint32_t rj_inputs_find(const rj_inputs *inputs, uint32_t frame);
/* Drops every frame from `frames` on. */
void rj_inputs_cut(rj_inputs *inputs, uint32_t frames);
void rj_inputs_free(rj_inputs *inputs);

/* One frame as `bytes` data. Writes at most RJ_MAX_FRAME_BYTES and returns how many. */
#define RJ_MAX_FRAME_BYTES (RJ_MAX_PLAYERS * (4 + 2 * RJ_MAX_AXES))
size_t rj_layout_pack(const rj_layout *layout, const int32_t *row, uint8_t *to);
/* The bytes that one lane, and one frame, take there. */
unsigned rj_layout_lane_bytes(const rj_layout *layout, uint32_t lane);
size_t rj_layout_frame_bytes(const rj_layout *layout);

#endif
