/* The durable queue: one row for each pending run. */
#ifndef RJ_STORE_QUEUE_H
#define RJ_STORE_QUEUE_H

#include "server/base/address.h"
#include "server/store/store.h"

/* "ID/VERSION" */
typedef struct {
    char text[2 * RJ_MAX_ID + 2];
} rj_game_key;

rj_game_key rj_game_key_of(const char *id, const char *version);

typedef struct {
    int64_t run;
    rj_address address;
    int64_t attempt, lost;
    int64_t lease_until; /* 0: unclaimed */
} rj_claim;

int64_t rj_store_count_pending(rj_db *db);
int64_t rj_store_count_pending_from(rj_db *db, rj_address address);
/* An address's runs take turns with those of others. */
void rj_store_enqueue(rj_db *db, const rj_game_key *game, const rj_claim *claim);

/* Is a run unclaimed, or its lease over? Of any game, where `game` is NULL. */
bool rj_store_has_work(rj_db *db, const rj_game_key *game, int64_t now);
/* Takes the next such run under a new attempt number. A lease that ran out is a lost attempt. */
bool rj_store_claim(rj_db *db, const rj_game_key *game, int64_t now, int64_t lease_until,
                    rj_claim *claim);
/* Saves `lost` and `lease_until`. This and the next are false if the claim is another's by now. */
bool rj_store_save_claim(rj_db *db, const rj_claim *claim);
bool rj_store_finish_claim(rj_db *db, const rj_claim *claim);
/* For a server that knows itself to be the only one. */
void rj_store_release_claims(rj_db *db);

#endif
