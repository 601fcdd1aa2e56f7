/* What Game Jolt shows of a run. */
#include "server/gamejolt/gamejolt.h"

typedef struct {
    int64_t run;
    const rj_gamejolt_form *form;
} note;

static rj_status add_form(rj_db *db, void *context, rj_error *error)
{
    const note *task = context;
    (void)error;
    rj_store_add_gamejolt_form(db, task->run, task->form);
    return RJ_OK;
}

rj_status rj_gamejolt_note_form(rj_store *store, int64_t run, const rj_gamejolt_form *form,
                                rj_error *error)
{
    return rj_store_write(store, add_form, &(note){run, form}, error);
}

typedef struct {
    const rj_slice *slice;
    rj_gamejolt_score *scores;
} listing;

static void copy_run(const rj_listed_run *run, void *context)
{
    rj_gamejolt_score *score = context;
    rj_text_copy(score->name, sizeof score->name, run->name);
    score->guest = run->guest;
    score->submitted_at = run->submitted_at;
}

static rj_status read_scores(rj_db *db, void *context, rj_error *error)
{
    const listing *task = context;
    (void)error;
    for (size_t i = 0; i < task->slice->count; i++) {
        rj_gamejolt_score *score = &task->scores[i];
        int64_t run = task->slice->places[i].best.run;
        *score = (rj_gamejolt_score){0};
        score->listed = rj_store_visit_listed(db, run, copy_run, score);
        rj_store_load_gamejolt_form(db, run, &score->form);
    }
    return RJ_OK;
}

rj_status rj_gamejolt_read_scores(rj_store *store, const rj_slice *slice, rj_gamejolt_score *scores,
                                  rj_error *error)
{
    return rj_store_read(store, read_scores, &(listing){slice, scores}, error);
}
