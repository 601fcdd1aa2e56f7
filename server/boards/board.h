/* A board's settings, and the periods that follow from them. Plain data: copy it freely. */
#ifndef RJ_BOARD_H
#define RJ_BOARD_H

#include "common/sim/result.h"
#include "server/base/ids.h"
#include "server/games/games.h"

typedef struct {
    enum {
        RJ_METRIC_NONE, /* no tiebreak */
        RJ_METRIC_SCORE,
        RJ_METRIC_FRAMES,
        RJ_METRIC_STAT
    } kind;
    rj_key stat;
    bool ascending;
} rj_metric;

/* The period during which a board with runs changed its zone. It began by the old rules and
 * ends by the new, so that no period ends unannounced or opens a second time. */
typedef struct {
    int64_t period, starts, ends;
    char zone[RJ_MAX_ID + 1]; /* of the periods before it */
    int64_t shift;            /* of their starts from midnight, if the reset was a custom one */
} rj_bridge;

typedef struct {
    uint32_t count;
    rj_bridge each[RJ_MAX_ZONE_CHANGES]; /* oldest first */
} rj_bridges;

/* How a value is shown. It is a whole number of 10^-decimals of the unit, or of a second. */
typedef struct {
    enum {
        RJ_SHOW_BY_METRIC, /* frames as a time, and all else as a number */
        RJ_SHOW_NUMBER,
        RJ_SHOW_TIME
    } as;
    uint32_t decimals;
    char unit[RJ_MAX_UNIT + 1];
} rj_display;

/* An overall board takes no runs: it ranks players by their entries on the boards `of`-N. */
typedef struct {
    enum {
        RJ_NOT_OVERALL,
        RJ_BY_SUM,
        RJ_BY_POINTS
    } by;
    char of[RJ_MAX_ID + 1];
    uint32_t places;
    int32_t points[RJ_MAX_PLACES];
} rj_overall;

/* The settings whose defaults follow from others. */
enum {
    RJ_DEFAULT_OUTCOMES = 1,
    RJ_DEFAULT_TICKETS = 2,
    RJ_DEFAULT_GRACE = 4,
    RJ_DEFAULT_DUPLICATES = 8
};

typedef struct rj_board {
    int64_t number;   /* never used again, as an id can be */
    int64_t revision; /* rises with every change */
    char id[RJ_MAX_ID + 1], title[RJ_MAX_TITLE + 1], game[RJ_MAX_ID + 1];
    uint32_t players;
    char default_version[RJ_MAX_ID + 1];
    uint32_t version_count;
    char versions[RJ_MAX_BOARD_VERSIONS][RJ_MAX_ID + 1];
    char unranked[RJ_MAX_UNRANKED + 2]; /* "", or versions with a line break on each side */
    int64_t frozen_by; /* the job that is scoring its runs anew, or 0: see boards/releases.h */
    rj_metric metric, tiebreak;
    rj_display display;
    rj_overall overall;
    rj_values start;      /* as set; the rest are pinned to the manifest's defaults */
    rj_values free_start; /* only the names count */
    unsigned outcomes;    /* bit (1 << rj_outcome) for each that counts */
    enum {
        RJ_SEED_ANY,
        RJ_SEED_FIXED,
        RJ_SEED_PERIOD,
        RJ_SEED_TICKET
    } seed_rule;
    uint64_t seed;
    enum {
        RJ_RESET_NEVER,
        RJ_RESET_DAILY,
        RJ_RESET_WEEKLY,
        RJ_RESET_MONTHLY,
        RJ_RESET_CUSTOM
    } reset;
    int64_t every, from;      /* of a custom reset: its length, and a time at which one starts */
    char zone[RJ_MAX_ID + 1]; /* of the other resets; "" is UTC */
    rj_bridges bridges;
    int64_t grace; /* in seconds */
    bool guests, signed_in, closed, flag_duplicates, tickets_required, review_flagged;
    uint32_t seal_every, review_top;
    enum {
        RJ_REPLAYS_PUBLIC,
        RJ_REPLAYS_AFTER_PERIOD,
        RJ_REPLAYS_PRIVATE
    } replays;
    int64_t keep; /* 0: all */
    bool archived;
    unsigned defaults; /* an RJ_DEFAULT_ bit for each of those that nobody has set */
} rj_board;

bool rj_board_takes_version(const rj_board *board, const char *version);
/* False for a version whose runs are kept but not listed, since their scale is another. */
bool rj_board_ranks_version(const rj_board *board, const char *version);

typedef struct {
    char text[40 + RJ_MAX_UNIT];
} rj_value_shown;

/* As the pages show it: "1:23.45", "12,345.6 m". `fps` is the game's. */
rj_value_shown rj_board_show_value(const rj_board *board, double fps, int64_t value);

/* RJ_INVALID_REQUEST for text that cannot be a board's id. */
rj_status rj_board_check_id(const char *id, rj_error *error);
/* Reads an admin's or a manifest's settings, fills in the defaults and checks them against the
 * game. `before` is the board that they replace, or NULL. Errors are RJ_INVALID_REQUEST. */
rj_status rj_board_read(const json_t *settings, const char *id, rj_games *games,
                        const rj_board *before, rj_board *board, rj_error *error);
/* As that, where `changes` names only what is to differ from `before`. */
rj_status rj_board_patch(const json_t *changes, rj_games *games, const rj_board *before,
                         rj_board *board, rj_error *error);
/* Reads what rj_board_write_stored wrote, whether or not its game is still there. */
rj_status rj_board_read_stored(const char *settings, const char *id, rj_board *board,
                               rj_error *error);
/* Writes every setting, as members of an object that the caller opens and closes. */
void rj_board_write(const rj_board *board, rj_buffer *out);
/* Writes the whole object that the database holds. */
void rj_board_write_stored(const rj_board *board, rj_buffer *out);
/* The first setting whose change would make stored runs incomparable, or NULL. */
const char *rj_board_breaking_change(const rj_board *before, const rj_board *after,
                                     rj_games *games);
bool rj_metric_equal(const rj_metric *left, const rj_metric *right);

/* A period is known by the wall time at which it starts (base/zones.h), so a day has the same
 * number, name and seed in every zone. A board that never resets has one period: 0. */
typedef struct {
    char text[40];
} rj_period_id;

int64_t rj_period_at(const rj_board *board, int64_t time);
int64_t rj_period_start(const rj_board *board, int64_t period);
/* INT64_MAX for a board that never resets. */
int64_t rj_period_end(const rj_board *board, int64_t period);
/* When its grace ends. INT64_MAX likewise. */
int64_t rj_period_closes(const rj_board *board, int64_t period);
rj_period_id rj_period_name(const rj_board *board, int64_t period);
/* The period that has this name, whether or not it has begun. */
bool rj_period_find(const rj_board *board, const char *name, int64_t *period);
uint64_t rj_period_seed(const rj_secret *secret, const rj_board *board, int64_t period);
/* The period, begun and not yet closed at `now`, that has this seed. */
bool rj_period_of_seed(const rj_secret *secret, const rj_board *board, uint64_t seed, int64_t now,
                       int64_t *period);

/* Can `after` carry on the periods of `before`? It can if they differ only in the hour at which a
 * day, a week or a month begins. */
bool rj_periods_compatible(const rj_board *before, const rj_board *after);
/* Makes it do so from `now` on. True if that moves the end of any period. */
bool rj_periods_carry_on(const rj_board *before, rj_board *after, int64_t now);

#endif
