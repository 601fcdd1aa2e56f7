/* Putting deliveries in the outbox. All of this is for write work. */
#ifndef RJ_ANNOUNCE_H
#define RJ_ANNOUNCE_H

#include "server/boards/boards.h"
#include "server/store/deliveries.h"
#include "server/store/runs.h"

enum {
    RJ_RESCORE_WAIT_MS = 15000 /* until a delivery looks again whether the re-score is over */
};

/* What a run was before the change that is announced. A new one was pending, with no flags. */
typedef struct {
    rj_run_status status;
    unsigned flag_set;
} rj_run_before;

/* Tells of a run that has become listed, held or flagged. Call it before the run's row is saved:
 * it is weighed against the board as that stood without it. A held run needs no `boards`. */
void rj_announce_run(rj_db *db, rj_boards *boards, const rj_board *board, const rj_run *run,
                     rj_run_before before);

/* As rj_board_load, but false only if the board has been deleted, or the work has failed. */
bool rj_announced_board(rj_db *db, int64_t number, rj_board *board);
/* As that, where it may be an overall board: it comes with what it has from its levels. */
bool rj_announced_any_board(rj_db *db, rj_boards *boards, int64_t number, rj_board *board);
/* Is the webhook to hear of this event on this board? */
bool rj_webhook_wants(const rj_webhook *hook, rj_hook_event event, const rj_board *board);
/* Adds `delivery` as a pending one of the webhook, unless one with the same event and subject was
 * made after `since`. */
void rj_announce(rj_db *db, const rj_webhook *hook, rj_delivery *delivery, const char *subject,
                 int64_t since);

#endif
