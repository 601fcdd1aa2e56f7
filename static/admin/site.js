// The site's title, colour, logo and links.
import { api, loadGames } from "../lib/api.js";
import { useAction, useChanges, useLoad } from "../lib/hooks.js";
import { Await, Heading, Problem, submitted } from "../lib/parts.js";
import { site } from "../lib/site.js";
import { html, useRef, useState } from "../lib/ui.js";
import { TextField } from "./fields.js";
import { admin } from "./session.js";

const LOGO_SIDE = 512;

/**
 * The server takes only PNG, and a browser can make one of any picture that it shows.
 * @param {File} file
 * @returns {Promise<Blob | null>}
 */
async function toPng(file) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
  try {
    await image.decode();
  } catch {
    throw new Error(
      `${file.name} is not a picture that this browser can read. Choose a PNG, JPEG or SVG file.`,
    );
  } finally {
    URL.revokeObjectURL(image.src);
  }
  const fit = LOGO_SIDE / Math.max(image.width, image.height);
  const scale = file.type === "image/svg+xml" ? fit : Math.min(fit, 1);
  const [width, height] = [image.width, image.height].map((side) => Math.ceil(side * scale));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, width, height);
  return new Promise((done) => canvas.toBlob(done));
}

function Logo() {
  useChanges(site);
  const action = useAction();
  const { logo } = site.settings;
  /** @param {File} [file] */
  const change = (file) =>
    action.run(async () => {
      const png = file && (await toPng(file));
      site.take(await admin("/site/logo", file ? "PUT" : "DELETE", png ?? undefined));
    });
  const choose = (/** @type {{currentTarget: HTMLInputElement}} */ { currentTarget: input }) => {
    if (input.files?.[0]) change(input.files[0]);
    input.value = "";
  };
  return html`<div class="card stack">
    ${logo && html`<img class="logo" src=${logo} alt="The logo" />`}
    <label>
      Logo <input type="file" accept="image/*" onChange=${choose} />
      <small>It is shown on both a light and a dark page, and in link previews.</small>
    </label>
    ${logo && html`<p><button onClick=${() => change()}>Remove the logo</button></p>`}
    <${Problem} error=${action.error} />
  </div>`;
}

/** @param {{settings: import("../lib/site.js").Settings, games: import("../lib/types.js").Game[]}} props */
function Settings({ settings: { title, color, link, links, unlisted }, games }) {
  const action = useAction();
  const [saved, setSaved] = useState(false);
  const urls = new Map(Object.entries(links));
  // Only what differs from these is sent, so that a late save undoes nobody else's change.
  const known = useRef(
    /** @type {Record<string, unknown>} */ ({
      ...{ title, color, link },
      ...Object.fromEntries([...urls].map(([id, url]) => [`links.${id}`, url])),
    }),
  );
  const save = submitted((form) =>
    action.run(async () => {
      setSaved(false);
      const changes = Object.entries(form).filter(
        ([name, text]) => text !== (known.current[name] ?? ""),
      );
      site.take(await admin("/site", "PATCH", Object.fromEntries(changes)));
      known.current = form;
      setSaved(true);
    }),
  );
  const titles = new Map(games.map((game) => [game.id, game.title]));
  return html`<form class="stack" onSubmit=${save} onInput=${() => setSaved(false)}>
    <fieldset class="card settings">
      <legend>Studio</legend>
      <${TextField} name="title" label="Title" value=${title} help="At the top of every page." />
      <${TextField} name="color" label="Colour" value=${color} help="Such as #1a73e8." />
      <${TextField} name="link" label="Link" value=${link} help="To the studio's own site." />
    </fieldset>
    <fieldset class="card settings">
      <legend>Where to get each game</legend>
      ${[...titles]
        .filter(([id]) => !unlisted.includes(id))
        .map(
          ([id, label]) =>
            html`<${TextField} name="links.${id}" label=${label} value=${urls.get(id)} />`,
        )}
    </fieldset>
    <${Problem} error=${action.error} />
    <div class="row">
      <button class="primary" aria-disabled=${action.busy}>Save</button>
      <span role="status">${saved && "Saved."}</span>
    </div>
  </form>`;
}

export function SitePage() {
  const loaded = useLoad(async () => {
    const [settings, games] = await Promise.all([api("/v1/site"), loadGames()]);
    return { settings, games };
  }, []);
  return html`<${Heading} title="Site" />
    <${Await} for=${loaded}
      >${(/** @type {object} */ value) => html`<${Settings} ...${value} />`}<//
    >
    <${Logo} />`;
}
