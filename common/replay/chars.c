/* `chars`: one character a frame, for the first lane. */
#include "common/replay/codec.h"

#include <inttypes.h>
#include <string.h>

static const char alphabet[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";

static int32_t value_of(char character)
{
    if (character >= '0' && character <= '9')
        return character - '0';
    if (character >= 'A' && character <= 'Z')
        return character - 'A' + 10;
    if (character >= 'a' && character <= 'z')
        return character - 'a' + 36;
    return character == '-' ? 62 : character == '_' ? 63 : -1;
}

rj_status rj_chars_read(rj_sink *sink, const char *data, size_t size)
{
    int32_t row[RJ_MAX_LANES] = {0};
    for (size_t at = 0, end; at < size; at = end) {
        for (end = at + 1; end < size && data[end] == data[at];)
            end++;
        if (rj_is_space(data[at]))
            continue;

        row[0] = value_of(data[at]);
        if (row[0] < 0) {
            rj_text_unexpected(data, size, at, "one of 0-9, A-Z, a-z, - and _", sink->error);
            rj_error_at(sink->error, "frame %" PRIu32, sink->inputs->frames);
            return RJ_INVALID_REPLAY;
        }
        rj_status status = rj_sink_add(sink, row, end - at);
        if (status != RJ_OK)
            return status;
    }
    return RJ_OK;
}

rj_status rj_chars_write(const rj_inputs *inputs, rj_buffer *out, rj_error *error)
{
    char *text = rj_buffer_reserve(out, inputs->frames);
    if (!text)
        return rj_fail_memory(error);

    uint32_t lanes = rj_layout_lanes(&inputs->layout);
    for (uint32_t event = 0; event < inputs->count; event++) {
        const int32_t *row = rj_inputs_row(inputs, event);
        uint32_t frame = inputs->at[event];
        for (uint32_t lane = 0; lane < lanes; lane++)
            if (row[lane] < 0 || row[lane] > (lane == 0 ? 63 : 0)) {
                rj_buffer_commit(out, 0);
                return rj_fail(error, RJ_INVALID_REQUEST,
                               "chars holds only the first player's first six buttons, but on "
                               "frame %" PRIu32 " lane %" PRIu32 " is %" PRId32,
                               frame, lane, row[lane]);
            }
        memset(text + frame, alphabet[row[0]], rj_inputs_end(inputs, event) - frame);
    }
    rj_buffer_commit(out, inputs->frames);
    return RJ_OK;
}
