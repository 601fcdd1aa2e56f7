/* scores/fetch, scores/tables and scores/get-rank. They read a board's present period. */
#include "server/api/gamejolt/call.h"
#include "server/base/clock.h"
#include "server/boards/entries.h"
#include "server/formats/replay_json.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    DEFAULT_LIMIT = 10,
    ATTEMPTS = 4
};

typedef struct {
    rj_board board;
    rj_selection selection;
    rj_viewer viewer;
    int64_t only; /* the one player to list */
    bool bounded; /* by `better_than` */
    int64_t bound;
    bool stale; /* the database no longer lists a run that memory does */
} fetch;

/* A user's or a guest's own score, where the call names one. */
static rj_status read_owner(rj_gamejolt_call *call, fetch *asked)
{
    const char *guest = rj_gamejolt_parameter(&call->message, "guest");
    rj_player player = {0};
    rj_status status;
    if (rj_gamejolt_parameter(&call->message, "username")) {
        status = rj_gamejolt_read_user(call, &player);
        asked->viewer.player = player.number;
    } else if (guest) {
        status = rj_player_name_guest(guest, RJ_MAX_NAME_BYTES, &player, &call->error);
        if (status == RJ_OK)
            status = rj_gamejolt_find_player(call->visit->app->store, &player, &call->error);
        if (status == RJ_NOT_FOUND) /* then they have no scores */
            status = RJ_OK;
    } else {
        return RJ_OK;
    }
    asked->only = player.number;
    asked->selection.players = &asked->only;
    asked->selection.player_count = 1;
    return status;
}

static rj_status read_fetch(rj_gamejolt_call *call, fetch *asked)
{
    int64_t limit = DEFAULT_LIMIT, worse_than = 0, now = call->visit->request->received_at;
    rj_selection *selection = &asked->selection;
    rj_status status = rj_gamejolt_read_board(call, &asked->board);
    if (status == RJ_OK)
        status = rj_gamejolt_read_int(call, "limit", 1, RJ_MAX_SAFE_INTEGER, &limit);
    if (status == RJ_OK)
        status = rj_gamejolt_read_int(call, "better_than", INT64_MIN, INT64_MAX, &asked->bound);
    if (status == RJ_OK)
        status = rj_gamejolt_read_int(call, "worse_than", INT64_MIN, INT64_MAX, &worse_than);
    if (status != RJ_OK)
        return status;

    asked->viewer.now = now;
    asked->bounded = rj_gamejolt_parameter(&call->message, "better_than") != NULL;
    selection->period = rj_period_at(&asked->board, now);
    selection->limit = (size_t)(limit < RJ_MAX_GAMEJOLT_SCORES ? limit : RJ_MAX_GAMEJOLT_SCORES);
    if (rj_gamejolt_parameter(&call->message, "worse_than")) {
        rj_ranking ranking = rj_board_ranking(&asked->board);
        selection->window = RJ_FROM_GAP;
        selection->gap = rj_gap_after_value(&ranking, worse_than);
    }
    return read_owner(call, asked);
}

static void cut_at_bound(const fetch *asked, rj_slice *slice)
{
    while (asked->bounded && slice->count > 0) {
        int64_t value = slice->places[slice->count - 1].best.value;
        if (asked->board.metric.ascending ? value < asked->bound : value > asked->bound)
            break;
        slice->count--;
    }
}

/* The replay in the form in which it came. It stays empty where the viewer may not see it. */
static rj_status read_extra_data(rj_gamejolt_call *call, fetch *asked, int64_t run, bool bare,
                                 rj_buffer *data)
{
    rj_gamejolt_visit *visit = call->visit;
    rj_run_view view = {0};
    rj_replay replay = {0};
    if (visit->data_left == 0)
        return RJ_OK;
    rj_status status =
        rj_runs_open_replay(visit->app->runs, &asked->viewer, run, &view, &replay, &call->error);
    asked->stale |= view.run.status != RJ_RUN_ACCEPTED;
    if (status == RJ_OK)
        status = bare ? rj_inputs_encode(&replay.inputs, replay.encoding, data, &call->error)
                      : rj_replay_write(&replay, replay.encoding, data, &call->error);
    if (data->size <= visit->data_left) {
        visit->data_left -= data->size;
    } else {
        visit->data_left = 0;
        rj_buffer_clear(data);
    }
    rj_replay_free(&replay);
    rj_run_free(&view.run);
    return status == RJ_NOT_FOUND ? RJ_OK : status;
}

static void write_age(int64_t age, rj_answer *out)
{
    static const struct {
        const char *name;
        int64_t length;
    } units[] = {{"year", 365 * RJ_DAY}, {"month", 30 * RJ_DAY},     {"week", 7 * RJ_DAY},
                 {"day", RJ_DAY},        {"hour", 3600 * RJ_SECOND}, {"minute", 60 * RJ_SECOND},
                 {"second", RJ_SECOND}};
    size_t unit = 0;
    while (unit + 1 < RJ_COUNT(units) && age < units[unit].length)
        unit++;
    char text[48];
    int64_t count = age > 0 ? age / units[unit].length : 0;
    snprintf(text, sizeof text, "%" PRId64 " %s%s ago", count, units[unit].name,
             count == 1 ? "" : "s");
    rj_answer_text(out, "stored", text);
}

static void write_score(rj_gamejolt_call *call, const rj_best *best, const rj_gamejolt_score *score,
                        const char *extra_data)
{
    const rj_gamejolt_visit *visit = call->visit;
    rj_answer *out = &call->fields;
    rj_answer_item(out, "score");
    if (score->form.label[0])
        rj_answer_text(out, "score", score->form.label);
    else
        rj_answer_int(out, "score", best->value);
    rj_answer_int(out, "sort", best->value);
    rj_answer_text(out, "extra_data", extra_data);
    rj_answer_text(out, "user", score->guest ? "" : score->name);
    if (score->guest)
        rj_answer_text(out, "user_id", "");
    else
        rj_answer_int(out, "user_id", rj_gamejolt_user_id(visit->app->secret, best->player));
    rj_answer_text(out, "guest", score->guest ? score->name : "");
    write_age(visit->request->received_at - score->submitted_at, out);
    rj_answer_number(out, "stored_timestamp", score->submitted_at / RJ_SECOND);
    rj_answer_end_item(out, "score");
}

static rj_status write_scores(rj_gamejolt_call *call, fetch *asked, const rj_slice *slice)
{
    rj_gamejolt_score scores[RJ_MAX_GAMEJOLT_SCORES];
    rj_buffer data = {0};
    rj_status status =
        rj_gamejolt_read_scores(call->visit->app->store, slice, scores, &call->error);
    rj_answer_list(&call->fields, "scores");
    for (size_t i = 0; status == RJ_OK && i < slice->count; i++) {
        const rj_best *best = &slice->places[i].best;
        asked->stale |= !scores[i].listed;
        if (!scores[i].listed)
            continue;
        rj_buffer_clear(&data);
        status = read_extra_data(call, asked, best->run, scores[i].form.bare, &data);
        write_score(call, best, &scores[i], rj_buffer_text(&data));
    }
    rj_answer_end_list(&call->fields, "scores");
    if (status != RJ_OK)
        rj_buffer_clear(&call->fields.text);
    rj_buffer_free(&data);
    return status;
}

static rj_status list_scores(rj_gamejolt_call *call, fetch *asked)
{
    rj_entries entries = {0};
    asked->stale = false;
    rj_status status = rj_entries_select(call->visit->app->boards, &asked->board, &asked->selection,
                                         &entries, &call->error);
    if (status == RJ_OK) {
        cut_at_bound(asked, &entries.slice);
        status = write_scores(call, asked, &entries.slice);
    }
    rj_entries_free(&entries);
    return status;
}

/* A player whose best is being replaced must not go missing, so a stale list is made again. */
rj_status rj_gamejolt_fetch_scores(rj_gamejolt_call *call)
{
    fetch asked = {0};
    size_t data_left = call->visit->data_left;
    rj_status status = read_fetch(call, &asked);
    if (status == RJ_OK)
        status = list_scores(call, &asked);
    for (int attempt = 1; status == RJ_OK && asked.stale && attempt < ATTEMPTS; attempt++) {
        rj_buffer_clear(&call->fields.text);
        call->visit->data_left = data_left;
        status = rj_boards_catch_up(call->visit->app->boards, &call->error);
        if (status == RJ_OK)
            status = list_scores(call, &asked);
    }
    return status;
}

rj_status rj_gamejolt_get_rank(rj_gamejolt_call *call)
{
    rj_board board;
    rj_entries entries = {0};
    int64_t sort = 0;
    if (!rj_gamejolt_parameter(&call->message, "sort"))
        return rj_fail(&call->error, RJ_INVALID_REQUEST, "sort: is required");
    rj_status status = rj_gamejolt_read_int(call, "sort", INT64_MIN, INT64_MAX, &sort);
    if (status == RJ_OK)
        status = rj_gamejolt_read_board(call, &board);
    if (status != RJ_OK)
        return status;

    rj_ranking ranking = rj_board_ranking(&board);
    rj_selection selection = {.period = rj_period_at(&board, call->visit->request->received_at),
                              .window = RJ_FROM_GAP,
                              .gap = rj_gap_before_value(&ranking, sort)};
    status =
        rj_entries_select(call->visit->app->boards, &board, &selection, &entries, &call->error);
    if (status == RJ_OK)
        rj_answer_int(&call->fields, "rank", (int64_t)entries.slice.above + 1);
    rj_entries_free(&entries);
    return status;
}

rj_status rj_gamejolt_list_tables(rj_gamejolt_call *call)
{
    const rj_gamejolt_game *game = &call->visit->game;
    rj_answer *out = &call->fields;
    rj_board board;
    rj_answer_list(out, "tables");
    for (size_t i = 0; i < game->table_count; i++) {
        if (!rj_boards_peek(call->visit->app->boards, game->tables[i].board, &board))
            continue;
        rj_answer_item(out, "table");
        rj_answer_int(out, "id", game->tables[i].id);
        rj_answer_text(out, "name", board.title);
        rj_answer_text(out, "description", "");
        rj_answer_int(out, "primary", game->tables[i].id == game->primary);
        rj_answer_end_item(out, "table");
    }
    rj_answer_end_list(out, "tables");
    return RJ_OK;
}
