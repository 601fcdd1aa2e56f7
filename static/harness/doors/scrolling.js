// Scrolling takes no time, and is told of in the frame. A browser's own events come with its
// rendering.
import { fire, intercept, words, wrap, wrapAccessor } from "../frame/patch.js";
import { parentOf, watchShadows } from "./shadows.js";

/** @type {Set<Element>} What may have scrolled in this frame. */
const maybeScrolled = new Set();
/** @type {WeakMap<Element, string>} */
const toldPositions = new WeakMap();

/** @param {unknown} target an element, whose ancestors can scroll with it, or the window */
function noteScrolling(target) {
  let element = target instanceof Element ? target : document.scrollingElement;
  for (; element; element = parentOf(element)) maybeScrolled.add(element);
}

/** @returns {import("../frame/pump.js").Steps} */
export function* announceScrolling() {
  if (maybeScrolled.size === 0) return;
  const elements = [...maybeScrolled];
  maybeScrolled.clear();
  for (const element of elements) {
    const position = `${element.scrollLeft} ${element.scrollTop}`;
    if (position === (toldPositions.get(element) ?? "0 0")) continue;
    toldPositions.set(element, position);
    const bubbles = element === document.scrollingElement;
    for (const type of ["scroll", "scrollend"])
      yield void fire(bubbles ? document : element, new Event(type, { bubbles }));
  }
}

export function installScrolling() {
  intercept(window, "scroll scrollend");
  watchShadows((root) => intercept(root, "scroll scrollend"));
  for (const owner of [window, Element.prototype])
    for (const name of words("scroll scrollTo scrollBy scrollIntoView"))
      wrap(owner, name, (scroll) => {
        return function (...args) {
          if (args[0]?.behavior) args[0] = { ...args[0], behavior: "instant" };
          // Scrolling into view would also scroll the host's page.
          if (name === "scrollIntoView") args[0] = { ...args[0], container: "nearest" };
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
