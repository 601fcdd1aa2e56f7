// Games other than the built-in one, with a `wasm` core or a `viewer` page.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import {
  assertAccessible,
  button,
  cabinet,
  elapse,
  endRun,
  figure,
  hold,
  link,
  PLAIN_GAME,
  readout,
  runjudge,
  scrub,
  shows,
  signIn,
  Site,
  start,
  until,
} from "./support.js";

/** Scores the sum of its lanes, grows with it, and refuses any move in column 2. */
const SUMS = `
#include "common/core.h"
uint32_t rj_core_abi(void) { return RJ_CORE_ABI; }
size_t rj_core_state_size(void) { return sizeof(int32_t); }
void rj_core_init(void *sum, uint64_t seed, uint32_t players, const int64_t *start) {}
int32_t rj_core_step(void *sum, const int32_t *lanes)
{
    *(int32_t *)sum += lanes[0] + lanes[1] + lanes[2];
    return lanes[1] == 2 ? RJ_CORE_ILLEGAL : RJ_CORE_PLAYING;
}
int64_t rj_core_score(const void *sum) { return *(const int32_t *)sum; }
void rj_core_scene(const void *sum, uint32_t layers, rj_scene *scene)
{
    scene->width = 100 + *(const int32_t *)sum % 100;
    scene->height = 100;
}`;
const axis = (name, min, max) => ({ name, min, max });
const PLATFORMER = {
  id: "platformer",
  buttons: ["move_left", "move_right", "attack", "jump", "run", "KeyP"],
  axes: [axis("lean_y", -5, 7), axis("zoom", 0, 3)],
};
const GRID = {
  id: "grid",
  fps: 0,
  buttons: ["place"],
  axes: [axis("column", 0, 3), axis("row", 0, 3)],
};

const READER = {
  id: "reader",
  version: "1",
  replay_file: { extension: "bin" },
  viewer: "viewer.html",
  command: ["sh", "-c", `cat >/dev/null; echo 'RESULT {"score": 3, "frames": 3}'`, "{file}"],
};

const site = new Site();
before(async () => {
  execFileSync("make", ["-s", "-C", site.writeStarter("c", "lander"), "core.so", "core.wasm"]);
  site.writeStarter("javascript", "lights");
  const builds = {
    "core.so": "-shared -fPIC",
    "core.wasm": "--target=wasm32 -ffreestanding -nostdlib -Wl,--no-entry,--export-all",
  };
  for (const game of [PLATFORMER, GRID]) {
    const folder = site.writeGame({ version: "1", library: "core.so", wasm: "core.wasm", ...game });
    for (const [name, flags] of Object.entries(builds))
      execFileSync("clang", [...flags.split(" "), "-I.", "-xc", "-", "-o", join(folder, name)], {
        input: SUMS,
      });
  }
  site.writeGame(
    { ...PLAIN_GAME, id: "broken", viewer: "viewer.html" },
    {
      "viewer.html": `<script>
        parent.postMessage({ runjudge: "ready", size: "huge" }, "*");
        onmessage = () => parent.postMessage({ runjudge: "error", message: "<b>no atlas</b>" }, "*");
      </script>`,
    },
  );
  const sdk = (name) => [name, readFileSync(`sdk/javascript/${name}`)];
  site.writeGame(READER, {
    ...Object.fromEntries(["runjudge.js", "runjudge-viewer.js"].map(sdk)),
    "viewer.html": `<script type="module">
      import { showReplays } from "./runjudge-viewer.js";
      const create = (_, file) => ({
        read: [],
        step() { return this.read.push(file[this.read.length]) && "playing"; },
        score() { return this.read.length; },
      });
      showReplays({ create, draw: ({ read }) => (document.body.textContent = "read " + read) });
    </script>`,
  });
  await site.start();
});
after(() => site.stop());

test("the pages know nothing of the built-in game", () => {
  const walk = (folder) =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? walk(join(folder, entry.name)) : [join(folder, entry.name)],
    );
  const files = walk("static");
  assert.ok(files.includes("static/play/hud.js"));
  assert.deepEqual(
    files.filter((file) => /shmup|\bbombs?\b/i.test(readFileSync(file, "utf8"))),
    [],
  );
});

test("the C starter is played with its manifest's keys and HUD, watched, and taken over", async (t) => {
  await site.putBoard("any-landing", { game: "lander" });
  const page = await site.open(t, "/play?board=any-landing");
  await start(page, "neil");
  await shows(page.locator(".hud-item"), "fuel 2,000", "height 40 m", "speed 0");
  await hold(page, ["Space"], 20);
  await hold(page, ["a"], 10);
  await shows(page.locator(".hud-item"), "fuel 1,905", "height 40 m", "speed 90");
  await endRun(page);
  assert.deepEqual((await site.acceptedRun(page)).items, ["10:0,9", "5:1"]);

  await link(page, "Watch this run").click();
  await scrub(page, 10);
  await button(page, "Take over from here").click();
  await button(page, "Resume").click();
  await hold(page, ["ArrowUp"], 2);
  await page.locator(".hud", { hasText: "fuel 1,901" }).waitFor();
  await until(() => elapse(page, 100).then(() => cabinet(page, "over").count()), Boolean);
  await button(page, "Save clip").waitFor();
});

test("a game that names no keys gets them from the names of its inputs", async (t) => {
  const init = () => {
    window.pad = { axes: [], buttons: [] };
    navigator.getGamepads = () => [window.pad];
  };
  const page = await site.open(t, "/play?board=platformer&guest=visitor", { init });
  await cabinet(page, "playing").waitFor();
  for (const key of ["ArrowLeft", "d", "z", "Space", "Shift", "p", "w", "ArrowDown", "x"])
    await hold(page, [key], 1);
  await page.evaluate(() =>
    Object.assign(window.pad, { axes: [0.9, -0.8], buttons: [{ pressed: true }] }),
  );
  await elapse(page, 1);
  await shows(page.locator(".hud-item"), "70", "0:00.1");
  assert.equal(await page.locator(".screen > canvas").getAttribute("width"), "170");
  await endRun(page);
  const { id, items } = await site.acceptedRun(page);
  assert.equal(items.join(" "), "1:1 1:2 1:4 1:8 1:16 1:32 1:0,-5 1:0,7 1:0,0,3 1:6,-4");
  const { player } = await site.get(`/v1/runs/${id}`);
  assert.deepEqual([player.name, player.guest], ["visitor", true]);
});

test("a turn-based game moves once for each click, and passes over a move that it refuses", async (t) => {
  const page = await site.open(t, "/play?board=grid&guest=clicker");
  await cabinet(page, "playing").waitFor();
  for (const [column, row, score] of [
    [1, 3, 5],
    [2, 0, 5],
    [3, 0, 9],
  ]) {
    const { x, y, width, height } = await page.locator(".screen").boundingBox();
    await page.mouse.click(x + ((column + 0.5) * width) / 4, y + ((row + 0.5) * height) / 4);
    await elapse(page, 20);
    await shows(page.locator(".hud-item.large"), String(score));
  }
  await endRun(page);
  assert.deepEqual((await site.acceptedRun(page)).items, ["1:1,1,3", "1:1,3"]);

  await link(page, "Viewer").click();
  const file = { game: "grid", encoding: "rle", inputs: "1:1,1,1 1:1,2,1 3:1,0,0" };
  await page.getByLabel("Open a replay").setInputFiles({
    name: "a.json",
    mimeType: "text/plain",
    buffer: Buffer.from(JSON.stringify(file)),
  });
  await page.getByText("refuses the input of frame 2 of 5").waitFor();
});

test("a file with a move that the game refuses says where it stops, and is offered no board", async (t) => {
  const page = await site.open(t, "/viewer?board=grid");
  const buffer = Buffer.from(
    '{"encoding": "rle", "inputs": "2:1,1,1 1:1,2,0 4:1,0,0", "score": 9}',
  );
  await page.getByLabel("Open a replay").setInputFiles({ name: "a.json", mimeType: "", buffer });
  await page.getByText("The game refuses the input of frame 3 of 7").waitFor();
  await page.getByText("No board takes a run with a move").waitFor();
});

test("the JavaScript starter's own page shows a run, at the frame and speed that the viewer asks", async (t) => {
  await site.putBoard("open-lights", { game: "lights", seed: 7 });
  const moves = Array.from({ length: 12 }, (_, move) => `1:1,${move % 5},${(move * 2) % 3}`);
  const after = (frames) =>
    runjudge(["simulate", "-", "--games", join(site.games, "lights")], {
      game: "lights",
      seed: 7,
      encoding: "rle",
      inputs: moves.slice(0, frames).join(" "),
    });
  const { id } = await site.upload("open-lights", "solver", after(12));
  const page = await site.open(t, `/runs/${id}?frame=9`);
  const lit = () => page.frameLocator(".screen iframe").locator(".lit").count();
  async function showsFrame(frame) {
    const { score } = after(frame);
    await shows(readout(page, "frame"), figure(frame));
    await shows(readout(page, "score"), figure(score));
    assert.equal(await lit(), 25 - score);
  }
  await showsFrame(9);
  await scrub(page, 2);
  await showsFrame(2);
  await page.locator(".screen").click();
  await elapse(page, 15);
  await showsFrame(3);
  await page.keyboard.press("]");
  await elapse(page, 7.5);
  await showsFrame(4);
  await page.keyboard.press("Space");
  await elapse(page, 60);
  await showsFrame(4);
  assert.equal(await button(page, "Take over from here").count(), 0);
  await assertAccessible(page);
});

test("a viewer page is handed a game's own replay file", async (t) => {
  const file = Buffer.from([0, 255, 128]).toString("base64");
  const { id } = await site.upload("reader", "writer", { file });
  const page = await site.open(t, `/runs/${id}?frame=3`);
  const draws = (text) => page.frameLocator("iframe").getByText(text, { exact: true }).waitFor();
  await draws("read 0,255,128");
  await scrub(page, 2);
  await draws("read 0,255");
  await button(page, "Download").waitFor();
  await button(page, "Share").click();
  assert.equal(await page.getByLabel("Link").inputValue(), `${site.url}/runs/${id}?frame=2`);

  await page.goto(`${site.url}/admin/runs/${id}?frame=2`);
  await signIn(page);
  await draws("read 0,255");
});

test("what a viewer page reports is only ever text", async (t) => {
  const { id } = await site.upload("broken", "mover", { score: 7, inputs: "12" });
  const page = await site.open(t, `/runs/${id}`);
  await page.getByRole("alert").getByText("The game did not load").waitFor();
  await shows(page.locator("[role=alert] details"), "For the game's developer <b>no atlas</b>");
});
