// Play: choose a board, play, and see the run verified and ranked.
import { canPlay, playsAsCore } from "../engine/machine.js";
import { findGame, loadEntries } from "../lib/api.js";
import { BoardPicker } from "../lib/board-picker.js";
import { boardRules, metricValue } from "../lib/format.js";
import { useAction, useChanges, useLoad, useTitle } from "../lib/hooks.js";
import { identity } from "../lib/identity.js";
import { outbox } from "../lib/outbox.js";
import { Await, Check, Heading, Problem } from "../lib/parts.js";
import { navigate, path, useLeaveGuard, withQuery } from "../lib/router.js";
import { recall, remember, saveFile, storageLasts } from "../lib/storage.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { loadCatalogue, loadListed } from "../pages/home.js";
import { Leaders } from "../pages/leaders.js";
import { NameField, Verdict } from "../pages/upload.js";
import { Cabinet } from "./cabinet.js";
import { Help } from "./help.js";
import { Practice } from "./practice.js";
import { startRanked } from "./ranked.js";
import { useClosing } from "./session.js";
import { TitleScreen } from "./title.js";

const LEADERS = 8;
const LEAVING = "Your run is not finished. Leave, and lose it?";

/**
 * @typedef {import("../lib/types.js").Board} Board
 * @typedef {import("../lib/types.js").Game} Game
 * @typedef {Awaited<ReturnType<typeof startRanked>>} Ranked
 * @typedef {{boards: Board[], offers: (board: Board) => unknown}} Others
 * @typedef {{game: Game, board: Board, others?: Others, guest?: string}} Choice
 */

/** @param {Board} board */
function whatCounts({ outcomes }) {
  if (outcomes.includes("playing")) return "";
  return outcomes.includes("lost")
    ? "Only a finished game counts on this board."
    : "Only a win counts on this board.";
}

/**
 * Sends the run as soon as its menu shows.
 * @param {{ranked: Ranked, board: Board}} props
 */
function Result({ ranked, board }) {
  const { frame, outcome } = ranked.session.state;
  if (!ranked.session.loaded) return null;
  if (frame === 0) return html`<p class="note">Nothing was played, so nothing was sent.</p>`;
  if (!board.outcomes.includes(outcome) && whatCounts(board))
    return html`<p class="note">${whatCounts(board)}</p>`;
  return html`<${Verdict} parcel=${ranked.post()} />`;
}

/** @param {{ranked: Ranked}} props */
function SaveButton({ ranked: { session, replay } }) {
  const file = () => new Blob([JSON.stringify(replay())], { type: "application/json" });
  const save = () => saveFile(file(), `${session.game.id}.json`);
  return session.state.frame > 0 && html`<button onClick=${save}>Save replay</button>`;
}

/** @param {Choice} props */
function Standings({ game, board, others, guest }) {
  useChanges(outbox);
  const leaders = useLoad(() => loadEntries(board.id, { limit: LEADERS }), [board]);
  const answers = useRef(outbox.answers);
  useLayoutEffect(() => {
    if (answers.current !== outbox.answers) leaders.reload();
  }, [outbox.answers]);
  const [, redraw] = useState({});
  /** @param {string} id */
  function choose(id) {
    navigate(withQuery("/play", { board: id, guest }));
    // The player may have chosen to stay, and the list must say so.
    redraw({});
  }
  return html`<div class="card stack">
    ${
      others
        ? html`<${BoardPicker} ...${others} by="title" value=${board.id} choose=${choose} />`
        : html`<b><bdi>${board.title}</bdi></b>`
    }
    <p class="fine">${boardRules(board).join(" · ")}</p>
    <${Leaders}
      entries=${leaders.value?.entries ?? []}
      format=${(/** @type {number} */ value) => metricValue(board, game.fps, value)}
    />
    <a href=${path`/boards/${board.id}`}>The whole board</a>
  </div>`;
}

/** Its own component, so that only it is drawn again on every frame. @param {{ranked: Ranked}} props */
function LeaveGuard({ ranked: { session } }) {
  useChanges(session);
  useLeaveGuard(session.phase !== "over" && session.state.frame > 0 ? LEAVING : null);
  return null;
}

/** @param {Choice & {practise: () => void}} props */
function Arcade({ practise, ...choice }) {
  const { game, board, guest } = choice;
  const [ranked, setRanked] = useState(/** @type {Ranked | null} */ (null));
  const [race, setRace] = useState(recall("ghost") === true);
  const starting = useAction();
  useClosing(ranked);

  const hasGhost = playsAsCore(game);
  // Where nothing is kept, a registered name would be lost to its player with the page.
  const asGuest = Boolean(guest) || (!storageLasts() && board.guests);
  const lastName = useRef("");
  const start = (name = guest ?? identity.player?.name ?? lastName.current) =>
    starting.run(async () => {
      lastName.current = name;
      setRanked(await startRanked(game, board, { name, guest: asGuest }, race && hasGhost));
    });
  useLayoutEffect(() => void (guest && start()), []);
  const toggleRace = () => {
    remember("ghost", !race);
    setRace(!race);
  };
  const choices = html`${
      hasGhost &&
      html`<${Check} label="Race the best run as a ghost" checked=${race} toggle=${toggleRace} />`
    } <${Problem} error=${starting.error} />`;
  const verb = (/** @type {string} */ idle) => (starting.busy ? "Starting…" : idle);

  /** @param {Ranked} ranked */
  function cabinet(ranked) {
    const over = html`<${Result} ranked=${ranked} board=${board} />
      <div class="row">
        <button class="primary" aria-disabled=${starting.busy} onClick=${() => start()}>
          ${verb("Play again")}
        </button>
        <${SaveButton} ranked=${ranked} />
      </div>
      ${choices}`;
    return html`<${Cabinet}
        session=${ranked.session}
        ghost=${ranked.ghost}
        timed=${board.metric === "frames"}
        again=${start}
        paused=${html`<button onClick=${() => ranked.session.end()}>End the run</button>`}
        over=${over}
      /><${LeaveGuard} key=${ranked} ranked=${ranked} />`;
  }

  function title() {
    if (guest && !starting.error) return html`<p class="loading" role="status">Starting…</p>`;
    return html`<${TitleScreen} game=${game} board=${board} start=${start}>
      ${!guest && html`<${NameField} />`} ${whatCounts(board) && html`<p>${whatCounts(board)}</p>`}
      <div class="row">
        <button class="primary large" aria-disabled=${starting.busy}>${verb("Start")}</button>
        <button class="large" type="button" onClick=${practise}>Practise</button>
      </div>
      ${choices}
    <//>`;
  }

  return html`<div class="arcade">
    ${ranked ? cabinet(ranked) : title()}
    <div class="stack">
      ${
        ranked?.ghostMissing &&
        html`<p class="note warn" role="status">
          There is no ghost this time: the board has no best run to show, or it did not load.
        </p>`
      }
      <${Standings} ...${choice} />
      <${Help} game=${game} players=${board.players} />
    </div>
  </div>`;
}

/** @param {Choice} choice */
export function Chosen(choice) {
  const { game, board } = choice;
  const [seed, setSeed] = useState(/** @type {number | null} */ (null));
  const practise = () =>
    setSeed(typeof board.seed === "number" ? board.seed : Math.floor(Math.random() * 2 ** 31));
  if (seed === null) return html`<${Arcade} ...${choice} practise=${practise} />`;
  const setup = { seed, players: board.players, start: board.start };
  return html`<${Practice} game=${game} setup=${setup}>
    <button onClick=${() => setSeed(null)}>Back to the ranked game</button>
  <//>`;
}

/** @param {{query: import("../lib/types.js").Query}} props */
export function PlayPage({ query }) {
  useTitle("Play");
  // A sample game that the home page leaves out can still be asked for.
  const listed = !query.board;
  /** @param {import("../pages/home.js").Catalogue} catalogue */
  function show({ games, boards: all }) {
    const gameOf = (/** @type {Board} */ board) =>
      findGame(games, board.game, board.default_version);
    const offers = (/** @type {Board} */ board) => !board.closed && canPlay(gameOf(board));
    const boards = all.filter(offers);
    const board = query.board ? boards.find(({ id }) => id === query.board) : boards[0];
    if (board)
      return html`<h1 class="unseen">Play ${board.title}</h1>
        <${Chosen}
          key=${board.id}
          game=${gameOf(board)}
          board=${board}
          others=${{ boards, offers }}
          guest=${query.guest || undefined}
        />`;
    return html`<${Heading} title="Play" />
      <p class="card empty">
        ${
          boards.length > 0
            ? html`That board cannot be played here. <a href="/play">Choose another.</a>`
            : "There is nothing to play here: no open board has a game that runs in a browser."
        }
      </p>`;
  }
  const loaded = useLoad(listed ? loadListed : loadCatalogue, [query.board]);
  return html`<${Await} for=${loaded}>${show}<//>`;
}
