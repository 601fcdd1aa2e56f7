/* The store's promises to those who write statements. */
#include "server/base/clock.h"
#include "server/store/state.h"
#include "tests/unit/scratch_store.h"

#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    THREADS = 16,
    WRITES = 30
};

static int open_store(void **state)
{
    (void)state;
    return open_store_with("CREATE TABLE notes (number {key}, words TEXT, bytes BYTEA)");
}

static void add_note(rj_db *db, int64_t number, const char *words, const void *bytes, size_t size)
{
    rj_db_run(db, "INSERT INTO notes VALUES (?1, ?2, ?3)",
              RJ_ARGS(RJ_INT(number), RJ_TEXT(words), RJ_BLOB(bytes, size)));
}

static rj_status round_trip(rj_db *db, void *context, rj_error *error)
{
    (void)context;
    size_t size;
    add_note(db, INT64_MIN, "it's ?1 {key} \xe8\x8a\xb1", "\0\xff\\", 3);
    add_note(db, -123400005678, "", "", 0);
    add_note(db, INT64_MAX, NULL, NULL, 0);

    rj_rows *rows = rj_db_stream(db, "SELECT number, words, bytes FROM notes ORDER BY 1", NULL);
    assert_true(rj_rows_next(rows));
    assert_true(rj_rows_int(rows, 0) == INT64_MIN);
    assert_string_equal(rj_rows_text(rows, 1), "it's ?1 {key} \xe8\x8a\xb1");
    assert_memory_equal(rj_rows_blob(rows, 2, &size), "\0\xff\\", 3);
    assert_int_equal(size, 3);
    rj_rows_close(rows); /* with rows unread */

    assert_int_equal(rj_db_number(db, "SELECT count(words) + count(bytes) FROM notes", NULL, 0), 4);
    assert_true(rj_db_number(db, "SELECT sum(number) FROM notes WHERE words = ''", NULL, 0) ==
                -123400005678);
    assert_int_equal(rj_db_number(db, "SELECT max(number) FROM notes WHERE words = '?'", NULL, 7),
                     7);
    assert_int_equal(rj_db_number(db, "SELECT length('?1 {key}')", NULL, 0), 8);
    assert_int_equal(rj_db_run(db, "UPDATE notes SET words = ?2 WHERE number < 0",
                               RJ_ARGS(RJ_INT(0), RJ_TEXT("not UTF-8: \xff"))),
                     2);
    return rj_fail(error, RJ_CONFLICT, "undo it");
}

static void values_come_back_as_they_went(void **state)
{
    (void)state;
    rj_error error;
    assert_int_equal(rj_store_write(store, round_trip, NULL, &error), RJ_CONFLICT);
    assert_string_equal(error.detail, "undo it");
}

static void a_read_cannot_write(void **state)
{
    (void)state;
    rj_error error;
    assert_int_not_equal(rj_store_read(store, run_sql, "DELETE FROM notes", &error), RJ_OK);
    assert_int_equal(rj_store_read(store, run_sql, "SELECT 1", &error), RJ_OK);
}

/* Every write but the first of a commit runs behind a savepoint, which copies the pages changed. */
static rj_status change_megabytes(rj_db *db, void *restored, rj_error *error)
{
    static char bytes[2000];
    (void)error;
    for (int64_t number = 0; number < 1000; number++)
        add_note(db, number, "a", bytes, sizeof bytes);
    rj_db_control(db, "SAVEPOINT large");
    rj_db_run(db, "UPDATE notes SET words = 'b'", NULL);
    rj_db_control(db, "ROLLBACK TO large");
    *(int64_t *)restored = rj_db_run(db, "DELETE FROM notes WHERE words = 'a'", NULL);
    return RJ_OK;
}

static void a_savepoint_may_cover_megabytes(void **state)
{
    (void)state;
    rj_error error;
    int64_t restored = 0;
    assert_int_equal(rj_store_write(store, change_megabytes, &restored, &error), RJ_OK);
    assert_int_equal(restored, 1000);
}

/* Some writes refuse themselves, and a few break a constraint, which is logged. */
static rj_status fate_of(int64_t number)
{
    return number % 97 == 5 ? RJ_INTERNAL : number % 3 == 1 ? RJ_CONFLICT : RJ_OK;
}

static rj_status add_or_fail(rj_db *db, void *context, rj_error *error)
{
    int64_t number = *(int64_t *)context;
    add_note(db, number, "", NULL, 0);
    if (fate_of(number) == RJ_INTERNAL)
        add_note(db, number, "", NULL, 0);
    return fate_of(number) == RJ_CONFLICT ? rj_fail(error, RJ_CONFLICT, "no") : RJ_OK;
}

static _Atomic bool followed[THREADS * WRITES];

static rj_status follow(rj_db *db, void *context, rj_error *error)
{
    (void)context, (void)error;
    rj_rows *rows = rj_db_query(db, "SELECT number FROM notes", NULL);
    while (rj_rows_next(rows))
        followed[rj_rows_int(rows, 0)] = true;
    rj_rows_close(rows);
    return RJ_OK;
}

typedef struct {
    pthread_t thread;
    int64_t first, surprises;
} writer;

typedef struct {
    int64_t number; /* first, for add_or_fail */
    rj_status status;
    sem_t done;
} started_write;

static void note_done(void *context, rj_status status)
{
    started_write *started = context;
    started->status = status;
    sem_post(&started->done);
}

/* Both ways of writing, so that each leads the other. */
static rj_status write_either_way(int64_t number)
{
    rj_error error;
    started_write started = {.number = number};
    rj_write write = {.work = add_or_fail, .context = &started, .error = &error, .done = note_done};
    if (number % 2 == 0)
        return rj_store_write(store, add_or_fail, &number, &error);
    sem_init(&started.done, 0, 0);
    rj_store_start_write(store, &write);
    sem_wait(&started.done);
    sem_destroy(&started.done);
    return started.status;
}

static void *write_many(void *context)
{
    writer *self = context;
    for (int64_t number = self->first; number < self->first + WRITES; number++) {
        self->surprises += write_either_way(number) != fate_of(number);
        self->surprises += followed[number] != (fate_of(number) == RJ_OK);
    }
    return NULL;
}

static void writes_that_share_a_commit_fail_alone(void **state)
{
    (void)state;
    rj_error error;
    writer writers[THREADS] = {0};
    assert_int_equal(rj_store_follow(store, follow, NULL, &error), RJ_OK);
    for (int i = 0; i < THREADS; i++) {
        writers[i].first = i * WRITES;
        assert_int_equal(pthread_create(&writers[i].thread, NULL, write_many, &writers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(writers[i].thread, NULL);
    assert_int_equal(rj_store_follow(store, follow, NULL, &error), RJ_OK);
    for (int i = 0; i < THREADS * WRITES; i++) {
        assert_int_equal(writers[i / WRITES].surprises, 0);
        assert_int_equal(followed[i], fate_of(i) == RJ_OK);
    }
    assert_int_equal(rj_store_ready(store, &error), RJ_OK);
}

typedef struct {
    pthread_t thread;
    bool had_time;
} second_write;

static rj_status ask_for_time(rj_db *db, void *had_time, rj_error *error)
{
    (void)error;
    *(bool *)had_time = rj_db_time_left(db);
    return RJ_OK;
}

static void *write_second(void *had_time)
{
    rj_error error;
    rj_store_write(store, ask_for_time, had_time, &error);
    return NULL;
}

static rj_status use_all_time(rj_db *db, void *context, rj_error *error)
{
    second_write *second = context;
    if (pthread_create(&second->thread, NULL, write_second, &second->had_time) != 0)
        return rj_fail_memory(error);
    for (bool waits = false; !waits || rj_db_time_left(db); usleep(1000)) {
        pthread_mutex_lock(&store->write_lock);
        waits = store->first != NULL;
        pthread_mutex_unlock(&store->write_lock);
    }
    return RJ_OK;
}

static void large_changes_share_the_time_of_one_commit(void **state)
{
    (void)state;
    rj_error error;
    second_write second = {.had_time = true};
    assert_int_equal(rj_store_write(store, use_all_time, &second, &error), RJ_OK);
    pthread_join(second.thread, NULL);
    assert_false(second.had_time);
}

static rj_status do_nothing(rj_db *db, void *context, rj_error *error)
{
    (void)db, (void)context, (void)error;
    return RJ_OK;
}

static void *start_write(void *write)
{
    rj_store_start_write(store, write);
    return NULL;
}

/* Gives how many commits they took. The first write leads on a thread of its own. */
static int64_t commits_for(const int64_t *dues, size_t count)
{
    static rj_write writes[RJ_MAX_BATCH];
    const int64_t before = store->history.commits;
    rj_error error;
    started_write started;
    pthread_t leader;
    sem_init(&started.done, 0, 0);
    for (size_t i = 0; i < count; i++)
        writes[i] = (rj_write){.work = do_nothing,
                               .context = &started,
                               .error = &error,
                               .done = note_done,
                               .due = dues[i]};
    assert_int_equal(pthread_create(&leader, NULL, start_write, writes), 0);
    for (bool leads = count == 1; !leads; usleep(1000)) {
        pthread_mutex_lock(&store->write_lock);
        leads = store->leading;
        pthread_mutex_unlock(&store->write_lock);
    }
    for (size_t i = 1; i < count; i++)
        rj_store_start_write(store, &writes[i]);
    pthread_join(leader, NULL);
    for (size_t i = 0; i < count; i++)
        sem_wait(&started.done);
    sem_destroy(&started.done);
    return store->history.commits - before;
}

static void writes_wait_until_one_is_due_or_they_fill_a_batch(void **state)
{
    (void)state;
    const int64_t soon = rj_clock_ticks() + 20, never = soon + RJ_DAY;
    assert_int_equal(commits_for(&soon, 1), 1);
    assert_true(rj_clock_ticks() >= soon);
    assert_int_equal(commits_for((int64_t[]){never, never, 0}, 3), 1);
    int64_t dues[RJ_MAX_BATCH];
    for (size_t i = 0; i < RJ_MAX_BATCH; i++)
        dues[i] = never;
    assert_int_equal(commits_for(dues, RJ_MAX_BATCH), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_come_back_as_they_went),
        cmocka_unit_test(a_read_cannot_write),
        cmocka_unit_test(a_savepoint_may_cover_megabytes),
        cmocka_unit_test(writes_that_share_a_commit_fail_alone),
        cmocka_unit_test(large_changes_share_the_time_of_one_commit),
        cmocka_unit_test(writes_wait_until_one_is_due_or_they_fill_a_batch),
    };
    return cmocka_run_group_tests(tests, open_store, close_store);
}
