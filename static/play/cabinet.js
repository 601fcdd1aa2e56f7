// A session on screen: the game, its controls for fingers, and the menus that lie over it.
import { bindingsOf } from "../engine/bindings.js";
import { watchPad } from "../engine/controls.js";
import { pace } from "../engine/pacer.js";
import { pageTakes } from "../engine/web-machine.js";
import { clock, number } from "../lib/format.js";
import { useChanges, useListener } from "../lib/hooks.js";
import { Icon } from "../lib/icons.js";
import { Check, Problem } from "../lib/parts.js";
import { html, useLayoutEffect, useMemo, useRef, useState } from "../lib/ui.js";
import { mayAutoplay } from "../viewer/playback.js";
import { FullScreen, Screen, shapeOf, Waiting } from "../viewer/screen.js";
import { DeathCam } from "./death-cam.js";
import { Hud } from "./hud.js";
import { sound } from "./sound.js";
import { TouchControls } from "./touch.js";

const GHOST_COLOR = 0x9fe8ff70;
const TITLES = new Map([
  ["won", "You win"],
  ["lost", "Game over"],
]);

/**
 * @typedef {import("./session.js").Session} Session
 * @typedef {{machine: import("../engine/machine.js").Machine, frames: number}} Ghost
 */

/**
 * A card over the picture. It takes the focus itself, not one of its buttons: a player who is
 * still hammering fire as the game ends must not choose anything.
 * @param {{title: string, children: unknown}} props
 */
function Menu({ title, children }) {
  const card = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => card.current?.focus({ preventScroll: true }), [title]);
  return html`<div class="menu" role="group" aria-label=${title} tabindex="-1" ref=${card}>
    <h2>${title}</h2>
    ${children}
  </div>`;
}

/**
 * The keyboard and a gamepad's Start. A game's own page hears its keys by itself.
 * @param {Session} session
 * @param {() => void} again
 */
function useKeys(session, again) {
  const { controls } = session.machine;
  const latestAgain = useRef(again);
  latestAgain.current = again;
  useLayoutEffect(() => {
    const [startPressed, backPressed] = [watchPad("Start"), watchPad("Back")];
    function poll() {
      const [start, back] = [startPressed(), backPressed()];
      // While a game's page plays, Start is its Enter.
      if (session.phase === "playing") return (controls ? start : back) && session.pause();
      if (start && session.phase === "over") latestAgain.current();
      else if (start) session.resume();
    }
    return pace(() => 0, poll);
  }, [session]);

  useListener(window, "keydown", (/** @type {KeyboardEvent} */ event) => {
    const target = /** @type {Element} */ (event.target);
    const inMenu = session.phase !== "playing";
    const onControl = inMenu && target.closest("a, button, input, select, summary");
    const chord = event.metaKey || event.altKey || (event.ctrlKey && event.key !== "Control");
    if (chord || (onControl && target.closest("input:not([type=checkbox]), select"))) return;
    const isGames = controls?.key(event.code, true);
    // A menu takes the focus from a game's page while its player may still be pressing keys.
    const scrolls = /^(Space|Arrow)/.test(event.code) && pageTakes(session.game, event.code);
    if ((isGames || scrolls) && !onControl) event.preventDefault();
    if (event.repeat) return;
    if (event.code === "Escape" || (event.code === "KeyP" && !isGames)) session.togglePause();
    if (event.key !== "Enter" || !inMenu || onControl) return;
    if (session.phase === "over") again();
    else session.resume();
  });
  useListener(window, "keyup", (event) => controls?.key(event.code, false));
}

/** @param {Session} session */
function usePauseOnLeaving(session) {
  const { controls } = session.machine;
  // The window is also left when a game's page takes the focus. That page says when it loses it.
  useListener(controls && window, "blur", () => {
    controls?.release();
    session.pause();
  });
  useListener(document, "visibilitychange", () => session.pause());
}

/** Gives a core the pointer. @param {{controls: import("../engine/controls.js").Controls}} props */
function PointerSurface({ controls }) {
  /** @param {PointerEvent & {currentTarget: HTMLElement}} event */
  function follow({ type, currentTarget: surface, pointerId, offsetX, offsetY, buttons }) {
    if (type === "pointerdown") surface.setPointerCapture(pointerId);
    controls.point([offsetX / surface.clientWidth, offsetY / surface.clientHeight]);
    // `buttons` has the right button before the middle one.
    [1, 4, 2].forEach((bit, button) => controls.key(`Mouse${button}`, Boolean(buttons & bit)));
  }
  useLayoutEffect(() => () => [0, 1, 2].forEach((n) => controls.key(`Mouse${n}`, false)), []);
  return html`<div
    class="cover pointed"
    onPointerDown=${follow}
    onPointerMove=${follow}
    onPointerUp=${follow}
    onContextMenu=${(/** @type {Event} */ event) => event.preventDefault()}
  />`;
}

/** @param {{session: Session, ghost?: Ghost | null}} props */
function Game({ session, ghost }) {
  const { machine, state, phase, game } = session;
  const lead = ghost && (state.score ?? 0) - (ghost.machine.state.score ?? 0);
  /** @type {import("../viewer/screen.js").Decorate} */
  function haunt(raster) {
    const rival = ghost?.machine.core;
    if (!rival || state.frame >= ghost.frames) return;
    const ids = rival.objects(new Set([game.play.ghost ?? "player"])).map(({ id }) => id);
    raster.silhouette(rival.scene(), ids, GHOST_COLOR);
  }
  return html`<${Screen} machine=${machine} decorate=${haunt}>
    <${Hud} machine=${machine}>
      ${
        lead != null &&
        html`<div class="hud-ghost">ghost ${lead < 0 ? "−" : "+"}${number(Math.abs(lead))}</div>`
      }
    <//>
    ${
      phase === "playing" &&
      machine.controls?.bindings.pointer &&
      html`<${PointerSurface} controls=${machine.controls} />`
    }
  <//>`;
}

/** @param {{session: Session, box: {current: HTMLElement | null}}} props */
function Bar({ session, box }) {
  const { machine, state, game, phase } = session;
  // While another finger is down, a tap makes no click.
  const pause = (/** @type {Event} */ event) => {
    event.preventDefault();
    session.pause();
  };
  // The keys must stay with the game.
  const keepFocus = (/** @type {Event} */ event) => event.preventDefault();
  return html`<div class="cabinet-bar" onMouseDown=${keepFocus}>
    <span class="grow mono">
      ${!machine.core && html`<b>${number(state.score)}</b> ${clock(state.frame, game.fps, 0)}`}
    </span>
    <${FullScreen} box=${box} />
    <button
      class="icon"
      aria-label="Pause"
      title="Pause"
      disabled=${phase !== "playing"}
      onClick=${pause}
      ontouchend=${pause}
    >
      <${Icon} name="pause" />
    </button>
  </div>`;
}

/**
 * @param {object} props
 * @param {Session} props.session
 * @param {Ghost | null} [props.ghost]
 * @param {boolean} [props.timed] the time is the result, rather than the score
 * @param {() => void} props.again starts another game
 * @param {unknown} props.paused further choices for the pause menu
 * @param {unknown} props.over what the last menu says and offers
 */
export function Cabinet({ session, ghost, timed, again, paused, over }) {
  useChanges(session);
  useKeys(session, again);
  usePauseOnLeaving(session);
  useLayoutEffect(() => session.begin(), [session]);
  const [, setSoundOn] = useState(sound.on);
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const { machine, game, phase, state, effects } = session;
  useLayoutEffect(() => box.current?.scrollIntoView({ block: "nearest" }), [session, phase]);
  const bindings = useMemo(() => machine.controls?.bindings ?? bindingsOf(game, 1), [machine]);
  const cause = state.outcome === "lost" && machine.core?.cause();
  const result = timed
    ? html`${clock(state.frame, game.fps)}<small>Score: ${number(state.score)}</small>`
    : number(state.score);
  const deathCam =
    effects &&
    machine.core?.hasScene &&
    html`<${DeathCam} effects=${effects} frame=${state.frame} />`;
  const toggleSound = () => {
    sound.toggle();
    machine.sound?.(sound.on);
    setSoundOn(sound.on);
  };

  return html`<div
    class="cabinet ${phase === "playing" && effects?.shake && mayAutoplay() ? "shaken" : ""}"
    style=${shapeOf(machine)}
    ref=${box}
    data-frame=${state.frame}
    data-phase=${phase}
  >
    <div class="well"><${Game} key=${session} session=${session} ghost=${ghost} /></div>
    ${phase === "playing" && html`<${TouchControls} machine=${machine} bindings=${bindings} />`}
    <${Bar} session=${session} box=${box} />
    ${
      phase === "loading" &&
      html`<${Waiting} frame=${state.frame} target=${session.loaded ? session.from : undefined} />`
    }
    ${
      phase === "paused" &&
      html`<${Menu} title="Paused">
        ${deathCam}
        <div class="row">
          <button class="primary" onClick=${() => session.resume()}>Resume</button>${paused}
        </div>
        <${Check} label="Sound" checked=${sound.on} toggle=${toggleSound} />
      <//>`
    }
    ${
      phase === "over" &&
      html`<${Menu}
        title=${session.loaded ? (TITLES.get(state.outcome) ?? "Run ended") : "Not started"}
      >
        ${session.loaded && html`<p class="final-score">${result}${cause && html`<small>Cause: ${cause}</small>`}</p>`}
        <${Problem} error=${session.error} />
        ${deathCam} ${over}
      <//>`
    }
  </div>`;
}
