/* Making, changing and deleting boards. */
#include "server/boards/edits.h"

#include "server/base/json_writer.h"
#include "server/boards/memory.h"
#include "server/store/boards.h"
#include "server/store/events.h"

typedef struct {
    const rj_metric *metric;
    bool failed;
} measuring;

static int64_t measure_tiebreak(int64_t score, int64_t frames, const char *stats, void *context)
{
    measuring *task = context;
    const rj_metric *metric = task->metric;
    if (metric->kind != RJ_METRIC_STAT)
        return metric->kind == RJ_METRIC_NONE    ? 0
               : metric->kind == RJ_METRIC_SCORE ? score
                                                 : frames;
    json_t *object = json_loads(stats[0] ? stats : "{}", 0, NULL);
    const json_t *stat = json_object_get(object, metric->stat);
    task->failed |= !object;
    /* A run whose core never reported that stat loses every tie. */
    int64_t worst = metric->ascending ? RJ_MAX_SAFE_INTEGER : -RJ_MAX_SAFE_INTEGER;
    int64_t value = json_is_integer(stat) ? json_integer_value(stat) : worst;
    json_decref(object);
    return value;
}

static bool ranks_differ(const rj_board *before, const rj_board *after)
{
    return !rj_metric_equal(&before->metric, &after->metric) ||
           !rj_metric_equal(&before->tiebreak, &after->tiebreak) ||
           before->outcomes != after->outcomes;
}

static rj_status rank_again(rj_db *db, const rj_board *before, const rj_board *after,
                            rj_error *error)
{
    measuring task = {.metric = &after->tiebreak};
    rj_ranking ranking = rj_board_ranking(after);
    if (!rj_metric_equal(&before->tiebreak, &after->tiebreak))
        rj_store_measure_tiebreaks(db, after->number, measure_tiebreak, &task);
    rj_store_rebuild_bests(db, &ranking);
    return task.failed ? rj_fail_memory(error) : RJ_OK;
}

static rj_status store_board(rj_db *db, const rj_board *board, rj_change_kind kind,
                             const char *actor, int64_t now, rj_error *error)
{
    rj_buffer text = {0};
    rj_json_object(&text, NULL);
    rj_board_write(board, &text);
    rj_json_end_object(&text);
    rj_status status = rj_buffer_status(&text, error);
    /* Stored settings that cannot be read would stop every node, at every start. */
    if (status == RJ_OK)
        status = rj_board_read_stored(text.data, board->id, &(rj_board){0}, error);
    if (status == RJ_OK) {
        rj_store_save_board(db,
                            &(rj_board_row){board->number, board->revision, board->id, text.data});
        rj_store_add_change(db, &(rj_change){.kind = kind, .board = board->number});
        rj_store_add_event(db, &(rj_event){.at = now,
                                           .actor = actor,
                                           .action = "board_saved",
                                           .board = board->id,
                                           .details = text.data});
    }
    rj_buffer_free(&text);
    return status;
}

rj_status rj_board_add(rj_db *db, rj_board *board, const char *actor, int64_t now, rj_error *error)
{
    if (rj_store_count_boards(db) >= RJ_MAX_BOARDS)
        return rj_fail(error, RJ_CONFLICT, "there are %d boards already, which is the most",
                       RJ_MAX_BOARDS);
    board->number = rj_number_next(now);
    board->revision = 1;
    return store_board(db, board, RJ_CHANGE_SETTINGS, actor, now, error);
}

typedef struct {
    rj_games *games;
    const char *id;
    const json_t *settings;
    int64_t now;
    rj_board *board;
    bool created;
} edit;

static rj_status replace_board(rj_db *db, const edit *task, const rj_board *before, rj_error *error)
{
    rj_board *board = task->board;
    board->number = before->number;
    board->revision = before->revision + 1;
    const char *breaking = rj_board_breaking_change(before, board, task->games);
    if (breaking && rj_store_board_has_runs(db, board->number))
        return rj_fail(error, RJ_BOARD_IN_USE,
                       "%s: board \"%s\" has runs that another value would make incomparable; "
                       "make a new board, or delete this one first",
                       breaking, board->id);
    if (breaking) /* they bind seeds and periods of the old rules */
        rj_store_delete_board_tickets(db, board->number);

    bool anew = breaking || ranks_differ(before, board);
    rj_status status = anew ? rank_again(db, before, board, error) : RJ_OK;
    if (status == RJ_OK)
        status = store_board(db, board, anew ? RJ_CHANGE_RANKING : RJ_CHANGE_SETTINGS, "admin",
                             task->now, error);
    return status;
}

static rj_status save_board(rj_db *db, void *context, rj_error *error)
{
    edit *task = context;
    rj_board before = {0};
    int64_t number = rj_store_board_number(db, task->id);
    task->created = number == 0;
    rj_status status = number ? rj_board_load(db, number, &before, error) : RJ_OK;
    if (status == RJ_OK)
        status = rj_board_read(task->settings, task->id, task->games, number ? &before : NULL,
                               task->board, error);
    if (status != RJ_OK)
        return status;
    return number ? replace_board(db, task, &before, error)
                  : rj_board_add(db, task->board, "admin", task->now, error);
}

rj_status rj_boards_save(rj_boards *boards, const char *id, const json_t *settings, int64_t now,
                         rj_board *board, bool *created, rj_error *error)
{
    edit task = {boards->games, id, settings, now, board, false};
    rj_status status = rj_board_check_id(id, error);
    if (status == RJ_OK)
        status = rj_store_write(boards->store, save_board, &task, error);
    *created = task.created;
    return status;
}

static rj_status delete_board(rj_db *db, void *context, rj_error *error)
{
    const edit *task = context;
    int64_t number = rj_store_board_number(db, task->id);
    if (number == 0)
        return rj_fail(error, RJ_NOT_FOUND, "there is no board \"%s\"", task->id);
    rj_store_delete_board(db, number);
    rj_store_add_change(db, &(rj_change){.kind = RJ_CHANGE_RANKING, .board = number});
    rj_store_add_event(
        db, &(rj_event){
                .at = task->now, .actor = "admin", .action = "board_deleted", .board = task->id});
    return RJ_OK;
}

rj_status rj_boards_delete(rj_boards *boards, const char *id, int64_t now, rj_error *error)
{
    if (rj_board_check_id(id, error) != RJ_OK)
        return RJ_NOT_FOUND;
    return rj_store_write(boards->store, delete_board, &(edit){.id = id, .now = now}, error);
}
