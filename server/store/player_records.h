/* The lists of small rows in a player's download. tests/api/test_player_data.py says where every
 * column of the schema is in that file, or why it is not. */
#ifndef RJ_STORE_PLAYER_RECORDS_H
#define RJ_STORE_PLAYER_RECORDS_H

#include "server/store/store.h"

typedef enum {
    RJ_RECORD_TEXT,
    RJ_RECORD_INT,
    RJ_RECORD_BOOL,
    RJ_RECORD_TIME,
    RJ_RECORD_JSON,
    RJ_RECORD_RUN,
    RJ_RECORD_PLAYER,
    RJ_RECORD_EVENT,
    RJ_RECORD_ACTOR,
    RJ_RECORD_ADDRESS,
    RJ_RECORD_HOOK_EVENT
} rj_record_type;

#define RJ_RECORD_FIELDS 9

typedef struct {
    const char *name;
    rj_record_type type;
} rj_record_field;

typedef struct {
    const char *name, *sql;
    rj_record_field fields[RJ_RECORD_FIELDS + 1]; /* up to one with no name */
} rj_record_list;

/* The last has no name. */
extern const rj_record_list rj_player_records[];

typedef struct {
    int64_t number;
    const char *text;
} rj_record_value;

/* Gives a value for each field, which lasts for the visit. The visitor runs no statement, and
 * returns false to stop. */
void rj_store_each_record(rj_db *db, const rj_record_list *list, int64_t player,
                          bool (*visit)(const rj_record_value *values, void *context),
                          void *context);

#endif
