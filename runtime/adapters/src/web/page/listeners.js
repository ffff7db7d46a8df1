// Which elements listen for a press. Only the hooks in the page's own world can tell.

import { askHooks } from "./dom.js";

/** @param {Element} root @returns {Set<EventTarget>} */
export function listenersBelow(root) {
  /** @type {Set<EventTarget>} */
  const listening = new Set();
  const hear = (/** @type {Event} */ answer) => listening.add(answer.composedPath()[0]);
  addEventListener("yam:listens", hear, true);
  askHooks("who-listens", root);
  removeEventListener("yam:listens", hear, true);
  return listening;
}
