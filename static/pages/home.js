// The front page and a game's page: boards, each with its leaders.
import { canPlay } from "../engine/machine.js";
import {
  findGame,
  loadBest,
  loadBoardPage,
  loadBoardsNamed,
  loadEntries,
  loadGames,
} from "../lib/api.js";
import { GameLink } from "../lib/brand.js";
import { boardRules, counted, metricValue, words } from "../lib/format.js";
import { useChanges, useLoad, useTitle } from "../lib/hooks.js";
import { Icon } from "../lib/icons.js";
import { identity } from "../lib/identity.js";
import { Await, Facts, Heading, NotFound, Pager } from "../lib/parts.js";
import { path } from "../lib/router.js";
import { site } from "../lib/site.js";
import { html, useState } from "../lib/ui.js";
import { Picture } from "../viewer/picture.js";
import { usePlayback } from "../viewer/playback.js";
import { hasPicture } from "../viewer/screen.js";
import { Leaders } from "./leaders.js";
import { Places } from "./places.js";

const LEADERS = 5;
// Each card is a request, so a game with hundreds of boards shows them a batch at a time.
const CARDS = 12;
// Boards that are loaded at once: of the whole server, and of one game.
const ALL_BOARDS = 1000;
const GAME_BOARDS = 240;
// The front page opens the best run this far in, where there is something to see.
const SHOWCASE_FRAME = 900;

/**
 * @typedef {import("../lib/types.js").Game} Game
 * @typedef {import("../lib/types.js").Board} Board
 * @typedef {{games: Game[], boards: Board[]}} Catalogue
 */

/**
 * A board that has its game's id is that game's main one, and comes first. Then come the overall
 * boards, and last the archived ones.
 * @param {Board[]} boards
 */
function inOrder(boards) {
  const place = (/** @type {Board} */ { id, game, overall, archived }) =>
    archived ? 3 : id === game ? 0 : overall ? 1 : 2;
  return boards.toSorted((a, b) => place(a) - place(b));
}

/**
 * The games and their boards. Of very many boards it has each game's first, and those `wanted`.
 * @param {string[]} [wanted] ids; unless given, the one that the page's address names
 * @returns {Promise<Catalogue>}
 */
export async function loadCatalogue(wanted = new URLSearchParams(location.search).getAll("board")) {
  const [games, first] = await Promise.all([loadGames(), loadBoardPage({ limit: ALL_BOARDS })]);
  if (!first.next) return { games, boards: inOrder(first.boards) };
  const pages = await Promise.all(
    [...new Set(games.map(({ id }) => id))].map((game) =>
      loadBoardPage({ game, limit: GAME_BOARDS }),
    ),
  );
  const boards = pages.flatMap((page) => page.boards);
  const missing = [...new Set(wanted)].filter((id) => !boards.some((board) => board.id === id));
  return { games, boards: inOrder([...boards, ...(await loadBoardsNamed(missing))]) };
}

/** The same, without the sample games where the studio has its own. */
export async function loadListed() {
  const [{ games, boards }, { unlisted }] = await Promise.all([loadCatalogue(), site.load()]);
  return {
    games: games.filter(({ id }) => !unlisted.includes(id)),
    boards: boards.filter(({ game }) => !unlisted.includes(game)),
  };
}

/** @param {{board: Board, game?: Game}} props */
function BoardCard({ board, game }) {
  const page = useLoad(() => loadEntries(board.id, { limit: LEADERS }), [board.id]);
  return html`<article class="card board-card">
    <h3><a href=${path`/boards/${board.id}`}>${board.title}</a></h3>
    <p class="fine">${boardRules(board).join(" · ")}</p>
    <${Await} for=${page}>
      ${(/** @type {import("../lib/types.js").Entries} */ { entries, total }) =>
        html` <${Leaders}
            entries=${entries}
            format=${(/** @type {number} */ value) => metricValue(board, game?.fps, value)}
          />
          <div class="row">
            <span class="fine grow">${total ? counted(total, "player") : "No runs yet"}</span>
            ${
              canPlay(game) &&
              !board.closed &&
              html`<a
                class="button small"
                href=${path`/play?board=${board.id}`}
                aria-label="Play ${board.title}"
                >Play</a
              >`
            }
          </div>`}
    <//>
  </article>`;
}

/** @param {Catalogue} props */
function BoardCards({ games, boards }) {
  const [shown, setShown] = useState(CARDS);
  return html`<div class="cards">
      ${boards
        .slice(0, shown)
        .map(
          (board) =>
            html`<${BoardCard}
              key=${board.id}
              board=${board}
              game=${findGame(games, board.game, board.default_version)}
            />`,
        )}
    </div>
    ${
      boards.length > shown &&
      html`<p><button onClick=${() => setShown(shown + CARDS)}>More boards</button></p>`
    }`;
}

/** @param {{best: NonNullable<Awaited<ReturnType<typeof loadBest>>>}} props */
function Showcase({ best }) {
  const frame = Math.min(SHOWCASE_FRAME, best.entry.frames >> 1);
  const playback = usePlayback(best, { frame, play: true, loop: true }).value;
  useChanges(playback);
  if (!playback || !hasPicture(playback.track.machine)) return null;
  return html`<figure class="showcase">
    <${Picture} playback=${playback} />
    <figcaption class="row">
      <a class="grow clipped" href=${path`/runs/${best.entry.run}`}
        >The best run, by <bdi>${best.entry.player.name}</bdi></a
      >
      <button
        class="icon small"
        aria-label=${playback.playing ? "Pause" : "Play"}
        onClick=${() => playback.toggle()}
      >
        <${Icon} name=${playback.playing ? "pause" : "play"} />
      </button>
    </figcaption>
  </figure>`;
}

/** @param {{games: Game[]}} props */
function Headline({ games }) {
  const { title, own_games } = site.settings;
  if (!title && !own_games) return html`<h1>The leaderboard that <em>believes nobody.</em></h1>`;
  const oneGame = new Set(games.map(({ id }) => id)).size === 1;
  const name = title ?? (oneGame ? games.at(-1)?.title : null);
  return name
    ? html`<h1><bdi>${name}</bdi> <em>leaderboards</em></h1>`
    : html`<h1>Leaderboards</h1>`;
}

/** @param {Catalogue} props */
function Hero({ games, boards }) {
  const gameOf = (/** @type {Board} */ board) => findGame(games, board.game, board.default_version);
  const featured = boards.find((board) => gameOf(board)?.wasm) ?? boards[0];
  const best = useLoad(async () => (featured ? loadBest(featured.id) : null), [featured]).value;
  return html`<section class="hero">
    <div>
      <${Headline} games=${games} />
      <p class="lead">A score is listed only after the server has played the run itself.</p>
      <ol class="steps">
        <li><b>Play.</b> The game records your inputs, frame by frame.</li>
        <li><b>Prove.</b> The server plays them again and compares the score.</li>
        <li><b>Watch.</b> Every entry is a replay that you can scrub and share.</li>
      </ol>
      <div class="row">
        ${
          games.some(canPlay) &&
          html`<a class="button primary large" href="/play"><${Icon} name="play" />Play now</a>`
        }
        ${
          best &&
          html`<a class="button large" href=${path`/runs/${best.entry.run}`}>Watch the best run</a>`
        }
      </div>
    </div>
    ${(best?.game.wasm || best?.game.video) && html`<${Showcase} best=${best} />`}
  </section>`;
}

export function HomePage() {
  useTitle(undefined);
  return html`<${Await} for=${useLoad(loadListed, [])}>
    ${(/** @type {Catalogue} */ { games, boards }) =>
      html`<${Hero} games=${games} boards=${boards} /> ${
          boards.length === 0 &&
          html`<p class="card empty">
            No boards yet. Start the server with <code>--games DIR</code>.
          </p>`
        }
        ${[...new Set(boards.map((board) => board.game))].map(
          (id) =>
            html`<section key=${id}>
              <h2>
                <a href=${path`/games/${id}`}
                  >${games.findLast((game) => game.id === id)?.title ?? id}</a
                >
                <${GameLink} game=${id} />
              </h2>
              <${BoardCards}
                games=${games}
                boards=${boards.filter((board) => board.game === id && !board.archived)}
              />
            </section>`,
        )}`}
  <//>`;
}

/** @param {{game: Game}} props */
function Manifest({ game }) {
  const ranges = (/** @type {Game["axes"]} */ list) =>
    list.map(({ name, min, max }) => `${name} (${min} to ${max})`).join(", ") || null;
  return html`<h2>Version ${game.version}</h2>
    <div class="card prose-facts">
      <${Facts}
        items=${[
          ["Pace", game.fps ? `${game.fps} frames a second` : "turn-based"],
          ["Players", game.players > 1 ? `up to ${game.players}` : 1],
          ["Buttons", game.buttons.join(", ") || null],
          ["Axes", ranges(game.axes)],
          ["Start", ranges(game.start)],
          ["Stats", game.stats.map(words).join(", ") || null],
        ]}
      />
    </div>`;
}

/** @param {{id: string, query: import("../lib/types.js").Query}} props */
export function GamePage({ id, query }) {
  const { cursor } = query;
  const loaded = useLoad(
    () => Promise.all([loadGames(), loadBoardPage({ game: id, limit: GAME_BOARDS, cursor })]),
    [id, cursor],
  );
  /** @param {[Game[], Awaited<ReturnType<typeof loadBoardPage>>]} value */
  function show([games, { boards, next }]) {
    const versions = games.filter((game) => game.id === id).reverse();
    if (versions.length + boards.length === 0) return html`<${NotFound} />`;
    return html`<${Heading} title=${versions[0]?.title ?? id} trail=${[["/", "Boards"]]}
        ><${GameLink} game=${id}
      /><//>
      <h2 class="unseen">Boards</h2>
      <${BoardCards} key=${cursor} games=${versions} boards=${inOrder(boards)} />
      <${Pager} query=${query} next=${next} />
      ${identity.player && html`<${Places} title="Your places" player=${identity.player.id} game=${id} />`}
      ${versions.map((game) => html`<${Manifest} game=${game} />`)}`;
  }
  return html`<${Await} for=${loaded}>${show}<//>`;
}
