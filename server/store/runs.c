#include "server/store/runs.h"

#include "server/store/db.h"

const char *const rj_run_statuses[RJ_RUN_STATUS_COUNT] = {"pending",  "accepted", "held",
                                                          "rejected", "failed",   "removed"};

/* What a verdict or a decision can change, as columns and as arguments 2 to 25. */
#define VERDICT_COLUMNS                                                                            \
    "version, inputs, status, frames, score, outcome, stats, value, tiebreak, fingerprint, code, " \
    "detail, diverged_after, diverged_by, flags, flag_set, severity, decided, queued, was_held, "  \
    "output, claim, retries, retry_at"
#define VERDICT_PLACES                                                                             \
    "?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, '[' || ?16 || ']', ?17, ?18, "  \
    "?19, ?20, ?21, ?22, ?23, ?24, ?25"
#define VERDICT_ARGUMENTS(run)                                                                     \
    RJ_TEXT((run)->version), RJ_BLOB((run)->inputs.bytes, RJ_RUN_HASH_SIZE),                       \
        RJ_TEXT(rj_run_statuses[(run)->status]), RJ_INT((run)->frames), RJ_INT((run)->score),      \
        RJ_TEXT((run)->played ? rj_outcome_name((run)->outcome) : ""),                             \
        RJ_TEXT(object_text(&(run)->stats)), RJ_INT((run)->value), RJ_INT((run)->tiebreak),        \
        RJ_BLOB((run)->distinctive ? (run)->fingerprint.bytes : NULL, RJ_RUN_HASH_SIZE),           \
        RJ_TEXT(rj_status_code((run)->code)), RJ_TEXT((run)->why.detail),                          \
        RJ_INT((run)->diverged.after), RJ_INT((run)->diverged.by),                                 \
        RJ_TEXT(rj_buffer_text(&(run)->flags)), RJ_INT((run)->flag_set), RJ_INT((run)->severity),  \
        RJ_INT((run)->decided), RJ_INT((run)->queued), RJ_INT((run)->was_held),                    \
        RJ_TEXT(rj_buffer_text(&(run)->output)), RJ_INT((run)->claim), RJ_INT((run)->retries),     \
        RJ_INT((run)->retry_at)

static const char *object_text(const rj_buffer *object)
{
    return object->size > 0 ? object->data : "{}";
}

void rj_run_free(rj_run *run)
{
    rj_buffer_free(&run->meta);
    rj_buffer_free(&run->stats);
    rj_buffer_free(&run->flags);
    rj_buffer_free(&run->output);
    *run = (rj_run){0};
}

rj_status rj_run_check_memory(const rj_run *run, rj_error *error)
{
    bool failed = run->meta.failed || run->stats.failed || run->flags.failed || run->output.failed;
    return failed ? rj_fail_memory(error) : RJ_OK;
}

static bool read_hash(rj_rows *row, int column, rj_run_hash *hash)
{
    size_t size = 0;
    const void *bytes = rj_rows_blob(row, column, &size);
    if (size == RJ_RUN_HASH_SIZE)
        memcpy(hash->bytes, bytes, size);
    return size == RJ_RUN_HASH_SIZE;
}

static rj_run_status status_named(const char *name)
{
    for (rj_run_status status = 0; status < RJ_RUN_STATUS_COUNT; status++)
        if (strcmp(rj_run_statuses[status], name) == 0)
            return status;
    return RJ_RUN_FAILED;
}

/* Reads VERDICT_COLUMNS, which come first, and gives the column after them. */
static int read_verdict(rj_rows *row, rj_run *run)
{
    int column = 0;
    rj_text_copy(run->version, sizeof run->version, rj_rows_text(row, column++));
    read_hash(row, column++, &run->inputs);
    run->status = status_named(rj_rows_text(row, column++));
    run->frames = (uint32_t)rj_rows_int(row, column++);
    run->score = rj_rows_int(row, column++);
    const char *outcome = rj_rows_text(row, column++);
    run->played = outcome[0] != '\0';
    if (run->played && !rj_outcome_find(outcome, &run->outcome))
        run->outcome = RJ_ILLEGAL;
    rj_buffer_add_text(&run->stats, rj_rows_text(row, column++));
    run->value = rj_rows_int(row, column++);
    run->tiebreak = rj_rows_int(row, column++);
    run->distinctive = read_hash(row, column++, &run->fingerprint);
    run->code = rj_status_from_code(rj_rows_text(row, column++));
    rj_text_copy(run->why.detail, sizeof run->why.detail, rj_rows_text(row, column++));
    run->diverged.after = (uint32_t)rj_rows_int(row, column++);
    run->diverged.by = (uint32_t)rj_rows_int(row, column++);
    const char *flags = rj_rows_text(row, column++);
    if (strlen(flags) > 2)
        rj_buffer_add(&run->flags, flags + 1, strlen(flags) - 2);
    run->flag_set = (unsigned)rj_rows_int(row, column++);
    run->severity = rj_rows_int(row, column++);
    run->decided = rj_rows_int(row, column++);
    run->queued = rj_rows_int(row, column++);
    run->was_held = rj_rows_int(row, column++);
    rj_buffer_add_text(&run->output, rj_rows_text(row, column++));
    run->claim = rj_rows_int(row, column++);
    run->retries = rj_rows_int(row, column++);
    run->retry_at = rj_rows_int(row, column++);
    return column;
}

bool rj_store_load_run(rj_db *db, int64_t number, rj_run *run)
{
    rj_rows *row = rj_db_query(
        db,
        "SELECT " VERDICT_COLUMNS ", board, player, period, submitted_at, "
        "seed, claimed_score, ticket, size, score_unknown, meta, same_as, name, "
        "guest, proof, sender, banned FROM runs JOIN players ON players.number = player "
        "WHERE runs.number = ?1 AND name <> ''",
        RJ_ARGS(RJ_INT(number)));
    bool found = rj_rows_next(row);
    if (found) {
        rj_run_free(run);
        int column = read_verdict(row, run);
        run->number = number;
        run->board = rj_rows_int(row, column++);
        run->player = rj_rows_int(row, column++);
        run->period = rj_rows_int(row, column++);
        run->submitted_at = rj_rows_int(row, column++);
        run->seed = (uint64_t)rj_rows_int(row, column++);
        run->claimed_score = rj_rows_int(row, column++);
        run->ticket = rj_rows_int(row, column++);
        run->size = rj_rows_int(row, column++);
        run->score_unknown = rj_rows_int(row, column++);
        rj_buffer_add_text(&run->meta, rj_rows_text(row, column++));
        run->same_as = rj_rows_int(row, column++);
        rj_text_copy(run->name, sizeof run->name, rj_rows_text(row, column++));
        run->guest = rj_rows_int(row, column++);
        run->proof = rj_rows_int(row, column++);
        run->sender = rj_rows_int(row, column++);
        run->banned = rj_rows_int(row, column);
    }
    rj_rows_close(row);
    return found;
}

void rj_store_add_run(rj_db *db, const rj_run *run, const rj_buffer *replay)
{
    rj_db_defer(db,
                "INSERT INTO runs (number, " VERDICT_COLUMNS
                ", board, player, period, submitted_at, "
                "seed, claimed_score, ticket, size, score_unknown, meta, proof, sender, same_as) "
                "VALUES (?1, " VERDICT_PLACES
                ", ?26, ?27, ?28, ?29, ?30, ?31, ?32, ?33, ?34, ?35, ?36, ?37, 0)",
                RJ_ARGS(RJ_INT(run->number), VERDICT_ARGUMENTS(run), RJ_INT(run->board),
                        RJ_INT(run->player), RJ_INT(run->period), RJ_INT(run->submitted_at),
                        RJ_INT(run->seed), RJ_INT(run->claimed_score), RJ_INT(run->ticket),
                        RJ_INT(replay->size), RJ_INT(run->score_unknown),
                        RJ_TEXT(object_text(&run->meta)), RJ_INT(run->proof), RJ_INT(run->sender)));
    rj_db_defer(db, "INSERT INTO replays (run, data) VALUES (?1, ?2)",
                RJ_ARGS(RJ_INT(run->number), RJ_BLOB(replay->data, replay->size)));
}

void rj_store_update_run(rj_db *db, const rj_run *run)
{
    rj_db_run(db,
              "UPDATE runs SET (" VERDICT_COLUMNS ", same_as) = (" VERDICT_PLACES ", ?26) "
              "WHERE number = ?1",
              RJ_ARGS(RJ_INT(run->number), VERDICT_ARGUMENTS(run), RJ_INT(run->same_as)));
}

int64_t rj_store_delete_run(rj_db *db, int64_t number)
{
    /* Resends have their first run's player, board and claim, by which an index finds them. */
    rj_db_run(db,
              "DELETE FROM runs WHERE same_as = ?1 AND (player, board, claim) = "
              "(SELECT player, board, claim FROM runs WHERE number = ?1)",
              RJ_ARGS(RJ_INT(number)));
    rj_db_run(db,
              "DELETE FROM tickets WHERE spent_by = ?1 "
              "AND number = (SELECT ticket FROM runs WHERE number = ?1)",
              RJ_ARGS(RJ_INT(number)));
    return rj_db_number(db, "DELETE FROM runs WHERE number = ?1 RETURNING player",
                        RJ_ARGS(RJ_INT(number)), 0);
}

int64_t rj_store_find_own_twin(rj_db *db, const rj_run *run)
{
    return rj_db_number(db,
                        "SELECT MIN(number) FROM runs WHERE fingerprint = ?1 AND player + 0 = ?2 "
                        "AND board + 0 = ?3",
                        RJ_ARGS(RJ_BLOB(run->fingerprint.bytes, RJ_RUN_HASH_SIZE),
                                RJ_INT(run->player), RJ_INT(run->board)),
                        0);
}

rj_status rj_store_load_replay(rj_db *db, int64_t run, rj_replay *replay, rj_error *error)
{
    rj_rows *row = rj_db_query(db, "SELECT data FROM replays WHERE run = ?1", RJ_ARGS(RJ_INT(run)));
    rj_status status;
    if (rj_rows_next(row)) {
        size_t size = 0;
        const void *data = rj_rows_blob(row, 0, &size);
        status = rj_replay_unpack(data, size, replay, error);
        if (status != RJ_OK && status != RJ_OVERLOADED)
            status = RJ_INTERNAL; /* the fault is in the database, not in the request */
    } else {
        status = rj_fail(error, RJ_NOT_FOUND, "there is no such run");
    }
    rj_rows_close(row);
    return status;
}

void rj_store_replace_replay(rj_db *db, int64_t run, const rj_buffer *replay)
{
    rj_db_run(db, "UPDATE replays SET data = ?2 WHERE run = ?1",
              RJ_ARGS(RJ_INT(run), RJ_BLOB(replay->data, replay->size)));
    rj_db_run(db, "UPDATE runs SET size = ?2 WHERE number = ?1",
              RJ_ARGS(RJ_INT(run), RJ_INT(replay->size)));
}
