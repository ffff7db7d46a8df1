// The page as it is rendered: one flat tree, through open shadow roots and slots.

/** @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const slot = node instanceof Element || node instanceof Text ? node.assignedSlot : null;
  const parent = node.parentNode;
  return slot ?? (parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null);
}

/** @param {Element} element @returns {Iterable<Node>} */
export function childrenOf(element) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(":scope > summary");
  const children = [];
  for (let child = (element.shadowRoot ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/**
 * The element or its nearest ancestor that passes the test.
 * @param {Element | null} element @param {(element: Element) => unknown} test @returns {Element | null}
 */
export function closest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** @param {Element} outer @param {Element | null} inner @returns {boolean} */
export function encloses(outer, inner) {
  return closest(inner, (element) => element === outer) !== null;
}

/** @type {(Document | ShadowRoot)[] | null} */
let knownRoots = null;

/** The document and its open shadow roots. Nothing announces a new root, so they are known for one task only. */
export function roots() {
  if (knownRoots) return knownRoots;
  /** @type {(Document | ShadowRoot)[]} */
  const found = [document];
  for (const root of found) {
    const all = root.querySelectorAll("*");
    for (let index = 0; index < all.length; index++) {
      const shadow = all[index].shadowRoot;
      if (shadow) found.push(shadow);
    }
  }
  queueMicrotask(() => (knownRoots = null));
  return (knownRoots = found);
}

/** In the order of the flat tree. @param {string} selector @returns {Element[]} */
export function queryAll(selector) {
  const found = roots().flatMap((root) => [...root.querySelectorAll(selector)]);
  if (roots().length === 1 || found.length < 2) return found;
  const wanted = new Set(found);
  return [...descendants(document.documentElement)].filter((element) => wanted.has(element));
}

/** The element and all below it. @param {Element} element @returns {Generator<Element>} */
export function* descendants(element) {
  const pending = [element];
  for (let next = pending.pop(); next; next = pending.pop()) {
    yield next;
    const children = next instanceof HTMLDetailsElement ? [...next.children] : [...childrenOf(next)];
    for (const child of children.reverse()) if (child instanceof Element) pending.push(child);
  }
}

/** The elements that an attribute such as `aria-labelledby` names. @param {Element} element @param {string} attribute */
export function referenced(element, attribute) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = element.getAttribute(attribute)?.trim().split(/\s+/) ?? [];
  return ids.flatMap((id) => root.getElementById(id) ?? []);
}

/** @param {number} x @param {number} y @returns {Element | null} */
export function elementAt(x, y) {
  let found = document.elementFromPoint(x, y);
  while (found?.shadowRoot) {
    const inner = found.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === found || inner.getRootNode() !== found.shadowRoot) {
      // Slotted text belongs to the host, but is drawn by what lies under the point inside it.
      const drawn = found.shadowRoot.elementsFromPoint(x, y).find((other) => other.getRootNode() === found?.shadowRoot);
      return drawn ?? found;
    }
    found = inner;
  }
  return found;
}

/** @returns {Element | null} */
export function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** @param {Element} element @returns {HTMLLabelElement[]} */
export function labelsOf(element) {
  const labels = /** @type {{labels?: NodeListOf<HTMLLabelElement> | null}} */ (element).labels;
  return labels instanceof NodeList ? [...labels] : [];
}
