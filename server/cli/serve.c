/* `serve`: opens the parts in the order in which they need each other, waits for a signal, and
 * closes them the other way round. */
#include "server/api/api.h"
#include "server/api/clip_cache.h"
#include "server/api/sign_ins.h"
#include "server/base/clock.h"
#include "server/base/heap.h"
#include "server/base/log.h"
#include "server/cli/admin_token.h"
#include "server/cli/cli.h"
#include "server/cli/demo.h"
#include "server/cores/host.h"
#include "server/cores/standby.h"
#include "server/webhooks/webhooks.h"

#include <signal.h>
#include <stdio.h>

enum {
    TRIM_SECONDS = 10
};

typedef struct {
    rj_settings settings;
    rj_buffer admin_token;
    rj_app app;
    rj_http *http;
} server;

static rj_status check_role(const rj_settings *settings, rj_error *error)
{
    if (settings->role != RJ_ROLE_ALL && !settings->database)
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "--role: nodes can share the work only through a --database");
    return RJ_OK;
}

static rj_status open_pool(const rj_settings *settings, rj_pool **pool, rj_error *error)
{
    /* A node that serves only the API still draws clips, and plays runs again for the admin. */
    rj_pool_options options = {
        .workers = settings->role == RJ_ROLE_API ? 1 : (unsigned)settings->workers,
        .queue_size = (unsigned)settings->queue_size,
        .share_limits = settings->rate_limit > 0,
    };
    rj_host_log_sandbox();
    rj_standby_enable(true);
    return rj_pool_open(&options, pool, error);
}

static rj_status open_storage(server *self, rj_error *error)
{
    rj_settings *settings = &self->settings;
    rj_store_options options = {.data = settings->data, .database = settings->database};
    rj_status status = rj_store_open(&options, &self->app.store, error);
    if (status != RJ_OK)
        return status;
    self->app.secret = rj_store_secret(self->app.store);
    if (!settings->admin_token) {
        status = rj_admin_token_load(settings->data, true, &self->admin_token, error);
        settings->admin_token = self->admin_token.data;
    }
    return status;
}

static rj_status open_games(const rj_settings *settings, rj_games **games, rj_error *error)
{
    char demo[PATH_MAX];
    rj_status status = settings->demo ? rj_demo_write_game(settings->data, demo, error) : RJ_OK;
    if (status != RJ_OK)
        return status;
    return rj_games_open_with(settings->games, settings->builtin, settings->demo ? demo : NULL,
                              games, error);
}

static rj_status open_app(server *self, rj_error *error)
{
    const rj_settings *settings = &self->settings;
    rj_app *app = &self->app;
    app->settings = settings;

    rj_status status = check_role(settings, error);
    if (status == RJ_OK && settings->test_clock)
        status = rj_clock_follow(settings->test_clock, error);
    if (status == RJ_OK)
        status = open_games(settings, &app->games, error);
    if (status == RJ_OK)
        status = rj_catalogue_check(app->games, error);
    if (status == RJ_OK)
        status = open_storage(self, error);
    if (status == RJ_OK)
        status = rj_keys_open(app->store, &app->keys, error);
    if (status == RJ_OK)
        status = rj_sign_in_desk_open(&app->sign_ins, error);
    if (status == RJ_OK)
        status = open_pool(settings, &app->pool, error);
    if (status == RJ_OK)
        status = rj_boards_open(app->store, app->games, &app->boards, error);

    rj_catalogue_parts catalogued = {settings, app->store, app->games, app->pool, app->boards};
    rj_runs_parts parts = {settings, app->store, app->games, app->pool, app->boards};
    if (status == RJ_OK)
        status = rj_catalogue_open(&catalogued, &app->catalogue, error);
    if (status == RJ_OK)
        status = rj_runs_open(&parts, &app->runs, error);
    if (status == RJ_OK)
        status = rj_clips_open(app->pool, settings->clip_cache, &app->clips, error);
    rj_webhooks_parts hooked = {settings, app->store, app->games, app->boards};
    if (status == RJ_OK)
        status = rj_webhooks_open(&hooked, &app->webhooks, error);
    return status;
}

static void close_app(rj_app *app)
{
    rj_catalogue_stop(app->catalogue);
    rj_sign_in_desk_close(app->sign_ins);
    rj_keys_close(app->keys);
    rj_clips_close(app->clips);
    rj_runs_close(app->runs);
    rj_webhooks_close(app->webhooks);
    if (app->boards)
        rj_boards_close(app->boards);
    if (app->pool)
        rj_pool_close(app->pool);
    rj_standby_enable(false);
    if (app->store)
        rj_store_close(app->store);
    rj_catalogue_close(app->catalogue);
    if (app->games)
        rj_games_close(app->games);
}

static void reload_games(const rj_app *app)
{
    rj_error error;
    if (rj_catalogue_reload(app->catalogue, false, RJ_ADMIN_ACTOR, &error) == RJ_OK)
        rj_log(RJ_LOG_INFO, "read the games again");
    else
        rj_log(RJ_LOG_ERROR, "cannot read the games again: %s", error.detail);
}

static void reload_certificate(rj_http *http)
{
    rj_error error;
    if (rj_http_read_certificate(http, &error) == RJ_OK)
        rj_log(RJ_LOG_INFO, "read the certificate again");
    else
        rj_log(RJ_LOG_ERROR, "the old certificate stays in use: %s", error.detail);
}

/* Meanwhile it trims the heap. */
static int wait_for_signal(const sigset_t *signals)
{
    int received;
    while ((received = sigtimedwait(signals, NULL, &(struct timespec){.tv_sec = TRIM_SECONDS})) < 0)
        rj_heap_trim();
    return received;
}

static void run_until_stopped(server *self, const sigset_t *signals)
{
    rj_error error;
    printf("listening on %s\n", rj_http_url(self->http));
    fflush(stdout);
    if (self->settings.demo && rj_demo_run(&self->app, rj_http_url(self->http), &error) != RJ_OK)
        rj_log(RJ_LOG_WARN, "cannot post the demo's runs: %s", error.detail);

    while (wait_for_signal(signals) == SIGHUP) {
        if (self->settings.tls_cert)
            reload_certificate(self->http);
        reload_games(&self->app);
    }
    rj_log(RJ_LOG_INFO, "stopping, once the requests under way are answered");
    self->app.stopping = true;
    rj_http_stop(self->http);
}

static int serve(const rj_call *call)
{
    /* Blocked before any thread exists, so that only wait_for_signal gets them. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a file at its limit is a full disk, which is survived */

    rj_heap_configure();

    server self = {.settings = call->settings};
    const rj_route *routes =
        self.settings.role == RJ_ROLE_WORKER ? rj_api_worker_routes : rj_api_routes;
    rj_error error;
    rj_status status = open_app(&self, &error);
    if (status == RJ_OK)
        status =
            rj_http_start(&self.settings, routes, &self.app, rj_api_find_key, &self.http, &error);
    if (status == RJ_OK)
        run_until_stopped(&self, &signals);
    close_app(&self.app);
    rj_buffer_free(&self.admin_token);
    return rj_call_exit(status, &error);
}

const rj_command rj_command_serve = {
    .name = "serve",
    .arguments = "",
    .summary = "Run the leaderboard server",
    .uses = RJ_USES_GAMES | RJ_USES_DATA | RJ_USES_SERVER,
    .run = serve,
};
