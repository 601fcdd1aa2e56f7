// Levels, their overall board, a board's settings and a release, as an admin and a player see them.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertAccessible, button, link, shows, signIn, Site, until } from "./support.js";

/** A run wins after its last frame under version 1, and after at most 90 under version 2. */
const race = (version, most) => ({
  id: "race",
  version,
  buttons: ["go"],
  start: [{ name: "level", min: 1, max: 11, default: 1 }],
  command: [
    "/usr/bin/python3",
    "-IS",
    "-c",
    `import json, sys
frames = json.load(sys.stdin)["frames"]
assert ${most} > 90 or frames != 200
print("RESULT", json.dumps({"score": 123405, "outcome": "won", "frames": min(frames, ${most})}))`,
  ],
  boards: {
    lap: { each: "level", title: "Lap", metric: "frames", order: "asc" },
    tour: { title: "Tour", overall: { of: "lap" } },
  },
});

const site = new Site();
const run = (frames) => ({ inputs: "1".repeat(frames), score: 123405 });
const field = (page, name) => page.locator(`[name="${name}"]`);
const cells = (page, name, column) =>
  page.getByRole("group", { name, exact: true }).locator(`tbody td:nth-child(${column})`);

async function openAdmin(t, path) {
  const page = await site.open(t, path);
  await signIn(page);
  return page;
}

before(async () => {
  await site.start([race("1", 1000)]);
  for (const [board, name, frames] of [
    ["lap-2", "ada", 120],
    ["lap-10", "ada", 60],
    ["lap-2", "bob", 30],
    ["lap-2", "cy", 200],
  ])
    await site.upload(board, name, run(frames));
});
after(() => site.stop());

test("an overall board leads to a player's place on every level", async (t) => {
  const page = await site.open(t, "/games/race");
  await shows(
    page.locator(".board-card h3"),
    "Tour",
    ...Array.from({ length: 11 }, (_, i) => `Lap ${i + 1}`),
  );
  await link(page, "Tour").click();
  await shows(cells(page, "Entries", 3), "0:03.00", "0:00.50", "0:03.33");
  await shows(cells(page, "Entries", 4), "2", "1", "1");
  await link(page, "ada").click();
  await shows(cells(page, "Places", 1), "Lap 2", "Lap 10", "Tour");
  await shows(cells(page, "Places", 3), "0:02.00", "0:01.00", "0:03.00");
});

test("a form saves only what was meant", async (t) => {
  const page = await openAdmin(t, "/admin/boards/far");
  for (const [name, text] of Object.entries({
    game: "race",
    each: "level",
    "display.decimals": "2",
    "display.unit": "m",
  }))
    await field(page, name).fill(text);
  await button(page, "Create").click();
  await shows(page.locator("h1"), "The levels of far");
  await field(page, "order").selectOption("asc");
  await button(page, "Save").click();
  await until(
    () => site.get("/v1/boards/far-11"),
    ({ outcomes }) => outcomes.join() === "won",
  );

  for (const frames of [7, 6, 5]) await site.upload("far-3", "di", run(frames));
  await page.goto(`${site.url}/admin/boards/far-3`);
  await field(page, "keep").fill("1");
  await site.request("PATCH", "/v1/admin/boards/far-3", { title: "Theirs" });
  await button(page, "Save").click();
  await button(page, "Show it as it is now").click();
  await until(
    () => field(page, "title").inputValue(),
    (title) => title === "Theirs",
  );
  await field(page, "keep").fill("1");
  await button(page, "Save").click();
  await page.getByRole("dialog", { name: "Delete 2 runs" }).waitFor();
  await button(page, "Delete them and save").click();
  await page.getByText("Saved.").waitFor();
  assert.equal((await site.request("GET", "/v1/admin/runs?board=far-3")).runs.length, 1);

  await page.goto(`${site.url}/boards/far-3`);
  await shows(cells(page, "Entries", 3), "1,234.05 m");
});

test("a release shows times, players and failures, and then does what it showed", async (t) => {
  site.games += "/second";
  site.writeGame(race("2", 90));
  const page = await openAdmin(t, "/admin/boards");
  await button(page, "Reload games").click();
  await button(page, "Release race 2").click();
  await page.getByText("1 would change. 1 would be left alone.").waitFor();
  await shows(cells(page, "Changes", 1), "ada", "cy");
  await shows(cells(page, "Changes", 4).locator("b"), "0:01.50");
  assert.match(await cells(page, "Changes", 4).last().textContent(), /failed\s+\S+/);
  await assertAccessible(page);

  await button(page, "Re-score them").click();
  await button(page, "Release").click();
  await page.getByText("22 boards moved.").waitFor();
  await shows(cells(page, "Changes", 5), "changed", "left alone: it could not be played");
  await page.goto(`${site.url}/boards/tour`);
  await shows(cells(page, "Entries", 3), "0:02.50", "0:00.50");
});

test("of very many boards, any can be found wherever one is chosen", async (t) => {
  const manifest = {
    id: "keys",
    version: "1",
    buttons: ["Space"],
    start: [{ name: "level", min: 1, max: 1100, default: 1 }],
    web: { score: "0", over: "false" },
    boards: { cave: { each: "level", title: "Höhle" } },
  };
  site.writeGame(manifest, { "index.html": "<!doctype html><title>Keys</title>" });
  await site.request("POST", "/v1/admin/games/reload", {});
  const page = await openAdmin(t, "/admin/runs");
  const list = page.getByRole("combobox", { name: "Board", exact: true });
  const search = page.getByLabel("Search the boards");
  const chosen = (id) =>
    until(
      () => list.inputValue(),
      (value) => value === id,
    );

  await search.fill("HÖHLE 1099");
  await shows(list.locator("option"), "All boards", "cave-1099");
  await list.selectOption("cave-1099");
  await page.waitForURL(/board=cave-1099/);
  for (const path of ["/admin/reverify", "/admin/webhooks/new", "/play?board=cave-1"]) {
    await page.goto(site.url + path);
    await search.fill("1098");
    await search.press("Enter");
    await chosen("cave-1098");
  }

  const replay = { game: "keys", seed: 1, score: 0, encoding: "rle", inputs: "5:0" };
  const drop = (start) =>
    page.getByLabel("Open a replay").setInputFiles({
      name: "run.json",
      mimeType: "application/json",
      buffer: Buffer.from(JSON.stringify({ ...replay, start })),
    });
  await page.goto(`${site.url}/viewer`);
  await drop({ level: 1097 });
  await chosen("cave-1097");
  await drop({});
  await chosen("cave-1");
  await search.fill("1096");
  await search.press("Enter");
  await chosen("cave-1096");
});
