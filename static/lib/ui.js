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

/** @type {(strings: TemplateStringsArray, ...values: unknown[]) => any} */
export const html = htm.bind(h);
