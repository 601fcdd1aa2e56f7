import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { after, before, test } from "node:test";
import {
  assertAccessible,
  bot,
  button,
  figure,
  link,
  PLAIN_GAME,
  readout,
  saved,
  scrub,
  shows,
  signIn,
  simulate,
  Site,
  until,
} from "./support.js";

/** Its verdict comes after the page has asked for the run again. */
const SLOW_GAME = {
  ...PLAIN_GAME,
  id: "slow",
  command: ["sh", "-c", `sleep 0.2; ${PLAIN_GAME.command[2]}`],
};

/** A run wins after its number of frames, less any whole laps. */
const dash = (version, lap) => ({
  id: "dash",
  version,
  buttons: ["go"],
  command: [
    "/usr/bin/python3",
    "-IS",
    "-c",
    `import json, sys
frames = json.load(sys.stdin)["frames"] % ${lap}
print("RESULT", json.dumps({"score": 0, "outcome": "won", "frames": frames}))`,
  ],
});

const site = new Site();
before(() => site.start([PLAIN_GAME, SLOW_GAME, dash("1", 1000)]));
after(() => site.stop());

async function openAdmin(t, path) {
  const page = await site.open(t, path);
  await signIn(page);
  return page;
}

const cells = (page, table, column) =>
  page.getByRole("group", { name: table, exact: true }).locator(`tbody td:nth-child(${column})`);
const alerted = (page, text) => page.getByRole("alert").filter({ hasText: text }).waitFor();
const decideElsewhere = (run, action) =>
  site.request("POST", `/v1/admin/runs/${run.id}/decision`, { action });

/** Makes the pages of a list two rows long. */
const shortenPages = (page, list) =>
  page.route(list, (route) => {
    const url = new URL(route.request().url());
    url.searchParams.set("limit", "2");
    return route.continue({ url: url.href });
  });

async function decide(page, key, reason) {
  await page.keyboard.press(key);
  await page.getByLabel("Reason").waitFor();
  await page.keyboard.type(reason);
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

test("only the token signs in, and signing out forgets it", async (t) => {
  const page = await site.open(t, "/admin/audit");
  await page.getByLabel("Token").fill("a guess");
  await page.keyboard.press("Enter");
  await alerted(page, /^\s*That is not the admin token.*ask an owner/);
  await assertAccessible(page);
  await signIn(page);
  await page.reload();
  await shows(page.locator("h1"), "Audit log");
  await button(page, "Sign out").click();
  await page.reload();
  await page.getByLabel("Token").waitFor();
});

test("the queue is worked by keyboard, and each decision is logged and can be undone", async (t) => {
  await site.putBoard("reviewed", { game: "tiles", review_top: 10 });
  for (const name of ["one", "two", "=1+2"])
    await site.upload("reviewed", name, { score: 7, inputs: "1" });
  const { runs } = await site.get("/v1/admin/queue?board=reviewed");
  const [first, second, third] = runs.map((run) => run.player.name);
  const page = await openAdmin(t, "/admin?board=reviewed");
  const listed = page.locator("tbody .name");
  const picked = page.locator("tr[aria-current] .name");
  await shows(listed, first, second, third);
  await assertAccessible(page);

  await page.keyboard.press("j");
  await shows(picked, second);
  await decide(page, "r", "a macro");
  await shows(listed, first, third);
  await page.keyboard.press("k");
  await shows(picked, first);
  await decide(page, "a", "looks fair");
  await shows(listed, third);
  const statuses = await Promise.all(
    runs.map(async ({ id }) => (await site.get(`/v1/admin/runs/${id}`)).status),
  );
  assert.deepEqual(statuses, ["accepted", "removed", "held"]);

  await page.keyboard.press("o");
  await shows(page.locator("h1"), `Run by ${third}`);
  await decide(page, "b", "again");
  await page.getByText("banned", { exact: true }).waitFor();
  await link(page, third).click();
  await shows(page.locator("h1"), third);
  await page.getByRole("cell", { name: "again" }).waitFor();
  await assertAccessible(page);
  await decide(page, "b", "appealed");
  await page.getByText("not banned").waitFor();

  await link(page, "Audit log").click();
  await page.getByRole("row", { name: "a macro" }).waitFor();
  await assertAccessible(page);
  await page.getByRole("row", { name: "a macro" }).getByRole("link", { name: "a run" }).click();
  await shows(page.locator(".status"), "removed");
  await decide(page, "u", "no macro");
  await button(page, "Remove").waitFor();

  await page.goto(`${site.url}/admin/runs?board=reviewed`);
  await shortenPages(page, /format=csv/); // so that the file has to be joined from several
  const csv = String(await saved(page, button(page, "CSV")));
  assert.equal(csv.trim().split("\n").length, 4);
  assert.match(csv, /'=1\+2/);
});

test("a copy opens at its suspect frame, and beside its original", async (t) => {
  const original = bot(11, 6000);
  const copy = simulate({ ...original, frames: undefined, inputs: `9:0 ${original.inputs}` });
  const { player: author } = await site.upload("shmup", "author", original);
  const { id } = await site.upload("shmup", "copier", copy);
  const flag = (await site.get(`/v1/admin/runs/${id}`)).flags.find(({ code }) => code === "copied");
  const [{ from, of_from: ofFrom }] = flag.stretches;

  const page = await openAdmin(t, `/admin/runs/${id}`);
  await shows(readout(page, "frame"), figure(flag.frame ?? from));
  await scrub(page, 700);
  await page.waitForURL(/frame=700$/);
  await page.getByRole("link", { name: /^Frame / }).click();
  await shows(readout(page, "frame"), figure(flag.frame ?? from));
  await page.getByRole("link", { name: "beside the original" }).click();
  await shows(readout(page, "frame"), figure(from), figure(ofFrom));
  await page.getByRole("slider").fill("500");
  await shows(readout(page, "frame"), "500", "491");
  await shows(page.locator(".pair .status"), "accepted", "accepted");
  await button(page, "Hold").focus();
  await decide(page, "h", "a copy?");
  await shows(page.locator(".pair .status"), "held", "accepted");
  await shows(readout(page, "frame"), "500", "491");
  await assertAccessible(page);

  await site.request("DELETE", `/v1/admin/players/${author.id}`);
  await page.reload();
  await page.getByText("The original is no longer on the server").waitFor();
  await shows(readout(page, "frame"), figure(from));
  await decide(page, "a", "");
  await shows(page.locator(".pair .status"), "accepted");
});

test("a sealed run has a pace chart", async (t) => {
  await site.putBoard("sealed", { seal_every: 60 });
  const ticket = await site.request("POST", "/v1/boards/sealed/tickets", { guest: "steady" });
  for (const frame of [60, 120]) {
    const hash = createHash("sha256")
      .update(Buffer.alloc(3 * frame))
      .digest("hex");
    await site.request("POST", `/v1/tickets/${ticket.id}/seals`, { frame, hash });
  }
  const replay = simulate({ game: "shmup", seed: ticket.seed, encoding: "rle", inputs: "120:0" });
  const { id } = await site.upload("sealed", "steady", { ...replay, ticket: ticket.id });
  const page = await openAdmin(t, `/admin/runs/${id}`);
  await page.locator(".chart canvas").waitFor();
  await assertAccessible(page);
});

test("rejections are grouped by where they diverge, and one opens there", async (t) => {
  await site.putBoard("desynced");
  for (const seed of [21, 22]) {
    const replay = simulate(bot(seed, 600), 100);
    await site.upload("desynced", `player ${seed}`, {
      ...replay,
      score: 1,
      hashes: replay.hashes.fill("0", 3),
    });
  }
  for (const wrong of [{ version: "9" }, { version: "8" }, { start: { lives: 1 } }])
    await site.request("POST", "/v1/boards/desynced/runs", { ...bot(1, 60), guest: "x", ...wrong });
  const page = await openAdmin(t, "/admin/rejections?board=desynced");
  await shows(cells(page, "Refused uploads", 2), "unknown version", "wrong start");
  await shows(cells(page, "Refused uploads", 3), "2 uploads", "1 upload");
  await page.getByText(/starts with \d, not 1/).waitFor();
  await shows(
    page.getByRole("group", { name: "Divergences" }).locator("td"),
    "300 to 400",
    "",
    "2",
    "2",
  );
  await assertAccessible(page);
  await link(page, "The rejected runs").click();
  await page.locator("tbody a:has(time)").first().click();
  await shows(readout(page, "frame"), "300");
});

test("a board is made, changed, reverified and deleted", async (t) => {
  const page = await openAdmin(t, "/admin/boards");
  await page.getByLabel("Id of a new board").fill("shmup");
  await page.keyboard.press("Enter");
  await alerted(page, 'There is a board "shmup" already. Choose another id.');
  await page.getByLabel("Id of a new board").fill("weekly");
  await page.keyboard.press("Enter");
  const field = (name) => page.locator(`[name=${name}]`);
  await field("game").fill("shmup");
  await field("title").fill("1942");
  await field("start").fill('{"lives": ');
  await button(page, "Create").click();
  await alerted(page, '"start" cannot be read. Check its braces');
  await field("start").fill('{"lives": 2}');
  await field("reset").fill("Fortnightly");
  await button(page, "Create").click();
  await alerted(page, /Reset.*weekly.*Correct it, and try again/);
  await field("reset").fill("Weekly");
  await button(page, "Create").click();
  await button(page, "Save").waitFor();
  await assertAccessible(page);
  const made = await site.get("/v1/boards/weekly");
  assert.deepEqual([made.title, made.start.lives, made.reset], ["1942", 2, "weekly"]);

  await site.upload("weekly", "bot", bot(1, 300, "--start", "lives=2"));
  await field("guests").selectOption("false");
  await button(page, "Save").click();
  const changed = await until(
    () => site.get("/v1/boards/weekly"),
    (board) => !board.guests,
  );
  assert.deepEqual({ ...changed, current: null }, { ...made, guests: false, current: null });

  await link(page, "Reverify").click();
  await page.getByRole("combobox", { name: "Board" }).selectOption("weekly");
  await button(page, "Show what would change").click();
  await page.getByText("done. Played 1 of 1 run; 0 would change.").waitFor();
  await assertAccessible(page);

  await page.goto(`${site.url}/admin/boards/weekly`);
  await button(page, "Delete the board").click();
  await button(page, "Delete").click();
  await shows(page.locator("h1"), "Boards");
  assert.equal((await site.get("/v1/boards/weekly")).code, "not_found");
});

test("the pick follows its run, and an emptied page gives way to what waits", async (t) => {
  await site.putBoard("timed", { game: "dash", metric: "frames", order: "asc", review_top: 10 });
  const post = (name, frames) =>
    site.upload("timed", name, { score: 0, inputs: "1".repeat(frames) });
  const [, , third] = [await post("a", 30), await post("b", 60), await post("c", 90)];
  const page = await openAdmin(t, "/admin?board=timed");
  const picked = page.locator("tr[aria-current] .name");
  await shows(cells(page, "Queue", 7), "0:01.50", "0:01.00", "0:00.50");

  await page.keyboard.press("j");
  await post("d", 120);
  await post("e", 150);
  await decideElsewhere(third, "remove");
  await decide(page, "a", "");
  await shows(page.locator("tbody .name"), "e", "d", "a");
  await shows(picked, "a");

  await shortenPages(page, /admin\/queue/);
  await page.reload();
  await link(page, "Next").click();
  await shows(picked, "a");
  await decide(page, "a", "");
  await shows(page.locator("tbody .name"), "e", "d");
  assert.equal(page.url(), `${site.url}/admin?board=timed`);
});

test("a flagged run is held or restored to the queue, and a duplicate is approved", async (t) => {
  await site.putBoard("lenient");
  const replay = bot(31, 1500);
  const flagged = await site.upload("lenient", "first", {
    ...replay,
    hash_every: 100,
    hashes: ["x"],
  });
  const page = await openAdmin(t, `/admin/runs/${flagged.id}`);
  await button(page, "Hold").waitFor();
  await decide(page, "r", "");
  await button(page, "Restore").waitFor();
  await decide(page, "u", "");
  await page.goto(`${site.url}/admin?board=lenient`);
  await shows(page.locator("tbody .status"), "accepted");
  await decide(page, "h", "");
  await shows(page.locator("tbody .status"), "held");

  const duplicate = await site.upload("lenient", "second", replay);
  await page.goto(`${site.url}/admin/runs/${duplicate.id}`);
  await shows(page.locator(".status"), "rejected");
  await decide(page, "a", "theirs was stolen");
  await shows(page.locator(".status"), "accepted");

  await decideElsewhere(duplicate, "remove");
  await page.keyboard.press("h");
  await button(page.getByRole("dialog"), "Hold").click();
  await alerted(page, "this run has become removed meanwhile");
  await shows(page.locator(".status"), "removed");
});

test("a retry shows its verdict, of one run or of all", async (t) => {
  await site.putBoard("slow", { game: "slow" });
  const { id } = await site.upload("slow", "boaster", { score: 8, inputs: "1" });
  const page = await openAdmin(t, `/admin/runs/${id}`);
  await button(page, "Retry").waitFor();
  await decide(page, "t", "");
  await page.getByText("It was played again, and the verdict is: rejected.").waitFor();

  await page.goto(`${site.url}/admin/runs?board=slow&status=rejected`);
  await button(page, "Retry all").click();
  await button(page, "Retry").click();
  await page.getByText("1 run played again. Those listed are still rejected.").waitFor();
  await shows(page.locator("tbody .name"), "boaster");
});

test("a reverify is applied as it was shown, and stays among the jobs", async (t) => {
  await site.putBoard("sprint", { game: "dash", metric: "frames", order: "asc" });
  for (const [name, frames] of Object.entries({ hare: 90, tortoise: 130 }))
    await site.upload("sprint", name, { score: 0, inputs: "1".repeat(frames) });
  site.games += "/second";
  site.writeGame(dash("2", 100));
  await site.request("POST", "/v1/admin/games/reload", {});

  const page = await openAdmin(t, "/admin/reverify");
  await page.getByRole("combobox", { name: "Board" }).selectOption("sprint");
  await page.getByLabel("Under").selectOption("2");
  await button(page, "Show what would change").click();
  await button(page, "Apply these changes").click();
  await shows(cells(page, "Changes", 1), "tortoise");
  await shows(page.locator("tbody b"), "0:02.16", "0:00.50");
  await button(page, "Apply").click();
  await shows(cells(page, "Changes", 4), "changed");
  await page.getByText("done. Played 2 of 2 runs; 1 changed.").waitFor();
  const { entries } = await site.get("/v1/boards/sprint/entries");
  assert.deepEqual(
    entries.map(({ value }) => value),
    [30, 90],
  );

  await link(page, "Jobs").click();
  const jobs = page.getByRole("row", { name: "sprint, version 2" });
  await shows(jobs.locator(".text"), "1 of 2 runs changed", "1 of 2 runs would change");
  await assertAccessible(page);
  await link(jobs, "Reverify preview").click();
  await shows(cells(page, "Changes", 4), "would change");
});

test("a player is found by a part or an id, and the log says who did what to them", async (t) => {
  await site.putBoard("logged", { game: "tiles" });
  const run = await site.upload("logged", "xXDragonXx", { score: 7, inputs: "1" });
  await site.upload("logged", "Dragon", { score: 7, inputs: "1" });
  const key = await site.request("POST", "/v1/admin/keys", { name: "Morgan", role: "moderator" });
  const page = await site.open(t, "/admin/players");
  const search = async (text) => {
    await page.locator(".search input").fill(text);
    await page.keyboard.press("Enter");
  };
  await page.getByLabel("Token").fill(key.token);
  await page.keyboard.press("Enter");
  await search("RAGO");
  await shows(page.locator("tbody .name"), "Dragon", "xXDragonXx");
  await search(run.player.id);
  await shows(page.locator("tbody .name"), "xXDragonXx");
  await link(page, "xXDragonXx").click();
  await button(page, "Ban").waitFor();
  await decide(page, "b", "rude");
  await decideElsewhere(run, "remove");

  await link(page, "Audit log").click();
  await search("Morgan");
  await shows(page.locator("tbody td:not(:first-child)"), "Morgan", "Banned", "xXDragonXx", "rude");
  await link(page, "Show all").click();
  await page.getByRole("combobox", { name: "Board" }).selectOption("logged");
  await shows(cells(page, "Events", 4), "a run by xXDragonXx on logged", "logged");
  await link(page, "Show all").click();
  await page.getByRole("combobox", { name: "action" }).selectOption("Added a key");
  await shows(cells(page, "Events", 4), "key Morgan");

  await page.route(/admin\/queue/, (route) => route.abort(), { times: 1 });
  await link(page, "Queue").click();
  await alerted(page, "The server did not answer. Check your connection");
  await page.route(/admin\/queue/, (route) => route.fulfill({ body: "<html>" }), { times: 1 });
  await button(page, "Try again").click();
  await alerted(page, "Something other than the server answered.");
  await site.request("DELETE", `/v1/admin/keys/${key.id}`);
  await button(page, "Try again").click();
  await alerted(page, "no longer takes your token");
});

test("on a phone no list hides a column", async (t) => {
  await site.putBoard("narrow", { game: "tiles", review_top: 1 });
  await site.upload("narrow", "Wolfgang_Amadeus_the_3rd", { score: 7, inputs: "1" });
  const page = await openAdmin(t, "/admin/runs");
  await page.setViewportSize({ width: 320, height: 600 });
  for (const name of ["Queue", "Runs", "Players", "Boards", "Games", "Audit log"]) {
    await link(page.locator(".tabs"), name).click();
    const table = page.getByRole("group", { name: name === "Audit log" ? "Events" : name });
    assert.ok(await table.evaluate((box) => box.scrollWidth <= box.clientWidth), name);
  }
});
