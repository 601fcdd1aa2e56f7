/* The words that no new name may have. */
#ifndef RJ_STORE_WORDS_H
#define RJ_STORE_WORDS_H

#include "server/store/store.h"

void rj_store_clear_words(rj_db *db, bool whole);
void rj_store_add_word(rj_db *db, const char *word, bool whole, const char *pattern);

/* In the order in which they were added. The text lasts for the visit. */
void rj_store_each_word(rj_db *db, bool whole, void (*visit)(const char *word, void *context),
                        void *context);
/* Is `letters` LIKE any word's pattern? */
bool rj_store_words_match(rj_db *db, const char *letters);

#endif
