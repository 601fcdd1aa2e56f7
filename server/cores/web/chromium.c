/* A DevTools message is JSON followed by a NUL. The sandbox has no network, so every request of the
 * browser is intercepted, and answered over the same pipe. */
#include "server/cores/web/chromium.h"

#include "common/replay/base64.h"
#include "server/base/json_writer.h"
#include "server/cores/host.h"
#include "server/formats/document.h"

#include <assert.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define HOW_TO_GET_ONE                                                                             \
    "On Debian: apt install chromium-headless-shell. Ubuntu's Chromium is a snap, which cannot "   \
    "run in the sandbox: there and elsewhere, unpack chrome-headless-shell from "                  \
    "https://googlechromelabs.github.io/chrome-for-testing/ and name the program with "            \
    "--chromium PATH, or build the container image with --target browser"

enum {
    READ_SIZE = 1 << 16,
    BODY_PIECE = 3 << 16, /* a multiple of three, so that the pieces' base64 can be joined */
    MESSAGE_DEPTH = 32,
    OPEN_PAGE_ID = 2, /* of the message that opens the page */
};

typedef char devtools_id[96];

typedef struct {
    rj_browser browser;
    rj_buffer received;
    size_t taken, searched; /* bytes of `received` that were handled, and that hold no more NUL */
    int64_t last_id;
    json_t *reply;            /* to the message `last_id`, once it has come */
    int buttons;              /* the mouse's that are down, as MouseEvent.buttons */
    devtools_id target;       /* the page */
    devtools_id session;      /* with the page; "" until one is needed */
    devtools_id held_request; /* the page's request for its next order, or "" */
} chromium;

/* ---- Finding and starting it ---- */

/* Ubuntu's chromium-browser is a script that starts the snap. */
static bool is_snap(const char *program)
{
    return rj_path_within(program, "/snap") || strcmp(program, "/usr/bin/snap") == 0 ||
           (strcmp(program, "/usr/bin/chromium-browser") == 0 && access("/snap", F_OK) == 0);
}

static rj_status find_given(const char *given, char program[PATH_MAX], rj_error *error)
{
    if (!realpath(given, program) || !rj_host_has_program(program, ""))
        return rj_fail(error, RJ_GAME_UNAVAILABLE,
                       "--chromium: there is no program at %.200s. " HOW_TO_GET_ONE, given);
    if (is_snap(program))
        return rj_fail(error, RJ_GAME_UNAVAILABLE, "--chromium: %.200s is a snap. " HOW_TO_GET_ONE,
                       given);
    return RJ_OK;
}

rj_status rj_chromium_find(char program[PATH_MAX], rj_error *error)
{
    /* Debian's own comes first because its /usr/bin holds only a script that calls it. */
    static const char *const places[] = {
        "/usr/lib/chromium/chromium-headless-shell", "/usr/local/bin/chrome-headless-shell",
        "/usr/bin/chromium-headless-shell", "/usr/bin/chrome-headless-shell",
        "/usr/lib64/chromium-browser/headless_shell"};
    if (rj_host_settings()->chromium)
        return find_given(rj_host_settings()->chromium, program, error);
    for (size_t i = 0; i < RJ_COUNT(places); i++)
        if (realpath(places[i], program) && rj_host_has_program(program, ""))
            return RJ_OK;
    return rj_fail(
        error, RJ_GAME_UNAVAILABLE,
        "a web game needs Chromium's headless shell, and this host has none. " HOW_TO_GET_ONE);
}

static rj_status send_bytes(chromium *c, const char *data, size_t size, rj_error *error)
{
    int channel = c->browser.sandbox.channel;
    rj_status status = RJ_OK;
    while (status == RJ_OK && size > 0) {
        ssize_t sent = send(channel, data, size, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent > 0) {
            data += sent;
            size -= (size_t)sent;
        } else if (errno == EAGAIN || errno == EINTR) {
            status = rj_watch_wait(c->browser.watch, channel, POLLOUT, error);
        } else {
            status = rj_browser_blame(&c->browser, error);
        }
    }
    return status;
}

static rj_status start(rj_browser *browser, const rj_browser_options *options, rj_error *error)
{
    const char *const command[] = {
        options->program, "--remote-debugging-pipe",
        /* Its own sandbox cannot be built inside ours, and one process starts soonest. */
        "--no-sandbox", "--no-zygote", "--single-process", "--disable-dev-shm-usage",
        "--disable-features=IsolateSandboxedIframes",
        /* It grows when there is something to see. */
        "--window-size=64,64",
        /* WebGL in software, and nothing else through it. */
        "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-compositing",
        "--disable-gpu-shader-disk-cache",
        /* A shader becomes machine code only if something is drawn with it. */
        "--disable-angle-features=warmUpPipelineCacheAtLink", "--hide-scrollbars",
        "--force-color-profile=srgb", "--disable-audio-output",
        "--autoplay-policy=no-user-gesture-required", "--disable-background-timer-throttling",
        "--disable-renderer-backgrounding",
        /* Else `toBlob` waits for idle time after a frame, and with none that takes seconds. */
        "--enable-blink-features=NoIdleEncodingForWebTests",
        /* These hold even under --unsafe-no-sandbox. */
        "--disable-background-networking", "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr", "--log-level=3", NULL};
    /* A page whose frames are ours to begin, and are never begun, is never styled, laid out or
     * painted unless a script asks. */
    char opening[256];
    int length = snprintf(opening, sizeof opening,
                          "{\"id\":1,\"method\":\"Fetch.enable\"}%c"
                          "{\"id\":%d,\"method\":\"Target.createTarget\",\"params\":"
                          "{\"url\":\"" RJ_SITE_PAGE "\",\"enableBeginFrameControl\":%s}}",
                          '\0', OPEN_PAGE_ID, options->unseen ? "true" : "false");
    assert(length > 0 && (size_t)length < sizeof opening);
    chromium *c = (chromium *)browser;
    c->last_id = OPEN_PAGE_ID;
    rj_status status = rj_browser_launch(browser, options, command, error);
    return status == RJ_OK ? send_bytes(c, opening, (size_t)length + 1, error) : status;
}

static void stop(rj_browser *browser)
{
    chromium *c = (chromium *)browser;
    rj_buffer_free(&c->received);
    json_decref(c->reply);
}

/* ---- Answering its requests ---- */

static void write_header(rj_buffer *out, const char *name, const char *value)
{
    rj_json_object(out, NULL);
    rj_json_text(out, "name", name);
    rj_json_text(out, "value", value);
    rj_json_end_object(out);
}

/* The body is encoded and sent in pieces, so a large file is in memory only once. The browser's
 * reply to message 0 is passed over. */
static rj_status fulfil(chromium *c, const char *request_id, const rj_site_reply *reply,
                        rj_error *error)
{
    rj_buffer out = {0};
    rj_json_object(&out, NULL);
    rj_json_int(&out, "id", 0);
    rj_json_text(&out, "method", "Fetch.fulfillRequest");
    rj_json_object(&out, "params");
    rj_json_text(&out, "requestId", request_id);
    rj_json_int(&out, "responseCode", reply->status);
    rj_json_array(&out, "responseHeaders");
    char length[24];
    snprintf(length, sizeof length, "%zu", reply->body.size);
    write_header(&out, "Content-Length", length);
    write_header(&out, "Content-Type", reply->type);
    for (size_t i = 0; i < RJ_COUNT(rj_site_headers); i++)
        write_header(&out, rj_site_headers[i][0], rj_site_headers[i][1]);
    if (reply->policy.size > 0)
        write_header(&out, "Content-Security-Policy", reply->policy.data);
    rj_json_end_array(&out);
    rj_buffer_add_text(&out, ",\"body\":\"");

    rj_status status = RJ_OK;
    for (size_t at = 0; status == RJ_OK && (at == 0 || at < reply->body.size); at += BODY_PIECE) {
        size_t left = reply->body.size - at;
        rj_base64_write(rj_buffer_text(&reply->body) + at, left < BODY_PIECE ? left : BODY_PIECE,
                        false, &out);
        if (left <= BODY_PIECE)
            rj_buffer_add(&out, "\"}}", sizeof "\"}}");
        status = rj_buffer_status(&out, error);
        if (status == RJ_OK)
            status = send_bytes(c, out.data, out.size, error);
        rj_buffer_clear(&out);
    }
    rj_buffer_free(&out);
    return status;
}

static rj_status answer(chromium *c, const char *request_id, const char *method, const char *target,
                        const rj_buffer *body, rj_error *error)
{
    rj_site_reply reply;
    rj_status status = rj_site_answer(&c->browser.site, method, target, body, &reply, error);
    if (status == RJ_OK && reply.status == RJ_SITE_NO_ORDER)
        rj_text_copy(c->held_request, sizeof c->held_request, request_id);
    else if (status == RJ_OK)
        status = fulfil(c, request_id, &reply, error);
    rj_site_reply_free(&reply);
    return status;
}

static const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(rj_field(object, key));
    return text ? text : "";
}

static rj_status answer_paused_request(chromium *c, const json_t *paused, rj_error *error)
{
    const json_t *request = rj_field(paused, "request");
    const json_t *pieces = rj_field(request, "postDataEntries");
    const char *url = text_in(request, "url");
    bool ours = strncmp(url, RJ_SITE_ORIGIN "/", strlen(RJ_SITE_ORIGIN "/")) == 0;
    rj_buffer posted = {0};
    rj_status status = RJ_OK;
    for (size_t i = 0; status == RJ_OK && i < json_array_size(pieces); i++) {
        const char *base64 = text_in(json_array_get(pieces, i), "bytes");
        status = rj_base64_read(base64, strlen(base64), &posted, error);
    }
    if (status == RJ_OK)
        status = answer(c, text_in(paused, "requestId"), text_in(request, "method"),
                        ours ? url + strlen(RJ_SITE_ORIGIN) : "", &posted, error);
    else if (status != RJ_OVERLOADED)
        status = RJ_VERIFIER_FAILED;
    rj_buffer_free(&posted);
    return status;
}

/* ---- Reading its messages ---- */

static rj_status receive_more(chromium *c, rj_error *error)
{
    rj_buffer *received = &c->received;
    if (c->taken > 0) {
        memmove(received->data, received->data + c->taken, received->size - c->taken);
        received->size -= c->taken;
        c->taken = 0;
    }
    c->searched = received->size;
    if (received->size > RJ_MAX_BROWSER_MESSAGE)
        return rj_fail(error, RJ_VERIFIER_FAILED, "the browser sent a message of over %d MiB",
                       RJ_MAX_BROWSER_MESSAGE >> 20);
    char *room = rj_buffer_reserve(received, READ_SIZE);
    if (!room)
        return rj_fail_memory(error);
    int channel = c->browser.sandbox.channel;
    rj_status status = rj_watch_wait(c->browser.watch, channel, POLLIN, error);
    if (status != RJ_OK)
        return status;
    ssize_t got = recv(channel, room, READ_SIZE, MSG_DONTWAIT);
    if (got > 0)
        rj_buffer_commit(received, (size_t)got);
    else if (got == 0 || (errno != EAGAIN && errno != EINTR))
        return rj_browser_blame(&c->browser, error);
    return RJ_OK;
}

/* A message quotes what the game posts, and our JSON reader takes no NUL in a string. So each
 * becomes U+FFFD. The exact bytes of a post are beside it in base64. */
static void replace_nuls(char *text)
{
    for (char *escape = text; (escape = strchr(escape, '\\')) && escape[1]; escape += 2)
        if (strncmp(escape, "\\u0000", strlen("\\u0000")) == 0)
            memcpy(escape, "\\ufffd", sizeof "\\ufffd" - 1);
}

static rj_status receive(chromium *c, json_t **message, rj_error *error)
{
    const rj_buffer *received = &c->received;
    const char *end = NULL;
    while (c->searched == received->size ||
           !(end = memchr(received->data + c->searched, '\0', received->size - c->searched))) {
        rj_status status = receive_more(c, error);
        if (status != RJ_OK)
            return status;
    }
    char *text = received->data + c->taken;
    replace_nuls(text);
    c->taken = c->searched = (size_t)(end + 1 - received->data);
    rj_status status =
        rj_document_read_json(text, (size_t)(end - text), MESSAGE_DEPTH, message, error);
    if (status == RJ_OK || status == RJ_OVERLOADED)
        return status;
    rj_error_at(error, "a message from the browser");
    return RJ_VERIFIER_FAILED;
}

static rj_status serve(rj_browser *browser, rj_error *error)
{
    chromium *c = (chromium *)browser;
    if (c->held_request[0] && browser->site.order.size > 0) {
        rj_status status = answer(c, c->held_request, "POST", "/orders", &(rj_buffer){0}, error);
        c->held_request[0] = '\0';
        return status;
    }
    json_t *message = NULL;
    rj_status status = receive(c, &message, error);
    json_int_t id = json_integer_value(rj_field(message, "id"));
    if (id == OPEN_PAGE_ID) {
        rj_text_copy(c->target, sizeof c->target, text_in(rj_field(message, "result"), "targetId"));
    } else if (id == c->last_id && !c->reply) {
        c->reply = json_incref(message);
    } else if (strcmp(text_in(message, "method"), "Fetch.requestPaused") == 0) {
        status = answer_paused_request(c, rj_field(message, "params"), error);
    }
    json_decref(message);
    return status;
}

/* ---- Calling its methods ---- */

static rj_status call(chromium *c, const char *method, json_t *parameters, json_t **result,
                      rj_error *error)
{
    json_t *message =
        json_pack("{s:I,s:s,s:o,s:s*}", "id", (json_int_t)++c->last_id, "method", method, "params",
                  parameters, "sessionId", c->session[0] ? c->session : NULL);
    char *text = message ? json_dumps(message, JSON_COMPACT) : NULL;
    rj_status status = text ? send_bytes(c, text, strlen(text) + 1, error) : rj_fail_memory(error);
    while (status == RJ_OK && !c->reply)
        status = serve(&c->browser, error);
    if (status == RJ_OK && rj_field(c->reply, "error"))
        status = rj_fail(error, RJ_VERIFIER_FAILED, "the browser refused %s: %.200s", method,
                         text_in(rj_field(c->reply, "error"), "message"));
    if (status == RJ_OK && result)
        *result = json_incref(rj_field(c->reply, "result"));
    json_decref(c->reply);
    c->reply = NULL;
    json_decref(message);
    free(text);
    return status;
}

static rj_status attach(chromium *c, rj_error *error)
{
    json_t *result = NULL;
    rj_status status =
        call(c, "Target.attachToTarget",
             json_pack("{s:s,s:b}", "targetId", c->target, "flatten", true), &result, error);
    rj_text_copy(c->session, sizeof c->session, text_in(result, "sessionId"));
    json_decref(result);
    return status;
}

rj_status rj_chromium_call(rj_browser *browser, const char *method, json_t *parameters,
                           json_t **result, rj_error *error)
{
    assert(browser->driver == &rj_chromium && browser->site.page_loaded);
    chromium *c = (chromium *)browser;
    rj_status status = c->session[0] ? RJ_OK : attach(c, error);
    if (status == RJ_OK)
        return call(c, method, parameters, result, error);
    json_decref(parameters);
    return status;
}

static rj_status resize(rj_browser *browser, int width, int height, rj_error *error)
{
    return rj_chromium_call(browser, "Emulation.setDeviceMetricsOverride",
                            json_pack("{s:i,s:i,s:i,s:b}", "width", width, "height", height,
                                      "deviceScaleFactor", 1, "mobile", false),
                            NULL, error);
}

/* ---- Input ---- */

static json_t *describe_key(const rj_web_input *input)
{
    const rj_web_key *key = &input->key;
    const char *text = strcmp(key->key, "Enter") == 0 ? "\r"
                       : strlen(key->key) == 1        ? key->key
                                                      : "";
    return json_pack("{s:s,s:s,s:s,s:i,s:s}", "type", input->down ? "keyDown" : "keyUp", "code",
                     key->code, "key", key->key, "windowsVirtualKeyCode", key->key_code, "text",
                     input->down ? text : "");
}

static json_t *describe_touch(const rj_web_input *input)
{
    if (!input->down)
        return json_pack("{s:s,s:[]}", "type", "touchEnd", "touchPoints");
    return json_pack("{s:s,s:[{s:i,s:i}]}", "type", "touchStart", "touchPoints", "x", input->x, "y",
                     input->y);
}

static json_t *describe_mouse(chromium *c, const rj_web_input *input)
{
    static const char *const names[] = {"left", "middle", "right"};
    static const int bits[] = {1, 4, 2};
    if (input->type == RJ_INPUT_WHEEL)
        return json_pack("{s:s,s:i,s:i,s:i,s:i}", "type", "mouseWheel", "x", input->x, "y",
                         input->y, "deltaX", 0, "deltaY",
                         input->down ? RJ_WHEEL_PIXELS : -RJ_WHEEL_PIXELS);
    if (input->type == RJ_INPUT_MOVE)
        return json_pack("{s:s,s:i,s:i,s:i,s:s}", "type", "mouseMoved", "x", input->x, "y",
                         input->y, "buttons", c->buttons, "button",
                         c->buttons & 1 ? "left" : "none");
    assert(input->button >= 0 && (size_t)input->button < RJ_COUNT(names));
    c->buttons = input->down ? c->buttons | bits[input->button] : c->buttons & ~bits[input->button];
    return json_pack("{s:s,s:i,s:i,s:s,s:i,s:i}", "type",
                     input->down ? "mousePressed" : "mouseReleased", "x", input->x, "y", input->y,
                     "button", names[input->button], "buttons", c->buttons, "clickCount", 1);
}

static rj_status send_input(rj_browser *browser, const rj_web_input *input, rj_error *error)
{
    if (input->type == RJ_INPUT_KEY)
        return rj_chromium_call(browser, "Input.dispatchKeyEvent", describe_key(input), NULL,
                                error);
    if (input->type == RJ_INPUT_TOUCH)
        return rj_chromium_call(browser, "Input.dispatchTouchEvent", describe_touch(input), NULL,
                                error);
    return rj_chromium_call(browser, "Input.dispatchMouseEvent",
                            describe_mouse((chromium *)browser, input), NULL, error);
}

const rj_browser_driver rj_chromium = {
    .name = "Chromium",
    .advice = "It must be the headless shell, not the whole browser. " HOW_TO_GET_ONE,
    .size = sizeof(chromium),
    .start = start,
    .serve = serve,
    .resize = resize,
    .send_input = send_input,
    .stop = stop};
