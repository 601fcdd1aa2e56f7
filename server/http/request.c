#include "server/http/internal.h"

#include "server/base/metrics.h"
#include "server/formats/document.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const rj_exchange *exchange_of(const rj_request *request)
{
    return (const rj_exchange *)request;
}

static const rj_http *server_of(const rj_request *request)
{
    return exchange_of(request)->connection->http;
}

const char *rj_request_header(const rj_request *request, const char *name)
{
    return MHD_lookup_connection_value(exchange_of(request)->connection->handle, MHD_HEADER_KIND,
                                       name);
}

/* A form or a template leaves `cursor=` where it has nothing to say. */
const char *rj_request_query(const rj_request *request, const char *name)
{
    const rj_form *query = exchange_of(request)->query;
    for (size_t i = 0; query && i < query->count; i++)
        if (strcasecmp(query->fields[i].key, name) == 0 && query->fields[i].value_size > 0)
            return query->fields[i].value;
    return NULL;
}

const char *rj_request_bearer(const rj_request *request)
{
    const char *token = exchange_of(request)->token;
    return *token ? token : NULL;
}

rj_status rj_request_query_int(const rj_request *request, const char *name, int64_t min,
                               int64_t max, int64_t *value, rj_error *error)
{
    const char *text = rj_request_query(request, name);
    if (!text)
        return RJ_OK;
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    if (end > text && *end == '.') /* engines that have only floats write 25.0 */
        end += 1 + strspn(end + 1, "0");
    if (end == text || *end || errno || number < min || number > max)
        return rj_fail(error, RJ_INVALID_REQUEST,
                       "%s: \"%.40s\" is not a whole number from %" PRId64 " to %" PRId64, name,
                       text, min, max);
    *value = number;
    return RJ_OK;
}

rj_status rj_request_document(const rj_request *request, json_t **document, rj_error *error)
{
    unsigned depth = (unsigned)server_of(request)->settings->max_depth;
    rj_status status;
    *document = NULL;
    if (rj_request_is_multipart(request)) {
        rj_form form = {0};
        status = rj_request_read_multipart(request, &form, error);
        if (status == RJ_OK)
            status = rj_document_read_form(&form, depth, document, error);
        rj_form_free(&form);
    } else {
        status = rj_document_read_body(request->body, request->body_size, depth, document, error);
    }
    if (status == RJ_OK)
        status = rj_body_fields_correct(exchange_of(request), *document, error);
    if (status != RJ_OK) {
        json_decref(*document);
        *document = NULL;
    }
    return status;
}

static bool is_host(const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                 "0123456789.-_:[]");
    return length > 0 && length < 300 && !text[length];
}

void rj_request_origin(const rj_request *request, rj_buffer *out)
{
    const rj_http *http = server_of(request);
    const char *url = http->settings->public_url, *host = rj_request_header(request, "Host");
    if (url) {
        size_t length = strlen(url);
        while (length > 0 && url[length - 1] == '/')
            length--;
        rj_buffer_add(out, url, length);
    } else if (host && is_host(host)) {
        const char *scheme = exchange_of(request)->connection->from_proxy
                                 ? rj_request_header(request, "X-Forwarded-Proto")
                                 : NULL;
        bool secure = scheme ? strcasecmp(scheme, "https") == 0 : http->settings->tls_cert != NULL;
        rj_buffer_printf(out, "%s://%s", secure ? "https" : "http", host);
    } else {
        rj_buffer_add_text(out, http->url);
    }
}

rj_status rj_request_charge(const rj_request *request, int64_t subject, int64_t per_minute,
                            rj_reply *reply)
{
    return rj_exchange_charge(exchange_of(request), RJ_RATE_SUBJECT, (uint64_t)subject, per_minute,
                              reply);
}

rj_status rj_request_charge_write(const rj_request *request, rj_reply *reply)
{
    return rj_exchange_charge(exchange_of(request), RJ_RATE_WRITES, request->address,
                              server_of(request)->settings->rate_limit, reply);
}

void rj_request_write_metrics(const rj_request *request, rj_buffer *out)
{
    const rj_http *http = server_of(request);
    int64_t open = 0;
    for (int phase = 0; phase < RJ_DROPPED; phase++)
        open += http->phase_counts[phase];
    rj_metrics_write_value(out, "runjudge_http_connections", "Open connections.", open);
    rj_metrics_write_value(out, "runjudge_http_requests_working",
                           "Requests whose reply is being made.", http->phase_counts[RJ_WORKING]);
    rj_metrics_write_value(out, "runjudge_http_connections_dropped_total",
                           "Slow or idle connections that were closed to make room.",
                           http->dropped_total);
    rj_metrics_write_value(out, "runjudge_http_body_bytes",
                           "Memory held by large bodies and inputs.", (int64_t)rj_budget_used());
}
