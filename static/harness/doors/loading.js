// Whatever the browser finishes in its own time is a load. No frame starts while one is under way,
// and results reach the game at the start of the next frame, in the order of asking.
import { callGame } from "../frame/errors.js";
import { page, real, words, wrap } from "../frame/patch.js";
import { clock, setClock } from "./clock.js";

/** A load that takes longer than this will never end. It leaves room for a slow line. */
const STALL_MS = 180_000;

/** Methods that return a promise which the browser settles, by class. */
const PROMISING_METHODS = {
  Blob: "arrayBuffer bytes text",
  Response: "arrayBuffer blob bytes formData json text",
  Request: "arrayBuffer blob bytes formData json text",
  OffscreenCanvas: "convertToBlob",
  FontFace: "load",
  FontFaceSet: "load",
  CSSStyleSheet: "replace",
  OfflineAudioContext: "startRendering",
  SubtleCrypto: "decrypt deriveBits deriveKey digest encrypt exportKey importKey sign verify",
};

/** @type {{what: string, done: boolean, work: Promise<unknown>, deliver: () => void}[]} */
let loads = [];

/**
 * @param {string} what names it if it stalls
 * @param {Promise<unknown>} work never rejects
 * @param {() => void} deliver tells the game
 */
export function addLoad(what, work, deliver) {
  const load = { what, done: false, work, deliver };
  work.then(() => (load.done = true));
  loads.push(load);
}

/** A promise with the same result, which settles in its turn. @template T @param {string} what @param {Promise<T>} work @returns {Promise<T>} */
export function inTurn(what, work) {
  return new Promise((resolve, reject) => {
    /** @type {() => void} */
    let settle;
    const noted = work.then(
      (value) => (settle = () => resolve(value)),
      (error) => (settle = () => reject(error)),
    );
    addLoad(what, noted, () => settle());
  });
}

export const loadsAreWaiting = () => loads.length > 0;

/** @param {Promise<unknown>} work @param {() => string | undefined} what */
export function unlessStalled(work, what) {
  return new Promise((resolve, reject) => {
    const timer = real.setTimeout(
      () => reject(new Error(`${what()} never finished loading`)),
      STALL_MS,
    );
    work.then(resolve).then(() => real.clearTimeout(timer));
  });
}

/** Delivers the loads that have been asked for so far. @returns {import("../frame/pump.js").Steps} */
export function* deliverLoads() {
  const round = loads;
  loads = [];
  const all = Promise.all(round.map((load) => load.work));
  yield unlessStalled(all, () => round.find((load) => !load.done)?.what);
  for (const { deliver } of round) {
    setClock(clock());
    callGame(deliver);
    yield;
  }
}

/** @param {any} owner @param {string} name */
function deliverInTurn(owner, name) {
  wrap(owner, name, (start) => {
    return function (...args) {
      return inTurn(name, start.apply(this, args));
    };
  });
}

/**
 * Streaming would wait for a response that the game has yet to be given, so it is done in two loads.
 * @param {string} name
 */
function replaceStreaming(name) {
  const start = page.WebAssembly[name];
  page.WebAssembly[`${name}Streaming`] = async (
    /** @type {any} */ source,
    /** @type {any[]} */ ...rest
  ) => start(await (await source).arrayBuffer(), ...rest);
}

/** Instantiating runs the game's code, so only the compiling is left to the browser's own time. */
function installWebAssembly() {
  deliverInTurn(WebAssembly, "compile");
  const { compile, Instance, Module } = WebAssembly;
  wrap(WebAssembly, "instantiate", (instantiate) => async (source, imports) => {
    const module = source instanceof Module ? source : await compile(source);
    let instance;
    try {
      instance = new Instance(module, imports);
    } catch (error) {
      // Chromium refuses to instantiate a module of over 8 MB at once.
      if (!(error instanceof RangeError)) throw error;
      instance = await inTurn("instantiate", instantiate(module, imports));
    }
    return source === module ? instance : { module, instance };
  });
  replaceStreaming("compile");
  replaceStreaming("instantiate");
}

export function installLoading() {
  for (const [kind, names] of Object.entries(PROMISING_METHODS))
    for (const name of words(names)) deliverInTurn(page[kind]?.prototype, name);
  deliverInTurn(window, "createImageBitmap");
  installWebAssembly();
  wrap(HTMLCanvasElement.prototype, "toBlob", (toBlob) => {
    return function (callback, ...rest) {
      inTurn("toBlob", new Promise((done) => toBlob.call(this, done, ...rest))).then(callback);
    };
  });
}
