#include "server/cores/web/site.h"

#include "server/base/embedded.h"
#include "server/base/media.h"
#include "server/cores/web/files.h"
#include "server/cores/web/manifest.h"

#include <ctype.h>
#include <microhttpd.h>
#include <stdio.h>
#include <string.h>

#define STATIC_PREFIX "/static/"
#define FRAME_ORDERS "/static/harness.js"

/* A game's origin equals no other, so its browser asks leave for any header that the game sets. */
const char *const rj_site_headers[4][2] = {
    {"Access-Control-Allow-Origin", "*"},
    {"Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE"},
    {"Access-Control-Allow-Headers", "Authorization, *"},
    {"X-Content-Type-Options", "nosniff"}};

typedef struct {
    char text[96];
} path_prefix;

/* The same as on the server's own pages, since a game can read its address. */
static path_prefix prefix_of(const rj_game *game)
{
    path_prefix prefix;
    snprintf(prefix.text, sizeof prefix.text, "/v1/files/%s/", game->digest);
    return prefix;
}

void rj_site_write_game_url(const rj_game *game, rj_buffer *out)
{
    rj_buffer_printf(out, RJ_SITE_ORIGIN "%s", prefix_of(game).text);
    for (const unsigned char *c = (const unsigned char *)rj_web_page(game); *c; c++)
        rj_buffer_printf(out, isalnum(*c) || strchr("/._-", *c) ? "%c" : "%%%02X", *c);
}

static void exchange_orders(rj_site *site, const rj_buffer *posted, rj_site_reply *reply)
{
    site->page_loaded = true;
    if (site->order.size > 0) {
        *reply = (rj_site_reply){MHD_HTTP_OK, "application/json", .body = site->order};
        site->order = (rj_buffer){0};
        return;
    }
    if (site->answer.size == 0)
        rj_buffer_add(&site->answer, posted->data, posted->size);
    reply->status = RJ_SITE_NO_ORDER;
}

static void serve_embedded(const char *name, rj_site_reply *reply)
{
    const rj_embedded *file = rj_embedded_find(name);
    if (!file)
        return;
    reply->status = MHD_HTTP_OK;
    reply->type = rj_media_type(name);
    rj_buffer_add(&reply->body, file->data, file->size);
}

static rj_status serve_game_file(rj_site *site, const char *name, rj_site_reply *reply,
                                 rj_error *error)
{
    rj_web_file file = {0};
    rj_status status = rj_web_file_read(site->game, name, &file, error);
    if (status == RJ_NOT_FOUND) {
        if (!site->first_missing[0])
            rj_text_copy(site->first_missing, sizeof site->first_missing, name);
        status = RJ_OK;
    } else if (status == RJ_OK && strncmp(file.type, "text/html", strlen("text/html")) == 0) {
        *reply = (rj_site_reply){.status = MHD_HTTP_OK, .type = file.type};
        rj_frame_body(name, true, rj_buffer_text(&file.contents), file.contents.size, &reply->body);
        rj_frame_policy(RJ_SITE_ORIGIN, NULL, prefix_of(site->game).text, &reply->policy);
    } else if (status == RJ_OK) {
        *reply = (rj_site_reply){MHD_HTTP_OK, file.type, .body = file.contents};
        file.contents = (rj_buffer){0};
        rj_buffer_add_text(&reply->policy, "sandbox");
    }
    rj_buffer_free(&file.contents);
    return status;
}

rj_status rj_site_answer(rj_site *site, const char *method, const char *target,
                         const rj_buffer *body, rj_site_reply *reply, rj_error *error)
{
    char path[RJ_MAX_PATH];
    const path_prefix prefix = prefix_of(site->game);
    size_t length = strcspn(target, "?#");
    *reply = (rj_site_reply){.status = MHD_HTTP_NOT_FOUND, .type = "text/plain"};
    if (length >= sizeof path)
        return RJ_OK;
    snprintf(path, sizeof path, "%.*s", (int)length, target);
    length = MHD_http_unescape(path);
    if (length != strlen(path))
        return RJ_OK;
    rj_url_path_tidy(path, path);

    const bool is_post = strcmp(method, "POST") == 0;
    rj_status status = RJ_OK;
    if (is_post && strcmp(path, "/orders") == 0) {
        exchange_orders(site, body, reply);
    } else if (is_post && site->frame_may_ask && strcmp(path, FRAME_ORDERS) == 0) {
        site->frame_may_ask = false;
        exchange_orders(site, body, reply);
    } else if (is_post && strcmp(path, "/progress") == 0) {
        site->progress_reports++;
        reply->status = MHD_HTTP_OK;
    } else if (strcmp(method, "OPTIONS") == 0) {
        reply->status = MHD_HTTP_OK;
    } else if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0) {
        reply->status = MHD_HTTP_METHOD_NOT_ALLOWED;
    } else if (strncmp(path, STATIC_PREFIX, strlen(STATIC_PREFIX)) == 0) {
        serve_embedded(path + 1, reply);
    } else if (strncmp(path, prefix.text, strlen(prefix.text)) == 0) {
        status = serve_game_file(site, path + strlen(prefix.text), reply, error);
    }
    if (status == RJ_OK && (reply->body.failed || reply->policy.failed || site->answer.failed))
        return rj_fail_memory(error);
    return status;
}

void rj_site_reply_free(rj_site_reply *reply)
{
    rj_buffer_free(&reply->policy);
    rj_buffer_free(&reply->body);
}

void rj_site_free(rj_site *site)
{
    rj_buffer_free(&site->order);
    rj_buffer_free(&site->answer);
}
