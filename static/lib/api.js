// Reading the server. Writes as a player go through the SDK: see identity.js.
import { explainToAdmin } from "./admin-messages.js";
import { explain, forAdmin, technical } from "./messages.js";
import { path, withQuery } from "./router.js";

/** @typedef {import("./types.js").Game} Game */

export class ApiError extends Error {
  /** @param {{status: number, code?: string, detail?: string, runs?: number}} problem */
  constructor({ status, code, detail, runs }) {
    const refusal = { status, code, detail };
    super(forAdmin() ? explainToAdmin(refusal) : explain(refusal).join(" "));
    this.technical = forAdmin() ? undefined : technical(refusal);
    this.status = status;
    this.code = code;
    /** How many the refused change would delete. */
    this.runs = runs;
    this.detail = detail;
    /** The trouble is the network's or the server's, and no refusal. */
    this.passing = status === 0 || status === 408 || status === 429 || status >= 500;
  }
}

/** For `catch`, where only the connection can have failed. @returns {never} */
export function noAnswer() {
  throw new ApiError({ status: 0, code: "offline" });
}

/**
 * @typedef {object} Options a Blob is sent as it is
 * @property {string} [method]
 * @property {unknown} [body]
 * @property {string | null} [token]
 * @property {Record<string, string>} [headers]
 */

/**
 * @param {string} url
 * @param {Options} [options]
 */
export async function send(url, { method, body, token, headers } = {}) {
  const response = await fetch(url, {
    method,
    headers: { ...headers, ...(token ? { Authorization: `Bearer ${token}` } : {}) },
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(noAnswer);
  if (response.ok) return response;
  throw new ApiError({ ...(await response.json().catch(() => ({}))), status: response.status });
}

/**
 * @param {string} url
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export async function api(url, options) {
  return readJson(await send(url, options));
}

/**
 * @param {Response} response
 * @returns {Promise<any>}
 */
export async function readJson(response) {
  if (response.status === 204) return null;
  const text = await response.text().catch(noAnswer);
  try {
    return JSON.parse(text, keepDigits);
  } catch {
    throw new ApiError({ status: 502, code: "bad_reply" });
  }
}

/**
 * @param {string} url
 * @param {Options} [options]
 */
export async function download(url, options) {
  return (await send(url, options)).blob().catch(noAnswer);
}

/**
 * A run's `meta` may hold a whole number with more digits than JavaScript's have, such as a Steam
 * id. It is kept as it was written, where the browser can.
 * @type {(key: string, value: unknown, context?: {source: string}) => unknown}
 */
function keepDigits(_, value, context) {
  const long = context && Number.isInteger(value) && !Number.isSafeInteger(value);
  return long ? /** @type {any} */ (JSON).rawJSON(context.source) : value;
}

/**
 * For `catch`, where a missing thing is no error.
 * @param {unknown} error
 */
export function orNothing(error) {
  if (error instanceof ApiError && error.status === 404) return null;
  throw error;
}

/** @returns {Promise<Game[]>} one for each version */
export async function loadGames() {
  const { games } = await api("/v1/games");
  return games.map((/** @type {Game} */ game) => ({
    ...game,
    title: game.title || game.id,
    play: game.play ?? {},
  }));
}

/**
 * Where one of a game's own pages is.
 * @param {Game} game
 * @param {string} page its name in the game's folder
 */
export function pageAddress(game, page) {
  return game.files + page.split("/").map(encodeURIComponent).join("/");
}

/**
 * @param {Record<string, string | number | undefined>} [query]
 * @returns {Promise<{boards: import("./types.js").Board[], next: string | null}>}
 */
export function loadBoardPage(query = {}) {
  return api(withQuery("/v1/boards", query));
}

/**
 * Those that still exist.
 * @param {string[]} ids
 * @returns {Promise<import("./types.js").Board[]>}
 */
export async function loadBoardsNamed(ids) {
  const boards = await Promise.all(ids.map((id) => api(path`/v1/boards/${id}`).catch(orNothing)));
  return boards.filter(Boolean);
}

/**
 * @param {Game[]} games
 * @param {string} id
 * @param {string} version
 */
export function findGame(games, id, version) {
  return games.find((game) => game.id === id && game.version === version);
}

/**
 * @param {string} board
 * @param {Record<string, string | number | undefined>} query
 * @returns {Promise<import("./types.js").Entries>}
 */
export function loadEntries(board, query) {
  return api(withQuery(path`/v1/boards/${board}/entries`, query));
}

/**
 * Pairs a replay with its game.
 * @param {Promise<import("./types.js").Replay>} coming
 * @returns {Promise<import("./types.js").Watchable>}
 */
export async function watchable(coming) {
  const [replay, games] = await Promise.all([coming, loadGames()]);
  const game = findGame(games, replay.game, replay.version);
  if (!game)
    throw new Error(
      "This run cannot be watched: the server no longer has its version of the game.",
    );
  return { game, replay };
}

/**
 * The replay of a board's best run, or null if there is none that anyone may see.
 * @param {string} board
 */
export async function loadBest(board) {
  const [entry] = (await loadEntries(board, { limit: 1 })).entries;
  if (!entry) return null;
  const source = await watchable(api(path`/v1/runs/${entry.run}/replay?encoding=rle`)).catch(
    orNothing,
  );
  const video = { url: path`/v1/runs/${entry.run}/clip.mp4`, token: null };
  return source && { entry, ...source, video };
}
