#include "server/store/tables.h"

#include "server/store/migrate.h"

#include <stdio.h>
#include <stdlib.h>

static void describe_columns(rj_db *db, rj_table *table)
{
    rj_rows *rows = rj_db_query(db, "SELECT name, type, pk FROM pragma_table_info(?1) ORDER BY cid",
                                RJ_ARGS(RJ_TEXT(table->name)));
    while (rj_rows_next(rows)) {
        rj_column column = {.key = rj_rows_int(rows, 2) != 0};
        const char *type = rj_rows_text(rows, 1);
        column.type = strcmp(type, "TEXT") == 0    ? RJ_SQL_TEXT
                      : strcmp(type, "BYTEA") == 0 ? RJ_SQL_BLOB
                                                   : RJ_SQL_INT;
        if (!rj_text_copy(column.name, sizeof column.name, rj_rows_text(rows, 0)) ||
            table->column_count == RJ_COUNT(table->columns) ||
            (column.type == RJ_SQL_INT && !strstr(type, "INT")))
            rj_db_fail(db, RJ_INTERNAL, "cannot copy the column %s.%s", table->name, column.name);
        else
            table->columns[table->column_count++] = column;
    }
    rj_rows_close(rows);
}

/* The migrations are played into a scratch database, so that the answer is the same whichever
 * database the rows are in and whatever else an operator has put there. */
rj_status rj_tables_describe(int64_t version, rj_tables **described, rj_error *error)
{
    rj_tables *tables = *described = calloc(1, sizeof *tables);
    if (!tables)
        return rj_fail_memory(error);
    tables->version = version;

    rj_db_place scratch = {.driver = &rj_sqlite, .address = "", .name = "the schema"};
    rj_db *db;
    rj_status status = rj_db_open(&scratch, RJ_DB_COMMAND_WRITE, &db, error);
    if (status != RJ_OK)
        return status;
    rj_schema_apply(db, 0, version);
    rj_rows *rows = rj_db_query(db, rj_sqlite.list_tables, NULL);
    while (rj_rows_next(rows)) {
        rj_table *table = &tables->tables[tables->count];
        if (tables->count == RJ_MAX_TABLES ||
            !rj_text_copy(table->name, sizeof table->name, rj_rows_text(rows, 0))) {
            rj_db_fail(db, RJ_INTERNAL, "cannot copy the table %s", rj_rows_text(rows, 0));
            break;
        }
        describe_columns(db, table);
        tables->count++;
    }
    rj_rows_close(rows);
    status = rj_db_status(db, RJ_OK, error);
    rj_db_close(db);
    return status;
}

static void add_names(rj_buffer *sql, const rj_table *table, bool only_keys, const char *before)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (only_keys && !table->columns[i].key)
            continue;
        rj_buffer_printf(sql, "%s%s", before, table->columns[i].name);
        before = ", ";
    }
}

void rj_table_insert_sql(const rj_table *table, rj_buffer *sql)
{
    rj_buffer_printf(sql, "INSERT INTO %s", table->name);
    add_names(sql, table, false, " (");
    for (size_t i = 0; i < table->column_count; i++)
        rj_buffer_printf(sql, "%s?%zu", i == 0 ? ") VALUES (" : ", ", i + 1);
    rj_buffer_add_byte(sql, ')');
}

int64_t rj_tables_count_rows(rj_db *db, const rj_tables *tables)
{
    int64_t count = 0;
    for (size_t i = 0; i < tables->count; i++) {
        char sql[128];
        snprintf(sql, sizeof sql, "SELECT count(*) FROM %s", tables->tables[i].name);
        count += rj_db_number(db, sql, NULL, 0);
    }
    return count;
}

static rj_sql value_of(rj_rows *rows, const rj_column *column, int index)
{
    rj_sql value = {.type = RJ_SQL_BLOB};
    if (rj_rows_null(rows, index))
        return (rj_sql){.type = RJ_SQL_NULL};
    if (column->type == RJ_SQL_INT)
        return RJ_INT(rj_rows_int(rows, index));
    if (column->type == RJ_SQL_TEXT)
        return RJ_TEXT(rj_rows_text(rows, index));
    value.data = rj_rows_blob(rows, index, &value.size);
    return value;
}

static rj_status each_row(rj_db *db, const rj_table *table, rj_row_visitor visit, void *context,
                          rj_error *error)
{
    rj_buffer sql = {0};
    add_names(&sql, table, false, "SELECT ");
    rj_buffer_printf(&sql, " FROM %s", table->name);
    add_names(&sql, table, true, " ORDER BY ");

    rj_status status = rj_buffer_status(&sql, error);
    rj_rows *rows = status == RJ_OK ? rj_db_stream(db, sql.data, NULL) : NULL;
    rj_sql values[RJ_MAX_ARGUMENTS + 1] = {0};
    while (status == RJ_OK && rj_rows_next(rows)) {
        for (size_t i = 0; i < table->column_count; i++)
            values[i] = value_of(rows, &table->columns[i], (int)i);
        status = visit(table, values, context, error);
    }
    rj_rows_close(rows);
    rj_buffer_free(&sql);
    return rj_db_status(db, status, error);
}

rj_status rj_tables_each_row(rj_db *db, const rj_tables *tables, rj_row_visitor visit,
                             void *context, rj_error *error)
{
    rj_status status = RJ_OK;
    for (size_t i = 0; status == RJ_OK && i < tables->count; i++)
        status = each_row(db, &tables->tables[i], visit, context, error);
    return status;
}
