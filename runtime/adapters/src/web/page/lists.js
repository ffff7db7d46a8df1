// Tells which lists draw only the rows in view.

import { descendants, encloses, queryAll, textNodes } from "./dom.js";
import { hasArea, isVisible, rectOfText } from "./visibility.js";

const FEWEST_ROWS = 3;

/** @typedef {{scroller: Element, box: Element}} List `box` holds its rows, and is the scroller unless the page scrolls it */

/** @param {Element} element */
export const overflows = (element) => element.scrollHeight > element.clientHeight + 1;

/** Largest first. @returns {Element[]} */
export function innerScrollers() {
  const scrolls = (/** @type {Element} */ element) =>
    overflows(element) &&
    element !== document.scrollingElement &&
    /auto|scroll/.test(getComputedStyle(element).overflowY);
  const scrollers = queryAll("*").filter((element) => scrolls(element) && isVisible(element));
  return scrollers.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight);
}

/** The part of the page that scrolls: the document, or else its largest scroller. @returns {Element | null} */
export function mainScroller() {
  if (!document.scrollingElement || overflows(document.scrollingElement)) return document.scrollingElement;
  return innerScrollers()[0] ?? null;
}

/** Whether rows fill the view while much of the room to scroll is blank. @param {List} list */
function isPartlyDrawn({ scroller, box }) {
  const view = scroller.clientHeight;
  const blankAllowed = 0.75 * view;
  if (box.scrollHeight - view <= blankAllowed || box instanceof HTMLTextAreaElement) return false;
  const tops = new Set();
  let [first, last] = [Infinity, -Infinity];
  /** Says whether enough has been seen to rule it out. @param {DOMRect} rect */
  const add = (rect) => {
    if (!hasArea(rect)) return false;
    tops.add(Math.round(rect.top));
    [first, last] = [Math.min(first, rect.top), Math.max(last, rect.bottom)];
    return box.scrollHeight - (last - first) <= blankAllowed;
  };
  let end = box;
  while (end.lastElementChild) end = end.lastElementChild;
  // Most lists are ruled out by their first and last texts.
  for (const [text] of textNodes(end)) add(rectOfText(text));
  for (const [text] of textNodes(box)) if (add(rectOfText(text))) return false;
  for (const part of descendants(box)) {
    if (part.matches("img,svg,canvas,video,iframe,input,textarea") && add(part.getBoundingClientRect())) return false;
  }
  return tops.size >= FEWEST_ROWS && last - first >= view / 2;
}

/** @returns {List[]} */
function partlyDrawnLists() {
  const lists = innerScrollers().map((scroller) => ({ scroller, box: scroller }));
  const page = document.scrollingElement;
  if (page && overflows(page)) {
    const isTall = (/** @type {Element} */ box) =>
      box.childElementCount >= FEWEST_ROWS &&
      box.clientHeight > 2 * innerHeight &&
      !lists.some((it) => encloses(it.box, box));
    lists.push(
      ...queryAll('[style*="height"]')
        .filter(isTall)
        .map((box) => ({ scroller: page, box })),
    );
  }
  return lists.filter(isPartlyDrawn);
}

/** Those that hold more of what is in `root` than they have drawn. One row of such a list is whole. @param {Element | null} root */
export function listsOfUndrawnRows(root) {
  const concerns = (/** @type {List} */ { scroller, box }) =>
    !root || encloses(root, box) || (encloses(box, root) && root.clientHeight > scroller.clientHeight);
  return partlyDrawnLists().filter(concerns);
}
