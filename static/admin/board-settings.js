// The settings of one board, or of all the levels of an id. Only what was changed is sent.
import { ApiError, loadBoardPage, orNothing, send } from "../lib/api.js";
import { Confirm } from "../lib/confirm.js";
import { capitalised, counted, words } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { Await, Heading, NotFound, Problem, submitted } from "../lib/parts.js";
import { navigate, path } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { FIELD_GROUPS, fieldText, readChanges } from "./board-fields.js";
import { admin } from "./session.js";

/**
 * @typedef {import("./board-fields.js").Settings} Settings
 * @typedef {(changes: Record<string, unknown>, query: string) => Promise<unknown>} Save
 */

/** @type {[string, string][]} */
const TRAIL = [["/admin/boards", "Boards"]];

/** @param {{field: import("./board-fields.js").Field, board: Settings}} props */
function Setting({ field, board }) {
  const { name, label = words(name), choices, help } = field;
  const { text: first, hint } = fieldText(field, board);
  const [text, setText] = useState(first);
  const input = (/** @type {{currentTarget: HTMLInputElement}} */ event) =>
    setText(event.currentTarget.value);
  const unset = hint && `default: ${hint}`;
  return html`<label>
    ${capitalised(label)}
    ${
      choices
        ? html`<select name=${name} value=${text} onInput=${input}>
            <option value="">${unset || "default"}</option>
            ${choices.map((choice) => html`<option value=${choice}>${choice}</option>`)}
          </select>`
        : html`<input
            name=${name}
            value=${text}
            placeholder=${unset}
            onInput=${input}
            required=${name === "game"}
            autocomplete="off"
          />`
    }
    <small>${help}</small>
  </label>`;
}

/** @param {{kind: string, board: Settings}} props */
function Fields({ kind, board }) {
  return Object.entries(FIELD_GROUPS).map(([legend, all]) => {
    const fields = all.filter(({ only }) => only?.includes(kind) ?? true);
    return (
      fields.length > 0 &&
      html`<fieldset class="card settings" key=${legend + JSON.stringify(board)}>
        <legend>${legend}</legend>
        ${fields.map((field) => html`<${Setting} field=${field} board=${board} />`)}
      </fieldset>`
    );
  });
}

/** @param {{kind: string, board: Settings, save: Save, reload: () => void, children: unknown}} props */
function SettingsForm({ kind, board, save, reload, children }) {
  const saving = useAction();
  const [saved, setSaved] = useState(false);
  const [doomed, setDoomed] = useState(
    /** @type {{runs?: number, changes: Record<string, unknown>} | null} */ (null),
  );
  /** @param {Record<string, unknown>} changes @param {string} query */
  async function store(changes, query) {
    await save(changes, query);
    setSaved(true);
    reload();
  }
  const submit = submitted((form) =>
    saving.run(async () => {
      setSaved(false);
      const changes = readChanges(form, board);
      await store(changes, "").catch((error) => {
        if (error.code !== "would_delete_runs") throw error;
        setDoomed({ runs: error.runs, changes });
      });
    }),
  );
  const late = saving.error instanceof ApiError && saving.error.status === 412;
  return html`<form class="stack" onSubmit=${submit} onInput=${() => setSaved(false)}>
      <${Fields} kind=${kind} board=${board} />
      ${
        late
          ? html`<p class="note bad" role="alert">
              Somebody changed this board after you opened it, so nothing was saved.${" "}
              <button type="button" class="link" onClick=${() => saving.run(async () => reload())}>
                Show it as it is now
              </button>
            </p>`
          : html`<${Problem} error=${saving.error} />`
      }
      <div class="row">
        <button class="primary" aria-disabled=${saving.busy}>${board ? "Save" : "Create"}</button>
        ${children}
        <span role="status">${saved && "Saved."}</span>
      </div>
    </form>
    ${
      doomed &&
      html`<${Confirm}
        title="Delete ${counted(doomed.runs ?? 0, "run")}"
        verb="Delete them and save"
        close=${() => setDoomed(null)}
        act=${() => store(doomed.changes, "?delete_runs=true")}
      >
        <p>
          Each player keeps only their best ${doomed.changes.keep} of a period. This cannot be
          undone.
        </p>
      <//>`
    }`;
}

/** @param {{what: string, route: string, close: () => void}} props */
function Deletion({ what, route, close }) {
  const act = () => admin(route, "DELETE").then(() => navigate("/admin/boards"));
  return html`<${Confirm} title="Delete ${what}" verb="Delete" close=${close} act=${act}>
    <p>All its runs are deleted too. This cannot be undone.</p>
  <//>`;
}

/** @param {string} id */
async function loadTagged(id) {
  const response = await send(path`/v1/boards/${id}`).catch(orNothing);
  return { board: response && (await response.json()), tag: response?.headers.get("ETag") ?? "" };
}

/** @param {{id: string}} props */
export function BoardSettingsPage({ id }) {
  const route = path`/boards/${id}`;
  const loaded = useLoad(() => loadTagged(id), [id]);
  const [deleting, setDeleting] = useState(false);
  const levels = loaded.value?.board && /^(.+?)--?\d+$/.exec(id)?.[1];
  /** @param {{board: Settings, tag: string}} value */
  function show({ board, tag }) {
    /** @type {Save} */
    async function save(changes, query) {
      if (board) return admin(route + query, "PATCH", changes, { "If-Match": tag });
      if (!changes.each) return admin(route, "PUT", changes, { "If-None-Match": "*" });
      await admin(path`/levels/${id}`, "PUT", changes);
      return navigate(path`/admin/levels/${id}`);
    }
    return html`<${SettingsForm}
      kind=${board ? "board" : "new"}
      board=${board}
      save=${save}
      reload=${loaded.reload}
    >
      ${board && html`<button type="button" onClick=${() => setDeleting(true)}>Delete the board</button>`}
    <//>`;
  }
  return html`<${Heading} title=${id} trail=${TRAIL}>
      ${levels && html`<a class="button" href=${path`/admin/levels/${levels}`}>Edit all its levels</a>`}
    <//>
    <${Await} for=${loaded}>${show}<//>
    ${deleting && html`<${Deletion} what=${id} route=${route} close=${() => setDeleting(false)} />`}`;
}

/** @param {{id: string}} props */
export function LevelSettingsPage({ id }) {
  const route = path`/levels/${id}`;
  const loaded = useLoad(() => loadBoardPage({ levels: id, limit: 1 }), [id]);
  const [deleting, setDeleting] = useState(false);
  /** @type {Save} */
  const save = (changes, query) => admin(route + query, "PATCH", changes);
  /** @param {{boards: import("../lib/types.js").Board[]}} value */
  const show = ({ boards: [first] }) =>
    first
      ? html`<${Heading} title="The levels of ${id}" trail=${TRAIL} />
          <p class="muted">
            These are the settings of ${first.id}. What you change is changed on every level.
          </p>
          <${SettingsForm} kind="levels" board=${first} save=${save} reload=${loaded.reload}>
            <button type="button" onClick=${() => setDeleting(true)}>Delete every level</button>
          <//>`
      : html`<${NotFound} />`;
  return html`<${Await} for=${loaded}>${show}<//>
    ${deleting && html`<${Deletion} what="every level of ${id}" route=${route} close=${() => setDeleting(false)} />`}`;
}
