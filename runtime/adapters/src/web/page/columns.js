// A wide grid may draw only the columns in view. The others can be found only by scrolling sideways.

import { closest, encloses, queryAll } from "./dom.js";
import { isVisible } from "./visibility.js";

const CELL = "[role=gridcell], [role=cell], [role=rowheader]";
const GRID = "[role=grid], [role=treegrid], [role=table]";
/** A blank stretch of a row that is wider than this, in pixels, could be a column. */
const WIDEST_GAP = 40;

/** @param {Element} element */
const scrollsSideways = (element) =>
  element.scrollWidth > element.clientWidth + 1 && /auto|scroll/.test(getComputedStyle(element).overflowX);

/** @param {Element} scroller */
const startsAtTheRight = (scroller) => getComputedStyle(scroller).direction === "rtl";

/** Whether the row's cells leave part of the room to scroll blank. @param {Element} row @param {Element} scroller */
function hasAGap(row, scroller) {
  const hidden = startsAtTheRight(scroller) ? scroller.scrollWidth - scroller.clientWidth : 0;
  const start = scroller.getBoundingClientRect().left + scroller.clientLeft - scroller.scrollLeft - hidden;
  const cells = [...row.querySelectorAll(CELL)].map((cell) => cell.getBoundingClientRect());
  let drawnUpTo = start;
  for (const { left, right } of cells.sort((a, b) => a.left - b.left)) {
    if (left - drawnUpTo > WIDEST_GAP) return true;
    drawnUpTo = Math.max(drawnUpTo, right);
  }
  return start + scroller.scrollWidth - drawnUpTo > WIDEST_GAP;
}

/** Whether a row of the scroller's grid is in `root`, or is `root`. One cell is whole. @param {Element} scroller @param {Element} root */
function concerns(scroller, root) {
  if (encloses(root, scroller)) return true;
  const grid = root.closest(GRID);
  return grid !== null && !root.closest(CELL) && (encloses(grid, scroller) || encloses(scroller, grid));
}

/** The scrollers in which no row has all its cells. @param {Element | null} root @returns {Element[]} */
export function scrollersOfUndrawnColumns(root) {
  /** @type {Map<Element, boolean>} */
  const lacksColumns = new Map();
  for (const row of queryAll("[role=row]").filter((row) => row.querySelector(CELL))) {
    const scroller = closest(row, (outer) => lacksColumns.has(outer) || (outer !== row && scrollsSideways(outer)));
    if (scroller && lacksColumns.get(scroller) !== false) lacksColumns.set(scroller, hasAGap(row, scroller));
  }
  const lacking = [...lacksColumns.keys()].filter((scroller) => lacksColumns.get(scroller) && isVisible(scroller));
  return lacking.filter((scroller) => !root || concerns(scroller, root));
}

/**
 * The places to scroll to, so that each column has been in view. The last is where the scroller stands now.
 * @param {Element} scroller @param {number} shareOfAView @returns {number[]}
 */
export function sidewaysStops(scroller, shareOfAView) {
  const room = scroller.scrollWidth - scroller.clientWidth;
  const moves = Math.ceil(room / Math.max(1, scroller.clientWidth * shareOfAView));
  const direction = startsAtTheRight(scroller) ? -1 : 1;
  const stops = Array.from({ length: moves + 1 }, (_, move) => Math.round((direction * room * move) / moves));
  return [...stops.filter((left) => Math.abs(left - scroller.scrollLeft) > 1), scroller.scrollLeft];
}
