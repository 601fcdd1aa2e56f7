/* A game whose score a test can choose. tests/harness/games.py has the rules. */
#include "common/core.h"

#ifndef BONUS
#define BONUS 0
#endif

enum {
    ADD = 1,
    DOUBLE = 2,
    NEGATE = 4,
    WIN = 8,
    LOSE = 16,
    COIN = 32,
};

typedef struct {
    uint64_t score, coins, adds, hash;
} tally;

uint32_t rj_core_abi(void)
{
    return RJ_CORE_ABI;
}

size_t rj_core_state_size(void)
{
    return sizeof(tally);
}

void rj_core_init(void *state, uint64_t seed, uint32_t players, const int64_t *start)
{
    (void)players;
    *(tally *)state = (tally){.score = (uint64_t)start[0] + BONUS, .hash = seed};
}

int32_t rj_core_step(void *state, const int32_t *lanes)
{
    tally *t = state;
    int32_t buttons = lanes[0];
    t->hash = t->hash * 1000003 + (uint64_t)buttons + 1;
    if ((buttons & WIN) && (buttons & LOSE))
        return RJ_CORE_ILLEGAL;
    if (buttons & DOUBLE)
        t->score *= 2;
    if (buttons & ADD) {
        t->score++;
        t->adds++;
    }
    if (buttons & NEGATE)
        t->score = -t->score;
    t->coins += (buttons & COIN) != 0;
    return buttons & WIN ? RJ_CORE_WON : buttons & LOSE ? RJ_CORE_LOST : RJ_CORE_PLAYING;
}

int64_t rj_core_score(const void *state)
{
    return (int64_t)((const tally *)state)->score;
}

uint64_t rj_core_hash(const void *state)
{
    return ((const tally *)state)->hash;
}

int64_t rj_core_stat(const void *state, uint32_t index)
{
    const tally *t = state;
    return (int64_t)(index == 0 ? t->coins : t->adds);
}
