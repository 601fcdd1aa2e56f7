/* The game interface: the one header that a `library` game includes.
 *
 * The state is one block of plain data with no pointers. It is zeroed before rj_core_init, and a
 * snapshot is a copy of it. A core keeps nothing outside the state, and reads no clock or file. */
#ifndef RJ_CORE_H
#define RJ_CORE_H

#include <stddef.h>
#include <stdint.h>

#define RJ_CORE_ABI 1

/* What rj_core_step returns. */
enum {
    RJ_CORE_PLAYING = 0,
    RJ_CORE_WON = 1,
    RJ_CORE_LOST = 2,
    RJ_CORE_ILLEGAL = 3,
};

uint32_t rj_core_abi(void);
size_t rj_core_state_size(void);
/* `start` holds the manifest's start values, in its order. */
void rj_core_init(void *state, uint64_t seed, uint32_t players, const int64_t *start);
/* `lanes` holds, for each player in turn, the button word and then each axis. */
int32_t rj_core_step(void *state, const int32_t *lanes);
int64_t rj_core_score(const void *state);

/* Optional. */
uint64_t rj_core_hash(const void *state);
int64_t rj_core_stat(const void *state, uint32_t index);

#endif
