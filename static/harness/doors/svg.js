// SVG's own animations follow the frame counter. Each picture's timeline is paused, and its time is
// set on every frame. A browser sends their events when it renders, so they are worked out here.
import { define, fire, intercept, wrap } from "../frame/patch.js";
import { frameLength } from "../frame/session.js";
import { watchShadows } from "./shadows.js";

export const SVG_ANIMATIONS = "animate, animateMotion, animateTransform, set";
const SVG_EVENTS = "beginEvent repeatEvent endEvent";
const MS_PER_UNIT = { ms: 1, s: 1000, min: 60_000, h: 3_600_000 };
/** Sums of frames are not exact, so a moment within a microsecond counts as reached. */
const SVG_SLACK_MS = 0.001;

const { pauseAnimations: pauseSvg, setCurrentTime: seekSvg } = SVGSVGElement.prototype;

/** @type {WeakMap<SVGSVGElement, Timeline>} */
const timelines = new WeakMap();
/** @type {Set<Timeline>} Those that have animations, in the order of their first. */
const movingTimelines = new Set();

/** In milliseconds, or NaN. @param {string | null} text such as `1.5s`, `200ms` or `01:30` */
function readClockValue(text) {
  if (text === "indefinite") return Infinity;
  const [, sign, digits, unit = "s"] =
    /^([+-]?)([\d.:]+)(ms|s|min|h)?$/.exec(text?.replace(/\s/g, "") ?? "") ?? [];
  const count = digits?.split(":").reduce((sum, part) => sum * 60 + Number(part), 0);
  return count * MS_PER_UNIT[/** @type {"s"} */ (unit)] * (sign === "-" ? -1 : 1);
}

/** The moments that an attribute such as `begin` lists, and that are still to come. */
class Moments {
  /** @type {number[]} */
  times = [];
  /** @type {string[]} */
  conditions = [];
  text = "";

  /** The game may have changed the attribute. @param {string} text */
  read(text) {
    if (text === this.text) return;
    const old = this.conditions.map(readClockValue);
    this.text = text;
    this.conditions = text.replace(/\s/g, "").split(";");
    this.times = this.times
      .filter((time) => !old.includes(time))
      .concat(this.conditions.map(readClockValue).filter(Number.isFinite));
  }

  /** Notes each such as `other.end+1s`. @param {string} cause @param {number} time */
  follow(cause, time) {
    for (const condition of this.conditions) {
      if (!condition.startsWith(cause)) continue;
      const offset = readClockValue(condition.slice(cause.length) || "0");
      if (Number.isFinite(offset)) this.times.push(time + offset);
    }
  }

  first() {
    return Math.min(...this.times);
  }

  /** @param {number} time */
  dropUpTo(time) {
    this.times = this.times.filter((other) => other > time);
  }
}

/** When one animation element begins, repeats and ends. */
class Schedule {
  /** When it began, or NaN while it is not running. */
  began = NaN;
  repeats = 0;
  cutOff = Infinity;
  hasEnded = false;
  starts = new Moments();
  ends = new Moments();

  /** @param {Element} element */
  constructor(element) {
    this.element = element;
    this.readMoments();
  }

  readMoments() {
    this.starts.read(this.element.getAttribute("begin") ?? "0");
    this.ends.read(this.element.getAttribute("end") ?? "");
  }

  /** @param {string} cause @param {number} time */
  follow(cause, time) {
    this.starts.follow(cause, time);
    this.ends.follow(cause, time);
  }

  /** Takes the next thing that is due. @param {number} now @returns {[string, number] | null} */
  take(now) {
    /** @param {string} name */
    const attribute = (name) => this.element.getAttribute(name);
    const restart = attribute("restart");
    this.readMoments();
    if (restart === "never" && this.hasEnded) this.starts.dropUpTo(Infinity);
    const start = this.starts.first();
    if (Number.isNaN(this.began)) {
      if (start > now) return null;
      this.starts.dropUpTo(start);
      this.ends.dropUpTo(start);
      Object.assign(this, { began: start, repeats: 0, cutOff: Infinity });
      return ["begin", start];
    }
    const once = readClockValue(attribute("dur")) || Infinity;
    const limit = readClockValue(attribute("repeatDur")) || Infinity;
    const count = attribute("repeatCount") ?? (attribute("repeatDur") ? "indefinite" : "1");
    const length = Math.min(once * (count === "indefinite" ? Infinity : Number(count) || 1), limit);
    let end = Math.min(this.began + length, this.cutOff, this.ends.first());
    if (restart !== "never" && restart !== "whenNotActive") end = Math.min(end, start);
    else this.starts.dropUpTo(Math.min(now, end - SVG_SLACK_MS));
    const repeat = this.began + once * (this.repeats + 1);
    if (repeat <= now && repeat + SVG_SLACK_MS < end) {
      this.repeats = Math.max(Math.floor((now - this.began) / once), this.repeats + 1);
      return ["repeat", repeat];
    }
    if (end > now) return null;
    Object.assign(this, { began: NaN, hasEnded: true });
    return ["end", end];
  }
}

class Timeline {
  time = 0;
  paused = false;
  /** @type {Map<Element, Schedule>} */
  schedules = new Map();
  /** @type {WeakMap<Element, Schedule>} Those that left the document, and go on if they return. */
  shelved = new WeakMap();

  /** @param {SVGSVGElement} svg */
  constructor(svg) {
    this.svg = svg;
    pauseSvg.call(svg);
    seekSvg.call(svg, 0);
  }

  /** @param {number} time */
  seek(time) {
    if (time < this.time)
      for (const element of this.schedules.keys())
        this.schedules.set(element, new Schedule(element));
    this.time = time;
    seekSvg.call(this.svg, time / 1000);
  }

  /** @returns {import("../frame/pump.js").Steps} */
  *advance() {
    if (!this.paused) this.seek(this.time + frameLength());
    for (const [element, schedule] of this.schedules) {
      if (!element.isConnected) {
        this.schedules.delete(element);
        this.shelved.set(element, schedule);
        continue;
      }
      // An end and a new beginning can share a frame. More than that waits, so no cycle is endless.
      for (let due, left = 2; left-- && (due = schedule.take(this.time + SVG_SLACK_MS));) {
        const [moment, time] = due;
        if (element.id)
          for (const other of this.schedules.values())
            other.follow(`${element.id}.${moment}`, time);
        const detail = moment === "repeat" ? schedule.repeats : 0;
        yield void fire(element, define(new Event(`${moment}Event`), { detail }));
      }
    }
  }
}

/** @param {SVGSVGElement} svg an inner one keeps the time of the outermost */
function timelineOf(svg) {
  while (svg.ownerSVGElement) svg = svg.ownerSVGElement;
  if (!timelines.has(svg)) timelines.set(svg, new Timeline(svg));
  return /** @type {Timeline} */ (timelines.get(svg));
}

/** @param {SVGAnimationElement} element */
export function adoptSvgAnimation(element) {
  if (!element.ownerSVGElement) return null;
  const timeline = timelineOf(element.ownerSVGElement);
  if (!timeline.schedules.has(element))
    timeline.schedules.set(element, timeline.shelved.get(element) ?? new Schedule(element));
  movingTimelines.add(timeline);
  return {
    time: timeline.time,
    schedule: /** @type {Schedule} */ (timeline.schedules.get(element)),
  };
}

/** @returns {import("../frame/pump.js").Steps} */
export function* advanceSvg() {
  if (movingTimelines.size === 0) return;
  for (const timeline of [...movingTimelines]) {
    yield* timeline.advance();
    if (timeline.schedules.size === 0) movingTimelines.delete(timeline);
  }
}

export function installSvg() {
  intercept(window, SVG_EVENTS);
  watchShadows((root) => intercept(root, SVG_EVENTS));
  /** @type {ThisType<SVGSVGElement> & Record<string, Function>} */
  const steering = {
    pauseAnimations() {
      timelineOf(this).paused = true;
    },
    unpauseAnimations() {
      timelineOf(this).paused = false;
    },
    animationsPaused() {
      return timelineOf(this).paused;
    },
    getCurrentTime() {
      return timelineOf(this).time / 1000;
    },
    /** @param {number} seconds */
    setCurrentTime(seconds) {
      timelineOf(this).seek(Math.max(seconds * 1000 || 0, 0));
    },
  };
  define(SVGSVGElement.prototype, steering);
  for (const name of ["beginElement", "beginElementAt", "endElement", "endElementAt"])
    wrap(SVGAnimationElement.prototype, name, (steer) => {
      return function (...args) {
        const adopted = adoptSvgAnimation(this);
        steer.apply(this, args);
        if (!adopted) return;
        adopted.schedule.readMoments();
        const time = adopted.time + (name.endsWith("At") ? args[0] * 1000 : 0);
        if (name.startsWith("begin")) adopted.schedule.starts.times.push(time);
        else adopted.schedule.cutOff = time;
      };
    });
}
