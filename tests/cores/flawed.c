/* A library with one flaw, chosen by -DFLAW=NAME, that first shows on frame 10. */
#include "common/core.h"

#include <stdlib.h>
#include <time.h>

enum {
    NONE,
    CLOCK,
    GENERATOR,
    LEFTOVER,
    OUTSIDE,
    POINTER,
    HASH_CHANGES,
    NO_SUCH_OUTCOME,
    HUGE_SCORE,
};

#ifndef FLAW
#define FLAW NONE
#endif
#ifndef ROOM
#define ROOM 0 /* more bytes of state */
#endif

typedef struct {
    int64_t frame, score, *tally;
} game;

static int64_t runs, steps;

uint32_t rj_core_abi(void)
{
    return RJ_CORE_ABI;
}

size_t rj_core_state_size(void)
{
    return sizeof(game) + ROOM;
}

void rj_core_init(void *state, uint64_t seed, uint32_t players, const int64_t *start)
{
    (void)seed, (void)players, (void)start;
    game *g = state;
    g->tally = FLAW == POINTER ? &g->score : NULL;
    runs++;
    steps = 0;
}

int32_t rj_core_step(void *state, const int32_t *lanes)
{
    game *g = state;
    g->score += lanes[0];
    if (g->frame++ < 10)
        return RJ_CORE_PLAYING;
    switch (FLAW) {
    case CLOCK:
        g->score += time(NULL);
        break;
    case GENERATOR:
        g->score += rand();
        break;
    case LEFTOVER:
        g->score += runs;
        break;
    case OUTSIDE:
        g->score += ++steps;
        break;
    case POINTER:
        ++*g->tally;
        break;
    case HASH_CHANGES:
        g->score += steps;
        break;
    case HUGE_SCORE:
        g->score = INT64_C(1) << 53;
        return RJ_CORE_WON;
    default:
        break;
    }
    return FLAW == NO_SUCH_OUTCOME ? 7 : RJ_CORE_PLAYING;
}

int64_t rj_core_score(const void *state)
{
    return ((const game *)state)->score;
}

#ifndef NO_HASH
uint64_t rj_core_hash(const void *state)
{
    steps += FLAW == HASH_CHANGES;
    return (uint64_t)rj_core_score(state);
}
#endif
