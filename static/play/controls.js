// Keyboard, gamepads and touch, read once a step as shmup's lanes.

export const BUTTON = {
  left: 1,
  right: 2,
  up: 4,
  down: 8,
  fire: 16,
  bomb: 32,
  focus: 64,
  resumed: 128,
};
export const LANES_EACH = 3;

const { left, right, up, down, fire, bomb, focus } = BUTTON;
const WASD = { KeyA: left, KeyD: right, KeyW: up, KeyS: down };
const ARROWS = { ArrowLeft: left, ArrowRight: right, ArrowUp: up, ArrowDown: down };
/** @type {Record<string, number>[]} by KeyboardEvent.code: the keys' places, on any layout */
const SOLO = [
  { ...WASD, ...ARROWS, KeyZ: fire, Space: fire, KeyX: bomb, ShiftLeft: focus, ShiftRight: focus },
];
/** @type {Record<string, number>[]} */
const COOP = [
  { ...WASD, KeyF: fire, KeyG: bomb, KeyH: focus },
  { ...ARROWS, Comma: fire, Period: bomb, Slash: focus },
];
// By their place in the standard gamepad mapping.
const PAD = [
  [0, fire],
  [7, fire],
  [1, bomb],
  [4, bomb],
  [2, focus],
  [6, focus],
  [12, up],
  [13, down],
  [14, left],
  [15, right],
];
const PAD_START = 9;
const DEAD_ZONE = 0.35;
const AIM_RANGE = 127;

/** @param {import("../lib/types.js").Game | undefined} game */
export function canPlay(game) {
  return game?.id === "shmup" && Boolean(game.wasm);
}

/**
 * A stick as one of eight directions.
 * @param {number} x
 * @param {number} y each from -1 to 1
 */
export function direction(x, y) {
  const length = Math.hypot(x, y);
  if (length < DEAD_ZONE) return 0;
  const edge = length * Math.sin(Math.PI / 8);
  return (x < -edge ? left : x > edge ? right : 0) | (y < -edge ? up : y > edge ? down : 0);
}

/** @param {Gamepad} pad */
function readPad({ axes: [x = 0, y = 0, aimX = 0, aimY = 0], buttons }) {
  const word = PAD.reduce(
    (held, [index, bit]) => (buttons[index]?.pressed ? held | bit : held),
    direction(x, y),
  );
  if (Math.hypot(aimX, aimY) < DEAD_ZONE) return [word, 0, 0];
  return [word | fire, Math.round(aimX * AIM_RANGE), Math.round(aimY * AIM_RANGE)];
}

// A page that is not a secure context has no gamepads.
const connectedPads = () => (navigator.getGamepads?.() ?? []).filter((pad) => pad !== null);

/** Returns a function that is true once for each press of any gamepad's Start. */
export function watchStart() {
  let before = true;
  return () => {
    const was = before;
    before = connectedPads().some((pad) => pad.buttons[PAD_START]?.pressed);
    return before && !was;
  };
}

export class Controls {
  /** @type {Map<string, [number, number]>} what holds which player's buttons */
  #held = new Map();
  /** Presses since the last read, so that a tap between two steps still counts. */
  #tapped;
  #keys;

  /** @param {number} players */
  constructor(players) {
    this.players = players;
    this.#keys = players > 1 ? COOP : SOLO;
    this.#tapped = Array(players).fill(0);
  }

  /**
   * @param {string} source a key or a finger
   * @param {number} buttons 0 lets go
   */
  hold(source, buttons, player = 0) {
    this.#held.set(source, [player, buttons]);
    this.#tapped[player] |= buttons;
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} whether the key is the game's
   */
  key({ code, type }) {
    const player = this.#keys.findIndex((keys) => code in keys);
    if (player >= 0) this.hold(code, type === "keydown" ? this.#keys[player][code] : 0, player);
    return player >= 0;
  }

  /** For when the window loses the keyboard, and with it the news of keys let go. */
  release() {
    this.#held.clear();
  }

  /** Forgets taps that were meant for a menu. */
  settle() {
    this.#tapped.fill(0);
  }

  read() {
    const lanes = this.#tapped.flatMap((buttons) => [buttons, 0, 0]);
    this.settle();
    for (const [player, buttons] of this.#held.values()) lanes[player * LANES_EACH] |= buttons;
    connectedPads().forEach((pad, index, pads) => {
      // A lone gamepad is the second player's, which leaves the keyboard to the first.
      const at = (pads.length === 1 ? this.players - 1 : index % this.players) * LANES_EACH;
      const [buttons, aimX, aimY] = readPad(pad);
      lanes[at] |= buttons;
      lanes[at + 1] ||= aimX;
      lanes[at + 2] ||= aimY;
    });
    return lanes;
  }
}
