// Webhooks: their settings, a test, and the log of their deliveries.
import { orNothing } from "../lib/api.js";
import { BoardPicker } from "../lib/board-picker.js";
import { Confirm } from "../lib/confirm.js";
import { number, relative, words } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { useLiveLoad } from "../lib/live.js";
import { Await, Heading, Pager, Problem, submitted, Table, When } from "../lib/parts.js";
import { navigate, path, withQuery } from "../lib/router.js";
import { html, useMemo, useState } from "../lib/ui.js";
import { CheckField, TextField } from "./fields.js";
import { admin } from "./session.js";

/**
 * @typedef {object} Webhook
 * @property {string} id
 * @property {string} url
 * @property {string} format
 * @property {string[]} events
 * @property {string | null} board
 * @property {string | null} game
 * @property {boolean} enabled
 * @property {string} [secret]
 * @property {number} pending
 * @property {string | null} trouble
 *
 * @typedef {object} Delivery
 * @property {string} id
 * @property {string} created_at
 * @property {string} event
 * @property {string | null} run
 * @property {string} status
 * @property {number} attempts
 * @property {string | null} retry_at
 * @property {string | null} detail
 *
 * @typedef {import("../lib/types.js").Query} Query
 */

const EVENTS = {
  record: "A new first place",
  best: "A new personal best",
  period_ended: "A period's results",
  flagged: "A run is flagged (for moderators)",
  held: "A run waits for review (for moderators)",
  game_unavailable: "A game cannot be judged (for operators)",
};
const FORMATS = { "": "By the URL", json: "JSON", discord: "Discord", slack: "Slack" };
/** @type {Record<string, string>} */
const TONES = { delivered: "good", pending: "warn", failed: "bad" };

/** @param {{hook: Webhook}} props */
function State({ hook: { enabled, trouble } }) {
  const [tone, word] = !enabled
    ? [undefined, "off"]
    : trouble
      ? ["bad", "failing"]
      : ["good", "on"];
  return html`<span class="tag" data-tone=${tone}>${word}</span> ${trouble}`;
}

/** @type {import("../lib/parts.js").Column<Webhook>[]} */
const COLUMNS = [
  { name: "Webhook", cell: ({ id }) => html`<a href=${path`/admin/webhooks/${id}`}>${id}</a>` },
  { name: "Format", class: "wide-only", cell: ({ format }) => format },
  { name: "Events", class: "text", cell: ({ events }) => events.map(words).join(", ") },
  { name: "Of", class: "wide-only", cell: ({ board, game }) => board ?? game ?? "everything" },
  { name: "State", class: "text", cell: (hook) => html`<${State} hook=${hook} />` },
  { name: "Waiting", class: "figure wide-only", cell: ({ pending }) => number(pending) },
];

export function WebhooksPage() {
  const create = submitted(({ id }) => navigate(path`/admin/webhooks/${id}`));
  return html`<${Heading} title="Webhooks">
      <form class="row search" onSubmit=${create}>
        <input
          name="id"
          aria-label="A new webhook's id"
          placeholder="records-channel"
          title="Letters, digits, dashes and underscores"
          pattern="[\\w\\-]{1,64}"
          required
        />
        <button class="primary">New webhook</button>
      </form>
    <//>
    <${Await} for=${useLoad(() => admin("/webhooks"), [])}>
      ${(/** @type {{webhooks: Webhook[]}} */ { webhooks }) =>
        html`<${Table}
          name="Webhooks"
          stacks
          columns=${COLUMNS}
          rows=${webhooks}
          empty="None yet. A webhook sends records to Discord, Slack or a server of your own."
        />`}
    <//>`;
}

/** @param {{hook: Webhook | null}} props */
function BoardField({ hook }) {
  const [board, setBoard] = useState(hook?.board ?? "");
  return html`<div>
    <${BoardPicker} captioned none="Every board" value=${board} choose=${setBoard} />
    <small>Scores on a board with private replays go out only if it is chosen here.</small>
  </div>`;
}

/** @param {{hook: Webhook | null}} props */
function Fields({ hook }) {
  const events = hook?.events ?? ["record"];
  return html`<fieldset class="card settings">
      <legend>Receiver</legend>
      <${TextField}
        name="url"
        label="URL"
        value=${hook?.url}
        required
        help="A chat channel's webhook URL, or an address of your own."
      />
      <label>
        Format
        <select name="format">
          ${Object.entries(FORMATS).map(
            ([value, text]) =>
              html`<option value=${value} defaultSelected=${value === hook?.format}>
                ${text}
              </option>`,
          )}
        </select>
      </label>
      <${TextField} name="game" label="Game" value=${hook?.game} help="Empty for every game." />
      <${BoardField} hook=${hook} />
      <${CheckField} name="enabled" label="Enabled" checked=${hook?.enabled ?? true} />
    </fieldset>
    <fieldset class="card settings">
      <legend>Events</legend>
      ${Object.entries(EVENTS).map(
        ([name, label]) =>
          html`<${CheckField} name=${name} label=${label} checked=${events.includes(name)} />`,
      )}
    </fieldset>
    ${
      hook?.format === "json" &&
      html`<details class="card">
        <summary>Signing secret</summary>
        <pre>${hook.secret}</pre>
        <${CheckField} name="renew" label="Replace it on saving" checked=${false} />
      </details>`
    }`;
}

/** @param {Record<string, string>} form */
function readSettings(form) {
  const { url, board, game, format, enabled, renew } = form;
  return {
    url,
    board,
    game,
    format: format || undefined,
    enabled: Boolean(enabled),
    secret: renew && "new",
    events: Object.keys(EVENTS).filter((name) => form[name]),
  };
}

/** Equal for two readings of a webhook unless it was edited between them. @param {?Webhook} hook */
const settingsText = (hook) =>
  JSON.stringify(hook && [hook.url, hook.format, hook.events, hook.board, hook.game, hook.enabled]);

/** @param {{route: string, query: Query, round: unknown}} props */
function Deliveries({ route, query, round }) {
  const page = withQuery(`${route}/deliveries`, { cursor: query.cursor });
  const loaded = useLiveLoad(() => admin(page), [page, round]);
  const action = useAction();
  const again = (/** @type {string} */ id) =>
    action.run(() => admin(route + path`/deliveries/${id}`, "POST").then(loaded.reload));
  /** @type {import("../lib/parts.js").Column<Delivery>[]} */
  const columns = [
    { name: "When", cell: ({ created_at }) => html`<${When} time=${created_at} />` },
    {
      name: "Event",
      cell: ({ event, run }) =>
        run ? html`<a href=${path`/admin/runs/${run}`}>${words(event)}</a>` : words(event),
    },
    {
      name: "Outcome",
      class: "text",
      cell: ({ status, detail, retry_at }) =>
        html`<span class="tag" data-tone=${TONES[status]}>${status}</span> ${detail}
          ${retry_at && `(again ${relative(retry_at)})`}`,
    },
    { name: "Attempts", class: "figure wide-only", cell: ({ attempts }) => attempts },
    {
      name: "Action",
      cell: ({ id, attempts }) =>
        attempts > 0 && html`<button class="link" onClick=${() => again(id)}>Send again</button>`,
    },
  ];
  return html`<h2>Deliveries</h2>
    <${Problem} error=${action.error} />
    <${Await} for=${loaded}>
      ${(/** @type {{deliveries: Delivery[], next: string | null}} */ { deliveries, next }) =>
        html`<${Table}
            name="Deliveries"
            stacks
            columns=${columns}
            rows=${deliveries}
            empty="None yet."
          />
          <${Pager} query=${query} next=${next} />`}
    <//>`;
}

/** @param {{id: string, query: Query}} props */
export function WebhookPage({ id, query }) {
  const route = path`/webhooks/${id}`;
  const loaded = useLoad(() => admin(route).catch(orNothing), [id]);
  const action = useAction();
  const [said, say] = useState("");
  const [deleting, setDeleting] = useState(false);
  // Made once for each answer, so that drawing the page again leaves what is typed alone.
  const fields = useMemo(
    () => html`<${Fields} key=${loaded.value} hook=${loaded.value} />`,
    [loaded.value],
  );

  /** A test is of what the form shows, so it saves first. @param {Record<string, string>} form */
  async function save(form) {
    say("");
    const now = await admin(route).catch(orNothing);
    if (settingsText(now) !== settingsText(loaded.value))
      throw new Error(
        "This webhook has changed since you opened it, so nothing was saved. Load the page again.",
      );
    await admin(route, "PUT", readSettings(form));
    if (form.test) say("Sending…");
    /** @type {Delivery | undefined} */
    const test = form.test ? await admin(`${route}/test`, "POST") : undefined;
    loaded.reload();
    say(!test ? "Saved." : test.detail ? "" : "Saved, and the test was delivered.");
    if (test?.detail) throw new Error(`Saved, but the test failed: ${test.detail}`);
  }

  /** @param {Webhook | null} hook */
  const show = (hook) =>
    html`${hook?.trouble && html`<p class="note bad"><${State} hook=${hook} /></p>`}
      <form
        class="stack"
        onSubmit=${submitted((form) => action.run(() => save(form)))}
        onInput=${() => say("")}
      >
        ${fields}
        <${Problem} error=${action.error} />
        <div class="row">
          <button class="primary" aria-disabled=${action.busy}>${hook ? "Save" : "Create"}</button>
          <button name="test" value="yes" aria-disabled=${action.busy}>Send a test</button>
          ${hook && html`<button type="button" onClick=${() => setDeleting(true)}>Delete</button>`}
          <span role="status">${said}</span>
        </div>
      </form>
      ${hook && html`<${Deliveries} route=${route} query=${query} round=${hook} />`}`;
  return html`<${Heading} title=${id} trail=${[["/admin/webhooks", "Webhooks"]]} />
    <${Await} for=${loaded}>${show}<//>
    ${
      deleting &&
      html`<${Confirm}
        title="Delete ${id}"
        verb="Delete"
        close=${() => setDeleting(false)}
        act=${() => admin(route, "DELETE").then(() => navigate("/admin/webhooks"))}
      >
        <p>What it has not sent yet is never sent.</p>
      <//>`
    }`;
}
