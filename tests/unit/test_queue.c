/* The order in which jobs play, on a clock that the test turns. */
#include "server/verify/queue.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum {
    MS = 1000,
    JOBS = 512,
};

static const rj_game chess = {.spec.id = "chess"}, golf = {.spec.id = "golf"};
static rj_queue queue;
static rj_job jobs[JOBS];
static size_t job_count;
static int64_t now;

static void open_queue(unsigned workers, unsigned size)
{
    rj_queue_free(&queue);
    queue = (rj_queue){.options = {.workers = workers, .queue_size = size, .share_limits = true}};
    job_count = 0;
}

static rj_status offer(const rj_game *game, rj_address address, rj_urgency urgency)
{
    rj_error error;
    assert_true(job_count < JOBS);
    jobs[job_count] = (rj_job){.game = game, .address = address, .urgency = urgency};
    return rj_queue_add(&queue, &jobs[job_count++], ++now, &error);
}

static rj_job *add(const rj_game *game, rj_address address, rj_urgency urgency)
{
    assert_int_equal(offer(game, address, urgency), RJ_OK);
    return &jobs[job_count - 1];
}

static rj_job *play(int64_t cost)
{
    rj_job *job = rj_queue_take(&queue, now);
    assert_non_null(job);
    rj_queue_remove(&queue, job, now += cost);
    return job;
}

/* Both send their next run as soon as one ends, and the first one's cost 100 times the second's. */
static void assert_time_is_shared(const rj_game *second_game, rj_address second_address)
{
    int64_t used[2] = {0};
    rj_error error;
    open_queue(1, 64);
    rj_job *costly = add(&chess, 1, RJ_JOB_UPLOAD);
    add(second_game, second_address, RJ_JOB_UPLOAD);
    for (int turn = 0; turn < 5000; turn++) {
        rj_job *job = rj_queue_take(&queue, now);
        int64_t cost = job == costly ? 100 * MS : MS;
        used[job == costly] += cost;
        rj_queue_remove(&queue, job, now += cost);
        assert_int_equal(rj_queue_add(&queue, job, now, &error), RJ_OK);
    }
    assert_in_range(used[1], used[0] - 100 * MS, used[0] + 100 * MS);
}

static void time_is_shared_and_not_turns(void **state)
{
    (void)state;
    assert_time_is_shared(&chess, 2);
    assert_time_is_shared(&golf, 1);
}

static void many_addresses_do_not_outvote_a_game(void **state)
{
    (void)state;
    open_queue(1, 256);
    for (rj_address address = 1; address <= 100; address++)
        add(&chess, address, RJ_JOB_UPLOAD);
    for (int i = 0; i < 10; i++)
        add(&golf, 1, RJ_JOB_UPLOAD);
    int golfs = 0;
    for (int i = 0; i < 20; i++)
        golfs += play(MS)->game == &golf;
    assert_int_equal(golfs, 10);
}

static void idleness_is_not_saved_up(void **state)
{
    (void)state;
    open_queue(1, 256);
    add(&chess, 2, RJ_JOB_UPLOAD);
    play(MS);
    for (int i = 0; i < 60; i++)
        add(&chess, 1, RJ_JOB_UPLOAD);
    for (int i = 0; i < 50; i++)
        play(MS);
    for (int i = 0; i < 10; i++)
        add(&chess, 2, RJ_JOB_UPLOAD);
    int firsts = 0;
    for (int i = 0; i < 10; i++)
        firsts += play(MS)->address == 1;
    assert_in_range(firsts, 4, 6);
}

static void one_address_keeps_its_order_through_removals(void **state)
{
    (void)state;
    open_queue(1, 64);
    for (int i = 0; i < 5; i++)
        add(&chess, 1, RJ_JOB_UPLOAD);
    for (int i = 0; i < 5; i += 2)
        rj_queue_remove(&queue, &jobs[i], now);
    rj_job *last = add(&chess, 1, RJ_JOB_UPLOAD);
    assert_ptr_equal(play(MS), &jobs[1]);
    assert_ptr_equal(play(MS), &jobs[3]);
    assert_ptr_equal(play(MS), last);
    assert_null(rj_queue_any(&queue));
}

static void background_jobs_yield_but_do_not_starve(void **state)
{
    (void)state;
    open_queue(1, 64);
    rj_job *clip = add(&chess, 1, RJ_JOB_BACKGROUND);
    for (int i = 0; i < 10; i++)
        add(&chess, 1, RJ_JOB_UPLOAD);
    for (int i = 0; i < 5; i++)
        assert_ptr_not_equal(play(1000 * MS), clip);
    assert_ptr_equal(play(MS), clip);
}

static void background_jobs_leave_a_worker_free(void **state)
{
    (void)state;
    open_queue(2, 64);
    rj_job *clip = add(&chess, 1, RJ_JOB_BACKGROUND);
    add(&chess, 1, RJ_JOB_BACKGROUND);
    assert_ptr_equal(rj_queue_take(&queue, now), clip);
    assert_null(rj_queue_take(&queue, now));
    rj_job *upload = add(&chess, 1, RJ_JOB_UPLOAD);
    assert_ptr_equal(rj_queue_take(&queue, now), upload);
}

static void a_spare_is_for_another_game_once_all_are_held(void **state)
{
    (void)state;
    open_queue(2, 64);
    for (int i = 0; i < 3; i++)
        add(&chess, 1, RJ_JOB_UPLOAD);
    assert_non_null(rj_queue_take(&queue, now));
    assert_non_null(rj_queue_take(&queue, now));
    assert_false(rj_queue_may_take(&queue));
    rj_job *other = add(&golf, 1, RJ_JOB_UPLOAD);
    add(&golf, 1, RJ_JOB_UPLOAD);
    assert_null(rj_queue_take(&queue, now += 400 * MS));
    assert_ptr_equal(rj_queue_take(&queue, now += 100 * MS), other);
    assert_null(rj_queue_take(&queue, now += 9000 * MS));
}

static void room_runs_out_at_the_limits(void **state)
{
    (void)state;
    open_queue(1, 32);
    for (int i = 0; i < 8; i++)
        add(i % 2 ? &chess : &golf, 1, RJ_JOB_UPLOAD);
    assert_int_equal(offer(&chess, 1, RJ_JOB_UPLOAD), RJ_RATE_LIMITED);

    open_queue(1, 32);
    for (rj_address address = 1; address <= 32; address++)
        add(&chess, address, RJ_JOB_UPLOAD);
    assert_int_equal(offer(&chess, 99, RJ_JOB_UPLOAD), RJ_OVERLOADED);
    add(&chess, 99, RJ_JOB_STORED);
    add(&chess, 99, RJ_JOB_BACKGROUND);
    add(&golf, 99, RJ_JOB_UPLOAD);
    add(&golf, 99, RJ_JOB_UPLOAD);
    assert_int_equal(offer(&golf, 99, RJ_JOB_UPLOAD), RJ_OVERLOADED);
}

static void only_so_many_addresses_are_remembered(void **state)
{
    (void)state;
    open_queue(1, 64);
    for (rj_address address = 1; address <= 300; address++) {
        add(&chess, address, RJ_JOB_UPLOAD);
        play(MS);
    }
    size_t accounts = 0;
    for (const rj_account *one = queue.urgent.members->members; one; one = one->next)
        accounts++;
    assert_int_equal(accounts, RJ_MAX_IDLE_ACCOUNTS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_is_shared_and_not_turns),
        cmocka_unit_test(many_addresses_do_not_outvote_a_game),
        cmocka_unit_test(idleness_is_not_saved_up),
        cmocka_unit_test(one_address_keeps_its_order_through_removals),
        cmocka_unit_test(background_jobs_yield_but_do_not_starve),
        cmocka_unit_test(background_jobs_leave_a_worker_free),
        cmocka_unit_test(a_spare_is_for_another_game_once_all_are_held),
        cmocka_unit_test(room_runs_out_at_the_limits),
        cmocka_unit_test(only_so_many_addresses_are_remembered),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rj_queue_free(&queue);
    return failures;
}
