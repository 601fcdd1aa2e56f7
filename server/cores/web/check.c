/* Each run is played live in a player's browser, and then three times in a new Chromium: as the
 * server verifies it; against the live run's trace, which finds the first call that differs; and
 * with no input, which shows whether the input mattered.
 *
 * What would make the server refuse an honest run is a fault. The rest is a warning. */
#include "server/cores/web/check.h"

#include "server/base/json_writer.h"
#include "server/cores/host.h"
#include "server/cores/protocol.h"
#include "server/cores/web/chromium.h"
#include "server/cores/web/firefox.h"
#include "server/cores/web/live.h"
#include "server/cores/web/manifest.h"
#include "server/cores/web/orders.h"
#include "server/cores/web/play.h"
#include "server/formats/document.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    DEFAULT_RUNS = 2,
    DEFAULT_FRAMES = 600,
    /* A live browser draws, keeps a trace and, if it is Firefox, is several processes. */
    LIVE_EXTRA_MIB = 2048,
    MOST_ERRORS_TOLD = 3,
    /* Pixels by which a page's margins may reach past its window with nothing hidden. */
    MARGIN = 32,
};

/* A browser with the watch that bounds it. */
typedef struct {
    rj_browser *browser;
    rj_watch watch;
} session;

typedef struct {
    rj_check *check;
    unsigned guards;
    unsigned runs_played;
    bool any_reacted;
    bool lacks_webgl; /* the live browser, so that a fault in it may not be the game's */
    bool failed;      /* a run in that browser */
    json_t *unread;   /* from each expression that no run could read, to why */
    json_t *constant; /* the expressions that changed in no run, as an object's keys */
    json_t *told;     /* likewise, the warnings that have been given */
} checker;

typedef struct {
    const char *browser;
    char name[96];
    rj_replay replay;
    rj_job live, verified;
    json_t *recording, *plain, *traced, *idle; /* the page's answers */
    const rj_job *failed;
} trial;

static const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(rj_field(object, key));
    return text ? text : "";
}

__attribute__((format(printf, 3, 4))) static void say(checker *c, bool is_fault, const char *format,
                                                      ...)
{
    char finding[3 * RJ_MAX_DETAIL];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding, sizeof finding, format, arguments);
    va_end(arguments);
    rj_protocol_tame(finding, strlen(finding), false);
    if (!is_fault && json_object_get(c->told, finding))
        return;
    json_object_set_new(c->told, finding, json_true());
    *(is_fault ? &c->check->faults : &c->check->warnings) += 1;
    c->check->tell(c->check->context, is_fault, finding, NULL);
}

static void tell_failed_run(checker *c, const trial *t, const char *how, const char *detail)
{
    c->failed = true;
    say(c, !c->lacks_webgl, "%s%s%s%s", t->name, how, detail,
        c->lacks_webgl ? ". That browser has no WebGL here, which may be why; on Debian: apt "
                         "install xvfb libgl1-mesa-dri"
                       : "");
}

/* ---- Playing ---- */

static rj_status open_session(const checker *c, const rj_browser_driver *driver, bool live,
                              session *s, rj_error *error)
{
    const rj_game *game = c->check->game;
    char program[PATH_MAX];
    *s = (session){.watch = {.cancel = -1,
                             .timeout_ms = game->timeout_ms,
                             .memory_mib = game->memory_mib + (live ? LIVE_EXTRA_MIB : 0),
                             .output_limit = RJ_MAX_CORE_OUTPUT}};
    rj_status status = driver == &rj_firefox ? rj_firefox_find(c->guards, program, error)
                                             : rj_chromium_find(program, error);
    const rj_browser_options options = {driver, program, c->guards, game, .unseen = !live};
    if (status == RJ_OK)
        status = rj_browser_start(&options, &s->watch, &s->browser, error);
    return status;
}

static void close_session(session *s)
{
    rj_browser_close(s->browser);
    s->browser = NULL;
    rj_buffer_free(&s->watch.tail);
}

/* Against the live run's trace, and then with no input. */
static rj_status replay_with_traces(rj_browser *browser, trial *t)
{
    rj_buffer options = {0};
    rj_json_object(&options, NULL);
    rj_json_text(&options, "expect", text_in(t->recording, "trace"));
    rj_json_end_object(&options);
    rj_replay untouched = t->replay;
    untouched.inputs.count = 0;
    rj_job traced = {.game = t->live.game, .replay = &t->replay, .hash_every = 1};
    rj_job idle = {.game = t->live.game, .replay = &untouched, .hash_every = 1};

    rj_status status = rj_buffer_status(&options, &traced.error);
    if (status == RJ_OK)
        status = rj_web_replay(browser, &traced, options.data, &t->traced);
    if (status != RJ_OK)
        t->verified.error = traced.error;
    else if ((status = rj_web_replay(browser, &idle, "{\"trace\":true}", &t->idle)) != RJ_OK)
        t->verified.error = idle.error;
    rj_job_free(&traced);
    rj_job_free(&idle);
    rj_buffer_free(&options);
    return status;
}

static rj_status play_trial(checker *c, session *live, trial *t)
{
    uint32_t frames = c->check->frames ? c->check->frames : DEFAULT_FRAMES;
    session server = {0};
    t->failed = &t->live;
    rj_status status = rj_web_play_live(live->browser, &t->live, &t->replay, frames, &t->recording);
    if (status != RJ_OK)
        return status;
    t->failed = &t->verified;
    status = open_session(c, &rj_chromium, false, &server, &t->verified.error);
    if (status == RJ_OK)
        status = rj_web_replay(server.browser, &t->verified, NULL, &t->plain);
    server.watch.memory_mib += LIVE_EXTRA_MIB;
    if (status == RJ_OK)
        status = replay_with_traces(server.browser, t);
    close_session(&server);
    if (status == RJ_OK)
        t->failed = NULL;
    return status;
}

/* ---- Judging ---- */

static bool differ(const rj_result *live, const rj_result *verified, uint32_t stats, rj_error *how)
{
    rj_divergence parted = rj_hashes_compare(&live->hashes, &verified->hashes);
    if (live->score != verified->score)
        rj_error_set(how, "scored %" PRId64 ", but %" PRId64 " on the server", live->score,
                     verified->score);
    else if (live->outcome != verified->outcome || live->frames != verified->frames)
        rj_error_set(how, "was %s after %u frames, but %s after %u on the server",
                     rj_outcome_name(live->outcome), live->frames,
                     rj_outcome_name(verified->outcome), verified->frames);
    else if (memcmp(live->stats, verified->stats, stats * sizeof *live->stats) != 0)
        rj_error_set(how, "ended with other stats on the server");
    else if (parted.by)
        rj_error_set(how, "parted from the server's replay at frame %u", parted.by - 1);
    else
        return false;
    return true;
}

static bool same_member(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static bool reacted(const trial *t)
{
    return !same_member(t->traced, t->idle, "picture") ||
           !same_member(t->traced, t->idle, "hashes");
}

/* Gives whether the server would accept the run. */
static bool judge(checker *c, const trial *t)
{
    const json_t *difference = rj_field(t->traced, "difference");
    char where[RJ_MAX_DETAIL] = "";
    rj_error how;
    if (difference)
        snprintf(where, sizeof where,
                 "the first difference is in frame %" JSON_INTEGER_FORMAT ", at %.300s%s%.300s",
                 json_integer_value(rj_field(difference, "frame")), text_in(difference, "call"),
                 text_in(difference, "place")[0] ? " in " : "", text_in(difference, "place"));
    if (differ(&t->live.result, &t->verified.result, t->live.game->spec.stat_count, &how)) {
        char finding[2 * RJ_MAX_DETAIL + 2];
        snprintf(finding, sizeof finding, "%s%s%s", how.detail, difference ? ": " : "", where);
        tell_failed_run(c, t, " ", finding);
        return false;
    }
    if (difference)
        say(c, false, "%s reached the same result on the server, but not by the same calls: %s",
            t->name, where);
    return true;
}

/* Keeps in `so_far` only the keys that this run has too. */
static void keep_common(json_t *so_far, json_t *now, bool first)
{
    if (first)
        json_object_update(so_far, now);
    for (void *at = json_object_iter(so_far), *next; at; at = next) {
        next = json_object_iter_next(so_far, at);
        if (!json_object_get(now, json_object_iter_key(at)))
            json_object_del(so_far, json_object_iter_key(at));
    }
}

/* A window has no scroll bars, so players would never see the rest. */
static void note_overflow(checker *c, const json_t *sides)
{
    rj_web_size window = rj_web_window(c->check->game);
    json_int_t width = json_integer_value(json_array_get(sides, 0));
    json_int_t height = json_integer_value(json_array_get(sides, 1));
    if (width > window.width + MARGIN || height > window.height + MARGIN)
        say(c, false,
            "the page takes [%" JSON_INTEGER_FORMAT ", %" JSON_INTEGER_FORMAT "], and its `size` "
            "of [%d, %d] cuts it off. Raise that if players need the rest",
            width, height, window.width, window.height);
}

static void note_findings(checker *c, const trial *t, const rj_site *site)
{
    const json_t *errors = rj_field(t->recording, "errors");
    const json_t *names = rj_field(t->recording, "constant");
    for (size_t i = 0; i < json_array_size(errors) && i < MOST_ERRORS_TOLD; i++) {
        const json_t *thrown = json_array_get(errors, i);
        say(c, false, "in %s, the game went on after an error%s%.300s: %.300s", t->browser,
            text_in(thrown, "place")[0] ? " at " : "", text_in(thrown, "place"),
            text_in(thrown, "message"));
    }
    if (site->first_missing[0])
        say(c, false, "the game asked for \"%.300s\", which is not among its files",
            site->first_missing);
    if (c->runs_played == 0)
        note_overflow(c, rj_field(t->recording, "sides"));

    json_t *constant = json_object();
    for (size_t i = 0; i < json_array_size(names); i++)
        json_object_set_new(constant, json_string_value(json_array_get(names, i)), json_true());
    keep_common(c->constant, constant, c->runs_played == 0);
    keep_common(c->unread, rj_field(t->recording, "unread"), c->runs_played == 0);
    json_decref(constant);
    c->any_reacted |= reacted(t);
    c->runs_played++;
}

static void write_copy(rj_buffer *out, const char *key, const json_t *value)
{
    char *text = value ? json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    rj_json_raw(out, key, text ? text : "null");
    free(text);
}

static void report(rj_buffer *out, const trial *t, bool accepted)
{
    const json_t *difference = rj_field(t->traced, "difference");
    rj_json_object(out, NULL);
    rj_json_text(out, "browser", t->browser);
    rj_json_int(out, "seed", (int64_t)t->replay.seed);
    rj_json_text(out, "error", t->failed ? t->failed->error.detail : NULL);
    rj_json_int(out, "frames", t->live.result.frames);
    rj_json_int(out, "score", t->live.result.score);
    rj_json_text(out, "outcome", rj_outcome_name(t->live.result.outcome));
    rj_json_raw(out, "reacted", t->failed ? "null" : reacted(t) ? "true" : "false");
    rj_json_bool(out, "accepted", accepted);
    rj_json_bool(out, "same_result", accepted && same_member(t->recording, t->traced, "text"));
    rj_json_bool(out, "exact", accepted && !difference);
    write_copy(out, "difference", difference);
    write_copy(out, "seconds", rj_field(t->plain, "seconds"));
    write_copy(out, "loading_seconds", rj_field(t->plain, "loading_seconds"));
    write_copy(out, "errors", rj_field(t->recording, "errors"));
    rj_json_end_object(out);
}

/* A fault of the game is told, and gives RJ_OK. */
static rj_status try_run(checker *c, session *live, uint32_t index, rj_error *error)
{
    const rj_game *game = c->check->game;
    trial t = {.browser = live->browser->driver->name,
               .replay = {.seed = (c->check->seed * 7919 + index) % INT32_MAX,
                          .start = game->spec.start,
                          .inputs = {.layout = game->spec.layout}}};
    t.live = t.verified = (rj_job){.game = game, .replay = &t.replay, .hash_every = 1};
    snprintf(t.name, sizeof t.name, "run %u in %s (seed %" PRIu64 ")", index + 1, t.browser,
             t.replay.seed);
    c->check->replays++;

    rj_status status = play_trial(c, live, &t);
    bool accepted = status == RJ_OK && judge(c, &t);
    if (status == RJ_OK)
        note_findings(c, &t, &live->browser->site);
    else if (status == RJ_VERIFIER_FAILED)
        tell_failed_run(c, &t, t.failed == &t.live ? ", played live: " : ", played on the server: ",
                        t.failed->error.detail);
    else
        *error = t.failed->error;
    if (c->check->report && (status == RJ_OK || status == RJ_VERIFIER_FAILED))
        report(c->check->report, &t, accepted);

    json_t *answers[] = {t.recording, t.plain, t.traced, t.idle};
    for (size_t i = 0; i < RJ_COUNT(answers); i++)
        json_decref(answers[i]);
    rj_job_free(&t.live);
    rj_job_free(&t.verified);
    rj_replay_free(&t.replay);
    return status == RJ_VERIFIER_FAILED ? RJ_OK : status;
}

static rj_status find_webgl(checker *c, rj_browser *browser, rj_error *error)
{
    rj_buffer order = {0};
    json_t *answer = NULL;
    rj_web_order_begin(&order, "describe");
    rj_json_end_object(&order);
    rj_status status = rj_browser_ask(browser, &order, 0, &answer, error);
    c->lacks_webgl = !json_is_true(rj_field(answer, "webgl"));
    json_decref(answer);
    return status == RJ_VERIFIER_FAILED ? RJ_GAME_UNAVAILABLE : status;
}

/* One fault is reported for each browser and no more: later runs would only repeat it. */
static rj_status try_browser(checker *c, const rj_browser_driver *driver, rj_error *error)
{
    uint32_t runs = c->check->random_runs ? c->check->random_runs : DEFAULT_RUNS;
    session live;
    c->failed = c->lacks_webgl = false;
    rj_status status = open_session(c, driver, true, &live, error);
    if (status == RJ_OK && driver == &rj_firefox)
        status = find_webgl(c, live.browser, error);
    for (uint32_t i = 0; status == RJ_OK && i < runs && !c->failed; i++)
        status = try_run(c, &live, i, error);
    close_session(&live);
    return status;
}

static rj_status try_firefox(checker *c, rj_error *error)
{
    rj_status status = try_browser(c, &rj_firefox, error);
    if (status != RJ_GAME_UNAVAILABLE)
        return status;
    rj_error_at(error, "it was not played in Firefox");
    if (c->check->firefox != RJ_FIREFOX_AUTO)
        return status;
    say(c, false, "%s", error->detail);
    return RJ_OK;
}

/* As the server would judge it. */
static rj_status try_supplied(checker *c, const rj_check_replay *supplied, rj_error *error)
{
    const rj_replay *replay = supplied->replay;
    rj_job job = {.game = c->check->game, .replay = replay, .hash_every = replay->hashes.every};
    session server;
    c->check->replays++;
    rj_status status = open_session(c, &rj_chromium, false, &server, &job.error);
    if (status == RJ_OK)
        status = rj_web_replay(server.browser, &job, NULL, NULL);
    close_session(&server);
    rj_divergence parted = rj_hashes_compare(&replay->hashes, &job.result.hashes);
    if (status == RJ_VERIFIER_FAILED)
        say(c, true, "%s: %s", supplied->name, job.error.detail);
    else if (status != RJ_OK)
        *error = job.error;
    else if (parted.by)
        say(c, true, "%s parts from its recording between frames %u and %u", supplied->name,
            parted.after, parted.by - 1);
    else if (supplied->has_score && replay->score != job.result.score)
        say(c, true, "%s was recorded with %" PRId64 " but plays to %" PRId64, supplied->name,
            replay->score, job.result.score);
    rj_job_free(&job);
    return status == RJ_VERIFIER_FAILED ? RJ_OK : status;
}

/* Random play may never get past a menu, so only what could not work in any game is a fault. */
static void judge_expressions(checker *c)
{
    c->check->proved_little = !c->any_reacted || json_object_get(c->unread, "score");
    if (!c->any_reacted)
        say(c, false,
            "the game did not react to input, so little was tested. Are its keys among `buttons`? "
            "If it only needs longer to start, give more --frames");
    for (void *at = json_object_iter(c->unread); at; at = json_object_iter_next(c->unread, at)) {
        const char *name = json_object_iter_key(at), *why = text_in(c->unread, name);
        if (strncmp(why, "SyntaxError", strlen("SyntaxError")) == 0)
            say(c, true, "`%.64s` is not an expression: %.300s", name, why);
        else
            say(c, false, "`%.64s` never gave a value, so it counted as 0 or false: %.300s", name,
                why);
    }
    for (void *at = json_object_iter(c->constant); at; at = json_object_iter_next(c->constant, at))
        if (!json_object_get(c->unread, json_object_iter_key(at)))
            say(c, false, "`%.64s` never changed in random play; see that it does in yours",
                json_object_iter_key(at));
}

rj_status rj_web_check(rj_check *check, rj_error *error)
{
    checker c = {
        .check = check, .unread = json_object(), .constant = json_object(), .told = json_object()};
    rj_status status =
        c.unread && c.constant && c.told ? rj_host_guards(&c.guards, error) : rj_fail_memory(error);
    if (status == RJ_OK && check->firefox != RJ_FIREFOX_ONLY)
        status = try_browser(&c, &rj_chromium, error);
    bool wants_firefox =
        check->firefox == RJ_FIREFOX_AUTO ? !check->faults : check->firefox != RJ_FIREFOX_OFF;
    if (status == RJ_OK && wants_firefox)
        status = try_firefox(&c, error);
    for (size_t i = 0; status == RJ_OK && i < check->supplied_count; i++)
        status = try_supplied(&c, &check->supplied[i], error);
    if (status == RJ_OK && c.runs_played > 0)
        judge_expressions(&c);
    json_decref(c.unread);
    json_decref(c.constant);
    json_decref(c.told);
    return status;
}
