// The game's event loop, and the host's commands that drive it.
import { advanceAnimations, adoptAnimations, resetAnimations } from "../doors/animations.js";
import { followSound } from "../doors/audio.js";
import { frameTime, setClock } from "../doors/clock.js";
import {
  documentLoaded,
  finishDocument,
  scriptsAreLoading,
  waitForScripts,
} from "../doors/elements.js";
import { playInput } from "../doors/input.js";
import { deliverLoads, loadsAreWaiting } from "../doors/loading.js";
import { followMedia } from "../doors/media.js";
import { noticeHashChange } from "../doors/navigation.js";
import { runObservers } from "../doors/observers.js";
import { releaseRealLock } from "../doors/pointer-lock.js";
import { announceScrolling, settleScrolling } from "../doors/scrolling.js";
import { advanceSvg } from "../doors/svg.js";
import { runAnimationFrames, runTimers } from "../doors/timers.js";
import { gameErrors } from "./errors.js";
import { emptyRow } from "./lanes.js";
import { listen, real } from "./patch.js";
import { BETWEEN_FRAMES, IDLE, preparePump, stepAtRefresh, wake } from "./pump.js";
import { recordAxis, recordButton, recordRow, startRecording } from "./recorder.js";
import { expressionFindings, readResult, runState, stateHash, tryExpression } from "./result.js";
import { config, frameLength, session, tellHost } from "./session.js";
import { expectTrace, traceFindings, traceFrameEnd } from "./trace.js";

/** @typedef {import("./pump.js").Steps} Steps */

/** Loads that ask for further loads are followed this far before the first frame. */
const MAX_LOADING_ROUNDS = 100;
/** A seek draws its last frames, so that trails and slow layers are whole. */
const DRAWN_FRAMES = 30;
/** After a longer hitch, live play goes on from where it was and does not race to catch up. */
const MAX_CATCH_UP_MS = 250;
const PROGRESS_EVERY_MS = 100;

let row = emptyRow();
/** @type {number[][]} Each is a frame and then the lanes that hold from there. */
let replayEvents = [];
let nextEvent = 0;
let targetFrame = 0;
/** @type {number[][]} */
let unsentRows = [];
/** @type {string[]} */
let unsentHashes = [];
let lastReport = 0;
/** @type {number[]} The commands to answer once the loop stands still. */
let unanswered = [];
let pacing = false;
let liveSpeed = 1;
let liveUntil = Infinity;

function reportFrames() {
  tellHost("frames", { state: runState, rows: unsentRows, hashes: unsentHashes });
  unsentRows = [];
  unsentHashes = [];
  lastReport = real.now();
}

function nextRecordedRow() {
  row = recordRow(row);
  unsentRows.push(row);
  return row;
}

function nextReplayedRow() {
  for (; replayEvents[nextEvent]?.[0] <= session.frame; nextEvent++)
    row = replayEvents[nextEvent].slice(1);
  return row;
}

/** @returns {Steps} */
function* deliverAllLoads() {
  for (let round = 0; round < MAX_LOADING_ROUNDS; round++) {
    if (scriptsAreLoading()) yield waitForScripts();
    if (!loadsAreWaiting()) return;
    yield* deliverLoads();
  }
}

/** @returns {Steps} */
function* loadPage() {
  yield documentLoaded;
  yield* deliverAllLoads();
  resetAnimations();
  yield* finishDocument();
  yield* deliverAllLoads();
  adoptAnimations();
  readResult();
  if (config.trace) traceFrameEnd();
}

/** @returns {Steps} */
function* playFrame() {
  // A pause or a take-over may come while the frame waits for its loads, and holds from the next.
  const replayed = session.live ? null : nextReplayedRow();
  if (loadsAreWaiting()) yield* deliverLoads();
  yield* playInput(replayed ?? nextRecordedRow());
  if (scriptsAreLoading()) yield waitForScripts();
  const end = frameTime(session.frame + 1);
  yield* runTimers(end);
  setClock(end);
  yield* announceScrolling();
  yield* advanceAnimations();
  yield* advanceSvg();
  yield* runAnimationFrames(end);
  yield* runObservers();
  noticeHashChange();
  adoptAnimations();
  settleScrolling();
  session.frame++;
  readResult();
  if (config.hashEvery && session.frame % config.hashEvery === 0) unsentHashes.push(stateHash());
  if (config.trace) traceFrameEnd();
}

/** @returns {Steps} */
function* eventLoop() {
  yield* loadPage();
  reportFrames();
  tellHost("ready");
  for (;;) {
    const from = session.frame;
    while (session.frame < targetFrame && !runState.ended && !session.abandoned) {
      const hurrying = config.unseen || targetFrame - session.frame > DRAWN_FRAMES;
      if (hurrying !== session.hurrying) {
        session.hurrying = hurrying;
        followSound();
        followMedia();
      }
      yield* playFrame();
      if (session.frame % 16 === 0 && real.now() - lastReport > PROGRESS_EVERY_MS) reportFrames();
      if (!runState.ended) yield BETWEEN_FRAMES;
    }
    if (runState.ended && session.live) stopLivePlay();
    if (session.frame > from) reportFrames();
    for (const id of unanswered) tellHost("answer", { id });
    unanswered = [];
    yield IDLE;
  }
}

/** Asks for as many frames at each refresh as the real clock has moved on. */
function pace() {
  let last = NaN;
  let owed = 0.5; // Half a frame in hand keeps a display of the game's own rate from stuttering.
  /** @param {number} time */
  function onRefresh(time) {
    pacing = session.live;
    if (!pacing) return;
    owed += (Math.min(time - last || 0, MAX_CATCH_UP_MS) * liveSpeed) / frameLength();
    last = time;
    const most = session.frame + Math.min(Math.ceil(MAX_CATCH_UP_MS / frameLength()), DRAWN_FRAMES);
    targetFrame = Math.min(targetFrame + Math.floor(owed), most, liveUntil);
    owed %= 1;
    stepAtRefresh(onRefresh);
  }
  if (!pacing) stepAtRefresh(onRefresh);
  pacing = true;
}

function stopLivePlay() {
  session.live = false;
  targetFrame = session.frame;
  releaseRealLock();
}

/** @type {Record<string, (command: any) => void>} */
const COMMANDS = {
  load({ events, expect }) {
    replayEvents = events;
    nextEvent = 0;
    if (expect) expectTrace(expect);
  },
  seek({ id, frame }) {
    stopLivePlay();
    targetFrame = frame;
    unanswered.push(id);
    wake();
  },
  play({ speed, until }) {
    [liveSpeed, liveUntil] = [speed, until];
    if (session.live || runState.ended) return;
    replayEvents = [];
    targetFrame = session.frame;
    session.live = true;
    startRecording();
    pace();
  },
  pause({ id }) {
    stopLivePlay();
    unanswered.push(id);
    wake();
  },
  press: ({ code, down }) => recordButton(code, down),
  axis: ({ name, value }) => recordAxis(name, value),
  sound({ on }) {
    session.sound = on;
    followSound();
    followMedia();
  },
  focus: () => real.focus(),
  evaluate: ({ id, sources }) => tellHost("answer", { id, value: sources.map(tryExpression) }),
  findings({ id }) {
    const value = {
      errors: gameErrors,
      ...expressionFindings(),
      ...(config.trace && traceFindings()),
    };
    tellHost("answer", { id, value });
  },
};

export function prepareRun() {
  tellHost("started");
  expectTrace(config.expect);
  listen(window, "message", (event) => {
    event.stopImmediatePropagation();
    if (event.source === real.parent) COMMANDS[event.data?.runjudge]?.(event.data);
  });
  preparePump(eventLoop(), (error) => tellHost("failure", { message: String(error) }));
}
