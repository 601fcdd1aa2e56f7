#include "server/runs/refusals.h"

#include "server/base/clock.h"
#include "server/runs/attempt.h"
#include "server/store/refusals.h"

#include <stdlib.h>
#include <string.h>

struct rj_refusals {
    pthread_mutex_t saving; /* so that whoever has saved can read all that was counted before */
    pthread_mutex_t lock;
    rj_buffer unsaved; /* used as a growing array of rj_refusal_tally */
};

rj_refusals *rj_refusals_open(void)
{
    rj_refusals *refusals = malloc(sizeof *refusals);
    if (refusals)
        *refusals =
            (rj_refusals){.saving = PTHREAD_MUTEX_INITIALIZER, .lock = PTHREAD_MUTEX_INITIALIZER};
    return refusals;
}

void rj_refusals_close(rj_refusals *refusals)
{
    if (refusals)
        rj_buffer_free(&refusals->unsaved);
    free(refusals);
}

static rj_refusal_tally *tally_at(const rj_buffer *tallies, size_t index)
{
    bool there = index < tallies->size / sizeof(rj_refusal_tally);
    return there ? (rj_refusal_tally *)(void *)tallies->data + index : NULL;
}

static bool same_kind(const rj_refusal_tally *one, const rj_refusal_tally *other)
{
    return one->board == other->board && one->code == other->code &&
           strcmp(one->version, other->version) == 0;
}

static void add(rj_refusals *refusals, const rj_refusal_tally *added)
{
    pthread_mutex_lock(&refusals->lock);
    size_t index = 0;
    rj_refusal_tally *tally;
    while ((tally = tally_at(&refusals->unsaved, index)) != NULL && !same_kind(tally, added))
        index++;
    if (tally) {
        tally->uploads += added->uploads;
        if (added->first_at < tally->first_at)
            tally->first_at = added->first_at;
        if (added->last_at >= tally->last_at) {
            tally->last_at = added->last_at;
            tally->why = added->why;
        }
    } else if (index < RJ_MAX_UNSAVED_REFUSALS) {
        rj_buffer_add(&refusals->unsaved, added, sizeof *added);
    }
    pthread_mutex_unlock(&refusals->lock);
}

/* The rest are about the sender or the server, and may name a player. */
static bool is_counted(rj_status code)
{
    switch (code) {
    case RJ_INVALID_REQUEST:
    case RJ_INVALID_REPLAY:
    case RJ_TOO_LARGE:
    case RJ_WRONG_GAME:
    case RJ_UNKNOWN_VERSION:
    case RJ_WRONG_SEED:
    case RJ_WRONG_START:
    case RJ_WRONG_PLAYERS:
    case RJ_TICKET_REQUIRED:
    case RJ_TICKET_INVALID:
    case RJ_BOARD_CLOSED:
    case RJ_GUESTS_NOT_ALLOWED:
    case RJ_SIGN_IN_REQUIRED:
        return true;
    default:
        return false;
    }
}

void rj_refusals_count(rj_runs *runs, int64_t board, const rj_game *game, rj_status code,
                       const rj_error *why)
{
    if (!is_counted(code))
        return;
    int64_t now = rj_clock_now();
    rj_refusal_tally one = {
        .board = board, .code = code, .uploads = 1, .first_at = now, .last_at = now, .why = *why};
    rj_text_copy(one.version, sizeof one.version, game ? game->spec.version : "");
    add(runs->refusals, &one);
}

int64_t rj_refusals_kept_since(void)
{
    return rj_clock_settled() - RJ_REFUSAL_DAYS * RJ_DAY;
}

static rj_status write_tallies(rj_db *db, void *context, rj_error *error)
{
    (void)error;
    const rj_buffer *tallies = context;
    int64_t since = rj_refusals_kept_since();
    rj_store_trim_refusals(db, since); /* so that a count which has lapsed begins again */
    for (size_t i = 0; tally_at(tallies, i); i++)
        rj_store_add_refusals(db, tally_at(tallies, i));
    rj_store_trim_refusals(db, since);
    return RJ_OK;
}

void rj_refusals_save(rj_runs *runs)
{
    rj_refusals *refusals = runs->refusals;
    pthread_mutex_lock(&refusals->saving);
    pthread_mutex_lock(&refusals->lock);
    rj_buffer taken = refusals->unsaved;
    refusals->unsaved = (rj_buffer){0};
    pthread_mutex_unlock(&refusals->lock);

    rj_error error;
    if (taken.size > 0 && rj_store_write(runs->parts.store, write_tallies, &taken, &error) != RJ_OK)
        for (size_t i = 0; tally_at(&taken, i); i++)
            add(refusals, tally_at(&taken, i));
    pthread_mutex_unlock(&refusals->saving);
    rj_buffer_free(&taken);
}
