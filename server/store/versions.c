#include "server/store/versions.h"

#include "server/store/db.h"

static bool is_tied_to(rj_db *db, const rj_game_key *game, const char *digest)
{
    return rj_db_number(db, "SELECT 1 FROM game_versions WHERE game = ?1 AND digest = ?2",
                        RJ_ARGS(RJ_TEXT(game->text), RJ_TEXT(digest)), 0);
}

bool rj_store_note_digest(rj_db *db, const rj_game_key *game, const char *digest)
{
    if (rj_db_look_up_number(db, "SELECT used FROM game_versions WHERE game = ?1 AND digest = ?2",
                             RJ_ARGS(RJ_TEXT(game->text), RJ_TEXT(digest)), 0))
        return true;
    rj_db_run(db,
              "INSERT INTO game_versions (game, digest, used) VALUES (?1, ?2, 1) "
              "ON CONFLICT (game) DO UPDATE SET used = 1 "
              "WHERE game_versions.used = 0 AND game_versions.digest = ?2",
              RJ_ARGS(RJ_TEXT(game->text), RJ_TEXT(digest)));
    return is_tied_to(db, game, digest);
}

bool rj_store_digest_differs(rj_db *db, const rj_game_key *game, const char *digest)
{
    return rj_db_look_up_number(db, "SELECT 1 FROM game_versions WHERE game = ?1 AND digest <> ?2",
                                RJ_ARGS(RJ_TEXT(game->text), RJ_TEXT(digest)), 0);
}

bool rj_store_version_used(rj_db *db, const rj_game_key *game)
{
    return rj_db_number(db,
                        "SELECT 1 WHERE EXISTS (SELECT 1 FROM game_versions WHERE game = ?1 AND "
                        "used = 1) OR EXISTS (SELECT 1 FROM queue WHERE game = ?1)",
                        RJ_ARGS(RJ_TEXT(game->text)), 0);
}

bool rj_store_tie_digest(rj_db *db, const rj_game_key *game, const char *digest, rj_tie how)
{
    rj_db_run(db,
              "INSERT INTO game_versions (game, digest, used) VALUES (?1, ?2, 0) "
              "ON CONFLICT DO NOTHING",
              RJ_ARGS(RJ_TEXT(game->text), RJ_TEXT(digest)));
    if (is_tied_to(db, game, digest))
        return true;
    if (how == RJ_TIE_IF_NEW || (how == RJ_TIE_IF_UNUSED && rj_store_version_used(db, game)))
        return false;
    return rj_db_run(db,
                     "UPDATE game_versions SET digest = ?2 WHERE game = ?1 AND "
                     "NOT EXISTS (SELECT 1 FROM game_archives WHERE game = ?1)",
                     RJ_ARGS(RJ_TEXT(game->text), RJ_TEXT(digest))) > 0;
}

void rj_store_untie_unused(rj_db *db, const rj_game_key *game)
{
    if (!rj_store_version_used(db, game))
        rj_db_run(db, "DELETE FROM game_versions WHERE game = ?1", RJ_ARGS(RJ_TEXT(game->text)));
}

void rj_store_each_digest(rj_db *db,
                          void (*visit)(const char *game, const char *digest, void *context),
                          void *context)
{
    rj_rows *rows = rj_db_query(db, "SELECT game, digest FROM game_versions", NULL);
    while (rj_rows_next(rows))
        visit(rj_rows_text(rows, 0), rj_rows_text(rows, 1), context);
    rj_rows_close(rows);
}
