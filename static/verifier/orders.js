// What the server can have its browser do. A game is framed here just as on the Play page.
import { GameFrame, PAGE_SIDES } from "../harness/host.js";
import { sizeOf } from "../harness/protocol.js";

/**
 * @typedef {import("../harness/protocol.js").State} State
 *
 * @typedef {object} Job
 * @property {string} url
 * @property {import("../harness/protocol.js").Game} game
 * @property {number} seed
 * @property {Record<string, number>} start
 * @property {number} frames
 * @property {number} hash_every
 * @property {number[][]} events
 *
 * @typedef {object} Order an action reads only the members that it names
 * @property {keyof typeof actions} action
 * @property {number} stretch the frames after which progress is reported
 * @property {Job} job
 * @property {{trace?: boolean, expect?: string}} options
 * @property {number} width
 * @property {number} height
 * @property {number} frame
 * @property {number} speed of live play, as a multiple of real time
 * @property {number} hitch milliseconds for which the browser is kept busy
 * @property {number} pause milliseconds for which the game is paused
 */

/** The one address outside its own folder that a game's page may ask. */
const FRAME_ORDERS = "/static/harness.js";

/** @type {GameFrame} The game that was opened last. */
let shown;
/** @type {(threw: boolean) => void} Tells `wait` that live play has news. */
let wake = () => {};
/** @type {(state: State) => void} */
let reportProgress = () => {};
const onframes = (/** @type {State} */ state) => reportProgress(state);

/** Each report gives the run more time, so a long run is not taken for one that hangs.
 * @param {number} stretch */
function progressReporter(stretch) {
  let reported = 0;
  return (/** @type {State} */ { frame }) => {
    reported = Math.min(reported, frame);
    if (frame < reported + stretch) return;
    reported = frame;
    fetch("/progress", { method: "POST" });
  };
}

/** A clear page costs nothing to paint. Unlike a hidden one, it is laid out and hit as usual.
 * @param {boolean} visible */
function setVisible(visible) {
  document.body.style.opacity = visible ? "1" : "0";
}

/** @param {State} state */
const resultOf = ({ frame, ...state }) => ({ ...state, frames: frame });

/** The last game is closed only now, so that its answer did not wait for that.
 * @param {import("../harness/host.js").Options} options */
function openGame(options) {
  shown?.close();
  shown = new GameFrame(document.body, options);
}

/** Plays the open game to the job's end. @param {Order} order */
async function playToEnd({ job, stretch }) {
  const began = performance.now();
  const elapsed = () => (performance.now() - began) / 1000;
  reportProgress = progressReporter(stretch);
  await shown.ready;
  const loading = elapsed();
  await shown.seek(job.frames);
  const result = { ...(await shown.recording()), events: undefined, trace: undefined };
  return { ...result, seconds: elapsed(), loading_seconds: loading };
}

export const actions = {
  /** Plays a few frames of a game of the verifier's own. */
  async warmUp() {
    const game = { buttons: ["Space", "Mouse0"], axes: [], web: { score: "0" } };
    const events = [1, 2, 0].map((buttons, frame) => [frame, buttons]);
    setVisible(false);
    openGame({ url: "warm-up.html", game, events, hashEvery: 1, unseen: true });
    await shown.seek(20);
    await shown.recording();
    return {};
  },

  /** Opens a game that has no run yet. Its page answers this order and takes the next, a `replay`.
   * @param {Order} order */
  async prepare({ job: { url, game } }) {
    setVisible(false);
    const order = await new Promise((onrun, failed) => {
      openGame({ url, game, unseen: true, runFrom: FRAME_ORDERS, onrun, onframes });
      shown.ready.catch(failed);
    });
    return playToEnd(order);
  },

  /** Plays a job to its end without drawing. `options.expect` is a trace that `stop` gave.
   * @param {Order} order */
  async replay(order) {
    const { job, options } = order;
    const expect = options.expect ? JSON.parse(options.expect) : undefined;
    setVisible(false);
    const hashEvery = job.hash_every;
    openGame({ ...job, hashEvery, unseen: true, trace: options.trace, expect, onframes });
    return playToEnd(order);
  },

  /** Shows a job's first frame, scaled to `width` by `height`. @param {Order} order */
  async view({ job: { url, game, seed, start, events }, width, height, stretch }) {
    setVisible(true);
    reportProgress = progressReporter(stretch);
    openGame({ url, game, seed, start, events, onframes });
    const [wholeWidth, wholeHeight] = sizeOf(game);
    Object.assign(shown.element.style, {
      transformOrigin: "0 0",
      transform: `scale(${width / wholeWidth}, ${height / wholeHeight})`,
    });
    return resultOf(await shown.ready);
  },

  /** Moves that view to `frame`, or to the run's end. @param {Order} order */
  async seek({ frame }) {
    return resultOf(await shown.seek(frame));
  },

  /** Tells what this browser can do. */
  async describe() {
    return { webgl: Boolean(document.createElement("canvas").getContext("webgl")) };
  },

  /** Leaves the page empty. */
  async clear() {
    shown?.close();
    return {};
  },

  /** Starts live play, with a trace. The server sends the input. @param {Order} order */
  async play({ job: { url, game, seed, start, hash_every: hashEvery } }) {
    setVisible(false);
    openGame({
      ...{ url, game, seed, start, hashEvery, trace: true, skipWebgl: true },
      onframes: () => wake(false),
      onerror: () => wake(true),
    });
    await shown.ready;
    shown.focus();
    shown.play(1, 0);
    return resultOf(shown.state);
  },

  /** Lets live play go on until `frame`, after a `hitch` or a `pause`. @param {Order} order */
  async wait({ frame, speed, hitch, pause }) {
    for (const end = performance.now() + hitch; performance.now() < end;);
    if (pause) {
      await shown.pause();
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
    if (!shown.state.ended) shown.play(speed, frame);
    while (shown.state.frame < frame && !shown.state.ended) {
      const threw = await new Promise((resolve) => (wake = resolve));
      // The game goes on after its own errors. If the harness has given up, this throws why.
      if (threw) await shown.evaluate([]);
    }
    return resultOf(shown.state);
  },

  /** Ends live play, and gives the run with its trace and the page's sides. */
  async stop() {
    await shown.pause();
    const recording = await shown.recording();
    const sides = (await shown.evaluate(PAGE_SIDES)).map(({ value }) => value);
    shown.close();
    return { ...recording, sides, trace: JSON.stringify(recording.trace) };
  },
};
