// A real server, a real Chromium, and the few moves that every browser test makes.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const PROGRAM = resolve(process.env.RUNJUDGE ?? "build/runjudge");
const PATIENCE_MS = Number(process.env.PATIENCE ?? 90_000);
const ADMIN_TOKEN = "the-admin-token-of-the-browser-tests";

/** Runs a command of the binary and reads what it prints as JSON. */
export function runjudge(args, input) {
  const options = { input: input && JSON.stringify(input), maxBuffer: 1 << 28 };
  return JSON.parse(execFileSync(PROGRAM, args.map(String), options));
}

export const bot = (seed, frames, ...flags) =>
  runjudge(["bot", "--seed", seed, "--frames", frames, ...flags]);
export const simulate = (replay, hashEvery = 0) =>
  runjudge(["simulate", "-", ...(hashEvery ? ["--hash-every", hashEvery] : [])], replay);

// Chromium builds its address bar's pop-ups for every window, which costs more than most of these
// tests. Naming any feature replaces Playwright's list, so those of its that matter here follow.
const UNWANTED_FEATURES = [
  ...["WebUIOmniboxPopup", "WebUIOmniboxAimPopup"],
  ...["PaintHolding", "DestroyProfileOnBrowserClose", "AvoidUnnecessaryBeforeUnloadCheckSync"],
  ...["MediaRouter", "OptimizationHints", "NetworkTimeServiceQuerying", "PreconnectToSearch"],
  ...["AimEnabled", "LensOverlay", "HttpsUpgrades"],
];

export function findProgram(name) {
  const places = process.env.PATH.split(delimiter).map((folder) => resolve(folder, name));
  return places.find(existsSync) ?? assert.fail(`no ${name} on PATH`);
}

/**
 * Runs in the page. The display still refreshes, but its clock moves only when a test moves it, so
 * a game plays exactly the frames that the test means, however slow the machine.
 */
function holdDisplayClock(inFramesToo) {
  if (window !== window.top && !inFramesToo) return;
  const refresh = window.requestAnimationFrame.bind(window);
  let now = 0;
  window.requestAnimationFrame = (callback) => refresh(() => callback(now));
  window.refreshAfter = (milliseconds) => {
    now += milliseconds;
    return new Promise((done) => refresh(() => done()));
  };
}

export class Site {
  folder = mkdtempSync(join(tmpdir(), "runjudge-browser-"));

  games = join(this.folder, "games");

  /** The player's browser. The whole "chromium" costs more, so only tests that need it ask. */
  program = "chromium-headless-shell";

  /** Writes a game's folder, and returns it. `files` is from name to contents. */
  writeGame(manifest, files = {}) {
    const folder = join(this.games, manifest.id);
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries({ "game.json": JSON.stringify(manifest), ...files }))
      writeFileSync(join(folder, name), text);
    return folder;
  }

  /** Writes one of the starters, and returns its folder. */
  writeStarter(engine, id) {
    const folder = join(this.games, id);
    execFileSync(PROGRAM, ["game", "new", "--engine", engine, folder]);
    return folder;
  }

  /** @param {object[]} manifests of games to serve, beside those written and the built-in one */
  async start(manifests = [], moreFlags = []) {
    const { games } = this;
    mkdirSync(games, { recursive: true });
    for (const manifest of manifests) this.writeGame(manifest);
    const flags = [
      "--data",
      join(this.folder, "data"),
      "--games",
      games,
      "--listen",
      "127.0.0.1:0",
      ...moreFlags,
    ];
    this.server = spawn(PROGRAM, ["serve", ...flags, "--workers", "1", "--rate-limit", "off"], {
      env: { PATH: process.env.PATH, RUNJUDGE_ADMIN_TOKEN: ADMIN_TOKEN },
    });
    this.exited = once(this.server, "exit");
    let log = "";
    this.server.stderr.on("data", (text) => (log += text));
    for await (const line of createInterface(this.server.stdout)) {
      this.url = line.match(/^listening on (\S+)/)?.[1];
      if (this.url) break;
    }
    assert.ok(this.url, `the server did not start: ${log}`);
    await this.launchBrowser();
  }

  async launchBrowser() {
    this.browser = await this.launch();
  }

  launch() {
    return chromium.launch({
      executablePath: process.env.CHROMIUM ?? findProgram(this.program),
      args: ["--disable-gpu", `--disable-features=${UNWANTED_FEATURES}`],
    });
  }

  async stop() {
    await this.browser?.close();
    this.server?.kill();
    await this.exited;
    rmSync(this.folder, { recursive: true, force: true });
  }

  async request(method, path, body) {
    const response = await fetch(this.url + path, {
      method,
      body: body && JSON.stringify(body),
      headers: path.startsWith("/v1/admin") ? { Authorization: `Bearer ${ADMIN_TOKEN}` } : {},
    });
    return response.status === 204 ? null : response.json();
  }

  get(path) {
    return this.request("GET", path);
  }

  async putBoard(id, settings = {}) {
    const board = await this.request("PUT", `/v1/admin/boards/${id}`, {
      game: "shmup",
      ...settings,
    });
    assert.equal(board.id, id, board.detail);
  }

  /** Uploads as a guest, and returns the run once it has a verdict, whatever that is. */
  async upload(board, guest, replay) {
    const reply = await this.request("POST", `/v1/boards/${board}/runs`, { ...replay, guest });
    assert.ok(reply.id ?? reply.run, reply.detail);
    return until(
      () => this.get(`/v1/runs/${reply.id ?? reply.run}`),
      (run) => run.status !== "pending",
    );
  }

  /** The run that a page sent, as the server has it. */
  async acceptedRun(page) {
    const id = (await link(page, "Watch this run").getAttribute("href")).split("/").at(-1);
    const replay = await this.get(`/v1/runs/${id}/replay?encoding=rle`);
    // Lanes of 0 at an item's end may be left out.
    const items = replay.inputs
      .trim()
      .split(/\s+/)
      .map((item) => item.replace(/(,0)+$/, ""));
    return { id, replay, items };
  }

  /**
   * A page in a fresh browser profile. The test fails if the page throws, breaks its security
   * policy or asks another origin for anything, other than what matches `expected`.
   */
  async open(test, path, { init, realClock, holdFrames, expected, ...options } = {}) {
    const context = await this.browser.newContext(options);
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        faults.push(message.text());
    });
    page.on(
      "request",
      (request) => new URL(request.url()).origin === this.url || faults.push(request.url()),
    );
    test.after(async () => {
      await context.close();
      assert.deepEqual(
        faults.filter((fault) => !expected?.test(fault)),
        [],
      );
    });
    if (!realClock) await page.addInitScript(holdDisplayClock, holdFrames);
    if (init) await page.addInitScript(init);
    await page.goto(this.url + path);
    return page;
  }
}

/** Reads until the value passes, and returns it. */
export async function until(read, passes) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const value = await read();
    if (passes(value)) return value;
    assert.ok(Date.now() < deadline, `still ${JSON.stringify(value)}`);
    await new Promise((done) => setTimeout(done, 25));
  }
}

/** Waits until the matching elements hold exactly these texts. */
export function shows(locator, ...texts) {
  const read = async () => (await locator.allTextContents()).map((text) => text.trim());
  return until(read, (found) => JSON.stringify(found) === JSON.stringify(texts));
}

/** Lets the time of so many frames pass on the page's display. */
export function elapse(page, frames) {
  return page.evaluate(async (left) => {
    await window.refreshAfter(0);
    for (; left > 0; left -= 10) await window.refreshAfter((Math.min(left, 10) * 1000) / 60);
  }, frames);
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const link = (page, name) => page.getByRole("link", { name, exact: true });
export const readout = (page, name) => page.locator(`[data-name="${name}"]`);
export const figure = (value) => value.toLocaleString("en");

/** Moves the viewer's scrubber, once the whole run has been read. */
export async function scrub(page, frame) {
  await page.locator(".viewer[aria-busy=false]").waitFor();
  await page.getByRole("slider").fill(String(frame));
  await shows(readout(page, "frame"), figure(frame));
}

/** The bytes of the file that a click saves. */
export async function saved(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFileSync(await download.path());
}

export const cabinet = (page, phase) => page.locator(`.cabinet[data-phase=${phase}]`);
export const frameOf = async (page) =>
  Number(await page.locator(".cabinet").getAttribute("data-frame"));

/** A game's page hears keys only once it is under way, which is later than the cabinet says. */
export async function passFrame(page, frame) {
  await until(
    () => frameOf(page),
    (now) => now > frame,
  );
}

export async function middleOf(control) {
  const { x, y, width, height } = await control.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

export async function start(page, name) {
  await page.getByLabel("Your name").fill(name);
  await button(page, "Start").click();
  await cabinet(page, "playing").waitFor();
}

export async function hold(page, keys, frames) {
  for (const key of keys) await page.keyboard.down(key);
  await elapse(page, frames);
  for (const key of keys) await page.keyboard.up(key);
}

export async function endRun(page) {
  await page.keyboard.press("Escape");
  await button(page, "End the run").click();
}

export async function signIn(page) {
  await page.getByLabel("Token").fill(ADMIN_TOKEN);
  await page.keyboard.press("Enter");
  await button(page, "Sign out").waitFor();
}

const AXE = readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8");

/** Fails on anything serious that axe finds, or a page wider than its window, in both looks. */
export async function assertAccessible(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);
  for (const [colorScheme, width] of [
    ["dark", 360],
    ["light", 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 720 });
    await page.locator(".loading, [aria-busy=true]").first().waitFor({ state: "detached" });
    const faults = await page.evaluate(async () => {
      const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false });
      return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) =>
          nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
        );
    });
    assert.deepEqual(faults, [], `${page.url()}, ${colorScheme}`);
    await until(
      () => page.evaluate(() => document.documentElement.scrollWidth),
      (wide) => wide <= width,
    );
  }
}

/** A game with no core for the browser, whose every run scores 7. */
export const PLAIN_GAME = {
  id: "tiles",
  version: "1",
  fps: 0,
  buttons: ["west", "east"],
  command: ["sh", "-c", `cat >/dev/null; echo 'RESULT {"score": 7}'`],
};
