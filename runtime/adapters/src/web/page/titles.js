// A tooltip library takes an element's `title` away while the pointer is on it, or fills it in then. Neither makes it
// another element.

import { closest, targetOf } from "./dom.js";

/** `during` is unknown until the pointer presses or leaves. @type {WeakMap<Element, {before: string | null, during?: string | null}>} */
const hovered = new WeakMap();
/** @type {Element[]} */
let underPointer = [];

/** @param {Element} element @returns {string | null} */
export function titleOf(element) {
  const title = element.getAttribute("title");
  const known = hovered.get(element);
  return known && (known.during === undefined || known.during === title) ? known.before : title;
}

/** What changes a title after this is not the hover. */
function endHover() {
  for (const element of underPointer) {
    const known = hovered.get(element);
    if (known && known.during === undefined) known.during = element.getAttribute("title");
  }
  underPointer = [];
}

/** @param {Event} event */
function beginHover(event) {
  endHover();
  closest(targetOf(event), (element) => {
    hovered.set(element, { before: titleOf(element) });
    underPointer.push(element);
  });
}

export function watchTitles() {
  addEventListener("pointerover", beginHover, true);
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, endHover, true);
}
