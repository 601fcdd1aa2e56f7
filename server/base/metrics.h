/* Counters for Prometheus. Safe from any thread. */
#ifndef RJ_METRICS_H
#define RJ_METRICS_H

#include "common/base/buffer.h"

/* A run got its verdict: RJ_OK for accepted or held. `microseconds` since it was taken up. */
void rj_metrics_verdict(rj_status code, int64_t microseconds);

#endif
