// A single-page application follows a link, or changes its address, before it has drawn the next view. What was on
// the page until then may belong to the view that is on its way out.

import { closest } from "./dom.js";

/** By then the next view has come, or is not coming. */
const LONGEST_CHANGE_MS = 5000;

/** @type {{added: WeakSet<Node>, changed: WeakSet<Node>, observer: MutationObserver, timer: ReturnType<typeof setTimeout>} | null} */
let change = null;

function endChange() {
  change?.observer.disconnect();
  clearTimeout(change?.timer);
  change = null;
}

function beginChange() {
  endChange();
  const [added, changed] = [new WeakSet(), new WeakSet()];
  const observer = new MutationObserver((records) => {
    for (const { target, addedNodes } of records) {
      addedNodes.forEach((node) => added.add(node));
      changed.add(target instanceof Text ? (target.parentNode ?? target) : target);
    }
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  change = { added, changed, observer, timer: setTimeout(endChange, LONGEST_CHANGE_MS) };
}

/** @param {MouseEvent} event */
function onClick(event) {
  const link = event.composedPath().find((target) => target instanceof HTMLAnchorElement);
  // A link to `#` is a button. If it does change the address, that is heard of by itself.
  if (link?.getAttribute("href") === "#") return;
  if (link?.protocol === location.protocol && link.href.replace(/#$/, "") !== location.href) beginChange();
}

export function watchViews() {
  addEventListener("click", onClick, true);
  globalThis.navigation?.addEventListener("currententrychange", ({ from }) => {
    if (from.url !== location.href) beginChange();
  });
}

/** Says so once for each change of view. With no elements given, it speaks of the whole page. @param {Element[] | null} elements */
export function mayBeLeaving(elements) {
  if (!change) return false;
  const { added, changed } = change;
  // A message may be shown only for as long as the change takes. A control that is restyled is still the old one.
  const isNews = (/** @type {Element} */ element) =>
    closest(element, (outer) => added.has(outer)) !== null ||
    (changed.has(element) && element instanceof HTMLElement && element.tabIndex < 0);
  if (elements?.every(isNews)) return false;
  endChange();
  return true;
}
