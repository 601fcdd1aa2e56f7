#include "server/store/queue.h"

#include "server/store/db.h"
#include "server/store/news.h"

#include <stdio.h>

rj_game_key rj_game_key_of(const char *id, const char *version)
{
    rj_game_key key;
    snprintf(key.text, sizeof key.text, "%s/%s", id, version);
    return key;
}

int64_t rj_store_count_pending_uploads(rj_db *db)
{
    return rj_db_number(db,
                        "SELECT (SELECT COUNT(*) FROM queue WHERE address < 0) + "
                        "(SELECT COUNT(*) FROM queue WHERE address > 0)",
                        NULL, 0);
}

int64_t rj_store_count_pending_from(rj_db *db, rj_address address)
{
    return rj_db_number(db, "SELECT COUNT(*) FROM queue WHERE address = ?1",
                        RJ_ARGS(RJ_INT(address)), 0);
}

void rj_store_enqueue(rj_db *db, const rj_game_key *game, const rj_claim *claim)
{
    int64_t first = rj_db_number(db, "SELECT MIN(turn) FROM queue WHERE game = ?1",
                                 RJ_ARGS(RJ_TEXT(game->text)), 0);
    int64_t turn =
        1 + rj_db_number(db, "SELECT MAX(turn) FROM queue WHERE address = ?1 AND game = ?2",
                         RJ_ARGS(RJ_INT(claim->address), RJ_TEXT(game->text)), first - 1);
    rj_db_defer(db,
                "INSERT INTO queue (run, game, address, turn, attempt, lost, lease_until) "
                "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                RJ_ARGS(RJ_INT(claim->run), RJ_TEXT(game->text), RJ_INT(claim->address),
                        RJ_INT(turn), RJ_INT(claim->attempt), RJ_INT(claim->lost),
                        RJ_INT(claim->lease_until)));
    if (claim->lease_until == 0)
        rj_db_tell_nodes(db, RJ_NEWS_OF_WORK);
}

bool rj_store_any_unclaimed(rj_db *db, rj_lease_range live)
{
    return rj_db_number(db, "SELECT 1 FROM queue WHERE lease_until NOT BETWEEN ?1 AND ?2 LIMIT 1",
                        RJ_ARGS(RJ_INT(live.from), RJ_INT(live.until)), 0);
}

size_t rj_store_list_unclaimed(rj_db *db, const rj_game_key *game, rj_lease_range live,
                               rj_claim *claims, size_t capacity)
{
    size_t count = 0;
    rj_rows *rows = rj_db_query(
        db,
        "SELECT run, address, lost, lease_until FROM queue WHERE game = ?1 "
        "AND lease_until NOT BETWEEN ?2 AND ?3 ORDER BY turn, run LIMIT ?4",
        RJ_ARGS(RJ_TEXT(game->text), RJ_INT(live.from), RJ_INT(live.until), RJ_INT(capacity)));
    while (count < capacity && rj_rows_next(rows))
        claims[count++] = (rj_claim){.run = rj_rows_int(rows, 0),
                                     .address = (rj_address)rj_rows_int(rows, 1),
                                     .lost = rj_rows_int(rows, 2),
                                     .lease_until = rj_rows_int(rows, 3)};
    rj_rows_close(rows);
    return count;
}

void rj_store_take_claim(rj_db *db, const rj_claim *claim)
{
    rj_db_defer(db, "UPDATE queue SET attempt = ?2, lost = ?3, lease_until = ?4 WHERE run = ?1",
                RJ_ARGS(RJ_INT(claim->run), RJ_INT(claim->attempt), RJ_INT(claim->lost),
                        RJ_INT(claim->lease_until)));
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
    rj_db_tell_nodes(db, claim->run);
    return rj_db_run(db, "DELETE FROM queue WHERE run = ?1 AND attempt = ?2",
                     RJ_ARGS(RJ_INT(claim->run), RJ_INT(claim->attempt))) > 0;
}

void rj_store_release_claims(rj_db *db)
{
    rj_db_run(db, "UPDATE queue SET lease_until = 0 WHERE lease_until <> 0", NULL);
}
