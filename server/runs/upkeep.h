/* Jobs that no request asks for. */
#ifndef RJ_UPKEEP_H
#define RJ_UPKEEP_H

#include "server/runs/runs.h"

/* A task for the crew, given an rj_runs: deletes, now and then, the rejected and failed runs and
 * the unused tickets that are too old or too many. */
void rj_upkeep_sweep(void *runs);

#endif
