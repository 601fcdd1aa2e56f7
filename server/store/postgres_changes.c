/* Changes that wait, and the savepoints by which a write fails alone.
 *
 * A write that sends nothing needs no savepoint: if it is refused, its changes are dropped here.
 * Those of finished writes go as one statement for each kind of change. Should PostgreSQL refuse
 * that, they go again write by write, to find the one at fault. No other write can have relied on
 * that one, since whatever could see its changes has them sent first. */
#include "server/base/log.h"
#include "server/store/postgres_batch.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MOST_WAITING = 16 * RJ_MAX_BATCH, /* changes; with more, or more bytes, they are sent */
    MOST_BYTES = 1 << 20,
};

typedef struct {
    rj_rows *statement;
    rj_sql *arguments;
    rj_write *write;
} change;

struct rj_changes {
    change waiting[MOST_WAITING];
    size_t count, bytes;

    /* The write in hand, or NULL. */
    rj_write *write;
    size_t own; /* where its changes begin */
    bool has_savepoint, has_changed;
};

/* ---- Savepoints ---- */

/* False if the failure is the database's, and so the whole batch's. */
static bool excuse(rj_db *db, rj_error *why)
{
    if (db->failure != RJ_INTERNAL || db->lost)
        return false;
    *why = db->why;
    db->failure = RJ_OK;
    return true;
}

/* A statement's failure that comes to light only now is of no more interest. */
static void undo(rj_db *db)
{
    rj_error ignored;
    rj_link_settle(db);
    excuse(db, &ignored);
    rj_link_queue_command(db, "ROLLBACK TO part");
}

void rj_changes_begin_trial(rj_db *db)
{
    rj_link_queue_command(db, "SAVEPOINT part");
}

bool rj_changes_end_trial(rj_db *db, rj_error *why)
{
    rj_link_settle(db);
    bool refused = excuse(db, why);
    if (refused)
        undo(db);
    rj_link_queue_command(db, "RELEASE part");
    return !refused;
}

/* ---- Sending ---- */

/* The order in which changes are sent. */
enum {
    OF_PLAYERS,
    OF_RUNS,
    OF_THE_REST,
    ONCE_FOR_ALL
};

static int stage_of(const change *one)
{
    const char *table = rj_statement_of(one->statement)->table;
    if (one->arguments->type == RJ_SQL_END)
        return ONCE_FOR_ALL;
    if (strcmp(table, "players") == 0)
        return OF_PLAYERS;
    return strcmp(table, "runs") == 0 ? OF_RUNS : OF_THE_REST;
}

/* Queues one request for each statement among them. */
static void queue_changes(rj_db *db, const change *changes, size_t count)
{
    const rj_sql *lists[MOST_WAITING];
    bool queued[MOST_WAITING] = {0};
    for (int stage = OF_PLAYERS; stage <= ONCE_FOR_ALL; stage++) {
        for (size_t first = 0; first < count; first++) {
            if (queued[first] || stage_of(&changes[first]) != stage)
                continue;
            size_t alike = 0;
            for (size_t i = first; i < count; i++) {
                if (changes[i].statement != changes[first].statement)
                    continue;
                lists[alike++] = changes[i].arguments;
                queued[i] = true;
            }
            rj_link_queue(db);
            rj_statement_send(changes[first].statement, lists, stage == ONCE_FOR_ALL ? 1 : alike);
        }
    }
}

static void drop(rj_changes *all, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        free(all->waiting[i].arguments);
    memmove(&all->waiting[first], &all->waiting[end], (all->count - end) * sizeof(change));
    all->count -= end - first;
    if (all->count == 0)
        all->bytes = 0;
}

static bool try_changes(rj_db *db, const change *changes, size_t count, rj_error *why)
{
    rj_changes_begin_trial(db);
    queue_changes(db, changes, count);
    return rj_changes_end_trial(db, why);
}

static void fail_write(rj_write *write, const rj_error *why)
{
    rj_log(RJ_LOG_ERROR, "%s", why->detail);
    write->status = RJ_INTERNAL;
    *write->error = *why;
}

static void send_for_finished_writes(rj_db *db, rj_changes *all)
{
    const change *changes = all->waiting;
    rj_error why;
    if (all->own > 0 && !try_changes(db, changes, all->own, &why)) {
        for (size_t first = 0, end; first < all->own; first = end) {
            for (end = first + 1; end < all->own && changes[end].write == changes[first].write;)
                end++;
            if (!try_changes(db, changes + first, end - first, &why))
                fail_write(changes[first].write, &why);
        }
    }
    drop(all, 0, all->own);
    all->own = 0;
}

void rj_changes_make_way(rj_db *db, bool for_change)
{
    rj_changes *all = db->link.changes;
    if (!all || rj_db_failed(db))
        return;
    send_for_finished_writes(db, all);
    if (!all->write)
        return;
    if (!all->has_savepoint)
        rj_changes_begin_trial(db);
    all->has_savepoint = true;
    all->has_changed |= for_change || all->count > 0;
    queue_changes(db, all->waiting, all->count);
    drop(all, 0, all->count);
}

bool rj_changes_defer(rj_rows *rows, const rj_sql *arguments)
{
    rj_db *db = rows->db;
    rj_changes *all = db->link.changes;
    if (!all || !all->write)
        return false;
    if (all->count == MOST_WAITING || all->bytes > MOST_BYTES)
        rj_changes_make_way(db, true);
    size_t size;
    rj_sql *copy = rj_db_failed(db) ? NULL : rj_arguments_copy(arguments, &size);
    if (copy) {
        all->waiting[all->count++] = (change){rows, copy, all->write};
        all->bytes += size;
    } else {
        rj_db_fail_memory(db);
    }
    return true;
}

/* ---- The parts of a transaction ---- */

void rj_changes_begin_part(rj_db *db, rj_write *write, bool alone)
{
    (void)alone;
    if (!db->link.changes && !(db->link.changes = calloc(1, sizeof(rj_changes)))) {
        rj_db_fail_memory(db);
        return;
    }
    rj_changes *all = db->link.changes;
    assert(!all->write && all->own == all->count);
    all->write = write;
    all->has_savepoint = all->has_changed = false;
}

void rj_changes_end_part(rj_db *db, bool keep)
{
    rj_changes *all = db->link.changes;
    rj_error why;
    if (!all)
        return;
    if (keep && all->has_changed) {
        /* The rest must stand or fall with what has been sent. */
        rj_changes_make_way(db, true);
        if (!rj_changes_end_trial(db, &why))
            fail_write(all->write, &why);
    } else if (all->has_savepoint) {
        if (!keep)
            undo(db);
        rj_link_queue_command(db, "RELEASE part");
    }
    if (!keep)
        drop(all, all->own, all->count);
    all->write = NULL;
    all->own = all->count;
}

void rj_changes_end(rj_db *db)
{
    rj_changes *all = db->link.changes;
    if (all)
        drop(all, 0, all->count);
    free(all);
    db->link.changes = NULL;
}
