// Shadow trees. The document's own observers, sheets and hit tests stop at their hosts.
import { wrap } from "../frame/patch.js";

/** @type {WeakMap<Element, ShadowRoot>} Closed ones too. */
const rootOfHost = new WeakMap();
/** @type {Set<WeakRef<ShadowRoot>>} */
const shadowRoots = new Set();
/** @type {((root: ShadowRoot) => void)[]} */
const rootListeners = [];

/** @param {Element} host */
export const shadowOf = (host) => rootOfHost.get(host);

/** @param {Element} element @returns {Element | null} */
export const parentOf = ({ parentElement, parentNode }) =>
  parentElement ?? (parentNode instanceof ShadowRoot ? parentNode.host : null);

/** @param {Element | null | undefined} element */
export function withAncestors(element) {
  const chain = [];
  for (; element; element = parentOf(element)) chain.push(element);
  return chain;
}

/** The document, and then the shadow trees in it, by age. */
export function shownTrees() {
  /** @type {(Document | ShadowRoot)[]} */
  const trees = [document];
  for (const reference of shadowRoots) {
    const root = reference.deref();
    if (!root) shadowRoots.delete(reference);
    else if (root.isConnected) trees.push(root);
  }
  return trees;
}

/** @param {(root: ShadowRoot) => void} hear is given each shadow tree as it is made */
export function watchShadows(hear) {
  rootListeners.push(hear);
}

export function installShadows() {
  wrap(Element.prototype, "attachShadow", (attach) => {
    return function (options) {
      const root = attach.call(this, options);
      rootOfHost.set(this, root);
      shadowRoots.add(new WeakRef(root));
      for (const hear of rootListeners) hear(root);
      return root;
    };
  });
}
