// "Take over from here": play on from a replay's frame. Nothing is recorded or sent.
import { compileCore, Core } from "../engine/core.js";
import { clock } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { Await } from "../lib/parts.js";
import { html } from "../lib/ui.js";
import { Cabinet } from "./cabinet.js";
import { Help } from "./help.js";
import { Session } from "./session.js";

/** @param {{track: import("../engine/track.js").Track, leave: () => void}} props */
export function Practice({ track, leave }) {
  const { game, frame, replay } = track;
  const loaded = useLoad(async () => {
    const core = await Core.create(await compileCore(String(game.wasm)));
    if (track.core) core.restore(track.core.save());
    const session = new Session({ game, core, players: replay.players, frame });
    // It may be the middle of a fight: wait for hands to find the keys.
    session.enter("paused");
    return session;
  }, [track]);
  const choices = html`<button onClick=${loaded.reload}>Try again</button>`;
  return html`<section class="arcade" aria-label="Practice">
    <${Await} for=${loaded}>
      ${(/** @type {Session} */ session) =>
        html`<${Cabinet}
          session=${session}
          again=${loaded.reload}
          paused=${choices}
          over=${choices}
        />`}
    <//>
    <div class="stack">
      <p class="note warn">Practice from ${clock(frame, game.fps)}. It cannot be ranked.</p>
      <${Help} players=${replay.players} />
      <button onClick=${leave}>Back to the replay</button>
    </div>
  </section>`;
}
