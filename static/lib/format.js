const numbers = new Intl.NumberFormat("en");
const dates = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const months = new Intl.DateTimeFormat("en-GB", {
  month: "long",
  year: "numeric",
  timeZone: "UTC",
});
const spans = new Intl.RelativeTimeFormat("en");
/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["year", 31557600],
  ["month", 2629800],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

/** @param {number | null | undefined} value */
export const number = (value) => (value == null ? "–" : numbers.format(value));

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A key such as `best_chain` as words. @param {string} key */
export const words = (key) => key.replace(/^stats\./, "").replaceAll("_", " ");

/** @param {string} text */
export const capitalised = (text) => text.replace(/^./, (first) => first.toUpperCase());

/** @param {string} time */
export const date = (time) => dates.format(new Date(time));

/** @param {string} time */
export function relative(time) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  if (!unit) return seconds > 5 ? "within a minute" : "just now";
  return spans.format(Math.trunc(seconds / unit[1]), unit[0]);
}

/**
 * Frames as game time.
 * @param {number} frames
 * @param {number | undefined} fps 0 for a turn-based game; undefined for one that is gone
 * @param {number} [decimals]
 */
export function clock(frames, fps, decimals = 2) {
  if (!fps) return counted(frames, fps === 0 ? "move" : "frame");
  const pad = (/** @type {number} */ value, digits = 2) => String(value).padStart(digits, "0");
  // The allowance keeps 5,994 frames at 59.94 a second from falling just short of 100 seconds.
  const units = Math.floor((frames * 10 ** decimals) / fps + 1e-6);
  const seconds = Math.floor(units / 10 ** decimals);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const fraction = decimals ? `.${pad(units % 10 ** decimals, decimals)}` : "";
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(seconds % 60)}${fraction}`;
}

/** @typedef {import("./types.js").Board} Board */

/** @param {Board} board */
export function metricName({ metric, display, overall }) {
  if (overall?.by === "points") return "points";
  const isTime = display ? display.as === "time" : metric === "frames";
  return `${overall ? "total " : ""}${isTime ? "time" : words(metric)}`;
}

/**
 * A value as its board shows it. server/boards/display.c does the same.
 * @param {Board} board
 * @param {number | undefined} fps
 * @param {number | null} value
 */
export function metricValue({ metric, display }, fps, value) {
  if (value === null) return number(value);
  const frames = metric === "frames";
  if (!display) return frames ? clock(value, fps) : number(value);
  const { as, decimals, unit } = display;
  if (frames && as === "time") return `${clock(value, fps, decimals)} ${fps ? unit : ""}`.trim();
  // By its digits, as a division could round the last of them.
  const digits = String(Math.abs(value)).padStart(decimals + 1, "0");
  const whole = Number(digits.slice(0, digits.length - decimals));
  const sign = value < 0 ? "-" : "";
  const fraction = decimals ? `.${digits.slice(-decimals)}` : "";
  return `${sign}${as === "time" ? clock(whole, 1, 0) : number(whole)}${fraction} ${unit}`.trim();
}

/**
 * A period by the board's own calendar, whatever the reader's time zone. "" where it never resets.
 * @param {Board | undefined} board
 * @param {string} period its id
 */
export function periodName(board, period) {
  const [, month, day, time] = /^(\d{4}-\d\d)(-\d\d)?(?:-(\d{6}))?$/.exec(period) ?? [];
  const start = new Date(`${month}${day ?? "-01"}T00:00Z`);
  if (!month || Number.isNaN(start.getTime())) return "";
  if (!day) return months.format(start);
  if (time) return `${days.format(start)}, ${time.replace(/..(?!$)/g, "$&:")} UTC`;
  return `${board?.reset === "weekly" ? "Week of " : ""}${days.format(start)}`;
}

/** A board's rules, a few words each. @param {Board} board */
export function boardRules(board) {
  const { reset, seed, players, overall, zone } = board;
  const local = zone === "UTC" ? "" : `, ${words(zone.split("/").at(-1) ?? zone)} time`;
  return [
    overall && (board.order === "asc" ? "most levels" : "all levels"),
    `${board.order === "asc" ? "lowest" : "highest"} ${metricName(board)}`,
    players > 1 && `${players} players`,
    reset !== "never" &&
      `resets ${typeof reset === "string" ? reset + local : `every ${number(reset.every)} s`}`,
    (seed === "period" || typeof seed === "number") && "one seed for all",
    (seed === "ticket" || board.tickets === "required") && "tickets required",
    board.archived ? "archived" : board.closed && !overall && "closed",
  ].filter(Boolean);
}
