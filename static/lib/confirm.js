import { useAction } from "./hooks.js";
import { Dialog, Problem, submitted } from "./parts.js";
import { html } from "./ui.js";

/**
 * Asks before something is done, and stays open with the error if it fails.
 * @param {object} props
 * @param {string} props.title
 * @param {string} props.verb
 * @param {(fields: Record<string, string>) => Promise<unknown>} props.act
 * @param {() => void} props.close
 * @param {unknown} props.children words, and any fields
 */
export function Confirm({ title, verb, act, close, children }) {
  const action = useAction();
  const submit = submitted((fields) => action.run(() => act(fields).then(close)));
  return html`<${Dialog} title=${title} close=${close}>
    <form class="stack" onSubmit=${submit}>
      ${children}
      <${Problem} error=${action.error} />
      <div class="row">
        <button type="button" onClick=${close}>Cancel</button>
        <button class="primary" aria-disabled=${action.busy}>${verb}</button>
      </div>
    </form>
  <//>`;
}
