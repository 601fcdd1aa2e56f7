// A run: its verdict, its replay in the viewer, and ways to share it.
import { api, ApiError, findGame, orNothing, watchable } from "../lib/api.js";
import { clock, number, words } from "../lib/format.js";
import { useLoad, usePolling } from "../lib/hooks.js";
import { Icon } from "../lib/icons.js";
import { identity } from "../lib/identity.js";
import { Await, Dialog, Facts, Heading, PlayerLink, Status, When } from "../lib/parts.js";
import { path, withQuery } from "../lib/router.js";
import { saveFile } from "../lib/storage.js";
import { html, useState } from "../lib/ui.js";
import { Viewer } from "../viewer/viewer.js";
import { loadCatalogue } from "./home.js";
import { placeOnBoard } from "./player.js";

/**
 * @typedef {import("../lib/types.js").Run} Run
 * @typedef {import("../lib/types.js").Watchable} Watchable
 */

const STATUS_NOTES = new Map([
  ["pending", "The server has this run and will play it soon."],
  ["held", "The inputs reach this score. The run waits for an admin before it is listed."],
  ["failed", "The game could not be run here, which is no fault of the player's."],
]);

/** @param {{run: Run, fps?: number, under?: string}} props */
export function RunFacts({ run, fps, under }) {
  const note = [STATUS_NOTES.get(run.status), run.detail].filter(Boolean).join(" ");
  return html`<div class="card">
      <${Facts}
        items=${[
          ["Player", html`<${PlayerLink} player=${run.player} under=${under} />`],
          ["Verdict", html`<${Status} status=${run.status} />`],
          ["Score", run.score !== null && number(run.score)],
          ["Claimed", run.claimed_score !== run.score && number(run.claimed_score)],
          [
            run.best ? "Rank" : "Player's rank",
            run.rank && html`<a href=${placeOnBoard(run)}>#${number(run.rank)}</a>`,
          ],
          ["Length", clock(run.frames, fps)],
          ["Outcome", run.outcome === "playing" ? "unfinished" : run.outcome],
          ["Received", html`<${When} time=${run.submitted_at} />`],
        ]}
      />
    </div>
    ${note && html`<p class="note ${run.status === "rejected" ? "bad" : ""}">${note}</p>`}`;
}

/** @param {{run: Run}} props */
export function RunDetails({ run }) {
  return html`<h2>Details</h2>
    <div class="card stack">
      <${Facts}
        items=${[
          ...Object.entries(run.stats ?? {}).map(([name, value]) => [words(name), number(value)]),
          ["Version", run.version],
          ["Seed", run.seed],
        ]}
      />
      ${
        Object.keys(run.meta ?? {}).length > 0 &&
        html`<div>
          <p class="fine">Sent with the run, and not verified:</p>
          <pre>${JSON.stringify(run.meta, null, 2)}</pre>
        </div>`
      }
    </div>`;
}

/** @param {{run: Run, frame: number, clips: boolean, close: () => void}} props */
function Share({ run, frame, clips, close }) {
  const [clipFailed, setClipFailed] = useState(false);
  const [copied, setCopied] = useState(false);
  const link = withQuery(location.origin + location.pathname, { frame: frame || null });
  const clip = (/** @type {string} */ kind) =>
    withQuery(path`/v1/runs/${run.id}/clip.${kind}`, { end: frame || null });
  const copy = () => navigator.clipboard.writeText(link).then(() => setCopied(true));
  return html`<${Dialog} title="Share this moment" close=${close}>
    <form class="stack" method="dialog">
      ${
        clips &&
        !clipFailed &&
        html`<div class="row">
          <img
            class="clip"
            src=${clip("png")}
            width="192"
            height="192"
            onError=${() => setClipFailed(true)}
            alt="The five seconds up to this frame"
          />
          <div class="stack">
            <a class="button" href=${clip("png")} download="${run.id}.png"
              ><${Icon} name="download" />Animated PNG</a
            >
            <a class="button" href=${clip("zip")} download="${run.id}.zip"
              ><${Icon} name="download" />Frames as a zip</a
            >
          </div>
        </div>`
      }
      ${clipFailed && html`<p class="note">The server gave no clip of this run.</p>`}
      <label>Link <input readonly value=${link} /></label>
      <div class="row">
        ${
          navigator.clipboard &&
          html`<button type="button" class="primary" onClick=${copy}>
            ${copied ? "Copied" : "Copy link"}
          </button>`
        }
        <button>Close</button>
      </div>
    </form>
  <//>`;
}

/**
 * @param {object} replay
 * @param {string} name
 */
export function saveReplay(replay, name) {
  saveFile(new Blob([JSON.stringify(replay)], { type: "application/json" }), `${name}.json`);
}

/** An owner may see a replay that others may not; a stale token must not hide a public one. */
function asOwner(/** @type {Run} */ run, /** @type {string} */ url) {
  return api(url, { token: run.player.id === identity.player?.id ? identity.token : null }).catch(
    (error) => {
      if (error instanceof ApiError && error.status === 401) return api(url);
      throw error;
    },
  );
}

/** @param {{run: Run, frame?: number}} props */
function Watch({ run, frame }) {
  const loaded = useLoad(
    () => watchable(asOwner(run, path`/v1/runs/${run.id}/replay?encoding=rle`)).catch(orNothing),
    [run.id],
  );
  const [sharing, share] = useState(/** @type {number | null} */ (null));
  /** @param {Watchable | null} source */
  function show(source) {
    if (!source)
      return html`<p class="card empty">This board does not show the replay, or not yet.</p>`;
    /** @type {import("../viewer/viewer.js").Actions} */
    const actions = (playback) =>
      html`<button
          onClick=${() => {
            playback.pause();
            share(playback.wanted);
          }}
        >
          Share
        </button>
        <button onClick=${() => saveReplay(source.replay, run.id)}>
          <${Icon} name="download" />Replay
        </button>`;
    return html`<${Viewer}
        source=${source}
        frame=${frame}
        diverged=${run.diverged}
        actions=${actions}
      />
      ${
        sharing !== null &&
        html`<${Share}
          run=${run}
          frame=${sharing}
          clips=${source.game.clips || source.game.wasm}
          close=${() => share(null)}
        />`
      }`;
  }
  return html`<${Await} for=${loaded}>${show}<//>`;
}

/** @param {{id: string, query: import("../lib/types.js").Query}} props */
export function RunPage({ id, query }) {
  const loaded = useLoad(() => Promise.all([api(path`/v1/runs/${id}`), loadCatalogue()]), [id]);
  usePolling(loaded, loaded.value?.[0].status === "pending");

  /** @param {[Run, import("./home.js").Catalogue]} value */
  function show([run, { games, boards }]) {
    const board = boards.find((board) => board.id === run.board);
    return html`<${Heading}
        title="Run by ${run.player.name}"
        trail=${[
          ["/", "Boards"],
          [path`/boards/${run.board}`, board?.title ?? run.board],
        ]}
      />
      <${RunFacts} run=${run} fps=${findGame(games, run.game, run.version)?.fps} />
      ${
        run.status === "accepted" &&
        html`<${Watch} run=${run} frame=${query.frame ? Number(query.frame) : undefined} />`
      }
      <${RunDetails} run=${run} />`;
  }
  return html`<${Await} for=${loaded}>${show}<//>`;
}
