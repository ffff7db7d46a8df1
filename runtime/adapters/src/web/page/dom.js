// The page as it is rendered: one flat tree, through shadow roots and slots.

/** By host. @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();

/** @param {ShadowRoot} root */
export function adoptClosedRoot(root) {
  closedRoots.set(root.host, root);
}

/** Open or closed. @param {Element} element @returns {ShadowRoot | undefined} */
export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

/** @type {WeakMap<Element, CSSStyleDeclaration>} */
const styles = new WeakMap();

/** A computed style is live, so one for each element serves for good. @param {Element} element */
export function styleOf(element) {
  let style = styles.get(element);
  if (!style) styles.set(element, (style = getComputedStyle(element)));
  return style;
}

/** The browser names only the slots of open roots. @param {Node} node @returns {Element | undefined} */
function slotOf(node) {
  if ((node instanceof Element || node instanceof Text) && node.assignedSlot) return node.assignedSlot;
  const closed = node.parentElement && closedRoots.get(node.parentElement);
  return closed ? [...closed.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(node)) : undefined;
}

/** @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = node.parentNode;
  return slotOf(node) ?? (parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null);
}

/** @param {Element} element @returns {Iterable<Node>} */
export function childrenOf(element) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(":scope > summary");
  const children = [];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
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

/** The document and its shadow roots. Nothing announces a new root, so they are known for one task only. */
export function roots() {
  if (knownRoots) return knownRoots;
  /** @type {(Document | ShadowRoot)[]} */
  const found = [document];
  for (const root of found) {
    const all = root.querySelectorAll("*");
    for (let index = 0; index < all.length; index++) {
      const shadow = shadowOf(all[index]);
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
  for (let root = found && shadowOf(found); root; root = found && shadowOf(found)) {
    const inner = root.elementFromPoint(x, y);
    if (inner?.getRootNode() !== root) {
      // Slotted text belongs to the host, but is drawn by what lies under the point inside it.
      return root.elementsFromPoint(x, y).find((other) => other.getRootNode() === root) ?? found;
    }
    found = inner;
  }
  return found;
}

/** @returns {Element | null} */
export function focused() {
  let element = document.activeElement;
  while (element) {
    const inner = shadowOf(element)?.activeElement;
    if (!inner) break;
    element = inner;
  }
  return element;
}

/** The element that an event is for, which its own `target` hides when that is in a shadow root. @param {Event} event */
export function targetOf(event) {
  const first = event.composedPath().find((target) => target instanceof Element) ?? null;
  if (!first || !shadowOf(first)) return first;
  const inner = event instanceof MouseEvent ? elementAt(event.x, event.y) : focused();
  return encloses(first, inner) ? inner : first;
}

/** Asks the hooks in the page's own world, which cancel the event to say yes. @param {string} question @param {EventTarget} about */
export function askHooks(question, about = window) {
  return !about.dispatchEvent(new Event(`yam:${question}`, { cancelable: true, composed: true }));
}

/** Each root's labels by their controls, until the page's scripts run again. @type {Map<Node, Map<Element, HTMLLabelElement[]>>} */
const labelIndexes = new Map();

/** The browser's own `labels` goes through the whole document for each control. @param {Element} element @returns {HTMLLabelElement[]} */
export function labelsOf(element) {
  const root = /** @type {Document | ShadowRoot | Element} */ (element.getRootNode());
  let index = labelIndexes.get(root);
  if (!index) {
    if (labelIndexes.size === 0) queueMicrotask(() => labelIndexes.clear());
    index = new Map();
    for (const label of root.querySelectorAll("label")) {
      if (label.control) index.set(label.control, [...(index.get(label.control) ?? []), label]);
    }
    labelIndexes.set(root, index);
  }
  return index.get(element) ?? [];
}

/**
 * The text nodes below an element, each with the element that holds it.
 * @param {Element} root @param {boolean} [withBlank] also those that are only white space
 * @returns {Generator<[Text, Element]>}
 */
export function* textNodes(root, withBlank = false) {
  for (const element of descendants(root)) {
    for (const child of childrenOf(element)) {
      if (child instanceof Text && (withBlank || child.data.trim())) yield [child, element];
    }
  }
}
