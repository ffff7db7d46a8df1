// Long lists and wide grids draw only what is in view, and endless lists fetch more as they are scrolled. A sweep
// scrolls through them, one view at a time.

import { scrollersOfUndrawnColumns, sidewaysStops } from "./columns.js";
import { encloses } from "./dom.js";
import { innerScrollers, listsOfUndrawnRows, overflows } from "./lists.js";
import { forgetSights } from "./visibility.js";

/** Each move keeps this much of the last view, so that no row falls between two. */
const SHARE_OF_A_VIEW = 0.9;
/** A list that has drawn nothing by then had the rows ready, or has none to draw. */
const LONGEST_REDRAW_MS = 400;

/** @typedef {{scroller: Element, left: number}} Stop */
/**
 * One scroller, from top to bottom. Each of its views is also swept sideways, through `stops`.
 * @typedef {{scroller: Element, start: number, hasWrapped: boolean, heightAtEnd: number, isPartlyDrawn: boolean, stops: Stop[]}} Pass
 */

/** The scrollers that the search has yet to go through, the current one first. @type {Pass[]} */
let passes = [];
/** The sideways moves that come before the next move down. @type {Stop[]} */
let stopsAhead = [];

/** @param {Element} scroller @returns {Stop[]} */
const stopsOf = (scroller) => sidewaysStops(scroller, SHARE_OF_A_VIEW).map((left) => ({ scroller, left }));

/**
 * Begins a search, and gives how many views it will take.
 * @param {boolean} onlyPartlyDrawn false to go through every scroller, as for a list that fetches more at its end
 * @param {Element | null} root the element whose content is searched
 */
export function startSweep(onlyPartlyDrawn, root) {
  const partlyDrawn = listsOfUndrawnRows(root).map(({ scroller }) => scroller);
  const others = onlyPartlyDrawn ? [] : [...innerScrollers(), document.scrollingElement ?? document.documentElement];
  const stops = scrollersOfUndrawnColumns(root).flatMap(stopsOf);
  passes = [...new Set([...partlyDrawn, ...others])].filter(overflows).map((scroller) => {
    const isPartlyDrawn = partlyDrawn.includes(scroller);
    const isOfIt = (/** @type {Stop} */ stop) => encloses(scroller, stop.scroller) || encloses(stop.scroller, scroller);
    const own = isPartlyDrawn ? stops.filter(isOfIt) : [];
    return { scroller, start: scroller.scrollTop, hasWrapped: false, heightAtEnd: 0, isPartlyDrawn, stops: own };
  });
  stopsAhead = stops;
  const views = (/** @type {Pass} */ { scroller, stops }) =>
    Math.ceil(scroller.scrollHeight / (scroller.clientHeight * SHARE_OF_A_VIEW)) * (1 + stops.length);
  return passes.reduce((sum, pass) => sum + views(pass), stops.length);
}

/** @param {Element} scroller @param {ScrollToOptions} place @param {boolean} redraws @returns {Promise<void>} once it has been drawn there */
function moveTo(scroller, place, redraws) {
  return new Promise((resolve) => {
    const finish = () => {
      observer.disconnect();
      clearTimeout(timer);
      resolve();
    };
    const observer = new MutationObserver(finish);
    observer.observe(scroller, { subtree: true, childList: true, characterData: true });
    const timer = setTimeout(finish, redraws ? LONGEST_REDRAW_MS : 0);
    scroller.scrollTo({ ...place, behavior: "instant" });
    forgetSights();
  });
}

/**
 * Moves on by one view: down from where a scroller stood, then from its top, and at last back to where it stood.
 * `end` means that a scroller is at its end, and may be fetching more.
 * @returns {Promise<"moved" | "end" | "done">}
 */
export async function sweepOn() {
  const stop = stopsAhead.shift();
  if (stop) {
    await moveTo(stop.scroller, { left: stop.left }, true);
    return "moved";
  }
  const [pass] = passes;
  if (!pass) return "done";
  const { scroller, start } = pass;
  const isAtEnd = scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 2;
  const next = scroller.scrollTop + scroller.clientHeight * SHARE_OF_A_VIEW;
  if (isAtEnd && !pass.hasWrapped && pass.heightAtEnd < scroller.scrollHeight) {
    pass.heightAtEnd = scroller.scrollHeight;
    return "end";
  }
  let top = next;
  if (isAtEnd && !pass.hasWrapped && start > 0) {
    pass.hasWrapped = true;
    top = 0;
  } else if (isAtEnd || !scroller.isConnected || (pass.hasWrapped && next >= start)) {
    passes.shift();
    await moveTo(scroller, { top: start }, pass.isPartlyDrawn);
    return "moved";
  }
  stopsAhead = [...pass.stops];
  await moveTo(scroller, { top }, pass.isPartlyDrawn);
  return "moved";
}
