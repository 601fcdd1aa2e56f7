import { identity } from "../lib/identity.js";
import { PlayerLink } from "../lib/parts.js";
import { path } from "../lib/router.js";
import { html } from "../lib/ui.js";

/**
 * The top of a board, in little room.
 * @param {{entries: import("../lib/types.js").Entry[], format: (value: number) => string}} props
 */
export function Leaders({ entries, format }) {
  return html`<ol class="leaders">
    ${entries.map(
      ({ rank, player, run, value }) =>
        html`<li aria-current=${player.id === identity.player?.id ? "true" : undefined}>
          <span class="rank" data-rank=${rank}>${rank}</span>
          <span class="grow clipped"><${PlayerLink} player=${player} /></span>
          <a class="value" href=${path`/runs/${run}`}>${format(value)}</a>
        </li>`,
    )}
  </ol>`;
}
