/* Tickets, and the seals that are sent under them. */
#ifndef RJ_STORE_TICKETS_H
#define RJ_STORE_TICKETS_H

#include "server/store/players.h"

typedef struct {
    int64_t number, board, player, period;
    uint64_t seed;
    int64_t seal_every, max_frames, issued_at, seal_count;
    int64_t spent_by; /* a run, or 0 */
} rj_ticket;

#define RJ_SHA1_SIZE 20
#define RJ_SHA256_SIZE 32

typedef struct {
    int64_t frame, received_at;
    size_t size; /* which tells the two hashes apart */
    uint8_t hash[RJ_SHA256_SIZE];
} rj_seal;

void rj_store_add_ticket(rj_db *db, const rj_ticket *ticket);
bool rj_store_load_ticket(rj_db *db, int64_t number, rj_ticket *ticket);
/* Was it given to a player who has been merged into this one, or to a guest? A guest's is good
 * under any token or guest name, but with no proof only under its own name. */
bool rj_store_ticket_passes_to(rj_db *db, const rj_ticket *ticket, const rj_player *player);
void rj_store_give_ticket(rj_db *db, int64_t ticket, int64_t player);
/* Steps through a player's tickets, from a zeroed one. It sets only `number` and `spent_by`. */
bool rj_store_next_ticket(rj_db *db, int64_t player, rj_ticket *ticket);
/* False if it is gone, or another run has spent it. */
bool rj_store_spend_ticket(rj_db *db, int64_t ticket, int64_t run);

void rj_store_add_seal(rj_db *db, int64_t ticket, const rj_seal *seal);
bool rj_store_load_seal(rj_db *db, int64_t ticket, int64_t frame, rj_seal *seal);
/* Those received by the time `until`, in order of frames. Gives how many. */
size_t rj_store_load_seals(rj_db *db, int64_t ticket, int64_t until, rj_seal *seals,
                           size_t capacity);

/* Remembers that the clock was set back, after all that has a lower `number`. */
void rj_store_add_clock_step(rj_db *db, int64_t number, int64_t milliseconds);
/* By how many milliseconds in all it has been set back since `number` was given. */
int64_t rj_store_clock_steps_since(rj_db *db, int64_t number);

#endif
