// A job that plays runs again, as it goes: a reverify or a release.
import { findGame } from "../lib/api.js";
import { counted, metricValue, number, words } from "../lib/format.js";
import { useLoad, usePolling } from "../lib/hooks.js";
import { Await, Pager, Status, Table } from "../lib/parts.js";
import { path, withQuery } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { loadCatalogue } from "../pages/home.js";
import { admin } from "./session.js";

/**
 * @typedef {object} Verdict
 * @property {string} status
 * @property {string} version
 * @property {number} [value]
 * @property {number} [score]
 * @property {string} [outcome]
 * @property {string} [code]
 * @property {string} [detail]
 *
 * @typedef {object} Change
 * @property {string} run
 * @property {string} player
 * @property {string | null} name
 * @property {string} [board]
 * @property {Verdict} before
 * @property {Verdict} after
 * @property {boolean} applied
 * @property {string | null} [skipped]
 * @property {boolean} [late]
 *
 * @typedef {object} Job
 * @property {string} id
 * @property {string} [game]
 * @property {string | null} board
 * @property {string | null} version
 * @property {boolean} apply
 * @property {string | null} [runs]
 * @property {string} status
 * @property {string | null} detail
 * @property {number} done
 * @property {number} total
 * @property {number} changed
 * @property {number} skipped
 * @property {number} [moved]
 * @property {number} [unmoved]
 * @property {{board: string, detail: string}[]} [unmoved_boards]
 * @property {Change[]} changes
 * @property {string | null} next
 */

const ROWS = 100;

/** @type {Record<string, string>} */
const SKIPPED = {
  failed: "it could not be played",
  decided: "an admin has decided on it",
  not_previewed: "the preview did not show this",
  changed_meanwhile: "it changed while it was played",
};

/**
 * @param {Job} job
 * @param {import("../pages/home.js").Catalogue} catalogue
 * @returns {import("../lib/parts.js").Column<Change>[]}
 */
function columns(job, { games, boards }) {
  const boardOf = (/** @type {Change} */ change) => change.board ?? job.board;
  /** @param {Change} change @param {Verdict} verdict */
  function state(change, { status, version, value = NaN, score, outcome, code, detail }) {
    const board = boards.find(({ id }) => id === boardOf(change));
    const fps = board && findGame(games, board.game, version)?.fps;
    const { before, after } = change;
    const compared = outcome && after.outcome;
    const notes = [
      compared &&
        before.outcome !== after.outcome &&
        (outcome === "playing" ? "unfinished" : outcome),
      compared &&
        board?.metric !== "score" &&
        before.score !== after.score &&
        `score ${number(score)}`,
      detail ?? (code && words(code)),
    ];
    return html`<${Status} status=${status} />${" "}
      ${outcome && html`<b class="mono">${board ? metricValue(board, fps, value) : number(value)}</b>`}${" "}
      <span class="muted">${notes.filter(Boolean).join(", ")}</span>`;
  }
  /** @param {Change} change */
  function effect({ applied, skipped, late }) {
    if (skipped) return `left alone: ${SKIPPED[skipped]}`;
    if (late) return "changed; it came in after the preview";
    return applied ? "changed" : job.apply ? "left alone" : "would change";
  }
  return [
    {
      name: "Run by",
      cell: ({ run, name }) =>
        name
          ? html`<a class="name" href=${path`/admin/runs/${run}`}><bdi>${name}</bdi></a>`
          : "deleted",
    },
    ...(job.game ? [{ name: "Board", cell: boardOf }] : []),
    { name: "Before", class: "text", cell: (change) => state(change, change.before) },
    { name: "After", class: "text after", cell: (change) => state(change, change.after) },
    { name: "Effect", class: "text", cell: effect },
  ];
}

/** @param {{job: Job}} props */
function Progress({ job }) {
  const subject = [job.game, job.board].filter(Boolean).join(", ");
  const played =
    job.runs === "keep" || job.runs === "afresh"
      ? ""
      : ` Played ${number(job.done)} of ${counted(job.total, "run")}; ${number(job.changed)} ${job.apply ? "changed" : "would change"}.`;
  const skipped =
    job.skipped > 0 && ` ${number(job.skipped)} ${job.apply ? "" : "would be "}left alone.`;
  return html`<p role="status">
      <b>${subject}</b>${job.version && ` under version ${job.version}`}:
      ${job.status}.${played}${skipped}${" "} ${job.detail}
    </p>
    ${
      job.status === "running" &&
      html`<progress
        value=${job.total ? job.done : undefined}
        max=${job.total || 1}
        aria-label="Runs played"
      />`
    }`;
}

/** @param {{id: string, query: import("../lib/types.js").Query, more: (job: Job) => unknown}} props */
export function JobReport({ id, query, more }) {
  const { cursor } = query;
  const loaded = useLoad(
    () => admin(withQuery(path`/reverify/${id}`, { cursor, limit: ROWS })),
    [id, cursor],
  );
  usePolling(loaded, loaded.value?.status === "running");
  /** @type {string[]} */
  const ids =
    loaded.value?.changes.map((/** @type {Change} */ { board }) => board ?? loaded.value.board) ??
    [];
  const catalogue = useLoad(() => loadCatalogue(ids), [[...new Set(ids)].join()]);
  /** @param {Job} job */
  const show = (job) =>
    html`<div class="card stack"><${Progress} job=${job} />${more(job)}</div>
      ${
        job.changes.length > 0 &&
        html`<${Await} for=${catalogue}>
          ${(/** @type {import("../pages/home.js").Catalogue} */ value) =>
            html`<${Table}
              name="Changes"
              stacks
              columns=${columns(job, value)}
              rows=${job.changes}
              empty=""
            />`}
        <//>`
      }
      <${Pager} query=${query} next=${job.next} />`;
  return html`<${Await} for=${loaded}>${show}<//>`;
}
