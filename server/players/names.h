/* Players' names, in any script. */
#ifndef RJ_NAMES_H
#define RJ_NAMES_H

#include "server/players/players.h"

/* Sets the player's `name`, `skeleton` and `shape` from `text`. RJ_INVALID_REQUEST, which names
 * `field`, for text that cannot be a name of at most `max_name` characters. */
rj_status rj_name_read(const char *text, const char *field, int64_t max_name, rj_player *player,
                       rj_error *error);

#endif
