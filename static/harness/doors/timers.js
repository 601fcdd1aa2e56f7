// Timers and animation frames. Due timers run in order of time, and then of creation.
import { callGame } from "../frame/errors.js";
import { define, page, remove } from "../frame/patch.js";
import { clock, setClock } from "./clock.js";
import { scriptsAreLoading, waitForScripts } from "./elements.js";

/** As in the HTML standard: a timer that is nested this deep waits at least 4 ms. */
const FREE_NESTING = 5;
const NESTED_DELAY_MS = 4;
/** Browsers put no such limit on messages, but a chain of them must not hold up time for ever. */
const FREE_MESSAGES = 100;
const IDLE_BUDGET_MS = 4;

/**
 * @typedef {{id: number, due: number, turn: number, depth: number, every?: number, run: Function,
 *   args: any[]}} Timer
 */

/** @type {Timer[]} A binary heap, since a game that never clears its intervals has thousands. */
const timerQueue = [];
/** @type {Map<number, Timer>} */
const timersById = new Map();
/** @type {Map<number, Function>} */
const frameCallbacks = new Map();
let lastTimerId = 0;
let lastTurn = 0;
let lastFrameId = 0;
let nesting = 0;

/** @param {Timer} a @param {Timer} b */
const runsBefore = (a, b) => a.due < b.due || (a.due === b.due && a.turn < b.turn);

/** @param {Timer} timer @param {number} delay */
function enqueue(timer, delay) {
  timer.due = clock() + delay;
  timer.turn = ++lastTurn;
  timer.depth = nesting + 1;
  let at = timerQueue.length;
  for (let above; at > 0 && runsBefore(timer, timerQueue[(above = (at - 1) >> 1)]); at = above)
    timerQueue[at] = timerQueue[above];
  timerQueue[at] = timer;
  timersById.set(timer.id, timer);
  return timer.id;
}

function dequeue() {
  const first = timerQueue[0];
  const last = /** @type {Timer} */ (timerQueue.pop());
  if (last === first) return first;
  let at = 0;
  for (let below; (below = 2 * at + 1) < timerQueue.length; at = below) {
    if (below + 1 < timerQueue.length && runsBefore(timerQueue[below + 1], timerQueue[below]))
      below++;
    if (runsBefore(last, timerQueue[below])) break;
    timerQueue[at] = timerQueue[below];
  }
  timerQueue[at] = last;
  return first;
}

/** @param {number} delay */
const clamped = (delay) => Math.max(delay, nesting > FREE_NESTING ? NESTED_DELAY_MS : 0);

/**
 * Runs a task of the harness's in its turn among the game's timers.
 * @param {() => void} run @param {number} [delay] @returns {number} an id for `cancelTask`
 */
export function queueTask(run, delay = 0) {
  const timer = { id: ++lastTimerId, due: 0, turn: 0, depth: 0, run, args: [] };
  return enqueue(timer, Math.max(delay, nesting > FREE_MESSAGES ? 1 : 0));
}

/** @param {unknown} id */
export function cancelTask(id) {
  timersById.delete(Number(id));
}

/** @param {boolean} repeats */
const timerSetter =
  (repeats) =>
  (/** @type {any} */ handler, /** @type {any} */ timeout, /** @type {any[]} */ ...args) => {
    const run = typeof handler === "function" ? handler : () => evaluateGlobally(String(handler));
    const delay = Math.max(timeout | 0, repeats ? 1 : 0);
    const every = repeats ? delay : undefined;
    return enqueue(
      { id: ++lastTimerId, due: 0, turn: 0, depth: 0, every, run, args },
      clamped(delay),
    );
  };

/** @type {(source: string) => unknown} */
export const evaluateGlobally = page["eval"];

/** @param {number} until @returns {import("../frame/pump.js").Steps} */
export function* runTimers(until) {
  while (timerQueue.length && timerQueue[0].due <= until) {
    const timer = dequeue();
    if (!timersById.has(timer.id)) continue;
    setClock(timer.due);
    nesting = timer.depth;
    if (timer.every === undefined) timersById.delete(timer.id);
    callGame(timer.run, timer.args);
    if (timer.every !== undefined && timersById.has(timer.id)) enqueue(timer, clamped(timer.every));
    yield;
    if (scriptsAreLoading()) yield waitForScripts();
  }
  nesting = 0;
}

/** @param {number} time @returns {import("../frame/pump.js").Steps} */
export function* runAnimationFrames(time) {
  const last = lastFrameId;
  for (const [id, callback] of frameCallbacks) {
    if (id > last) break;
    frameCallbacks.delete(id);
    callGame(callback, [time]);
    yield;
    if (scriptsAreLoading()) yield waitForScripts();
  }
}

export function installTimers() {
  /** @param {unknown} callback */
  function requestFrame(callback) {
    if (typeof callback !== "function") throw new TypeError("The callback is not a function.");
    frameCallbacks.set(++lastFrameId, callback);
    return lastFrameId;
  }
  const cancelFrame = (/** @type {unknown} */ id) => void frameCallbacks.delete(Number(id));
  /** @param {Function} callback */
  function whenIdle(callback) {
    let left = IDLE_BUDGET_MS;
    callback({ didTimeout: false, timeRemaining: () => Math.max((left -= 0.125), 0) });
  }
  define(window, {
    setTimeout: timerSetter(false),
    setInterval: timerSetter(true),
    clearTimeout: cancelTask,
    clearInterval: cancelTask,
    requestAnimationFrame: requestFrame,
    webkitRequestAnimationFrame: requestFrame,
    cancelAnimationFrame: cancelFrame,
    webkitCancelAnimationFrame: cancelFrame,
    requestIdleCallback: (/** @type {Function} */ callback) =>
      queueTask(() => whenIdle(callback), 16),
    cancelIdleCallback: cancelTask,
  });
  remove(window, "scheduler");
  AbortSignal.timeout = (delay) => {
    const controller = new AbortController();
    queueTask(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), delay);
    return controller.signal;
  };
}
