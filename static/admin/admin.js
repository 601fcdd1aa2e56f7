// Everything under /admin: signing in, and which address shows what.
import { useAction, useChanges, useWidth } from "../lib/hooks.js";
import { Heading, NavLink, NotFound, Problem, submitted } from "../lib/parts.js";
import { html, useLayoutEffect, useRef } from "../lib/ui.js";
import { AuditPage } from "./audit.js";
import { BoardSettingsPage, LevelSettingsPage } from "./board-settings.js";
import { BoardsPage } from "./boards.js";
import { ComparePage } from "./compare.js";
import { DraftPage } from "./draft.js";
import { GamesPage, GameTroubles } from "./games.js";
import { JobsPage } from "./jobs.js";
import { KeysPage } from "./keys.js";
import { PlayerRecordPage, PlayersPage } from "./players.js";
import { ProviderPage, ProvidersPage } from "./providers.js";
import { useZipDrop } from "./publishing.js";
import { QueuePage, RunsPage } from "./queue.js";
import { RejectionsPage } from "./rejections.js";
import { ReleasePage } from "./release.js";
import { ReverifyPage } from "./reverify.js";
import { AdminRunPage } from "./run.js";
import { session } from "./session.js";
import { SitePage } from "./site.js";
import { WebhookPage, WebhooksPage } from "./webhooks.js";
import { WordsPage } from "./words.js";

/**
 * @typedef {object} Section
 * @property {string} name
 * @property {string} [title] of its tab
 * @property {string} [under] the section whose tab stands for it, if it has none
 * @property {unknown} [list]
 * @property {unknown} [one]
 * @property {string[]} [roles] those that see it beside the owner
 */

/** @type {Section[]} */
const SECTIONS = [
  { name: "", title: "Queue", list: QueuePage, roles: ["moderator"] },
  { name: "runs", title: "Runs", list: RunsPage, one: AdminRunPage, roles: ["moderator"] },
  {
    name: "players",
    title: "Players",
    list: PlayersPage,
    one: PlayerRecordPage,
    roles: ["moderator"],
  },
  { name: "boards", title: "Boards", list: BoardsPage, one: BoardSettingsPage },
  { name: "levels", under: "boards", one: LevelSettingsPage },
  { name: "games", title: "Games", list: GamesPage, roles: ["publisher"] },
  { name: "releases", title: "Release", list: ReleasePage, one: ReleasePage, roles: ["publisher"] },
  { name: "drafts", under: "games", one: DraftPage, roles: ["publisher"] },
  {
    name: "reverify",
    title: "Reverify",
    list: ReverifyPage,
    one: ReverifyPage,
    roles: ["publisher"],
  },
  { name: "jobs", title: "Jobs", list: JobsPage, roles: ["publisher"] },
  {
    name: "rejections",
    title: "Rejections",
    list: RejectionsPage,
    roles: ["moderator", "publisher"],
  },
  { name: "site", title: "Site", list: SitePage },
  { name: "webhooks", title: "Webhooks", list: WebhooksPage, one: WebhookPage },
  { name: "providers", title: "Sign-in", list: ProvidersPage, one: ProviderPage },
  { name: "keys", title: "Keys", list: KeysPage },
  { name: "words", under: "players", list: WordsPage, roles: ["moderator"] },
  { name: "audit", title: "Audit log", list: AuditPage, roles: ["moderator"] },
  { name: "compare", under: "runs", one: ComparePage, roles: ["moderator"] },
];

function SignIn() {
  const action = useAction();
  return html`<form
    class="card stack sign-in"
    onSubmit=${submitted(({ token }) => action.run(() => session.signIn(token.trim())))}
  >
    <${Heading} title="Admin" />
    ${session.refused && !action.error && html`<p class="note warn" role="alert">The server no longer takes your token, so you were signed out. Sign in with a new one.</p>`}
    <label
      >Token <input name="token" type="password" required autocomplete="current-password"
    /></label>
    <p class="fine">
      It is your key, or <code>RUNJUDGE_ADMIN_TOKEN</code>, or else the file
      <code>admin-token</code> in the server's data folder. This tab keeps it until it is closed.
    </p>
    <${Problem} error=${action.error} />
    <button class="primary">Sign in</button>
  </form>`;
}

function NotYours() {
  return html`<${Heading} title="Not for this key" />
    <p>
      A key with the role ${session.key?.role} cannot use this page. Ask an owner if you need it.
    </p>`;
}

/** @param {{sections: Section[], current?: string}} props */
function Tabs({ sections, current }) {
  const strip = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(
    () =>
      strip.current
        ?.querySelector("[aria-current]")
        ?.scrollIntoView({ block: "nearest", inline: "center" }),
    [current, useWidth(strip)],
  );
  return html`<div class="admin-bar">
    <nav class="tabs" aria-label="Admin" ref=${strip}>
      ${sections
        .filter(({ title }) => title)
        .map(
          ({ name, title }) =>
            html`<${NavLink} href="/admin${name && "/"}${name}" current=${name === current}
              >${title}<//
            >`,
        )}
    </nav>
    <p class="fine signed-in">
      <bdi>${session.key?.name}</bdi> ·
      <button class="link" onClick=${() => session.signOut()}>Sign out</button>
    </p>
  </div>`;
}

/** @param {{segments: string[], query: import("../lib/types.js").Query}} props */
export function AdminPages({ segments: [name = "", id], query }) {
  useChanges(session);
  useZipDrop();
  if (!session.token) return html`<${SignIn} />`;
  const open = SECTIONS.filter(
    ({ roles = [] }) => session.has() || roles.some((role) => session.has(role)),
  );
  // A role that has no queue begins at its first page.
  const section = name
    ? SECTIONS.find((section) => section.name === name)
    : (open[0] ?? SECTIONS[0]);
  const page = section && !open.includes(section) ? NotYours : id ? section?.one : section?.list;
  return html`<${Tabs} sections=${open} current=${section?.under ?? section?.name} />
    ${name !== "games" && session.has("publisher") && html`<${GameTroubles} section=${name} />`}
    <${page ?? NotFound} id=${id} query=${query} />`;
}
