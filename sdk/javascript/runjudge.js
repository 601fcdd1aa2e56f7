// runjudge for JavaScript: one ES module for browsers and Node, with no dependencies.
//
//   const client = new Client('https://scores.example.com', { name: 'ada' });
//   const ticket = await client.ticket('my-board');             // null when offline
//   const recorder = new Recorder(manifest, { ticket });        // seed the game with recorder.seed
//   // each fixed step:
//   if (recorder.record([buttons])) game.step([buttons]);
//   client.seal(recorder);
//   // at the end:
//   const reply = await client.submit('my-board', recorder.replay(game.score()));

/**
 * @typedef {object} Manifest The game's game.json.
 * @property {string} id
 * @property {string | number} version
 * @property {string[]} buttons
 * @property {{name: string, min: number, max: number}[]} [axes]
 * @property {{name: string, min: number, max: number, default?: number}[]} [start]
 * @property {string} [encoding]
 * @property {number} [max_frames]
 *
 * @typedef {object} Replay
 * @property {string} inputs
 * @property {number} [format]
 * @property {string} [game]
 * @property {string} [version]
 * @property {number} [seed]
 * @property {number} [players]
 * @property {Record<string, number>} [start]
 * @property {number} [score]
 * @property {number} [frames]
 * @property {string} [encoding]
 * @property {number} [hash_every]
 * @property {string[]} [hashes]
 * @property {object} [meta]
 * @property {string} [ticket]
 * @property {number} [seal_every] in a saved run only
 *
 * @typedef {object} Game What verify() drives.
 * @property {(lanes: ArrayLike<number>) => string} step playing, won, lost or illegal
 * @property {() => number} score
 * @property {() => string | number} [hash]
 * @property {() => Record<string, number>} [stats]
 * @property {() => unknown} [state] plain data, in which `game check` names what differs
 *
 * @typedef {object} Reply What every request resolves to; none of them rejects.
 * @property {boolean} ok
 * @property {number} status the HTTP status, or 0 when nothing answered
 * @property {any} body
 * @property {string} code why not: the server's code, `offline` or `bad_reply`
 * @property {string} detail the same, as a sentence
 * @property {number} retryAfter seconds
 * @property {boolean} queued the run is saved, and will be sent again
 * @property {string} [key] for an upload, the run's key in the queue
 * @property {string} [board] and its board
 *
 * @typedef {{id: string, name: string, token: string}} Player
 *
 * @typedef {object} QueuedRun It is a guest's, a player's, or that of somebody yet to register.
 * @property {string} board
 * @property {Replay} replay
 * @property {string} guest the guest's name
 * @property {string} [player] the player's id; 1.0.0 left it out
 * @property {string} [name] the name that is yet to be registered
 *
 * @typedef {object} Store Holds the player's token and the runs that wait.
 * @property {() => string[]} keys
 * @property {(key: string) => string | null} get
 * @property {(key: string, text: string) => void} set
 * @property {(key: string) => void} remove
 * @property {() => () => void} [lock] keeps other processes out until its result is called
 * @property {(work: () => Promise<any>) => Promise<any>} [inTurn] lets one tab at a time do `work`
 *
 * @typedef {{id: string, seed: number, seal_every: number, period?: string}} Ticket
 * @typedef {{seed: number, players: number, start: Record<string, number>}} Setup
 * @typedef {Setup & {frames: number, hash_every: number, events: number[][], state?: boolean}} Job
 * @typedef {{name: string, min: number, max: number, size: number}} Lane
 */

/* ---- SHA-256 ---- */

// crypto.subtle is missing on plain http pages, and cannot carry on from the previous seal.
const PRIMES = Array.from({ length: 310 }, (_, i) => i + 2)
    .filter((n, _, all) => all.every((divisor) => divisor >= n || n % divisor !== 0));
const fraction = (/** @type {number} */ root) => (root % 1) * 2 ** 32;
const ROUNDS = Int32Array.from(PRIMES, (prime) => fraction(Math.cbrt(prime)));
const rotate = (/** @type {number} */ x, /** @type {number} */ n) => (x >>> n) | (x << (32 - n));

/** @param {Int32Array} state @param {Uint8Array} bytes whole blocks of 64 */
function sha256Blocks(state, bytes) {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const w = new Int32Array(64);
    for (let at = 0; at < bytes.length; at += 64) {
        let [a, b, c, d, e, f, g, h] = state;
        for (let i = 0; i < 64; i++) {
            if (i < 16) {
                w[i] = view.getInt32(at + 4 * i);
            } else {
                const x = w[i - 15], y = w[i - 2];
                w[i] = w[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ (x >>> 3)) +
                    w[i - 7] + (rotate(y, 17) ^ rotate(y, 19) ^ (y >>> 10));
            }
            const t = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) +
                ROUNDS[i] + w[i];
            const u = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) | (c & (a | b)));
            h = g; g = f; f = e; e = (d + t) | 0;
            d = c; c = b; b = a; a = (t + u) | 0;
        }
        [a, b, c, d, e, f, g, h].forEach((word, i) => { state[i] += word; });
    }
}

/** Hashes data that only grows, reading each block once. */
class GrowingHash {
    #state = Int32Array.from(PRIMES.slice(0, 8), (prime) => fraction(Math.sqrt(prime)));
    #done = 0;

    /** @param {Uint8Array} bytes all of the data so far */
    hex(bytes) {
        const rest = bytes.length % 64;
        sha256Blocks(this.#state, bytes.subarray(this.#done, bytes.length - rest));
        this.#done = bytes.length - rest;
        const tail = new Uint8Array(rest < 56 ? 64 : 128);
        tail.set(bytes.subarray(this.#done));
        tail[rest] = 0x80;
        new DataView(tail.buffer).setBigUint64(tail.length - 8, BigInt(bytes.length * 8));
        const state = this.#state.slice();
        sha256Blocks(state, tail);
        return Array.from(state, (word) => (word >>> 0).toString(16).padStart(8, '0')).join('');
    }
}

/** A 16-digit hash of a game's state, given as text. @param {string} text */
export function hashText(text) {
    return new GrowingHash().hex(new TextEncoder().encode(text)).slice(0, 16);
}

/* ---- Inputs ---- */

const CHARS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_';

/** Frames of lanes (for each player, the buttons and then each axis), held as `bytes` data. */
export class Inputs {
    frames = 0;
    #data = new Uint8Array(1024);

    /** @param {Manifest} manifest */
    constructor(manifest, players = 1) {
        if (!Number.isInteger(players) || players < 1 || players > 8) {
            throw new RangeError(`players is ${players}, not 1 to 8`);
        }
        const count = manifest.buttons.length;
        const own = [
            { name: 'buttons', min: 0, max: 2 ** count - 1, size: Math.ceil(count / 8) },
            ...(manifest.axes ?? []).map(({ name, min, max }) =>
                ({ name, min, max, size: min >= -128 && max <= 127 ? 1 : 2 })),
        ];
        /** @type {Lane[]} */
        this.lanes = Array(players).fill(own).flat();
        this.players = players;
        this.frameSize = this.lanes.reduce((sum, lane) => sum + lane.size, 0);
        this.maxFrames = manifest.max_frames ?? 216000;
        this.encoding = manifest.encoding ??
            (this.lanes.length === 1 && count <= 6 ? 'chars' : 'bytes');
    }

    /** Adds `count` frames. Lanes left out are 0. @param {ArrayLike<number>} values */
    push(values, count = 1) {
        const { frames, lanes, frameSize } = this;
        if (frames + count > this.maxFrames) {
            throw new RangeError(`more than the game's ${this.maxFrames} frames`);
        }
        if (values.length > lanes.length) {
            throw new RangeError(`frame ${frames} has ${values.length} lanes, not ${lanes.length}`);
        }
        const end = (frames + count) * frameSize;
        if (end > this.#data.length) {
            const grown = new Uint8Array(2 * end);
            grown.set(this.#data);
            this.#data = grown;
        }
        let at = frames * frameSize;
        lanes.forEach(({ name, min, max, size }, lane) => {
            const value = values[lane] ?? 0;
            if (!Number.isInteger(value) || value < min || value > max) {
                throw new RangeError(`frame ${frames}, lane ${lane} (${name}): ` +
                    `${value} is not a whole number from ${min} to ${max}`);
            }
            for (let i = 0; i < size; i++) this.#data[at++] = value >> (8 * i);
        });
        for (; at < end; at++) this.#data[at] = this.#data[at - frameSize];
        this.frames += count;
    }

    /** The lanes of one frame. @param {number} frame */
    at(frame) {
        return readFrame(this, this.#data, frame);
    }

    bytes() {
        return this.#data.subarray(0, this.frames * this.frameSize);
    }

    /** Stretches of equal frames. @returns {Generator<[number, number, number[]]>} */
    *stretches() {
        const data = this.#data, size = this.frameSize;
        for (let from = 0, to; from < this.frames; from = to) {
            let at = (from + 1) * size;
            while (at < this.frames * size && data[at] === data[at - size]) at++;
            to = size ? Math.floor(at / size) : this.frames;
            yield [from, to - from, this.at(from)];
        }
    }
}

/** @param {Inputs} layout @param {Uint8Array} bytes @param {number} frame */
function readFrame(layout, bytes, frame) {
    const perPlayer = layout.lanes.length / layout.players;
    let at = frame * layout.frameSize;
    return layout.lanes.map(({ size }, lane) => {
        let value = 0;
        for (let i = 0; i < size; i++) value |= bytes[at++] << (8 * i);
        return lane % perPlayer === 0 ? value : (value << (32 - 8 * size)) >> (32 - 8 * size);
    });
}

/** @param {Uint8Array} bytes */
function toBase64(bytes) {
    let binary = '';
    for (let at = 0; at < bytes.length; at += 8192) {
        binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
    }
    return btoa(binary);
}

/** @param {string} text */
function fromBase64(text) {
    try {
        const binary = atob(text.replace(/-/g, '+').replace(/_/g, '/'));
        return Uint8Array.from(binary, (character) => character.charCodeAt(0));
    } catch {
        throw new SyntaxError('inputs is not base64');
    }
}

/** Writes any encoding but `deflate`. @param {Inputs} inputs */
export function encode(inputs, encoding = inputs.encoding) {
    if (encoding === 'bytes') return toBase64(inputs.bytes());
    if (encoding === 'packed') return writePacked(inputs);
    const stretches = [...inputs.stretches()];
    if (encoding === 'rle') return stretches.map(([, count, row]) => `${count}:${row}`).join(' ');
    if (encoding === 'events') return stretches.map(([from, , row]) => `${from}:${row}`).join(' ');
    if (encoding !== 'chars') throw new RangeError(`cannot write the encoding "${encoding}"`);
    return stretches.map(([from, count, [buttons, ...others]]) => {
        if (buttons > 63 || others.some(Boolean)) {
            throw new RangeError(`frame ${from} does not fit "chars": use "rle" or "bytes"`);
        }
        return CHARS[buttons].repeat(count);
    }).join('');
}

/** @param {string} text @returns {number[][]} each item's number and then its lanes */
function readItems(text) {
    return (text.match(/[^\s;]+/g) ?? []).map((item, index) => {
        if (!/^\d+(\.0+)?:[-+]?\d+(\.0+)?(,[-+]?\d+(\.0+)?)*$/.test(item)) {
            throw new SyntaxError(`item ${index + 1}, "${item.slice(0, 40)}", is not NUMBER:V,V,…`);
        }
        return item.split(/[:,]/).map(Number);
    });
}

/** @param {Inputs} inputs @param {number[][]} events @param {number} frames */
function readEvents(inputs, events, frames) {
    if (!Number.isInteger(frames) || frames < 0) throw new RangeError('"events" needs frames');
    let held = /** @type {number[]} */ ([]), previous = 0;
    for (const [frame, ...lanes] of events) {
        if (frame < previous) throw new RangeError(`frame ${frame} comes after frame ${previous}`);
        previous = frame;
        if (frame >= frames) continue;
        if (frame > inputs.frames) inputs.push(held, frame - inputs.frames);
        held = lanes;
    }
    inputs.push(held, frames - inputs.frames);
}

/** @param {Inputs} inputs @param {Uint8Array} bytes */
function readBytes(inputs, bytes) {
    const frames = bytes.length && bytes.length / inputs.frameSize;
    if (!Number.isInteger(frames)) {
        throw new RangeError(`${bytes.length} bytes are not whole frames of ${inputs.frameSize}`);
    }
    for (let frame = 0; frame < frames; frame++) inputs.push(readFrame(inputs, bytes, frame));
}

/** @param {CompressionFormat} format @returns {Promise<DecompressionStream>} */
async function makeInflater(format) {
    try {
        return new DecompressionStream(format);
    } catch {
        // Node 18 has 'deflate-raw' only in its own modules, which a bundler must not look for.
        const load = (/** @type {string} */ name) =>
            import(/* webpackIgnore: true */ /* @vite-ignore */ name);
        const [{ Duplex }, zlib] = await Promise.all(['node:stream', 'node:zlib'].map(load));
        return Duplex.toWeb(zlib.createInflateRaw());
    }
}

/** @param {Uint8Array} bytes @param {Inputs} layout @param {CompressionFormat[]} formats */
async function inflate(bytes, layout, formats) {
    const limit = layout.maxFrames * layout.frameSize;
    for (const format of formats) {
        const chunks = [];
        let size = 0;
        const inflater = await makeInflater(format);
        try {
            const reader = new Blob([bytes.slice()]).stream().pipeThrough(inflater).getReader();
            for (let part; size <= limit && !(part = await reader.read()).done;) {
                chunks.push(part.value);
                size += part.value.length;
            }
        } catch {
            continue;
        }
        if (size > limit) throw new RangeError("more frames than the game's max_frames");
        return new Uint8Array(await new Blob(chunks).arrayBuffer());
    }
    throw new SyntaxError('inputs is not a zlib, gzip or deflate stream');
}

/** Reads a replay's inputs, in any encoding. @param {Replay} replay @param {Manifest} manifest */
export async function decode(replay, manifest) {
    const inputs = new Inputs(manifest, Number(replay.players ?? 1));
    const encoding = String(replay.encoding ?? inputs.encoding).toLowerCase();
    const text = replay.inputs;
    if (typeof text !== 'string') throw new TypeError('the replay has no "inputs" text');
    if (encoding === 'chars') {
        for (const character of text.replace(/\s/g, '')) {
            const buttons = CHARS.indexOf(character);
            if (buttons < 0) throw new SyntaxError(`frame ${inputs.frames}: bad "${character}"`);
            inputs.push([buttons]);
        }
    } else if (encoding === 'rle') {
        for (const [count, ...lanes] of readItems(text)) inputs.push(lanes, count);
    } else if (encoding === 'events') {
        readEvents(inputs, readItems(text), Number(replay.frames ?? NaN));
    } else if (encoding === 'bytes') {
        readBytes(inputs, fromBase64(text));
    } else if (encoding === 'deflate') {
        const stream = fromBase64(text);
        readBytes(inputs, await inflate(stream, inputs, ['gzip', 'deflate', 'deflate-raw']));
    } else if (encoding === 'packed') {
        await readPacked(inputs, fromBase64(text));
    } else {
        throw new RangeError(`unknown encoding "${encoding}"`);
    }
    if (Number(replay.frames ?? inputs.frames) !== inputs.frames) {
        throw new RangeError(`frames is ${replay.frames}, but inputs holds ${inputs.frames}`);
    }
    return inputs;
}

/* ---- The packed encoding: docs/packed.md gives every name and number here ---- */

const CURVE = [
    22, 36, 60, 98, 162, 267, 439, 720, 1179, 1921, 3108, 4971, 7812, 11955, 17625, 24743, 32768,
    40793, 47911, 53581, 57724, 60565, 62428, 63615, 64357, 64816, 65097, 65269, 65374, 65438,
    65476, 65500, 65514,
];
const MAX_STEPS = 2 ** 24;

const over64k = (/** @type {number} */ x) => Math.floor(x / 65536);
const coarse = (/** @type {number} */ x) => Math.sign(x) * (32 - Math.clz32(Math.abs(x)));
/** @type {(x: number, limit: number) => number} */
const clamp = (x, limit) => Math.max(-limit, Math.min(limit, x));
/** @type {(a: number, b: number) => number} */
const gcd = (a, b) => (b ? gcd(b, a % b) : Math.abs(a));
/** @type {(t: number, x: number) => number} */
const against = (t, x) => (x > 0 ? fine(t) - fine(x) : 99 + Number(x < 0));

/** @param {number} x */
function fine(x) {
    const size = Math.abs(x), bits = coarse(size);
    return size < 4 ? x : Math.sign(x) * (2 * bits - 2 + ((size >> (bits - 2)) & 1));
}

/** One path writes and reads: a reader ignores the answers passed in and returns the true ones. */
class Coder {
    low = 0;
    high = 2 ** 32 - 1;
    steps = 0;
    taken = 0;
    code = 0;
    /** @type {number[]} */
    written = [];
    weights = new Int32Array(32768);
    variances = new Int32Array(32768);

    /** @param {Uint8Array} [source] what to read, after the method byte */
    constructor(source) {
        this.source = source;
        this.maxSteps = Math.min(MAX_STEPS, source ? 4096 + 128 * source.length : Infinity);
        while (source && this.taken < 4) this.#take(source);
    }

    /** @param {Uint8Array} source */
    #take(source) {
        if (this.taken >= source.length + 3) throw new SyntaxError('the packed data is cut short');
        this.code = ((this.code << 8) | (source[this.taken++] ?? 0)) >>> 0;
    }

    /** @param {boolean} answer */
    step(answer, chance = 32768) {
        if (++this.steps > this.maxSteps) throw new RangeError('too much work for "packed"');
        const middle = this.low + over64k((this.high - this.low) * chance);
        const yes = this.source ? this.code <= middle : answer;
        if (yes) this.high = middle;
        else this.low = middle + 1;
        while (this.low >>> 24 === this.high >>> 24) {
            if (this.source) this.#take(this.source);
            else this.written.push(this.low >>> 24);
            this.low = (this.low << 8) >>> 0;
            this.high = ((this.high << 8) | 255) >>> 0;
        }
        return yes;
    }

    /** @param {boolean} answer @param {...number[]} contexts each id, a, b, c, prior */
    decide(answer, ...contexts) {
        const { weights, variances } = this;
        const slots = contexts.map(([id, a, b, c]) => (Math.imul(id, 0x3779b1f1) +
            Math.imul(a, 0x9e3779b1) + Math.imul(b, 0x85ebca6b) + Math.imul(c, 0xc2b2ae35)) >>> 17);
        const doubts = slots.map((slot, i) => variances[slot] || contexts[i][4] * 4096);
        const x = clamp(slots.reduce((sum, slot) => sum + weights[slot], 0) >> 8, 2047) + 2048;
        const chance = (CURVE[x >> 7] * (128 - (x % 128)) + CURVE[(x >> 7) + 1] * (x % 128)) >> 7;
        const yes = this.step(answer, chance);
        const spread = over64k(chance * (65536 - chance)), doubt = doubts.reduce((a, b) => a + b);
        const gain = Math.floor((2 ** 32 - 1) / (65536 + over64k(doubt * spread)));
        const push = over64k((Number(yes) * 65536 - chance) * gain), shrink = over64k(spread * gain);
        slots.forEach((slot, i) => {
            const v = doubts[i];
            weights[slot] = clamp(weights[slot] + over64k(v * push), 2 ** 20);
            variances[slot] = Math.max(v - over64k(over64k(v * v * shrink)), 512);
        });
        return yes;
    }

    /** @param {number} n @param {(t: number, digit: number, answer: boolean) => boolean} ask */
    number(n, ask) {
        let found = 1;
        while (found < 2 ** 25 && ask(2 * found, 0, n >= 2 * found)) found *= 2;
        for (let half = found >> 1, digit = 1; half > 0; half >>= 1, digit++) {
            if (ask(found + half, digit, n >= found + half)) found += half;
        }
        return found;
    }

    /** @param {number} n */
    count(n) {
        return this.number(n + 1, (t, digit, answer) => this.step(answer)) - 1;
    }
}

/** What the model remembers of one lane. */
class Track {
    /** @type {number[]} a button word's buttons in use */
    buttons = [];
    flipped = new Int32Array(31);
    scale = 1;
    value = 0; since = 0; old = 0; move = 0; leadIn = 0;
    age = 0; mirror = 1; last = 0; before = 0; size = 0;

    /** @param {number} index @param {number} perPlayer */
    constructor(index, perPlayer) {
        this.index = index;
        this.player = Math.floor(index / perPlayer);
        this.axis = (index % perPlayer) - 1;
    }

    /** @param {number} now */
    recall(now) {
        this.age = now - this.since;
        this.mirror = (this.value || this.move) < 0 ? -1 : 1;
        this.last = this.age === 1 ? this.move : 0;
        this.before = [0, this.leadIn, this.move][this.age] ?? 0;
        this.size = this.axis < 0 ? Number(this.value !== 0) : Math.abs(this.value);
    }
}

class Model extends Coder {
    now = 0; gap = 0; changed = 0; pressed = 0;
    /** @type {Track[]} the lanes in use */
    tracks = [];
    signs = new Int32Array(8);

    /** Writes `inputs`; or, given a source, reads into it. @param {Inputs} inputs */
    run(inputs) {
        const stretches = [...inputs.stretches()];
        const idle = stretches[0]?.[2].some(Boolean) ? 0 : stretches.shift()?.[1] ?? 0;
        const changes = this.count(stretches.length);
        this.now = this.count(idle);
        this.#uses(inputs, stretches.map(([, , row]) => row));
        if (changes > 0 && this.tracks.length === 0) throw new SyntaxError('no lane can change');
        if (this.source) inputs.push([], this.now);
        for (let i = 0; i < changes; i++) {
            const [, frames, row] = stretches[i] ?? [0, 0, inputs.lanes.map(() => 0)];
            this.#change(row, frames);
            if (this.source) inputs.push(row, this.gap);
        }
    }

    /** @param {Inputs} inputs @param {number[][]} rows */
    #uses({ lanes, players }, rows) {
        lanes.forEach(({ max }, i) => {
            const track = new Track(i, lanes.length / players);
            if (track.axis < 0) {
                const used = rows.reduce((all, row) => all | row[i], 0);
                for (let b = 0; b < coarse(max); b++) {
                    if (this.step(Boolean((used >> b) & 1))) track.buttons.push(b);
                }
            } else {
                track.scale = this.count(rows.reduce((all, row) => gcd(all, row[i]), 0));
            }
            if (track.axis < 0 ? track.buttons.length : track.scale) this.tracks.push(track);
        });
    }

    /** @param {number[]} row the new lanes; a reader fills them in @param {number} frames */
    #change(row, frames) {
        let who = 0, reach = 0;
        this.changed = this.pressed = 0;
        for (const track of this.tracks) {
            const { index, axis, player, scale } = track, wanted = row[index] / scale;
            track.recall(this.now);
            const must = track === this.tracks.at(-1) && this.changed === 0;
            if (must || this.#askLane(track, 0, wanted !== track.value)) {
                track.value = axis < 0 ? this.#buttons(track, wanted) : this.#axis(track, wanted);
                track.since = this.now;
                this.changed |= 1 << (index % 31);
                who = player;
                if (axis >= 0) {
                    const sign = track.value < 0 ? 2 : Number(track.value > 0);
                    this.signs[who] = (this.signs[who] & ~(3 << (2 * axis))) | (sign << (2 * axis));
                    reach = coarse(Math.abs(track.value));
                }
            }
            row[index] = track.value * scale;
        }
        this.gap = this.number(frames, (t, digit, answer) => {
            if (digit > 1) return this.step(answer);
            if (digit === 1) return this.decide(answer, [1, t, 0, 0, 4]);
            return this.decide(answer, [2, t, this.signs[who], 0, 32], [3, t, this.pressed, reach, 1]);
        });
        this.now += this.gap;
    }

    /** @param {Track} track @param {number} question @param {boolean} answer */
    #askLane({ index, player, value, size, age, last, before, mirror }, question, answer) {
        const topic = 3 * index + question;
        return this.decide(answer, [7, topic, 0, 0, 32], [8, topic, coarse(size), 0, 16],
            [9, topic, value, 0, 4], [10, topic, coarse(age), Number(size !== 0), 4],
            [11, topic, this.changed, this.signs[player], 8],
            [12, topic, fine(last * mirror), coarse(before * mirror), 2],
            [13, topic, coarse(last * mirror), coarse(this.gap), 4]);
    }

    /** @param {Track} track @param {number} wanted */
    #buttons({ buttons, flipped, value }, wanted) {
        let word = value;
        for (const b of buttons) {
            /** @type {(q: number, answer: boolean) => boolean} */
            const ask = (q, answer) => this.decide(answer, [4, 2 * b + q, 0, 0, 16],
                [5, 2 * b + q, word, 0, 16], [6, q, (value >> b) & 1, coarse(this.now - flipped[b]), 16]);
            const highest = b === buttons.at(-1);
            if (!highest && !ask(0, Boolean(((word ^ wanted) >> b) & 1))) continue;
            word ^= 1 << b;
            const more = !highest && ask(1, word !== wanted);
            flipped[b] = this.now;
            if (!more) break;
        }
        this.pressed = word & ~value;
        return word;
    }

    /** @param {Track} track @param {number} wanted */
    #axis(track, wanted) {
        const { value, old } = track, far = old !== 0 && Math.abs(old - value) > 4;
        let next = 0;
        if (value === 0 || !this.#askLane(track, 1, wanted === 0)) {
            next = far && this.#askLane(track, 2, wanted === old) ? old : this.#move(track, wanted);
        }
        track.leadIn = track.last;
        track.move = next - value;
        track.old = value || old;
        return next;
    }

    /** @param {Track} track @param {number} wanted */
    #move({ index: i, value, move, size, age, last, before, mirror }, wanted) {
        const h = Math.sign(move * mirror);
        const outward = this.decide((wanted - value) * mirror > 0,
            [14, i, coarse(last * mirror), 0, 16], [15, i, coarse(size), 0, 32],
            [16, i, fine(size), h, 4], [17, i, coarse(before * mirror), h, 4], [18, i, coarse(age), h, 8]);
        const sign = outward ? mirror : -mirror, at = value * sign;
        const far = Math.abs(wanted - value) - Number(wanted * value < 0);
        const distance = this.number(far, (t, digit, answer) => {
            const topic = 2 * i + Number(digit > 0);
            return digit > 3 ? this.step(answer) : this.decide(answer, [19, i, t, 0, 16],
                [20, topic, fine(at + t), 0, 8], [21, topic, at + t, fine(t) - fine(size), 4],
                [22, topic, coarse(at), 0, 4], [23, t, against(t, last * sign), 0, 8],
                [24, digit, against(2 * t, (last + before) * sign), 0, 4]);
        });
        return value + sign * (distance + Number(at < 0 && distance >= -at));
    }
}

/** @param {Inputs} inputs */
function writePacked(inputs) {
    const model = new Model(), bytes = model.written;
    model.run(inputs);
    bytes.push((model.low >>> 24) + 1);
    while (4096 + 128 * bytes.length < model.steps) bytes.push(0);
    const text = toBase64(Uint8Array.from([1, ...bytes]));
    return text.replace(/\+/g, '-').replace(/\//g, '_').replace(/=/g, '');
}

/** @param {Inputs} inputs @param {Uint8Array} bytes */
async function readPacked(inputs, bytes) {
    const method = bytes[0], rest = bytes.subarray(1);
    if (method === 0) {
        readBytes(inputs, await inflate(rest, inputs, ['deflate-raw']));
    } else if (method === 1) {
        const model = new Model(rest);
        model.run(inputs);
        if (rest.subarray(model.taken - 3).some(Boolean)) {
            throw new SyntaxError('something follows the packed data');
        }
    } else if (bytes.length > 0) {
        throw new SyntaxError(`the packed data has the unknown method ${method}`);
    }
}

/* ---- Recording, playing back, verifying ---- */

export class Recorder {
    /** While true, record() takes nothing. */
    paused = false;
    /** @type {string[]} */
    hashes = [];
    #hash = new GrowingHash();
    #sealed = 0;

    /**
     * The seed is the ticket's, else the one given, else random.
     * @param {Manifest} manifest
     * @param {Partial<Setup> & {ticket?: Ticket | null, hashEvery?: number}} [options]
     */
    constructor(manifest, { ticket = null, seed, players = 1, start = {}, hashEvery = 60 } = {}) {
        this.manifest = manifest;
        this.ticket = ticket;
        this.seed = ticket?.seed ?? seed ?? Math.floor(Math.random() * 2 ** 31);
        this.players = players;
        // The verifier's game is given every start value, so the live one must be too.
        const defaults = (manifest.start ?? []).map((value) =>
            [value.name, value.default ?? Math.min(Math.max(0, value.min), value.max)]);
        this.start = { ...Object.fromEntries(defaults), ...start };
        this.hashEvery = hashEvery;
        this.inputs = new Inputs(manifest, players);
    }

    get frames() {
        return this.inputs.frames;
    }

    /** Step the game only if this returns true. @param {ArrayLike<number>} lanes */
    record(lanes) {
        if (this.paused || this.frames >= this.inputs.maxFrames) return false;
        this.inputs.push(lanes);
        return true;
    }

    /** After a step: should addHash() be given the state's hash now? */
    hashDue() {
        return this.hashEvery > 0 && this.frames === (this.hashes.length + 1) * this.hashEvery;
    }

    /** @param {string | number} hash */
    addHash(hash) {
        this.hashes.push(String(hash));
    }

    /** Will the next takeSeal() give one? */
    sealDue() {
        const every = this.ticket?.seal_every ?? 0;
        return every > 0 && this.frames >= this.#sealed - (this.#sealed % every) + every;
    }

    /** The seal that is due, once; else null. */
    takeSeal() {
        if (!this.sealDue()) return null;
        this.#sealed = this.frames;
        return { frame: this.frames, hash: this.#hash.hex(this.inputs.bytes()) };
    }

    /** The run so far, for resume() and for Playback. @returns {Replay} */
    save() {
        const sealEvery = this.ticket?.seal_every ?? 0;
        return { ...this.replay(0, 'rle'), hash_every: this.hashEvery, seal_every: sealEvery };
    }

    /**
     * Goes on from what save() gave. Null if that is damaged, or of another game or version.
     * @param {Manifest} manifest @param {Replay | null} saved
     */
    static resume(manifest, saved) {
        if (saved?.game !== manifest.id || saved.version !== String(manifest.version)) return null;
        const { seed = 0, players, start, seal_every = 0, hash_every: hashEvery } = saved;
        const ticket = saved.ticket ? { id: saved.ticket, seed, seal_every } : null;
        try {
            const recorder = new Recorder(manifest, { ticket, seed, players, start, hashEvery });
            for (const [count, ...lanes] of readItems(saved.inputs)) recorder.inputs.push(lanes, count);
            recorder.hashes = [...saved.hashes ?? []];
            recorder.#sealed = recorder.frames;
            return recorder.frames === saved.frames ? recorder : null;
        } catch {
            return null;
        }
    }

    /** @param {number} score @param {string} [encoding] @returns {Replay} */
    replay(score, encoding = this.inputs.encoding === 'chars' ? 'chars' : 'rle') {
        const { manifest, seed, players, start, frames, hashes, ticket } = this;
        return {
            format: 1, game: manifest.id, version: String(manifest.version),
            seed, players, start, score, frames, encoding, inputs: encode(this.inputs, encoding),
            ...(hashes.length > 0 && { hash_every: this.hashEvery, hashes: [...hashes] }),
            ...(ticket && { ticket: ticket.id }),
        };
    }
}

/** Hands out a job's or a replay's frames in turn. */
export class Playback {
    frame = 0;
    #event = 0;

    /** @param {Setup & {frames: number, events: number[][]}} job */
    constructor({ seed, players, start, frames, events }) {
        this.seed = seed;
        this.players = players;
        this.start = start;
        this.frames = frames;
        this.events = events;
    }

    /** @param {Replay} replay @param {Manifest} manifest */
    static async fromReplay(replay, manifest) {
        const inputs = await decode(replay, manifest);
        return new Playback({
            seed: Number(replay.seed ?? 0), players: inputs.players, start: replay.start ?? {},
            frames: inputs.frames,
            events: Array.from(inputs.stretches(), ([from, , lanes]) => [from, ...lanes]),
        });
    }

    /** The next frame's lanes, or null after the last. */
    next() {
        if (this.frame >= this.frames) return null;
        while (this.events[this.#event + 1]?.[0] <= this.frame) this.#event++;
        this.frame++;
        return this.events[this.#event].slice(1);
    }
}

/**
 * The verifier's side: plays a job on a fresh game and returns the line to print.
 * @param {Job} job @param {(setup: Setup) => Game} create
 */
export function verify(job, create) {
    const playback = new Playback(job), game = create(playback), hashes = [];
    let outcome = 'playing';
    for (let lanes; outcome === 'playing' && (lanes = playback.next());) {
        outcome = game.step(lanes);
        if (outcome === 'illegal') {
            return `RESULT {"illegal": "frame ${playback.frame - 1} breaks the rules"}`;
        }
        // A bug in the game must fail the run, and not pass for a lower score.
        if (!['playing', 'won', 'lost'].includes(outcome)) {
            throw new Error(`frame ${playback.frame - 1}: step() gave ${outcome}, not an outcome`);
        }
        if (game.hash && playback.frame % job.hash_every === 0) hashes.push(String(game.hash()));
    }
    const stats = game.stats?.() ?? {}, frames = playback.frame;
    const state = job.state ? game.state?.() : undefined;
    const result = { score: game.score(), frames, outcome, hashes, stats, state };
    return `RESULT ${JSON.stringify(result)}`;
}

/* ---- Stores ---- */

/** 32 digits. Node 18 has no global `crypto`, and seeds Math.random from the system. */
function randomHex() {
    const random = () => globalThis.crypto?.getRandomValues(new Uint32Array(2)) ?? Math.random();
    return hashText(`${random()}`) + hashText(`${random()}`);
}

/** Forgets everything when the program ends. @returns {Store} */
export function memoryStore() {
    const map = new Map();
    return {
        keys: () => [...map.keys()],
        get: (key) => map.get(key) ?? null,
        set: (key, text) => { map.set(key, text); },
        remove: (key) => { map.delete(key); },
    };
}

/** localStorage, or null where a browser refuses it. @param {string} prefix @returns {?Store} */
export function browserStore(prefix) {
    try {
        const storage = window.localStorage;
        return {
            keys: () => Object.keys(storage).filter((key) => key.startsWith(prefix))
                .map((key) => key.slice(prefix.length)),
            get: (key) => storage.getItem(prefix + key),
            set: (key, text) => storage.setItem(prefix + key, text),
            remove: (key) => storage.removeItem(prefix + key),
            // Only pages on https or localhost have locks.
            inTurn: (work) => globalThis.navigator?.locks?.request(prefix, work) ?? work(),
        };
    } catch {
        return null;
    }
}

/** Seconds after which a lock counts as left behind by a process that died. */
const LOCK_SECONDS = 10;

/**
 * A process has the lock if it writes a lock file and then finds no other.
 * @param {Store} store @returns {() => void} unlocks
 */
function lockFolder(store) {
    for (;;) {
        const now = Math.floor(Date.now() / 1000), own = `lock-${now}-${randomHex()}`;
        store.set(own, '{}');
        const others = store.keys().filter((key) => key.startsWith('lock-') && key !== own);
        const dead = others.filter((key) => !(Math.abs(now - Number(key.split('-')[1])) < LOCK_SECONDS));
        dead.forEach(store.remove);
        if (dead.length === others.length) return () => store.remove(own);
        store.remove(own);
        // The holder is done within a write or two.
        for (const until = performance.now() + Math.random() * 20; performance.now() < until;);
    }
}

/** Files in a folder. @param {any} fs node:fs @param {string} folder @returns {Store} */
export function folderStore(fs, folder) {
    const path = (/** @type {string} */ key) => `${folder}/${key}.json`;
    const names = () => (fs.existsSync(`${folder}/.`) ? fs.readdirSync(folder) : []);
    return {
        keys: () => names().flatMap((/** @type {string} */ name) =>
            (name.endsWith('.json') ? [name.slice(0, -5)] : [])),
        get: (key) => (fs.existsSync(path(key)) ? fs.readFileSync(path(key), 'utf8') : null),
        set(key, text) {
            fs.mkdirSync(folder, { recursive: true });
            const draft = `${path(key)}.${randomHex()}.new`;
            fs.writeFileSync(draft, text, { mode: 0o600, flush: true });
            fs.renameSync(draft, path(key));
        },
        remove: (key) => fs.rmSync(path(key), { force: true }),
        lock() { return lockFolder(this); },
    };
}

/* ---- The client ---- */

const sleep = (/** @type {number} */ seconds) =>
    new Promise((resolve) => { setTimeout(resolve, seconds * 1000); });
const boardPath = (/** @type {string} */ board) => `/v1/boards/${encodeURIComponent(board)}`;
const refusedKey = (/** @type {string} */ player) => `refused-${hashText(player)}`;

/** @param {Partial<Reply>} fields @returns {Reply} */
const makeReply = (fields) => ({
    ok: false, status: 0, body: {}, code: '', detail: '', retryAfter: 0, queued: false, ...fields,
});

/** Might the same request work in a moment? @param {Reply} reply */
const isTransient = ({ status, code }) =>
    ['offline', 'bad_reply'].includes(code) || [408, 429, 502, 503, 504].includes(status);

/** Has the server taken the run, or refused it for good? @param {Reply} reply */
const isSettled = ({ ok, status, code }) => ok || ([400, 403, 409, 413, 422].includes(status) &&
    !['bad_reply', 'name_taken', 'sign_in_required', 'unknown_version'].includes(code));

/** A refused name is no verdict on a run. @param {Reply} reply */
const asNoVerdict = (reply) => (isTransient(reply) ? reply : { ...reply, status: 401 });

/** Seconds from a start or a sign-in until the queue is looked at. */
const SOON = 1;
/** How many times longer a run waits when the server is there, and cannot take it yet. */
const PATIENCE = 20;
/** Seconds that a sign-in in a browser lasts. */
const SIGN_IN_SECONDS = 600;
/** Seconds for which a token that the server refuses is kept: 30 days. */
const REFUSED_SECONDS = 2592000;

export class Client {
    /** Tries for each upload or read. */
    attempts = 4;
    /** Seconds before the second try; it doubles. */
    backoff = 0.5;
    /** A longer Retry-After leaves the run in the queue. */
    maxWait = 30;
    /** Seconds for one request. */
    timeout = 30;
    /** Seconds between the tries that the queue makes by itself; with 0 it makes none. */
    flushEvery = 15;
    /** Names this device in the player's list. */
    device = '';
    /** Hears of every upload, and of a verdict that comes later. @type {?(reply: Reply) => void} */
    onResult = null;
    /** Hears of a new player, or of none. @type {?(player: Player | null) => void} */
    onPlayer = null;
    /** @type {Promise<Reply> | null} */
    #registering = null;
    /** Who took each ticket. @type {Map<string | undefined, string>} */
    #holders = new Map();
    #uploads = 0;
    /** Goes up to end the wait for a browser. */
    #signIns = 0;
    /** @type {any} */
    #timer;
    /** What the store refused, as a full disk does. */
    #unsaved = memoryStore();

    /**
     * The player registers as `name` when first needed, unless `guest` is true.
     * @param {string} url @param {{name?: string, guest?: boolean, store?: Store}} [options]
     */
    constructor(url, { name = '', guest = false, store } = {}) {
        this.url = url.replace(/\/+$/, '');
        this.name = name;
        this.guest = guest;
        this.store = store ?? browserStore(`runjudge ${this.url} `) ?? memoryStore();
        /** @type {Player | null} */
        this.player = this.#storedPlayer();
        const kinds = ['run-', 'pending-', 'guest-', 'refused-'];
        if (kinds.some((kind) => this.#keys(kind).length)) this.#later(SOON);
    }

    /** One try at any route. @param {string} method @param {string} path @param {object} [body] */
    async request(method, path, body, token = this.guest ? '' : this.player?.token) {
        let response, parsed;
        try {
            response = await fetch(this.url + path, {
                method, body: body && JSON.stringify(body),
                headers: token ? { Authorization: `Bearer ${token}` } : {},
                signal: AbortSignal.timeout(this.timeout * 1000),
            });
            parsed = response.status === 204 ? {} : await response.json().catch(() => null);
        } catch (error) {
            return makeReply({ code: 'offline', detail: `No answer from the server: ${error}` });
        }
        const { ok, status } = response;
        const retryAfter = Number(response.headers.get('Retry-After')) || 0;
        // A proxy's own JSON must not pass for a token or a verdict.
        const creates = method === 'POST' && /\/(players|tickets|runs)$/.test(path);
        if (!parsed || !(ok ? parsed.id || !creates : parsed.code && parsed.detail)) {
            const detail = `The answer (HTTP ${status}) is not from a runjudge server.`;
            return makeReply({ status, retryAfter, code: 'bad_reply', detail });
        }
        const problem = ok ? {} : { code: parsed.code, detail: parsed.detail };
        return makeReply({ ok, status, retryAfter, body: parsed, ...problem });
    }

    /**
     * Registers once and keeps the token; later calls give the same player, if the server still
     * knows them. A guest's runs come along.
     */
    async register(name = this.name) {
        const player = this.#current();
        if (player) await this.#check(player);
        if (!this.#current() && !this.guest && name !== this.name) {
            this.#amend((run) => !run.guest && run.name === this.name, { name });
        }
        return this.#enrol(name);
    }

    /** Plays as the owner of a token that came from elsewhere. @param {string} token */
    async useToken(token) {
        token = token.trim();
        return this.#adopt(await this.request('GET', '/v1/players/me', undefined, token), token);
    }

    /** The same without asking the server, for a reply that has the whole player. @param {Player} player */
    usePlayer(player) {
        return this.#adopt(makeReply({ ok: true, body: player }), player.token);
    }

    /** The body has a `code`, for link() on another device. */
    linkCode() {
        return this.#signed('POST', '/v1/players/me/link-codes', {});
    }

    /** The body has a `recovery`, for recover(). It replaces the earlier one. */
    recoveryCode() {
        return this.#signed('POST', '/v1/players/me/recovery', {});
    }

    /** @param {string} code */
    link(code) {
        return this.signInWith({ code });
    }

    /** @param {string} recovery */
    recover(recovery) {
        return this.signInWith({ recovery });
    }

    /**
     * Signs in through a browser, and waits for it. `show` opens the url and shows the check.
     * @param {string} provider @param {(begun: {url: string, check: string}) => void} show
     */
    signIn(provider, show) {
        return this.signInWith({ provider }, show);
    }

    /** @param {string} ticket from GetAuthTicketForWebApi("runjudge"), in hex */
    signInWithSteam(ticket) {
        return this.signInWith({ provider: 'steam', ticket });
    }

    /**
     * Takes any body of POST /v1/sign-ins. Where there is a player, a provider is added to them.
     * @param {Record<string, string>} how @param {(begun: {url: string, check: string}) => void} [show]
     */
    async signInWith(how, show) {
        const turn = ++this.#signIns, body = { name: this.name, device: this.device, ...how };
        const doubt = how.provider && await this.#revive();
        if (doubt) return doubt;
        let player = how.provider && !this.guest ? this.#current() : null;
        let reply = player && await this.#signed('POST', '/v1/players/me/identities', body, player);
        if (!reply || (reply.status === 401 && !this.player)) {
            player = null;
            reply = await this.request('POST', '/v1/sign-ins', body, '');
        }
        if (reply.status === 202 && reply.body.wait) {
            show?.({ url: reply.body.url, check: reply.body.check });
            reply = await this.#awaitBrowser(reply, turn);
        }
        return this.#adopt(reply, reply.body.token ?? player?.token);
    }

    /** Ends the wait of signIn(), which then gives the code `cancelled`. */
    cancelSignIn() {
        this.#signIns++;
    }

    /** Forgets the player and the name at once. The reply says whether the server ended the token. */
    async signOut() {
        const player = this.#current();
        this.cancelSignIn();
        this.#leave();
        if (!player) return makeReply({ ok: true });
        this.#forget(player);
        return this.request('DELETE', '/v1/players/me/tokens/current', undefined, player.token);
    }

    /** Erases the player on the server, and then here, with their runs that wait. */
    async erase() {
        const player = this.#current();
        const reply = await this.#signed('DELETE', '/v1/players/me', undefined, player);
        if (!player || reply.status !== 204) return reply;
        this.#leave();
        this.#forget(player);
        for (const key of [...this.#keys('run-'), ...this.#keys('guest-')]) {
            if (this.#load(key)?.player === player.id) this.#remove(key);
        }
        return reply;
    }

    /** Gives the player what was played here under a guest's name. @param {string} guest */
    async bring(guest) {
        const player = this.#current();
        if (!player) return makeReply({ code: 'signed_out', detail: 'Nobody is signed in.' });
        this.#claim(player, [guest]);
        return this.#bringClaimed(player);
    }

    /** One try, so that play can start: null means play without. @param {string} board */
    async ticket(board) {
        const path = `${boardPath(board)}/tickets`, guest = this.#guestName();
        const take = async () => {
            const named = await this.#enrol(this.name);
            if (!named.ok) return named;
            const reply = await this.#signed('POST', path, {}, named.body);
            if (reply.ok) this.#holders.set(reply.body.id, named.body.id);
            return reply;
        };
        let reply = await (guest ?
            this.request('POST', path, { guest, proof: this.guestProof(guest) }, '') : take());
        if (reply.status === 401 && !guest) reply = await take();
        return reply.ok ? /** @type {Ticket} */ (reply.body) : null;
    }

    /** Call after each frame, and do not wait for it. @param {Recorder} recorder */
    seal(recorder) {
        const seal = recorder.takeSeal();
        // Never sent twice: a late seal would say that the game ran slowly.
        return seal && this.request('POST', `/v1/tickets/${recorder.ticket?.id}/seals`, seal, '');
    }

    /**
     * Saves the run, then sends it.
     * @param {string} board @param {Replay} replay @param {string} [guest] a guest who played it
     */
    submit(board, replay, guest = this.#guestName()) {
        const player = this.#holders.get(replay.ticket) ?? (guest ? '' : this.#current()?.id ?? '');
        const owner = player ? { guest: '', player } : { guest, player, name: guest ? '' : this.name };
        const run = { board, ...owner, replay };
        const key = `run-${Date.now()}-${hashText(JSON.stringify(run))}`;
        this.#save(key, run);
        return this.#send(key, run, this.attempts);
    }

    /** The keys of the runs that wait, oldest first, less those that wait for another player. */
    queued() {
        return this.#keys('run-').filter((key) => this.#isOurs(this.#load(key) ?? {}));
    }

    /** Sends the runs that wait now, and gives their replies. */
    flush() {
        return this.#flush(this.attempts);
    }

    /** @param {string} board @param {Record<string, any>} [query] limit, cursor, period… */
    entries(board, query = {}) {
        return this.#get(`${boardPath(board)}/entries?${new URLSearchParams(query)}`);
    }

    /** The page with the registered player in its middle. @param {string} board */
    aroundMe(board, limit = 9) {
        return this.entries(board, { around: 'me', limit });
    }

    /** The body is a replay, for Playback.fromReplay(). @param {string} run a run's id */
    download(run) {
        return this.#get(`/v1/runs/${encodeURIComponent(run)}/replay?encoding=rle`);
    }

    /** @param {string} path */
    #get(path) {
        const read = () => this.#signed('GET', path, undefined, this.guest ? null : this.#current());
        return this.#retry(read, this.attempts);
    }

    /** @param {() => Promise<Reply>} attempt @param {number} attempts */
    async #retry(attempt, attempts) {
        for (let tries = 1; ; tries++) {
            const reply = await attempt();
            const wait = reply.retryAfter || this.backoff * 2 ** (tries - 1) * (1 + Math.random());
            if (!isTransient(reply) || tries >= attempts || wait > this.maxWait) return reply;
            await sleep(wait);
        }
    }

    /* -- The player -- */

    /** @returns {Player | null} */
    #storedPlayer() {
        const stored = this.#load('player');
        return stored?.token ? stored : null;
    }

    /** A client keeps its player. Having none, it takes one that another tab has saved since. */
    #current() {
        if (!this.player && (this.player = this.#storedPlayer())) this.onPlayer?.(this.player);
        return this.player;
    }

    /** @param {string} method @param {string} path @param {object} [body] */
    async #signed(method, path, body, player = this.#current()) {
        const reply = await this.request(method, path, body, player?.token ?? '');
        if (reply.status === 401 && player) await this.#check(player);
        return reply;
    }

    /** Sets aside a token that the server says is nobody's, and follows a rename. @param {Player} player */
    async #check(player) {
        const { ok, code, body } = await this.request('GET', '/v1/players/me', undefined, player.token);
        if (code === 'unauthorized') {
            this.#save(refusedKey(player.id), { ...player, since: Math.floor(Date.now() / 1000) });
            this.#forget(player);
            await this.#revive();
        }
        if (!ok || !body.name || body.name === player.name) return;
        player.name = body.name;
        this.#replace(player.token, player);
    }

    /**
     * A server on the wrong database refuses good tokens. So a client with no player tries those
     * that were set aside. Gives a reply only if it leaves one of them in doubt.
     */
    async #revive() {
        for (const key of this.#keys('refused-')) {
            const { id, token, since = 0 } = this.#load(key) ?? {};
            if (!token || this.#current()) continue;
            const reply = await this.request('GET', '/v1/players/me', undefined, token);
            if (reply.code === 'unauthorized' && Date.now() / 1000 - since > REFUSED_SECONDS) this.#remove(key);
            if (this.#current() || !this.#load(key) || ['unauthorized', 'banned'].includes(reply.code)) continue;
            if (!reply.ok) return reply;
            if (!reply.body.id) continue;
            const player = { id, name: reply.body.name, token };
            if (!this.#replace('', player)) continue;
            this.player = player;
            this.#remove(key);
            // Whoever had their name here meanwhile stood in for them.
            for (const other of this.#keys('refused-').map((each) => this.#load(each))) {
                if (other?.name === player.name) this.#inherit(other.id, id);
            }
            this.#amend((run) => !run.guest && run.name === this.name, { player: id });
            this.#later(SOON);
            this.onPlayer?.(player);
        }
        return null;
    }

    /** Gives one id's runs, proofs and tickets to another. @param {string} former @param {string} heir */
    #inherit(former, heir) {
        for (const key of [...this.#keys('run-'), ...this.#keys('guest-')]) {
            const kept = this.#load(key);
            if (kept?.player === former) this.#save(key, { ...kept, player: heir });
        }
        for (const [ticket, holder] of this.#holders) {
            if (holder === former) this.#holders.set(ticket, heir);
        }
    }

    /** @param {Player} player */
    #forget(player) {
        this.#replace(player.token, null);
        if (this.player?.token !== player.token) return;
        this.player = null;
        this.onPlayer?.(null);
    }

    /** Leaves nothing by which a player could come back unasked. */
    #leave() {
        this.name = '';
        for (const key of this.#keys('refused-')) this.#remove(key);
    }

    /**
     * The only way in which the saved player changes. False if their token is not the one expected.
     * @param {?string} expected '' for nobody, and null for anybody @param {?Player} player
     */
    #replace(expected, player) {
        let unlock;
        try {
            unlock = this.store.lock?.();
        } catch (error) {
            console.warn(`runjudge: cannot lock the store: ${error}`);
        }
        const before = this.#storedPlayer();
        const asExpected = expected === null || expected === (before?.token ?? '');
        if (asExpected && before && before.id !== player?.id) {
            // Runs that name nobody, as those of 1.0.0, are this player's and not the next one's.
            this.#amend((run) => !run.guest && !run.name, { player: before.id });
            this.#remove('player');
        }
        if (asExpected && player) this.#save('player', player);
        unlock?.();
        return asExpected;
    }

    /** The player, who is registered if there is none. @param {string} name */
    async #enrol(name) {
        const player = this.#current();
        if (player) return makeReply({ ok: true, body: player });
        const former = this.name;
        if (!this.guest) this.name = name;
        if (!name) return makeReply({ code: 'no_name', detail: 'No name is set.' });
        const create = () => this.#create(name, former);
        this.#registering ??= (this.store.inTurn?.(create) ?? create())
            .finally(() => { this.#registering = null; });
        return this.#registering;
    }

    /** @param {string} name @param {string} former */
    async #create(name, former) {
        const doubt = await this.#revive();
        if (doubt) return doubt;
        /** Another tab was quicker, and its player stays. @param {Player} player */
        const join = (player) => {
            this.#amend((run) => run.name === name, { player: player.id });
            return makeReply({ ok: true, body: player });
        };
        const known = this.#current();
        if (known) return join(known);
        const reply = await this.request('POST', '/v1/players', { name, device: this.device }, '');
        const { id, token } = reply.body;
        const saved = reply.ok && !!token && !this.player &&
            this.#replace('', { id, name: reply.body.name, token });
        const first = saved ? null : this.#current();
        if (first) {
            // This one gives the name back.
            if (reply.ok) await this.request('DELETE', '/v1/players/me', undefined, token);
            return join(first);
        }
        // Those runs go out under whatever name the player picks next.
        if (reply.code === 'name_taken') this.#amend((run) => run.name === name, { name: '' });
        if (reply.ok) this.name = name;
        return this.#adopt(reply, token, former, saved);
    }

    /**
     * Makes a reply's player this device's, with what they played here before.
     * @param {Reply} reply @param {string} [token]
     */
    async #adopt(reply, token, former = this.name, saved = false) {
        if (!reply.ok) return reply;
        const { id, name } = reply.body;
        if (!id || !token) {
            const detail = 'The answer is not from a runjudge server.';
            return makeReply({ status: reply.status, code: 'bad_reply', detail });
        }
        const player = { id, name, token };
        if (!saved) this.#replace(null, player);
        this.player = player;
        this.#remove(refusedKey(id));
        for (const merged of reply.body.merged ?? []) this.#inherit(merged, id);
        this.guest = false;
        this.#claim(player, ['', former, this.name, name]);
        await this.#bringClaimed(player);
        this.onPlayer?.(this.player);
        return { ...reply, body: { ...reply.body, token } };
    }

    /** @param {Reply} begun @param {number} turn */
    async #awaitBrowser(begun, turn) {
        const { wait, interval } = begun.body, deadline = Date.now() + SIGN_IN_SECONDS * 1000;
        let reply = begun;
        while (reply.status === 202 || (isTransient(reply) && Date.now() < deadline)) {
            await sleep(Math.max(interval, reply.retryAfter));
            if (turn === this.#signIns) reply = await this.request('POST', '/v1/sign-ins', { wait }, '');
            if (turn !== this.#signIns) {
                return makeReply({ code: 'cancelled', detail: 'The sign-in was cancelled.' });
            }
        }
        return reply;
    }

    /* -- Guests -- */

    #guestName() {
        return this.guest ? this.name : '';
    }

    /** Each proof has a key of its own, so two tabs that make one at once lose neither. */
    #proofs() {
        return this.#keys('guest-').map((key) => this.#load(key)).filter((kept) => kept?.proof);
    }

    /** The `proof` for a guest's requests. @param {string} name @returns {string} */
    guestProof(name) {
        const kept = this.#proofs().find((each) => each.name === name && !each.player);
        const proof = kept?.proof ?? randomHex();
        if (!kept) this.#save(`guest-${proof}`, { name, proof });
        return proof;
    }

    /** Marks the runs and proofs of these names as the player's. @param {Player} player @param {string[]} names */
    #claim({ id }, names) {
        for (const kept of this.#proofs()) {
            if (kept.player || !names.includes(kept.name)) continue;
            this.#save(`guest-${kept.proof}`, { ...kept, player: id });
        }
        this.#amend((run) => names.includes(run.guest || run.name || ''), { guest: '', player: id });
        this.#later(SOON);
    }

    /** @param {Player} player */
    async #bringClaimed(player) {
        let reply = makeReply({ ok: true });
        for (const { proof } of this.#proofs().filter((kept) => kept.player === player.id)) {
            reply = await this.#signed('POST', '/v1/players/me/guest-runs', { proof }, player);
            if (isTransient(reply)) this.#later(this.flushEvery);
            if (!reply.ok) break;
            if ('brought' in reply.body) this.#remove(`guest-${proof}`);
        }
        return reply;
    }

    /* -- The queue -- */

    /** Changes runs that are no player's yet. @param {(run: QueuedRun) => boolean} chosen @param {object} fields */
    #amend(chosen, fields) {
        for (const key of this.#keys('run-')) {
            const run = this.#load(key);
            if (run?.replay && !run.player && chosen(run)) this.#save(key, { ...run, ...fields });
        }
    }

    /** May it go out now? @param {Partial<QueuedRun>} run */
    #isOurs({ player, name }) {
        const current = this.#current();
        if (player) return player === current?.id;
        const ours = this.#guestName() || current?.name || this.name;
        return !name || !ours || name === ours;
    }

    /** Has the queue go out by itself in some seconds, or when a browser is online again. @param {number} seconds */
    #later(seconds) {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(this.#wake, seconds * 1000);
        // Node may exit meanwhile.
        this.#timer.unref?.();
        globalThis.addEventListener?.('online', this.#wake);
    }

    #wake = () => {
        clearTimeout(this.#timer);
        globalThis.removeEventListener?.('online', this.#wake);
        if (this.flushEvery <= 0) return;
        if (this.#uploads > 0) this.#later(SOON);
        else this.#flush(1);
    };

    /** @param {number} attempts */
    async #flush(attempts) {
        const replies = [];
        if (await this.#revive()) this.#later(this.flushEvery);
        for (const key of this.#keys('run-')) {
            const run = this.#load(key);
            if (!run?.replay || !this.#isOurs(run)) continue;
            const reply = await this.#send(key, run, attempts);
            replies.push(reply);
            if (isTransient(reply)) return replies;
        }
        if (this.player) await this.#bringClaimed(this.player);
        for (const key of this.#keys('pending-')) await this.#askForVerdict(key);
        return replies;
    }

    /** One try. @param {string} key @param {QueuedRun} saved @returns {Promise<Reply>} */
    async #upload(key, saved) {
        const path = `${boardPath(saved.board)}/runs`;
        /** A sign-in may claim it at any wait. @returns {QueuedRun} */
        const run = () => (saved = this.#load(key) ?? saved);
        const owned = run().player ?? this.#current();
        const guest = saved.guest || (owned ? '' : this.#guestName());
        if (guest) {
            const proof = this.guestProof(guest);
            const reply = await this.request('POST', path, { ...saved.replay, guest, proof }, '');
            const { player } = run();
            if (player) this.#save(`guest-${proof}`, { name: guest, proof, player });
            return reply;
        }
        const named = saved.player ? null : await this.#enrol(this.name);
        if (named && !named.ok) return asNoVerdict(named);
        const player = this.#current();
        if (!player || !this.#isOurs(run())) {
            return makeReply({ code: 'signed_out', detail: 'The run waits for its player to sign in.' });
        }
        // If it got there as a guest's and the reply was lost, it must not now pass for a copy.
        const brought = await this.#bringClaimed(player);
        return isTransient(brought) ? brought : this.#signed('POST', path, saved.replay, player);
    }

    /** @param {string} key @param {QueuedRun} run @param {number} attempts */
    async #send(key, run, attempts) {
        this.#uploads++;
        let reply = await this.#retry(() => this.#upload(key, run), attempts)
            .finally(() => { this.#uploads--; });
        if (isSettled(reply)) {
            this.#remove(key);
            reply = await this.#awaitVerdict(reply, key, run.board);
        } else {
            reply = { ...reply, queued: true };
            // A guest's runs, too, go out under the next name.
            if (reply.code === 'name_taken' && run.guest) {
                this.#amend(({ guest }) => guest === run.guest, { guest: '', player: '' });
            }
            const soon = isTransient(reply) || reply.code === 'no_name';
            this.#later(Math.max(reply.retryAfter, this.flushEvery * (soon ? 1 : PATIENCE)));
        }
        return this.#tell(reply, key, run.board);
    }

    /** @param {Reply} reply @param {string} key @param {string} board */
    async #awaitVerdict(reply, key, board) {
        for (let tries = 0; reply.body.status === 'pending' && tries < this.attempts; tries++) {
            await sleep(this.backoff * 2 ** tries);
            const polled = await this.request('GET', `/v1/runs/${reply.body.id}`);
            if (polled.ok && polled.body.id) reply = polled;
        }
        if (reply.body.status === 'pending') {
            this.#save(`pending-${key}`, { id: reply.body.id, key, board });
            this.#later(this.flushEvery);
        }
        return reply;
    }

    /** @param {string} note the key of what #awaitVerdict left */
    async #askForVerdict(note) {
        const { id, key, board } = this.#load(note) ?? {};
        if (!id) return;
        const reply = await this.request('GET', `/v1/runs/${id}`);
        if (reply.code === 'not_found' || (reply.body.id && reply.body.status !== 'pending')) {
            this.#remove(note);
            this.#tell(reply, key, board);
        } else {
            this.#later(this.flushEvery);
        }
    }

    /** @param {Reply} reply @param {string} key @param {string} board @returns {Reply} */
    #tell(reply, key, board) {
        const result = { ...reply, key, board };
        // Apart, so that a listener which throws does not stop the queue.
        queueMicrotask(() => this.onResult?.(result));
        return result;
    }

    /* -- The store -- */

    /** @param {string} prefix */
    #keys(prefix) {
        const keys = new Set([...this.store.keys(), ...this.#unsaved.keys()]);
        return [...keys].filter((key) => key.startsWith(prefix)).sort();
    }

    /** @param {string} key */
    #load(key) {
        try {
            return JSON.parse(this.#unsaved.get(key) ?? this.store.get(key) ?? 'null');
        } catch {
            return null;
        }
    }

    /** @param {string} key */
    #remove(key) {
        this.#unsaved.remove(key);
        try {
            this.store.remove(key);
        } catch (error) {
            console.warn(`runjudge: cannot remove ${key}: ${error}`);
        }
    }

    /** @param {string} key @param {unknown} value */
    #save(key, value) {
        try {
            this.store.set(key, JSON.stringify(value));
            this.#unsaved.remove(key);
        } catch (error) {
            console.warn(`runjudge: ${key} is kept in memory only: ${error}`);
            this.#unsaved.set(key, JSON.stringify(value));
        }
    }
}
