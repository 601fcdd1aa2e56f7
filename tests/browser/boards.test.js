import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { explain } from "../../static/lib/messages.js";
import {
  assertAccessible,
  bot,
  button,
  link,
  PLAIN_GAME,
  saved,
  shows,
  signIn,
  Site,
  until,
} from "./support.js";

const site = new Site();
const NAMES = Array.from({ length: 7 }, (_, index) => `guest ${index + 1}`);
const runs = [];
before(async () => {
  await site.start([PLAIN_GAME]);
  // They tie, so they rank in this order.
  for (const name of NAMES) runs.push(await site.upload("tiles", name, { score: 7, inputs: "12" }));
  await site.upload("shmup", "bot", bot(1, 1200));
});
after(() => site.stop());

const names = (page) => page.locator("tbody .name");

test("the front page leads to a game, a board, a player and back", async (t) => {
  const page = await site.open(t, "/");
  await shows(page.locator("h2"), "tiles");
  // As a server without games of its own has it: with the built-in game, and its best run.
  const settings = { ...(await site.get("/v1/site")), own_games: false, unlisted: [] };
  await page.route("**/v1/site", (route) => route.fulfill({ json: settings }));
  await page.reload();
  await page.locator(".showcase canvas").waitFor();
  await assertAccessible(page);
  await page.locator("h2").getByRole("link", { name: "tiles" }).click();
  await page.getByText("turn-based").waitFor();
  await assertAccessible(page);
  await page.locator("h3 a").click();
  await shows(names(page), ...NAMES);
  await assertAccessible(page);
  assert.equal(
    JSON.parse(await saved(page, link(page, "Download the replay of guest 2"))).inputs,
    "12",
  );
  await link(page, "guest 3").click();
  await shows(page.locator("tbody .rank"), "3", "3"); // among the places, and among the runs
  await assertAccessible(page);
  await page.goBack();
  await shows(names(page), ...NAMES);
});

test("every page of a board has an address of its own", async (t) => {
  const page = await site.open(t, "/boards/tiles?limit=3");
  await link(page, "Next").click();
  await shows(names(page), ...NAMES.slice(3, 6));
  await page.reload();
  await shows(page.locator("tbody .rank"), "4", "5", "6");
  await link(page, "Previous").click();
  await shows(names(page), ...NAMES.slice(0, 3));

  await page.goto(`${site.url}/boards/tiles?limit=3&around=${runs[4].player.id}`);
  await shows(names(page), ...NAMES.slice(3, 6));
  await shows(page.locator("tr[aria-current] .name"), "guest 5");
});

test("Next keeps the keyboard's place, and a player's runs have Previous and their day", async (t) => {
  const page = await site.open(t, "/boards/tiles?limit=3");
  await link(page, "Next").focus();
  for (const [shown, focused] of [
    [NAMES.slice(3, 6), "Next"],
    [NAMES.slice(6), "Previous"],
  ]) {
    await page.keyboard.press("Enter");
    await shows(names(page), ...shown);
    await shows(page.locator(":focus"), focused);
  }

  await site.putBoard("daily", { game: "tiles", reset: "daily" });
  const made = [];
  for (const inputs of ["1", "2", "3"])
    made.unshift(await site.upload("daily", "regular", { score: 7, inputs }));
  const lists = (run) => page.locator(`tbody a[href="/runs/${run.id}"]`).waitFor();
  await page.goto(`${site.url}/players/${made[0].player.id}?limit=1`);
  const day = new Date(made[0].period).toLocaleDateString("en-GB", {
    dateStyle: "medium",
    timeZone: "UTC",
  });
  await shows(page.locator("tbody .fine"), day);
  for (const [way, index] of [
    ["Next", 1],
    ["Next", 2],
    ["Previous", 1],
    ["Previous", 0],
  ]) {
    await link(page, way).click();
    await lists(made[index]);
    if (index === 2) {
      const pasted = page.url();
      await page.goto("about:blank");
      await page.goto(pasted);
    }
  }
  await shows(page.locator(".pager a"), "Next");
});

test("a small phone shows a board's every button, and scrolls to the player asked for", async (t) => {
  await site.putBoard("wide", { metric: "frames", title: "A board whose title takes much room" });
  const { player } = await site.upload("wide", "W".repeat(24), bot(6, 700));
  const page = await site.open(t, `/boards/tiles?around=${runs[6].player.id}`, {
    viewport: { width: 320, height: 300 },
  });
  await shows(page.locator(":focus"), "guest 7");
  const { y, height } = await page.locator("tr[aria-current]").boundingBox();
  assert.ok(y >= 0 && y + height <= 300, `the row is at ${y}`);
  for (const path of ["/boards/shmup", "/boards/wide", `/players/${player.id}`]) {
    await page.goto(site.url + path);
    const tables = page.locator(".table");
    await tables.nth(path.startsWith("/players") ? 1 : 0).waitFor(); // a player has places and runs
    const hidden = await tables.evaluateAll((boxes) =>
      Math.max(...boxes.map((box) => box.scrollWidth - box.clientWidth)),
    );
    assert.equal(hidden, 0, path);
  }
});

test("a wrong link or a broken connection is told in players' words, with a way on", async (t) => {
  const page = await site.open(t, "/boards/missing");
  const says = (words) => page.getByRole("alert").filter({ hasText: words }).waitFor();
  await says("There is no such board here. It may have been removed");
  await link(page, "Go to the boards").waitFor();
  for (const [query, words] of [
    ["period=2001-01-01", "has had no such period"],
    ["cursor=stale", "wrong or out of date"],
  ]) {
    await page.goto(`${site.url}/boards/tiles?${query}`);
    await says(words);
  }
  const troubles = [
    [(route) => route.abort(), "The server did not answer. Check your connection"],
    [
      (route) => route.fulfill({ body: "<h1>Hotel Wi-Fi</h1>" }),
      "Something other than this server",
    ],
    [(route) => route.fulfill({ status: 502, body: "Bad Gateway" }), "not working just now"],
  ];
  let control = link(page, "Go to the first page");
  for (const [trouble, words] of troubles) {
    await page.route("**/entries*", trouble, { times: 1 });
    await control.click();
    await says(words);
    control = button(page, "Try again");
  }
  await control.click();
  await shows(names(page), ...NAMES);
});

test("every code that a player can meet has words without routes or fields", () => {
  const codes = [...readFileSync("common/base/status.h", "utf8").matchAll(/"(\w+)", ([45]\d\d)/g)];
  assert.ok(codes.length > 30);
  for (const [, code, status] of codes) {
    const detail = "start.lives: see `current.seed` at GET /v1/boards/x";
    const words = explain({ code, status: Number(status), detail });
    assert.equal(words.length, 2, code);
    assert.doesNotMatch(words.join(" "), /`|\/|start\.|_/, code);
  }
  assert.deepEqual(
    explain({
      status: 400,
      code: "invalid_request",
      detail: "name: has 40 characters; the most is 32",
    }),
    ["That name cannot be used: it has 40 characters; the most is 32.", "Choose another."],
  );
});

test("a period that has ended can be chosen", async (t) => {
  await site.putBoard("quick", {
    game: "tiles",
    reset: { every: 1, from: "2020-01-01T00:00:00Z" },
  });
  const { period } = await site.upload("quick", "early", { score: 7, inputs: "1" });
  await until(
    () => site.get("/v1/boards/quick"),
    (board) => board.current.period !== period,
  );
  const page = await site.open(t, "/boards/quick");
  await page.getByText("No runs yet").waitFor();
  await page.getByLabel("Period").selectOption(period);
  await shows(names(page), "early");
  await shows(page.locator(".tag[data-tone=warn]"), "this period has ended");
  await page.goto(`${site.url}/boards/quick?period=2020-01-02-030405`);
  await page.getByText("Nobody set a run here.").waitFor();
  await shows(page.locator("option:checked"), "2 Jan 2020, 03:04:05 UTC");
});

test("a player finds their place, changes their name and leaves", async (t) => {
  const page = await site.open(t, "/viewer");
  await page.getByText("Drop a replay file").waitFor();
  await assertAccessible(page);
  const file = {
    name: "run.json",
    mimeType: "application/json",
    buffer: Buffer.from(JSON.stringify(bot(2, 600))),
  };
  await page.getByLabel("Open a replay").setInputFiles(file);
  await page.getByLabel("Your name").fill("grace");
  await button(page, "Upload").click();
  await link(page, "Watch this run").waitFor();

  await page.locator(".me").click();
  await button(page, "Change name").click();
  await page.getByRole("textbox").fill("Grace H");
  await button(page, "Save").click();
  await shows(page.locator("h1"), "Grace H");
  await page.goto(`${site.url}/boards/shmup`);
  await link(page, "Around me").click();
  await shows(page.locator("tr[aria-current] .name"), "Grace H");

  await page.locator(".me").click();
  await button(page, "Delete me").click();
  await button(page, "Delete").click();
  await page.locator(".me").waitFor({ state: "detached" });
  assert.equal((await site.get("/v1/boards/shmup/entries")).total, 1);
});

test("markup in a name, a title or meta stays text, under a policy that allows nothing inline", async (t) => {
  const name = `"><img src=x id=planted>`;
  const markup = `</pre><script id="planted">document.title = 1</script><!-- unfurl -->`;
  await site.putBoard("markup", { game: "tiles", title: markup });
  const run = await site.upload("markup", name, {
    score: 7,
    inputs: "3",
    meta: { [name]: markup },
  });
  const page = await site.open(t, "/admin");
  await signIn(page);

  const player = `/players/${run.player.id}`;
  for (const path of [
    "/",
    "/boards/markup",
    player,
    `/admin${player}`,
    `/admin/runs/${run.id}`,
    `/runs/${run.id}`,
  ]) {
    const policy = (await page.goto(site.url + path)).headers()["content-security-policy"];
    assert.match(policy, /default-src '(self|none)'/);
    assert.doesNotMatch(policy, /unsafe-inline|'unsafe-eval/);
    await page.getByText(name, { exact: true }).first().waitFor();
    assert.equal(await page.locator("#planted").count(), 0, path);
  }
  assert.deepEqual(JSON.parse(await page.locator("pre").textContent()), { [name]: markup });
});
