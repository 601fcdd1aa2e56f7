// The ways by which a game could run a script in a document that has no guard, and so has WebRTC.
// Each such script tells the top page its name. They ask no host for anything.
import assert from "node:assert/strict";
import { passFrame, until } from "./support.js";

/** Runs in the game's page. */
function escape() {
  const script = (name) => `<script>top.postMessage({ escaped: '${name}' }, '*')</${"script"}>`;
  const frame = (name) => `<iframe srcdoc="${script(name)}"></iframe>`;
  const box = () => document.body.appendChild(document.createElement("div"));
  const [mode, rest] = ["<div><template shadowroot", "mode=closed>"];
  const ways = {
    property: () =>
      (box().appendChild(document.createElement("iframe")).srcdoc = script("property")),
    markup: () => (box().innerHTML = `<p>${frame("markup")}`),
    shadow: () => (box().attachShadow({ mode: "closed" }).innerHTML = frame("shadow")),
    clone() {
      const other = document.implementation.createHTMLDocument().createElement("div");
      other.attachShadow({ mode: "closed", clonable: true }).innerHTML = frame("clone");
      box().append(other.cloneNode(true));
    },
    unsafe: () => box().setHTMLUnsafe(mode + rest + frame("unsafe")),
    written() {
      document.write(mode);
      document.write(`${rest}${frame("written")}</template></div>`);
    },
    patched() {
      const { removeAttribute } = Element.prototype;
      Element.prototype.removeAttribute = () => {};
      box().innerHTML = frame("patched");
      setTimeout(() => (Element.prototype.removeAttribute = removeAttribute));
    },
  };
  for (const way of Object.values(ways))
    try {
      way();
    } catch {
      // The guard has taken it away.
    }
  onkeydown = () => {
    location = `javascript:${JSON.stringify(script("address"))}`;
    setTimeout(() => top.postMessage({ ran: true }, "*"), 100);
  };
}

const inPage = (name) =>
  `<iframe srcdoc="<script>top.postMessage({ escaped: '${name}' }, '*')</script>"></iframe>`;
const WAYS = "clone declared markup page patched property shadow unsafe written".split(" ");

export const ESCAPING_GAME = { id: "escaper", version: "1", buttons: ["Space"], web: {} };
export const ESCAPING_PAGE = `<!doctype html><body>${inPage("page")}
  <div><template shadowrootmode="closed">${inPage("declared")}</template></div>
  <script>(${escape})()</script>`;

function listen() {
  window.heard = [];
  addEventListener("message", ({ data }) => {
    if (data?.escaped || data?.ran) window.heard.push(data.escaped ?? "ran");
  });
}

/** The site must have ESCAPING_GAME. */
export async function assertNoEscape(t, site) {
  const options = { realClock: true, expected: /./, init: listen };
  const page = await site.open(t, "/play?board=escaper&guest=houdini", options);
  const heard = () => page.evaluate(() => window.heard.toSorted());
  await passFrame(page, 0);
  await page.keyboard.press("Space");
  await until(heard, (names) => names.length > 0);

  // Unguarded, the same page gets out by each way. That takes as long as the game's would have.
  const bare = await page.context().newPage();
  await bare.addInitScript(listen);
  await bare.goto(`data:text/html,${encodeURIComponent(ESCAPING_PAGE)}`);
  const heardBare = () => bare.evaluate(() => window.heard);
  await until(heardBare, (names) => WAYS.every((way) => names.includes(way)));
  assert.deepEqual(await heard(), ["ran"]);
}
