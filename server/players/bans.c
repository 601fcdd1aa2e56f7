/* Taking a player off the boards: by a ban, which can be lifted, or by erasure, which cannot. */
#include "server/boards/boards.h"
#include "server/boards/chores.h"
#include "server/players/merges.h"
#include "server/store/identities.h"
#include "server/store/moves.h"

typedef struct {
    int64_t number;
    bool banned;
    const rj_deed *deed;
    rj_player *player;
} player_change;

static void log_event(rj_db *db, const player_change *task, const char *action)
{
    rj_store_add_deed(db, task->deed, (rj_event){.action = action, .player = task->number});
}

/* A banned player has no bests, so refreshing theirs deletes them, or brings them back. */
static rj_status save_ban(rj_db *db, rj_player *player, bool banned, rj_error *error)
{
    if (player->banned == banned)
        return RJ_OK;
    player->banned = banned;
    rj_store_update_player(db, player);
    if (banned)
        rj_bests_hide_player(db, player->number);
    return rj_chore_start(db, RJ_CHORE_REFRESH_PLAYER, player->number, INT64_MAX, error);
}

static rj_status set_ban(rj_db *db, void *context, rj_error *error)
{
    const player_change *task = context;
    bool found = rj_player_load(db, task->number, task->player);
    if (!found && (task->banned || !rj_store_lift_erased_ban(db, task->number)))
        return rj_fail(error, RJ_NOT_FOUND, "there is no such player");
    log_event(db, task, task->banned ? "ban" : "unban");
    return found ? save_ban(db, task->player, task->banned, error) : RJ_OK;
}

rj_status rj_players_set_ban(rj_store *store, int64_t number, bool banned, const rj_deed *deed,
                             rj_player *player, rj_error *error)
{
    *player = (rj_player){0};
    rj_status status =
        rj_store_write(store, set_ban, &(player_change){number, banned, deed, player}, error);
    if (status == RJ_OK)
        rj_chore_finish(store, RJ_CHORE_REFRESH_PLAYER, number, INT64_MAX);
    return status;
}

static rj_status erase(rj_db *db, void *context, rj_error *error)
{
    const player_change *task = context;
    rj_player player;
    if (!rj_player_load(db, task->number, &player))
        return rj_fail(error, RJ_NOT_FOUND, "there is no such player");
    rj_status status = rj_merges_check_none(db, player.number, error);
    if (status != RJ_OK)
        return status;
    rj_identity identities[RJ_MAX_IDENTITIES];
    size_t identity_count = rj_store_list_identities(db, player.number, identities);
    if (player.banned && !player.apart) /* whose name is other guests' too */
        rj_store_add_erased_ban(db, &player);
    log_event(db, task, "erase");
    rj_store_mark_player_erased(db, player.number);
    rj_store_erase_former_selves(db, player.number);
    rj_bests_hide_player(db, player.number);
    rj_store_delete_chore(db, RJ_CHORE_REFRESH_PLAYER, player.number);

    /* The name goes last, as the others may have it in them. */
    status = rj_store_redact_events(db, player.number, player.external_id, error);
    for (size_t i = 0; status == RJ_OK && i < identity_count; i++)
        status = rj_store_redact_events(db, player.number, identities[i].subject, error);
    if (status == RJ_OK)
        status = rj_store_redact_events(db, player.number, player.name, error);
    if (status == RJ_OK)
        status = rj_chore_start(db, RJ_CHORE_ERASE_PLAYER, player.number, INT64_MAX, error);
    return status;
}

rj_status rj_players_erase(rj_store *store, int64_t number, const rj_deed *deed, rj_error *error)
{
    rj_merges_finish(store, number);
    rj_status status =
        rj_store_write(store, erase, &(player_change){.number = number, .deed = deed}, error);
    if (status == RJ_OK)
        rj_chore_finish(store, RJ_CHORE_ERASE_PLAYER, number, INT64_MAX);
    return status;
}
