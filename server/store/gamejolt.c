#include "server/store/gamejolt.h"

#include "server/store/db.h"

bool rj_store_load_gamejolt_game(rj_db *db, int64_t id, rj_gamejolt_game *game)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(id), RJ_INT(RJ_MAX_GAMEJOLT_TABLES));
    rj_rows *rows = rj_db_query(db,
                                "SELECT private_key, primary_table, enrol, t.id, t.board"
                                " FROM gamejolt_games g JOIN gamejolt_tables t ON t.game = g.id"
                                " WHERE g.id = ?1 ORDER BY t.id LIMIT ?2",
                                arguments);
    game->id = id;
    for (game->table_count = 0; rj_rows_next(rows); game->table_count++) {
        rj_gamejolt_table *table = &game->tables[game->table_count];
        rj_text_copy(game->private_key, sizeof game->private_key, rj_rows_text(rows, 0));
        game->primary = rj_rows_int(rows, 1);
        game->enrol = rj_rows_int(rows, 2) != 0;
        table->id = rj_rows_int(rows, 3);
        rj_text_copy(table->board, sizeof table->board, rj_rows_text(rows, 4));
    }
    rj_rows_close(rows);
    return game->table_count > 0;
}

void rj_store_add_gamejolt_game(rj_db *db, const rj_gamejolt_game *game)
{
    rj_db_run(db,
              "INSERT INTO gamejolt_games (id, private_key, primary_table, enrol)"
              " VALUES (?1, ?2, ?3, ?4)",
              RJ_ARGS(RJ_INT(game->id), RJ_TEXT(game->private_key), RJ_INT(game->primary),
                      RJ_INT(game->enrol)));
    for (size_t i = 0; i < game->table_count; i++)
        rj_db_run(
            db, "INSERT INTO gamejolt_tables (game, id, board) VALUES (?1, ?2, ?3)",
            RJ_ARGS(RJ_INT(game->id), RJ_INT(game->tables[i].id), RJ_TEXT(game->tables[i].board)));
}

bool rj_store_delete_gamejolt_game(rj_db *db, int64_t id)
{
    return rj_db_run(db, "DELETE FROM gamejolt_games WHERE id = ?1", RJ_ARGS(RJ_INT(id))) > 0;
}

bool rj_store_load_gamejolt_user(rj_db *db, int64_t player, rj_gamejolt_user *user)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(player));
    rj_rows *rows = rj_db_query(
        db, "SELECT token_hash, guesses, guessed_at FROM gamejolt_users WHERE player = ?1",
        arguments);
    bool found = rj_rows_next(rows);
    if (found) {
        size_t size;
        const void *hash = rj_rows_blob(rows, 0, &size);
        *user = (rj_gamejolt_user){
            .player = player, .guesses = rj_rows_int(rows, 1), .guessed_at = rj_rows_int(rows, 2)};
        if (size == sizeof user->token.bytes)
            memcpy(user->token.bytes, hash, size);
    }
    rj_rows_close(rows);
    return found;
}

void rj_store_save_gamejolt_user(rj_db *db, const rj_gamejolt_user *user)
{
    rj_db_run(db,
              "INSERT INTO gamejolt_users (player, token_hash, guesses, guessed_at)"
              " VALUES (?1, ?2, ?3, ?4)"
              " ON CONFLICT (player) DO UPDATE SET guesses = ?3, guessed_at = ?4",
              RJ_ARGS(RJ_INT(user->player), RJ_BLOB(user->token.bytes, sizeof user->token.bytes),
                      RJ_INT(user->guesses), RJ_INT(user->guessed_at)));
}

void rj_store_delete_gamejolt_user(rj_db *db, int64_t player)
{
    rj_db_run(db, "DELETE FROM gamejolt_users WHERE player = ?1", RJ_ARGS(RJ_INT(player)));
}

void rj_store_load_gamejolt_form(rj_db *db, int64_t run, rj_gamejolt_form *form)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(run));
    rj_rows *rows =
        rj_db_query(db, "SELECT label, bare FROM gamejolt_scores WHERE run = ?1", arguments);
    if (rj_rows_next(rows)) {
        rj_text_copy(form->label, sizeof form->label, rj_rows_text(rows, 0));
        form->bare = rj_rows_int(rows, 1) != 0;
    }
    rj_rows_close(rows);
}

void rj_store_add_gamejolt_form(rj_db *db, int64_t run, const rj_gamejolt_form *form)
{
    rj_db_run(db,
              "INSERT INTO gamejolt_scores (run, label, bare)"
              " SELECT number, ?2, ?3 FROM runs WHERE number = ?1 ON CONFLICT (run) DO NOTHING",
              RJ_ARGS(RJ_INT(run), RJ_TEXT(form->label), RJ_INT(form->bare)));
}
