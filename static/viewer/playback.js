// Where a viewer is in its run, and whether it moves. Fires "change".
import { pace } from "../engine/pacer.js";
import { Track } from "../engine/track.js";
import { useLoad } from "../lib/hooks.js";
import { recall, remember } from "../lib/storage.js";
import { useLayoutEffect } from "../lib/ui.js";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
export const BUDGETS_MIB = [4, 16, 64, 128, 256, 1024];
const DEFAULT_BUDGET_MIB = 128;
const MOVES_A_SECOND = 4; // in a turn-based game

/** Whether a page may start moving by itself. */
export const mayAutoplay = () => !matchMedia("(prefers-reduced-motion: reduce)").matches;

export class Playback extends EventTarget {
  speed = 1;
  loop = false;
  /** The frame asked for. The track gets there as soon as it has read that far. */
  wanted = 0;
  /** @type {Error | null} a core that trapped */
  error = null;
  /** @type {(() => void) | null} */
  #stop = null;

  /** @param {Track} track */
  constructor(track) {
    super();
    this.track = track;
    this.rate = track.game.fps || MOVES_A_SECOND;
    /** @type {number} */
    this.budget = BUDGETS_MIB.find((size) => size === recall("budget")) ?? DEFAULT_BUDGET_MIB;
    this.#read();
  }

  get playing() {
    return this.#stop !== null;
  }

  #read() {
    this.track
      .read(this.budget * 2 ** 20, () => this.seek(this.wanted))
      .catch((error) => {
        const frame = this.track.ready;
        this.error = new Error(`The game's core stopped on frame ${frame}: ${error.message}`);
        this.track.frames = frame;
        this.seek(this.wanted);
      });
  }

  /** @param {number} mebibytes */
  setBudget(mebibytes) {
    remember("budget", (this.budget = mebibytes));
    this.#read();
  }

  /** @param {{speed?: number, loop?: boolean}} settings */
  set(settings) {
    Object.assign(this, settings);
    this.#changed();
  }

  /** @param {number} frame */
  seek(frame) {
    this.wanted = Math.max(0, Math.min(Math.round(frame) || 0, this.track.frames));
    if (this.wanted <= this.track.ready) this.track.seek(this.wanted);
    this.#changed();
  }

  /** @param {number} frames forwards or backwards */
  step(frames) {
    this.pause();
    this.seek(this.wanted + frames);
  }

  play() {
    if (this.wanted === this.track.frames) this.seek(0);
    this.#stop ??= pace(
      () => this.rate * this.speed,
      (steps) => steps && this.#advance(steps),
    );
    this.#changed();
  }

  pause() {
    this.#stop?.();
    this.#stop = null;
    this.#changed();
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  /** @param {number} steps */
  #advance(steps) {
    if (this.wanted > this.track.ready) return;
    if (this.wanted < this.track.frames) this.seek(this.wanted + steps);
    else if (this.loop) this.seek(0);
    else this.pause();
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }

  close() {
    this.pause();
    this.track.close();
  }
}

/**
 * Opens a replay for as long as the component stands.
 * @param {import("../lib/types.js").Watchable} source
 * @param {{frame?: number, play?: boolean, loop?: boolean}} opening
 */
export function usePlayback({ game, replay }, { frame = 0, play = false, loop = false }) {
  const loaded = useLoad(async () => new Playback(await Track.open(game, replay)), [game, replay]);
  const playback = loaded.value;
  useLayoutEffect(() => {
    playback?.set({ loop });
    if (play && mayAutoplay()) playback?.play();
    return () => playback?.close();
  }, [playback]);
  useLayoutEffect(() => playback?.seek(frame), [playback, frame]);
  return loaded;
}
