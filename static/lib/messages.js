// The server words its refusals for developers. These are the same in players' words.
import { capitalised } from "./format.js";

/** @typedef {{status?: number, code?: string, detail?: string}} Refusal */

const LATER = "Try again in a moment.";
const AGAIN = "Play again to set a new one.";
const ELSEWHERE = "Choose another board.";
const TELL = "If this keeps happening, tell the game's developer.";

/** By code: what happened, and what to do. */
const WORDS = new Map(
  Object.entries({
    offline: ["The server did not answer.", "Check your connection, and try again."],
    bad_reply: [
      "Something other than this server answered.",
      "Check your connection, and try again.",
    ],
    rate_limited: ["The server has had too many requests from you.", "Try again in a minute."],
    overloaded: ["The server is busy.", LATER],
    storage_unavailable: ["The server cannot reach its scores just now.", LATER],
    internal_error: ["Something went wrong on the server.", LATER],
    provider_unavailable: ["The sign-in service is not answering.", LATER],
    game_unavailable: ["The server cannot run this game just now.", "Try again later."],
    verifier_failed: [
      "The server could not play this run, which is no fault of the player's.",
      "It will try again.",
    ],
    too_large: [
      "That is larger than this server takes.",
      "Choose a smaller file or a shorter run.",
    ],
    banned: ["This player is banned here.", "Ask the site's admin if that is a mistake."],
    guests_not_allowed: ["This board takes no guests.", "Play under a name of your own."],
    sign_in_required: [
      "This board takes only players who have signed in with an account.",
      "Sign in first.",
    ],
    name_taken: [
      "That name is taken, looks like one that is, or is not allowed.",
      "Choose another.",
    ],
    board_closed: ["This board is closed.", ELSEWHERE],
    duplicate_replay: ["Another player sent this very run first.", "Play one of your own."],
    run_removed: ["An admin has removed this run.", "Ask them if that is a mistake."],
    invalid_replay: [
      "This is not a replay that the server can read.",
      "Choose a file that the game saved.",
    ],
    wrong_game: [
      "This run is of a game that is not taken here.",
      "Check that this is the game's own site.",
    ],
    unknown_version: [
      "This run is of a version of the game that is not taken here.",
      "Update the game, or load this page again.",
    ],
    wrong_seed: [
      "This run was played on another course than the board's, or its day or week is over.",
      AGAIN,
    ],
    wrong_start: ["This run does not start the way that the board does.", ELSEWHERE],
    wrong_players: ["This run has another number of players than the board.", ELSEWHERE],
    wrong_outcome: ["This board does not count a run that ends this way.", AGAIN],
    score_mismatch: ["When the server played this run, it reached a different score.", TELL],
    illegal_input: ["This run has a move that the game does not allow.", TELL],
    seal_mismatch: ["This run differs from what was reported while it was played.", TELL],
    too_fast: ["This run arrived sooner than it could have been played.", TELL],
    ticket_required: [
      "This board takes only runs that were started online.",
      "Play again while connected.",
    ],
    ticket_invalid: [
      "This run came too late, was sent before, or was started by another player.",
      AGAIN,
    ],
  }),
);

const SIGNED_OUT = [
  "This browser is no longer signed in.",
  "Sign in again, or play under a new name.",
];
const MISSING = /^there is no (?:such )?(board|player|run)\b/;
const FOR_DEVELOPERS = /`|\/v1\/|--[a-z]|\b[a-z]+_[a-z]/;

/** @param {string} text */
const sentence = (text) => capitalised(text).replace(/\.?$/, ".");

/**
 * What happened, and then what to do where that needs saying.
 * @param {Refusal} refusal
 * @returns {string[]}
 */
export function explain({ status = 0, code = "", detail = "" }) {
  const known = WORDS.get(code);
  if (known) return known;
  const [, field, cause] = /^(?:([\w.]+): )?(.*)/s.exec(detail) ?? [];
  if (code === "unauthorized" && /token|erased/.test(cause)) return SIGNED_OUT;
  if (field === "name" || field === "guest")
    return [
      sentence(`that name cannot be used: ${cause.replace(/^(has|is|must) /, "it $&")}`),
      "Choose another.",
    ];
  if (field === "period")
    return ["This board has had no such period.", "Choose one from its list."];
  if (code === "not_found")
    return [
      `There is no such ${MISSING.exec(cause)?.[1] ?? "thing"} here.`,
      "It may have been removed, or the link may be wrong.",
    ];
  if (["cursor", "limit"].includes(field))
    return [
      "This link to a page of the list is wrong or out of date.",
      "Start from its first page.",
    ];
  if (status >= 500 || !cause) return ["The server is not working just now.", LATER];
  if (FOR_DEVELOPERS.test(cause))
    return ["The server could not do that.", "Load the page again, and retry."];
  return [sentence(cause)];
}

/**
 * The server's own sentence, where it tells a game's developer what is wrong with a replay.
 * @param {Refusal} refusal
 */
export const technical = ({ code = "", detail }) =>
  /^(wrong_|ticket_)|(_replay|_version|_mismatch|_input|too_fast)$/.test(code) ? detail : undefined;

/** Admins have other words: see admin-messages.js. */
export const forAdmin = () => location.pathname.startsWith("/admin");

/**
 * A game's failure in this browser, with the game's own words kept for its developer.
 * @param {Error} error
 * @param {number | null} frame null if the game never showed its first
 */
export function gameFailure(error, frame) {
  const words =
    frame === null
      ? `The game did not load. Check your connection, and try again. ${TELL}`
      : `The game stopped on frame ${frame}. ${TELL}`;
  return Object.assign(new Error(words), { technical: error.message });
}
