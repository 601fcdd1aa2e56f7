// A replay file, dropped anywhere on the site or picked. The server reads it, as it would an
// upload, and stores nothing until the person chooses to send it.
import { BoardPicker } from "../lib/board-picker.js";
import { useAction, useChanges, useListener, useLoad } from "../lib/hooks.js";
import { identity } from "../lib/identity.js";
import { outbox } from "../lib/outbox.js";
import { Await, Heading, Problem, Select, submitted } from "../lib/parts.js";
import { navigate, withQuery } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { Viewer } from "../viewer/viewer.js";
import { loadCatalogue } from "./home.js";
import { gamesOfFile, OwnFile } from "./own-file.js";
import { obstacle, readFile } from "./readings.js";
import { NameField, Verdict } from "./upload.js";

/**
 * @typedef {import("./readings.js").Reading} Reading
 * @typedef {import("./readings.js").Readings} Found
 */

const opened = Object.assign(new EventTarget(), {
  file: /** @type {File | undefined} */ (undefined),
});

/** @param {File | undefined} file */
function open(file) {
  if (!file) return;
  opened.file = file;
  opened.dispatchEvent(new Event("change"));
  const [, section, id] = location.pathname.split("/");
  const board = section === "boards" ? id : new URLSearchParams(location.search).get("board");
  if (section !== "viewer") navigate(withQuery("/viewer", { board }));
}

/** Takes files dropped on the window, and tells whether one is held over it. */
export function useDrop() {
  const [dragging, setDragging] = useState(false);
  const hasFile = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  useListener(window, "dragover", (event) => {
    if (!hasFile(event)) return;
    event.preventDefault();
    setDragging(true);
  });
  useListener(window, "dragleave", (event) => event.relatedTarget || setDragging(false));
  useListener(window, "drop", (event) => {
    if (!hasFile(event)) return;
    setDragging(false);
    if (!event.defaultPrevented) open(event.dataTransfer.files[0]); // else the admin pages took it
    event.preventDefault();
  });
  return dragging;
}

/**
 * @param {object} props
 * @param {Reading} props.reading
 * @param {Reading[]} props.choices
 * @param {Found["unread"]} props.unread
 * @param {(board: string) => void} props.choose
 */
function Upload({ reading: { source, board, ticket }, choices, unread, choose }) {
  const action = useAction();
  const [parcel, setParcel] = useState(
    /** @type {import("../lib/outbox.js").Parcel | undefined} */ (undefined),
  );
  const send = submitted((fields) =>
    action.run(async () => {
      setParcel(undefined);
      await identity.establish(fields.name);
      setParcel(outbox.post(fields.board, { ...source.replay, ticket }));
    }),
  );
  const boards = choices.map(({ board }) => board);
  const offers = (/** @type {{id: string}} */ { id }) =>
    unread.has(id) || boards.some((board) => board?.id === id);
  // The file is read again for a board that it has not been read for.
  const pick = (/** @type {string} */ id) =>
    unread.has(id) ? navigate(withQuery("/viewer", { board: id })) : choose(id);
  return html`<h2>Send it to a board</h2>
    <form class="card" onSubmit=${send}>
      <div class="row fields-row">
        <${BoardPicker}
          captioned
          by="title"
          value=${board?.id}
          boards=${boards}
          more=${unread.size > 0}
          offers=${offers}
          choose=${pick}
        />
        <${NameField} />
        <button class="primary" aria-disabled=${action.busy}>Upload</button>
      </div>
      <${Problem} error=${action.error} />
      ${parcel && html`<${Verdict} parcel=${parcel} />`}
    </form>`;
}

/** @param {Found} props */
function Readings({ readings, unread }) {
  const [chosen, choose] = useState("");
  const choices = readings.filter((reading) => !obstacle(reading));
  const reading = choices.find(({ board }) => board?.id === chosen) ?? choices[0] ?? readings[0];
  const { source, board } = reading;
  const assumed = choices.some((other) => other.source !== source);
  return html`${
      assumed &&
      html`<p class="note">
        This file leaves part of its start to the board. It is shown as on
        <bdi>${board?.title}</bdi>: choose another below if it was played there.
      </p>`
    }
    <${source.replay.file ? OwnFile : Viewer} source=${source} assumed=${assumed} />
    ${
      choices.length > 0
        ? html`<${Upload}
            reading=${reading}
            choices=${choices}
            unread=${unread}
            choose=${choose}
          />`
        : html`<p class="note warn obstacle">${obstacle(reading)}</p>`
    }`;
}

/**
 * @param {object} props
 * @param {File} props.file
 * @param {import("./home.js").Catalogue} props.catalogue
 * @param {string} [props.from] the board whose page the file came from, which is tried first
 */
function OpenFile({ file, catalogue: { games, boards }, from }) {
  const preferred = boards.toSorted((a, b) => Number(b.id === from) - Number(a.id === from));
  const owners = gamesOfFile(file, games).map(({ id }) => id);
  const ids = [...new Set([...owners, ...games.map(({ id }) => id)])];
  const likely = owners.length > 0 ? owners : ids;
  const [game, setGame] = useState(
    preferred.find(({ game }) => likely.includes(game))?.game ?? likely[0],
  );
  const loaded = useLoad(() => readFile(file, game, { games, boards: preferred }), [game]);
  const named = loaded.value?.readings[0].source.game.id ?? game;
  return html`${
      ids.length > 1 &&
      named === game &&
      html`<p class="row fine">
        If the file names no game, it is for
        <${Select}
          name="Game"
          value=${game}
          options=${ids.map((id) => [id, games.findLast((game) => game.id === id)?.title])}
          choose=${setGame}
        />
      </p>`
    }
    <${Await} for=${loaded}>
      ${(/** @type {Found} */ found) => html`<${Readings} ...${found} />`}
    <//>`;
}

/** @param {{query: import("../lib/types.js").Query}} props */
export function FilePage({ query }) {
  useChanges(opened);
  const { file } = opened;
  const catalogue = useLoad(async () => file && loadCatalogue(), [file, query.board]);
  /** @param {{currentTarget: HTMLInputElement}} event */
  function pick({ currentTarget }) {
    open(currentTarget.files?.[0]);
    currentTarget.value = "";
  }
  const picker = html`<label class="button ${file ? "" : "primary"}">
    Open a replay<input class="unseen" type="file" onChange=${pick} />
  </label>`;
  if (file)
    return html`<${Heading} title=${file.name}>${picker}<//>
      <${Await} for=${catalogue}>
        ${(/** @type {import("./home.js").Catalogue} */ value) =>
          html`<${OpenFile} key=${file} file=${file} catalogue=${value} from=${query.board} />`}
      <//>`;
  return html`<${Heading} title="Viewer" />
    <div class="drop-zone">
      <p class="lead">Drop a replay file anywhere on this site to watch it.</p>
      ${picker}
      <p class="fine">
        Any encoding, or a game's own file. It is not stored unless you send it to a board.
      </p>
    </div>`;
}
