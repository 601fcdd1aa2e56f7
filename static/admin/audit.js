// Who did what, and when.
import { date, words } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { Await, Heading, Pager, Table } from "../lib/parts.js";
import { path, withQuery } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { CsvButton } from "./parts.js";
import { admin } from "./session.js";

/** @typedef {import("../lib/types.js").AuditEvent} AuditEvent */

/** @type {import("../lib/parts.js").Column<AuditEvent>[]} */
const COLUMNS = [
  { name: "When", class: "narrow", cell: ({ at }) => date(at) },
  { name: "Who", cell: ({ actor }) => actor },
  { name: "Did", cell: ({ action }) => html`<b>${words(action)}</b>` },
  {
    name: "To",
    cell: ({ run, player, board }) =>
      html`<span class="row">
        ${run && html`<a href=${path`/admin/runs/${run}`}>run</a>`}
        ${player && html`<a href=${path`/admin/players/${player}`}>player</a>`}
        ${board && html`<a href=${path`/admin/boards/${board}`}>${board}</a>`}
      </span>`,
  },
  {
    name: "Reason",
    class: "text",
    cell: ({ reason, details }) =>
      html`${reason}
      ${
        Object.keys(details ?? {}).length > 0 &&
        html`<details>
          <summary class="fine">details</summary>
          <pre>${JSON.stringify(details, null, 2)}</pre>
        </details>`
      }`,
  },
];

/** @param {{events: AuditEvent[]}} props */
export function AuditTable({ events }) {
  return html`<${Table}
    name="Events"
    columns=${COLUMNS}
    rows=${events}
    empty="Nothing has been decided."
  />`;
}

/** @param {{query: import("../lib/types.js").Query}} props */
export function AuditPage({ query }) {
  const filters = { run: query.run, player: query.player };
  const route = withQuery("/audit", { ...filters, cursor: query.cursor });
  return html`<${Heading} title="Audit log"><${CsvButton} list="audit" filters=${filters} /><//>
    <${Await} for=${useLoad(() => admin(route), [route])}>
      ${(/** @type {{events: AuditEvent[], next: string | null}} */ { events, next }) =>
        html`<${AuditTable} events=${events} /><${Pager} query=${query} next=${next} />`}
    <//>`;
}
