/* Geometry and chance in whole numbers, which come out the same on every machine. */
#ifndef RJ_SHMUP_MATHS_H
#define RJ_SHMUP_MATHS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    PIXEL = 64,
    WORLD_WIDTH = 240 * PIXEL,
    WORLD_HEIGHT = 320 * PIXEL,

    TURN = 1024,
    ANGLE_DOWN = TURN / 4,
    ANGLE_UP = 3 * TURN / 4,
    SINE_ONE = 1 << 14,
};

typedef struct {
    int32_t x, y;
} shmup_point;

/* The points within `reach_x` and `reach_y` of a centre. Small enough to pass in one register. */
typedef struct {
    int16_t x, y, reach_x, reach_y;
} shmup_box;

static inline int32_t shmup_min(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static inline int32_t shmup_max(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static inline int32_t shmup_clamp(int32_t value, int32_t low, int32_t high)
{
    return shmup_min(shmup_max(value, low), high);
}

static inline int32_t shmup_abs(int32_t value)
{
    return value < 0 ? -value : value;
}

static inline shmup_box shmup_box_at(int32_t x, int32_t y, int32_t reach_x, int32_t reach_y)
{
    return (shmup_box){(int16_t)x, (int16_t)y, (int16_t)reach_x, (int16_t)reach_y};
}

static inline bool shmup_box_holds(shmup_box box, int32_t x, int32_t y)
{
    bool across = shmup_abs(x - box.x) <= box.reach_x, along = shmup_abs(y - box.y) <= box.reach_y;
    return across & along; /* not &&, whose branch would often be guessed wrong */
}

/* In 1/SINE_ONE, within 0.2%: a parabola over each half turn, bent towards its own square. */
static inline int32_t shmup_sine(int32_t angle)
{
    uint32_t along = (uint32_t)angle % (TURN / 2);
    uint32_t arch = along * (TURN / 2 - along) / 4;
    int32_t size = (int32_t)((arch * 794 + arch * arch / SINE_ONE * 230) / 1024);
    return (uint32_t)angle & (TURN / 2) ? -size : size;
}

static inline int32_t shmup_sway(int32_t angle, int32_t size)
{
    return shmup_sine(angle) * size / SINE_ONE;
}

static inline shmup_point shmup_polar(int32_t angle, int32_t length)
{
    return (shmup_point){shmup_sway(angle + TURN / 4, length), shmup_sway(angle, length)};
}

/* The direction of a vector, within half a degree; down for no vector at all. */
static inline int32_t shmup_angle(int32_t x, int32_t y)
{
    int32_t across = shmup_abs(x), along = shmup_abs(y);
    int32_t longer = shmup_max(across, along);
    if (longer == 0)
        return ANGLE_DOWN;

    int32_t slope = shmup_min(across, along) * 1024 / longer;
    int32_t angle = (slope * (TURN / 8 * 1024 + 45 * (1024 - slope)) + (1 << 19)) >> 20;
    angle = along > across ? TURN / 4 - angle : angle;
    angle = x < 0 ? TURN / 2 - angle : angle;
    return y < 0 ? TURN - angle : angle;
}

/* The output step of SplitMix64: every bit of the result depends on every bit of `bits`. */
static inline uint64_t shmup_scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* From `low` to `high`, both included. */
static inline int32_t shmup_random(uint64_t *generator, int32_t low, int32_t high)
{
    *generator += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = shmup_scramble(*generator) >> 32;
    return low + (int32_t)(bits * (uint32_t)(high - low + 1) >> 32);
}

#endif
