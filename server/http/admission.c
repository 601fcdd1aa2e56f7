/* From a request's line and headers to a route, or to a refusal, before any of its body is read. */
#include "server/http/internal.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/base/media.h"
#include "server/http/router.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Nobody can guess a token this long, so wrong guesses from its address need not lock it out. */
#define STRONG_TOKEN 32
#define PROXY_WARNING_GAP (600 * RJ_SECOND)
#define PROXY_SETTING "--trusted-proxies"

typedef struct {
    rj_exchange *exchange;
    const char *length, *transfer;
    const char *repeated; /* the name of one that came twice */
    rj_ip client;
} headers;

static enum MHD_Result note_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    headers *seen = context;
    rj_exchange *exchange = seen->exchange;
    const char **single = NULL;
    (void)kind;
    if (strcasecmp(name, "Content-Length") == 0)
        single = &seen->length;
    else if (strcasecmp(name, "Transfer-Encoding") == 0)
        single = &seen->transfer;
    else if (strcasecmp(name, "Content-Encoding") == 0)
        single = &exchange->encoding;
    else if (strcasecmp(name, "Authorization") == 0)
        single = &exchange->authorization;
    else if (strcasecmp(name, "If-None-Match") == 0)
        exchange->if_none_match = value;
    else if (strcasecmp(name, "Expect") == 0)
        exchange->wants_continue = true;
    else if (exchange->connection->from_proxy && strcasecmp(name, "X-Forwarded-For") == 0)
        rj_proxies_follow(&exchange->connection->http->proxies, value, &exchange->connection->peer,
                          &seen->client);
    else if (strcasecmp(name, "X-Forwarded-For") == 0 || strcasecmp(name, "X-Real-IP") == 0 ||
             strcasecmp(name, "Forwarded") == 0)
        exchange->unlisted_proxy = !exchange->connection->from_proxy;
    if (single && *single && strcmp(*single, value) != 0)
        seen->repeated = name;
    if (single)
        *single = value;
    return MHD_YES;
}

/* Another scheme is taken for a proxy's business, such as Basic in front of a test server. */
static void read_token(rj_exchange *exchange)
{
    const char *header = exchange->authorization;
    if (!header || strncasecmp(header, "Bearer ", strlen("Bearer ")) != 0)
        return;
    header += strlen("Bearer ");
    rj_text_copy(exchange->token, sizeof exchange->token, header + strspn(header, " \t"));
    for (size_t end = strlen(exchange->token); end > 0 && strchr(" \t", exchange->token[end - 1]);)
        exchange->token[--end] = '\0';
}

static rj_status read_headers(rj_exchange *exchange, rj_error *error)
{
    rj_connection *connection = exchange->connection;
    headers seen = {.exchange = exchange, .client = connection->peer};
    MHD_get_connection_values(connection->handle, MHD_HEADER_KIND, note_header, &seen);
    if (memcmp(&seen.client, &connection->ip, sizeof seen.client) != 0) {
        connection->ip = seen.client;
        rj_ip_format(&connection->ip, connection->ip_text);
    }
    exchange->request.address = rj_ip_address(&connection->ip);
    read_token(exchange);

    /* Where the body's end is in doubt, a proxy and this server could disagree about it. */
    exchange->length = -1;
    if (seen.repeated)
        return rj_fail(error, RJ_INVALID_REQUEST, "the header %s appears twice", seen.repeated);
    if (seen.transfer && (seen.length || strcasecmp(seen.transfer, "chunked") != 0))
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "Transfer-Encoding can only be chunked, and then without Content-Length");
    if (!seen.transfer)
        exchange->length = seen.length ? strtoll(seen.length, NULL, 10) : 0;
    return RJ_OK;
}

/* libmicrohttpd's own parameters will not do: it may have seen only the start of them. */
static rj_status read_query(rj_exchange *exchange, const char *text, rj_error *error)
{
    rj_form *query = exchange->query = calloc(1, sizeof *query);
    if (!query)
        return rj_fail_memory(error);
    rj_status status = rj_form_read_query(text, strlen(text), query, error);
    if (query->count > RJ_MAX_QUERY_PARAMETERS)
        return rj_fail(error, RJ_INVALID_REQUEST, "the query has over %d parameters",
                       RJ_MAX_QUERY_PARAMETERS);
    for (size_t later = 1; later < query->count; later++) {
        const char *name = query->fields[later].key;
        for (size_t i = 0; *name && i < later; i++)
            if (strcasecmp(query->fields[i].key, name) == 0)
                return rj_fail(error, RJ_INVALID_REQUEST, "\"%.60s\" appears twice in the query",
                               name);
    }
    return status;
}

static rj_status read_uri(rj_exchange *exchange, rj_error *error)
{
    const rj_buffer *uri = &exchange->connection->uri;
    bool own_query = exchange->flags & RJ_ROUTE_RAW_QUERY;
    int most = own_query ? RJ_MAX_URL : RJ_MAX_HEAD;
    if (uri->size > (size_t)most)
        return rj_fail(error, RJ_TOO_LARGE, "the URL is over %d bytes", most);
    if (memmem(uri->data, own_query ? strcspn(uri->data, "?") : uri->size, "%00", 3))
        return rj_fail(error, RJ_INVALID_REQUEST, "the URL holds a NUL (%%00)");
    const char *mark = own_query ? NULL : strchr(uri->data, '?');
    return mark ? read_query(exchange, mark + 1, error) : RJ_OK;
}

/* Drops a proxy's scheme and host, and slashes that are doubled or at the end. */
static rj_status find_route(rj_exchange *exchange, const char *given, rj_error *error)
{
    rj_request *request = &exchange->request;
    const char *host = given[0] == '/' ? NULL : strstr(given, "://");
    if (host)
        given = strchrnul(host + 3, '/');
    size_t size = strlen(given);
    if (size > RJ_MAX_PATH)
        return rj_fail(error, RJ_INVALID_REQUEST, "the path is over %d bytes", RJ_MAX_PATH);
    rj_buffer_clear(&exchange->connection->path);
    char *path = rj_buffer_reserve(&exchange->connection->path, 2 * (size + 2));
    if (!path)
        return rj_fail_memory(error);
    size_t length = rj_url_path_tidy(given, path) + 1;

    request->path = path;
    exchange->route = rj_router_find(exchange->connection->http->routes, request->method, path,
                                     path + length, request->params);
    exchange->flags = exchange->route ? exchange->route->flags : 0;
    return RJ_OK;
}

/* A preflight is allowed for any public path, so that a page can read the 404 that follows. */
static rj_status answer_without_route(rj_exchange *exchange)
{
    const rj_request *request = &exchange->request;
    rj_reply *reply = &exchange->reply;
    rj_buffer methods = {0};
    rj_status status = RJ_OK;
    exchange->flags =
        rj_router_methods(exchange->connection->http->routes, request->path, &methods);
    if (methods.size > 0)
        rj_reply_header(reply, "Allow", methods.data);

    if (strcmp(request->method, "OPTIONS") == 0) {
        const char *asked = rj_request_header(request, "Access-Control-Request-Headers");
        reply->status = 204;
        if (!(exchange->flags & RJ_ROUTE_ADMIN)) {
            rj_reply_header(reply, "Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE");
            rj_reply_header(reply, "Access-Control-Allow-Headers",
                            asked && strlen(asked) < 1024 ? asked : "Authorization, *");
            rj_reply_header(reply, "Access-Control-Max-Age", "86400");
        }
    } else if (methods.size > 0) {
        status = rj_fail(&reply->error, RJ_METHOD_NOT_ALLOWED, "%.200s takes %s, not %.20s",
                         request->path, methods.data, request->method);
    } else {
        status = rj_fail(&reply->error, RJ_NOT_FOUND,
                         "there is no route %.200s; /openapi.json lists them", request->path);
    }
    rj_buffer_free(&methods);
    return status;
}

void rj_exchange_explain_limit(const rj_exchange *exchange, rj_error *error)
{
    rj_http *http = exchange->connection->http;
    const char *peer = exchange->connection->ip_text;
    if (!exchange->unlisted_proxy || strstr(error->detail, PROXY_SETTING))
        return;
    rj_error limit = *error;
    rj_error_set(error,
                 "%s. The request was forwarded by %s, which is not in the server's " PROXY_SETTING
                 ", so all players behind it count as one address",
                 limit.detail, peer);
    int64_t now = rj_clock_ticks(), due = http->next_proxy_warning;
    if (now >= due &&
        atomic_compare_exchange_strong(&http->next_proxy_warning, &due, now + PROXY_WARNING_GAP))
        rj_log(
            RJ_LOG_WARN,
            "%s has reached a limit for one address, and says that it forwards for others. If it "
            "is your proxy, add it to " PROXY_SETTING,
            peer);
}

static rj_status refuse_for(int64_t seconds, rj_rate_kind kind, int64_t limit, rj_reply *reply)
{
    static const char *const what[] = {"reads from this address", "writes from this address",
                                       "wrong admin tokens from this address",
                                       "writes by this player or ticket"};
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, seconds);
    rj_reply_header(reply, "Retry-After", text);
    return rj_fail(&reply->error, RJ_RATE_LIMITED,
                   "more than %" PRId64 " %s in a minute; try again in %s s", limit, what[kind],
                   text);
}

rj_status rj_exchange_charge(const rj_exchange *exchange, rj_rate_kind kind, uint64_t subject,
                             int64_t limit, rj_reply *reply)
{
    rj_rates *rates = exchange->connection->http->rates;
    int64_t wait = limit > 0 ? rj_rates_charge(rates, kind, subject, 1, limit, rj_clock_now()) : 0;
    if (wait <= 0)
        return RJ_OK;
    rj_status status = refuse_for(wait, kind, limit, reply);
    if (kind == RJ_RATE_WRITES) /* A handler may pass this on in a reply of its own kind. */
        rj_exchange_explain_limit(exchange, &reply->error);
    return status;
}

/* One thread sends every reply, so an address's share of it must be measured in bytes too. The
 * size is known only now, and counts against the address's later reads. */
void rj_exchange_charge_reply(const rj_exchange *exchange)
{
    const rj_http *http = exchange->connection->http;
    int64_t reads = (int64_t)(exchange->response_size / RJ_READ_BYTES);
    if (reads > 0 && http->settings->rate_limit && http->settings->read_limit &&
        !(exchange->flags & (RJ_ROUTE_ADMIN | RJ_ROUTE_UNLIMITED)) &&
        strcmp(exchange->method, "HEAD") != 0)
        rj_rates_charge(http->rates, RJ_RATE_READS, exchange->request.address, reads,
                        http->settings->read_limit, rj_clock_now());
}

static rj_status check_role(rj_exchange *exchange)
{
    const rj_actor *actor = &exchange->request.actor;
    unsigned needed = (unsigned)RJ_ROUTE_FOR(actor->role);
    if (actor->role == RJ_KEY_OWNER || (exchange->flags & needed) == needed)
        return RJ_OK;
    return rj_fail(&exchange->reply.error, RJ_FORBIDDEN,
                   "the key \"%s\" has the role %s, which may not %s %s", actor->name,
                   rj_key_roles[actor->role], exchange->route->method, exchange->route->pattern);
}

static rj_status check_admin(rj_exchange *exchange)
{
    const rj_http *http = exchange->connection->http;
    const char *token = rj_request_bearer(&exchange->request);
    rj_reply *reply = &exchange->reply;
    if (!token)
        return rj_fail(&reply->error, RJ_UNAUTHORIZED,
                       "this route needs the header Authorization: Bearer ADMIN_TOKEN, or a key");

    /* Hashes are compared, so the time taken tells nothing of the token, not even its length. */
    uint8_t hash[sizeof http->token_hash];
    crypto_generichash(hash, sizeof hash, (const uint8_t *)token, strlen(token), NULL, 0);
    bool right = sodium_memcmp(hash, http->token_hash, sizeof hash) == 0;
    exchange->request.actor = (rj_actor){RJ_ADMIN_ACTOR, RJ_KEY_OWNER};
    right = right || http->find_key(http->app, token, &exchange->request.actor);
    if (http->settings->rate_limit && !(right && strlen(token) >= STRONG_TOKEN)) {
        int64_t wait = rj_rates_charge(http->rates, RJ_RATE_GUESSES, exchange->request.address,
                                       !right, RJ_MAX_GUESSES, rj_clock_now());
        if (wait > 0)
            return refuse_for(wait, RJ_RATE_GUESSES, RJ_MAX_GUESSES, reply);
    }
    return right ? check_role(exchange)
                 : rj_fail(&reply->error, RJ_UNAUTHORIZED,
                           "that is not the admin token, nor a key that is in use");
}

static rj_status check_sender(rj_exchange *exchange)
{
    const rj_settings *settings = exchange->connection->http->settings;
    const rj_request *request = &exchange->request;
    if (exchange->flags & RJ_ROUTE_ADMIN)
        return check_admin(exchange);
    if ((exchange->flags & RJ_ROUTE_UNLIMITED) || !settings->rate_limit)
        return RJ_OK;
    if (strcmp(request->method, "GET") != 0 && !(exchange->flags & RJ_ROUTE_READS))
        return rj_request_charge_write(request, &exchange->reply);
    return rj_exchange_charge(exchange, RJ_RATE_READS, request->address, settings->read_limit,
                              &exchange->reply);
}

rj_status rj_exchange_admit(rj_exchange *exchange, const char *method, const char *path)
{
    const rj_connection *connection = exchange->connection;
    rj_error *error = &exchange->reply.error;
    exchange->method = method;
    exchange->request.method = strcmp(method, "HEAD") == 0 ? "GET" : method;
    exchange->request.raw_uri = rj_buffer_text(&connection->uri);
    exchange->request.path = exchange->request.body = "";

    rj_status status = read_headers(exchange, error);
    if (status == RJ_OK)
        status = exchange->status; /* of its line */
    if (status == RJ_OK)
        status = rj_buffer_status(&connection->uri, error);
    if (status == RJ_OK)
        status = find_route(exchange, path, error);
    if (status != RJ_OK)
        return status;
    if (!exchange->route)
        return answer_without_route(exchange);

    status = check_sender(exchange);
    if (status == RJ_OK)
        status = read_uri(exchange, error);
    int64_t max_body = rj_body_limit(exchange);
    if (status == RJ_OK && exchange->length > max_body)
        status = rj_fail(error, RJ_TOO_LARGE,
                         "the body has %" PRId64 " bytes, and the limit is %" PRId64,
                         exchange->length, max_body);
    return status;
}
