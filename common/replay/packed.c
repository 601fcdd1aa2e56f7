/* `packed`: a byte that names the method, and then its data. */
#include "common/replay/codec.h"

enum {
    METHOD_DEFLATE = 0
};

rj_status rj_packed_read(rj_sink *sink, const char *data, size_t size)
{
    if (size == 0 || data[0] != METHOD_DEFLATE)
        return rj_fail(sink->error, RJ_INVALID_REPLAY, "byte 1 does not name a method of packing");
    return rj_deflate_read_raw(sink, data + 1, size - 1);
}

rj_status rj_packed_write(const rj_inputs *inputs, rj_buffer *out, rj_error *error)
{
    rj_buffer_add_byte(out, METHOD_DEFLATE);
    return rj_deflate_write_raw(inputs, out, error);
}
