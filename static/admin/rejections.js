// Rejections by version, and by the frame where they diverge.
import { counted, number, words } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { Await, Heading, Table } from "../lib/parts.js";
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
 */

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
  return html`<h2>${board}: ${game} version ${version}</h2>
    <p class="row">
      ${number(rejected)} of ${counted(runs, "run")} rejected
      ${Object.entries(codes).map(
        ([code, count]) =>
          html`<span class="tag" data-tone="bad">${words(code)}: ${number(count)}</span>`,
      )}
    </p>
    ${
      rejected + frames.length > 0 &&
      html`<${Table}
        name="Divergences on ${board}, version ${version}"
        columns=${columns}
        rows=${frames}
        empty="No run's hashes diverged."
      />`
    }`;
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
    <p class="muted">
      Many players diverging at one frame of one version is a desync: a bug in the game. A wrong
      score whose hashes never diverge was changed after play.
    </p>
    <${Await} for=${useLoad(() => admin(withQuery("/rejections", { board })), [board])}>
      ${(/** @type {{versions: Version[]}} */ { versions }) =>
        versions.length > 0
          ? versions
              .toSorted((a, b) => b.rejected - a.rejected)
              .map((version) => html`<${VersionReport} ...${version} />`)
          : html`<p class="card empty">Nothing was rejected.</p>`}
    <//>`;
}
