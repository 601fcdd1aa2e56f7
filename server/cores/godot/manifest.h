/* The `godot` part of a manifest. docs/godot.md is the reference. */
#ifndef RJ_GODOT_MANIFEST_H
#define RJ_GODOT_MANIFEST_H

#include "server/cores/game.h"

enum {
    RJ_GODOT_MOUSE_AXES = 2
};

/* Fills in the defaults of `godot`, and derives the manifest's `axes` and `stats`. */
rj_status rj_godot_read_manifest(json_t *manifest, rj_game *game, rj_error *error);
/* Is the folder a Godot 4 project that has the add-on, and ticks as the manifest says? */
rj_status rj_godot_check_files(const rj_game *game, rj_error *error);

#endif
