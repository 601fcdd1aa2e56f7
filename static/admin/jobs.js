// The reverifies and releases that the server has kept.
import { counted, number } from "../lib/format.js";
import { useLoad, usePolling } from "../lib/hooks.js";
import { Await, Heading, Pager, Status, Table, When } from "../lib/parts.js";
import { path, withQuery } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { admin } from "./session.js";

/** @typedef {import("./job.js").Job & {started_at: string}} Job */

/** @param {Job} job */
function title({ id, game, apply }) {
  const href = game ? path`/admin/releases/${id}` : path`/admin/reverify/${id}`;
  return html`<a href=${href}>${game ? "Release" : "Reverify"}${!apply && " preview"}</a>`;
}

/** @param {Job} job */
function result({ apply, runs, detail, done, changed, skipped, moved }) {
  const played = runs !== "keep" && runs !== "afresh";
  const parts = [
    apply && moved !== undefined && `${counted(moved, "board")} moved`,
    played && `${number(changed)} of ${counted(done, "run")} ${apply ? "changed" : "would change"}`,
    skipped > 0 && `${number(skipped)} left alone`,
    detail,
  ];
  return parts.filter(Boolean).join(", ");
}

/** @type {import("../lib/parts.js").Column<Job>[]} */
const COLUMNS = [
  { name: "Begun", class: "muted line", cell: (job) => html`<${When} time=${job.started_at} />` },
  { name: "Job", class: "strong", cell: title },
  {
    name: "Of",
    class: "wraps",
    cell: ({ game, board, version }) =>
      [game, board, version && `version ${version}`].filter(Boolean).join(", "),
  },
  { name: "Status", cell: ({ status }) => html`<${Status} status=${status} />` },
  { name: "Result", class: "text", cell: result },
];

/** @param {{query: import("../lib/types.js").Query}} props */
export function JobsPage({ query }) {
  const route = withQuery("/reverify", { cursor: query.cursor });
  /** @type {import("../lib/hooks.js").Loaded<{jobs: Job[], next: string | null}>} */
  const loaded = useLoad(() => admin(route), [route]);
  usePolling(loaded, Boolean(loaded.value?.jobs.some(({ status }) => status === "running")));
  return html`<${Heading} title="Jobs" />
    <${Await} for=${loaded}>
      ${(/** @type {{jobs: Job[], next: string | null}} */ { jobs, next }) =>
        html`<${Table}
            name="Jobs"
            stacks
            columns=${COLUMNS}
            rows=${jobs}
            empty="Each release and reverify will be listed here."
          />
          <${Pager} query=${query} next=${next} />`}
    <//>`;
}
