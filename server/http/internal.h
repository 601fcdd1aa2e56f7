/* What the files of this folder share.
 *
 * One thread, the loop, owns every socket and everything below. It drives libmicrohttpd,
 * so limits need no locks. The one exception is an exchange whose connection
 * is RJ_WORKING: that belongs to its handler, until it comes back through `finished`.
 *
 *   server.c       starts, loops and stops
 *   connections.c  who may connect, for how long, and who makes room
 *   certificate.c  the certificate for HTTPS, and its renewal
 *   request_line.c holds a long URL, for which libmicrohttpd has no room
 *   admission.c    from a request's headers to a route, or to a refusal
 *   body.c         receives a body within the memory that all share, and inflates it
 *   multipart.c, body_fields.c   read a body's parts, and correct the names of its fields
 *   spool.c        writes a very large body to a file
 *   exchange.c     libmicrohttpd's callbacks: the order in which those happen
 *   request.c, reply.c   what handlers call */
#ifndef RJ_HTTP_INTERNAL_H
#define RJ_HTTP_INTERNAL_H

#include "server/base/budget.h"
#include "server/base/rates.h"
#include "server/base/threads.h"
#include "server/http/addresses.h"
#include "server/http/http.h"

#include <gnutls/gnutls.h>
#include <microhttpd.h>
#include <pthread.h>
#include <stdatomic.h>

/* What one address holds now. It lives while a connection or a request refers to it. */
typedef struct rj_client {
    LIST_ENTRY(rj_client) link;
    rj_address address;
    int64_t references, connections, requests;
} rj_client;

typedef struct {
    int64_t references;
    rj_buffer chain, key; /* as PEM */
    gnutls_certificate_credentials_t credentials;
} rj_certificate;

/* A request's first line, where it did not come in one read. */
typedef struct {
    rj_buffer held;   /* as much as has come */
    rj_buffer unread; /* what libmicrohttpd is to read next, from `given` on */
    size_t given;
    int64_t since;       /* its first byte, in ticks */
    rj_allowance memory; /* until its request is over */
    rj_status refusal;
} rj_line;

/* One request and its reply. */
typedef struct rj_exchange {
    rj_request request; /* first: handlers are given a pointer to it */
    struct rj_connection *connection;
    rj_reply reply;
    rj_status status; /* a refusal, or what the handler gave */
    const rj_route *route;
    unsigned flags;     /* of the route, or of the path's routes where there is none */
    const char *method; /* as it was sent */
    rj_client *client;  /* once it has a body or a thread */
    rj_form *query;     /* NULL if there is none, or if the handler reads it */
    const char *authorization, *encoding, *if_none_match;
    char token[RJ_MAX_BEARER + 2]; /* "" for none; one that is too long is cut to a wrong one */
    int64_t length;                /* Content-Length; -1 for a chunked body */
    bool begun, wants_continue;
    bool unlisted_proxy; /* it says that it was forwarded, by a peer that is not trusted */
    rj_buffer body;
    size_t received;
    rj_allowance memory; /* for the body, and then for the reply */
    int64_t started;     /* in microticks */
    char id[17];
    rj_thread_work work;
    bool deferred;
    atomic_int unfinished; /* of a deferred reply: the handler's return and the completion */
    STAILQ_ENTRY(rj_exchange) finished_link;
    struct MHD_Response *response;
    size_t response_size;
} rj_exchange;

typedef enum {
    RJ_WAITING,      /* for a request's headers, or for the end of a refused body */
    RJ_TRANSFERRING, /* a body or a reply */
    RJ_WORKING,
    RJ_DROPPED, /* shut down, and about to be closed */
    RJ_PHASE_COUNT
} rj_phase;

typedef struct rj_connection {
    rj_http *http;
    TAILQ_ENTRY(rj_connection) link;
    LIST_ENTRY(rj_connection) socket_link; /* while it has a `handle` */
    rj_phase phase;
    int64_t since; /* in ticks */
    int socket;
    struct MHD_Connection *handle; /* NULL once libmicrohttpd has closed it */
    gnutls_session_t session;      /* NULL without TLS */
    rj_certificate *certificate;
    rj_ip peer;
    bool from_proxy;
    rj_client *client;
    rj_ip ip; /* of the latest request's client */
    char ip_text[INET6_ADDRSTRLEN];
    rj_buffer uri, path; /* `path` also holds the route's parameters */
    rj_line line;
    rj_exchange exchange;
} rj_connection;

typedef enum {
    RJ_POOL_READ,
    RJ_POOL_WRITE,
    RJ_POOL_BULK,
    RJ_POOL_ADMIN,
    RJ_POOL_COUNT
} rj_pool_kind;

struct rj_http {
    const rj_settings *settings;
    const rj_route *routes;
    size_t route_count;
    rj_buffer *body_fields; /* for each route: names, each followed by a NUL */
    rj_app *app;
    rj_key_finder *find_key;
    char url[300];
    rj_proxies proxies;
    rj_rates *rates;
    rj_certificate *certificate;
    uint8_t token_hash[32];
    uint64_t next_id, client_key;

    int listener, poller, bell;
    struct MHD_Daemon *daemon;
    struct MHD_Response *out_of_memory;
    pthread_t loop;
    int64_t now; /* in ticks, at the start of this turn of the loop */
    int64_t max_connections;
    bool draining;
    int64_t drain_deadline;
    TAILQ_HEAD(, rj_connection) phases[RJ_PHASE_COUNT]; /* each from the oldest */
    LIST_HEAD(, rj_client) clients[1024];
    LIST_HEAD(, rj_connection) sockets[1024];

    /* Other threads use these too. */
    _Atomic int64_t phase_counts[RJ_PHASE_COUNT], dropped_total;
    atomic_bool stop;
    rj_certificate *_Atomic next_certificate; /* until the loop takes it */
    _Atomic int64_t next_proxy_warning;       /* in ticks */
    rj_threads *pools[RJ_POOL_COUNT];
    pthread_mutex_t finished_lock;
    STAILQ_HEAD(, rj_exchange) finished;
};

/* ---- connections.c ---- */

/* NULL unless libmicrohttpd serves that socket. */
rj_connection *rj_connection_find(const rj_http *http, int socket);
/* Something came on a socket that libmicrohttpd has closed. */
void rj_connection_discard_input(rj_connection *connection);
void rj_connection_enter(rj_connection *connection, rj_phase phase);
/* Whoever has the socket sees it end, and closes it. */
void rj_connection_drop(rj_connection *connection);
void rj_connection_notify(void *http, struct MHD_Connection *handle, void **context,
                          enum MHD_ConnectionNotificationCode code);
/* Drops those whose time is up. */
void rj_connections_expire(rj_http *http);
/* At the end of a turn: frees what was dropped. Gives how many are left. */
int64_t rj_connections_tidy(rj_http *http);
/* NULL when out of memory. */
rj_client *rj_client_hold(rj_http *http, rj_address address);
void rj_client_release(rj_client *client);

/* ---- certificate.c ---- */

/* NULL without TLS. The reference stays the server's. */
rj_certificate *rj_certificate_newest(rj_http *http);
/* Before the handshake: sets the connection's `session` and `certificate`. */
void rj_certificate_give(rj_connection *connection);
void rj_certificate_release(rj_certificate *certificate);

/* ---- request_line.c ---- */

/* From now on, what libmicrohttpd reads on this thread goes through that file. */
void rj_lines_serve(rj_http *http);
/* Appends what libmicrohttpd was not shown of `uri`, or says why the line was refused. */
rj_status rj_line_restore_uri(rj_line *line, rj_buffer *uri, rj_error *error);
void rj_line_free(rj_line *line);

/* ---- admission.c ---- */

/* Fills the request but for its body. A preflight has no route, and its reply is ready. */
rj_status rj_exchange_admit(rj_exchange *exchange, const char *method, const char *path);
rj_status rj_exchange_charge(const rj_exchange *exchange, rj_rate_kind kind, uint64_t subject,
                             int64_t limit, rj_reply *reply);
void rj_exchange_charge_reply(const rj_exchange *exchange);
/* For a refusal by a limit on the address: says so, there and in the log, if that address seems to
 * be a proxy's. */
void rj_exchange_explain_limit(const rj_exchange *exchange, rj_error *error);

/* ---- body.c ---- */

/* The most bytes that this request's body may have. */
int64_t rj_body_limit(const rj_exchange *exchange);
rj_status rj_body_receive(rj_exchange *exchange, const char *data, size_t size);
/* On the handler's thread: undoes any Content-Encoding and gives the request its body. */
rj_status rj_body_finish(rj_exchange *exchange);
/* Counts a request's line, of which `size` bytes have come. */
rj_status rj_body_keep_line(rj_connection *connection, size_t size);
/* Counts the finished reply, which its client may be slow to take. */
rj_status rj_body_keep_reply(rj_exchange *exchange);
void rj_body_release(rj_exchange *exchange);

/* ---- body_fields.c ---- */

rj_status rj_body_fields_load(rj_http *http, rj_error *error);
void rj_body_fields_free(rj_http *http);
/* rj_spelling_correct, with the fields that the exchange's route takes. */
rj_status rj_body_fields_correct(const rj_exchange *exchange, json_t *document, rj_error *error);

/* ---- spool.c ---- */

/* On a pool's thread: moves what `body` holds to the end of the request's file. */
rj_status rj_spool_write(rj_exchange *exchange);

/* ---- exchange.c ---- */

void *rj_exchange_open(void *http, const char *uri, struct MHD_Connection *handle);
enum MHD_Result rj_exchange_step(void *http, struct MHD_Connection *handle, const char *path,
                                 const char *method, const char *version, const char *data,
                                 size_t *size, void **context);
void rj_exchange_completed(void *http, struct MHD_Connection *handle, void **context,
                           enum MHD_RequestTerminationCode why);
void rj_exchange_clear(rj_exchange *exchange);
/* Resumes the connections whose handlers have finished. */
void rj_exchanges_resume(rj_http *http);

/* ---- reply.c ---- */

/* Turns `status` and `reply` into `response`, which is NULL when out of memory. */
void rj_reply_finish(rj_exchange *exchange);
void rj_reply_free(rj_reply *reply);
/* A problem for when there is no request or no memory. `text` has room for 512 bytes. */
size_t rj_reply_bare_problem(char *text, rj_status status, const char *detail);

#endif
