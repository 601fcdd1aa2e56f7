// What the server runs: the same rules, with the job on standard input.
import { text } from 'node:stream/consumers';
import { Lights } from './rules.js';
import { verify } from './runjudge.js';

console.log(verify(JSON.parse(await text(process.stdin)), (setup) => new Lights(setup)));
