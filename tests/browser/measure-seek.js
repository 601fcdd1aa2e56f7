// Measures the viewer on a one-hour run: `make bench-seek`. Not a test; it only prints.
import { bot, Site } from "./support.js";

const FRAMES = 216_000;
const SEEKS = 300;

/** Runs in the page: from moving the scrubber until the picture is painted and the page laid out. */
async function timeSeeks({ frames, seeks }) {
  const slider = document.querySelector("input[type=range]");
  const every = Number(
    document
      .querySelector("[data-name=keys]")
      .textContent.match(/[\d,]+/)[0]
      .replace(",", ""),
  );
  const times = [];
  for (let seek = 0; seek < seeks; seek++) {
    // The dearest frames are the last before a key frame. Going backwards forces a restore.
    const frame = Math.max(1, Math.floor((frames * (1 - seek / seeks)) / every)) * every - 1;
    await new Promise(requestAnimationFrame);
    const began = performance.now();
    slider.value = frame;
    slider.dispatchEvent(new Event("input"));
    await Promise.resolve();
    const shown = document.querySelector("[data-name=frame]").innerText;
    times.push(performance.now() - began);
    if (shown !== frame.toLocaleString("en"))
      throw new Error(`asked for ${frame}, but ${shown} shows`);
  }
  times.sort((a, b) => a - b);
  return `key frames every ${every}: median ${times[seeks >> 1].toFixed(1)} ms, worst ${times.at(-1).toFixed(1)} ms`;
}

const site = new Site();
const checks = [];
try {
  await site.start();
  const replay = bot(1, FRAMES, "--start", "lives=255", "--start", "loops=99");
  const page = await site.open({ after: (check) => checks.push(check) }, "/viewer", {
    realClock: true,
    reducedMotion: "reduce",
  });
  const buffer = Buffer.from(JSON.stringify(replay));
  const began = performance.now();
  await page
    .getByLabel("Open a replay")
    .setInputFiles({ name: "hour.json", mimeType: "application/json", buffer });
  const read = () => page.locator(".viewer[aria-busy=false]").waitFor();
  await read();
  console.log(
    `${replay.frames} frames opened in ${Math.round(performance.now() - began)} ms; ${SEEKS} seeks each`,
  );
  for (const budget of ["128", "16"]) {
    await page.getByLabel("Memory for key frames").selectOption(budget);
    await read();
    console.log(
      `${budget} MiB, ${await page.evaluate(timeSeeks, { frames: replay.frames, seeks: SEEKS })}`,
    );
  }
  for (const check of checks) await check();
} finally {
  await site.stop();
}
