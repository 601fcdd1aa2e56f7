/* Players, and the bans that outlast them. */
#ifndef RJ_STORE_PLAYERS_H
#define RJ_STORE_PLAYERS_H

#include "server/base/secrets.h"
#include "server/store/store.h"

typedef struct rj_player {
    int64_t number;        /* 0: a guest who has not been looked up, or is new */
    int64_t number_if_new; /* for a guest, where it must be known ahead; or 0 */
    char name[RJ_MAX_NAME_BYTES + 1];
    /* Names look alike if either is equal: server/players/names.c. A stored guest has no shape. */
    char skeleton[RJ_MAX_SKELETON_BYTES + 1], shape[RJ_MAX_SKELETON_BYTES + 1];
    char external_id[RJ_MAX_EXTERNAL_ID + 1]; /* "" for none */
    bool guest, banned;
    bool apart; /* one poster, set apart from the other guests of the name */
    /* What the request in hand has shown. Loading the player leaves it as it is. */
    struct {
        int64_t token, token_used_at;
        int64_t proof, sender, ticket; /* of a guest: server/players/guests.h */
    } shown;
} rj_player;

bool rj_player_load(rj_db *db, int64_t number, rj_player *player);
/* Sets what is `shown` of the token too. */
bool rj_store_find_player_by_token(rj_db *db, const rj_token_hash *token, rj_player *player);
bool rj_store_find_external_player(rj_db *db, const char *external_id, rj_player *player);

bool rj_store_find_player_by_recovery(rj_db *db, const rj_token_hash *code, rj_player *player);
bool rj_store_find_player_by_identity(rj_db *db, const char *provider, const char *subject,
                                      rj_player *player);
/* As rj_player_load, but for a player who was merged into another it gives that one. */
bool rj_store_load_heir(rj_db *db, int64_t number, rj_player *player);

/* Who has a name like this one? */
typedef struct {
    int64_t registered; /* a player other than `like` itself, or 0 */
    int64_t guest;      /* the one whom `like` posts as */
    char guest_name[RJ_MAX_NAME_BYTES + 1];
    bool guest_banned, guest_apart;
    bool erased_ban; /* a banned player had it, and was erased */
} rj_namesakes;

void rj_store_find_namesakes(rj_db *db, const rj_player *like, rj_namesakes *found);

typedef struct {
    const rj_player *like;   /* those with a name like theirs, unless NULL */
    const char *external_id; /* unless NULL */
    int64_t before;          /* a player's number, or 0 */
    int64_t limit;
} rj_player_filter;

/* Newest first. */
void rj_store_each_player(rj_db *db, const rj_player_filter *filter,
                          void (*visit)(const rj_player *player, void *context), void *context);

void rj_store_add_player(rj_db *db, const rj_player *player);
/* Saves the name, the external id and the ban. */
void rj_store_update_player(rj_db *db, const rj_player *player);
/* Keeps them from taking their present name again, in place of any that was barred before. */
void rj_store_bar_name(rj_db *db, const rj_player *player);
bool rj_store_name_barred(rj_db *db, const rj_player *player);
/* Takes their name and every way of signing in, and hides them from every function here. A chore
 * deletes their other rows. */
void rj_store_mark_player_erased(rj_db *db, int64_t number);

void rj_store_add_erased_ban(rj_db *db, const rj_player *player);
bool rj_store_external_id_banned(rj_db *db, const char *external_id);
bool rj_store_identity_banned(rj_db *db, const char *provider, const char *subject);
/* False if that player left none. */
bool rj_store_lift_erased_ban(rj_db *db, int64_t player);

#endif
