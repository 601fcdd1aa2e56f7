// The staff's keys.
import { Secret } from "../account/parts.js";
import { Confirm } from "../lib/confirm.js";
import { date } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { Await, Heading, Problem, submitted, Table } from "../lib/parts.js";
import { path } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { admin } from "./session.js";

/** @typedef {{id: string, name: string, role: string, created_at: string, token?: string}} Key */

const ROLES = Object.entries({
  moderator: "runs and players",
  publisher: "game versions",
  backend: "vouching for players",
  metrics: "/metrics",
  owner: "everything",
});

export function KeysPage() {
  const loaded = useLoad(() => admin("/keys"), []);
  const [made, setMade] = useState(/** @type {?Key} */ (null));
  const [revoking, setRevoking] = useState(/** @type {?Key} */ (null));
  const adding = useAction();
  const add = (/** @type {Record<string, string>} */ fields) =>
    adding.run(() => admin("/keys", "POST", fields).then(setMade).then(loaded.reload));
  const revoke = async (/** @type {Key} */ { id }) => {
    await admin(path`/keys/${id}`, "DELETE");
    if (made?.id === id) setMade(null);
    loaded.reload();
  };
  /** @type {import("../lib/parts.js").Column<Key>[]} */
  const columns = [
    { name: "Name", class: "wraps", cell: ({ name }) => html`<bdi>${name}</bdi>` },
    { name: "Role", cell: ({ role }) => role },
    { name: "Since", class: "wide-only muted", cell: (key) => date(key.created_at) },
    {
      name: "Revoke",
      class: "narrow end",
      cell: (key) => html`<button class="small" onClick=${() => setRevoking(key)}>Revoke</button>`,
    },
  ];
  return html`<${Heading} title="Keys" />
    <${Await} for=${loaded}>
      ${(/** @type {{keys: Key[]}} */ { keys }) =>
        html`<${Table}
          name="Keys"
          columns=${columns}
          rows=${keys}
          empty="Give each person and program a key, and the audit log will say who acted."
        />`}
    <//>
    <form class="card stack" onSubmit=${submitted(add)}>
      <div class="settings">
        <label>Name <input name="name" required autocomplete="off" /></label>
        <label>
          Role
          <select name="role">
            ${ROLES.map(([role, job]) => html`<option value=${role}>${role}: ${job}</option>`)}
          </select>
        </label>
      </div>
      <${Problem} error=${adding.error} />
      <div class="row"><button class="primary" aria-disabled=${adding.busy}>Add a key</button></div>
    </form>
    ${
      made &&
      html`<${Secret} label="The token of ${made.name}:" secret=${made.token}>
        Copy it now, as it is not shown again.
      <//>`
    }
    ${
      revoking &&
      html`<${Confirm}
        title="Revoke a key"
        verb="Revoke it"
        close=${() => setRevoking(null)}
        act=${() => revoke(revoking)}
      >
        <p>The key of <bdi>${revoking.name}</bdi> stops working, for good.</p>
      <//>`
    }`;
}
