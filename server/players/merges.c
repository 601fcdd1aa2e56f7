#include "server/players/merges.h"

#include "server/boards/chores.h"
#include "server/store/identities.h"
#include "server/store/moves.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    int64_t player;
    rj_chore chore;
} search;

static rj_status find_move(rj_db *db, void *context, rj_error *error)
{
    search *work = context;
    (void)error;
    return rj_store_find_move(db, work->player, &work->chore) ? RJ_OK : RJ_NOT_FOUND;
}

void rj_merges_finish(rj_store *store, int64_t player)
{
    search work = {.player = player};
    if (rj_store_read(store, find_move, &work, &(rj_error){""}) == RJ_OK)
        rj_chore_finish(store, work.chore.kind, work.chore.subject, INT64_MAX);
}

rj_status rj_merges_check_none(rj_db *db, int64_t player, rj_error *error)
{
    if (rj_store_find_move(db, player, &(rj_chore){0}))
        return rj_fail(error, RJ_CONFLICT,
                       "runs are being moved to or from that player: try again in a moment");
    return RJ_OK;
}

void rj_merges_log(rj_db *db, const char *action, const rj_id *source, int64_t target,
                   const rj_deed *deed)
{
    char details[sizeof source->text + 16];
    snprintf(details, sizeof details, "{\"from\":\"%s\"}", source->text);
    rj_store_add_deed(db, deed, (rj_event){.action = action, .player = target, .details = details});
}

typedef struct {
    int64_t player, last;
    void (*visit)(int64_t source, void *context);
    void *context;
} listing;

static rj_status list_sources(rj_db *db, void *context, rj_error *error)
{
    listing *work = context;
    (void)error;
    for (int64_t next; (next = rj_store_next_merged(db, work->player, work->last)) != 0;) {
        work->last = next;
        work->visit(next, work->context);
    }
    return RJ_OK;
}

rj_status rj_merges_each_source(rj_store *store, int64_t player,
                                void (*visit)(int64_t source, void *context), void *context,
                                rj_error *error)
{
    return rj_store_read(store, list_sources, &(listing){player, 0, visit, context}, error);
}

static rj_status check_pair(rj_db *db, const rj_player *source, const rj_player *target,
                            rj_error *error)
{
    if (source->number == target->number)
        return rj_fail(error, RJ_CONFLICT, "from: it is the same player");
    if (target->guest && !source->guest)
        return rj_fail(error, RJ_CONFLICT,
                       "a registered player cannot become a guest: merge them the other way round");
    if (source->banned && !target->banned)
        return rj_fail(error, RJ_CONFLICT,
                       "from: \"%s\" is banned. Lift that ban first, or ban both", source->name);
    if (source->external_id[0] && target->external_id[0])
        return rj_fail(error, RJ_CONFLICT,
                       "both have an external id, and a player can have one: remove the other");
    if (rj_store_count_identities(db, source->number) +
            rj_store_count_identities(db, target->number) >
        RJ_MAX_IDENTITIES)
        return rj_fail(error, RJ_CONFLICT, "together they have over %d accounts: remove some",
                       RJ_MAX_IDENTITIES);
    rj_status status = rj_merges_check_none(db, source->number, error);
    return status == RJ_OK ? rj_merges_check_none(db, target->number, error) : status;
}

static void move_external_id(rj_db *db, rj_player *source, rj_player *target)
{
    memcpy(target->external_id, source->external_id, sizeof target->external_id);
    source->external_id[0] = '\0';
    rj_store_update_player(db, source);
    rj_store_update_player(db, target);
}

typedef struct {
    int64_t source;
    rj_id source_id;
    rj_player *target;
    const rj_deed *deed;
} merging;

static rj_status merge(rj_db *db, void *context, rj_error *error)
{
    const merging *task = context;
    rj_player source, *target = task->target;
    if (!rj_player_load(db, target->number, target))
        return rj_fail(error, RJ_NOT_FOUND, "there is no such player");
    if (!rj_player_load(db, task->source, &source))
        return rj_fail(error, RJ_NOT_FOUND, "from: there is no such player");
    rj_status status = check_pair(db, &source, target, error);
    if (status != RJ_OK)
        return status;

    if (source.external_id[0])
        move_external_id(db, &source, target);
    if (!source.guest)
        rj_store_move_credentials(db, source.number, target->number);
    rj_merges_log(db, "merge", &task->source_id, target->number, task->deed);
    return rj_chore_start_moving(db, RJ_CHORE_MERGE_RUNS, source.number, target->number, error);
}

rj_status rj_players_merge(rj_store *store, int64_t source, rj_player *target, const rj_deed *deed,
                           rj_error *error)
{
    merging task = {source, rj_id_write(rj_store_secret(store), RJ_ID_PLAYER, source), target,
                    deed};
    rj_merges_finish(store, source);
    rj_merges_finish(store, target->number);
    rj_status status = rj_store_write(store, merge, &task, error);
    if (status == RJ_OK)
        rj_chore_finish(store, RJ_CHORE_MERGE_RUNS, source, INT64_MAX);
    return status;
}
