/* Finding Godot, and what a sandbox needs to run it. */
#ifndef RJ_GODOT_ENGINE_H
#define RJ_GODOT_ENGINE_H

#include "server/cores/kind.h"

#include <limits.h>

/* The real path of --godot, or else of `godot` on the PATH. Errors are RJ_GAME_UNAVAILABLE. */
rj_status rj_godot_find(char program[PATH_MAX], rj_error *error);

/* A plan, without a command, for a sandbox that shows `program` and starts in `folder`. It points
 * into `paths`, which the caller looks at for failure and frees. */
rj_plan rj_godot_plan(const rj_play *play, const char *program, const char *folder,
                      rj_buffer *paths);

#endif
