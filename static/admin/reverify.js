// Playing a board's runs again: first what would change, then, if asked, the change.
import { Confirm } from "../lib/confirm.js";
import { counted, number, words } from "../lib/format.js";
import { useAction, useLoad, usePolling } from "../lib/hooks.js";
import { Await, Heading, Pager, Problem, Status, submitted, Table } from "../lib/parts.js";
import { navigate, path, withQuery } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { loadCatalogue } from "../pages/home.js";
import { admin } from "./session.js";

/**
 * @typedef {{status: string, code?: string, score: number | null}} State
 * @typedef {{run: string, before: State, after: State, applied: boolean}} Change
 * @typedef {object} Job
 * @property {string} board
 * @property {string | null} version
 * @property {boolean} apply
 * @property {string} status
 * @property {string | null} detail
 * @property {number} done
 * @property {number} total
 * @property {number} changed
 * @property {Change[]} changes
 * @property {string | null} next
 */

const state = (/** @type {State} */ { status, code, score }) =>
  html`<${Status} status=${status} /> <span class="mono">${number(score)}</span>
    <span class="muted">${code && words(code)}</span>`;

/** @type {import("../lib/parts.js").Column<Change>[]} */
const COLUMNS = [
  {
    name: "Run",
    cell: ({ run }) => html`<a class="mono" href=${path`/admin/runs/${run}`}>${run}</a>`,
  },
  { name: "Before", cell: ({ before }) => state(before) },
  { name: "After", cell: ({ after }) => state(after) },
  { name: "Applied", cell: ({ applied }) => (applied ? "yes" : "no") },
];

/** @param {{board: string, version?: string | null, apply: boolean}} request */
async function begin({ board, version, apply }) {
  const job = await admin("/reverify", "POST", { board, version: version || undefined, apply });
  navigate(path`/admin/reverify/${job.id}`);
}

/** @param {import("../pages/home.js").Catalogue} props */
function Choose({ games, boards }) {
  const [id, setId] = useState(boards[0]?.id);
  const action = useAction();
  const versions = games.filter(
    (game) => game.id === boards.find((board) => board.id === id)?.game,
  );
  const choose = (/** @type {{currentTarget: HTMLSelectElement}} */ event) =>
    setId(event.currentTarget.value);
  return html`<form
    class="card"
    onSubmit=${submitted(({ version }) =>
      action.run(() => begin({ board: id, version, apply: false })),
    )}
  >
    <div class="row fields-row">
      <label
        >Board
        <select value=${id} onChange=${choose}>
          ${boards.map(({ id }) => html`<option value=${id}>${id}</option>`)}
        </select></label
      >
      <label
        >Under
        <select name="version">
          <option value="">each run's own version</option>
          ${versions.map(
            ({ version }) => html`<option value=${version}>version ${version}</option>`,
          )}
        </select>
      </label>
      <button class="primary" aria-disabled=${action.busy}>Show what would change</button>
    </div>
    <${Problem} error=${action.error} />
  </form>`;
}

/** @param {{id: string, query: import("../lib/types.js").Query}} props */
function Progress({ id, query }) {
  const loaded = useLoad(
    () => admin(withQuery(path`/reverify/${id}`, { cursor: query.cursor })),
    [id, query.cursor],
  );
  usePolling(loaded, loaded.value?.status === "running");
  const [asking, ask] = useState(false);
  /** @param {Job} job */
  const show = (job) =>
    html`<div class="card stack">
        <p role="status">
          <b>${job.board}</b>${job.version && ` under version ${job.version}`}: ${job.status}.
          Played ${number(job.done)} of ${counted(job.total, "run")}; ${number(job.changed)}
          ${job.apply ? "differ" : "would change"}. ${job.detail}
        </p>
        <progress
          value=${job.total ? job.done : 1}
          max=${job.total || 1}
          aria-label="Runs played"
        />
        ${
          job.status === "done" &&
          !job.apply &&
          job.changed > 0 &&
          html`<div>
            <button class="primary" onClick=${() => ask(true)}>Apply these changes</button>
          </div>`
        }
      </div>
      <${Table} name="Changes" columns=${COLUMNS} rows=${job.changes} empty="No run has changed." />
      <${Pager} query=${query} next=${job.next} />
      ${
        asking &&
        html`<${Confirm}
          title="Apply to ${job.board}"
          verb="Apply"
          close=${() => ask(false)}
          act=${() => begin({ ...job, apply: true })}
        >
          <p>
            The runs are played once more and scored anew. Each keeps its old verdict in its
            history.
          </p>
        <//>`
      }`;
  return html`<${Await} for=${loaded}>${show}<//>`;
}

function Start() {
  return html`<${Await} for=${useLoad(loadCatalogue, [])}>
    ${(/** @type {object} */ catalogue) => html`<${Choose} ...${catalogue} />`}
  <//>`;
}

/** @param {{id?: string, query: import("../lib/types.js").Query}} props */
export function ReverifyPage({ id, query }) {
  return html`<${Heading} title="Reverify" />
    <p class="muted">
      Plays a board's runs again and lists those whose verdict differs. Nothing changes until you
      apply it.
    </p>
    ${id ? html`<${Progress} id=${id} query=${query} />` : html`<${Start} />`}`;
}
