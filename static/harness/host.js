// The host's side of the harness. Play, Watch, the admin's preview, the server and `game check` all
// run a web game through this module. The frame holds the game's code, so nothing it says is trusted.
import { GamepadReader } from "./gamepads.js";
import { NAME_PREFIX, sizeOf } from "./protocol.js";

/** For `evaluate`: the width and the height that the game's whole page takes. */
export const PAGE_SIDES = ["Width", "Height"].map(
  (side) => `document.scrollingElement.scroll${side}`,
);

/**
 * @typedef {import("./protocol.js").Game} Game
 * @typedef {import("./protocol.js").State} State
 * @typedef {import("./protocol.js").Findings} Findings
 *
 * @typedef {object} Options
 * @property {string} url of the game's page
 * @property {Game} game
 * @property {number} [seed]
 * @property {Record<string, number>} [start]
 * @property {number} [hashEvery]
 * @property {number[][]} [events] a replay: each is a frame and then the lanes that hold from there
 * @property {boolean} [sound]
 * @property {boolean} [unseen] nobody looks or listens, so drawing and sound are left out
 * @property {boolean} [skipWebgl] for live play with no graphics card: WebGL is drawn only if read
 * @property {string} [runFrom] for a game that is opened ahead: where its page asks for its run
 * @property {(order: any) => void} [onrun] what it was told there
 * @property {boolean} [trace]
 * @property {string[]} [expect] an earlier trace, to compare this one with
 * @property {(state: State, rows: number[][], hashes: string[]) => void} [onframes]
 * @property {() => void} [onblur]
 * @property {(code: string) => void} [onkey] a key that is not the game's, or Escape
 * @property {(text: string) => void} [onnotice] what the game said in a dialog
 * @property {(error: import("./protocol.js").GameError) => void} [onerror]
 */

/** After this many new starts for canvases that turned out to be read, all are drawn. */
const MAX_REDRAWS = 2;
/** A page that has loaded without a word has no harness in it. */
const SILENCE_MS = 5000;

/** @param {unknown} value */
const whole = (value) => (Number.isSafeInteger(value) ? Number(value) : 0);
/** @param {unknown} value @returns {any[]} */
const list = (value) => (Array.isArray(value) ? value : []);

/** @param {any} state @returns {State} */
function checkedState(state) {
  const stats = Object.entries(state?.stats ?? {}).map(([name, value]) => [name, whole(value)]);
  return {
    frame: whole(state?.frame),
    score: whole(state?.score),
    outcome: ["won", "lost"].includes(state?.outcome) ? state.outcome : "playing",
    stats: Object.fromEntries(stats),
    ended: ["over", "left", "max_frames"].includes(state?.ended) ? state.ended : null,
  };
}

export class GameFrame {
  /** @type {HTMLIFrameElement} Seeking backwards replaces it. */
  element;
  /** @type {Promise<State>} The page has loaded, and frame 0 is next. */
  ready;
  state = checkedState(null);
  /** @type {number[][]} */
  events;
  /** @type {string[]} */
  hashes = [];

  #options;
  #gamepads;
  #sound;
  /** @type {Map<number, {resolve: (value: any) => void, reject: (error: Error) => void}>} */
  #questions = new Map();
  #nextId = 1;
  /** The furthest frame that the page has been asked for since it last stood still. */
  #target = 0;
  #seeks = 0;
  #live = false;
  #pace = { speed: 1, until: Infinity };
  #heard = false;
  /** @type {Error | null} */
  #failure = null;
  /** @type {number[] | "all"} */
  #keep = [];
  #keepState = false;
  #redraws = 0;

  /** @param {Element} container @param {Options} options */
  constructor(container, options) {
    this.#options = options;
    this.#sound = options.sound ?? false;
    this.events = options.events?.slice() ?? [];
    this.#gamepads = new GamepadReader(options.game, (type, fields) => this.#send(type, fields));
    window.addEventListener("message", this.#hear);
    this.element = this.#makeFrame();
    container.append(this.element);
    this.ready = this.#load();
  }

  /**
   * Plays live from the current frame. What the replay held after that frame is dropped.
   * @param {number} [speed] for checks that should not take real time
   * @param {number} [until] a frame to wait at, so that a slow check does not fall behind the game
   */
  play(speed = 1, until = Infinity) {
    const element = this.element;
    this.#live = true;
    this.#pace = { speed, until };
    this.#seeks++;
    this.ready.then(
      () => {
        if (!this.#live || element !== this.element) return;
        this.#send("play", { speed, until });
        this.#send("sound", { on: this.#sound });
        this.#gamepads.start();
      },
      () => {},
    );
  }

  /** @returns {Promise<State>} once every frame that was played has been reported */
  async pause() {
    this.#stopLive();
    this.#seeks++;
    await this.ready;
    this.#send("sound", { on: false });
    await this.#ask("pause");
    this.#target = this.state.frame;
    return this.state;
  }

  /** Plays `events` up to a frame, or to the run's end. @param {number} frame @returns {Promise<State>} */
  async seek(frame) {
    if (this.#live) await this.pause();
    const seek = ++this.#seeks;
    await this.ready;
    if (seek === this.#seeks && frame < this.#target) await this.#ask("pause");
    if (seek === this.#seeks && frame < this.state.frame) this.#restart();
    for (let element; seek === this.#seeks && element !== this.element;) {
      element = this.element;
      await this.ready;
      if (seek !== this.#seeks || element !== this.element) continue;
      this.#target = frame;
      this.#send("sound", { on: this.#sound });
      await this.#ask("seek", { frame });
    }
    return this.state;
  }

  /** For buttons on the screen. @param {string} code @param {boolean} down */
  press(code, down) {
    this.#send("press", { code, down });
  }

  /** @param {boolean} on */
  sound(on) {
    this.#sound = on;
    this.#send("sound", { on });
  }

  focus() {
    this.element.focus();
    this.#send("focus");
  }

  /** @param {string[]} sources @returns {Promise<{value?: unknown, error?: string}[]>} */
  async evaluate(sources) {
    await this.ready;
    const answers = list(await this.#ask("evaluate", { sources }));
    return sources.map((_, i) => {
      const { value, error } = answers[i] ?? { error: "the game was loaded again" };
      if (error !== undefined) return { error: String(error) };
      return { value: typeof value === "object" && value ? String(value) : value };
    });
  }

  /** The run so far, with what `game check` wants to know of it. */
  async recording() {
    await this.ready;
    /** @type {Findings} */
    const { errors, unread, constant, trace, picture, text, difference } =
      (await this.#ask("findings")) ?? {};
    const { frame, ...result } = this.state;
    return {
      ...{ errors, unread, constant, trace, picture, text, difference },
      ...result,
      frames: frame,
      events: this.events,
      hash_every: this.#options.hashEvery ?? 0,
      hashes: this.hashes,
    };
  }

  close() {
    this.#stopLive();
    this.#seeks++;
    window.removeEventListener("message", this.#hear);
    this.element.remove();
    this.#answerAll();
  }

  #makeFrame() {
    const { url, game, seed = 0, start = {}, hashEvery = 0, expect, ...options } = this.#options;
    /** @type {import("./protocol.js").Config} */
    const config = {
      ...{ game, seed, start, hashEvery },
      unseen: options.unseen ?? false,
      skipWebgl: Boolean(options.unseen || options.skipWebgl),
      keep: this.#keep,
      keepState: this.#keepState,
      runFrom: options.runFrom,
      trace: Boolean(options.trace || expect),
      expect: expect?.slice(0, 1) ?? null,
    };
    const [width, height] = sizeOf(game);
    const frame = document.createElement("iframe");
    frame.setAttribute("sandbox", "allow-scripts allow-pointer-lock allow-forms");
    frame.allow = "autoplay *";
    frame.title = "The game";
    frame.tabIndex = -1; // Tabbing in would scroll the game to its first link, as no replay would.
    frame.name = NAME_PREFIX + JSON.stringify(config);
    frame.src = url;
    Object.assign(frame.style, {
      ...{ width: `${width}px`, height: `${height}px`, maxWidth: "none", flex: "none" },
      ...{ display: "block", border: "0", background: "white", colorScheme: "light" },
    });
    return frame;
  }

  #load() {
    const element = this.element;
    element.getBoundingClientRect(); // The frame must have its size before its first script runs.
    this.#heard = false;
    const checkHeard = () => {
      if (!this.#heard && element === this.element && element.isConnected)
        this.#fail(`${this.#options.url} did not load, or is not a page`);
    };
    element.addEventListener("load", () => setTimeout(checkHeard, SILENCE_MS), { once: true });
    const ready = new Promise((resolve, reject) => this.#questions.set(0, { resolve, reject }));
    /** @type {Promise<State>} */
    const loaded = ready.then(() => (element === this.element ? this.state : this.ready));
    loaded.catch(() => {}); // Whoever waits for it hears of a failure.
    return loaded;
  }

  #restart() {
    const old = this.element;
    this.#answerAll();
    this.element = this.#makeFrame();
    this.element.className = old.className;
    this.element.style.cssText = old.style.cssText;
    this.element.title = old.title;
    old.replaceWith(this.element);
    this.state = checkedState(null);
    this.hashes = [];
    this.#target = 0;
    this.ready = this.#load();
  }

  #stopLive() {
    this.#live = false;
    this.#gamepads.stop();
  }

  /** @param {string} type @param {object} [fields] */
  #send(type, fields) {
    this.element.contentWindow?.postMessage({ runjudge: type, ...fields }, "*");
  }

  /** @param {string} type @param {object} [fields] @returns {Promise<any>} */
  #ask(type, fields) {
    if (this.#failure) return Promise.reject(this.#failure);
    if (!this.element.isConnected) return Promise.resolve();
    const id = this.#nextId++;
    this.#send(type, { id, ...fields });
    return new Promise((resolve, reject) => this.#questions.set(id, { resolve, reject }));
  }

  /** @param {number} id @param {unknown} [value] */
  #answer(id, value) {
    this.#questions.get(id)?.resolve(value);
    this.#questions.delete(id);
  }

  #answerAll() {
    for (const id of this.#questions.keys()) this.#answer(id);
  }

  /** @param {string} message */
  #fail(message) {
    this.#failure = new Error(message);
    for (const { reject } of this.#questions.values()) reject(this.#failure);
    this.#questions.clear();
    this.#options.onerror?.({ message, place: "", frame: this.state.frame });
  }

  /** @param {any} report */
  #takeFrames(report) {
    const lanes = 1 + this.#options.game.axes.length;
    const rows = list(report.rows).map((row) =>
      Array.from({ length: lanes }, (_, i) => whole(row?.[i])),
    );
    const hashes = list(report.hashes).map((hash) => String(hash).slice(0, 64));
    this.state = checkedState(report.state);
    const first = this.state.frame - rows.length;
    while (rows.length && (this.events.at(-1)?.[0] ?? -1) >= first) this.events.pop();
    rows.forEach((row, i) => {
      const last = this.events.at(-1);
      if (!last || row.some((value, lane) => value !== last[lane + 1]))
        this.events.push([first + i, ...row]);
    });
    for (const hash of hashes) this.hashes.push(hash);
    if (this.state.ended) this.#stopLive();
    this.#options.onframes?.(this.state, rows, hashes);
  }

  /** It comes once, before any of the game has run. @param {any} order */
  #takeRun(order) {
    if (!this.#options.runFrom) return;
    const { seed, start, hash_every: hashEvery, events } = order.job;
    this.#options = { ...this.#options, seed, start, hashEvery, runFrom: undefined };
    this.events = events;
    this.#options.onrun?.(order);
  }

  /** The game has read what was dropped. @param {any} wanted */
  #redraw({ canvases, state }) {
    if (this.#keep === "all" || (state && this.#keepState))
      return this.#fail("the game's frame keeps asking to be drawn again");
    if (state) this.#keepState = true;
    else if (++this.#redraws > MAX_REDRAWS) this.#keep = "all";
    else this.#keep = [...this.#keep, ...list(canvases).map(whole)];
    const [live, { frame }] = [this.#live, this.state];
    this.#stopLive();
    this.#restart();
    if (live) this.#resumeAt(frame).catch(() => {}); // `onerror` has heard of a failure.
  }

  /** @param {number} frame */
  async #resumeAt(frame) {
    const seek = this.#seeks + 1;
    await this.seek(frame);
    if (seek !== this.#seeks) return;
    this.focus();
    this.play(this.#pace.speed, this.#pace.until);
  }

  #hear = (/** @type {MessageEvent} */ { source, data }) => {
    if (source !== this.element.contentWindow) return;
    const options = this.#options;
    this.#heard = true;
    switch (data?.runjudge) {
      case "ready":
        this.#send("load", { events: this.events, expect: options.expect });
        return this.#answer(0);
      case "frames":
        return this.#takeFrames(data);
      case "answer":
        return this.#answer(data.id, data.value);
      case "redraw":
        return this.#redraw(data);
      case "run":
        return this.#takeRun(data.order);
      case "failure":
        return this.#fail(String(data.message));
      case "blur":
        return options.onblur?.();
      case "leave":
        this.element.blur();
        return window.focus();
      case "key":
        return options.onkey?.(String(data.code));
      case "notice":
        return options.onnotice?.(String(data.text));
      case "error": {
        const { message, place, frame } = data.error ?? {};
        return options.onerror?.({
          message: String(message),
          place: String(place),
          frame: whole(frame),
        });
      }
    }
  };
}
