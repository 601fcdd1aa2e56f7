/* Runs that agree prove nothing if they never reach the game: a bird that hits the ground at once
 * meets no pipe, however the pipes were placed. So this looks for a run that gets further, and
 * says what the runs have left untested. */
#include "server/base/clock.h"
#include "server/verify/check_compare.h"
#include "server/verify/check_source.h"
#include "server/verify/checker.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum {
    MOST_UNDONE = 120, /* frames before a run's end, from which a branch goes another way */
    LASTING_SECONDS = 5,
    LASTING_TURNS = 20,
    OTHERS = 3, /* seeds, or inputs, that must all change nothing before that is warned of */
};

#define PROVES_LITTLE "the runs prove little: "

static bool is_legal(const rj_result *result)
{
    return result->outcome != RJ_ILLEGAL;
}

static bool scores(const rj_result *result)
{
    return is_legal(result) && result->score != 0;
}

static bool lasts(const rj_checker *c, const rj_result *result)
{
    double fps = c->check->game->spec.fps;
    double enough = fps > 0 ? LASTING_SECONDS * fps : LASTING_TURNS;
    return is_legal(result) && (result->outcome == RJ_WON || result->frames >= enough ||
                                result->frames > c->frames / 4);
}

static bool is_better(const rj_result *a, const rj_result *b)
{
    if (is_legal(a) != is_legal(b))
        return is_legal(a);
    return scores(a) != scores(b) ? scores(a) : a->frames > b->frames;
}

/* NULL if there is no trial. */
static const rj_trial *best_trial(const rj_checker *c)
{
    const rj_trial *best = NULL;
    for (const rj_trial *t = c->trials; t < c->trials + c->trial_count; t++)
        if (!best || is_better(&t->reference.result, &best->reference.result))
            best = t;
    return best;
}

static rj_job job_for(const rj_checker *c, const rj_replay *replay)
{
    return (rj_job){
        .game = c->check->game, .replay = replay, .hash_every = 1, .task = RJ_TASK_FIRST};
}

/* ---- Searching ---- */

/* Plays `best` with another ending, or with other inputs altogether. If that is better, it replaces
 * what is in `found`, which may be `best` itself. */
static bool try_branch(rj_checker *c, const rj_trial *best, rj_trial *found)
{
    const rj_result *so_far = &best->reference.result;
    uint32_t played = so_far->frames < c->frames ? so_far->frames : c->frames;
    uint32_t undone = (uint32_t)rj_dice_roll(&c->dice, 1, MOST_UNDONE);
    bool anew = undone >= played || !is_legal(so_far) || lasts(c, so_far);
    rj_trial branch = {0};
    c->status = rj_random_branch(&c->dice, &c->check->game->spec, best->reference.replay,
                                 anew ? 0 : played - undone, c->frames, &branch.own, c->error);
    snprintf(branch.name, sizeof branch.name, "a run found by search (seed %" PRIu64 ")",
             branch.own.seed);
    branch.reference = job_for(c, &branch.own);
    bool better = rj_checker_play(c, &branch.reference, branch.name) &&
                  is_legal(&branch.reference.result) && is_better(&branch.reference.result, so_far);

    rj_trial *dropped = better ? found : &branch;
    rj_job_free(&dropped->reference);
    rj_replay_free(&dropped->own);
    if (better) {
        *found = branch;
        found->reference.replay = &found->own;
        found->reference_ended = rj_clock_ticks();
    }
    return better;
}

void rj_checker_search(rj_checker *c)
{
    const rj_trial *best = best_trial(c);
    rj_trial *found = &c->trials[c->trial_count];
    for (uint32_t tries = 0; tries < c->check->search_runs; tries++) {
        if (!rj_checker_goes_on(c) ||
            (scores(&best->reference.result) && lasts(c, &best->reference.result)))
            break;
        if (try_branch(c, best, found))
            best = found;
    }
    c->trial_count += best == found;
}

/* ---- Games that take inputs ---- */

/* Also true if it could not be played, which has been reported. */
static bool changes_the_game(rj_checker *c, const rj_trial *t, const rj_replay *other,
                             const char *what)
{
    char name[2 * sizeof t->name];
    rj_error ignored;
    rj_job job = job_for(c, other);
    snprintf(name, sizeof name, "%s, with %s", t->name, what);
    bool changes = !rj_checker_play(c, &job, name) ||
                   rj_results_differ(&t->reference, &job, &ignored) ||
                   rj_fields_differ(&t->reference, &job, &ignored);
    rj_job_free(&job);
    return changes;
}

static bool heeds_the_seed(rj_checker *c, const rj_trial *t)
{
    bool heeds = false;
    for (int i = 0; !heeds && i < OTHERS; i++) {
        rj_replay other = *t->reference.replay;
        other.seed = (uint64_t)rj_dice_roll(&c->dice, 0, INT32_MAX);
        heeds = changes_the_game(c, t, &other, "another seed");
    }
    return heeds;
}

const rj_trial *rj_checker_trial_hiding_chance(rj_checker *c)
{
    const rj_trial *best = best_trial(c);
    assert(best);
    rj_error ignored;
    rj_replay other = *best->reference.replay;
    other.seed ^= 1;
    rj_job job = job_for(c, &other);
    bool shows = rj_pool_run(c->pool, &job) == RJ_OK &&
                 (rj_hashes_compare(&best->reference.result.hashes, &job.result.hashes).by == 1 ||
                  rj_fields_differ(&best->reference, &job, &ignored));
    rj_job_free(&job);
    return shows ? NULL : best;
}

static void warn_of_ignored_seed(rj_checker *c)
{
    rj_error calls;
    rj_source_name_clock_calls(c->check->game, &calls);
    rj_checker_warn(c,
                    PROVES_LITTLE "other seeds changed nothing. Unless the game has no chance in "
                                  "it, it ignores the job's `seed`, or its hashes leave out what "
                                  "chance decides%s%s",
                    calls.detail[0] ? ". " : "", calls.detail);
}

static bool heeds_the_inputs(rj_checker *c, const rj_trial *t)
{
    const rj_replay *replay = t->reference.replay;
    bool heeds = false;
    for (int i = 0; !heeds && i < OTHERS; i++) {
        rj_replay other;
        c->status = rj_random_branch(&c->dice, &c->check->game->spec, replay, 0,
                                     replay->inputs.frames, &other, c->error);
        heeds = changes_the_game(c, t, &other, "other inputs");
        rj_replay_free(&other);
    }
    return heeds;
}

static void weigh_inputs(rj_checker *c, const rj_trial *best)
{
    bool any_lasts = false;
    uint32_t longest = 0;
    for (const rj_trial *t = c->trials; t < c->trials + c->trial_count; t++) {
        const rj_result *result = &t->reference.result;
        any_lasts |= lasts(c, result);
        longest = is_legal(result) && result->frames > longest ? result->frames : longest;
    }
    unsigned before = c->check->warnings;
    if (!any_lasts)
        rj_checker_warn(c,
                        PROVES_LITTLE "all ended early, the longest after %u frames. Give "
                                      "`game check` a recording of real play",
                        longest);
    if (!scores(&best->reference.result))
        rj_checker_warn(c, PROVES_LITTLE "none scored. Give `game check` a recording of real play");
    if (!heeds_the_seed(c, best))
        warn_of_ignored_seed(c);
    if (rj_checker_goes_on(c) && !heeds_the_inputs(c, best))
        rj_checker_warn(c, PROVES_LITTLE "other inputs changed nothing. The game ignores the job's "
                                         "`events`, or its hashes leave out what the player does");
    c->check->proved_little = c->check->warnings > before;
}

/* ---- Games that take their own files ---- */

/* Plays `size` bytes as a replay file. Strangers will send worse, so it must give a result. */
static bool play_bytes(rj_checker *c, const char *bytes, size_t size, const char *what,
                       rj_result *result)
{
    const rj_spec *spec = &c->check->game->spec;
    rj_replay replay = {.start = spec->start, .inputs.layout = spec->layout};
    replay.file = (rj_buffer){.data = (char *)bytes, .size = size};
    replay.inputs.layout.players = 1;
    rj_job job = {.game = c->check->game, .replay = &replay};
    rj_status status = rj_pool_run(c->pool, &job);
    if (status == RJ_VERIFIER_FAILED)
        rj_checker_warn(
            c, "on %s, %s. Answer such a file with `illegal`, or each becomes a failed run", what,
            job.error.detail);
    else if (status != RJ_OK)
        rj_checker_play(c, &job, what);
    *result = job.result; /* it asked for no hashes, so this owns no memory */
    rj_job_free(&job);
    return status == RJ_OK && is_legal(result);
}

static void weigh_files(rj_checker *c, const rj_trial *best)
{
    static const char junk[] = "This is not a replay.\n";
    rj_result result;
    if (play_bytes(c, junk, strlen(junk), "a file that is no replay", &result))
        rj_checker_warn(c, "a file that is no replay is accepted, with a score of %" PRId64,
                        result.score);
    if (!best) {
        c->check->proved_little = true;
        rj_checker_warn(c,
                        "no replay was played: put one in the game's folder as " RJ_SAMPLE_NAME
                        ".%s, "
                        "or name some to `game check`",
                        c->check->game->spec.file_extension);
        return;
    }
    const rj_buffer *file = &best->reference.replay->file;
    rj_buffer longer = {0};
    rj_buffer_add(&longer, file->data, file->size);
    rj_buffer_add_byte(&longer, '\n');
    if (longer.failed)
        c->status = rj_fail_memory(c->error);
    else if (play_bytes(c, longer.data, longer.size, "a replay with a byte appended", &result) &&
             strcmp(result.identity, best->reference.result.identity) != 0)
        rj_checker_warn(c,
                        "%s with a byte appended counts as another run, so anyone could post a "
                        "copy: give an `identity` that covers only the play",
                        best->name);
    play_bytes(c, file->data, (file->size + 1) / 2, "a replay that is cut short", &result);
    rj_buffer_free(&longer);
}

/* ---- Any game ---- */

static void weigh_results(rj_checker *c)
{
    const rj_spec *spec = &c->check->game->spec;
    bool any_hashes = spec->file_extension[0], any_short = false, any_assumed = false;
    uint32_t stats_known = 0;
    for (const rj_trial *t = c->trials; t < c->trials + c->trial_count; t++) {
        const rj_result *result = &t->reference.result;
        if (!is_legal(result))
            continue;
        any_hashes |= result->hashes.count > 0 || result->frames == 0;
        any_short |= result->hashes.count > 0 && result->hashes.count < result->frames;
        any_assumed |= t->reference.outcome_assumed;
        stats_known |= result->stats_known;
    }
    if (any_assumed)
        rj_checker_warn(
            c,
            "a RESULT has no `outcome`, so the run counts as `playing`, and a board that ranks by "
            "time, which takes only `won`, will refuse it");
    if (!any_hashes)
        rj_checker_warn(
            c, "the game gives no `hashes`, so a difference cannot be traced to its frame");
    if (any_short)
        rj_checker_warn(
            c,
            "a RESULT has fewer `hashes` than `frames`, with hash_every 1: hash after each step, "
            "and report `frames` when the game ends early");
    for (uint32_t i = 0; i < spec->stat_count; i++)
        if (!(stats_known >> i & 1))
            rj_checker_warn(
                c, "the stat \"%s\" is never reported, so runs fail on a board that ranks by it",
                spec->stat_names[i]);
}

void rj_checker_weigh(rj_checker *c)
{
    assert(rj_checker_goes_on(c));
    const rj_trial *best = best_trial(c);
    if (best && !is_legal(&best->reference.result)) {
        c->check->proved_little = true;
        rj_checker_warn(c, "the game refused every run, so little was tested: give it a replay");
        return;
    }
    if (best)
        weigh_results(c);
    if (best && !scores(&best->reference.result) && best->reference.error.detail[0])
        rj_checker_warn(c, "%s", best->reference.error.detail);
    if (c->check->game->spec.file_extension[0])
        weigh_files(c, best);
    else if (best && !c->check->brief)
        weigh_inputs(c, best);
}
