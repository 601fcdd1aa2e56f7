#include "server/base/clock.h"
#include "server/runs/backlog.h"
#include "server/runs/refusals.h"
#include "server/runs/tickets.h"
#include "server/runs/upkeep.h"
#include "server/store/news.h"

#include <stdlib.h>

rj_status rj_runs_open(const rj_runs_parts *parts, rj_runs **opened, rj_error *error)
{
    rj_runs *runs = malloc(sizeof *runs);
    if (!runs)
        return rj_fail_memory(error);
    *runs = (rj_runs){
        .parts = *parts,
        .secret = rj_store_secret(parts->store),
        .verifies = parts->settings->role != RJ_ROLE_API && parts->settings->workers > 0,
        .unpackers = rj_threads_open(RJ_MAX_UNPACK_THREADS),
        .chores = rj_threads_open(1 + RJ_MAX_REVERIFYING),
        .refusals = rj_refusals_open(),
        .stored = rj_rates_open(RJ_DAY),
        .opened_at = rj_clock_settled(),
        .first_number = rj_number_next(rj_clock_now()),
        .steps_lock = PTHREAD_MUTEX_INITIALIZER,
    };

    rj_status status = runs->unpackers && runs->chores && runs->refusals && runs->stored
                           ? rj_agenda_open(RJ_MAX_VERDICT_THREADS, &runs->agenda, error)
                           : rj_fail_memory(error);
    if (status == RJ_OK) {
        rj_tickets_open(runs);
        status = rj_backlog_open(runs, error);
    }
    if (status == RJ_OK)
        status = rj_threads_start(runs->chores, rj_upkeep, runs, error);
    if (status == RJ_OK)
        *opened = runs;
    else
        rj_runs_close(runs);
    return status;
}

void rj_runs_close(rj_runs *runs)
{
    if (!runs)
        return;
    rj_store_listen(runs->parts.store, NULL, NULL);
    rj_threads_close(runs->chores);
    rj_threads_close(runs->unpackers);
    rj_agenda_close(runs->agenda);
    rj_backlog_free(runs->backlog);
    if (runs->refusals)
        rj_refusals_save(runs);
    rj_refusals_close(runs->refusals);
    rj_rates_close(runs->stored);
    free(runs);
}
