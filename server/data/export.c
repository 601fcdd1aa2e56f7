#include "server/base/json_writer.h"
#include "server/data/data.h"
#include "server/store/snapshot.h"

#include <errno.h>
#include <inttypes.h>
#include <sodium.h>

typedef struct {
    FILE *out;
    rj_buffer line;
    rj_progress progress;
} exporting;

static void add_base64(rj_buffer *line, const char *key, const rj_sql *value)
{
    size_t size = sodium_base64_encoded_len(value->size, sodium_base64_VARIANT_ORIGINAL);
    rj_json_raw(line, key, "\"");
    char *room = rj_buffer_reserve(line, size);
    if (room) {
        sodium_bin2base64(room, size, value->data, value->size, sodium_base64_VARIANT_ORIGINAL);
        rj_buffer_commit(line, size - 1);
    }
    rj_buffer_add_byte(line, '"');
}

/* Many readers of JSON would round a number past 2^53, so such a one is written as text. */
static void add_number(rj_buffer *line, const char *key, int64_t number)
{
    if (number >= -RJ_MAX_SAFE_INTEGER && number <= RJ_MAX_SAFE_INTEGER) {
        rj_json_int(line, key, number);
        return;
    }
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    rj_json_text(line, key, digits);
}

static rj_status end_line(exporting *job, bool flush, rj_error *error)
{
    rj_json_end_object(&job->line);
    rj_buffer_add_byte(&job->line, '\n');
    if (job->line.failed)
        return rj_fail_memory(error);
    if (fwrite(job->line.data, job->line.size, 1, job->out) != 1 || (flush && fflush(job->out)))
        return rj_fail(error, RJ_INTERNAL, "cannot write the export: %s", strerror(errno));
    rj_buffer_clear(&job->line);
    return RJ_OK;
}

static rj_status write_row(const rj_table *table, const rj_sql *values, void *context,
                           rj_error *error)
{
    exporting *job = context;
    rj_buffer *line = &job->line;
    rj_json_object(line, NULL);
    rj_json_text(line, "table", table->name);
    rj_json_object(line, "row");
    for (size_t i = 0; i < table->column_count; i++) {
        const char *key = table->columns[i].name;
        if (values[i].type == RJ_SQL_INT)
            add_number(line, key, values[i].number);
        else if (values[i].type == RJ_SQL_BLOB)
            add_base64(line, key, &values[i]);
        else
            rj_json_text(line, key, values[i].data);
    }
    rj_json_end_object(line);
    rj_progress_add(&job->progress, 1);
    return end_line(job, false, error);
}

rj_status rj_data_export(const rj_store_options *from, FILE *out, rj_error *error)
{
    exporting job = {.out = out, .progress.command = "export"};
    rj_snapshot snapshot;
    rj_status status = rj_snapshot_open(from, &snapshot, error);
    if (status == RJ_OK) {
        rj_progress_start(&job.progress, "rows",
                          rj_tables_count_rows(snapshot.db, snapshot.tables));
        rj_json_object(&job.line, NULL);
        rj_json_text(&job.line, "export", "runjudge");
        rj_json_int(&job.line, "format", RJ_EXPORT_FORMAT);
        rj_json_int(&job.line, "schema", snapshot.tables->version);
        status = end_line(&job, false, error);
    }
    if (status == RJ_OK)
        status = rj_tables_each_row(snapshot.db, snapshot.tables, write_row, &job, error);
    if (status == RJ_OK) {
        rj_json_object(&job.line, NULL);
        rj_json_bool(&job.line, "end", true);
        rj_json_int(&job.line, "rows", job.progress.done);
        status = end_line(&job, true, error);
    }
    rj_buffer_free(&job.line);
    rj_snapshot_close(&snapshot);
    return status;
}
