// The list of boards.
import { api, loadBoardPage, loadGames, orNothing } from "../lib/api.js";
import { boardRules, counted } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { Await, Heading, Pager, Problem, submitted, Table } from "../lib/parts.js";
import { navigate, path } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { Filter } from "./parts.js";
import { BoardsBehind } from "./release.js";
import { admin } from "./session.js";

const ROWS = 100;

/**
 * @typedef {import("../lib/types.js").Board} Board
 * @typedef {{board: string, game: string, version: string, detail: string}} Finding
 * @typedef {{games: unknown[], boards_behind: Finding[], changed: Finding[]}} Reloaded
 */

/** @type {import("../lib/parts.js").Column<Board>[]} */
const COLUMNS = [
  { name: "Board", cell: ({ id }) => html`<a href=${path`/admin/boards/${id}`}>${id}</a>` },
  { name: "Title", class: "wide-only", cell: ({ title }) => title },
  { name: "Game", cell: ({ game, versions }) => `${game} ${versions.join(", ")}` },
  { name: "Rules", class: "text muted", cell: (board) => boardRules(board).join(" · ") },
];

/** @param {Reloaded} props */
function ReloadReport({ games, boards_behind: behind, changed }) {
  return html`<p class="note good" role="status">
      ${counted(games.length, "game version")} loaded.
    </p>
    <${BoardsBehind} boards=${behind} />
    ${changed.map(
      ({ game, version, detail }) => html`<p class="note bad">${game} ${version}: ${detail}</p>`,
    )}`;
}

/** @param {string} id */
async function beginBoard(id) {
  if (await api(path`/v1/boards/${id}`).catch(orNothing))
    throw new Error(`There is a board "${id}" already. Choose another id.`);
  navigate(path`/admin/boards/${id}`);
}

/** @param {{query: import("../lib/types.js").Query}} props */
export function BoardsPage({ query }) {
  const { game, cursor } = query;
  const page = useLoad(() => loadBoardPage({ game, cursor, limit: ROWS }), [game, cursor]);
  const games = useLoad(loadGames, []).value ?? [];
  const action = useAction();
  const [report, setReport] = useState(/** @type {Reloaded | null} */ (null));
  const reload = () =>
    action.run(() => admin("/games/reload", "POST", {}).then(setReport).then(page.reload));
  return html`<${Heading} title="Boards">
      <${Filter}
        name="game"
        all="All games"
        values=${[...new Set(games.map(({ id }) => id))]}
        query=${query}
      />
      <form
        class="row search"
        onSubmit=${submitted(({ id }) => action.run(() => beginBoard(id.trim())))}
      >
        <input name="id" required aria-label="Id of a new board" placeholder="new-board-id" />
        <button>New board</button>
      </form>
      <button onClick=${reload} aria-disabled=${action.busy}>Reload games</button>
    <//>
    <${Problem} error=${action.error} />
    ${report && html`<${ReloadReport} ...${report} />`}
    <${Await} for=${page}>
      ${(/** @type {{boards: Board[], next: string | null}} */ { boards, next }) =>
        html`<${Table}
            name="Boards"
            stacks
            columns=${COLUMNS}
            rows=${boards}
            empty="No boards yet."
          />
          <${Pager} query=${query} next=${next} />`}
    <//>`;
}
