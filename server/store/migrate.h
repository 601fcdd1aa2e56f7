/* The schema is the embedded files schema/NNN_topic.sql, applied in order. One that is named
 * NNN_topic.sqlite.sql or NNN_topic.postgres.sql is for that database alone. */
#ifndef RJ_MIGRATE_H
#define RJ_MIGRATE_H

#include "server/store/driver.h"

int64_t rj_schema_newest(void);
/* The last migration that was applied, or 0. Fails for a schema newer than this build's, and for
 * a database that holds something else. */
int64_t rj_schema_version(rj_db *db);
/* Applies those after `from`, up to `to`, inside the caller's transaction. */
void rj_schema_apply(rj_db *db, int64_t from, int64_t to);
/* Fails if there is none. */
void rj_schema_secret(rj_db *db, rj_secret *secret);
/* Brings a database up to date, in one transaction, and gives its secret. */
rj_status rj_schema_migrate(rj_db *db, rj_secret *secret, rj_error *error);

#endif
