import assert from "node:assert/strict";
import { after, before, test } from "node:test";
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
  await shows(page.locator("tbody .rank"), "3");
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
  await page.goto(`${site.url}/boards/missing`);
  await page.getByRole("alert").filter({ hasText: "missing" }).waitFor();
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
