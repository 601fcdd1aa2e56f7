/* Everything that grows has a limit here, with its reason. Those that an operator can change are
 * in the table of settings instead. docs/limits.md lists both for users. */
#ifndef RJ_LIMITS_H
#define RJ_LIMITS_H

#include <stdint.h>

/* ---- Replays and games ---- */
#define RJ_MAX_SAFE_INTEGER INT64_C(9007199254740991) /* 2^53-1: exact in every engine's double */
#define RJ_MAX_PLAYERS 8                              /* in one run */
#define RJ_MAX_BUTTONS 31                             /* a button word is a positive int32 */
#define RJ_MAX_AXES 8                                 /* for each player */
#define RJ_MAX_LANES (RJ_MAX_PLAYERS * (1 + RJ_MAX_AXES))
#define RJ_MAX_FRAMES 16777216 /* three days at 60 frames a second */
#define RJ_MAX_START 32        /* start values: they are held in fixed arrays */
#define RJ_MAX_STATS 32        /* stats, likewise */
#define RJ_MAX_ID 64           /* bytes in the id of a game or a board, or in a version */
#define RJ_MAX_KEY 32          /* bytes in the name of a button, axis, start value or stat */
#define RJ_MAX_TITLE 200       /* bytes in the title of a game or a board */
#define RJ_MAX_HASH 64         /* characters in a state hash: a SHA-256 in hex */
#define RJ_MAX_META 4096       /* bytes of `meta`, which is stored with every run */
#define RJ_MAX_DETAIL 768      /* bytes in an error's message: a path and a sentence or two */

#include "common/limits/boards.h"
#include "common/limits/game.h"
#include "common/limits/http.h"
#include "common/limits/replay.h"
#include "common/limits/runs.h"
#include "common/limits/store.h"
#include "common/limits/verify.h"

#endif
