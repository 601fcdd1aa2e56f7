// A browser closes a popover or a dialog at a real click beside it, which a replay does not have. So
// each is made one that stays, and is closed from here.
import { listen, page, wrap } from "../frame/patch.js";
import { shownTrees, watchShadows, withAncestors } from "./shadows.js";

/** @type {WeakMap<Element, string>} `auto` or `hint`, for those that were meant to close by themselves. */
const popoverKinds = new WeakMap();
/** @type {WeakMap<Element, Element | undefined>} What a script named as it opened each. */
const popoverSources = new WeakMap();
/** @type {HTMLElement[]} Those of them that were opened, each from the one before. */
let popoverStack = [];
/** @type {WeakSet<Element>} */
const dismissibleDialogs = new WeakSet();

/** @param {Element} popover */
const isShowing = (popover) => popover.matches(":popover-open");

/** @param {Element} outer @param {Element | null | undefined} element */
const encloses = (outer, element) => withAncestors(element).includes(outer);

/** @param {any} button @param {Element} popover */
const steers = (button, popover) =>
  (button.popoverTargetElement ?? button.commandForElement) === popover;

/** @param {Element} popover @param {Element} outer */
const opensFrom = (popover, outer) =>
  encloses(outer, popover) ||
  encloses(outer, popoverSources.get(popover)) ||
  [...outer.querySelectorAll("button, input")].some((button) => steers(button, popover));

/** @param {HTMLElement} element */
export function adoptDismissible(element) {
  if (element.getAttribute("closedby")?.toLowerCase() === "any") {
    element.setAttribute("closedby", "closerequest");
    dismissibleDialogs.add(element);
  }
  if (!element.popover || element.popover === "manual") return;
  const wasShowing = isShowing(element);
  popoverKinds.set(element, element.getAttribute("popover") === "hint" ? "hint" : "auto");
  element.popover = "manual"; // This closes it.
  if (wasShowing) element.showPopover();
}

/** Closes popovers, from the newest, until one is to stay. @param {(popover: Element) => boolean} stays */
function closePopoversUntil(stays) {
  for (const popover of [...popoverStack].reverse()) {
    if (!isShowing(popover)) continue;
    if (stays(popover)) return;
    popover.hidePopover();
  }
}

/** @param {{target: HTMLElement, newState: string}} event */
function hearPopover({ target, newState }) {
  if (!target.popover || !popoverKinds.has(target)) return;
  if (newState === "open") {
    const isHint = popoverKinds.get(target) === "hint";
    closePopoversUntil(
      (other) => (isHint && popoverKinds.get(other) !== "hint") || opensFrom(target, other),
    );
    popoverStack = [...popoverStack.filter(isShowing), target];
  } else if (popoverStack.includes(target)) closePopoversUntil((other) => other === target);
}

/** @param {Element} element @param {number[]} point */
function isBeside(element, [x, y]) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return x < left || x >= right || y < top || y >= bottom;
}

/**
 * Closes what a click was beside.
 * @param {Element[]} clicked what it began and ended on, and all that holds those
 * @param {number[][]} points where it began and ended
 */
export function dismissBeside(clicked, points) {
  closePopoversUntil((popover) => clicked.some((one) => one === popover || steers(one, popover)));
  for (const tree of shownTrees())
    for (const dialog of /** @type {NodeListOf<any>} */ (tree.querySelectorAll("dialog[open]"))) {
      if (!dismissibleDialogs.has(dialog)) continue;
      // A click on a modal dialog's backdrop is one on the dialog.
      const beside = dialog.matches(":modal")
        ? clicked[0] === dialog && points.every((point) => isBeside(dialog, point))
        : !clicked.some((one) => one === dialog || one.matches(":modal"));
      if (beside) (dialog.requestClose ?? dialog.close).call(dialog);
    }
}

export function installPopovers() {
  listen(window, "beforetoggle", hearPopover);
  watchShadows((root) => listen(root, "beforetoggle", hearPopover));
  for (const name of ["showPopover", "togglePopover"])
    wrap(HTMLElement.prototype, name, (show) => {
      return function (...args) {
        adoptDismissible(this);
        popoverSources.set(this, args[0]?.source);
        return show.apply(this, args);
      };
    });
  for (const name of ["show", "showModal"])
    wrap(page.HTMLDialogElement?.prototype, name, (show) => {
      return function () {
        if (!this.open) closePopoversUntil((popover) => encloses(popover, this));
        show.call(this);
      };
    });
}
