#include "server/cores/web/browser.h"

#include "server/cores/host.h"
#include "server/cores/web/orders.h"
#include "server/formats/document.h"
#include "server/sandbox/process.h"

#include <assert.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

enum {
    ANSWER_DEPTH = 8,
    /* The harness plays a run again from its start if the game reads back what was not drawn. */
    MOST_PASSES = 5,
};

void rj_browser_set_watch(rj_browser *browser, rj_watch *watch)
{
    if (browser->watch)
        browser->watch->sandbox = NULL;
    browser->watch = watch;
    if (watch)
        watch->sandbox = &browser->sandbox;
}

rj_status rj_browser_start(const rj_browser_options *options, rj_watch *watch, rj_browser **browser,
                           rj_error *error)
{
    const rj_browser_driver *driver = options->driver;
    assert(driver->size >= sizeof **browser);
    *browser = calloc(1, driver->size);
    if (!*browser)
        return rj_fail_memory(error);
    (*browser)->driver = driver;
    (*browser)->site.game = options->game;
    rj_browser_set_watch(*browser, watch);
    rj_watch_renew(watch);
    rj_status status = driver->start(*browser, options, error);
    if (status != RJ_OK) {
        rj_browser_close(*browser);
        *browser = NULL;
    }
    return status == RJ_VERIFIER_FAILED ? RJ_GAME_UNAVAILABLE : status;
}

rj_status rj_browser_launch(rj_browser *browser, const rj_browser_options *options,
                            const char *const *command, rj_error *error)
{
    char real[PATH_MAX];
    assert(!browser->driver->needs_loopback || (options->guards & RJ_GUARD_NAMESPACES));
    if (!realpath(options->program, real))
        return rj_fail(error, RJ_GAME_UNAVAILABLE, "%.200s: %s", options->program, strerror(errno));
    rj_buffer scratch = {0};
    rj_sandbox_name_scratch(options->guards, &scratch);
    rj_plan plan = {.head = {.guards = options->guards,
                             .rounds = 1,
                             .talks = true,
                             .loopback = browser->driver->needs_loopback,
                             .read_count = 1},
                    .scratch = scratch.data,
                    .read = {dirname(real)}};
    const json_t *read = options->game->read;
    assert(json_array_size(read) < RJ_COUNT(plan.read));
    for (size_t i = 0; i < json_array_size(read); i++)
        plan.read[plan.head.read_count++] = json_string_value(json_array_get(read, i));
    plan.head.hidden_count = rj_host_hidden(plan.hidden);
    for (; *command; command++) {
        assert(plan.head.command_count < RJ_MAX_COMMAND_WORDS);
        plan.command[plan.head.command_count++] = *command;
    }
    rj_status status = rj_buffer_status(&scratch, error);
    if (status == RJ_OK)
        status = rj_sandbox_start(browser->watch, &plan, -1, error);
    rj_buffer_free(&scratch);
    return status;
}

rj_status rj_browser_blame(rj_browser *browser, rj_error *error)
{
    int wait_status = 0;
    rj_status status = rj_sandbox_finish(browser->watch, &wait_status, error);
    return status == RJ_OK ? rj_process_blame(wait_status, error) : status;
}

/* Until the page has loaded none of the game has run, so a failure is the host's. */
static rj_status await_page(rj_browser *browser, rj_error *error)
{
    rj_watch *watch = browser->watch;
    const uint32_t timeout_ms = watch->timeout_ms, memory_mib = watch->memory_mib;
    watch->timeout_ms = RJ_BROWSER_START_MS;
    watch->memory_mib = RJ_MAX_MEMORY;
    rj_watch_renew(watch);
    rj_status status = RJ_OK;
    while (status == RJ_OK && !browser->site.page_loaded)
        status = browser->driver->serve(browser, error);
    watch->timeout_ms = timeout_ms;
    watch->memory_mib = memory_mib;
    if (status != RJ_VERIFIER_FAILED)
        return status;
    const rj_error cause = *error;
    return rj_fail(error, RJ_GAME_UNAVAILABLE,
                   "%s does not start in the sandbox, even with no game (%.200s). %s",
                   browser->driver->name, cause.detail, browser->driver->advice);
}

static rj_status await_answer(rj_browser *browser, uint32_t frames, rj_error *error)
{
    rj_site *site = &browser->site;
    const uint32_t most_reports = MOST_PASSES * (frames / RJ_WEB_STRETCH + 1);
    rj_status status = RJ_OK;
    site->progress_reports = 0;
    rj_watch_renew(browser->watch);
    while (status == RJ_OK && site->answer.size == 0) {
        uint32_t reports = site->progress_reports;
        status = browser->driver->serve(browser, error);
        if (site->progress_reports > reports && reports < most_reports)
            rj_watch_renew(browser->watch);
    }
    return status;
}

static rj_status read_answer(const rj_buffer *text, json_t **answer, rj_error *error)
{
    rj_status status = rj_document_read_json(text->data, text->size, ANSWER_DEPTH, answer, error);
    if (status == RJ_OVERLOADED)
        return status;
    if (status != RJ_OK) {
        rj_error_at(error, "the browser's answer");
        return RJ_VERIFIER_FAILED;
    }
    const char *failure = json_string_value(rj_field(*answer, "failure"));
    if (!failure)
        return RJ_OK;
    rj_error_set(error, "%s", failure);
    json_decref(*answer);
    *answer = NULL;
    return RJ_VERIFIER_FAILED;
}

rj_status rj_browser_ask(rj_browser *browser, rj_buffer *order, uint32_t frames, json_t **answer,
                         rj_error *error)
{
    rj_site *site = &browser->site;
    assert(browser->watch);
    *answer = NULL;
    rj_site_free(site);
    site->order = *order;
    *order = (rj_buffer){0};
    rj_status status = rj_buffer_status(&site->order, error);
    if (status == RJ_OK && !site->page_loaded)
        status = await_page(browser, error);
    if (status == RJ_OK)
        status = await_answer(browser, frames, error);
    return status == RJ_OK ? read_answer(&site->answer, answer, error) : status;
}

void rj_browser_dismiss(rj_browser *browser)
{
    rj_browser_set_watch(browser, NULL);
    rj_sandbox_stop(&browser->sandbox);
}

void rj_browser_close(rj_browser *browser)
{
    if (!browser)
        return;
    rj_browser_set_watch(browser, NULL);
    browser->driver->stop(browser);
    rj_sandbox_close(&browser->sandbox);
    rj_site_free(&browser->site);
    free(browser);
}
