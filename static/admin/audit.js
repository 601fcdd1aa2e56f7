// Who did what, to whom, and when.
import { date, words } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { Await, Heading, Pager, Table } from "../lib/parts.js";
import { path, withQuery } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { BoardFilter, CsvButton, Filter, Search } from "./parts.js";
import { admin } from "./session.js";

/**
 * @typedef {import("../lib/types.js").AuditEvent} AuditEvent
 * @typedef {import("../lib/types.js").Query} Query
 */

const ACTIONS = new Map(
  Object.entries({
    approve: "Approved",
    hold: "Held",
    remove: "Removed",
    restore: "Restored",
    retry: "Retried",
    reverify: "Scored anew",
    duplicate_found: "Found a duplicate",
    flag_withdrawn: "Withdrew a flag",
    ban: "Banned",
    unban: "Unbanned",
    rename: "Renamed",
    external_id_set: "Set an external id",
    external_id_removed: "Removed an external id",
    merge: "Merged into",
    set_apart: "Set a guest apart",
    erase: "Erased",
    vouch: "Vouched for",
    link_code: "Issued a link code",
    signed_out: "Signed out",
    device_signed_out: "Signed out a device",
    identity_removed: "Removed an account",
    words_saved: "Saved the refused words",
    board_saved: "Saved a board",
    board_deleted: "Deleted a board",
    levels_declared: "Made levels",
    game_published: "Published a game",
    games_reloaded: "Reloaded the games",
    game_deleted: "Deleted a game",
    release_started: "Began a release",
    reverify_started: "Began a reverify",
    key_added: "Added a key",
    key_revoked: "Revoked a key",
    provider_saved: "Saved a provider",
    provider_deleted: "Deleted a provider",
    webhook_saved: "Saved a webhook",
    webhook_deleted: "Deleted a webhook",
    gamejolt_saved: "Saved a Game Jolt game",
    gamejolt_deleted: "Deleted a Game Jolt game",
    site_saved: "Saved the site's look",
  }),
);

const actionName = (/** @type {string} */ action) => ACTIONS.get(action) ?? words(action);
const logOf = (/** @type {Query} */ filters) => withQuery("/admin/audit", filters);

/** What is gone has no page, so it leads to its part of the log. @param {AuditEvent} event */
function affected({ run, player, name, board, subject }) {
  const who = name
    ? html`<a class="name" href=${path`/admin/players/${player ?? ""}`}><bdi>${name}</bdi></a>`
    : player && html`<a href=${logOf({ player })}>a deleted player</a>`;
  const which =
    run && html`<a href=${name ? path`/admin/runs/${run}` : logOf({ run })}>a run</a> by `;
  const where =
    board && html`${(who || subject) && " on "}<a href=${logOf({ board })}>${board}</a>`;
  return (who || subject || where) && html`${which}${who}<bdi>${subject}</bdi>${where}`;
}

/** @param {AuditEvent} event */
function why({ run, reason, details }) {
  if (run && details?.from)
    return html`${reason} <span class="fine">(${details.from} → ${details.to})</span>`;
  if (Object.keys(details ?? {}).length === 0) return reason;
  return html`${reason}
    <details>
      <summary class="fine">Details</summary>
      <pre>${JSON.stringify(details, null, 2)}</pre>
    </details>`;
}

/** @type {import("../lib/parts.js").Column<AuditEvent>[]} */
const COLUMNS = [
  { name: "When", class: "narrow muted line", cell: ({ at }) => date(at) },
  { name: "Who", cell: ({ actor }) => html`<a href=${logOf({ actor })}><bdi>${actor}</bdi></a>` },
  { name: "Did", class: "strong", cell: ({ action }) => actionName(action) },
  { name: "To", class: "text", cell: affected },
  { name: "Reason", class: "text", cell: why },
];

/** @param {{events: AuditEvent[], empty?: string}} props */
export function AuditTable({ events, empty = "Nothing has been decided." }) {
  return html`<${Table} name="Events" stacks columns=${COLUMNS} rows=${events} empty=${empty} />`;
}

/** @param {{query: Query}} props */
export function AuditPage({ query }) {
  const { actor, action, board, player, run } = query;
  const filters = { actor, action, board, player, run };
  const narrowed = Object.values(filters).some(Boolean);
  const route = withQuery("/audit", { ...filters, cursor: query.cursor });
  /** @param {{events: AuditEvent[], next: string | null}} value */
  const show = ({ events, next }) =>
    html`<${AuditTable}
        events=${events}
        empty=${narrowed ? "Nothing in the log fits these filters." : undefined}
      />
      <${Pager} query=${query} next=${next} />`;
  return html`<${Heading} title="Audit log"><${CsvButton} list="audit" filters=${filters} /><//>
    <div class="row">
      <${Search} name="actor" label="Who: a key's name" query=${query} />
      <${Filter}
        name="action"
        all="Any action"
        values=${[...ACTIONS.keys()]}
        text=${actionName}
        query=${query}
      />
      <${BoardFilter} query=${query} />
      ${(player || run) && html`<span class="tag">one ${run ? "run" : "player"} only</span>`}
      ${narrowed && html`<a href="/admin/audit">Show all</a>`}
    </div>
    <${Await} for=${useLoad(() => admin(route), [route])}>${show}<//>`;
}
