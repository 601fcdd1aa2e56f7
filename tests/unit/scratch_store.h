/* A store for a group of tests: on SQLite, or with STORE_TEST_URL on an empty PostgreSQL, as
 * tests/cluster/test_driver.py runs them. */
#ifndef SCRATCH_STORE_H
#define SCRATCH_STORE_H

#include "server/store/db.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = "/tmp/runjudge-store-XXXXXX";
static rj_store *store;

static rj_status run_sql(rj_db *db, void *sql, rj_error *error)
{
    (void)error;
    rj_db_run(db, sql, NULL);
    return RJ_OK;
}

static int open_store_with(char *create_table)
{
    rj_error error;
    rj_store_options options = {.data = mkdtemp(folder), .database = getenv("STORE_TEST_URL")};
    rj_status status = rj_store_open(&options, &store, &error);
    if (status == RJ_OK)
        status = rj_store_write(store, run_sql, create_table, &error);
    if (status != RJ_OK)
        fprintf(stderr, "%s\n", error.detail);
    return status != RJ_OK;
}

static int close_store(void **state)
{
    (void)state;
    char path[64];
    rj_store_close(store);
    snprintf(path, sizeof path, "%s/runjudge.db", folder);
    unlink(path);
    snprintf(path, sizeof path, "%s/acknowledged", folder);
    unlink(path);
    return rmdir(folder);
}

#endif
