/* The tables of a schema version, for code that moves rows without knowing what they mean. */
#ifndef RJ_TABLES_H
#define RJ_TABLES_H

#include "server/store/db.h"

typedef struct {
    char name[RJ_MAX_KEY + 1];
    int type; /* RJ_SQL_INT, RJ_SQL_TEXT or RJ_SQL_BLOB */
    bool key;
} rj_column;

typedef struct {
    char name[RJ_MAX_KEY + 1];
    size_t column_count;
    rj_column columns[RJ_MAX_ARGUMENTS];
} rj_table;

typedef struct {
    int64_t version;
    size_t count;
    rj_table tables[RJ_MAX_TABLES]; /* each after those that it refers to */
} rj_tables;

/* The caller frees `*tables`, whatever the status. */
rj_status rj_tables_describe(int64_t version, rj_tables **tables, rj_error *error);

int64_t rj_tables_count_rows(rj_db *db, const rj_tables *tables);

/* `values` has one for each column, and then RJ_SQL_END. */
typedef rj_status (*rj_row_visitor)(const rj_table *table, const rj_sql *values, void *context,
                                    rj_error *error);
/* Table by table, in the order of their keys. */
rj_status rj_tables_each_row(rj_db *db, const rj_tables *tables, rj_row_visitor visit,
                             void *context, rj_error *error);

/* The statement that adds one row. */
void rj_table_insert_sql(const rj_table *table, rj_buffer *sql);

#endif
