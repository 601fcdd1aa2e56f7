/* Boards, whose settings the store keeps as text. */
#ifndef RJ_STORE_BOARDS_H
#define RJ_STORE_BOARDS_H

#include "server/store/store.h"

typedef struct {
    int64_t number, revision;
    const char *id, *settings;
} rj_board_row;

/* The row's text lives only during the visit. */
typedef void rj_board_visitor(const rj_board_row *row, void *context);

void rj_store_each_board(rj_db *db, rj_board_visitor *visit, void *context);
void rj_store_visit_board(rj_db *db, int64_t number, rj_board_visitor *visit, void *context);
/* Both are 0 where there is no such board. */
int64_t rj_store_board_number(rj_db *db, const char *id);
int64_t rj_store_board_revision(rj_db *db, int64_t number);
/* With those that are being deleted. */
int64_t rj_store_count_boards(rj_db *db);
int64_t rj_store_count_boards_like(rj_db *db, const char *prefix);
/* The newest board with that prefix and a number up to `last`: its number and id, or 0. */
int64_t rj_store_newest_board_like(rj_db *db, const char *prefix, int64_t last,
                                   char id[RJ_MAX_ID + 1]);
bool rj_store_board_has_runs(rj_db *db, int64_t number);

/* Each appends boards' numbers, rising, as an array of int64_t. `prefix` is of their ids. */
void rj_store_list_boards_with_runs(rj_db *db, const char *prefix, rj_buffer *numbers);
void rj_store_list_boards_of_player(rj_db *db, int64_t player, rj_buffer *numbers);
/* The last period before `before` in which a board with that prefix has entries, or INT64_MIN. */
int64_t rj_store_previous_period_of_any(rj_db *db, const char *prefix, int64_t before);
/* The first after `after`, or INT64_MAX. */
int64_t rj_store_next_period_of_any(rj_db *db, const char *prefix, int64_t after);
/* Visits the versions of its runs. `holds` is false if all of one were rejected, or failed. */
void rj_store_each_board_version(rj_db *db, int64_t number,
                                 void (*visit)(const char *version, bool holds, void *context),
                                 void *context);
/* How many of its runs this value of `keep` would delete. */
int64_t rj_store_count_runs_beyond(rj_db *db, int64_t number, const char *unranked, int64_t keep);

/* Adds it, or replaces the one of that number. */
void rj_store_save_board(rj_db *db, const rj_board_row *row);
/* Hides it from every function here, and frees its id. A chore deletes its rows. */
void rj_store_mark_board_deleted(rj_db *db, int64_t number);
/* The number of its newest ticket, or 0. */
int64_t rj_store_last_board_ticket(rj_db *db, int64_t number);

/* Has this game's manifest made that board before? */
bool rj_store_manifest_board_made(rj_db *db, const char *id, const char *game);
void rj_store_add_manifest_board(rj_db *db, const char *id, const char *game);

/* These numbers are stored. */
typedef enum {
    RJ_PLAN_MAKE,
    RJ_PLAN_EDIT,
    RJ_PLAN_DELETE
} rj_plan_action;

/* A row of `planned_levels`: schema/ explains the fields. */
typedef struct {
    int64_t number;
    rj_plan_action action;
    char actor[RJ_MAX_KEY_NAME + 1];
    char id[RJ_MAX_ID + 1], start_name[RJ_MAX_KEY + 1], title[RJ_MAX_TITLE + 1];
    int64_t next, last;
    rj_buffer settings;
    bool by_manifest, delete_runs;
} rj_level_plan;

/* Adds it or moves it on, or deletes it once `next` is past `last`. */
void rj_store_save_level_plan(rj_db *db, const rj_level_plan *plan);
/* The oldest. The caller frees its settings. */
bool rj_store_load_level_plan(rj_db *db, rj_level_plan *plan);

#endif
