#include "server/players/devices.h"

#include "server/store/gamejolt.h"

#include <string.h>

#define TOKEN_PREFIX "rjp_"

enum {
    LINK_CODE_GROUPS = 2, /* 40 bits: it lasts for minutes, and guesses are limited */
    RECOVERY_GROUPS = 6,  /* 120 bits */
    LINK_CODE_LENGTH = 4 * LINK_CODE_GROUPS,
    RECOVERY_LENGTH = 4 * RECOVERY_GROUPS
};

typedef struct {
    rj_player *player;
    rj_token *secret;
    const rj_deed *deed;
} task;

void rj_grant_token(rj_db *db, int64_t player, const char *way, rj_grant *grant)
{
    rj_device device = {.number = rj_number_next(grant->now), .used_at = grant->now};
    rj_text_copy(device.way, sizeof device.way, way);
    rj_text_copy(device.name, sizeof device.name, grant->device);
    grant->number = device.number;
    grant->token = rj_token_make(TOKEN_PREFIX);
    rj_token_hash hash = rj_token_digest(grant->token.text);
    rj_store_trim_tokens(db, player, RJ_MAX_DEVICES - 1);
    rj_store_add_token(db, player, &device, &hash);
}

bool rj_grant_again(rj_db *db, int64_t number, rj_token *token)
{
    *token = rj_token_make(TOKEN_PREFIX);
    rj_token_hash hash = rj_token_digest(token->text);
    return rj_store_replace_token(db, number, &hash);
}

void rj_grant_recovery(rj_db *db, int64_t player, rj_token *code)
{
    *code = rj_code_make(RECOVERY_GROUPS);
    rj_token_hash hash = rj_code_digest(code->text);
    rj_store_set_recovery(db, player, &hash);
}

rj_status rj_player_reload_with_token(rj_db *db, rj_player *player, rj_error *error)
{
    rj_status status = rj_player_reload(db, player, error);
    if (status == RJ_OK && !rj_store_has_token(db, player->number, player->shown.token))
        return rj_fail(error, RJ_UNAUTHORIZED, "the token has been ended");
    return status;
}

/* ---- Tokens ---- */

typedef struct {
    rj_token_hash hash;
    rj_player *player;
} lookup;

static rj_status find_by_token(rj_db *db, void *context, rj_error *error)
{
    lookup *work = context;
    if (!rj_store_find_player_by_token(db, &work->hash, work->player))
        return rj_fail(error, RJ_UNAUTHORIZED, "the token is no player's");
    return RJ_OK;
}

rj_status rj_players_authenticate(rj_store *store, const char *token, rj_player *player,
                                  rj_error *error)
{
    *player = (rj_player){0};
    return rj_store_read(store, find_by_token, &(lookup){rj_token_digest(token), player}, error);
}

void rj_credentials_load(rj_db *db, int64_t player, rj_credentials *credentials)
{
    credentials->device_count = rj_store_list_devices(db, player, credentials->devices);
    credentials->identity_count = rj_store_list_identities(db, player, credentials->identities);
    credentials->has_recovery = rj_store_has_recovery(db, player);
}

typedef struct {
    int64_t player;
    rj_credentials *credentials;
} listing;

static rj_status list(rj_db *db, void *context, rj_error *error)
{
    const listing *work = context;
    (void)error;
    rj_credentials_load(db, work->player, work->credentials);
    return RJ_OK;
}

rj_status rj_devices_list(rj_store *store, int64_t player, rj_credentials *credentials,
                          rj_error *error)
{
    return rj_store_read(store, list, &(listing){player, credentials}, error);
}

static rj_status renew(rj_db *db, void *context, rj_error *error)
{
    const task *work = context;
    rj_status status = rj_player_reload_with_token(db, work->player, error);
    if (status == RJ_OK)
        rj_grant_again(db, work->player->shown.token, work->secret);
    return status;
}

rj_status rj_devices_renew(rj_store *store, rj_player *player, rj_token *token, rj_error *error)
{
    return rj_store_write(store, renew, &(task){player, token, NULL}, error);
}

typedef struct {
    int64_t player, token, in_hand;
    const rj_deed *deed;
} ending;

/* Whoever has the device that is ended may have asked it for a link code. */
static rj_status end(rj_db *db, void *context, rj_error *error)
{
    const ending *work = context;
    if (!rj_store_has_token(db, work->player, work->in_hand))
        return rj_fail(error, RJ_UNAUTHORIZED, "the token has been ended");
    if (work->token == 0)
        rj_store_delete_tokens(db, work->player, work->in_hand);
    else if (!rj_store_delete_token(db, work->player, work->token))
        return rj_fail(error, RJ_NOT_FOUND, "there is no such token");
    else if (work->token != work->in_hand)
        rj_store_delete_link_code(db, work->player);
    return RJ_OK;
}

rj_status rj_devices_end(rj_store *store, const rj_player *player, int64_t token, rj_error *error)
{
    return rj_store_write(store, end, &(ending){player->number, token, player->shown.token, NULL},
                          error);
}

static rj_status sign_out(rj_db *db, void *context, rj_error *error)
{
    const ending *work = context;
    if (!rj_player_load(db, work->player, &(rj_player){0}))
        return rj_fail(error, RJ_NOT_FOUND, "there is no such player");
    if (work->token == 0) {
        rj_store_delete_tokens(db, work->player, 0);
        rj_store_set_recovery(db, work->player, NULL);
        rj_store_delete_gamejolt_user(db, work->player);
    } else if (rj_store_delete_token(db, work->player, work->token)) {
        rj_store_delete_link_code(db, work->player);
    } else {
        return rj_fail(error, RJ_NOT_FOUND, "device: that player has no such device");
    }
    const char *action = work->token ? "device_signed_out" : "signed_out";
    rj_store_add_deed(db, work->deed, (rj_event){.action = action, .player = work->player});
    return RJ_OK;
}

rj_status rj_devices_sign_out(rj_store *store, int64_t player, int64_t token, const rj_deed *deed,
                              rj_error *error)
{
    return rj_store_write(store, sign_out, &(ending){player, token, 0, deed}, error);
}

/* ---- Codes ---- */

static rj_status make_recovery(rj_db *db, void *context, rj_error *error)
{
    const task *work = context;
    rj_status status = rj_player_reload_with_token(db, work->player, error);
    if (status == RJ_OK)
        rj_grant_recovery(db, work->player->number, work->secret);
    return status;
}

rj_status rj_devices_make_recovery(rj_store *store, rj_player *player, rj_token *code,
                                   rj_error *error)
{
    return rj_store_write(store, make_recovery, &(task){player, code, NULL}, error);
}

static rj_status admit_admins_choice(rj_db *db, const task *work, rj_error *error)
{
    rj_player *player = work->player;
    if (!rj_player_load(db, player->number, player))
        return rj_fail(error, RJ_NOT_FOUND, "there is no such player");
    if (player->guest)
        return rj_fail(error, RJ_CONFLICT,
                       "a guest cannot sign in. Have them register, and merge the two");
    rj_store_add_deed(db, work->deed, (rj_event){.action = "link_code", .player = player->number});
    return rj_player_reload(db, player, error);
}

static rj_status make_link_code(rj_db *db, void *context, rj_error *error)
{
    const task *work = context;
    rj_status status = work->deed->actor ? admit_admins_choice(db, work, error)
                                         : rj_player_reload_with_token(db, work->player, error);
    for (bool stored = false; status == RJ_OK && !stored && !rj_db_failed(db);) {
        *work->secret = rj_code_make(LINK_CODE_GROUPS);
        rj_token_hash hash = rj_code_digest(work->secret->text);
        stored =
            rj_store_set_link_code(db, work->player->number, &hash, work->deed->now + RJ_CODE_MS);
    }
    return status;
}

rj_status rj_devices_make_link_code(rj_store *store, rj_player *player, const rj_deed *deed,
                                    rj_token *code, rj_error *error)
{
    return rj_store_write(store, make_link_code, &(task){player, code, deed}, error);
}

typedef struct {
    rj_code_kind kind;
    rj_token_hash hash;
    rj_player *player;
    rj_grant *grant;
} redemption;

static rj_status find_by_code(rj_db *db, void *context, rj_error *error)
{
    const redemption *work = context;
    if (work->kind == RJ_RECOVERY_CODE &&
        !rj_store_find_player_by_recovery(db, &work->hash, work->player))
        return rj_fail(error, RJ_UNAUTHORIZED, "that recovery code is wrong, or has been replaced");
    if (work->kind == RJ_LINK_CODE &&
        !(work->player->number = rj_store_find_link_code(db, &work->hash, work->grant->now)))
        return rj_fail(error, RJ_UNAUTHORIZED, "that link code is wrong, used or out of date");
    return rj_player_reload(db, work->player, error);
}

/* A recovery code stays good: if it were replaced here, one lost reply would lose the player. */
static rj_status redeem(rj_db *db, void *context, rj_error *error)
{
    const redemption *work = context;
    rj_status status = find_by_code(db, context, error);
    if (status != RJ_OK)
        return status;
    if (work->kind == RJ_LINK_CODE)
        rj_store_delete_link_code(db, work->player->number);
    rj_grant_token(db, work->player->number, work->kind == RJ_LINK_CODE ? "code" : "recovery",
                   work->grant);
    return RJ_OK;
}

rj_code_kind rj_code_kind_of(const char *code)
{
    size_t length = strlen(rj_code_characters(code).text);
    return length > LINK_CODE_LENGTH ? RJ_RECOVERY_CODE : RJ_LINK_CODE;
}

rj_status rj_devices_sign_in(rj_store *store, const char *code, rj_player *player, rj_grant *grant,
                             rj_error *error)
{
    size_t length = strlen(rj_code_characters(code).text);
    if (length != LINK_CODE_LENGTH && length != RECOVERY_LENGTH)
        return rj_fail(
            error, RJ_UNAUTHORIZED,
            "a link code has %d letters and digits and a recovery code %d, but this has %zu",
            LINK_CODE_LENGTH, RECOVERY_LENGTH, length);
    redemption work = {rj_code_kind_of(code), rj_code_digest(code), player, grant};
    rj_status status =
        rj_store_read(store, find_by_code, &work, error); /* a guess needs no write */
    return status == RJ_OK ? rj_store_write(store, redeem, &work, error) : status;
}
