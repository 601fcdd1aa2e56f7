// Live play with real input, its replay, and what a run reports.
/* global note */
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Bench, describe, frameGame, gamePage, playLive, replayIn } from "./harness-support.js";

const bench = new Bench();
let page;

before(async () => {
  await bench.start();
  page = await bench.open({ hasTouch: true });
});
after(() => bench.stop());

function jobOf(script, web, markup) {
  const url = bench.add({ "index.html": gamePage(script, markup) });
  return { url, game: describe(web), seed: 1 };
}

const valueOf = async (source) =>
  (await page.evaluate((source) => window.game.evaluate([source]), source))[0].value;

/** Plays live, sees that the server makes the same calls, and gives the run with the game's notes. */
async function play(job, act) {
  await frameGame(page, { ...job, trace: true, hashEvery: 1 });
  const run = await playLive(page, act);
  const notes = JSON.parse(await valueOf("JSON.stringify(notes)"));
  const replayed = await replayIn(page, { ...job, ...run, expect: run.trace });
  assert.equal(replayed.difference, null);
  assert.deepEqual(replayed.hashes, run.hashes);
  return { ...run, notes };
}

test("only declared inputs reach the game, and no quick tap is lost", async () => {
  const script = () => {
    for (const type of ["keydown", "mousedown", "wheel"])
      addEventListener(type, (event) => note(event.code ?? `${type} ${event.button}`));
  };
  const { notes } = await play(jobOf(script, { buttons: ["Space", "Mouse0"] }), async () => {
    await page.mouse.click(50, 50, { button: "right" });
    await page.mouse.wheel(0, 100);
    await page.mouse.click(50, 50);
    for (const key of ["Space", "KeyQ", "Space", "Space"]) await page.keyboard.press(key);
  });
  assert.deepEqual(notes, ["mousedown 0", "Space", "Space", "Space"]);
  assert.deepEqual(await page.evaluate(() => window.heard), [["key", "KeyQ"]]);
});

test("a game with more keys than a button word is typed into in order", async () => {
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((letter) => `Key${letter}`);
  const digits = [..."0123456789"].map((digit) => `Digit${digit}`);
  const buttons = [...digits, ...letters, "Space", "Backspace", "Enter"];
  const script = () => (document.forms[0].onsubmit = (event) => note(event.target[0].value));
  const { notes } = await play(jobOf(script, { buttons }, "<form><input autofocus>"), async () => {
    await page.keyboard.type("lazy fuzzy 42x");
    for (const key of ["Backspace", "Enter"]) await page.keyboard.press(key);
  });
  assert.deepEqual(notes, ["lazy fuzzy 42"]);
});

test("a key that the game does not get closes no dialog and edits no field", async () => {
  const script = () => {
    const [dialog, field] = document.querySelectorAll("dialog, input");
    onkeydown = () => {
      note((document.title = `${dialog.open} ${field.value}`));
      if (!dialog.open) dialog.showModal(); // This gives the field the real focus.
      field.setSelectionRange(4, 4);
    };
  };
  const job = jobOf(script, { buttons: ["KeyA"] }, "<dialog><input value=kept></dialog>");
  const { notes } = await play(job, async () => {
    await page.keyboard.press("KeyA");
    while ((await valueOf("notes.length")) < 1);
    for (const key of ["Backspace", "Escape", "KeyA"]) await page.keyboard.press(key);
  });
  assert.deepEqual(notes, ["false kept", "true kept"]);
});

test("no shortcut selects or edits the text of a game's field", async () => {
  const script = () => {
    const [dialog, field] = document.querySelectorAll("dialog, input");
    onkeydown = () => {
      if (dialog.open) return note((document.title = `${field.selectionStart} ${field.value}`));
      dialog.showModal();
      field.setSelectionRange(4, 4);
      note("shown");
    };
  };
  const job = jobOf(script, { buttons: ["F2"] }, "<dialog><input value=kept></dialog>");
  const { notes } = await play(job, async () => {
    await page.keyboard.press("F2");
    while ((await valueOf("notes.length")) < 1);
    await page.keyboard.press("Control+KeyA");
    await page.keyboard.insertText("😀");
    await page.keyboard.press("F2");
  });
  assert.deepEqual(notes, ["shown", "4 kept"]);
});

test("no shortcut scrolls a game's page, and neither do Tab and the wheel in a pause", async () => {
  const script = () => (onkeydown = () => note((document.title = `${scrollY}`)));
  const markup = '<p style="height: 3000px"></p><a href="#far">Far</a>';
  const { notes } = await play(jobOf(script, { buttons: ["KeyA"] }, markup), async () => {
    await page.keyboard.press("Control+End");
    await page.evaluate(() => window.game.pause());
    for (const key of ["Tab", "Tab", "Tab"]) await page.keyboard.press(key, { delay: 100 });
    await page.mouse.move(50, 50);
    await page.mouse.wheel(0, 500);
    await page.keyboard.press("Shift", { delay: 300 }); // A wheel's scrolling takes a moment.
    await page.evaluate(() => (window.game.focus(), window.game.play()));
    await valueOf("0");
    await page.keyboard.press("KeyA");
  });
  assert.deepEqual(notes, ["0"]);
});

test("a popover closes at a recorded click beside it, and not at the real one", async () => {
  const markup = `<button popovertarget=help style="width: 99px; height: 99px"></button>
    <p popover id=help style="width: 99px; height: 99px">`;
  const script = () => {
    const help = document.getElementById("help");
    onpointerdown = () => note((document.title = `${help.matches(":popover-open")}`));
  };
  const [button, inside, beside] = [
    [50, 50],
    [400, 300],
    [700, 50],
  ];
  const { notes } = await play(jobOf(script, {}, markup), async () => {
    for (const point of [button, inside, beside, button, button, beside])
      await page.mouse.click(...point);
  });
  assert.deepEqual(notes, ["false", "true", "true", "false", "true", "false"]);
});

test("a finger is a touch where the game declares one, and otherwise the mouse", async () => {
  const script = () => {
    addEventListener("touchstart", ({ touches }) => note(`touch ${touches[0].clientX}`));
    addEventListener("click", ({ clientX }) => note(`click ${clientX}`));
  };
  const tap = () => page.touchscreen.tap(70, 80);
  const touched = await play(jobOf(script, { buttons: ["Touch0"] }), tap);
  assert.deepEqual(touched.notes, ["touch 70", "click 70"]);
  assert.deepEqual((await play(jobOf(script, {}), tap)).notes, ["click 70"]);
});

test("a gamepad is one where the game declares it, and otherwise presses keys", async () => {
  const script = () => {
    addEventListener("keydown", ({ code, repeat }) => repeat || note(code));
    addEventListener("gamepadconnected", () => note(navigator.getGamepads()[0].buttons[0].pressed));
  };
  // No browser lets a program plug one in.
  const press = () =>
    page.evaluate(async () => {
      navigator.getGamepads = () => [{ axes: [0, 0], buttons: [{ pressed: true }] }];
      while (!window.game.events.at(-1)[1]) await new Promise(requestAnimationFrame);
      delete navigator.getGamepads;
    });
  assert.deepEqual((await play(jobOf(script, { buttons: ["Pad0"] }), press)).notes, [true]);
  assert.deepEqual((await play(jobOf(script, {}), press)).notes, ["Space"]);
});

test("a click finds its element where the layout differs a little, but not far off or covered", async () => {
  const jobWith = (left, cover = "") =>
    jobOf(
      () => (document.querySelector("button").onclick = () => window.runjudge.score(1)),
      {},
      `<button style="position: absolute; left: ${left}px; top: 0; width: 40px">go</button>${cover}`,
    );
  const { events, frames, score } = await play(jobWith(100), () => page.mouse.click(105, 8));
  const scoreWith = async (job) => (await replayIn(page, { ...job, events, frames })).score;
  assert.equal(score, 1);
  assert.equal(await scoreWith(jobWith(125)), 1);
  assert.equal(await scoreWith(jobWith(300)), 0);
  assert.equal(await scoreWith(jobWith(100, '<div style="position: fixed; inset: 0">')), 0);
});

test("WebGL that was left out is drawn after all once the game reads it", async () => {
  const script = () => {
    const gl = document
      .createElement("canvas")
      .getContext("webgl", { preserveDrawingBuffer: true });
    const pixel = new Uint8Array(4);
    gl.clearColor(1, 0, 0, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
    setTimeout(() => {
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
      window.runjudge.score(pixel[0]);
      window.runjudge.finish();
    }, 400);
  };
  const ending = () => page.waitForFunction(() => window.game.state.ended);
  assert.equal((await play({ ...jobOf(script), skipWebgl: true }, ending)).score, 255);
});

test("a sound that the server does not preload looks the same to the game", async () => {
  const script = () =>
    setTimeout(() => {
      const sound = document.body.appendChild(document.createElement("audio"));
      sound.play();
      window.runjudge.score(sound.preload.length + sound.preload.charCodeAt(0));
    });
  assert.equal((await play(jobOf(script), () => {})).score, 101);
});

test("a game reports its own score, stats and end", async () => {
  const job = jobOf(() =>
    setTimeout(() => {
      window.runjudge.score(12.9);
      window.runjudge.stat("coins", 3);
      window.runjudge.finish("won");
    }, 90),
  );
  job.game.stats = ["coins"];
  const { score, stats, outcome, ended, frames } = await replayIn(page, { ...job, frames: 99 });
  assert.deepEqual([score, stats, outcome, ended, frames], [12, { coins: 3 }, "won", "over", 6]);
});

test("a run goes on after a throw or a dialog, and ends when the game leaves its page", async () => {
  const script = () => {
    setTimeout(() => {
      throw new Error("oops");
    }, 20);
    setTimeout(() => (window.points = confirm("sure?") + prompt("name?", "ann").length), 40);
    setTimeout(() => location.reload(), 90);
  };
  const job = jobOf(script, { score: "points", over: "no.such" });
  const { score, ended, frames, errors, unread } = await replayIn(page, { ...job, frames: 99 });
  assert.deepEqual([score, ended, frames], [4, "left", 6]);
  assert.equal(errors.length, 1);
  assert.deepEqual([errors[0].message, errors[0].frame], ["Error: oops", 1]);
  assert.match(errors[0].place, /^index\.html:\d+:\d+$/);
  assert.deepEqual(Object.keys(unread), ["over"]);
});

test("a difference is named by its frame, its call and the game's line", async () => {
  const source = (x) => `const pen = document.createElement("canvas").getContext("2d");
    setTimeout(() => pen.fillRect(1, 2, 3, 4), 20);
    setTimeout(() => pen.fillRect(${x}, 2, 3, 4), 90);`;
  const jobWith = (x) => ({
    url: bench.add({ "index.html": '<script src="game.js"></script>', "game.js": source(x) }),
    game: describe(),
    frames: 20,
  });
  const { trace } = await replayIn(page, { ...jobWith(1), trace: true });
  const { difference } = await replayIn(page, { ...jobWith(9), expect: trace });
  assert.deepEqual(difference, { frame: 5, call: "fillRect(9, 2, 3, 4)", place: "game.js:3:26" });
});

test("a player takes a replay over after a seek back, and the new run replays", async () => {
  const script = () => {
    window.points = 0;
    addEventListener("keydown", ({ keyCode }) => (window.points += keyCode));
  };
  const job = jobOf(script, { buttons: ["KeyA", "KeyB"], score: "points" });
  const events = [0, 1, 0, 1, 0].map((word, i) => [i * 10, word, 0, 0, 0]);
  await frameGame(page, { ...job, events });
  const seek = async (frame) => (await page.evaluate((to) => window.game.seek(to), frame)).score;
  assert.deepEqual([await seek(50), await seek(25)], [130, 65]);
  const run = await playLive(page, () => page.keyboard.press("b"));
  assert.equal(run.score, 131);
  assert.equal((await replayIn(page, { ...job, ...run })).score, 131);
});
