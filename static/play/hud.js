// shmup's score, lives and boss bar, read from the first objects of its outliner.
import { number } from "../lib/format.js";
import { html } from "../lib/ui.js";

const HUD_OBJECTS = 4;
const MOST_PIPS = 6;

/** @param {import("../engine/core.js").Core} core */
export function readHud(core) {
  const objects = core.objects(HUD_OBJECTS);
  const of = (/** @type {string} */ type) => objects.filter((object) => object.type === type);
  return { game: of("game")[0].fields, ships: of("player"), boss: of("boss").at(0)?.fields };
}

/** @param {{kind: string, count: number}} props */
function Pips({ kind, count }) {
  const many = count > MOST_PIPS;
  return html`<span class="pips ${kind}" role="img" aria-label="${kind}: ${count}">
    ${Array.from({ length: many ? 1 : count }, () => html`<i />`)}${many && `×${count}`}
  </span>`;
}

/** @param {{core: import("../engine/core.js").Core, children?: unknown}} props */
export function Hud({ core, children }) {
  const { game, ships, boss } = readHud(core);
  return html`<div class="hud">
    <div class="hud-line">
      <div>
        <div class="hud-score">${number(core.score())}</div>
        ${
          game.chain > 1 &&
          html`<div class="hud-chain">chain ${game.chain} ×${game.multiplier}</div>`
        }
        ${children}
      </div>
      <div>stage ${game.loop > 1 && `${game.loop}-`}${game.stage}</div>
    </div>
    ${
      boss &&
      html`<div class="hud-boss">
        <meter
          value=${boss.health}
          max=${boss.max_health}
          aria-label="Boss health"
        />${boss.seconds_left}
      </div>`
    }
    ${game.warning > 0 && html`<div class="hud-warning">Warning</div>`}
    <div class="hud-line hud-foot">
      ${ships.map(
        ({ fields }) =>
          html`<div>
            <${Pips} kind="lives" count=${fields.lives} />
            <${Pips} kind="bombs" count=${fields.bombs} />
            <${Pips} kind="power" count=${fields.power} />
          </div>`,
      )}
    </div>
  </div>`;
}
