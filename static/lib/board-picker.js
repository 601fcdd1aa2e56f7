// Choosing one board among any number: a list, and beside a long one a field that searches them all.
import { loadBoardPage } from "./api.js";
import { useLoad } from "./hooks.js";
import { html, useEffect, useState } from "./ui.js";

/** @typedef {import("./types.js").Board} Board */

const SHORT_LIST = 12;
const LOADED = 100;
const TYPING_PAUSE_MS = 150;

/** The text, once it has stopped changing. @param {string} text */
function useSettled(text) {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

/**
 * In a form, its value goes by the name `board`.
 * @param {object} props
 * @param {string} props.value a board's id, or ""
 * @param {(id: string, board?: Board) => void} props.choose
 * @param {string} [props.none] the words for "", where that can be chosen
 * @param {Board[]} [props.boards] listed until something is searched for; else the server's first
 * @param {boolean} [props.more] there are others beside `boards`, though that list is short
 * @param {(board: Board) => unknown} [props.offers] which of the server's boards can be chosen
 * @param {"id" | "title"} [props.by] what a board is called
 * @param {boolean} [props.captioned]
 */
export function BoardPicker(props) {
  const { value, choose, none, boards, more, offers = () => true, by = "id", captioned } = props;
  const [typed, setTyped] = useState("");
  const search = useSettled(typed.trim());
  const page = useLoad(
    async () =>
      boards && !search ? null : loadBoardPage({ search: search || undefined, limit: LOADED }),
    [search],
  );
  const listed = (search ? null : boards) ?? page.value?.boards.filter(offers) ?? [];
  const [searchable, setSearchable] = useState(false);
  if (!searchable && (more || page.value?.next || listed.length > SHORT_LIST)) setSearchable(true);

  const options = new Map(none ? [["", none]] : []);
  // The list must go on showing what is chosen, whatever the search has found.
  if (!options.has(value) && !listed.some(({ id }) => id === value))
    options.set(value, boards?.find(({ id }) => id === value)?.[by] ?? (value || "Choose one"));
  for (const board of listed) options.set(board.id, board[by]);

  /** @param {string} id */
  const pick = (id) =>
    choose(
      id,
      listed.find((board) => board.id === id),
    );
  /** Enter chooses the first match, and sends no form. @param {KeyboardEvent} event */
  async function enter(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    const found = await loadBoardPage({ search: typed.trim(), limit: LOADED }).catch(() => null);
    const board = typed.trim() && found?.boards.find(offers);
    if (board) choose(board.id, board);
  }
  const list = html`<select
    name="board"
    aria-label="Board"
    required=${!none}
    value=${value}
    onChange=${(/** @type {{currentTarget: HTMLSelectElement}} */ event) => pick(event.currentTarget.value)}
  >
    ${[...options].map(([id, text]) => html`<option key=${id} value=${id}>${text}</option>`)}
  </select>`;
  const matches = page.value?.next ? "More match: type on." : `${listed.length} found`;
  return html`<div class="row fields-row board-picker">
    ${captioned ? html`<label>Board ${list}</label>` : list}
    ${
      searchable &&
      html`<input
        type="search"
        aria-label="Search the boards"
        placeholder="Search"
        maxlength="64"
        value=${typed}
        onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ event) => setTyped(event.currentTarget.value)}
        onKeyDown=${enter}
      />`
    }
    <span class="fine" aria-live="polite"
      >${page.error?.message ?? (search && page.value && matches)}</span
    >
  </div>`;
}
