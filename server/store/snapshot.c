#include "server/store/snapshot.h"

#include "server/store/migrate.h"

#include <stdlib.h>

static rj_status begin(rj_snapshot *snapshot, rj_error *error)
{
    rj_db_place *place = &snapshot->site.place;
    rj_status status = rj_db_open(place, RJ_DB_COMMAND_READ, &snapshot->db, error);
    if (status != RJ_OK)
        return status;
    rj_db *db = snapshot->db;
    rj_db_control(db, db->driver->begin_read);
    int64_t version = rj_schema_version(db);
    if (version == 0)
        rj_db_fail(db, RJ_NOT_FOUND, "%s is empty: no server has used it", place->name);
    rj_schema_secret(db, &snapshot->secret);
    status = rj_db_status(db, RJ_OK, error);
    return status == RJ_OK ? rj_tables_describe(version, &snapshot->tables, error) : status;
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
