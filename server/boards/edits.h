/* What an admin's boards and a manifest's have in common. */
#ifndef RJ_BOARD_EDITS_H
#define RJ_BOARD_EDITS_H

#include "server/boards/boards.h"

/* In write work: stores a board whose id is free, and sets its number and revision. */
rj_status rj_board_add(rj_db *db, rj_board *board, const char *actor, int64_t now, rj_error *error);

#endif
