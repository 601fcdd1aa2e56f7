/* An admin's search for players by whatever they know of them. */
#ifndef RJ_PLAYERS_SEARCH_H
#define RJ_PLAYERS_SEARCH_H

#include "server/players/players.h"

/* Visits first those whose id, external id or whole name `text` is, and then, newest first, those
 * who have it in their name. It goes on after the player `page->before`, for `page->limit` players.
 * It first brings the index of names up to date, so a server where nobody searches keeps none. */
rj_status rj_players_search_text(rj_store *store, const char *text, const rj_player_filter *page,
                                 void (*visit)(const rj_player *player, void *context),
                                 void *context, rj_error *error);

#endif
