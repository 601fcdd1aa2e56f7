// A stick that appears under the thumb and fires while it is held, and two buttons.
import { html, useState } from "../lib/ui.js";
import { BUTTON, direction } from "./controls.js";

const REACH = 32; // CSS pixels from the stick's middle to its rim

/** @typedef {PointerEvent & {currentTarget: HTMLElement}} Touching */

/** @param {{controls: import("./controls.js").Controls}} props */
export function TouchControls({ controls }) {
  const [stick, setStick] = useState(
    /** @type {{x: number, y: number, dx: number, dy: number} | null} */ (null),
  );

  /** @param {Touching} event */
  function steer(event) {
    const { currentTarget: surface, offsetX, offsetY } = event;
    if (event.type === "pointerdown") surface.setPointerCapture(event.pointerId);
    if (!surface.hasPointerCapture(event.pointerId)) return;
    let [dx, dy] = stick ? [offsetX - stick.x, offsetY - stick.y] : [0, 0];
    // The stick is dragged along at its rim, so turning back takes no more travel than setting off.
    const shrink = REACH / Math.max(REACH, Math.hypot(dx, dy));
    [dx, dy] = [dx * shrink, dy * shrink];
    setStick({ x: offsetX - dx, y: offsetY - dy, dx, dy });
    controls.hold("stick", BUTTON.fire | direction(dx / REACH, dy / REACH));
  }

  function lift() {
    setStick(null);
    controls.hold("stick", 0);
  }

  const button = (/** @type {"bomb" | "focus"} */ name) =>
    html`<button
      class="touch-button ${name}"
      tabindex="-1"
      onPointerDown=${() => controls.hold(name, BUTTON[name])}
      onPointerLeave=${() => controls.hold(name, 0)}
      onPointerUp=${() => controls.hold(name, 0)}
      onContextMenu=${(/** @type {Event} */ event) => event.preventDefault()}
    >
      ${name}
    </button>`;

  return html`<div
      class="touch"
      onPointerDown=${steer}
      onPointerMove=${steer}
      onLostPointerCapture=${lift}
    >
      ${
        stick &&
        html`<div class="stick" style=${{ left: `${stick.x}px`, top: `${stick.y}px` }}>
          <div style=${{ translate: `${stick.dx}px ${stick.dy}px` }} />
        </div>`
      }
    </div>
    ${button("bomb")}${button("focus")}`;
}
