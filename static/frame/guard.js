// The first script of every page of a game. A Content-Security-Policy does not reach WebRTC, and
// not every browser knows the header that does. So the page loses the means to use it, and can run
// no script in an inner frame, where it would have them again.
//
// The game can replace any method later, so all that is used then is taken now.
(() => {
  for (const name of Object.getOwnPropertyNames(window))
    if (/^(webkit|moz)?RTC/.test(name)) Reflect.deleteProperty(window, name);

  /** @param {any} owner @param {string} name @returns {(self: unknown, ...args: any[]) => any} */
  function take(owner, name) {
    const { get, value } = Object.getOwnPropertyDescriptor(owner.prototype, name) ?? {};
    return Function.prototype.call.bind(get ?? value);
  }
  const [addedNodes, changedNode] = ["addedNodes", "target"].map((name) =>
    take(MutationRecord, name),
  );
  const countOf = take(NodeList, "length");
  const typeOf = take(Node, "nodeType");
  const [matches, findAll, removeAttribute, attachShadow] = [
    "matches",
    "querySelectorAll",
    "removeAttribute",
    "attachShadow",
  ].map((name) => take(Element, name));
  const observe = take(MutationObserver, "observe");
  const search = take(RegExp, "exec");
  const slice = take(String, "slice");
  const [ELEMENT, FRAMES] = [Node.ELEMENT_NODE, ":is(iframe, frame):is([src], [srcdoc])"];

  /** A frame begins to load only in a later task. @param {Element} frame */
  function empty(frame) {
    removeAttribute(frame, "src");
    removeAttribute(frame, "srcdoc");
  }

  /** @param {Node} node @param {boolean} deep */
  function emptyFrames(node, deep) {
    if (typeOf(node) !== ELEMENT) return;
    if (matches(node, FRAMES)) empty(/** @type {Element} */ (node));
    if (!deep) return;
    const frames = findAll(node, FRAMES);
    for (let i = 0; i < countOf(frames); i++) empty(frames[i]);
  }

  /** @param {MutationRecord[]} records */
  function hear(records) {
    for (let i = 0; i < records.length; i++) {
      const added = addedNodes(records[i]);
      if (countOf(added) === 0) emptyFrames(changedNode(records[i]), false);
      for (let j = 0; j < countOf(added); j++) emptyFrames(added[j], true);
    }
  }

  const CHANGES = { __proto__: null, subtree: true, childList: true, attributes: true };
  const observer = new MutationObserver(hear);
  observe(observer, document, CHANGES);

  // An observer sees into no shadow tree that it was not given. So none may come from markup, or
  // from copying.
  /** @param {ShadowRootInit} options */
  Element.prototype.attachShadow = function ({ mode, delegatesFocus, slotAssignment }) {
    const root = attachShadow(this, { __proto__: null, mode, delegatesFocus, slotAssignment });
    observe(observer, root, CHANGES);
    return root;
  };
  for (const owner of [Document, Element.prototype, ShadowRoot.prototype])
    for (const name of ["parseHTML", "parseHTMLUnsafe", "setHTML", "setHTMLUnsafe"])
      Reflect.deleteProperty(owner, name);

  const WORD = "shadowrootmode";
  const beginnings = [...WORD].map((_, i) => WORD.slice(0, i + 1)).join("|");
  /** The word, or as much of it as later text could complete. */
  const SHADOW_MARKUP = new RegExp(`${WORD}|(?<=^|[\\s"'/])(${beginnings})$`, "i");
  for (const name of ["write", "writeln"]) {
    const write = take(Document, name);
    /** @type {any} */ (Document.prototype)[name] = function (/** @type {unknown[]} */ ...pieces) {
      let text = "";
      for (let i = 0; i < pieces.length; i++) text += `${pieces[i]}`;
      for (let found; (found = search(SHADOW_MARKUP, text));) {
        const gap = found[1] ? text.length : found.index + WORD.length - 1;
        text = `${slice(text, 0, gap)} ${slice(text, gap)}`;
      }
      write(this, text);
    };
  }
})();
