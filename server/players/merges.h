/* Making one player of two. */
#ifndef RJ_MERGES_H
#define RJ_MERGES_H

#include "server/players/players.h"

/* Gives `target`, of whom it takes the number, the runs, devices and accounts of the player
 * `source`, who is then gone. RJ_NOT_FOUND, RJ_CONFLICT. */
rj_status rj_players_merge(rj_store *store, int64_t source, rj_player *target, const rj_deed *deed,
                           rj_error *error);

/* Visits the number of each registered player who was merged into this one. */
rj_status rj_merges_each_source(rj_store *store, int64_t player,
                                void (*visit)(int64_t source, void *context), void *context,
                                rj_error *error);

/* A player cannot be erased or merged while runs are on their way to them, or from
 * them. Call the first before the write, and the second in it. RJ_CONFLICT. */
void rj_merges_finish(rj_store *store, int64_t player);
rj_status rj_merges_check_none(rj_db *db, int64_t player, rj_error *error);
/* In write work: puts it in the audit log that `target` gets runs from `source`. */
void rj_merges_log(rj_db *db, const char *action, const rj_id *source, int64_t target,
                   const rj_deed *deed);

#endif
