/* One encoding, named by ENCODING. The first byte picks the layout. */
#include "tests/fuzz/fuzz.h"

#include "common/replay/base64.h"

#ifndef ENCODING
#define ENCODING "rle"
#endif

static const rj_layout layouts[] = {
    {.players = 1, .buttons = 6},
    {.players = 2, .buttons = 8, .axes = 2, .axis = {{-128, 127}, {-127, 127}}},
    {.players = 1, .buttons = 31, .axes = 2, .axis = {{INT16_MIN, INT16_MAX}, {0, 1000}}},
    {.players = 8, .buttons = 9, .axes = 8, .axis = {{-1, 1}, [7] = {-300, 0}}},
    {.players = 1},
};

static void check_round_trip(const rj_inputs *inputs, rj_encoding encoding, rj_reading reading)
{
    rj_inputs back = {.layout = inputs->layout};
    rj_buffer text = {0};
    rj_error error;
    reading.has_frames = true;
    reading.frames = inputs->frames;
    reading.max_bytes = (size_t)reading.max_frames * RJ_MAX_FRAME_BYTES;
    CHECK(rj_inputs_encode(inputs, encoding, &text, &error) == RJ_OK);
    CHECK(rj_inputs_decode(&back, encoding, rj_buffer_text(&text), text.size, &reading, &error) ==
          RJ_OK);
    check_same(inputs, &back);
    rj_inputs_free(&back);
    rj_buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rj_encoding encoding = RJ_RLE;
    CHECK(rj_encoding_find(ENCODING, &encoding));
    if (size-- == 0)
        return 0;
    rj_inputs inputs = {.layout = layouts[*data++ % RJ_COUNT(layouts)]};
    rj_reading reading = {
        .has_frames = encoding == RJ_EVENTS, .frames = 900, .max_frames = 2000, .max_bytes = 16384};

    /* Base64 has its own target; here it would only hide the data from the fuzzer. */
    rj_buffer text = {0};
    if (encoding >= RJ_BYTES) {
        rj_base64_write(data, size, false, &text);
        data = (const uint8_t *)text.data;
        size = text.size;
    }
    rj_error error;
    if (rj_inputs_decode(&inputs, encoding, (const char *)data, size, &reading, &error) == RJ_OK) {
        CHECK(inputs.frames <= reading.max_frames);
        check_canonical(&inputs);
        check_round_trip(&inputs, encoding, reading);
    }
    rj_inputs_free(&inputs);
    rj_buffer_free(&text);
    return 0;
}
