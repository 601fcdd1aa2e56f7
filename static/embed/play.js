// One board's game.
import { canPlay } from "../engine/machine.js";
import { api, findGame, loadGames } from "../lib/api.js";
import { useLoad, useTitle } from "../lib/hooks.js";
import { Await } from "../lib/parts.js";
import { path } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { DelayedRuns } from "../pages/upload.js";
import { Chosen } from "../play/page.js";

/** @param {{id: string, query: import("../lib/types.js").Query}} props */
export function View({ id, query }) {
  useTitle("Play");
  const loaded = useLoad(() => Promise.all([api(path`/v1/boards/${id}`), loadGames()]), [id]);
  /** @param {[import("../lib/types.js").Board, import("../lib/types.js").Game[]]} value */
  function show([board, games]) {
    const game = findGame(games, board.game, board.default_version);
    if (board.closed || !canPlay(game))
      return html`<p class="card empty">
        ${board.closed ? "This board is closed." : "This game does not run in a browser."}
      </p>`;
    return html`<h1 class="unseen">Play ${board.title}</h1>
      <${Chosen} game=${game} board=${board} guest=${query.guest || undefined} />`;
  }
  return html`<${DelayedRuns} /><${Await} for=${loaded}>${show}<//>`;
}
