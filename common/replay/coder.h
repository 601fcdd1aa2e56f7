/* The arithmetic under `packed`: yes-or-no decisions in a binary range coder, each with a chance
 * that is learnt as the run goes on. docs/packed.md is the specification; no number here may
 * change.
 *
 * One set of calls both writes and reads. Each takes the value to write, which a reader ignores,
 * and returns the value that was coded, so the model above is written once.
 *
 * The chance is a logistic regression. Each context of a decision owns a weight; their sum is the
 * log of the odds. A weight also carries its variance, and moves in proportion to it: a context
 * that is new learns in a step or two, and one that is well known hardly stirs. That matters
 * because a run is a few thousand decisions, too few for counters and a mixer to settle. */
#ifndef RJ_CODER_H
#define RJ_CODER_H

#include "common/base/buffer.h"

enum {
    RJ_CODER_ONE = 65536, /* chances, weights and variances are in these parts */
    RJ_CODER_SLOT_BITS = 15,
    RJ_CODER_MAX_CONTEXTS = 8,
    RJ_CODER_MIN_VARIANCE = 512,
    RJ_CODER_MAX_WEIGHT = 1 << 20,
};

typedef struct {
    int32_t weight, variance; /* a variance of 0: not used yet */
} rj_slot;

typedef struct {
    uint32_t low, high, code;
    rj_buffer *out; /* NULL in a reader */
    const uint8_t *in;
    size_t size, next; /* past the end, a reader sees zeros */
    uint32_t steps;
    rj_slot *slots;
} rj_coder;

typedef struct {
    uint32_t slot;
    int32_t prior; /* the variance that the slot starts with */
} rj_context;

static inline rj_context rj_coder_context(uint32_t id, int32_t a, int32_t b, int32_t c,
                                          int32_t prior_sixteenths)
{
    uint32_t hash = id * 0x3779b1f1u + (uint32_t)a * 0x9e3779b1u + (uint32_t)b * 0x85ebca6bu +
                    (uint32_t)c * 0xc2b2ae35u;
    return (rj_context){hash >> (32 - RJ_CODER_SLOT_BITS), prior_sixteenths * (RJ_CODER_ONE / 16)};
}

static inline uint32_t rj_coder_take(rj_coder *coder)
{
    size_t at = coder->next++;
    return at < coder->size ? coder->in[at] : 0;
}

/* `chance` is that of a yes. */
static inline bool rj_coder_step(rj_coder *coder, uint32_t chance, bool yes)
{
    uint32_t middle = coder->low + (uint32_t)((uint64_t)(coder->high - coder->low) * chance >> 16);
    if (!coder->out)
        yes = coder->code <= middle;
    coder->high = yes ? middle : coder->high;
    coder->low = yes ? coder->low : middle + 1;
    coder->steps++;

    while ((coder->low ^ coder->high) >> 24 == 0) {
        if (coder->out)
            rj_buffer_add_byte(coder->out, (int)(coder->low >> 24));
        else
            coder->code = coder->code << 8 | rj_coder_take(coder);
        coder->low <<= 8;
        coder->high = coder->high << 8 | 0xff;
    }
    return yes;
}

static inline int32_t rj_coder_clamp(int32_t value, int32_t limit)
{
    return value < -limit ? -limit : value > limit ? limit : value;
}

/* 1 / (1 + e^-x), in straight lines between the halves from -8 to 8. */
static inline int32_t rj_coder_chance(int32_t log_odds)
{
    static const uint16_t curve[33] = {
        22,    36,    60,    98,    162,   267,   439,   720,   1179,  1921,  3108,
        4971,  7812,  11955, 17625, 24743, 32768, 40793, 47911, 53581, 57724, 60565,
        62428, 63615, 64357, 64816, 65097, 65269, 65374, 65438, 65476, 65500, 65514};
    int32_t x = rj_coder_clamp(log_odds >> 8, 2047) + 2048, part = x & 127;
    return (curve[x >> 7] * (128 - part) + curve[(x >> 7) + 1] * part) >> 7;
}

/* Inlined so that its loops unroll for each kind of decision. */
static inline __attribute__((always_inline)) bool
rj_coder_decide(rj_coder *coder, const rj_context *contexts, size_t count, bool yes)
{
    int64_t variances[RJ_CODER_MAX_CONTEXTS], doubt = 0;
    int32_t log_odds = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        const rj_slot *slot = &coder->slots[contexts[i].slot];
        variances[i] = slot->variance != 0 ? slot->variance : contexts[i].prior;
        doubt += variances[i];
        log_odds += slot->weight;
    }

    int64_t chance = rj_coder_chance(log_odds), spread = chance * (RJ_CODER_ONE - chance) >> 16;
    int64_t gain = UINT32_MAX / (uint32_t)(RJ_CODER_ONE + (doubt * spread >> 16));
    yes = rj_coder_step(coder, (uint32_t)chance, yes);

    int64_t push = (yes * RJ_CODER_ONE - chance) * gain >> 16, shrink = spread * gain >> 16;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        rj_slot *slot = &coder->slots[contexts[i].slot];
        int64_t left = variances[i] - (variances[i] * variances[i] * shrink >> 32);
        slot->weight = rj_coder_clamp(slot->weight + (int32_t)(variances[i] * push >> 16),
                                      RJ_CODER_MAX_WEIGHT);
        slot->variance = left < RJ_CODER_MIN_VARIANCE ? RJ_CODER_MIN_VARIANCE : (int32_t)left;
    }
    return yes;
}

#endif
