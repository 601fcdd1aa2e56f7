// A run: its verdict, its replay in the viewer, and ways to share it.
import { asSentence } from "../lib/admin-messages.js";
import { api, findGame, orNothing, watchable } from "../lib/api.js";
import { clock, metricName, metricValue, number, periodName, words } from "../lib/format.js";
import { useLoad, usePolling } from "../lib/hooks.js";
import { Icon } from "../lib/icons.js";
import { identity } from "../lib/identity.js";
import { forAdmin } from "../lib/messages.js";
import { Await, Facts, Heading, PlayerLink, Status, When } from "../lib/parts.js";
import { path, withQuery } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { Viewer } from "../viewer/viewer.js";
import { loadCatalogue } from "./home.js";
import { OwnFile } from "./own-file.js";
import { placeOnBoard } from "./player.js";
import { SaveReplay, Share } from "./share.js";
import { Why } from "./upload.js";

/**
 * @typedef {import("../lib/types.js").Run} Run
 */

const STATUS_NOTES = new Map([
  ["pending", "The server has this run and will play it soon."],
  ["held", "The inputs reach this score. The run waits for an admin before it is listed."],
  [
    "failed",
    "The game could not be run here, which is no fault of the player's. The run is kept, and can be tried again.",
  ],
]);

const HIDDEN_NOTES = new Map([
  ["private", "On this board, only its player can watch a run."],
  ["after_period", "This run can be watched once its period is over and takes no more runs."],
]);

/** @param {{run: Run, board?: import("../lib/types.js").Board, fps?: number, under?: string}} props */
export function RunFacts({ run, board, fps, under }) {
  const score = (/** @type {number | null} */ value) =>
    board?.metric === "score" ? metricValue(board, fps, value) : number(value);
  const { status, code, detail } = run;
  const note = forAdmin()
    ? [STATUS_NOTES.get(status), detail && asSentence(detail)].filter(Boolean).join(" ")
    : (STATUS_NOTES.get(status) ?? (code && html`<${Why} code=${code} detail=${detail} />`));
  return html`<div class="card">
      <${Facts}
        items=${[
          ["Player", html`<${PlayerLink} player=${run.player} under=${under} />`],
          ["Verdict", html`<${Status} status=${run.status} />`],
          ["Score", run.score !== null && score(run.score)],
          ["Claimed", (run.claimed_score ?? run.score) !== run.score && score(run.claimed_score)],
          ...(board?.metric.startsWith("stats.") && run.value !== null
            ? [[metricName(board), metricValue(board, fps, run.value)]]
            : []),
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
    ${note && html`<div class="note ${status === "rejected" ? "bad" : ""}">${note}</div>`}`;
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

/**
 * A run's replay. Its owner may see one that others may not, and then `token` is what it takes.
 * @param {Run} run
 */
export async function loadReplay(run) {
  const url = path`/v1/runs/${run.id}/replay?encoding=rle`;
  const open = await watchable(api(url)).catch(orNothing);
  const token = open || run.player.id !== identity.player?.id ? null : identity.token;
  const source = open ?? (token ? await watchable(api(url, { token })).catch(orNothing) : null);
  const video = { url: path`/v1/runs/${run.id}/clip.mp4`, token };
  return source && { source: { ...source, verified: true, video }, token };
}

/** @param {number | null} frame */
export function keepInAddress(frame) {
  history.replaceState(null, "", withQuery(location.pathname, { frame }));
}

/** @param {{run: Run, board?: import("../lib/types.js").Board, frame?: number}} props */
function Watch({ run, board, frame }) {
  const loaded = useLoad(() => loadReplay(run), [run.id]);
  const [sharing, share] = useState(/** @type {number | null} */ (null));
  const [saving, setSaving] = useState(false);
  /** @param {Awaited<ReturnType<typeof loadReplay>>} replay */
  function show(replay) {
    if (!replay)
      return html`<p class="card empty">
        ${HIDDEN_NOTES.get(board?.replays ?? "") ?? "This run has no replay to show."}
      </p>`;
    const ownFile = Boolean(replay.source.replay.file);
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
        ${!ownFile && html`<button onClick=${() => setSaving(true)}><${Icon} name="download" />Replay</button>`}`;
    return html`<${ownFile ? OwnFile : Viewer}
        source=${replay.source}
        run=${run}
        frame=${frame}
        diverged=${run.diverged}
        actions=${actions}
        rested=${keepInAddress}
      />
      ${
        sharing !== null &&
        html`<${Share} run=${run} ...${replay} frame=${sharing} close=${() => share(null)} />`
      }
      ${saving && html`<${SaveReplay} run=${run} ...${replay} close=${() => setSaving(false)} />`}`;
  }
  return html`<${Await} for=${loaded}>${show}<//>`;
}

/** @param {{id: string, query: import("../lib/types.js").Query}} props */
export function RunPage({ id, query }) {
  const loaded = useLoad(async () => {
    const run = await api(path`/v1/runs/${id}`);
    return [run, await loadCatalogue([run.board])];
  }, [id]);
  usePolling(loaded, loaded.value?.[0].status === "pending");

  /** @param {[Run, import("./home.js").Catalogue]} value */
  function show([run, { games, boards }]) {
    const board = boards.find((board) => board.id === run.board);
    const period = periodName(board, run.period);
    const isMine = run.player.id === identity.player?.id;
    return html`<${Heading}
        title="Run by ${run.player.name}"
        trail=${[
          ["/", "Boards"],
          [path`/boards/${run.board}`, board?.title ?? run.board],
          ...(period ? [[path`/boards/${run.board}?period=${run.period}`, period]] : []),
        ]}
      />
      <${RunFacts} run=${run} board=${board} fps=${findGame(games, run.game, run.version)?.fps} />
      ${
        (run.status === "accepted" || (run.status === "held" && isMine)) &&
        html`<${Watch}
          run=${run}
          board=${board}
          frame=${query.frame ? Number(query.frame) : undefined}
        />`
      }
      <${RunDetails} run=${run} />`;
  }
  return html`<${Await} for=${loaded}>${show}<//>`;
}
