/* `outlier`: a result far beyond the player's own recent runs, or beyond the board's.
 *
 * This runs inside every accepting write, so it first glances at the board's last few runs. Most
 * results are ordinary beside those, and nothing more is read. */
#include "server/audit/signals.h"

#include "server/base/json_writer.h"

#include <inttypes.h>

enum {
    GLANCE = 8,
    MAX_BETTER = 2, /* of those: beginners leap too, but not into the board's top quarter */
    MIN_OWN_RUNS = 5,
    MIN_BOARD_RUNS = 20,
};

typedef struct {
    size_t runs, better; /* `better` counts those that beat the run being examined */
    int64_t best;
    double jump; /* the subject over the best; 0 where a ratio has no meaning */
} standing;

static standing stand(const rj_subject *subject, const int64_t *values, size_t count)
{
    bool ascending = subject->board->metric.ascending;
    standing found = {.runs = count};
    for (size_t i = 0; i < count; i++) {
        found.better += ascending ? values[i] < subject->value : values[i] > subject->value;
        if (i == 0 || (ascending ? values[i] < found.best : values[i] > found.best))
            found.best = values[i];
    }
    if (found.best > 0 && subject->value > 0)
        found.jump = ascending ? (double)found.best / (double)subject->value
                               : (double)subject->value / (double)found.best;
    return found;
}

static void flag_jump(const rj_subject *subject, const standing *found, const char *whose,
                      const char *measure, double threshold, rj_flags *flags)
{
    rj_flags_begin(flags, RJ_FLAG_OUTLIER,
                   "%" PRId64 " is %.1f times as good as %" PRId64
                   ", the best of the %s's last %zu runs; the threshold is %g",
                   subject->value, found->jump, found->best, whose, found->runs, threshold);
    rj_flags_measure(flags, measure, found->jump, threshold, 0);
    rj_json_end_object(&flags->items);
}

void rj_outlier_foresee(rj_db *db, const rj_subject *subject)
{
    int64_t values[RJ_RECENT_OWN_RUNS];
    rj_store_board_values(db, subject->board->number, GLANCE, values);
    rj_store_player_values(db, subject->board->number, subject->player, values);
}

void rj_outlier_flag(rj_db *db, const rj_subject *subject, const rj_thresholds *limits,
                     rj_flags *flags)
{
    if (subject->value <= 0)
        return;
    int64_t values[RJ_RECENT_RUNS], board = subject->board->number;
    standing glance = stand(subject, values, rj_store_board_values(db, board, GLANCE, values));
    if (glance.better > MAX_BETTER)
        return;

    standing own =
        stand(subject, values, rj_store_player_values(db, board, subject->player, values));
    if (own.runs >= MIN_OWN_RUNS && own.jump > limits->own_jump)
        flag_jump(subject, &own, "player", "own_jump", limits->own_jump, flags);

    /* A champion is far above the crowd every time. */
    bool known_for_it = own.jump > 0 && own.jump <= limits->board_jump;
    if (known_for_it || (glance.jump > 0 && glance.jump <= limits->board_jump))
        return;
    standing all = stand(subject, values, rj_store_board_values(db, board, RJ_RECENT_RUNS, values));
    if (all.runs >= MIN_BOARD_RUNS && all.jump > limits->board_jump)
        flag_jump(subject, &all, "board", "board_jump", limits->board_jump, flags);
}
