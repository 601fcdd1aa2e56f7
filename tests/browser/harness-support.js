// Serves small games with the harness in them, and plays and replays them in real browsers.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};
const axis = (name, max = 32767, min = -max - 1) => ({ name, min, max });

export const DEFAULT_BUTTONS =
  `ArrowLeft ArrowRight ArrowUp ArrowDown KeyW KeyA KeyS KeyD Space Enter
  ShiftLeft ControlLeft KeyZ KeyX KeyC KeyV KeyQ KeyE KeyR KeyF KeyP KeyM KeyJ KeyK KeyL Digit1
  Digit2 Digit3 Digit4 Mouse0 Mouse2`.split(/\s+/);

/** A game as the server describes it to a page. */
export function describe({ buttons = DEFAULT_BUTTONS, axes = [], ...web } = {}) {
  const keys =
    buttons.length > 31 ? [1, 2, 3].map((n) => axis(`key${n}`, buttons.length - 31, 0)) : [];
  return {
    fps: 60,
    buttons,
    axes: [axis("x"), axis("y"), ...axes, ...keys, axis("target", 32767, 0)],
    web,
  };
}

const HOST_PAGE = '<!doctype html><body style="margin: 0">';
const ORDER_TAKER = `<script type="module">
  window.host = await import("/static/harness/host.js");
  for (let answer = {}; ; ) {
    const reply = await fetch("/orders", { method: "POST", body: JSON.stringify(answer) });
    const { source, argument } = await reply.json();
    try {
      answer = { value: await eval(source)(argument) };
    } catch (error) {
      answer = { error: String(error) };
    }
  }</script>`;
export const FIREFOX_PREFERENCES = {
  // Whatever it would ask of other hosts goes to the bench, which has no answer.
  ...{
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
  },
  ...{ "network.proxy.failover_direct": false, "network.proxy.allow_bypass": false },
  ...{ "network.dns.disabled": true, "network.connectivity-service.enabled": false },
  ...{
    "datareporting.policy.dataSubmissionEnabled": false,
    "browser.preonboarding.enabled": false,
  },
  ...{ "fission.autostart": false, "dom.ipc.processPrelaunch.enabled": false },
  ...{ "browser.newtab.preload": false, "webgl.force-enabled": true },
};

/** A host page in a stock Firefox, which Playwright cannot drive. The page asks for its orders. */
class FirefoxPage {
  constructor(url) {
    const port = Number(new URL(url).port);
    const ports = { "network.proxy.http_port": port, "network.proxy.ssl_port": port };
    this.profile = mkdtempSync(`${tmpdir()}/runjudge-firefox-`);
    writeFileSync(
      `${this.profile}/user.js`,
      Object.entries({ ...FIREFOX_PREFERENCES, ...ports })
        .map((pair) => `user_pref(${pair.map((part) => JSON.stringify(part))});\n`)
        .join(""),
    );
    this.process = spawn(
      process.env.FIREFOX ?? "firefox-esr",
      ["--headless", "--no-remote", "--profile", this.profile, `${url}/firefox.html`],
      {
        env: { ...process.env, HOME: this.profile, TZ: "Asia/Kolkata" },
        stdio: "ignore",
        detached: true,
      },
    );
    this.exited = once(this.process, "exit");
    this.answered = this.nextAnswer();
  }

  nextAnswer() {
    const gone = this.exited.then(() => Promise.reject(new Error("Firefox has exited")));
    return Promise.race([new Promise((resolve) => (this.onAnswer = resolve)), gone]);
  }

  async exchange(request, response) {
    this.onAnswer({ response, ...(await json(request)) });
  }

  async evaluate(action, argument) {
    const { response } = await this.answered;
    this.answered = this.nextAnswer();
    response.end(JSON.stringify({ source: `(${action})`, argument }));
    const { value, error } = await this.answered;
    if (error) throw new Error(error);
    return value;
  }

  async close() {
    this.answered.catch(() => {});
    process.kill(-this.process.pid, "SIGKILL");
    await this.exited;
    rmSync(this.profile, { recursive: true, maxRetries: 5 });
  }
}

export class Bench {
  /** For each game, a function from a file's name to its contents. */
  games = [];
  /** How many milliseconds a game's file is held back. */
  delayOf = () => 0;

  async start() {
    this.bundle = execFileSync(`${ROOT}/scripts/bundle-harness`);
    this.server = createServer((request, response) => this.answer(request, response));
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.server.address().port}`;
    this.browser = await chromium.launch({
      executablePath: process.env.HEADLESS_SHELL ?? "/usr/bin/chromium-headless-shell",
      args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-compositing"],
    });
  }

  async stop() {
    await Promise.all([this.browser?.close(), this.firefox?.close()]);
    this.server?.closeAllConnections();
    this.server?.close();
  }

  answer(request, response) {
    const path = decodeURIComponent(new URL(request.url, this.url).pathname);
    if (path === "/orders") return void this.firefox.exchange(request, response);
    const [, game, name] = /^\/games\/(\d+)\/(.*)/.exec(path) ?? [];
    const type = TYPES[path === "/" ? ".html" : extname(path)];
    const headers = {
      "Access-Control-Allow-Origin": "*",
      "Content-Type": type ? `${type}; charset=utf-8` : "application/octet-stream",
    };
    let body;
    if (path === "/") body = HOST_PAGE;
    else if (path === "/firefox.html") body = HOST_PAGE + ORDER_TAKER;
    else if (path === "/static/harness.js") body = this.bundle;
    else if (/^\/static\/harness\/\w+\.js$/.test(path)) body = readFileSync(ROOT + path);
    else if (game) body = this.games[game](name);
    if (game && body !== undefined && type === "text/html") {
      body = String(body).replace(
        /^\s*(<!doctype[^>]*>)?/i,
        '$&<script src="/static/harness.js"></script>',
      );
      headers["Content-Security-Policy"] =
        "sandbox allow-scripts allow-pointer-lock allow-forms; form-action 'none'; frame-src 'none'; " +
        `default-src 'unsafe-inline' 'unsafe-eval' data: blob: ${this.url}`;
    }
    // What a game must not see, since no two servers would agree on it.
    headers["Cache-Control"] = `no-cache, ${Math.random()}`;
    const [status, sent] = body === undefined ? [410, `${Math.random()}`] : [200, body];
    const send = () =>
      response
        .writeHead(status, headers)
        .end(request.headers.range && name.endsWith(".txt") ? "part" : sent);
    setTimeout(send, game ? this.delayOf(name) : 0);
  }

  /** Serves a game: its files by name, or a function that reads them. Returns its page's address. */
  add(files) {
    const index = this.games.push(typeof files === "function" ? files : (name) => files[name]) - 1;
    return `${this.url}/games/${index}/index.html`;
  }

  /** A host page in Firefox, which has only `evaluate`. */
  openFirefox() {
    return (this.firefox = new FirefoxPage(this.url));
  }

  /** A host page, in which `host` is the module. */
  async open(options = {}) {
    const page = await this.browser.newPage({ viewport: { width: 800, height: 600 }, ...options });
    await page.goto(this.url);
    await page.evaluate(async () => void (window.host = await import("/static/harness/host.js")));
    return page;
  }
}

/** Frames a game in a host page, as `game`. What it tells its host is kept in `heard`. */
export function frameGame(page, options) {
  return page.evaluate(async (options) => {
    window.game?.close();
    window.heard = [];
    const hear = (kind) => (value) => window.heard.push([kind, value]);
    const listeners = { onkey: hear("key"), onnotice: hear("notice"), onblur: hear("blur") };
    window.game = new window.host.GameFrame(document.body, { ...options, ...listeners });
    await window.game.ready;
  }, options);
}

/** Plays live while `act` sends real input, and until that has all been played. */
export async function playLive(page, act, speed = 4) {
  await page.evaluate(async (speed) => {
    window.game.focus();
    window.game.play(speed);
    const from = window.game.state.frame;
    while (window.game.state.frame === from) await new Promise(requestAnimationFrame);
  }, speed);
  await act();
  return page.evaluate(async () => {
    const { game } = window;
    const from = game.state.frame;
    const quietSince = () => Math.max(from, game.events.at(-1)[0]);
    while (!game.state.ended && game.state.frame < quietSince() + 40)
      await new Promise(requestAnimationFrame);
    await game.pause();
    return game.recording();
  });
}

/** Plays a job to its end, as the server does. */
export function replayIn(page, job) {
  return page.evaluate(async ({ frames, hash_every: hashEvery, ...options }) => {
    const game = new window.host.GameFrame(document.body, { ...options, hashEvery, unseen: true });
    try {
      await game.seek(frames);
      return await game.recording();
    } finally {
      game.close();
    }
  }, job);
}

/** A game's page. Its script may call `note`, which keeps values in `notes`. */
export const gamePage = (script, markup = "") =>
  `<!doctype html><body>${markup}<script>
    const notes = [], note = (...values) => void notes.push(...values);
    (${script})();
  </script>`;

/** Plays `events` to `frames`, and gives what the game noted. The game must throw nothing. */
export function notesIn(page, job) {
  return page.evaluate(async ({ frames, ...options }) => {
    const game = new window.host.GameFrame(document.body, options);
    try {
      await game.seek(frames);
      const [{ errors }, [{ value }]] = [
        await game.recording(),
        await game.evaluate(["JSON.stringify(notes)"]),
      ];
      if (errors.length) throw new Error(JSON.stringify(errors));
      return JSON.parse(value);
    } finally {
      game.close();
    }
  }, job);
}
