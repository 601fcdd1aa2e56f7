// A game that counts: a ticket before it, seals during it, and the upload after it.
import { Recorder } from "/static/sdk/runjudge.js";
import { compileCore, Core } from "../engine/core.js";
import { Track } from "../engine/track.js";
import { api, loadBest } from "../lib/api.js";
import { client, submitRun } from "../lib/identity.js";
import { path } from "../lib/router.js";
import { Session } from "./session.js";

const HASH_EVERY = 300;

/**
 * @typedef {import("../lib/types.js").Board} Board
 * @typedef {import("../lib/types.js").Game} Game
 */

/**
 * The board's best run, to be stepped beside the player. It never goes back, so has no key frames.
 * @param {Board} board
 */
async function loadGhost(board) {
  const best = await loadBest(board.id).catch(() => null);
  return best?.game.wasm ? Track.open(best.game, best.replay) : null;
}

/**
 * A board that lets a run go without a ticket is played without one when none can be had.
 * @param {Board} board
 */
async function takeTicket(board) {
  const ticket = await client.ticket(board.id);
  if (ticket || (board.tickets !== "required" && board.seed !== "ticket")) return ticket;
  throw new Error("This board needs a ticket, and the server gave none. Try again in a moment.");
}

/**
 * The seed to play without a ticket. The period may have turned since the page was opened.
 * @param {Board} board
 * @returns {Promise<number | undefined>}
 */
async function boardSeed(board) {
  if (board.seed !== "period") return typeof board.seed === "number" ? board.seed : undefined;
  const fresh = await api(path`/v1/boards/${board.id}`).catch(() => board);
  return fresh.current.seed;
}

/**
 * @param {Game} game
 * @param {Board} board
 * @param {boolean} race whether to load a ghost
 */
export async function startRanked(game, board, race) {
  const [core, ghost] = await Promise.all([
    compileCore(String(game.wasm)).then(Core.create),
    race ? loadGhost(board) : null,
  ]);
  const ticket = await takeTicket(board);
  const { players, start } = board;
  const seed = ticket ? undefined : await boardSeed(board);
  const recorder = new Recorder(game, { ticket, seed, players, start, hashEvery: HASH_EVERY });
  core.begin(game, recorder);

  /** @param {number[]} lanes */
  function stepped(lanes) {
    recorder.record(lanes);
    if (recorder.hashDue()) recorder.addHash(String(core.hash()));
    client.seal(recorder);
    if (ghost && ghost.frame < ghost.frames) ghost.core?.step(ghost.inputs.at(ghost.frame++));
  }

  const session = new Session({ game, core, players, stepped });
  const replay = () => recorder.replay(core.score(), "rle");
  return { session, ghost, replay, submit: () => submitRun(board.id, replay()) };
}
