/* A `web` game: a browser game as it is, played in Chromium under the harness. Each job gets a
 * browser that has seen no other game or run. */
#include "server/cores/host.h"
#include "server/cores/standby.h"
#include "server/cores/web/check.h"
#include "server/cores/web/chromium.h"
#include "server/cores/web/manifest.h"
#include "server/cores/web/play.h"

#include <poll.h>
#include <sys/stat.h>

enum {
    /* Warming up takes several times the processor time that it saves the next run. So it is done
     * only for a browser that no job has wanted for this long. */
    QUIET_MS = 500
};

static rj_status check_files(const rj_game *game, rj_error *error)
{
    char path[PATH_MAX];
    struct stat info;
    snprintf(path, sizeof path, "%s/%s", game->folder, rj_web_page(game));
    if (stat(path, &info) == 0 && S_ISREG(info.st_mode))
        return RJ_OK;
    return rj_fail(error, RJ_INVALID_GAME, "`web.page`: the game's folder has no file \"%s\"",
                   rj_web_page(game));
}

static rj_status find_engine(const rj_game *game, rj_error *error)
{
    (void)game;
    char program[PATH_MAX];
    return rj_chromium_find(program, error);
}

static void close_browser(void *browser)
{
    rj_browser_close(browser);
}

static void *start_ahead(const rj_standby_order *order, rj_watch *watch, int wanted,
                         rj_sandbox **sandbox)
{
    rj_browser_options options = {&rj_chromium, order->program, .game = order->game,
                                  .unseen = true};
    rj_browser *browser = NULL;
    rj_error ignored;
    watch->timeout_ms = RJ_BROWSER_START_MS;
    rj_status status = rj_host_guards(&options.guards, &ignored);
    if (status == RJ_OK)
        status = rj_browser_start(&options, watch, &browser, &ignored);
    if (status == RJ_OK)
        status = rj_web_await_start(browser, &ignored);
    if (status == RJ_OK && poll(&(struct pollfd){wanted, POLLIN, 0}, 1, QUIET_MS) == 0)
        status = rj_web_open_ahead(browser, &ignored);
    if (status != RJ_OK) {
        rj_browser_close(browser);
        return NULL;
    }
    rj_browser_set_watch(browser, NULL);
    *sandbox = &browser->sandbox;
    return browser;
}

static const rj_engine_type browser_type = {start_ahead, close_browser};

/* The one that stands by draws nothing, so it makes no clip. */
static rj_status get_browser(rj_play *play, const rj_standby_order *order, bool draws,
                             rj_browser **browser)
{
    const rj_browser_options options = {&rj_chromium, order->program, play->guards, order->game,
                                        .unseen = !draws};
    *browser = draws ? NULL : rj_standby_take(order, play->watch.cancel);
    play->reused = *browser != NULL;
    if (!*browser)
        return rj_browser_start(&options, &play->watch, browser, &play->job->error);
    rj_browser_set_watch(*browser, &play->watch);
    return RJ_OK;
}

static rj_status play_job(rj_play *play)
{
    rj_job *job = play->job;
    bool draws = job->clip.format != RJ_CLIP_NONE;
    if (draws && !job->game->clips)
        return rj_fail(&job->error, RJ_NOT_FOUND, "%s draws no clips", job->game->spec.id);

    /* The runner's slot holds the last job's browser, whose end the verdict did not wait for. */
    rj_browser_close(*play->kept);
    *play->kept = NULL;
    rj_browser *browser = NULL;
    char program[PATH_MAX];
    const rj_standby_order order = {.type = &browser_type,
                                    .program = program,
                                    .game = job->game,
                                    .files_mark = job->files_mark};
    rj_status status = rj_chromium_find(program, &job->error);
    if (status == RJ_OK)
        status = get_browser(play, &order, draws, &browser);
    if (status != RJ_OK)
        return status;
    status = draws ? rj_web_film(browser, play) : rj_web_replay(browser, job, NULL, NULL);
    rj_browser_dismiss(browser);
    *play->kept = browser;
    if (!draws && (status == RJ_OK || status == RJ_VERIFIER_FAILED))
        rj_standby_prepare(&order);
    return status;
}

const rj_kind rj_kind_web = {
    .name = "web",
    .is_page = true,
    .name_is_common = true,
    .read = rj_web_read_manifest,
    .write_rules = rj_kind_write_section,
    .write_public = rj_kind_write_section,
    .check_files = check_files,
    .find_engine = find_engine,
    .play = play_job,
    .rest = close_browser,
    .check = rj_web_check,
};
