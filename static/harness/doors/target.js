// What the pointer is on. Fonts differ between machines, and so does where a button lies. The lane
// `target` therefore holds a hash of the element that the player pointed at. A replay that finds
// another there looks for it nearby, so it can reach nothing that a pointer could not.
import { Digest } from "../frame/digest.js";
import { elementAt } from "./layout.js";
import { parentOf } from "./shadows.js";

/** How far from the pointer to look, in pixels, and in which directions. */
const SEARCH_DISTANCES = [1, 2, 4, 7, 11, 16, 22, 29, 37, 46, 56];
const SEARCH_DIRECTIONS = [-1, 1, 0].flatMap((x) => [-1, 1, 0].map((y) => [x, y])).slice(0, -1);

let recordedTarget = 0;

/** From 1 to 32767, by its place in the document. @param {Element} element */
function hashElement(element) {
  const digest = new Digest();
  for (let at = element, parent; (parent = parentOf(at)); at = parent) {
    let twins = 0;
    for (let other = at.previousElementSibling; other; other = other.previousElementSibling)
      if (other.localName === at.localName) twins++;
    digest.text(at.localName).word(twins);
  }
  return 1 + ((digest.high >>> 0) % 32767);
}

/** What to record for a pointer that is here. @param {number} x @param {number} y */
export const hashTargetAt = (x, y) => hashElement(elementAt(x, y));

/** @param {number} hash this frame's lane, which is 0 where nothing was recorded */
export function expectTarget(hash) {
  recordedTarget = hash;
}

/** @param {number} x @param {number} y */
export function targetAt(x, y) {
  const beneath = elementAt(x, y);
  if (!recordedTarget || hashElement(beneath) === recordedTarget) return beneath;
  const tried = new Set([beneath]);
  for (const distance of SEARCH_DISTANCES)
    for (const [right, down] of SEARCH_DIRECTIONS) {
      const near = elementAt(x + right * distance, y + down * distance);
      if (!tried.has(near) && hashElement(near) === recordedTarget) return near;
      tried.add(near);
    }
  return beneath;
}
