import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import {
  assertAccessible,
  bot,
  button,
  elapse,
  figure,
  link,
  readout,
  saved,
  scrub,
  shows,
  simulate,
  Site,
  until,
} from "./support.js";

// No ticketed game here is longer than two seconds, which the server allows however fast it comes.
const site = new Site();
before(() => site.start());
after(() => site.stop());

const cabinet = (page, phase) => page.locator(`.cabinet[data-phase=${phase}]`);
const frameOf = async (page) => Number(await page.locator(".cabinet").getAttribute("data-frame"));

async function start(page, name) {
  await page.getByLabel("Your name").fill(name);
  await button(page, "Start").click();
  await cabinet(page, "playing").waitFor();
}

async function hold(page, keys, frames) {
  for (const key of keys) await page.keyboard.down(key);
  await elapse(page, frames);
  for (const key of keys) await page.keyboard.up(key);
}

async function endRun(page) {
  await page.keyboard.press("Escape");
  await button(page, "End the run").click();
}

/** The run that the page sent, as the server has it. */
async function acceptedRun(page) {
  const id = (await link(page, "Watch this run").getAttribute("href")).split("/").at(-1);
  const replay = await site.get(`/v1/runs/${id}/replay?encoding=rle`);
  // Lanes of 0 at an item's end may be left out.
  const items = replay.inputs
    .trim()
    .split(/\s+/)
    .map((item) => item.replace(/(,0)+$/, ""));
  return { id, replay, items };
}

test("a run played by keys is sealed, accepted, listed, and scrubs to the server's hashes", async (t) => {
  await site.putBoard("keys", { tickets: "required", seal_every: 60 });
  const page = await site.open(t, "/play?board=keys");
  await button(page, "Start").waitFor();
  await assertAccessible(page);
  await start(page, "ada");

  await hold(page, ["ArrowLeft", "z"], 30);
  await page.keyboard.press("x");
  await elapse(page, 10);
  await page.keyboard.press("Escape");
  await elapse(page, 50);
  assert.equal(await frameOf(page), 40, "frames stop during a pause");
  await assertAccessible(page);
  await page.keyboard.press("Escape");
  const sealed = page.waitForResponse(/\/seals$/);
  await hold(page, ["ArrowUp", "Shift"], 60);
  assert.equal((await sealed).status(), 201);
  await endRun(page);

  const { id, replay, items } = await acceptedRun(page);
  assert.deepEqual(items, ["1:145", "29:17", "1:32", "9:0", "1:196", "59:68"]);
  const { pace } = await site.get(`/v1/admin/runs/${id}`);
  assert.deepEqual(
    pace.seals.map(({ frame }) => frame),
    [60],
  );
  await assertAccessible(page);

  await link(page, "#1 on the board").click();
  await shows(page.locator("tr[aria-current] .name"), "ada");
  await link(page, "Watch ada").click();
  const { hashes } = simulate(replay, 1);
  for (const frame of [100, 1, 47, 46, 64]) {
    await scrub(page, frame);
    await shows(readout(page, "hash"), hashes[frame - 1]);
  }
});

test("the game takes sixty steps a second on any display", async (t) => {
  const page = await site.open(t, "/play");
  await start(page, "hertz");
  await elapse(page, 0);
  for (const [index, hertz] of [30, 144, 75, 240].entries()) {
    await page.evaluate(async (rate) => {
      for (let refresh = 0; refresh < rate / 3; refresh++) await window.refreshAfter(1000 / rate);
    }, hertz);
    assert.equal(await frameOf(page), 20 * (index + 1), `a third of a second at ${hertz} Hz`);
  }
});

test("two play on a keyboard and a gamepad", async (t) => {
  const init = () => {
    window.pad = { axes: [0, 0, 0, 0], buttons: [] };
    navigator.getGamepads = () => [null, window.pad];
  };
  const page = await site.open(t, "/play?board=shmup-coop", { init });
  await start(page, "pair");
  await hold(page, ["a", "f", "ArrowDown"], 5);
  await page.evaluate(() => (window.pad.axes = [0.9, 0.1, -1, 0.5]));
  await elapse(page, 5);
  await page.evaluate(() => (window.pad.buttons[9] = { pressed: true }));
  await button(page, "End the run").click();
  assert.deepEqual((await acceptedRun(page)).items, [
    "1:145,0,0,136",
    "4:17,0,0,8",
    "5:0,0,0,18,-127,64",
  ]);
});

test("a finger steers and fires", async (t) => {
  const page = await site.open(t, "/play", {
    hasTouch: true,
    isMobile: true,
    viewport: { width: 390, height: 800 },
  });
  await start(page, "thumb");
  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: 150, y: 350 });
  await page.locator(".stick").waitFor();
  await elapse(page, 3);
  await touch("touchMove", { x: 182, y: 350 });
  await page.locator(".stick div[style*='32px']").waitFor();
  await elapse(page, 4);
  await touch("touchEnd");
  await page.locator(".stick").waitFor({ state: "detached" });
  await button(page, "bomb").tap();
  await elapse(page, 2);
  await endRun(page);
  assert.deepEqual((await acceptedRun(page)).items, ["1:144", "2:16", "4:18", "1:32", "1:0"]);
});

/** Runs in the page: a digest of each picture of an animated PNG. */
async function digestPictures(base64) {
  const data = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const decoder = new ImageDecoder({ data, type: "image/png" });
  await Promise.all([decoder.tracks.ready, decoder.completed]);
  const pen = new OffscreenCanvas(128, 128).getContext("2d", { willReadFrequently: true });
  const digests = [];
  for (let frameIndex = 0; frameIndex < decoder.tracks.selectedTrack.frameCount; frameIndex++) {
    const { image } = await decoder.decode({ frameIndex });
    pen.drawImage(image, 0, 0);
    image.close();
    const digest = await crypto.subtle.digest("SHA-256", pen.getImageData(0, 0, 128, 128).data);
    digests.push(new Uint32Array(digest).join());
  }
  return digests;
}

test("with no ticket to be had, a game beside a ghost ends in a death cam equal to the server's clip", async (t) => {
  await site.putBoard("sudden", { seed: 5, start: { lives: 1 } });
  const ghost = await site.upload("sudden", "bot", bot(5, 900, "--start", "lives=1"));
  const page = await site.open(t, "/play?board=sudden");
  await page.route("**/tickets", (route) => route.abort());
  await page.getByLabel("Race the best run").check();
  await start(page, "idle");
  await until(() => elapse(page, 100).then(() => cabinet(page, "over").count()), Boolean);

  const { id, replay } = await acceptedRun(page);
  assert.ok(
    replay.frames > 300 && replay.frames < ghost.frames,
    "the case needs a death between them",
  );
  const behind = bot(5, replay.frames, "--start", "lives=1").score - replay.score;
  await shows(page.locator(".hud-ghost"), `ghost −${figure(behind)}`);

  const mine = await saved(page, button(page, "Save clip"));
  const theirs = Buffer.from(
    await (await fetch(`${site.url}/v1/runs/${id}/clip.png`)).arrayBuffer(),
  );
  const pictures = await page.evaluate(digestPictures, mine.toString("base64"));
  assert.equal(pictures.length, 150);
  assert.deepEqual(pictures, await page.evaluate(digestPictures, theirs.toString("base64")));
});

test("a name that is taken is said so, and a token that the server forgot is replaced", async (t) => {
  await site.request("POST", "/v1/players", { name: "taken" });
  const page = await site.open(t, "/play");
  await page.getByLabel("Your name").fill("taken");
  await button(page, "Start").click();
  await page.getByRole("alert").filter({ hasText: "name" }).waitFor();
  await start(page, "forgotten");

  const player = await page.locator(".me").getAttribute("href");
  await site.request("DELETE", `/v1/admin${player}`);
  await page.reload();
  await button(page, "Start").click();
  await cabinet(page, "playing").waitFor();
  assert.notEqual(await page.locator(".me").getAttribute("href"), player);
});

test("a run that could not be sent goes out when Play is next opened", async (t) => {
  await site.putBoard("later");
  const page = await site.open(t, "/play?board=later");
  await start(page, "commuter");
  await elapse(page, 20);
  const busy = {
    status: 503,
    headers: { "Retry-After": "600" },
    json: { code: "overloaded", detail: "Busy." },
  };
  await page.route("**/runs", (route) => route.fulfill(busy), { times: 1 });
  await endRun(page);
  await page.getByText("Not sent yet").waitFor();
  await page.reload();
  await shows(page.locator(".leaders .name"), "commuter");
});
