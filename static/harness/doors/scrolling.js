// Scrolling takes no time, and is told of in the frame. A browser's own events come with its
// rendering.
import { fire, intercept, real, words, wrap, wrapAccessor } from "../frame/patch.js";
import { parentOf, watchShadows } from "./shadows.js";

const UNSCROLLED = "0 0";

/** @type {Map<Element, string>} What is scrolled or may be, and where the game last heard it was. */
const toldPositions = new Map();

/** @param {Element} element */
const scrollPosition = (element) => `${element.scrollLeft} ${element.scrollTop}`;

/** @param {unknown} target an element or the window */
function noteScrolling(target) {
  const element = target instanceof Element ? target : document.scrollingElement;
  if (element && !toldPositions.has(element)) toldPositions.set(element, UNSCROLLED);
}

/** A box whose content shrinks scrolls back once it is laid out, which the server does only if asked. */
export function settleScrolling() {
  for (const element of toldPositions.keys()) scrollPosition(element);
}

/** @returns {import("../frame/pump.js").Steps} */
export function* announceScrolling() {
  if (toldPositions.size === 0) return;
  for (const [element, told] of [...toldPositions]) {
    const position = scrollPosition(element);
    if (position === UNSCROLLED) toldPositions.delete(element);
    else toldPositions.set(element, position);
    if (position === told || !element.getClientRects().length) continue;
    const bubbles = element === document.scrollingElement;
    for (const type of ["scroll", "scrollend"])
      yield void fire(bubbles ? document : element, new Event(type, { bubbles }));
  }
}

/**
 * How far to scroll along one axis.
 * @param {string} align @param {number} start @param {number} end how far each edge is past the view's
 */
function distanceToAlign(align, start, end) {
  if (align === "center") return Math.round((start + end) / 2);
  if (align !== "nearest") return align === "end" ? end : start;
  if (start * end <= 0) return 0;
  return Math.abs(start) < Math.abs(end) ? start : end;
}

/**
 * The browser's own would also scroll the host's page.
 * @this {Element} @param {any} options
 */
function scrollIntoView(options) {
  if (!this.getClientRects().length) return;
  const { block = options === false ? "end" : "start", inline = "nearest" } = options ?? {};
  const own = real.getComputedStyle(this);
  let { position } = own;
  for (let box = parentOf(this); box && position !== "fixed"; box = parentOf(box)) {
    const style = real.getComputedStyle(box);
    const isPage = box === document.scrollingElement;
    const holds =
      position !== "absolute" || style.position !== "static" || style.transform !== "none";
    if (!isPage && !holds) continue;
    position = style.position;
    if (!isPage && /^(visible|clip)$/.test(style.overflow)) continue;
    const inner = this.getBoundingClientRect();
    const outer = isPage ? { left: 0, top: 0 } : box.getBoundingClientRect();
    /** @param {string} side */
    const gap = (side) =>
      (parseInt(own.getPropertyValue(`scroll-margin-${side}`)) || 0) +
      (parseInt(style.getPropertyValue(`scroll-padding-${side}`)) || 0);
    const left = inner.left - outer.left - box.clientLeft;
    const top = inner.top - outer.top - box.clientTop;
    box.scrollBy(
      distanceToAlign(
        inline,
        left - gap("left"),
        left + inner.width + gap("right") - box.clientWidth,
      ),
      distanceToAlign(
        block,
        top - gap("top"),
        top + inner.height + gap("bottom") - box.clientHeight,
      ),
    );
    if (isPage || options?.container === "nearest") return;
  }
}

export function installScrolling() {
  intercept(window, "scroll scrollend");
  watchShadows((root) => intercept(root, "scroll scrollend"));
  wrap(Element.prototype, "scrollIntoView", () => scrollIntoView);
  for (const owner of [window, Element.prototype])
    for (const name of words("scroll scrollTo scrollBy"))
      wrap(owner, name, (scroll) => {
        return function (...args) {
          if (args[0]?.behavior) args[0] = { ...args[0], behavior: "instant" };
          scroll.apply(this ?? window, args);
          noteScrolling(this);
        };
      });
  for (const name of ["scrollLeft", "scrollTop"])
    wrapAccessor(Element.prototype, name, null, (set) => {
      return function (value) {
        set.call(this, value);
        noteScrolling(this);
      };
    });
}
