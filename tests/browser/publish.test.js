// The two ways in through the admin page: a zip with a game.json, and one without.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before, test } from "node:test";
import {
  assertAccessible,
  button,
  link,
  passFrame,
  PLAIN_GAME,
  saved,
  shows,
  signIn,
  Site,
  until,
} from "./support.js";

const site = new Site();
before(() => site.start([{ ...PLAIN_GAME, id: "lost", command: ["no-such-engine"] }]));
after(() => site.stop());

const ZIPPER = new URL("../harness/", import.meta.url).pathname;
const zipOf = (files) =>
  execFileSync(
    process.env.PYTHON ?? "/usr/bin/python3",
    [
      "-B",
      "-c",
      "import json, sys, zips; sys.stdout.buffer.write(zips.zip_of(json.load(sys.stdin)))",
    ],
    { cwd: ZIPPER, input: JSON.stringify(files) },
  );

async function drop(page, name, files) {
  const dataTransfer = await page.evaluateHandle(
    ([name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    [name, [...zipOf(files)]],
  );
  await page.dispatchEvent("h1", "dragover", { dataTransfer });
  await page.dispatchEvent("h1", "drop", { dataTransfer });
}

test("a dropped zip is published, and a broken game is shown", async (t) => {
  const page = await site.open(t, "/admin");
  await signIn(page);
  await page.getByText("lost 1: broken").waitFor();
  const zip = (fields) => ({ "tiles/game.json": JSON.stringify({ ...PLAIN_GAME, ...fields }) });

  await drop(page, "tiles.zip", zip({ fps: -1 }));
  await page.getByRole("alert").getByText("game.json: fps").waitFor();
  await page.getByRole("row").getByText("no-such-engine").waitFor();

  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route("**/games?draft=true", (route) => held.then(() => route.continue()));
  await drop(page, "tiles.zip", zip({}));
  await page.getByRole("progressbar").waitFor();
  release();
  await page.getByText("tiles 1 is published.").waitFor();
  assert.equal(await page.locator(".drop-veil").count(), 0);
  assert.equal((await site.upload("tiles", "ada", { inputs: "1", score: 7 })).status, "accepted");

  const file = {
    name: "two.zip",
    mimeType: "application/zip",
    buffer: zipOf(zip({ version: "2" })),
  };
  await page.getByLabel("A game's zip").setInputFiles(file);
  await button(page, "Release tiles 2").waitFor();
  await assertAccessible(page);
  await button(page, "Release tiles 2").click();
  await button(page, "Keep the runs").click();
  await button(page, "Release").click();
  await page.getByText("1 board moved.").waitFor();
  await page.getByRole("link", { name: "Games", exact: true }).click();
  assert.equal((await site.get("/v1/boards/tiles")).default_version, "2");

  await button(page, "Delete").first().click();
  await button(page.getByRole("dialog"), "Delete").click();
  await page.getByRole("alert").getByText("has runs").waitFor();
  await page.getByLabel("Force").check();
  await button(page.getByRole("dialog"), "Delete").click();
  await until(
    () => button(page, "Delete").count(),
    (count) => count === 1,
  );
});

const LIVE = { realClock: true, expected: /accelerometer is not allowed/ };
const TAPPER = {
  "Tapper/index.html": `<!doctype html><html lang="en"><title>Tapper</title><body style="margin: 0; height: 700px"><script>
    var state = { points: 0 };
    addEventListener("keydown", ({ code }) => {
      if (code === "Space") document.body.textContent = state.points += 137;
    });
  </script>`,
};

test("a zip without a manifest is played, set up, published, and its run watched", async (t) => {
  const page = await site.open(t, "/admin/games", LIVE);
  await signIn(page);
  await drop(page, "Tapper (1).zip", TAPPER);
  const now = (name) => page.getByLabel(`${name} now`);
  const field = (name) => page.getByLabel(name, { exact: true });
  const tap = async (points) => {
    await page.locator("iframe").click();
    await page.keyboard.press("Space");
    await shows(now("Score"), `${points}`);
  };

  await field("Score").fill("state.pionts.x");
  await now("Score").getByText("TypeError").waitFor();
  await field("Score").fill("state.points");
  await shows(now("Score"), "0");
  await field("Over").fill("state.points = 274");
  await shows(now("Over"), "Press Enter to try it");
  await field("Over").fill("state.points >= 274");
  await tap(137);
  await shows(now("Over"), "false");
  await tap(274);
  await shows(now("Over"), "true");

  await field("Score").fill("");
  await page.getByLabel("The number on the screen").fill("274");
  await button(page, "Find").click();
  await button(page, "state.points").click();
  await shows(now("Score"), "274");
  await assertAccessible(page);

  await page.getByLabel("Keys and buttons").fill("space");
  await field("Title").focus();
  await page.getByRole("alert").getByText('is spelled "Space"').waitFor();
  await page.getByLabel("Keys and buttons").fill("Space");
  await field("Title").focus();
  await shows(now("Score"), "0");
  await button(page, "Fit the whole page").click();
  await page.locator('iframe[style*="height: 700px"]').waitFor();
  const manifest = JSON.parse(await saved(page, button(page, "Save game.json")));
  assert.deepEqual(
    [manifest.id, manifest.title, manifest.buttons],
    ["tapper", "Tapper", ["Space"]],
  );
  await button(page, "Publish").click();
  await link(page, "Open tapper").waitFor();

  const player = await site.open(t, "/play?board=tapper&guest=ada", LIVE);
  await passFrame(player, 0);
  await player.keyboard.press("Space");
  await player.frameLocator("iframe").getByText("137").waitFor();
  await player.keyboard.press("Space");
  await link(player, "Watch this run").click();
  await player.locator(".viewer").frameLocator("iframe").getByText("274").waitFor();
  const { entries } = await site.get("/v1/boards/tapper/entries");
  assert.equal(entries[0].value, 274);

  await drop(page, "tapper.zip", TAPPER);
  await shows(now("Score"), "0");
  assert.equal(await field("Version").inputValue(), "2");
  await button(page, "Discard").click();
  await shows(page.locator("h1"), "Games");
});
