// What a dialog has put in the background. It is still visible, but a step means what is in front.

import { closest, encloses, queryAll } from "./dom.js";
import { isVisible } from "./visibility.js";

/** The modal dialog in front, native or not. @returns {Element | undefined} */
export function openModal() {
  const isOnScreen = (/** @type {Element} */ modal) => {
    const { top, bottom, left, right } = modal.getBoundingClientRect();
    return bottom >= 0 && right >= 0 && top < innerHeight && left < innerWidth;
  };
  return queryAll("dialog:modal, [aria-modal=true]").findLast((modal) => isVisible(modal) && isOnScreen(modal));
}

/** @param {Element} element */
export function isSetAside(element) {
  return element.hasAttribute("inert") || element.getAttribute("aria-hidden") === "true";
}

/** @param {Element} element @param {Element | undefined} modal */
export function isBehind(element, modal) {
  return (modal !== undefined && !encloses(modal, element)) || closest(element, isSetAside) !== null;
}
