/* Arguments travel in binary, and each has the type that its caller gave it, so a statement that
 * SQLite takes needs no casts.
 *
 * Starting a statement costs PostgreSQL several times what one more row does. So for many lists of
 * arguments it is rewritten to take an array for each argument, and to run once over all of them.
 */
#include "server/store/postgres_statement.h"

#include "common/base/text.h"

#include <assert.h>
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BINARY = 1
};

/* The numbers of built-in types and of their arrays, which never change. */
static const Oid types[] = {[RJ_SQL_INT] = 20, [RJ_SQL_TEXT] = 25, [RJ_SQL_BLOB] = 17};
static const Oid array_types[] = {[RJ_SQL_INT] = 1016, [RJ_SQL_TEXT] = 1009, [RJ_SQL_BLOB] = 1001};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

void rj_statement_make(rj_rows *rows, const char *sql)
{
    static const char *const verbs[] = {"INSERT INTO ", "UPDATE ", "DELETE FROM "};
    rj_statement *made = rows->prepared = calloc(1, sizeof *made);
    if (!made || !(made->sql = strdup(sql))) {
        rj_db_fail_memory(rows->db);
        return;
    }
    made->changes = !starts_with(sql, "SELECT ");
    for (size_t i = 0; i < RJ_COUNT(verbs); i++) {
        if (!starts_with(sql, verbs[i]))
            continue;
        const char *table = sql + strlen(verbs[i]);
        snprintf(made->table, sizeof made->table, "%.*s", (int)strcspn(table, " ("), table);
    }
    /* Rows of nearly every other table go with these. */
    if (starts_with(sql, "DELETE FROM players") || starts_with(sql, "DELETE FROM boards"))
        made->table[0] = '\0';
}

void rj_statement_free(rj_rows *rows)
{
    rj_statement *statement = rj_statement_of(rows);
    if (statement && !statement->borrowed)
        PQclear(statement->result);
    if (statement)
        free(statement->sql);
    free(statement);
}

/* ---- Arguments ---- */

static int count_arguments(const rj_sql *arguments)
{
    int count = 0;
    while (arguments[count].type != RJ_SQL_END)
        count++;
    return count;
}

static size_t size_of_data(const rj_sql *value)
{
    return !value->data ? 0 : value->type == RJ_SQL_TEXT ? strlen(value->data) + 1 : value->size;
}

rj_sql *rj_arguments_copy(const rj_sql *arguments, size_t *size)
{
    size_t count = (size_t)count_arguments(arguments) + 1;
    *size = count * sizeof *arguments;
    for (size_t i = 0; i < count; i++)
        *size += size_of_data(&arguments[i]);
    rj_sql *copy = malloc(*size);
    if (!copy)
        return NULL;
    char *data = (char *)(copy + count);
    for (size_t i = 0; i < count; i++) {
        copy[i] = arguments[i];
        if (arguments[i].data) {
            copy[i].data = data;
            data = mempcpy(data, arguments[i].data, size_of_data(&arguments[i]));
        }
    }
    return copy;
}

bool rj_argument_equal(const rj_sql *left, const rj_sql *right)
{
    if (left->type != right->type || left->number != right->number || left->size != right->size)
        return false;
    if (!left->data || !right->data)
        return left->data == right->data;
    return left->type == RJ_SQL_TEXT ? strcmp(left->data, right->data) == 0
                                     : memcmp(left->data, right->data, left->size) == 0;
}

/* Gives its size, or -1 for NULL. */
static int add_value(rj_buffer *out, const rj_sql *value)
{
    size_t before = out->size;
    if (value->type == RJ_SQL_INT)
        rj_buffer_add(out, &(uint64_t){htobe64((uint64_t)value->number)}, sizeof(uint64_t));
    else if (!value->data)
        return -1;
    else if (value->type == RJ_SQL_BLOB)
        rj_buffer_add(out, value->data, value->size);
    else /* PostgreSQL refuses text that is not UTF-8, which SQLite would store. */
        rj_text_rewrite(out, value->data, strlen(value->data), rj_text_keep);
    return (int)(out->size - before);
}

/* Its dimensions, whether it has NULLs (which is not read), its type, its length and its first
 * index; then each value after its size. Gives the size of it all. */
static int add_array(rj_buffer *out, const rj_sql *const *lists, size_t count, int column)
{
    size_t before = out->size;
    uint32_t head[] = {htobe32(1), 0, htobe32(types[lists[0][column].type]),
                       htobe32((uint32_t)count), htobe32(1)};
    rj_buffer_add(out, head, sizeof head);
    for (size_t i = 0; i < count; i++) {
        size_t at = out->size;
        uint32_t size = 0;
        rj_buffer_add(out, &size, sizeof size);
        size = htobe32((uint32_t)add_value(out, &lists[i][column]));
        if (!out->failed)
            memcpy(out->data + at, &size, sizeof size);
    }
    return (int)(out->size - before);
}

/* ---- The form for a set ---- */

/* Adds a part of a statement, in which ?1 becomes the column given1, and so on. */
static void add_part(rj_buffer *out, const char *sql, const char *end)
{
    for (bool quoted = false; sql < end; sql++) {
        quoted ^= *sql == '\'';
        if (!quoted && *sql == '?') {
            rj_buffer_add_text(out, "given");
        } else if (!quoted && starts_with(sql, "{place}")) {
            rj_buffer_add_text(out, "given_place");
            sql += strlen("{place}") - 1;
        } else {
            rj_buffer_add_byte(out, *sql);
        }
    }
}

/* Arrays in a select list are read side by side, where each in FROM would be copied first. One
 * length is hidden from the planner, which would otherwise plan anew for every small set. */
static void add_source(rj_buffer *out, int count)
{
    rj_buffer_add_text(out, " FROM (SELECT unnest((SELECT $1)) AS given1, ");
    for (int i = 2; i <= count; i++)
        rj_buffer_printf(out, "unnest($%d) AS given%d, ", i, i);
    rj_buffer_add_text(out, "generate_subscripts($1, 1) AS given_place) AS given");
}

static const char *closing_bracket(const char *inside)
{
    for (int depth = 1;; inside++) {
        assert(*inside);
        depth += (*inside == '(') - (*inside == ')');
        if (depth == 0)
            return inside;
    }
}

static void write_for_set(rj_buffer *out, const char *sql, int count)
{
    const char *end = sql + strlen(sql);
    if (starts_with(sql, "SELECT ")) {
        /* OFFSET keeps the planner from making one join of it, which could read a whole table. */
        rj_buffer_add_text(out, "SELECT found.*, given_place");
        add_source(out, count);
        rj_buffer_add_text(out, ", LATERAL (SELECT * FROM (");
        add_part(out, sql, end);
        rj_buffer_add_text(out, ") AS each_list OFFSET 0) AS found");
    } else if (starts_with(sql, "UPDATE ")) {
        const char *where = strstr(sql, " WHERE ");
        assert(where);
        add_part(out, sql, where);
        add_source(out, count);
        add_part(out, where, end);
    } else {
        const char *values = strstr(sql, " VALUES (");
        assert(values);
        const char *row = values + strlen(" VALUES ("), *row_end = closing_bracket(row);
        add_part(out, sql, values);
        rj_buffer_add_text(out, " SELECT ");
        add_part(out, row, row_end);
        add_source(out, count);
        add_part(out, row_end + 1, end);
    }
}

/* ---- Sending ---- */

static char *name_for(rj_rows *rows, size_t count)
{
    return count > 1 ? rj_statement_of(rows)->name_for_set : rj_statement_of(rows)->name;
}

void rj_statement_prepare(rj_rows *rows, const rj_sql *arguments, size_t count)
{
    rj_db *db = rows->db;
    if (name_for(rows, count)[0] || rj_db_failed(db))
        return;
    /* So that a failure here is this statement's own. */
    rj_link_settle(db);
    Oid wanted[RJ_MAX_ARGUMENTS];
    int width = count_arguments(arguments);
    for (int i = 0; i < width; i++)
        wanted[i] = (count > 1 ? array_types : types)[arguments[i].type];
    rj_buffer for_set = {0};
    if (count > 1)
        write_for_set(&for_set, rows->sql, width);
    if (for_set.failed)
        rj_db_fail_memory(db);

    if (!rj_db_failed(db)) {
        char name[sizeof rj_statement_of(rows)->name];
        snprintf(name, sizeof name, "s%u", db->link.names++);
        const char *sql = count > 1 ? for_set.data : rj_statement_of(rows)->sql;
        rj_link_sent(db, PQsendPrepare(db->connection, name, sql, width, wanted));
        PQclear(rj_link_last(db));
        if (db->failure == RJ_INTERNAL)
            rj_error_at(&db->why, "%.60s", rows->sql);
        if (!rj_db_failed(db))
            memcpy(name_for(rows, count), name, sizeof name);
    }
    rj_buffer_free(&for_set);
}

void rj_statement_send(rj_rows *rows, const rj_sql *const *lists, size_t count)
{
    rj_db *db = rows->db;
    const char *values[RJ_MAX_ARGUMENTS];
    int sizes[RJ_MAX_ARGUMENTS], formats[RJ_MAX_ARGUMENTS], width = count_arguments(lists[0]);
    bool queues = rj_link_has_queue(db);
    rj_statement_prepare(rows, lists[0], count);

    rj_buffer bytes = {0};
    for (int i = 0; i < width; i++)
        sizes[i] = count > 1 ? add_array(&bytes, lists, count, i) : add_value(&bytes, &lists[0][i]);
    if (bytes.failed)
        rj_db_fail_memory(db);
    const char *next = rj_buffer_text(&bytes);
    for (int i = 0; i < width && !bytes.failed; i++) {
        formats[i] = BINARY;
        values[i] = sizes[i] < 0 ? NULL : next;
        next += sizes[i] < 0 ? 0 : sizes[i];
    }
    if (queues)
        rj_link_queue(db);
    if (!rj_db_failed(db))
        rj_link_sent(db, PQsendQueryPrepared(db->connection, name_for(rows, count), width, values,
                                             sizes, formats, BINARY));
    rj_buffer_free(&bytes);
}
