// Lists of runs: those that wait for a decision, and all of them.
import { useLoad, usePolling, useShortcuts } from "../lib/hooks.js";
import { Await, Heading, Pager, Prose, Table } from "../lib/parts.js";
import { navigate, path, redirect, withQuery } from "../lib/router.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { BoardFilter, CsvButton, Decisions, Filter, RUN_COLUMNS, runDecisions } from "./parts.js";
import { RetryAll } from "./retry-all.js";
import { admin } from "./session.js";

const STATUSES = ["pending", "accepted", "held", "rejected", "failed", "removed"];
const FLAGS = ["desync", "slow", "unsealed", "copied", "inhuman", "outlier"];

/**
 * @typedef {import("../lib/types.js").AdminRun} AdminRun
 * @typedef {import("../lib/types.js").Query} Query
 * @typedef {{runs: AdminRun[], next: string | null}} Runs
 */

/**
 * A page of runs. A later page that decisions have emptied gives way to the first.
 * @param {string} route
 * @param {Query} query
 * @param {unknown} [stamp] a new one loads the page again
 * @returns {import("../lib/hooks.js").Loaded<Runs>}
 */
function useRuns(route, query, stamp) {
  const page = useLoad(() => admin(route), [route, stamp]);
  const emptied = Boolean(query.cursor) && page.value?.runs.length === 0;
  useLayoutEffect(() => {
    if (emptied) redirect(withQuery(location.pathname, { ...query, cursor: null, earlier: null }));
  }, [emptied]);
  return emptied ? { reload: page.reload } : page;
}

/**
 * The picked run, wherever it moves in the list. Once it has left, the next that was below it is
 * picked, or else the last.
 * @param {AdminRun[]} runs
 * @returns {[AdminRun, (run: AdminRun) => void]}
 */
function usePick(runs) {
  const [, setPicks] = useState(0);
  const wanted = useRef(runs.map(({ id }) => id));
  const ids = runs.map(({ id }) => id);
  const id = wanted.current.find((id) => ids.includes(id));
  const index = id ? ids.indexOf(id) : runs.length - 1;
  wanted.current = ids.slice(index);
  /** @param {AdminRun} run */
  function pick(run) {
    wanted.current = ids.slice(ids.indexOf(run.id));
    setPicks((count) => count + 1);
  }
  return [runs[index], pick];
}

/** @param {{runs: AdminRun[], reload: () => void}} props */
function Worklist({ runs, reload }) {
  const [run, pick] = usePick(runs);
  const index = runs.indexOf(run);
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const move = (/** @type {number} */ by) => () => pick(runs[index + by] ?? run);
  const open = () => navigate(path`/admin/runs/${run.id}`);
  useShortcuts({
    j: move(1),
    ArrowDown: move(1),
    k: move(-1),
    ArrowUp: move(-1),
    o: open,
    Enter: open,
  });
  useLayoutEffect(
    () => box.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" }),
    [index],
  );

  const chooser = {
    name: "Pick",
    class: "narrow",
    cell: (/** @type {AdminRun} */ row) =>
      html`<button
        class="pick"
        aria-pressed=${row === run}
        aria-label="Pick the run of ${row.player.name}"
        onClick=${() => pick(row)}
      />`,
  };
  return html`<div ref=${box} class="worklist">
      <${Table}
        name="Queue"
        stacks
        columns=${[chooser, ...RUN_COLUMNS]}
        rows=${runs}
        current=${(/** @type {AdminRun} */ row) => row === run}
      />
    </div>
    <div class="card verdict-bar">
      <div class="grow" role="status">
        <b><bdi>${run.player.name}</bdi></b>
        ${run.flags.map(({ code, detail }) => html`<p class="fine"><b>${code}:</b> <${Prose} text=${detail} /></p>`)}
        ${
          run.flags.length === 0 &&
          html`<p class="fine">No flags: it is here for its place on the board.</p>`
        }
      </div>
      <div class="row">
        <button onClick=${open}>Open<kbd class="wide-only" aria-hidden="true">o</kbd></button>
        <${Decisions} decisions=${runDecisions(run)} made=${reload} />
      </div>
    </div>`;
}

/** @param {{query: Query}} props */
export function QueuePage({ query }) {
  const { board, cursor } = query;
  const page = useRuns(withQuery("/queue", { board, cursor }), query);
  /** @param {Runs} value */
  const show = ({ runs, next }) =>
    html`${
        runs.length > 0
          ? html`<${Worklist} runs=${runs} reload=${page.reload} />`
          : html`<p class="card empty">Nothing waits for a decision.</p>`
      } <${Pager} query=${query} next=${next} />`;
  return html`<${Heading} title="Queue"
      ><${BoardFilter} query=${query} /><${CsvButton} list="queue" filters=${{ board }}
    /><//>
    <p class="muted">
      Held and flagged runs, worst first.
      <span class="wide-only"><kbd>j</kbd> and <kbd>k</kbd> move.</span>
    </p>
    <${Await} for=${page}>${show}<//>`;
}

/**
 * @param {{filters: Query, query: Query, stamp?: unknown}} props a new stamp loads the list again
 */
export function RunList({ filters, query, stamp }) {
  const route = withQuery("/runs", { ...filters, cursor: query.cursor });
  const page = useRuns(route, query, stamp);
  usePolling(page, Boolean(page.value?.runs.some(({ status }) => status === "pending")));
  return html`<${Await} for=${page}>
    ${(/** @type {Runs} */ { runs, next }) =>
      html`<${Table} name="Runs" stacks columns=${RUN_COLUMNS} rows=${runs} empty="No such runs." />
        <${Pager} query=${query} next=${next} />`}
  <//>`;
}

/** @param {{query: Query}} props */
export function RunsPage({ query }) {
  const [stamp, setStamp] = useState(0);
  const filters = {
    board: query.board,
    status: query.status,
    flag: query.flag,
    player: query.player,
  };
  return html`<${Heading} title="Runs">
      <${BoardFilter} query=${query} />
      <${Filter} name="status" all="Any status" values=${STATUSES} query=${query} />
      <${Filter} name="flag" all="Flagged or not" values=${FLAGS} query=${query} />
      <${CsvButton} list="runs" filters=${filters} />
    <//>
    <${RetryAll}
      key=${JSON.stringify(filters)}
      filters=${filters}
      changed=${() => setStamp((count) => count + 1)}
    />
    <${RunList} filters=${filters} query=${query} stamp=${stamp} />`;
}
