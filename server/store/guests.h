/* Who, among the guests of one name, is who. server/players/guests.h has the rules.
 *
 * `players.guest` is 1 in the row that they share. A poster who is set apart gets a row of the same
 * name, in which it is their poster key: a number above 1, made from their sender or their proof.
 * So the lookup of a name finds both rows, and the table's unique index keeps them distinct. */
#ifndef RJ_STORE_GUESTS_H
#define RJ_STORE_GUESTS_H

#include "server/store/players.h"
#include "server/store/run_search.h"

#define RJ_SHARED_GUEST 1
/* Of a row of `runs`. It fits PostgreSQL's INTEGER. */
#define RJ_POSTER_KEY_SQL "(2 + " RJ_POSTER_SQL " % 1073741824)"
/* The same in C. */
int64_t rj_poster_key(int64_t proof, int64_t sender);

/* Closes the guest of this player's new name to the sender that is `shown`. */
void rj_store_note_registrant(rj_db *db, const rj_player *player);
/* May what `player` has `shown` still post as this guest, now that the name is taken? */
bool rj_store_guest_admits(rj_db *db, int64_t guest, const rj_player *player);
/* Does a proof that was sent back stand beside another poster's run? Reads all the guest's runs. */
bool rj_store_guest_is_several(rj_db *db, int64_t guest);

/* Gives the row of this poster of a shared guest's name. If they are its only poster, that is the
 * guest's own row. If there is none, it is added as `fresh`. A chore must then move their runs. */
int64_t rj_store_set_poster_apart(rj_db *db, int64_t guest, int64_t poster_key, int64_t fresh);
/* Deletes a guest of whom nothing else is left. */
void rj_store_forget_idle_guest(rj_db *db, int64_t number);

#endif
