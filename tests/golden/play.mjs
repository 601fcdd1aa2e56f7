// As play.c, on the wasm core that the first argument names.
import { readFileSync } from "node:fs";
import process from "node:process";

const START_VALUES = 8;
const LANES = 3;
const PAGE = 65536;

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const core = instance.exports;
const [seed, players, every, ...rest] = readFileSync(0, "utf8").trim().split(/\s+/).map(Number);

const startAt = core.memory.grow(1 + Math.ceil(core.rj_core_state_size() / PAGE)) * PAGE;
const lanesAt = startAt + 8 * START_VALUES;
const state = startAt + PAGE;
const lanes = new Int32Array(core.memory.buffer, lanesAt, players * LANES);
new BigInt64Array(core.memory.buffer, startAt).set(rest.slice(0, START_VALUES).map(BigInt));
core.rj_core_init(state, BigInt(seed), players, startAt);

const lines = [];
for (let at = START_VALUES, frame = 0; at < rest.length; at += 1 + lanes.length) {
  lanes.set(rest.slice(at + 1, at + 1 + lanes.length));
  for (let count = rest[at]; count > 0; count--) {
    core.rj_core_step(state, lanesAt);
    if (++frame % every === 0) {
      lines.push(BigInt.asUintN(64, core.rj_core_hash(state)).toString(16).padStart(16, "0"));
    }
  }
}
process.stdout.write([...lines, core.rj_core_score(state), ""].join("\n"));
