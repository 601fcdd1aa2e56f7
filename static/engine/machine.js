// A machine is a game running in this browser. Play, take-over and the viewer know only the
// interface below, and this file is the one place that picks the kind.
//
// "Frame N" is the state after N frames were played, as for a replay's hashes.
import { CoreMachine } from "./core-machine.js";
import { VideoMachine } from "./video-machine.js";
import { ViewerMachine } from "./viewer-machine.js";
import { WebMachine } from "./web-machine.js";

/**
 * @typedef {import("../lib/types.js").Game} Game
 *
 * @typedef {object} Setup
 * @property {number} seed
 * @property {number} players
 * @property {Record<string, number>} start
 * @property {import("./inputs.js").Inputs} [inputs] what `seek` plays
 * @property {number} [hashEvery]
 * @property {import("../lib/types.js").Watchable["video"]} [video]
 * @property {string} [file] the game's own replay file, in base64
 *
 * @typedef {object} State
 * @property {number} frame
 * @property {number | null} score null where the game does not tell
 * @property {string} outcome playing, won, lost or illegal
 * @property {boolean} ended no further frame can be played
 * @property {Record<string, number>} [stats]
 *
 * @typedef {object} Listener
 * @property {(rows: number[][]) => void} moved `state` is new; `rows` are lanes played live
 * @property {() => void} [interrupted] the player left the game's window, or asked for a pause
 * @property {(error: Error) => void} failed
 *
 * @typedef {object} Machine
 * @property {Game} game
 * @property {State} state
 * @property {string[]} hashes one for every `hashEvery` frames that were played from the start
 * @property {Promise<unknown>} ready frame 0 is on show. A page loads once its `holder` is mounted
 * @property {(frame: number, speed?: number) => Promise<unknown>} seek supersedes an earlier one;
 *   `speed` is given while a replay plays
 * @property {() => void} close
 * @property {import("./core.js").Core} [core] whose scene is the picture
 * @property {HTMLElement} [holder] holds the page that is the picture
 * @property {number[]} [size] of that page, in CSS pixels
 * @property {(on: boolean) => void} [sound] where the game makes its own
 * @property {string} [delay] why its picture is late, where that is not for playing the frames
 * @property {string} [notice] what the game has just said in a dialog, which is never opened
 *
 * @typedef {object} Live what a machine that can be played adds
 * @property {() => void} play takes the player's input from the present frame on
 * @property {() => Promise<unknown>} pause every frame has been reported when it resolves
 * @property {(input: string, down: boolean) => void} press a control on the screen
 * @property {import("./controls.js").Controls} [controls] where the page must pass input on
 *
 * @typedef {Machine & Live} LiveMachine
 */

/** @param {Game | undefined} game */
export const canPlay = (game) => Boolean(game?.web || game?.wasm);

/** A core can also be played unseen, or beside another, which a page cannot. @param {Game} game */
export const playsAsCore = (game) => canPlay(game) && !game.web;

/** @param {import("../lib/types.js").Watchable} source */
export const canWatch = ({ game, video }) =>
  canPlay(game) || Boolean(game.viewer) || Boolean(game.video && video);

/**
 * @param {Game} game one that `canPlay`
 * @param {Setup} setup
 * @param {Listener} listener
 * @returns {Promise<LiveMachine>}
 */
export function openToPlay(game, setup, listener) {
  return (game.web ? WebMachine : CoreMachine).open(game, setup, listener);
}

/**
 * @param {Game} game one that `canWatch`
 * @param {Setup} setup
 * @param {Listener} listener
 * @returns {Promise<Machine>}
 */
export async function openToWatch(game, setup, listener) {
  if (game.viewer && !game.web) return new ViewerMachine(game, setup, listener);
  if (!canPlay(game)) return new VideoMachine(game, setup, listener);
  return openToPlay(game, setup, listener);
}
