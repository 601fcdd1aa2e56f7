// Runs the generator that is the game's event loop. Each `yield` ends a task: the game's promise
// callbacks all run before the next step. A yielded promise is waited for.
//
// A real task for each step would cost more than most games' frames. But a browser also empties
// the microtask queue after each listener of a real event, so one message to a port with many
// listeners takes many steps.
import { real } from "./patch.js";

/** @typedef {Generator<Promise<unknown> | symbol | void, void, void>} Steps */

/** Yielded when there is nothing to do until `wake`. */
export const IDLE = Symbol("idle");
/** Yielded between frames, where the browser may render without the game noticing. */
export const BETWEEN_FRAMES = Symbol("between frames");

const STEPS_PER_MESSAGE = 512;
const STEPS_PER_REFRESH = 48;

const pumpChannel = new MessageChannel();
/** @type {Steps} */
let steps;
/** @type {(error: unknown) => void} */
let onPumpFailure;
/** @type {"ready" | "idle" | "waiting"} */
let pumpState = "idle";
let messagePosted = false;

function postSteps() {
  if (!messagePosted) pumpChannel.port2.postMessage(0);
  messagePosted = true;
}

function step() {
  try {
    const { value, done } = steps.next();
    if (done) pumpState = "waiting";
    else if (value === IDLE) pumpState = "idle";
    else if (value instanceof Promise) {
      pumpState = "waiting";
      value.then(() => {
        pumpState = "ready";
        postSteps();
      }, onPumpFailure);
    }
    return value;
  } catch (error) {
    pumpState = "waiting";
    return onPumpFailure(error);
  }
}

/** Its first step comes after `wake`. @param {Steps} generator @param {(error: unknown) => void} onFailure */
export function preparePump(generator, onFailure) {
  steps = generator;
  onPumpFailure = onFailure;
  for (let i = 0; i < STEPS_PER_MESSAGE; i++)
    real.addEventListener.call(pumpChannel.port1, "message", (event) => {
      if (i === 0) messagePosted = false;
      const between = pumpState === "ready" && step() === BETWEEN_FRAMES;
      const enough = i === STEPS_PER_MESSAGE - 1 || (between && i > STEPS_PER_MESSAGE / 2);
      if (pumpState === "ready" && !enough) return;
      event.stopImmediatePropagation();
      if (pumpState === "ready") postSteps();
    });
  pumpChannel.port1.start();
}

export function wake() {
  if (pumpState === "idle") pumpState = "ready";
  if (pumpState === "ready") postSteps();
}

/**
 * Calls `prepare` at the display's next refresh, and takes steps there, so that what the game draws
 * is shown by that same refresh.
 * @param {(time: number) => void} prepare
 */
export function stepAtRefresh(prepare) {
  real.requestAnimationFrame((time) => {
    prepare(time);
    if (pumpState === "idle") pumpState = "ready";
  });
  for (let i = 0; i < STEPS_PER_REFRESH; i++)
    real.requestAnimationFrame(() => pumpState === "ready" && step());
  real.requestAnimationFrame(() => pumpState === "ready" && postSteps());
}
