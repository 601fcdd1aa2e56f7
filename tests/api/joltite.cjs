// Plays a game's part with the real joltite.js: the job on standard input, the replies on output.
const { readFileSync } = require("node:fs");

const job = JSON.parse(readFileSync(0, "utf8"));
require("joltite.js/dist/util/constants").apiBase = job.base;
const { GameJolt } = require("joltite.js");

async function play() {
  const api = new GameJolt({ gameId: job.gameId, privateKey: job.privateKey });
  const replies = [];
  for (const [name, ...args] of job.calls) {
    const [first, second] = name.split(".");
    replies.push(await (second ? api[first][second](...args) : api[first](...args)));
  }
  // A session's timer would keep the process alive.
  process.stdout.write(JSON.stringify(replies), () => process.exit(0));
}

play();
