/* Moving one board to a version of its game. runs/release.c does so for all of a game's.
 *
 * A board whose runs are to be scored anew is frozen as it moves. Its stored bests, which hold all
 * that an entry shows, then stay as they are while the runs change under them: an entry can only
 * follow its player's name, or go when its run is withdrawn (bests.c). The job thaws the board when
 * it has played every run. That ranks it anew, which takes effect in one transaction (chores.h). So
 * the board is whole at all times, and on one scale. */
#ifndef RJ_BOARDS_RELEASES_H
#define RJ_BOARDS_RELEASES_H

#include "server/boards/boards.h"

/* What becomes of the runs of other versions. */
typedef enum {
    RJ_RUNS_KEEP,    /* they stay in the ranks */
    RJ_RUNS_RESCORE, /* they are ranked once a job has played them under this version */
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
/* For write work. `job` is to thaw the board, if this freezes it. RJ_OVERLOADED while its stored
 * bests are stale, and so not fit to be frozen. */
rj_status rj_move_apply(rj_db *db, const rj_board *board, rj_runs_choice choice, rj_move *move,
                        int64_t job, const rj_deed *deed, rj_error *error);
/* For write work. It is left frozen if that was done by another job, which is still at work on it.
 */
rj_status rj_board_thaw(rj_db *db, int64_t number, int64_t job, rj_error *error);
/* For write work: makes an overall board for the archives that its levels will get, if any has
 * runs. They have `old_version`. */
rj_status rj_move_archive_overall(rj_db *db, const rj_board *overall, const char *old_version,
                                  const rj_deed *deed, rj_error *error);

/* For any work: is a job at work that may yet give its runs better scores? */
bool rj_board_is_being_rescored(rj_db *db, const rj_board *board);

#endif
