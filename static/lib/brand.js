// Where the studio shows on the pages.
import { useChanges } from "./hooks.js";
import { OWN_ICON, site } from "./site.js";
import { html } from "./ui.js";

export function Brand() {
  useChanges(site);
  const { title, logo } = site.settings;
  const picture = logo ?? (site.name && !title && OWN_ICON);
  return html`<a class="brand ${title ? "studio" : ""}" href="/" aria-label=${site.name || "Home"}
    >${picture && html`<img src=${picture} alt="" height=${logo ? 28 : 20} />`}<bdi class="clipped"
      >${site.name}</bdi
    ></a
  >`;
}

export function StudioLink() {
  useChanges(site);
  const { title, link } = site.settings;
  return link && html`· <a href=${link}><bdi>${title ?? link}</bdi></a>`;
}

/** @param {{game: string}} props */
export function GameLink({ game }) {
  useChanges(site);
  const { links } = site.settings;
  return Object.hasOwn(links, game) && html`<a class="button" href=${links[game]}>Get the game</a>`;
}
