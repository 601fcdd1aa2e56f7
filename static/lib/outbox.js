// Runs on their way to the server. The SDK keeps each and sends it again until the server has
// answered for it; this remembers what came of them.
import { client, identity } from "./identity.js";

const POLL_MS = 2000;

/**
 * @typedef {import("/static/sdk/runjudge.js").Reply} Reply
 * @typedef {object} Parcel
 * @property {Reply} [reply] none while it is awaited
 * @property {boolean} [shown] a page is telling of it, so the site's notice need not
 */

/** Fires "change". */
class Outbox extends EventTarget {
  /** @type {Map<string, Parcel>} by the SDK's key: the runs that could not be sent at once */
  delayed = new Map();
  /** Counts the server's answers, so that a list of leaders knows when to load again. */
  answers = 0;
  /** @type {Map<string, Parcel>} by the SDK's key: the runs that this page posted */
  #posted = new Map();

  /**
   * @param {string} board
   * @param {import("/static/sdk/runjudge.js").Replay} replay
   * @param {string} [guest] a name to send it under, instead of this browser's player
   */
  post(board, replay, guest = "") {
    if (guest) identity.noteGuest(guest);
    const before = client.queued();
    client.submit(board, replay, guest);
    /** @type {Parcel} */
    const parcel = {};
    this.#posted.set(client.queued().find((key) => !before.includes(key)) ?? "", parcel);
    return parcel;
  }

  /** Sends the runs that wait. */
  flush() {
    return client.flush();
  }

  /** Gives up a run that waits. @param {Reply} reply its last */
  discard(reply) {
    client.store.remove(reply.key ?? "");
    this.hear({ ...reply, queued: false });
  }

  /** @param {Reply} reply what the SDK says of an upload */
  hear(reply) {
    const { key = "" } = reply;
    const parcel = this.#posted.get(key) ?? this.delayed.get(key) ?? {};
    if (reply.queued || !this.#posted.has(key)) this.delayed.set(key, parcel);
    this.#settle(parcel, reply);
  }

  /**
   * Waits for a run's verdict for as long as the server keeps answering.
   * @param {Parcel} parcel
   * @param {Reply} reply
   */
  async #settle(parcel, reply) {
    for (;;) {
      parcel.reply = reply;
      this.answers += Number(reply.ok);
      this.dispatchEvent(new Event("change"));
      if (reply.body.status !== "pending") return;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      const polled = await client.request("GET", `/v1/runs/${reply.body.id}`);
      if (!polled.ok) return;
      reply = polled;
    }
  }

  /** @param {Parcel} parcel @param {boolean} shown */
  show(parcel, shown) {
    parcel.shown = shown;
    this.dispatchEvent(new Event("change"));
  }
}

export const outbox = new Outbox();
client.onResult = (reply) => outbox.hear(reply);
