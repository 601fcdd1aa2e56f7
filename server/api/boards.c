/* Boards and their periods. */
#include "server/api/boards.h"

#include "server/base/clock.h"
#include "server/base/json_writer.h"
#include "server/boards/edits.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

static void write_times(const rj_board *board, int64_t period, rj_buffer *out)
{
    if (board->reset == RJ_RESET_NEVER) {
        rj_json_raw(out, "starts_at", "null");
        rj_json_raw(out, "ends_at", "null");
    } else {
        rj_json_time(out, "starts_at", rj_period_start(board, period));
        rj_json_time(out, "ends_at", rj_period_end(board, period));
    }
}

static void write_board(const rj_app *app, const rj_board *board, int64_t period, rj_buffer *out)
{
    rj_json_object(out, NULL);
    rj_json_text(out, "id", board->id);
    rj_board_write(board, out);
    rj_json_object(out, "current");
    rj_json_text(out, "period", rj_period_name(board, period).text);
    if (board->seed_rule == RJ_SEED_FIXED)
        rj_json_int(out, "seed", (int64_t)board->seed);
    else if (board->seed_rule == RJ_SEED_PERIOD)
        rj_json_int(out, "seed", (int64_t)rj_period_seed(app->secret, board, period));
    else
        rj_json_raw(out, "seed", "null");
    write_times(board, period, out);
    if (board->frozen_by)
        rj_json_bool(out, "rescoring", true);
    rj_json_end_object(out);
    rj_json_end_object(out);
}

/* The tag's first part is for If-Match, so that the end of a period fails no edit. The checksum is
 * for caches, to which it does matter. */
void rj_api_reply_board(const rj_app *app, const rj_board *board, int64_t now, rj_reply *reply)
{
    char tag[sizeof(rj_board_tag) + 20];
    write_board(app, board, rj_period_at(board, now), &reply->body);
    snprintf(tag, sizeof tag, "\"%s%lx\"", rj_board_tag_of(board).text,
             crc32_z(0, (const Bytef *)rj_buffer_text(&reply->body), reply->body.size));
    rj_reply_header(reply, "ETag", tag);
}

/* An empty parameter counts as absent. */
static rj_status read_text(const rj_request *request, const char *name, size_t most,
                           const char **text, rj_error *error)
{
    *text = rj_request_query(request, name);
    if (*text && !**text)
        *text = NULL;
    if (*text && strlen(*text) > most)
        return rj_fail(error, RJ_INVALID_REQUEST, "%s: is longer than %zu bytes", name, most);
    return RJ_OK;
}

rj_status rj_api_read_board_paging(const rj_request *request, rj_board_filter *filter,
                                   int64_t *limit, rj_error *error)
{
    *filter = (rj_board_filter){0};
    *limit = RJ_MAX_BOARD_LIST;
    rj_status status = read_text(request, "game", RJ_MAX_ID, &filter->game, error);
    if (status == RJ_OK)
        status = read_text(request, "levels", RJ_MAX_ID, &filter->levels, error);
    if (status == RJ_OK)
        status = read_text(request, "search", RJ_MAX_TITLE, &filter->search, error);
    if (status == RJ_OK)
        status = read_text(request, "cursor", RJ_MAX_ID, &filter->after, error);
    if (status == RJ_OK && filter->after && rj_board_check_id(filter->after, error) != RJ_OK)
        status = rj_fail(error, RJ_INVALID_REQUEST, "cursor: it is not one that this list gave");
    if (status == RJ_OK)
        status = rj_request_query_int(request, "limit", 1, RJ_MAX_BOARD_LIST, limit, error);
    return status;
}

/* A page of the list can be megabytes, so it is made once and shared by every reply. It holds until
 * a board changes, or the time leaves the present period of one. */
typedef struct {
    struct list_query {
        char game[RJ_MAX_ID + 1], levels[RJ_MAX_ID + 1], after[RJ_MAX_ID + 1], limit[24];
        char search[RJ_MAX_TITLE + 1];
    } query;
    rj_page *page;
    uint64_t stamp;
    int64_t from, until;
} board_list;

typedef struct {
    const rj_app *app;
    int64_t now, room;
    board_list *list;
    rj_buffer body;
    char last[RJ_MAX_ID + 1];
} list_writer;

static bool add_to_list(const rj_board *board, void *context)
{
    list_writer *making = context;
    board_list *list = making->list;
    if (making->room-- == 0)
        return false;
    int64_t period = rj_period_at(board, making->now);
    int64_t start = rj_period_start(board, period), end = rj_period_end(board, period);
    list->from = start > list->from ? start : list->from;
    list->until = end < list->until ? end : list->until;
    write_board(making->app, board, period, &making->body);
    memcpy(making->last, board->id, sizeof making->last);
    return true;
}

/* Its page is NULL when out of memory. */
static void make_list(const rj_app *app, const rj_board_filter *filter, int64_t limit, int64_t now,
                      board_list *list)
{
    list_writer making = {.app = app, .now = now, .room = limit, .list = list};
    rj_buffer *body = &making.body;
    rj_json_object(body, NULL);
    rj_json_array(body, "boards");
    rj_boards_list(app->boards, filter, add_to_list, &making);
    rj_json_end_array(body);
    rj_json_text(body, "next", making.room < 0 ? making.last : NULL);
    rj_json_end_object(body);
    if (!body->failed)
        list->page = rj_page_make("application/json", body->data, body->size);
    rj_buffer_free(body);
}

/* NULL when out of memory. */
static rj_page *find_list(const rj_app *app, const rj_board_filter *filter, int64_t limit)
{
    static struct {
        pthread_mutex_t lock; /* one thread makes a page for all */
        board_list list;
    } slots[RJ_MAX_BOARD_LISTS] = {
        [0 ... RJ_MAX_BOARD_LISTS - 1] = {.lock = PTHREAD_MUTEX_INITIALIZER}};
    struct list_query query = {0};
    rj_text_copy(query.game, sizeof query.game, filter->game ? filter->game : "");
    rj_text_copy(query.levels, sizeof query.levels, filter->levels ? filter->levels : "");
    rj_text_copy(query.search, sizeof query.search, filter->search ? filter->search : "");
    rj_text_copy(query.after, sizeof query.after, filter->after ? filter->after : "");
    snprintf(query.limit, sizeof query.limit, "%d", (int)limit);
    size_t slot = crc32_z(0, (const Bytef *)&query, sizeof query) % RJ_COUNT(slots);
    board_list *kept = &slots[slot].list;

    pthread_mutex_lock(&slots[slot].lock);
    /* Not the request's time, or two that wait here could undo each other's list. */
    int64_t now = rj_clock_now();
    uint64_t stamp = rj_boards_stamp(app->boards);
    if (!kept->page || memcmp(&kept->query, &query, sizeof query) != 0 || kept->stamp != stamp ||
        now < kept->from || now >= kept->until) {
        if (kept->page)
            rj_page_release(kept->page);
        *kept = (board_list){.query = query, .stamp = stamp, .until = INT64_MAX};
        make_list(app, filter, limit, now, kept);
    }
    rj_page *page = rj_page_hold(kept->page);
    pthread_mutex_unlock(&slots[slot].lock);
    return page;
}

/* GET /v1/boards */
rj_status rj_api_list_boards(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_board_filter filter;
    int64_t limit;
    rj_status status = rj_api_read_board_paging(request, &filter, &limit, &reply->error);
    if (status == RJ_OK && rj_store_follower_failed(app->store))
        status = rj_boards_catch_up(app->boards, &reply->error);
    if (status == RJ_OK && !(reply->page = find_list(app, &filter, limit)))
        status = rj_fail_memory(&reply->error);
    return status;
}

/* GET /v1/boards/{board} */
rj_status rj_api_get_board(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_board board;
    rj_status status = rj_boards_find(app->boards, request->params[0], &board, &reply->error);
    if (status == RJ_OK)
        rj_api_reply_board(app, &board, request->received_at, reply);
    return status;
}

static void write_periods(const rj_board *board, const int64_t *periods, size_t count, size_t limit,
                          rj_buffer *out)
{
    rj_json_object(out, NULL);
    rj_json_array(out, "periods");
    for (size_t i = 0; i < count && i < limit; i++) {
        rj_json_object(out, NULL);
        rj_json_text(out, "id", rj_period_name(board, periods[i]).text);
        write_times(board, periods[i], out);
        rj_json_end_object(out);
    }
    rj_json_end_array(out);
    rj_json_text(out, "next",
                 count > limit ? rj_period_name(board, periods[limit - 1]).text : NULL);
    rj_json_end_object(out);
}

/* GET /v1/boards/{board}/periods */
rj_status rj_api_list_periods(rj_app *app, const rj_request *request, rj_reply *reply)
{
    rj_board board;
    rj_error *error = &reply->error;
    int64_t limit = RJ_DEFAULT_PAGE, before = INT64_MAX, periods[RJ_MAX_PAGE + 1];
    const char *cursor = rj_request_query(request, "cursor");

    rj_status status = rj_boards_find(app->boards, request->params[0], &board, error);
    if (status == RJ_OK)
        status = rj_request_query_int(request, "limit", 1, RJ_MAX_PAGE, &limit, error);
    if (status == RJ_OK && cursor && cursor[0] && !rj_period_find(&board, cursor, &before))
        status = rj_fail(error, RJ_INVALID_REQUEST, "cursor: it is not one that this list gave");
    size_t count = (size_t)limit + 1;
    if (status == RJ_OK)
        status = rj_boards_periods(app->boards, &board, request->received_at, before, periods,
                                   &count, error);
    if (status == RJ_OK)
        write_periods(&board, periods, count, (size_t)limit, &reply->body);
    return status;
}
