// One game in progress. Fires "change".
import { CLIP_SECONDS } from "../engine/clip.js";
import { OUTCOMES } from "../engine/core.js";
import { BUTTON, Controls, LANES_EACH } from "./controls.js";
import { readHud } from "./hud.js";
import { sound } from "./sound.js";

const SHAKE_FRAMES = 18;

/**
 * @typedef {import("../engine/core.js").Core} Core
 * @typedef {object} Options
 * @property {import("../lib/types.js").Game} game
 * @property {Core} core in the state to play on from
 * @property {number} players
 * @property {number} [frame] frames played to get there
 * @property {(lanes: number[]) => void} [stepped] told each frame's lanes, after the step
 */

export class Session extends EventTarget {
  /** @type {"playing" | "paused" | "over"} */
  phase = "playing";
  outcome = "playing";
  shake = 0;
  /**
   * The last few seconds: for each, a snapshot and the lanes that followed it.
   * @type {{snapshot: Uint8Array, rows: number[][]}[]}
   */
  #recent;
  // The key that chose "Start" may still be down, so the first frame is after a menu too.
  #resumed = true;
  #chain = 0;
  #stepped;

  /** @param {Options} options */
  constructor({ game, core, players, frame = 0, stepped }) {
    super();
    this.game = game;
    this.core = core;
    this.frame = frame;
    this.controls = new Controls(players);
    this.#stepped = stepped;
    this.#recent = [{ snapshot: core.save(), rows: [] }];
  }

  /** @param {number} steps */
  advance(steps) {
    if (this.phase !== "playing" || steps === 0) return;
    for (let step = 0; step < steps && this.phase === "playing"; step++) this.#step();
    this.dispatchEvent(new Event("change"));
  }

  #step() {
    const lanes = this.controls.read();
    if (this.#resumed)
      for (let lane = 0; lane < lanes.length; lane += LANES_EACH) lanes[lane] |= BUTTON.resumed;
    this.#resumed = false;
    this.outcome = OUTCOMES[this.core.step(lanes)];
    this.frame++;
    this.#stepped?.(lanes);
    this.#keep(lanes);
    this.#react();
    if (this.outcome !== "playing" || this.frame >= this.game.max_frames) this.phase = "over";
  }

  /** @param {number[]} lanes */
  #keep(lanes) {
    if (this.#recent[this.#recent.length - 1].rows.push(lanes) < this.game.fps) return;
    this.#recent = [...this.#recent.slice(-CLIP_SECONDS), { snapshot: this.core.save(), rows: [] }];
  }

  #react() {
    const kind = this.core.mark()?.split(":")[0];
    const { chain } = readHud(this.core).game;
    sound.play(kind ?? (chain > this.#chain ? "kill" : ""));
    this.#chain = chain;
    this.shake = kind === "death" || kind === "bomb" ? SHAKE_FRAMES : Math.max(0, this.shake - 1);
  }

  /** @returns {import("../engine/clip.js").Reel} */
  reel() {
    return {
      game: this.game,
      snapshot: this.#recent[0].snapshot,
      rows: this.#recent.flatMap(({ rows }) => rows),
    };
  }

  /** @param {Session["phase"]} phase */
  enter(phase) {
    if (this.phase === "over" || this.phase === phase) return;
    this.phase = phase;
    this.#resumed = true;
    this.controls.settle();
    this.dispatchEvent(new Event("change"));
  }

  togglePause() {
    this.enter(this.phase === "paused" ? "playing" : "paused");
  }
}
