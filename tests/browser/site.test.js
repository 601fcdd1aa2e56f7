// A studio's site: its look, embeds, webhooks, and a board's page that follows new entries.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import {
  assertAccessible,
  bot,
  button,
  cabinet,
  link,
  passFrame,
  shows,
  signIn,
  Site,
  start,
  until,
} from "./support.js";

const KEYS = {
  id: "keys",
  version: "1",
  title: "Keys",
  buttons: ["Space", "Enter"],
  web: { size: [400, 200], score: "score", over: "over" },
};
const KEYS_PAGE = `<!doctype html><html lang="en"><title>Keys</title><main></main><script>
  var score = 0, over = false;
  onkeydown = ({ code }) => {
    over = code === "Enter";
    document.querySelector("main").textContent = score += over ? 0 : 7;
  };
</script>`;

// Serves the page that its address holds, as a store serves a developer's game that has threads.
const store = createServer((request, response) => {
  response.writeHead(200, {
    "Content-Type": "text/html",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
    "Cross-Origin-Resource-Policy": "cross-origin",
  });
  response.end(new URL(request.url, "http://any").searchParams.get("page"));
});
const site = new Site();
site.program = "chromium";
before(async () => {
  site.writeGame(KEYS, { "index.html": KEYS_PAGE });
  await once(store.listen(0, "127.0.0.1"), "listening");
  await site.start();
});
after(() => {
  store.close();
  store.closeAllConnections();
  return site.stop();
});

/** Opens a store's page, whose sandboxed frame from another site frames one of ours. */
async function framed(t, path, sandbox) {
  const framing = (host, src, more) =>
    `http://${host}:${store.address().port}/?` +
    new URLSearchParams({ page: `<iframe src="${src}" ${more}></iframe>` });
  const inner = framing("game.localhost", site.url + path, 'width="800" height="600"');
  const page = await site.open(t, "/healthz", {
    realClock: true,
    expected: /\.localhost:|Permissions policy violation/,
  });
  await page.goto(
    framing("store.localhost", inner, `width="830" height="630" sandbox="${sandbox}"`),
  );
  return [page, page.frameLocator("iframe").frameLocator("iframe")];
}

const WITH_STORAGE = "allow-scripts allow-same-origin allow-forms allow-popups allow-pointer-lock";
const WITHOUT_STORAGE = "allow-scripts";

async function scoreSeven(page, frame) {
  await passFrame(frame, 0);
  await page.keyboard.press("Space");
  await shows(frame.locator(".cabinet-bar b"), "7");
  await page.keyboard.press("Enter");
  return (await link(frame, "Watch this run").getAttribute("href")).split("/").at(-1);
}

test("without storage or forms, an embed plays as a guest, and shows that run", async (t) => {
  const [page, frame] = await framed(t, "/embed/play/keys", WITHOUT_STORAGE);
  await start(frame, "ada");
  const run = await scoreSeven(page, frame);
  await button(frame, "Play again").click();
  await cabinet(frame, "playing").waitFor();
  const { name, guest } = (await site.get(`/v1/runs/${run}`)).player;
  assert.deepEqual([name, guest], ["ada", true]);

  const [, watching] = await framed(t, `/embed/runs/${run}`, WITHOUT_STORAGE);
  await watching.frameLocator(".screen iframe").getByText("7", { exact: true }).waitFor();
  const [, board] = await framed(t, "/embed/boards/keys", WITHOUT_STORAGE);
  await shows(board.locator("td .name"), "ada");
});

test("with storage, an embed remembers its player, and its links leave the frame", async (t) => {
  const [page, frame] = await framed(t, "/embed/play/shmup", WITH_STORAGE);
  await start(frame, "bo");
  await page.keyboard.press("Escape");
  await button(frame, "End the run").waitFor();
  page.on("dialog", (dialog) => dialog.accept());
  await page.reload();
  assert.equal(await frame.locator("input[type=hidden][name=name]").inputValue(), "bo");
  const [tab] = await Promise.all([
    page.waitForEvent("popup"),
    link(frame, "The whole board").click(),
  ]);
  await tab.waitForURL(`${site.url}/boards/shmup`);
});

test("the site takes the studio's look, and shows only its games", async (t) => {
  const page = await site.open(t, "/admin/site", { realClock: true });
  await signIn(page);
  await page.getByLabel("Title").fill("<Moth> Works");
  await page.getByLabel("Colour").fill("#ffe600");
  await page.getByLabel("Keys").fill("https://moth.example/keys");
  await site.request("PATCH", "/v1/admin/site", { link: "https://theirs.example/" });
  await button(page, "Save").click();
  await shows(page.locator(".brand"), "<Moth> Works");
  assert.equal((await site.get("/v1/site")).link, "https://theirs.example/");
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 2"><circle r="2"/></svg>';
  await page
    .getByLabel("Logo")
    .setInputFiles({ name: "a.svg", mimeType: "image/svg+xml", buffer: Buffer.from(svg) });
  await until(
    () => page.locator(".brand img").evaluate((image) => image.naturalWidth),
    (width) => width === 512,
  );

  await link(page, "Boards").first().click();
  await shows(page.locator("h1"), "<Moth> Works leaderboards");
  await shows(page.locator("h3"), "Keys");
  assert.equal(await link(page, "Get the game").getAttribute("href"), "https://moth.example/keys");
  const fill = await link(page, "Play now").evaluate(
    (play) => getComputedStyle(play).backgroundColor,
  );
  assert.equal(fill, "rgb(255, 230, 0)");
  await assertAccessible(page);
});

test("a webhook is made, tested, sent again and deleted", async (t) => {
  const paths = [];
  const receiver = createServer((request, response) => {
    paths.push(request.url);
    response.writeHead(paths.length === 1 ? 403 : 200).end("<b>no such channel</b>");
  }).listen(0, "127.0.0.1");
  t.after(() => {
    receiver.close();
    receiver.closeAllConnections();
  });
  await once(receiver, "listening");

  const page = await site.open(t, "/admin/webhooks", { realClock: true });
  await signIn(page);
  await page.getByLabel("A new webhook's id").fill("chat");
  await button(page, "New webhook").click();
  await page.getByLabel("URL").first().fill(`http://127.0.0.1:${receiver.address().port}/in`);
  await page.getByLabel("Format").selectOption("discord");
  await page.getByLabel("A new personal best").check();
  await button(page, "Send a test").click();
  await page.getByRole("alert").getByText("403: <b>no such channel</b>").waitFor();
  await shows(page.locator("td .tag"), "failed");
  await assertAccessible(page);

  await button(page, "Send a test").click();
  await shows(page.locator("td .tag"), "delivered", "failed");
  assert.deepEqual(paths, ["/in?wait=true", "/in?wait=true"]);
  assert.deepEqual((await site.get("/v1/admin/webhooks/chat")).events, ["record", "best"]);
  await button(page, "Send again").last().click();
  await page.locator("td .tag", { hasText: "failed" }).waitFor({ state: "detached" });

  const theirs = { ...(await site.get("/v1/admin/webhooks/chat")), events: ["held"] };
  await site.request("PUT", "/v1/admin/webhooks/chat", theirs);
  await button(page, "Save").click();
  await page.getByText("has changed since you opened it").waitFor();

  await button(page, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await page.getByText("None yet. A webhook").waitFor();
});

test("an open board follows new entries, and keeps them while the server is away", async (t) => {
  const page = await site.open(t, "/viewer", { realClock: true });
  await page.clock.install();
  await page.goto(`${site.url}/boards/shmup`);
  await page.getByText("No runs yet").waitFor();
  await site.upload("shmup", "ada", bot(1, 300));
  await page.clock.runFor(3000);
  await shows(page.locator("td .name"), "ada");

  await page.route("**/entries*", (route) => route.abort());
  await Promise.all([page.waitForEvent("requestfailed"), page.clock.runFor(3000)]);
  await page.clock.runFor(1000);
  assert.deepEqual(await page.locator("td .name, [role=alert]").allTextContents(), ["ada"]);
});

test("a player whose page is older than a release is told so, and their run is kept", async (t) => {
  const page = await site.open(t, "/play?board=keys", { realClock: true });
  await start(page, "late");
  await passFrame(page, 0);
  await page.keyboard.press("Space");
  await shows(page.locator(".cabinet-bar b"), "7");
  site.games += "/second";
  site.writeGame({ ...KEYS, version: "2" }, { "index.html": KEYS_PAGE });
  await site.request("POST", "/v1/admin/games/reload", {});
  await site.request("POST", "/v1/admin/releases", { game: "keys", runs: "keep" });
  await until(
    () => site.get("/v1/boards/keys"),
    ({ default_version: version }) => version === "2",
  );

  await page.keyboard.press("Enter");
  await page.getByText(/Not on the board.*Update the game.*The run is kept/).waitFor();
  await button(page, "Play again").click();
  await page.getByText("The game has been updated. Load this page again").waitFor();
  await page.reload();
  await button(page, "Discard it").click();
  await page.getByText("An earlier run: Not accepted.").waitFor();
  assert.doesNotMatch(await page.evaluate(() => Object.keys(localStorage).join()), / run-/);
});
