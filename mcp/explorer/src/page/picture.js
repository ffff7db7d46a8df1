// The live picture and the tree beside it. Pointing at an element in either shows its box and its phrase.

import { byId, call, part, state } from "./calls.js";
import { choose } from "./choices.js";

/** @import { Answer, Row } from "./calls.js" */

const PAUSE_BEFORE_NAMING_MS = 60;
const picture = /** @type {HTMLImageElement} */ (byId("picture"));
const outline = byId("outline");

let size = [1, 1];
let listed = "";
/** @type {Row | undefined} */
let pointed;

/** @param {Row | undefined} row */
async function point(row) {
  if (row?.ref === pointed?.ref) return;
  pointed = row;
  drawOutline();
  await new Promise((resolve) => setTimeout(resolve, PAUSE_BEFORE_NAMING_MS));
  if (!row || pointed !== row) return;
  const { result } = await call("describe", { ref: row.ref });
  if (pointed === row)
    byId("pointed").replaceChildren(part("b", "", result?.phrase ?? "No phrase tells it from the others"));
}

function drawOutline() {
  const box = state.rows.find((row) => row.ref === pointed?.ref)?.box;
  outline.hidden = !box;
  if (!box) return;
  const [left, top, width, height] = box.map((length, side) => `${(100 * length) / size[side % 2]}%`);
  Object.assign(outline.style, { left, top, width, height });
}

/** The smallest element there. @param {MouseEvent} event @returns {Row | undefined} */
function rowAt({ offsetX, offsetY }) {
  const [x, y] = [(offsetX * size[0]) / picture.clientWidth, (offsetY * size[1]) / picture.clientHeight];
  const area = (/** @type {Row} */ { box }) => (box ? box[2] * box[3] : 0);
  const holdsIt = (/** @type {Row} */ { ref, box }) =>
    ref && box && x >= box[0] && y >= box[1] && x <= box[0] + box[2] && y <= box[1] + box[3];
  return state.rows
    .filter(holdsIt)
    .reverse()
    .sort((a, b) => area(a) - area(b))[0];
}

/** @param {Row} row @returns {HTMLElement} */
function listItem(row) {
  const words = [part("span", "faint", row.role), " ", row.name, row.value ? part("i", "", ` ${row.value}`) : ""];
  const line = part(row.ref ? "button" : "span", "line", ...words);
  line.style.paddingLeft = `${0.5 + 0.8 * Math.min(row.depth, 8)}rem`;
  if (row.ref) {
    for (const type of ["pointerenter", "focus"]) line.addEventListener(type, () => point(row));
    line.addEventListener("click", () => choose(row));
  }
  return part("li", "", line);
}

function list() {
  const wanted = byId("filter").value.trim().toLowerCase();
  const rows = state.rows.filter((row) => `${row.role} ${row.name}`.toLowerCase().includes(wanted));
  // A list that is drawn anew loses the focus and the press that are on it.
  const mark = JSON.stringify(rows.map((row) => ({ ...row, box: null })));
  if (mark !== listed) byId("tree").replaceChildren(...rows.map(listItem));
  listed = mark;
}

/** @param {Answer} answer of `watch` */
export function show({ result, picture: png, screen }) {
  state.rows = result.rows;
  size = result.size ?? size;
  picture.hidden = !png;
  if (png) picture.src = `data:image/png;base64,${png}`;
  Object.assign(byId("screen"), { hidden: screen === undefined, textContent: screen ?? "" });
  if (document.activeElement !== byId("address")) byId("address").value = result.url;
  list();
  drawOutline();
}

let isScrolling = false;

/** Scrolls to the nearest element that is out of view on that side. @param {WheelEvent} event */
async function scroll(event) {
  event.preventDefault();
  const beyond = (/** @type {Row} */ { box }) => (!box ? 0 : event.deltaY > 0 ? box[1] - size[1] : -box[1] - box[3]);
  const [next] = state.rows.filter((row) => row.ref && beyond(row) > 0).sort((a, b) => beyond(a) - beyond(b));
  if (!next || isScrolling || !state.mayAct) return;
  isScrolling = true;
  const answer = await call("watch", { reveal: next.ref });
  if (!answer.error) show(answer);
  isScrolling = false;
}

picture.addEventListener("pointermove", (event) => point(rowAt(event)));
picture.addEventListener("click", (event) => choose(rowAt(event)));
picture.addEventListener("wheel", scroll, { passive: false });
byId("filter").addEventListener("input", list);
