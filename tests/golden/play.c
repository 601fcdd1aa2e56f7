/* Plays shmup with nothing but its core and the C library, so that it builds for any target.
 *
 * Standard input holds numbers: the seed, the players, hash_every, the start values, and then any
 * number of rows, each a count of frames and every lane. It prints the hashes and then the score.
 */
#include "common/shmup/game.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* 0 at the end of the input. */
static int64_t read_number(void)
{
    char word[32];
    return scanf("%31s", word) == 1 ? strtoll(word, NULL, 10) : 0;
}

int main(int argc, char **argv)
{
    static shmup_game game;
    bool scalar = argc > 1 && strcmp(argv[1], "scalar") == 0;
    int64_t seed = read_number(), players = read_number(), every = read_number();
    int64_t start[START_COUNT];
    for (int i = 0; i < START_COUNT; i++)
        start[i] = read_number();
    if (players < 1 || players > SHMUP_PLAYERS || every < 1)
        return EXIT_FAILURE;

    rj_shmup_init(&game, (uint64_t)seed, (uint32_t)players, start);
    for (int64_t count, frame = 0; (count = read_number()) > 0;) {
        int32_t lanes[SHMUP_PLAYERS * SHMUP_LANES] = {0};
        for (int i = 0; i < players * SHMUP_LANES; i++)
            lanes[i] = (int32_t)read_number();
        for (; count > 0; count--) {
            (scalar ? rj_shmup_step_scalar : rj_shmup_step)(&game, lanes);
            if (++frame % every == 0)
                printf("%016" PRIx64 "\n", rj_shmup_hash(&game));
        }
    }
    printf("%" PRId64 "\n", rj_shmup_score(&game));
    return EXIT_SUCCESS;
}
