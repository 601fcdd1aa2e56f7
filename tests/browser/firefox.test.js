// A player's main ways in a stock Firefox, which Playwright drives over WebDriver BiDi.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { after, before, test } from "node:test";
import { firefox } from "playwright-core";
import { FIREFOX_PREFERENCES } from "./harness-support.js";
import { assertNoEscape, ESCAPING_GAME, ESCAPING_PAGE } from "./inner-frames.js";
import {
  bot,
  button,
  endRun,
  figure,
  findProgram,
  hold,
  link,
  readout,
  passFrame,
  runjudge,
  scrub,
  shows,
  signIn,
  simulate,
  Site,
  start,
} from "./support.js";

class FirefoxSite extends Site {
  /** Whatever Firefox would ask of other hosts ends here. */
  deadEnd = createServer((socket) => socket.destroy()).unref();

  async launch() {
    await once(this.deadEnd.listen(0, "127.0.0.1"), "listening");
    const { port } = this.deadEnd.address();
    return firefox.launch({
      channel: "moz-firefox",
      executablePath: findProgram(process.env.FIREFOX ?? "firefox-esr"),
      env: { ...process.env, HOME: this.folder },
      firefoxUserPrefs: {
        ...FIREFOX_PREFERENCES,
        "network.proxy.http_port": port,
        "network.proxy.ssl_port": port,
      },
    });
  }
}

const COUNTER = {
  id: "counter",
  version: "1",
  buttons: ["Space", "Enter"],
  web: { size: [400, 200], score: "count", over: "over" },
};
const COUNTER_PAGE = `<!doctype html><main>0</main><script>
  let count = 0, over = false;
  onkeydown = ({ code }) => {
    if (code === "Enter") over = true;
    else document.querySelector("main").textContent = count += 1 + Math.floor(Math.random() * 9);
  };
</script>`;

const site = new FirefoxSite();
before(() => {
  site.writeGame(COUNTER, { "index.html": COUNTER_PAGE });
  site.writeGame(ESCAPING_GAME, { "index.html": ESCAPING_PAGE });
  site.writeStarter("javascript", "lights");
  return site.start();
});
after(() => site.stop());

test("a wasm game is played, listed, watched and taken over, and a file is sent", async (t) => {
  const page = await site.open(t, "/play?board=shmup");
  await start(page, "ada");
  await hold(page, ["ArrowLeft", "z"], 30);
  await endRun(page);
  const { replay, items } = await site.acceptedRun(page);
  assert.deepEqual(items, ["1:145", "29:17"]);

  await link(page, "#1 on the board").click();
  await shows(page.locator("tr[aria-current] .name"), "ada");
  await link(page, "Watch ada").click();
  await scrub(page, 20);
  await button(page, "Step forward").click();
  await page.keyboard.press("ArrowRight");
  await shows(readout(page, "hash"), simulate(replay, 1).hashes[21]);
  await button(page, "Take over from here").click();
  await page.locator(".cabinet[data-phase=paused][data-frame='22']").waitFor();

  const file = bot(2, 600);
  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "run.json"));
    window.dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, JSON.stringify(file));
  await button(page, "Upload").click();
  const { id } = await site.acceptedRun(page);
  assert.equal((await site.get(`/v1/runs/${id}`)).score, file.score);
});

test("a web game is played, verified by the server's Chromium, and watched", async (t) => {
  const page = await site.open(t, "/play?board=counter&guest=grace", { realClock: true });
  await passFrame(page, 0);
  await page.keyboard.press("Space");
  await page.locator(".cabinet-bar b", { hasText: /[1-9]/ }).waitFor();
  await page.keyboard.press("Enter");
  const { id } = await site.acceptedRun(page);
  const { score, frames } = await site.get(`/v1/runs/${id}`);
  await shows(page.locator(".final-score"), figure(score));

  await link(page, "Watch this run").click();
  for (const [frame, shown] of [
    [frames, score],
    [0, 0],
  ]) {
    await scrub(page, frame);
    await shows(readout(page, "score"), figure(shown));
  }
});

test("a viewer page shows a run", async (t) => {
  await site.putBoard("open-lights", { game: "lights", seed: 7 });
  const moves = { game: "lights", seed: 7, encoding: "rle", inputs: "1:1,0,0 1:1,3,2" };
  const replay = runjudge(["simulate", "-", "--games", `${site.games}/lights`], moves);
  const { id } = await site.upload("open-lights", "solver", replay);
  const page = await site.open(t, `/runs/${id}?frame=2`);
  await shows(readout(page, "frame"), "2");
  await shows(readout(page, "score"), figure(replay.score));
});

test("an admin decides by keyboard, finds the player, and reads the log", async (t) => {
  await site.putBoard("reviewed", { review_top: 3 });
  await site.upload("reviewed", "suspect", bot(5, 300));
  const page = await site.open(t, "/admin?board=reviewed");
  await signIn(page);
  await shows(page.locator("tr[aria-current] .name"), "suspect");
  await page.keyboard.press("o");
  await shows(readout(page, "frame"), "0");
  await page.keyboard.press("a");
  await page.getByLabel("Reason").fill("fair");
  await page.keyboard.press("Enter");
  await shows(page.locator(".status"), "accepted");

  await link(page, "Players").click();
  await page.getByRole("searchbox").fill("spec");
  await page.keyboard.press("Enter");
  await shows(page.locator("tbody .name"), "suspect");
  await link(page, "Audit log").click();
  await page.getByRole("combobox", { name: "action" }).selectOption("approve");
  await shows(page.locator("tbody .text").first(), "a run by suspect on reviewed");
});

test("a game runs no script in a document without the guard", (t) => assertNoEscape(t, site));
