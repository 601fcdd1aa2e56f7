/* `bytes`: frames of a fixed size, little-endian. */
#include "common/replay/codec.h"

#include <inttypes.h>
#include <string.h>

/* How to take one lane out of a frame: read four bytes, mask, and extend the sign. */
typedef struct {
    uint32_t offset, mask, sign;
} field;

static void find_fields(const rj_layout *layout, field *fields)
{
    for (uint32_t lane = 0, offset = 0; lane < rj_layout_lanes(layout); lane++) {
        unsigned width = rj_layout_lane_bytes(layout, lane);
        uint32_t mask = (uint32_t)((UINT64_C(1) << 8 * width) - 1);
        bool axis = lane % (1 + layout->axes) != 0;
        fields[lane] = (field){offset, mask, axis ? mask / 2 + 1 : 0};
        offset += width;
    }
}

static int64_t read_field(const uint8_t *frame, field place)
{
    const uint8_t *at = frame + place.offset;
    uint32_t word = at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
    return (int64_t)((word & place.mask) ^ place.sign) - place.sign;
}

rj_status rj_bytes_feed(rj_sink *sink, const uint8_t *data, size_t size, size_t *used)
{
    size_t width = rj_layout_frame_bytes(&sink->inputs->layout);
    *used = width == 0 ? 0 : size - size % width;
    field fields[RJ_MAX_LANES] = {0};
    find_fields(&sink->inputs->layout, fields);

    int32_t row[RJ_MAX_LANES];
    uint8_t padded[RJ_MAX_FRAME_BYTES + 4] = {0};
    for (size_t at = 0, frames; at < *used; at += frames * width) {
        /* A frame repeats for as long as each byte equals the one a frame before it. */
        size_t same = at + width;
        while (same < *used && data[same] == data[same - width])
            same++;
        frames = same - at < 2 * width ? 1 : (same - at) / width;

        const uint8_t *frame =
            size - at >= width + 4 ? data + at : memcpy(padded, data + at, width);
        for (uint32_t lane = 0; lane < sink->lanes; lane++) {
            int64_t value = read_field(frame, fields[lane]);
            if (value > INT32_MAX)
                return rj_sink_refuse(sink, sink->inputs->frames, lane, value);
            row[lane] = (int32_t)value;
        }
        rj_status status = rj_sink_add(sink, row, frames);
        if (status != RJ_OK)
            return status;
    }
    return RJ_OK;
}

rj_status rj_bytes_refuse_rest(const rj_sink *sink, size_t left)
{
    const rj_inputs *inputs = sink->inputs;
    return rj_fail(
        sink->error, RJ_INVALID_REPLAY,
        "frame %" PRIu32 " has %zu byte(s), but a frame of %" PRIu32 " player(s) has %zu",
        inputs->frames, left, inputs->layout.players, rj_layout_frame_bytes(&inputs->layout));
}

rj_status rj_bytes_read(rj_sink *sink, const char *data, size_t size)
{
    size_t used;
    rj_status status = rj_bytes_feed(sink, (const uint8_t *)data, size, &used);
    return status == RJ_OK && used < size ? rj_bytes_refuse_rest(sink, size - used) : status;
}

rj_status rj_bytes_write(const rj_inputs *inputs, rj_buffer *out, rj_error *error)
{
    size_t width = rj_layout_frame_bytes(&inputs->layout);
    uint64_t size = (uint64_t)width * inputs->frames;
    if (size > RJ_MAX_FRAME_DATA)
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "the run is %" PRIu64 " bytes as frames, and at most %u are written; "
                       "use rle or packed",
                       size, RJ_MAX_FRAME_DATA);
    uint8_t *to = (uint8_t *)rj_buffer_reserve(out, (size_t)size);
    if (!to)
        return rj_fail_memory(error);

    for (uint32_t event = 0; event < inputs->count; event++) {
        size_t length = (rj_inputs_end(inputs, event) - inputs->at[event]) * width;
        rj_layout_pack(&inputs->layout, rj_inputs_row(inputs, event), to);
        for (size_t done = width; done < length; done *= 2)
            memcpy(to + done, to, done < length - done ? done : length - done);
        to += length;
    }
    rj_buffer_commit(out, (size_t)size);
    return RJ_OK;
}
