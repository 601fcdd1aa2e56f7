#include "server/http/internal.h"

#include "server/base/json_writer.h"
#include "server/http/ranges.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define PROBLEM_TYPE "urn:runjudge:problem:"

typedef struct {
    char text[2 * sizeof(XXH128_canonical_t) + 3];
} etag;

struct rj_page {
    atomic_size_t references;
    const char *type;
    etag tag;
    size_t size;
    char body[]; /* and then the type */
};

/* The same on every node and after every restart. */
static etag make_etag(const void *body, size_t size)
{
    XXH128_canonical_t hash;
    etag tag = {"\""};
    XXH128_canonicalFromHash(&hash, XXH3_128bits(body, size));
    sodium_bin2hex(tag.text + 1, sizeof tag.text - 1, hash.digest, sizeof hash.digest);
    tag.text[sizeof tag.text - 2] = '"';
    return tag;
}

rj_page *rj_page_make(const char *type, const void *body, size_t size)
{
    size_t type_size = strlen(type) + 1;
    rj_page *page = malloc(sizeof *page + size + type_size);
    if (!page)
        return NULL;
    atomic_init(&page->references, 1);
    if (size > 0)
        memcpy(page->body, body, size);
    page->size = size;
    page->type = memcpy(page->body + size, type, type_size);
    page->tag = make_etag(page->body, size);
    return page;
}

rj_page *rj_page_hold(rj_page *page)
{
    if (page)
        atomic_fetch_add_explicit(&page->references, 1, memory_order_relaxed);
    return page;
}

void rj_page_release(rj_page *page)
{
    if (page && atomic_fetch_sub(&page->references, 1) == 1)
        free(page);
}

/* The headers are kept as a name, a NUL, a value, a NUL and so on. */
void rj_reply_header(rj_reply *reply, const char *name, const char *value)
{
    if (!*value)
        return;
    rj_buffer_add(&reply->headers, name, strlen(name) + 1);
    for (; *value; value++)
        rj_buffer_add_byte(&reply->headers, iscntrl((unsigned char)*value) ? ' ' : *value);
    rj_buffer_add_byte(&reply->headers, '\0');
}

void rj_reply_file_name(rj_reply *reply, const char *name)
{
    char safe[160], header[sizeof safe + 32];
    rj_text_copy(safe, sizeof safe, *name ? name : "download");
    for (char *at = safe; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == safe || !strchr("._-", *at)))
            *at = '_';
    snprintf(header, sizeof header, "attachment; filename=\"%s\"", safe);
    rj_reply_header(reply, "Content-Disposition", header);
}

void rj_reply_file(rj_reply *reply, int file)
{
    assert(file >= 0 && !reply->has_file);
    reply->has_file = true;
    reply->file = file;
}

static void release_page_and_file(rj_reply *reply)
{
    rj_page_release(reply->page);
    reply->page = NULL;
    if (reply->has_file)
        close(reply->file);
    reply->has_file = false;
}

void rj_reply_free(rj_reply *reply)
{
    rj_buffer_free(&reply->body);
    rj_buffer_free(&reply->members);
    rj_buffer_free(&reply->headers);
    release_page_and_file(reply);
}

size_t rj_reply_bare_problem(char *text, rj_status status, const char *detail)
{
    return (size_t)snprintf(text, 512,
                            "{\"type\":\"" PROBLEM_TYPE "%s\",\"title\":\"%s\",\"status\":%u,"
                            "\"code\":\"%s\",\"detail\":\"%s\"}",
                            rj_status_code(status), rj_status_title(status), rj_status_http(status),
                            rj_status_code(status), detail);
}

static void write_problem(rj_reply *reply, rj_status status)
{
    char type[64];
    rj_buffer *out = &reply->body;
    snprintf(type, sizeof type, PROBLEM_TYPE "%s", rj_status_code(status));
    release_page_and_file(reply);
    reply->status = rj_status_http(status);
    reply->type = "application/problem+json";
    rj_buffer_clear(out);
    rj_json_object(out, NULL);
    rj_json_text(out, "type", type);
    rj_json_text(out, "title", rj_status_title(status));
    rj_json_int(out, "status", reply->status);
    rj_json_text(out, "code", rj_status_code(status));
    rj_json_text(out, "detail",
                 *reply->error.detail ? reply->error.detail : rj_status_title(status));
    if (reply->members.size > 0)
        rj_json_raw(out, NULL, reply->members.data);
    rj_json_end_object(out);
}

typedef struct {
    struct MHD_Response *response;
    bool failed;
} headers;

static void add(headers *out, const char *name, const char *value)
{
    out->failed |= MHD_add_response_header(out->response, name, value) != MHD_YES;
}

static void add_unless_set(headers *out, const char *name, const char *value)
{
    if (!MHD_get_response_header(out->response, name))
        add(out, name, value);
}

/* NULL if the handler has added none of that name. */
static const char *find_header(const rj_reply *reply, const char *wanted)
{
    for (size_t at = 0; at < reply->headers.size;) {
        const char *name = reply->headers.data + at, *value = name + strlen(name) + 1;
        if (strcasecmp(name, wanted) == 0)
            return value;
        at += strlen(name) + strlen(value) + 2;
    }
    return NULL;
}

static void add_handlers_headers(headers *out, const rj_exchange *exchange)
{
    const rj_buffer *list = &exchange->reply.headers;
    for (size_t at = 0; at < list->size;) {
        const char *name = list->data + at, *value = name + strlen(name) + 1;
        bool for_success = strcasecmp(name, "Content-Disposition") == 0 ||
                           strcasecmp(name, "Cache-Control") == 0 || strcasecmp(name, "ETag") == 0;
        if (exchange->status == RJ_OK || !for_success)
            add(out, name, value);
        at += strlen(name) + strlen(value) + 2;
    }
}

/* The header may list several tags, and a proxy that compresses puts W/ before them. */
static bool is_known(const rj_exchange *exchange, const char *tag)
{
    const char *known = exchange->if_none_match;
    return known && (strstr(known, tag) || strcmp(known, "*") == 0);
}

static void add_caching(headers *out, rj_exchange *exchange)
{
    rj_reply *reply = &exchange->reply;
    if ((reply->status != 200 && reply->status != 206) ||
        strcmp(exchange->request.method, "GET") != 0) {
        add_unless_set(out, "Cache-Control", "no-store");
        return;
    }
    add_unless_set(out, "Cache-Control",
                   exchange->authorization ? "private, no-cache" : "no-cache");
    etag made;
    const char *tag = find_header(reply, "ETag");
    if (!tag) {
        made = reply->page ? reply->page->tag
                           : make_etag(rj_buffer_text(&reply->body), reply->body.size);
        add(out, "ETag", tag = made.text);
    }
    if (is_known(exchange, tag))
        reply->status = 304;
}

static void add_headers(headers *out, rj_exchange *exchange)
{
    rj_reply *reply = &exchange->reply;
    add_handlers_headers(out, exchange);
    add_caching(out, exchange);
    if (reply->status != 204 && reply->status != 304)
        add(out, "Content-Type", reply->page ? reply->page->type : reply->type);
    if (reply->status == 429 || reply->status == 503)
        add_unless_set(out, "Retry-After", exchange->status == RJ_STORAGE_UNAVAILABLE ? "5" : "1");
    if (reply->status == 401)
        add_unless_set(out, "WWW-Authenticate", "Bearer");
    add(out, "X-Content-Type-Options", "nosniff");
    add(out, "X-Request-Id", exchange->id);
    if (!(exchange->flags & RJ_ROUTE_ADMIN)) {
        add(out, "Access-Control-Allow-Origin", "*");
        add(out, "Access-Control-Expose-Headers",
            "Location, Retry-After, ETag, Content-Disposition, Content-Range, X-Request-Id");
        /* An embed in an isolated page loads nothing without this. JSON is fetched with CORS. */
        if (!reply->page && strcmp(reply->type, "application/json") != 0)
            add(out, "Cross-Origin-Resource-Policy", "cross-origin");
    }
}

/* Chooses the part of the reply's file to send, and adds the headers that describe it. */
static rj_byte_range select_part(rj_exchange *exchange, const struct stat *file)
{
    rj_reply *reply = &exchange->reply;
    uint64_t size = (uint64_t)file->st_size;
    uint64_t identity[] = {file->st_ino, size, (uint64_t)file->st_mtim.tv_sec,
                           (uint64_t)file->st_mtim.tv_nsec};
    etag made = make_etag(identity, sizeof identity);
    const char *own = find_header(reply, "ETag"), *tag = own ? own : made.text;
    const char *only_if = rj_request_header(&exchange->request, "If-Range");
    bool whole =
        reply->status != 200 || is_known(exchange, tag) || (only_if && strcmp(only_if, tag) != 0);

    rj_byte_range part = {0, size};
    if (!whole)
        reply->status =
            rj_range_select(rj_request_header(&exchange->request, "Range"), size, &part);
    char range[80] = "";
    if (reply->status == 206)
        snprintf(range, sizeof range, "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64, part.start,
                 part.start + part.size - 1, size);
    else if (reply->status == 416)
        snprintf(range, sizeof range, "bytes */%" PRIu64, size);
    if (!own)
        rj_reply_header(reply, "ETag", made.text);
    rj_reply_header(reply, "Content-Range", range);
    rj_reply_header(reply, "Accept-Ranges", "bytes");
    return part;
}

static struct MHD_Response *respond_from_file(rj_exchange *exchange, size_t *size)
{
    rj_reply *reply = &exchange->reply;
    struct stat file;
    if (fstat(reply->file, &file) != 0)
        return NULL;
    rj_byte_range part = select_part(exchange, &file);
    struct MHD_Response *response =
        MHD_create_response_from_fd_at_offset64(part.size, reply->file, part.start);
    reply->has_file = !response; /* A response closes its file. */
    *size = part.size;
    return response;
}

/* The body stays where it is: the exchange outlives the sending. */
static struct MHD_Response *respond_from_memory(const rj_reply *reply, size_t *size)
{
    const char *body = reply->page ? reply->page->body : rj_buffer_text(&reply->body);
    *size = reply->page ? reply->page->size : reply->body.size;
    return MHD_create_response_from_buffer(*size, (void *)body, MHD_RESPMEM_PERSISTENT);
}

void rj_reply_finish(rj_exchange *exchange)
{
    rj_reply *reply = &exchange->reply;
    if (exchange->status == RJ_RATE_LIMITED)
        rj_exchange_explain_limit(exchange, &reply->error);
    if (exchange->status != RJ_OK)
        write_problem(reply, exchange->status);
    if (reply->body.failed || reply->members.failed || reply->headers.failed)
        return;

    size_t size = 0;
    headers out = {.response = reply->has_file ? respond_from_file(exchange, &size)
                                               : respond_from_memory(reply, &size)};
    if (!out.response)
        return;
    if (!reply->headers.failed)
        add_headers(&out, exchange);
    if (out.failed || reply->headers.failed) {
        MHD_destroy_response(out.response);
        return;
    }
    exchange->response = out.response;
    exchange->response_size = reply->status == 304 ? 0 : size;
}
