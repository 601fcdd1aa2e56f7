// A browser game without a game.json: play it, try expressions against its values, and publish it.
import { PAGE_SIDES } from "../harness/host.js";
import { loadGames } from "../lib/api.js";
import { useAction, useChanges, useLoad } from "../lib/hooks.js";
import { Await, Heading, Problem, submitted } from "../lib/parts.js";
import { navigate, path } from "../lib/router.js";
import { saveFile } from "../lib/storage.js";
import { html, useEffect, useState } from "../lib/ui.js";
import { asFile, firstFields, manifestOf, manifestToTry } from "./draft-manifest.js";
import { findNumber } from "./draft-search.js";
import { Stage } from "./draft-stage.js";
import { publishing, PublishingReport } from "./publishing.js";
import { admin } from "./session.js";

/**
 * @typedef {import("../harness/host.js").GameFrame} GameFrame
 * @typedef {import("./draft-manifest.js").Fields} Fields
 * @typedef {import("./draft-manifest.js").Name} Name
 * @typedef {import("./draft-manifest.js").WebGame} WebGame
 * @typedef {{value?: unknown, error?: string}} Reading
 * @typedef {{currentTarget: HTMLInputElement}} Typed
 */

const READ_MS = 200;
const MOST_SIDE = 4096;
const CODE = { autocomplete: "off", autocapitalize: "off", spellcheck: false, class: "mono" };

/**
 * @param {object} props
 * @param {string} props.label
 * @param {string} props.source
 * @param {(source: string) => void} props.change
 * @param {GameFrame | null} props.frame
 * @param {boolean} [props.isTest] it gives true or false, not a number
 * @param {string} [props.example]
 */
function Expression({ label, source, change, frame, isTest, example }) {
  const [reading, setReading] = useState(/** @type {Reading | null} */ (null));
  // What is being typed is not run at every key: half of a comparison may be an assignment.
  const [settled, settle] = useState(source);
  const [typing, setTyping] = useState(false);
  const tried = typing ? settled : source;
  useEffect(() => {
    let wanted = Boolean(frame && tried.trim());
    setReading(null);
    (async () => {
      while (wanted && frame) {
        const [now] = await frame.evaluate([tried]).catch((error) => [{ error: error.message }]);
        if (wanted) setReading(now);
        await new Promise((done) => setTimeout(done, READ_MS));
      }
    })();
    return () => (wanted = false);
  }, [frame, tried]);

  const type = (/** @type {Typed} */ { currentTarget: { value } }) => {
    if (!typing) settle(source);
    if (!/[^=!<>]=(?![=>])|\+\+|--|\(/.test(value)) settle(value);
    setTyping(true);
    change(value);
  };
  const press = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    setTyping(false);
  };
  const { error, value } = reading ?? {};
  const counts = isTest ? Boolean(value) : Math.floor(Number(value)) || 0;
  const shown = String(value) === String(counts) ? `${counts}` : `${value}, counted as ${counts}`;
  return html`<div class="expression">
    <label
      >${label}
      <input
        ...${CODE}
        value=${source}
        placeholder=${example}
        onInput=${type}
        onKeyDown=${press}
        onBlur=${() => setTyping(false)}
    /></label>
    <output class="mono" aria-live="off" aria-label="${label} now" data-failed=${Boolean(error)}>
      ${tried !== source ? "Press Enter to try it" : reading && (error ?? shown)}
    </output>
  </div>`;
}

/** @param {{frame: GameFrame | null, choose: (source: string) => void}} props */
function Finder({ frame, choose }) {
  const action = useAction();
  const [found, setFound] = useState(/** @type {string[] | null} */ (null));
  const find = submitted(({ shown }) =>
    action.run(async () => frame && setFound(await findNumber(frame, Number(shown)))),
  );
  return html`<form class="card stack" onSubmit=${find}>
    <p class="muted">Not sure where the score is kept? Earn some points, pause, and look for it.</p>
    <div class="row fields-row">
      <label
        >The number on the screen <input name="shown" type="number" step="any" required
      /></label>
      <button>Find</button>
    </div>
    <${Problem} error=${action.error} />
    ${
      found?.length === 0 &&
      html`<p role="status">
        Nothing that can be listed holds it. A top-level let or const cannot be, but works if you
        type its name.
      </p>`
    }
    ${found?.map(
      (source) =>
        html`<button type="button" class="link mono" onClick=${() => choose(source)}>
          ${source}
        </button>`,
    )}
  </form>`;
}

/** @param {{draft: string, first: Fields, model: WebGame}} props */
function Workbench({ draft, first, model }) {
  useChanges(publishing);
  useEffect(() => publishing.forget(), []);
  const route = path`/drafts/${draft}`;
  const [fields, setFields] = useState(first);
  const [toTry, setToTry] = useState(JSON.stringify(manifestToTry(first, model)));
  const [frame, setFrame] = useState(/** @type {GameFrame | null} */ (null));
  const preview = useLoad(() => admin(`${route}/preview`, "POST", JSON.parse(toTry)), [toTry]);
  const discarding = useAction();

  const set = (/** @type {Partial<Fields>} */ changes) =>
    setFields((now) => ({ ...now, ...changes }));
  /** @param {Name} name */
  const bound = (name) => ({
    value: fields[name],
    onInput: (/** @type {Typed} */ event) => set({ [name]: event.currentTarget.value }),
    onBlur: () => setToTry(JSON.stringify(manifestToTry(fields, model))),
  });
  /** @param {Name} name */
  const live = (name) => ({
    frame,
    source: fields[name],
    change: (/** @type {string} */ source) => set({ [name]: source }),
  });
  /** @param {number} index @param {[string, string]} stat */
  const setStat = (index, stat) =>
    set({ stats: fields.stats.map((old, at) => (at === index ? stat : old)) });
  const file = () => asFile(manifestOf(fields, model));
  const fitting = useAction();
  const fit = () =>
    fitting.run(async () => {
      const sides = (await frame?.evaluate(PAGE_SIDES)) ?? [];
      const [width, height] = sides.map(({ value }) => String(Math.min(Number(value), MOST_SIDE)));
      if (!Number(width) || !Number(height)) throw new Error("The game's page gave no size.");
      set({ width, height });
      setToTry(JSON.stringify(manifestToTry({ ...fields, width, height }, model)));
    });
  const discard = () =>
    discarding.run(() => admin(route, "DELETE").then(() => navigate("/admin/games")));

  return html`<div class="draft">
    <div class="stack">
      <${Await} for=${preview}>
        ${(/** @type {WebGame} */ game) => html`<${Stage} game=${game} onframe=${setFrame} />`}
      <//>
      <${Finder} frame=${frame} choose=${live("score").change} />
    </div>
    <form class="stack" onSubmit=${submitted(() => publishing.sendDraft(draft, file()))}>
      <fieldset class="card stack">
        <legend>What counts</legend>
        <p class="muted">
          JavaScript, as in the browser's console. Leave both empty if the game calls
          runjudge.score() and runjudge.finish().
        </p>
        <${Expression} label="Score" example="game.score" ...${live("score")} />
        <${Expression} label="Over" example="game.lives === 0" isTest ...${live("over")} />
        <${Expression} label="Won" example="optional" isTest ...${live("won")} />
        ${fields.stats.map(
          ([name, source], index) =>
            html`<label
                >Name of stat ${index + 1}
                <input
                  ...${CODE}
                  value=${name}
                  onInput=${(/** @type {Typed} */ event) =>
                    setStat(index, [event.currentTarget.value, source])}
              /></label>
              <${Expression}
                label="Stat ${index + 1}"
                frame=${frame}
                source=${source}
                change=${(/** @type {string} */ typed) => setStat(index, [name, typed])}
              />`,
        )}
        <div>
          <button type="button" onClick=${() => set({ stats: [...fields.stats, ["", ""]] })}>
            Add a stat
          </button>
        </div>
      </fieldset>
      <fieldset class="card settings">
        <legend>The game</legend>
        <label>Id <input required ...${CODE} ...${bound("id")} /></label>
        <label>Version <input required ...${CODE} ...${bound("version")} /></label>
        <label class="whole">Title <input ...${bound("title")} /></label>
        <label class="whole">Page <input required ...${CODE} ...${bound("page")} /></label>
        <label>Width <input required type="number" ...${bound("width")} /></label>
        <label>Height <input required type="number" ...${bound("height")} /></label>
        <div class="whole">
          <button type="button" onClick=${fit}>Fit the whole page</button>
          <${Problem} error=${fitting.error} />
        </div>
        <label class="whole"
          >Keys and buttons <textarea rows="6" ...${CODE} ...${bound("buttons")}></textarea>
          <small>Only these reach the game.</small></label
        >
      </fieldset>
      <${PublishingReport} />
      <${Problem} error=${discarding.error} />
      <div class="row">
        <button class="primary" aria-disabled=${Boolean(publishing.progress)}>Publish</button>
        <button type="button" onClick=${() => saveFile(file(), "game.json")}>Save game.json</button>
        <button type="button" onClick=${discard}>Discard</button>
      </div>
    </form>
  </div>`;
}

/** @param {{id: string, query: import("../lib/types.js").Query}} props */
export function DraftPage({ id, query }) {
  const loaded = useLoad(async () => {
    const [{ game }, games] = await Promise.all([admin(path`/drafts/${id}`), loadGames()]);
    return firstFields(game, String(query.file ?? ""), /** @type {WebGame[]} */ (games));
  }, [id]);
  return html`<${Heading} title="Draft" trail=${[["/admin/games", "Games"]]} />
    <${Await} for=${loaded}>
      ${(/** @type {ReturnType<typeof firstFields>} */ { fields, model }) =>
        html`<${Workbench} draft=${id} first=${fields} model=${model} />`}
    <//>`;
}
