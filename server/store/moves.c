#include "server/store/moves.h"

#include "server/store/guests.h"
#include "server/store/hashes.h"
#include "server/store/runs.h"
#include "server/store/tokens.h"

#include <assert.h>

#define SELECT_MOVING "SELECT runs.number, player, board, period, status = 'accepted', "

/* Any guest of a name can post that name's runs again, to another board, and the server takes them
 * for the same player's. So a run stays behind unless its first appearance came with the same proof
 * or is the target's already. The same goes for a row that stands for a resend. */
#define IS_ORIGINAL                                                                                \
    "NOT EXISTS (SELECT 1 FROM runs AS original WHERE original.number = CASE WHEN runs.same_as"    \
    " <> 0 THEN runs.same_as ELSE (SELECT min(number) FROM runs AS alike WHERE alike.fingerprint"  \
    " = runs.fingerprint) END AND original.proof <> ?1 AND original.player <> ?4)"

static const char *const moving_runs[RJ_CHORE_KIND_COUNT] = {
    [RJ_CHORE_MERGE_RUNS] =
        SELECT_MOVING "0, 1 FROM runs WHERE player = ?1 ORDER BY number DESC LIMIT ?2",
    [RJ_CHORE_BRING_RUNS] =
        SELECT_MOVING "banned, name <> '' AND " IS_ORIGINAL
                      " FROM runs JOIN players ON players.number = player WHERE proof <> 0"
                      " AND proof = ?1 AND runs.number < ?3 ORDER BY runs.number DESC LIMIT ?2",
    [RJ_CHORE_SET_APART] =
        SELECT_MOVING "0, " RJ_POSTER_KEY_SQL " = (SELECT guest FROM players WHERE number = ?4)"
                      " FROM runs WHERE player = ?1 AND number < ?3 ORDER BY number DESC LIMIT ?2"};

size_t rj_store_list_moving_runs(rj_db *db, const rj_chore *chore,
                                 rj_moving_run runs[RJ_SWEEP_BATCH])
{
    assert(moving_runs[chore->kind]);
    const rj_sql *all = RJ_ARGS(RJ_INT(chore->subject), RJ_INT(RJ_SWEEP_BATCH));
    const rj_sql *some = RJ_ARGS(RJ_INT(chore->subject), RJ_INT(RJ_SWEEP_BATCH),
                                 RJ_INT(chore->below), RJ_INT(chore->target));
    rj_rows *rows =
        rj_db_query(db, moving_runs[chore->kind], chore->kind == RJ_CHORE_MERGE_RUNS ? all : some);
    size_t count = 0;
    while (count < RJ_SWEEP_BATCH && rj_rows_next(rows))
        runs[count++] = (rj_moving_run){.number = rj_rows_int(rows, 0),
                                        .player = rj_rows_int(rows, 1),
                                        .board = rj_rows_int(rows, 2),
                                        .period = rj_rows_int(rows, 3),
                                        .accepted = rj_rows_int(rows, 4) != 0,
                                        .under_ban = rj_rows_int(rows, 5) != 0,
                                        .may_move = rj_rows_int(rows, 6) != 0};
    rj_rows_close(rows);
    return count;
}

void rj_store_move_run(rj_db *db, int64_t run, int64_t target)
{
    /* A player has one run with the same claim and inputs. Where the target has sent these too,
     * both runs are kept, and this one gets a hash that no inputs have. */
    rj_run_hash unique = {{0}};
    memcpy(unique.bytes, &run, sizeof run);
    const rj_sql *move = RJ_ARGS(RJ_INT(run), RJ_INT(target));
    rj_db_run(db,
              "UPDATE tickets SET player = ?2 WHERE spent_by IN (0, ?1)"
              " AND number = (SELECT ticket FROM runs WHERE number = ?1)",
              move);
    rj_db_run(db, "UPDATE events SET heir = ?2 WHERE run <> 0 AND run = ?1", move);
    rj_db_run(db,
              "UPDATE retired_runs SET player = ?2 WHERE run = ?1"
              " AND fingerprint = (SELECT fingerprint FROM runs WHERE number = ?1)",
              move);
    rj_db_run(db,
              "UPDATE runs SET player = ?2, (proof, sender) = (SELECT"
              " CASE WHEN guest = 0 THEN 0 ELSE runs.proof END,"
              " CASE WHEN guest = 0 THEN 0 ELSE runs.sender END FROM players WHERE number = ?2),"
              " inputs = CASE WHEN EXISTS"
              " (SELECT 1 FROM runs AS twin WHERE twin.player = ?2 AND twin.board = runs.board"
              " AND twin.claim = runs.claim AND twin.inputs = runs.inputs) THEN ?3 ELSE inputs END"
              " WHERE number = ?1",
              RJ_ARGS(RJ_INT(run), RJ_INT(target), RJ_BLOB(unique.bytes, sizeof unique.bytes)));
}

void rj_store_pass_on_events(rj_db *db, int64_t source, int64_t target)
{
    const rj_sql *both = RJ_ARGS(RJ_INT(source), RJ_INT(target));
    rj_db_run(db,
              "UPDATE players SET renamed = 1 WHERE number = ?2 AND renamed = 0 AND EXISTS"
              " (SELECT 1 FROM players AS former WHERE former.number = ?1"
              " AND (former.renamed = 1 OR former.name <> players.name))",
              both);
    rj_db_run(db,
              "UPDATE events SET heir = ?2 WHERE player <> 0 AND player = ?1 AND heir = 0"
              " AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.player = ?1)",
              both);
}

/* A guest keeps their unused tickets, since a run in progress will come under the guest's name. */
bool rj_store_move_remains(rj_db *db, const rj_chore *merge)
{
    const rj_sql *batch =
        RJ_ARGS(RJ_INT(merge->subject), RJ_INT(merge->target), RJ_INT(RJ_SWEEP_BATCH));
    int64_t moved =
        rj_db_run(db,
                  "UPDATE retired_runs SET player = ?2 WHERE (fingerprint, run) IN"
                  " (SELECT fingerprint, run FROM retired_runs WHERE player = ?1 LIMIT ?3)",
                  batch);
    moved += rj_db_run(db,
                       "UPDATE tickets SET player = ?2 WHERE number IN (SELECT number FROM tickets"
                       " WHERE player = ?1 AND (SELECT guest FROM players WHERE number = ?1) = 0"
                       " LIMIT ?3)",
                       batch);
    return moved < RJ_SWEEP_BATCH;
}

void rj_store_move_credentials(rj_db *db, int64_t source, int64_t target)
{
    const rj_sql *both = RJ_ARGS(RJ_INT(source), RJ_INT(target));
    rj_db_run(db, "UPDATE tokens SET player = ?2 WHERE player = ?1", both);
    rj_store_trim_tokens(db, target, RJ_MAX_DEVICES);
    rj_store_delete_link_code(db, source);
    rj_db_run(db, "UPDATE identities SET player = ?2 WHERE player = ?1", both);
    rj_db_run(db, "UPDATE sign_ins SET player = ?2 WHERE player <> 0 AND player = ?1", both);
    /* A Game Jolt token's hash is salted with its player's id, so it cannot move. */
    rj_db_run(db, "DELETE FROM gamejolt_users WHERE player = ?1", RJ_ARGS(RJ_INT(source)));
    rj_db_run(db, "UPDATE players SET merged_into = ?2 WHERE merged_into <> 0 AND merged_into = ?1",
              both);
    rj_db_run(db, "UPDATE players SET merged_into = ?2 WHERE number = ?1", both);

    const rj_sql *arguments = RJ_ARGS(RJ_INT(source));
    rj_rows *row = rj_db_query(
        db, "SELECT recovery_hash FROM players WHERE number = ?1 AND recovery_hash IS NOT NULL",
        arguments);
    bool has_code = rj_rows_next(row);
    rj_token_hash code = has_code ? rj_rows_hash(row, 0) : (rj_token_hash){{0}};
    rj_rows_close(row);
    rj_store_set_recovery(db, source, NULL);
    if (has_code && !rj_store_has_recovery(db, target))
        rj_store_set_recovery(db, target, &code);
}

#define MERGED "FROM players WHERE merged_into <> 0 AND merged_into = ?1"

int64_t rj_store_next_merged(rj_db *db, int64_t player, int64_t after)
{
    return rj_db_number(db, "SELECT min(number) " MERGED " AND number > ?2",
                        RJ_ARGS(RJ_INT(player), RJ_INT(after)), 0);
}

/* Former names are no longer known, so the reasons that may hold them go whole. */
void rj_store_erase_former_selves(rj_db *db, int64_t player)
{
    const rj_sql *heir = RJ_ARGS(RJ_INT(player));
    rj_db_run(db,
              "UPDATE events SET reason = '[erased]' WHERE reason <> ''"
              " AND player IN (SELECT number " MERGED
              " UNION ALL SELECT number FROM players WHERE number = ?1 AND renamed = 1)",
              heir);
    rj_db_run(db,
              "UPDATE events SET reason = '[erased]' WHERE reason <> '' AND heir <> 0"
              " AND heir IN (SELECT number " MERGED " UNION ALL SELECT CAST(?1 AS BIGINT))",
              heir);
    rj_db_run(db, "DELETE " MERGED, heir);
}

bool rj_store_find_move(rj_db *db, int64_t player, rj_chore *chore)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(player));
    rj_rows *row = rj_db_query(db,
                               "SELECT kind, subject FROM chores WHERE target = ?1"
                               " OR (kind IN ('merge_runs', 'set_apart') AND subject = ?1) LIMIT 1",
                               arguments);
    bool found = rj_rows_next(row);
    if (found)
        *chore = (rj_chore){.kind = rj_chore_kind_named(rj_rows_text(row, 0)),
                            .subject = rj_rows_int(row, 1)};
    rj_rows_close(row);
    return found;
}

int64_t rj_store_count_proved_runs(rj_db *db, int64_t proof)
{
    return rj_db_number(db,
                        "SELECT count(*) FROM runs WHERE proof <> 0 AND proof = ?1 AND same_as = 0",
                        RJ_ARGS(RJ_INT(proof)), 0);
}
