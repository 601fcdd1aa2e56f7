/* The levels of ID are the boards ID-N, where N is a whole number, however they were made. */
#ifndef RJ_BOARDS_LEVELS_H
#define RJ_BOARDS_LEVELS_H

#include "server/boards/board.h"
#include "server/store/boards.h"
#include "server/store/events.h"

/* It may be too long for a board's id. */
typedef struct {
    char text[RJ_MAX_ID + 24];
} rj_level_id;

/* "ID-" */
rj_level_id rj_levels_prefix(const char *id);
bool rj_is_level(const char *board, const char *id);

typedef struct {
    char text[RJ_MAX_TITLE + 1];
} rj_title;

/* A level's title from the declared one: its number replaces a word in braces, or is appended. */
rj_title rj_level_title(const char *level, const char *id, const char *title);

/* Reads settings that have `each`, for the range that `version` gives that start value; NULL for
 * the version that they name, or else the newest. Errors are RJ_INVALID_REQUEST. Always free the
 * plan's settings. */
rj_status rj_levels_read(const json_t *settings, const char *id, rj_games *games,
                         const rj_game *version, rj_level_plan *plan, rj_error *error);
/* In write work: queues that plan. Boards that exist already will be left as they are. */
rj_status rj_levels_plan(rj_db *db, rj_level_plan *plan, const rj_deed *deed, rj_error *error);
/* In write work: puts a plan of any kind behind those that wait. */
void rj_levels_queue(rj_db *db, rj_level_plan *plan, const rj_deed *deed);
/* After such a write: returns when all plans are carried out, or left to the background. */
void rj_levels_finish(rj_store *store, rj_games *games);
/* For the chore. */
rj_status rj_levels_do_batch(rj_db *db, rj_games *games, bool *done, rj_error *error);

/* An overall board has the metric, the periods and the versions of its first level, and is private
 * if that is. */
void rj_overall_inherit(rj_board *overall, const rj_board *first);
/* It counts the levels whose periods, and for a sum whose metric, are the same. */
bool rj_overall_counts(const rj_board *overall, const rj_board *level);

#endif
