/* Long URLs, in which Game Jolt's clients send a replay.
 *
 * libmicrohttpd keeps a request's line and headers in room that has one size for all connections,
 * and clears that room after each request. With room for a 1 MiB URL, every request would cost
 * several times as much. Nor can a connection get its room by its first request, as a proxy sends
 * both kinds over one.
 *
 * So the library is never shown a long line. One that does not come in a single read is held here
 * until it ends. The library then gets its start and its HTTP version, and rj_line_restore_uri adds
 * what lay between them to the URI that the library reports.
 *
 * The library has no hook for its reads. This file therefore defines the two functions that it
 * reads with, and the dynamic linker prefers them to the system's. For any other caller they do
 * just what the system's do. */
#include "server/http/internal.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/param.h>

#define SHOWN_START ((size_t)4 * RJ_MAX_PATH) /* the method, and a path that is all escapes */
#define MAX_LINE (RJ_MAX_URL + 64)            /* with the method and the version */

/* Set on the loop's thread alone. */
static _Thread_local rj_http *served;

static ssize_t (*system_record_recv)(gnutls_session_t session, void *data, size_t size);

static ssize_t read_peer(const rj_connection *connection, char *data, size_t size)
{
    return connection->session ? system_record_recv(connection->session, data, size)
                               : recvfrom(connection->socket, data, size, 0, NULL, NULL);
}

/* Ends the request here, as one of HTTP/1.0, so that the connection closes after the refusal. */
static void refuse(rj_line *line)
{
    rj_buffer_add(&line->unread, line->held.data, MIN(line->held.size, SHOWN_START));
    rj_buffer_add_text(&line->unread, " HTTP/1.0\r\n\r\n");
    rj_buffer_free(&line->held);
    rj_budget_release(&line->memory);
}

/* The line has `length` bytes. What is held after them is the start of the headers. */
static void finish(rj_line *line, size_t length)
{
    const char *text = line->held.data, *version = memrchr(text, ' ', length);
    size_t uri_end = version ? (size_t)(version - text) : 0;
    rj_buffer_add(&line->unread, text, MIN(uri_end, SHOWN_START));
    rj_buffer_add(&line->unread, text + uri_end, line->held.size - uri_end);
    if (uri_end > SHOWN_START)
        line->held.size = uri_end;
    else
        rj_buffer_free(&line->held);
}

/* False when out of memory, or for a line that begins with a NUL. The library would skip that, and
 * take what is hidden of it for a part of the next request. */
static bool hold(rj_connection *connection, const char *data, size_t size)
{
    rj_line *line = &connection->line;
    const char *end = memchr(data, '\n', size);
    size_t length = line->held.size + (end ? (size_t)(end - data) : size);
    if (line->held.size == 0)
        line->since = connection->http->now;
    rj_buffer_add(&line->held, data, size);
    if (line->held.failed || line->held.data[0] == '\0')
        return false;
    line->refusal = length > MAX_LINE ? RJ_TOO_LARGE : rj_body_keep_line(connection, length);
    if (line->refusal != RJ_OK)
        refuse(line);
    else if (end)
        finish(line, length);
    return !line->unread.failed;
}

/* The library takes a short count to mean that the socket has no more, so the rest is filled. */
static ssize_t give_unread(rj_connection *connection, char *data, size_t size)
{
    rj_line *line = &connection->line;
    size_t given = MIN(size, line->unread.size - line->given);
    memcpy(data, line->unread.data + line->given, given);
    line->given += given;
    if (line->given == line->unread.size) {
        rj_buffer_free(&line->unread);
        line->given = 0;
    }
    ssize_t more = given < size ? read_peer(connection, data + given, size - given) : 0;
    return (ssize_t)given + MAX(more, 0);
}

/* The library waits for a request's line whenever the connection has no exchange. It may have room
 * for only a few bytes, so the rest of a line that is held is read in larger pieces. */
static ssize_t read_for_library(rj_connection *connection, char *data, size_t size)
{
    const rj_line *line = &connection->line;
    char piece[RJ_MAX_HEAD / 2];
    while (line->unread.size == 0) {
        bool holding = line->held.size > 0;
        char *into = holding ? piece : data;
        ssize_t got = read_peer(connection, into, holding ? sizeof piece : size);
        if (got <= 0 ||
            (!holding && (connection->exchange.connection || memchr(data, '\n', (size_t)got))))
            return got;
        if (!hold(connection, into, (size_t)got))
            return 0;
    }
    return give_unread(connection, data, size);
}

/* GnuTLS reads its records with this too, and those pass as they are. */
ssize_t recv(int fd, void *buf, size_t n, int flags)
{
    rj_connection *connection = served && flags == 0 ? rj_connection_find(served, fd) : NULL;
    if (connection && !connection->session)
        return read_for_library(connection, buf, n);
    return recvfrom(fd, buf, n, flags, NULL, NULL);
}

static void find_system_record_recv(void)
{
    *(void **)&system_record_recv = dlsym(RTLD_NEXT, "gnutls_record_recv");
}

ssize_t gnutls_record_recv(gnutls_session_t session, void *data, size_t data_size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_system_record_recv);
    rj_connection *connection =
        served ? rj_connection_find(served, gnutls_transport_get_int(session)) : NULL;
    if (connection)
        return read_for_library(connection, data, data_size);
    return system_record_recv(session, data, data_size);
}

void rj_lines_serve(rj_http *http)
{
    served = http;
}

rj_status rj_line_restore_uri(rj_line *line, rj_buffer *uri, rj_error *error)
{
    if (line->refusal == RJ_TOO_LARGE)
        return rj_fail(error, RJ_TOO_LARGE, "the URL is over %d bytes", RJ_MAX_URL);
    if (line->refusal != RJ_OK)
        return rj_fail(error, line->refusal, "too many long URLs and large bodies are under way");
    if (line->held.size <= SHOWN_START)
        return RJ_OK;
    bool path_is_whole = strchr(rj_buffer_text(uri), '?') != NULL;
    rj_buffer_add(uri, line->held.data + SHOWN_START, line->held.size - SHOWN_START);
    rj_buffer_free(&line->held);
    if (!path_is_whole)
        return rj_fail(error, RJ_INVALID_REQUEST, "the path is over %d bytes", RJ_MAX_PATH);
    return RJ_OK;
}

void rj_line_free(rj_line *line)
{
    rj_buffer_free(&line->held);
    rj_buffer_free(&line->unread);
    rj_budget_release(&line->memory);
}
