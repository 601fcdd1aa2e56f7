// Play: choose a board, play, and see the run verified and ranked.
import { compileCore, Core } from "../engine/core.js";
import { pace } from "../engine/pacer.js";
import { findGame, loadEntries } from "../lib/api.js";
import { boardRules, metricValue } from "../lib/format.js";
import { useAction, useListener, useLoad, useTitle } from "../lib/hooks.js";
import { client, identity } from "../lib/identity.js";
import { Await, Check, Heading, Problem, Select, submitted } from "../lib/parts.js";
import { navigate, path } from "../lib/router.js";
import { recall, remember } from "../lib/storage.js";
import { html, useEffect, useRef, useState } from "../lib/ui.js";
import { loadCatalogue } from "../pages/home.js";
import { Leaders } from "../pages/leaders.js";
import { saveReplay } from "../pages/run.js";
import { NameField, Verdict } from "../pages/upload.js";
import { Screen } from "../viewer/screen.js";
import { Cabinet } from "./cabinet.js";
import { canPlay, watchStart } from "./controls.js";
import { Help } from "./help.js";
import { startRanked } from "./ranked.js";

const LEADERS = 8;

/**
 * @typedef {import("../lib/types.js").Board} Board
 * @typedef {import("../lib/types.js").Game} Game
 * @typedef {Awaited<ReturnType<typeof startRanked>>} Ranked
 */

/** @param {{game: Game, board: Board, start: (name: string) => void, children: unknown}} props */
function TitleScreen({ game, board, start, children }) {
  const backdrop = useLoad(async () => {
    const core = await Core.create(await compileCore(String(game.wasm)));
    core.begin(game, { ...board, seed: 1 });
    return core;
  }, [game, board]);
  const form = useRef(/** @type {HTMLFormElement | null} */ (null));
  useEffect(() => {
    const startPressed = watchStart();
    return pace(
      () => 0,
      () => startPressed() && form.current?.requestSubmit(),
    );
  }, []);
  useListener(window, "keydown", (event) => {
    if (event.key === "Enter" && !event.target.closest("a, button, input, select"))
      form.current?.requestSubmit();
  });
  return html`<${Await} for=${backdrop}>
    ${(/** @type {Core} */ core) =>
      html`<div class="cabinet">
        <${Screen} core=${core}>
          <form class="menu title" ref=${form} onSubmit=${submitted(({ name }) => start(name))}>
            <h2>${game.title}</h2>
            <${NameField} />
            <button class="primary large">Start</button>
            ${children}
          </form>
        <//>
      </div>`}
  <//>`;
}

/**
 * Sends the run once, as soon as its menu shows.
 * @param {{ranked: Ranked, sent: () => void}} props
 */
function Result({ ranked, sent }) {
  const reply = useLoad(() => ranked.submit().finally(sent), [ranked]);
  return reply.error
    ? html`<${Problem} error=${reply.error} />`
    : html`<${Verdict} reply=${reply.value} />`;
}

/** @param {{game: Game, board: Board, boards: Board[]}} props */
function Arcade({ game, board, boards }) {
  const [ranked, setRanked] = useState(/** @type {Ranked | null} */ (null));
  const [race, setRace] = useState(recall("ghost") === true);
  const starting = useAction();
  const leaders = useLoad(() => loadEntries(board.id, { limit: LEADERS }), [board]);
  useEffect(() => {
    if (identity.player) client.flush().then((sent) => sent.length && leaders.reload());
  }, []);

  const start = (name = identity.player?.name ?? "") =>
    starting.run(async () => {
      await identity.establish(name);
      setRanked(await startRanked(game, board, race));
    });
  const toggleRace = () => {
    remember("ghost", !race);
    setRace(!race);
  };
  const choices = html`<${Check}
      label="Race the best run as a ghost"
      checked=${race}
      toggle=${toggleRace}
    />
    <${Problem} error=${starting.error} />`;
  const over =
    ranked &&
    html`<${Result} ranked=${ranked} sent=${leaders.reload} />
      <div class="row">
        <button class="primary" onClick=${() => start()}>Play again</button>
        <button onClick=${() => saveReplay(ranked.replay(), game.id)}>Save replay</button>
      </div>
      ${choices}`;
  const paused = html`<button onClick=${() => ranked?.session.enter("over")}>End the run</button>`;

  return html`<div class="arcade">
    ${
      ranked
        ? html`<${Cabinet}
            key=${ranked}
            session=${ranked.session}
            ghost=${ranked.ghost}
            again=${start}
            paused=${paused}
            over=${over}
          />`
        : html`<${TitleScreen} game=${game} board=${board} start=${start}>${choices}<//>`
    }
    <div class="stack">
      <div class="card stack">
        <${Select}
          name="Board"
          value=${board.id}
          options=${boards.map(({ id, title }) => [id, title])}
          choose=${(/** @type {string} */ id) => navigate(path`/play?board=${id}`)}
        />
        <p class="fine">${boardRules(board).join(" · ")}</p>
        <${Leaders}
          entries=${leaders.value?.entries ?? []}
          format=${(/** @type {number} */ value) => metricValue(board, game.fps, value)}
        />
        <a href=${path`/boards/${board.id}`}>The whole board</a>
      </div>
      <${Help} players=${board.players} />
    </div>
  </div>`;
}

/** @param {{query: import("../lib/types.js").Query}} props */
export function PlayPage({ query }) {
  useTitle("Play");
  /** @param {import("../pages/home.js").Catalogue} catalogue */
  function show({ games, boards: all }) {
    const gameOf = (/** @type {Board} */ board) =>
      findGame(games, board.game, board.default_version);
    const boards = all.filter((board) => !board.closed && canPlay(gameOf(board)));
    const board = query.board ? boards.find(({ id }) => id === query.board) : boards[0];
    if (board)
      return html`<h1 class="unseen">Play ${board.title}</h1>
        <${Arcade} key=${board.id} game=${gameOf(board)} board=${board} boards=${boards} />`;
    return html`<${Heading} title="Play" />
      <p class="card empty">
        ${
          boards.length > 0
            ? html`That board cannot be played here. <a href="/play">Choose another.</a>`
            : html`There is nothing to play: this needs an open board of the built-in game, and its
                WebAssembly core, which <code>make run</code> builds.`
        }
      </p>`;
  }
  return html`<${Await} for=${useLoad(loadCatalogue, [])}>${show}<//>`;
}
