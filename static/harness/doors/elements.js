// The document's own loading: its `load` event, and the elements that fetch something.
import { defineGetter, fire, intercept, listen, listenAgain, wrap } from "../frame/patch.js";
import { config, session } from "../frame/session.js";
import { tracePicture, traceText } from "../frame/trace.js";
import { autofocus } from "./focus.js";
import { adoptImage, hearImage, installImages } from "./images.js";
import { inTurn, unlessStalled } from "./loading.js";
import { adoptMedia } from "./media.js";
import { adoptDismissible } from "./popovers.js";
import { shownTrees, watchShadows } from "./shadows.js";
import { adoptSheets, applyHarnessSheet, openLinkedSheets } from "./styles.js";
import { adoptSvgAnimation, SVG_ANIMATIONS } from "./svg.js";

const WATCHED_ELEMENTS = `img, audio, video, script, link, style, [popover], [closedby], ${SVG_ANIMATIONS}`;

/** @type {(value?: unknown) => void} */
let onDocumentLoaded;
/** The browser has loaded the page and its fonts. The game has not been told. */
export const documentLoaded = new Promise((resolve) => (onDocumentLoaded = resolve))
  .then(() => openLinkedSheets())
  .then(() => Promise.allSettled([...loadFonts()]));

const loadFont = FontFace.prototype.load;
/** @type {Map<Element, Promise<unknown>>} */
const loadingScripts = new Map();
/** @type {WeakSet<Element>} Scripts that the game has made, and not yet put in the document. */
const madeScripts = new WeakSet();
/** @type {Node[]} The shadow trees that were in the document after its last change. */
let knownTrees = [];
let parsed = false;

/** A browser would load each font only when it first draws with it. */
function* loadFonts() {
  for (const face of document.fonts) yield loadFont.call(face);
}

export const scriptsAreLoading = () => loadingScripts.size > 0;

/** The browser runs a script as soon as it arrives, so the game must stand still until then. */
export async function waitForScripts() {
  for (const [element, work] of loadingScripts) {
    await unlessStalled(
      work,
      () => element.getAttribute("src") ?? element.getAttribute("href") ?? "",
    );
    loadingScripts.delete(element);
  }
  adoptSheets();
}

/** @param {Element} element */
function expectScript(element) {
  loadingScripts.set(element, new Promise((done) => listen(element, "load error", done)));
}

/**
 * A browser hides the errors of a script that was not asked for with CORS. Asking so may fetch the
 * file twice, so it is done only for a check.
 * @param {HTMLScriptElement} script one that the parser is about to run
 */
function revealErrors(script) {
  if (config.trace && script.src) script.crossOrigin ??= "anonymous";
}

/** @param {Element} element */
function adoptElement(element) {
  if (element instanceof HTMLElement) adoptDismissible(element);
  if (element instanceof HTMLImageElement) adoptImage(element);
  else if (element instanceof SVGAnimationElement) adoptSvgAnimation(element);
  else if (element instanceof HTMLMediaElement) adoptMedia(element);
  else if (element instanceof HTMLStyleElement) adoptSheets();
  else if (element instanceof HTMLScriptElement && !parsed) revealErrors(element);
  else if (!parsed || !element.isConnected) return;
  else if (element instanceof HTMLLinkElement) {
    if (element.rel === "stylesheet" && element.href && !element.sheet && !element.disabled)
      expectScript(element);
  } else if (element instanceof HTMLScriptElement && element.src && madeScripts.delete(element)) {
    if (/^(module|.*script|)$/i.test(element.type) && !element.noModule) expectScript(element);
  }
}

/** Browsers write one style in different words, and leave out different zeros. @param {string} style */
function numbersInStyle(style) {
  const numbers = style.replace(/url\([^)]*\)/g, "").match(/-?[\d.]+(e-?\d+)?/g) ?? [];
  return numbers
    .map((number) => Math.round(Number(number) * 10) / 10)
    .filter(Boolean)
    .join(" ");
}

/** @param {MutationRecord} record */
function traceMutation({ type, target, attributeName, addedNodes }) {
  const name = target instanceof Element && target.id ? `#${target.id}` : target.nodeName;
  if (type === "attributes") {
    const written = /** @type {Element} */ (target).getAttribute(String(attributeName));
    const value = attributeName === "style" ? numbersInStyle(written ?? "") : written;
    // The doors set these themselves, and not alike for a player and on the server.
    if (!/^(rj-|preload$)/.test(String(attributeName)))
      tracePicture("set attribute", [name, attributeName, value]);
    return;
  }
  const nodes = type === "childList" ? [...addedNodes] : [target];
  const text = nodes.map((node) => node.textContent).join("");
  tracePicture("set content", [name, nodes.length, text]);
  traceText(text);
}

/** @param {MutationRecord[]} records */
function hearMutations(records) {
  session.restyled = true;
  for (const record of records) {
    // The parser adds nodes in batches that depend on the network.
    if (config.trace && session.loaded) traceMutation(record);
    if (record.attributeName === "popover" || record.attributeName === "closedby")
      adoptDismissible(/** @type {HTMLElement} */ (record.target));
    if (record.type !== "childList") continue;
    if (record.target instanceof HTMLStyleElement) adoptSheets();
    if (record.target instanceof HTMLMediaElement) adoptMedia(record.target);
    for (const node of record.addedNodes) {
      if (!(node instanceof Element)) continue;
      if (node.matches(WATCHED_ELEMENTS)) adoptElement(node);
      if (node.firstElementChild) node.querySelectorAll(WATCHED_ELEMENTS).forEach(adoptElement);
    }
  }
  if (records.some(({ type }) => type === "childList")) adoptShadowTrees();
}

/** What is in a shadow tree begins to load when its host enters the document. */
function adoptShadowTrees() {
  const trees = shownTrees().slice(1);
  const known = new Set(knownTrees);
  for (const tree of trees) {
    if (known.has(tree)) continue;
    applyHarnessSheet(tree);
    tree.querySelectorAll(WATCHED_ELEMENTS).forEach(adoptElement);
  }
  knownTrees = trees;
}

/** Tells the game that its page has loaded. @returns {import("../frame/pump.js").Steps} */
export function* finishDocument() {
  session.loaded = true;
  autofocus();
  yield;
  fire(window, "load");
  yield;
  fire(window, new PageTransitionEvent("pageshow"));
  yield;
}

/** Writing to a document that has loaded begins a new one, with none of the harness's listeners. */
function surviveDocumentOpen() {
  const open = /** @type {() => Document} */ (Document.prototype.open);
  /** @param {Document} target */
  function reopen(target) {
    open.call(target);
    listenAgain();
    applyHarnessSheet();
    return target;
  }
  wrap(Document.prototype, "open", () => {
    return function () {
      return reopen(this);
    };
  });
  for (const name of ["write", "writeln"])
    wrap(Document.prototype, name, (write) => {
      return function (...text) {
        if (this.readyState !== "loading" && !this.currentScript) reopen(this);
        write.apply(this, text);
      };
    });
}

export function installElements() {
  installImages();
  surviveDocumentOpen();
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  const observer = new MutationObserver(hearMutations);
  observer.observe(document, everything);
  watchShadows((root) => observer.observe(root, everything));
  intercept(window, "pageshow");
  intercept(window, "load", () => {
    parsed = true;
    onDocumentLoaded();
  });
  listen(document, "load error", (event) => {
    if (!(event.target instanceof HTMLImageElement)) return;
    event.stopImmediatePropagation();
    hearImage(event);
  });
  wrap(Document.prototype, "createElement", (create) => {
    return function (...args) {
      const element = create.apply(this, args);
      if (element instanceof HTMLScriptElement) {
        madeScripts.add(element);
        element.async = false; // They run in the order of asking, whatever the game sets.
        defineGetter(element, "async", () => false);
      }
      return element;
    };
  });
  intercept(document.fonts, "loading loadingdone loadingerror");
  defineGetter(Object.getPrototypeOf(document.fonts), "ready", function () {
    return inTurn("a font", Promise.allSettled([...loadFonts()])).then(() => this);
  });
}
