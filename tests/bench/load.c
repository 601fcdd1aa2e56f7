/* load PORT CONNECTIONS STATUS FILE
 *
 * Sends each line of FILE once to 127.0.0.1 and prints how many seconds that took. A line is a path
 * to GET, or a path, a space and a body to POST. Any reply but STATUS ends it with an error, so a
 * refused or a resent upload can never count as work done. wrk can promise neither. */
#include "server/base/clock.h"
#include "server/base/files.h"

#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_CONNECTIONS = 256,
    READ_SIZE = 1 << 16,
    PATIENCE_MS = 60000,
};

static struct pollfd sockets[MOST_CONNECTIONS];
static rj_buffer replies[MOST_CONNECTIONS], request;

static int connect_to(uint16_t port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int socket_fd = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    if (socket_fd < 0 || connect(socket_fd, (struct sockaddr *)&address, sizeof address) != 0 ||
        setsockopt(socket_fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0)
        err(EXIT_FAILURE, "port %u", port);
    return socket_fd;
}

/* Takes the next line off `lines` and sends it. False if none is left. */
static bool send_next(int socket_fd, const char **lines)
{
    const char *line = *lines, *end = strchr(line, '\n');
    if (!end)
        return false;
    *lines = end + 1;

    int path = (int)strcspn(line, " \n");
    const char *body = line + path + (line[path] == ' ');
    rj_buffer_clear(&request);
    rj_buffer_printf(&request, "%s %.*s HTTP/1.1\r\nHost: localhost\r\n",
                     body < end ? "POST" : "GET", path, line);
    if (body < end)
        rj_buffer_printf(&request, "Content-Type: application/json\r\nContent-Length: %td\r\n",
                         end - body);
    rj_buffer_add_text(&request, "\r\n");
    rj_buffer_add(&request, body, (size_t)(end - body));
    if (request.failed || write(socket_fd, request.data, request.size) != (ssize_t)request.size)
        err(EXIT_FAILURE, "sending");
    return true;
}

/* Reads what has come. True once that completes a reply. */
static bool receive(int socket_fd, rj_buffer *reply, const char *status)
{
    char *room = rj_buffer_reserve(reply, READ_SIZE);
    ssize_t size = room ? read(socket_fd, room, READ_SIZE) : -1;
    if (size <= 0)
        errx(EXIT_FAILURE, "a connection was lost");
    rj_buffer_commit(reply, (size_t)size);

    const char *gap = strstr(reply->data, "\r\n\r\n");
    if (!gap)
        return false;
    const char *length = strcasestr(reply->data, "\r\nContent-Length:");
    if (length &&
        (size_t)(gap + 4 - reply->data) + strtoul(strchr(length, ':') + 1, NULL, 10) > reply->size)
        return false;
    if (!length || strncmp(reply->data + strlen("HTTP/1.1 "), status, 3) != 0)
        errx(EXIT_FAILURE, "wanted %s with a length, but got:\n%.2000s", status, reply->data);
    rj_buffer_clear(reply);
    return true;
}

int main(int argc, char **argv)
{
    static rj_buffer file;
    rj_error error;
    nfds_t count = argc == 5 ? strtoul(argv[2], NULL, 10) : 0;
    if (count < 1 || count > MOST_CONNECTIONS)
        errx(EXIT_FAILURE, "usage: load PORT CONNECTIONS STATUS FILE");
    if (rj_file_read(argv[4], INT32_MAX, &file, &error) != RJ_OK)
        errx(EXIT_FAILURE, "%s", error.detail);
    for (nfds_t i = 0; i < count; i++)
        sockets[i] = (struct pollfd){connect_to((uint16_t)strtoul(argv[1], NULL, 10)), POLLIN, 0};

    const char *lines = rj_buffer_text(&file);
    int64_t began = rj_clock_microticks();
    nfds_t busy = 0;
    for (nfds_t i = 0; i < count; i++)
        busy += send_next(sockets[i].fd, &lines);
    while (busy > 0) {
        if (poll(sockets, count, PATIENCE_MS) <= 0)
            errx(EXIT_FAILURE, "no reply came for a minute");
        for (nfds_t i = 0; i < count; i++) {
            if (sockets[i].revents && receive(sockets[i].fd, &replies[i], argv[3]))
                busy -= !send_next(sockets[i].fd, &lines);
        }
    }
    printf("%.6f\n", (double)(rj_clock_microticks() - began) / 1e6);
    return EXIT_SUCCESS;
}
