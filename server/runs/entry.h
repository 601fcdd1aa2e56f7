/* What a board asks of a run before it is worth playing. */
#ifndef RJ_ENTRY_H
#define RJ_ENTRY_H

#include "server/runs/runs.h"
#include "server/store/tickets.h"

/* What an upload says beside its replay. */
typedef struct {
    bool has_seed, has_ticket;
    int64_t ticket; /* 0 also for an id that this server never gave */
    int64_t received_at;
} rj_entry;

/* Reads an upload's replay, with the board's defaults, and finds its game. */
rj_status rj_entry_read(const rj_runs_parts *parts, const rj_upload *upload, rj_entry *entry,
                        const rj_game **game, rj_replay *replay, rj_error *error);

/* For work: loads the board as it is now, and sees that it takes this player. */
rj_status rj_entry_admit(rj_db *db, rj_board *board, rj_player *player, bool enrol, int64_t now,
                         rj_error *error);
rj_status rj_entry_check_open(const rj_board *board, rj_error *error);

/* Checks version, players, start, ticket and seed, and finds the run's period. `ticket` is NULL
 * unless the upload names one of this player's for this board. */
rj_status rj_entry_check(const rj_secret *secret, const rj_board *board, const rj_spec *spec,
                         const rj_entry *entry, const rj_ticket *ticket, const rj_replay *replay,
                         int64_t *period, rj_error *error);

int64_t rj_ticket_expiry(const rj_board *board, const rj_ticket *ticket);

#endif
