// The 2D canvas. A call that is dropped cannot throw, so one that is drawn does not either.
import { intercept, page, words, wrap, wrapAccessor } from "../frame/patch.js";
import { config } from "../frame/session.js";
import { tracePicture, traceText } from "../frame/trace.js";
import { isLoadingImage } from "./images.js";
import {
  changingState,
  painting,
  readingPixels,
  readingState,
  SURFACE,
  surfaceOf,
} from "./surfaces.js";

const PAINTING =
  "clearRect fillRect strokeRect fill stroke fillText strokeText drawImage putImageData";
const PATH_BUILDING =
  "beginPath closePath moveTo lineTo arc arcTo ellipse rect roundRect bezierCurveTo quadraticCurveTo clip";
const TRANSFORMING = "translate rotate scale transform setTransform resetTransform setLineDash";
const STATE_READING = "getTransform getLineDash isPointInPath isPointInStroke";
/** So many games measure text that these are never dropped. */
const TEXT_STYLES = words("font textAlign textBaseline letterSpacing");
const TRACED_STYLES =
  "fillStyle strokeStyle globalAlpha globalCompositeOperation lineWidth font textAlign shadowBlur shadowColor filter";

/** @param {any} prototype @param {string} name */
export function traceMethod(prototype, name) {
  wrap(prototype, name, (call) => {
    return function (...args) {
      tracePicture(name, args);
      if (name === "fillText" || name === "strokeText") traceText(String(args[0]));
      return call.apply(this, args);
    };
  });
}

/**
 * While state is dropped, a `save` matters only if a text style changes before its `restore`.
 * @param {any} prototype
 */
function installSaving(prototype) {
  const { save, restore } = prototype;
  prototype.save = function () {
    const surface = surfaceOf(this);
    if (surface.dropsState()) surface.heldSaves++;
    else save.call(this);
  };
  prototype.restore = function () {
    const surface = surfaceOf(this);
    if (surface.heldSaves > 0) surface.heldSaves--;
    else restore.call(this);
  };
  for (const name of TEXT_STYLES)
    wrapAccessor(prototype, name, null, (set) => {
      return function (value) {
        for (const surface = surfaceOf(this); surface.heldSaves > 0; surface.heldSaves--)
          save.call(this);
        set.call(this, value);
      };
    });
  wrap(prototype, "reset", resetting);
}

/**
 * For a method of a canvas or of its context that empties the stack of saved states.
 * @param {import("../frame/patch.js").Method} call @returns {import("../frame/patch.js").Method}
 */
const resetting = (call) =>
  function (...args) {
    call.apply(this, args);
    const surface = (this.canvas ?? this)[SURFACE];
    if (surface) surface.heldSaves = 0;
  };

/** @param {any} prototype */
function installState(prototype) {
  for (const name of words(`${PATH_BUILDING} ${TRANSFORMING}`))
    wrap(prototype, name, changingState);
  for (const name of words(STATE_READING)) wrap(prototype, name, readingState);
  for (const [name, { set }] of Object.entries(Object.getOwnPropertyDescriptors(prototype)))
    if (set && !TEXT_STYLES.includes(name))
      wrapAccessor(prototype, name, readingState, changingState);
  if (config.unseen) installSaving(prototype);
}

/** @param {any} prototype */
function installContext(prototype) {
  wrap(prototype, "drawImage", (draw) => {
    return function (source) {
      surfaceOf(this).takeFrom(source);
      if (!isLoadingImage(source)) Reflect.apply(draw, this, arguments);
    };
  });
  wrap(prototype, "createPattern", (create) => {
    return function (source, repetition) {
      surfaceOf(this).takeFrom(source);
      return isLoadingImage(source) ? null : create.call(this, source, repetition);
    };
  });
  for (const name of words(PAINTING)) wrap(prototype, name, painting);
  wrap(prototype, "getImageData", readingPixels);
  installState(prototype);
  if (!config.trace) return;
  for (const name of words(`${PAINTING} ${PATH_BUILDING} ${TRANSFORMING} save restore reset`))
    traceMethod(prototype, name);
  for (const name of words(TRACED_STYLES))
    wrapAccessor(prototype, name, null, (set) => {
      return function (value) {
        tracePicture(`set ${name}`, [value]);
        set.call(this, value);
      };
    });
}

export function installDrawing() {
  installContext(CanvasRenderingContext2D.prototype);
  installContext(page.OffscreenCanvasRenderingContext2D.prototype);
  for (const { prototype } of [HTMLCanvasElement, OffscreenCanvas]) {
    for (const name of words("toDataURL toBlob convertToBlob transferToImageBitmap"))
      wrap(prototype, name, readingPixels);
    for (const side of ["width", "height"]) wrapAccessor(prototype, side, null, resetting);
    wrap(prototype, "getContext", (getContext) => {
      return function (kind, options) {
        // Such a canvas is plain memory, with nothing set up for showing it.
        if (config.unseen && kind === "2d") options = { ...options, willReadFrequently: true };
        const context = getContext.call(this, kind, options);
        if (context) surfaceOf(context).skipped = config.skipWebgl && /webgl/.test(kind);
        return context;
      };
    });
  }
  wrap(Element.prototype, "setAttribute", (set) => {
    const resize = resetting(set);
    return function (name, value) {
      (this[SURFACE] && /^(width|height)$/i.test(name) ? resize : set).call(this, name, value);
    };
  });
  wrap(window, "createImageBitmap", (create) => (source, ...rest) => {
    source?.[SURFACE]?.read();
    return create(source, ...rest);
  });
  intercept(window, "contextlost contextrestored webglcontextlost webglcontextrestored");
}
