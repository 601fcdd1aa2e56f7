/* The model of `packed`. docs/packed.md is the specification; no context here may change.
 *
 * A run is coded as its changes. Each says which lanes changed and how, and then for how many
 * frames nothing more did, so a button that is held costs no time to decode. A header says which
 * buttons and axes the run uses at all, and the step that each axis moves in: a key that is mapped
 * to -127, 0 and 127 is then coded as -1, 0 and 1.
 *
 * Nothing is known beforehand about any game. Every weight starts at even odds, and the contexts
 * say only what might matter: how long a button has been held, what is held with it, where an axis
 * is and how it was just moving. An axis is seen in a mirror where it is negative, so that left
 * and right teach each other. */
#include "common/replay/model.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_NUMBER = 1 << 25, /* above any count of frames or any move of an axis */
    NEAR = 4,             /* a value this close is cheaper to reach by its distance */
};

/* The questions about a lane. */
enum {
    CHANGED,
    ZERO,
    OLD
};

typedef struct {
    int32_t index, player;
    bool is_axis;
    uint32_t use;  /* the buttons that are ever pressed, or the axis's step; 0 if it stays idle */
    int32_t value; /* in steps */
    int32_t old;   /* of an axis: the last value before it that was not 0 */
    uint32_t since;
    int32_t move, lead_in; /* of an axis: its last move, and its move on the frame before that */
} lane;

typedef struct {
    int32_t signs; /* of the axes, two bits each */
    uint32_t since[RJ_MAX_BUTTONS];
} player;

/* What one change was made of. */
typedef struct {
    int32_t lanes;   /* bit i % 31: lane i changed */
    int32_t pressed; /* the buttons that the last player to change any pressed */
    int32_t reach;   /* the size of the value of the last axis that moved */
    const player *player;
} change;

typedef struct {
    rj_coder coder;
    uint32_t now, gap; /* the frame, and the frames since the change before */
    change current;
    uint32_t width, used;
    lane lanes[RJ_MAX_LANES]; /* those in use */
    player players[RJ_MAX_PLAYERS];
} model;

/* One lane's recent past, as seen from the present frame. */
typedef struct {
    int32_t age, mirror;
    int32_t last, before; /* the moves of one and of two frames ago */
} history;

#define CONTEXT rj_coder_context
#define DECIDE(m, contexts, yes) rj_coder_decide(&(m)->coder, contexts, RJ_COUNT(contexts), yes)

/* The number of bits in the size of `value`, with its sign. */
static int32_t coarse(int32_t value)
{
    int32_t bits = 31 - __builtin_clz(2 * (uint32_t)abs(value) + 1);
    return value < 0 ? -bits : bits;
}

/* The same in half steps: 0, 1, 2, 3, 4-5, 6-7, 8-11 and so on. */
static int32_t fine(int32_t value)
{
    int32_t size = abs(value), bits = coarse(size);
    int32_t step = size < 4 ? size : 2 * bits - 2 + (size >> (bits - 2) & 1);
    return value < 0 ? -step : step;
}

static bool code_even(model *m, bool yes)
{
    return rj_coder_step(&m->coder, RJ_CODER_ONE / 2, yes);
}

/* Is the number at least `bound`? `digit` is 0 while its size is sought, then 1, 2... */
typedef bool question(model *m, const void *about, int32_t bound, int32_t digit, bool yes);

/* A number from 1 up: doubles a bound until it is too high, then halves what is left. */
static inline __attribute__((always_inline)) int32_t code_number(model *m, question *ask,
                                                                 const void *about, int32_t number)
{
    int32_t found = 1;
    while (found < MAX_NUMBER && ask(m, about, 2 * found, 0, number >= 2 * found))
        found *= 2;
    for (int32_t half = found / 2, digit = 1; half > 0; half /= 2, digit++)
        found += ask(m, about, found + half, digit, number >= found + half) ? half : 0;
    return found;
}

static bool ask_even(model *m, const void *about, int32_t bound, int32_t digit, bool yes)
{
    (void)about, (void)bound, (void)digit;
    return code_even(m, yes);
}

static uint32_t code_count(model *m, uint32_t count)
{
    return (uint32_t)code_number(m, ask_even, NULL, (int32_t)count + 1) - 1;
}

static inline __attribute__((always_inline)) bool ask_gap(model *m, const void *about,
                                                          int32_t bound, int32_t digit, bool yes)
{
    const change *made = about;
    if (digit > 1)
        return code_even(m, yes);
    if (digit == 1) {
        const rj_context alone[] = {CONTEXT(1, bound, 0, 0, 4)};
        return DECIDE(m, alone, yes);
    }
    const rj_context contexts[] = {
        CONTEXT(2, bound, made->player->signs, 0, 32),
        CONTEXT(3, bound, made->pressed, made->reach, 1),
    };
    return DECIDE(m, contexts, yes);
}

/* `topic` is twice the button, plus 1 for "does any later one flip too?" */
static inline __attribute__((always_inline)) bool
ask_button(model *m, const lane *word, int32_t topic, int32_t buttons, bool yes)
{
    int32_t button = topic / 2, more = topic % 2, held = word->value >> button & 1;
    int32_t age = (int32_t)(m->now - m->players[word->player].since[button]);
    const rj_context contexts[] = {
        CONTEXT(4, topic, 0, 0, 16),
        CONTEXT(5, topic, buttons, 0, 16),
        CONTEXT(6, more, held, coarse(age), 16),
    };
    return DECIDE(m, contexts, yes);
}

static int32_t code_buttons(model *m, lane *word, int32_t wanted)
{
    int32_t buttons = word->value;
    for (uint32_t left = word->use; left != 0;) {
        int32_t button = __builtin_ctz(left);
        left &= left - 1;
        if (left != 0 &&
            !ask_button(m, word, 2 * button, buttons, (buttons ^ wanted) >> button & 1))
            continue;
        buttons ^= 1 << button;
        if (left != 0 && !ask_button(m, word, 2 * button + 1, buttons, buttons != wanted))
            left = 0;
        m->players[word->player].since[button] = m->now;
    }
    m->current.pressed = buttons & ~word->value;
    return buttons;
}

static history recall(const model *m, const lane *it)
{
    int32_t age = (int32_t)(m->now - it->since);
    return (history){.age = age,
                     .mirror = (it->value != 0 ? it->value : it->move) < 0 ? -1 : 1,
                     .last = age == 1 ? it->move : 0,
                     .before = age == 1   ? it->lead_in
                               : age == 2 ? it->move
                                          : 0};
}

static bool ask_lane(model *m, const lane *it, int32_t what, bool yes)
{
    history past = recall(m, it);
    int32_t topic = 3 * it->index + what, size = it->is_axis ? abs(it->value) : it->value != 0;
    const rj_context contexts[] = {
        CONTEXT(7, topic, 0, 0, 32),
        CONTEXT(8, topic, coarse(size), 0, 16),
        CONTEXT(9, topic, it->value, 0, 4),
        CONTEXT(10, topic, coarse(past.age), size != 0, 4),
        CONTEXT(11, topic, m->current.lanes, m->players[it->player].signs, 8),
        CONTEXT(12, topic, fine(past.last * past.mirror), coarse(past.before * past.mirror), 2),
        CONTEXT(13, topic, coarse(past.last * past.mirror), coarse((int32_t)m->gap), 4),
    };
    return DECIDE(m, contexts, yes);
}

/* Does the axis move up, as seen in its mirror? */
static bool ask_outward(model *m, const lane *axis, const history *past, bool yes)
{
    int32_t heading = (axis->move * past->mirror > 0) - (axis->move * past->mirror < 0);
    const rj_context contexts[] = {
        CONTEXT(14, axis->index, coarse(past->last * past->mirror), 0, 16),
        CONTEXT(15, axis->index, coarse(abs(axis->value)), 0, 32),
        CONTEXT(16, axis->index, fine(abs(axis->value)), heading, 4),
        CONTEXT(17, axis->index, coarse(past->before * past->mirror), heading, 4),
        CONTEXT(18, axis->index, coarse(past->age), heading, 8),
    };
    return DECIDE(m, contexts, yes);
}

/* An axis as seen along the direction in which it is moving. */
typedef struct {
    int32_t index, value, last, before;
} course;

/* How `bound` compares with a move in the same direction. */
static int32_t against(int32_t bound, int32_t move)
{
    return move > 0 ? fine(bound) - fine(move) : 99 + (move < 0);
}

static bool ask_distance(model *m, const void *about, int32_t bound, int32_t digit, bool yes)
{
    const course *axis = about;
    if (digit > 3)
        return code_even(m, yes);
    int32_t topic = 2 * axis->index + (digit > 0);
    const rj_context contexts[] = {
        CONTEXT(19, axis->index, bound, 0, 16),
        CONTEXT(20, topic, fine(axis->value + bound), 0, 8),
        CONTEXT(21, topic, axis->value + bound, fine(bound) - fine(abs(axis->value)), 4),
        CONTEXT(22, topic, coarse(axis->value), 0, 4),
        CONTEXT(23, bound, against(bound, axis->last), 0, 8),
        CONTEXT(24, digit, against(2 * bound, axis->last + axis->before), 0, 4),
    };
    return DECIDE(m, contexts, yes);
}

static int32_t code_move(model *m, const lane *axis, const history *past, int32_t wanted)
{
    int32_t value = axis->value;
    if (value != 0 && ask_lane(m, axis, ZERO, wanted == 0))
        return 0;
    if (axis->old != 0 && abs(axis->old - value) > NEAR &&
        ask_lane(m, axis, OLD, wanted == axis->old))
        return axis->old;

    bool outward = ask_outward(m, axis, past, (wanted - value) * past->mirror > 0);
    int32_t sign = outward ? past->mirror : -past->mirror;
    course ahead = {axis->index, value * sign, past->last * sign, past->before * sign};
    /* Zero has been ruled out, so a move across it does not count it. */
    int32_t distance = abs(wanted - value) - (ahead.value < 0 && wanted * sign > 0);
    distance = code_number(m, ask_distance, &ahead, distance);
    return value + sign * (distance + (ahead.value < 0 && distance >= -ahead.value));
}

static int32_t code_axis(model *m, lane *axis, int32_t wanted)
{
    history past = recall(m, axis);
    int32_t value = code_move(m, axis, &past, wanted);
    axis->move = value - axis->value;
    axis->lead_in = past.last;
    axis->old = axis->value != 0 ? axis->value : axis->old;

    uint32_t shift = 2 * ((uint32_t)axis->index % m->width - 1);
    int32_t *signs = &m->players[axis->player].signs;
    *signs = (*signs & ~(3 << shift)) | ((value > 0) + 2 * (value < 0)) << shift;
    m->current.reach = coarse(abs(value));
    return value;
}

/* Codes one change and the frames that it holds for. A reader's `wanted` is all zeros. */
static uint32_t code_change(model *m, const int32_t *wanted, uint32_t frames)
{
    m->current = (change){.player = m->players};
    for (uint32_t i = 0; i < m->used; i++) {
        lane *it = &m->lanes[i];
        int32_t value = it->is_axis ? wanted[it->index] / (int32_t)it->use : wanted[it->index];
        bool must = i + 1 == m->used && m->current.lanes == 0;
        if (!must && !ask_lane(m, it, CHANGED, value != it->value))
            continue;
        it->value = it->is_axis ? code_axis(m, it, value) : code_buttons(m, it, value);
        it->since = m->now;
        m->current.lanes |= 1 << it->index % 31;
        m->current.player = &m->players[it->player];
    }
    m->gap = (uint32_t)code_number(m, ask_gap, &m->current, (int32_t)frames);
    m->now += m->gap;
    return m->gap;
}

/* Codes the rest of the header: what each lane uses. */
static void code_uses(model *m, const rj_layout *layout, const uint32_t *uses)
{
    m->width = 1 + layout->axes;
    for (uint32_t i = 0; i < rj_layout_lanes(layout); i++) {
        lane it = {
            .index = (int32_t)i, .player = (int32_t)(i / m->width), .is_axis = i % m->width != 0};
        if (it.is_axis)
            it.use = code_count(m, uses[i]);
        for (uint32_t button = 0; !it.is_axis && button < layout->buttons; button++)
            it.use |= code_even(m, uses[i] >> button & 1) ? UINT32_C(1) << button : 0;
        if (it.use != 0)
            m->lanes[m->used++] = it;
    }
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    while (a != 1 && b != 0) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

void rj_model_write(rj_coder *coder, const rj_inputs *inputs, uint32_t max_steps)
{
    uint32_t lanes = rj_layout_lanes(&inputs->layout), uses[RJ_MAX_LANES] = {0};
    bool starts_idle = inputs->count > 0;
    for (uint32_t i = 0; i < lanes; i++) {
        bool is_axis = i % (1 + inputs->layout.axes) != 0;
        for (uint32_t event = 0; event < inputs->count; event++) {
            uint32_t size = (uint32_t)abs(rj_inputs_row(inputs, event)[i]);
            uses[i] = is_axis ? common_divisor(uses[i], size) : uses[i] | size;
        }
        starts_idle = starts_idle && inputs->rows[i] == 0;
    }

    model m = {.coder = *coder};
    code_count(&m, inputs->count - starts_idle);
    m.now = code_count(&m, starts_idle ? rj_inputs_end(inputs, 0) : 0);
    code_uses(&m, &inputs->layout, uses);
    for (uint32_t event = starts_idle; event < inputs->count && m.coder.steps <= max_steps; event++)
        code_change(&m, rj_inputs_row(inputs, event),
                    rj_inputs_end(inputs, event) - inputs->at[event]);
    *coder = m.coder;
}

static rj_status add_change(const model *m, rj_sink *sink, int32_t *row)
{
    for (uint32_t i = 0; i < m->used; i++) {
        const lane *it = &m->lanes[i];
        int64_t value = it->is_axis ? (int64_t)it->value * it->use : it->value;
        if (value < INT32_MIN || value > INT32_MAX)
            return rj_sink_refuse(sink, sink->inputs->frames, (uint32_t)it->index, value);
        row[it->index] = (int32_t)value;
    }
    return rj_sink_add(sink, row, m->gap);
}

rj_status rj_model_read(rj_coder *coder, rj_sink *sink, uint32_t max_steps)
{
    static const int32_t no_row[RJ_MAX_LANES];
    static const uint32_t no_uses[RJ_MAX_LANES];
    model m = {.coder = *coder};
    uint32_t changes = code_count(&m, 0);
    m.now = code_count(&m, 0);
    code_uses(&m, &sink->inputs->layout, no_uses);

    int32_t row[RJ_MAX_LANES] = {0};
    rj_status status = rj_sink_add(sink, row, m.now);
    if (status == RJ_OK && changes > 0 && m.used == 0)
        status = rj_fail(sink->error, RJ_INVALID_REPLAY,
                         "the header has %" PRIu32 " changes, but no lane in use", changes);
    uint32_t room = max_steps < sink->max_events ? max_steps : sink->max_events;
    if (status == RJ_OK && changes < room)
        status = rj_inputs_reserve(sink->inputs, changes + 1, sink->error);
    for (; status == RJ_OK && changes > 0; changes--) {
        code_change(&m, no_row, 0);
        if (m.coder.steps > max_steps || rj_coder_starved(&m.coder))
            break;
        status = add_change(&m, sink, row);
    }
    *coder = m.coder;
    return status;
}
