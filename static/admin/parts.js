// What several admin pages share.
import { BoardPicker } from "../lib/board-picker.js";
import { Confirm } from "../lib/confirm.js";
import { words } from "../lib/format.js";
import { useAction, useShortcuts } from "../lib/hooks.js";
import { Icon } from "../lib/icons.js";
import { PlayerLink, Problem, Select, Status, submitted, When } from "../lib/parts.js";
import { navigate, path, withQuery } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { admin, saveCsv } from "./session.js";

/**
 * @typedef {import("../lib/types.js").AdminRun} AdminRun
 * @typedef {import("../lib/types.js").Query} Query
 */

/** @param {{flags: import("../lib/types.js").Flag[]}} props */
function Flags({ flags }) {
  const codes = new Map(flags.map(({ code, detail }) => [code, detail]));
  return [...codes].map(
    ([code, detail]) => html`<span class="tag" data-tone="warn" title=${detail}>${code}</span> `,
  );
}

/** @type {import("../lib/parts.js").Column<AdminRun>[]} */
export const RUN_COLUMNS = [
  {
    name: "Run",
    cell: (run) =>
      html`<a href=${path`/admin/runs/${run.id}`}><${When} time=${run.submitted_at} /></a>`,
  },
  {
    name: "Player",
    class: "line",
    cell: (run) => html`<${PlayerLink} player=${run.player} under="/admin" />`,
  },
  {
    name: "Why",
    cell: ({ flags, code }) =>
      (flags.length > 0 || code) && html`<${Flags} flags=${flags} />${code && words(code)}`,
  },
  { name: "Status", cell: (run) => html`<${Status} status=${run.status} />` },
  { name: "Board", cell: (run) => run.board },
  { name: "Result", class: "figure strong", cell: (run) => run.value_text ?? "–" },
];

/**
 * Changes one filter of the list that is shown, and goes to its first page.
 * @param {Query} query
 * @param {string} name
 * @param {string} value
 */
function narrow(query, name, value) {
  navigate(withQuery(location.pathname, { ...query, cursor: null, earlier: null, [name]: value }));
}

/**
 * Text to look for, which lives in the address.
 * @param {{name: string, label: string, query: Query}} props
 */
export function Search({ name, label, query }) {
  const find = submitted((fields) => narrow(query, name, fields[name].trim()));
  return html`<form class="row search" role="search" onSubmit=${find}>
    <input
      key=${query[name]}
      type="search"
      name=${name}
      defaultValue=${query[name]}
      aria-label=${label}
      placeholder=${label}
    />
    <button>Find</button>
  </form>`;
}

/**
 * A choice that lives in the address.
 * @param {{name: string, all: string, values: string[], text?: (value: string) => string, query: Query}} props
 */
export function Filter({ name, all, values, text = String, query }) {
  const choose = (/** @type {string} */ value) => narrow(query, name, value);
  return html`<${Select}
    name=${name}
    value=${query[name] ?? ""}
    choose=${choose}
    options=${[["", all], ...values.map((value) => [value, text(value)])]}
  />`;
}

/** @param {{query: Query}} props */
export function BoardFilter({ query }) {
  const choose = (/** @type {string} */ board) => narrow(query, "board", board);
  return html`<${BoardPicker} none="All boards" value=${query.board ?? ""} choose=${choose} />`;
}

/** @param {{list: string, filters: Query}} props */
export function CsvButton({ list, filters }) {
  const action = useAction();
  return html`<button
      onClick=${() => action.run(() => saveCsv(list, filters))}
      aria-disabled=${action.busy}
    >
      <${Icon} name="download" />CSV
    </button>
    <${Problem} error=${action.error} />`;
}

/**
 * @typedef {object} Decision
 * @property {string} verb
 * @property {string} key
 * @property {string} effect
 * @property {(reason: string) => Promise<unknown>} make
 */

/**
 * @param {import("../lib/types.js").Player} player
 * @param {string} [run] singles out one of the people who post as a guest
 * @returns {Decision}
 */
export function playerDecision({ id, name, guest, banned }, run) {
  const guests = run ? `the guest ${name} who sent this one` : `anybody who posts as ${name}`;
  const who = guest ? guests : name;
  const hint = guest && !run ? " To ban one of them, open a run of theirs." : "";
  return {
    verb: banned ? "Unban" : "Ban",
    key: "b",
    effect: banned
      ? `Shows the runs of ${who} again.`
      : `Hides every run of ${who}, and refuses new ones.${hint}`,
    make: (reason) =>
      admin(path`/players/${id}/${banned ? "unban" : "ban"}`, "POST", { reason, run }),
  };
}

/**
 * What can be decided about a run as it stands.
 * @param {AdminRun} run
 * @returns {Decision[]}
 */
export function runDecisions(run) {
  const { status, queued, code } = run;
  /** @type {[boolean, string, string, string][]} */
  const choices = [
    [
      status === "held" || (status === "accepted" && queued),
      "Approve",
      "a",
      "Lists the run, and takes it off the queue.",
    ],
    [
      status === "rejected" && code === "duplicate_replay",
      "Approve",
      "a",
      "Lists the run, though another player sent it first. Theirs stays until it is removed.",
    ],
    [
      status === "held" || status === "accepted",
      "Remove",
      "r",
      "Takes the run off its board. It can be restored.",
    ],
    [
      status === "accepted",
      "Hold",
      "h",
      "Takes the run off its board, until it is approved in the queue.",
    ],
    [
      status === "removed",
      "Restore",
      "u",
      "Puts the run back as it was, in the queue too if it waited there.",
    ],
    [status === "failed" || status === "rejected", "Retry", "t", "Plays the run again."],
  ];
  const decisions = choices
    .filter(([applies]) => applies)
    .map(([, verb, key, effect]) => ({
      verb,
      key,
      effect: `${run.player.name}${run.value_text ? `, ${run.value_text}` : ""} on ${run.board}. ${effect}`,
      make: (/** @type {string} */ reason) =>
        admin(path`/runs/${run.id}/decision`, "POST", { action: verb.toLowerCase(), reason }),
    }));
  return [...decisions, playerDecision(run.player, run.id)];
}

/**
 * A button and a key for each decision. Each asks for a reason, and Enter makes it. `made` is called after
 * a conflict too, which means that somebody else was first.
 * @param {{decisions: Decision[], made: () => void}} props
 */
export function Decisions({ decisions, made }) {
  const [asked, ask] = useState(/** @type {Decision | null} */ (null));
  /** @type {(decision: Decision, reason: string) => Promise<void>} */
  const make = (decision, reason) =>
    decision.make(reason).then(made, (error) => {
      if (error.code === "conflict") made();
      throw error;
    });
  useShortcuts(
    Object.fromEntries(decisions.map((decision) => [decision.key, () => ask(decision)])),
  );
  return html`${decisions.map(
    (decision) =>
      html`<button onClick=${() => ask(decision)} aria-keyshortcuts=${decision.key}>
        ${decision.verb}<kbd class="wide-only" aria-hidden="true">${decision.key}</kbd>
      </button>`,
  )}
  ${
    asked &&
    html`<${Confirm}
      title=${asked.verb}
      verb=${asked.verb}
      close=${() => ask(null)}
      act=${(/** @type {{reason: string}} */ { reason }) => make(asked, reason)}
    >
      <p>${asked.effect}</p>
      <label>Reason, which the player can read <input name="reason" autocomplete="off" /></label>
    <//>`
  }`;
}
