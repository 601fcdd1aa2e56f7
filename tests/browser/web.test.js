// `web` games on the pages. A game's frame keeps real time, so these tests wait for what it scores.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import {
  assertAccessible,
  button,
  cabinet,
  figure,
  frameOf,
  link,
  middleOf,
  passFrame,
  readout,
  scrub,
  shows,
  Site,
  start,
  until,
} from "./support.js";

/** Its score tells which keys have reached it, and its stats where it was last pointed at. */
const TALLY = {
  id: "tally",
  version: "1",
  buttons: ["ArrowLeft", "ArrowRight", "Space", "KeyD", "Enter", "Mouse0"],
  web: {
    size: [400, 200],
    score: "tally.score",
    over: "tally.over",
    stats: { x: "tally.x", y: "tally.y", luck: "tally.luck" },
  },
};
const TALLY_PAGE = `<!doctype html><html lang="en"><title>Tally</title><main></main>
  <a href="#far" style="position: absolute; top: 900px">Far</a><script>
  const tally = { score: 0, x: 0, y: 0, luck: Math.random() * 1e6, over: false };
  const points = { ArrowLeft: 1, ArrowRight: 10, Space: 100, KeyD: 0, Enter: 0 };
  const add = (more) => (document.querySelector("main").textContent = tally.score += more);
  onpointerdown = ({ clientX: x, clientY: y }) => Object.assign(tally, { x, y }) && add(1000);
  onkeydown = ({ code, repeat }) => {
    if (!repeat) add(points[code] ?? 1e6);
    tally.over = code === "Enter";
    if (code !== "KeyD") return;
    alert("<b>Well done</b>");
    throw new Error("the game's own slip");
  };
</script>`;

const site = new Site();
before(async () => {
  site.writeGame(TALLY, { "index.html": TALLY_PAGE });
  await site.start([], ["--demo"]);
});
after(() => site.stop());

const open = (t, path, options) => site.open(t, path, { realClock: true, ...options });
const scores = (page, score) => shows(page.locator(".cabinet-bar b"), figure(score));
const draws = (page, text) =>
  page.frameLocator(".screen iframe").getByText(text, { exact: true }).waitFor();

test("keys, a mouse and a gamepad play a sealed run, which posts itself when the network returns", async (t) => {
  await site.putBoard("sealed", { game: "tally", tickets: "required", seal_every: 60 });
  const init = () => {
    window.pad = { axes: [], buttons: [] };
    navigator.getGamepads = () => [window.pad];
  };
  const page = await open(t, "/play?board=sealed", { init, expected: /own slip/ });
  await page.evaluate(async () => ((await import("/static/lib/identity.js")).client.attempts = 1));
  const sealed = page.waitForResponse(/\/seals$/);
  await start(page, "ada");
  assert.equal((await sealed).status(), 201);
  await page.keyboard.press("q");
  await page.keyboard.press("ArrowLeft");
  await scores(page, 1);
  await page.evaluate(() => (window.pad.buttons[0] = { pressed: true }));
  await scores(page, 101);
  await page.evaluate(() => (window.pad.buttons = []));

  await button(page, "Full screen").click();
  const { x, y, width, height } = await until(
    () => page.locator(".screen iframe").boundingBox(),
    (box) => box.x < 1 && box.width > page.viewportSize().width - 1,
  );
  const pointed = () => page.frames()[1].evaluate("[tally.x, tally.y].join()");
  await page.mouse.move(x + width / 4, y + height / 2);
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  await page.mouse.click(x + width / 4, y + height / 2);
  await scores(page, 1101);
  assert.equal(await pointed(), "100,100");
  await page.keyboard.press("d");
  await shows(page.locator(".notice"), "<b>Well done</b>");
  await button(page, "Full screen").click();

  const ways = [
    () => page.keyboard.press("Escape"),
    () => page.keyboard.press("Tab"),
    () => page.getByLabel("Board", { exact: true }).focus(),
    () => page.evaluate(() => (window.pad.buttons[8] = { pressed: true })),
  ];
  for (const [index, pause] of ways.entries()) {
    await pause();
    await button(page, "Resume").click();
    await passFrame(page, (await frameOf(page)) + 2);
    await page.keyboard.press("ArrowRight");
    await scores(page, 1111 + 10 * index);
  }
  assert.equal(await page.frames()[1].evaluate("scrollY"), 0, "Tab went to no link of the game's");

  await page.context().setOffline(true);
  await page.keyboard.press("Enter");
  await page.getByText("Not sent yet").waitFor();
  await page.context().setOffline(false);
  const { id } = await site.acceptedRun(page);
  const { score, outcome, stats, frames } = await site.get(`/v1/runs/${id}`);
  assert.deepEqual([score, outcome, stats.x, stats.y], [1141, "lost", 100, 100]);
  assert.equal(frames, await frameOf(page));
  await assertAccessible(page);

  await button(page, "Play again").click();
  await cabinet(page, "playing").waitFor();
  await passFrame(page, 0);
  await page.keyboard.press("ArrowLeft");
  await scores(page, 1);
});

test("a web game that does not load says so, and once it plays it is not left unasked", async (t) => {
  const page = await open(t, "/");
  await page.route("**/v1/files/**", (route) => route.abort());
  await link(page, "Play tally").click();
  await page.getByLabel("Your name").fill("unlucky");
  await button(page, "Start").click();
  await page.getByRole("alert").getByText("The game did not load. Check your connection").waitFor();
  await shows(page.locator(".menu :is(h2, button, .final-score)"), "Not started", "Play again");

  await page.unroute("**/v1/files/**");
  await button(page, "Play again").click();
  await passFrame(page, 0);
  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
  await Promise.all([asked, link(page, "Boards").click()]);
  await button(page, "Resume").waitFor();
});

test("a web game takes sixty frames a second on any display, and none while it is paused", async (t) => {
  const page = await site.open(t, "/play?board=tally&guest=hertz", { holdFrames: true });
  await cabinet(page, "playing").waitFor();
  const thirdOfASecond = (hertz) =>
    page.frames()[1].evaluate(async (rate) => {
      for (let refresh = 0; refresh < rate / 3; refresh++) await window.refreshAfter(1000 / rate);
    }, hertz);
  await until(() => thirdOfASecond(30).then(() => frameOf(page)), Boolean);
  const played = async () =>
    Math.round(await page.frames()[1].evaluate("performance.now() * 0.06"));
  for (const hertz of [30, 144, 75]) {
    await page.frames()[1].evaluate(() => window.refreshAfter(0));
    const before = await played();
    await thirdOfASecond(hertz);
    await until(played, (now) => now === before + 20);
  }
  const last = await played();
  await page.keyboard.press("Escape");
  await button(page, "End the run").click();
  await thirdOfASecond(60);
  assert.equal((await site.acceptedRun(page)).replay.frames, await frameOf(page));
  assert.equal(await played(), last);

  await t.test("and its guest's run follows them to another name", async () => {
    await page.goto(`${site.url}/account`);
    await page.getByLabel("Your name").fill("Heinrich");
    await button(page, "Register").click();
    await page.locator(".code").waitFor();
    const { entries } = await site.request("GET", "/v1/boards/tally/entries");
    const names = entries.map(({ player }) => player.name);
    assert.deepEqual([names.includes("Heinrich"), names.includes("hertz")], [true, false]);
  });
});

test("on a phone a finger reaches the game, and its keys are beside it", async (t) => {
  const phone = { hasTouch: true, isMobile: true, viewport: { width: 800, height: 340 } };
  const page = await open(t, "/play?board=tally&guest=thumb", phone);
  await passFrame(page, 5);
  const tap = async (control) => page.touchscreen.tap(...Object.values(await middleOf(control)));
  await shows(page.locator(".touch-buttons button"), "Space", "D", "Enter");
  await tap(button(page, "Space"));
  await scores(page, 100);
  await tap(page.locator(".screen"));
  await scores(page, 1100);

  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: 40, y: 280 });
  await touch("touchMove", { x: 90, y: 280 });
  await scores(page, 1110);
  await touch("touchEnd");
  await tap(button(page, "Enter"));
  const { id } = await site.acceptedRun(page);
  const { score, stats, player } = await site.get(`/v1/runs/${id}`);
  assert.deepEqual([score, player.name, player.guest], [1110, "thumb", true]);
  assert.ok(Math.abs(stats.x - 200) <= 1 && Math.abs(stats.y - 100) <= 1, JSON.stringify(stats));

  await page.evaluate(() =>
    addEventListener("keydown", (event) => (window.scrolls = !event.defaultPrevented)),
  );
  await page.keyboard.press("Space");
  assert.equal(
    await page.evaluate("window.scrolls"),
    false,
    "a late key leaves the result in view",
  );

  await link(page, "Watch this run").click();
  await page.locator(".viewer[aria-busy=false]").waitFor();
  const picture = await page.locator(".screen").boundingBox();
  const control = await button(page, "Step back").boundingBox();
  assert.ok(control.y + control.height - picture.y <= 340, "a replay fits with its controls");
});

test("a run is watched in the game's own page, at any frame, and taken over", async (t) => {
  const replay = { seed: 9, score: 111, encoding: "rle", inputs: "100:0 1:1 900:0 1:2 2000:0 1:4" };
  const { id, stats } = await site.upload("tally", "bot", replay);
  const init = () =>
    new MutationObserver(
      () => (window.sought ??= document.querySelector(".waiting progress[max]")?.max),
    ).observe(document, { childList: true, subtree: true });
  const page = await open(t, `/runs/${id}?frame=3003`, { init });
  await draws(page, "111");
  assert.equal(await page.evaluate("window.sought"), 3003, "a long seek shows its progress");
  await shows(readout(page, "stats.luck"), figure(stats.luck));
  await scrub(page, 101);
  await draws(page, "1");
  await page.waitForURL(/frame=101$/);
  await button(page, "Step back").click();
  await shows(readout(page, "score"), "0");

  await scrub(page, 990);
  await page.locator(".screen").click();
  await draws(page, "11");
  await page.keyboard.press("Space");
  await button(page, "Play").waitFor();
  await assertAccessible(page);

  await scrub(page, 1002);
  await button(page, "Take over from here").click();
  await button(page, "Resume").click();
  await passFrame(page, 1002);
  await page.keyboard.press("ArrowLeft");
  await scores(page, 12);
});

test("the demo's web game is played, verified and watched", async (t) => {
  const page = await open(t, "/play?board=skyline&guest=builder");
  await passFrame(page, 0);
  // A miss ends the game by itself, and sooner or later a drop is one.
  const isOver = () => cabinet(page, "over").count();
  await until(() => page.keyboard.press("Space").then(isOver), Boolean);
  const { replay, items } = await site.acceptedRun(page);
  assert.ok(items.length > 1);
  await link(page, "Watch this run").click();
  await scrub(page, replay.frames);
  await shows(readout(page, "score"), figure(replay.score));
});
