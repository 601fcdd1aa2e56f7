#include "server/store/refusals.h"

#include "server/store/db.h"

void rj_store_add_refusals(rj_db *db, const rj_refusal_tally *tally)
{
    rj_db_run(db,
              "INSERT INTO refusals (board, version, code, uploads, first_at, last_at, detail)"
              " SELECT number, ?2, ?3, ?4, ?5, ?6, ?7 FROM boards WHERE number = ?1"
              " ON CONFLICT (board, version, code) DO UPDATE"
              " SET uploads = refusals.uploads + ?4, last_at = ?6, detail = ?7",
              RJ_ARGS(RJ_INT(tally->board), RJ_TEXT(tally->version),
                      RJ_TEXT(rj_status_code(tally->code)), RJ_INT(tally->uploads),
                      RJ_INT(tally->first_at), RJ_INT(tally->last_at), RJ_TEXT(tally->why.detail)));
}

void rj_store_trim_refusals(rj_db *db, int64_t since)
{
    rj_db_run(db,
              "DELETE FROM refusals WHERE (board, version, code) NOT IN"
              " (SELECT board, version, code FROM refusals WHERE last_at >= ?1"
              " ORDER BY last_at DESC LIMIT ?2)",
              RJ_ARGS(RJ_INT(since), RJ_INT(RJ_KEPT_REFUSALS)));
}

void rj_store_each_refusal(rj_db *db, int64_t board, int64_t since, rj_refusal_visitor *visit,
                           void *context)
{
    /* A board that is being deleted has an id that starts with a dot. */
    const rj_sql *arguments = RJ_ARGS(RJ_INT(board), RJ_INT(since));
    rj_rows *rows = rj_db_query(
        db,
        "SELECT board, version, code, uploads, first_at, last_at, detail, id"
        " FROM refusals JOIN boards ON number = board WHERE (?1 = 0 OR board = ?1)"
        " AND last_at >= ?2 AND substr(id, 1, 1) <> '.' ORDER BY uploads DESC, last_at DESC, code",
        arguments);
    while (rj_rows_next(rows)) {
        rj_refusal_tally tally = {.board = rj_rows_int(rows, 0),
                                  .code = rj_status_from_code(rj_rows_text(rows, 2)),
                                  .uploads = rj_rows_int(rows, 3),
                                  .first_at = rj_rows_int(rows, 4),
                                  .last_at = rj_rows_int(rows, 5)};
        rj_text_copy(tally.version, sizeof tally.version, rj_rows_text(rows, 1));
        rj_text_copy(tally.why.detail, sizeof tally.why.detail, rj_rows_text(rows, 6));
        visit(&tally, rj_rows_text(rows, 7), context);
    }
    rj_rows_close(rows);
}
