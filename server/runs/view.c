/* Who may see a run, and its play. Every route that shows either comes through here. */
#include "server/runs/attempt.h"

typedef struct {
    const rj_viewer *viewer;
    int64_t number;
    rj_run_view *view;
    bool with_play;
    rj_replay *replay;
} looking;

static bool play_visible(const rj_viewer *viewer, const rj_run_view *view)
{
    const rj_board *board = &view->board;
    if (viewer->admin)
        return true;
    bool own = viewer->player == view->run.player;
    if (view->run.status != RJ_RUN_ACCEPTED)
        return own && view->run.status == RJ_RUN_HELD;
    return own || board->replays == RJ_REPLAYS_PUBLIC ||
           (board->replays == RJ_REPLAYS_AFTER_PERIOD &&
            viewer->now >= rj_period_closes(board, view->run.period));
}

static rj_status look(rj_db *db, void *context, rj_error *error)
{
    looking *work = context;
    rj_run *run = &work->view->run;
    bool found = rj_store_load_run(db, work->number, run);
    if (found && run->same_as)
        found = rj_store_load_run(db, run->same_as, run);
    if (!found || (!work->viewer->admin && (run->banned || run->status == RJ_RUN_REMOVED)))
        return rj_fail(error, RJ_NOT_FOUND, "there is no such run");

    rj_status status = rj_run_check_memory(run, error);
    if (status == RJ_OK)
        status = rj_board_load(db, run->board, &work->view->board, error);
    if (status != RJ_OK || !work->with_play)
        return status;
    if (!play_visible(work->viewer, work->view))
        return rj_fail(error, RJ_NOT_FOUND,
                       "the run is not accepted, or its board does not show replays at present");
    return work->replay ? rj_store_load_replay(db, run->number, work->replay, error) : RJ_OK;
}

rj_status rj_runs_place(rj_runs *runs, rj_run_view *view, bool followed, rj_error *error)
{
    const rj_run *run = &view->run;
    int64_t best = 0;
    rj_status status = followed ? RJ_OK : rj_boards_catch_up(runs->parts.boards, error);
    if (status == RJ_OK)
        status = rj_boards_rank(runs->parts.boards, &view->board, run->period, run->player,
                                &view->rank, &best, error);
    view->best = best == run->number && run->status == RJ_RUN_ACCEPTED;
    return status;
}

rj_status rj_runs_load(rj_runs *runs, const rj_viewer *viewer, int64_t number, rj_run_view *view,
                       rj_error *error)
{
    looking work = {.viewer = viewer, .number = number, .view = view};
    return rj_store_read(runs->parts.store, look, &work, error);
}

rj_status rj_runs_view(rj_runs *runs, const rj_viewer *viewer, int64_t number, rj_run_view *view,
                       rj_error *error)
{
    rj_status status = rj_runs_load(runs, viewer, number, view, error);
    return status == RJ_OK ? rj_runs_place(runs, view, false, error) : status;
}

rj_status rj_runs_open_replay(rj_runs *runs, const rj_viewer *viewer, int64_t number,
                              rj_run_view *view, rj_replay *replay, rj_error *error)
{
    looking work = {viewer, number, view, true, replay};
    rj_status status = rj_store_read(runs->parts.store, look, &work, error);
    if (status == RJ_OK && replay && view->run.frames < replay->inputs.frames)
        rj_replay_cut(replay, view->run.frames);
    if (status == RJ_OK && replay && replay->score_unknown && view->run.played) {
        replay->score = view->run.score;
        replay->score_unknown = false;
    }
    return status;
}
