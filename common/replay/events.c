/* `events`: FRAME:V,V,... items, whose values hold until the next one. */
#include "common/replay/codec.h"

#include <inttypes.h>
#include <string.h>

static rj_status check_item(const rj_sink *sink, const rj_items *items, uint64_t previous)
{
    if (items->number < previous)
        return rj_fail(sink->error, RJ_INVALID_REPLAY,
                       "frame %" PRIu64 " comes after frame %" PRIu64 "; frames must not go down",
                       items->number, previous);
    if (items->number >= sink->reading->frames)
        return RJ_OK;
    for (uint32_t lane = 0; lane < sink->lanes; lane++)
        if (items->row[lane] < sink->ranges[lane].min || items->row[lane] > sink->ranges[lane].max)
            return rj_sink_refuse(sink, items->number, lane, items->row[lane]);
    return RJ_OK;
}

rj_status rj_events_read(rj_sink *sink, const char *data, size_t size)
{
    if (!sink->reading->has_frames)
        return rj_fail(sink->error, RJ_INVALID_REPLAY,
                       "`frames` is required with the encoding events, to say where the run ends");

    uint32_t frames = sink->reading->frames;
    rj_items items = {.text = data, .size = size};
    int32_t held[RJ_MAX_LANES] = {0};
    for (uint64_t previous = 0; rj_items_more(&items); previous = items.number) {
        rj_status status = rj_items_read(&items, sink, false);
        if (status != RJ_OK)
            return status;
        status = check_item(sink, &items, previous);
        if (status == RJ_OK && items.number < frames) {
            status = rj_sink_add(sink, held, items.number - sink->inputs->frames);
            memcpy(held, items.row, sink->lanes * sizeof *held);
        }
        if (status != RJ_OK)
            return rj_items_blame(&items, status, sink->error);
    }
    return rj_sink_add(sink, held, frames - sink->inputs->frames);
}

rj_status rj_events_write(const rj_inputs *inputs, rj_buffer *out, rj_error *error)
{
    for (uint32_t event = 0; event < inputs->count; event++)
        rj_items_write(out, event == 0, inputs->at[event], rj_inputs_row(inputs, event),
                       rj_layout_lanes(&inputs->layout));
    return rj_buffer_status(out, error);
}
