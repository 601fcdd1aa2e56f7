/* What the public routes for players and the admin's have in common. */
#ifndef RJ_API_PLAYERS_H
#define RJ_API_PLAYERS_H

#include "server/api/api.h"

/* Reads `name` into `player`. RJ_INVALID_REQUEST, also where it is absent. */
rj_status rj_api_read_name(const rj_app *app, const json_t *document, rj_player *player,
                           rj_error *error);
/* `token` may be NULL. An admin also sees the ban and the external id. */
void rj_api_write_player(const rj_app *app, const rj_player *player, const rj_token *token,
                         bool for_admin, rj_buffer *out);
rj_status rj_api_erase_player(rj_app *app, int64_t player, const rj_deed *deed, rj_reply *reply);

#endif
