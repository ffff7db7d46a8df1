// Long lists draw only the rows in view, and endless ones fetch more as they are scrolled. What they have not drawn
// can be found only by scrolling through them.

import { descendants, encloses, queryAll, textNodes } from "./dom.js";
import { forgetSights, hasArea, isVisible, rectOfText } from "./visibility.js";

/** Each move keeps this much of the last view, so that no row falls between two. */
const SHARE_OF_A_VIEW = 0.9;
const FEWEST_ROWS = 3;
/** A list that has drawn nothing by then had the rows ready, or has none to draw. */
const LONGEST_REDRAW_MS = 400;

/** @typedef {{scroller: Element, box: Element}} List `box` holds its rows, and is the scroller unless the page scrolls it */

/** @param {Element} element */
const overflows = (element) => element.scrollHeight > element.clientHeight + 1;

/** Largest first. @returns {Element[]} */
function innerScrollers() {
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
export function partlyDrawnBoxes(root) {
  const concerns = (/** @type {List} */ { scroller, box }) =>
    !root || encloses(root, box) || (encloses(box, root) && root.clientHeight > scroller.clientHeight);
  return partlyDrawnLists()
    .filter(concerns)
    .map(({ box }) => box);
}

/** @typedef {{scroller: Element, start: number, hasWrapped: boolean, heightAtEnd: number, isPartlyDrawn: boolean}} Pass */

/** The scrollers that the search has yet to go through, the current one first. @type {Pass[]} */
let passes = [];

/**
 * Begins a search, and gives how many views it will take.
 * @param {boolean} onlyPartlyDrawn false to go through every scroller, as for a list that fetches more at its end
 */
export function startSweep(onlyPartlyDrawn) {
  const partlyDrawn = partlyDrawnLists().map(({ scroller }) => scroller);
  const others = onlyPartlyDrawn ? [] : [...innerScrollers(), document.scrollingElement ?? document.documentElement];
  passes = [...new Set([...partlyDrawn, ...others])].filter(overflows).map((scroller) => ({
    scroller,
    start: scroller.scrollTop,
    hasWrapped: false,
    heightAtEnd: 0,
    isPartlyDrawn: partlyDrawn.includes(scroller),
  }));
  const views = ({ scroller } = passes[0]) =>
    Math.ceil(scroller.scrollHeight / (scroller.clientHeight * SHARE_OF_A_VIEW));
  return passes.reduce((sum, pass) => sum + views(pass), 0);
}

/** @param {Pass} pass @param {number} top @returns {Promise<void>} once it has been drawn there */
function moveTo({ scroller, isPartlyDrawn }, top) {
  return new Promise((resolve) => {
    const finish = () => {
      observer.disconnect();
      clearTimeout(timer);
      resolve();
    };
    const observer = new MutationObserver(finish);
    observer.observe(scroller, { subtree: true, childList: true, characterData: true });
    const timer = setTimeout(finish, isPartlyDrawn ? LONGEST_REDRAW_MS : 0);
    scroller.scrollTo({ top, behavior: "instant" });
    forgetSights();
  });
}

/**
 * Moves on by one view: down from where a scroller stood, then from its top, and at last back to where it stood.
 * `end` means that a scroller is at its end, and may be fetching more.
 * @returns {Promise<"moved" | "end" | "done">}
 */
export async function sweepOn() {
  const [pass] = passes;
  if (!pass) return "done";
  const { scroller, start } = pass;
  const isAtEnd = scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 2;
  const next = scroller.scrollTop + scroller.clientHeight * SHARE_OF_A_VIEW;
  if (isAtEnd && !pass.hasWrapped && pass.heightAtEnd < scroller.scrollHeight) {
    pass.heightAtEnd = scroller.scrollHeight;
    return "end";
  }
  if (isAtEnd && !pass.hasWrapped && start > 0) {
    pass.hasWrapped = true;
    await moveTo(pass, 0);
  } else if (isAtEnd || !scroller.isConnected || (pass.hasWrapped && next >= start)) {
    passes.shift();
    await moveTo(pass, start);
  } else await moveTo(pass, next);
  return "moved";
}
