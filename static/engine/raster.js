// Paints scenes pixel by pixel. A canvas's own drawing smooths edges and differs between browsers;
// this gives the pixels that the server's clips have.
import { SHAPE_WORDS } from "./core.js";

const [RECT, OUTLINE, DISC, RING, LINE, SPRITE] = [0, 1, 2, 3, 4, 5];
const MAX_LINE = 8192;

/**
 * @typedef {import("./core.js").Scene} Scene
 * @typedef {import("./core.js").Sprite} Sprite
 */

/**
 * Where a window begins, to centre on a point and stay inside the world.
 * @param {number} focus
 * @param {number} side
 * @param {number} world
 */
function windowStart(focus, side, world) {
  if (side >= world) return Math.trunc((world - side) / 2);
  return Math.max(0, Math.min(focus - (side >> 1), world - side));
}

/**
 * Half the width of a disc's row, or -1 beyond the disc.
 * @param {number} radius
 * @param {number} dy
 */
function halfRow(radius, dy) {
  return Math.abs(dy) > radius ? -1 : Math.floor(Math.sqrt(radius * radius + radius - dy * dy));
}

export class Raster {
  /** The place in the world of the top left pixel. */
  left = 0;
  top = 0;
  #words;

  /**
   * @param {number} width
   * @param {number} height
   */
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.bytes = new Uint8ClampedArray(4 * width * height);
    this.#words = new Uint32Array(this.bytes.buffer);
  }

  /** @param {Scene} scene */
  paint(scene) {
    const { background, shapes } = scene;
    this.left = windowStart(scene.focusX, this.width, scene.width);
    this.top = windowStart(scene.focusY, this.height, scene.height);
    this.bytes.set([0, 0, 0, 255]);
    this.#fill(0, 0, 1, 1, background);
    this.#words.fill(this.#words[0]);
    for (let at = 0; at < shapes.length; at += SHAPE_WORDS) this.#shape(scene, at, shapes[at + 5]);
  }

  /**
   * Paints the shapes of some objects in one colour, over what is there.
   * @param {Scene} scene
   * @param {number[]} objects ids
   * @param {number} color
   */
  silhouette(scene, objects, color) {
    for (let at = 0; at < scene.shapes.length; at += SHAPE_WORDS)
      if (objects.includes(scene.shapes[at + 7])) this.#shape(scene, at, color);
  }

  /** @param {Scene} scene @param {number} at @param {number} color */
  #shape({ shapes, sprites }, at, color) {
    const x = shapes[at + 1] - this.left;
    const y = shapes[at + 2] - this.top;
    const [kind, w, h] = [shapes[at], shapes[at + 3], shapes[at + 4]];
    if (kind === RECT) this.#fill(x, y, w, h, color);
    else if (kind === OUTLINE) this.#outline(x, y, w, h, color);
    else if (kind === DISC || kind === RING) this.#circle(x, y, w, kind === RING, color);
    else if (kind === LINE) this.#line(x, y, w, h, color);
    else if (kind === SPRITE && sprites[shapes[at + 6]])
      this.#sprite(sprites[shapes[at + 6]], x, y, w || 1, h || 1, color);
  }

  /** @type {(x: number, y: number, w: number, h: number, color: number) => void} */
  #fill(x, y, w, h, color) {
    const { bytes, width, height } = this;
    const alpha = color & 255;
    const keep = 255 - alpha;
    const red = (color >>> 24) * alpha + 127;
    const green = ((color >> 16) & 255) * alpha + 127;
    const blue = ((color >> 8) & 255) * alpha + 127;
    const right = Math.min(x + w, width);
    const bottom = Math.min(y + h, height);
    for (let row = Math.max(y, 0); row < bottom; row++) {
      for (let at = 4 * (row * width + Math.max(x, 0)); at < 4 * (row * width + right); at += 4) {
        bytes[at] = ((red + bytes[at] * keep) / 255) | 0;
        bytes[at + 1] = ((green + bytes[at + 1] * keep) / 255) | 0;
        bytes[at + 2] = ((blue + bytes[at + 2] * keep) / 255) | 0;
      }
    }
  }

  /** @type {(x: number, y: number, w: number, h: number, color: number) => void} */
  #outline(x, y, w, h, color) {
    if (w <= 2 || h <= 2) return this.#fill(x, y, w, h, color);
    this.#fill(x, y, w, 1, color);
    this.#fill(x, y + h - 1, w, 1, color);
    this.#fill(x, y + 1, 1, h - 2, color);
    return this.#fill(x + w - 1, y + 1, 1, h - 2, color);
  }

  /** @type {(x: number, y: number, radius: number, hollow: boolean, color: number) => void} */
  #circle(x, y, radius, hollow, color) {
    for (let row = Math.max(y - radius, 0); row <= Math.min(y + radius, this.height - 1); row++) {
      const outer = halfRow(radius, row - y);
      const inner = hollow ? halfRow(radius - 1, row - y) : -1;
      if (inner < 0) {
        this.#fill(x - outer, row, 2 * outer + 1, 1, color);
      } else {
        this.#fill(x - outer, row, outer - inner, 1, color);
        this.#fill(x + inner + 1, row, outer - inner, 1, color);
      }
    }
  }

  /** @type {(x: number, y: number, w: number, h: number, color: number) => void} */
  #line(x, y, w, h, color) {
    const steps = Math.min(Math.max(Math.abs(w), Math.abs(h), 1), MAX_LINE);
    // A tie between two pixels goes to the right of the way of travel.
    const nearest = (/** @type {number} */ place, /** @type {boolean} */ up) =>
      up ? Math.round(place) : -Math.round(-place);
    for (let step = 0; step <= steps; step++)
      this.#fill(
        x + nearest((w * step) / steps, h < 0),
        y + nearest((h * step) / steps, w > 0),
        1,
        1,
        color,
      );
  }

  /** @type {(art: Sprite, x: number, y: number, w: number, h: number, tint: number) => void} */
  #sprite({ width, height, pixels }, x, y, w, h, tint) {
    const [across, down] = [Math.abs(w), Math.abs(h)];
    const left = x - Math.floor((width * across) / 2);
    const top = y - Math.floor((height * down) / 2);
    for (let row = 0; row < height; row++) {
      for (let column = 0; column < width; column++) {
        const color =
          pixels[(h < 0 ? height - 1 - row : row) * width + (w < 0 ? width - 1 - column : column)];
        if (color & 255)
          this.#fill(left + column * across, top + row * down, across, down, tint || color);
      }
    }
  }
}
