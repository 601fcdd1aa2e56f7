/* Requests, replies and routes. Nothing here knows a game.
 *
 * The thread that serves sockets never waits. A route's `handler` runs on a thread of a bounded
 * pool while its connection is suspended, so it can be written straight down and may wait for the
 * disk. One that would wait for a worker defers its reply instead. Reads and writes have separate
 * pools, so neither can starve the other, and each pool is fair between addresses. */
#ifndef RJ_HTTP_H
#define RJ_HTTP_H

#include "common/base/buffer.h"
#include "server/base/address.h"
#include "server/base/roles.h"
#include "server/base/settings.h"
#include "server/formats/form.h"

#include <jansson.h>

typedef struct rj_app rj_app;

typedef struct rj_request {
    const char *method;    /* GET for HEAD too */
    const char *path;      /* decoded, without a slash at the end */
    const char *raw_uri;   /* exactly as it was sent, with its query */
    const char *params[2]; /* what the route's {words} and * stood for */
    const char *body;      /* after any Content-Encoding, followed by a NUL */
    size_t body_size;
    int body_file; /* with RJ_ROUTE_SPOOL, the body instead; it is closed with the request */
    rj_address address;
    int64_t received_at; /* when the last byte arrived */
    int64_t number;      /* for a write: rj_number_next, taken at that moment */
    rj_actor actor;      /* on an admin route */
} rj_request;

/* NULL where absent. */
const char *rj_request_header(const rj_request *request, const char *name);
const char *rj_request_query(const rj_request *request, const char *name);
const char *rj_request_bearer(const rj_request *request);
/* Leaves `value` as it was where the parameter is absent. */
rj_status rj_request_query_int(const rj_request *request, const char *name, int64_t min,
                               int64_t max, int64_t *value, rj_error *error);
/* The body as an object, whatever form it came in, with its fields spelt as the route's are. The
 * caller releases it. */
rj_status rj_request_document(const rj_request *request, json_t **document, rj_error *error);
bool rj_request_is_multipart(const rj_request *request);
rj_status rj_request_read_multipart(const rj_request *request, rj_form *form, rj_error *error);
/* Appends --public-url, or else the scheme and host that the request was sent to. */
void rj_request_origin(const rj_request *request, rj_buffer *out);

/* A finished reply that many requests can share at no cost. It counts its references. */
typedef struct rj_page rj_page;
/* Copies the body, and gives it an ETag. NULL when out of memory. */
rj_page *rj_page_make(const char *type, const void *body, size_t size);
rj_page *rj_page_hold(rj_page *page);
void rj_page_release(rj_page *page);

/* A handler that fails fills `error`, and the reply is a problem with its status as the code.
 * A 200 to a GET gets an ETag, and becomes a 304 where that matches. */
typedef struct rj_reply {
    unsigned status;  /* 200 unless changed */
    const char *type; /* application/json unless changed */
    rj_buffer body;
    rj_page *page; /* instead of the above; the reply takes over one reference */
    bool has_file; /* instead of either: see rj_reply_file */
    int file;
    rj_error error;
    rj_buffer members; /* more members for the problem, written with keys as in an object */
    rj_buffer headers; /* see rj_reply_header */
} rj_reply;

void rj_reply_header(rj_reply *reply, const char *name, const char *value);
/* Sends a regular file, or the part of it that Range asks for. The reply closes the descriptor.
 * Unless the handler adds an ETag, one is made from the file's identity and time. */
void rj_reply_file(rj_reply *reply, int file);
/* Offers the reply as a download. Any text makes a safe file name. */
void rj_reply_file_name(rj_reply *reply, const char *name);

typedef rj_status (*rj_handler)(rj_app *app, const rj_request *request, rj_reply *reply);

/* Lets a handler return, and free its thread, before the reply is ready. It calls rj_request_defer
 * before it hands the work on, and what it then returns is ignored. Any thread later fills the
 * reply and calls rj_request_complete, once. The request and the reply are valid until that call,
 * even if the client has left. rj_http_stop waits for it, so it must come within a bounded time. */
void rj_request_defer(const rj_request *request);
void rj_request_complete(const rj_request *request, rj_status status);

enum {
    RJ_ROUTE_ADMIN = 1,      /* needs an owner's key; no CORS; no limit on the address */
    RJ_ROUTE_UNLIMITED = 2,  /* no rate limit on the address: health, and seals */
    RJ_ROUTE_SLOW = 4,       /* a GET that waits for workers or writes: it uses the write pool */
    RJ_ROUTE_INSTANT = 8,    /* the handler never waits, so it runs on the socket's thread */
    RJ_ROUTE_RAW_QUERY = 16, /* its handler reads the query for itself, from `raw_uri` */
    RJ_ROUTE_READS = 32,     /* counts as a read whatever its method: see rj_request_charge_write */
    RJ_ROUTE_SPOOL = 64,     /* for an admin route: the body goes to a file in the data folder */
};

/* The flags of an admin route that this role may use too. */
#define RJ_ROUTE_FOR(role) (RJ_ROUTE_ADMIN | 256 << (role))

typedef struct {
    const char *method;
    const char *pattern; /* {word} is one segment, and a * at the end is all the rest */
    rj_handler handler;
    unsigned flags;
    /* Optional. Tried first, on the socket's thread: true if it could answer from memory. */
    bool (*quick)(rj_app *app, const rj_request *request, rj_reply *reply);
} rj_route;

typedef struct rj_http rj_http;

/* Says whose key a token is. It is called on the socket's thread. */
typedef bool rj_key_finder(rj_app *app, const char *token, rj_actor *actor);

/* `routes` ends with a NULL method; the first that matches wins. */
rj_status rj_http_start(const rj_settings *settings, const rj_route *routes, rj_app *app,
                        rj_key_finder *find_key, rj_http **http, rj_error *error);
/* "http://127.0.0.1:8080", with the port that was picked. */
const char *rj_http_url(const rj_http *http);
/* Reads --tls-cert and --tls-key for the connections that come from now on. After a failure the
 * certificate stays as it was. Any thread may call it. */
rj_status rj_http_read_certificate(rj_http *http, rj_error *error);
/* Stops accepting, lets the requests under way finish and be sent, and frees it. */
void rj_http_stop(rj_http *http);

/* Counts a write against a player's limit, or a ticket's: RJ_RATE_LIMITED, with Retry-After set,
 * when `subject` (any number that names one) has had `per_minute` already. */
rj_status rj_request_charge(const rj_request *request, int64_t subject, int64_t per_minute,
                            rj_reply *reply);
/* Counts a write against the address's limit, for a GET that writes or a batch of writes. */
rj_status rj_request_charge_write(const rj_request *request, rj_reply *reply);

/* Appends the figures of the server that took this request, for Prometheus. */
void rj_request_write_metrics(const rj_request *request, rj_buffer *out);

#endif
