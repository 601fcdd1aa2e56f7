/* The state of a game of Lander: one block of whole numbers. Lengths are in millimetres, and
 * speeds in millimetres a frame. */
#ifndef LANDER_H
#define LANDER_H

#include "core.h"

enum {
    LANDER_LEFT = 1,
    LANDER_RIGHT = 2,
};

enum {
    LANDER_WIDTH = 60000,
    LANDER_HEIGHT = 40000,
    LANDER_PAD_REACH = 4000,
    LANDER_SAFE_SPEED = 100,
};

typedef struct {
    int32_t x, y, dx, dy;
    int32_t pad, fuel, burn, score;
} lander;

#endif
