// Where elements are to be seen, for drawing on a picture of the page.

import { parentOf, styleOf } from "./dom.js";
import { standIn } from "./standins.js";

/** The part of its box that no scrolling box around it cuts off. @param {Element} element @returns {number[] | null} */
function shownBox(element) {
  let { left, top, right, bottom } = element.getBoundingClientRect();
  for (let inner = element, outer = parentOf(inner); outer; inner = outer, outer = parentOf(outer)) {
    if (outer === document.body || styleOf(inner).position === "fixed") break;
    if (!/auto|scroll/.test(styleOf(outer).overflow)) continue;
    const around = outer.getBoundingClientRect();
    [left, top] = [Math.max(left, around.left), Math.max(top, around.top)];
    [right, bottom] = [Math.min(right, around.right), Math.min(bottom, around.bottom)];
  }
  return right > left && bottom > top ? [left, top, right - left, bottom - top] : null;
}

/** @param {Element[]} elements @returns {(number[] | null)[]} */
export const shownBoxes = (elements) => elements.map((element) => shownBox(standIn(element)));
