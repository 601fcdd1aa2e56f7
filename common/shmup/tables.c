#include "common/shmup/tables.h"

#include "common/shmup/maths.h"

enum {
    SNIPE,
    STREAM,
    TRIDENT,
    FAN,
    WIDE_FAN,
    WALL,
    RAIN,
    RING,
    DENSE_RING,
    PULSE,
    SPIRAL,
    BACK_SPIRAL,
    GALAXY,
    BACK_GALAXY,
    FLOWER,
    CANNON,
    BARRAGE,
};

const int16_t rj_shmup_bullet_radius[LOOK_COUNT] = {
    [LOOK_AIMED] = 2 * PIXEL, [LOOK_FAN] = 2 * PIXEL,   [LOOK_SPIRAL] = 2 * PIXEL,
    [LOOK_RING] = 2 * PIXEL,  [LOOK_HEAVY] = 4 * PIXEL,
};

/* clang-format off */
const shmup_pattern rj_shmup_patterns[] = {
    /*               look         aimed ways spread spin speed boost scatter period burst rest */
    [SNIPE]       = {LOOK_AIMED,  true,   1,    1,    0,   84,   10,    12,     7,    2,   90},
    [STREAM]      = {LOOK_AIMED,  true,   1,    1,    0,  100,    6,     6,     6,    5,   80},
    [TRIDENT]     = {LOOK_AIMED,  true,   3,   64,    0,   72,    0,    10,     1,    1,   80},
    [FAN]         = {LOOK_FAN,    true,   7,   44,    0,   50,    8,     6,    12,    3,   84},
    [WIDE_FAN]    = {LOOK_FAN,    true,  11,   40,    0,   52,    8,     8,    14,    3,   80},
    [WALL]        = {LOOK_FAN,    false, 15,   30,    0,   54,    0,    15,    30,    3,   60},
    [RAIN]        = {LOOK_FAN,    false,  3,   70,    0,   52,    0,    24,     1,    1,   44},
    [RING]        = {LOOK_RING,   false, 20,    0,   25,   42,    6,     8,    14,    2,   84},
    [DENSE_RING]  = {LOOK_RING,   false, 28,    0,   18,   50,    6,     6,    16,    2,   84},
    [PULSE]       = {LOOK_RING,   true,  14,    0,    0,   44,    0,    16,     1,    1,   90},
    [SPIRAL]      = {LOOK_SPIRAL, false,  4,    0,   27,   46,    0,     2,     1,    1,    9},
    [BACK_SPIRAL] = {LOOK_SPIRAL, false,  3,    0,  -37,   54,    0,     2,     1,    1,    7},
    [GALAXY]      = {LOOK_SPIRAL, false,  6,    0,   19,   60,    0,     2,     1,    1,    8},
    [BACK_GALAXY] = {LOOK_RING,   false,  5,    0,  -23,   48,    0,     2,     1,    1,   13},
    [FLOWER]      = {LOOK_SPIRAL, false, 10,    0,   11,   46,    5,     2,     5,    5,   56},
    [CANNON]      = {LOOK_HEAVY,  true,   3,   90,    0,   84,    0,     8,     1,    1,   80},
    [BARRAGE]     = {LOOK_HEAVY,  true,   5,   72,    0,   76,   14,    10,    16,    2,   96},
};

const shmup_breed rj_shmup_breeds[ENEMY_KINDS] = {
    /*                 path      health points reach  gems */
    [ENEMY_DART]    = {PATH_DIVE,    1,   100,  6,  6,  0},
    [ENEMY_WEAVER]  = {PATH_WEAVE,   2,   150,  7,  6,  1},
    [ENEMY_RAIDER]  = {PATH_CROSS,   2,   200,  8,  5,  1},
    [ENEMY_GUNSHIP] = {PATH_HOVER,  26,   600, 11,  8,  3},
    [ENEMY_SPINNER] = {PATH_HOVER,  36,   800,  9,  9,  4},
    [ENEMY_MINE]    = {PATH_DRIFT,   6,   250,  6,  6,  1},
    [ENEMY_CARRIER] = {PATH_DRIFT,  10,   500, 10,  9,  0},
    [ENEMY_FRIGATE] = {PATH_HOVER,  90,  2500, 17, 11,  8},
};

/* A wave is {kind, count, pattern, gap, spacing, pause}; a phase, {health, range, pace, guns}. */
const shmup_stage rj_shmup_stages[SHMUP_STAGES] = {
    {
        .waves = {
            {ENEMY_GUNSHIP, 2, RING,        20, 120, 150},
            {ENEMY_DART,    6, SNIPE,       16,  22, 170},
            {ENEMY_SPINNER, 2, SPIRAL,      30, 130, 200},
            {ENEMY_CARRIER, 1, RING,         0,   0, 120},
            {ENEMY_WEAVER,  5, TRIDENT,     28,   0, 200},
            {ENEMY_GUNSHIP, 3, FAN,         50,  76, 330},
            {ENEMY_RAIDER,  5, RAIN,        36,   8, 200},
            {ENEMY_SPINNER, 2, SPIRAL,      40, 110, 260},
            {ENEMY_DART,    8, SNIPE,       12,  24, 120},
            {ENEMY_MINE,    4, PULSE,       40,  52, 260},
            {ENEMY_FRIGATE, 1, DENSE_RING,   0,   0, 200},
            {ENEMY_WEAVER,  6, TRIDENT,     30,  16, 260},
        },
        .phases = {
            {360, 56, 2, {WIDE_FAN, RING}},
            {440, 24, 1, {GALAXY, SNIPE}},
            {440, 64, 2, {DENSE_RING, CANNON}},
        },
    },
    {
        .waves = {
            {ENEMY_MINE,    5, PULSE,       30,  44, 200},
            {ENEMY_RAIDER,  6, RAIN,        26,  10, 140},
            {ENEMY_SPINNER, 3, BACK_SPIRAL, 50,  80, 340},
            {ENEMY_CARRIER, 1, DENSE_RING,   0,   0, 120},
            {ENEMY_DART,    8, STREAM,      14,  20, 200},
            {ENEMY_FRIGATE, 1, FLOWER,       0,   0, 180},
            {ENEMY_RAIDER,  6, TRIDENT,     30,  12, 260},
            {ENEMY_GUNSHIP, 3, WALL,        70,  76, 340},
            {ENEMY_MINE,    6, PULSE,       26,  36, 240},
            {ENEMY_WEAVER,  7, TRIDENT,     22,  12, 180},
            {ENEMY_FRIGATE, 2, WIDE_FAN,    60, 120, 260},
            {ENEMY_SPINNER, 2, SPIRAL,      20, 150, 320},
        },
        .phases = {
            {520, 60, 2, {WALL, STREAM}},
            {760,  0, 1, {GALAXY, BACK_GALAXY}},
            {600, 48, 3, {FLOWER, CANNON}},
        },
    },
    {
        .waves = {
            {ENEMY_FRIGATE, 2, DENSE_RING,  50, 120, 220},
            {ENEMY_DART,   10, STREAM,      12,  20, 240},
            {ENEMY_SPINNER, 2, GALAXY,      40, 130, 260},
            {ENEMY_CARRIER, 1, FLOWER,       0,   0, 140},
            {ENEMY_GUNSHIP, 4, FAN,         40,  56, 300},
            {ENEMY_RAIDER,  8, RAIN,        22,   8, 160},
            {ENEMY_FRIGATE, 1, BARRAGE,      0,   0, 100},
            {ENEMY_MINE,    6, RING,        36,  38, 360},
            {ENEMY_WEAVER,  8, TRIDENT,     20,  14, 160},
            {ENEMY_SPINNER, 3, BACK_SPIRAL, 30,  84, 320},
            {ENEMY_GUNSHIP, 2, CANNON,      40, 150, 100},
            {ENEMY_FRIGATE, 2, FLOWER,      70, 110, 420},
        },
        .phases = {
            {640, 64, 2, {DENSE_RING, BARRAGE}},
            {760, 32, 2, {FLOWER, WIDE_FAN}},
            {900, 20, 1, {GALAXY, DENSE_RING}},
        },
    },
};
/* clang-format on */
