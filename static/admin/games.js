// The game versions with their troubles, and the place to drop a new one.
import { Confirm } from "../lib/confirm.js";
import { words } from "../lib/format.js";
import { useChanges, useLoad, usePolling } from "../lib/hooks.js";
import { Await, Heading, Table } from "../lib/parts.js";
import { path } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { publishing, PublishingReport } from "./publishing.js";
import { BoardsBehind } from "./release.js";
import { admin } from "./session.js";

/**
 * @typedef {import("./publishing.js").Behind} Behind
 * @typedef {object} Version
 * @property {string} id
 * @property {string} version
 * @property {string} source
 * @property {string} state
 * @property {string | null} detail
 * @typedef {{games: Version[], boards_behind: Behind[]}} Listing
 */

const inTrouble = (/** @type {Version} */ { state }) => state !== "ready";

/** For the top of the other admin pages. @param {{section: string}} props */
export function GameTroubles({ section }) {
  /** @type {Version[]} */
  const games = useLoad(() => admin("/games"), [section]).value?.games.filter(inTrouble) ?? [];
  if (games.length === 0) return null;
  return html`<p class="note bad">
    ${games.map(({ id, version, state }) => `${id} ${version}: ${state}. `)}
    <a href="/admin/games">See why</a>
  </p>`;
}

/** @param {{game: Version, close: () => void, done: () => void}} props */
function Deletion({ game: { id, version }, close, done }) {
  const act = (/** @type {Record<string, string>} */ { force }) =>
    admin(path`/games/${id}/${version}`, "DELETE", { force: Boolean(force) }).then(done);
  return html`<${Confirm} title="Delete ${id} ${version}" verb="Delete" close=${close} act=${act}>
    <p>Its files are deleted from every node. Its boards and runs stay.</p>
    <label class="check"
      ><input type="checkbox" name="force" />Force: its runs can no longer be watched or
      verified</label
    >
  <//>`;
}

function DropZone() {
  const choose = (/** @type {{currentTarget: HTMLInputElement}} */ { currentTarget: input }) => {
    if (input.files?.[0]) publishing.sendZip(input.files[0]);
    input.value = "";
  };
  return html`<div class="drop-zone low">
    <p class="lead">Drop a game's zip here to publish it.</p>
    <p class="muted">A browser game needs no game.json: you will set it up while you play it.</p>
    <input type="file" accept=".zip" aria-label="A game's zip" onChange=${choose} />
  </div>`;
}

export function GamesPage() {
  useChanges(publishing);
  const loaded = useLoad(() => admin("/games"), [publishing.result]);
  usePolling(loaded, loaded.value?.games.some(inTrouble));
  const [deleting, setDeleting] = useState(/** @type {Version | null} */ (null));
  const changed = () => {
    publishing.forget();
    loaded.reload();
  };
  /** @type {import("../lib/parts.js").Column<Version>[]} */
  const columns = [
    { name: "Game", cell: ({ id }) => html`<a href=${path`/games/${id}`}>${id}</a>` },
    { name: "Version", cell: ({ version }) => version },
    { name: "From", class: "wide-only", cell: ({ source }) => words(source) },
    {
      name: "State",
      class: "wraps",
      cell: (game) =>
        html`<span class="tag" data-tone=${inTrouble(game) ? "bad" : "good"}>${game.state}</span>
          ${" "}${game.detail}`,
    },
    {
      name: "Action",
      cell: (game) =>
        game.source === "published" &&
        html`<button class="link" onClick=${() => setDeleting(game)}>Delete</button>`,
    },
  ];
  /** @param {Listing} listing */
  const show = ({ games, boards_behind: boards }) =>
    html`<${BoardsBehind} boards=${boards} />
      <${Table} name="Games" stacks columns=${columns} rows=${games} empty="No games yet." />`;
  return html`<${Heading} title="Games" />
    ${!publishing.progress && html`<${DropZone} />`}
    <${PublishingReport} />
    <${Await} for=${loaded}>${show}<//>
    ${
      deleting &&
      html`<${Deletion} game=${deleting} close=${() => setDeleting(null)} done=${changed} />`
    }`;
}
