// The boards, and one board's settings.
import { api, loadBoards, orNothing } from "../lib/api.js";
import { Confirm } from "../lib/confirm.js";
import { boardRules, counted, words } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { Await, Heading, Problem, submitted, Table } from "../lib/parts.js";
import { navigate, path } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { FIELD_GROUPS, fieldText, readSettings } from "./board-fields.js";
import { admin } from "./session.js";

/**
 * @typedef {import("../lib/types.js").Board} Board
 * @typedef {{board: string, game: string, version: string, detail: string}} Finding
 * @typedef {{games: unknown[], boards_behind: Finding[], changed: Finding[]}} Reloaded
 */

/** @type {import("../lib/parts.js").Column<Board>[]} */
const COLUMNS = [
  { name: "Board", cell: ({ id }) => html`<a href=${path`/admin/boards/${id}`}>${id}</a>` },
  { name: "Title", class: "wide-only", cell: ({ title }) => title },
  { name: "Game", cell: ({ game, versions }) => `${game} ${versions.join(", ")}` },
  { name: "Rules", class: "text muted", cell: (board) => boardRules(board).join(" · ") },
];

/** @param {Reloaded} props */
function ReloadReport({ games, boards_behind: behind, changed }) {
  return html`<p class="note good" role="status">
      ${counted(games.length, "game version")} loaded.
    </p>
    ${behind.map(
      ({ board, game, version }) =>
        html`<p class="note warn">${board} does not take ${game} ${version} yet.</p>`,
    )}
    ${changed.map(
      ({ game, version, detail }) => html`<p class="note bad">${game} ${version}: ${detail}</p>`,
    )}`;
}

export function BoardsPage() {
  const boards = useLoad(loadBoards, []);
  const reloading = useAction();
  const [report, setReport] = useState(/** @type {Reloaded | null} */ (null));
  const reload = () =>
    reloading.run(() => admin("/games/reload", "POST", {}).then(setReport).then(boards.reload));
  return html`<${Heading} title="Boards">
      <form
        class="row"
        onSubmit=${submitted(({ id }) => navigate(path`/admin/boards/${id.trim()}`))}
      >
        <input name="id" required aria-label="Id of a new board" placeholder="new-board-id" />
        <button>New board</button>
      </form>
      <button onClick=${reload} aria-disabled=${reloading.busy}>Reload games</button>
    <//>
    <${Problem} error=${reloading.error} />
    ${report && html`<${ReloadReport} ...${report} />`}
    <${Await} for=${boards}>
      ${(/** @type {Board[]} */ rows) =>
        html`<${Table} name="Boards" columns=${COLUMNS} rows=${rows} empty="No boards yet." />`}
    <//>`;
}

/** @param {{field: import("./board-fields.js").Field, value: unknown}} props */
function Setting({ field, value }) {
  const { name, choices, help } = field;
  const [text, setText] = useState(fieldText(field, value));
  const input = (/** @type {{currentTarget: HTMLInputElement}} */ event) =>
    setText(event.currentTarget.value);
  return html`<label>
    ${words(name)}
    ${
      choices
        ? html`<select name=${name} value=${text} onInput=${input}>
            ${value == null && html`<option value="">default</option>`}
            ${choices.map((choice) => html`<option value=${choice}>${choice}</option>`)}
          </select>`
        : html`<input
            name=${name}
            value=${text}
            onInput=${input}
            required=${name === "game"}
            autocomplete="off"
          />`
    }
    <small>${help}</small>
  </label>`;
}

/** @param {{id: string}} props */
export function BoardSettingsPage({ id }) {
  const route = path`/boards/${id}`;
  const loaded = useLoad(() => api(`/v1${route}`).catch(orNothing), [id]);
  const saving = useAction();
  const [saved, setSaved] = useState(false);
  const [deleting, setDeleting] = useState(false);
  const save = submitted((form) =>
    saving.run(async () => {
      setSaved(false);
      await admin(route, "PUT", readSettings(form));
      setSaved(true);
      loaded.reload();
    }),
  );
  /** @param {Record<string, unknown> | null} board */
  const show = (board) =>
    html`<form class="stack" onSubmit=${save} onInput=${() => setSaved(false)}>
      ${Object.entries(FIELD_GROUPS).map(
        ([legend, fields]) =>
          html`<fieldset class="card settings" key=${legend + JSON.stringify(board)}>
            <legend>${legend}</legend>
            ${fields.map(
              (field) => html`<${Setting} field=${field} value=${board?.[field.name]} />`,
            )}
          </fieldset>`,
      )}
      <${Problem} error=${saving.error} />
      <div class="row">
        <button class="primary" aria-disabled=${saving.busy}>${board ? "Save" : "Create"}</button>
        ${
          board &&
          html`<button type="button" onClick=${() => setDeleting(true)}>Delete the board</button>`
        }
        <span role="status">${saved && "Saved."}</span>
      </div>
    </form>`;
  return html`<${Heading} title=${id} trail=${[["/admin/boards", "Boards"]]} />
    <${Await} for=${loaded}>${show}<//>
    ${
      deleting &&
      html`<${Confirm}
        title="Delete ${id}"
        verb="Delete"
        close=${() => setDeleting(false)}
        act=${() => admin(route, "DELETE").then(() => navigate("/admin/boards"))}
      >
        <p>The board and all its runs are deleted. This cannot be undone.</p>
      <//>`
    }`;
}
