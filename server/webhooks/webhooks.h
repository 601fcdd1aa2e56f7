/* Webhooks tell other servers what has happened here.
 *
 *   announce.c    stores a delivery for each webhook that wants one, in the write that made it true
 *   watch.c       does so for what no write makes true: the end of a period, a game in trouble
 *   leaders.c     does so for the records of overall boards, whose totals no write knows
 *   dispatcher.c  on every node, gives each webhook that has something due a thread of its own
 *   sender.c      is that thread. Under a lease, it sends one delivery after another
 *   message.c     words a delivery when its turn comes, from what is true then; chat.c for people
 *
 * A delivery stays pending until an answer is on disk, so a crash can repeat it but not lose it. */
#ifndef RJ_WEBHOOKS_H
#define RJ_WEBHOOKS_H

#include "server/base/settings.h"
#include "server/boards/boards.h"
#include "server/store/deliveries.h"

typedef struct rj_webhooks rj_webhooks;

typedef struct {
    const rj_settings *settings;
    rj_store *store;
    rj_games *games;
    rj_boards *boards;
} rj_webhooks_parts;

/* Starts sending. */
rj_status rj_webhooks_open(const rj_webhooks_parts *parts, rj_webhooks **webhooks, rj_error *error);
/* Takes NULL. What is being sent is given up, and stays pending. */
void rj_webhooks_close(rj_webhooks *webhooks);

/* Sends a test message at once, and logs it. `done` is called once, perhaps on another thread. With
 * RJ_OK it gets the delivery, whether or not that succeeded. `id` must last until then. */
typedef void rj_test_done(void *context, rj_status status, const rj_delivery *delivery,
                          const rj_error *error);
void rj_webhooks_test(rj_webhooks *webhooks, const char *id, rj_test_done *done, void *context);

/* ---- settings.c ---- */

extern const char *const rj_hook_events[RJ_HOOK_EVENT_COUNT];
extern const char *const rj_hook_formats[RJ_HOOK_FORMAT_COUNT];

typedef struct {
    const char *id;
    const char *actor;
    int64_t now;
} rj_webhook_edit;

/* Makes or replaces one. `origin` is where the admin reached this server. */
rj_status rj_webhooks_save(const rj_webhooks_parts *parts, const rj_webhook_edit *edit,
                           const json_t *settings, const char *origin, bool *created,
                           rj_error *error);
rj_status rj_webhooks_delete(rj_store *store, const rj_webhook_edit *edit, rj_error *error);
/* Makes a delivery pending and due, and ends any pause of its webhook. */
rj_status rj_webhooks_redeliver(rj_store *store, const rj_webhook_edit *edit, int64_t number,
                                rj_delivery *delivery, rj_error *error);
/* For work. RJ_NOT_FOUND. */
rj_status rj_webhook_find(rj_db *db, const char *id, rj_webhook *hook, rj_error *error);
/* Deletes the pending deliveries up to `cutoff`, or the rest, a batch at a time. */
rj_status rj_webhook_trim(rj_store *store, int64_t webhook, bool pending, int64_t cutoff,
                          rj_error *error);

#endif
