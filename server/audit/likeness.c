/* Copies are found as a gene is found in a genome: seed, then extend.
 *
 * Each button and axis is a channel of edges. A phrase is eight edges in a row on one channel, with
 * the gaps between them but not their place in the run, so it survives a shift, and noise on one
 * channel leaves the others' phrases whole. People do not repeat a phrase to the frame. Where two
 * runs share one, it gives the offset between them, and the match is followed both ways, edge by
 * edge, for as long as most edges agree.
 *
 * An edge that only keeps up a rhythm is left out: everyone who holds down auto-fire has those. */
#include "server/audit/likeness.h"

#include <stdlib.h>
#include <string.h>

enum {
    AXIS = 31,
    PHRASE_EDGES = 8,
    HIT = 2,      /* what an edge that agrees adds to a match; one that does not costs 1 */
    GIVE_UP = 16, /* how far below its best a match may fall */
};

typedef struct {
    uint32_t frame, count;
    int32_t value;
    uint64_t moves[3]; /* the last three, each a gap and a distance */
    uint64_t window;   /* the older an edge, the further up it is shifted, until it falls out */
} channel_state;

static uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return x ^ x >> 32;
}

static void add_edge(rj_trace *trace, channel_state *state, uint32_t channel, uint32_t frame,
                     int32_t value)
{
    uint32_t gap = frame - state->frame;
    uint64_t move = (uint64_t)gap << 32 | (uint32_t)(value - state->value);
    bool in_rhythm = move == state->moves[1] && state->moves[0] == state->moves[2];
    state->moves[2] = state->moves[1];
    state->moves[1] = state->moves[0];
    state->moves[0] = move;
    state->frame = frame;
    state->value = value;
    if (in_rhythm || trace->count == RJ_MAX_EDGES)
        return;

    /* Seven gaps of nine bits each; the mask drops what is left of an eighth. */
    state->window = (state->window << 9) + scramble((uint64_t)gap << 32 | (uint32_t)value);
    uint64_t phrase = scramble((state->window & INT64_MAX) ^ scramble(channel + 1)) >> 1 | 8;
    /* An axis has many more phrases than a button, and must not crowd them out of the lowest. */
    phrase >>= channel % 32 == AXIS ? 0 : 3;
    trace->edges[trace->count++] = (rj_edge){frame, (uint16_t)channel, (int16_t)value,
                                             ++state->count >= PHRASE_EDGES ? phrase : 0};
    trace->channels[channel / 32] |= UINT32_C(1) << channel % 32;
}

static void add_edges(const rj_inputs *inputs, channel_state *states, rj_trace *trace)
{
    static const int32_t idle[RJ_MAX_LANES];
    const rj_layout *layout = &inputs->layout;
    const int32_t *before = idle;
    for (uint32_t event = 0; event < inputs->count && trace->count < RJ_MAX_EDGES; event++) {
        const int32_t *row = rj_inputs_row(inputs, event);
        uint32_t frame = inputs->at[event], lane = 0;
        channel_state *state = states;
        for (uint32_t player = 0; player < layout->players; player++) {
            for (int32_t flips = row[lane] ^ before[lane]; flips != 0; flips &= flips - 1) {
                uint32_t button = (uint32_t)__builtin_ctz((uint32_t)flips);
                add_edge(trace, state + button, 32 * lane + button, frame, row[lane] >> button & 1);
            }
            state += layout->buttons;
            lane++;
            for (uint32_t axis = 0; axis < layout->axes; axis++, lane++, state++)
                if (row[lane] != before[lane])
                    add_edge(trace, state, 32 * lane + AXIS, frame, row[lane]);
        }
        before = row;
    }
}

rj_status rj_trace_make(const rj_inputs *inputs, rj_trace *trace, rj_error *error)
{
    size_t channels =
        (size_t)inputs->layout.players * (inputs->layout.buttons + inputs->layout.axes);
    uint64_t most = (uint64_t)channels * inputs->count;
    *trace = (rj_trace){0};
    if (most == 0)
        return RJ_OK;

    channel_state *states = calloc(channels, sizeof *states);
    trace->edges = malloc((most < RJ_MAX_EDGES ? most : RJ_MAX_EDGES) * sizeof *trace->edges);
    bool ready = states && trace->edges;
    if (ready)
        add_edges(inputs, states, trace);
    free(states);
    return ready ? RJ_OK : rj_fail_memory(error);
}

void rj_trace_free(rj_trace *trace)
{
    free(trace->edges);
    *trace = (rj_trace){0};
}

size_t rj_trace_sketch(const rj_trace *trace, int64_t sketches[RJ_ASKED_SKETCHES])
{
    size_t count = 0;
    for (uint32_t i = 0; i < trace->count; i++) {
        int64_t phrase = (int64_t)trace->edges[i].phrase;
        size_t place = count;
        while (phrase != 0 && place > 0 && sketches[place - 1] > phrase)
            place--;
        if (phrase == 0 || place == RJ_ASKED_SKETCHES ||
            (place > 0 && sketches[place - 1] == phrase))
            continue;
        count += count < RJ_ASKED_SKETCHES;
        memmove(sketches + place + 1, sketches + place, (count - place - 1) * sizeof *sketches);
        sketches[place] = phrase;
    }
    return count;
}

static bool has_edge(const rj_trace *trace, const rj_edge *like, int64_t frame)
{
    uint32_t low = 0, high = trace->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const rj_edge *edge = &trace->edges[middle];
        if (edge->frame == frame && edge->channel == like->channel)
            return edge->value == like->value;
        if (edge->frame < frame || (edge->frame == frame && edge->channel < like->channel))
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

/* One offset between two runs, being tried. */
typedef struct {
    const rj_trace *ours, *theirs;
    int64_t offset;
    uint32_t matched;
    int64_t budget; /* edges that may still be tried, at all offsets: it keeps the work linear */
} alignment;

/* Follows a match from our edge `seed` towards `limit`, which it never reaches. Gives the last edge
 * of the match, and adds those that agreed, apart from the seed, to `matched`. */
static uint32_t extend(alignment *pair, uint32_t seed, int64_t limit)
{
    const rj_trace *ours = pair->ours, *theirs = pair->theirs;
    int64_t step = limit > seed ? 1 : -1, score = 0, best = 0;
    uint32_t last = seed, hits = 0, kept = 0;
    for (int64_t i = seed + step; i != limit && score > best - GIVE_UP; i += step) {
        const rj_edge *edge = &ours->edges[i];
        pair->budget--;
        if (has_edge(theirs, edge, edge->frame + pair->offset)) {
            hits++;
            score += HIT;
        } else { /* noise on a channel that they never touch is no evidence against */
            score -= theirs->channels[edge->channel / 32] >> edge->channel % 32 & 1;
        }
        if (score > best) {
            best = score;
            last = (uint32_t)i;
            kept = hits;
        }
    }
    pair->matched += kept;
    return last;
}

static void add_stretch(rj_likeness *likeness, rj_stretch stretch)
{
    rj_stretch *list = likeness->stretches;
    likeness->matched += stretch.edges;
    if (likeness->stretch_count == RJ_MAX_STRETCHES) {
        uint32_t shortest = 0;
        for (uint32_t i = 1; i < RJ_MAX_STRETCHES; i++)
            shortest = list[i].edges < list[shortest].edges ? i : shortest;
        if (list[shortest].edges >= stretch.edges)
            return;
        likeness->stretch_count--;
        memmove(list + shortest, list + shortest + 1,
                (likeness->stretch_count - shortest) * sizeof *list);
    }
    list[likeness->stretch_count++] = stretch;
}

rj_status rj_trace_compare(const rj_trace *ours, const rj_trace *theirs, rj_likeness *likeness,
                           rj_error *error)
{
    /* Their edges by phrase. One that loses its place to another is only a seed the fewer. */
    uint32_t size = 4 * theirs->count + 1, *places = calloc(size, sizeof *places);
    if (!places)
        return rj_fail_memory(error);
    for (uint32_t i = theirs->count; i > 0; i--)
        places[theirs->edges[i - 1].phrase % size] = i;

    *likeness = (rj_likeness){0};
    alignment pair = {.ours = ours, .theirs = theirs, .budget = 8 * (int64_t)ours->count};
    int64_t covered = -1;
    for (uint32_t i = 0; i < ours->count && pair.budget > 0; i++) {
        uint64_t phrase = ours->edges[i].phrase;
        uint32_t place = places[phrase % size];
        if (phrase == 0 || place == 0 || theirs->edges[place - 1].phrase != phrase)
            continue;
        pair.matched = 1;
        pair.offset = (int64_t)theirs->edges[place - 1].frame - ours->edges[i].frame;
        uint32_t first = extend(&pair, i, covered);
        uint32_t last = extend(&pair, i, ours->count);
        if (pair.matched < 2 * PHRASE_EDGES) /* little more than the seed, which can be chance */
            continue;
        uint32_t from = ours->edges[first].frame;
        add_stretch(likeness, (rj_stretch){from, ours->edges[last].frame + 1,
                                           (uint32_t)(from + pair.offset), pair.matched});
        covered = i = last;
    }
    if (likeness->matched > theirs->count) /* we play a part of theirs more than once */
        likeness->matched = theirs->count;
    free(places);
    return RJ_OK;
}
