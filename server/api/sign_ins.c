/* Signing a device in: by a code, by a provider's proof, or by way of a browser.
 *
 * A provider may be slow or down, so no thread that serves other requests waits for one. Such a
 * request is deferred to threads of its own, of which each provider may take a quarter. */
#include "server/api/sign_ins.h"

#include "server/api/players.h"
#include "server/base/clock.h"
#include "server/base/json_writer.h"
#include "server/base/rates.h"
#include "server/base/threads.h"
#include "server/formats/document.h"
#include "server/players/browser_sign_in.h"
#include "server/providers/provider.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    POLL_SECONDS = 2
};

struct rj_sign_in_desk {
    rj_threads *threads;
    rj_rates *guesses;
};

rj_status rj_sign_in_desk_open(rj_sign_in_desk **opened, rj_error *error)
{
    rj_sign_in_desk *desk = *opened = malloc(sizeof *desk);
    if (desk)
        *desk = (rj_sign_in_desk){rj_threads_open(RJ_MAX_PROVIDER_THREADS),
                                  rj_rates_open(60 * RJ_SECOND)};
    return desk && desk->threads && desk->guesses ? RJ_OK : rj_fail_memory(error);
}

void rj_sign_in_desk_close(rj_sign_in_desk *desk)
{
    if (!desk)
        return;
    rj_threads_close(desk->threads);
    rj_rates_close(desk->guesses);
    free(desk);
}

static rj_status reply_player(rj_app *app, rj_status status, const rj_player *player,
                              const rj_token *token, rj_reply *reply)
{
    if (status == RJ_OK) {
        reply->status = 201;
        rj_api_write_self(app, player, token, &reply->body);
    }
    return status;
}

/* ---- Codes ---- */

/* A try counts as a guess until it proves right, or many at once would all get through. */
static rj_status count_guess(rj_app *app, const rj_request *request, rj_code_kind kind,
                             rj_reply *reply)
{
    rj_rates *guesses = app->sign_ins->guesses;
    const char *whose = "from this address";
    int64_t wait = rj_rates_charge(guesses, RJ_RATE_GUESSES, request->address, 1,
                                   RJ_MAX_CODE_GUESSES, request->received_at);
    if (wait == 0 && kind == RJ_LINK_CODE) {
        whose = "on this server";
        wait = rj_rates_charge(guesses, RJ_RATE_SUBJECT, 0, 1, RJ_MAX_ALL_CODE_GUESSES,
                               request->received_at);
    }
    if (wait == 0)
        return RJ_OK;
    char seconds[24];
    snprintf(seconds, sizeof seconds, "%" PRId64, wait);
    rj_reply_header(reply, "Retry-After", seconds);
    return rj_fail(&reply->error, RJ_RATE_LIMITED, "too many wrong codes %s; try again in %s s",
                   whose, seconds);
}

static void forgive_guess(rj_app *app, const rj_request *request, rj_code_kind kind)
{
    rj_rates *guesses = app->sign_ins->guesses;
    rj_rates_charge(guesses, RJ_RATE_GUESSES, request->address, -1, INT64_MAX,
                    request->received_at);
    if (kind == RJ_LINK_CODE)
        rj_rates_charge(guesses, RJ_RATE_SUBJECT, 0, -1, INT64_MAX, request->received_at);
}

static rj_status sign_in_by_code(rj_app *app, const rj_request *request, const json_t *document,
                                 const char *field, rj_reply *reply)
{
    rj_error *error = &reply->error;
    char code[256] = "";
    rj_player player = {0};
    rj_grant grant;

    rj_status status = rj_field_text(document, field, code, sizeof code, error);
    rj_code_kind kind = rj_code_kind_of(code);
    if (status == RJ_OK)
        status = rj_api_read_grant(request, document, &grant, error);
    if (status == RJ_OK)
        status = count_guess(app, request, kind, reply);
    if (status != RJ_OK)
        return status;
    status = rj_devices_sign_in(app->store, code, &player, &grant, error);
    if (status != RJ_UNAUTHORIZED)
        forgive_guess(app, request, kind);
    return reply_player(app, status, &player, &grant.token, reply);
}

/* ---- Asking a provider ---- */

typedef struct inquiry {
    rj_thread_work work;
    rj_app *app;
    const rj_request *request;
    rj_reply *reply;
    rj_provider provider;
    rj_provider_proof proof;
    rj_sign_in_step step; /* its row holds the device, the name and the identity, stored or not */
    rj_status (*conclude)(struct inquiry *self, rj_status proved);
} inquiry;

static inquiry *make_inquiry(rj_app *app, const rj_request *request, rj_reply *reply)
{
    inquiry *self = malloc(sizeof *self);
    if (self)
        *self =
            (inquiry){.app = app,
                      .request = request,
                      .reply = reply,
                      .step = {.now = request->received_at, .max_name = app->settings->max_name}};
    return self;
}

static void ask_provider(rj_thread_work *work)
{
    inquiry *self = (inquiry *)work;
    rj_sign_in *row = &self->step.row;
    rj_status status = (self->provider.flow == RJ_FLOW_STEAM ? rj_steam_prove : rj_oauth_prove)(
        &self->provider, &self->proof, &self->reply->error);
    memcpy(row->identity.subject, self->proof.subject, sizeof row->identity.subject);
    row->identity.added_at = self->step.now;
    if (!row->name[0])
        memcpy(row->name, self->proof.name, sizeof row->name);
    rj_request_complete(self->request, self->conclude(self, status));
    free(self);
}

/* Takes over the inquiry, and answers its request. */
static void defer_inquiry(inquiry *self)
{
    const rj_sign_in *row = &self->step.row;
    rj_token_hash owner = rj_token_digest(self->provider.id);
    self->work.run = ask_provider;
    memcpy(&self->work.owner, owner.bytes, sizeof self->work.owner);
    self->proof.redirect_uri = row->redirect_uri;
    self->proof.verifier = row->verifier.text;
    self->proof.wants_name = !row->adding && !row->name[0];
    self->proof.deadline = rj_clock_ticks() + RJ_MAX_PROVIDER_WAIT_MS;
    rj_request_defer(self->request);
    if (!rj_threads_submit(self->app->sign_ins->threads, &self->work)) {
        rj_request_complete(self->request, rj_fail_memory(&self->reply->error));
        free(self);
    }
}

/* ---- A proof that the game has itself ---- */

static rj_status conclude_direct(inquiry *self, rj_status status)
{
    rj_app *app = self->app;
    rj_sign_in_step *step = &self->step;
    rj_error *error = &self->reply->error;
    if (status != RJ_OK)
        return status;
    if (step->row.adding)
        return reply_player(app,
                            rj_accounts_add(app->store, &step->player, &step->row.identity, error),
                            &step->player, NULL, self->reply);
    rj_arrival arrival = {
        .name = step->row.name, .max_name = step->max_name, .grant.now = step->now};
    memcpy(arrival.grant.device, step->row.device, sizeof arrival.grant.device);
    status = rj_accounts_sign_in(app->store, &step->row.identity, &arrival, error);
    return reply_player(app, status, &arrival.player, &arrival.grant.token, self->reply);
}

/* Only these two proofs are taken from a game. Any other access token could be one that the person
 * gave to another application, and those providers have a flow that shows whom it is for. */
static rj_status read_direct_proof(inquiry *self, const json_t *document, rj_error *error)
{
    rj_flow flow = self->provider.flow;
    char *secret = self->proof.secret;
    const char *field = flow == RJ_FLOW_STEAM ? "ticket" : "access_token";
    rj_status status = rj_field_text(document, field, secret, sizeof self->proof.secret, error);
    if (status == RJ_OK && flow == RJ_FLOW_STEAM && !secret[0])
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "ticket: give one from GetAuthTicketForWebApi, in hex");
    if (status == RJ_OK && flow != RJ_FLOW_STEAM && flow != RJ_FLOW_IMPLICIT && secret[0])
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "access_token: leave it out, as %s signs in only through the browser",
                       self->provider.title);
    return status;
}

/* ---- Through a browser: the game's side ---- */

static void write_waiting(const rj_sign_in *row, rj_reply *reply)
{
    reply->status = 202;
    rj_json_text(&reply->body, "check", rj_browser_sign_in_check(row).text);
    rj_json_int(&reply->body, "interval", POLL_SECONDS);
    rj_json_time(&reply->body, "expires_at", row->expires_at);
}

static rj_status begin_in_browser(inquiry *self)
{
    rj_sign_in *row = &self->step.row;
    rj_error *error = &self->reply->error;
    rj_buffer url = {0}, *out = &self->reply->body;
    rj_api_write_redirect_uri(self->request, self->provider.id, &url);
    rj_text_copy(row->redirect_uri, sizeof row->redirect_uri, rj_buffer_text(&url));
    rj_status status = rj_buffer_status(&url, error);
    if (status == RJ_OK)
        status = rj_browser_sign_in_begin(self->app->store, &self->step, error);
    if (status == RJ_OK) {
        rj_buffer_clear(&url);
        rj_oauth_write_url(&self->provider, row->redirect_uri,
                           rj_id_write(self->app->secret, RJ_ID_SIGN_IN, row->number).text,
                           row->verifier.text, &url);
        rj_json_object(out, NULL);
        rj_json_text(out, "url", rj_buffer_text(&url));
        rj_json_text(out, "wait", self->step.secret.text);
        write_waiting(row, self->reply);
        rj_json_end_object(out);
        status = rj_buffer_status(&url, error);
    }
    rj_buffer_free(&url);
    return status;
}

static rj_status collect(rj_app *app, const rj_request *request, const json_t *document,
                         rj_reply *reply)
{
    char wait[RJ_MAX_BEARER] = "";
    rj_sign_in_step step = {.now = request->received_at};
    rj_status status = rj_field_text(document, "wait", wait, sizeof wait, &reply->error);
    if (status == RJ_OK)
        status = rj_browser_sign_in_collect(app->store, wait, &step, &reply->error);
    if (status != RJ_OK || step.row.stage == RJ_SIGN_IN_CONFIRMED)
        return reply_player(app, status, &step.player, step.row.adding ? NULL : &step.secret,
                            reply);
    rj_json_object(&reply->body, NULL);
    write_waiting(&step.row, reply);
    rj_json_end_object(&reply->body);
    return RJ_OK;
}

static rj_status read_choice(inquiry *self, const json_t *document, rj_error *error)
{
    rj_sign_in *row = &self->step.row;
    char *id = row->identity.provider;
    rj_given_name name = {""};
    rj_status status =
        rj_field_text(document, "provider", id, sizeof row->identity.provider, error);
    if (status == RJ_OK && !id[0])
        status = rj_fail(error, RJ_INVALID_REQUEST, "provider: give one from GET /v1/providers");
    if (status == RJ_OK)
        status = rj_field_text(document, "device", row->device, sizeof row->device, error);
    if (status == RJ_OK)
        status = rj_field_text(document, "name", name.text, sizeof name.text, error);
    rj_text_copy(row->name, sizeof row->name, name.text);
    return status == RJ_OK ? rj_providers_find(self->app->store, id, &self->provider, error)
                           : status;
}

/* `adder` is the player who adds the provider, or NULL for a sign-in. */
static rj_status use_provider(rj_app *app, const rj_request *request, const json_t *document,
                              const rj_player *adder, rj_reply *reply)
{
    inquiry *self = make_inquiry(app, request, reply);
    if (!self)
        return rj_fail_memory(&reply->error);
    if (adder) {
        self->step.player = *adder;
        self->step.row =
            (rj_sign_in){.adding = true, .player = adder->number, .token = adder->shown.token};
    }
    rj_status status = read_choice(self, document, &reply->error);
    if (status == RJ_OK)
        status = read_direct_proof(self, document, &reply->error);
    if (status == RJ_OK && self->proof.secret[0]) {
        self->conclude = conclude_direct;
        defer_inquiry(self);
        return RJ_OK;
    }
    if (status == RJ_OK)
        status = begin_in_browser(self);
    free(self);
    return status;
}

/* POST /v1/sign-ins */
rj_status rj_api_sign_in(rj_app *app, const rj_request *request, rj_reply *reply)
{
    json_t *document = NULL;
    rj_status status = rj_request_document(request, &document, &reply->error);
    if (status != RJ_OK)
        return status;
    bool code = rj_field(document, "code"), recovery = rj_field(document, "recovery");
    bool wait = rj_field(document, "wait"), provider = rj_field(document, "provider");
    if (code + recovery + wait + provider != 1)
        status = rj_fail(&reply->error, RJ_INVALID_REQUEST,
                         "give one of `code`, `recovery`, `provider` and `wait`");
    else if (provider)
        status = use_provider(app, request, document, NULL, reply);
    else if (wait)
        status = collect(app, request, document, reply);
    else
        status = sign_in_by_code(app, request, document, code ? "code" : "recovery", reply);
    json_decref(document);
    return status;
}

/* POST /v1/players/{player}/identities */
rj_status rj_api_add_identity(rj_app *app, const rj_request *request, rj_reply *reply)
{
    json_t *document = NULL;
    rj_player player;
    rj_status status = rj_api_read_self(app, request, &player, &reply->error);
    if (status == RJ_OK)
        status = rj_request_document(request, &document, &reply->error);
    if (status == RJ_OK)
        status = use_provider(app, request, document, &player, reply);
    json_decref(document);
    return status;
}

/* ---- Through a browser: the page's side ---- */

static rj_status read_state(const rj_app *app, const json_t *document, rj_sign_in_step *step,
                            rj_error *error)
{
    char state[RJ_MAX_BEARER] = "";
    rj_status status = rj_field_text(document, "state", state, sizeof state, error);
    step->row.number = rj_id_read(app->secret, RJ_ID_SIGN_IN, state);
    return status;
}

/* After trouble that may pass, the page can try again, and the game goes on waiting. */
static rj_status conclude_callback(inquiry *self, rj_status status)
{
    rj_sign_in_step *step = &self->step;
    rj_error *error = &self->reply->error;
    rj_buffer *out = &self->reply->body;
    if (status == RJ_OK)
        status = rj_browser_sign_in_prove(self->app->store, step, error);
    if (status != RJ_OK && rj_status_http(status) < 500)
        rj_browser_sign_in_refuse(self->app->store, step, status, error);
    if (status != RJ_OK)
        return status;
    rj_json_object(out, NULL);
    rj_json_text(out, "confirmation", step->secret.text);
    rj_json_text(out, "check", rj_browser_sign_in_check(&step->row).text);
    rj_json_text(out, "title", self->provider.title);
    rj_json_text(out, "action",
                 step->row.adding      ? "add"
                 : step->player.number ? "sign_in"
                                       : "register");
    rj_json_text(out, "name", step->player.name);
    rj_json_end_object(out);
    return RJ_OK;
}

static rj_status read_callback(inquiry *self, const json_t *document, rj_error *error)
{
    rj_store *store = self->app->store;
    char provider[RJ_MAX_KEY + 1] = "";
    rj_status status = read_state(self->app, document, &self->step, error);
    if (status == RJ_OK)
        status = rj_field_text(document, "provider", provider, sizeof provider, error);
    if (status == RJ_OK)
        status = rj_browser_sign_in_find(store, &self->step, error);
    if (status == RJ_OK && strcmp(provider, self->step.row.identity.provider) != 0)
        status = rj_fail(error, RJ_UNAUTHORIZED, "this sign-in was begun with another provider");
    if (status == RJ_OK)
        status = rj_providers_find(store, provider, &self->provider, error);
    if (status == RJ_OK)
        status = rj_field_text(document,
                               self->provider.flow == RJ_FLOW_IMPLICIT ? "access_token" : "code",
                               self->proof.secret, sizeof self->proof.secret, error);
    return status;
}

/* POST /v1/sign-ins/callback */
rj_status rj_api_sign_in_callback(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    json_t *document = NULL;
    char cause[128] = "it sent nothing back";
    inquiry *self = make_inquiry(app, request, reply);

    rj_status status =
        self ? rj_request_document(request, &document, error) : rj_fail_memory(error);
    if (status == RJ_OK)
        status = rj_field_text(document, "error", cause, sizeof cause, error);
    if (status == RJ_OK)
        status = read_callback(self, document, error);
    json_decref(document);
    if (status == RJ_OK && self->proof.secret[0]) {
        self->conclude = conclude_callback;
        defer_inquiry(self);
        return RJ_OK;
    }
    if (status == RJ_OK)
        status =
            conclude_callback(self, rj_fail(error, RJ_UNAUTHORIZED, "%s did not sign you in (%s)",
                                            self->provider.title, cause));
    free(self);
    return status;
}

/* POST /v1/sign-ins/confirmation */
rj_status rj_api_confirm_sign_in(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    json_t *document = NULL;
    rj_sign_in_step step = {.now = request->received_at, .max_name = app->settings->max_name};
    char confirmation[RJ_MAX_BEARER] = "";
    rj_given_name name = {""};
    bool accepted = true;

    rj_status status = rj_request_document(request, &document, error);
    if (status == RJ_OK)
        status = read_state(app, document, &step, error);
    if (status == RJ_OK)
        status = rj_field_text(document, "confirmation", confirmation, sizeof confirmation, error);
    if (status == RJ_OK)
        status = rj_field_text(document, "name", name.text, sizeof name.text, error);
    if (status == RJ_OK)
        status = rj_field_bool(document, "accept", &accepted, error);
    if (status == RJ_OK)
        status =
            rj_browser_sign_in_confirm(app->store, confirmation, accepted, name.text, &step, error);
    reply->status = 204;
    json_decref(document);
    return status;
}
