/* Copies are found as a gene is found in a genome: seed, then extend.
 *
 * Each button and axis is a channel of edges. A phrase is a hash of seven edges in a row, with the
 * gaps between them but not their place in the run, so it survives a shift. There are two kinds.
 * One on a single channel survives noise on the others. One across all of a player's buttons is
 * brief, so it survives frames put in here and there. People do not repeat a phrase to the frame.
 * Where two runs share one, it gives the offset between them, and the match is followed both ways,
 * edge by edge, for as long as most edges agree.
 *
 * An edge that only keeps up a rhythm is left out: everyone who holds down auto-fire has those. */
#include "server/audit/likeness.h"

#include <stdlib.h>
#include <string.h>

enum {
    AXIS = 31,
    PHRASE_EDGES = 7,
    MIN_STRETCH = 16, /* edges: little more than the seed can be chance */
    HIT = 2,          /* what an edge that agrees adds to a match; one that does not costs 1 */
    GIVE_UP = 16,     /* how far below its best a match may fall */
    MAX_SLIP = 4,     /* frames by which the offset may change within a stretch... */
    SLIP_PROOF = 4,   /* ...where this many edges in a row then agree */
};

typedef struct {
    uint32_t frame, count;
    uint64_t window; /* the older an edge, the further up it is shifted, until it falls out */
} phrasing;

typedef struct {
    uint32_t frame;
    int32_t value;
    uint64_t moves[3]; /* the last three, each a gap and a distance */
    phrasing own;
} channel_state;

static uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return x ^ x >> 32;
}

/* Adds an edge, and gives the phrase that it ends. */
static uint64_t say(phrasing *state, const rj_edge *edge)
{
    uint64_t gap = edge->frame - state->frame;
    state->frame = edge->frame;
    state->window = (state->window << 63 / PHRASE_EDGES) +
                    scramble(gap << 32 | (uint32_t)edge->channel << 16 | (uint16_t)edge->value);
    if (++state->count <= PHRASE_EDGES)
        return 0;
    uint64_t phrase = scramble(state->window & INT64_MAX) >> 1 | 8;
    /* An axis has many more phrases than a button, and must not crowd them out of the lowest. */
    return edge->channel % 32 == AXIS ? phrase : phrase >> 3;
}

/* `buttons` is NULL for an axis. */
static void add_edge(rj_trace *trace, channel_state *state, phrasing *buttons, uint32_t channel,
                     uint32_t frame, int32_t value)
{
    uint64_t move = (uint64_t)(frame - state->frame) << 32 | (uint32_t)(value - state->value);
    bool in_rhythm = move == state->moves[1] && state->moves[0] == state->moves[2];
    state->moves[2] = state->moves[1];
    state->moves[1] = state->moves[0];
    state->moves[0] = move;
    state->frame = frame;
    state->value = value;
    if (in_rhythm || trace->count == RJ_MAX_EDGES)
        return;

    rj_edge *edge = &trace->edges[trace->count++];
    *edge = (rj_edge){.frame = frame, .channel = (uint16_t)channel, .value = (int16_t)value};
    edge->phrases[0] = say(&state->own, edge);
    edge->phrases[1] = buttons ? say(buttons, edge) : 0;
    trace->channels[channel / 32] |= UINT32_C(1) << channel % 32;
}

static void add_edges(const rj_inputs *inputs, channel_state *states, rj_trace *trace)
{
    static const int32_t idle[RJ_MAX_LANES];
    const rj_layout *layout = &inputs->layout;
    phrasing buttons[RJ_MAX_PLAYERS] = {0};
    const int32_t *before = idle;
    for (uint32_t event = 0; event < inputs->count && trace->count < RJ_MAX_EDGES; event++) {
        const int32_t *row = rj_inputs_row(inputs, event);
        uint32_t frame = inputs->at[event], lane = 0;
        channel_state *state = states;
        for (uint32_t player = 0; player < layout->players; player++) {
            for (int32_t flips = row[lane] ^ before[lane]; flips != 0; flips &= flips - 1) {
                uint32_t button = (uint32_t)__builtin_ctz((uint32_t)flips);
                add_edge(trace, state + button, &buttons[player], 32 * lane + button, frame,
                         row[lane] >> button & 1);
            }
            state += layout->buttons;
            lane++;
            for (uint32_t axis = 0; axis < layout->axes; axis++, lane++, state++)
                if (row[lane] != before[lane])
                    add_edge(trace, state, NULL, 32 * lane + AXIS, frame, row[lane]);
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

static uint64_t phrase_at(const rj_trace *trace, uint32_t index)
{
    return trace->edges[index / RJ_PHRASES].phrases[index % RJ_PHRASES];
}

size_t rj_trace_sketch(const rj_trace *trace, int64_t sketches[RJ_ASKED_SKETCHES])
{
    size_t count = 0;
    for (uint32_t i = 0; i < RJ_PHRASES * trace->count; i++) {
        int64_t phrase = (int64_t)phrase_at(trace, i);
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

/* A trace, with a quick way to the edges of any frame. */
typedef struct {
    const rj_trace *trace;
    uint32_t shift; /* a span is 2 to this power of frames, and holds about one edge */
    uint32_t spans;
    uint32_t *firsts; /* each span's first edge, and then the count of all */
} timeline;

/* False when out of memory. */
static bool open_timeline(const rj_trace *trace, timeline *line)
{
    uint32_t last = trace->count > 0 ? trace->edges[trace->count - 1].frame : 0, shift = 0;
    while (last >> shift > trace->count)
        shift++;
    *line = (timeline){trace, shift, (last >> shift) + 1, NULL};
    line->firsts = calloc(line->spans + 1, sizeof *line->firsts);
    if (!line->firsts)
        return false;
    for (uint32_t edge = 0; edge < trace->count; edge++)
        line->firsts[(trace->edges[edge].frame >> shift) + 1]++;
    for (uint32_t span = 0; span < line->spans; span++)
        line->firsts[span + 1] += line->firsts[span];
    return true;
}

static bool has_edge(const timeline *line, const rj_edge *like, int64_t frame)
{
    if (frame < 0 || frame >> line->shift >= line->spans)
        return false;
    const uint32_t *first = &line->firsts[frame >> line->shift];
    for (uint32_t low = first[0], high = first[1]; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const rj_edge *edge = &line->trace->edges[middle];
        if (edge->frame == frame && edge->channel == like->channel)
            return edge->value == like->value;
        if (edge->frame < frame || (edge->frame == frame && edge->channel < like->channel))
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

typedef struct {
    const rj_trace *ours;
    timeline theirs;
    uint32_t matched;
    int64_t budget; /* edges that may still be tried, from all seeds: it keeps the work linear */
} alignment;

/* One of our edges, and how much later it is in their run. */
typedef struct {
    int64_t edge, offset;
} anchor;

static bool agrees(const alignment *pair, int64_t edge, int64_t offset)
{
    const rj_edge *ours = &pair->ours->edges[edge];
    return has_edge(&pair->theirs, ours, ours->frame + offset);
}

/* Frames were put in or taken out just here if the next edges all agree at an offset nearby. */
static bool slip(const alignment *pair, anchor *at, int64_t step, int64_t limit)
{
    if ((limit - at->edge) * step < SLIP_PROOF)
        return false;
    for (int64_t offset = at->offset - MAX_SLIP; offset <= at->offset + MAX_SLIP; offset++) {
        int64_t proof = 0;
        while (proof < SLIP_PROOF && agrees(pair, at->edge + proof * step, offset))
            proof++;
        if (proof == SLIP_PROOF) {
            at->offset = offset;
            return true;
        }
    }
    return false;
}

/* Follows a match from `seed` towards our edge `limit`, which it never reaches. Gives the end of
 * the match, and adds the edges that agreed, apart from the seed, to `matched`. */
static anchor extend(alignment *pair, anchor seed, int64_t limit)
{
    int64_t step = limit > seed.edge ? 1 : -1, score = 0, best = 0;
    uint32_t hits = 0, kept = 0;
    anchor at = seed, end = seed;
    for (at.edge += step; at.edge != limit && score > best - GIVE_UP; at.edge += step) {
        uint32_t channel = pair->ours->edges[at.edge].channel;
        pair->budget--;
        /* Noise on a channel that they never touch is no evidence against. */
        if (!(pair->theirs.trace->channels[channel / 32] >> channel % 32 & 1))
            continue;
        bool hit = agrees(pair, at.edge, at.offset) || slip(pair, &at, step, limit);
        hits += hit;
        score += hit ? HIT : -1;
        if (score > best) {
            best = score;
            end = at;
            kept = hits;
        }
    }
    pair->matched += kept;
    return end;
}

static rj_stretch stretch_between(const alignment *pair, anchor first, anchor last)
{
    uint32_t from = pair->ours->edges[first.edge].frame,
             to = pair->ours->edges[last.edge].frame + 1;
    return (rj_stretch){from, to, (uint32_t)(from + first.offset), (uint32_t)(to + last.offset),
                        pair->matched};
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
    /* Their phrases. One that loses its place to another is only a seed the fewer. */
    uint32_t size = 2 * RJ_PHRASES * theirs->count + 1, *places = calloc(size, sizeof *places);
    alignment pair = {.ours = ours, .budget = 8 * (int64_t)ours->count};
    if (!places || !open_timeline(theirs, &pair.theirs)) {
        free(places);
        return rj_fail_memory(error);
    }
    for (uint32_t i = RJ_PHRASES * theirs->count; i > 0; i--)
        places[phrase_at(theirs, i - 1) % size] = i;

    *likeness = (rj_likeness){0};
    int64_t covered = -1;
    for (uint32_t i = 0; i < RJ_PHRASES * ours->count && pair.budget > 0; i++) {
        uint64_t phrase = phrase_at(ours, i);
        uint32_t place = places[phrase % size], edge = i / RJ_PHRASES;
        if (edge <= covered || phrase == 0 || place == 0 || phrase_at(theirs, place - 1) != phrase)
            continue;
        int64_t there = theirs->edges[(place - 1) / RJ_PHRASES].frame;
        anchor seed = {edge, there - ours->edges[edge].frame};
        pair.matched = 1;
        anchor first = extend(&pair, seed, covered), last = extend(&pair, seed, ours->count);
        if (pair.matched >= MIN_STRETCH) {
            add_stretch(likeness, stretch_between(&pair, first, last));
            covered = last.edge;
        }
    }
    if (likeness->matched > theirs->count) /* we play a part of theirs more than once */
        likeness->matched = theirs->count;
    free(pair.theirs.firsts);
    free(places);
    return RJ_OK;
}
