/* Counts of the uploads that were refused before they became runs. */
#ifndef RJ_STORE_REFUSALS_H
#define RJ_STORE_REFUSALS_H

#include "server/store/store.h"

/* Those of one board, version and code. */
typedef struct {
    int64_t board;
    char version[RJ_MAX_ID + 1]; /* "": not one that this server has */
    rj_status code;
    int64_t uploads, first_at, last_at;
    rj_error why; /* what the last was told */
} rj_refusal_tally;

/* Adds to the stored count, unless the board is gone. */
void rj_store_add_refusals(rj_db *db, const rj_refusal_tally *tally);
/* Deletes the counts last added to before `since`, and those beyond RJ_KEPT_REFUSALS. */
void rj_store_trim_refusals(rj_db *db, int64_t since);

/* Those last added to at `since` or later, the largest first. `board` 0: all. */
typedef void rj_refusal_visitor(const rj_refusal_tally *tally, const char *board, void *context);
void rj_store_each_refusal(rj_db *db, int64_t board, int64_t since, rj_refusal_visitor *visit,
                           void *context);

#endif
