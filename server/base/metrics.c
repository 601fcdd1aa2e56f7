#include "server/base/metrics.h"

#include "server/base/files.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef _Atomic int64_t counter;

/* In microseconds. */
static const int64_t bounds[] = {100,   500,    1000,   2500,    5000,    10000,   25000,
                                 50000, 100000, 250000, 1000000, 5000000, 30000000};

typedef struct {
    counter buckets[RJ_COUNT(bounds) + 1], sum;
} histogram;

static counter verdicts[RJ_STATUS_COUNT], problems[RJ_STATUS_COUNT], replies[600];
static histogram verdict_times, read_times, write_times;

static void add(counter *to, int64_t amount)
{
    atomic_fetch_add_explicit(to, amount, memory_order_relaxed);
}

static void observe(histogram *times, int64_t microseconds)
{
    size_t bucket = 0;
    while (bucket < RJ_COUNT(bounds) && microseconds > bounds[bucket])
        bucket++;
    add(&times->buckets[bucket], 1);
    add(&times->sum, microseconds);
}

void rj_metrics_verdict(rj_status code, int64_t microseconds)
{
    add(&verdicts[code], 1);
    observe(&verdict_times, microseconds);
}

void rj_metrics_request(bool write, unsigned status, rj_status code, int64_t microseconds)
{
    if (status < RJ_COUNT(replies))
        add(&replies[status], 1);
    if (code != RJ_OK)
        add(&problems[code], 1);
    observe(write ? &write_times : &read_times, microseconds);
}

static void describe(rj_buffer *out, const char *name, const char *type, const char *help)
{
    rj_buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void rj_metrics_write_value(rj_buffer *out, const char *name, const char *help, int64_t value)
{
    describe(out, name, strstr(name, "_total") ? "counter" : "gauge", help);
    rj_buffer_printf(out, "%s %" PRId64 "\n", name, value);
}

static void write_histogram(rj_buffer *out, const char *name, const char *help, histogram *times)
{
    int64_t count = 0;
    describe(out, name, "histogram", help);
    for (size_t i = 0; i < RJ_COUNT(bounds); i++) {
        count += times->buckets[i];
        rj_buffer_printf(out, "%s_bucket{le=\"%g\"} %" PRId64 "\n", name, (double)bounds[i] / 1e6,
                         count);
    }
    count += times->buckets[RJ_COUNT(bounds)];
    rj_buffer_printf(out, "%s_bucket{le=\"+Inf\"} %" PRId64 "\n", name, count);
    rj_buffer_printf(out, "%s_sum %.6f\n", name, (double)times->sum / 1e6);
    rj_buffer_printf(out, "%s_count %" PRId64 "\n", name, count);
}

static void write_by_code(rj_buffer *out, const char *name, const char *help, counter *counts)
{
    describe(out, name, "counter", help);
    for (int code = 0; code < RJ_STATUS_COUNT; code++)
        if (counts[code] > 0)
            rj_buffer_printf(out, "%s{code=\"%s\"} %" PRId64 "\n", name,
                             rj_status_code((rj_status)code), atomic_load(&counts[code]));
}

static void write_process(rj_buffer *out)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    describe(out, "process_cpu_seconds_total", "counter", "Processor time, without the workers'.");
    rj_buffer_printf(out, "process_cpu_seconds_total %.3f\n",
                     (double)used.tv_sec + (double)used.tv_nsec / 1e9);

    rj_buffer sizes = {0};
    rj_error ignored;
    if (rj_file_read("/proc/self/statm", 1024, &sizes, &ignored) == RJ_OK) {
        const char *text = rj_buffer_text(&sizes);
        rj_metrics_write_value(out, "process_resident_memory_bytes", "Memory in use.",
                               strtoll(text + strcspn(text, " "), NULL, 10) * getpagesize());
    }
    rj_buffer_free(&sizes);

    DIR *files = opendir("/proc/self/fd");
    if (files) {
        int64_t count = -3; /* ".", ".." and this listing's own */
        while (readdir(files))
            count++;
        closedir(files);
        rj_metrics_write_value(out, "process_open_fds", "Open file descriptors.", count);
    }
}

void rj_metrics_write(rj_buffer *out)
{
    write_by_code(out, "runjudge_verdicts_total", "Verdicts; ok is accepted or held.", verdicts);
    write_histogram(out, "runjudge_verdict_seconds", "From taking a run up to its verdict.",
                    &verdict_times);
    describe(out, "runjudge_http_requests_total", "counter", "Replies, by HTTP status.");
    for (size_t status = 0; status < RJ_COUNT(replies); status++)
        if (replies[status] > 0)
            rj_buffer_printf(out, "runjudge_http_requests_total{status=\"%zu\"} %" PRId64 "\n",
                             status, atomic_load(&replies[status]));
    write_by_code(out, "runjudge_http_problems_total", "Error replies, by code.", problems);
    write_histogram(out, "runjudge_http_read_seconds", "From a read's last byte to its reply.",
                    &read_times);
    write_histogram(out, "runjudge_http_write_seconds", "From a write's last byte to its reply.",
                    &write_times);
    write_process(out);
}
