/* The built-in game, version 1. Its manifest is embedded as "shmup/game.json", and the same core
 * for the browser as "shmup/core.wasm". docs/shmup.md gives the rules. */
#ifndef RJ_SHMUP_H
#define RJ_SHMUP_H

#include "common/sim/sim.h"

enum {
    RJ_SHMUP_MAX_FRAMES = 432000
};

/* Uses the widest vector instructions that this processor has. */
extern const rj_core rj_shmup_core;
/* The same game with none, to hold the other against. */
extern const rj_core rj_shmup_scalar_core;

typedef struct {
    uint64_t seed;
    uint32_t players;       /* 1 or 2; 0 is 1 */
    uint32_t frames;        /* it stops here or at the finish; 0 is the game's max_frames */
    const rj_values *start; /* those that differ from the defaults; may be NULL */
    bool aim;               /* use the analog stick too */
    bool no_focus;          /* keep to the six buttons that `chars` holds */
    uint64_t style;         /* another number plays the same seed as another person would */
} rj_shmup_bot_options;

/* Plays, and fills in a whole replay with its true score. RJ_WRONG_START for a start value that the
 * game lacks or that is out of range. Always call rj_replay_free. */
rj_status rj_shmup_bot(const rj_shmup_bot_options *options, rj_replay *replay, rj_error *error);

#endif
