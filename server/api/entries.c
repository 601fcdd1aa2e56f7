/* GET /v1/boards/{board}/entries, the route that is read most. A first page is kept as a finished
 * reply, and any page of a period that is in memory is made on the socket's own thread. */
#include "server/boards/entries.h"

#include "server/api/api.h"
#include "server/base/json_writer.h"
#include "server/boards/cursor.h"

#include <pthread.h>
#include <string.h>

typedef struct {
    rj_app *app;
    const rj_request *request;
    bool may_wait;
    int64_t me; /* the token's player, once known */
    rj_board board;
    rj_selection selection;
    int64_t players[RJ_MAX_PAGE];
} question;

/* A stamp is never used twice in a process, so an old page is never found, only replaced. */
static struct {
    pthread_mutex_t lock;
    struct top_page {
        uint64_t stamp;
        size_t limit;
        rj_page *page;
    } slots[RJ_MAX_TOP_PAGES];
} top_pages = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const char *parameter(const question *asked, const char *name)
{
    const char *value = rj_request_query(asked->request, name);
    return value && value[0] ? value : NULL;
}

/* Gives 0 for an id that is nobody's. */
static rj_status read_player(question *asked, const char *id, int64_t *player, rj_error *error)
{
    if (strcmp(id, "me") != 0) {
        *player = rj_id_read(asked->app->secret, RJ_ID_PLAYER, id);
        return RJ_OK;
    }
    rj_viewer viewer = {.player = asked->me};
    rj_status status = RJ_OK;
    if (asked->me == 0 && asked->may_wait)
        status = rj_api_read_viewer(asked->app, asked->request, &viewer, error);
    if (status == RJ_OK && viewer.player == 0)
        status = rj_fail(error, RJ_UNAUTHORIZED, "`me` needs a player's token");
    *player = asked->me = viewer.player;
    return status;
}

/* A friend who has no entry, or no longer exists, is no error. */
static rj_status read_players(question *asked, rj_error *error)
{
    const char *list = rj_request_query(asked->request, "players");
    rj_selection *selection = &asked->selection;
    rj_status status = RJ_OK;
    selection->players = list ? asked->players : NULL;
    while (status == RJ_OK && list && *(list += strspn(list, ", "))) {
        char id[RJ_ID_LENGTH + 2] = "";
        size_t length = strcspn(list, ", ");
        if (selection->player_count == RJ_MAX_PAGE)
            return rj_fail(error, RJ_INVALID_REQUEST, "players: the most is %d ids", RJ_MAX_PAGE);
        memcpy(id, list, length < sizeof id - 1 ? length : sizeof id - 1);
        status = read_player(asked, id, &asked->players[selection->player_count++], error);
        list += length;
    }
    return status;
}

static rj_status read_period(question *asked, rj_error *error)
{
    const char *name = parameter(asked, "period");
    int64_t present = rj_period_at(&asked->board, asked->request->received_at);
    asked->selection.period = present;
    if (name && (!rj_period_find(&asked->board, name, &asked->selection.period) ||
                 asked->selection.period > present))
        return rj_fail(error, RJ_NOT_FOUND, "period: board \"%s\" has had no period \"%.60s\"",
                       asked->board.id, name);
    return RJ_OK;
}

/* A cursor goes before `around`, so that a client can add it to the URL that gave it. */
static rj_status read_window(question *asked, rj_error *error)
{
    const char *text = parameter(asked, "cursor"), *around = parameter(asked, "around");
    rj_selection *selection = &asked->selection;
    rj_cursor cursor;
    if (text) {
        if (!rj_cursor_read(asked->app->secret, asked->board.number, text, &cursor))
            return rj_fail(error, RJ_INVALID_REQUEST, "cursor: it is not one that this board gave");
        if (parameter(asked, "period") && cursor.period != selection->period)
            return rj_fail(error, RJ_INVALID_REQUEST, "cursor: it is for another period");
        selection->period = cursor.period;
        selection->window = cursor.backwards ? RJ_UP_TO_GAP : RJ_FROM_GAP;
        selection->gap = cursor.gap;
    } else if (around) {
        selection->window = RJ_AROUND;
        rj_status status = read_player(asked, around, &selection->around, error);
        if (status == RJ_OK && selection->around == 0)
            return rj_fail(error, RJ_NOT_FOUND, "around: there is no such player");
        return status;
    }
    return RJ_OK;
}

/* Not by an initialiser, which would zero 13 KB for each request. */
static rj_status read_question(question *asked, rj_app *app, const rj_request *request,
                               bool may_wait, rj_error *error)
{
    int64_t limit = RJ_DEFAULT_PAGE;
    asked->app = app;
    asked->request = request;
    asked->may_wait = may_wait;
    asked->me = 0;
    rj_status status = rj_request_query_int(request, "limit", 1, RJ_MAX_PAGE, &limit, error);
    asked->selection = (rj_selection){.limit = (size_t)limit};
    if (status == RJ_OK)
        status = read_period(asked, error);
    if (status == RJ_OK)
        status = read_window(asked, error);
    if (status == RJ_OK)
        status = read_players(asked, error);
    return status;
}

/* NULL for a page that is not kept. */
static struct top_page *slot_of(const question *asked)
{
    const rj_selection *selection = &asked->selection;
    if (selection->window != RJ_FROM_TOP || selection->players ||
        selection->limit > RJ_MAX_TOP_PAGE_ENTRIES)
        return NULL;
    uint64_t key = (uint64_t)asked->board.number + (uint64_t)selection->period + selection->limit;
    return &top_pages.slots[(key * 0x9e3779b97f4a7c15U >> 32) % RJ_MAX_TOP_PAGES];
}

static rj_page *find_page(const question *asked)
{
    const struct top_page *slot = slot_of(asked);
    if (!slot)
        return NULL;
    uint64_t stamp = rj_entries_stamp(asked->app->boards, &asked->board, asked->selection.period);
    pthread_mutex_lock(&top_pages.lock);
    bool found = slot->stamp == stamp && slot->limit == asked->selection.limit;
    rj_page *page = found ? rj_page_hold(slot->page) : NULL;
    pthread_mutex_unlock(&top_pages.lock);
    return page;
}

static void keep_page(const question *asked, uint64_t stamp, const rj_buffer *body)
{
    struct top_page *slot = slot_of(asked);
    if (!slot || body->failed)
        return;
    rj_page *page = rj_page_make("application/json", body->data, body->size);
    if (!page)
        return;
    pthread_mutex_lock(&top_pages.lock);
    rj_page *old = slot->page;
    *slot = (struct top_page){stamp, asked->selection.limit, page};
    pthread_mutex_unlock(&top_pages.lock);
    if (old)
        rj_page_release(old);
}

static void write_cursor(const question *asked, const rj_slice *slice, bool backwards,
                         rj_buffer *out)
{
    const char *key = backwards ? "prev" : "next";
    rj_cursor cursor = {asked->selection.period, asked->selection.gap, backwards};
    if ((backwards ? slice->above : slice->below) == 0) {
        rj_json_raw(out, key, "null");
        return;
    }
    if (slice->count > 0) {
        const rj_best *edge = &slice->places[backwards ? 0 : slice->count - 1].best;
        cursor.gap = (rj_gap){edge->value, edge->tiebreak, backwards ? edge->run : edge->run + 1};
    }
    rj_json_text(out, key, rj_cursor_write(asked->app->secret, asked->board.number, &cursor).text);
}

static void write_page(const question *asked, const rj_entries *entries, rj_buffer *out)
{
    rj_json_object(out, NULL);
    rj_json_text(out, "board", asked->board.id);
    rj_json_text(out, "period", rj_period_name(&asked->board, asked->selection.period).text);
    rj_json_int(out, "total", (int64_t)entries->total);
    write_cursor(asked, &entries->slice, false, out);
    write_cursor(asked, &entries->slice, true, out);
    rj_json_raw(out, "entries", entries->json.data);
    rj_json_end_object(out);
    keep_page(asked, entries->stamp, out);
}

bool rj_api_list_entries_quick(rj_app *app, const rj_request *request, rj_reply *reply)
{
    question asked;
    rj_error ignored;
    if (!rj_boards_peek(app->boards, request->params[0], &asked.board) ||
        read_question(&asked, app, request, false, &ignored) != RJ_OK)
        return false;
    reply->page = find_page(&asked);
    if (reply->page)
        return true;

    rj_entries entries = {0};
    bool answered = rj_entries_peek(app->boards, &asked.board, &asked.selection, &entries);
    if (answered)
        write_page(&asked, &entries, &reply->body);
    rj_entries_free(&entries);
    return answered;
}

rj_status rj_api_list_entries(rj_app *app, const rj_request *request, rj_reply *reply)
{
    question asked;
    rj_entries entries = {0};
    rj_error *error = &reply->error;

    rj_status status = rj_boards_find(app->boards, request->params[0], &asked.board, error);
    if (status == RJ_OK)
        status = read_question(&asked, app, request, true, error);
    if (status == RJ_OK)
        status = rj_entries_list(app->boards, &asked.board, &asked.selection, &entries, error);
    if (status == RJ_OK)
        write_page(&asked, &entries, &reply->body);
    rj_entries_free(&entries);
    return status;
}
