/* `rle`: COUNT:V,V,... items, each of which holds for so many frames. */
#include "common/replay/codec.h"

rj_status rj_rle_read(rj_sink *sink, const char *data, size_t size)
{
    rj_items items = {.text = data, .size = size};
    while (rj_items_more(&items)) {
        rj_status status = rj_items_read(&items, sink, true);
        if (status != RJ_OK)
            return status;
        status = rj_sink_add(sink, items.row, items.number);
        if (status != RJ_OK)
            return rj_items_blame(&items, status, sink->error);
    }
    return RJ_OK;
}

rj_status rj_rle_write(const rj_inputs *inputs, rj_buffer *out, rj_error *error)
{
    for (uint32_t event = 0; event < inputs->count; event++)
        rj_items_write(out, event == 0, rj_inputs_end(inputs, event) - inputs->at[event],
                       rj_inputs_row(inputs, event), rj_layout_lanes(&inputs->layout));
    return rj_buffer_status(out, error);
}
