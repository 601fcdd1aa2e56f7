// Turns real input into rows of lanes. The game never sees a real event: in live play too, its
// events are made from the rows (doors/input.js).
//
// A frame plays its changes in a fixed order: the pointer moves, and then the buttons change in the
// order of their numbers. A real change that would be played out of turn, or that would undo another
// of the same frame, waits for the next frame. So no tap is lost, and typing keeps its order.
import { BUTTON_BITS } from "../protocol.js";
import { pointerLock, takeRealLock } from "../doors/pointer-lock.js";
import { hashTargetAt } from "../doors/target.js";
import { axisIn, axisList, buttonNames, keyLanes, laneOf, wrapped } from "./lanes.js";
import { intercept, real } from "./patch.js";
import { config, session, tellHost } from "./session.js";

const WHEEL_NOTCH_PIXELS = 100;
/** With these a browser itself scrolls, edits a field or closes a dialog, which no replay would. */
const PAGE_KEYS = /^(Escape|Backspace|Delete|Home|End|Page.*|Arrow.*| )$/;
/** A key that the game does not declare stands for its twin, if the game declares that. */
const TWIN_KEYS = new Map([
  ["ShiftRight", "ShiftLeft"],
  ["ControlRight", "ControlLeft"],
  ["AltRight", "AltLeft"],
  ["NumpadEnter", "Enter"],
]);

/** @type {({button: number, down: boolean} | {lane: number, value: number, relative: boolean})[]} */
let changes = [];
/** @type {Set<number>} The buttons that are down once all of `changes` has been played. */
const pressed = new Set();
/** @type {(number | undefined)[]} The pointer ids of the first and the second finger. */
const fingers = [];
let wheelNotches = 0;
let startsAfresh = false;

/** @param {string} code @param {boolean} down @returns {boolean} whether the game declares it */
export function recordButton(code, down) {
  let button = buttonNames.indexOf(code);
  if (button < 0) button = buttonNames.indexOf(TWIN_KEYS.get(code) ?? "");
  if (button >= 0 && session.live && pressed.has(button) !== down) {
    if (down) pressed.add(button);
    else pressed.delete(button);
    changes.push({ button, down });
  }
  return button >= 0;
}

/** @param {string} name @param {number} value */
export function recordAxis(name, value, relative = false) {
  const lane = laneOf(name);
  if (lane > 0 && session.live) changes.push({ lane, value: Math.round(value), relative });
}

/** Play goes on with nothing held, since nobody knows what is held now. */
export function startRecording() {
  pressed.clear();
  fingers.length = wheelNotches = 0;
  changes = [];
  startsAfresh = true;
}

/** @param {number[]} row @param {number} button @param {boolean} down */
function setButton(row, button, down) {
  if (button < BUTTON_BITS) {
    row[0] = down ? row[0] | (1 << button) : row[0] & ~(1 << button);
    return;
  }
  const key = button - BUTTON_BITS + 1;
  const held = keyLanes.map((lane) => row[lane]).filter((other) => other && other !== key);
  if (down) held.push(key);
  // When every lane is taken, the key that has been held longest is let go.
  const kept = held.slice(-keyLanes.length);
  keyLanes.forEach((lane, i) => (row[lane] = kept[i] ?? 0));
}

/** @param {number[]} previous @returns {number[]} */
export function recordRow(previous) {
  const row = previous.slice();
  if (startsAfresh) {
    startsAfresh = false;
    for (let lane = 0; lane < row.length; lane++)
      if (!/^[xy]2?$/.test(axisList[lane - 1]?.name)) row[lane] = 0;
    if (row.some((value, lane) => value !== previous[lane])) return row;
  }
  let taken = 0;
  let lastButton = -1;
  let clicked = false;
  for (const change of changes) {
    if ("button" in change) {
      if (change.button <= lastButton) break;
      lastButton = change.button;
      clicked ||= /^(Mouse|Touch)/.test(buttonNames[lastButton]);
      setButton(row, change.button, change.down);
    } else {
      const { lane, value, relative } = change;
      const { min, max } = axisList[lane - 1];
      const next = relative ? wrapped(row[lane] + value) : value;
      if (clicked && next !== row[lane]) break;
      row[lane] = Math.max(min, Math.min(max, next)) + 0;
    }
    taken++;
  }
  changes.splice(0, taken);
  const wheel = laneOf("wheel");
  if (wheel > 0) {
    const { min, max } = axisList[wheel - 1];
    row[wheel] = Math.max(min, Math.min(max, Math.trunc(wheelNotches))) + 0;
    wheelNotches %= 1;
  }
  if (clicked || axisIn(row, "wheel") || hasMoved(previous, row)) recordTarget(row);
  return row;
}

/** @param {number[]} before @param {number[]} after */
const hasMoved = (before, after) =>
  ["x", "y"].some((name) => axisIn(before, name) !== axisIn(after, name));

/** @param {number[]} row */
function recordTarget(row) {
  const lane = laneOf("target");
  if (lane > 0)
    row[lane] = pointerLock.element ? 0 : hashTargetAt(axisIn(row, "x"), axisIn(row, "y"));
}

/** Whether a key goes to another page or tab. @param {KeyboardEvent} event */
const navigates = ({ key, altKey, metaKey, ctrlKey }) =>
  altKey || metaKey ? /^(ArrowLeft|ArrowRight|Home)$/.test(key) : ctrlKey && key.startsWith("Page");

/** @param {KeyboardEvent} event */
function hearKey(event) {
  const selectsAll = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "a";
  if (selectsAll || (PAGE_KEYS.test(event.key) && !navigates(event))) event.preventDefault();
  const down = event.type === "keydown";
  const control = event.ctrlKey && !buttonNames.includes("ControlLeft");
  if (down && (event.metaKey || control)) return; // The browser's own shortcuts stay its own.
  const declared = recordButton(event.code, down);
  // Tab would scroll to the page's next link, so it leaves the game at once.
  const leaves = event.key === "Tab" && !(declared && session.live);
  if ((declared && session.live) || leaves) event.preventDefault();
  if (leaves && down) tellHost("leave");
  if (down && !event.repeat && (!declared || !session.live || event.code === "Escape"))
    tellHost("key", { code: event.code });
}

/** @param {PointerEvent} event */
function hearFinger(event) {
  const touches = ["Touch0", "Touch1"].filter((name) => buttonNames.includes(name));
  const names = touches.length ? touches : ["Mouse0"];
  let finger = fingers.indexOf(event.pointerId);
  if (event.type === "pointerdown") finger = names.findIndex((_, i) => fingers[i] === undefined);
  if (finger < 0) return;
  const down = event.type === "pointerdown" || event.type === "pointermove";
  fingers[finger] = down ? event.pointerId : undefined;
  if (event.type !== "pointercancel") {
    recordAxis(finger ? "x2" : "x", event.clientX);
    recordAxis(finger ? "y2" : "y", event.clientY);
  }
  recordButton(names[finger], down);
}

/** @param {PointerEvent} event */
function hearPointer(event) {
  if (event.type === "pointerdown") {
    real.focus();
    takeRealLock();
  }
  if (event.pointerType === "touch") return hearFinger(event);
  const locked = pointerLock.element !== null;
  recordAxis("x", locked ? event.movementX : event.clientX, locked);
  recordAxis("y", locked ? event.movementY : event.clientY, locked);
  const touchOnly = !buttonNames.includes("Mouse0");
  recordButton(touchOnly ? "Touch0" : "Mouse0", (event.buttons & 1) !== 0);
  recordButton("Mouse1", (event.buttons & 4) !== 0);
  recordButton("Mouse2", (event.buttons & 2) !== 0);
}

/** @param {WheelEvent} event */
function hearWheel(event) {
  event.preventDefault();
  if (!session.live) return;
  wheelNotches += event.deltaMode ? Math.sign(event.deltaY) : event.deltaY / WHEEL_NOTCH_PIXELS;
}

/** @param {Event} event */
function hearBlur(event) {
  if (event.target !== window) return;
  for (const button of [...pressed].sort((a, b) => a - b)) recordButton(buttonNames[button], false);
  tellHost("blur");
}

export function installRecorder() {
  intercept(window, "keydown keyup", hearKey);
  intercept(window, "pointerdown pointermove pointerup pointercancel", hearPointer);
  intercept(window, "wheel", hearWheel);
  intercept(window, "blur", hearBlur);
  intercept(
    window,
    `mousedown mouseup click auxclick dblclick contextmenu keypress touchstart touchmove touchend
     dragstart dragover drop selectstart beforeinput paste cut`,
    (event) => event.cancelable && event.preventDefault(),
  );
  intercept(
    window,
    `mousemove mouseover mouseout mouseenter mouseleave pointerover pointerout pointerenter
     pointerleave pointerrawupdate gotpointercapture lostpointercapture touchcancel mousewheel
     DOMMouseScroll MozMousePixelScroll dragenter dragleave copy focus focusin focusout select
     selectionchange compositionstart compositionupdate compositionend`,
  );
  // A listener for these has the browser poll its gamepads, and the server's has none.
  if (!config.unseen) intercept(window, "gamepadconnected gamepaddisconnected");
}
