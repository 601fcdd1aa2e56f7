/* What the Game Jolt protocol needs beyond boards, players and runs. */
#ifndef RJ_STORE_GAMEJOLT_H
#define RJ_STORE_GAMEJOLT_H

#include "server/store/players.h"

typedef struct {
    int64_t id;
    char board[RJ_MAX_ID + 1];
} rj_gamejolt_table;

typedef struct {
    int64_t id, primary;
    char private_key[RJ_MAX_GAMEJOLT_TEXT + 1];
    bool enrol;
    size_t table_count;
    rj_gamejolt_table tables[RJ_MAX_GAMEJOLT_TABLES];
} rj_gamejolt_game;

bool rj_store_load_gamejolt_game(rj_db *db, int64_t id, rj_gamejolt_game *game);
void rj_store_add_gamejolt_game(rj_db *db, const rj_gamejolt_game *game);
/* False if there was none. */
bool rj_store_delete_gamejolt_game(rj_db *db, int64_t id);

typedef struct {
    int64_t player;
    rj_token_hash token;
    int64_t guesses, guessed_at;
} rj_gamejolt_user;

bool rj_store_load_gamejolt_user(rj_db *db, int64_t player, rj_gamejolt_user *user);
/* Of a user who is there already, only the guesses change. */
void rj_store_save_gamejolt_user(rj_db *db, const rj_gamejolt_user *user);
void rj_store_delete_gamejolt_user(rj_db *db, int64_t player);

/* How a run came. */
typedef struct {
    char label[RJ_MAX_GAMEJOLT_TEXT + 1];
    bool bare;
} rj_gamejolt_form;

/* Leaves `form` as it was for a run that came another way. */
void rj_store_load_gamejolt_form(rj_db *db, int64_t run, rj_gamejolt_form *form);
/* Does nothing if the run has one, or is gone. */
void rj_store_add_gamejolt_form(rj_db *db, int64_t run, const rj_gamejolt_form *form);

#endif
