import { html } from "../lib/ui.js";

const keys = (/** @type {string} */ names) =>
  names.split(" ").map((name) => html`<kbd>${name}</kbd> `);

/** @param {{players: number}} props */
export function Help({ players }) {
  const columns =
    players > 1
      ? {
          "Player 1": ["W A S D", "F", "G", "H", "Esc"],
          "Player 2": ["← ↑ ↓ →", ", ", ".", "/", "Esc"],
        }
      : { Keys: ["← ↑ ↓ →", "Z Space", "X", "Shift", "Esc"] };
  const pad = ["stick", "A", "B", "X", "Start"];
  return html`<div class="card help">
    <table class="fine-pointer">
      <thead>
        <tr>
          <th>To</th>
          ${Object.keys(columns).map((name) => html`<th>${name}</th>`)}
          <th>Pad</th>
        </tr>
      </thead>
      <tbody>
        ${["move", "fire", "bomb", "focus", "pause"].map(
          (verb, row) =>
            html`<tr>
              <td>${verb}</td>
              ${Object.values(columns).map((column) => html`<td>${keys(column[row].trim())}</td>`)}
              <td class="muted">${pad[row]}</td>
            </tr>`,
        )}
      </tbody>
    </table>
    <p class="fine fine-pointer">
      Focus slows you down for tight gaps. A gamepad's right stick aims.
    </p>
    <p class="coarse-pointer">Hold a finger on the game to fire, and drag it to move.</p>
  </div>`;
}
