// The services that players sign in with.
import { Confirm } from "../lib/confirm.js";
import { capitalised, words } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { Await, Heading, NotFound, Problem, submitted, Table } from "../lib/parts.js";
import { navigate, path } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { admin } from "./session.js";

/** @typedef {Record<string, string>} Provider its id, its type and its settings */

const CLIENT = ["client_id", "client_secret"];
const SECRETS = ["client_secret", "api_key"];

/** By type: what it is called, and the settings that have no preset. */
const TYPES = new Map([
  ["discord", { title: "Discord", fields: CLIENT }],
  ["google", { title: "Google", fields: CLIENT }],
  ["itch", { title: "itch.io", fields: ["client_id"] }],
  ["steam", { title: "Steam", fields: ["app_id", "api_key"] }],
  ["oidc", { title: "OpenID Connect", fields: ["title", "issuer", ...CLIENT] }],
  [
    "oauth2",
    {
      title: "OAuth 2",
      fields: [
        ...["title", ...CLIENT, "authorize_url", "token_url", "user_url"],
        ...["scope", "id_field", "name_field"],
      ],
    },
  ],
]);

const loadProviders = async () => /** @type {Provider[]} */ ((await admin("/providers")).providers);

/** @type {import("../lib/parts.js").Column<Provider>[]} */
const COLUMNS = [
  {
    name: "Provider",
    cell: ({ id, title }) => html`<a href=${path`/admin/providers/${id}`}>${title}</a>`,
  },
  { name: "Type", cell: ({ type }) => type },
  {
    name: "Redirect URI",
    class: "text",
    cell: (provider) => html`<code>${provider.redirect_uri}</code>`,
  },
];

/** @param {{type: string, stored?: Provider}} props */
function Form({ type, stored }) {
  const [id, setId] = useState(stored?.id ?? type);
  const saving = useAction();
  /** @param {Provider} typed */
  async function save(typed) {
    if (!stored && (await loadProviders()).some((other) => other.id === id))
      throw new Error(`There is a provider with the id ${id} already. Choose another id.`);
    /** @type {Provider} */
    const settings = { ...stored, type, ...typed };
    // A secret that is left out stays. Another issuer has other addresses.
    for (const [name, value] of Object.entries(typed)) if (!value) delete settings[name];
    if (settings.issuer !== stored?.issuer)
      for (const name of ["authorize_url", "token_url", "user_url"])
        if (!(name in typed)) delete settings[name];
    await admin(path`/providers/${id}`, "PUT", settings);
    navigate("/admin/providers");
  }
  const field = (/** @type {string} */ name) =>
    html`<label>
      ${capitalised(words(name)).replace(/\b(api|url)\b/i, (short) => short.toUpperCase())}
      <input
        name=${name}
        type=${SECRETS.includes(name) ? "password" : "text"}
        defaultValue=${stored?.[name]}
        placeholder=${stored && SECRETS.includes(name) ? "unchanged" : undefined}
        autocomplete=${SECRETS.includes(name) ? "new-password" : "off"}
      />
    </label>`;
  const changeId = (/** @type {{currentTarget: HTMLInputElement}} */ event) =>
    setId(event.currentTarget.value);
  return html`<form
    class="card stack"
    onSubmit=${submitted((typed) => saving.run(() => save(typed)))}
  >
    <div class="settings">
      ${!stored && html`<label>Id <input value=${id} onInput=${changeId} required /></label>`}
      ${TYPES.get(type)?.fields.map(field)}
    </div>
    ${
      type !== "steam" &&
      html`<p>
        Give the provider this redirect URI:
        <code class="wrapped">${stored?.redirect_uri ?? `${location.origin}/sign-in/${id}`}</code>
      </p>`
    }
    <${Problem} error=${saving.error} />
    <div class="row"><button class="primary" aria-disabled=${saving.busy}>Save</button></div>
  </form>`;
}

/** @param {{query: import("../lib/types.js").Query}} props */
export function ProvidersPage({ query: { add = "" } }) {
  const loaded = useLoad(loadProviders, [add]);
  const adding = TYPES.get(add);
  if (adding)
    return html`<${Heading}
        title="Add ${adding.title}"
        trail=${[["/admin/providers", "Sign-in"]]}
      />
      <${Form} key=${add} type=${add} />`;
  return html`<${Heading} title="Sign-in" />
    <${Await} for=${loaded}>
      ${(/** @type {Provider[]} */ providers) =>
        html`<${Table}
          name="Providers"
          stacks
          columns=${COLUMNS}
          rows=${providers}
          empty="Add a service, and players can sign in with it on any device."
        />`}
    <//>
    <div class="row">
      ${[...TYPES].map(
        ([type, { title }]) =>
          html`<a class="button" href="/admin/providers?add=${type}">Add ${title}</a>`,
      )}
    </div>`;
}

/** @param {{id: string}} props */
export function ProviderPage({ id }) {
  const [deleting, setDeleting] = useState(false);
  const remove = () =>
    admin(path`/providers/${id}`, "DELETE").then(() => navigate("/admin/providers"));
  /** @param {Provider[]} providers */
  function show(providers) {
    const stored = providers.find((provider) => provider.id === id);
    if (!stored) return html`<${NotFound} />`;
    return html`<${Heading} title=${stored.title} trail=${[["/admin/providers", "Sign-in"]]}>
        <button onClick=${() => setDeleting(true)}>Delete</button>
      <//>
      <${Form} type=${stored.type} stored=${stored} />`;
  }
  return html`<${Await} for=${useLoad(loadProviders, [id])}>${show}<//> ${
      deleting &&
      html`<${Confirm}
        title="Delete this provider"
        verb="Delete it"
        close=${() => setDeleting(false)}
        act=${remove}
      >
        <p>Nobody can sign in with it until it is added again. Devices stay signed in.</p>
      <//>`
    }`;
}
