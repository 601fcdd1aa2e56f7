// History, links and reloads. A game that leaves its page ends its run on that frame.
import {
  define,
  defineGetter,
  fire,
  ignore,
  intercept,
  page,
  real,
  remove,
} from "../frame/patch.js";
import { session } from "../frame/session.js";
import { NAME_PREFIX } from "../protocol.js";
import { evaluateGlobally, queueTask } from "./timers.js";

let knownAddress = location.href;

/** The browser's own event comes in a real task, at no fixed frame. */
export function noticeHashChange() {
  if (location.href === knownAddress) return;
  const oldURL = knownAddress;
  knownAddress = location.href;
  fire(window, new HashChangeEvent("hashchange", { oldURL, newURL: knownAddress }));
}

/** Following a link out of the page would end the run by a slip of the mouse. @param {MouseEvent} event */
function holdLink(event) {
  const link = /** @type {Element} */ (event.target).closest?.("a[href]");
  const address = link?.getAttribute("href")?.trim();
  if (address === undefined || address.startsWith("#")) return;
  if (/^[a-z]+:|^\/\//i.test(address) || link?.hasAttribute("download")) event.preventDefault();
  const script = /^javascript:(.*)/is.exec(address)?.[1];
  if (script) queueTask(() => evaluateGlobally(script));
}

/**
 * A move to a `javascript:` address would run at no fixed frame, and could replace the page with one
 * that has no guard and no harness. Only a default policy of Trusted Types can refuse it.
 */
function refuseScriptAddresses() {
  /** @param {string} text */
  const asGiven = (text) => text;
  /** @param {string} source @param {string} _type @param {string} sink */
  const createScript = (source, _type, sink) => (sink === "Location href" ? "" : source);
  const policy = { createHTML: asGiven, createScriptURL: asGiven, createScript };
  if (!page.trustedTypes?.createPolicy("default", policy)) return;
  const rule = Object.assign(document.createElement("meta"), {
    httpEquiv: "Content-Security-Policy",
    content: "require-trusted-types-for 'script'",
  });
  document.head.appendChild(rule).remove();
  remove(window, "trustedTypes"); // As in a browser that has none, a game makes no policy of its own.
}

export function installNavigation() {
  refuseScriptAddresses();
  define(window, { open: () => null, close: ignore, print: ignore, stop: ignore });
  remove(window, "navigation");
  /** @type {unknown} */
  let state = null;
  const remember = (/** @type {unknown} */ value) => void (state = value);
  define(History.prototype, {
    pushState: remember,
    replaceState: remember,
    back: ignore,
    forward: ignore,
    go: ignore,
    length: 1,
  });
  defineGetter(History.prototype, "state", () => state);
  intercept(window, "hashchange popstate pagehide unload");
  intercept(window, "beforeunload", () => {
    session.left = true;
    window.name = NAME_PREFIX + "null";
    real.setTimeout(real.stop); // The last picture stays, and the host can still ask for the result.
  });
  real.addEventListener.call(window, "click", /** @type {any} */ (holdLink), true);
}
