/* `packed`: a byte that names the method, and then its data. See docs/packed.md. */
#include "common/replay/model.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    METHOD_DEFLATE = 0, /* for inputs that loop, which the model does not see */
    METHOD_MODEL = 1,
    FREE_STEPS = 4096, /* allowed to a stream of any size */
};

static bool open_coder(rj_coder *coder)
{
    coder->high = UINT32_MAX;
    coder->slots = calloc((size_t)1 << RJ_CODER_SLOT_BITS, sizeof *coder->slots);
    return coder->slots != NULL;
}

/* The decisions that `size` bytes after the method may hold. */
static uint32_t allowed_steps(size_t size)
{
    if (size >= (RJ_MAX_PACKED_STEPS - FREE_STEPS) / RJ_MAX_PACKED_STEPS_A_BYTE)
        return RJ_MAX_PACKED_STEPS;
    return FREE_STEPS + (uint32_t)size * RJ_MAX_PACKED_STEPS_A_BYTE;
}

static rj_status check_end(const rj_coder *coder, const rj_sink *sink)
{
    if (rj_coder_starved(coder))
        return rj_fail(sink->error, RJ_INVALID_REPLAY, "the data is cut short after frame %" PRIu32,
                       sink->inputs->frames);
    if (coder->steps > allowed_steps(coder->size))
        return rj_fail(sink->error, RJ_TOO_LARGE,
                       "frame %" PRIu32 ": %zu bytes may hold at most %" PRIu32 " decisions",
                       sink->inputs->frames, coder->size, allowed_steps(coder->size));
    for (size_t at = coder->next - 3; at < coder->size; at++)
        if (coder->in[at] != 0)
            return rj_fail(sink->error, RJ_INVALID_REPLAY,
                           "the run ends at byte %zu, but more data follows; was it packed for "
                           "this game and this many players?",
                           coder->next - 2);
    return RJ_OK;
}

static rj_status read_modelled(rj_sink *sink, const char *data, size_t size)
{
    rj_coder coder = {.in = (const uint8_t *)data, .size = size};
    if (!open_coder(&coder))
        return rj_fail_memory(sink->error);
    for (int i = 0; i < 4; i++)
        coder.code = coder.code << 8 | rj_coder_take(&coder);
    rj_status status = rj_model_read(&coder, sink, allowed_steps(size));
    free(coder.slots);
    /* What is decoded from past the end is noise, and so is any complaint about it. */
    return status == RJ_OK || rj_coder_starved(&coder) ? check_end(&coder, sink) : status;
}

rj_status rj_packed_read(rj_sink *sink, const char *data, size_t size)
{
    if (size == 0)
        return RJ_OK;
    if (data[0] == METHOD_DEFLATE)
        return rj_deflate_read_raw(sink, data + 1, size - 1);
    if (data[0] == METHOD_MODEL)
        return read_modelled(sink, data + 1, size - 1);
    return rj_fail(sink->error, RJ_INVALID_REPLAY,
                   "byte 1 names the method %d, and only 0 and 1 exist", (uint8_t)data[0]);
}

rj_status rj_packed_write_modelled(const rj_inputs *inputs, rj_buffer *out, rj_error *error)
{
    rj_coder coder = {.out = out};
    if (!open_coder(&coder))
        return rj_fail_memory(error);
    rj_buffer_add_byte(out, METHOD_MODEL);
    size_t start = out->size;
    rj_model_write(&coder, inputs, RJ_MAX_PACKED_STEPS);
    free(coder.slots);
    if (coder.steps > RJ_MAX_PACKED_STEPS)
        return rj_fail(error, RJ_INVALID_REQUEST, "the run is too long for packed; use rle");

    rj_buffer_add_byte(out, (int)(coder.low >> 24) + 1);
    while (!out->failed && allowed_steps(out->size - start) < coder.steps)
        rj_buffer_add_byte(out, 0);
    return rj_buffer_status(out, error);
}

rj_status rj_packed_write(const rj_inputs *inputs, rj_buffer *out, rj_error *error)
{
    rj_buffer modelled = {0}, deflated = {0};
    rj_buffer_add_byte(&deflated, METHOD_DEFLATE);
    rj_status deflate = rj_deflate_write_raw(inputs, &deflated, error);
    rj_status status =
        deflate == RJ_OVERLOADED ? deflate : rj_packed_write_modelled(inputs, &modelled, error);

    const rj_buffer *best = status == RJ_OK ? &modelled : NULL;
    if (status != RJ_OVERLOADED && deflate == RJ_OK && (!best || deflated.size < best->size))
        best = &deflated;
    if (best) {
        rj_buffer_add(out, best->data, best->size);
        status = rj_buffer_status(out, error);
    }
    rj_buffer_free(&modelled);
    rj_buffer_free(&deflated);
    return status;
}
