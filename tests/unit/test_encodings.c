#include "tests/unit/replay_support.h"

#include "common/replay/base64.h"

#include <stdlib.h>
#include <zlib.h>

static const rj_layout stick = {.players = 1, .buttons = 5, .axes = 1, .axis = {{-512, 511}}};

static rj_status decode(rj_encoding encoding, const char *text, int frames, rj_inputs *inputs,
                        rj_error *error)
{
    rj_reading reading = {.has_frames = frames >= 0,
                          .frames = frames >= 0 ? (uint32_t)frames : 0,
                          .max_frames = 100,
                          .max_bytes = 4096};
    *inputs = (rj_inputs){.layout = stick};
    return rj_inputs_decode(inputs, encoding, text, strlen(text), &reading, error);
}

static void each_spelling_gives_its_frames(void **state)
{
    (void)state;
    static const struct {
        rj_encoding encoding;
        int frames;
        const char *text, *rle;
    } cases[] = {
        {RJ_CHARS, -1, "00 1\r\n1\tAV", "2:0 2:1 1:10 1:31"},
        {RJ_CHARS, 0, "", ""},
        {RJ_EVENTS, 9, "3:2;5:2,-7\n8:0", "3:0 2:2 3:2,-7 1:0"},
        {RJ_EVENTS, 4, "1:1 1:0 2:4 2:8", "2:0 2:8"},
        {RJ_EVENTS, 4, "0:1 4:999 70000:3", "4:1"},
        {RJ_EVENTS, 100, "", "100:0"},
        {RJ_RLE, 7, " 3.0:2.00,-0;0:1;;4:2 ", "7:2"},
        {RJ_BYTES, 2, "Af8BHwD+", "1:1,511 1:31,-512"},
        {RJ_BYTES, -1, "Af8B\r\n  HwD-\r\n", "1:1,511 1:31,-512"},
        {RJ_BYTES, -1, "A\nf8B", "1:1,511"},
        {RJ_DEFLATE, -1, "eJxj/M8IAAIFAQI=", "1:1,511"},
        {RJ_DEFLATE, -1, "eJxj_M8IAAIFAQIAAAA", "1:1,511"},
        {RJ_DEFLATE, -1, "Y/zPCAA=", "1:1,511"},
    };
    for (size_t i = 0; i < RJ_COUNT(cases); i++) {
        rj_inputs inputs;
        rj_buffer rle = {0};
        rj_error error;
        if (decode(cases[i].encoding, cases[i].text, cases[i].frames, &inputs, &error) != RJ_OK)
            fail_msg("%s: %s", cases[i].text, error.detail);
        assert_int_equal(rj_inputs_encode(&inputs, RJ_RLE, &rle, &error), RJ_OK);
        assert_string_equal(rj_buffer_text(&rle), cases[i].rle);
        rj_buffer_free(&rle);
        rj_inputs_free(&inputs);
    }
}

static void errors_name_the_cause_and_the_place(void **state)
{
    (void)state;
    static const struct {
        rj_encoding encoding;
        int frames;
        const char *text, *words;
    } cases[] = {
        {RJ_CHARS, -1, "00 1!", "frame 3: character 5: expected one of"},
        {RJ_CHARS, -1, "00W", "frame 2, lane 0 (the buttons of player 1): 32 is out of range"},
        {RJ_CHARS, 4, "000", "`frames` is 4, but `inputs`, read as chars, holds 3"},
        {RJ_EVENTS, -1, "0:1", "`frames` is required"},
        {RJ_EVENTS, 101, "0:1", "max_frames, 100"},
        {RJ_EVENTS, 9, "5:1 3:2", "character 5: frame 3 comes after frame 5"},
        {RJ_EVENTS, 9, "0:1 7:0,512", "character 5: frame 7, lane 1 (an axis of player 1): 512"},
        {RJ_EVENTS, 9, "2:-1", "frame 2, lane 0"},
        {RJ_EVENTS, 9, "2:1,2,3", "frame 2, lane 2: character 7: too many values"},
        {RJ_RLE, -1, "4:1 2:1,0.5", "frame 4, lane 1: character 9: the number is not whole"},
        {RJ_RLE, -1, "4:1 2:4294967297", "frame 4, lane 0: character 7: 4294967297 is out of"},
        {RJ_RLE, -1, "18446744073709551617:1", "character 1: the number is too long"},
        {RJ_RLE, -1, "100:0 1:1", "character 7: there are more frames than"},
        {RJ_RLE, -1, "4294967297:1", "max_frames"},
        {RJ_RLE, -1, "4 1", "character 2: expected ':', not ' '"},
        {RJ_RLE, -1, "4:", "expected a lane's value, but the text ends"},
        {RJ_RLE, -1, "4:1x", "character 4"},
        {RJ_BYTES, -1, "AAAAAA==", "frame 1 has 1 byte(s)"},
        {RJ_BYTES, -1, "AAAAAAAC", "frame 1, lane 1"},
        {RJ_BYTES, -1, "AAAA*", "character 5: expected base64"},
        {RJ_BYTES, -1, "AA==AAAA", "character 5: expected the end"},
        {RJ_BYTES, -1, "AAAAA", "cut short"},
        {RJ_DEFLATE, -1, "eJxj/M8I", "cut short"},
        {RJ_DEFLATE, -1, "eJxj/M8IAAIFAQM=", "incorrect data check"},
        {RJ_DEFLATE, -1, "eJxj/M8IAAIFAQIB", "more data follows"},
    };
    for (size_t i = 0; i < RJ_COUNT(cases); i++) {
        rj_inputs inputs;
        rj_error error;
        assert_int_equal(decode(cases[i].encoding, cases[i].text, cases[i].frames, &inputs, &error),
                         RJ_INVALID_REPLAY);
        assert_says(&error, cases[i].words);
        rj_inputs_free(&inputs);
    }
}

static void no_encoding_changes_a_frame(void **state)
{
    (void)state;
    size_t written[RJ_ENCODING_COUNT] = {0};
    for (uint64_t round = 0, seed = 1; round < 200; round++) {
        rj_layout layout =
            round % 8 ? random_layout(&seed) : (rj_layout){.players = 1, .buttons = 6};
        rj_inputs inputs = random_inputs(&seed, layout, below(&seed, 60));
        rj_reading reading = any_size;
        reading.has_frames = true;
        reading.frames = inputs.frames;
        for (rj_encoding encoding = 0; encoding < RJ_ENCODING_COUNT; encoding++) {
            rj_inputs back = {.layout = layout};
            rj_buffer text = {0};
            rj_error error;
            if (rj_inputs_encode(&inputs, encoding, &text, &error) == RJ_OK) {
                assert_int_equal(rj_inputs_decode(&back, encoding, rj_buffer_text(&text), text.size,
                                                  &reading, &error),
                                 RJ_OK);
                assert_same_inputs(&inputs, &back);
                written[encoding]++;
            }
            rj_buffer_free(&text);
            rj_inputs_free(&back);
        }
        rj_inputs_free(&inputs);
    }
    for (rj_encoding encoding = 0; encoding < RJ_ENCODING_COUNT; encoding++)
        assert_in_range(written[encoding], encoding == RJ_CHARS ? 25 : 200, 200);
}

static rj_status decode_zeros(size_t size, size_t max_bytes)
{
    uint8_t *zeros = calloc(size, 1), squeezed[4096];
    uLongf length = sizeof squeezed;
    assert_int_equal(compress(squeezed, &length, zeros, size), Z_OK);
    free(zeros);

    rj_buffer text = {0};
    rj_base64_write(squeezed, length, false, &text);
    rj_inputs inputs = {.layout = {.players = 1, .buttons = 8}};
    rj_reading reading = {.max_frames = RJ_MAX_FRAMES, .max_bytes = max_bytes};
    rj_error error;
    rj_status status =
        rj_inputs_decode(&inputs, RJ_DEFLATE, text.data, text.size, &reading, &error);
    assert_int_equal(inputs.count, 1);
    rj_inputs_free(&inputs);
    rj_buffer_free(&text);
    return status;
}

static void a_bomb_is_refused_at_the_limit(void **state)
{
    (void)state;
    assert_int_equal(decode_zeros(1000000, 1000000), RJ_OK);
    assert_int_equal(decode_zeros(1000001, 1000000), RJ_TOO_LARGE);
}

static void wide_rows_cannot_multiply_memory(void **state)
{
    (void)state;
    char text[1000];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (char)('0' + i % 2);
    rj_inputs inputs = {.layout = {.players = 8, .buttons = 1, .axes = 8}};
    rj_reading reading = {.max_frames = RJ_MAX_FRAMES, .max_bytes = sizeof text};
    rj_error error;
    assert_int_equal(rj_inputs_decode(&inputs, RJ_CHARS, text, sizeof text, &reading, &error),
                     RJ_TOO_LARGE);
    rj_inputs_free(&inputs);
}

static rj_replay random_replay(uint64_t *seed, uint32_t changes)
{
    rj_replay replay = {.game = "hopper",
                        .version = "1.10",
                        .seed = RJ_MAX_SAFE_INTEGER,
                        .score = -RJ_MAX_SAFE_INTEGER,
                        .start = {.count = 2, .names = {"level", "x"}, .values = {40, -3}},
                        .encoding = RJ_EVENTS,
                        .hashes.every = 50};
    replay.inputs = random_inputs(seed, random_layout(seed), changes);
    for (uint32_t i = 0; i < replay.inputs.frames / replay.hashes.every; i++)
        rj_hashes_add(&replay.hashes, i % 2 ? "9f2c" : "7");
    rj_buffer_add_text(&replay.meta, "{\"a\":1}");
    return replay;
}

static void the_stored_form_keeps_everything_up_to_the_finish(void **state)
{
    (void)state;
    for (uint64_t round = 0, seed = 2; round < 100; round++) {
        rj_replay replay = random_replay(&seed, round == 0 ? 60000 : below(&seed, 200)), back;
        uint32_t finish = round % 2 ? below(&seed, replay.inputs.frames + 1) : UINT32_MAX;
        rj_buffer stored = {0};
        rj_error error;
        assert_int_equal(rj_replay_pack(&replay, finish, &stored, &error), RJ_OK);
        assert_int_equal(rj_replay_unpack(stored.data, stored.size, &back, &error), RJ_OK);

        rj_replay_cut(&replay, finish);
        assert_same_inputs(&replay.inputs, &back.inputs);
        assert_memory_equal(&replay.inputs.layout, &back.inputs.layout, sizeof(rj_layout));
        assert_memory_equal(replay.start.values, back.start.values, sizeof back.start.values);
        assert_string_equal(back.start.names[1], "x");
        assert_string_equal(back.game, "hopper");
        assert_string_equal(back.version, "1.10");
        assert_string_equal(back.meta.data, replay.meta.data);
        assert_true(back.seed == replay.seed && back.score == replay.score);
        assert_int_equal(back.encoding, RJ_EVENTS);
        assert_int_equal(back.hashes.count, back.inputs.frames / 50);
        assert_int_equal(rj_hashes_compare(&replay.hashes, &back.hashes).by, 0);
        rj_replay_free(&back);

        assert_int_equal(rj_replay_unpack(stored.data, stored.size - 1, &back, &error),
                         RJ_INVALID_REPLAY);
        rj_replay_free(&replay);
        rj_buffer_free(&stored);
    }
}

static void versions_sort_naturally(void **state)
{
    (void)state;
    static const char *const rising[] = {
        "0.9", "1", "1.01", "1.1", "1.2", "1.9", "1.10", "1.10a", "2", "10", "99999999999999999999",
        "beta"};
    for (size_t i = 0; i < RJ_COUNT(rising); i++)
        for (size_t j = 0; j < RJ_COUNT(rising); j++) {
            int order = rj_version_compare(rising[i], rising[j]);
            assert_int_equal((order > 0) - (order < 0), (i > j) - (i < j));
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spelling_gives_its_frames),
        cmocka_unit_test(errors_name_the_cause_and_the_place),
        cmocka_unit_test(no_encoding_changes_a_frame),
        cmocka_unit_test(a_bomb_is_refused_at_the_limit),
        cmocka_unit_test(wide_rows_cannot_multiply_memory),
        cmocka_unit_test(the_stored_form_keeps_everything_up_to_the_finish),
        cmocka_unit_test(versions_sort_naturally),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
