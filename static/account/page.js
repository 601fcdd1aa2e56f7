// /account: signing in, and for a player their devices, codes, providers and data.
import { api, download } from "../lib/api.js";
import { Confirm } from "../lib/confirm.js";
import { useAction, useChanges, useLoad } from "../lib/hooks.js";
import { identity } from "../lib/identity.js";
import { Await, Heading, Problem, submitted, Table } from "../lib/parts.js";
import { navigate, path } from "../lib/router.js";
import { saveFile } from "../lib/storage.js";
import { html, useState } from "../lib/ui.js";
import { DEVICE_COLUMNS, Secret } from "./parts.js";
import { ask, leaveFor, loadProviders, register, signInByCode } from "./ways.js";

/**
 * @typedef {import("./parts.js").Device} Device
 * @typedef {import("./parts.js").Identity} Identity
 * @typedef {import("./ways.js").Provider} Provider
 */

/** @param {string} route under /v1/players/me */
const asMe = (route, method = "POST") =>
  ask(`/v1/players/me${route}`, { method, token: identity.token });

/** @param {{code: string}} props */
function RecoveryCode({ code }) {
  return html`<${Secret} label="Your recovery code:" secret=${code}>
    Write it down now, as it is not shown again. Whoever has it can play as you.
  <//>`;
}

/** @param {{label: string, name: string, verb: string, act: (value: string) => Promise<unknown>}} props */
function OneField({ label, name, verb, act }) {
  const action = useAction();
  return html`<form
    class="stack"
    onSubmit=${submitted((fields) => action.run(() => act(fields[name])))}
  >
    <label>${label} <input name=${name} required autocomplete="off" spellcheck=${false} /></label>
    <${Problem} error=${action.error} />
    <button aria-disabled=${action.busy}>${verb}</button>
  </form>`;
}

/** @param {{back: string, registered: (recovery: string) => void}} props */
function SignIn({ back, registered }) {
  const providers = useLoad(loadProviders, []);
  const leaving = useAction();
  const offer = (/** @type {Provider} */ { id, title, browser }) =>
    browser &&
    html`<button class="primary" onClick=${() => leaving.run(() => leaveFor(id, back))}>
      Sign in with ${title}
    </button>`;
  return html`<div class="card stack sign-in">
    <${Heading} title="Sign in" />
    <${Await} for=${providers}>${(/** @type {Provider[]} */ all) => all.map(offer)}<//>
    <${Problem} error=${leaving.error} />
    <${OneField}
      label="Link code or recovery code"
      name="code"
      verb="Sign in"
      act=${(/** @type {string} */ code) => signInByCode(code).then(() => navigate(back))}
    />
    <p class="fine">A game or a browser that is signed in can show you a link code.</p>
    <h2>New here?</h2>
    <${OneField}
      label="Your name"
      name="name"
      verb="Register"
      act=${(/** @type {string} */ name) => register(name).then(registered)}
    />
  </div>`;
}

/** @param {{devices: Device[], changed: () => void}} props */
function Devices({ devices, changed }) {
  const [code, setCode] = useState("");
  const action = useAction();
  const end = (/** @type {string} */ route) =>
    action.run(() => asMe(route, "DELETE").then(() => (setCode(""), changed())));
  const ending = {
    name: "End",
    class: "narrow end",
    cell: (/** @type {Device} */ { id, current }) =>
      !current &&
      html`<button class="small" onClick=${() => end(path`/tokens/${id}`)}>Sign it out</button>`,
  };
  return html`<h2>Devices</h2>
    <${Table} name="Devices" columns=${[...DEVICE_COLUMNS, ending]} rows=${devices} empty="" />
    <div class="row">
      <button onClick=${() => action.run(async () => setCode((await asMe("/link-codes")).code))}>
        Link another device
      </button>
      ${
        devices.length > 2 &&
        html`<button onClick=${() => end("/tokens")}>Sign out all the others</button>`
      }
    </div>
    <${Problem} error=${action.error} />
    ${
      code &&
      html`<${Secret} label="Type this on the other device:" secret=${code}>
        It works once, for ten minutes. Give it to nobody else.
      <//>`
    }`;
}

/** @param {{providers: Provider[], identities: Identity[], back: string, changed: () => void}} props */
function Providers({ providers, identities, back, changed }) {
  const action = useAction();
  const has = (/** @type {string} */ id) => identities.some(({ provider }) => provider === id);
  const addable = providers.filter(({ id, browser }) => browser && !has(id));
  const remove = (/** @type {string} */ id) =>
    action.run(() => asMe(path`/identities/${id}`, "DELETE").then(changed));
  if (identities.length + addable.length === 0) return null;
  /** @type {import("../lib/parts.js").Column<Identity>[]} */
  const columns = [
    {
      name: "Service",
      cell: ({ provider }) => providers.find(({ id }) => id === provider)?.title ?? provider,
    },
    { name: "Account", class: "wraps muted", cell: ({ subject }) => subject },
    {
      name: "Remove",
      class: "narrow end",
      cell: ({ provider }) =>
        html`<button class="small" onClick=${() => remove(provider)}>Remove</button>`,
    },
  ];
  return html`<h2>Accounts</h2>
    <${Table}
      name="Accounts"
      columns=${columns}
      rows=${identities}
      empty="Add an account, and you can sign in with it on any device."
    />
    <div class="row">
      ${addable.map(
        ({ id, title }) =>
          html`<button onClick=${() => action.run(() => leaveFor(id, back))}>Add ${title}</button>`,
      )}
    </div>
    <${Problem} error=${action.error} />`;
}

function Data() {
  const action = useAction();
  const save = async () =>
    saveFile(
      await download("/v1/players/me/data", { token: identity.token }),
      "runjudge-player.json",
    );
  return html`<h2>Your data</h2>
    <div class="row">
      <button onClick=${() => action.run(save)} aria-disabled=${action.busy}>
        Download my data
      </button>
      <span class="fine">Your runs with their replays, and all else that is stored about you.</span>
    </div>
    <${Problem} error=${action.error} />`;
}

async function loadAccount() {
  const options = { token: identity.token };
  try {
    const [{ tokens }, { identities }, providers] = await Promise.all([
      api("/v1/players/me/tokens", options),
      api("/v1/players/me/identities", options),
      loadProviders(),
    ]);
    return { devices: tokens, identities, providers };
  } catch (error) {
    if (/** @type {{status?: number}} */ (error).status === 401) identity.signOut();
    throw error;
  }
}

/** @param {{player: {id: string, name: string}, back: string, recovery: string, renewed: (code: string) => void}} props */
function Account({ player, back, recovery, renewed }) {
  const loaded = useLoad(loadAccount, [identity.token]);
  const [asking, setAsking] = useState("");
  const close = () => setAsking("");
  const changed = loaded.reload;
  return html`<${Heading}
      title="Your account"
      trail=${[[path`/players/${player.id}`, player.name]]}
    >
      ${back !== "/account" && html`<a class="button primary" href=${back}>Go back</a>`}
      <button onClick=${() => setAsking("sign out")}>Sign out</button>
    <//>
    ${recovery && html`<${RecoveryCode} code=${recovery} />`}
    <${Await} for=${loaded}>
      ${(/** @type {object} */ account) =>
        html`<${Devices} ...${account} changed=${changed} />
          <${Providers} ...${account} back=${back} changed=${changed} />`}
    <//>
    <h2>Recovery</h2>
    <div class="row">
      <button onClick=${() => setAsking("recovery")}>New recovery code</button>
      <span class="fine">It signs you in when you have lost all your devices.</span>
    </div>

    <${Data} />
    ${
      asking === "recovery" &&
      html`<${Confirm}
        title="New recovery code"
        verb="Make it"
        close=${close}
        act=${() => asMe("/recovery").then((made) => renewed(made.recovery))}
      >
        <p>Any code that you had before stops working.</p>
      <//>`
    }
    ${
      asking === "sign out" &&
      html`<${Confirm}
        title="Sign out of this browser"
        verb="Sign out here"
        close=${close}
        act=${() => identity.signOut().then(() => renewed(""))}
      >
        <p>
          To come back you will need your recovery code, another device that is signed in, or an
          account that you have added.
        </p>
      <//>`
    }`;
}

/** @param {{query: import("../lib/types.js").Query}} props */
export function AccountPage({ query }) {
  useChanges(identity);
  const [recovery, setRecovery] = useState("");
  const { player } = identity;
  const back = /^\/(?![/\\])\S*$/.test(query.back ?? "") ? query.back : "/account";
  return player
    ? html`<${Account} player=${player} back=${back} recovery=${recovery} renewed=${setRecovery} />`
    : html`<${SignIn} back=${back} registered=${setRecovery} />`;
}
