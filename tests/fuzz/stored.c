/* The stored form, which `import` and `restore` take from files. */
#include "tests/fuzz/fuzz.h"

#include <zlib.h>

static void read_stored(const void *stored, size_t size)
{
    rj_replay replay, back;
    rj_buffer again = {0};
    rj_error error;
    if (rj_replay_unpack(stored, size, &replay, &error) != RJ_OK)
        return;
    check_canonical(&replay.inputs);
    uint32_t frames = replay.inputs.frames / 2;
    CHECK(rj_replay_pack(&replay, frames, &again, &error) == RJ_OK);
    CHECK(rj_replay_unpack(again.data, again.size, &back, &error) == RJ_OK);
    rj_replay_cut(&replay, frames);
    check_same(&replay.inputs, &back.inputs);
    CHECK(back.hashes.count == replay.hashes.count);
    rj_replay_free(&back);
    rj_replay_free(&replay);
    rj_buffer_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_stored(data, size);

    /* The fuzzer cannot guess zlib's checksum, so the bytes are also tried as the contents. */
    uLongf length = compressBound(size);
    Bytef *stream = malloc(length);
    CHECK(stream && compress2(stream, &length, data, size, Z_NO_COMPRESSION) == Z_OK);
    read_stored(stream, length);
    free(stream);
    return 0;
}
