// What opens and closes: the browser's own dialogs, `<dialog>`, `<details>` and popovers. A browser
// tells of these in a real task, or when it next renders, which the server's never does.
import { define, fire, intercept, listen, page, wrap } from "../frame/patch.js";
import { config, session, tellHost } from "../frame/session.js";
import { tracePicture, traceText } from "../frame/trace.js";
import { watchShadows } from "./shadows.js";
import { queueTask } from "./timers.js";

/** @type {WeakSet<Element>} Dialogs whose `close` event is on its way. */
const closingDialogs = new WeakSet();
/** @type {WeakMap<Element, {oldState: string, newState: string}>} Likewise, for `toggle`. */
const toggling = new WeakMap();

/** @param {string} name @param {unknown} message */
function showNotice(name, message) {
  const text = String(message ?? "");
  if (config.trace) {
    tracePicture(name, [text]);
    traceText(text);
  }
  if (!session.hurrying) tellHost("notice", { text: text.slice(0, 500) });
}

/** @param {HTMLDialogElement} dialog */
function announceClosing(dialog) {
  closingDialogs.add(dialog);
  queueTask(() => closingDialogs.delete(dialog) && fire(dialog, "close"));
}

/** Changes that come before the event share it. @param {Element} element @param {boolean} open */
function announceToggle(element, open) {
  const [oldState, newState] = open ? ["closed", "open"] : ["open", "closed"];
  const waiting = toggling.get(element);
  if (waiting) return void (waiting.newState = newState);
  const states = { oldState, newState };
  toggling.set(element, states);
  queueTask(() => {
    toggling.delete(element);
    fire(element, define(new Event("toggle"), states));
  });
}

/** A form that only closes its dialog may do so. Any other would leave the page. @param {any} event */
function holdForm(event) {
  const method = event.submitter?.formMethod || event.target.method;
  const dialog = method === "dialog" && event.target.closest("dialog[open]");
  if (!dialog) return event.preventDefault();
  // The game's own listeners may yet prevent the closing, or do it themselves.
  closingDialogs.add(dialog);
  queueTask(() => closingDialogs.delete(dialog) && !dialog.open && fire(dialog, "close"));
}

/** @param {Window | ShadowRoot} scope @param {Node} tree */
function watchTree(scope, tree) {
  intercept(scope, "close toggle");
  listen(scope, "submit", holdForm);
  listen(scope, "beforetoggle", ({ target, newState }) => {
    if (target.popover) announceToggle(target, newState === "open");
  });
  new MutationObserver((records) => {
    for (const { target } of records)
      if (target instanceof HTMLDetailsElement) announceToggle(target, target.open);
  }).observe(tree, { subtree: true, attributeFilter: ["open"] });
}

export function installDialogs() {
  define(window, {
    alert: (/** @type {unknown} */ message) => showNotice("alert", message),
    confirm: (/** @type {unknown} */ message) => (showNotice("confirm", message), true),
    prompt: (/** @type {unknown} */ message, answer = "") => (
      showNotice("prompt", message),
      String(answer)
    ),
  });
  watchTree(window, document);
  watchShadows((root) => watchTree(root, root));
  for (const name of ["close", "requestClose"])
    wrap(page.HTMLDialogElement?.prototype, name, (close) => {
      return function (...args) {
        const wasOpen = this.open;
        close.apply(this, args);
        if (wasOpen && !this.open) announceClosing(this);
      };
    });
}
