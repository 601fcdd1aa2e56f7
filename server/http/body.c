/* The bodies of requests and replies. Those that are not small share --body-memory, counted by the
 * bytes that have really come, so a claim of a large body costs nothing. When that memory is used
 * up, a body that has been dawdling gives way to a newer one. */
#include "server/http/internal.h"

#include "server/base/clock.h"

#include <string.h>
#include <strings.h>

#define ZLIB_CONST
#include <zlib.h>

#define DAWDLING (2 * RJ_SECOND)
#define INFLATE_STEP (16 * 1024)

/* Enough for one body of the largest size, with its inflated form. */
static size_t memory_for_all(const rj_settings *settings)
{
    int64_t least = 2 * settings->max_body + INFLATE_STEP;
    return (size_t)(settings->body_memory > least ? settings->body_memory : least);
}

static size_t memory_for_address(const rj_settings *settings)
{
    int64_t share = settings->body_memory / 4;
    return (size_t)(share > settings->max_body ? share : settings->max_body);
}

static bool take_memory(rj_http *http, size_t size)
{
    if (atomic_fetch_add(&http->body_bytes, size) + size <= memory_for_all(http->settings))
        return true;
    http->body_bytes -= size;
    return false;
}

static rj_status fail_no_memory(rj_error *error)
{
    return rj_fail(error, RJ_OVERLOADED, "too many large bodies are under way");
}

static rj_status fail_too_large(const rj_settings *settings, const char *when, rj_error *error)
{
    return rj_fail(error, RJ_TOO_LARGE, "the body%s is over the limit of %zu bytes", when,
                   (size_t)settings->max_body);
}

void rj_body_release(rj_exchange *exchange)
{
    if (exchange->charged || exchange->inflated) {
        exchange->connection->http->body_bytes -= exchange->charged + exchange->inflated;
        exchange->client->body_bytes -= exchange->charged;
        exchange->charged = exchange->inflated = 0;
    }
    rj_buffer_free(&exchange->body);
}

/* The rest of a request that loses is read and thrown away, and it is told to try again. A reply
 * that loses can only be cut off. */
static bool evict_older_body(const rj_connection *newer)
{
    rj_http *http = newer->http;
    for (rj_connection *older = TAILQ_FIRST(&http->phases[RJ_TRANSFERRING]);
         older && older != newer && http->now - older->since >= DAWDLING;
         older = TAILQ_NEXT(older, link))
        if (older->exchange.charged > 0) {
            rj_body_release(&older->exchange);
            if (older->exchange.response)
                rj_connection_drop(older);
            else
                older->exchange.status = fail_no_memory(&older->exchange.reply.error);
            return true;
        }
    return false;
}

static rj_status charge(rj_exchange *exchange, size_t total)
{
    rj_http *http = exchange->connection->http;
    rj_error *error = &exchange->reply.error;
    size_t more = total - exchange->charged;
    if (total <= RJ_MAX_SMALL_BODY)
        return RJ_OK;
    if (http->settings->rate_limit &&
        exchange->client->body_bytes + more > memory_for_address(http->settings))
        return rj_fail(error, RJ_RATE_LIMITED, "this address has too many large bodies under way");
    while (!take_memory(http, more))
        if (!evict_older_body(exchange->connection))
            return fail_no_memory(error);
    exchange->charged += more;
    exchange->client->body_bytes += more;
    return RJ_OK;
}

rj_status rj_body_receive(rj_exchange *exchange, const char *data, size_t size)
{
    const rj_settings *settings = exchange->connection->http->settings;
    if (exchange->body.size + size > (size_t)settings->max_body)
        return fail_too_large(settings, "", &exchange->reply.error);
    rj_status status = charge(exchange, exchange->body.size + size);
    if (status != RJ_OK)
        return status;
    rj_buffer_add(&exchange->body, data, size);
    return rj_buffer_status(&exchange->body, &exchange->reply.error);
}

/* A reply larger than an address's share counts as that share, so that it can be sent at all. */
rj_status rj_body_keep_reply(rj_exchange *exchange)
{
    size_t size = exchange->response_size;
    size_t share = memory_for_address(exchange->connection->http->settings);
    if (!exchange->client || exchange->reply.page || (exchange->flags & RJ_ROUTE_ADMIN))
        return RJ_OK;
    return charge(exchange, size < share ? size : share);
}

static bool is_gzip(const uint8_t *data, size_t size)
{
    return size >= 2 && data[0] == 0x1f && data[1] == 0x8b;
}

static bool is_zlib(const uint8_t *data, size_t size)
{
    return size >= 2 && (data[0] & 0x8f) == 0x08 && (data[0] << 8 | data[1]) % 31 == 0;
}

static rj_status inflate_all(rj_exchange *exchange, z_stream *stream, rj_buffer *out)
{
    rj_http *http = exchange->connection->http;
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
        if (out->size > (size_t)http->settings->max_body)
            return fail_too_large(http->settings, ", once inflated,", error);
        if (out->size > RJ_MAX_SMALL_BODY) {
            if (!take_memory(http, out->size - exchange->inflated))
                return fail_no_memory(error);
            exchange->inflated = out->size;
        }
        if (result == Z_STREAM_END && is_gzip(stream->next_in, stream->avail_in))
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
    const uint8_t *data = (const uint8_t *)exchange->body.data;
    size_t size = exchange->body.size;
    const char *label = exchange->encoding ? exchange->encoding : "";
    bool deflate = strcasecmp(label, "deflate") == 0;
    bool gzip = strcasecmp(label, "gzip") == 0 || strcasecmp(label, "x-gzip") == 0;
    /* Some clients name the character set here. */
    bool plain = !*label || strcasecmp(label, "identity") == 0 || strcasecmp(label, "utf-8") == 0;

    rj_status status = RJ_OK;
    if (size == 0)
        return RJ_OK;
    if (is_gzip(data, size) || ((gzip || deflate) && is_zlib(data, size)))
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
