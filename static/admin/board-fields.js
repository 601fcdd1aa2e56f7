// A board's settings as a form, and back. The server is the judge of the values.

/**
 * @typedef {object} Field
 * @property {string} name the setting, or a part of one after a dot
 * @property {string} help
 * @property {string[]} [choices]
 * @property {string} [label]
 * @property {"text" | "list"} [kind] otherwise JSON if it is an object, or else text
 * @property {string[]} [only] the forms that have it: of a "new" board, a "board" or its "levels"
 */

const YES_NO = ["true", "false"];

/** @type {Record<string, Field[]>} */
export const FIELD_GROUPS = {
  "The game": [
    { name: "title", kind: "text", help: "as players see it", only: ["new", "board"] },
    { name: "game", kind: "text", help: "its id" },
    { name: "players", help: "in one run" },
    { name: "default_version", kind: "text", help: "for uploads that name none" },
    { name: "versions", kind: "list", help: "those it takes and ranks together, apart by commas" },
    { name: "seed", help: "any, period, ticket or a number" },
    { name: "start", help: 'pinned values, as {"lives": 3}', only: ["new", "board"] },
    { name: "free_start", kind: "list", help: "start values that players choose" },
  ],
  Ranking: [
    { name: "metric", kind: "text", help: "score, frames or stats.NAME" },
    { name: "order", choices: ["desc", "asc"], help: "desc puts the highest first" },
    { name: "tiebreak", help: 'as {"metric": "frames", "order": "asc"}' },
    { name: "outcomes", kind: "list", help: "of playing, won and lost" },
    { name: "reset", help: 'never, daily, weekly, monthly or {"every", "from"}' },
    { name: "zone", kind: "text", help: "where midnight is, as America/New_York" },
    { name: "grace", help: "seconds that an ended period takes runs" },
    { name: "keep", help: "runs for each player and period, or all" },
    { name: "closed", choices: YES_NO, help: "takes no more runs" },
  ],
  "How a value is shown": [
    {
      name: "display.as",
      label: "shown as",
      choices: ["number", "time"],
      help: "a time is in seconds",
    },
    { name: "display.decimals", label: "decimals", help: "with 2, a score of 1250 shows as 12.50" },
    { name: "display.unit", label: "unit", kind: "text", help: "as m or laps" },
  ],
  Levels: [
    {
      name: "each",
      kind: "text",
      only: ["new"],
      help: "a start value: makes a board ID-N for each N",
    },
    {
      name: "overall.of",
      label: "overall of",
      kind: "text",
      only: ["new", "board"],
      help: "an ID: this board adds up the boards ID-N",
    },
    {
      name: "overall.by",
      label: "overall by",
      choices: ["sum", "points"],
      only: ["new", "board"],
      help: "bests, or points for places",
    },
    {
      name: "overall.points",
      label: "points",
      kind: "list",
      only: ["new", "board"],
      help: "for first place onwards; 100, 99… unless given",
    },
  ],
  Cheating: [
    { name: "guests", choices: YES_NO, help: "a name without a token may post" },
    { name: "signed_in", choices: YES_NO, help: "only players with an account may post" },
    {
      name: "tickets",
      choices: ["optional", "required"],
      help: "a seed and a start time from the server",
    },
    { name: "seal_every", help: "frames between seals" },
    { name: "duplicates", choices: ["reject", "flag"], help: "a second player's identical run" },
    { name: "review", choices: ["none", "flagged"], help: "runs to hold for an admin" },
    { name: "review_top", help: "also hold what would enter the top N" },
    {
      name: "replays",
      choices: ["public", "after_period", "private"],
      help: "who may see the play",
    },
  ],
};

/** @typedef {Record<string, any> | null} Settings null for a board that is not made yet */

/**
 * What a field holds at first. A default that follows other settings is left empty, and is its hint.
 * @param {Field} field
 * @param {Settings} board
 */
export function fieldText({ name, kind }, board) {
  const value = name.split(".").reduce((part, key) => part?.[key], board) ?? "";
  const list = kind === "list" && Array.isArray(value);
  const text = list ? value.join(", ") : typeof value === "string" ? value : JSON.stringify(value);
  return board?.defaults.includes(name) ? { text: "", hint: text } : { text, hint: "" };
}

/**
 * @param {Field} field
 * @param {string} text
 */
function fieldValue({ name, kind, help }, text) {
  if (kind === "list") return text.split(/[\s,]+/).filter(Boolean);
  if (kind === "text" || !text.startsWith("{")) return text;
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(
      `The field "${name}" cannot be read. Check its braces and quotes: it takes ${help}.`,
      {
        cause: error,
      },
    );
  }
}

/**
 * The settings that differ from the board's. One that was emptied is null, and so takes its default.
 * @param {Record<string, string>} form
 * @param {Settings} board
 */
export function readChanges(form, board) {
  const fields = Object.values(FIELD_GROUPS)
    .flat()
    .filter(({ name }) => name in form);
  const textOf = (/** @type {Field} */ { name }) => form[name].trim();
  /** @type {Record<string, any>} */
  const changes = {};
  for (const field of fields)
    if (textOf(field) !== fieldText(field, board).text.trim())
      changes[field.name.split(".")[0]] = null;
  for (const field of fields) {
    const [setting, part] = field.name.split(".");
    if (!(setting in changes) || !textOf(field)) continue;
    const value = fieldValue(field, textOf(field));
    changes[setting] = part ? { ...changes[setting], [part]: value } : value;
  }
  if (changes.overall?.by === "sum") delete changes.overall.points;
  return changes;
}
