/* Guests of one name are one player on the boards, but may be several people. What tells those
 * posters apart is stored with each run:
 *
 *   proof    a secret that the first upload is given and later ones send
 *   sender   for a run that came with no proof: 16 bits of a hash of its address, too few to give
 *            the address away
 *
 * So that no poster costs another a run:
 *
 *   - A board's `keep` weighs a run only against those of the same poster.
 *   - A ban or an erasure can be aimed at one poster, who is first set apart as a guest of their
 * own.
 *   - A proof brings its runs to a registered player. From a banned name they arrive held.
 *   - Registering the name does not close it to the proofs and tickets that it has. Nor does it to
 *     games that send no proof, if somebody else has posted that way: addresses change, so any of
 *     them may be that guest. It does close to the sender who registers it. */
#ifndef RJ_GUESTS_H
#define RJ_GUESTS_H

#include "server/base/address.h"
#include "server/players/players.h"

typedef struct {
    char text[RJ_MAX_PROOF + 1];
} rj_guest_proof;

/* The sender that an address is under this player's name. Never 0. */
int64_t rj_guest_sender(const rj_secret *secret, rj_address address, const rj_player *named);
/* Sets the proof and the sender that a guest has shown. An empty proof becomes a new one. */
void rj_guest_identify(const rj_secret *secret, rj_address address, rj_guest_proof *proof,
                       rj_player *guest);
/* What is stored. Never 0. */
int64_t rj_guest_proof_hash(const rj_guest_proof *proof);

/* Moves the runs of a proof to a registered player, and counts them. RJ_BANNED. */
rj_status rj_guests_bring_runs(rj_store *store, const rj_guest_proof *proof, rj_player *player,
                               int64_t *count, rj_error *error);

/* Takes the player whom an admin has named, and gives the one who posted `run`: the same, or for a
 * guest that poster alone. RJ_NOT_FOUND, RJ_CONFLICT. */
rj_status rj_guests_set_apart(rj_store *store, int64_t run, const rj_deed *deed, int64_t *player,
                              rj_error *error);
/* RJ_CONFLICT for a guest who is known to be several people. */
rj_status rj_guests_check_alone(rj_store *store, int64_t player, rj_error *error);

#endif
