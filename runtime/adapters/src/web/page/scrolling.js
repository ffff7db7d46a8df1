// Scrolls what is inside an element to one end.

import { descendants } from "./dom.js";

/** @param {Element} element */
function scrolls(element) {
  return element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(element).overflowY);
}

/** @param {Element} element @param {boolean} toBottom */
export function scrollInside(element, toBottom) {
  const [scroller] = [element, ...descendants(element)].filter(scrolls).sort((a, b) => b.clientHeight - a.clientHeight);
  // An element with no scroll bar of its own is scrolled by whatever is around it.
  if (!scroller) return element.scrollIntoView({ block: toBottom ? "end" : "start", behavior: "instant" });
  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  // A list that is drawn from its end has its top at a negative place.
  scroller.scrollTo({ top: (toBottom ? 1 : -1) * scroller.scrollHeight, behavior: "instant" });
}
