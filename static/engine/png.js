// Writes an animated PNG, which no browser does by itself.

const SIGNATURE = Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10);
const RGBA_8_BITS = Uint8Array.of(8, 6, 0, 0, 0);
const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});

/** Big-endian, 32 bits each. @param {number[]} values */
function words(...values) {
  return Uint8Array.from(
    values.flatMap((value) => [value >>> 24, value >>> 16, value >>> 8, value]),
  );
}

/**
 * @param {string} type
 * @param {Uint8Array<ArrayBuffer>[]} data
 */
function chunk(type, ...data) {
  const body = [new TextEncoder().encode(type), ...data];
  let crc = -1;
  for (const part of body)
    for (const byte of part) crc = CRC_TABLE[(crc ^ byte) & 255] ^ (crc >>> 8);
  return [words(data.reduce((sum, part) => sum + part.length, 0)), ...body, words(~crc)];
}

/**
 * @param {Uint8ClampedArray} pixels
 * @param {number} side
 */
async function compress(pixels, side) {
  const stride = 4 * side;
  // Each row begins with its filter, and 0 is none.
  const rows = new Uint8Array(side * (1 + stride));
  for (let y = 0; y < side; y++)
    rows.set(pixels.subarray(y * stride, (y + 1) * stride), y * (1 + stride) + 1);
  const stream = new Response(rows).body?.pipeThrough(new CompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * @param {AsyncIterable<Uint8ClampedArray>} pictures square, RGBA
 * @param {number} side
 * @param {number} fps
 */
export async function animatedPng(pictures, side, fps) {
  const parts = [];
  let [count, sequence] = [0, 0];
  for await (const pixels of pictures) {
    const data = await compress(pixels, side);
    parts.push(
      ...chunk("fcTL", words(sequence++, side, side, 0, 0, (1 << 16) | fps), Uint8Array.of(0, 0)),
    );
    parts.push(...(count++ === 0 ? chunk("IDAT", data) : chunk("fdAT", words(sequence++), data)));
  }
  const head = [
    SIGNATURE,
    ...chunk("IHDR", words(side, side), RGBA_8_BITS),
    ...chunk("acTL", words(count, 0)),
  ];
  return new Blob([...head, ...parts, ...chunk("IEND")], { type: "image/png" });
}
