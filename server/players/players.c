/* Who a player is, and what they are called. */
#include "server/boards/chores.h"
#include "server/players/devices.h"
#include "server/players/names.h"
#include "server/players/words.h"
#include "server/store/guests.h"
#include "server/store/identities.h"

#include <string.h>

#define USE_NOTED_EVERY (3600 * INT64_C(1000))

static rj_status refuse_banned(const rj_player *player, rj_error *error)
{
    return rj_fail(error, RJ_BANNED, "\"%s\" is banned", player->name);
}

static rj_status check_free(const rj_player *player, const rj_namesakes *found, rj_error *error)
{
    if (found->registered)
        return rj_fail(error, RJ_NAME_TAKEN,
                       "\"%s\" is the name of a registered player, or looks like one",
                       player->name);
    return found->erased_ban ? refuse_banned(player, error) : RJ_OK;
}

rj_status rj_player_check_name(rj_db *db, const rj_player *player, rj_error *error)
{
    rj_namesakes found;
    rj_store_find_namesakes(db, player, &found);
    rj_status status = check_free(player, &found, error);
    if (status == RJ_OK && rj_store_name_barred(db, player))
        return rj_fail(error, RJ_NAME_TAKEN, "an admin has taken the name \"%s\" away",
                       player->name);
    return status == RJ_OK ? rj_words_check(db, player->name, error) : status;
}

rj_status rj_player_reload(rj_db *db, rj_player *player, rj_error *error)
{
    if (!rj_store_load_heir(db, player->number, player))
        return rj_fail(error, RJ_UNAUTHORIZED, "the player has been erased");
    return player->banned ? refuse_banned(player, error) : RJ_OK;
}

rj_status rj_player_name_guest(const char *name, int64_t max_name, rj_player *player,
                               rj_error *error)
{
    *player = (rj_player){.guest = true};
    return rj_name_read(name, "guest", max_name, player, error);
}

static rj_status admit_guest(rj_db *db, rj_player *player, bool enrol, int64_t now, rj_error *error)
{
    rj_namesakes found;
    rj_store_find_namesakes(db, player, &found);
    rj_status status = check_free(player, &found, error);
    /* Whoever has registered the name since cannot shut out the guest who had it. */
    if (status != RJ_OK && found.guest && rj_store_guest_admits(db, found.guest, player))
        status = RJ_OK;
    if (status == RJ_OK && !found.guest)
        status = rj_words_check(db, player->name, error);
    if (status != RJ_OK)
        return status;
    player->number = found.guest;
    player->banned = found.guest_banned;
    player->apart = found.guest_apart;
    if (found.guest) {
        rj_text_copy(player->name, sizeof player->name, found.guest_name);
    } else if (enrol) {
        player->number = player->number_if_new ? player->number_if_new : rj_number_next(now);
        rj_store_add_player(db, player);
    }
    return player->banned ? refuse_banned(player, error) : RJ_OK;
}

rj_status rj_player_admit(rj_db *db, rj_player *player, bool enrol, int64_t now, rj_error *error)
{
    if (player->guest) {
        rj_status status = admit_guest(db, player, enrol, now, error);
        /* A stranger may have earned the ban. A game that sends proofs keeps a run whose name is
         * taken, to post it under the next. */
        if (status == RJ_BANNED && !player->apart && player->shown.proof && !player->shown.sender)
            return rj_fail(error, RJ_NAME_TAKEN,
                           "the guest name \"%s\" is banned: register or sign in to keep your runs",
                           player->name);
        return status;
    }
    if (enrol && player->shown.token && now - player->shown.token_used_at >= USE_NOTED_EVERY)
        rj_store_note_token_use(db, player->shown.token, now);
    return rj_player_reload(db, player, error);
}

bool rj_player_has_signed_in(rj_db *db, const rj_player *player, bool hold)
{
    if (player->guest || player->external_id[0])
        return !player->guest;
    if (hold)
        rj_store_hold_identities(db, player->number);
    return rj_store_count_identities(db, player->number) > 0;
}

static rj_status find_by_number(rj_db *db, void *context, rj_error *error)
{
    rj_player *player = context;
    if (!rj_player_load(db, player->number, player))
        return rj_fail(error, RJ_NOT_FOUND, "there is no such player");
    return RJ_OK;
}

rj_status rj_players_get(rj_store *store, int64_t number, rj_player *player, rj_error *error)
{
    player->number = number;
    return rj_store_read(store, find_by_number, player, error);
}

typedef struct {
    const rj_player_filter *filter;
    void (*visit)(const rj_player *player, void *context);
    void *context;
} search;

static rj_status find_by_filter(rj_db *db, void *context, rj_error *error)
{
    const search *task = context;
    (void)error;
    rj_store_each_player(db, task->filter, task->visit, task->context);
    return RJ_OK;
}

rj_status rj_players_search(rj_store *store, const rj_player_filter *filter,
                            void (*visit)(const rj_player *player, void *context), void *context,
                            rj_error *error)
{
    return rj_store_read(store, find_by_filter, &(search){filter, visit, context}, error);
}

rj_status rj_player_add(rj_db *db, rj_player *player, int64_t now, rj_error *error)
{
    player->number = rj_number_next(now);
    rj_status status = rj_player_check_name(db, player, error);
    if (status == RJ_OK)
        rj_store_add_player(db, player);
    return status;
}

typedef struct {
    rj_player *player;
    rj_grant *grant;
} registration;

static rj_status add_player(rj_db *db, void *context, rj_error *error)
{
    const registration *task = context;
    rj_status status = rj_player_add(db, task->player, task->grant->now, error);
    if (status == RJ_OK) {
        rj_store_note_registrant(db, task->player);
        rj_grant_token(db, task->player->number, "registration", task->grant);
        rj_grant_recovery(db, task->player->number, &task->grant->recovery);
    }
    return status;
}

rj_status rj_players_register(rj_store *store, rj_player *player, rj_grant *grant, rj_error *error)
{
    return rj_store_write(store, add_player, &(registration){player, grant}, error);
}

/* ---- Changes ---- */

static rj_player named_as(const rj_player *player, const rj_player *wanted)
{
    rj_player named = *player;
    memcpy(named.name, wanted->name, sizeof named.name);
    memcpy(named.skeleton, wanted->skeleton, sizeof named.skeleton);
    memcpy(named.shape, wanted->shape, sizeof named.shape);
    return named;
}

/* Each of their bests holds the name. */
static rj_status save_name(rj_db *db, const rj_player *player, rj_error *error)
{
    rj_store_update_player(db, player);
    return rj_chore_start(db, RJ_CHORE_REFRESH_PLAYER, player->number, INT64_MAX, error);
}

rj_status rj_player_take_name(rj_db *db, rj_player *player, const rj_player *wanted,
                              rj_error *error)
{
    if (strcmp(player->name, wanted->name) == 0)
        return RJ_OK;
    rj_player named = named_as(player, wanted);
    rj_status status = rj_player_check_name(db, &named, error);
    if (status != RJ_OK)
        return status;
    *player = named;
    return save_name(db, player, error);
}

static rj_status rename_player(rj_db *db, void *context, rj_error *error)
{
    rj_player *player = context, wanted = *player;
    rj_status status = rj_player_reload(db, player, error);
    if (status == RJ_OK && strcmp(player->skeleton, wanted.skeleton) != 0)
        rj_store_note_registrant(db, &wanted);
    return status == RJ_OK ? rj_player_take_name(db, player, &wanted, error) : status;
}

rj_status rj_players_rename(rj_store *store, rj_player *player, rj_error *error)
{
    rj_status status = rj_store_write(store, rename_player, player, error);
    if (status == RJ_OK)
        rj_chore_finish(store, RJ_CHORE_REFRESH_PLAYER, player->number, INT64_MAX);
    return status;
}

static rj_status give_name(rj_db *db, rj_player *player, const rj_player *wanted, rj_error *error)
{
    rj_player named = named_as(player, wanted);
    rj_namesakes found;
    rj_store_find_namesakes(db, &named, &found);
    if (player->guest && found.guest && found.guest != player->number)
        return rj_fail(error, RJ_NAME_TAKEN,
                       "another guest is called \"%s\": merge the two instead", found.guest_name);
    rj_status status = check_free(&named, &found, error);
    if (status != RJ_OK)
        return status;
    if (strcmp(player->skeleton, named.skeleton) != 0)
        rj_store_bar_name(db, player);
    *player = named;
    return save_name(db, player, error);
}

static rj_status give_external_id(rj_db *db, rj_player *player, const char *id, rj_error *error)
{
    rj_player holder;
    if (player->guest)
        return rj_fail(error, RJ_CONFLICT,
                       "external_id: a guest can have none. Merge them into a registered player");
    if (rj_store_find_external_player(db, id, &holder))
        return rj_fail(error, RJ_CONFLICT,
                       "external_id: it is \"%s\"'s. If that is the same person, merge the two",
                       holder.name);
    if (rj_store_external_id_banned(db, id))
        return rj_fail(error, RJ_BANNED, "external_id: its player was banned, and then erased");
    rj_text_copy(player->external_id, sizeof player->external_id, id);
    rj_store_update_player(db, player);
    return RJ_OK;
}

typedef struct {
    const rj_player_edit *edit;
    const rj_deed *deed;
    rj_player *player;
} editing;

static rj_status edit_player(rj_db *db, void *context, rj_error *error)
{
    const editing *task = context;
    const rj_player_edit *edit = task->edit;
    rj_player *player = task->player;
    rj_status status = find_by_number(db, player, error);
    if (status == RJ_OK && edit->named && strcmp(edit->named->name, player->name) != 0) {
        rj_store_add_deed(db, task->deed, (rj_event){.action = "rename", .player = player->number});
        status = give_name(db, player, edit->named, error);
    }
    if (status == RJ_OK && edit->external_id &&
        strcmp(edit->external_id, player->external_id) != 0) {
        const char *action = edit->external_id[0] ? "external_id_set" : "external_id_removed";
        rj_store_add_deed(db, task->deed, (rj_event){.action = action, .player = player->number});
        status = give_external_id(db, player, edit->external_id, error);
    }
    return status;
}

rj_status rj_players_edit(rj_store *store, const rj_player_edit *edit, const rj_deed *deed,
                          rj_player *player, rj_error *error)
{
    rj_status status = rj_store_write(store, edit_player, &(editing){edit, deed, player}, error);
    if (status == RJ_OK)
        rj_chore_finish(store, RJ_CHORE_REFRESH_PLAYER, player->number, INT64_MAX);
    return status;
}
