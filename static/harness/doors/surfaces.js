// Decides which drawing is dropped while nobody sees it.
//
// A canvas that is painted frame after frame is taken to be only shown, and its painting is dropped.
// On the server so are the changes to its state: colours, transforms, paths and bindings. Other
// canvases, such as sheets of sprites made at the start, are drawn. If the game does read what was
// dropped, the host starts the run again with that kept. So a wrong guess costs time and never
// changes a result.
import { config, session, tellHost } from "../frame/session.js";

/** How many frames a canvas is painted on before its drawing is dropped, on the server and in a seek. */
const PAINTED_FRAMES_UNSEEN = 2;
const PAINTED_FRAMES_SEEKING = 20;
/** In a seek, a canvas that rests for longer than this may not be painted again in time. */
const MAX_RESTING_FRAMES = 6;

export const SURFACE = Symbol("surface");
let surfaceCount = 0;

export class Surface {
  id = surfaceCount++;
  kept = config.keep === "all" || config.keep.includes(this.id);
  stateKept = config.keepState || !config.unseen;
  /** None of its painting is wanted, unless the game reads it. */
  skipped = false;
  dropping = false;
  droppingState = false;
  lastFrame = -1;
  paintedFrames = 0;
  /** Calls of a 2D context's `save` that the browser has not been given. */
  heldSaves = 0;
  /** @type {Set<number>} The canvases, this one among them, whose dropped drawing it lacks. */
  lacks = new Set();

  /** Whether to drop a call that paints. */
  drops() {
    if (this.lastFrame !== session.frame) this.beginFrame();
    return this.dropping;
  }

  /** Whether to drop a call that changes how later ones paint. */
  dropsState() {
    return !this.stateKept && this.drops() && this.droppingState;
  }

  beginFrame() {
    const rested = session.frame - this.lastFrame > MAX_RESTING_FRAMES;
    this.paintedFrames = rested && !config.unseen ? 1 : this.paintedFrames + 1;
    this.lastFrame = session.frame;
    const busy =
      this.paintedFrames > (config.unseen ? PAINTED_FRAMES_UNSEEN : PAINTED_FRAMES_SEEKING);
    this.dropping = !this.kept && (this.skipped || (session.hurrying && busy));
    this.droppingState = this.dropping && busy && !this.stateKept;
    if (this.dropping) this.lacks.add(this.id);
  }

  /** @param {any} source an image or a canvas that is drawn on this one */
  takeFrom(source) {
    const lacks = source?.[SURFACE]?.lacks;
    if (lacks?.size) for (const id of lacks) this.lacks.add(id);
  }

  /** The game is about to read its pixels. Many do so only as they load, to make sprites. */
  read() {
    if (this.paintedFrames > 1 || this.lacks.size > 0) this.kept = true;
    this.dropping = false;
    // A player is not interrupted: what a seek left out has long been painted over.
    if (this.lacks.size > 0 && (!session.live || config.skipWebgl))
      startAgain({ canvases: [...this.lacks] });
  }

  /** The game is about to read its state. An engine that asks WebGL once will ask again. */
  readState() {
    if (this.droppingState) startAgain({ state: true });
    if (this.paintedFrames > 1 || this.skipped) this.stateKept = true;
  }
}

/** @param {{canvases?: number[], state?: boolean}} wanted */
function startAgain(wanted) {
  tellHost("redraw", wanted);
  session.abandoned = true;
}

/** The one surface of a canvas and its context. @param {any} context @returns {Surface} */
export const surfaceOf = (context) =>
  (context[SURFACE] ??= context.canvas[SURFACE] ??= new Surface());

/** @typedef {import("../frame/patch.js").Method} Method */

/** @param {Method} call @param {unknown} context @param {IArguments} args */
function applyQuietly(call, context, args) {
  try {
    Reflect.apply(call, context, args);
  } catch {
    // The same call, dropped on the server, would not have thrown.
  }
}

/** @param {Method} call @returns {Method} */
export const painting = (call) =>
  function () {
    if (!surfaceOf(this).drops()) applyQuietly(call, this, arguments);
  };

/** @param {Method} call @returns {Method} */
export const changingState = (call) =>
  function () {
    if (!surfaceOf(this).dropsState()) applyQuietly(call, this, arguments);
  };

/** For a method of a canvas or of its context. @param {Method} read @returns {Method} */
export const readingPixels = (read) =>
  function (...args) {
    (this.canvas ? surfaceOf(this) : this[SURFACE])?.read();
    return read.apply(this, args);
  };

/** @param {Method} read @returns {Method} */
export const readingState = (read) =>
  function (...args) {
    surfaceOf(this).readState();
    return read.apply(this, args);
  };
