/* Deleting what is kept only for a while: rejected and failed runs, and unused tickets. */
#ifndef RJ_STORE_EXPIRY_H
#define RJ_STORE_EXPIRY_H

#include "server/store/store.h"

/* Each gives the newest one that has to go, or 0: all up to it are older than `oldest`, or do not
 * fit beside the newer ones. */
int64_t rj_store_refused_cutoff(rj_db *db, int64_t oldest, int64_t max_bytes);
int64_t rj_store_ticket_cutoff(rj_db *db, int64_t oldest, int64_t max_tickets);

/* Each deletes a batch of those up to `cutoff`, and guests of whom nothing is left. True if there
 * may be more. */
bool rj_store_expire_refused(rj_db *db, int64_t cutoff);
bool rj_store_expire_tickets(rj_db *db, int64_t cutoff);

#endif
