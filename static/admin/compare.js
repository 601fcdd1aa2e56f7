// A copy beside its original. The copy leads, and the original keeps to the matching frame.
import { orNothing } from "../lib/api.js";
import { clock, number } from "../lib/format.js";
import { useChanges, useListener, useLoad, usePolling } from "../lib/hooks.js";
import { Await, Heading, PlayerLink, Problem, Status, When } from "../lib/parts.js";
import { path } from "../lib/router.js";
import { html, useLayoutEffect } from "../lib/ui.js";
import { OwnFile } from "../pages/own-file.js";
import { InputDisplay } from "../viewer/panels.js";
import { Picture } from "../viewer/picture.js";
import { usePlayback } from "../viewer/playback.js";
import { Timeline } from "../viewer/timeline.js";
import { Transport } from "../viewer/transport.js";
import { Decisions, runDecisions } from "./parts.js";
import { loadAdminReplay, RetryNote } from "./run.js";
import { admin } from "./session.js";

/**
 * @typedef {import("../lib/types.js").Stretch} Stretch
 * @typedef {import("../viewer/playback.js").Playback} Playback
 * @typedef {object} Side
 * @property {import("../lib/types.js").AdminRun} run
 * @property {import("../lib/types.js").Watchable} source
 *
 * @typedef {{copy: Side, original: Side | null, stretches: Stretch[]}} Comparison
 */

/**
 * The original's frame for one of the copy's: by the shift of the last stretch that has begun.
 * @param {Stretch[]} stretches
 * @param {number} frame
 */
function originalFrame(stretches, frame) {
  const stretch = stretches.findLast(({ from }) => from <= frame) ?? stretches[0];
  return stretch ? frame - stretch.from + stretch.of_from : frame;
}

/** @param {{title: string, run: Side["run"]}} props */
function Byline({ title, run }) {
  return html`<p>
    <a href=${path`/admin/runs/${run.id}`}><b>${title}</b></a> by
    <${PlayerLink} player=${run.player} under="/admin" /> <${Status} status=${run.status} /><br />
    <span class="fine"
      >${run.value_text && `${run.value_text} on `}${run.board} · <${When} time=${run.submitted_at}
    /></span>
  </p>`;
}

/** @param {{title: string, run: Side["run"], playback: Playback, matches: number[][]}} props */
function Half({ title, run, playback, matches }) {
  useChanges(playback);
  const { track } = playback;
  return html`<section class="card stack" aria-label=${title} aria-busy=${playback.busy}>
    <${Byline} title=${title} run=${run} />
    <${Picture} playback=${playback} />
    <p class="mono fine">
      frame
      <span data-name="frame">${number(track.frame)}</span
      >${track.machine && ` · score ${number(track.machine.state.score)}`}
    </p>
    <${InputDisplay} track=${track} />
    <${Timeline}
      playback=${playback}
      span=${0}
      bands=${matches.map(([from, to]) => ({ from, to, color: "warn" }))}
    />
  </section>`;
}

function Gone() {
  return html`<section class="card empty" aria-label="The original">
    The original is no longer on the server: its player was erased, or the run was deleted. Its
    matching parts are still marked in the copy.
  </section>`;
}

/** @param {{original: Side, leader: Playback, stretches: Stretch[]}} props */
function Original({ original, leader, stretches }) {
  const { value: follower, error } = usePlayback(original.source, {});
  const follow = () => follower?.seek(originalFrame(stretches, leader.wanted));
  useListener(leader, "change", follow);
  useLayoutEffect(() => void follow(), [leader, follower]);
  if (!follower) return html`<${Problem} error=${error} />`;
  return html`<${Half}
    title="The original"
    run=${original.run}
    playback=${follower}
    matches=${stretches.map((stretch) => [stretch.of_from, stretch.of_to])}
  />`;
}

/** @param {Comparison} props */
function Pair({ copy, original, stretches }) {
  const { value: leader, error } = usePlayback(copy.source, { frame: stretches[0]?.from });
  useChanges(leader);
  if (!leader) return html`<${Problem} error=${error} />`;
  const time = (/** @type {number} */ frame) => clock(frame, copy.source.game.fps, 0);
  return html`<div class="card stack">
      <${Transport} playback=${leader} />
      <div class="row">
        <span class="fine">Matching parts</span>
        ${stretches.map(
          ({ from, to }) =>
            html`<button class="small" onClick=${() => leader.seek(from)}>
              ${time(from)} to ${time(to)}
            </button>`,
        )}
      </div>
    </div>
    <div class="pair">
      <${Half}
        title="The copy"
        run=${copy.run}
        playback=${leader}
        matches=${stretches.map(({ from, to }) => [from, to])}
      />
      ${original ? html`<${Original} original=${original} leader=${leader} stretches=${stretches} />` : html`<${Gone} />`}
    </div>`;
}

/** A game's own files cannot be played side by side. @param {Comparison} props */
function Files({ copy, original }) {
  return Object.entries({ "The copy": copy, "The original": original }).map(([title, side]) =>
    side
      ? html`<${Byline} title=${title} run=${side.run} />
          <${OwnFile} source=${side.source} run=${side.run} />`
      : html`<${Gone} />`,
  );
}

/**
 * @param {string} id
 * @param {Side | null} [known] its replay is kept, so that a decision does not rewind it
 * @returns {Promise<Side>}
 */
async function loadSide(id, known) {
  const [run, source] = await Promise.all([
    admin(path`/runs/${id}`),
    known?.source ?? loadAdminReplay(id),
  ]);
  return { run, source };
}

/**
 * @param {string} id
 * @param {Comparison} [known] as it was last loaded. A retried run has no flags until its verdict.
 * @returns {Promise<Comparison>}
 */
async function loadComparison(id, known) {
  const copy = await loadSide(id, known?.copy);
  const flag = copy.run.flags.find(({ code }) => code === "copied");
  if (!flag?.of && known) return { ...known, copy };
  if (!flag?.of)
    throw new Error("This run is not flagged as a copy, so there is nothing to set beside it.");
  const stretches = (flag.stretches ?? []).toSorted((a, b) => a.from - b.from);
  const same = known?.original?.run.id === flag.of ? known.original : null;
  return { copy, original: await loadSide(flag.of, same).catch(orNothing), stretches };
}

/** @param {{id: string}} props */
export function ComparePage({ id }) {
  /** @type {import("../lib/hooks.js").Loaded<Comparison>} */
  const loaded = useLoad(() => loadComparison(id, loaded.value), [id]);
  const run = loaded.value?.copy.run;
  usePolling(loaded, run?.status === "pending");
  return html`<${Heading}
      title="A copy beside its original"
      trail=${[
        ["/admin", "Queue"],
        [path`/admin/runs/${id}`, "The run"],
      ]}
    >
      ${run && html`<${Decisions} decisions=${runDecisions(run)} made=${loaded.reload} />`}
    <//>
    ${run && html`<${RetryNote} run=${run} />`}
    <${Await} for=${loaded}
      >${(/** @type {Comparison} */ pair) => html`<${pair.copy.source.replay.file ? Files : Pair} ...${pair} />`}<//
    >`;
}
