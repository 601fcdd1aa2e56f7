/* An admin's decisions about runs. Each goes into the audit log, and each can be undone. */
#ifndef RJ_REVIEW_H
#define RJ_REVIEW_H

#include "server/runs/runs.h"

typedef enum {
    RJ_APPROVE,
    RJ_HOLD,
    RJ_REMOVE,
    RJ_RESTORE,
    RJ_RETRY,
    RJ_ACTION_COUNT
} rj_action;

extern const char *const rj_actions[RJ_ACTION_COUNT];

/* RJ_CONFLICT where the action makes no sense for the run's status. */
rj_status rj_review_decide(rj_runs *runs, int64_t run, rj_action action, const char *reason,
                           int64_t now, rj_error *error);

#endif
