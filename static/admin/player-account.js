// What an admin can do for a player or about them, beside a ban.
import { DEVICE_COLUMNS, Secret } from "../account/parts.js";
import { Confirm } from "../lib/confirm.js";
import { date } from "../lib/format.js";
import { useAction } from "../lib/hooks.js";
import { Problem, Table } from "../lib/parts.js";
import { navigate, path } from "../lib/router.js";
import { saveFile } from "../lib/storage.js";
import { html, useState } from "../lib/ui.js";
import { admin, adminFile, session } from "./session.js";

/**
 * @typedef {import("../account/parts.js").Identity} Identity
 * @typedef {import("../lib/types.js").Player & {
 *   tokens: import("../account/parts.js").Device[], identities: Identity[]}} PlayerRecord
 *
 * @typedef {object} Task
 * @property {string} verb
 * @property {unknown} question words, and any fields
 * @property {(fields: Record<string, string>) => Promise<unknown>} act
 */

/**
 * @param {PlayerRecord} player
 * @param {(code: string) => void} showCode
 * @returns {Task[]}
 */
function tasksFor({ id, name, guest, external_id: externalId }, showCode) {
  const call = (/** @type {string} */ method, route = "") => {
    return (/** @type {object} */ fields) => admin(path`/players/${id}` + route, method, fields);
  };
  /** @type {(Task | false)[]} */
  const tasks = [
    {
      verb: "Rename",
      question: html`<p>The scores stay, and they cannot take this name again.</p>
        <label>Name <input name="name" defaultValue=${name} required /></label>`,
      act: call("PATCH"),
    },
    !guest && {
      verb: "Set external id",
      question: html`<p>Your backend's id for them. Leave it empty to remove it.</p>
        <label>External id <input name="external_id" defaultValue=${externalId} /></label>`,
      act: call("PATCH"),
    },
    !guest && {
      verb: "Issue a link code",
      question: html`<p>Whoever types the code is signed in as <bdi>${name}</bdi>.</p>`,
      act: async (fields) => showCode((await call("POST", "/link-codes")(fields)).code),
    },
    !guest && {
      verb: "Sign out everywhere",
      question: html`<p>Every device is signed out, and the recovery code stops working.</p>`,
      act: call("DELETE", "/tokens"),
    },
    {
      verb: "Merge",
      question: html`<p>
          The other player's runs, devices and accounts go to <bdi>${name}</bdi>, and the other
          player is gone. This cannot be undone.
        </p>
        <label
          >The other player's id, or their page's address <input name="from" required
        /></label>`,
      act: ({ from, reason }) =>
        call("POST", "/merge")({ from: from.trim().replace(/^.*\/|[?#].*/g, ""), reason }),
    },
    session.has() && {
      verb: "Erase",
      question: html`<p>
          <bdi>${name}</bdi> and all their runs are deleted. This cannot be undone.
        </p>
        ${
          guest &&
          html`<label class="check">
              <input type="checkbox" name="everybody" value="true" /> Everybody who posted under
              this name
            </label>
            <p class="muted">To erase one of several, ban them from one of their runs first.</p>`
        }`,
      act: (fields) => call("DELETE")(fields).then(() => navigate("/admin/players")),
    },
  ];
  return tasks.filter((task) => task !== false);
}

/** @param {{player: PlayerRecord, changed: () => void}} props */
export function PlayerAccount({ player, changed }) {
  const [task, setTask] = useState(/** @type {?Task} */ (null));
  const [code, setCode] = useState("");
  const saving = useAction();
  const route = path`/players/${player.id}`;
  const save = async () => saveFile(await adminFile(`${route}/data`), `${player.id}.json`);
  const remove = (/** @type {string} */ provider) =>
    setTask({
      verb: "Remove the account",
      question: html`<p>It no longer signs in this player, and can become another.</p>`,
      act: ({ reason }) => admin(`${route}/identities`, "DELETE", { provider, reason }),
    });
  const end = (/** @type {string} */ device) =>
    setTask({
      verb: "Sign out the device",
      question: html`<p>Their other devices and their recovery code stay good.</p>`,
      act: ({ reason }) => admin(`${route}/tokens`, "DELETE", { device, reason }),
    });
  /** @type {typeof DEVICE_COLUMNS} */
  const deviceColumns = [
    ...DEVICE_COLUMNS,
    {
      name: "End",
      class: "narrow end",
      cell: ({ id }) => html`<button class="small" onClick=${() => end(id)}>End</button>`,
    },
  ];
  /** @type {import("../lib/parts.js").Column<Identity>[]} */
  const columns = [
    { name: "Provider", cell: ({ provider }) => provider },
    { name: "Account", class: "wraps", cell: ({ subject }) => subject },
    { name: "Added", class: "wide-only muted", cell: (account) => date(account.added_at) },
    {
      name: "Remove",
      class: "narrow end",
      cell: ({ provider }) =>
        html`<button class="small" onClick=${() => remove(provider)}>Remove</button>`,
    },
  ];
  const { tokens, identities } = player;
  return html`<div class="row">
      ${tasksFor(player, setCode).map(
        (each) => html`<button onClick=${() => setTask(each)}>${each.verb}</button>`,
      )}
      <button onClick=${() => saving.run(save)} aria-disabled=${saving.busy}>Download data</button>
    </div>
    <${Problem} error=${saving.error} />
    ${code && html`<${Secret} label="Link code:" secret=${code}>It works once, for ten minutes.<//>`}
    ${
      tokens.length + identities.length > 0 &&
      html`<details>
        <summary>Devices (${tokens.length}) and accounts (${identities.length})</summary>
        <div class="stack">
          <${Table} name="Devices" columns=${deviceColumns} rows=${tokens} empty="No device." />
          <${Table} name="Accounts" columns=${columns} rows=${identities} empty="No account." />
        </div>
      </details>`
    }
    ${
      task &&
      html`<${Confirm}
        title=${task.verb}
        verb=${task.verb}
        close=${() => setTask(null)}
        act=${(/** @type {Record<string, string>} */ fields) => task.act(fields).then(changed)}
      >
        ${task.question}
        <label>Reason, which the player can read <input name="reason" autocomplete="off" /></label>
      <//>`
    }`;
}
