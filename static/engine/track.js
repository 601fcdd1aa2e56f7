// A replay that can be shown at any frame.
//
// One core plays the run through once, in slices that leave the page responsive, and keeps a
// snapshot every few frames, with the score, the marks and where the hashes part. A second core is
// the one on screen: a seek restores the snapshot before the frame and steps on from there. So the
// start of a run can be watched while its end is still being read. Nothing here is ever stored.
//
// "Frame N" is the state after N frames were played, as for a replay's hashes.
import { compileCore, Core } from "./core.js";
import { readInputs } from "./inputs.js";

const KEY_EVERY = 16;
const SCORE_SAMPLES = 16384;
const MAX_MARKS = 5000;
const SLICE_MS = 12;

/**
 * @typedef {{frame: number, kind: string, text: string}} Mark
 * @typedef {{after: number, by: number}} Divergence
 */

/**
 * The frames between key frames: 16, or as many more as it takes to fit the budget.
 * @param {number} frames
 * @param {number} stateBytes
 * @param {number} budgetBytes
 */
export function keyInterval(frames, stateBytes, budgetBytes) {
  const slots = Math.max(1, Math.floor(budgetBytes / stateBytes));
  return Math.max(KEY_EVERY, Math.ceil((frames + 1) / slots));
}

/** Lets the page draw. Unlike a timer, a message is not slowed in a background tab. */
export function breathe() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

export class Track {
  frame = 0;
  /** Frames read so far, and so the furthest that a seek can go. */
  ready = 0;
  keyEvery = KEY_EVERY;
  /** @type {Uint8Array[]} */
  keys = [];
  /** @type {number[]} one for every `scoreEvery` frames */
  scores = [];
  /** @type {Mark[]} */
  marks = [];
  /** @type {Divergence | null} */
  diverged = null;
  /** @type {number | null} known once the whole run is read */
  finalScore = null;
  #reading = 0;

  /**
   * @param {import("../lib/types.js").Game} game
   * @param {import("../lib/types.js").Replay} replay in `rle`
   */
  static async open(game, replay) {
    if (!game.wasm) return new Track(game, replay, null, null);
    const module = await compileCore(game.wasm);
    return new Track(game, replay, await Core.create(module), await Core.create(module));
  }

  /**
   * @param {import("../lib/types.js").Game} game
   * @param {import("../lib/types.js").Replay} replay
   * @param {Core | null} core
   * @param {Core | null} scout
   */
  constructor(game, replay, core, scout) {
    this.game = game;
    this.replay = replay;
    this.core = core;
    this.scout = scout;
    this.inputs = readInputs(game, replay);
    this.frames = this.inputs.frames;
    this.scoreEvery = Math.ceil((this.frames + 1) / SCORE_SAMPLES);
    if (core) core.begin(game, replay);
    else this.ready = this.frames;
  }

  /**
   * Plays the run through, making key frames. A later call, or `close`, ends an earlier one.
   * @param {number} budgetBytes
   * @param {() => void} progress
   */
  async read(budgetBytes, progress) {
    const { scout } = this;
    if (!scout) return;
    const reading = ++this.#reading;
    scout.begin(this.game, this.replay);
    this.keyEvery = keyInterval(this.frames, scout.size, budgetBytes);
    Object.assign(this, { ready: 0, marks: [], diverged: null, finalScore: null });
    this.keys = [scout.save()];
    this.scores = [scout.score()];
    while (reading === this.#reading && this.finalScore === null) {
      const until = performance.now() + SLICE_MS;
      while (this.ready < this.frames && (this.ready % 64 || performance.now() < until))
        this.#readFrame(scout);
      if (this.ready === this.frames) this.finalScore = scout.score();
      progress();
      await breathe();
    }
  }

  /** @param {Core} scout */
  #readFrame(scout) {
    const finished = scout.step(this.inputs.at(this.ready)) !== 0;
    const frame = ++this.ready;
    if (finished) this.frames = frame;
    if (frame % this.keyEvery === 0) this.keys.push(scout.save());
    if (frame % this.scoreEvery === 0) this.scores.push(scout.score());

    const mark = scout.mark();
    if (mark && this.marks.length < MAX_MARKS) {
      const [kind, ...words] = mark.split(": ");
      this.marks.push({ frame, kind, text: words.join(": ") });
    }

    const { hash_every: every, hashes } = this.replay;
    if (!every || frame % every || this.diverged) return;
    const [claimed, played] = [hashes?.[frame / every - 1], scout.hash()];
    if (claimed && played && claimed !== played)
      this.diverged = { after: frame - every, by: frame };
  }

  /** @param {number} wanted held within what has been read */
  seek(wanted) {
    const frame = Math.max(0, Math.min(wanted, this.ready));
    if (this.core) {
      const key = Math.floor(frame / this.keyEvery);
      if (frame < this.frame || this.frame < key * this.keyEvery) {
        this.core.restore(this.keys[key]);
        this.frame = key * this.keyEvery;
      }
      while (this.frame < frame) this.core.step(this.inputs.at(this.frame++));
    }
    this.frame = frame;
  }

  close() {
    this.#reading++;
  }
}
