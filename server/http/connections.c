/* Who may connect, for how long, and who makes room.
 *
 * A limit never refuses a newcomer while somebody idles: the connection that has waited longest is
 * dropped instead. Slow and silent clients therefore hurt only themselves. */
#include "server/http/internal.h"

#include "server/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

rj_client *rj_client_hold(rj_http *http, rj_address address)
{
    size_t bucket = (size_t)((address * http->client_key) >> 32) * RJ_COUNT(http->clients) >> 32;
    rj_client *client = LIST_FIRST(&http->clients[bucket]);
    while (client && client->address != address)
        client = LIST_NEXT(client, link);
    if (!client) {
        if (!(client = calloc(1, sizeof *client)))
            return NULL;
        client->address = address;
        LIST_INSERT_HEAD(&http->clients[bucket], client, link);
    }
    client->references++;
    return client;
}

void rj_client_release(rj_client *client)
{
    if (client && --client->references == 0) {
        LIST_REMOVE(client, link);
        free(client);
    }
}

rj_connection *rj_connection_find(const rj_http *http, int socket)
{
    rj_connection *found = LIST_FIRST(&http->sockets[(size_t)socket % RJ_COUNT(http->sockets)]);
    while (found && found->socket != socket)
        found = LIST_NEXT(found, socket_link);
    return found;
}

static void count_phase(rj_http *http, rj_phase phase, int64_t change)
{
    /* Only the loop writes these, so there is no need for the cost of an atomic addition. */
    _Atomic int64_t *count = &http->phase_counts[phase];
    atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + change,
                          memory_order_relaxed);
}

static void join(rj_connection *connection, rj_phase phase)
{
    rj_http *http = connection->http;
    connection->phase = phase;
    connection->since = http->now;
    TAILQ_INSERT_TAIL(&http->phases[phase], connection, link);
    count_phase(http, phase, 1);
}

static void leave(rj_connection *connection)
{
    TAILQ_REMOVE(&connection->http->phases[connection->phase], connection, link);
    count_phase(connection->http, connection->phase, -1);
}

void rj_connection_enter(rj_connection *connection, rj_phase phase)
{
    if (connection->phase == RJ_DROPPED)
        return;
    leave(connection);
    join(connection, phase);
    if (phase == RJ_DROPPED)
        connection->client->connections--;
}

void rj_connection_drop(rj_connection *connection)
{
    if (connection->socket >= 0)
        shutdown(connection->socket, SHUT_RDWR);
    rj_connection_enter(connection, RJ_DROPPED);
}

/* Drops the connection that has waited longest: one of `client`'s, or with NULL anybody's. Those
 * that are moving a body or a reply go only when they are the greater crowd, or the only one. */
static bool make_room(rj_http *http, const rj_client *client)
{
    bool transfers_first =
        !client && http->phase_counts[RJ_TRANSFERRING] > http->phase_counts[RJ_WAITING];
    for (int phase = transfers_first; phase <= RJ_TRANSFERRING; phase++)
        for (rj_connection *victim = TAILQ_FIRST(&http->phases[phase]); victim;
             victim = TAILQ_NEXT(victim, link))
            if (!client || victim->client == client) {
                rj_connection_drop(victim);
                http->dropped_total++;
                return true;
            }
    return false;
}

static void send_refusal(const rj_http *http, int socket, rj_status status, const char *detail)
{
    char problem[512], reply[1024];
    size_t size = rj_reply_bare_problem(problem, status, detail);
    int length = snprintf(reply, sizeof reply,
                          "HTTP/1.1 %u %s\r\nContent-Type: application/problem+json\r\n"
                          "Content-Length: %zu\r\nRetry-After: 1\r\nConnection: close\r\n"
                          "Access-Control-Allow-Origin: *\r\n\r\n%s",
                          rj_status_http(status), MHD_get_reason_phrase_for(rj_status_http(status)),
                          size, problem);
    if (!http->settings->tls_cert)
        send(socket, reply, (size_t)length, MSG_NOSIGNAL);
}

static rj_status find_room(rj_http *http, const rj_connection *connection)
{
    const rj_settings *settings = http->settings;
    int64_t most_for_address = settings->address_connections;
    if (settings->rate_limit && most_for_address && !connection->from_proxy &&
        connection->client->connections >= most_for_address && !make_room(http, connection->client))
        return RJ_RATE_LIMITED;
    int64_t open = 0;
    for (int phase = 0; phase < RJ_DROPPED; phase++)
        open += http->phase_counts[phase];
    return open < http->max_connections || make_room(http, NULL) ? RJ_OK : RJ_OVERLOADED;
}

/* NULL if it is refused. */
static rj_connection *open_connection(rj_http *http, struct MHD_Connection *handle)
{
    int socket = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    rj_ip peer = rj_ip_of_socket(
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr);
    rj_connection *connection = calloc(1, sizeof *connection);
    rj_status status = RJ_OVERLOADED;
    if (connection && (connection->client = rj_client_hold(http, rj_ip_address(&peer)))) {
        connection->from_proxy = rj_proxies_hold(&http->proxies, &peer);
        status = find_room(http, connection);
    }
    if (status != RJ_OK) {
        send_refusal(http, socket, status, "too many connections");
        shutdown(socket, SHUT_RDWR);
        rj_client_release(connection ? connection->client : NULL);
        free(connection);
        return NULL;
    }
    connection->http = http;
    connection->handle = handle;
    connection->socket = socket;
    connection->peer = connection->ip = peer;
    connection->client->connections++;
    rj_ip_format(&peer, connection->ip_text);
    LIST_INSERT_HEAD(&http->sockets[(size_t)socket % RJ_COUNT(http->sockets)], connection,
                     socket_link);
    if (http->settings->tls_cert)
        rj_certificate_give(connection);
    join(connection, RJ_WAITING);
    return connection;
}

/* Closing a socket with unread bytes resets it, and the sender of a refused body or URL would lose
 * the reply. So the socket outlives libmicrohttpd's use of it, until the client closes it too. */
static void linger(rj_connection *connection)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = connection};
    rj_exchange_clear(&connection->exchange);
    rj_line_free(&connection->line);
    LIST_REMOVE(connection, socket_link);
    connection->handle = NULL;
    connection->socket =
        connection->phase == RJ_DROPPED ? -1 : fcntl(connection->socket, F_DUPFD_CLOEXEC, 0);
    bool watched = connection->socket >= 0 && epoll_ctl(connection->http->poller, EPOLL_CTL_ADD,
                                                        connection->socket, &event) == 0;
    rj_connection_enter(connection, watched ? RJ_WAITING : RJ_DROPPED);
}

void rj_connection_discard_input(rj_connection *connection)
{
    char unwanted[RJ_MAX_HEAD];
    ssize_t size = recv(connection->socket, unwanted, sizeof unwanted, 0);
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
        rj_connection_enter(connection, RJ_DROPPED);
}

void rj_connection_notify(void *server, struct MHD_Connection *handle, void **context,
                          enum MHD_ConnectionNotificationCode code)
{
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *context = open_connection(server, handle);
    else if (*context)
        linger(*context);
}

static bool is_overdue(const rj_http *http, const rj_connection *connection)
{
    const rj_settings *settings = http->settings;
    int64_t seconds = settings->request_timeout;
    if (connection->phase == RJ_WAITING)
        seconds = connection->handle ? settings->idle_timeout : RJ_MAX_LINGER_SECONDS;
    bool under_way = connection->phase != RJ_WAITING || connection->exchange.connection;
    if (http->draining && (!under_way || http->now >= http->drain_deadline))
        return true;
    return http->now - connection->since >= seconds * RJ_SECOND;
}

/* When a client's last bytes and its close come together, libmicrohttpd reads the bytes and waits
 * for an event that is already past. Shutting the socket's reading side raises a new one. */
static void notice_close(const rj_connection *connection)
{
    char byte;
    if (connection->exchange.connection && !connection->exchange.started &&
        recv(connection->socket, &byte, 1, MSG_PEEK) == 0)
        shutdown(connection->socket, SHUT_RD);
}

void rj_connections_expire(rj_http *http)
{
    for (int phase = RJ_WAITING; phase <= RJ_TRANSFERRING; phase++)
        for (rj_connection *next, *at = TAILQ_FIRST(&http->phases[phase]); at; at = next) {
            next = TAILQ_NEXT(at, link);
            if (is_overdue(http, at))
                rj_connection_drop(at);
            else
                notice_close(at);
        }
}

int64_t rj_connections_tidy(rj_http *http)
{
    for (rj_connection *next, *at = TAILQ_FIRST(&http->phases[RJ_DROPPED]); at; at = next) {
        next = TAILQ_NEXT(at, link);
        if (at->handle)
            continue;
        leave(at);
        if (at->socket >= 0) {
            epoll_ctl(http->poller, EPOLL_CTL_DEL, at->socket, NULL);
            close(at->socket);
        }
        rj_client_release(at->client);
        rj_certificate_release(at->certificate);
        rj_buffer_free(&at->uri);
        rj_buffer_free(&at->path);
        free(at);
    }
    int64_t left = 0;
    for (int phase = 0; phase < RJ_PHASE_COUNT; phase++)
        left += http->phase_counts[phase];
    return left;
}
