/* Writes that share a commit, with look-ups answered ahead and deferred changes, must see and leave
 * what they would one by one. */
#include "tests/unit/scratch_store.h"

#include <semaphore.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    BATCHES = 40,
    WRITES = 24,
    STEPS = 3,
    OWNERS = 12
};

typedef enum {
    COUNT,
    ADD_LATER,
    ADD_NOW,
    CLEAR,
    REFUSE,
    BREAK_LATER,
    BREAK_NOW
} deed;

typedef struct {
    deed what;
    int64_t owner, number;
    int64_t expected, seen; /* the sum of the owner's numbers, for COUNT */
} step;

typedef struct {
    rj_write write;
    step steps[STEPS];
    size_t step_count;
    rj_status expected, status;
    rj_error error;
} plan;

static sem_t finished;
static int64_t sums[OWNERS]; /* as they must be */

#define ADD "INSERT INTO things (owner, number, words, bytes) VALUES (?1, ?2, ?3, ?4)"

static const char *words_of(int64_t number)
{
    return (const char *[]){"it's ?1 {place} \xe8\x8a\xb1", "", NULL}[number % 3];
}

static int64_t sum_of(rj_db *db, int64_t owner)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(owner));
    rj_rows *rows =
        rj_db_look_up(db, "SELECT number, words, bytes FROM things WHERE owner = ?1", arguments);
    int64_t sum = 0;
    while (rj_rows_next(rows)) {
        int64_t number = rj_rows_int(rows, 0);
        size_t size;
        const void *bytes = rj_rows_blob(rows, 2, &size);
        bool whole = strcmp(rj_rows_text(rows, 1), words_of(number) ? words_of(number) : "") == 0 &&
                     size == sizeof number && memcmp(bytes, &number, size) == 0;
        sum += whole ? number : -1;
    }
    rj_rows_close(rows);
    return sum;
}

static void foresee(rj_db *db, void *context)
{
    const plan *task = context;
    for (size_t i = 0; i < task->step_count; i++)
        sum_of(db, task->steps[i].owner);
    rj_db_run(db, "DELETE FROM things", NULL); /* which must do nothing here */
}

static rj_status carry_out(rj_db *db, void *context, rj_error *error)
{
    plan *task = context;
    for (step *next = task->steps; next < task->steps + task->step_count; next++) {
        int64_t number = next->what >= BREAK_LATER ? -1 : next->number;
        const rj_sql *row = RJ_ARGS(RJ_INT(next->owner), RJ_INT(number),
                                    RJ_TEXT(words_of(next->number)), RJ_BLOB(&number, 8));
        if (next->what == COUNT)
            next->seen = sum_of(db, next->owner);
        else if (next->what == ADD_LATER || next->what == BREAK_LATER)
            rj_db_defer(db, ADD, row);
        else if (next->what == ADD_NOW || next->what == BREAK_NOW)
            rj_db_run(db, ADD, row);
        else if (next->what == CLEAR)
            rj_db_run(db, "DELETE FROM things WHERE owner = ?1", RJ_ARGS(RJ_INT(next->owner)));
        else
            return rj_fail(error, RJ_CONFLICT, "no");
    }
    return RJ_OK;
}

static void note_status(void *context, rj_status status)
{
    ((plan *)context)->status = status;
    sem_post(&finished);
}

/* Changes that are not deferred drop every answer, so only some batches have them. */
static deed draw_deed(bool any)
{
    long dice = random() % 40;
    if (dice < 34)
        return dice < 18 ? COUNT : ADD_LATER;
    return (deed[]){REFUSE,    BREAK_LATER,         any ? BREAK_NOW : REFUSE,
                    ADD_LATER, any ? CLEAR : COUNT, any ? ADD_NOW : COUNT}[dice - 34];
}

/* Draws a write, and plays it on `sums`. */
static void draw(plan *task, bool any)
{
    static int64_t last_number;
    int64_t after[OWNERS];
    memcpy(after, sums, sizeof sums);
    *task = (plan){.write = {.work = carry_out,
                             .foresee = random() % 8 ? foresee : NULL,
                             .done = note_status,
                             .context = task,
                             .error = &task->error}};
    while (task->step_count < STEPS && task->expected == RJ_OK) {
        step *next = &task->steps[task->step_count++];
        *next = (step){.what = draw_deed(any), .owner = random() % OWNERS, .number = ++last_number};
        if (next->what == COUNT)
            next->expected = after[next->owner];
        else if (next->what == CLEAR)
            after[next->owner] = 0;
        else if (next->what < REFUSE)
            after[next->owner] += next->number;
        else
            task->expected = next->what == REFUSE ? RJ_CONFLICT : RJ_INTERNAL;
    }
    if (task->expected == RJ_OK)
        memcpy(sums, after, sizeof sums);
}

/* They queue behind this write, whose refusal ends its transaction, and so they form one batch. */
static rj_status start_all(rj_db *db, void *context, rj_error *error)
{
    plan *plans = context;
    (void)db;
    for (size_t i = 0; i < WRITES; i++)
        rj_store_start_write(store, &plans[i].write);
    return rj_fail(error, RJ_CONFLICT, "no");
}

static rj_status read_sums(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    for (int64_t owner = 0; owner < OWNERS; owner++)
        ((int64_t *)context)[owner] = sum_of(db, owner);
    return RJ_OK;
}

static void a_batch_is_its_writes_one_by_one(void **state)
{
    (void)state;
    static plan plans[WRITES];
    rj_error error;
    int64_t stored[OWNERS];
    srandom(1);
    for (int batch = 0; batch < BATCHES; batch++) {
        for (size_t i = 0; i < WRITES; i++)
            draw(&plans[i], batch % 2);
        assert_int_equal(rj_store_write(store, start_all, plans, &error), RJ_CONFLICT);
        for (size_t i = 0; i < WRITES; i++)
            sem_wait(&finished);
        for (const plan *task = plans; task < plans + WRITES; task++) {
            assert_int_equal(task->status, task->expected);
            for (size_t i = 0; i < task->step_count; i++)
                assert_int_equal(task->steps[i].seen, task->steps[i].expected);
        }
        assert_int_equal(rj_store_read(store, read_sums, stored, &error), RJ_OK);
        assert_memory_equal(stored, sums, sizeof sums);
    }
}

static rj_status add_and_mark(rj_db *db, void *context, rj_error *error)
{
    static const char mark[] = "UPDATE things SET owner = 0 WHERE owner < 0";
    (void)context, (void)error;
    rj_db_run(db, "DELETE FROM things", NULL);
    rj_db_defer(db, mark, NULL);
    for (int64_t number = 2; number <= 8; number += 3) {
        rj_db_defer(db, ADD,
                    RJ_ARGS(RJ_INT(-1), RJ_INT(number), RJ_TEXT(NULL), RJ_BLOB(&number, 8)));
        rj_db_defer(db, mark, NULL);
    }
    return RJ_OK;
}

static void a_change_without_arguments_follows_the_rest(void **state)
{
    (void)state;
    rj_error error;
    int64_t stored[OWNERS];
    assert_int_equal(rj_store_write(store, add_and_mark, NULL, &error), RJ_OK);
    assert_int_equal(rj_store_read(store, read_sums, stored, &error), RJ_OK);
    assert_int_equal(stored[0], 2 + 5 + 8);
}

static int open_store(void **state)
{
    (void)state;
    sem_init(&finished, 0, 0);
    return open_store_with("CREATE TABLE things (number {key} CHECK (number > 0), owner BIGINT,"
                           " words TEXT, bytes BYTEA)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_is_its_writes_one_by_one),
        cmocka_unit_test(a_change_without_arguments_follows_the_rest)};
    return cmocka_run_group_tests(tests, open_store, close_store);
}
