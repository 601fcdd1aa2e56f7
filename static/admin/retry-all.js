// Has the rejected or the failed runs played again, of one board or of all.
import { Confirm } from "../lib/confirm.js";
import { counted } from "../lib/format.js";
import { useLoad, usePolling } from "../lib/hooks.js";
import { withQuery } from "../lib/router.js";
import { html, useEffect, useState } from "../lib/ui.js";
import { admin } from "./session.js";

/** @param {{count: number, status: string, board?: string, finished: () => void}} props */
function Progress({ count, status, board, finished }) {
  const pending = useLoad(
    () => admin(withQuery("/runs", { status: "pending", board, limit: 1 })),
    [],
  );
  const done = pending.value?.runs.length === 0;
  usePolling(pending, !done);
  useEffect(() => void (done && finished()), [done]);
  return html`<span role="status">
    ${done ? `${counted(count, "run")} played again. Those listed are still ${status}.` : `Playing ${counted(count, "run")} again…`}
  </span>`;
}

/** @param {{filters: import("../lib/types.js").Query, changed: () => void}} props */
export function RetryAll({ filters: { status, board, flag, player }, changed }) {
  const [asking, setAsking] = useState(false);
  const [count, setCount] = useState(/** @type {number | null} */ (null));
  // The route has neither of these two filters, and would take more runs than the list shows.
  if (flag || player || (status !== "rejected" && status !== "failed")) return null;

  /** @param {Record<string, string>} fields */
  async function retry({ reason }) {
    setCount(null);
    let [retried, cursor] = [0, /** @type {string | null} */ (null)];
    do {
      /** @type {{retried: number, next: string | null}} */
      const page = await admin(withQuery("/retries", { cursor }), "POST", {
        status,
        board,
        reason,
      });
      retried += page.retried;
      cursor = page.next;
    } while (cursor);
    setCount(retried);
    changed();
  }
  return html`<div class="row">
      <button onClick=${() => setAsking(true)}>Retry all</button>
      ${count !== null && html`<${Progress} count=${count} status=${status} board=${board} finished=${changed} />`}
    </div>
    ${
      asking &&
      html`<${Confirm} title="Retry all" verb="Retry" act=${retry} close=${() => setAsking(false)}>
        <p>Plays every ${status} run of ${board ?? "every board"} again.</p>
        <label>Reason, which the player can read <input name="reason" autocomplete="off" /></label>
      <//>`
    }`;
}
