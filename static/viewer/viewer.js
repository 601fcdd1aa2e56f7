// Shows a replay of any game: its picture if a browser can make one, and always its inputs.
import { CoreMachine } from "../engine/core-machine.js";
import { LAYER } from "../engine/core.js";
import { canPlay } from "../engine/machine.js";
import { number, words } from "../lib/format.js";
import { useChanges } from "../lib/hooks.js";
import { Await, Check, Problem, Select } from "../lib/parts.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../lib/ui.js";
import { Practice } from "../play/practice.js";
import { Events, InputDisplay, Outliner } from "./panels.js";
import { Picture } from "./picture.js";
import { BUDGETS_MIB, usePlayback } from "./playback.js";
import { FullScreen, hasPicture, shapeOf } from "./screen.js";
import { Timeline } from "./timeline.js";
import { Transport } from "./transport.js";

// Browsers limit how often the address may change.
const REST_MS = 300;
const HIGHLIGHT = 0xffffffff;

/**
 * @typedef {import("./playback.js").Playback} Playback
 * @typedef {import("../engine/track.js").Divergence} Divergence
 * @typedef {(playback: Playback) => unknown} Actions further buttons, which may use the frame
 *
 * @typedef {object} Props
 * @property {import("../lib/types.js").Watchable} source
 * @property {number} [frame] opens paused there; without it, plays from the start
 * @property {Divergence | null} [diverged] the server's finding
 * @property {boolean} [assumed] the replay's start is only one of those that it may have had
 * @property {Actions} [actions]
 * @property {(frame: number | null) => void} [rested] told where it is paused, or null as it plays
 */

/** @param {{playback: Playback}} props */
function Readout({ playback }) {
  const { machine, frame, frames, known, surveying } = playback.track;
  const { score = null, stats = {} } = machine?.state ?? {};
  const values = [
    ["frame", "Frame", number(frame)],
    ["score", "Score", score !== null && number(score)],
    ["hash", "State hash", machine?.core?.hash()],
    ...Object.entries(stats).map(([name, value]) => [`stats.${name}`, words(name), number(value)]),
  ];
  return html`<dl class="readout">
      ${values.map(
        ([key, name, value]) =>
          value &&
          html`<div>
            <dt>${name}</dt>
            <dd data-name=${key}>${value}</dd>
          </div>`,
      )}
    </dl>
    ${surveying && html`<progress value=${known} max=${frames} aria-label="Making key frames" />`}`;
}

/** @param {Pick<Props, "diverged" | "assumed"> & {playback: Playback, verified?: boolean}} props */
function Findings({ playback, diverged, verified, assumed }) {
  const { ending, replay, error, frames, inputs } = playback.track;
  const [reached, claimed] = [ending?.score, replay.score];
  const differs = reached != null && claimed !== undefined && reached !== claimed;
  const refused = ending?.outcome === "illegal";
  return html`<${Problem} error=${error} /> ${
      refused &&
      html`<p class="note bad">
        The game refuses the input of frame ${number(frames)} of ${number(inputs.frames)}, so the
        run stops there.
      </p>`
    }
    ${
      differs &&
      (verified
        ? html`<p class="note warn">
            The server verified ${number(claimed)}, but in this browser the game reaches
            ${number(reached)}. The picture is not the run as it was judged.
          </p>`
        : html`<p class="note ${assumed ? "warn" : "bad"}">
            ${assumed ? "From this board's start, the" : "The"} inputs reach ${number(reached)}, not
            the ${number(claimed)} claimed.
          </p>`)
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
  const { machine } = playback.track;
  if (!(machine instanceof CoreMachine)) return null;
  const { core, keys, keyEvery } = machine;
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
    Math.round(seconds * rate),
    track.game.fps ? `${seconds} seconds` : `${seconds * rate} moves`,
  ]);
  return [[0, "Whole run"], ...closer];
}

/**
 * A control that was clicked keeps the focus, and would take Space and the arrows from the viewer.
 * These handlers hand it back, unless the control was worked by the keyboard.
 * @param {{current: HTMLElement | null}} box
 */
function useKeysAfterClicks(box) {
  const byPointer = useRef(false);
  /** @param {Event} event */
  function handBack({ type, target }) {
    const opensList = type === "click" && /** @type {Element} */ (target).closest("select");
    if (byPointer.current && !opensList && !document.querySelector("dialog[open]"))
      box.current?.focus({ preventScroll: true });
  }
  return {
    onPointerDown: () => (byPointer.current = true),
    onKeyDown: () => (byPointer.current = false),
    onClick: handBack,
    onChange: handBack,
  };
}

/** @param {{machine: import("../engine/machine.js").Machine}} props */
function SoundSwitch({ machine }) {
  const [on, setOn] = useState(false);
  useEffect(() => machine.sound?.(on), [machine, on]);
  return html`<${Check} label="Sound" checked=${on} toggle=${() => setOn(!on)} />`;
}

/** @param {Omit<Props, "frame"> & {playback: Playback, takeOver: () => void}} props */
function Deck({ playback, source, diverged: reported, assumed, actions, rested, takeOver }) {
  useChanges(playback);
  const [layers, setLayers] = useState(LAYER.picture);
  const [selected, select] = useState(0);
  const [span, setSpan] = useState(0);
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const handlers = useKeysAfterClicks(box);
  const { track, playing, wanted } = playback;
  const { machine, game } = track;
  const restingOn = playing ? null : wanted;
  useEffect(() => {
    const timer = setTimeout(() => rested?.(restingOn), REST_MS);
    return () => clearTimeout(timer);
  }, [restingOn]);

  const diverged = reported ?? track.diverged;
  const bands = diverged ? [{ from: diverged.after, to: diverged.by, color: "bad" }] : [];
  const overlay = (/** @type {string} */ label, /** @type {number} */ bit) =>
    html`<${Check}
      label=${label}
      checked=${Boolean(layers & bit)}
      toggle=${() => setLayers(layers ^ bit)}
    />`;
  /** @type {import("./screen.js").Decorate} */
  const highlight = (raster, scene) =>
    raster.silhouette(scene, selected ? [selected] : [], HIGHLIGHT);
  const shape = machine && hasPicture(machine) ? shapeOf(machine) : null;
  const layout = !shape ? "blind" : shape["--ratio"] > 1 || machine?.holder ? "wide" : "";

  return html`<section
    class="viewer ${layout}"
    aria-label="Replay viewer"
    aria-busy=${playback.busy}
    tabindex="-1"
    ref=${box}
    ...${handlers}
  >
    ${
      shape &&
      html`<div class="stage">
        <${Picture}
          playback=${playback}
          layers=${layers}
          decorate=${highlight}
          decoration=${selected}
        />
      </div>`
    }
    <div class="inspector">
      <${Readout} playback=${playback} />
      <${Findings}
        playback=${playback}
        diverged=${diverged}
        verified=${source.verified}
        assumed=${assumed}
      />
      <${InputDisplay} track=${track} />
      ${
        machine?.core?.hasScene &&
        html`<div class="row">
          ${overlay("Hit boxes", LAYER.hitboxes)} ${overlay("Collision queries", LAYER.queries)}
        </div>`
      }
      ${machine?.sound && html`<${SoundSwitch} machine=${machine} />`}
      ${
        !shape &&
        html`<p class="muted">This game has no picture in the browser, so here are its inputs.</p>`
      }
      <div class="outliner">
        <${Events} playback=${playback} />
        <${Outliner}
          objects=${machine?.core?.objects() ?? []}
          selected=${selected}
          select=${select}
        />
      </div>
      <div class="row">
        ${
          canPlay(game) &&
          html`<button onClick=${takeOver} disabled=${wanted >= track.frames}>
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
      ${shape && html`<${FullScreen} box=${box} />`}
    <//>
    <div class="tracks">
      <${Timeline} playback=${playback} span=${span} bands=${bands} />
      <div class="row fine wide-only">
        <span class="grow">
          <kbd>Space</kbd> play · <kbd>←</kbd> <kbd>→</kbd> step · <kbd>[</kbd> <kbd>]</kbd> speed
        </span>
        <${KeyFrames} playback=${playback} />
      </div>
    </div>
  </section>`;
}

/**
 * @typedef {{setup: import("../engine/machine.js").Setup, from: number}} Takeover
 * @param {Props & {takeOver: (takeover: Takeover) => void}} props
 */
function Replaying({ frame, takeOver, ...props }) {
  const loaded = usePlayback(props.source, { frame, play: frame === undefined });
  return html`<${Await} for=${loaded}>
    ${(/** @type {Playback} */ playback) => {
      const { replay, inputs } = playback.track;
      const take = () => takeOver({ setup: { ...replay, inputs }, from: playback.wanted });
      return html`<${Deck} ...${props} playback=${playback} takeOver=${take} />`;
    }}
  <//>`;
}

/** @param {Props} props */
export function Viewer(props) {
  const [takeover, setTakeover] = useState(/** @type {Takeover | null} */ (null));
  const [frame, setFrame] = useState(props.frame);
  useLayoutEffect(() => {
    setTakeover(null);
    setFrame(props.frame);
  }, [props.source.replay, props.frame]);
  if (!takeover) return html`<${Replaying} ...${props} frame=${frame} takeOver=${setTakeover} />`;
  const back = () => {
    setFrame(takeover.from);
    setTakeover(null);
  };
  return html`<${Practice} game=${props.source.game} ...${takeover}>
    <button onClick=${back}>Back to the replay</button>
  <//>`;
}
