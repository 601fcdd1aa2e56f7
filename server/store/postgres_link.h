/* A connection to PostgreSQL on which no wait is without an end. */
#ifndef RJ_POSTGRES_LINK_H
#define RJ_POSTGRES_LINK_H

#include "server/store/driver.h"

#include <libpq-fe.h>

/* Advisory locks, for each schema: "rjmg" is held while migrating, and "rjsv" by every server. */
#define RJ_LOCK_SCHEMA "(SELECT oid::int FROM pg_namespace WHERE nspname = current_schema())"
#define RJ_LOCK_MIGRATION "1919577447, " RJ_LOCK_SCHEMA
#define RJ_LOCK_SERVERS "1919578998, " RJ_LOCK_SCHEMA
/* And one for each tag, which is added to this: "rj", and then the schema. */
#define RJ_LOCK_TAGS "(29290::bigint << 48) + (" RJ_LOCK_SCHEMA "::bigint << 16)"

void rj_link_connect(rj_db *db);
void rj_link_disconnect(rj_db *db);

/* Takes the result of one of libpq's PQsend functions, and sees the request out or queued. */
void rj_link_sent(rj_db *db, int sent);
/* The next result of the request. NULL at its end, or once the connection is lost. */
PGresult *rj_link_next(rj_db *db);
/* Reads to the end of the request, after any that were queued, and gives its last result. */
PGresult *rj_link_last(rj_db *db);
void rj_link_script(rj_db *db, const char *sql);
void rj_link_roll_back(rj_db *db);

/* From now until results are read, requests are queued, and they then take one round trip. After
 * one that fails, the rest are passed over. */
void rj_link_queue(rj_db *db);
bool rj_link_has_queue(const rj_db *db);
/* One statement, without arguments or rows. */
void rj_link_queue_command(rj_db *db, const char *sql);
/* Counts a queued request, and settles once there are many. */
void rj_link_limit_queue(rj_db *db);
/* Waits until all that was sent or queued has been answered, and drops the results. */
void rj_link_settle(rj_db *db);
/* As that, but gives the results of the queued queries, as far as those succeeded. */
size_t rj_link_collect(rj_db *db, PGresult **results, size_t capacity);

#endif
