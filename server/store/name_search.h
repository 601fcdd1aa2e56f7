/* Finding players by a part of their name. */
#ifndef RJ_STORE_NAME_SEARCH_H
#define RJ_STORE_NAME_SEARCH_H

#include "server/store/store.h"

/* The players below `before` whose skeleton has `part` in it, newest first. The answer is whole
 * whatever the state of the index, which only makes it quicker. */
size_t rj_store_find_name_part(rj_db *db, const char *part, int64_t before, int64_t *players,
                               size_t capacity);

/* Is there anything for rj_store_index_names to do? */
bool rj_store_names_await_index(rj_db *db);
/* Brings one block of the index up to date. False if there was none to do. */
bool rj_store_index_names(rj_db *db);

#endif
