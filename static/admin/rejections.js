// Uploads that were refused unplayed, and rejected runs by version and by where they diverge.
import { asSentence } from "../lib/admin-messages.js";
import { counted, number, words } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { Await, Heading, Prose, Table, When } from "../lib/parts.js";
import { withQuery } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { BoardFilter } from "./parts.js";
import { admin } from "./session.js";

/**
 * @typedef {{after: number, by: number, runs: number, players: number}} Place
 * @typedef {object} Version
 * @property {string} board
 * @property {string} game
 * @property {string} version
 * @property {number} runs
 * @property {number} rejected
 * @property {Record<string, number>} codes
 * @property {Place[]} frames
 *
 * @typedef {object} Refusals
 * @property {string} board
 * @property {string | null} version
 * @property {string} code
 * @property {number} uploads
 * @property {string} last_at
 * @property {string} detail
 */

/** @type {import("../lib/parts.js").Column<Refusals>[]} */
const REFUSAL_COLUMNS = [
  {
    name: "Board",
    class: "strong",
    cell: ({ board, version }) =>
      html`${board} <span class="fine">${version && `version ${version}`}</span>`,
  },
  {
    name: "Why",
    cell: ({ code }) => html`<span class="tag" data-tone="bad">${words(code)}</span>`,
  },
  { name: "How many", cell: ({ uploads }) => counted(uploads, "upload") },
  { name: "The last", class: "muted", cell: (row) => html`<${When} time=${row.last_at} />` },
  {
    name: "It was told",
    class: "text",
    cell: ({ detail }) => html`<${Prose} text=${asSentence(detail)} />`,
  },
];

/** @param {{refusals: Refusals[]}} props */
function Refused({ refusals }) {
  return html`<h2>Refused before they were played</h2>
    <p class="muted">
      Many of one kind mean that a game and its board disagree: correct the game, or the board's
      settings. These uploads are not kept.
    </p>
    <${Table}
      name="Refused uploads"
      stacks
      columns=${REFUSAL_COLUMNS}
      rows=${refusals}
      empty="No upload was refused lately."
    />`;
}

/** @param {Version} props */
function VersionReport({ board, game, version, runs, rejected, codes, frames }) {
  const most = Math.max(...frames.map((place) => place.runs));
  /** @type {import("../lib/parts.js").Column<Place>[]} */
  const columns = [
    {
      name: "Diverged in frames",
      class: "narrow",
      cell: ({ after, by }) => `${number(after)} to ${number(by)}`,
    },
    {
      name: "Share",
      class: "wide-only",
      cell: (place) =>
        html`<div class="bar" style=${{ width: `${(100 * place.runs) / most}%` }} />`,
    },
    { name: "Runs", class: "narrow figure", cell: (place) => number(place.runs) },
    { name: "Players", class: "narrow figure", cell: (place) => number(place.players) },
  ];
  return html`<h3>${board}: ${game} version ${version}</h3>
    <p class="row">
      ${number(rejected)} of ${counted(runs, "run")} rejected
      ${Object.entries(codes).map(
        ([code, count]) =>
          html`<span class="tag" data-tone="bad">${words(code)}: ${number(count)}</span>`,
      )}
    </p>
    ${
      frames.length > 0 &&
      html`<${Table}
        name="Divergences on ${board}, version ${version}"
        columns=${columns}
        rows=${frames}
      />`
    }`;
}

/** @param {{versions: Version[]}} props */
function Rejected({ versions }) {
  const troubled = versions
    .filter(({ codes }) => Object.keys(codes).length > 0)
    .toSorted((a, b) => b.rejected - a.rejected);
  return html`<h2>Played, and rejected</h2>
    <p class="muted">
      Many players diverging at one frame of one version is a desync: a bug in the game. A wrong
      score whose hashes never diverge was changed after play.
    </p>
    ${troubled.map((version) => html`<${VersionReport} ...${version} />`)}
    ${troubled.length === 0 && html`<p class="card empty">No run was rejected.</p>`}`;
}

/** @param {{query: import("../lib/types.js").Query}} props */
export function RejectionsPage({ query }) {
  const { board } = query;
  return html`<${Heading} title="Rejections">
      <${BoardFilter} query=${query} />
      <a class="button" href=${withQuery("/admin/runs", { status: "rejected", board })}
        >The rejected runs</a
      >
    <//>
    <${Await} for=${useLoad(() => admin(withQuery("/rejections", { board })), [board])}>
      ${(/** @type {{versions: Version[], refusals: Refusals[]}} */ { versions, refusals }) =>
        html`<${Refused} refusals=${refusals} /><${Rejected} versions=${versions} />`}
    <//>`;
}
