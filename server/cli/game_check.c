/* runjudge game check DIR [REPLAY...] */
#include "server/base/json_writer.h"
#include "server/catalogue/catalogue.h"
#include "server/cli/replay_file.h"
#include "server/games/tree.h"
#include "server/verify/check.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

enum {
    MOST_RUNS = 1000,
    SEARCH_RUNS = 100,
};

typedef struct {
    rj_games *games;
    const rj_game *versions[RJ_MAX_GAMES]; /* those to test */
    size_t version_count;
    rj_pool *pool;
    rj_replay_file *files;
    rj_check_replay *supplied; /* those of `files` that are of the version in hand */
    size_t file_count;
    rj_check options;
} work;

static void tell(void *context, bool is_fault, const char *finding, const rj_job *job)
{
    (void)context;
    printf("%s: %s\n", is_fault ? "fault" : "warning", finding);
    fflush(stdout);
    if (job)
        rj_call_show_output(job);
}

/* What --json prints of one version: the items of three lists. */
typedef struct {
    rj_buffer faults, warnings, runs;
} report;

static void note(void *context, bool is_fault, const char *finding, const rj_job *job)
{
    report *found = context;
    rj_json_text(is_fault ? &found->faults : &found->warnings, NULL, finding);
    if (job)
        rj_call_show_output(job);
}

static rj_status print_report(const rj_check *check, const report *found, rj_error *error)
{
    if (found->faults.failed || found->warnings.failed || found->runs.failed)
        return rj_fail_memory(error);
    /* An id and a version hold nothing that JSON escapes. */
    printf("{\"game\":\"%s\",\"version\":\"%s\",\"passed\":%s,\"faults\":[%s],\"warnings\":[%s],"
           "\"runs\":[%s]}\n",
           check->game->spec.id, check->game->spec.version, check->faults ? "false" : "true",
           rj_buffer_text(&found->faults), rj_buffer_text(&found->warnings),
           rj_buffer_text(&found->runs));
    return RJ_OK;
}

static rj_status read_firefox(const rj_call *call, rj_check_firefox *firefox, rj_error *error)
{
    static const char *const words[] = {[RJ_FIREFOX_OFF] = "off",
                                        [RJ_FIREFOX_AUTO] = "auto",
                                        [RJ_FIREFOX_ON] = "on",
                                        [RJ_FIREFOX_ONLY] = "only"};
    const char *given = rj_call_option(call, "firefox");
    for (*firefox = 0; *firefox < RJ_COUNT(words); ++*firefox)
        if (strcmp(given ? given : "auto", words[*firefox]) == 0)
            return RJ_OK;
    return rj_fail(error, RJ_INVALID_REQUEST, "--firefox must be auto, on, off or only");
}

static rj_status read_options(const rj_call *call, rj_check *check, rj_error *error)
{
    int64_t runs = 0, frames = 0, search = SEARCH_RUNS, seed = 1;
    rj_status status = rj_call_int(call, "runs", 1, MOST_RUNS, &runs, error);
    if (status == RJ_OK)
        status = rj_call_int(call, "frames", 1, RJ_MAX_FRAMES, &frames, error);
    if (status == RJ_OK)
        status = rj_call_int(call, "search", 0, MOST_RUNS, &search, error);
    if (status == RJ_OK)
        status = rj_call_int(call, "seed", 0, RJ_MAX_SAFE_INTEGER, &seed, error);
    *check = (rj_check){.random_runs = (uint32_t)runs,
                        .frames = (uint32_t)frames,
                        .search_runs = (uint32_t)search,
                        .search_is_default = !rj_call_option(call, "search"),
                        .seed = (uint64_t)seed,
                        .tell = tell};
    return status == RJ_OK ? read_firefox(call, &check->firefox, error) : status;
}

/* Loads and checks the folder by the server's own calls, as if it were given as --games. */
static rj_status open_games(const rj_call *call, work *w, rj_error *error)
{
    rj_status status = rj_games_open(call->arguments[0], call->settings.builtin, &w->games, error);
    return status == RJ_OK ? rj_catalogue_check(w->games, error) : status;
}

/* A folder with a manifest stands for that one version, and any other for all that it holds. */
static rj_status choose_versions(const char *folder, work *w, rj_error *error)
{
    const rj_game *all[RJ_MAX_GAMES];
    size_t count = rj_games_list(w->games, all);
    char real[PATH_MAX] = "";
    if (!realpath(folder, real))
        return rj_fail(error, RJ_INVALID_GAME, "%s: %s", folder, strerror(errno));
    for (size_t i = 0; i < count; i++) {
        if (all[i]->bundled)
            continue;
        w->versions[w->version_count++] = all[i];
        if (strcmp(all[i]->folder, real) == 0) {
            w->versions[0] = all[i];
            w->version_count = 1;
            break;
        }
    }
    if (w->version_count == 0)
        return rj_fail(error, RJ_INVALID_GAME, "%s: there is no " RJ_MANIFEST_NAME " in it",
                       folder);
    return RJ_OK;
}

static rj_status load_replays(const rj_call *call, work *w, rj_error *error)
{
    w->files = calloc(call->argument_count, sizeof *w->files);
    w->supplied = calloc(call->argument_count, sizeof *w->supplied);
    if (!w->files || !w->supplied)
        return rj_fail_memory(error);
    rj_status status = RJ_OK;
    for (size_t i = 1; status == RJ_OK && i < call->argument_count; i++) {
        rj_replay_file *file = &w->files[w->file_count++];
        status = rj_replay_file_load(call, w->games, rj_call_option(call, "game"),
                                     call->arguments[i], file, error);
        size_t version = 0;
        while (version < w->version_count && w->versions[version] != file->game)
            version++;
        if (status == RJ_OK && version == w->version_count)
            status =
                rj_fail(error, RJ_WRONG_GAME, "%s is a replay of %s %s, which is not being checked",
                        call->arguments[i], file->game->spec.id, file->game->spec.version);
    }
    return status;
}

static rj_status check_version(const rj_call *call, work *w, const rj_game *game, bool *passed,
                               rj_error *error)
{
    rj_check check = w->options;
    check.game = game;
    check.supplied = w->supplied;
    report found = {0};
    if (rj_call_option(call, "json")) {
        check.tell = note;
        check.context = &found;
        check.report = &found.runs;
    }
    for (size_t i = 0; i < w->file_count; i++)
        if (w->files[i].game == game)
            w->supplied[check.supplied_count++] = (rj_check_replay){
                call->arguments[i + 1], &w->files[i].replay, w->files[i].has_score};
    rj_status status = rj_check_game(w->pool, &check, error);
    if (status == RJ_OK && check.report)
        status = print_report(&check, &found, error);
    else if (status == RJ_OK && check.faults)
        printf("%s %s: failed\n", game->spec.id, game->spec.version);
    else if (status == RJ_OK && check.proved_little)
        printf("%s %s: passed, but that proves little; see above\n", game->spec.id,
               game->spec.version);
    else if (status == RJ_OK)
        printf("%s %s: passed; %u replays played the same every time\n", game->spec.id,
               game->spec.version, check.replays);
    *passed = *passed && !check.faults;
    rj_buffer_free(&found.faults);
    rj_buffer_free(&found.warnings);
    rj_buffer_free(&found.runs);
    return status;
}

static int run(const rj_call *call)
{
    work w = {0};
    rj_error error;
    bool passed = true;
    rj_status status = read_options(call, &w.options, &error);
    if (status == RJ_OK)
        status = open_games(call, &w, &error);
    if (status == RJ_OK)
        status = choose_versions(call->arguments[0], &w, &error);
    if (status == RJ_OK)
        status = load_replays(call, &w, &error);
    if (status == RJ_OK)
        status = rj_call_pool(call, &w.pool, &error);
    for (size_t i = 0; status == RJ_OK && i < w.version_count; i++)
        status = check_version(call, &w, w.versions[i], &passed, &error);

    rj_pool_close(w.pool);
    for (size_t i = 0; i < w.file_count; i++)
        rj_replay_free(&w.files[i].replay);
    free(w.files);
    free(w.supplied);
    rj_games_close(w.games);
    int outcome = rj_call_exit(status, &error);
    return status == RJ_INVALID_GAME || (status == RJ_OK && !passed) ? RJ_EXIT_NO : outcome;
}

const rj_command rj_command_game_check = {
    .name = "game check",
    .arguments = "DIR [REPLAY...]",
    .summary = "Test a game's manifest and determinism; exit 1 if it has a fault",
    .min_arguments = 1,
    .max_arguments = SIZE_MAX,
    .uses = RJ_USES_ENGINES,
    .options =
        (const rj_option[]){RJ_OPTION_GAME,
                            {"runs", "N", "how many random runs to play (default: 4; web: 2)"},
                            {"frames", "N", "frames in each (default: 1200; web: 600)"},
                            {"search", "N", "tries at a run that scores (default: 100; godot: 8)"},
                            {"seed", "N", "another number makes other runs (default: 1)"},
                            {"firefox", "WHEN", "play a web game there too: auto, on, off or only"},
                            {"json", NULL, "print a line of JSON for each version"},
                            {0}},
    .run = run,
};
