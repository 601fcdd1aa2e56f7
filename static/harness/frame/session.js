// What every door needs to know of the run.
import { NAME_PREFIX } from "../protocol.js";
import { real } from "./patch.js";

/** @type {import("../protocol.js").Config} Null in a page that no host has framed. */
export const config = window.name.startsWith(NAME_PREFIX)
  ? JSON.parse(window.name.slice(NAME_PREFIX.length))
  : null;

export const session = {
  /** How many frames have been played. */
  frame: 0,
  /** The game has been told that its page has loaded. */
  loaded: false,
  /** Real input is being recorded. */
  live: false,
  /** This frame will not be seen, so drawing may be dropped and no sound starts. */
  hurrying: false,
  /** The host wants sound. */
  sound: false,
  /** The game has begun to reload or to leave its page. */
  left: false,
  /** The host is about to start the run again, so this page plays and reports no more. */
  abandoned: false,
  /** Animations may have begun since they were last looked for. */
  restyled: true,
};

export const frameLength = () => 1000 / (config.game.fps || 60);

/** @param {string} type @param {object} [fields] */
export function tellHost(type, fields) {
  if (!session.abandoned) real.parent.postMessage({ runjudge: type, ...fields }, "*");
}

/**
 * The server opens a game before it has a run. The page stands still in this request until one
 * comes, with the harness ready and none of the game's scripts begun.
 * @param {string} url
 */
export function awaitRun(url) {
  const request = new XMLHttpRequest();
  request.open("POST", url, false);
  request.send("{}");
  const order = JSON.parse(request.responseText);
  const { seed, start, hash_every: hashEvery } = order.job;
  Object.assign(config, { seed, start, hashEvery });
  tellHost("run", { order });
}
