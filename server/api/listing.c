#include "server/api/listing.h"

#include "server/base/json_writer.h"

#include <stdio.h>
#include <string.h>

rj_status rj_listing_begin(rj_listing *listing, const rj_request *request, const char *name,
                           const char *columns, rj_reply *reply)
{
    const char *format = columns ? rj_request_query(request, "format") : NULL;
    *listing = (rj_listing){reply, format && strcasecmp(format, "csv") == 0};
    if (listing->csv) {
        char file[32];
        snprintf(file, sizeof file, "%s.csv", name);
        rj_reply_file_name(reply, file);
        reply->type = "text/csv; charset=utf-8";
        /* Without the byte order mark, Excel reads names in the machine's own code page. */
        rj_buffer_printf(&reply->body, "\xEF\xBB\xBF%s\r\n", columns);
    } else if (format && strcasecmp(format, "json") != 0) {
        return rj_fail(&reply->error, RJ_INVALID_REQUEST, "format: it must be json or csv");
    } else {
        rj_json_object(&reply->body, NULL);
        rj_json_array(&reply->body, name);
    }
    return RJ_OK;
}

void rj_listing_end(const rj_listing *listing, const char *next)
{
    rj_buffer *out = &listing->reply->body;
    if (!listing->csv) {
        rj_json_end_array(out);
        rj_json_text(out, "next", next);
        rj_json_end_object(out);
    } else if (next) {
        rj_reply_header(listing->reply, "X-Next-Cursor", next);
    }
}

/* A spreadsheet that splits at semicolons or tabs ignores these quotes, and begins a cell after
 * each, and after a line break. So a formula's sign is disarmed there too, spaces or not. */
void rj_csv_text(rj_buffer *out, const char *text)
{
    bool cell_start = true;
    rj_buffer_add_byte(out, '"');
    for (const char *at = text; *at; at++) {
        if (cell_start && strchr("=+-@", *at))
            rj_buffer_add_byte(out, '\'');
        if (*at == '"')
            rj_buffer_add_byte(out, '"');
        rj_buffer_add_byte(out, *at);
        cell_start = strchr(";\t\r\n", *at) || (cell_start && (*at == ' ' || *at == '"'));
    }
    rj_buffer_add_text(out, "\",");
}

void rj_csv_int(rj_buffer *out, bool known, int64_t number)
{
    if (known)
        rj_buffer_add_int(out, number);
    rj_buffer_add_byte(out, ',');
}

void rj_csv_end_row(rj_buffer *out)
{
    if (!out->failed)
        out->size--; /* the last cell's comma */
    rj_buffer_add_text(out, "\r\n");
}
