// Players have different fonts, so `measureText` answers from a table of widths. Text in a font that
// has been measured is drawn no wider than that, so it fits where the game has made room for it.
import { page, words, wrap } from "../frame/patch.js";

/** The widths of Helvetica's characters 32 to 126, in thousandths of the font's size. */
const SANS_WIDTHS =
  words(`278 278 355 556 556 889 667 191 333 333 389 584 278 333 278 278 556 556 556
  556 556 556 556 556 556 556 278 278 584 584 584 556 1015 667 667 722 722 667 611 778 722 278 500 667
  556 833 722 778 667 778 722 667 611 722 667 944 667 667 611 278 278 278 469 556 333 556 556 500 556
  556 278 556 556 222 222 500 222 833 556 556 556 556 333 500 278 556 500 722 500 500 500 334 260 334
  584`).map(Number);
/** At this size a font file's own widths are whole pixels, with no hinting or rounding. */
const REFERENCE_SIZE = 1000;

/** @type {Map<string, {size: number, widthOf: (character: string) => number}>} */
const measuredFonts = new Map();
const realMeasure = OffscreenCanvasRenderingContext2D.prototype.measureText;

/** @param {string} character @param {boolean} monospace */
function tableWidth(character, monospace) {
  const code = Number(character.codePointAt(0));
  if (code > 0x7f && /[\p{M}\u200b-\u200d]/u.test(character)) return 0;
  if (code >= 0x1f000) return 1250;
  if (code >= 0x2190) return 1000;
  return monospace ? 600 : (SANS_WIDTHS[code - 32] ?? 600);
}

/** A font that comes with the game is the same for all. @param {string} style @param {string} family */
function ownFontWidths(style, family) {
  const ruler = /** @type {any} */ (new OffscreenCanvas(1, 1).getContext("2d"));
  ruler.font = `${style}${REFERENCE_SIZE}px ${family}`;
  const widths = new Map();
  return (/** @type {string} */ character) => {
    if (character > "~") return tableWidth(character, false);
    if (!widths.has(character))
      widths.set(character, Math.round(realMeasure.call(ruler, character).width));
    return widths.get(character);
  };
}

/** @param {string} font as a context gives it back */
function describeFont(font) {
  const [, style = "", pixels = "10", family = ""] = /^(.*?)([\d.]+)px\S* (.*)/.exec(font) ?? [];
  const size = Math.round(Number(pixels) * 100) / 100;
  const unquoted = (/** @type {string} */ name) => name.replace(/["']/g, "").trim().toLowerCase();
  const first = unquoted(family.split(",")[0]);
  if (
    [...document.fonts].some((face) => face.status === "loaded" && unquoted(face.family) === first)
  )
    return { size, widthOf: ownFontWidths(style, family) };
  const monospace = /mono|courier|consol|menlo|monaco/.test(first);
  const bold = /bold|[6-9]00/.test(style) ? 1.07 : 1;
  const scale = monospace
    ? 1
    : bold * (/verdana|black/.test(first) ? 1.14 : /^(serif|times)/.test(first) ? 0.92 : 1);
  return {
    size,
    widthOf: (/** @type {string} */ character) => tableWidth(character, monospace) * scale,
  };
}

/** @param {CanvasRenderingContext2D} context @param {string} text */
function textWidth({ font, letterSpacing }, text) {
  if (!measuredFonts.has(font)) measuredFonts.set(font, describeFont(font));
  const { size, widthOf } = /** @type {any} */ (measuredFonts.get(font));
  const spacing = parseFloat(letterSpacing) || 0;
  let width = 0;
  for (const character of text) width += (widthOf(character) * size) / 1000 + spacing;
  return { width, size };
}

/** @this {CanvasRenderingContext2D} @param {unknown} text */
function measureText(text) {
  const { width, size } = textWidth(this, String(text));
  const left = { center: width / 2, right: width, end: width, left: 0, start: 0 }[this.textAlign];
  const drop = {
    top: 0.8,
    hanging: 0.7,
    middle: 0.3,
    alphabetic: 0,
    ideographic: -0.2,
    bottom: -0.2,
  }[this.textBaseline];
  const [ascent, descent] = [(0.92 - drop) * size, (0.23 + drop) * size];
  return {
    ...{ width, actualBoundingBoxLeft: left, actualBoundingBoxRight: width - left },
    ...{ actualBoundingBoxAscent: ascent, actualBoundingBoxDescent: descent },
    ...{ fontBoundingBoxAscent: ascent, fontBoundingBoxDescent: descent },
  };
}

export function installText() {
  for (const { prototype } of [CanvasRenderingContext2D, page.OffscreenCanvasRenderingContext2D]) {
    prototype.measureText = measureText;
    for (const name of ["fillText", "strokeText"])
      wrap(prototype, name, (draw) => {
        return function (text, x, y, maxWidth) {
          const measured = measuredFonts.size > 0 && measuredFonts.has(this.font);
          draw.call(
            this,
            text,
            x,
            y,
            maxWidth ?? (measured ? textWidth(this, String(text)).width : undefined),
          );
        };
      });
  }
}
