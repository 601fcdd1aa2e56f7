// Playing a board's runs again: first what would change, then, if asked, the change.
import { loadGames } from "../lib/api.js";
import { BoardPicker } from "../lib/board-picker.js";
import { Confirm } from "../lib/confirm.js";
import { counted } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { Await, Heading, Problem, submitted } from "../lib/parts.js";
import { navigate, path } from "../lib/router.js";
import { html, useState } from "../lib/ui.js";
import { JobReport } from "./job.js";
import { admin } from "./session.js";

/**
 * @typedef {import("./job.js").Job} Job
 * @typedef {import("../lib/types.js").Board} Board
 * @typedef {import("../lib/types.js").Game} Game
 */

/** @param {{board: string | null, version?: string | null, apply: boolean, preview?: string}} request */
async function begin({ board, version, apply, preview }) {
  const job = await admin("/reverify", "POST", {
    board,
    version: version || undefined,
    apply,
    preview,
  });
  navigate(path`/admin/reverify/${job.id}`);
}

/** @param {{games: Game[]}} props */
function Choose({ games }) {
  const [chosen, setChosen] = useState(/** @type {Board | undefined} */ (undefined));
  const action = useAction();
  const versions = games.filter(({ id }) => id === chosen?.game);
  return html`<form
    class="card"
    onSubmit=${submitted(({ board, version }) =>
      action.run(() => begin({ board, version, apply: false })),
    )}
  >
    <div class="row fields-row">
      <${BoardPicker}
        captioned
        value=${chosen?.id ?? ""}
        offers=${(/** @type {Board} */ { overall }) => !overall}
        choose=${(/** @type {string} */ _, /** @type {Board} */ board) => setChosen(board)}
      />
      <label
        >Under
        <select name="version">
          <option value="">each run's own version</option>
          ${versions.map(
            ({ version }) => html`<option value=${version}>version ${version}</option>`,
          )}
        </select>
      </label>
      <button class="primary" aria-disabled=${action.busy}>Show what would change</button>
    </div>
    <${Problem} error=${action.error} />
  </form>`;
}

/** @param {{job: Job}} props */
function Apply({ job }) {
  const [asking, ask] = useState(false);
  if (job.game) return html`<a href=${path`/admin/releases/${job.id}`}>Open this release</a>`;
  if (job.status !== "done" || job.apply || job.changed === 0) return null;
  return html`<div>
      <button class="primary" onClick=${() => ask(true)}>Apply these changes</button>
    </div>
    ${
      asking &&
      html`<${Confirm}
        title="Apply to ${job.board}"
        verb="Apply"
        close=${() => ask(false)}
        act=${() => begin({ ...job, apply: true, preview: job.id })}
      >
        <p>
          This changes ${counted(job.changed, "run")} as listed. Each keeps its old verdict in its
          history.
        </p>
        ${
          job.version &&
          html`<p>
            The board then takes and ranks only version ${job.version}. Runs that came in after this
            preview are scored anew too.
          </p>`
        }
      <//>`
    }`;
}

function Start() {
  return html`<${Await} for=${useLoad(loadGames, [])}>
    ${(/** @type {Game[]} */ games) => html`<${Choose} games=${games} />`}
  <//>`;
}

/** @param {{id?: string, query: import("../lib/types.js").Query}} props */
export function ReverifyPage({ id, query }) {
  return html`<${Heading} title="Reverify" />
    <p class="muted">
      Plays a board's runs again and lists those whose verdict differs. Nothing changes until you
      apply it.
    </p>
    ${id ? html`<${JobReport} id=${id} query=${query} more=${(/** @type {Job} */ job) => html`<${Apply} job=${job} />`} />` : html`<${Start} />`}`;
}
