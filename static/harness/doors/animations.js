// CSS animations, transitions and `element.animate` follow the frame counter. Each is held at a
// playback rate of 0, which leaves pausing to the game, and its time is set on every frame.
import { defineGetter, fire, intercept, words, wrap, wrapAccessor } from "../frame/patch.js";
import { frameLength, session } from "../frame/session.js";
import { shownTrees, watchShadows } from "./shadows.js";
import { queueTask } from "./timers.js";

const ANIMATION_EVENTS = "animationstart animationiteration animationend animationcancel";
const TRANSITION_EVENTS = "transitionrun transitionstart transitionend transitioncancel";

const { finish: finishAnimation } = Animation.prototype;
const realRate = /** @type {any} */ (
  Object.getOwnPropertyDescriptor(Animation.prototype, "playbackRate")
);

/** @typedef {{rate: number, time: number, started: boolean, iteration: number}} Progress */

/** @type {WeakMap<Animation, Progress>} */
const progressOf = new WeakMap();
/** @type {Set<Animation>} Those that have not ended, in the order of their start. */
const running = new Set();

/** @param {Animation} animation @param {number} time */
function hold(animation, time) {
  if (!progressOf.has(animation)) {
    progressOf.set(animation, {
      rate: realRate.get.call(animation),
      time,
      started: false,
      iteration: 0,
    });
    intercept(animation, "finish cancel remove");
  }
  realRate.set.call(animation, 0);
  animation.currentTime = time;
  running.add(animation);
}

const animationListers = [Document, ShadowRoot].map(({ prototype }) => prototype.getAnimations);
const shownAnimations = () =>
  shownTrees().flatMap((tree) => animationListers[tree === document ? 0 : 1].call(tree));

/** Takes over the animations that have begun since the last look. */
export function adoptAnimations() {
  if (!session.restyled) return;
  session.restyled = false;
  for (const animation of shownAnimations()) if (!progressOf.has(animation)) hold(animation, 0);
}

/** Which transitions begin while a page loads depends on when it was first drawn, so none does. */
export function resetAnimations() {
  for (const animation of shownAnimations())
    if (animation instanceof CSSTransition) animation.cancel();
}

/** @param {Animation} animation @param {"start" | "iteration" | "end"} moment @param {number} elapsed */
function announce(animation, moment, elapsed) {
  const { target, pseudoElement } = /** @type {KeyframeEffect} */ (animation.effect);
  const init = { bubbles: true, elapsedTime: elapsed / 1000, pseudoElement: pseudoElement ?? "" };
  if (!target) return;
  if (animation instanceof CSSAnimation)
    fire(
      target,
      new AnimationEvent(`animation${moment}`, { ...init, animationName: animation.animationName }),
    );
  else if (animation instanceof CSSTransition)
    fire(
      target,
      new TransitionEvent(`transition${moment}`, {
        ...init,
        propertyName: animation.transitionProperty,
      }),
    );
}

/** @param {Animation} animation */
function endAnimation(animation) {
  running.delete(animation);
  realRate.set.call(animation, progressOf.get(animation)?.rate || 1);
  finishAnimation.call(animation);
}

/**
 * Of those that are playing. Each reading brings all styles up to date, and each new time makes them
 * stale, so all are read before any is advanced.
 */
function readTimings() {
  /** @type {[Animation, any][]} */
  const timings = [];
  for (const animation of running) {
    const { playState, effect } = animation;
    if (playState === "idle" || !effect) running.delete(animation);
    else if (playState !== "paused") timings.push([animation, effect.getComputedTiming()]);
  }
  return timings;
}

/** @returns {import("../frame/pump.js").Steps} */
export function* advanceAnimations() {
  if (running.size === 0) return;
  // An animation that a change of style has cancelled says so only once styles are up to date.
  adoptAnimations();
  /** @type {(() => void)[]} */
  const events = [];
  for (const [animation, timing] of readTimings()) {
    const progress = /** @type {Progress} */ (progressOf.get(animation));
    const time = progress.time + frameLength() * progress.rate;
    // Browsers keep times to different precisions, so an end within a microsecond counts.
    const active = time - timing.delay + 0.001;
    if (active >= 0 && !progress.started) events.push(() => announce(animation, "start", 0));
    progress.started ||= active >= 0;
    if (progress.rate < 0 ? time <= 0 : time + 0.001 >= timing.endTime) {
      endAnimation(animation);
      events.push(() => announce(animation, "end", timing.activeDuration));
      events.push(() => fire(animation, "finish"));
      continue;
    }
    animation.currentTime = time;
    const iteration = Math.floor(active / timing.duration);
    if (iteration > progress.iteration) {
      progress.iteration = iteration;
      events.push(() => announce(animation, "iteration", iteration * timing.duration));
    }
  }
  yield;
  for (const send of events) yield send();
}

/** Lets the game steer an animation as if it ran by itself. */
function installSteering() {
  const { prototype } = Animation;
  wrapAccessor(prototype, "currentTime", null, (set) => {
    return function (time) {
      set.call(this, time);
      const progress = progressOf.get(this);
      if (progress) progress.time = Number(time);
    };
  });
  /** @this {Animation} @param {number} rate */
  function setRate(rate) {
    if (!progressOf.has(this)) hold(this, 0);
    /** @type {Progress} */ (progressOf.get(this)).rate = Number(rate);
  }
  defineGetter(
    prototype,
    "playbackRate",
    function () {
      return progressOf.get(this)?.rate ?? 1;
    },
    setRate,
  );
  prototype.updatePlaybackRate = setRate;
  wrap(prototype, "play", (play) => {
    return function () {
      const resumes = running.has(this) && this.playState !== "idle";
      const { rate = 1, time = 0 } = progressOf.get(this) ?? {};
      play.call(this);
      hold(this, resumes ? time : rate < 0 ? this.effect.getComputedTiming().endTime : 0);
    };
  });
  prototype.reverse = function () {
    this.playbackRate *= -1;
    this.play();
  };
  prototype.finish = function () {
    endAnimation(this);
    queueTask(() => fire(this, "finish"));
  };
  defineGetter(prototype, "ready", function () {
    return Promise.resolve(this);
  });
  wrap(Element.prototype, "animate", (animate) => {
    return function (...args) {
      const animation = animate.apply(this, args);
      hold(animation, 0);
      return animation;
    };
  });
}

export function installAnimations() {
  intercept(window, `${ANIMATION_EVENTS} ${TRANSITION_EVENTS}`);
  watchShadows((root) => intercept(root, `${ANIMATION_EVENTS} ${TRANSITION_EVENTS}`));
  installSteering();
  // A browser sends the old prefixed names only for its own events.
  const plainNames = new Map(
    words("AnimationStart AnimationIteration AnimationEnd TransitionEnd").map((name) => [
      `webkit${name}`,
      name.toLowerCase(),
    ]),
  );
  for (const name of ["addEventListener", "removeEventListener"])
    wrap(EventTarget.prototype, name, (change) => {
      return function (type, listener, options) {
        return change.call(this ?? window, plainNames.get(type) ?? type, listener, options);
      };
    });
}
