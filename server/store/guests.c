#include "server/store/guests.h"

#include "server/store/db.h"

#include <assert.h>

int64_t rj_poster_key(int64_t proof, int64_t sender)
{
    return 2 + (sender ? sender : proof) % 1073741824;
}

void rj_store_note_registrant(rj_db *db, const rj_player *player)
{
    rj_db_run(db, "UPDATE players SET registrant = ?2 WHERE skeleton = ?1 AND guest <> 0",
              RJ_ARGS(RJ_TEXT(player->skeleton), RJ_INT(player->shown.sender)));
}

bool rj_store_guest_admits(rj_db *db, int64_t guest, const rj_player *player)
{
    if (rj_db_number(
            db,
            "SELECT 1 FROM tickets WHERE number = ?2 AND player = ?1 UNION ALL"
            " SELECT 1 FROM runs WHERE proof <> 0 AND proof = ?3 AND player + 0 = ?1 LIMIT 1",
            RJ_ARGS(RJ_INT(guest), RJ_INT(player->shown.ticket), RJ_INT(player->shown.proof)), 0))
        return true;
    /* A run with no proof at all was stored before there were any. */
    return player->shown.sender != 0 &&
           rj_db_number(db,
                        "SELECT 1 FROM players WHERE number = ?1 AND registrant NOT IN (-1, ?2)"
                        " AND EXISTS (SELECT 1 FROM runs WHERE player = ?1"
                        " AND (proof = 0 OR sender NOT IN (0, players.registrant)))",
                        RJ_ARGS(RJ_INT(guest), RJ_INT(player->shown.sender)), 0) != 0;
}

bool rj_store_guest_is_several(rj_db *db, int64_t guest)
{
    return rj_db_number(db,
                        "SELECT 1 FROM runs WHERE player = ?1 AND proof <> (SELECT proof FROM runs"
                        " WHERE player = ?1 AND proof <> 0 AND sender = 0 LIMIT 1) LIMIT 1",
                        RJ_ARGS(RJ_INT(guest)), 0) != 0;
}

/* With more runs than one write may read, the answer is no. */
static bool is_only_poster(rj_db *db, int64_t guest, int64_t poster_key)
{
    return rj_db_number(db,
                        "SELECT CASE WHEN count(*) < ?3 AND min(poster) = ?2 AND max(poster) = ?2"
                        " THEN 1 END FROM (SELECT " RJ_POSTER_KEY_SQL " AS poster FROM runs"
                        " WHERE player = ?1 LIMIT ?3) AS first_runs",
                        RJ_ARGS(RJ_INT(guest), RJ_INT(poster_key), RJ_INT(RJ_SWEEP_BATCH)), 0) != 0;
}

int64_t rj_store_set_poster_apart(rj_db *db, int64_t guest, int64_t poster_key, int64_t fresh)
{
    assert(poster_key > RJ_SHARED_GUEST);
    const rj_sql *poster = RJ_ARGS(RJ_INT(guest), RJ_INT(poster_key));
    int64_t known = rj_db_number(db,
                                 "SELECT number FROM players WHERE guest = ?2"
                                 " AND skeleton = (SELECT skeleton FROM players WHERE number = ?1)",
                                 poster, 0);
    if (known != 0)
        return known;
    if (is_only_poster(db, guest, poster_key)) {
        rj_db_run(db, "UPDATE players SET guest = ?2 WHERE number = ?1", poster);
        return guest;
    }
    rj_db_run(db,
              "INSERT INTO players (number, name, skeleton, guest, banned, registrant)"
              " SELECT ?3, name, skeleton, ?2, banned, registrant FROM players WHERE number = ?1",
              RJ_ARGS(RJ_INT(guest), RJ_INT(poster_key), RJ_INT(fresh)));
    return fresh;
}

void rj_store_forget_idle_guest(rj_db *db, int64_t number)
{
    rj_db_run(db,
              "DELETE FROM players WHERE number = ?1 AND guest <> 0 AND banned = 0 "
              "AND NOT EXISTS (SELECT 1 FROM runs WHERE player = ?1) "
              "AND NOT EXISTS (SELECT 1 FROM retired_runs WHERE player = ?1) "
              "AND NOT EXISTS (SELECT 1 FROM tickets WHERE player = ?1) "
              "AND NOT EXISTS (SELECT 1 FROM chores WHERE target = ?1)",
              RJ_ARGS(RJ_INT(number)));
}
