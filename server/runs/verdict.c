#include "server/runs/verdict.h"

#include "server/base/clock.h"
#include "server/base/json_writer.h"
#include "server/base/log.h"
#include "server/base/metrics.h"
#include "server/runs/clearing.h"
#include "server/runs/duplicates.h"
#include "server/runs/identity.h"
#include "server/runs/pace.h"
#include "server/runs/retries.h"
#include "server/store/chores.h"
#include "server/store/reverify.h"
#include "server/store/run_search.h"
#include "server/store/versions.h"
#include "server/webhooks/announce.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void rj_verdict_refuse(rj_run *run)
{
    bool failed = run->code == RJ_VERIFIER_FAILED;
    rj_state_change(run, failed ? RJ_CORE_FAILED : RJ_REFUTED);
    if (failed)
        run->retry_at = rj_retry_time(run, rj_clock_settled());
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
        run->code = RJ_VERIFIER_FAILED;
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
        run->code = RJ_VERIFIER_FAILED;
        return;
    }
    run->code = RJ_OK;
    run->why.detail[0] = '\0';
    run->played = true;
    run->score = result->score;
    run->frames = result->frames;
    run->outcome = result->outcome;
    write_stats(&attempt->game->spec, result, &run->stats);
    if (result->outcome == RJ_ILLEGAL) {
        run->why = job->error;
        run->code = RJ_ILLEGAL_INPUT;
    } else {
        rate(attempt);
    }
}

void rj_verdict_check_outcome(rj_run *run, const rj_board *board)
{
    if (run->code == RJ_OK && !(board->outcomes >> run->outcome & 1)) {
        rj_error_set(&run->why, "the run ends as \"%s\", which the board %s does not count",
                     rj_outcome_name(run->outcome), board->id);
        run->code = RJ_WRONG_OUTCOME;
    }
}

static void check_claim(rj_run *run)
{
    char desync[160] = "";
    if (run->code != RJ_OK || run->score_unknown || run->score == run->claimed_score)
        return;
    if (run->diverged.by > 0)
        snprintf(desync, sizeof desync,
                 ". The player's game went another way between frames %u and %u, so this may be a "
                 "desync and no cheat",
                 run->diverged.after, run->diverged.by);
    run->code = rj_fail(&run->why, RJ_SCORE_MISMATCH,
                        "score: the inputs reach %" PRId64 ", not %" PRId64 "%s", run->score,
                        run->claimed_score, desync);
}

/* A replay file has no frames to seal. A run that is tried again may have lost the frames after its
 * finish, which its client was free to seal. */
static void drop_unprovable_seals(const rj_attempt *attempt, rj_evidence *evidence)
{
    const rj_run *run = &attempt->run;
    if (attempt->replay.file.size > 0)
        evidence->count = 0;
    while (evidence->count > 0 && run->retries > 0 && run->outcome != RJ_PLAYING &&
           evidence->seals[evidence->count - 1].frame > attempt->replay.inputs.frames)
        evidence->count--;
}

static rj_status check_pace(rj_attempt *attempt, rj_error *error)
{
    rj_run *run = &attempt->run;
    rj_evidence evidence;
    rj_status status = rj_tickets_evidence(attempt->runs, run, &evidence, error);
    if (status == RJ_OK && evidence.found) {
        drop_unprovable_seals(attempt, &evidence);
        run->code = rj_pace_prove(&evidence, run, &attempt->replay.inputs, attempt->game->spec.fps,
                                  &run->why);
        if (run->code == RJ_OK && attempt->replay.file.size == 0)
            rj_pace_flag(&evidence, run, attempt->game, &attempt->flags);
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
        .inputs = &attempt->played,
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
        return rj_attempt_pack(attempt, error);
    }
    run->diverged = rj_hashes_compare(&replay->hashes, &attempt->job.result.hashes);
    check_claim(run);
    rj_verdict_check_outcome(run, &attempt->board);
    rj_status status = run->code == RJ_OK ? check_pace(attempt, error) : RJ_OK;

    attempt->played = replay->inputs;
    rj_inputs_cut(&attempt->played, run->frames);
    if (run->frames < replay->inputs.frames || run->retries > 0)
        run->inputs = rj_identity_play(replay, run->frames);
    if (status == RJ_OK)
        status = rj_attempt_pack(attempt, error);
    if (status != RJ_OK || run->code != RJ_OK)
        return status;

    rj_identity_mark(run, replay, attempt->job.result.identity);
    if (run->diverged.by > 0)
        flag_desync(run, &attempt->flags);
    rj_subject subject = subject_of(attempt);
    return rj_audit_examine(attempt->runs->parts.store, &subject, &attempt->findings, error);
}

static bool needs_review(rj_db *db, const rj_attempt *attempt)
{
    const rj_board *board = &attempt->board;
    rj_best best = rj_best_of(&attempt->run);
    return (board->review_flagged && attempt->flags.set) ||
           (board->review_top > 0 &&
            rj_bests_would_enter(db, attempt->runs->parts.boards, board, &best, board->review_top));
}

/* A run that is tried again may have outlived its ticket, which was good when it arrived. */
static bool spend_ticket(rj_db *db, const rj_run *run)
{
    rj_ticket ticket;
    return rj_store_spend_ticket(db, run->ticket, run->number) ||
           (run->retries > 0 && !rj_store_load_ticket(db, run->ticket, &ticket));
}

/* The steps that can still refuse a run, and then those that flag it. */
static rj_status admit(rj_db *db, rj_attempt *attempt, rj_error *error)
{
    rj_run *run = &attempt->run;
    rate(attempt); /* the board may have changed while the run was played */
    rj_verdict_check_outcome(run, &attempt->board);
    rj_status status = RJ_OK;
    if (run->code == RJ_OK && run->distinctive)
        status = rj_duplicates_judge(db, attempt, error);
    if (run->code == RJ_OK && run->ticket && !spend_ticket(db, run))
        run->code = rj_fail(&run->why, RJ_TICKET_INVALID, "ticket: another run has spent it");
    if (status != RJ_OK || run->code != RJ_OK)
        return status;

    rj_subject subject = subject_of(attempt);
    rj_audit_conclude(db, &subject, attempt->findings, &attempt->flags);
    return rj_clearing_apply(db, attempt, error);
}

static void conclude(rj_db *db, rj_attempt *attempt)
{
    rj_run *run = &attempt->run;
    run->queued = attempt->flags.set != 0;
    if (run->code != RJ_OK)
        rj_verdict_refuse(run);
    else
        rj_state_change(run, needs_review(db, attempt) ? RJ_NEEDS_REVIEW : RJ_VERIFIED);
    if (run->status == RJ_RUN_FAILED && attempt->job.timed_out)
        run->retry_at = RJ_NO_RETRY;
    rj_buffer_free(&run->flags);
    run->flags = attempt->flags.items;
    run->flag_set = attempt->flags.set;
    run->severity = rj_flags_severity(&attempt->flags);
    attempt->flags = (rj_flags){0};
}

rj_status rj_verdict_check_files(rj_db *db, const rj_attempt *attempt, rj_error *error)
{
    const rj_game *game = attempt->game;
    rj_game_key key = rj_game_key_of(game->spec.id, game->spec.version);
    if (attempt->run.code == RJ_OK ? !rj_store_note_digest(db, &key, game->digest)
                                   : rj_store_digest_differs(db, &key, game->digest))
        return rj_fail(error, RJ_GAME_UNAVAILABLE, "this node's files are not those of %s %s",
                       game->spec.id, game->spec.version);
    return RJ_OK;
}

rj_status rj_verdict_apply(rj_db *db, rj_attempt *attempt, const rj_run *row, rj_error *error)
{
    rj_run *run = &attempt->run;
    rj_status status = rj_verdict_check_files(db, attempt, error);
    if (status == RJ_OK && run->code == RJ_OK)
        status = admit(db, attempt, error);
    if (status != RJ_OK)
        return status;
    conclude(db, attempt);
    status = rj_run_check_memory(run, error);
    if (status != RJ_OK)
        return status;

    rj_announce_run(db, attempt->runs->parts.boards, &attempt->board, run, (rj_run_before){0});
    if (!row)
        rj_store_add_run(db, run, &attempt->stored);
    else
        rj_store_update_run(db, run);
    /* Where reverify has cut a run short, its later frames let the old verdict be had again. */
    if (row && run->played && (int64_t)attempt->stored.size < row->size &&
        !(run->retries > 0 && rj_store_was_reverified(db, run->number)))
        rj_store_replace_replay(db, run->number, &attempt->stored);
    if (run->status != RJ_RUN_ACCEPTED)
        return RJ_OK;
    rj_best best = rj_best_of(run);
    if (!run->banned && rj_board_ranks_version(&attempt->board, run->version))
        rj_bests_offer(db, &attempt->board, &best);
    /* A stored run stays for now, because its sender has yet to ask for the verdict. */
    if (attempt->board.keep > 0)
        rj_bests_trim(db, &attempt->board, run, row ? run->number : 0);
    return RJ_OK;
}

void rj_verdict_foresee(rj_db *db, const rj_attempt *attempt)
{
    const rj_run *run = &attempt->run;
    rj_error ignored;
    int64_t owner;
    rj_verdict_check_files(db, attempt, &ignored);
    if (run->code != RJ_OK)
        return;
    if (run->distinctive)
        rj_store_first_with(db, &run->fingerprint, &owner);
    if (run->ticket)
        rj_store_spend_ticket(db, run->ticket, run->number);
    rj_subject subject = subject_of(attempt);
    rj_outlier_foresee(db, &subject);
    rj_store_each_subscriber(db, 0, NULL, NULL);
    rj_store_find_stale_bests(db, run->board);
    rj_store_load_best(db, run->board, run->period, run->player);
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
