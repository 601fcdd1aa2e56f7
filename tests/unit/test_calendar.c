#include "server/base/clock.h"
#include "server/base/zones.h"
#include "server/boards/board.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define LEAP_DAY (INT64_C(1709164800) * RJ_SECOND) /* Thursday 29 February 2024 */

static const rj_secret secret = {{1, 2, 3}};

static void assert_period(const rj_board *board, int64_t time, const char *name, const char *end)
{
    int64_t period = rj_period_at(board, time);
    assert_string_equal(rj_period_name(board, period).text, name);
    assert_string_equal(rj_time_format(rj_period_end(board, period)).text, end);
}

static void periods_turn_on_the_millisecond(void **state)
{
    rj_board board = {.reset = RJ_RESET_DAILY};
    (void)state;
    assert_period(&board, LEAP_DAY - 1, "2024-02-28", "2024-02-29T00:00:00Z");
    assert_period(&board, LEAP_DAY, "2024-02-29", "2024-03-01T00:00:00Z");
    board.reset = RJ_RESET_WEEKLY;
    assert_period(&board, LEAP_DAY + 4 * RJ_DAY - 1, "2024-02-26", "2024-03-04T00:00:00Z");
    assert_period(&board, LEAP_DAY + 4 * RJ_DAY, "2024-03-04", "2024-03-11T00:00:00Z");
    board.reset = RJ_RESET_MONTHLY;
    assert_period(&board, LEAP_DAY + RJ_DAY - 1, "2024-02", "2024-03-01T00:00:00Z");
    assert_period(&board, LEAP_DAY - 60 * RJ_DAY, "2023-12", "2024-01-01T00:00:00Z");
    board = (rj_board){.reset = RJ_RESET_CUSTOM, .every = 90 * RJ_SECOND, .from = LEAP_DAY};
    assert_period(&board, LEAP_DAY - 1, "2024-02-28-235830", "2024-02-29T00:00:00Z");
    assert_period(&board, LEAP_DAY, "2024-02-29-000000", "2024-02-29T00:01:30Z");
}

static void periods_tile_time_and_are_found_by_name(void **state)
{
    (void)state;
    for (unsigned reset = RJ_RESET_DAILY; reset <= RJ_RESET_CUSTOM; reset++) {
        rj_board board = {.reset = reset, .every = 100003 * RJ_SECOND, .from = LEAP_DAY};
        int64_t period = rj_period_at(&board, LEAP_DAY - 400 * RJ_DAY), found;
        for (int i = 0; i < 1000; i++) {
            int64_t end = rj_period_end(&board, period);
            assert_int_equal(rj_period_at(&board, end - 1), period);
            assert_int_equal(rj_period_at(&board, end), end);
            assert_true(rj_period_find(&board, rj_period_name(&board, period).text, &found));
            assert_int_equal(found, period);
            period = end;
        }
    }
}

static void only_a_periods_own_name_finds_it(void **state)
{
    static const char *const names[] = {"",           "all",         "2024-02-27", "2024-2-26",
                                        "2024-02-30", "2024-02-26x", " 2024-02-26"};
    rj_board board = {.reset = RJ_RESET_WEEKLY};
    int64_t period;
    (void)state;
    for (size_t i = 0; i < RJ_COUNT(names); i++)
        assert_false(rj_period_find(&board, names[i], &period));
}

static void a_seed_is_good_from_its_start_until_grace_ends(void **state)
{
    rj_board board = {.number = 7, .reset = RJ_RESET_DAILY, .grace = 2 * 86400};
    uint64_t seed = rj_period_seed(&secret, &board, LEAP_DAY);
    int64_t period = 0;
    (void)state;
    assert_false(rj_period_of_seed(&secret, &board, seed, LEAP_DAY - 1, &period));
    assert_true(rj_period_of_seed(&secret, &board, seed, LEAP_DAY, &period));
    assert_true(rj_period_of_seed(&secret, &board, seed, LEAP_DAY + 3 * RJ_DAY - 1, &period));
    assert_int_equal(period, LEAP_DAY);
    assert_false(rj_period_of_seed(&secret, &board, seed, LEAP_DAY + 3 * RJ_DAY, &period));

    board.reset = RJ_RESET_NEVER;
    seed = rj_period_seed(&secret, &board, 0);
    assert_true(rj_period_of_seed(&secret, &board, seed, LEAP_DAY, &period));
    assert_false(rj_period_of_seed(&secret, &board, seed + 1, LEAP_DAY, &period));
}

static rj_board zoned(unsigned reset, const char *zone)
{
    rj_board board = {.reset = reset};
    rj_text_copy(board.zone, sizeof board.zone, zone);
    assert_int_equal(rj_zone_open(board.zone, &(rj_error){0}), RJ_OK);
    return board;
}

static void assert_periods_tile(const rj_board *board, int64_t time, int count)
{
    for (int64_t period = rj_period_at(board, time), found; count-- > 0;) {
        int64_t end = rj_period_end(board, period), next = rj_period_at(board, end);
        assert_int_equal(rj_period_at(board, rj_period_start(board, period)), period);
        assert_int_equal(rj_period_at(board, end - 1), period);
        assert_true(next > period);
        assert_int_equal(rj_period_start(board, next), end);
        assert_true(rj_period_find(board, rj_period_name(board, period).text, &found));
        assert_int_equal(found, period);
        period = next;
    }
}

/* Santiago skips a midnight, Havana has one twice, and Lord Howe moves by half an hour. */
static const char *const zones[] = {"UTC",
                                    "America/Santiago",
                                    "America/Havana",
                                    "Australia/Lord_Howe",
                                    "Pacific/Kiritimati",
                                    "Pacific/Pago_Pago"};

static void local_periods_leave_no_gap(void **state)
{
    (void)state;
    for (size_t i = 0; i < RJ_COUNT(zones); i++)
        for (unsigned reset = RJ_RESET_DAILY; reset <= RJ_RESET_MONTHLY; reset++) {
            rj_board board = zoned(reset, zones[i]);
            assert_periods_tile(&board, LEAP_DAY, 400);
        }
    rj_board berlin = zoned(RJ_RESET_MONTHLY, "Europe/Berlin");
    assert_period(&berlin, LEAP_DAY + RJ_DAY - 1, "2024-03", "2024-03-31T22:00:00Z");
}

static void a_new_zone_keeps_the_period_under_way(void **state)
{
    (void)state;
    for (size_t pair = 0; pair < RJ_COUNT(zones) * RJ_COUNT(zones); pair++)
        for (int64_t now = LEAP_DAY; now < LEAP_DAY + RJ_DAY; now += RJ_DAY / 24) {
            size_t from = pair / RJ_COUNT(zones);
            rj_board before = zoned(RJ_RESET_DAILY, zones[from]);
            rj_board after = zoned(RJ_RESET_DAILY, zones[pair % RJ_COUNT(zones)]);
            if (from == RJ_COUNT(zones) - 1)
                before =
                    (rj_board){.reset = RJ_RESET_CUSTOM, .every = RJ_DAY, .from = RJ_DAY * 5 / 8};
            rj_periods_carry_on(&before, &after, now);
            for (int64_t time = now; time > now - 3 * RJ_DAY; time -= RJ_DAY / 5)
                assert_int_equal(rj_period_at(&after, time), rj_period_at(&before, time));
            int64_t end = rj_period_end(&after, rj_period_at(&after, now));
            assert_int_equal(rj_zone_wall_time(after.zone, end) % RJ_DAY, 0);
            assert_periods_tile(&after, now - 3 * RJ_DAY, 7);
        }
}

static void earlier_periods_keep_their_times_through_many_zones(void **state)
{
    (void)state;
    for (int64_t gap = RJ_DAY / 3; gap < 4 * RJ_DAY; gap += RJ_DAY * 5 / 12) {
        rj_board before = {.reset = RJ_RESET_CUSTOM, .every = RJ_DAY, .from = RJ_DAY * 5 / 8};
        for (size_t change = 0; change < RJ_MAX_ZONE_CHANGES + 3; change++) {
            int64_t now = LEAP_DAY + (int64_t)change * gap;
            rj_board after = zoned(RJ_RESET_DAILY, zones[change % RJ_COUNT(zones)]);
            rj_periods_carry_on(&before, &after, now);
            for (int64_t time = LEAP_DAY - RJ_DAY; change < RJ_MAX_ZONE_CHANGES && time <= now;
                 time += RJ_DAY / 3) {
                int64_t period = rj_period_at(&before, time);
                assert_int_equal(rj_period_at(&after, time), period);
                assert_int_equal(rj_period_start(&after, period), rj_period_start(&before, period));
            }
            assert_periods_tile(&after, LEAP_DAY - 2 * RJ_DAY, 50);
            before = after;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(local_periods_leave_no_gap),
        cmocka_unit_test(a_new_zone_keeps_the_period_under_way),
        cmocka_unit_test(earlier_periods_keep_their_times_through_many_zones),
        cmocka_unit_test(periods_turn_on_the_millisecond),
        cmocka_unit_test(periods_tile_time_and_are_found_by_name),
        cmocka_unit_test(only_a_periods_own_name_finds_it),
        cmocka_unit_test(a_seed_is_good_from_its_start_until_grace_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
