// Each door, in a small game that writes down what it sees. Every game is played as the server
// plays it, then drawn and with its files arriving late and out of order, and then in Firefox. All
// three must see the same, and that must be right.
/* global note */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { Bench, describe, gamePage, notesIn } from "./harness-support.js";

const bench = new Bench();
let chromium;
let firefox;

before(async () => {
  await bench.start();
  firefox = bench.openFirefox();
  chromium = await bench.open({ locale: "de-DE", timezoneId: "Asia/Tokyo", deviceScaleFactor: 2 });
});
after(() => bench.stop());

const SQUARE =
  '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="4"><path d="M0 0h8v4H0z" fill="red"/></svg>';

/** Half a second of silence. */
function waveFile() {
  const file = Buffer.alloc(44 + 4000, 128);
  file.write("RIFF    WAVEfmt                     data");
  const fields = { 4: 4036, 16: 16, 20: 0x10001, 24: 8000, 28: 8000, 32: 0x80001, 40: 4000 };
  for (const [at, value] of Object.entries(fields)) file.writeUInt32LE(value, Number(at));
  return file;
}

async function notesOf(script, { markup, files, web, frames = 60, seed = 1, events } = {}) {
  const url = bench.add({ "index.html": gamePage(script, markup), ...files });
  const job = { url, game: describe(web), seed, frames, events };
  bench.delayOf = () => 0;
  const notes = await notesIn(chromium, { ...job, unseen: true });
  bench.delayOf = (name) => (name.startsWith("slow") ? 60 : 0);
  const others = await Promise.all([chromium, firefox].map((page) => notesIn(page, job)));
  assert.deepEqual(others, [notes, notes]);
  return notes;
}

test("time follows the frames, and timers run by time and then by creation", async () => {
  const notes = await notesOf(() => {
    const [began, date] = [performance.now(), Date.now()];
    const at = (name) => note(`${name} ${Math.round(performance.now() - began)}`);
    setTimeout(() => at("last"), 40);
    setTimeout(() => Promise.resolve(at("first")).then(() => at("microtask")), 5);
    setTimeout(() => at("second"), 5);
    clearTimeout(setTimeout(() => at("cancelled"), 6));
    const channel = new MessageChannel();
    channel.port1.onmessage = ({ data }) => at(data);
    channel.port2.postMessage("message");
    requestAnimationFrame(() => at("frame"));
    setTimeout(() => {
      note(Date.now() - date);
      for (const end = performance.now() + 20; performance.now() < end;);
      at("waited");
    }, 500);
  });
  assert.deepEqual(notes, [
    ...["message 0", "first 5", "microtask 5", "second 5", "frame 17", "last 40"],
    ...[500, "waited 520"],
  ]);
});

test("many timers and intervals keep their order", async () => {
  const notes = await notesOf(() => {
    for (let i = 0; i < 50; i++) setTimeout(() => note(i), (i * 7) % 11);
    for (const name of ["a", "b"]) setTimeout(() => setInterval(() => note(name), 300), 200);
  });
  const byTime = [...Array(50).keys()].sort((a, b) => ((a * 7) % 11) - ((b * 7) % 11));
  assert.deepEqual(notes, [...byTime, ..."abab"]);
});

test("chance and the date come from the seed", async () => {
  const script = () => {
    note(Math.random(), crypto.randomUUID(), String(new Date()));
    note([...crypto.getRandomValues(new Uint32Array(2))].join());
    note([..."abcdefghijklmnopqrstuvwxyz"].sort(() => Math.random() - 0.5).join(""));
  };
  const [one, other] = [await notesOf(script), await notesOf(script, { seed: 2 })];
  one.forEach((value, i) => assert.notEqual(value, other[i]));
  // Stored runs depend on these.
  assert.deepEqual(one.slice(0, 3), [
    0.73388346258625,
    "c20c689c-875a-47ad-b7c9-628491c27f70",
    "Fri May 02 2025 04:47:59 GMT+0000 (Coordinated Universal Time)",
  ]);
});

test("Math agrees to the last bit, and keeps the standard's special cases", async () => {
  const [digest, ...special] = await notesOf(() => {
    const bits = new BigUint64Array(1);
    const number = new Float64Array(bits.buffer);
    let digest = 0n;
    for (const name of Object.getOwnPropertyNames(Math).sort())
      if (/^(a?(sin|cos|tan)|exp|log|pow|cbrt|hypot)/.test(name))
        for (let i = 0; i < 500; i++) {
          number[0] = Math[name](Math.random() * 9 - 3, Math.random() * 9) || 0;
          digest = BigInt.asUintN(64, digest * 31n + bits[0]);
        }
    note(digest.toString(16));
    note(...[Math.pow(1, Infinity), Math.pow(10, 3), Math.hypot(), Math.hypot(3, 4)].map(String));
    note(Math.sin("0"), Math.log2(8));
  });
  assert.equal(digest, "14843eacdb8b8d7f");
  assert.deepEqual(special, ["NaN", "1000", "0", "5", 0, 3]);
});

test("every player has the same machine, language and zone", async () => {
  const notes = await notesOf(() => {
    const day = new Date(2020, 1, 3, 4);
    note(day.toISOString(), day.toLocaleDateString(), (1234.5).toLocaleString());
    note(new Date("2020-02-03T04:00").getHours(), navigator.language, devicePixelRatio);
    note(innerWidth, screen.height, matchMedia("(min-resolution: 2dppx)").matches);
    note(/Chrome/.test(navigator.userAgent), document.hasFocus(), document.hidden);
    note(typeof window.DeviceOrientationEvent?.requestPermission, "Gyroscope" in window);
  });
  assert.deepEqual(notes, [
    ...["2020-02-03T04:00:00.000Z", "2/3/2020", "1,234.5", 4, "en-US", 1],
    ...[800, 600, false, true, true, false, "undefined", false],
  ]);
});

test("for...in finds nothing new in the language's own values", async () => {
  const script = () => {
    for (const value of ["a", [], {}, 1, 1n, () => {}, new Date(), new Int8Array(), Math, Intl])
      for (const name in value) note(name);
  };
  assert.deepEqual(await notesOf(script, { frames: 1 }), ["0"]);
});

test("loads arrive in the order of asking, and take no time", async () => {
  const script = () =>
    setTimeout(() => {
      const began = performance.now();
      const at = (name) => note(`${name} ${performance.now() - began < 17}`);
      const image = Object.assign(new Image(), { src: "slow.svg" });
      image.onload = () => at(`image ${image.width}`);
      note(image.complete);
      const request = new XMLHttpRequest();
      request.onload = () => at(request.responseText);
      request.open("GET", "slow.txt");
      request.send();
      fetch("missing").then((response) => at(response.status));
      Object.assign(new Image(), { src: "missing" }).onerror = () => at("no image");
      const empty = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]);
      WebAssembly.instantiate(empty).then(() => at("module"));
      document.head.append(Object.assign(document.createElement("script"), { src: "slow.js" }));
    }, 105);
  const files = { "slow.svg": SQUARE, "slow.txt": "text", "slow.js": "note('script')" };
  assert.deepEqual(await notesOf(script, { files }), [
    ...[false, "script", "image 8 true", "text true", "404 true", "no image true", "module true"],
  ]);
});

test("a game learns only a file's type and bytes, or that it is missing", async () => {
  const script = async () => {
    for (const name of ["level.txt", "missing.js"]) {
      const request = new XMLHttpRequest();
      request.open("GET", name);
      request.setRequestHeader("Range", "bytes=0-3");
      request.send();
      const { total } = await new Promise((resolve) => (request.onload = resolve));
      note(request.status, request.responseText, total, request.getAllResponseHeaders());
      const response = await fetch(name, { headers: { Range: "bytes=0-3" } });
      note(response.status, await response.text(), [...response.headers.keys()].join());
    }
  };
  assert.deepEqual(await notesOf(script, { files: { "level.txt": "whole" } }), [
    ...[200, "whole", 5, "content-type: application/octet-stream\r\n"],
    ...[200, "whole", "content-length,content-type"],
    ...[404, "", 0, "", 404, "", ""],
  ]);
});

test("CSS animations and transitions end on their frame", async () => {
  const markup = `<style>
    @keyframes slide { to { left: 100px } }
    p { position: absolute; left: 0; transition: top 0.1s linear; top: 0 }
    .sliding { animation: slide 0.5s linear }</style><p id="box">`;
  const script = () => {
    const box = document.getElementById("box");
    let frame = 0;
    for (const type of ["webkitAnimationEnd", "transitionend"])
      box.addEventListener(type, () => note(`${type} ${frame}`));
    requestAnimationFrame(function count() {
      requestAnimationFrame(count);
      if (++frame === 5) box.className = "sliding";
      if (frame === 20) note(box.getBoundingClientRect().x);
      if (frame === 40) box.style.top = "9px";
      if (frame === 50) box.animate({ opacity: 0 }, 50).finished.then(() => note(frame));
    });
  };
  assert.deepEqual(await notesOf(script, { markup }), [
    ...[50, "webkitAnimationEnd 34", "transitionend 45", 52],
  ]);
});

test("SVG's animations move, pause and end on the game's clock", async () => {
  const markup = `<svg><rect width=9 height=9>
    <animate id=slide attributeName=x from=0 to=100 dur=200ms repeatCount=2 />
    <animate id=next attributeName=y from=0 to=9 dur=0.1s begin="slide.end + 0.1s" />
    <animate id=asked attributeName=y from=0 to=9 dur=9s begin=indefinite /></rect></svg>`;
  const script = () => {
    const [svg, rect, , , asked] = document.querySelectorAll("svg, rect, animate");
    const at = (text) => note(`${text} ${Math.round(performance.now()) - 100}`);
    for (const type of ["beginEvent", "repeatEvent", "endEvent"])
      svg.addEventListener(type, ({ target }) => at(`${target.id} ${type}`), true);
    setTimeout(() => at(`x ${Math.round(rect.x.animVal.value)}`), 105);
    setTimeout(() => svg.pauseAnimations(), 105);
    setTimeout(() => svg.unpauseAnimations(), 205);
    setTimeout(() => asked.beginElement(), 805);
    setTimeout(() => asked.endElement(), 905);
    note("requestVideoFrameCallback" in HTMLVideoElement.prototype);
  };
  assert.deepEqual(await notesOf(script, { markup }), [
    ...[false, "slide beginEvent 17", "x 50 105", "slide repeatEvent 300", "slide endEvent 500"],
    ...["next beginEvent 600", "next endEvent 700", "asked beginEvent 817", "asked endEvent 917"],
  ]);
});

test("what a game reads from a canvas was drawn, though the server drops drawing", async () => {
  const script = () => {
    const [screen, copy] = [0, 1].map(() => document.createElement("canvas").getContext("2d"));
    let frame = 0;
    requestAnimationFrame(function draw() {
      screen.fillStyle = `rgb(${++frame} 0 0)`;
      screen.fillRect(frame, 0, 1, 1);
      if (frame < 50) return requestAnimationFrame(draw);
      copy.drawImage(screen.canvas, 0, 0);
      note(copy.getImageData(25, 0, 1, 1).data[0]);
      screen.rect(0, 0, 5, 5);
      note(screen.isPointInPath(2, 2), screen.isPointInPath(7, 7));
      screen.font = "20px no-such-font, sans-serif";
      note(screen.measureText("Hi").width.toFixed(2));
    });
  };
  assert.deepEqual(await notesOf(script, { frames: 90 }), [25, true, false, "18.88"]);
});

test("a canvas's state is what the game made it, though the server drops that too", async () => {
  const script = (readsAll) => {
    const pen = document.createElement("canvas").getContext("2d");
    const gl = document.createElement("canvas").getContext("webgl");
    let frame = 0;
    requestAnimationFrame(function draw() {
      pen.translate(++frame, 0);
      pen.lineWidth = frame;
      gl?.viewport(0, 0, frame, 1);
      pen.font = `${frame}px serif`;
      pen.save();
      pen.save();
      pen.font = "99px serif";
      pen.restore();
      pen.restore();
      if (frame < 10) return requestAnimationFrame(draw);
      note(pen.font);
      if (readsAll)
        note(gl?.getParameter(gl.VIEWPORT)[2] ?? 10, pen.getTransform().e, pen.lineWidth);
      pen.save();
      pen.canvas.width = 5;
      pen.font = "7px serif";
      pen.restore();
      note(pen.font);
    });
  };
  const notesWith = (readsAll) => notesOf(`() => (${script})(${readsAll})`, { frames: 12 });
  assert.deepEqual(await notesWith(false), ["10px serif", "7px serif"]);
  assert.deepEqual(await notesWith(true), ["10px serif", 10, 55, 10, "7px serif"]);
});

test("a shadow tree's sheets, animations and clicks are the document's", async () => {
  const script = () =>
    setTimeout(() => {
      const host = document.createElement("div");
      const tree = host.attachShadow({ mode: "closed" });
      tree.innerHTML = '<link rel="stylesheet" href="slow.css"><p>';
      document.body.append(host);
      tree.lastChild.onclick = () => note("click");
      tree.lastChild.addEventListener("animationend", () => note(Math.round(performance.now())));
      setTimeout(() => note(tree.lastChild.clientWidth));
    }, 20);
  const files = {
    "slow.css": "p { width: 70px; height: 70px; animation: a 0.1s } @keyframes a { to { top: 0 } }",
  };
  const events = [0, 1, 0].map((word, i) => [i * 20, word, 30, 40, 0]);
  const notes = await notesOf(script, { files, events, web: { buttons: ["Mouse0"] } });
  assert.deepEqual(notes, [70, 233, "click"]);
});

test("a font that comes with the game is measured by its own widths", async () => {
  const script = () =>
    addEventListener("load", () => {
      const pen = document.createElement("canvas").getContext("2d");
      pen.font = "20px own";
      note(...["iii", "WWW"].map((text) => pen.measureText(text).width));
    });
  const markup = "<style>@font-face { font-family: own; src: url(slow.ttf) }</style>";
  const font = readFileSync(execFileSync("fc-match", ["--format=%{file}", "monospace"]));
  const [narrow, wide] = await notesOf(script, { markup, files: { "slow.ttf": font } });
  assert.ok(narrow > 0);
  assert.equal(narrow, wide);
});

test("storage starts the same in every run", async () => {
  const script = () => {
    note(localStorage.level, localStorage.getItem("best"), document.cookie);
    localStorage.best = 5;
    document.cookie = "seen=1; path=/";
    note(localStorage.getItem("best"), localStorage.length, document.cookie);
    const opening = indexedDB.open("saves");
    opening.onupgradeneeded = () => opening.result.createObjectStore("slots").put({ gold: 7 }, 1);
    opening.onsuccess = () => {
      const reading = opening.result.transaction("slots").objectStore("slots").get(1);
      reading.onsuccess = () => note(reading.result.gold);
    };
  };
  const web = { storage: { level: "3" } };
  assert.deepEqual(await notesOf(script, { web }), ["3", null, "", "5", 2, "seen=1", 7]);
});

test("a worker keeps the game's time", async () => {
  const script = () => {
    const worker = new Worker("slow.js");
    const began = performance.now();
    worker.onmessage = ({ data }) => note(data, Math.round(performance.now() - began));
    worker.postMessage(21);
  };
  const files = { "slow.js": "onmessage = (e) => setTimeout(() => postMessage(e.data * 2), 200)" };
  assert.deepEqual(await notesOf(script, { files }), [42, 200]);
});

test("sounds end by the game's clock", async () => {
  const script = async () => {
    const began = performance.now();
    const at = (name) => note(`${name} ${Math.round(performance.now() - began)}`);
    const context = new AudioContext();
    const tone = context.createOscillator();
    tone.connect(context.destination);
    tone.onended = () => at(`tone ${context.currentTime.toFixed(1)}`);
    tone.start();
    tone.stop(0.2);
    const element = new Audio("slow.wav");
    element.onended = () => at("element");
    element.play();
    const buffer = await context.decodeAudioData(await (await fetch("slow.wav")).arrayBuffer());
    const source = new AudioBufferSourceNode(context, { buffer });
    source.onended = () => at("buffer");
    source.start(0.1);
  };
  const files = { "slow.wav": waveFile() };
  assert.deepEqual(await notesOf(script, { files }), ["tone 0.2 200", "element 500", "buffer 600"]);
});

test("the game's audio nodes have every member of real ones", async () => {
  const script = () => {
    const [real, made] = [new OfflineAudioContext(1, 1, 44100), new AudioContext()];
    const kinds = `Gain Oscillator BufferSource ConstantSource BiquadFilter Delay StereoPanner Panner
      DynamicsCompressor Convolver WaveShaper Analyser ChannelMerger ChannelSplitter ScriptProcessor`;
    const partsOf = (context) => [
      ...[context.destination, context.listener, context.createGain().gain],
      ...kinds.split(/\s+/).map((kind) => context[`create${kind}`]()),
    ];
    const standIns = partsOf(made);
    partsOf(real).forEach((part, i) => {
      const listed = new Set();
      for (const name in standIns[i]) listed.add(name);
      for (const name in part) if (!listed.has(name)) note(`${part} ${name}`);
    });
    const node = made.createGain();
    Reflect.set(node, "gain", 0);
    note(standIns.length, node.gain.value);
  };
  assert.deepEqual(await notesOf(script, { frames: 1 }), [18, 1]);
});

test("lanes become the events of a keyboard and a mouse, and a held key repeats", async () => {
  const script = () => {
    for (const type of ["keydown", "keypress", "keyup"])
      addEventListener(type, (e) => note(`${type} ${e.key} ${e.which}${e.repeat ? " again" : ""}`));
    for (const type of ["mousedown", "click"])
      addEventListener(type, (e) => note(`${type} ${e.target.id} ${e.offsetX} ${e.pageY}`));
  };
  const markup = '<canvas id="field" style="position: absolute; left: 10px; top: 0"></canvas>';
  const web = { buttons: ["ShiftLeft", "KeyA", "ArrowUp", "Mouse0"] };
  const presses = { 1: 3, 2: 0, 3: 8, 4: 0, 5: 4, 37: 0 };
  const events = Object.entries(presses).map(([frame, word]) => [Number(frame), word, 30, 40, 0]);
  assert.deepEqual(await notesOf(script, { markup, web, events }), [
    ...["keydown Shift 16", "keydown A 65", "keypress A 65", "keyup Shift 16", "keyup a 65"],
    ...["mousedown field 20 40", "click field 20 40"],
    ...["keydown ArrowUp 38", "keydown ArrowUp 38 again", "keyup ArrowUp 38"],
  ]);
});
