#include "server/boards/cards.h"

#include "server/base/clock.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static const rj_secret secret = {{1}};

static void assert_written(rj_cards *cards, const rj_best *best, const char *card,
                           const char *expected)
{
    rj_buffer out = {0};
    const rj_buffer *packed = rj_cards_pack(cards, best, card);
    assert_non_null(packed);
    rj_cards_write(cards, &secret, 7, best, (const uint8_t *)packed->data, &out);
    assert_string_equal(rj_buffer_text(&out), expected);
    rj_buffer_free(&out);
}

/* There are more versions than chains, and each comes twice. */
static void any_numbers_and_names_survive_packing(void **state)
{
    static const int64_t numbers[] = {0, 9, 10, -1, 64, 1000, 1893456000250, INT64_MAX, INT64_MIN};
    rj_cards cards = {0};
    char stats[128], card[512], expected[1024];
    (void)state;
    for (size_t i = 0; i < 400; i++) {
        int64_t a = numbers[i % RJ_COUNT(numbers)], b = numbers[i / 9 % RJ_COUNT(numbers)];
        int64_t time = a == INT64_MIN ? -1 : a;
        rj_best best = {.player = 5, .run = INT64_C(1) << 60, .value = b};
        snprintf(stats, sizeof stats, "{\"a1\":%" PRId64 ",\"b\":%" PRId64 "}", a, b);
        snprintf(card, sizeof card, "%" PRId64 "\n60\n%" PRId64 "\n\"é\":1\\\nwon\n%zu\n%zu\n%s", a,
                 time, i % 2, i % 200, stats);
        snprintf(expected, sizeof expected,
                 "{\"rank\":7,\"value\":%" PRId64 ",\"score\":%" PRId64 ",\"frames\":60,"
                 "\"outcome\":\"won\",\"run\":\"%s\",\"player\":{\"id\":\"%s\","
                 "\"name\":\"\\\"é\\\":1\\\\\",\"guest\":%s},\"version\":\"%zu\",\"stats\":%s,"
                 "\"submitted_at\":\"%s\"}",
                 b, a, rj_id_write(&secret, RJ_ID_RUN, best.run).text,
                 rj_id_write(&secret, RJ_ID_PLAYER, best.player).text, i % 2 ? "true" : "false",
                 i % 200, stats, rj_time_format(time).text);
        assert_written(&cards, &best, card, expected);
    }
    rj_cards_free(&cards);
}

static void an_empty_card_is_still_json(void **state)
{
    rj_cards cards = {0};
    char expected[512];
    (void)state;
    snprintf(expected, sizeof expected,
             "{\"rank\":7,\"value\":0,\"score\":0,\"frames\":0,\"outcome\":\"\",\"run\":\"%s\","
             "\"player\":{\"id\":\"%s\",\"name\":\"\",\"guest\":false},\"version\":\"\","
             "\"stats\":{},\"submitted_at\":\"1970-01-01T00:00:00Z\"}",
             rj_id_write(&secret, RJ_ID_RUN, 0).text, rj_id_write(&secret, RJ_ID_PLAYER, 0).text);
    assert_written(&cards, &(rj_best){0}, "", expected);
    rj_cards_free(&cards);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_numbers_and_names_survive_packing),
                                       cmocka_unit_test(an_empty_card_is_still_json)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
