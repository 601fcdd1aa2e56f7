// A `web` game as a machine. The harness does the work: see harness/host.js.
import { GameFrame } from "../harness/host.js";
import { buttonsOf, sizeOf } from "../harness/protocol.js";
import { pageAddress } from "../lib/api.js";

// A game that hangs never answers, and the frames that it has reported are still a run.
const PAUSE_WITHIN_MS = 5000;
const NOTICE_SECONDS = 4;

/**
 * @typedef {import("./machine.js").Game} Game
 * @typedef {import("./machine.js").Setup} Setup
 * @typedef {import("./machine.js").Listener} Listener
 */

/** @param {Game} game one with `web` */
const harnessed = (game) => /** @type {import("../harness/protocol.js").Game} */ (game);

/** Whether a game has a page that is given this key. @param {Game} game @param {string} code */
export const pageTakes = (game, code) =>
  Boolean(game.web) && buttonsOf(harnessed(game)).includes(code);

/** The keys that pause a game: those that it does not take for itself. @param {Game} game */
export const pauseKeys = (game) =>
  ["Escape", "KeyP", "Pause"].filter((code) => !pageTakes(game, code));

export class WebMachine {
  holder = document.createElement("div");
  /** @type {GameFrame} */
  #frame;
  #soundWanted = false;
  #moving = false;
  #said = { text: "", frame: 0 };

  /** @type {(game: Game, setup: Setup, listener: Listener) => Promise<WebMachine>} */
  static async open(game, setup, listener) {
    return new WebMachine(game, setup, listener);
  }

  /** @param {Game} game @param {Setup} setup @param {Listener} listener */
  constructor(game, { seed, start, hashEvery, inputs }, listener) {
    this.game = game;
    this.size = sizeOf(harnessed(game));
    this.#frame = new GameFrame(this.holder, {
      url: pageAddress(game, String(game.web?.page)),
      game: harnessed(game),
      ...{ seed, start, hashEvery },
      events: inputs?.events(),
      onframes: (_, rows) => listener.moved(rows),
      // The news may be older than a resume, which gave the focus back.
      onblur: () => this.#hasFocus() || listener.interrupted?.(),
      onkey: (code) => pauseKeys(game).includes(code) && listener.interrupted?.(),
      onnotice: (text) => (this.#said = { text, frame: this.#frame.state.frame }),
      // A game goes on after its own errors. Only a harness that has given up refuses to answer.
      onerror: () => this.evaluate([]).catch(listener.failed),
    });
    this.#frame.element.title = game.title;
    this.ready = this.#frame.ready;
  }

  get state() {
    const { state } = this.#frame;
    return { ...state, ended: state.ended !== null };
  }

  get hashes() {
    return this.#frame.hashes;
  }

  get notice() {
    const age = this.#frame.state.frame - this.#said.frame;
    return age >= 0 && age < NOTICE_SECONDS * this.game.fps ? this.#said.text : "";
  }

  #hasFocus() {
    return document.hasFocus() && document.activeElement === this.#frame.element;
  }

  /** @param {number} frame @param {number} [speed] */
  seek(frame, speed) {
    this.#setMoving(speed === 1);
    return this.#frame.seek(frame);
  }

  play() {
    this.#setMoving(true);
    this.#frame.focus();
    this.#frame.play();
  }

  pause() {
    this.#setMoving(false);
    const patience = new Promise((resolve) => setTimeout(resolve, PAUSE_WITHIN_MS));
    return Promise.race([this.#frame.pause(), patience]);
  }

  /** @param {string} input @param {boolean} down */
  press(input, down) {
    this.#frame.press(input, down);
  }

  /** @param {boolean} on */
  sound(on) {
    this.#soundWanted = on;
    this.#frame.sound(on && this.#moving);
  }

  /** A game is heard only while it moves at its own speed. @param {boolean} moving */
  #setMoving(moving) {
    if (moving === this.#moving) return;
    this.#moving = moving;
    this.sound(this.#soundWanted);
  }

  /** What expressions give in the game's global scope now. @param {string[]} sources */
  evaluate(sources) {
    return this.#frame.evaluate(sources);
  }

  close() {
    this.#frame.close();
  }
}
