// Shows a replay of any game: its picture if it has a core with a scene, and always its inputs.
import { LAYER } from "../engine/core.js";
import { number } from "../lib/format.js";
import { useChanges } from "../lib/hooks.js";
import { Await, Check, Problem, Select } from "../lib/parts.js";
import { html, useState } from "../lib/ui.js";
import { canPlay } from "../play/controls.js";
import { Hud } from "../play/hud.js";
import { Practice } from "../play/practice.js";
import { Events, InputDisplay, Outliner } from "./panels.js";
import { BUDGETS_MIB, usePlayback } from "./playback.js";
import { Screen } from "./screen.js";
import { Timeline } from "./timeline.js";
import { Transport } from "./transport.js";

const HIGHLIGHT = 0xffffffff;

/**
 * @typedef {import("./playback.js").Playback} Playback
 * @typedef {import("../engine/track.js").Divergence} Divergence
 * @typedef {(playback: Playback) => unknown} Actions further buttons, which may use the frame
 */

/** @param {{playback: Playback}} props */
function Readout({ playback }) {
  const { core, frame, frames, ready } = playback.track;
  const hash = core?.hash();
  return html`<dl class="readout">
      <div>
        <dt>Frame</dt>
        <dd data-name="frame">${number(frame)}</dd>
      </div>
      ${
        core &&
        html`<div>
          <dt>Score</dt>
          <dd data-name="score">${number(core.score())}</dd>
        </div>`
      }
      ${
        hash &&
        html`<div>
          <dt>State hash</dt>
          <dd data-name="hash">${hash}</dd>
        </div>`
      }
    </dl>
    ${
      ready < frames &&
      html`<progress value=${ready} max=${frames} aria-label="Making key frames" />`
    }`;
}

/** @param {{playback: Playback, diverged?: Divergence | null}} props */
function Findings({ playback, diverged }) {
  const { finalScore, replay } = playback.track;
  const differs = finalScore !== null && replay.score !== undefined && finalScore !== replay.score;
  return html`<${Problem} error=${playback.error} /> ${
      differs &&
      html`<p class="note bad">
        The inputs reach ${number(finalScore)}, not the ${number(replay.score)} claimed.
      </p>`
    }
    ${
      diverged &&
      html`<p class="note warn">
        The recorded hashes agree after frame ${number(diverged.after)} and differ by frame
        ${number(diverged.by)}.
        <button class="link" onClick=${() => playback.step(diverged.after - playback.wanted)}>
          Go there
        </button>
      </p>`
    }`;
}

/** @param {{playback: Playback}} props */
function KeyFrames({ playback }) {
  const { core, keys, keyEvery } = playback.track;
  if (!core) return null;
  const used = (keys.length * core.size) / 2 ** 20;
  return html`<span data-name="keys"
      >A key frame every ${number(keyEvery)} frames: ${used.toFixed(1)} MiB of</span
    >
    <${Select}
      name="Memory for key frames"
      value=${playback.budget}
      options=${BUDGETS_MIB.map((size) => [size, `${number(size)} MiB`])}
      choose=${(/** @type {string} */ size) => playback.setBudget(Number(size))}
    />`;
}

/** How much of the run the timeline can show at once, in frames. @param {Playback} playback */
function spanChoices({ rate, track }) {
  const closer = [60, 10].map((seconds) => [
    seconds * rate,
    track.game.fps ? `${seconds} seconds` : `${seconds * rate} moves`,
  ]);
  return [[0, "Whole run"], ...closer];
}

/** @param {{playback: Playback, diverged?: Divergence | null, actions?: Actions}} props */
function Deck({ playback, diverged: reported, actions }) {
  useChanges(playback);
  const [layers, setLayers] = useState(LAYER.picture);
  const [selected, select] = useState(0);
  const [span, setSpan] = useState(0);
  const [practising, setPractising] = useState(false);
  const { track } = playback;
  const { core, game } = track;
  if (practising) return html`<${Practice} track=${track} leave=${() => setPractising(false)} />`;

  const diverged = reported ?? track.diverged;
  const bands = diverged ? [{ from: diverged.after, to: diverged.by, color: "bad" }] : [];
  const objects = core?.objects() ?? [];
  const overlay = (/** @type {string} */ label, /** @type {number} */ bit) =>
    html`<${Check}
      label=${label}
      checked=${Boolean(layers & bit)}
      toggle=${() => setLayers(layers ^ bit)}
    />`;
  /** @type {Parameters<typeof Screen>[0]["decorate"]} */
  const highlight = (raster, scene) => selected && raster.silhouette(scene, [selected], HIGHLIGHT);
  const takeOver = () => {
    playback.pause();
    setPractising(true);
  };

  return html`<section
    class="viewer ${core?.hasScene ? "" : "blind"}"
    aria-label="Replay viewer"
    aria-busy=${track.ready < track.frames}
  >
    ${
      core?.hasScene &&
      html`<div class="stage">
        <${Screen}
          core=${core}
          moment="${track.frame} ${selected}"
          layers=${layers}
          decorate=${highlight}
        >
          ${canPlay(game) && html`<${Hud} core=${core} />`}
        <//>
      </div>`
    }
    <div class="inspector">
      <${Readout} playback=${playback} />
      <${Findings} playback=${playback} diverged=${diverged} />
      <${InputDisplay} track=${track} />
      ${
        core?.hasScene
          ? html`<div class="row">
              ${overlay("Hit boxes", LAYER.hitboxes)} ${overlay("Collision queries", LAYER.queries)}
            </div>`
          : html`<p class="muted">
              This game has no picture in the browser, so here are its inputs.
            </p>`
      }
      <div class="outliner">
        <${Events} playback=${playback} />
        <${Outliner} objects=${objects} selected=${selected} select=${select} />
      </div>
      <div class="row">
        ${
          canPlay(game) &&
          html`<button onClick=${takeOver} disabled=${track.frame >= track.frames}>
            Take over from here
          </button>`
        }
        ${actions?.(playback)}
      </div>
    </div>
    <${Transport} playback=${playback}>
      <${Select}
        name="Timeline shows"
        value=${span}
        choose=${(/** @type {string} */ value) => setSpan(Number(value))}
        options=${spanChoices(playback)}
      />
    <//>
    <div class="tracks">
      <${Timeline} playback=${playback} span=${span} bands=${bands} />
      <div class="row fine">
        <span class="grow wide-only">
          <kbd>Space</kbd> play · <kbd>←</kbd> <kbd>→</kbd> step · <kbd>[</kbd> <kbd>]</kbd> speed
        </span>
        <${KeyFrames} playback=${playback} />
      </div>
    </div>
  </section>`;
}

/**
 * @param {object} props
 * @param {import("../lib/types.js").Watchable} props.source
 * @param {number} [props.frame] opens paused there; without it, plays from the start
 * @param {Divergence | null} [props.diverged] the server's finding
 * @param {Actions} [props.actions]
 */
export function Viewer({ source, frame, diverged, actions }) {
  const playback = usePlayback(source, { frame, play: frame === undefined });
  return html`<${Await} for=${playback}>
    ${(/** @type {Playback} */ value) =>
      html`<${Deck} playback=${value} diverged=${diverged} actions=${actions} />`}
  <//>`;
}
