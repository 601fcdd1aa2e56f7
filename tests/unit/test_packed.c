#include "tests/unit/replay_support.h"

#include "common/replay/base64.h"
#include "common/replay/codec.h"

#include <jansson.h>

static const rj_layout six_buttons = {.players = 1, .buttons = 6};

static uint32_t number(const json_t *vector, const char *key)
{
    return (uint32_t)json_integer_value(json_object_get(vector, key));
}

static rj_inputs read_vector(const json_t *vector, rj_encoding encoding)
{
    const json_t *axes = json_object_get(vector, "axes");
    rj_inputs inputs = {.layout = {.players = number(vector, "players"),
                                   .buttons = number(vector, "buttons"),
                                   .axes = (uint32_t)json_array_size(axes)}};
    for (uint32_t i = 0; i < inputs.layout.axes; i++)
        json_unpack(json_array_get(axes, i), "[ii]", &inputs.layout.axis[i].min,
                    &inputs.layout.axis[i].max);
    const char *text = json_string_value(json_object_get(vector, rj_encoding_name(encoding)));
    rj_error error;
    assert_int_equal(rj_inputs_decode(&inputs, encoding, text, strlen(text), &any_size, &error),
                     RJ_OK);
    return inputs;
}

static void golden_vectors_are_read_and_written(void **state)
{
    (void)state;
    json_t *file = json_load_file("tests/vectors/packed.json", 0, NULL);
    const json_t *vectors = json_object_get(file, "vectors");
    assert_true(json_array_size(vectors) >= 12);
    for (size_t i = 0; i < json_array_size(vectors); i++) {
        const json_t *vector = json_array_get(vectors, i);
        rj_inputs plain = read_vector(vector, RJ_RLE), packed = read_vector(vector, RJ_PACKED);
        assert_int_equal(plain.frames, number(vector, "frames"));
        assert_same_inputs(&plain, &packed);

        rj_buffer data = {0}, text = {0};
        rj_error error;
        assert_int_equal(rj_packed_write_modelled(&plain, &data, &error), RJ_OK);
        rj_base64_write(data.data, data.size, true, &text);
        if (number(vector, "method") == 1)
            assert_string_equal(text.data, json_string_value(json_object_get(vector, "packed")));
        rj_buffer_free(&data);
        rj_buffer_free(&text);
        rj_inputs_free(&plain);
        rj_inputs_free(&packed);
    }
    json_decref(file);
}

static rj_status read_data(const rj_buffer *data, size_t size, rj_inputs *inputs, rj_error *error)
{
    rj_sink sink;
    rj_sink_open(&sink, inputs, &any_size, error);
    return rj_packed_read(&sink, data->data, size);
}

static void the_model_gives_back_any_inputs(void **state)
{
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 300; round++) {
        rj_layout layout = random_layout(&seed);
        rj_inputs inputs = random_inputs(&seed, layout, below(&seed, 200)),
                  back = {.layout = layout};
        rj_buffer data = {0};
        rj_error error;
        assert_int_equal(rj_packed_write_modelled(&inputs, &data, &error), RJ_OK);
        assert_int_equal(read_data(&data, data.size, &back, &error), RJ_OK);
        assert_same_inputs(&inputs, &back);
        rj_buffer_free(&data);
        rj_inputs_free(&inputs);
        rj_inputs_free(&back);
    }
}

static void it_is_never_longer_than_deflate(void **state)
{
    (void)state;
    for (uint64_t round = 0, seed = 2; round < 40; round++) {
        rj_inputs loop = random_inputs(&seed, six_buttons, 1 + below(&seed, 60));
        rj_inputs inputs = {.layout = six_buttons};
        rj_error error;
        for (uint32_t i = 0, event = 0; i < loop.count * round * 3; i++, event++) {
            event = event == loop.count ? 0 : event;
            rj_inputs_append(&inputs, rj_inputs_row(&loop, event),
                             rj_inputs_end(&loop, event) - loop.at[event], &error);
        }
        rj_buffer packed = {0}, deflated = {0};
        assert_int_equal(rj_packed_write(&inputs, &packed, &error), RJ_OK);
        assert_int_equal(rj_deflate_write(&inputs, &deflated, &error), RJ_OK);
        assert_true(packed.size <= deflated.size);
        rj_buffer_free(&packed);
        rj_buffer_free(&deflated);
        rj_inputs_free(&inputs);
        rj_inputs_free(&loop);
    }
}

static void assert_refused(const rj_buffer *data, size_t size, rj_status status, const char *words)
{
    rj_inputs inputs = {.layout = six_buttons};
    rj_error error;
    assert_int_equal(read_data(data, size, &inputs, &error), status);
    assert_says(&error, words);
    rj_inputs_free(&inputs);
}

static void a_stream_that_is_cut_or_runs_on_is_refused(void **state)
{
    (void)state;
    rj_inputs inputs = random_inputs(&(uint64_t){3}, six_buttons, 200);
    rj_buffer data = {0};
    rj_error error;
    assert_int_equal(rj_packed_write_modelled(&inputs, &data, &error), RJ_OK);
    assert_refused(&data, data.size / 2, RJ_INVALID_REPLAY, "cut short");
    rj_buffer_add(&data, "\0\0\0\0\1", 5);
    assert_refused(&data, data.size, RJ_INVALID_REPLAY, "more data follows");
    data.data[0] = 2;
    assert_refused(&data, data.size, RJ_INVALID_REPLAY, "method 2");
    rj_buffer_free(&data);
    rj_inputs_free(&inputs);
}

static void a_small_stream_cannot_ask_for_much_work(void **state)
{
    (void)state;
    rj_inputs inputs = {.layout = six_buttons}, back = inputs;
    rj_buffer data = {0};
    rj_error error;
    for (int32_t i = 0; i < 20000; i++)
        rj_inputs_append(&inputs, &(int32_t){63 * (i % 2)}, 1, &error);
    assert_int_equal(rj_packed_write_modelled(&inputs, &data, &error), RJ_OK);
    assert_int_equal(read_data(&data, data.size, &back, &error), RJ_OK);
    assert_refused(&data, data.size - 1, RJ_TOO_LARGE, "decisions");
    rj_buffer_free(&data);
    rj_inputs_free(&inputs);
    rj_inputs_free(&back);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(golden_vectors_are_read_and_written),
        cmocka_unit_test(the_model_gives_back_any_inputs),
        cmocka_unit_test(it_is_never_longer_than_deflate),
        cmocka_unit_test(a_stream_that_is_cut_or_runs_on_is_refused),
        cmocka_unit_test(a_small_stream_cannot_ask_for_much_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
