// A browser closes a popover at a real click beside it, which a replay does not have. So each one is
// made `manual`, and is closed by the recorded click.
import { page, wrap } from "../frame/patch.js";

/** @type {Set<HTMLElement>} Those that the game meant to close by themselves. */
const dismissible = new Set();

/** @param {HTMLElement} element */
export function adoptPopover(element) {
  if (!element.popover || element.popover === "manual") return;
  element.popover = "manual";
  dismissible.add(element);
}

/** Closes all but those that hold one of these elements, or are steered by one. @param {any[]} kept */
export function dismissPopovers(kept) {
  for (const popover of dismissible) {
    const keeps = (/** @type {any} */ element) =>
      popover.contains(element) ||
      (element.popoverTargetElement ?? element.commandForElement) === popover;
    if (popover.matches(":popover-open") && !kept.some(keeps)) popover.hidePopover();
  }
}

export function installPopovers() {
  for (const name of ["showPopover", "togglePopover"])
    wrap(HTMLElement.prototype, name, (show) => {
      return function (...args) {
        adoptPopover(this);
        if (dismissible.has(this) && !this.matches(":popover-open")) dismissPopovers([this]);
        return show.apply(this, args);
      };
    });
  for (const name of ["show", "showModal"])
    wrap(page.HTMLDialogElement?.prototype, name, (show) => {
      return function () {
        if (!this.open) dismissPopovers([this]);
        show.call(this);
      };
    });
}
