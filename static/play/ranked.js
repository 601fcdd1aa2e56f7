// A game that counts: a ticket before it, seals during it, and the upload after it.
import { Recorder } from "/static/sdk/runjudge.js";
import { readInputs } from "../engine/inputs.js";
import { openToPlay, playsAsCore } from "../engine/machine.js";
import { pace } from "../engine/pacer.js";
import { api, ApiError, loadBest } from "../lib/api.js";
import { client, identity } from "../lib/identity.js";
import { outbox } from "../lib/outbox.js";
import { path } from "../lib/router.js";
import { Session } from "./session.js";

const HASH_EVERY = 300;
// How long Start waits for the server: less where the game can begin without it.
const WAIT_SECONDS = { optional: 4, needed: 15 };

/**
 * @typedef {import("../lib/types.js").Board} Board
 * @typedef {import("../lib/types.js").Game} Game
 * @typedef {{name: string, guest: boolean}} Entrant
 */

/**
 * Gives up on the server after a while. It counts the time for which the page is on show.
 * @template T
 * @param {number} seconds
 * @param {Promise<T>} answer
 * @returns {Promise<T>}
 */
function within(seconds, answer) {
  return new Promise((resolve, reject) => {
    let left = seconds * 10;
    const stop = pace(
      () => 10,
      (tenths) => {
        if ((left -= tenths) > 0) return;
        stop();
        reject(new ApiError({ status: 0, code: "offline" }));
      },
    );
    answer.then(resolve, reject).finally(stop);
  });
}

/**
 * The board's best run, to be stepped beside the player.
 * @param {Board} board
 * @returns {Promise<import("./cabinet.js").Ghost | null>}
 */
async function loadGhost(board) {
  const best = await loadBest(board.id);
  if (!best || !playsAsCore(best.game)) return null;
  const inputs = readInputs(best.game, best.replay);
  const unheard = { moved() {}, failed() {} };
  const machine = await openToPlay(best.game, { ...best.replay, inputs }, unheard);
  return { machine, frames: inputs.frames };
}

/** @param {Board} board @param {Entrant} entrant */
async function takeTicket(board, { name, guest }) {
  // A name that was registered only to be refused would stand in the way of signing in.
  if (board.signed_in && !identity.player)
    throw new ApiError({ status: 403, code: "sign_in_required" });
  if (!guest) await identity.establish(name);
  return api(path`/v1/boards/${board.id}/tickets`, {
    method: "POST",
    body: guest ? { guest: name, proof: client.guestProof(name) } : {},
    token: guest ? null : identity.token,
  });
}

/**
 * A ticket; or, where the board allows a run without one and the server is in trouble, none. A
 * refusal, such as a ban, is told now rather than after the game.
 * @param {Board} board
 * @param {Entrant} entrant
 */
async function admit(board, entrant) {
  const known = entrant.guest || identity.player;
  const needed = !known || board.tickets === "required" || board.seed === "ticket";
  try {
    return await within(WAIT_SECONDS[needed ? "needed" : "optional"], takeTicket(board, entrant));
  } catch (error) {
    const named = entrant.guest || identity.player;
    const optional = named && board.tickets !== "required" && board.seed !== "ticket";
    if (optional && error instanceof ApiError && error.passing) return null;
    throw error;
  }
}

/**
 * The seed to play without a ticket. The period may have turned since the page was opened.
 * @param {Board} board
 * @returns {Promise<number | undefined>}
 */
async function boardSeed(board) {
  if (board.seed !== "period") return typeof board.seed === "number" ? board.seed : undefined;
  const { seed, ends_at: end } = board.current;
  if (seed !== null && (!end || Date.parse(end) > Date.now())) return seed;
  return (await within(WAIT_SECONDS.needed, api(path`/v1/boards/${board.id}`))).current.seed;
}

/**
 * @param {Game} game
 * @param {Board} board
 * @param {Entrant} entrant
 * @param {boolean} race whether to load a ghost
 */
export async function startRanked(game, board, entrant, race) {
  const [ticket, ghost] = await Promise.all([
    admit(board, entrant),
    race ? within(WAIT_SECONDS.optional, loadGhost(board)).catch(() => null) : null,
  ]);
  if (ticket && !ticket.versions.includes(game.version))
    throw new Error("The game has been updated. Load this page again to play the new version.");
  const { players, start } = board;
  const seed = ticket ? undefined : await boardSeed(board);
  const recorder = new Recorder(game, { ticket, seed, players, start, hashEvery: HASH_EVERY });

  /** @param {number[]} lanes */
  function played(lanes) {
    recorder.record(lanes);
    client.seal(recorder);
    // A ghost that breaks stays where it is.
    ghost?.machine.seek(recorder.frames).catch(() => {});
  }

  const setup = { seed: recorder.seed, players, start: recorder.start, hashEvery: HASH_EVERY };
  const session = await Session.open(game, setup, { played });

  function replay() {
    recorder.hashes = session.machine.hashes.slice(0, Math.floor(recorder.frames / HASH_EVERY));
    return recorder.replay(session.state.score ?? 0, "rle");
  }

  /** @type {ReturnType<typeof outbox.post> | undefined} */
  let parcel;
  return {
    session,
    ghost,
    ghostMissing: race && !ghost,
    replay,
    /** Sends the run, once. */
    post: () => (parcel ??= outbox.post(board.id, replay(), entrant.guest ? entrant.name : "")),
    close: () => session.close(),
  };
}
