/* The writes that share a commit on PostgreSQL, where every round trip is made under the one lock.
 * Their look-ups are answered together beforehand, and their changes are sent together afterwards.
 * db.h says what that asks of a statement. */
#ifndef RJ_POSTGRES_BATCH_H
#define RJ_POSTGRES_BATCH_H

#include "server/store/postgres_statement.h"

/* ---- postgres_foresight.c ---- */

void rj_foresight_gather(rj_db *db, rj_write *const *writes, size_t count);
/* True if it has opened the rows, and nothing is to be sent. */
bool rj_foresight_answer(rj_rows *rows, const rj_sql *arguments, rj_sending how);
/* Forgets the answers that a change to `table` could alter; with "", to any table. `arguments` are
 * those of a deferred change, and otherwise NULL. */
void rj_foresight_forget(rj_db *db, const char *table, const rj_sql *arguments);
void rj_foresight_end(rj_db *db);

/* ---- postgres_changes.c ---- */

void rj_changes_begin_part(rj_db *db, rj_write *write, bool alone);
void rj_changes_end_part(rj_db *db, bool keep);
/* False outside a write, where nothing can wait. */
bool rj_changes_defer(rj_rows *rows, const rj_sql *arguments);
/* Call it before anything else is sent. It sends what waits, and gives the write its savepoint. */
void rj_changes_make_way(rj_db *db, bool for_change);
void rj_changes_end(rj_db *db);

/* What is sent between these two is undone if a statement of it is at fault. The second then gives
 * false and the reason, and the transaction goes on. */
void rj_changes_begin_trial(rj_db *db);
bool rj_changes_end_trial(rj_db *db, rj_error *why);

#endif
