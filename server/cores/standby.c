/* Nothing here reports a failure. A job that finds no engine ready starts its own, and so meets the
 * same trouble where somebody is told of it. */
#include "server/cores/standby.h"

#include "server/base/clock.h"
#include "server/base/threads.h"
#include "server/sandbox/process.h"

#include <assert.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

enum {
    SLOTS = 2 * RJ_MAX_STANDBY_ENGINES, /* so that some always hold no engine */
    RETRY_MS = 60000,                   /* after a start that failed */
    WEIGH_MS = 30000,                   /* between measurements of a waiting engine's memory */
    LOOK_MS = 20,                       /* between a waiting job's looks at its `cancel` */
};

typedef struct {
    /* Only the standby's thread takes a slot out of WORKED_ON, in which it starts or closes the
     * engine without the lock. */
    enum {
        EMPTY,
        ORDERED,
        WORKED_ON,
        READY,
        REFUSED
    } state;
    rj_standby_order order; /* with copies of its texts */
    int64_t expires;        /* in ticks. The slot that expires first was wanted longest ago */
    void *engine;
    const rj_sandbox *sandbox;
    struct stat program; /* as it was when the engine started */
    uint64_t memory;
} slot;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    rj_threads *threads; /* NULL while it is off */
    bool tending;        /* the thread is at work, as it is while any slot is in use */
    atomic_bool busy;
    slot slots[SLOTS];
    int64_t weighs_at; /* in ticks */

    /* Of the start that is under way. */
    const slot *starting;
    int cancel, wanted;
    bool awaited;
} standby = {.lock = PTHREAD_MUTEX_INITIALIZER,
             .changed = PTHREAD_COND_INITIALIZER,
             .cancel = -1,
             .wanted = -1};

// NOLINTNEXTLINE(bugprone-macro-parentheses): `each` is the name that it declares
#define EACH_SLOT(each) for (slot *each = standby.slots; each < standby.slots + SLOTS; each++)

static bool is_readable(int file)
{
    return poll(&(struct pollfd){file, POLLIN, 0}, 1, 0) > 0;
}

/* From here to `tend`, functions are called with the lock held. */

static slot *find(const rj_standby_order *order)
{
    EACH_SLOT (each) {
        const rj_standby_order *held = &each->order;
        if (each->expires && held->type == order->type && held->game == order->game &&
            held->files_mark == order->files_mark && strcmp(held->program, order->program) == 0 &&
            held->recipe_size == order->recipe_size &&
            (!held->recipe_size || memcmp(held->recipe, order->recipe, held->recipe_size) == 0))
            return each;
    }
    return NULL;
}

static void empty(slot *held)
{
    free((void *)held->order.program);
    free((void *)held->order.recipe);
    *held = (slot){0};
    pthread_cond_broadcast(&standby.changed);
}

/* The thread sees to the rest. */
static void expire(slot *held)
{
    held->expires = 0;
    if (held == standby.starting)
        eventfd_write(standby.cancel, 1);
    pthread_cond_broadcast(&standby.changed);
}

static void discard(slot *held)
{
    if (held->engine) {
        held->state = WORKED_ON;
        held->expires = 0;
        pthread_mutex_unlock(&standby.lock);
        held->order.type->close(held->engine);
        pthread_mutex_lock(&standby.lock);
    }
    empty(held);
}

static void start(slot *held)
{
    eventfd_t unread;
    eventfd_read(standby.cancel, &unread);
    eventfd_read(standby.wanted, &unread);
    standby.awaited = false;
    standby.starting = held;
    held->state = WORKED_ON;
    pthread_mutex_unlock(&standby.lock);

    rj_watch watch = {.cancel = standby.cancel,
                      .timeout_ms = RJ_MAX_TIMEOUT * RJ_SECOND,
                      .memory_mib = RJ_MAX_STANDBY_MIB,
                      .output_limit = RJ_MAX_CORE_OUTPUT,
                      .started = rj_clock_ticks()};
    rj_sandbox *sandbox = NULL;
    void *engine = stat(held->order.program, &held->program) == 0
                       ? held->order.type->start(&held->order, &watch, standby.wanted, &sandbox)
                       : NULL;
    uint64_t memory = engine && !is_readable(standby.wanted) ? rj_sandbox_memory(sandbox) : 0;
    rj_buffer_free(&watch.tail);

    pthread_mutex_lock(&standby.lock);
    standby.starting = NULL;
    held->state = engine ? READY : REFUSED;
    held->engine = engine;
    held->sandbox = sandbox;
    held->memory = memory;
    if (!engine && held->expires)
        held->expires = rj_clock_ticks() + RETRY_MS;
    pthread_cond_broadcast(&standby.changed);
}

/* An engine that is not stopped can grow while it waits. */
static void weigh(void)
{
    EACH_SLOT (each) {
        if (each->state != READY)
            continue;
        const pid_t keeper = each->sandbox->keeper;
        pthread_mutex_unlock(&standby.lock);
        uint64_t memory = rj_usage_of_processes(keeper, true).memory;
        pthread_mutex_lock(&standby.lock);
        if (each->state == READY && memory > each->memory)
            each->memory = memory;
    }
    standby.weighs_at = rj_clock_ticks() + WEIGH_MS;
}

/* The engine that must go for the others to keep within the limits, or NULL. */
static slot *one_too_many(void)
{
    slot *oldest = NULL;
    uint64_t memory = 0, count = 0;
    EACH_SLOT (each) {
        if (each->state != READY)
            continue;
        memory += each->memory;
        count++;
        oldest = !oldest || each->expires < oldest->expires ? each : oldest;
    }
    return count > RJ_MAX_STANDBY_ENGINES || memory >> 20 > RJ_MAX_STANDBY_MIB ? oldest : NULL;
}

/* Does the next thing that is due, or waits for one. False once every slot is empty. */
static bool take_step(void)
{
    slot *first = NULL, *ordered = NULL, *surplus = one_too_many();
    EACH_SLOT (each) {
        if (each->state != EMPTY && (!first || each->expires < first->expires))
            first = each;
        if (each->state == ORDERED && (!ordered || each->expires > ordered->expires))
            ordered = each;
    }
    if (!first)
        return false;
    if (first->expires <= rj_clock_ticks())
        discard(first);
    else if (surplus)
        discard(surplus);
    else if (ordered && !standby.busy)
        start(ordered);
    else if (standby.weighs_at <= rj_clock_ticks())
        weigh();
    else
        rj_clock_wait(&standby.changed, &standby.lock,
                      first->expires < standby.weighs_at ? first->expires : standby.weighs_at);
    return true;
}

static void tend(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&standby.lock);
    while (take_step())
        continue;
    standby.tending = false;
    pthread_mutex_unlock(&standby.lock);
}

/* With the lock held. Gives a slot for the order, in place of the oldest that holds no engine. */
static slot *place(const rj_standby_order *order)
{
    slot *chosen = NULL;
    EACH_SLOT (each) {
        if (order->game && each->order.game == order->game)
            expire(each); /* its files are not what they were */
        if (each->state != READY && each->state != WORKED_ON &&
            (!chosen || each->expires < chosen->expires))
            chosen = each;
    }
    rj_error ignored;
    if (!standby.tending)
        standby.tending = rj_threads_start(standby.threads, tend, NULL, &ignored) == RJ_OK;
    char *program = strdup(order->program), *recipe = malloc(order->recipe_size + 1);
    if (!chosen || !standby.tending || !program || !recipe) {
        free(program);
        free(recipe);
        return NULL;
    }
    if (order->recipe_size)
        memcpy(recipe, order->recipe, order->recipe_size);
    empty(chosen);
    *chosen = (slot){.state = ORDERED, .order = *order};
    chosen->order.program = program;
    chosen->order.recipe = recipe;
    return chosen;
}

static void note(const rj_standby_order *order, bool refused)
{
    pthread_mutex_lock(&standby.lock);
    slot *held = find(order);
    if (held && refused) {
        expire(held);
        held = NULL;
    }
    if (!held && standby.threads)
        held = place(order);
    if (held && held->state != REFUSED)
        held->expires = rj_clock_ticks() + RJ_STANDBY_MS;
    if (held && refused)
        held->state = REFUSED;
    pthread_mutex_unlock(&standby.lock);
}

void rj_standby_prepare(const rj_standby_order *order)
{
    note(order, false);
}

void rj_standby_refuse(const rj_standby_order *order)
{
    note(order, true);
}

void rj_standby_set_busy(bool every_worker_is_busy)
{
    if (!atomic_exchange(&standby.busy, every_worker_is_busy) || every_worker_is_busy)
        return;
    pthread_mutex_lock(&standby.lock);
    EACH_SLOT (each)
        if (each->state == ORDERED)
            pthread_cond_broadcast(&standby.changed);
    pthread_mutex_unlock(&standby.lock);
}

/* An engine that outlives an upgrade would load the new version's libraries. */
static bool is_unchanged(const char *program, const struct stat *then)
{
    struct stat now;
    return stat(program, &now) == 0 && now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
           now.st_ctime == then->st_ctime;
}

void *rj_standby_take(const rj_standby_order *order, int cancel)
{
    slot taken = {0};
    pthread_mutex_lock(&standby.lock);
    slot *held = find(order);
    if (held && held == standby.starting && !standby.awaited) {
        standby.awaited = true;
        eventfd_write(standby.wanted, 1);
        while (held == standby.starting && standby.awaited && !is_readable(cancel))
            rj_clock_wait(&standby.changed, &standby.lock, rj_clock_ticks() + LOOK_MS);
        held = find(order);
    }
    if (held && held->state == READY) {
        taken = *held;
        empty(held);
    }
    pthread_mutex_unlock(&standby.lock);

    if (!taken.engine ||
        (rj_sandbox_is_sound(taken.sandbox) && is_unchanged(order->program, &taken.program)))
        return taken.engine;
    order->type->close(taken.engine);
    return NULL;
}

void rj_standby_forget(const rj_game *game)
{
    assert(game);
    EACH_SLOT (each) {
        slot taken = {0};
        pthread_mutex_lock(&standby.lock);
        if (each->order.game == game)
            expire(each);
        while (each->order.game == game && each->state == WORKED_ON)
            pthread_cond_wait(&standby.changed, &standby.lock);
        if (each->order.game == game) {
            taken = *each;
            empty(each);
        }
        pthread_mutex_unlock(&standby.lock);
        if (taken.engine)
            taken.order.type->close(taken.engine);
    }
}

void rj_standby_enable(bool on)
{
    pthread_mutex_lock(&standby.lock);
    rj_threads *threads = standby.threads;
    standby.threads = NULL;
    EACH_SLOT (each)
        expire(each);
    pthread_mutex_unlock(&standby.lock);
    rj_threads_close(threads);
    rj_close(&standby.cancel);
    rj_close(&standby.wanted);
    if (!on)
        return;
    standby.cancel = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    standby.wanted = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    standby.threads = standby.cancel >= 0 && standby.wanted >= 0 ? rj_threads_open(1) : NULL;
}
