/* The `web` part of a manifest. docs/web-games.md is the reference. */
#ifndef RJ_WEB_MANIFEST_H
#define RJ_WEB_MANIFEST_H

#include "server/cores/game.h"

/* Fills in the defaults of `web`, and derives the manifest's `buttons`, `axes` and `stats`. */
rj_status rj_web_read_manifest(json_t *manifest, rj_game *game, rj_error *error);

/* The rest is for a game that has been read. */

typedef struct {
    int width, height;
} rj_web_size;

const char *rj_web_page(const rj_game *game);
rj_web_size rj_web_window(const rj_game *game);
bool rj_web_has_wheel(const rj_game *game);
/* The names of all its buttons, which may be more than a button word holds. */
const json_t *rj_web_buttons(const rj_game *game);

#endif
