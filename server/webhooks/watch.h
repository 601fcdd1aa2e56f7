/* The events that no write brings about. One thread of every node looks for them, and the outbox
 * sees to it that each is announced once. */
#ifndef RJ_WEBHOOKS_WATCH_H
#define RJ_WEBHOOKS_WATCH_H

#include "server/webhooks/webhooks.h"

/* What spares a look the work of the one before. Start from a zeroed one. */
typedef struct {
    uint64_t stamp;     /* of the boards */
    int64_t since;      /* as given */
    int64_t next_close; /* of any board's period */
} rj_period_watch;

/* Announces the periods that have closed after `since`: the earliest periods_until of any webhook
 * that wants them. */
void rj_watch_periods(const rj_webhooks_parts *parts, rj_period_watch *watch, int64_t since);

/* Start from a zeroed one, and free `seen` in the end. */
typedef struct {
    int64_t looked; /* in ticks */
    rj_buffer seen;
} rj_leader_watch;

/* Announces the records of overall boards. It looks once a second, however often it is called. */
void rj_watch_leaders(const rj_webhooks_parts *parts, rj_leader_watch *watch);

typedef struct {
    size_t count;
    const rj_game *announced[RJ_MAX_GAMES]; /* and still in trouble */
} rj_game_watch;

void rj_watch_games(const rj_webhooks_parts *parts, rj_game_watch *watch);

#endif
