/* Taking a player off the boards: by a ban, which can be lifted, or by erasure, which cannot. */
#include "server/boards/boards.h"
#include "server/players/players.h"
#include "server/store/events.h"

typedef struct {
    int64_t number;
    bool banned;
    const rj_deed *deed;
    rj_player *player;
} order;

static void log_deed(rj_db *db, const order *task, const char *action)
{
    rj_store_add_event(db, &(rj_event){.at = task->deed->now,
                                       .actor = task->deed->actor,
                                       .action = action,
                                       .player = task->number,
                                       .reason = task->deed->reason});
}

/* A banned player has no bests, so finding theirs again takes them off every board. */
static rj_status save_ban(rj_db *db, rj_player *player, bool banned, rj_error *error)
{
    if (player->banned == banned)
        return RJ_OK;
    player->banned = banned;
    rj_store_update_player(db, player);
    return rj_bests_refresh_player(db, player->number, error);
}

static rj_status set_ban(rj_db *db, void *context, rj_error *error)
{
    const order *task = context;
    bool found = rj_player_load(db, task->number, task->player);
    if (!found && (task->banned || !rj_store_lift_erased_ban(db, task->number)))
        return rj_fail(error, RJ_NOT_FOUND, "there is no such player");
    log_deed(db, task, task->banned ? "ban" : "unban");
    return found ? save_ban(db, task->player, task->banned, error) : RJ_OK;
}

rj_status rj_players_set_ban(rj_store *store, int64_t number, bool banned, const rj_deed *deed,
                             rj_player *player, rj_error *error)
{
    *player = (rj_player){0};
    return rj_store_write(store, set_ban, &(order){number, banned, deed, player}, error);
}

static rj_status erase(rj_db *db, void *context, rj_error *error)
{
    const order *task = context;
    rj_player player;
    if (!rj_player_load(db, task->number, &player))
        return rj_fail(error, RJ_NOT_FOUND, "there is no such player");
    if (player.banned)
        rj_store_add_erased_ban(db, &player);
    rj_status status = save_ban(db, &player, true, error);
    rj_store_delete_player(db, player.number);
    log_deed(db, task, "erase");
    return status;
}

rj_status rj_players_erase(rj_store *store, int64_t number, const rj_deed *deed, rj_error *error)
{
    return rj_store_write(store, erase, &(order){.number = number, .deed = deed}, error);
}
