/* A project must be imported before Godot can run it. That is done once for each version and
 * engine, in a sandbox, and leaves one pack in the host's cache. The game's own folder is never
 * written to, and any .godot in it is not used. An import is as large as its game, so it works in a
 * folder of the cache, and not in the scratch folder, which is small and in memory. */
#ifndef RJ_GODOT_IMPORT_H
#define RJ_GODOT_IMPORT_H

#include "server/cores/godot/engine.h"

#define RJ_GODOT_PACK "game.pck"

/* Gives the folder that holds the pack of the job's game, and makes the pack if it is missing. */
rj_status rj_godot_import(rj_play *play, const char *program, char folder[PATH_MAX]);

#endif
