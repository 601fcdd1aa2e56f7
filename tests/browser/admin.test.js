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
  shows,
  signIn,
  simulate,
  Site,
  until,
} from "./support.js";

const site = new Site();
before(() => site.start([PLAIN_GAME]));
after(() => site.stop());

async function openAdmin(t, path) {
  const page = await site.open(t, path);
  await signIn(page);
  return page;
}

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
  await page.getByRole("alert").waitFor();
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
  await page.getByRole("row", { name: "a macro" }).getByRole("link", { name: "run" }).click();
  await shows(page.locator(".status"), "removed");
  await decide(page, "u", "no macro");
  await button(page, "Remove").waitFor();

  await page.goto(`${site.url}/admin/runs?board=reviewed`);
  // Pages of two rows, so that the file has to be joined from several.
  await page.route(/format=csv/, (route) =>
    route.continue({
      url: route
        .request()
        .url()
        .replace(/limit=\d+/, "limit=2"),
    }),
  );
  const csv = String(await saved(page, button(page, "CSV")));
  assert.equal(csv.trim().split("\n").length, 4);
  assert.match(csv, /'=1\+2/);
});

test("a copy opens at its suspect frame, and beside its original", async (t) => {
  const original = bot(11, 6000);
  const copy = simulate({ ...original, frames: undefined, inputs: `9:0 ${original.inputs}` });
  await site.upload("shmup", "author", original);
  const { id } = await site.upload("shmup", "copier", copy);
  const flag = (await site.get(`/v1/admin/runs/${id}`)).flags.find(({ code }) => code === "copied");
  const [{ from, of_from: ofFrom }] = flag.stretches;

  const page = await openAdmin(t, `/admin/runs/${id}`);
  await shows(readout(page, "frame"), figure(flag.frame ?? from));
  await page.getByRole("link", { name: "beside the original" }).click();
  await shows(readout(page, "frame"), figure(from), figure(ofFrom));
  await page.getByRole("slider").fill("500");
  await shows(readout(page, "frame"), "500", "491");
  await assertAccessible(page);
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
  const page = await openAdmin(t, "/admin/rejections?board=desynced");
  await shows(page.locator("tbody td"), "300 to 400", "", "2", "2");
  await assertAccessible(page);
  await link(page, "The rejected runs").click();
  await page.locator("tbody a:has(time)").first().click();
  await shows(readout(page, "frame"), "300");
});

test("a board is made, changed, reverified and deleted", async (t) => {
  const page = await openAdmin(t, "/admin/boards");
  await page.getByLabel("Id of a new board").fill("weekly");
  await page.keyboard.press("Enter");
  const field = (name) => page.locator(`[name=${name}]`);
  await field("game").fill("shmup");
  await field("title").fill("1942");
  await field("start").fill('{"lives": ');
  await button(page, "Create").click();
  await page.getByRole("alert").filter({ hasText: "start cannot be read" }).waitFor();
  await field("start").fill('{"lives": 2}');
  await field("reset").fill("weekly");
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
