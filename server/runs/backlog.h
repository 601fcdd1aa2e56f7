/* Works through the runs that are pending in the database. */
#ifndef RJ_BACKLOG_H
#define RJ_BACKLOG_H

#include "server/runs/attempt.h"

typedef struct rj_backlog rj_backlog;

/* Sets runs->backlog. It works until the agenda is closed: free it after that. */
rj_status rj_backlog_open(rj_runs *runs, rj_error *error);
void rj_backlog_free(rj_backlog *backlog);

/* Says that there may be a run to claim. */
void rj_backlog_wake(rj_backlog *backlog);

/* Takes over a held attempt whose claim is on disk, and whose job is in the pool unless it is
 * `from_disk`. */
void rj_backlog_adopt(rj_attempt *attempt);
/* Its job has ended, so the next run can be claimed while this one's verdict is written. */
void rj_backlog_note_played(rj_attempt *attempt);
/* Frees an attempt that it had adopted. */
void rj_backlog_drop(rj_attempt *attempt);

#endif
