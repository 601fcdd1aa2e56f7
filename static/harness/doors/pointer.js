// Mouse and pointer events, sent to whatever is under the recorded position.
import { buttonNames, wrapped } from "../frame/lanes.js";
import { define, defineGetter, fire, real, wrapAccessor } from "../frame/patch.js";
import { clock } from "./clock.js";
import { focusAround } from "./focus.js";
import { clickInForm, dragInForm } from "./forms.js";
import { modifiers } from "./keyboard.js";
import { pointerLock } from "./pointer-lock.js";
import { dismissBeside } from "./popovers.js";
import { withAncestors } from "./shadows.js";
import { markState, showCursorOf } from "./styles.js";
import { targetAt } from "./target.js";

const DOUBLE_CLICK_MS = 400;
const DRAG_DISTANCE = 4;
const BUTTON_MASKS = [1, 4, 2];

const mouse = {
  /** Where the lanes last were. Under pointer lock they move on while `x` and `y` stand still. */
  lanes: [0, 0],
  x: 0,
  y: 0,
  buttons: 0,
  tapping: false,
  /** @type {Element[]} What it is over, and all that holds that, from the inside out. */
  over: [],
  /** @type {(Element | undefined)[]} What each button was pressed on. */
  pressedOn: [],
  pressedAt: [0, 0],
  /** @type {Element | null} */
  captor: null,
  lastClick: { time: -Infinity, x: 0, y: 0, count: 0 },
  /** @type {{source: Element, dataTransfer: DataTransfer, accepted: boolean} | null} */
  drag: null,
};

/** @param {number} x @param {number} y */
export const pointerFields = (x, y) => ({
  ...{ bubbles: true, cancelable: true, composed: true, view: window, ...modifiers() },
  ...{ clientX: x, clientY: y, screenX: x, screenY: y },
});

/** @param {Element} target @param {string} type @param {Record<string, any>} [fields] */
function sendMouse(target, type, fields = {}) {
  if (mouse.tapping && type.startsWith("pointer")) return true;
  const { movementX = 0, movementY = 0, dataTransfer } = fields;
  const init = {
    ...pointerFields(mouse.x, mouse.y),
    ...{ buttons: mouse.buttons, pointerId: 1, pointerType: "mouse", isPrimary: true },
    ...{ pressure: mouse.buttons ? 0.5 : 0, ...fields },
  };
  if (!type.startsWith("pointer") && target.closest(":is(button, input, select):disabled"))
    return false;
  const Kind = type.startsWith("pointer") ? PointerEvent : dataTransfer ? DragEvent : MouseEvent;
  const which = fields.button >= 0 ? fields.button + 1 : Number(mouse.buttons & 1);
  const event = define(new Kind(type, init), { movementX, movementY, which });
  return fire(target, dataTransfer ? define(event, { dataTransfer }) : event);
}

/** Finds what the pointer is over now, and tells what it has left and entered. */
function updateHover() {
  if (!mouse.captor?.isConnected) mouse.captor = null;
  const target = pointerLock.element ?? mouse.captor ?? targetAt(mouse.x, mouse.y);
  showCursorOf(target);
  const before = mouse.over;
  if (target === before[0]) return target;
  const after = (mouse.over = withAncestors(target));
  const left = before.filter((element) => !after.includes(element));
  const entered = after.filter((element) => !before.includes(element)).reverse();
  for (const element of left) markState(element, "hover", false);
  for (const element of entered) markState(element, "hover", true);
  for (const device of ["pointer", "mouse"]) {
    if (before[0]) sendMouse(before[0], `${device}out`, { relatedTarget: target });
    for (const element of left)
      sendMouse(element, `${device}leave`, { bubbles: false, relatedTarget: target });
    sendMouse(target, `${device}over`, { relatedTarget: before[0] });
    for (const element of entered)
      sendMouse(element, `${device}enter`, { bubbles: false, relatedTarget: before[0] });
  }
  return target;
}

function beginDrag() {
  const source = mouse.pressedOn[0]?.closest("[draggable=true]");
  const distance = Math.abs(mouse.x - mouse.pressedAt[0]) + Math.abs(mouse.y - mouse.pressedAt[1]);
  if (!source || distance < DRAG_DISTANCE) return;
  const dataTransfer = new DataTransfer();
  if (sendMouse(source, "dragstart", { dataTransfer }))
    mouse.drag = { source, dataTransfer, accepted: false };
}

/** @param {NonNullable<typeof mouse.drag>} drag */
function continueDrag(drag) {
  const { source, dataTransfer } = drag;
  const [before, target] = [mouse.over[0], targetAt(mouse.x, mouse.y)];
  sendMouse(source, "drag", { dataTransfer });
  if (target !== before) {
    for (const element of mouse.over) markState(element, "hover", false);
    mouse.over = [target];
    sendMouse(target, "dragenter", { dataTransfer });
    sendMouse(before, "dragleave", { dataTransfer });
  }
  drag.accepted = !sendMouse(target, "dragover", { dataTransfer });
}

/** @param {number} x @param {number} y @returns {import("../frame/pump.js").Steps} */
export function* movePointer(x, y) {
  const movement = {
    movementX: wrapped(x - mouse.lanes[0]),
    movementY: wrapped(y - mouse.lanes[1]),
  };
  if (!movement.movementX && !movement.movementY) return;
  mouse.lanes = [x, y];
  if (!pointerLock.element) [mouse.x, mouse.y] = [x, y];
  if (buttonNames.includes("Touch0") && !buttonNames.includes("Mouse0")) return;
  if (!mouse.drag) beginDrag();
  if (mouse.drag) return yield continueDrag(mouse.drag);
  const target = updateHover();
  sendMouse(target, "pointermove", { button: -1, ...movement });
  yield;
  sendMouse(target, "mousemove", movement);
  if (mouse.pressedOn[0]) dragInForm(mouse.pressedOn[0], mouse.x);
  yield;
}

/** @param {number} button @returns {import("../frame/pump.js").Steps} */
function* pressMouseButton(button) {
  const target = updateHover();
  const { time, x, y, count } = mouse.lastClick;
  const again =
    clock() - time < DOUBLE_CLICK_MS &&
    Math.abs(x - mouse.x) + Math.abs(y - mouse.y) < DRAG_DISTANCE;
  const detail = again ? count + 1 : 1;
  mouse.lastClick = { time: clock(), x: mouse.x, y: mouse.y, count: detail };
  const first = mouse.buttons === 0;
  mouse.buttons |= BUTTON_MASKS[button];
  mouse.pressedOn[button] = target;
  mouse.pressedAt = [mouse.x, mouse.y];
  if (button === 0) for (const element of mouse.over) markState(element, "active", true);
  sendMouse(target, first ? "pointerdown" : "pointermove", { button });
  yield;
  if (sendMouse(target, "mousedown", { button, detail })) {
    focusAround(target);
    if (button === 0) dragInForm(target, mouse.x);
  }
  yield;
  if (button === 2) yield void sendMouse(target, "contextmenu", { button });
}

/** @param {number} button @returns {import("../frame/pump.js").Steps} */
function* releaseMouseButton(button) {
  const pressedOn = withAncestors(mouse.pressedOn[button]);
  mouse.pressedOn[button] = undefined;
  mouse.buttons &= ~BUTTON_MASKS[button];
  if (button === 0) for (const element of pressedOn) markState(element, "active", false);
  if (mouse.drag && button === 0) {
    const { source, dataTransfer, accepted } = mouse.drag;
    mouse.drag = null;
    sendMouse(mouse.over[0], accepted ? "drop" : "dragleave", { dataTransfer });
    return yield void sendMouse(source, "dragend", { dataTransfer });
  }
  const target = updateHover();
  const detail = mouse.lastClick.count;
  dismissBeside([...pressedOn, ...withAncestors(target)], [mouse.pressedAt, [mouse.x, mouse.y]]);
  sendMouse(target, mouse.buttons ? "pointermove" : "pointerup", { button });
  if (!mouse.buttons) mouse.captor = null;
  yield;
  sendMouse(target, "mouseup", { button, detail });
  yield;
  const releasedOn = withAncestors(target);
  const clicked = pressedOn.find((element) => releasedOn.includes(element));
  if (!clicked) return;
  if (sendMouse(clicked, button ? "auxclick" : "click", { button, detail }) && !button)
    clickInForm(clicked);
  yield;
  if (detail === 2 && !button) yield void sendMouse(clicked, "dblclick", { button, detail });
}

/**
 * @param {number} button @param {boolean} down
 * @param {boolean} [tap] it stands for a finger, whose pointer events have been sent
 * @returns {import("../frame/pump.js").Steps}
 */
export function* playMouseButton(button, down, tap = false) {
  mouse.tapping = tap;
  yield* down ? pressMouseButton(button) : releaseMouseButton(button);
  mouse.tapping = false;
}

/** @param {number} notches @returns {import("../frame/pump.js").Steps} */
export function* playWheel(notches) {
  const target = updateHover();
  const init = { ...pointerFields(mouse.x, mouse.y), deltaY: notches * 100 };
  const legacy = { wheelDelta: notches * -120, wheelDeltaY: notches * -120, wheelDeltaX: 0 };
  const allowed = ["wheel", "mousewheel"].map((type) =>
    fire(target, define(new WheelEvent(type, init), legacy)),
  );
  yield;
  if (allowed.includes(false)) return;
  const scrolls = (/** @type {Element} */ element) =>
    element.scrollHeight > element.clientHeight &&
    /auto|scroll/.test(real.getComputedStyle(element).overflowY);
  mouse.over.find(scrolls)?.scrollBy(0, init.deltaY);
}

export function installPointer() {
  define(Element.prototype, {
    /** @this {Element} */
    setPointerCapture() {
      if (mouse.buttons) mouse.captor = this;
    },
    releasePointerCapture: () => void (mouse.captor = null),
    /** @this {Element} */
    hasPointerCapture() {
      return mouse.captor === this;
    },
  });
  for (const axis of ["X", "Y"]) {
    wrapAccessor(MouseEvent.prototype, `offset${axis}`, (get) => {
      return function () {
        return Math.round(get.call(this)) + 0;
      };
    });
    defineGetter(MouseEvent.prototype, `layer${axis}`, function () {
      return this[`offset${axis}`];
    });
  }
  define(PointerEvent.prototype, {
    getCoalescedEvents() {
      return [this];
    },
  });
}
