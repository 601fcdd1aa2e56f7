// What a dropped file is. It may leave its version, players, seed or start to the board that it is
// sent to, so it has a reading for each board that would take it.
import { readInputs } from "../engine/inputs.js";
import { openToPlay, playsAsCore } from "../engine/machine.js";
import { api, ApiError, findGame, loadBoardsNamed, watchable } from "../lib/api.js";
import { withQuery } from "../lib/router.js";
import { gamesOfFile, readOwnFile } from "./own-file.js";

// How many frames are played in all to learn how a file's readings end: about five hours' worth.
const TRIAL_FRAMES = 1_000_000;
const TRIALS = 100;
// Boards that would take the file, and are loaded although the catalogue lacks them.
const EXTRA_BOARDS = 12;

/**
 * @typedef {import("../lib/types.js").Watchable} Watchable
 * @typedef {import("../lib/types.js").Board} Board
 * @typedef {import("./home.js").Catalogue} Catalogue
 * @typedef {import("../engine/machine.js").State} State
 * @typedef {Pick<Watchable["replay"], "game" | "version" | "seed" | "players" | "start">} Setup
 *
 * @typedef {object} Reading
 * @property {Watchable} source shared by the boards that read the file alike
 * @property {Board} [board] none if no board would take the file
 * @property {string} [ticket] the file's own, where the board requires it
 * @property {State} [ending] known only where the game has a core
 *
 * @typedef {{board: Board, ticket?: string, setup: Setup}} Fit
 * @typedef {{readings: Reading[], unread: Set<string>}} Readings `unread`: more boards that it fits
 */

/**
 * @template T
 * @param {Map<unknown, T>} made
 * @param {unknown} key
 * @param {() => T} make
 */
function once(made, key, make) {
  if (!made.has(key)) made.set(key, make());
  return /** @type {T} */ (made.get(key));
}

/**
 * The boards that would take a body, in the catalogue's order. Of very many, some are only named.
 * @param {Blob | object} body
 * @param {string} game for a body that names none
 * @param {Board[]} boards
 * @returns {Promise<{fits: Fit[], unread: Set<string>}>}
 */
async function findBoards(body, game, boards) {
  /** @type {{boards: (Setup & {id: string, ticket?: string})[]}} */
  const found = await api(withQuery("/v1/replays/boards", { game }), { method: "POST", body });
  const byId = new Map(found.boards.map(({ id, ...fit }) => [id, fit]));
  const unread = new Set(byId.keys());
  for (const { id } of boards) unread.delete(id);
  const extra = await loadBoardsNamed([...unread].slice(0, EXTRA_BOARDS));
  for (const { id } of extra) unread.delete(id);
  const fits = [...boards, ...extra].flatMap((board) => {
    const fit = byId.get(board.id);
    if (!fit) return [];
    const { ticket, ...setup } = fit;
    return [{ board, ticket, setup }];
  });
  return { fits, unread };
}

/** @type {(file: File, game: string, catalogue: Catalogue) => Promise<Readings>} */
async function readReplay(file, game, { games, boards }) {
  /** @param {Record<string, string>} query */
  const convert = (query) =>
    api(withQuery("/v1/replays", { encoding: "rle", ...query }), { method: "POST", body: file });
  /** Inputs that are written for two players cannot be read for one. @param {unknown} error */
  function unreadable(error) {
    if (error instanceof ApiError && !error.passing) return null;
    throw error;
  }
  const [replays, sources] = [new Map(), new Map()];
  /** @type {Reading[]} */
  const readings = [];
  const { fits, unread } = await findBoards(file, game, boards);
  for (const { board, ticket, setup } of fits) {
    const replay = await once(replays, `${setup.version} ${setup.players}`, () =>
      convert({ board: board.id }).catch(unreadable),
    );
    const version = findGame(games, setup.game, setup.version);
    if (!replay || !version) continue;
    const make = () => ({ game: version, replay: { ...replay, ...setup } });
    readings.push({ board, ticket, source: once(sources, JSON.stringify(setup), make) });
  }
  if (readings.length === 0) readings.push({ source: await watchable(convert({ game })) });
  return { readings, unread };
}

/** How a replay ends, or nothing if its core breaks. @param {Watchable} source */
async function playThrough({ game, replay }) {
  const inputs = readInputs(game, replay);
  try {
    const machine = await openToPlay(game, { ...replay, inputs }, { moved() {}, failed() {} });
    await machine.seek(inputs.frames).finally(() => machine.close());
    return machine.state;
  } catch {
    return undefined; // The viewer tells why.
  }
}

/** @param {Reading[]} readings each is given its `ending` */
async function learnEndings(readings) {
  const endings = new Map();
  let framesLeft = TRIAL_FRAMES;
  for (const reading of readings) {
    const { source } = reading;
    if (!playsAsCore(source.game)) continue;
    reading.ending = await once(endings, source, () => {
      if (framesLeft <= 0 || endings.size >= TRIALS) return undefined;
      framesLeft -= source.replay.frames ?? 0;
      return playThrough(source);
    });
  }
}

/** Why a reading cannot be sent, or "" if it can. @param {Reading} reading */
export function obstacle({ board, ending, source: { replay } }) {
  if (!board)
    return "No open board takes runs that start as this one does. To get on a board, play from its page.";
  if (replay.score === undefined && !replay.file)
    return "This file claims no score, so it cannot be sent to a board.";
  if (ending?.outcome === "illegal")
    return "No board takes a run with a move that the game does not allow.";
  if (ending && !board.outcomes.includes(ending.outcome))
    return `${board.title} does not count a run that ends as this one does.`;
  return "";
}

/**
 * At least one reading. Where some reach the score that the file claims, those that miss it are
 * left out.
 * @param {File} file
 * @param {string} game for a file that names none
 * @param {Catalogue} catalogue its boards in order of preference
 * @returns {Promise<Readings>}
 */
export async function readFile(file, game, catalogue) {
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new Error("This cannot be opened. Choose a replay file, not a folder.");
    });
  if (file.size === 0) throw new Error("This file is empty. Choose one that the game saved.");
  const owner = gamesOfFile(file, catalogue.games).find(({ id }) => id === game);
  if (owner) {
    const source = await readOwnFile(file, owner);
    const { fits, unread } = await findBoards({}, owner.id, catalogue.boards);
    const readings = fits.length > 0 ? fits.map(({ board }) => ({ board, source })) : [{ source }];
    return { readings, unread };
  }
  const { readings, unread } = await readReplay(file, game, catalogue).catch((error) => {
    // The file is the whole request, so what cannot be read is the file.
    throw error.code === "invalid_request"
      ? new ApiError({ status: error.status, code: "invalid_replay", detail: error.detail })
      : error;
  });
  if (readings[0].board) await learnEndings(readings);
  /** @param {Reading} reading */
  const holds = ({ ending, source }) => ending && ending.score === source.replay.score;
  if (!readings.some(holds)) return { readings, unread };
  const untried = readings.filter(({ ending }) => !ending);
  return { readings: [...readings.filter(holds), ...untried], unread };
}
