// Every view has a URL: ordinary links, followed without a reload.
import { useChanges, useListener } from "./hooks.js";
import { useLayoutEffect } from "./ui.js";

const moves = new EventTarget();
const PAGES = /^\/($|(play|viewer|games|boards|players|runs|account|admin)(\/|$))/;

/**
 * Puts each value into a path as one segment.
 * @param {TemplateStringsArray} parts
 * @param {(string | number)[]} values
 */
export function path(parts, ...values) {
  return String.raw(parts, ...values.map((value) => encodeURIComponent(value)));
}

/**
 * @param {string} base
 * @param {Record<string, string | number | null | undefined>} values empty ones are left out
 */
export function withQuery(base, values) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(values))
    if (value != null && value !== "") query.set(name, String(value));
  return query.size ? `${base}?${query}` : base;
}

/** @type {{question: string, address: string} | null} */
let guard = null;

/**
 * While there is a question, the page is left only after a yes to it.
 * @param {string | null} question
 */
export function useLeaveGuard(question) {
  useLayoutEffect(() => {
    if (!question) return undefined;
    guard = { question, address: location.href };
    return () => (guard = null);
  }, [question]);
  useListener(window, "beforeunload", (event) => question && event.preventDefault());
}

const mayLeave = () => !guard || confirm(guard.question);

function wentBackOrForward() {
  // The address has changed already, so staying means putting it back.
  if (mayLeave()) moves.dispatchEvent(new Event("change"));
  else history.pushState(null, "", guard?.address);
}

/** @param {string} url @param {object} [state] for the history entry */
export function navigate(url, state) {
  if (!mayLeave()) return;
  const from = location.pathname;
  history.pushState(state, "", url);
  moves.dispatchEvent(new Event("change"));
  if (location.pathname === from) return;
  scrollTo(0, 0);
  document.querySelector("main")?.focus({ preventScroll: true });
}

/** Goes to an address that takes this one's place in the history. @param {string} url */
export function redirect(url) {
  history.replaceState(null, "", url);
  moves.dispatchEvent(new Event("change"));
}

/** Whether a click means to follow a link in this tab. @param {MouseEvent} event */
export const isPlainClick = (event) =>
  !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);

/** @param {MouseEvent} event */
function follow(event) {
  const link = /** @type {Element} */ (event.target).closest("a");
  if (!link || !isPlainClick(event)) return;
  if (link.origin !== location.origin || link.hash || link.hasAttribute("download")) return;
  if (!PAGES.test(link.pathname)) return;
  event.preventDefault();
  navigate(link.href);
}

/** The address as path segments and a query. For the root component only. */
export function useAddress() {
  useChanges(moves);
  useListener(window, "popstate", wentBackOrForward);
  useListener(document, "click", follow);
  return {
    segments: location.pathname.split("/").filter(Boolean).map(decodeSegment),
    query: Object.fromEntries(new URLSearchParams(location.search)),
  };
}

/** @param {string} segment */
function decodeSegment(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
