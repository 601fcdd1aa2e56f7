#include "server/store/player_records.h"

#include "server/store/db.h"

#define MERGED "SELECT number FROM players WHERE merged_into <> 0 AND merged_into = ?1"
#define OWN_OR_MERGED "(" MERGED " UNION ALL SELECT CAST(?1 AS BIGINT))"

const rj_record_list rj_player_records[] = {
    {"merged", MERGED " ORDER BY number", {{"id", RJ_RECORD_PLAYER}}},
    {"earlier_names",
     "SELECT CASE WHEN barred_name = 0 THEN 0 ELSE 1 END FROM players"
     " WHERE number = ?1 AND renamed = 1",
     {{"one_is_barred", RJ_RECORD_BOOL}}},
    {"link_codes",
     "SELECT expires_at FROM link_codes WHERE player = ?1",
     {{"expires_at", RJ_RECORD_TIME}}},
    {"sign_ins",
     "SELECT provider, subject, name, device, expires_at, code, detail FROM sign_ins"
     " WHERE player <> 0 AND player = ?1 ORDER BY number DESC",
     {{"provider", RJ_RECORD_TEXT},
      {"subject", RJ_RECORD_TEXT},
      {"name", RJ_RECORD_TEXT},
      {"device", RJ_RECORD_TEXT},
      {"expires_at", RJ_RECORD_TIME},
      {"code", RJ_RECORD_TEXT},
      {"detail", RJ_RECORD_TEXT}}},
    {"gamejolt_tokens",
     "SELECT guesses, guessed_at FROM gamejolt_users WHERE player = ?1",
     {{"wrong_guesses", RJ_RECORD_INT}, {"since", RJ_RECORD_TIME}}},
    {"waiting_runs",
     "SELECT run, address FROM queue JOIN runs ON number = run WHERE player = ?1 ORDER BY run DESC",
     {{"run", RJ_RECORD_RUN}, {"address", RJ_RECORD_ADDRESS}}},
    {"retired_runs",
     "SELECT run FROM retired_runs WHERE player = ?1 ORDER BY run DESC",
     {{"run", RJ_RECORD_RUN}}},
    {"reverified_runs",
     "SELECT change FROM reverified_runs WHERE job IN (SELECT number FROM reverifications)"
     " AND run IN (SELECT number FROM runs WHERE player = ?1) ORDER BY job DESC, run DESC",
     {{"change", RJ_RECORD_JSON}}},
    {"webhook_messages",
     "SELECT event, created_at, run, facts FROM deliveries"
     " WHERE player IS NOT NULL AND player IN " OWN_OR_MERGED " ORDER BY number DESC",
     {{"event", RJ_RECORD_HOOK_EVENT},
      {"at", RJ_RECORD_TIME},
      {"run", RJ_RECORD_RUN},
      {"facts", RJ_RECORD_JSON}}},
    {"events",
     "SELECT number, at, actor, action, board, player, run, reason, details FROM events"
     " WHERE number IN (SELECT number FROM events WHERE player <> 0 AND player IN " OWN_OR_MERGED
     " UNION SELECT number FROM events WHERE heir <> 0 AND heir IN " OWN_OR_MERGED ")"
     " ORDER BY number DESC",
     {{"id", RJ_RECORD_EVENT},
      {"at", RJ_RECORD_TIME},
      {"actor", RJ_RECORD_ACTOR},
      {"action", RJ_RECORD_TEXT},
      {"board", RJ_RECORD_TEXT},
      {"player", RJ_RECORD_PLAYER},
      {"run", RJ_RECORD_RUN},
      {"reason", RJ_RECORD_TEXT},
      {"details", RJ_RECORD_JSON}}},
    {0}};

static bool is_text(rj_record_type type)
{
    return type == RJ_RECORD_TEXT || type == RJ_RECORD_JSON || type == RJ_RECORD_ACTOR;
}

void rj_store_each_record(rj_db *db, const rj_record_list *list, int64_t player,
                          bool (*visit)(const rj_record_value *values, void *context),
                          void *context)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(player));
    rj_rows *rows = rj_db_stream(db, list->sql, arguments);
    for (bool going = true; going && rj_rows_next(rows);) {
        rj_record_value values[RJ_RECORD_FIELDS] = {{0}};
        for (int i = 0; list->fields[i].name; i++) {
            if (is_text(list->fields[i].type))
                values[i].text = rj_rows_text(rows, i);
            else
                values[i].number = rj_rows_int(rows, i);
        }
        going = visit(values, context);
    }
    rj_rows_close(rows);
}
