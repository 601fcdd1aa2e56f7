// <audio>, <video> and speech. Their position and their events follow the game's clock; the real
// element only makes the sound.
import {
  define,
  defineGetter,
  defineHandlers,
  fire,
  ignore,
  intercept,
  listen,
  page,
  quietly,
  remove,
  words,
  wrap,
  wrapAccessor,
} from "../frame/patch.js";
import { config, session } from "../frame/session.js";
import { clock } from "./clock.js";
import { addLoad } from "./loading.js";
import { cancelTask, queueTask } from "./timers.js";

const MEDIA_EVENTS = `abort canplay canplaythrough durationchange emptied ended error loadeddata
  loadedmetadata loadstart pause play playing progress ratechange seeked seeking stalled suspend
  timeupdate volumechange waiting`;
const LOADED_EVENTS = "loadstart durationchange loadedmetadata loadeddata canplay canplaythrough";
const TIME_UPDATE_MS = 250;
const SPOKEN_MS_PER_CHARACTER = 60;

const { play: realPlay, pause: realPause, load: realLoad } = HTMLMediaElement.prototype;
/** @param {string} name @returns {any} */
const mediaAccessor = (name) => Object.getOwnPropertyDescriptor(HTMLMediaElement.prototype, name);
const [realSource, realPosition, realDuration] = ["src", "currentTime", "duration"].map(
  mediaAccessor,
);
const { createElement } = Document.prototype;

/** @type {Map<string, Promise<number>>} */
const durations = new Map();
/** @type {WeakMap<HTMLMediaElement, Playback>} */
const playbacks = new WeakMap();
/** @type {Set<Playback>} */
const playingMedia = new Set();

/** Decoders disagree on the padding of a file, so its length is rounded up. NaN if it is no sound. @param {string} url */
function durationOf(url) {
  const measure = (/** @type {(seconds: number) => void} */ resolve) => {
    const probe = /** @type {HTMLMediaElement} */ (createElement.call(document, "audio"));
    listen(probe, "loadedmetadata error", () => {
      resolve(Math.ceil(realDuration.get.call(probe) * 10 - 0.01) / 10);
      probe.removeAttribute("src");
      realLoad.call(probe);
    });
    probe.setAttribute("preload", "metadata");
    realSource.set.call(probe, url);
  };
  if (!durations.has(url)) durations.set(url, new Promise(measure));
  return /** @type {Promise<number>} */ (durations.get(url));
}

class Playback {
  url = "";
  duration = NaN;
  loaded = false;
  paused = true;
  ended = false;
  /** Where it stood at the time `since`. */
  position = 0;
  since = 0;
  task = 0;

  /** @param {HTMLMediaElement} element */
  constructor(element) {
    this.element = element;
    intercept(element, MEDIA_EVENTS);
    if (config.unseen) element.setAttribute("preload", "none");
  }

  load() {
    const { element } = this;
    const sources = [...element.querySelectorAll("source")];
    const url =
      element.src || (sources.find(({ type }) => !type || element.canPlayType(type))?.src ?? "");
    if (!url && !this.url) return;
    this.stop();
    Object.assign(this, { url, duration: NaN, loaded: false, ended: false, position: 0 });
    if (!url) return;
    let duration = NaN;
    addLoad(
      url.slice(0, 100),
      durationOf(url).then((seconds) => (duration = seconds)),
      () => {
        if (this.url !== url || this.loaded) return;
        if (Number.isNaN(duration)) return void fire(element, "error");
        Object.assign(this, { duration, loaded: true, since: clock() });
        for (const type of words(LOADED_EVENTS)) fire(element, type);
        if (element.autoplay) this.play();
        this.schedule();
      },
    );
  }

  now() {
    if (this.paused || !this.loaded) return this.position;
    const position = this.position + ((clock() - this.since) / 1000) * this.element.playbackRate;
    return this.element.loop ? position % this.duration || 0 : Math.min(position, this.duration);
  }

  /** @param {number} position */
  seek(position) {
    Object.assign(this, {
      position: Math.min(position, this.duration || Infinity),
      since: clock(),
      ended: false,
    });
    this.schedule();
    this.follow();
  }

  schedule() {
    cancelTask(this.task);
    if (this.paused || !this.loaded) return;
    const left = ((this.duration - this.now()) * 1000) / this.element.playbackRate;
    const last = left <= TIME_UPDATE_MS;
    this.task = queueTask(
      () => {
        if (last && !this.element.loop) return this.end();
        this.schedule();
        fire(this.element, "timeupdate");
      },
      Math.max(last ? left : TIME_UPDATE_MS, 1),
    );
  }

  end() {
    Object.assign(this, { position: this.duration, paused: true, ended: true });
    playingMedia.delete(this);
    for (const type of ["timeupdate", "pause", "ended"]) fire(this.element, type);
  }

  play() {
    if (!this.url) this.load();
    if (!this.paused) return;
    this.paused = false;
    playingMedia.add(this);
    this.seek(this.ended ? 0 : this.position);
    queueTask(() => ["play", "playing"].forEach((type) => fire(this.element, type)));
  }

  stop() {
    if (this.paused) return;
    this.position = this.now();
    this.paused = true;
    playingMedia.delete(this);
    cancelTask(this.task);
    this.follow();
    queueTask(() => fire(this.element, "pause"));
  }

  /** Brings the real element to where this one is. */
  follow() {
    if (config.unseen) return;
    if (this.paused || !session.sound || session.hurrying) return realPause.call(this.element);
    quietly(() => realPosition.set.call(this.element, this.now()));
    quietly(() => realPlay.call(this.element));
  }
}

/** @param {HTMLMediaElement} element */
function playbackOf(element) {
  if (!playbacks.has(element)) playbacks.set(element, new Playback(element));
  return /** @type {Playback} */ (playbacks.get(element));
}

/** For an element that was written as markup. @param {HTMLMediaElement} element */
export function adoptMedia(element) {
  const playback = playbackOf(element);
  if (!playback.url) playback.load();
}

let mediaWasHeard = false;

export function followMedia() {
  const heard = session.sound && !session.hurrying;
  if (heard !== mediaWasHeard) for (const playback of playingMedia) playback.follow();
  mediaWasHeard = heard;
}

function installMediaElements() {
  const { prototype } = HTMLMediaElement;
  /** @param {string} name @param {(playback: Playback) => unknown} read @param {(playback: Playback, value: any) => void} [write] */
  function property(name, read, write = ignore) {
    defineGetter(
      prototype,
      name,
      function () {
        return read(playbackOf(this));
      },
      function (value) {
        write(playbackOf(this), value);
      },
    );
  }
  /** @param {string} name @param {(playback: Playback) => unknown} act */
  function method(name, act) {
    wrap(prototype, name, () => {
      return function () {
        return act(playbackOf(this));
      };
    });
  }
  /** @param {Playback} playback */
  const ranges = ({ loaded, duration }) => ({
    length: Number(loaded),
    start: () => 0,
    end: () => duration,
  });
  property("paused", ({ paused }) => paused);
  property("ended", ({ ended }) => ended);
  property("duration", ({ duration }) => duration);
  property("readyState", ({ loaded }) => (loaded ? 4 : 0));
  property("networkState", ({ loaded, url }) => (loaded ? 1 : url ? 2 : 0));
  property("currentSrc", ({ url }) => url);
  property(
    "preload",
    () => "auto",
    ({ element }, value) => config.unseen || element.setAttribute("preload", value),
  );
  property("seeking", () => false);
  property("error", () => null);
  for (const name of ["buffered", "seekable", "played"]) property(name, ranges);
  property(
    "currentTime",
    (playback) => playback.now(),
    (playback, time) => playback.seek(Math.max(Number(time) || 0, 0)),
  );
  method("play", (playback) => Promise.resolve(playback.play()));
  method("pause", (playback) => playback.stop());
  method("load", (playback) => playback.load());
  wrapAccessor(prototype, "src", null, (set) => {
    return function (url) {
      const playback = playbackOf(this);
      set.call(this, url);
      playback.load();
    };
  });
  prototype.canPlayType = (type) =>
    /^(audio|video)\/(x-)?(mpeg|mp3|mp4|m4a|aac|ogg|wav|webm|flac)/.test(type) ? "probably" : "";
  /** @param {string} [url] */
  function GameAudio(url) {
    const element = /** @type {HTMLMediaElement} */ (createElement.call(document, "audio"));
    element.setAttribute("preload", "auto");
    playbackOf(element);
    if (url !== undefined) element.src = url;
    return element;
  }
  page.Audio = Object.assign(GameAudio, { prototype: HTMLAudioElement.prototype });
  listen(window, MEDIA_EVENTS, (event) => {
    if (event.target instanceof HTMLMediaElement || event.target instanceof HTMLSourceElement)
      event.stopImmediatePropagation();
  });
}

function installSpeech() {
  const voice = page.speechSynthesis;
  const NativeUtterance = page.SpeechSynthesisUtterance;
  class Utterance extends EventTarget {
    constructor(text = "") {
      super();
      Object.assign(this, { text, lang: "", voice: null, volume: 1, rate: 1, pitch: 1 });
    }
  }
  defineHandlers(Utterance.prototype, "start end error boundary");
  /** @type {number[]} */
  let tasks = [];
  let silentAt = 0;
  const synthesis = Object.assign(new EventTarget(), {
    ...{ getVoices: () => [], pause: ignore, resume: ignore, paused: false, pending: false },
    /** @param {any} utterance */
    speak(utterance) {
      const { text, lang, volume, rate, pitch } = utterance;
      const wait = Math.max(silentAt - clock(), 0);
      const length = (String(text).length * SPOKEN_MS_PER_CHARACTER) / (rate || 1);
      silentAt = clock() + wait + length;
      tasks.push(
        queueTask(() => fire(utterance, "start"), wait),
        queueTask(() => fire(utterance, "end"), wait + length),
      );
      if (session.sound && !session.hurrying)
        quietly(() =>
          voice.speak(Object.assign(new NativeUtterance(text), { lang, volume, rate, pitch })),
        );
    },
    cancel() {
      tasks.forEach(cancelTask);
      [tasks, silentAt] = [[], 0];
      if (!config.unseen) voice?.cancel();
    },
  });
  defineGetter(synthesis, "speaking", () => clock() < silentAt);
  define(window, { speechSynthesis: synthesis, SpeechSynthesisUtterance: Utterance });
}

export function installMedia() {
  installMediaElements();
  installSpeech();
  // These follow the real decoder. Engines do without them, as in browsers that have none.
  remove(HTMLVideoElement.prototype, "requestVideoFrameCallback cancelVideoFrameCallback");
}
