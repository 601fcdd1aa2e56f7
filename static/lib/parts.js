// Small components that many pages share.
import { date, relative } from "./format.js";
import { useTitle } from "./hooks.js";
import { forAdmin } from "./messages.js";
import { isPlainClick, navigate, path, withQuery } from "./router.js";
import { html, useLayoutEffect, useRef } from "./ui.js";

/** The account page, which comes back to this one. */
export function signInAddress() {
  return withQuery("/account", { back: location.pathname + location.search });
}

/** A sentence of the server's, which puts names between backticks. @param {{text: string}} props */
export function Prose({ text }) {
  return text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

/** @param {{text?: string}} props */
export function Technical({ text }) {
  return (
    text &&
    html`<details class="fine">
      <summary>For the game's developer</summary>
      ${text}
    </details>`
  );
}

/** @param {{error?: Error & {technical?: string, code?: string} | null, children?: unknown}} props */
export function Problem({ error, children }) {
  if (!error) return null;
  // The pages throw only plain errors. A TypeError or the like is in the browser's words.
  const foreign = error.name !== "Error";
  return html`<div class="note bad" role="alert">
    ${foreign ? "Something went wrong in this page. Load it again." : html`<${Prose} text=${error.message} />`}
    ${error.code === "sign_in_required" && html`<a href=${signInAddress()}>Sign in</a>`} ${children}
    <${Technical} text=${foreign ? String(error) : error.technical} />
  </div>`;
}

/**
 * The way on from an error: another try, unless that would end the same.
 * @param {{error: Error & {status?: number, passing?: boolean}, reload: () => void}} props
 */
function WayOn({ error, reload }) {
  if (!error.status || error.passing)
    return html`<button class="link" onClick=${reload}>Try again</button>`;
  if (location.pathname === "/viewer") return null;
  if (location.pathname.startsWith("/sign-in/")) return html`<a href="/account">Begin again</a>`;
  return /[?&](cursor|limit|period)=/.test(location.search)
    ? html`<a href=${location.pathname}>Go to the first page</a>`
    : forAdmin()
      ? html`<a href="/admin">Go to the first admin page</a>`
      : html`<a href="/">Go to the boards</a>`;
}

/**
 * Shows its child function's result once there is a value for it.
 * @template T
 * @param {object} props
 * @param {import("./hooks.js").Loaded<T>} props.for
 * @param {(string | ((value: T) => unknown))[]} props.children
 */
export function Await({ for: loaded, children }) {
  if (loaded.error) return html`<${Problem} error=${loaded.error}><${WayOn} ...${loaded} /><//>`;
  if (loaded.value === undefined) return html`<p class="loading" role="status">Loading…</p>`;
  return [children].flat().find((child) => typeof child === "function")?.(loaded.value);
}

/** @param {{title: string, trail?: [string, string][], children?: unknown}} props */
export function Heading({ title, trail = [], children }) {
  useTitle(title);
  return html`<div class="heading">
    <div class="grow">
      ${
        trail.length > 0 &&
        html`<nav class="trail" aria-label="Trail">
          ${trail.map(([href, text]) => html`<a href=${href}>${text}</a>`)}
        </nav>`
      }
      <h1><bdi>${title}</bdi></h1>
    </div>
    ${children && html`<div class="row">${children}</div>`}
  </div>`;
}

export function NotFound() {
  return html`<${Heading} title="No such page" />
    <p><a href="/">Go to the boards</a></p>`;
}

/** @param {{href: string, current: boolean, children: unknown}} props */
export function NavLink({ href, current, children }) {
  return html`<a href=${href} aria-current=${current ? "page" : undefined}>${children}</a>`;
}

/** @param {{player: import("./types.js").Player, under?: string}} props */
export function PlayerLink({ player, under = "" }) {
  return html`<a class="name" href=${under + path`/players/${player.id}`}
      ><bdi>${player.name}</bdi></a
    >
    ${player.guest && html` <span class="tag">guest</span>`}
    ${player.banned && html` <span class="tag" data-tone="bad">banned</span>`}`;
}

const TONES = new Map([
  ["accepted", "good"],
  ["done", "good"],
  ["held", "warn"],
  ["rejected", "bad"],
  ["failed", "bad"],
]);

/** @param {{status: string}} props */
export function Status({ status }) {
  return html`<span class="tag status" data-tone=${TONES.get(status)}>${status}</span>`;
}

/** @param {{time: string}} props */
export function When({ time }) {
  return html`<time datetime=${time} title=${date(time)}>${relative(time)}</time>`;
}

/** @param {{items: [string, unknown][]}} props those without a value are left out */
export function Facts({ items }) {
  return html`<dl class="facts">
    ${items
      .filter(([, value]) => value != null && value !== false)
      .map(
        ([name, value]) =>
          html`<div>
            <dt>${name}</dt>
            <dd>${value}</dd>
          </div>`,
      )}
  </dl>`;
}

/**
 * @param {object} props
 * @param {string} props.name
 * @param {unknown} props.value
 * @param {[unknown, string][]} props.options
 * @param {(value: string) => void} props.choose
 */
export function Select({ name, value, options, choose }) {
  const change = (/** @type {{currentTarget: HTMLSelectElement}} */ event) =>
    choose(event.currentTarget.value);
  return html`<select aria-label=${name} title=${name} value=${String(value)} onChange=${change}>
    ${options.map(([option, text]) => html`<option value=${String(option)}>${text}</option>`)}
  </select>`;
}

/** @param {{label: string, checked: boolean, toggle: () => void}} props */
export function Check({ label, checked, toggle }) {
  return html`<label class="check"
    ><input type="checkbox" checked=${checked} onChange=${toggle} />${label}</label
  >`;
}

/**
 * @template Row
 * @typedef {{name: string, class?: string, cell: (row: Row) => unknown}} Column
 */

/**
 * @template Row
 * @param {object} props
 * @param {string} props.name
 * @param {Column<Row>[]} props.columns
 * @param {Row[]} props.rows
 * @param {string} props.empty what to say when there are none
 * @param {(row: Row, index: number) => boolean} [props.current]
 * @param {boolean} [props.stacks] on a phone its rows become paragraphs, so each cell must speak for itself
 */
export function Table({ name, columns, rows, empty, current, stacks }) {
  if (rows.length === 0) return html`<p class="card empty">${empty}</p>`;
  return html`<div
    class="card table ${stacks ? "stacks" : ""}"
    role="group"
    aria-label=${name}
    tabindex="0"
  >
    <table>
      <thead>
        <tr>
          ${columns.map((column) => html`<th class=${column.class}>${column.name}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          (row, index) =>
            html`<tr aria-current=${current?.(row, index) ? "true" : undefined}>
              ${columns.map((column) => html`<td class=${column.class}>${column.cell(row)}</td>`)}
            </tr>`,
        )}
      </tbody>
    </table>
  </div>`;
}

const BETWEEN_CURSORS = "*"; // No cursor holds it, and a URL need not escape it.
const MOST_CURSORS = 100; // They must fit in an address.

/**
 * For a list that gives no `prev`, the address keeps the cursors of the pages before it in
 * `earlier`, where "-" is the first page. The history entry says which link led there, since that
 * link is gone while the page loads.
 * @param {{query: import("./types.js").Query, next: ?string, prev?: ?string}} props
 */
export function Pager({ query, next, prev }) {
  const links = useRef(/** @type {HTMLElement | null} */ (null));
  /** @type {{followed?: string, byKey?: boolean}} */
  const { followed, byKey } = history.state ?? {};
  const earlier = query.cursor && query.earlier ? query.earlier.split(BETWEEN_CURSORS) : [];
  useLayoutEffect(() => {
    if (!followed) return;
    history.replaceState(null, "");
    const all = [...(links.current?.querySelectorAll("a") ?? [])];
    (all.find((link) => link.text === followed) ?? all.at(-1))?.focus({ preventScroll: !byKey });
  }, [followed]);

  /** @type {(text: string, cursor: string, earlier: string[]) => unknown} */
  function link(text, cursor, earlier) {
    const href = withQuery(location.pathname, {
      ...query,
      around: null,
      cursor: cursor === "-" ? null : cursor,
      earlier: prev === undefined ? earlier.slice(-MOST_CURSORS).join(BETWEEN_CURSORS) : null,
    });
    /** @param {MouseEvent} event */
    function follow(event) {
      if (!isPlainClick(event)) return;
      event.preventDefault();
      navigate(href, { followed: text, byKey: event.detail === 0 });
    }
    return html`<a class="button" href=${href} onClick=${follow}>${text}</a>`;
  }
  const back = prev === undefined ? earlier.at(-1) : prev;
  const later = prev || query.cursor;
  if (!later && !next) return null;
  return html`<nav class="row pager" aria-label="Pages" ref=${links}>
    ${later && link("First", "-", [])}
    ${back != null && link("Previous", back, earlier.slice(0, -1))}
    ${next && link("Next", next, [...earlier, query.cursor || "-"])}
  </nav>`;
}

/**
 * A form's submit handler, given the fields by name.
 * @param {(fields: Record<string, string>) => unknown} handle
 */
export function submitted(handle) {
  return (/** @type {SubmitEvent & {currentTarget: HTMLFormElement}} */ event) => {
    event.preventDefault();
    const fields = new FormData(event.currentTarget, event.submitter);
    handle(/** @type {Record<string, string>} */ (Object.fromEntries(fields)));
  };
}

/** @param {{title: string, close: () => void, children: unknown}} props */
export function Dialog({ title, close, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return html`<dialog ref=${dialog} aria-label=${title} onClose=${close}>
    <h2>${title}</h2>
    ${children}
  </dialog>`;
}
