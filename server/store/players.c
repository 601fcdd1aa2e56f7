#include "server/store/players.h"

#include "server/store/guests.h"
#include "server/store/hashes.h"
#include "server/store/identities.h"
#include "server/store/tokens.h"

#include <sodium.h>
#include <stdio.h>

/* An erased player has no name until their rows are deleted. A condition follows. */
#define SELECT_PLAYERS                                                                             \
    "SELECT number, name, skeleton, shape, external_id, guest, banned FROM players WHERE name <> " \
    "'' AND"

static bool next_player(rj_rows *rows, rj_player *player)
{
    if (!rj_rows_next(rows))
        return false;
    player->number = rj_rows_int(rows, 0);
    rj_text_copy(player->name, sizeof player->name, rj_rows_text(rows, 1));
    rj_text_copy(player->skeleton, sizeof player->skeleton, rj_rows_text(rows, 2));
    rj_text_copy(player->shape, sizeof player->shape, rj_rows_text(rows, 3));
    rj_text_copy(player->external_id, sizeof player->external_id, rj_rows_text(rows, 4));
    player->guest = rj_rows_int(rows, 5) != 0;
    player->apart = rj_rows_int(rows, 5) > RJ_SHARED_GUEST;
    player->banned = rj_rows_int(rows, 6) != 0;
    return true;
}

static bool find_player(rj_db *db, const char *sql, rj_sql key, rj_player *player)
{
    const rj_sql *arguments = RJ_ARGS(key);
    rj_rows *rows = rj_db_query(db, sql, arguments);
    bool found = next_player(rows, player);
    rj_rows_close(rows);
    return found;
}

bool rj_player_load(rj_db *db, int64_t number, rj_player *player)
{
    return find_player(db, SELECT_PLAYERS " number = ?1", RJ_INT(number), player);
}

bool rj_store_find_player_by_token(rj_db *db, const rj_token_hash *token, rj_player *player)
{
    const rj_sql *arguments = RJ_ARGS(RJ_HASH(token));
    rj_rows *row = rj_db_query(
        db,
        "SELECT player, name, skeleton, shape, external_id, guest, banned, tokens.number, used_at"
        " FROM tokens JOIN players ON players.number = player WHERE hash = ?1",
        arguments);
    bool found = next_player(row, player);
    if (found) {
        player->shown.token = rj_rows_int(row, 7);
        player->shown.token_used_at = rj_rows_int(row, 8);
    }
    rj_rows_close(row);
    return found;
}

bool rj_store_find_player_by_recovery(rj_db *db, const rj_token_hash *code, rj_player *player)
{
    return find_player(db, SELECT_PLAYERS " recovery_hash = ?1", RJ_HASH(code), player);
}

bool rj_store_find_player_by_identity(rj_db *db, const char *provider, const char *subject,
                                      rj_player *player)
{
    int64_t number =
        rj_db_number(db, "SELECT player FROM identities WHERE provider = ?1 AND subject = ?2",
                     RJ_ARGS(RJ_TEXT(provider), RJ_TEXT(subject)), 0);
    return number != 0 && rj_player_load(db, number, player);
}

bool rj_store_load_heir(rj_db *db, int64_t number, rj_player *player)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(number));
    rj_rows *rows =
        rj_db_look_up(db,
                      SELECT_PLAYERS " number = (SELECT coalesce(nullif(merged_into, 0), number)"
                                     " FROM players WHERE number = ?1)",
                      arguments);
    bool found = next_player(rows, player);
    rj_rows_close(rows);
    return found;
}

bool rj_store_find_external_player(rj_db *db, const char *external_id, rj_player *player)
{
    return find_player(db, SELECT_PLAYERS " external_id = ?1", RJ_TEXT(external_id), player);
}

/* `kind` keeps the marks of names, external ids and identities apart. */
static rj_sql mark_of(char kind, const char *text)
{
    uint8_t key[crypto_shorthash_KEYBYTES] = {(uint8_t)kind}, hash[crypto_shorthash_BYTES];
    uint64_t mark = 0;
    crypto_shorthash(hash, (const uint8_t *)text, strlen(text), key);
    for (size_t i = 0; i < sizeof hash; i++)
        mark = mark << 8 | hash[i];
    return RJ_INT(mark >> 1);
}

void rj_store_find_namesakes(rj_db *db, const rj_player *like, rj_namesakes *found)
{
    const rj_sql *arguments = RJ_ARGS(RJ_TEXT(like->skeleton), RJ_TEXT(like->shape),
                                      mark_of('k', like->skeleton), mark_of('h', like->shape));
    rj_rows *rows =
        rj_db_look_up(db,
                      "SELECT number, name, guest, banned FROM players WHERE skeleton = ?1"
                      " UNION ALL SELECT number, name, guest, banned FROM players WHERE shape = ?2"
                      " UNION ALL SELECT 0, '', 0, 1 FROM erased_bans WHERE mark = ?3"
                      " UNION ALL SELECT 0, '', 0, 1 FROM erased_bans WHERE mark = ?4",
                      arguments);
    *found = (rj_namesakes){0};
    int64_t own_key = rj_poster_key(like->shown.proof, like->shown.sender);
    while (rj_rows_next(rows)) {
        int64_t number = rj_rows_int(rows, 0), guest = rj_rows_int(rows, 2);
        if (number == 0) {
            found->erased_ban = true;
        } else if (guest == own_key || (guest == RJ_SHARED_GUEST && !found->guest_apart)) {
            found->guest = number;
            found->guest_apart = guest == own_key;
            rj_text_copy(found->guest_name, sizeof found->guest_name, rj_rows_text(rows, 1));
            found->guest_banned = rj_rows_int(rows, 3) != 0;
        } else if (!guest && number != like->number) {
            found->registered = number;
        }
    }
    rj_rows_close(rows);
}

void rj_store_each_player(rj_db *db, const rj_player_filter *filter,
                          void (*visit)(const rj_player *player, void *context), void *context)
{
#define PAGE " number < ?1 ORDER BY number DESC LIMIT ?2"
#define NAMED                                                                                      \
    " number IN (SELECT number FROM players WHERE skeleton = ?3"                                   \
    " UNION SELECT number FROM players WHERE shape = ?4) AND"
    static const char *const statements[2][2] = {
        {SELECT_PLAYERS PAGE, SELECT_PLAYERS " external_id = ?3 AND" PAGE},
        {SELECT_PLAYERS NAMED PAGE, SELECT_PLAYERS " external_id = ?5 AND" NAMED PAGE}};
    rj_sql arguments[6] = {RJ_INT(filter->before ? filter->before : INT64_MAX),
                           RJ_INT(filter->limit)};
    size_t count = 2;
    if (filter->like) {
        arguments[count++] = RJ_TEXT(filter->like->skeleton);
        arguments[count++] = RJ_TEXT(filter->like->shape);
    }
    if (filter->external_id)
        arguments[count] = RJ_TEXT(filter->external_id);

    rj_player player;
    rj_rows *rows =
        rj_db_query(db, statements[filter->like != NULL][filter->external_id != NULL], arguments);
    while (next_player(rows, &player))
        visit(&player, context);
    rj_rows_close(rows);
}

static rj_sql shape_of(const rj_player *player)
{
    return RJ_TEXT(player->guest ? NULL : player->shape);
}

static rj_sql external_id_of(const rj_player *player)
{
    return RJ_TEXT(player->external_id[0] ? player->external_id : NULL);
}

void rj_store_add_player(rj_db *db, const rj_player *player)
{
    static const char sql[] =
        "INSERT INTO players (number, name, skeleton, shape, guest, external_id)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
    const rj_sql *row =
        RJ_ARGS(RJ_INT(player->number), RJ_TEXT(player->name), RJ_TEXT(player->skeleton),
                shape_of(player), RJ_INT(player->guest), external_id_of(player));
    /* Others are found by their shape too, which is not the key of the look-up for namesakes. */
    if (player->guest)
        rj_db_defer(db, sql, row);
    else
        rj_db_run(db, sql, row);
}

void rj_store_update_player(rj_db *db, const rj_player *player)
{
    rj_db_run(db,
              "UPDATE players SET name = ?2, skeleton = ?3, shape = ?4, banned = ?5,"
              " external_id = ?6, renamed = CASE WHEN name <> ?2"
              " OR external_id <> coalesce(?6, '') THEN 1 ELSE renamed END WHERE number = ?1",
              RJ_ARGS(RJ_INT(player->number), RJ_TEXT(player->name), RJ_TEXT(player->skeleton),
                      shape_of(player), RJ_INT(player->banned), external_id_of(player)));
}

void rj_store_bar_name(rj_db *db, const rj_player *player)
{
    rj_db_run(db, "UPDATE players SET barred_name = ?2 WHERE number = ?1",
              RJ_ARGS(RJ_INT(player->number), mark_of('k', player->skeleton)));
}

bool rj_store_name_barred(rj_db *db, const rj_player *player)
{
    return rj_db_number(db, "SELECT 1 FROM players WHERE number = ?1 AND barred_name = ?2",
                        RJ_ARGS(RJ_INT(player->number), mark_of('k', player->skeleton)), 0) != 0;
}

/* No name has a line break, so this skeleton is unique and matches nobody. */
void rj_store_mark_player_erased(rj_db *db, int64_t number)
{
    const rj_sql *player = RJ_ARGS(RJ_INT(number));
    rj_store_delete_tokens(db, number, 0);
    rj_db_run(db, "DELETE FROM identities WHERE player = ?1", player);
    rj_db_run(db,
              "UPDATE players SET name = '', skeleton = '\n' || number, shape = NULL,"
              " external_id = NULL, recovery_hash = NULL, barred_name = 0, banned = 1"
              " WHERE number = ?1",
              player);
}

static rj_sql mark_of_identity(const char *provider, const char *subject)
{
    char both[sizeof(rj_identity)];
    snprintf(both, sizeof both, "%.*s %.*s", RJ_MAX_KEY, provider, RJ_MAX_EXTERNAL_ID, subject);
    return mark_of('i', both);
}

static void add_mark(rj_db *db, int64_t player, rj_sql mark)
{
    rj_db_run(db, "INSERT INTO erased_bans (mark, player) VALUES (?1, ?2)",
              RJ_ARGS(mark, RJ_INT(player)));
}

static bool is_marked(rj_db *db, rj_sql mark)
{
    return rj_db_number(db, "SELECT 1 FROM erased_bans WHERE mark = ?1 LIMIT 1", RJ_ARGS(mark),
                        0) != 0;
}

void rj_store_add_erased_ban(rj_db *db, const rj_player *player)
{
    rj_identity identities[RJ_MAX_IDENTITIES];
    size_t count = rj_store_list_identities(db, player->number, identities);
    for (size_t i = 0; i < count; i++)
        add_mark(db, player->number,
                 mark_of_identity(identities[i].provider, identities[i].subject));
    add_mark(db, player->number, mark_of('k', player->skeleton));
    if (player->shape[0])
        add_mark(db, player->number, mark_of('h', player->shape));
    if (player->external_id[0])
        add_mark(db, player->number, mark_of('x', player->external_id));
}

bool rj_store_external_id_banned(rj_db *db, const char *external_id)
{
    return is_marked(db, mark_of('x', external_id));
}

bool rj_store_identity_banned(rj_db *db, const char *provider, const char *subject)
{
    return is_marked(db, mark_of_identity(provider, subject));
}

bool rj_store_lift_erased_ban(rj_db *db, int64_t player)
{
    return rj_db_run(db, "DELETE FROM erased_bans WHERE player = ?1", RJ_ARGS(RJ_INT(player))) > 0;
}
