#include "server/cli/admin/client.h"

#include "server/cli/admin_token.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#define CONNECT_SECONDS 15L
#define SILENT_SECONDS 600L

#define CURL_FUNCTIONS(X)                                                                          \
    X(easy_init) X(easy_setopt) X(easy_perform) X(easy_getinfo) X(easy_strerror) X(easy_cleanup)

struct rj_admin_client {
#define POINTER(name) __typeof__(&curl_##name) name; /* NOLINT(bugprone-macro-parentheses) */
    CURL_FUNCTIONS(POINTER)
#undef POINTER
    CURL *handle;
    rj_buffer url, token;
    size_t origin_size;
    char failure[CURL_ERROR_SIZE];
};

static rj_status load_curl(rj_admin_client *client, rj_error *error)
{
    void *library = dlopen("libcurl-gnutls.so.4", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
    void *found = library;
#define LOAD(name)                                                                                 \
    found = found ? dlsym(library, "curl_" #name) : NULL;                                          \
    memcpy(&client->name, &found, sizeof found);
    CURL_FUNCTIONS(LOAD)
#undef LOAD
    if (!found)
        return rj_fail(error, RJ_INTERNAL, "admin needs libcurl (Debian's libcurl4): %s",
                       dlerror());
    if (!(client->handle = client->easy_init()))
        return rj_fail_memory(error);
    return RJ_OK;
}

static size_t take_body(char *data, size_t one, size_t size, void *context)
{
    rj_buffer *body = &((rj_admin_reply *)context)->body;
    rj_buffer_add(body, data, one * size);
    return body->failed || body->size > RJ_MAX_ADMIN_REPLY ? 0 : size;
}

static size_t take_header(char *line, size_t one, size_t size, void *context)
{
    static const char name[] = "X-Next-Cursor: ";
    if (one * size > strlen(name) && strncasecmp(line, name, strlen(name)) == 0)
        for (size_t at = strlen(name); at < size && isgraph((unsigned char)line[at]); at++)
            rj_buffer_add_byte(&((rj_admin_reply *)context)->next, line[at]);
    return size;
}

static void set_options(rj_admin_client *client)
{
    CURL *handle = client->handle;
    client->easy_setopt(handle, CURLOPT_ERRORBUFFER, client->failure);
    client->easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_body);
    client->easy_setopt(handle, CURLOPT_HEADERFUNCTION, take_header);
    client->easy_setopt(handle, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    client->easy_setopt(handle, CURLOPT_XOAUTH2_BEARER, client->token.data);
    client->easy_setopt(handle, CURLOPT_USERAGENT, "runjudge/" RJ_VERSION);
    client->easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    client->easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    client->easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    client->easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, SILENT_SECONDS);
    if (getenv("CURL_CA_BUNDLE"))
        client->easy_setopt(handle, CURLOPT_CAINFO, getenv("CURL_CA_BUNDLE"));
    if (!getenv("no_proxy") && !getenv("NO_PROXY"))
        client->easy_setopt(handle, CURLOPT_NOPROXY, "localhost,127.0.0.1,0.0.0.0,::1");
}

static rj_status set_origin(rj_admin_client *client, const rj_settings *settings, rj_error *error)
{
    const char *given = settings->url ? settings->url : settings->listen;
    if (!strstr(given, "://"))
        rj_buffer_add_text(&client->url, given[0] == ':' ? "http://127.0.0.1" : "http://");
    else if (strncmp(given, "http://", 7) != 0 && strncmp(given, "https://", 8) != 0)
        return rj_fail(error, RJ_INVALID_REQUEST, "--url: \"%s\" is not http:// or https://",
                       given);
    size_t length = strlen(given);
    rj_buffer_add(&client->url, given, length - (given[length - 1] == '/'));
    client->origin_size = client->url.size;
    return rj_buffer_status(&client->url, error);
}

rj_status rj_admin_connect(const rj_settings *settings, rj_admin_client **result, rj_error *error)
{
    rj_admin_client *client = *result = calloc(1, sizeof *client);
    if (!client)
        return rj_fail_memory(error);
    rj_status status = set_origin(client, settings, error);
    if (settings->admin_token)
        rj_buffer_add_text(&client->token, settings->admin_token);
    else if (status == RJ_OK &&
             (status = rj_admin_token_load(settings->data, false, &client->token, error)) != RJ_OK)
        rj_error_at(error, "no admin token; set RUNJUDGE_ADMIN_TOKEN, or --data to the server's");
    if (status == RJ_OK)
        status = rj_buffer_status(&client->token, error);
    if (status == RJ_OK)
        status = load_curl(client, error);
    if (status == RJ_OK)
        set_options(client);
    return status;
}

void rj_admin_disconnect(rj_admin_client *client)
{
    if (!client)
        return;
    if (client->handle)
        client->easy_cleanup(client->handle);
    rj_buffer_free(&client->url);
    rj_buffer_free(&client->token);
    free(client);
}

void rj_admin_reply_free(rj_admin_reply *reply)
{
    rj_buffer_free(&reply->body);
    rj_buffer_free(&reply->next);
    json_decref(reply->json);
    *reply = (rj_admin_reply){0};
}

static rj_status read_reply(const rj_admin_client *client, rj_admin_reply *reply, rj_error *error)
{
    reply->json = json_loadb(rj_buffer_text(&reply->body), reply->body.size, JSON_ALLOW_NUL, NULL);
    const char *next = json_string_value(json_object_get(reply->json, "next"));
    const char *code = json_string_value(json_object_get(reply->json, "code"));
    const char *detail = json_string_value(json_object_get(reply->json, "detail"));
    if (next)
        rj_buffer_add_text(&reply->next, next);
    if (reply->status >= 200 && reply->status < 300)
        return rj_buffer_status(&reply->next, error);
    if (code && detail && rj_status_from_code(code) != RJ_OK)
        return rj_fail(error, rj_status_from_code(code), "%s (%s)", detail, code);
    return rj_fail(error, RJ_INTERNAL, "%.*s answered %ld, and not as runjudge does",
                   (int)client->origin_size, client->url.data, reply->status);
}

rj_status rj_admin_send(rj_admin_client *client, const char *method, const rj_buffer *path,
                        const json_t *body, rj_admin_reply *reply, rj_error *error)
{
    CURL *handle = client->handle;
    rj_admin_reply_free(reply);
    client->url.size = client->origin_size;
    rj_buffer_add_text(&client->url, rj_buffer_text(path));
    char *text = body ? json_dumps(body, JSON_COMPACT) : NULL;
    if (path->failed || client->url.failed || (body && !text)) {
        free(text);
        return rj_fail_memory(error);
    }
    client->easy_setopt(handle, CURLOPT_URL, client->url.data);
    client->easy_setopt(handle, CURLOPT_HTTPGET, 1L);
    if (text)
        client->easy_setopt(handle, CURLOPT_POSTFIELDS, text);
    client->easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method);
    client->easy_setopt(handle, CURLOPT_WRITEDATA, reply);
    client->easy_setopt(handle, CURLOPT_HEADERDATA, reply);
    CURLcode result = client->easy_perform(handle);
    free(text);
    if (result != CURLE_OK)
        return rj_fail(error, RJ_INTERNAL, "no reply from %.*s: %s", (int)client->origin_size,
                       client->url.data,
                       *client->failure ? client->failure : client->easy_strerror(result));
    client->easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply->status);
    return read_reply(client, reply, error);
}

void rj_admin_add_escaped(rj_buffer *path, const char *text)
{
    for (; *text; text++)
        if (isalnum((unsigned char)*text) || strchr("-_.", *text))
            rj_buffer_add_byte(path, *text);
        else
            rj_buffer_printf(path, "%%%02X", (unsigned char)*text);
}

void rj_admin_add_query(rj_buffer *path, const char *name, const char *value)
{
    rj_buffer_printf(path, "%c%s=", strchr(rj_buffer_text(path), '?') ? '&' : '?', name);
    rj_admin_add_escaped(path, value);
}
