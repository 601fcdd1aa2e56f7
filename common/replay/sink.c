#include "common/replay/codec.h"

#include <inttypes.h>

void rj_sink_open(rj_sink *sink, rj_inputs *inputs, const rj_reading *reading, rj_error *error)
{
    sink->inputs = inputs;
    sink->reading = reading;
    sink->error = error;
    sink->lanes = rj_layout_lanes(&inputs->layout);
    for (uint32_t lane = 0; lane < sink->lanes; lane++)
        sink->ranges[lane] = rj_layout_range(&inputs->layout, lane);

    /* One character can stand for a row of 72 lanes, so the size of the text is no bound. */
    size_t events = reading->max_bytes / ((1 + sink->lanes) * sizeof(int32_t));
    sink->max_events = events < RJ_MAX_FRAMES / RJ_MAX_INPUT_GROWTH
                           ? (uint32_t)(events + 1) * RJ_MAX_INPUT_GROWTH
                           : RJ_MAX_FRAMES;
}

rj_status rj_sink_refuse(const rj_sink *sink, uint64_t frame, uint32_t lane, int64_t value)
{
    uint32_t width = 1 + sink->inputs->layout.axes;
    return rj_fail(sink->error, RJ_INVALID_REPLAY,
                   "frame %" PRIu64 ", lane %" PRIu32 " (%s of player %" PRIu32 "): %" PRId64
                   " is out of range; it must be from %" PRId32 " to %" PRId32,
                   frame, lane, lane % width == 0 ? "the buttons" : "an axis", lane / width + 1,
                   value, sink->ranges[lane].min, sink->ranges[lane].max);
}

rj_status rj_sink_add(rj_sink *sink, const int32_t *row, uint64_t frames)
{
    rj_inputs *inputs = sink->inputs;
    for (uint32_t lane = 0; lane < sink->lanes; lane++)
        if (row[lane] < sink->ranges[lane].min || row[lane] > sink->ranges[lane].max)
            return rj_sink_refuse(sink, inputs->frames, lane, row[lane]);
    if (frames > sink->reading->max_frames - inputs->frames)
        return rj_fail(sink->error, RJ_INVALID_REPLAY,
                       "there are more frames than the game's max_frames, %" PRIu32,
                       sink->reading->max_frames);

    rj_status status = rj_inputs_append(inputs, row, (uint32_t)frames, sink->error);
    if (status == RJ_OK && inputs->count > sink->max_events)
        return rj_fail(sink->error, RJ_TOO_LARGE,
                       "frame %" PRIu32 ": there are more than %" PRIu32 " changes of input",
                       inputs->at[inputs->count - 1], sink->max_events);
    return status;
}

rj_status rj_text_unexpected(const char *text, size_t size, size_t at, const char *expected,
                             rj_error *error)
{
    unsigned byte = at < size ? (unsigned char)text[at] : 0;
    if (at >= size)
        rj_error_set(error, "expected %s, but the text ends", expected);
    else if (byte >= ' ' && byte < 0x7f)
        rj_error_set(error, "expected %s, not '%c'", expected, (char)byte);
    else
        rj_error_set(error, "expected %s, not the byte 0x%02x", expected, byte);
    rj_error_at(error, "character %zu", at + 1);
    return RJ_INVALID_REPLAY;
}
