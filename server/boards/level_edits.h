/* Making, changing and deleting all the levels of an id. */
#ifndef RJ_BOARDS_LEVEL_EDITS_H
#define RJ_BOARDS_LEVEL_EDITS_H

#include "server/boards/edits.h"
#include "server/store/boards.h"

/* As rj_boards_save. Whole settings have `each`, and make the levels that are missing. Partial ones
 * are tried on every level before any is changed. */
rj_status rj_boards_save_levels(rj_boards *boards, const rj_board_edit *edit,
                                rj_edit_result *result, rj_error *error);
rj_status rj_boards_delete_levels(rj_boards *boards, const char *id, const rj_deed *deed,
                                  rj_error *error);

/* For the chore: one batch of a plan that edits or deletes. It moves the plan on. */
rj_status rj_levels_change_some(rj_db *db, rj_games *games, rj_level_plan *plan, rj_error *error);

#endif
