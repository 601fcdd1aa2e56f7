// Browsers lay a page out in different fractions of a pixel, which also depend on the zoom. The game
// is given whole pixels.
import { define, words, wrap, wrapAccessor } from "../frame/patch.js";
import { config } from "../frame/session.js";
import { traceCall } from "../frame/trace.js";
import { shadowOf } from "./shadows.js";

const { elementsFromPoint } = Document.prototype;

/** What is at a point, beneath the cover of styles.js. @param {number} x @param {number} y */
function elementsAt(x, y) {
  const root = document.documentElement;
  const found = elementsFromPoint.call(document, x, y);
  return found.length ? [...found.filter((element) => element !== root), root] : [];
}

/** The innermost, where there are shadow trees. @param {number} x @param {number} y */
export function elementAt(x, y) {
  let element = elementsAt(x, y)[0] ?? document.documentElement;
  for (let tree; (tree = shadowOf(element));) {
    const inner = tree.elementsFromPoint(x, y).find((found) => found !== document.documentElement);
    if (!inner || inner.getRootNode() !== tree) break;
    element = inner;
  }
  return element;
}

/** Halves are common, so they are kept away from where the rounding turns. @param {number} length */
const toPixel = (length) => Math.floor(length + 0.625);

export function installLayout() {
  define(Document.prototype, {
    elementsFromPoint: elementsAt,
    elementFromPoint: (/** @type {number} */ x, /** @type {number} */ y) =>
      elementsAt(x, y)[0] ?? null,
  });
  wrap(Element.prototype, "getBoundingClientRect", (measure) => {
    return function () {
      const { x, y, width, height } = measure.call(this);
      const box = [x, y, width, height].map(toPixel);
      if (config.trace) traceCall("getBoundingClientRect() gave", box);
      return new DOMRect(...box);
    };
  });
  if (config.trace)
    for (const side of words("Left Top Width Height"))
      for (const [owner, name] of /** @type {const} */ ([
        [HTMLElement, `offset${side}`],
        [Element, `client${side}`],
      ]))
        wrapAccessor(owner.prototype, name, (get) => {
          return function () {
            const length = get.call(this);
            traceCall(`${name} gave`, [length]);
            return length;
          };
        });
}
