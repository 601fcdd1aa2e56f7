/* A page of a list, as JSON or, for ?format=csv, as a table that is safe in a spreadsheet. */
#ifndef RJ_LISTING_H
#define RJ_LISTING_H

#include "server/http/http.h"

typedef struct {
    rj_reply *reply;
    bool csv;
} rj_listing;

/* `columns` is the table's first line; NULL for a list that has no table. */
rj_status rj_listing_begin(rj_listing *listing, const rj_request *request, const char *name,
                           const char *columns, rj_reply *reply);
/* `next` is the cursor of the next page, or NULL. */
void rj_listing_end(const rj_listing *listing, const char *next);

/* Text is always quoted, and never read as a formula. */
void rj_csv_text(rj_buffer *out, const char *text);
/* An empty cell unless `known`. */
void rj_csv_int(rj_buffer *out, bool known, int64_t number);
void rj_csv_end_row(rj_buffer *out);

#endif
