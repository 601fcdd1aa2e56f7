/* Making, changing and deleting boards. */
#ifndef RJ_BOARD_EDITS_H
#define RJ_BOARD_EDITS_H

#include "server/boards/boards.h"
#include "server/store/changes.h"

typedef struct {
    char text[40];
} rj_board_tag;

/* Differs for every board, and after every change to one. */
rj_board_tag rj_board_tag_of(const rj_board *board);

/* What an admin asks for. */
typedef struct {
    const char *id;
    const json_t *settings;
    bool partial;         /* they name only what is to change */
    const char *if_match; /* unless NULL: "*", or text that holds the board's tag */
    bool only_new;
    bool delete_runs; /* those beyond a lower `keep`; else RJ_WOULD_DELETE, if there are any */
    const rj_deed *deed;
} rj_board_edit;

typedef struct {
    bool created;
    int64_t boards;
    int64_t doomed_runs; /* with RJ_WOULD_DELETE */
} rj_edit_result;

/* RJ_INVALID_REQUEST, RJ_NOT_FOUND, RJ_BOARD_IN_USE, RJ_CHANGED_SINCE, RJ_WOULD_DELETE. */
rj_status rj_boards_save(rj_boards *boards, const rj_board_edit *edit, rj_board *board,
                         rj_edit_result *result, rj_error *error);
/* With all its runs and tickets. RJ_NOT_FOUND. */
rj_status rj_boards_delete(rj_boards *boards, const char *id, const rj_deed *deed, rj_error *error);

/* For read work: fails as the edit would, and adds to the result's `doomed_runs`. */
rj_status rj_edit_rehearse(rj_db *db, rj_games *games, const rj_board_edit *edit,
                           rj_edit_result *result, rj_error *error);
/* RJ_WOULD_DELETE if there are any. */
rj_status rj_edit_refuse_deleting(const rj_edit_result *result, rj_error *error);

/* ---- For write work ---- */

/* With RJ_INVALID_REQUEST or RJ_BOARD_IN_USE, it has written nothing. */
rj_status rj_edit_apply(rj_db *db, rj_games *games, const rj_board_edit *edit, rj_error *error);
rj_status rj_board_delete(rj_db *db, int64_t number, const char *id, const rj_deed *deed,
                          rj_error *error);
/* Stores it as it is. Without a deed, the audit log hears nothing. */
rj_status rj_board_store(rj_db *db, const rj_board *board, rj_change_kind kind, const rj_deed *deed,
                         rj_error *error);
/* Stores a board whose id is free, and sets its number and revision. */
rj_status rj_board_add(rj_db *db, rj_board *board, const rj_deed *deed, rj_error *error);
/* Stores new settings in the place of `before`, whose runs they suit, and ranks it again if they
 * call for that. */
rj_status rj_board_replace(rj_db *db, const rj_board *before, rj_board *board, const rj_deed *deed,
                           rj_error *error);

#endif
