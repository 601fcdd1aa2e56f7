// A board: one page of one period's entries.
import { canPlay } from "../engine/machine.js";
import { api, findGame, loadEntries, loadGames, orNothing } from "../lib/api.js";
import { GameLink } from "../lib/brand.js";
import {
  boardRules,
  clock,
  counted,
  metricName,
  metricValue,
  number,
  periodName,
  relative,
} from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { Icon } from "../lib/icons.js";
import { identity } from "../lib/identity.js";
import { useLiveLoad } from "../lib/live.js";
import { Await, Heading, Pager, PlayerLink, Select, Table, When } from "../lib/parts.js";
import { navigate, path, withQuery } from "../lib/router.js";
import { html, useLayoutEffect } from "../lib/ui.js";
import { EmbedButton } from "./embed-code.js";

const PERIODS = 100;

/**
 * @typedef {import("../lib/types.js").Board} Board
 * @typedef {import("../lib/types.js").Game} Game
 * @typedef {import("../lib/types.js").Entry} Entry
 * @typedef {import("../lib/types.js").Query} Query
 */

/** @param {{board: Board, period?: string}} props */
function Periods({ board, period = board.current.period }) {
  /** @type {{id: string}[]} */
  const periods =
    useLoad(() => api(path`/v1/boards/${board.id}/periods?limit=${PERIODS}`), [board]).value
      ?.periods ?? [];
  const options = new Map(periods.map(({ id }) => [id, periodName(board, id)]));
  options.set(board.current.period, "This period");
  if (!options.has(period)) options.set(period, periodName(board, period) || period);
  const choose = (/** @type {string} */ id) =>
    navigate(withQuery(location.pathname, { period: id }));
  return html`<${Select} name="Period" value=${period} options=${[...options]} choose=${choose} />`;
}

/**
 * @param {Board} board
 * @param {Game | undefined} game
 * @returns {import("../lib/parts.js").Column<Entry>[]}
 */
export function entryColumns(board, game) {
  const byScore = board.metric === "score";
  /** @type {import("../lib/parts.js").Column<Entry>[]} */
  const standing = [
    {
      name: "Rank",
      class: "narrow",
      cell: ({ rank }) => html`<span class="rank" data-rank=${rank}>${number(rank)}</span>`,
    },
    { name: "Player", cell: ({ player }) => html`<${PlayerLink} player=${player} />` },
    {
      name: metricName(board),
      class: "figure strong",
      cell: ({ value }) => metricValue(board, game?.fps, value),
    },
  ];
  if (board.overall)
    return [
      ...standing,
      { name: "Levels", class: "figure", cell: ({ stats }) => number(stats.levels) },
    ];
  return [
    ...standing,
    {
      name: byScore ? "Length" : "Score",
      class: "figure wide-only",
      cell: (entry) => (byScore ? clock(entry.frames, game?.fps, 0) : number(entry.score)),
    },
    {
      name: "Set",
      class: "end wide-only muted",
      cell: (entry) => html`<${When} time=${entry.submitted_at} />`,
    },
    {
      name: "Replay",
      class: "narrow end",
      cell: ({ run, player }) =>
        html`<a class="button small" href=${path`/runs/${run}`} aria-label="Watch ${player.name}">
            <${Icon} name="play" /><span class="wide-only">Watch</span>
          </a>
          ${
            board.replays === "public" &&
            html` <a
              class="button small icon"
              href=${path`/v1/runs/${run}/${game?.replay_file ? "file" : "replay"}`}
              download="${run}.${game?.replay_file?.extension ?? "json"}"
              aria-label="Download the replay of ${player.name}"
              title="Download"
              ><${Icon} name="download"
            /></a>`
          }`,
    },
  ];
}

/** @param {Board} board @param {Query} query */
const isPast = (board, { period }) => Boolean(period) && period !== board.current.period;

function showCurrentRow() {
  const row = document.querySelector("tr[aria-current]");
  row?.scrollIntoView({ block: "center" });
  row?.querySelector("a")?.focus({ preventScroll: true });
}

/** Shown for as long as a release is scoring the board's runs anew. @param {{id: string}} props */
function Rescoring({ id }) {
  const now = useLiveLoad(() => api(path`/v1/boards/${id}`), [id]).value;
  return (
    (now ? now.current.rescoring : true) &&
    html`<p class="note warn" role="status">
      The runs are being scored under a new version. These are the standings from before, and new
      runs will be listed when that is done.
    </p>`
  );
}

/** @param {{board: Board, game?: Game, query: Query}} props */
function Standings({ board, game, query }) {
  const { period, cursor, around, limit } = query;
  const page = useLiveLoad(async () => {
    if (!around) return loadEntries(board.id, { period, cursor, limit });
    const near = await loadEntries(board.id, { period, cursor, around, limit }).catch(orNothing);
    return near?.entries.length ? near : loadEntries(board.id, { period, limit });
  }, [board, period, cursor, around, limit]);
  useLayoutEffect(() => void (around && showCurrentRow()), [query, !page.value]);
  const over = (board.overall ? board.archived : board.closed) || isPast(board, query);
  const focus = around ?? identity.player?.id;
  const isFocus = (/** @type {Entry} */ entry) => entry.player.id === focus;
  return html`<${Await} for=${page}>
    ${(/** @type {import("../lib/types.js").Entries} */ { entries, total, next, prev }) =>
      html` ${
          around &&
          !entries.some(isFocus) &&
          html`<p class="note">
            ${around === identity.player?.id ? "You have" : "That player has"} no entry
            here${over ? "" : " yet"}.
          </p>`
        }
        <${Table}
          name="Entries"
          columns=${entryColumns(board, game)}
          rows=${entries}
          current=${isFocus}
          empty=${over ? "Nobody set a run here." : "No runs yet. The first one takes first place."}
        />
        <div class="row">
          <span class="fine grow">${total > 0 && counted(total, "player")}</span>
          <${Pager} query=${query} next=${next} prev=${prev} />
        </div>`}
  <//>`;
}

/** @param {{id: string, query: Query}} props */
export function BoardPage({ id, query }) {
  const loaded = useLoad(() => Promise.all([api(path`/v1/boards/${id}`), loadGames()]), [id]);
  /** @param {[Board, Game[]]} value */
  function show([board, games]) {
    const game = findGame(games, board.game, board.default_version);
    const me = identity.player;
    const { ends_at } = board.current;
    const ends = ends_at && (isPast(board, query) ? "has ended" : `ends ${relative(ends_at)}`);
    return html`<${Heading}
        title=${board.title}
        trail=${[
          ["/", "Boards"],
          [path`/games/${board.game}`, game?.title ?? board.game],
        ]}
      >
        <${GameLink} game=${board.game} />
        <${EmbedButton} board=${board} playable=${canPlay(game) && !board.closed} />
        ${board.reset !== "never" && html`<${Periods} board=${board} period=${query.period} />`}
        ${
          me &&
          html`<a
            class="button"
            href=${withQuery(location.pathname, { period: query.period, around: me.id })}
            >Around me</a
          >`
        }
        ${game?.replay_file && !board.closed && html`<a class="button primary" href=${path`/viewer?board=${id}`}>Upload</a>`}
        ${
          canPlay(game) &&
          !board.closed &&
          html`<a class="button primary" href=${path`/play?board=${id}`}
            ><${Icon} name="play" />Play</a
          >`
        }
      <//>
      <p class="row">
        ${boardRules(board).map((rule) => html`<span class="tag">${rule}</span>`)}
        ${ends && html`<span class="tag" data-tone="warn">this period ${ends}</span>`}
      </p>
      ${
        board.archived &&
        html`<p class="note">
          These runs were set on an earlier version.${" "}
          <a href=${path`/games/${board.game}`}>See the present boards.</a>
        </p>`
      }
      ${board.current.rescoring && html`<${Rescoring} id=${id} />`}
      <${Standings} board=${board} game=${game} query=${query} />`;
  }
  return html`<${Await} for=${loaded}>${show}<//>`;
}
