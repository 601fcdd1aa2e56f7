// Key events, as an American keyboard sends them. Older games read `keyCode` and `which`.
import { define, fire, words } from "../frame/patch.js";
import { clock } from "./clock.js";
import { focusedElement } from "./focus.js";
import { pressKeyInForm, releaseKeyInForm, typeInForm } from "./forms.js";

const REPEAT_AFTER_MS = 500;
const REPEAT_EVERY_MS = 33;

/** Each is a code, its `keyCode`, and what it types without and with Shift. */
const KEY_TABLE = `Backspace:8 Tab:9 Enter:13 NumpadEnter:13 Shift:16 Control:17 Alt:18 Pause:19
  CapsLock:20 Escape:27 PageUp:33 PageDown:34 End:35 Home:36 ArrowLeft:37 ArrowUp:38 ArrowRight:39
  ArrowDown:40 Insert:45 Delete:46 Meta:91 ContextMenu:93 NumpadMultiply:106:** NumpadAdd:107:++
  NumpadSubtract:109:-- NumpadDecimal:110:.. NumpadDivide:111:// Semicolon:186:;: Equal:187:=+
  Comma:188:,< Minus:189:-_ Period:190:.> Slash:191:/? Backquote:192:\`~ BracketLeft:219:[{
  Backslash:220:\\| BracketRight:221:]} Quote:222:'" IntlBackslash:226:\\|`;

/** @type {Set<string>} */
const heldKeys = new Set();
let repeating = { code: "", due: Infinity };

/** @param {string} code @returns {{keyCode: number, types?: string, name?: string}} */
function lookUpKey(code) {
  const [, kind, last] = /^(Key|Digit|Numpad|F)([A-Z]|\d+)$/.exec(code) ?? [];
  if (kind === "Key") return { keyCode: last.charCodeAt(0), types: last.toLowerCase() + last };
  if (kind === "Digit") return { keyCode: 48 + +last, types: last + ")!@#$%^&*("[+last] };
  if (kind === "Numpad") return { keyCode: 96 + +last, types: last + last };
  if (kind === "F") return { keyCode: 111 + +last, name: code };
  if (code === "Space") return { keyCode: 32, types: "  " };
  const name = code.replace(/^(Shift|Control|Alt|Meta)(Left|Right)$/, "$1");
  const entry = words(KEY_TABLE).find((item) => item.startsWith(`${name}:`)) ?? ":0";
  const [, keyCode, types] = /:(\d+):?(.*)/.exec(entry) ?? [];
  return { keyCode: Number(keyCode), types, name: name.replace("Numpad", "") };
}

/** @type {Record<string, ReturnType<typeof lookUpKey>>} */
const knownKeys = {};
/** @param {string} code */
const describeKey = (code) => (knownKeys[code] ??= lookUpKey(code));

export function modifiers() {
  /** @param {string} name */
  const held = (name) => heldKeys.has(`${name}Left`) || heldKeys.has(`${name}Right`);
  return {
    shiftKey: held("Shift"),
    ctrlKey: held("Control"),
    altKey: held("Alt"),
    metaKey: held("Meta"),
  };
}

/** @param {string} code */
function keyOf(code) {
  const { types, name = "" } = describeKey(code);
  return types ? types[Number(modifiers().shiftKey)] : name;
}

/** @param {string} type @param {string} code @param {boolean} repeat @param {number} [charCode] */
function sendKey(type, code, repeat, charCode = 0) {
  const keyCode = charCode || describeKey(code).keyCode;
  const side = /^(?:Shift|Control|Alt|Meta)(Left|Right)$/.exec(code)?.[1];
  const event = new KeyboardEvent(type, {
    ...{ bubbles: true, cancelable: true, composed: true, view: window, ...modifiers() },
    ...{ code, key: keyOf(code), repeat },
    location: side ? (side === "Left" ? 1 : 2) : code.startsWith("Numpad") ? 3 : 0,
  });
  return fire(focusedElement(), define(event, { keyCode, charCode, which: keyCode }));
}

/** @param {string} code @param {boolean} repeat @returns {import("../frame/pump.js").Steps} */
function* pressKey(code, repeat) {
  const allowed = sendKey("keydown", code, repeat);
  yield;
  if (!allowed) return;
  const key = keyOf(code);
  const { ctrlKey, altKey, metaKey } = modifiers();
  if (key.length > 1 && key !== "Enter") pressKeyInForm(key);
  else if (!ctrlKey && !altKey && !metaKey) {
    if (sendKey("keypress", code, repeat, key === "Enter" ? 13 : key.charCodeAt(0)))
      typeInForm(key);
  }
  yield;
}

/** @param {string} code @param {boolean} down @returns {import("../frame/pump.js").Steps} */
export function* playKey(code, down) {
  if (down) {
    heldKeys.add(code);
    repeating = { code, due: clock() + REPEAT_AFTER_MS };
    yield* pressKey(code, false);
    return;
  }
  heldKeys.delete(code);
  if (repeating.code === code) repeating.due = Infinity;
  if (sendKey("keyup", code, false)) releaseKeyInForm(code);
  yield;
}

/** The key that was pressed last repeats while it is held. @returns {import("../frame/pump.js").Steps} */
export function* repeatKey() {
  if (clock() < repeating.due) return;
  repeating.due = Math.max(repeating.due + REPEAT_EVERY_MS, clock());
  yield* pressKey(repeating.code, true);
}
