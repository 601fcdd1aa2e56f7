// The words that no new name may have.
import { useAction, useLoad } from "../lib/hooks.js";
import { Await, Heading, Problem, submitted } from "../lib/parts.js";
import { html, useState } from "../lib/ui.js";
import { admin } from "./session.js";

const LISTS = Object.entries({
  words: "Refused anywhere in a name",
  whole_words: "Refused as words of their own",
});

export function WordsPage() {
  const [saved, setSaved] = useState(false);
  const saving = useAction();
  const save = (/** @type {Record<string, string>} */ lists) =>
    saving.run(() => admin("/refused-words", "PUT", lists).then(() => setSaved(true)));
  const show = (/** @type {Record<string, string[]>} */ lists) =>
    html`<form class="card stack" onSubmit=${submitted(save)} onInput=${() => setSaved(false)}>
      <p>
        One on a line. Case, accents, look-alikes and digits for letters are seen through. Names
        that exist already stay.
      </p>
      <div class="pair">
        ${LISTS.map(
          ([name, label]) =>
            html`<label>
              ${label} <textarea name=${name} rows="12" defaultValue=${lists[name].join("\n")} />
            </label>`,
        )}
      </div>
      <${Problem} error=${saving.error} />
      <div class="row">
        <button class="primary" aria-disabled=${saving.busy}>Save</button>
        <span role="status">${saved && "Saved."}</span>
      </div>
    </form>`;
  return html`<${Heading} title="Refused words" trail=${[["/admin/players", "Players"]]} />
    <${Await} for=${useLoad(() => admin("/refused-words"), [])}>${show}<//>`;
}
