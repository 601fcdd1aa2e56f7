/* Numbers that a commit sends to the other nodes, so that they need not keep looking. News can be
 * lost, or be of a write that was undone: it is a reason to look, and nothing more. */
#ifndef RJ_STORE_NEWS_H
#define RJ_STORE_NEWS_H

#include "server/store/store.h"

/* News is a run's number, once it has left the queue, or one of these. */
enum {
    RJ_NEWS_OF_WORK,   /* there is a run to claim */
    RJ_NEWS_OF_CHANGES /* the log has grown: the store runs the follower, and tells no listener */
};

/* For write work. */
void rj_db_tell_nodes(rj_db *db, int64_t news);

/* It is called on the store's own thread, and never waits. */
typedef void rj_listener(int64_t news, void *context);
/* NULL stops it, and returns once no call is under way. */
void rj_store_listen(rj_store *store, rj_listener *listener, void *context);

#endif
