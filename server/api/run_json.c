#include "server/api/run_json.h"

#include "server/base/json_writer.h"

static void write_int_if(rj_buffer *out, const char *key, bool known, int64_t number)
{
    if (known)
        rj_json_int(out, key, number);
    else
        rj_json_text(out, key, NULL);
}

static void write_object(rj_buffer *out, const char *key, const rj_buffer *object)
{
    rj_json_raw(out, key, object->size > 0 ? object->data : "{}");
}

void rj_api_write_divergence(rj_buffer *out, const rj_run *run)
{
    if (run->diverged.by == 0)
        return;
    rj_json_object(out, "diverged");
    rj_json_int(out, "after", run->diverged.after);
    rj_json_int(out, "by", run->diverged.by);
    rj_json_end_object(out);
}

const char *rj_api_public_detail(const rj_run *run)
{
    if (run->status != RJ_RUN_FAILED)
        return run->why.detail;
    return "the game could not play this run, which is no fault of the player's. The run is kept "
           "and can be tried again, and the admin can see why";
}

static void write_audit(const rj_app *app, rj_buffer *out, const rj_run_view *view, bool has_value)
{
    const rj_run *run = &view->run;
    const rj_game *game = rj_games_find(app->games, view->board.game, run->version);
    rj_value_shown shown = rj_board_show_value(&view->board, game ? game->spec.fps : 0, run->value);
    rj_json_text(out, "value_text", has_value ? shown.text : NULL);
    rj_json_array(out, "flags");
    rj_buffer_add_text(out, rj_buffer_text(&run->flags));
    rj_json_end_array(out);
    rj_json_int(out, "severity", run->severity);
    rj_json_bool(out, "decided", run->decided || run->status == RJ_RUN_REMOVED);
    rj_json_bool(out, "queued", run->queued);
    if (run->status == RJ_RUN_FAILED && run->retry_at > 0)
        rj_json_time(out, "retry_at", run->retry_at);
}

void rj_api_write_run(const rj_app *app, rj_buffer *out, const rj_run_view *view, bool admin)
{
    const rj_run *run = &view->run;
    rj_api_write_id(app, out, "id", RJ_ID_RUN, run->number);
    rj_json_text(out, "board", view->board.id);
    rj_json_text(out, "period", rj_period_name(&view->board, run->period).text);
    rj_json_text(out, "status", rj_run_statuses[run->status]);
    rj_json_object(out, "player");
    rj_api_write_id(app, out, "id", RJ_ID_PLAYER, run->player);
    rj_json_text(out, "name", run->name);
    rj_json_bool(out, "guest", run->guest);
    if (admin)
        rj_json_bool(out, "banned", run->banned);
    rj_json_end_object(out);
    rj_json_text(out, "game", view->board.game);
    rj_json_text(out, "version", run->version);
    rj_json_int(out, "seed", (int64_t)run->seed);
    write_int_if(out, "score", run->played, run->score);
    write_int_if(out, "claimed_score", !run->score_unknown, run->claimed_score);
    bool has_outcome = run->played && run->outcome != RJ_ILLEGAL;
    write_int_if(out, "value", has_outcome, run->value);
    rj_json_int(out, "frames", run->frames);
    rj_json_text(out, "outcome", has_outcome ? rj_outcome_name(run->outcome) : NULL);
    write_object(out, "stats", &run->stats);
    rj_json_bool(out, "best", view->best);
    write_int_if(out, "rank", view->rank > 0, view->rank);
    rj_json_time(out, "submitted_at", run->submitted_at);
    write_object(out, "meta", &run->meta);
    if (run->code != RJ_OK) {
        rj_json_text(out, "code", rj_status_code(run->code));
        rj_json_text(out, "detail", admin ? run->why.detail : rj_api_public_detail(run));
    }
    rj_api_write_divergence(out, run);
    if (admin)
        write_audit(app, out, view, has_outcome);
}
