/* The bodies of requests and replies. Those that are not small share --body-memory with long URLs,
 * counted by the bytes that have really come, so a claim of a large body costs nothing. When that
 * memory is used up, one that has been slow to arrive gives way to a newer one. */
#include "server/http/internal.h"

#include "common/replay/codec.h"
#include "server/base/clock.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#define ZLIB_CONST
#include <zlib.h>

#define SLOW_BODY (2 * RJ_SECOND)
#define INFLATE_STEP (16 * 1024)

int64_t rj_body_limit(const rj_exchange *exchange)
{
    return exchange->flags & RJ_ROUTE_SPOOL ? RJ_MAX_GAME_ZIP
                                            : exchange->connection->http->settings->max_body;
}

static rj_status fail_too_large(rj_exchange *exchange, const char *when)
{
    return rj_fail(&exchange->reply.error, RJ_TOO_LARGE,
                   "the body%s is over the limit of %" PRId64 " bytes", when,
                   rj_body_limit(exchange));
}

void rj_body_release(rj_exchange *exchange)
{
    rj_budget_release(&exchange->memory);
    rj_buffer_free(&exchange->body);
}

/* The rest of a request that loses is read and thrown away, and it is told to try again. A reply
 * that loses can only be cut off. */
static bool evict_older_body(const rj_connection *newer)
{
    rj_http *http = newer->http;
    for (rj_connection *older = TAILQ_FIRST(&http->phases[RJ_TRANSFERRING]);
         older && older != newer && http->now - older->since >= SLOW_BODY;
         older = TAILQ_NEXT(older, link))
        if (older->exchange.memory.size > 0) {
            rj_body_release(&older->exchange);
            if (older->exchange.response)
                rj_connection_drop(older);
            else
                older->exchange.status = rj_fail(&older->exchange.reply.error, RJ_OVERLOADED,
                                                 "too many large bodies are under way");
            return true;
        }
    return false;
}

static bool evict_slow_line(const rj_connection *newer)
{
    rj_http *http = newer->http;
    for (int phase = RJ_WAITING; phase <= RJ_TRANSFERRING; phase++)
        for (rj_connection *at = TAILQ_FIRST(&http->phases[phase]); at; at = TAILQ_NEXT(at, link))
            if (at != newer && at->line.memory.size > 0 &&
                http->now - at->line.since >= SLOW_BODY) {
                rj_budget_release(&at->line.memory);
                rj_connection_drop(at);
                http->dropped_total++;
                return true;
            }
    return false;
}

static bool evict(const rj_connection *newer)
{
    return evict_older_body(newer) || evict_slow_line(newer);
}

/* Whose request a proxy brings is not known before the headers, so it is held to no share. */
rj_status rj_body_keep_line(rj_connection *connection, size_t size)
{
    rj_allowance *memory = &connection->line.memory;
    rj_address address = connection->from_proxy ? 0 : connection->client->address;
    rj_error unused;
    memory->is_body = true;
    rj_status status = rj_budget_set(memory, address, size, &unused);
    while (status == RJ_OVERLOADED && evict(connection))
        status = rj_budget_set(memory, address, size, &unused);
    return status;
}

static rj_status set_allowance(rj_exchange *exchange, size_t size)
{
    return rj_budget_set(&exchange->memory, exchange->request.address, size,
                         &exchange->reply.error);
}

static rj_status find_memory(rj_exchange *exchange, size_t size)
{
    rj_status status = set_allowance(exchange, size);
    while (status == RJ_OVERLOADED && evict(exchange->connection))
        status = set_allowance(exchange, size);
    return status;
}

rj_status rj_body_receive(rj_exchange *exchange, const char *data, size_t size)
{
    rj_status status = RJ_OK;
    if (exchange->received > (size_t)rj_body_limit(exchange))
        status = fail_too_large(exchange, "");
    else if (!(exchange->flags & RJ_ROUTE_SPOOL))
        status = find_memory(exchange, exchange->received);
    if (status != RJ_OK)
        return status;
    rj_buffer_add(&exchange->body, data, size);
    return rj_buffer_status(&exchange->body, &exchange->reply.error);
}

/* A shared page and a file take no memory for this request. */
rj_status rj_body_keep_reply(rj_exchange *exchange)
{
    if (!exchange->client || (exchange->flags & RJ_ROUTE_ADMIN))
        return RJ_OK;
    return find_memory(exchange, exchange->reply.body.size);
}

static rj_status inflate_all(rj_exchange *exchange, z_stream *stream, rj_buffer *out)
{
    rj_error *error = &exchange->reply.error;
    for (int result = Z_OK; result != Z_STREAM_END;) {
        if (!(stream->next_out = (uint8_t *)rj_buffer_reserve(out, INFLATE_STEP)))
            return rj_fail_memory(error);
        stream->avail_out = INFLATE_STEP;
        result = inflate(stream, Z_NO_FLUSH);
        rj_buffer_commit(out, INFLATE_STEP - stream->avail_out);
        if (result == Z_MEM_ERROR)
            return rj_fail_memory(error);
        if (result != Z_OK && result != Z_STREAM_END)
            return rj_fail(error, RJ_INVALID_REQUEST, "the compressed body is %s at byte %zu",
                           result == Z_BUF_ERROR ? "cut short" : "damaged",
                           exchange->body.size - stream->avail_in);
        if (out->size > (size_t)rj_body_limit(exchange))
            return fail_too_large(exchange, ", once inflated,");
        rj_status status = set_allowance(exchange, MAX(exchange->body.size, out->size));
        if (status != RJ_OK)
            return status;
        if (result == Z_STREAM_END && rj_deflate_wrapping((const char *)stream->next_in,
                                                          stream->avail_in) == RJ_WRAPPING_GZIP)
            result = inflateReset(stream);
    }
    /* GameMaker ends a body with a NUL. */
    if (stream->avail_in > (stream->avail_in && *stream->next_in == 0 ? 1u : 0u))
        return rj_fail(error, RJ_INVALID_REQUEST, "%u bytes follow the compressed body",
                       stream->avail_in);
    return RJ_OK;
}

static rj_status inflate_body(rj_exchange *exchange, int window_bits)
{
    z_stream stream = {.next_in = (const uint8_t *)exchange->body.data,
                       .avail_in = (unsigned)exchange->body.size};
    if (inflateInit2(&stream, window_bits) != Z_OK)
        return rj_fail_memory(&exchange->reply.error);
    rj_buffer plain = {0};
    rj_status status = inflate_all(exchange, &stream, &plain);
    inflateEnd(&stream);
    rj_buffer_free(&exchange->body);
    exchange->body = plain;
    return status;
}

/* The bytes decide where they can: proxies inflate a body and leave its label, and people compress
 * one and forget the label. Only raw deflate has no mark of its own. */
rj_status rj_body_finish(rj_exchange *exchange)
{
    rj_wrapping wrapping = rj_deflate_wrapping(exchange->body.data, exchange->body.size);
    const char *label = exchange->encoding ? exchange->encoding : "";
    bool deflate = strcasecmp(label, "deflate") == 0;
    bool gzip = strcasecmp(label, "gzip") == 0 || strcasecmp(label, "x-gzip") == 0;
    /* Some clients name the character set here. */
    bool plain = !*label || strcasecmp(label, "identity") == 0 || strcasecmp(label, "utf-8") == 0;

    rj_status status = RJ_OK;
    if (exchange->body.size == 0)
        return RJ_OK;
    if (wrapping == RJ_WRAPPING_GZIP || ((gzip || deflate) && wrapping == RJ_WRAPPING_ZLIB))
        status = inflate_body(exchange, 32 + MAX_WBITS);
    else if (deflate)
        status = inflate_body(exchange, -MAX_WBITS);
    else if (!gzip && !plain)
        status = rj_fail(&exchange->reply.error, RJ_INVALID_REQUEST,
                         "Content-Encoding can be gzip or deflate, not \"%.40s\"", label);
    exchange->request.body = rj_buffer_text(&exchange->body);
    exchange->request.body_size = exchange->body.size;
    return status;
}
