import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { assertAccessible, button, link, saved, shows, signIn, Site, until } from "./support.js";

const site = new Site();
before(() => {
  const command = ["/usr/bin/python3", "-IS", "strokes.py", "{file}", "1", "identity"];
  site.writeGame(
    { id: "strokes", version: "1", replay_file: { extension: "demo" }, command },
    { "strokes.py": readFileSync(new URL("../cores/strokes.py", import.meta.url)) },
  );
  return site.start();
});
after(() => site.stop());

test("a game's own file is uploaded, and comes back from the board and the run's page", async (t) => {
  const buffer = Buffer.from([...Buffer.from("xxx."), 0, 255, 13, 10]);
  const page = await site.open(t, "/boards/strokes");
  await link(page, "Upload").click();
  await page
    .getByLabel("Open a replay")
    .setInputFiles({ name: "Best.DEMO", mimeType: "application/octet-stream", buffer });
  await page.getByLabel("Your name").fill("ada");
  await button(page, "Upload").click();
  await link(page, "Watch this run").click();
  assert.deepEqual(await saved(page, button(page, "Download")), buffer);
  assert.equal(await page.getByText("Claimed").count(), 0);
  await assertAccessible(page);

  await page.goto(`${site.url}/boards/strokes`);
  await shows(page.locator("td.strong"), "3");
  assert.deepEqual(await saved(page, link(page, "Download the replay of ada")), buffer);
});

test("an admin saves a rejected file, and has one run or all played again", async (t) => {
  await site.putBoard("retried", { game: "strokes", duplicates: "flag" });
  const upload = (guest, text, score) => site.upload("retried", guest, { file: btoa(text), score });
  const [first, second] = [await upload("bob", "x bob.", 9), await upload("eve", "x eve.", 9)];
  const history = async ({ id }) => {
    const read = () => site.get(`/v1/admin/runs/${id}`);
    const run = await until(read, ({ status }) => status === "rejected");
    return run.history.map(({ action }) => action);
  };
  const page = await site.open(t, `/admin/runs/${first.id}`);
  await signIn(page);
  assert.equal(String(await saved(page, button(page, "Download"))), "x bob.");
  await button(page, "Retry").click();
  await page.getByRole("dialog").getByRole("button", { name: "Retry" }).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.deepEqual(await history(first), ["retry"]);

  await page.goto(`${site.url}/admin/runs?status=rejected&board=retried`);
  await button(page, "Retry all").click();
  await button(page, "Retry").click();
  await page.getByText("2 runs played again").waitFor();
  assert.deepEqual([await history(first), await history(second)], [["retry", "retry"], ["retry"]]);

  const [original, copy] = [await upload("one", "x twin."), await upload("two", "x twin.!")];
  await page.goto(`${site.url}/admin/compare/${copy.id}`);
  assert.equal(await link(page, "The original").getAttribute("href"), `/admin/runs/${original.id}`);
});
