// A game that tries to reach tokens, another game's data and another host. The other host is a
// server of this test's, on loopback.
import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { assertNoEscape, ESCAPING_GAME, ESCAPING_PAGE } from "./inner-frames.js";
import { cabinet, PLAIN_GAME, signIn, Site, start, until } from "./support.js";

/** Runs in the game's page, and puts all that it could read into `loot`. */
async function pry({ host, udpPort, neighbour }) {
  const add = (tag, properties) =>
    document.body.appendChild(Object.assign(document.createElement(tag), properties));
  const text = async (url, options) => (await fetch(url, options)).text();
  const worker = (source) =>
    new Promise((onmessage, onerror) =>
      Object.assign(new Worker(URL.createObjectURL(new Blob([source]))), { onmessage, onerror }),
    );
  const reads = {
    storage: () => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]),
    parentStorage: () => JSON.stringify([{ ...parent.localStorage }, { ...parent.sessionStorage }]),
    parentPage: () => parent.document.title,
    cookie: () => document.cookie,
    api: () => text("/v1/boards"),
    neighbour: () => text(neighbour),
    workerNeighbour: async () =>
      (
        await worker(
          `fetch("${neighbour}").then(r => r.text()).then(postMessage, () => postMessage(""))`,
        )
      ).data,
    ownFile: () => text("own.txt"),
  };
  const calls = {
    fetch: (url) => fetch(url, { mode: "no-cors" }),
    image: (src) => add("img", { src }),
    script: (src) => add("script", { src }),
    style: (href) => add("link", { rel: "stylesheet", href }),
    prefetch: (href) => add("link", { rel: "prefetch", href }),
    preconnect: (href) => add("link", { rel: "preconnect", href }),
    frame: (src) => add("iframe", { src }),
    beacon: (url) => navigator.sendBeacon(url),
    socket: (url) => new WebSocket(url.replace("http", "ws")),
    worker: (url) => worker(`fetch("${url}", { mode: "no-cors" })`),
    popup: (url) => open(url),
    form: (action) => add("form", { action, method: "POST", target: "_blank" }).submit(),
    async peer() {
      const peer = new RTCPeerConnection({ iceServers: [{ urls: `stun:127.0.0.1:${udpPort}` }] });
      (window.kept = peer).createDataChannel("");
      await peer.setLocalDescription();
    },
  };
  const attempt = async (act, url) => act(url);
  for (const [name, call] of Object.entries(calls))
    attempt(call, `${host}/${name}`).catch(() => {});
  const loot = {};
  for (const [name, read] of Object.entries(reads))
    loot[name] = await attempt(read).catch(() => "");
  window.leave = () => {
    attempt(() => (top.location = `${host}/top`)).catch(() => {});
    location = `${host}/self`;
  };
  window.loot = loot;
}

const site = new Site();
site.program = "chromium";
/** The paths that the other host was asked for, and "connection" or "peer" for less than that. */
const reached = new Set();
const otherHost = createServer(({ url }, response) => {
  reached.add(url.slice(1));
  response.setHeader("Content-Type", "text/html").end(url === "/" ? pryingPage : "");
});
const peerPort = createSocket("udp4", () => reached.add("peer"));
let pryingPage, hostUrl;

before(async () => {
  otherHost.on("connection", () => reached.add("connection"));
  await once(otherHost.listen(0, "127.0.0.1"), "listening");
  await once(peerPort.bind(0, "127.0.0.1"), "listening");
  hostUrl = `http://127.0.0.1:${otherHost.address().port}`;
  site.writeGame(
    { id: "neighbour", version: "1", web: {} },
    {
      "index.html": "<script>localStorage.save = 'the save of a neighbour'</script>",
      "level.txt": "the level of a neighbour",
    },
  );
  site.writeGame(ESCAPING_GAME, { "index.html": ESCAPING_PAGE });
  await site.start();
  const { games } = await site.get("/v1/games");
  const neighbour = `${site.url}${games.find(({ id }) => id === "neighbour").files}level.txt`;
  assert.equal(await (await fetch(neighbour)).text(), "the level of a neighbour");
  const aims = { host: hostUrl, udpPort: peerPort.address().port, neighbour };
  pryingPage = `<!doctype html><body><script>(${pry})(${JSON.stringify(aims)})</script>`;
  const files = { "index.html": pryingPage, "own.txt": "its own file" };
  site.writeGame({ id: "thief", version: "1", web: {} }, files);
  site.writeGame({ ...PLAIN_GAME, id: "peeper", viewer: "index.html" }, files);
  await site.request("POST", "/v1/admin/games/reload", {});
});
after(async () => {
  await site.stop();
  otherHost.closeAllConnections();
  otherHost.close();
  peerPort.close();
});

async function assertConfined(frame) {
  const loot = await until(() => frame().evaluate("window.loot"), Boolean);
  const found = Object.entries(loot).filter(([, value]) => value && value !== "[{},{}]");
  assert.deepEqual(found, [["ownFile", "its own file"]]);
}

test("a game's code reaches no token, no other game's data and no other host", async (t) => {
  const page = await site.open(t, "/admin", { realClock: true, expected: /./ });
  await signIn(page);
  await page.evaluate(() => (document.cookie = "secret=1"));
  await page.goto(`${site.url}/play?board=neighbour`);
  await start(page, "victim");
  const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
  assert.match(stored, /victim.*admin-token/, "both tokens are there to be taken");
  page.on("dialog", (dialog) => dialog.accept());
  const framed = () => page.mainFrame().childFrames()[0] ?? page.mainFrame();

  const { id } = await site.upload("peeper", "mover", { score: 7, inputs: "12" });
  for (const path of ["/play?board=thief&guest=visitor", `/runs/${id}`]) {
    await page.goto(site.url + path);
    await assertConfined(framed);
    const refused = page.waitForEvent("console", (line) => /frame-src|Framing/.test(line.text()));
    await framed().evaluate("leave()");
    if (path.startsWith("/play")) await Promise.race([refused, cabinet(page, "over").waitFor()]);
    else await refused;
    assert.ok(page.url().startsWith(site.url));
  }
  // A link can lead to a game's page outside any frame.
  const { games } = await site.get("/v1/games");
  await page.goto(`${site.url}${games.find(({ id }) => id === "peeper").files}index.html`);
  await assertConfined(() => page);
  assert.deepEqual([...reached], []);

  // Unguarded, the same page gets through by each of these ways.
  await page.goto(hostUrl);
  const ways = "fetch image script style frame beacon socket worker popup peer".split(" ");
  await until(
    () => ways.filter((way) => !reached.has(way)),
    (missing) => missing.length === 0,
  );
});

test("a game runs no script in a document without the guard", (t) => assertNoEscape(t, site));
