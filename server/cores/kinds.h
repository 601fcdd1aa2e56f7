/* All that the rest of the program may ask about a game's core. The answers come from the table of
 * kinds, so no caller needs to know which kind a game is. Every call is safe from any thread. */
#ifndef RJ_KINDS_H
#define RJ_KINDS_H

#include "server/base/embedded.h"
#include "server/cores/check.h"

enum {
    RJ_KIND_SLOTS = 8 /* at least the number of kinds */
};

/* Finds the game's kind, and reads that kind's part of `manifest`, which must outlive the game.
 * Call it before the other fields are read: it may add defaults for them. It touches no file.
 * Errors are RJ_INVALID_GAME and name the field. */
rj_status rj_core_read(json_t *manifest, bool builtin, rj_game *game, rj_error *error);
/* Is `document` a manifest, and not a game's own data under the same file name? */
bool rj_core_is_manifest(const json_t *document);
/* Is `key` a top-level field that the game's kind reads? */
bool rj_core_knows_field(const rj_game *game, const char *key);
/* Each appends JSON members: those that decide a run's result, and those that clients may see. */
void rj_core_write_rules(const rj_game *game, rj_buffer *out);
void rj_core_write_public(const rj_game *game, rj_buffer *out);
/* The manifest's field that names the core's own file, or NULL if there is none. */
const char *rj_core_file_field(const rj_game *game);
/* Each text that says what to run, and so may name a file of the verifier; NULL after the last. */
const char *rj_core_word(const rj_game *game, size_t index);
/* Is the game itself a page, as opposed to having one as its viewer? */
bool rj_core_is_page(const rj_game *game);
/* Does a run cost only its frames, and no program's start? */
bool rj_core_stays_loaded(const rj_game *game);
/* A folder of the game's that the server has no use for, or NULL. */
const char *rj_core_unused_folder(const rj_game *game);
/* Are the core's files in the game's folder? Errors are RJ_INVALID_GAME. */
rj_status rj_core_check_files(const rj_game *game, rj_error *error);

/* Has this host the game's engine, and a sandbox for it? Nothing is played. RJ_GAME_UNAVAILABLE
 * says what the operator must do; RJ_OVERLOADED is a shortage that will pass. */
rj_status rj_core_ready(const rj_game *game, rj_error *error);

/* Does the task apply to this game? */
bool rj_core_can(const rj_game *game, rj_task task);
/* Some tasks need a program or a library of the host. If it is missing, `error` names it. */
rj_status rj_core_find_tool(rj_task task, rj_error *error);
/* Runs whatever checks the game's kind has of its own, and sets `status`. True if the common check
 * is not to follow. */
bool rj_core_check_itself(rj_check *check, rj_status *status, rj_error *error);

/* A file of the built-in game, such as "game.json"; NULL if it has none of that name. */
const rj_embedded *rj_builtin_file(const char *name);

#endif
