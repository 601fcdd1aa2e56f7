// Style sheets must not see the real pointer, focus or screen, since a replay has none of them.
// An invisible cover takes the real pointer, and `:hover`, `:active` and `:focus` in the game's rules
// are rewritten to attributes that follow the lanes.
import { listen, quietly, real, wrap } from "../frame/patch.js";
import { session } from "../frame/session.js";
import { settleMediaQuery } from "./device.js";
import { shownTrees } from "./shadows.js";

// A line's normal height depends on the font, and a scroll bar's width on the system. Either would
// move a canvas under the recorded pointer.
const HARNESS_RULES = `
  html::after { content: "" !important; position: fixed !important; inset: 0 !important;
    display: block !important; z-index: 2147483647 !important; pointer-events: auto !important;
    touch-action: none !important; }
  @layer runjudge {
    * { scrollbar-width: none !important; scroll-behavior: auto !important; }
    html { touch-action: none !important; overflow-anchor: none; -webkit-text-size-adjust: none; }
    :where(html, button, input, select, textarea) { line-height: 1.15; }
    :where(input, textarea, select)[rj-focus] { outline: 2px solid #48f; }
  }`;

const harnessSheet = new CSSStyleSheet();
const adoptedRules = new WeakSet();
/** @type {Set<string>} The states that some rule asks for. */
const styledStates = new Set(["focus"]);

/** @param {Element} element @param {"hover" | "active" | "focus"} state @param {boolean} on */
export function markState(element, state, on) {
  if (styledStates.has(state)) element.toggleAttribute(`rj-${state}`, on);
}

/** @param {Element} element */
export function showCursorOf(element) {
  if (!session.live) return;
  const { style } = /** @type {CSSStyleRule} */ (harnessSheet.cssRules[0]);
  const { cursor } = real.getComputedStyle(element);
  if (style.cursor !== cursor) style.cursor = cursor;
}

/** @param {string} selector */
const rewriteSelector = (selector) =>
  selector.replace(
    /(?<!\\):(hover|active|focus)(-within|-visible)?(?![\w-])/g,
    (_, state, suffix) => {
      styledStates.add(state);
      return suffix === "-within" ? ":is([rj-focus], :has([rj-focus]))" : `[rj-${state}]`;
    },
  );

/** @param {any} parent a sheet, or a rule with rules in it */
function adoptRules(parent) {
  for (const rule of quietly(() => parent.cssRules) ?? []) {
    if (adoptedRules.has(rule)) continue;
    adoptedRules.add(rule);
    const selector = rule.selectorText && rewriteSelector(rule.selectorText);
    if (selector !== rule.selectorText) rule.selectorText = selector;
    if (rule.media?.length) rule.media.mediaText = settleMediaQuery(rule.media.mediaText);
    adoptRules(rule.styleSheet ?? rule);
  }
}

export function adoptSheets() {
  for (const tree of shownTrees()) for (const sheet of tree.styleSheets) adoptRules(sheet);
}

/** On an opaque origin a linked sheet can be read only if it was asked for with CORS. */
export async function openLinkedSheets() {
  const links = /** @type {NodeListOf<HTMLLinkElement>} */ (
    document.querySelectorAll("link[rel=stylesheet]")
  );
  const closed = [...links].filter(
    (link) => link.sheet && !link.crossOrigin && !quietly(() => link.sheet?.cssRules),
  );
  const reopen = (/** @type {HTMLLinkElement} */ link) =>
    new Promise((done) => {
      const copy = Object.assign(document.createElement("link"), {
        rel: "stylesheet",
        crossOrigin: "anonymous",
      });
      Object.assign(copy, { href: link.href, media: link.media });
      listen(copy, "load error", () => done((link.disabled = true)));
      link.after(copy);
    });
  await Promise.all(closed.map(reopen));
  adoptSheets();
}

/** @param {Document | ShadowRoot} tree */
export function applyHarnessSheet(tree = document) {
  if (!tree.adoptedStyleSheets.includes(harnessSheet)) tree.adoptedStyleSheets.push(harnessSheet);
}

export function installStyles() {
  harnessSheet.replaceSync(HARNESS_RULES);
  applyHarnessSheet();
  wrap(CSSStyleSheet.prototype, "insertRule", (insert) => {
    return function (rule, index) {
      session.restyled = true;
      return insert.call(this, rewriteSelector(String(rule)), index);
    };
  });
}
