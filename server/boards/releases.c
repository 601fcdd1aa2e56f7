#include "server/boards/releases.h"

#include "server/boards/chores.h"
#include "server/boards/edits.h"
#include "server/boards/levels.h"
#include "server/store/reverify.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *const rj_runs_choices[RJ_RUNS_CHOICE_COUNT] = {"keep", "rescore", "afresh"};

typedef struct {
    const rj_board *board;
    const char *version;
    rj_move *move;
    json_t *others;
    bool out_of_memory;
} version_search;

static void note_version(const char *version, bool holds, void *context)
{
    version_search *search = context;
    if (strcmp(version, search->version) == 0)
        return;
    search->move->other_runs = true;
    search->move->other_entries |= holds && rj_board_ranks_version(search->board, version);
    search->out_of_memory |= json_array_append_new(search->others, json_string(version)) != 0;
}

rj_status rj_move_prepare(rj_db *db, rj_games *games, const rj_board *board, const char *version,
                          rj_runs_choice choice, rj_move *move, rj_error *error)
{
    version_search search = {board, version, move, json_array(), false};
    move->other_runs = move->other_entries = false;
    rj_store_each_board_version(db, board->number, note_version, &search);
    json_t *changes = json_pack("{s:[s], s:s}", "versions", version, "default_version", version);
    rj_status status = RJ_OK;
    if (!changes || search.out_of_memory ||
        (choice != RJ_RUNS_KEEP &&
         json_object_set(changes, "unranked_versions", search.others) != 0))
        status = rj_fail_memory(error);
    if (status == RJ_OK)
        status = rj_board_patch(changes, games, board, &move->board, error);
    move->changes = status == RJ_OK &&
                    (board->version_count > 1 || !rj_board_takes_version(board, version) ||
                     (move->other_runs && strcmp(board->unranked, move->board.unranked) != 0));
    json_decref(changes);
    json_decref(search.others);
    return status;
}

/* "v1.2.level-3". The version comes first, so that archived levels are still levels, of
 * "v1.2.level". False if that is too long. */
static bool archive_id(const char *id, const char *version, char archive[RJ_MAX_ID + 1])
{
    char text[2 * RJ_MAX_ID + 3];
    snprintf(text, sizeof text, "v%s.%s", version, id);
    for (char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("._-", *at))
            *at = '_';
    return rj_text_copy(archive, RJ_MAX_ID + 1, text);
}

static void mark_archived(rj_board *board, const char *version)
{
    char title[RJ_MAX_TITLE + RJ_MAX_ID + 16];
    snprintf(title, sizeof title, "%s (version %s)", board->title, version);
    rj_text_copy(board->title, sizeof board->title, title);
    board->archived = board->closed = true;
}

/* The runs stay with the board's number, so this touches two rows however many there are. */
static rj_status start_afresh(rj_db *db, const rj_board *board, rj_board *fresh,
                              const rj_deed *deed, rj_error *error)
{
    rj_board archive = *board;
    if (!archive_id(board->id, board->default_version, archive.id) ||
        rj_store_board_number(db, archive.id) != 0)
        snprintf(archive.id, sizeof archive.id, "v%" PRIx64 ".%.40s", (uint64_t)board->number,
                 board->id);
    mark_archived(&archive, board->default_version);
    archive.revision++;
    memset(fresh->unranked, 0, sizeof fresh->unranked);
    fresh->bridges = board->bridges; /* so that its periods stay those of the other levels */
    rj_status status = rj_board_store(db, &archive, RJ_CHANGE_RANKING, deed, error);
    return status == RJ_OK ? rj_board_add(db, fresh, deed, error) : status;
}

rj_status rj_move_apply(rj_db *db, const rj_board *board, rj_runs_choice choice, rj_move *move,
                        int64_t job, const rj_deed *deed, rj_error *error)
{
    if (choice == RJ_RUNS_AFRESH && move->other_entries)
        return start_afresh(db, board, &move->board, deed, error);
    if (!move->changes)
        return RJ_OK;
    if (choice == RJ_RUNS_RESCORE) {
        if (!board->frozen_by && rj_store_find_stale_bests(db, board->number).board)
            return rj_fail(error, RJ_OVERLOADED, "board \"%s\" is being ranked anew", board->id);
        move->board.frozen_by = job;
    }
    return rj_board_replace(db, board, &move->board, deed, error);
}

/* A job applies no score to a board that has left its version, and may never end if that version
 * has been removed. */
static bool awaits_its_job(rj_db *db, const rj_board *board)
{
    rj_reverification job;
    return rj_store_load_reverification(db, board->frozen_by, &job) &&
           strcmp(job.status, "running") == 0 && rj_board_takes_version(board, job.version);
}

rj_status rj_board_thaw(rj_db *db, int64_t number, int64_t job, rj_error *error)
{
    rj_board board = {0};
    rj_status status = rj_board_load(db, number, &board, error);
    if (status != RJ_OK || !board.frozen_by)
        return status == RJ_NOT_FOUND ? RJ_OK : status;
    if (board.frozen_by != job && awaits_its_job(db, &board))
        return RJ_OK;
    board.frozen_by = 0;
    board.revision++;
    status = rj_board_store(db, &board, RJ_CHANGE_RANKING, NULL, error);
    return status == RJ_OK ? rj_chore_start(db, RJ_CHORE_RANK_BOARD, number, INT64_MAX, error)
                           : status;
}

rj_status rj_move_archive_overall(rj_db *db, const rj_board *overall, const char *old_version,
                                  const rj_deed *deed, rj_error *error)
{
    rj_board archive = *overall;
    rj_buffer played = {0};
    rj_store_list_boards_with_runs(db, rj_levels_prefix(overall->overall.of).text, &played);
    rj_status status = rj_buffer_status(&played, error);
    bool wanted = played.size > 0 && archive_id(overall->id, old_version, archive.id) &&
                  archive_id(overall->overall.of, old_version, archive.overall.of) &&
                  rj_store_board_number(db, archive.id) == 0;
    rj_buffer_free(&played);
    mark_archived(&archive, old_version);
    return status == RJ_OK && wanted ? rj_board_add(db, &archive, deed, error) : status;
}

bool rj_board_is_being_rescored(rj_db *db, const rj_board *board)
{
    if (board->overall.by != RJ_NOT_OVERALL)
        return rj_store_is_being_rescored(db, board->game,
                                          rj_levels_prefix(board->overall.of).text);
    return board->frozen_by ||
           (board->unranked[0] && rj_store_is_being_rescored(db, board->game, board->id));
}
