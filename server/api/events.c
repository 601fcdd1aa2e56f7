/* The audit log, as the API shows it. */
#include "common/base/text.h"
#include "server/api/listing.h"
#include "server/api/run_json.h"
#include "server/base/clock.h"
#include "server/base/json_writer.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    char text[2 * RJ_MAX_NAME_BYTES];
} subject;

/* What an event is about beside a board, a player and a run, as "game shmup 2"; or "". */
static subject subject_of(const rj_event *event)
{
    /* The member of the details that names it, and what kind of thing that is. */
    static const struct {
        const char *member, *kind;
    } subjects[] = {{"game", "game"},
                    {"game_id", "Game Jolt game"},
                    {"name", "key"},
                    {"provider", "provider"},
                    {"webhook", "webhook"}};
    subject found = {""};
    if (event->player || strcmp(event->action, "board_saved") == 0)
        return found;
    json_t *details = json_loads(event->details, 0, NULL);
    const char *version = json_string_value(json_object_get(details, "version"));
    for (size_t i = 0; i < RJ_COUNT(subjects); i++) {
        const char *name = json_string_value(json_object_get(details, subjects[i].member));
        if (name)
            snprintf(found.text, sizeof found.text, "%s %s%s%s", subjects[i].kind, name,
                     version ? " " : "", version ? version : "");
    }
    json_decref(details);
    return found;
}

static void write_text_or_null(rj_buffer *out, const char *key, const char *text)
{
    rj_json_text(out, key, text[0] ? text : NULL);
}

void rj_api_write_event(const rj_app *app, rj_buffer *out, const rj_event *event)
{
    rj_json_object(out, NULL);
    rj_api_write_id(app, out, "id", RJ_ID_EVENT, event->number);
    rj_json_time(out, "at", event->at);
    rj_json_text(out, "actor", event->actor);
    rj_json_text(out, "action", event->action);
    write_text_or_null(out, "board", event->board);
    rj_api_write_id(app, out, "player", RJ_ID_PLAYER, event->player);
    write_text_or_null(out, "name", event->name);
    rj_api_write_id(app, out, "run", RJ_ID_RUN, event->run);
    write_text_or_null(out, "subject", subject_of(event).text);
    write_text_or_null(out, "reason", event->reason);
    rj_json_raw(out, "details", event->details);
    rj_json_end_object(out);
}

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
    rj_csv_text(out, event->name);
    rj_csv_text(out, subject_of(event).text);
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

/* `text` is NULL where the parameter is absent or empty. */
static rj_status read_text_filter(const rj_request *request, const char *name, const char **text,
                                  rj_error *error)
{
    const char *given = rj_request_query(request, name);
    *text = given && given[0] ? given : NULL;
    if (*text && !rj_text_is_valid(given, strlen(given)))
        return rj_fail(error, RJ_INVALID_REQUEST, "%s: is not UTF-8", name);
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
        status = read_text_filter(request, "actor", &filter->actor, error);
    if (status == RJ_OK)
        status = read_text_filter(request, "action", &filter->action, error);
    if (status == RJ_OK)
        status = read_text_filter(request, "board", &filter->board, error);
    if (status == RJ_OK)
        status = rj_listing_begin(&page.listing, request, "events",
                                  "id,at,actor,action,board,player,run,reason,details,name,subject",
                                  reply);
    return status == RJ_OK ? rj_store_read(app->store, write_events, &page, error) : status;
}
