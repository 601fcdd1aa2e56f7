/* The audit log: who did what and when. No event is ever deleted. */
#ifndef RJ_STORE_EVENTS_H
#define RJ_STORE_EVENTS_H

#include "server/store/store.h"

/* Leave out what does not apply. */
typedef struct {
    int64_t number; /* set by the store */
    int64_t at;
    const char *actor;  /* a key's name, "admin", "player" or "server" */
    const char *action; /* "ban", "board_saved" */
    const char *board;
    int64_t player, run;
    const char *reason;
    const char *details; /* a JSON object, with no player's name in it */
    const char *name;    /* set by the store: the player's now, or "" once they are gone */
} rj_event;

/* Who does something, why and when. */
typedef struct {
    const char *actor, *reason; /* the reason may be NULL */
    int64_t now;
} rj_deed;

void rj_store_add_event(rj_db *db, const rj_event *event);
/* The same, with the time, the actor and the reason of a deed. */
void rj_store_add_deed(rj_db *db, const rj_deed *deed, rj_event event);
/* Takes `text` out of the reasons in the events of a player who is marked as erased, wherever it
 * stands as a word of its own. This is the only change that the log allows. */
rj_status rj_store_redact_events(rj_db *db, int64_t player, const char *text, rj_error *error);

typedef struct {
    int64_t run, player;                /* 0: any */
    const char *actor, *action, *board; /* NULL: any */
    int64_t before;                     /* an event's number, or 0 */
    int64_t limit;
} rj_event_filter;

/* Newest first. The event's text lives only during the visit. */
void rj_store_each_event(rj_db *db, const rj_event_filter *filter,
                         void (*visit)(const rj_event *event, void *context), void *context);

#endif
