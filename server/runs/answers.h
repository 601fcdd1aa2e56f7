/* Answering an upload from what is on disk. */
#ifndef RJ_ANSWERS_H
#define RJ_ANSWERS_H

#include "server/runs/attempt.h"

/* Somebody who is owed one call of `done`. */
typedef struct {
    rj_upload_done *done;
    void *context;
    rj_address address;
    int64_t deadline; /* in ticks: from then on, `pending` is an answer */
} rj_sender;

void rj_answer_error(const rj_sender *sender, rj_status status, const rj_error *error);
/* With the attempt's run, as it has just been written. */
void rj_answer_now(const rj_sender *sender, const rj_attempt *attempt);

/* These two wait for a verdict until the deadline, without a thread. The first takes the run out of
 * an attempt that has just stored it as pending. The second tries a failed run again. */
void rj_answer_when_judged(const rj_sender *sender, rj_attempt *attempt);
void rj_answer_resend(const rj_sender *sender, rj_runs *runs, int64_t run);

/* Once a pending run's verdict is on disk. */
void rj_answer_waiting(rj_runs *runs, int64_t run);

#endif
