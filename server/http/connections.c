/* Who may connect, for how long, and who makes room.
 *
 * libmicrohttpd gives each connection one block for its request's line and headers, and clears the
 * whole block after every request. A block that holds a 1 MiB URL would make every request slow and
 * every connection dear. So a new connection waits here until its first line can be seen, and only
 * one whose line is long goes to a second, roomy daemon, for that one request. The routes that take
 * such URLs close their connection, so that a client's next URL is a first line again.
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

#define ACCEPTS_A_TURN 32
#define LONG_LINE (RJ_MAX_HEAD / 4)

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
    if (phase == RJ_DROPPED) {
        connection->client->connections--;
        connection->http->roomy_count -= connection->roomy;
    }
}

void rj_connection_drop(rj_connection *connection)
{
    if (connection->socket >= 0)
        shutdown(connection->socket, SHUT_RDWR);
    rj_connection_enter(connection, RJ_DROPPED);
}

/* The connection that has waited longest: any, or one of `client`'s, or a roomy one. Those that
 * are moving a body or a reply go only when they are the greater crowd, or the only one. */
static bool make_room(rj_http *http, const rj_client *client, bool roomy)
{
    bool anybody = !client && !roomy;
    bool transfers_first =
        anybody && http->phase_counts[RJ_TRANSFERRING] > http->phase_counts[RJ_WAITING];
    for (int phase = transfers_first; phase <= RJ_TRANSFERRING; phase++)
        for (rj_connection *victim = TAILQ_FIRST(&http->phases[phase]); victim;
             victim = TAILQ_NEXT(victim, link))
            if (anybody || victim->client == client || (roomy && victim->roomy)) {
                rj_connection_drop(victim);
                http->dropped_total++;
                return true;
            }
    return false;
}

static bool watch(rj_connection *connection, uint32_t events)
{
    struct epoll_event event = {.events = events, .data.ptr = connection};
    return epoll_ctl(connection->http->poller, EPOLL_CTL_ADD, connection->socket, &event) == 0;
}

/* Closing a socket with unread bytes resets it, and its sender would lose the reply. */
static void linger(rj_connection *connection)
{
    shutdown(connection->socket, SHUT_WR);
    connection->lingers = true;
    rj_connection_enter(connection, watch(connection, EPOLLIN) ? RJ_WAITING : RJ_DROPPED);
}

static void say_no(const rj_http *http, int socket, rj_status status, const char *detail)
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

static void hand_over(rj_connection *connection, bool roomy)
{
    rj_http *http = connection->http;
    epoll_ctl(http->poller, EPOLL_CTL_DEL, connection->socket, NULL);
    if (roomy && http->roomy_count >= RJ_MAX_LONG_URLS && !make_room(http, NULL, true)) {
        say_no(http, connection->socket, RJ_OVERLOADED, "too many long URLs at once");
        linger(connection);
        return;
    }
    connection->roomy = roomy;
    http->roomy_count += roomy;
    rj_connection_enter(connection, RJ_HANDED);
    socklen_t size = connection->peer.ss_family == AF_INET6 ? sizeof(struct sockaddr_in6)
                                                            : sizeof(struct sockaddr_in);
    if (MHD_add_connection(roomy ? http->roomy_daemon : http->daemon, connection->socket,
                           (struct sockaddr *)&connection->peer, size) != MHD_YES) {
        connection->socket = -1; /* it has closed it */
        rj_connection_enter(connection, RJ_DROPPED);
    }
}

void rj_connection_ready(rj_connection *connection)
{
    if (connection->phase == RJ_DROPPED)
        return;
    char start[LONG_LINE];
    ssize_t size = connection->lingers ? recv(connection->socket, start, sizeof start, 0)
                                       : recv(connection->socket, start, sizeof start, MSG_PEEK);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (size <= 0)
        rj_connection_enter(connection, RJ_DROPPED);
    else if (connection->lingers)
        return;
    else if (connection->http->settings->tls_cert || memchr(start, '\n', (size_t)size))
        hand_over(connection, false);
    else if (size == sizeof start)
        hand_over(connection, true);
}

static rj_status find_room(rj_http *http, rj_connection *connection)
{
    const rj_settings *settings = http->settings;
    if (settings->rate_limit && settings->address_connections && !connection->from_proxy &&
        connection->client->connections >= settings->address_connections &&
        !make_room(http, connection->client, false))
        return RJ_RATE_LIMITED;
    int64_t open = 0;
    for (int phase = 0; phase < RJ_DROPPED; phase++)
        open += http->phase_counts[phase];
    return open < http->max_connections || make_room(http, NULL, false) ? RJ_OK : RJ_OVERLOADED;
}

static void welcome(rj_http *http, int socket, const struct sockaddr_storage *peer)
{
    rj_ip ip = rj_ip_of_socket(peer);
    rj_connection *connection = calloc(1, sizeof *connection);
    rj_status status = RJ_OVERLOADED;
    if (connection && (connection->client = rj_client_hold(http, rj_ip_address(&ip)))) {
        connection->from_proxy = rj_proxies_hold(&http->proxies, &ip);
        status = find_room(http, connection);
    }
    if (status != RJ_OK) {
        say_no(http, socket, status, "too many connections");
        close(socket);
        rj_client_release(connection ? connection->client : NULL);
        free(connection);
        return;
    }
    connection->http = http;
    connection->socket = socket;
    connection->peer = *peer;
    connection->ip = ip;
    connection->client->connections++;
    rj_ip_format(&ip, connection->ip_text);
    join(connection, RJ_WAITING);
    if (!watch(connection, EPOLLIN | EPOLLET))
        rj_connection_drop(connection);
}

bool rj_connections_accept(rj_http *http)
{
    for (int i = 0; i < ACCEPTS_A_TURN; i++) {
        struct sockaddr_storage peer = {0};
        socklen_t size = sizeof peer;
        int socket =
            accept4(http->listener, (struct sockaddr *)&peer, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (socket >= 0)
            welcome(http, socket, &peer);
        else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM)
            return make_room(http, NULL, false);
        else if (errno == EAGAIN)
            break;
    }
    return true;
}

void rj_connection_notify(void *server, struct MHD_Connection *handle, void **context,
                          enum MHD_ConnectionNotificationCode code)
{
    rj_http *http = server;
    rj_connection *connection = *context;
    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        int socket = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        connection = TAILQ_FIRST(&http->phases[RJ_HANDED]);
        while (connection && connection->socket != socket)
            connection = TAILQ_NEXT(connection, link);
        if ((*context = connection)) {
            connection->handle = handle;
            rj_connection_enter(connection, RJ_WAITING);
        }
    } else if (connection) {
        /* Any long URL may be one that libmicrohttpd has refused before its end. */
        bool unread = (connection->lingers || connection->roomy) && connection->phase != RJ_DROPPED;
        rj_exchange_clear(&connection->exchange);
        connection->handle = NULL;
        connection->socket = unread ? fcntl(connection->socket, F_DUPFD_CLOEXEC, 0) : -1;
        if (connection->socket < 0) {
            rj_connection_enter(connection, RJ_DROPPED);
            return;
        }
        http->roomy_count -= connection->roomy;
        connection->roomy = false;
        linger(connection);
    }
}

static bool is_overdue(const rj_http *http, const rj_connection *connection)
{
    const rj_settings *settings = http->settings;
    int64_t seconds = settings->request_timeout;
    if (connection->phase == RJ_WAITING)
        seconds = connection->lingers ? RJ_MAX_LINGER_SECONDS : settings->idle_timeout;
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
    /* The daemons have run since these were handed over, so they failed and were closed. */
    for (rj_connection *lost; (lost = TAILQ_FIRST(&http->phases[RJ_HANDED]));) {
        lost->socket = -1;
        rj_connection_enter(lost, RJ_DROPPED);
    }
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
        rj_buffer_free(&at->uri);
        rj_buffer_free(&at->path);
        free(at);
    }
    int64_t left = 0;
    for (int phase = 0; phase < RJ_PHASE_COUNT; phase++)
        left += http->phase_counts[phase];
    return left;
}
