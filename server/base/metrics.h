/* Counters for Prometheus. Safe from any thread. */
#ifndef RJ_METRICS_H
#define RJ_METRICS_H

#include "common/base/buffer.h"

/* A run got its verdict: RJ_OK for accepted or held. `microseconds` since it was taken up. */
void rj_metrics_verdict(rj_status code, int64_t microseconds);
/* A request was answered, `microseconds` after its last byte arrived. */
void rj_metrics_request(bool write, unsigned status, rj_status code, int64_t microseconds);

/* Appends all of those, and the process's own figures, in Prometheus's text format. */
void rj_metrics_write(rj_buffer *out);
/* Appends one more. It is a counter if its name ends in _total, and otherwise a gauge. */
void rj_metrics_write_value(rj_buffer *out, const char *name, const char *help, int64_t value);

#endif
