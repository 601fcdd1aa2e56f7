// Decodes each [manifest, replay] in a JSON file with the JavaScript SDK.
import fs from 'node:fs';
import { decode, encode } from '../../../sdk/javascript/runjudge.js';

// Makes any Node lack the format that Node 18 lacks.
if (process.argv[3] === 'without-raw-deflate') {
    const Native = DecompressionStream;
    globalThis.DecompressionStream = function (format) {
        return new Native(format === 'deflate-raw' ? 'unknown' : format);
    };
}

const results = [];
for (const [manifest, replay] of JSON.parse(fs.readFileSync(process.argv[2], 'utf8'))) {
    results.push(await decode(replay, manifest).then(
        (inputs) => ({ rle: encode(inputs, 'rle'), packed: encode(inputs, 'packed') }),
        (error) => ({ error: error.message }),
    ));
}
console.log(`REPORT ${JSON.stringify(results)}`);
