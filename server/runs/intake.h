/* An upload that has yet to be answered, and its work in the database. upload.c decides when.
 *
 * The board's rules are applied twice. Before the run is played they save a worker from playing
 * what will be refused, or what is stored already, unless playing it costs less than asking. Inside
 * the write they decide, since by then a ban, a changed board or a twin of this upload may have
 * come first. */
#ifndef RJ_INTAKE_H
#define RJ_INTAKE_H

#include "server/runs/answers.h"
#include "server/runs/entry.h"

typedef struct {
    rj_thread_work unpacking; /* first, so that it leads back here */
    rj_upload upload; /* its board is the attempt's, and its document is held until it is read */
    rj_sender sender;
    rj_attempt *attempt;
    rj_entry entry;
    int64_t resend_of; /* the stored run that this upload repeats, or 0 */
    rj_write write;    /* of the finished run */
    rj_status status;  /* of its verdict, and then of that write */
    rj_error error;
} rj_intake;

/* Work for the store, whose context is an rj_intake. Each applies the board's rules. For a resend
 * it sets `resend_of`, stores no run and gives RJ_OK. */
rj_status rj_intake_check(rj_db *db, void *context, rj_error *error);
rj_status rj_intake_store_finished(rj_db *db, void *context, rj_error *error);
rj_status rj_intake_store_pending(rj_db *db, void *context, rj_error *error);

/* The look-ups of the two writes: see rj_foresee. */
void rj_intake_foresee_finished(rj_db *db, void *context);
void rj_intake_foresee_pending(rj_db *db, void *context);

#endif
