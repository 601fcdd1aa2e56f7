#include "server/store/queue.h"

#include "server/store/db.h"

#include <stdio.h>

rj_game_key rj_game_key_of(const char *id, const char *version)
{
    rj_game_key key;
    snprintf(key.text, sizeof key.text, "%s/%s", id, version);
    return key;
}

int64_t rj_store_count_pending(rj_db *db)
{
    return rj_db_number(db, "SELECT COUNT(*) FROM queue", NULL, 0);
}

int64_t rj_store_count_pending_from(rj_db *db, rj_address address)
{
    return rj_db_number(db, "SELECT COUNT(*) FROM queue WHERE address = ?1",
                        RJ_ARGS(RJ_INT(address)), 0);
}

void rj_store_enqueue(rj_db *db, const rj_game_key *game, const rj_claim *claim)
{
    int64_t turn = rj_db_number(db, "SELECT MIN(turn) FROM queue WHERE game = ?1",
                                RJ_ARGS(RJ_TEXT(game->text)), 0) +
                   rj_store_count_pending_from(db, claim->address);
    rj_db_run(db,
              "INSERT INTO queue (run, game, address, turn, attempt, lost, lease_until) "
              "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
              RJ_ARGS(RJ_INT(claim->run), RJ_TEXT(game->text), RJ_INT(claim->address), RJ_INT(turn),
                      RJ_INT(claim->attempt), RJ_INT(claim->lost), RJ_INT(claim->lease_until)));
}

bool rj_store_has_work(rj_db *db, const rj_game_key *game, int64_t now)
{
    if (!game)
        return rj_db_number(db, "SELECT 1 FROM queue WHERE lease_until < ?1 LIMIT 1",
                            RJ_ARGS(RJ_INT(now)), 0);
    return rj_db_number(db, "SELECT 1 FROM queue WHERE game = ?1 AND lease_until < ?2 LIMIT 1",
                        RJ_ARGS(RJ_TEXT(game->text), RJ_INT(now)), 0);
}

bool rj_store_claim(rj_db *db, const rj_game_key *game, int64_t now, int64_t lease_until,
                    rj_claim *claim)
{
    rj_rows *row = rj_db_query(db,
                               "SELECT run, address, lost, lease_until FROM queue "
                               "WHERE game = ?1 AND lease_until < ?2 "
                               "ORDER BY turn, run LIMIT 1 {skip_locked}",
                               RJ_ARGS(RJ_TEXT(game->text), RJ_INT(now)));
    bool found = rj_rows_next(row);
    if (found) {
        /* Attempt numbers never repeat, not even when a failed run is queued afresh. */
        *claim = (rj_claim){
            .run = rj_rows_int(row, 0),
            .address = (rj_address)rj_rows_int(row, 1),
            .attempt = rj_number_next(now),
            .lost = rj_rows_int(row, 2) + (rj_rows_int(row, 3) != 0),
            .lease_until = lease_until,
        };
    }
    rj_rows_close(row);
    if (found)
        rj_db_run(db, "UPDATE queue SET attempt = ?2, lost = ?3, lease_until = ?4 WHERE run = ?1",
                  RJ_ARGS(RJ_INT(claim->run), RJ_INT(claim->attempt), RJ_INT(claim->lost),
                          RJ_INT(lease_until)));
    return found;
}

bool rj_store_save_claim(rj_db *db, const rj_claim *claim)
{
    return rj_db_run(db,
                     "UPDATE queue SET lost = ?3, lease_until = ?4 WHERE run = ?1 AND attempt = ?2",
                     RJ_ARGS(RJ_INT(claim->run), RJ_INT(claim->attempt), RJ_INT(claim->lost),
                             RJ_INT(claim->lease_until))) > 0;
}

bool rj_store_finish_claim(rj_db *db, const rj_claim *claim)
{
    return rj_db_run(db, "DELETE FROM queue WHERE run = ?1 AND attempt = ?2",
                     RJ_ARGS(RJ_INT(claim->run), RJ_INT(claim->attempt))) > 0;
}

void rj_store_release_claims(rj_db *db)
{
    rj_db_run(db, "UPDATE queue SET lease_until = 0 WHERE lease_until <> 0", NULL);
}
