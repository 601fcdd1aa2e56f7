/* Moving one board to a version of its game. runs/release.c does so for all of a game's. */
#ifndef RJ_BOARDS_RELEASES_H
#define RJ_BOARDS_RELEASES_H

#include "server/boards/boards.h"

/* What becomes of the runs of other versions. */
typedef enum {
    RJ_RUNS_KEEP,    /* they stay in the ranks */
    RJ_RUNS_RESCORE, /* they leave the ranks, until a job has played them under this version */
    RJ_RUNS_AFRESH,  /* they stay on the board, which is archived; a new one gets its id */
    RJ_RUNS_CHOICE_COUNT
} rj_runs_choice;

extern const char *const rj_runs_choices[RJ_RUNS_CHOICE_COUNT];

typedef struct {
    rj_board board;     /* as it will be */
    bool other_runs;    /* it has runs of other versions */
    bool other_entries; /* and some of those may be in its ranks */
    bool changes;
} rj_move;

/* For any work. RJ_INVALID_REQUEST if the board's settings do not suit the version. */
rj_status rj_move_prepare(rj_db *db, rj_games *games, const rj_board *board, const char *version,
                          rj_runs_choice choice, rj_move *move, rj_error *error);
/* For write work. */
rj_status rj_move_apply(rj_db *db, const rj_board *board, rj_runs_choice choice, rj_move *move,
                        const rj_deed *deed, rj_error *error);
/* For write work: makes an overall board for the archives that its levels will get, if any has
 * runs. They have `old_version`. */
rj_status rj_move_archive_overall(rj_db *db, const rj_board *overall, const char *old_version,
                                  const rj_deed *deed, rj_error *error);

/* For any work: are runs missing from its ranks that a job is about to score anew? */
bool rj_board_is_refilling(rj_db *db, const rj_board *board);

#endif
