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

/* A run is claimed while its lease ends within these times. */
typedef struct {
    int64_t from, until;
} rj_lease_range;

/* Leaves out the runs that the server has queued itself, under the address 0. */
int64_t rj_store_count_pending_uploads(rj_db *db);
int64_t rj_store_count_pending_from(rj_db *db, rj_address address);
/* An address's runs take turns with those of others. */
void rj_store_enqueue(rj_db *db, const rj_game_key *game, const rj_claim *claim);

bool rj_store_any_unclaimed(rj_db *db, rj_lease_range live);
/* Fills `claims` with the game's unclaimed runs, in their turns, and gives how many. */
size_t rj_store_list_unclaimed(rj_db *db, const rj_game_key *game, rj_lease_range live,
                               rj_claim *claims, size_t capacity);
/* Stores a claim under a new attempt number, whoever held the run before. */
void rj_store_take_claim(rj_db *db, const rj_claim *claim);
/* Saves `lost` and `lease_until`. This and the next are false if the claim is another's by now. */
bool rj_store_save_claim(rj_db *db, const rj_claim *claim);
bool rj_store_finish_claim(rj_db *db, const rj_claim *claim);
/* For a server that knows itself to be the only one. */
void rj_store_release_claims(rj_db *db);

#endif
