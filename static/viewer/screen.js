// A scene on a canvas, a world pixel to a canvas pixel; the style sheet magnifies it.
import { LAYER } from "../engine/core.js";
import { Raster } from "../engine/raster.js";
import { html, useLayoutEffect, useMemo, useRef } from "../lib/ui.js";

// A larger world is seen through a window of this size that follows the scene's focus.
const MAX_WIDTH = 960;
const MAX_HEIGHT = 720;

/**
 * @param {object} props
 * @param {import("../engine/core.js").Core} props.core
 * @param {unknown} props.moment changes whenever the core's state does
 * @param {number} [props.layers]
 * @param {(raster: Raster, scene: import("../engine/core.js").Scene) => void} [props.decorate]
 * @param {unknown} [props.children] laid over the picture
 */
export function Screen({ core, moment, layers = LAYER.picture, decorate, children }) {
  const canvas = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const raster = useMemo(() => {
    const { width, height } = core.scene(0);
    const fit = (/** @type {number} */ side, /** @type {number} */ most) =>
      Math.max(1, Math.min(side, most));
    return new Raster(fit(width, MAX_WIDTH), fit(height, MAX_HEIGHT));
  }, [core]);
  const { width, height } = raster;

  useLayoutEffect(() => {
    const scene = core.scene(layers);
    raster.paint(scene);
    decorate?.(raster, scene);
    canvas.current
      ?.getContext("2d")
      ?.putImageData(new ImageData(raster.bytes, width, height), 0, 0);
  }, [core, moment, layers]);

  return html`<div class="screen" style=${{ "--ratio": width / height }}>
    <canvas ref=${canvas} width=${width} height=${height} role="img" aria-label="The game" />
    ${children}
  </div>`;
}
