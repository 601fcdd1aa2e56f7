#include "server/store/words.h"

#include "server/store/db.h"

void rj_store_clear_words(rj_db *db, bool whole)
{
    rj_db_run(db, "DELETE FROM refused_words WHERE whole = ?1", RJ_ARGS(RJ_INT(whole)));
}

void rj_store_add_word(rj_db *db, const char *word, bool whole, const char *pattern)
{
    rj_db_run(db,
              "INSERT INTO refused_words (position, word, whole, pattern) VALUES"
              " (coalesce((SELECT max(position) FROM refused_words), 0) + 1, ?1, ?2, ?3)",
              RJ_ARGS(RJ_TEXT(word), RJ_INT(whole), RJ_TEXT(pattern)));
}

void rj_store_each_word(rj_db *db, bool whole, void (*visit)(const char *word, void *context),
                        void *context)
{
    const rj_sql *arguments = RJ_ARGS(RJ_INT(whole));
    rj_rows *rows = rj_db_query(
        db, "SELECT word FROM refused_words WHERE whole = ?1 ORDER BY position", arguments);
    while (rj_rows_next(rows))
        visit(rj_rows_text(rows, 0), context);
    rj_rows_close(rows);
}

bool rj_store_words_match(rj_db *db, const char *letters)
{
    return rj_db_look_up_number(db, "SELECT 1 FROM refused_words WHERE ?1 LIKE pattern LIMIT 1",
                                RJ_ARGS(RJ_TEXT(letters)), 0) != 0;
}
