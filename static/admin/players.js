// Finding a player, and a player's record.
import { date } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { Await, Facts, Heading, Pager, PlayerLink, Table } from "../lib/parts.js";
import { path, withQuery } from "../lib/router.js";
import { html } from "../lib/ui.js";
import { AuditTable } from "./audit.js";
import { CsvButton, Decisions, playerDecision, Search } from "./parts.js";
import { PlayerAccount } from "./player-account.js";
import { RunList } from "./queue.js";
import { admin } from "./session.js";

/**
 * @typedef {import("../lib/types.js").Player} Player
 * @typedef {import("../lib/types.js").Query} Query
 */

/** @type {import("../lib/parts.js").Column<Player>[]} */
const COLUMNS = [
  { name: "Player", cell: (player) => html`<${PlayerLink} player=${player} under="/admin" />` },
  { name: "External id", class: "wide-only", cell: (player) => player.external_id },
  {
    name: "Since",
    class: "end muted",
    cell: (player) => player.created_at && date(player.created_at),
  },
];

/** @param {{query: Query}} props */
export function PlayersPage({ query }) {
  const route = withQuery("/players", { search: query.search, cursor: query.cursor });
  return html`<${Heading} title="Players">
      <${Search} name="search" label="Part of a name, or an id" query=${query} />
      <a class="button" href="/admin/words">Refused words</a>
    <//>
    <${Await} for=${useLoad(() => admin(route), [route])}>
      ${(/** @type {{players: Player[], next: string | null}} */ { players, next }) =>
        html`<${Table}
            name="Players"
            columns=${COLUMNS}
            rows=${players}
            empty=${query.search ? "No name has that in it, and it is nobody's id. Try fewer letters." : "Nobody has played yet."}
          />
          <${Pager} query=${query} next=${next} />`}
    <//>`;
}

/** @param {{id: string, query: Query}} props */
export function PlayerRecordPage({ id, query }) {
  const loaded = useLoad(
    () => Promise.all([admin(path`/players/${id}`), admin(path`/audit?player=${id}`)]),
    [id],
  );
  /** @param {[Player, {events: import("../lib/types.js").AuditEvent[], next: ?string}]} value */
  const show = ([player, { events, next }]) =>
    html`<${Heading} title=${player.name} trail=${[["/admin/players", "Players"]]}>
        <${Decisions} decisions=${[playerDecision(player)]} made=${loaded.reload} />
        <${CsvButton} list="runs" filters=${{ player: id }} />
      <//>
      <div class="card">
        <${Facts}
          items=${[
            [
              "Standing",
              html`<span class="tag" data-tone=${player.banned ? "bad" : "good"}
                >${player.banned ? "banned" : "not banned"}</span
              >`,
            ],
            ["Kind", player.guest ? "guest" : "registered"],
            ["Since", player.created_at && date(player.created_at)],
            ["External id", player.external_id],
            ["Id", html`<code>${player.id}</code>`],
          ]}
        />
      </div>
      <${PlayerAccount} player=${player} changed=${loaded.reload} />
      <h2>Runs</h2>
      <${RunList} filters=${{ player: id }} query=${query} stamp=${events[0]?.id} />
      <h2>History</h2>
      <${AuditTable} events=${events} />
      ${next && html`<p><a href=${path`/admin/audit?player=${id}`}>The whole history</a></p>`}`;
  return html`<${Await} for=${loaded}>${show}<//>`;
}
