/* The life of one request. libmicrohttpd calls rj_exchange_step when the headers are in, again for
 * each piece of the body, once at its end, and once more when the connection is resumed. */
#include "server/http/internal.h"

#include "server/base/clock.h"
#include "server/base/ids.h"
#include "server/base/log.h"
#include "server/base/metrics.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define BULKY_BODY (256 * 1024)
#define SPOOL_PIECE (1024 * 1024)

void rj_exchange_clear(rj_exchange *exchange)
{
    if (!exchange->connection)
        return;
    assert(exchange->connection->phase != RJ_WORKING);
    if (exchange->request.body_file >= 0)
        close(exchange->request.body_file);
    rj_body_release(exchange);
    rj_budget_release(&exchange->connection->line.memory);
    if (exchange->query)
        rj_form_free(exchange->query);
    free(exchange->query);
    rj_reply_free(&exchange->reply);
    rj_client_release(exchange->client);
    if (exchange->response)
        MHD_destroy_response(exchange->response);
    if (exchange->connection->uri.capacity > RJ_MAX_PATH)
        rj_buffer_free(&exchange->connection->uri);
    *exchange = (rj_exchange){0};
}

void *rj_exchange_open(void *server, const char *uri, struct MHD_Connection *handle)
{
    rj_http *http = server;
    rj_connection *connection =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!connection)
        return NULL;
    rj_exchange *exchange = &connection->exchange;
    rj_exchange_clear(exchange);
    exchange->connection = connection;
    exchange->request.body_file = -1;
    exchange->memory.is_body = true;
    exchange->reply.status = 200;
    exchange->reply.type = "application/json";
    uint64_t number = http->next_id++;
    for (size_t i = sizeof exchange->id - 1; i-- > 0; number >>= 4)
        exchange->id[i] = "0123456789abcdef"[number & 15];
    rj_buffer_clear(&connection->uri);
    rj_buffer_add_text(&connection->uri, uri && *uri ? uri : "/");
    exchange->status =
        rj_line_restore_uri(&connection->line, &connection->uri, &exchange->reply.error);
    return exchange;
}

void rj_exchange_completed(void *server, struct MHD_Connection *handle, void **context,
                           enum MHD_RequestTerminationCode why)
{
    rj_exchange *exchange = *context;
    (void)server;
    (void)handle;
    (void)why;
    if (!exchange || !exchange->connection)
        return;
    rj_connection *connection = exchange->connection;
    rj_exchange_clear(exchange);
    rj_connection_enter(connection, RJ_WAITING);
    *context = NULL;
}

static bool is_read(const rj_exchange *exchange)
{
    return strcmp(exchange->request.method, "GET") == 0 ||
           strcmp(exchange->request.method, "OPTIONS") == 0;
}

/* A ticket's id is a credential, and a query may hold any: neither is logged. Nor is the detail of
 * a client's error, which may quote what the client sent. */
static void record(const rj_exchange *exchange)
{
    char path[256], method[16];
    rj_text_copy(path, sizeof path - sizeof "-/seals", exchange->request.path);
    rj_text_copy(method, sizeof method, exchange->method);
    char *ticket = strstr(path, "/tickets/");
    if (ticket)
        rj_text_copy(ticket, sizeof "/tickets/-/seals",
                     exchange->route ? "/tickets/-/seals" : "/tickets/-");

    unsigned status = exchange->reply.status;
    int64_t microseconds = rj_clock_microticks() - exchange->started;
    bool failed = exchange->status != RJ_OK;
    rj_metrics_request(!is_read(exchange), status, exchange->status, microseconds);
    rj_log_request(&(rj_logged_request){
        .id = exchange->id,
        .address = exchange->connection->ip_text,
        .method = method,
        .path = *path ? path : "-",
        .status = status,
        .code = failed ? rj_status_code(exchange->status) : NULL,
        .detail = failed && status >= 500 ? exchange->reply.error.detail : NULL,
        .bytes = exchange->response_size,
        .microseconds = microseconds});
}

static enum MHD_Result send_reply(rj_exchange *exchange)
{
    rj_connection *connection = exchange->connection;
    rj_body_release(exchange);
    rj_connection_enter(connection, RJ_TRANSFERRING);
    rj_status refusal = rj_body_keep_reply(exchange);
    if (refusal != RJ_OK) {
        MHD_destroy_response(exchange->response);
        exchange->response = NULL;
        exchange->status = refusal;
        rj_reply_free(&exchange->reply);
        rj_reply_finish(exchange);
    }

    struct MHD_Response *response = exchange->response;
    if (!response) {
        response = connection->http->out_of_memory;
        exchange->status = rj_fail_memory(&exchange->reply.error);
        exchange->reply.status = rj_status_http(exchange->status);
    } else if (connection->http->draining) {
        MHD_add_response_header(response, "Connection", "close");
    }
    rj_exchange_charge_reply(exchange);
    record(exchange);
    return MHD_queue_response(connection->handle, exchange->reply.status, response);
}

static rj_status run_handler(rj_exchange *exchange)
{
    rj_status status =
        exchange->flags & RJ_ROUTE_SPOOL ? rj_spool_write(exchange) : rj_body_finish(exchange);
    if (status != RJ_OK)
        return status;
    return exchange->route->handler(exchange->connection->http->app, &exchange->request,
                                    &exchange->reply);
}

static rj_exchange *exchange_of(rj_thread_work *work)
{
    return (rj_exchange *)((char *)work - offsetof(rj_exchange, work));
}

/* The server may be freed as soon as the loop has the last exchange, so the loop is woken before
 * the lock is released. */
static void return_to_loop(rj_exchange *exchange)
{
    rj_http *http = exchange->connection->http;
    pthread_mutex_lock(&http->finished_lock);
    if (STAILQ_EMPTY(&http->finished))
        eventfd_write(http->bell, 1);
    STAILQ_INSERT_TAIL(&http->finished, exchange, finished_link);
    pthread_mutex_unlock(&http->finished_lock);
}

/* A deferred reply goes out when its handler has returned and it is complete, in either order. */
static void finish_if_last(rj_exchange *exchange)
{
    int unfinished = atomic_fetch_sub(&exchange->unfinished, 1);
    assert(unfinished > 0);
    if (unfinished == 1) {
        rj_reply_finish(exchange);
        return_to_loop(exchange);
    }
}

void rj_request_defer(const rj_request *request)
{
    rj_exchange *exchange = (rj_exchange *)request;
    assert(!exchange->deferred && exchange->unfinished == 1);
    exchange->deferred = true;
    exchange->unfinished++;
}

void rj_request_complete(const rj_request *request, rj_status status)
{
    rj_exchange *exchange = (rj_exchange *)request;
    assert(exchange->deferred);
    exchange->status = status;
    finish_if_last(exchange);
}

static void handle_in_pool(rj_thread_work *work)
{
    rj_exchange *exchange = exchange_of(work);
    exchange->unfinished = 1;
    rj_status status = run_handler(exchange);
    if (!exchange->deferred)
        exchange->status = status;
    finish_if_last(exchange);
}

static void spool_in_pool(rj_thread_work *work)
{
    rj_exchange *exchange = exchange_of(work);
    exchange->status = rj_spool_write(exchange);
    return_to_loop(exchange);
}

void rj_exchanges_resume(rj_http *http)
{
    pthread_mutex_lock(&http->finished_lock);
    rj_exchange *exchange = STAILQ_FIRST(&http->finished);
    STAILQ_INIT(&http->finished);
    pthread_mutex_unlock(&http->finished_lock);
    for (; exchange; exchange = STAILQ_NEXT(exchange, finished_link)) {
        assert(exchange->connection->phase == RJ_WORKING);
        exchange->client->requests--;
        rj_body_release(exchange);
        rj_connection_enter(exchange->connection, RJ_TRANSFERRING);
        MHD_resume_connection(exchange->connection->handle);
    }
}

/* After this the loop leaves the exchange alone, until return_to_loop. False if the pool is full.
 */
static bool hand_to_pool(rj_exchange *exchange, rj_pool_kind pool, void (*run)(rj_thread_work *))
{
    rj_http *http = exchange->connection->http;
    bool shared_fairly = http->settings->rate_limit && pool != RJ_POOL_ADMIN;
    exchange->work =
        (rj_thread_work){.run = run, .owner = shared_fairly ? exchange->request.address : 0};
    if (rj_threads_waiting(http->pools[pool]) >= RJ_MAX_POOL_BACKLOG ||
        !rj_threads_submit(http->pools[pool], &exchange->work)) {
        exchange->status =
            rj_fail(&exchange->reply.error, RJ_OVERLOADED, "too many requests are waiting");
        return false;
    }
    exchange->client->requests++;
    rj_connection_enter(exchange->connection, RJ_WORKING);
    MHD_suspend_connection(exchange->connection->handle);
    return true;
}

static rj_status hold_client(rj_exchange *exchange)
{
    if (!exchange->client)
        exchange->client = rj_client_hold(exchange->connection->http, exchange->request.address);
    if (!exchange->client)
        return rj_fail_memory(&exchange->reply.error);
    return RJ_OK;
}

/* False if it is refused, with the reason in the exchange. */
static bool submit(rj_exchange *exchange)
{
    rj_pool_kind pool = RJ_POOL_READ;
    if (!is_read(exchange) || (exchange->flags & RJ_ROUTE_SLOW)) {
        exchange->request.number = rj_number_next(exchange->request.received_at);
        pool = exchange->body.size > BULKY_BODY ? RJ_POOL_BULK : RJ_POOL_WRITE;
    }
    if ((exchange->status = hold_client(exchange)) != RJ_OK)
        return false;
    if (exchange->flags & RJ_ROUTE_ADMIN) {
        pool = RJ_POOL_ADMIN;
    } else if (exchange->connection->http->settings->rate_limit &&
               exchange->client->requests >= RJ_MAX_ADDRESS_REQUESTS) {
        exchange->status =
            rj_fail(&exchange->reply.error, RJ_RATE_LIMITED,
                    "this address has %d requests under way already", RJ_MAX_ADDRESS_REQUESTS);
        return false;
    }
    return hand_to_pool(exchange, pool, handle_in_pool);
}

/* The whole request is in. */
static enum MHD_Result dispatch(rj_exchange *exchange)
{
    rj_connection *connection = exchange->connection;
    const rj_route *route = exchange->route;
    exchange->started = rj_clock_microticks();
    exchange->request.received_at = rj_clock_now();
    if (exchange->status != RJ_OK || !route ||
        (route->quick &&
         route->quick(connection->http->app, &exchange->request, &exchange->reply))) {
        /* The reply is decided. */
    } else if (route->flags & RJ_ROUTE_INSTANT) {
        exchange->status = run_handler(exchange);
    } else if (submit(exchange)) {
        return MHD_YES;
    }
    rj_reply_finish(exchange);
    return send_reply(exchange);
}

/* A reply at this point closes the connection, so it is kept for a body that is not worth reading.
 */
static enum MHD_Result begin(rj_exchange *exchange, const char *method, const char *path)
{
    exchange->begun = true;
    exchange->status = rj_exchange_admit(exchange, method, path);
    if (exchange->length == 0)
        return MHD_YES;
    if (exchange->status == RJ_OK)
        exchange->status = hold_client(exchange);
    rj_connection_enter(exchange->connection, RJ_TRANSFERRING);
    bool refuse_now = exchange->status != RJ_OK &&
                      (exchange->wants_continue || exchange->length < 0 ||
                       exchange->length > RJ_MAX_SMALL_BODY || exchange->status == RJ_TOO_LARGE);
    return refuse_now ? dispatch(exchange) : MHD_YES;
}

/* No reply can be sent in the middle of a body, so one that is refused is read to its end, unless
 * it seems to have none. */
static enum MHD_Result receive(rj_exchange *exchange, const char *data, size_t size)
{
    exchange->received += size;
    if (exchange->status == RJ_OK && exchange->route && !is_read(exchange))
        exchange->status = rj_body_receive(exchange, data, size);
    if (exchange->status != RJ_OK)
        rj_body_release(exchange);
    else if ((exchange->flags & RJ_ROUTE_SPOOL) && exchange->body.size >= SPOOL_PIECE)
        hand_to_pool(exchange, RJ_POOL_ADMIN, spool_in_pool);
    size_t most = (size_t)rj_body_limit(exchange) + ((size_t)64 << 20);
    return exchange->received <= most ? MHD_YES : MHD_NO;
}

enum MHD_Result rj_exchange_step(void *server, struct MHD_Connection *handle, const char *path,
                                 const char *method, const char *version, const char *data,
                                 size_t *size, void **context)
{
    rj_exchange *exchange = *context;
    size_t arrived = *size;
    (void)server;
    (void)handle;
    (void)version;
    if (!exchange || exchange->connection->phase == RJ_DROPPED)
        return MHD_NO;
    /* Chunks that came together are offered even to a suspended connection. They can wait. */
    if (exchange->connection->phase == RJ_WORKING)
        return MHD_YES;
    *size = 0;
    if (!exchange->begun)
        return begin(exchange, method, path);
    if (arrived > 0)
        return receive(exchange, data, arrived);
    return exchange->started ? send_reply(exchange) : dispatch(exchange);
}
