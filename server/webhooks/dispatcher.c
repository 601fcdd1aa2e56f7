/* One thread looks at the webhooks a few times a second, and never talks to a receiver itself. */
#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/threads.h"
#include "server/webhooks/sender.h"
#include "server/webhooks/watch.h"

#include <stdlib.h>

enum {
    LOOK_MS = 200,
    IDLE_LOOK_MS = 1000, /* while there is no webhook */
    /* A deleted webhook's sender may still wait for its receiver. */
    MOST_SENDERS = 2 * RJ_MAX_WEBHOOKS,
};

typedef struct {
    rj_webhooks *all;
    _Atomic int64_t webhook; /* 0 for a free slot */
} slot;

struct rj_webhooks {
    rj_webhooks_parts parts;
    rj_threads *threads;
    atomic_bool stopping;
    atomic_int tests;
    slot senders[MOST_SENDERS];
};

/* What one look at the database found. */
typedef struct {
    bool sweeping;
    int64_t now;
    unsigned events;       /* that any webhook wants */
    int64_t periods_since; /* the earliest periods_until */
    size_t count;
    struct finding {
        char id[RJ_MAX_ID + 1];
        int64_t number;
        bool due;
        int64_t log_cutoff, outbox_cutoff;
    } hooks[RJ_MAX_WEBHOOKS];
} survey;

static void note_webhook(rj_db *db, const rj_webhook *hook, void *context)
{
    survey *found = context;
    if (found->count == RJ_COUNT(found->hooks))
        return;
    struct finding *entry = &found->hooks[found->count++];
    rj_delivery next;
    rj_text_copy(entry->id, sizeof entry->id, hook->id);
    entry->number = hook->number;
    entry->due = rj_webhook_may_send(hook, 0, found->now) &&
                 rj_store_next_delivery(db, hook->number, found->now, &next);
    if (found->sweeping) {
        entry->log_cutoff = rj_store_delivery_cutoff(db, hook->number, false, RJ_KEPT_DELIVERIES);
        entry->outbox_cutoff =
            rj_store_delivery_cutoff(db, hook->number, true, RJ_MAX_PENDING_DELIVERIES);
    }
    unsigned events = hook->enabled ? hook->events : 0;
    found->events |= events;
    if ((events >> RJ_HOOK_PERIOD_ENDED & 1) && hook->periods_until < found->periods_since)
        found->periods_since = hook->periods_until;
}

static rj_status take_survey(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    rj_store_each_webhook(db, note_webhook, context);
    return RJ_OK;
}

static void send_due(void *context)
{
    slot *own = context;
    rj_sender_send_due(&own->all->parts, own->webhook, &own->all->stopping);
    own->webhook = 0;
}

static void start_sender(rj_webhooks *self, int64_t webhook)
{
    slot *free_slot = NULL;
    for (slot *each = self->senders; each < self->senders + MOST_SENDERS; each++) {
        int64_t sending = each->webhook;
        if (sending == webhook)
            return;
        if (sending == 0)
            free_slot = each;
    }
    if (!free_slot)
        return;
    rj_error ignored; /* the next look tries again */
    free_slot->all = self;
    free_slot->webhook = webhook;
    if (rj_threads_start(self->threads, send_due, free_slot, &ignored) != RJ_OK)
        free_slot->webhook = 0;
}

static void sweep(rj_store *store, const struct finding *hook)
{
    rj_error ignored; /* the next sweep tries again */
    if (hook->outbox_cutoff != 0)
        rj_log(RJ_LOG_ERROR, "webhook %s: over %d deliveries wait, so the oldest are dropped",
               hook->id, RJ_MAX_PENDING_DELIVERIES);
    rj_webhook_trim(store, hook->number, false, hook->log_cutoff, &ignored);
    rj_webhook_trim(store, hook->number, true, hook->outbox_cutoff, &ignored);
}

static void dispatch(void *context)
{
    rj_webhooks *self = context;
    const rj_webhooks_parts *parts = &self->parts;
    rj_period_watch periods = {0};
    rj_leader_watch leaders = {0};
    rj_game_watch games = {0};
    survey found;
    int64_t swept = 0;
    do {
        rj_error ignored; /* the store has logged it */
        found = (survey){.now = rj_clock_now(), .periods_since = INT64_MAX};
        found.sweeping = llabs(found.now - swept) >= RJ_SWEEP_MS;
        if (rj_store_read(parts->store, take_survey, &found, &ignored) != RJ_OK)
            continue;
        for (size_t i = 0; i < found.count; i++)
            if (found.hooks[i].due)
                start_sender(self, found.hooks[i].number);
        if (found.events >> RJ_HOOK_PERIOD_ENDED & 1)
            rj_watch_periods(parts, &periods, found.periods_since);
        if (found.events >> RJ_HOOK_RECORD & 1)
            rj_watch_leaders(parts, &leaders);
        /* A node that judges nothing need not have the engines. */
        if ((found.events >> RJ_HOOK_GAME_UNAVAILABLE & 1) && parts->settings->role != RJ_ROLE_API)
            rj_watch_games(parts, &games);
        for (size_t i = 0; found.sweeping && i < found.count; i++)
            sweep(parts->store, &found.hooks[i]);
        swept = found.sweeping ? found.now : swept;
    } while (rj_threads_sleep(self->threads, found.count > 0 ? LOOK_MS : IDLE_LOOK_MS));
    rj_buffer_free(&leaders.seen);
}

static void end_lease(rj_db *db, const rj_webhook *hook, void *context)
{
    (void)context;
    rj_webhook freed = *hook;
    freed.lease_until = 0;
    rj_store_save_webhook(db, &freed);
}

static rj_status end_leases(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    rj_store_each_webhook(db, end_lease, context);
    return RJ_OK;
}

static rj_status count_webhooks(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    *(int64_t *)context = rj_store_count_webhooks(db);
    return RJ_OK;
}

/* Where there is no other node, any lease is from before a crash. If this fails, they run out. */
static void take_over(rj_store *store)
{
    int64_t count = 0;
    rj_error ignored;
    if (!rj_store_shared(store) &&
        rj_store_read(store, count_webhooks, &count, &ignored) == RJ_OK && count > 0)
        rj_store_write(store, end_leases, NULL, &ignored);
}

rj_status rj_webhooks_open(const rj_webhooks_parts *parts, rj_webhooks **webhooks, rj_error *error)
{
    rj_webhooks *self = *webhooks = calloc(1, sizeof *self);
    if (!self || !(self->threads = rj_threads_open(1 + MOST_SENDERS + RJ_MAX_WEBHOOK_TESTS)))
        return rj_fail_memory(error);
    self->parts = *parts;
    take_over(parts->store);
    return rj_threads_start(self->threads, dispatch, self, error);
}

void rj_webhooks_close(rj_webhooks *webhooks)
{
    if (!webhooks)
        return;
    webhooks->stopping = true;
    rj_threads_close(webhooks->threads);
    free(webhooks);
}

/* ---- Tests ---- */

typedef struct {
    rj_webhooks *all;
    const char *id;
    rj_test_done *done;
    void *context;
} test;

static void run_test(void *context)
{
    test task = *(test *)context;
    free(context);
    rj_delivery delivery;
    rj_error error;
    rj_status status =
        rj_sender_test(&task.all->parts, task.id, &task.all->stopping, &delivery, &error);
    task.all->tests--;
    task.done(task.context, status, &delivery, &error);
}

void rj_webhooks_test(rj_webhooks *webhooks, const char *id, rj_test_done *done, void *context)
{
    rj_error error;
    rj_status status;
    test *task = malloc(sizeof *task);
    if (++webhooks->tests > RJ_MAX_WEBHOOK_TESTS) {
        status = rj_fail(&error, RJ_OVERLOADED, "%d tests wait for their receivers already",
                         RJ_MAX_WEBHOOK_TESTS);
    } else if (!task) {
        status = rj_fail_memory(&error);
    } else {
        *task = (test){webhooks, id, done, context};
        status = rj_threads_start(webhooks->threads, run_test, task, &error);
    }
    if (status == RJ_OK)
        return;
    free(task);
    webhooks->tests--;
    done(context, status, NULL, &error);
}
