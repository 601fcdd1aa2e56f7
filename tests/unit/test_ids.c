#include "server/base/ids.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static const rj_secret secret = {{1, 2, 3, [20] = 4}}, other = {{9}};

static void an_id_gives_its_number_back(void **state)
{
    (void)state;
    for (int64_t number = 1; number < INT64_MAX / 3; number = number * 3 + 1) {
        rj_id id = rj_id_write(&secret, RJ_ID_RUN, number);
        assert_int_equal(rj_id_read(&secret, RJ_ID_RUN, id.text), number);
        assert_int_equal(rj_id_read(&secret, RJ_ID_PLAYER, id.text), 0);
        assert_int_equal(rj_id_read(&other, RJ_ID_RUN, id.text), 0);
    }
}

static void no_edit_of_an_id_is_an_id(void **state)
{
    (void)state;
    rj_id id = rj_id_write(&secret, RJ_ID_TICKET, 12345);
    for (int at = 0; at < RJ_ID_LENGTH; at++) {
        for (int character = 0; character < 256; character++) {
            rj_id edited = id;
            edited.text[at] = (char)character;
            if (edited.text[at] != id.text[at])
                assert_int_equal(rj_id_read(&secret, RJ_ID_TICKET, edited.text), 0);
        }
    }
}

static void numbers_rise_though_the_clock_stands_or_falls(void **state)
{
    (void)state;
    const int64_t now = 1800000000000;
    int64_t last = rj_number_next(now);
    assert_int_equal(rj_number_time(last), now);
    for (int i = 0; i < 2000; i++) {
        int64_t number = rj_number_next(now - i % 2 * 5000);
        assert_true(number > last);
        last = number;
    }
    rj_number_seen(last * 2);
    assert_true(rj_number_next(now) > last * 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_gives_its_number_back),
        cmocka_unit_test(no_edit_of_an_id_is_an_id),
        cmocka_unit_test(numbers_rise_though_the_clock_stands_or_falls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
