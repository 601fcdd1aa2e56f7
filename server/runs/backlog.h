/* Works through the runs that are pending in the database. */
#ifndef RJ_BACKLOG_H
#define RJ_BACKLOG_H

#include "server/runs/attempt.h"

typedef struct rj_backlog rj_backlog;

/* Sets runs->backlog. */
rj_status rj_backlog_open(rj_runs *runs, rj_error *error);
/* Stop it before its crew is closed, and free it after. */
void rj_backlog_stop(rj_backlog *backlog);
void rj_backlog_free(rj_backlog *backlog);

/* Says that there may be a run to claim. */
void rj_backlog_wake(rj_backlog *backlog);
/* Until when a claim made now holds. */
int64_t rj_backlog_lease(const rj_runs *runs, int64_t now);
/* Takes over an attempt whose job is in the pool and whose claim is on disk. */
void rj_backlog_adopt(rj_attempt *attempt);

/* For write work: makes a failed run pending again. */
void rj_backlog_requeue(rj_db *db, const rj_board *board, rj_run *run, rj_address address);

#endif
