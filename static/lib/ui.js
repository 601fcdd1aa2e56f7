// Preact and htm, bound once. Whatever is put into html`` is text, never markup.
import htm from "/static/vendor/htm.js";
import { h } from "/static/vendor/preact.js";

export { render } from "/static/vendor/preact.js";
export {
  useEffect,
  useErrorBoundary,
  useLayoutEffect,
  useMemo,
  useReducer,
  useRef,
  useState,
} from "/static/vendor/hooks.js";

const build = htm.bind(h);
/** @type {WeakMap<TemplateStringsArray, any>} */
const unwrapped = new WeakMap();

/**
 * htm drops a line break next to a value or a tag, which would join words wherever a sentence is
 * wrapped. Here it is a space, as in HTML, except at the two ends of a template.
 * @param {TemplateStringsArray} strings
 * @param {unknown[]} values
 * @returns {any}
 */
export function html(strings, ...values) {
  if (!unwrapped.has(strings)) {
    const whole = strings.join("\0").replace(/^\n\s*|\n\s*$/g, "");
    unwrapped.set(strings, whole.replace(/\s*\n\s*/g, " ").split("\0"));
  }
  return build(unwrapped.get(strings), ...values);
}
