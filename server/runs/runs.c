#include "server/runs/backlog.h"
#include "server/runs/crew.h"
#include "server/runs/upkeep.h"

#include <stdlib.h>

rj_status rj_runs_open(const rj_runs_parts *parts, rj_runs **opened, rj_error *error)
{
    rj_runs *runs = calloc(1, sizeof *runs);
    if (!runs)
        return rj_fail_memory(error);
    runs->parts = *parts;
    runs->secret = rj_store_secret(parts->store);
    runs->verifies = parts->settings->role != RJ_ROLE_API && parts->settings->workers > 0;
    runs->crew = rj_crew_open();

    rj_status status = runs->crew ? rj_backlog_open(runs, error) : rj_fail_memory(error);
    if (status == RJ_OK)
        status = rj_crew_start(runs->crew, rj_upkeep_sweep, runs, error);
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
    if (runs->backlog)
        rj_backlog_stop(runs->backlog);
    rj_crew_close(runs->crew);
    rj_backlog_free(runs->backlog);
    free(runs);
}
