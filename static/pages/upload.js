// Sending a run: the name that it goes under, and what the server said.
import { number } from "../lib/format.js";
import { useAction, useChanges } from "../lib/hooks.js";
import { identity } from "../lib/identity.js";
import { explain, technical } from "../lib/messages.js";
import { outbox } from "../lib/outbox.js";
import { Technical } from "../lib/parts.js";
import { path } from "../lib/router.js";
import { html, useEffect, useLayoutEffect, useMemo } from "../lib/ui.js";
import { placeOnBoard } from "./player.js";

/** @typedef {import("/static/sdk/runjudge.js").Reply} Reply */

/** A field called `name`, which shows only until this browser has a player. */
export function NameField() {
  const suggested = useMemo(() => `pilot-${1000 + Math.floor(Math.random() * 9000)}`, []);
  return identity.player
    ? html`<input type="hidden" name="name" value=${identity.player.name} />`
    : html`<label
        >Your name <input name="name" defaultValue=${suggested} required autocomplete="nickname"
      /></label>`;
}

/** @param {import("../lib/messages.js").Refusal} refusal */
export function Why(refusal) {
  return html`${explain(refusal).join(" ")} <${Technical} text=${technical(refusal)} />`;
}

/** @param {{reply: Reply}} props */
function Kept({ reply }) {
  const sending = useAction();
  if (reply.code === "unknown_version")
    return html`<b>Not on the board.</b> ${explain(reply).join(" ")} The run is kept, in case its
      version is taken later.${" "}
      <button class="link" onClick=${() => outbox.discard(reply)}>Discard it</button>`;
  return html`<b>Not sent yet.</b>
    ${explain(reply)[0]} The run is kept, and goes out as soon as it can.
    <button class="link" onClick=${() => sending.run(() => outbox.flush())}>
      ${sending.busy ? "Sending…" : "Send it now"}
    </button>`;
}

/** @param {{reply: Reply}} props */
function Words({ reply }) {
  /** @type {import("../lib/types.js").Run} */
  const run = reply.body;
  if (reply.queued) return html`<${Kept} reply=${reply} />`;
  if (!reply.ok) return html`<b>Not accepted.</b> <${Why} ...${reply} />`;
  const link = (/** @type {string} */ text) => html`<a href=${path`/runs/${run.id}`}>${text}</a>`;
  if (run.status === "held") return html`<b>Verified.</b> ${link("The run")} waits for an admin.`;
  if (run.status === "pending")
    return html`<b>Received.</b> ${link("The run")} waits for the server to play it. You need not
      stay.`;
  if (run.status !== "accepted")
    return html`${link("The run")} is not on the board.
    ${run.code && html`<${Why} code=${run.code} detail=${run.detail} />`}`;
  return html`<b>Verified.</b> ${run.best ? "You are" : "Your best is still"}
    <a href=${placeOnBoard(run)}>#${number(run.rank)} on the board</a>. ${link("Watch this run")}`;
}

/** @param {Reply} reply */
function tone({ ok, queued, body }) {
  if (body.status === "accepted") return "good";
  if (body.status === "rejected") return "bad";
  return ok || queued ? "warn" : "bad";
}

/** @param {{parcel: import("../lib/outbox.js").Parcel}} props */
export function Verdict({ parcel }) {
  useChanges(outbox);
  useLayoutEffect(() => {
    outbox.show(parcel, true);
    // What is still open when the page moves on is told by DelayedRuns.
    return () => outbox.show(parcel, Boolean(parcel.reply && !parcel.reply.queued));
  }, [parcel]);
  const { reply } = parcel;
  return html`<div class="note verdict ${reply && tone(reply)}" role="status">
    ${reply ? html`<${Words} reply=${reply} />` : "The server is playing your run…"}
  </div>`;
}

/** Sends the runs that an earlier visit left, and tells what comes of every run that had to wait. */
export function DelayedRuns() {
  useChanges(outbox);
  useEffect(() => void outbox.flush(), []);
  return [...outbox.delayed.values()].map((parcel) => {
    const { reply, shown } = parcel;
    if (!reply || shown) return null;
    return html`<div class="note delayed ${tone(reply)}" role="status">
      An earlier run: <${Words} reply=${reply} />
      <button class="link" onClick=${() => outbox.show(parcel, true)}>Dismiss</button>
    </div>`;
  });
}
