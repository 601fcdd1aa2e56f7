// An image is empty to the game until its turn among the loads, however soon the browser has it.
import { fire, intercept, real, words, wrap, wrapAccessor } from "../frame/patch.js";
import { addLoad, inTurn } from "./loading.js";

/** An image whose `src` is taken away sends no event, so it is also looked at this often. */
const IMAGE_POLL_MS = 100;

const isComplete = /** @type {() => boolean} */ (
  Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, "complete")?.get
);
/** @type {WeakMap<object, {loading: boolean, outcome: string, done: () => void}>} */
const imageLoads = new WeakMap();

/** @param {any} image */
export const isLoadingImage = (image) => imageLoads.get(image)?.loading === true;

/** @param {Event} event a real `load` or `error` */
export function hearImage(event) {
  const image = /** @type {HTMLImageElement} */ (event.target);
  const load = imageLoads.get(image);
  if (!load || !isComplete.call(image)) return;
  load.outcome = event.type;
  load.done();
}

/** @param {HTMLImageElement} image @param {string} source */
function expectImage(image, source) {
  const previous = imageLoads.get(image);
  if (previous) previous.done();
  else intercept(image, "load error", hearImage);
  // The frame's origin is opaque, so even the game's own files would taint a canvas without CORS.
  if (!/^\s*(data|blob):/.test(source) && image.crossOrigin !== "anonymous")
    image.crossOrigin = "anonymous";
  if (image.loading === "lazy") image.loading = "eager";
  const load = { loading: true, outcome: "", done() {} };
  imageLoads.set(image, load);
  const work = new Promise((resolve) => {
    let wasComplete = false;
    let timer = real.setTimeout(function poll() {
      if (wasComplete && isComplete.call(image)) return load.done();
      wasComplete = isComplete.call(image);
      timer = real.setTimeout(poll, IMAGE_POLL_MS);
    }, IMAGE_POLL_MS);
    load.done = () => resolve(real.clearTimeout(timer));
  });
  addLoad(source.slice(0, 100), work, () => {
    if (imageLoads.get(image) !== load) return;
    load.loading = false;
    if (image.hasAttribute("src"))
      fire(image, load.outcome || (image.naturalWidth ? "load" : "error"));
  });
}

/** For an image that was written as markup. @param {HTMLImageElement} image */
export function adoptImage(image) {
  const source = image.getAttribute("src");
  if (source !== null && !imageLoads.has(image)) expectImage(image, source);
}

export function installImages() {
  const { prototype } = HTMLImageElement;
  wrapAccessor(prototype, "src", null, (set) => {
    return function (source) {
      expectImage(this, String(source));
      set.call(this, source);
    };
  });
  wrap(Element.prototype, "setAttribute", (set) => {
    return function (name, value) {
      if (name === "src" && this instanceof HTMLImageElement) expectImage(this, String(value));
      set.call(this, name, value);
    };
  });
  // The browser's own waits for it to render, which the server's never does. Its turn comes after
  // that of the image's load.
  prototype.decode = async function () {
    await inTurn("decode", Promise.resolve());
    if (!this.currentSrc || imageLoads.get(this)?.outcome === "error")
      throw new DOMException("The source image cannot be decoded.", "EncodingError");
  };
  for (const name of words("complete naturalWidth naturalHeight width height"))
    wrapAccessor(prototype, name, (get) => {
      return function () {
        if (!isLoadingImage(this)) return get.call(this);
        return name === "complete" ? false : parseInt(this.getAttribute(name)) || 0;
      };
    });
}
