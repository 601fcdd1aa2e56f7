/* Which of a Game Jolt game's tables is which board. */
#include "server/base/json_writer.h"
#include "server/boards/settings.h"
#include "server/formats/document.h"
#include "server/gamejolt/gamejolt.h"
#include "server/store/boards.h"
#include "server/store/events.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ID_DIGITS = 15 /* exact in a double */
};

typedef struct {
    char text[24];
} id_text;

typedef struct {
    int64_t id;
    const rj_deed *deed;
    rj_gamejolt_game *game;
    bool created;
} game_task;

static id_text text_of(int64_t id)
{
    id_text written;
    snprintf(written.text, sizeof written.text, "%" PRId64, id);
    return written;
}

bool rj_gamejolt_read_id(const char *text, int64_t *id)
{
    size_t digits = strspn(text, "0123456789");
    *id = digits <= ID_DIGITS && !text[digits] && text[0] != '0' ? strtoll(text, NULL, 10) : 0;
    return *id > 0;
}

static rj_status read_tables(const json_t *settings, rj_gamejolt_game *game, rj_error *error)
{
    json_t *tables = rj_field(settings, "tables"), *board;
    const char *id;
    if (json_object_size(tables) == 0 || json_object_size(tables) > RJ_MAX_GAMEJOLT_TABLES)
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "tables: must map 1 to %d table ids to boards, as in {\"101\": \"shmup\"}",
                       RJ_MAX_GAMEJOLT_TABLES);
    json_object_foreach(tables, id, board)
    {
        rj_gamejolt_table *table = &game->tables[game->table_count++];
        char place[sizeof "tables." + ID_DIGITS];
        if (!rj_gamejolt_read_id(id, &table->id))
            return rj_fail(error, RJ_INVALID_REQUEST,
                           "tables: a table's id is a whole number above 0, not \"%.40s\"", id);
        snprintf(place, sizeof place, "tables.%s", id);
        rj_status status = rj_value_text(board, place, table->board, sizeof table->board, error);
        if (status != RJ_OK)
            return status;
    }
    game->primary = game->tables[0].id;
    rj_status status =
        rj_field_int(settings, "primary", 1, RJ_MAX_SAFE_INTEGER, &game->primary, error);
    if (status == RJ_OK && !json_object_get(tables, text_of(game->primary).text))
        return rj_fail(error, RJ_INVALID_REQUEST, "primary: %" PRId64 " is not in tables",
                       game->primary);
    return status;
}

static rj_status read_game(const json_t *settings, rj_gamejolt_game *game, rj_error *error)
{
    static const char *const keys[] = {"private_key", "tables", "primary", "enrol"};
    rj_status status = rj_settings_check_keys(settings, keys, RJ_COUNT(keys), error);
    if (status == RJ_OK)
        status = rj_field_text(settings, "private_key", game->private_key, sizeof game->private_key,
                               error);
    if (status == RJ_OK && !game->private_key[0])
        status = rj_fail(error, RJ_INVALID_REQUEST, "private_key: is required");
    if (status == RJ_OK)
        status = rj_field_bool(settings, "enrol", &game->enrol, error);
    return status == RJ_OK ? read_tables(settings, game, error) : status;
}

void rj_gamejolt_write_game(const rj_gamejolt_game *game, rj_buffer *out)
{
    rj_json_object(out, NULL);
    rj_json_text(out, "game_id", text_of(game->id).text);
    rj_json_object(out, "tables");
    for (size_t i = 0; i < game->table_count; i++)
        rj_json_text(out, text_of(game->tables[i].id).text, game->tables[i].board);
    rj_json_end_object(out);
    rj_json_text(out, "primary", text_of(game->primary).text);
    rj_json_bool(out, "enrol", game->enrol);
    rj_json_end_object(out);
}

static rj_status log_game(rj_db *db, const game_task *task, const char *action, rj_error *error)
{
    rj_buffer details = {0};
    rj_gamejolt_write_game(task->game, &details);
    rj_status status = rj_buffer_status(&details, error);
    if (status == RJ_OK)
        rj_store_add_deed(db, task->deed, (rj_event){.action = action, .details = details.data});
    rj_buffer_free(&details);
    return status;
}

static rj_status save_game(rj_db *db, void *context, rj_error *error)
{
    game_task *task = context;
    const rj_gamejolt_game *game = task->game;
    for (size_t i = 0; i < game->table_count; i++)
        if (rj_store_board_number(db, game->tables[i].board) == 0)
            return rj_fail(error, RJ_INVALID_REQUEST,
                           "tables.%" PRId64 ": there is no board \"%s\"", game->tables[i].id,
                           game->tables[i].board);
    task->created = !rj_store_delete_gamejolt_game(db, game->id);
    rj_store_add_gamejolt_game(db, game);
    return log_game(db, task, "gamejolt_saved", error);
}

rj_status rj_gamejolt_save_game(rj_store *store, int64_t id, const json_t *settings,
                                const rj_deed *deed, rj_gamejolt_game *game, bool *created,
                                rj_error *error)
{
    game_task task = {id, deed, game, false};
    *game = (rj_gamejolt_game){.id = id, .enrol = true};
    rj_status status = read_game(settings, game, error);
    if (status == RJ_OK)
        status = rj_store_write(store, save_game, &task, error);
    *created = task.created;
    return status;
}

static rj_status find_game(rj_db *db, void *context, rj_error *error)
{
    const game_task *task = context;
    if (!rj_store_load_gamejolt_game(db, task->id, task->game))
        return rj_fail(error, RJ_NOT_FOUND, "game_id: %" PRId64 " is not set up on this server",
                       task->id);
    return RJ_OK;
}

rj_status rj_gamejolt_find_game(rj_store *store, int64_t id, rj_gamejolt_game *game,
                                rj_error *error)
{
    return rj_store_read(store, find_game, &(game_task){.id = id, .game = game}, error);
}

static rj_status delete_game(rj_db *db, void *context, rj_error *error)
{
    const game_task *task = context;
    rj_status status = find_game(db, context, error);
    if (status != RJ_OK)
        return status;
    rj_store_delete_gamejolt_game(db, task->id);
    return log_game(db, task, "gamejolt_deleted", error);
}

rj_status rj_gamejolt_delete_game(rj_store *store, int64_t id, const rj_deed *deed, rj_error *error)
{
    rj_gamejolt_game game;
    return rj_store_write(store, delete_game, &(game_task){id, deed, &game, false}, error);
}
