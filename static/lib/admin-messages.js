// An admin is told the server's own sentence about what happened, and then what to do about it.
import { capitalised } from "./format.js";

const SEE_LOG = "Try again in a moment. If it goes on, the server's log says why.";
const CORRECT = "Correct it, and try again.";

/** By code. Where there is none, the server's sentence says it. */
const ADVICE = new Map(
  Object.entries({
    invalid_request: CORRECT,
    unauthorized: "Check it, or ask an owner for a new key.",
    not_found: "It may have been deleted, or the id may be wrong.",
    name_taken: "Choose another.",
    precondition_failed: "Nothing was saved. Load the page again to see how it is now.",
    unknown_version: "The Games page lists those that the server has.",
    game_unavailable: "The Games page says why.",
    too_large: "Send less, or raise the server's limit.",
  }),
);

/** Sentences that are about routes and fields, each with what it means on a page. */
const REWORDED = new Map([
  [
    /^the key .* has the role (\w+), which may not .*/s,
    "A key with the role $1 may not do this. Ask an owner to do it, or for another key.",
  ],
  [
    /^action: \w+ does not apply to a run that is (\w+)$/,
    "Nothing was done, as this run has become $1 meanwhile. Close this, and decide again.",
  ],
  [/^cursor: .*/s, "This link to a page of the list is wrong or out of date."],
  [/^this route needs the header .*/s, "Type the admin token, or your key."],
  [/^(.* has runs, .*)Say `force`.*/s, "$1Tick Force to delete it all the same."],
]);

// An id or a file's name keeps its case at the start of a sentence.
const PLAIN_START = /^(an?|another|give|its?|more|no|only|that|the|there|this|too) /;
const FIELD_START = /^(?:`([a-z_]+)`|([a-z_]+)(?=: ))/;

/**
 * The server's words as a sentence, with a leading field named as its label is.
 * @param {string} detail
 */
export function asSentence(detail) {
  const begun = detail
    .replace(FIELD_START, (_, quoted, bare) => capitalised((quoted ?? bare).replaceAll("_", " ")))
    .replace(PLAIN_START, capitalised);
  return /[.?]$/.test(begun) ? begun : `${begun}.`;
}

/** @param {import("./messages.js").Refusal} refusal */
export function explainToAdmin({ status = 0, code = "", detail }) {
  if (code === "offline")
    return "The server did not answer. Check your connection and that it is running, and try again.";
  if (!detail)
    return "Something other than the server answered. Check that it is running, and any proxy in front of it.";
  for (const [pattern, words] of REWORDED)
    if (pattern.test(detail)) return detail.replace(pattern, words);
  const advice = ADVICE.get(code) ?? (status >= 500 ? SEE_LOG : "");
  return `${asSentence(detail)} ${advice}`.trim();
}
