// Dialogs, history, links and reloads. A game that leaves its page ends its run on that frame.
import {
  define,
  defineGetter,
  fire,
  ignore,
  intercept,
  page,
  real,
  remove,
  wrap,
} from "../frame/patch.js";
import { config, session, tellHost } from "../frame/session.js";
import { tracePicture, traceText } from "../frame/trace.js";
import { NAME_PREFIX } from "../protocol.js";
import { watchShadows } from "./shadows.js";
import { evaluateGlobally, queueTask } from "./timers.js";

let knownAddress = location.href;

/** The browser's own event comes in a real task, at no fixed frame. */
export function noticeHashChange() {
  if (location.href === knownAddress) return;
  const oldURL = knownAddress;
  knownAddress = location.href;
  fire(window, new HashChangeEvent("hashchange", { oldURL, newURL: knownAddress }));
}

/** @param {string} name @param {unknown} message */
function showDialog(name, message) {
  const text = String(message ?? "");
  if (config.trace) {
    tracePicture(name, [text]);
    traceText(text);
  }
  if (!session.hurrying) tellHost("notice", { text: text.slice(0, 500) });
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

/** A browser tells of a `<dialog>`'s closing when it next renders, which the server's never does. */
function installDialogClosing() {
  intercept(window, "close");
  watchShadows((root) => intercept(root, "close"));
  for (const name of ["close", "requestClose"])
    wrap(page.HTMLDialogElement?.prototype, name, (close) => {
      return function (...args) {
        const wasOpen = this.open;
        close.apply(this, args);
        if (wasOpen && !this.open) queueTask(() => fire(this, "close"));
      };
    });
}

export function installNavigation() {
  refuseScriptAddresses();
  installDialogClosing();
  define(window, {
    alert: (/** @type {unknown} */ message) => showDialog("alert", message),
    confirm: (/** @type {unknown} */ message) => (showDialog("confirm", message), true),
    prompt: (/** @type {unknown} */ message, answer = "") => (
      showDialog("prompt", message),
      String(answer)
    ),
    ...{ open: () => null, close: ignore, print: ignore, stop: ignore },
  });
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
  real.addEventListener.call(window, "submit", (event) => event.preventDefault(), true);
}
