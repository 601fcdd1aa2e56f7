#include "server/api/listing.h"
#include "server/api/run_json.h"
#include "server/base/clock.h"

typedef struct {
    const rj_app *app;
    rj_listing listing;
    rj_event_filter filter;
    int64_t room, last;
    bool more;
} paging;

static void write_id_cell(const paging *page, rj_id_kind kind, int64_t number)
{
    rj_csv_text(&page->listing.reply->body,
                number ? rj_id_write(page->app->secret, kind, number).text : "");
}

static void write_event(const rj_event *event, void *context)
{
    paging *page = context;
    rj_buffer *out = &page->listing.reply->body;
    page->more = page->room-- == 0;
    if (page->more)
        return;
    page->last = event->number;
    if (!page->listing.csv) {
        rj_api_write_event(page->app, out, event);
        return;
    }
    write_id_cell(page, RJ_ID_EVENT, event->number);
    rj_csv_text(out, rj_time_format(event->at).text);
    rj_csv_text(out, event->actor);
    rj_csv_text(out, event->action);
    rj_csv_text(out, event->board);
    write_id_cell(page, RJ_ID_PLAYER, event->player);
    write_id_cell(page, RJ_ID_RUN, event->run);
    rj_csv_text(out, event->reason);
    rj_csv_text(out, event->details);
    rj_csv_end_row(out);
}

static rj_status write_events(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    paging *page = context;
    page->filter.limit = page->room + 1;
    rj_store_each_event(db, &page->filter, write_event, page);
    rj_listing_end(&page->listing,
                   page->more ? rj_id_write(page->app->secret, RJ_ID_EVENT, page->last).text
                              : NULL);
    return RJ_OK;
}

/* GET /v1/admin/audit */
rj_status rj_api_list_events(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_error *error = &reply->error;
    paging page = {.app = app};
    rj_event_filter *filter = &page.filter;

    rj_status status =
        rj_api_read_paging(app, request, RJ_ID_EVENT, &page.room, &filter->before, error);
    if (status == RJ_OK)
        status = rj_api_read_id_filter(app, request, "run", RJ_ID_RUN, &filter->run, error);
    if (status == RJ_OK)
        status =
            rj_api_read_id_filter(app, request, "player", RJ_ID_PLAYER, &filter->player, error);
    if (status == RJ_OK)
        status = rj_listing_begin(&page.listing, request, "events",
                                  "id,at,actor,action,board,player,run,reason,details", reply);
    return status == RJ_OK ? rj_store_read(app->store, write_events, &page, error) : status;
}
