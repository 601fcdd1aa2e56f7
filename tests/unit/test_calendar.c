#include "server/base/clock.h"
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(periods_turn_on_the_millisecond),
        cmocka_unit_test(periods_tile_time_and_are_found_by_name),
        cmocka_unit_test(only_a_periods_own_name_finds_it),
        cmocka_unit_test(a_seed_is_good_from_its_start_until_grace_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
