// The ways of signing this browser in, and of adding a provider to its player.
import { api, ApiError } from "../lib/api.js";
import { capitalised } from "../lib/format.js";
import { identity } from "../lib/identity.js";
import { recall, remember } from "../lib/storage.js";

/**
 * @typedef {{id: string, title: string, browser: boolean}} Provider
 * @typedef {{state: string, wait: string, back: string}} Begun a sign-in that this tab began
 */

/** The first of each list that a user agent names is the true one. */
const BROWSERS = Object.entries({
  Edge: /Edg/,
  Opera: /OPR\//,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
});
const SYSTEMS = ["Android", "iPhone", "iPad", "Windows", "Mac", "Linux"];

/** What this browser is called in its player's list of devices. */
function deviceName({ userAgent } = navigator) {
  const [browser] = BROWSERS.find(([, pattern]) => pattern.test(userAgent)) ?? ["A browser"];
  const system = SYSTEMS.find((name) => userAgent.includes(name));
  return system ? `${browser} on ${system}` : browser;
}

/**
 * These routes word a refusal for players, and its code alone would not say enough.
 * @param {string} url
 * @param {import("../lib/api.js").Options} options
 */
export async function ask(url, options) {
  try {
    return await api(url, { method: "POST", ...options });
  } catch (error) {
    if (!(error instanceof ApiError && ["unauthorized", "conflict"].includes(error.code ?? "")))
      throw error;
    const detail = error.detail?.replace(
      " (access_denied)",
      ": that was cancelled or refused there",
    );
    error.message = `${capitalised(detail ?? "")}.`;
    error.technical = undefined;
    throw error;
  }
}

/** @returns {Promise<Provider[]>} */
export async function loadProviders() {
  return (await api("/v1/providers")).providers;
}

/** @param {string} typed a link code or a recovery code, which is longer */
export async function signInByCode(typed) {
  await identity.adopt(await ask("/v1/sign-ins", { body: { code: typed, device: deviceName() } }));
}

/** @param {string} name @returns {Promise<string>} the recovery code */
export async function register(name) {
  const { recovery, ...player } = await ask("/v1/players", {
    body: { name, device: deviceName() },
  });
  await identity.adopt(player);
  return recovery;
}

/**
 * Leaves for the provider, which sends the browser back to callback.js.
 * @param {string} provider
 * @param {string} back the page to end on
 */
export async function leaveFor(provider, back) {
  const { token } = identity;
  const { url, wait } = await ask(token ? "/v1/players/me/identities" : "/v1/sign-ins", {
    body: { provider, device: deviceName() },
    token,
  });
  const state = new URL(url).searchParams.get("state");
  remember("sign-in", { state, wait, back }, "sessionStorage");
  location.assign(url);
}

/** @param {string} state @returns {Begun | null} */
export function begunHere(state) {
  const begun = recall("sign-in", "sessionStorage");
  return begun?.state === state ? begun : null;
}

/** @param {Begun} begun once it is confirmed */
export async function collect({ wait }) {
  const player = await ask("/v1/sign-ins", { body: { wait } });
  if (player.token) await identity.adopt(player);
  remember("sign-in", null, "sessionStorage");
}
