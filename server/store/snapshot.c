#include "server/store/snapshot.h"

#include "server/store/history.h"
#include "server/store/migrate.h"

#include <stdlib.h>

static rj_status begin_reading(rj_snapshot *snapshot, rj_error *error)
{
    rj_status status = rj_db_open(&snapshot->site.place, RJ_DB_COMMAND_READ, &snapshot->db, error);
    if (status == RJ_OK)
        snapshot->db->driver->begin_read(snapshot->db);
    return status;
}

static rj_status read_schema(rj_snapshot *snapshot, rj_error *error)
{
    rj_db *db = snapshot->db;
    int64_t version = rj_schema_version(db);
    if (version == 0)
        rj_db_fail(db, RJ_NOT_FOUND, "%s is empty: no server has used it", db->place->name);
    rj_schema_secret(db, &snapshot->secret);
    rj_status status = rj_db_status(db, RJ_OK, error);
    return status == RJ_OK ? rj_tables_describe(version, &snapshot->tables, error) : status;
}

static rj_status begin(rj_snapshot *snapshot, rj_error *error)
{
    rj_status status = begin_reading(snapshot, error);
    return status == RJ_OK ? read_schema(snapshot, error) : status;
}

rj_status rj_snapshot_open_checked(const rj_store_options *options, rj_snapshot *snapshot,
                                   bool *lost, rj_error *error)
{
    rj_history acknowledged;
    *snapshot = (rj_snapshot){.site.lock = -1};
    rj_status status = rj_acknowledged_read(options->data, &acknowledged, error);
    if (status == RJ_OK)
        status = rj_site_open(options, false, &snapshot->site, error);
    if ((status == RJ_OK || status == RJ_NOT_FOUND) &&
        rj_acknowledged_check_file(&acknowledged, &snapshot->site, error) != RJ_OK)
        status = RJ_CONFLICT;
    if (status == RJ_OK)
        status = begin_reading(snapshot, error);
    if (status == RJ_OK)
        status = rj_acknowledged_check(&acknowledged, snapshot->db, error);
    *lost = status == RJ_CONFLICT && !(snapshot->db && rj_db_failed(snapshot->db));
    return status == RJ_OK ? read_schema(snapshot, error) : status;
}

rj_status rj_snapshot_open(const rj_store_options *options, rj_snapshot *snapshot, rj_error *error)
{
    *snapshot = (rj_snapshot){0};
    rj_status status = rj_site_open(options, false, &snapshot->site, error);
    return status == RJ_OK ? begin(snapshot, error) : status;
}

rj_status rj_snapshot_open_file(const char *path, rj_snapshot *snapshot, rj_error *error)
{
    *snapshot = (rj_snapshot){0};
    rj_status status = rj_site_of_file(path, &snapshot->site, error);
    return status == RJ_OK ? begin(snapshot, error) : status;
}

rj_status rj_snapshot_inspect(rj_snapshot *snapshot, rj_error *error)
{
    if (snapshot->db->driver == &rj_sqlite)
        rj_sqlite_inspect(snapshot->db, true);
    return rj_db_status(snapshot->db, RJ_OK, error);
}

void rj_snapshot_close(rj_snapshot *snapshot)
{
    rj_db_close(snapshot->db);
    free(snapshot->tables);
    rj_site_close(&snapshot->site);
}
