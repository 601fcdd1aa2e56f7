// A player's accepted runs; on their own page, their name too.
import { api, findGame } from "../lib/api.js";
import { Confirm } from "../lib/confirm.js";
import { clock, date, metricValue, number, periodName } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { Icon } from "../lib/icons.js";
import { identity } from "../lib/identity.js";
import { Await, Heading, Pager, Table, When } from "../lib/parts.js";
import { navigate, path, withQuery } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { loadCatalogue } from "./home.js";
import { Places } from "./places.js";

/**
 * @typedef {import("../lib/types.js").Run} Run
 * @typedef {import("../lib/types.js").Player} Player
 * @typedef {import("./home.js").Catalogue} Catalogue
 */

/**
 * @param {Catalogue} catalogue
 * @returns {import("../lib/parts.js").Column<Run>[]}
 */
function runColumns({ games, boards }) {
  const boardOf = (/** @type {Run} */ run) => boards.find((board) => board.id === run.board);
  const fps = (/** @type {Run} */ run) => findGame(games, run.game, run.version)?.fps;
  const value = (/** @type {Run} */ run, board = boardOf(run)) =>
    board ? metricValue(board, fps(run), run.value) : number(run.value);
  return [
    {
      name: "Board",
      class: "wraps",
      cell: (run) =>
        html`<a href=${placeOnBoard(run)}>${boardOf(run)?.title ?? run.board}</a>
          <div class="fine">${periodName(boardOf(run), run.period)}</div>`,
    },
    {
      name: "Rank",
      cell: (run) =>
        run.best && html`<span class="rank" data-rank=${run.rank}>${number(run.rank)}</span>`,
    },
    { name: "Result", class: "figure strong", cell: (run) => value(run) },
    { name: "Length", class: "figure wide-only", cell: (run) => clock(run.frames, fps(run), 0) },
    {
      name: "Set",
      class: "end wide-only muted",
      cell: (run) => html`<${When} time=${run.submitted_at} />`,
    },
    {
      name: "Replay",
      class: "narrow end",
      cell: (run) =>
        html`<a class="button small" href=${path`/runs/${run.id}`} aria-label="Watch">
          <${Icon} name="play" /><span class="wide-only">Watch</span>
        </a>`,
    },
  ];
}

/** The address of a run's board, around its player. @param {Run} run */
export function placeOnBoard({ board, period, player }) {
  return withQuery(path`/boards/${board}`, {
    period: period === "all" ? null : period,
    around: player.id,
  });
}

/** @param {{player: Player, changed: () => void}} props */
function Account({ player, changed }) {
  const [asking, ask] = useState("");
  const close = () => ask("");
  return html`<a class="button" href="/account">Devices and data</a>
    <button onClick=${() => ask("rename")}>Change name</button>
    <button onClick=${() => ask("erase")}>Delete me</button>
    ${
      asking === "rename" &&
      html`<${Confirm}
        title="Change your name"
        verb="Save"
        close=${close}
        act=${(/** @type {{name: string}} */ { name }) => identity.rename(name).then(changed)}
      >
        <label>Name <input name="name" defaultValue=${player.name} required /></label>
      <//>`
    }
    ${
      asking === "erase" &&
      html`<${Confirm}
        title="Delete your player"
        verb="Delete"
        close=${close}
        act=${() => identity.erase().then(() => navigate("/"))}
      >
        <p>Your name and all your runs leave this server. This cannot be undone.</p>
      <//>`
    }`;
}

/** @param {{id: string, query: import("../lib/types.js").Query}} props */
export function PlayerPage({ id, query }) {
  const loaded = useLoad(async () => {
    const options = { token: id === "me" ? identity.token : null };
    const runs = withQuery(path`/v1/players/${id}/runs`, {
      cursor: query.cursor,
      limit: query.limit,
    });
    const [player, page] = await Promise.all([
      api(path`/v1/players/${id}`, options),
      api(runs, options),
    ]);
    return [
      player,
      page,
      await loadCatalogue(page.runs.map((/** @type {Run} */ run) => run.board)),
    ];
  }, [id, query.cursor, query.limit]);
  /** @param {[Player, {runs: Run[], next: string | null}, Catalogue]} value */
  const show = ([player, { runs, next }, catalogue]) =>
    html`<${Heading} title=${player.name} trail=${[["/", "Boards"]]}>
        ${
          player.id === identity.player?.id &&
          html`<${Account} player=${player} changed=${loaded.reload} />`
        }
      <//>
      <p class="muted">
        ${player.guest ? "A guest: anyone can post under this name." : "A registered player."}
        ${player.created_at && ` Here since ${date(player.created_at)}.`}
      </p>
      <h2>Runs</h2>
      <${Table}
        name="Runs"
        columns=${runColumns(catalogue)}
        rows=${runs}
        empty="No accepted runs yet."
      />
      <${Pager} query=${query} next=${next} />
      <${Places} title="Places" player=${player.id} />`;
  return html`<${Await} for=${loaded}>${show}<//>`;
}
