/* Pages of a board's entries. Work must call none of this. */
#ifndef RJ_ENTRIES_H
#define RJ_ENTRIES_H

#include "server/boards/boards.h"
#include "server/boards/ranks.h"

/* Start from a zeroed one, and always call rj_entries_free. */
typedef struct {
    rj_slice slice;
    size_t total;   /* on the whole board in that period */
    uint64_t stamp; /* as rj_entries_stamp gave it at that moment */
    rj_buffer json; /* the array of entries */
} rj_entries;

/* The places alone, without `json`. */
rj_status rj_entries_select(rj_boards *boards, const rj_board *board, const rj_selection *selection,
                            rj_entries *entries, rj_error *error);
rj_status rj_entries_list(rj_boards *boards, const rj_board *board, const rj_selection *selection,
                          rj_entries *entries, rj_error *error);
/* As that, if that period is in memory. It never waits. */
bool rj_entries_peek(rj_boards *boards, const rj_board *board, const rj_selection *selection,
                     rj_entries *entries);
void rj_entries_free(rj_entries *entries);

/* A number that stays the same for as long as every page of that period does, and that no other
 * period ever has. 0 if the period is not in memory. It never waits. */
uint64_t rj_entries_stamp(rj_boards *boards, const rj_board *board, int64_t period);

#endif
