#include "server/runs/verdict.h"

#include "server/base/clock.h"
#include "server/base/json_writer.h"
#include "server/base/log.h"
#include "server/base/metrics.h"
#include "server/runs/duplicates.h"
#include "server/runs/identity.h"
#include "server/runs/pace.h"
#include "server/store/run_search.h"
#include "server/store/versions.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/utf8.h>

/* An error's text may be cut inside a character, and the database takes only whole UTF-8. */
static void mend_text(char *text, size_t size)
{
    for (size_t next = 0; next < size;) {
        size_t at = next;
        UChar32 character;
        U8_NEXT((const uint8_t *)text, next, size, character); /* NOLINT: ICU's macro */
        if (character <= 0)
            memset(text + at, '?', next - at);
    }
}

void rj_verdict_refuse(rj_run *run, rj_status code)
{
    run->status = code == RJ_VERIFIER_FAILED ? RJ_RUN_FAILED : RJ_RUN_REJECTED;
    run->code = code;
    run->distinctive = false;
    run->queued = false;
    mend_text(run->why.detail, strlen(run->why.detail));
}

static bool read_metric(const rj_attempt *attempt, const rj_metric *metric, int64_t *value)
{
    const rj_result *result = &attempt->job.result;
    const rj_spec *spec = &attempt->game->spec;
    *value = metric->kind == RJ_METRIC_SCORE    ? result->score
             : metric->kind == RJ_METRIC_FRAMES ? result->frames
                                                : 0;
    if (metric->kind != RJ_METRIC_STAT)
        return true;
    for (uint32_t i = 0; i < spec->stat_count; i++) {
        if (strcmp(spec->stat_names[i], metric->stat) == 0 && (result->stats_known >> i & 1)) {
            *value = result->stats[i];
            return true;
        }
    }
    return false;
}

static void rate(rj_attempt *attempt)
{
    rj_run *run = &attempt->run;
    const rj_board *board = &attempt->board;
    const rj_metric *missing = !read_metric(attempt, &board->metric, &run->value) ? &board->metric
                               : !read_metric(attempt, &board->tiebreak, &run->tiebreak)
                                   ? &board->tiebreak
                                   : NULL;
    if (missing) {
        run->played = false;
        rj_error_set(&run->why, "the game did not report the stat %s, which the board %s ranks by",
                     missing->stat, board->id);
        rj_verdict_refuse(run, RJ_VERIFIER_FAILED);
    }
}

static void write_stats(const rj_spec *spec, const rj_result *result, rj_buffer *out)
{
    rj_buffer_clear(out);
    rj_json_object(out, NULL);
    for (uint32_t i = 0; i < spec->stat_count; i++)
        if (result->stats_known >> i & 1)
            rj_json_int(out, spec->stat_names[i], result->stats[i]);
    rj_json_end_object(out);
}

void rj_verdict_score(rj_attempt *attempt)
{
    rj_run *run = &attempt->run;
    const rj_job *job = &attempt->job;
    const rj_result *result = &job->result;
    rj_buffer_clear(&run->output);
    if (job->status != RJ_OK) {
        run->why = job->error;
        rj_buffer_add(&run->output, job->output.data, job->output.size);
        rj_verdict_refuse(run, RJ_VERIFIER_FAILED);
        return;
    }
    run->status = RJ_RUN_ACCEPTED;
    run->code = RJ_OK;
    run->why.detail[0] = '\0';
    run->played = true;
    run->score = result->score;
    run->frames = result->frames;
    run->outcome = result->outcome;
    write_stats(&attempt->game->spec, result, &run->stats);
    if (result->outcome == RJ_ILLEGAL) {
        run->why = job->error;
        rj_verdict_refuse(run, RJ_ILLEGAL_INPUT);
    } else {
        rate(attempt);
    }
}

void rj_verdict_check_outcome(rj_run *run, const rj_board *board)
{
    if (run->status == RJ_RUN_ACCEPTED && !(board->outcomes >> run->outcome & 1)) {
        rj_error_set(&run->why, "the run ends as \"%s\", which the board %s does not count",
                     rj_outcome_name(run->outcome), board->id);
        rj_verdict_refuse(run, RJ_WRONG_OUTCOME);
    }
}

static void check_claim(rj_run *run)
{
    if (run->status == RJ_RUN_ACCEPTED && run->score != run->claimed_score) {
        rj_error_set(&run->why, "score: the inputs reach %" PRId64 ", not %" PRId64, run->score,
                     run->claimed_score);
        rj_verdict_refuse(run, RJ_SCORE_MISMATCH);
    }
}

static rj_status check_pace(rj_attempt *attempt, rj_error *error)
{
    rj_run *run = &attempt->run;
    rj_evidence evidence;
    rj_status status = rj_tickets_evidence(attempt->runs, run, &evidence, error);
    if (status == RJ_OK && evidence.found) {
        rj_status proof = rj_pace_prove(&evidence, run, &attempt->replay.inputs,
                                        attempt->game->spec.fps, &run->why);
        if (proof == RJ_OK)
            rj_pace_flag(&evidence, run, attempt->game, &attempt->flags);
        else
            rj_verdict_refuse(run, proof);
    }
    free(evidence.seals);
    return status;
}

static void flag_desync(const rj_run *run, rj_flags *flags)
{
    rj_flags_begin(flags, RJ_FLAG_DESYNC,
                   "the score is true, but the client's state agreed with the server's after %u "
                   "frames and differed after %u",
                   run->diverged.after, run->diverged.by);
    rj_json_int(&flags->items, "frame", run->diverged.after);
    rj_json_end_object(&flags->items);
}

static rj_subject subject_of(const rj_attempt *attempt)
{
    return (rj_subject){
        .secret = attempt->runs->secret,
        .game = attempt->game,
        .board = &attempt->board,
        .inputs = &attempt->replay.inputs,
        .run = attempt->run.number,
        .period = attempt->run.period,
        .value = attempt->run.value,
        .player = attempt->run.player,
    };
}

rj_status rj_verdict_prepare(rj_attempt *attempt, rj_error *error)
{
    rj_run *run = &attempt->run;
    rj_replay *replay = &attempt->replay;
    rj_verdict_score(attempt);
    if (!run->played) {
        run->frames = replay->inputs.frames;
        return RJ_OK;
    }
    run->diverged = rj_hashes_compare(&replay->hashes, &attempt->job.result.hashes);
    check_claim(run);
    rj_verdict_check_outcome(run, &attempt->board);
    rj_status status = run->status == RJ_RUN_ACCEPTED ? check_pace(attempt, error) : RJ_OK;

    if (run->frames < replay->inputs.frames) {
        rj_replay_cut(replay, run->frames);
        run->inputs = rj_identity_inputs(&replay->inputs, run->frames);
    }
    if (status != RJ_OK || run->status != RJ_RUN_ACCEPTED)
        return status;

    rj_identity_mark(run, replay, &run->inputs);
    if (run->diverged.by > 0)
        flag_desync(run, &attempt->flags);
    rj_subject subject = subject_of(attempt);
    return rj_audit_examine(attempt->runs->parts.store, &subject, &attempt->findings, error);
}

static rj_best best_of(const rj_run *run)
{
    return (rj_best){run->period, run->player, run->number, run->value, run->tiebreak};
}

static void review(rj_db *db, rj_attempt *attempt)
{
    rj_run *run = &attempt->run;
    const rj_board *board = &attempt->board;
    rj_best best = best_of(run);
    if ((board->review_flagged && attempt->flags.set) ||
        (board->review_top > 0 &&
         rj_bests_would_enter(db, attempt->runs->parts.boards, board, &best, board->review_top)))
        run->status = RJ_RUN_HELD;
    run->queued = run->status == RJ_RUN_HELD || attempt->flags.set;
}

/* `spared` is a run that stays for now, because its sender has yet to ask for the verdict. */
static void trim(rj_db *db, const rj_board *board, const rj_run *run, int64_t spared)
{
    int64_t beyond[RJ_MAX_TRIMMED];
    rj_run_order order = {board->metric.ascending ? 1 : -1, board->tiebreak.ascending ? 1 : -1,
                          board->outcomes};
    size_t count = rj_store_runs_beyond(db, run, &order, board->keep, beyond, RJ_COUNT(beyond));
    for (size_t i = 0; i < count; i++) {
        if (beyond[i] == spared)
            continue;
        rj_store_retire_fingerprint(db, beyond[i]);
        rj_store_delete_run(db, beyond[i]);
    }
}

/* The steps that can still refuse a run, and then those that flag or hold it. */
static rj_status admit(rj_db *db, rj_attempt *attempt, rj_error *error)
{
    rj_run *run = &attempt->run;
    rate(attempt); /* the board may have changed while the run was played */
    rj_verdict_check_outcome(run, &attempt->board);
    rj_status status = RJ_OK;
    if (run->distinctive)
        status = rj_duplicates_judge(db, attempt, error);
    if (run->status == RJ_RUN_ACCEPTED && run->ticket &&
        !rj_store_spend_ticket(db, run->ticket, run->number)) {
        rj_error_set(&run->why, "ticket: another run has spent it");
        rj_verdict_refuse(run, RJ_TICKET_INVALID);
    }
    if (status != RJ_OK || run->status != RJ_RUN_ACCEPTED)
        return status;

    rj_subject subject = subject_of(attempt);
    rj_audit_conclude(db, &subject, attempt->findings, &attempt->flags);
    review(db, attempt);
    return RJ_OK;
}

void rj_verdict_note_game(rj_db *db, const rj_attempt *attempt)
{
    const rj_game *game = attempt->game;
    if (attempt->run.code == RJ_OK && game->folder) {
        rj_game_key key = rj_game_key_of(game->spec.id, game->spec.version);
        rj_store_note_digest(db, &key, game->digest);
    }
}

rj_status rj_verdict_apply(rj_db *db, rj_attempt *attempt, const rj_buffer *stored, rj_error *error)
{
    rj_run *run = &attempt->run;
    rj_status status = run->status == RJ_RUN_ACCEPTED ? admit(db, attempt, error) : RJ_OK;
    rj_buffer_free(&run->flags);
    run->flags = attempt->flags.items;
    run->flag_set = attempt->flags.set;
    run->severity = rj_flags_severity(&attempt->flags);
    attempt->flags = (rj_flags){0};
    if (status == RJ_OK)
        status = rj_run_whole(run, error);
    if (status != RJ_OK)
        return status;

    if (stored)
        rj_store_add_run(db, run, stored);
    else
        rj_store_update_run(db, run);
    rj_verdict_note_game(db, attempt);
    if (run->status != RJ_RUN_ACCEPTED)
        return RJ_OK;
    rj_best best = best_of(run);
    if (!run->banned)
        rj_bests_offer(db, &attempt->board, &best);
    if (attempt->board.keep > 0)
        trim(db, &attempt->board, run, stored ? 0 : run->number);
    return RJ_OK;
}

void rj_verdict_announce(const rj_attempt *attempt)
{
    const rj_run *run = &attempt->run;
    rj_metrics_verdict(run->code, rj_clock_microticks() - attempt->began);
    if (run->status == RJ_RUN_FAILED)
        rj_log(RJ_LOG_WARN, "run %s of %s %s failed: %s",
               rj_id_write(attempt->runs->secret, RJ_ID_RUN, run->number).text,
               attempt->game->spec.id, attempt->game->spec.version, run->why.detail);
}
