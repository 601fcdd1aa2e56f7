// One run with its evidence: flags, the viewer at the suspect frame, pace and history.
import { api, findGame, loadGames, watchable } from "../lib/api.js";
import { counted, number } from "../lib/format.js";
import { useLoad, usePolling } from "../lib/hooks.js";
import { Icon } from "../lib/icons.js";
import { Await, Heading, Prose } from "../lib/parts.js";
import { path } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { OwnFile } from "../pages/own-file.js";
import { keepInAddress, RunDetails, RunFacts } from "../pages/run.js";
import { SaveReplay } from "../pages/share.js";
import { Viewer } from "../viewer/viewer.js";
import { AuditTable } from "./audit.js";
import { PaceChart } from "./pace.js";
import { Decisions, runDecisions } from "./parts.js";
import { admin, session } from "./session.js";

/** @typedef {import("../lib/types.js").AdminRun} AdminRun */

/** @param {string} id */
export async function loadAdminReplay(id) {
  const source = await watchable(admin(path`/runs/${id}/replay?encoding=rle`));
  return { ...source, video: { url: path`/v1/admin/runs/${id}/clip.mp4`, token: session.token } };
}

/** @param {import("../lib/types.js").Flag} flag */
const flagFrame = (flag) => flag.frame ?? flag.stretches?.[0]?.from;

/** @param {{run: AdminRun, jumped: () => void}} props */
function FlagList({ run, jumped }) {
  return run.flags.map((flag) => {
    const frame = flagFrame(flag);
    return html`<div class="note warn">
      <p><b>${flag.code}:</b> <${Prose} text=${flag.detail} />.</p>
      <p class="row links">
        ${frame != null && html`<a href=${path`/admin/runs/${run.id}?frame=${frame}`} onClick=${jumped}>Frame ${number(frame)}</a>`}
        ${
          flag.of &&
          html`<a href=${path`/admin/compare/${run.id}`}>
            See it beside the original (${counted(flag.stretches?.length ?? 0, "matching part")})
          </a>`
        }
      </p>
    </div>`;
  });
}

/** The verdict may be the same as before, so it is said that it is new. @param {{run: AdminRun}} props */
export function RetryNote({ run: { status, history } }) {
  if (history[0]?.action !== "retry") return null;
  return html`<p class="note" role="status">
    ${status === "pending" ? "It is being played again…" : `It was played again, and the verdict is: ${status}.`}
  </p>`;
}

/** @param {{run: AdminRun, frame: number, suspect: number}} props */
function Replay({ run, frame, suspect }) {
  const [saving, setSaving] = useState(false);
  const rested = (/** @type {number | null} */ at) => keepInAddress(at === suspect ? null : at);
  /** @param {import("../lib/types.js").Watchable} source */
  const show = (source) =>
    html`<${Viewer}
        source=${source}
        frame=${frame}
        diverged=${run.diverged}
        rested=${rested}
        actions=${() =>
          html`<button onClick=${() => setSaving(true)}><${Icon} name="download" />Replay</button>`}
      />
      ${saving && html`<${SaveReplay} run=${run} source=${source} token=${session.token} under="/v1/admin" close=${() => setSaving(false)} />`}`;
  return html`<${Await} for=${useLoad(() => loadAdminReplay(run.id), [run.id])}>
    ${(/** @type {import("../lib/types.js").Watchable} */ source) =>
      source.replay.file
        ? html`<${OwnFile} source=${source} run=${run} frame=${frame} rested=${rested} />`
        : show(source)}
  <//>`;
}

/** @param {{id: string, query: import("../lib/types.js").Query}} props */
export function AdminRunPage({ id, query }) {
  const loaded = useLoad(async () => {
    const run = await admin(path`/runs/${id}`);
    return Promise.all([run, api(path`/v1/boards/${run.board}`), loadGames()]);
  }, [id]);
  usePolling(loaded, loaded.value?.[0].status === "pending");
  // A flag's link opens the viewer anew, also at the frame where it was opened before.
  const [jumps, setJumps] = useState(0);
  /** @param {[AdminRun, import("../lib/types.js").Board, import("../lib/types.js").Game[]]} value */
  function show([run, board, games]) {
    const suspect =
      run.flags.map(flagFrame).find((frame) => frame != null) ?? run.diverged?.after ?? 0;
    const { pace } = run;
    return html`<${Heading}
        title="Run by ${run.player.name}"
        trail=${[
          ["/admin", "Queue"],
          [path`/boards/${run.board}`, board.title],
        ]}
      >
        <${Decisions} decisions=${runDecisions(run)} made=${loaded.reload} />
      <//>
      <${RetryNote} run=${run} />
      <${RunFacts}
        run=${run}
        board=${board}
        fps=${findGame(games, run.game, run.version)?.fps}
        under="/admin"
      />
      <${FlagList} run=${run} jumped=${() => setJumps(jumps + 1)} />
      <${Replay}
        key=${jumps}
        run=${run}
        frame=${Number(query.frame ?? suspect)}
        suspect=${suspect}
      />
      ${
        run.output &&
        html`<h2>What the game printed</h2>
          <pre>${run.output}</pre>`
      }
      <h2>Pace</h2>
      ${
        pace?.fps && pace.seals.length > 0
          ? html`<${PaceChart} pace=${pace} />`
          : html`<p class="card empty">
              Its pace is unknown: it has no ${pace ? "timed seals" : "ticket"}.
            </p>`
      }
      <h2>History</h2>
      <${AuditTable} events=${run.history} />
      <${RunDetails} run=${run} />`;
  }
  return html`<${Await} for=${loaded}>${show}<//>`;
}
