/* One stored run, played again. */
#include "server/base/json_writer.h"
#include "server/formats/replay_json.h"
#include "server/runs/identity.h"
#include "server/runs/replaying.h"
#include "server/runs/verdict.h"
#include "server/store/events.h"
#include "server/store/run_search.h"

#include <string.h>

/* By way of its text, so that the other version's ranges and defaults apply as to an upload. */
static rj_status reread(rj_replay *replay, const rj_spec *spec, rj_error *error)
{
    rj_buffer text = {0};
    json_t *document = NULL;
    rj_replay_header header = {0};
    rj_encoding encoding = replay->encoding;
    const rj_layout *layout = &replay->inputs.layout;

    rj_status status = RJ_OK;
    if (layout->players > 1 && layout->axes != spec->layout.axes)
        status = rj_fail(error, RJ_INVALID_REPLAY, "version %s has other axes", spec->version);
    if (status == RJ_OK)
        status = rj_replay_write(replay, RJ_RLE, &text, error);
    if (status == RJ_OK)
        status = rj_document_read_json(text.data, text.size, RJ_MAX_META, &document, error);
    if (status == RJ_OK)
        status = rj_replay_read_header(document, &header, error);
    if (status == RJ_OK) {
        rj_text_copy(header.version, sizeof header.version, spec->version);
        rj_replay_free(replay);
        *replay = (rj_replay){0};
        status = rj_replay_read(document, &header, spec, text.size, replay, error);
        replay->encoding = encoding;
    }
    json_decref(document);
    rj_buffer_free(&text);
    return status;
}

bool rj_rescore_adapt(rj_attempt *attempt, const char *version)
{
    rj_job *job = &attempt->job;
    const char *wanted = version[0] ? version : attempt->run.version;
    attempt->game = rj_games_find(attempt->runs->parts.games, attempt->board.game, wanted);
    if (!attempt->game)
        job->status = rj_fail(&job->error, RJ_UNKNOWN_VERSION,
                              "this server has no version %s of %s", wanted, attempt->board.game);
    else
        job->status = reread(&attempt->replay, &attempt->game->spec, &job->error);
    return job->status == RJ_OK;
}

typedef struct {
    rj_attempt *attempt;
    rj_replaying *job;
    int64_t now;
    rj_run before; /* without its texts */
    bool differs, applies;
    const char *skipped; /* why the change is not made, or would not be; else NULL */
    bool late;           /* it is applied, though the preview never saw the run */
    rj_buffer stored;
} rescoring;

static void write_verdict(rj_buffer *out, const char *key, const rj_run *run)
{
    rj_json_object(out, key);
    bool failed = run->code == RJ_VERIFIER_FAILED;
    rj_json_text(out, "status", rj_run_statuses[failed ? RJ_RUN_FAILED : run->status]);
    rj_json_text(out, "version", run->version);
    if (!failed && run->outcome != RJ_ILLEGAL) {
        rj_json_int(out, "score", run->score);
        rj_json_int(out, "value", run->value);
        rj_json_int(out, "frames", run->frames);
        rj_json_text(out, "outcome", rj_outcome_name(run->outcome));
    }
    if (run->code != RJ_OK) {
        rj_json_text(out, "code", rj_status_code(run->code));
        rj_json_text(out, "detail", run->why.detail);
    }
    rj_json_end_object(out);
}

static void write_change(const rescoring *work, rj_buffer *out)
{
    const rj_secret *secret = work->attempt->runs->secret;
    rj_json_object(out, NULL);
    rj_json_text(out, "run", rj_id_write(secret, RJ_ID_RUN, work->before.number).text);
    rj_json_text(out, "player", rj_id_write(secret, RJ_ID_PLAYER, work->before.player).text);
    rj_json_text(out, "board", work->attempt->board.id);
    write_verdict(out, "before", &work->before);
    write_verdict(out, "after", &work->attempt->run);
    rj_json_bool(out, "applied", work->applies);
    rj_json_text(out, "skipped", work->skipped);
    if (work->late)
        rj_json_bool(out, "late", true);
    rj_json_end_object(out);
}

/* Was the run left alone, and what its board ranks by, while it was played? */
static bool still_as_loaded(rj_db *db, rescoring *work, rj_error *error)
{
    rj_board *board = &work->attempt->board;
    rj_metric tiebreak = board->tiebreak;
    unsigned outcomes = board->outcomes;
    rj_run row = {0};
    bool same = rj_store_load_run(db, work->before.number, &row) &&
                row.player == work->before.player && row.decided == work->before.decided &&
                row.status == work->before.status && row.flag_set == work->before.flag_set &&
                row.retries == work->before.retries &&
                rj_board_load(db, row.board, board, error) == RJ_OK &&
                rj_metric_equal(&board->tiebreak, &tiebreak) && board->outcomes == outcomes;
    rj_run_free(&row);
    return same;
}

/* Another job, or an admin, may have taken the board on to yet another version. */
static bool board_has_left_version(const rescoring *work)
{
    const rj_replaying *job = work->job;
    return job->board_is_moved && job->row.version[0] &&
           !rj_board_takes_version(&work->attempt->board, job->row.version);
}

/* A run that came in after the preview must still get the new version, or it would stay out of the
 * ranks. But no run gets a verdict other than the one shown, or another status unseen. */
static bool fits_preview(rj_db *db, rescoring *work)
{
    const rj_run *run = &work->attempt->run;
    rj_buffer shown = {0}, after = {0};
    bool listed = rj_store_load_run_change(db, work->job->row.preview, run->number, &shown);
    write_verdict(&after, "after", run);
    if (shown.failed || after.failed)
        rj_db_fail_memory(db);
    work->late = !listed && run->status == work->before.status &&
                 strcmp(run->version, work->before.version) != 0;
    bool fits = work->late || (listed && strstr(rj_buffer_text(&shown), rj_buffer_text(&after)) &&
                               strstr(shown.data, "\"skipped\":null"));
    rj_buffer_free(&shown);
    rj_buffer_free(&after);
    return fits;
}

/* A reverify moves its board with the first run that it applies. From then on, the old version's
 * runs are not taken. */
static rj_status move_board(rj_db *db, const rescoring *work, rj_error *error)
{
    rj_replaying *job = work->job;
    rj_board *board = &work->attempt->board;
    rj_move move;
    rj_status status = rj_move_prepare(db, job->runs->parts.games, board, job->row.version,
                                       RJ_RUNS_RESCORE, &move, error);
    if (status == RJ_OK)
        status = rj_move_apply(db, board, RJ_RUNS_RESCORE, &move, job->row.number,
                               &(rj_deed){.actor = job->row.actor, .now = work->now}, error);
    job->board_is_moved = true;
    job->row.moved += move.changes;
    return status == RJ_OK ? rj_board_load(db, board->number, board, error) : status;
}

static rj_status record(rj_db *db, void *context, rj_error *error)
{
    rescoring *work = context;
    const rj_attempt *attempt = work->attempt;
    const rj_run *run = &attempt->run;
    rj_buffer change = {0};
    if (work->applies && (!still_as_loaded(db, work, error) || board_has_left_version(work)))
        work->skipped = "changed_meanwhile";
    else if (work->applies && work->differs && work->job->row.preview && !fits_preview(db, work))
        work->skipped = "not_previewed";
    work->applies &= !work->skipped;
    rj_status status = work->applies ? rj_verdict_check_files(db, attempt, error) : RJ_OK;
    if (status == RJ_OK && work->applies && !work->job->board_is_moved)
        status = move_board(db, work, error);
    if (status != RJ_OK)
        return status;

    write_change(work, &change);
    if (work->applies) {
        if (run->code == RJ_OK) /* the replay as it was first sent is still its player's */
            rj_store_retire_fingerprint(db, run->number);
        rj_store_update_run(db, run);
        if (run->outcome != RJ_ILLEGAL) /* its old score was no claim about this version */
            rj_store_set_claimed_score(db, run->number, run->score);
        rj_store_replace_replay(db, run->number, &work->stored);
        if (!attempt->board.frozen_by)
            rj_bests_refresh(db, &attempt->board, run->period, run->player);
        rj_store_add_event(db, &(rj_event){.at = work->now,
                                           .actor = work->job->row.actor,
                                           .action = "reverify",
                                           .board = attempt->board.id,
                                           .player = run->player,
                                           .run = run->number,
                                           .details = change.data});
    }
    if (work->differs || work->skipped)
        rj_store_add_run_change(db, work->job->row.number, run->number, rj_buffer_text(&change));
    status = rj_buffer_status(&change, error);
    rj_buffer_free(&change);
    work->job->row.changed += work->differs && !work->skipped;
    work->job->row.skipped += work->skipped != NULL;
    return status == RJ_OK ? rj_replaying_save(db, work->job, error) : status;
}

static void judge_again(rj_attempt *attempt, const rj_run *before)
{
    rj_run *run = &attempt->run;
    rj_verdict_score(attempt);
    if (attempt->game)
        rj_text_copy(run->version, sizeof run->version, attempt->game->spec.version);
    /* An outcome that the board stopped counting after the run was accepted is no news. */
    if (run->outcome != before->outcome || before->status == RJ_RUN_REJECTED)
        rj_verdict_check_outcome(run, &attempt->board);
    /* A failure to play it says nothing of a run, and is only reported. */
    if (run->code != RJ_VERIFIER_FAILED)
        rj_state_change(run, run->code == RJ_OK ? RJ_REVERIFIED : RJ_OVERTURNED);
}

/* The stored replay keeps all its frames, so that the old verdict can be had again. */
static rj_status prepare_to_apply(rescoring *work, rj_error *error)
{
    rj_run *run = &work->attempt->run;
    rj_replay *replay = &work->attempt->replay;
    if (run->outcome != RJ_ILLEGAL)
        replay->score = run->score;
    rj_status status = rj_replay_pack(replay, replay->inputs.frames, &work->stored, error);
    if (run->code == RJ_OK)
        rj_identity_mark(run, replay, work->attempt->job.result.identity);
    return status == RJ_OK ? rj_run_check_memory(run, error) : status;
}

rj_status rj_rescore_finish(rj_attempt *attempt, rj_replaying *job, int64_t now, rj_error *error)
{
    rj_run *run = &attempt->run;
    /* No rules can make a run less stolen. */
    if (run->code == RJ_DUPLICATE_REPLAY)
        return RJ_OK;
    rescoring work = {.attempt = attempt, .job = job, .now = now, .before = *run};
    const rj_run *before = &work.before;
    rj_buffer old_stats = run->stats;
    run->stats = (rj_buffer){0};
    judge_again(attempt, before);

    bool failed = run->code == RJ_VERIFIER_FAILED;
    work.differs = failed || run->status != before->status || run->score != before->score ||
                   run->frames != before->frames || run->outcome != before->outcome ||
                   strcmp(rj_buffer_text(&run->stats), rj_buffer_text(&old_stats)) != 0;
    if (failed)
        work.skipped = "failed";
    else if (before->decided && run->status != before->status)
        work.skipped = "decided";
    work.applies = job->row.applies && !work.skipped &&
                   (work.differs || strcmp(run->version, before->version) != 0);
    rj_status status = work.applies ? prepare_to_apply(&work, error) : RJ_OK;
    if (status == RJ_OK && (work.differs || work.applies))
        status = rj_store_write(attempt->runs->parts.store, record, &work, error);
    rj_buffer_free(&work.stored);
    rj_buffer_free(&old_stats);
    return status;
}
