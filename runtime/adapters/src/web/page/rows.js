// A grid with pinned columns draws each row in parts, side by side in groups of their own.

import { rectOf } from "./visibility.js";

/** Two `tr` never stand side by side in their table. */
const ROW = "[role=row]:not(tr)";
const GRID = "table, [role=table], [role=grid], [role=treegrid]";

/** @typedef {(element: Element) => Element[]} PartsOf */

/**
 * Gives a function that lists all the parts of an element's row, and nothing if the element is no part of a split row.
 * It measures each grid once, so it serves for one look at the page.
 * @returns {PartsOf}
 */
export function splitRows() {
  /** @type {Map<Element, Map<Element, Element[]>>} */
  const grids = new Map();
  return (element) => {
    const grid = element.matches(ROW) && element.closest(GRID);
    if (!grid) return [];
    const rows = grids.get(grid) ?? partsByRow(grid);
    grids.set(grid, rows);
    const parts = rows.get(element) ?? [];
    return parts.length > 1 ? parts : [];
  };
}

/** @param {Element} grid @returns {Map<Element, Element[]>} */
function partsByRow(grid) {
  /** @type {Map<Element, Element[]>} */
  const rows = new Map();
  /** @type {Map<string, Element[]>} */
  const lines = new Map();
  for (const part of grid.querySelectorAll(ROW)) {
    const { top, height } = rectOf(part);
    if (height === 0 || part.closest(GRID) !== grid) continue;
    const line = `${part.getAttribute("aria-rowindex")} ${Math.round(top)} ${Math.round(height)}`;
    const others = lines.get(line) ?? [];
    if (!others.every((other) => isBeside(part, other))) continue;
    others.push(part);
    lines.set(line, others);
    rows.set(part, others);
  }
  return rows;
}

/** Headings that stick to the top may lie exactly over a row. @param {Element} part @param {Element} other */
function isBeside(part, other) {
  const [own, its] = [rectOf(part), rectOf(other)];
  return part.parentNode !== other.parentNode && (own.left !== its.left || own.width !== its.width);
}
