// A session on screen: the game with its HUD, the pause menu, and the death cam.
import { CLIP_FPS, CLIP_SIDE, clipPictures, clipToPng } from "../engine/clip.js";
import { pace } from "../engine/pacer.js";
import { number } from "../lib/format.js";
import { useAction, useChanges, useListener } from "../lib/hooks.js";
import { Icon } from "../lib/icons.js";
import { Check, Problem } from "../lib/parts.js";
import { saveFile } from "../lib/storage.js";
import { html, useLayoutEffect, useMemo, useRef, useState } from "../lib/ui.js";
import { mayAutoplay } from "../viewer/playback.js";
import { Screen } from "../viewer/screen.js";
import { watchStart } from "./controls.js";
import { Hud, readHud } from "./hud.js";
import { sound } from "./sound.js";
import { TouchControls } from "./touch.js";

const GHOST_COLOR = 0x9fe8ff70;
const TITLES = new Map([
  ["won", "You win"],
  ["lost", "Game over"],
]);

/** @typedef {import("./session.js").Session} Session */

/**
 * The last five seconds, round and round.
 * @param {{session: Session}} props
 */
function DeathCam({ session }) {
  const canvas = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const reel = useMemo(() => session.reel(), [session, session.frame]);
  const saving = useAction();
  useLayoutEffect(() => {
    let pictures = clipPictures(reel);
    let busy = false;
    async function showNext() {
      busy = true;
      const { value } = await pictures.next();
      if (value)
        canvas.current?.getContext("2d")?.putImageData(new ImageData(value, CLIP_SIDE), 0, 0);
      else pictures = clipPictures(reel);
      busy = false;
    }
    return pace(
      () => CLIP_FPS,
      (steps) => steps && !busy && showNext(),
    );
  }, [reel]);
  const save = () =>
    saving.run(async () =>
      saveFile(await clipToPng(reel), `${session.game.id}-${session.frame}.png`),
    );
  if (reel.rows.length === 0) return null;
  return html`<div class="death-cam">
    <canvas
      ref=${canvas}
      width=${CLIP_SIDE}
      height=${CLIP_SIDE}
      role="img"
      aria-label="The last five seconds"
    />
    <button class="small" onClick=${save} aria-disabled=${saving.busy}>
      <${Icon} name="download" />Save clip
    </button>
    <${Problem} error=${saving.error} />
  </div>`;
}

/**
 * A card over the picture. It takes the focus itself, not one of its buttons: a player who is
 * still hammering fire as the game ends must not choose anything.
 * @param {{title: string, children: unknown}} props
 */
export function Menu({ title, children }) {
  const card = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => card.current?.focus({ preventScroll: true }), [title]);
  return html`<div class="menu" role="group" aria-label=${title} tabindex="-1" ref=${card}>
    <h2>${title}</h2>
    ${children}
  </div>`;
}

/**
 * @param {Session} session
 * @param {() => void} again
 */
function useSession(session, again) {
  useChanges(session);
  const latestAgain = useRef(again);
  latestAgain.current = again;
  useLayoutEffect(() => {
    const startPressed = watchStart();
    return pace(
      () => session.game.fps,
      (steps) => {
        if (!startPressed()) session.advance(steps);
        else if (session.phase === "over") latestAgain.current();
        else session.togglePause();
      },
    );
  }, [session]);

  useListener(window, "keydown", (/** @type {KeyboardEvent} */ event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const onControl = /** @type {Element} */ (event.target).closest("a, button, input, select");
    const inMenu = session.phase !== "playing";
    if (session.controls.key(event) && !(inMenu && onControl)) event.preventDefault();
    if (event.repeat) return;
    if (event.code === "Escape" || event.code === "KeyP") session.togglePause();
    if (event.key !== "Enter" || !inMenu || onControl) return;
    if (session.phase === "over") again();
    else session.enter("playing");
  });
  useListener(window, "keyup", (event) => session.controls.key(event));
  useListener(window, "blur", () => {
    session.controls.release();
    session.enter("paused");
  });
  useListener(document, "visibilitychange", () => session.enter("paused"));
}

/**
 * @param {object} props
 * @param {Session} props.session
 * @param {import("../engine/track.js").Track | null} [props.ghost]
 * @param {() => void} props.again starts another game
 * @param {unknown} props.paused further choices for the pause menu
 * @param {unknown} props.over what the last menu says and offers
 */
export function Cabinet({ session, ghost, again, paused, over }) {
  useSession(session, again);
  const [, setSoundOn] = useState(sound.on);
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => box.current?.scrollIntoView({ block: "nearest" }), [session]);
  const { core, phase, frame } = session;
  const rival = ghost?.core;
  const lead = rival && core.score() - rival.score();
  const cause = session.outcome === "lost" && core.cause();
  const toggleSound = () => {
    sound.toggle();
    setSoundOn(sound.on);
  };
  /** @param {import("../engine/raster.js").Raster} raster */
  function haunt(raster) {
    if (rival && ghost.frame < ghost.frames)
      raster.silhouette(
        rival.scene(),
        readHud(rival).ships.map(({ id }) => id),
        GHOST_COLOR,
      );
  }

  return html`<div
    class="cabinet ${phase === "playing" && session.shake && mayAutoplay() ? "shaken" : ""}"
    ref=${box}
    data-frame=${frame}
    data-phase=${phase}
  >
    <${Screen} core=${core} moment=${frame} decorate=${haunt}>
      <${Hud} core=${core}>
        ${
          lead != null &&
          html`<div class="hud-ghost">ghost ${lead < 0 ? "−" : "+"}${number(Math.abs(lead))}</div>`
        }
      <//>
      ${
        phase === "playing" &&
        html`<${TouchControls} controls=${session.controls} />
          <button
            class="touch-button pause"
            aria-label="Pause"
            onClick=${() => session.enter("paused")}
          >
            <${Icon} name="pause" />
          </button>`
      }
      ${
        phase === "paused" &&
        html`<${Menu} title="Paused">
          <${DeathCam} session=${session} />
          <div class="row">
            <button class="primary" onClick=${() => session.enter("playing")}>Resume</button
            >${paused}
          </div>
          <${Check} label="Sound" checked=${sound.on} toggle=${toggleSound} />
        <//>`
      }
      ${
        phase === "over" &&
        html`<${Menu} title=${TITLES.get(session.outcome) ?? "Run ended"}>
          <p class="final-score">
            ${number(core.score())}${cause && html`<small>Cause: ${cause}</small>`}
          </p>
          <${DeathCam} session=${session} />
          ${over}
        <//>`
      }
    <//>
  </div>`;
}
