#include "server/runs/answers.h"

#include "server/base/clock.h"
#include "server/runs/retries.h"

#include <stdlib.h>

enum {
    LOOK_MS = 500 /* a verdict wakes those who wait for it, but another node's news can be lost */
};

typedef struct {
    rj_errand errand; /* its key is the run */
    rj_runs *runs;
    rj_sender sender;
    rj_run_view view; /* as last seen */
    bool resent;
} waiter;

static const rj_viewer owner = {.admin = true};

void rj_answer_error(const rj_sender *sender, rj_status status, const rj_error *error)
{
    sender->done(sender->context, status, NULL, false, error);
}

/* The run is on disk, and must not be reported as lost for want of a rank. */
static void place_if_possible(rj_runs *runs, rj_run_view *view, bool followed)
{
    rj_error ignored;
    if (rj_runs_place(runs, view, followed, &ignored) != RJ_OK) {
        view->rank = 0;
        view->best = false;
    }
}

void rj_answer_now(const rj_sender *sender, const rj_attempt *attempt)
{
    rj_runs *runs = attempt->runs;
    rj_run_view view = {.run = attempt->run, .board = attempt->board};
    place_if_possible(runs, &view, !rj_store_follower_failed(runs->parts.store));
    sender->done(sender->context, RJ_OK, &view, false, NULL);
}

static void end(waiter *self)
{
    rj_agenda_remove(&self->errand);
    rj_run_free(&self->view.run);
    free(self);
}

static void answer_or_wait(waiter *self)
{
    int64_t now = rj_clock_ticks(), deadline = self->sender.deadline;
    if (self->view.run.status == RJ_RUN_PENDING && now < deadline &&
        !rj_agenda_closing(self->runs->agenda)) {
        int64_t due = now + LOOK_MS;
        rj_agenda_wait(&self->errand, due < deadline ? due : deadline);
        return;
    }
    place_if_possible(self->runs, &self->view, false);
    self->sender.done(self->sender.context, RJ_OK, &self->view,
                      self->resent || self->view.run.number != self->errand.key, NULL);
    end(self);
}

/* Where the database cannot be read, what was last seen is still true enough. */
static void look_again(void *context)
{
    waiter *self = context;
    rj_run_view fresh = {0};
    rj_error error;
    if (rj_runs_load(self->runs, &owner, self->errand.key, &fresh, &error) == RJ_OK) {
        rj_run_free(&self->view.run);
        self->view = fresh;
    } else {
        rj_run_free(&fresh.run);
    }
    answer_or_wait(self);
}

/* NULL when out of memory. */
static waiter *begin(const rj_sender *sender, rj_runs *runs, int64_t run)
{
    waiter *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->errand = (rj_errand){.step = look_again, .context = self, .key = run};
    self->runs = runs;
    self->sender = *sender;
    rj_agenda_add(runs->agenda, &self->errand);
    return self;
}

void rj_answer_when_judged(const rj_sender *sender, rj_attempt *attempt)
{
    waiter *self = begin(sender, attempt->runs, attempt->run.number);
    if (!self) {
        rj_answer_now(sender, attempt);
        return;
    }
    self->view.board = attempt->board;
    self->view.run = attempt->run;
    attempt->run = (rj_run){0};
    look_again(self); /* the verdict may have come before there was anybody to wake */
}

void rj_answer_resend(const rj_sender *sender, rj_runs *runs, int64_t run)
{
    rj_error error;
    bool retried = false;
    waiter *self = begin(sender, runs, run);
    if (!self) {
        rj_answer_error(sender, rj_fail_memory(&error), &error);
        return;
    }
    rj_status status = rj_runs_load(runs, &owner, run, &self->view, &error);
    if (status == RJ_OK && self->view.run.status == RJ_RUN_FAILED)
        status = rj_retry_failed(runs, &self->view.run, sender->address, &retried, &error);
    if (status == RJ_NOT_FOUND)
        status = rj_fail(&error, RJ_OVERLOADED, "the run expired just now: send it again");
    self->resent = !retried;
    if (status == RJ_OK) {
        answer_or_wait(self);
    } else {
        rj_answer_error(sender, status, &error);
        end(self);
    }
}

void rj_answer_waiting(rj_runs *runs, int64_t run)
{
    rj_agenda_wake_key(runs->agenda, run);
}
