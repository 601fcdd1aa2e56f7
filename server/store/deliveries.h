/* The outbox of webhooks, which is also their log. */
#ifndef RJ_STORE_DELIVERIES_H
#define RJ_STORE_DELIVERIES_H

#include "server/store/bests.h"
#include "server/store/webhooks.h"

/* These numbers are stored, and statements have the first and the last in them. */
typedef enum {
    RJ_DELIVERY_PENDING,
    RJ_DELIVERY_DELIVERED,
    RJ_DELIVERY_FAILED,
    RJ_DELIVERY_WITHDRAWN, /* what it tells of no longer held when its turn came */
    RJ_DELIVERY_STATE_COUNT
} rj_delivery_state;

/* A row of `deliveries`: schema/ explains the fields. */
typedef struct {
    int64_t number, webhook;
    rj_hook_event event;
    int64_t created_at, board, period, player, run;
    char facts[RJ_MAX_DELIVERY_FACTS + 1];
    rj_delivery_state state;
    int64_t attempts, retry_at, tried_at;
    unsigned answer;
    rj_error detail;
} rj_delivery;

void rj_store_add_delivery(rj_db *db, const rj_delivery *delivery, const char *subject);
/* Does the log have a delivery with this subject, made after `since` and not withdrawn? */
bool rj_store_was_announced(rj_db *db, int64_t webhook, const char *subject, int64_t since);
/* Saves the state and what follows it. */
void rj_store_update_delivery(rj_db *db, const rj_delivery *delivery);

bool rj_store_load_delivery(rj_db *db, int64_t number, rj_delivery *delivery);
/* The pending one to send now: one whose retry is due, or else the oldest that was never tried. */
bool rj_store_next_delivery(rj_db *db, int64_t webhook, int64_t now, rj_delivery *delivery);
int64_t rj_store_count_pending_deliveries(rj_db *db, int64_t webhook);
/* Newest first, from the one before `before`, or from the newest if that is 0. */
void rj_store_each_delivery(rj_db *db, int64_t webhook, int64_t before, int64_t limit,
                            void (*visit)(const rj_delivery *delivery, void *context),
                            void *context);

/* The newest delivery that is not among the newest `kept` of those pending, or of the rest; or 0.
 */
int64_t rj_store_delivery_cutoff(rj_db *db, int64_t webhook, bool pending, int64_t kept);
/* Deletes a batch of the pending ones, or of the rest, up to `cutoff`. Gives how many. */
int64_t rj_store_delete_deliveries(rj_db *db, int64_t webhook, bool pending, int64_t cutoff);

/* The first place that was last seen on an overall board. `best` stays as it is if none was. */
void rj_store_load_overall_leader(rj_db *db, int64_t board, rj_best *best);
/* False if the board or the player is gone. */
bool rj_store_save_overall_leader(rj_db *db, int64_t board, const rj_best *best);

#endif
