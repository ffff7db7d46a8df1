// Finds a point at which a press would reach the element, and nothing else.

import { closest, descendants, elementAt, encloses, shadowOf } from "./dom.js";
import { listenersBelow } from "./listeners.js";
import { mention } from "./names.js";
import { notYet, stale } from "./outcome.js";
import { CONTROL_ROLES, looksClickable, roleOf } from "./roles.js";
import { displayOf, standIn, surfacesOf } from "./standins.js";
import { isDisabled } from "./states.js";
import { comesToRest, isKnownAtRest } from "./stillness.js";
import { forgetSights, hasArea, isVisible, rectOf, rectOfText, sightOf } from "./visibility.js";

/** @typedef {{x: number, y: number}} Point */

/** The centre, then places around it, as shares of the width and the height. */
const SPOTS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.5, 0.25],
  [0.5, 0.75],
  [0.04, 0.5],
  [0.96, 0.5],
  [0.5, 0.04],
];

/** Places in the window, as shares of its height. The last is where an element is left when none will do. */
const OFF_CENTRE = [0.25, 0.75, 0.125, 0.375, 0.625, 0.5];

/** @param {Element} element */
const isControl = (element) => CONTROL_ROLES.has(roleOf(element));

/** Whether pressing `hit` presses the element, and not some other control that lies inside it. @param {Element} element @param {Element | null} hit */
export function reaches(element, hit) {
  const surface = surfacesOf(element).find((part) => encloses(part, hit));
  if (!surface)
    return (
      hit !== null &&
      getComputedStyle(element).pointerEvents === "none" &&
      !isControl(element) &&
      closest(element, isControl) === closest(hit, isControl) &&
      encloses(hit, element)
    );
  const inner = closest(hit, (outer) => outer === surface || isControl(outer));
  if (inner === surface || inner === element || element instanceof HTMLSelectElement) return true;
  // A drawn list often tucks its input under a box that takes the click for it.
  if (surface === displayOf(element) && surface !== element) return inner === null || encloses(inner, element);
  // A wrapper with one control in it, such as a list item around its link, stands for that control.
  const text = (/** @type {Element | null} */ part) => part?.textContent?.trim();
  // So does a row whose title is a button across most of it.
  const isItsFace = () =>
    inner !== null &&
    rectOf(inner).width > 0.6 * rectOf(surface).width &&
    Boolean(text(inner)) &&
    Boolean(text(surface)?.startsWith(text(inner) ?? ""));
  if (surface === element && isItsFace()) return true;
  const isOnly = () => [...descendants(surface)].filter((part) => part !== surface && isControl(part)).length === 1;
  return (
    surface === element &&
    isOnly() &&
    (text(inner) === text(surface) ||
      shadowOf(surface) !== undefined ||
      isControl(surface) ||
      (surface instanceof HTMLLabelElement && surface.control === inner))
  );
}

/** The middle of a curve's box may be off the curve. @param {SVGGeometryElement} shape @returns {Point[]} */
function pointsAlong(shape) {
  const toViewport = shape.getScreenCTM() ?? undefined;
  return [0.5, 0.25, 0.75].map((share) => {
    const { x, y } = shape.getPointAtLength(shape.getTotalLength() * share).matrixTransform(toViewport);
    return { x, y };
  });
}

/** The part of the viewport that is on the screen. On a phone, a page that is too wide shows only a part. */
export function shownArea() {
  const isPhone = navigator.maxTouchPoints > 0 && window === top;
  if (!isPhone || !visualViewport) return [0, 0, innerWidth, innerHeight];
  return [visualViewport.offsetLeft, visualViewport.offsetTop, visualViewport.width, visualViewport.height];
}

/** @param {Element} element @returns {Point[]} */
function pointsOn(element) {
  const own = element instanceof SVGElement ? [rectOf(element)] : [...element.getClientRects()];
  const rects = own.some(hasArea) ? own.filter(hasArea).slice(0, 3) : [rectOfText(element)];
  const [x, y, shownWidth, shownHeight] = shownArea();
  const points = rects.flatMap((rect) => {
    const [left, top] = [Math.max(rect.left, x), Math.max(rect.top, y)];
    const width = Math.min(rect.right, x + shownWidth) - left;
    const height = Math.min(rect.bottom, y + shownHeight) - top;
    return width >= 1 && height >= 1
      ? SPOTS.map(([across, down]) => ({ x: left + width * across, y: top + height * down }))
      : [];
  });
  const shape = element instanceof SVGGElement ? element.querySelector("path, line, polyline") : element;
  return points.length && shape instanceof SVGGeometryElement ? [...points, ...pointsAlong(shape)] : points;
}

/** @param {Element} element @returns {Point | undefined} */
function freePoint(element) {
  const isRoomy = (/** @type {Element} */ part) => {
    const { width, height } = rectOf(part);
    return width > 2 && height > 2;
  };
  const surfaces = surfacesOf(element);
  const ordered = [...surfaces.filter(isRoomy), ...surfaces.filter((part) => !isRoomy(part))];
  const points = ordered.flatMap(pointsOn);
  const isFree = (/** @type {Point} */ { x, y }) => reaches(element, elementAt(x, y));
  if (isControl(element) || !element.firstElementChild) return points.find(isFree);
  // A row that can be clicked often has parts that do something else, and only their listeners tell.
  const listening = listenersBelow(element);
  if (!listening.has(element) && !looksClickable(element)) return points.find(isFree);
  const isOtherPart = (/** @type {Element} */ part) =>
    listening.has(part) && part.textContent?.trim() !== element.textContent?.trim();
  const isOnlyItsOwn = (/** @type {Point} */ { x, y }) =>
    closest(elementAt(x, y), (outer) => outer === element || isOtherPart(outer)) === element;
  return points.find((point) => isOnlyItsOwn(point) && isFree(point)) ?? points.find(isFree);
}

/** What is on top of the element's centre. @param {Element} element @returns {Element | null} */
export function coverOf(element) {
  const [centre] = pointsOn(standIn(element));
  const hit = centre ? elementAt(centre.x, centre.y) : null;
  return hit && !encloses(displayOf(element), hit) ? hit : null;
}

/** @param {Element} element @returns {string} */
export function obstruction(element) {
  const [centre] = pointsOn(standIn(element));
  const hit = centre ? elementAt(centre.x, centre.y) : null;
  if (!hit) return "out of view, and scrolling does not bring it in";
  if (encloses(element, hit)) return `filled with other controls, such as ${mention(closest(hit, isControl) ?? hit)}`;
  const isDialog = (/** @type {Element} */ outer) =>
    ["dialog", "alertdialog"].includes(roleOf(outer)) && !encloses(outer, element);
  const dialog =
    closest(hit, isDialog) ??
    (encloses(hit, element) ? undefined : [...descendants(hit.parentElement ?? hit)].filter(isDialog).find(isVisible));
  if (dialog) return `covered by ${mention(dialog)}`;
  if (closest(element, (outer) => outer.hasAttribute("inert"))) return "inert";
  if (getComputedStyle(element).pointerEvents === "none") return "deaf to the pointer (pointer-events: none)";
  return encloses(hit, element) ? `clipped or covered by ${mention(hit)}` : `covered by ${mention(hit)}`;
}

/** @param {Element} element @param {ScrollLogicalPosition} block */
export function scrollTo(element, block) {
  standIn(element).scrollIntoView({ block, inline: block === "nearest" ? block : "center", behavior: "instant" });
  forgetSights();
}

/** Some pages fade content in as it is scrolled to. @param {Element} element */
export function scrollToIfOutOfView(element) {
  if (!pointsOn(standIn(element)).length) scrollTo(element, "center");
}

/** @param {Element} element @param {boolean} mustBeEnabled */
export function ensureUsable(element, mustBeEnabled) {
  if (!element.isConnected) throw stale();
  const sight = sightOf(element);
  if (sight === "transparent") scrollToIfOutOfView(element);
  if (sight !== "visible") throw notYet(sight === "hidden" ? "not visible" : "not visible: it is transparent");
  if (mustBeEnabled && isDisabled(element)) throw notYet("disabled");
}

/** Where to point to bring out an element that may show only under the pointer, if it is one. @param {Element} element */
export function pointToReveal(element) {
  if (sightOf(element) !== "transparent") return undefined;
  scrollToIfOutOfView(element);
  return pointsOn(standIn(element)).at(0);
}

/** The point at that distance from the element's corner. @param {Element} element @param {number[]} offset @returns {Promise<Point>} */
async function pointAt(element, [across, down]) {
  const { width, height } = rectOf(element);
  if (across < 0 || down < 0 || across >= width || down >= height) {
    throw notYet(`only ${Math.round(width)} by ${Math.round(height)} pixels large`);
  }
  if (!isKnownAtRest(element) && !(await comesToRest(element))) throw notYet("still moving");
  const point = () => {
    const { left, top } = element.getBoundingClientRect();
    return { x: left + across, y: top + down };
  };
  const isFree = () => reaches(element, elementAt(point().x, point().y));
  if (!isFree()) scrollTo(element, "center");
  if (!isFree()) scrollBy({ left: point().x - innerWidth / 2, top: point().y - innerHeight / 2, behavior: "instant" });
  if (!isFree()) throw notYet("covered at that point");
  return point();
}

/**
 * @param {Element} element
 * @param {{enabled: boolean, centre: boolean, offset?: number[] | null}} needs `centre` scrolls even if the element is in this frame's view
 * @returns {Promise<Point>}
 */
export async function aim(element, { enabled, centre, offset }) {
  ensureUsable(element, enabled);
  if (offset) return pointAt(element, offset);
  if (window !== top) scrollTo(element, centre ? "center" : "nearest");
  let point = freePoint(element);
  // Long lists turn the pointer off for a moment after each scroll, so another scroll would keep it off.
  const isDeaf = () =>
    getComputedStyle(element).pointerEvents === "none" &&
    closest(
      element,
      (outer) => getComputedStyle(outer).pointerEvents === "none" && outer.clientHeight > innerHeight / 2,
    );
  // A sticky header or footer may cover one alignment and not another.
  for (const block of /** @type {const} */ (["center", "start", "end", "center"])) {
    if (point || isDeaf()) break;
    scrollTo(element, block);
    point = freePoint(element);
  }
  // Between a header and a tall footer, the gap may be off the centre.
  for (const share of OFF_CENTRE) {
    if (point || isDeaf() || window !== top) break;
    scrollBy({ top: rectOf(standIn(element)).top - share * innerHeight, behavior: "instant" });
    forgetSights();
    point = freePoint(element);
  }
  if (point && !isKnownAtRest(standIn(element))) {
    const isAtRest = await comesToRest(standIn(element));
    ensureUsable(element, enabled);
    if (!isAtRest) throw notYet("still moving");
    point = freePoint(element);
  }
  if (!point) throw notYet(obstruction(element));
  return point;
}

/** Where a drag lets go. What is being dragged may cover it, so nothing is hit-tested. @param {Element} element @returns {Point} */
export function dropPoint(element) {
  if (!pointsOn(element).length) scrollTo(element, "center");
  const [point] = pointsOn(element);
  if (!point) throw notYet(obstruction(element));
  return point;
}

/** A point inside a frame as a point of this document, if nothing here covers it. @param {Element} frame @param {Point} point @returns {Promise<Point>} */
export async function through(frame, point) {
  if (!isKnownAtRest(frame) && !(await comesToRest(frame))) throw notYet("in a frame that is still moving");
  const [rect, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const scale = frame instanceof HTMLElement && frame.offsetWidth ? rect.width / frame.offsetWidth : 1;
  const x = rect.left + (frame.clientLeft + parseFloat(style.paddingLeft) + point.x) * scale;
  const y = rect.top + (frame.clientTop + parseFloat(style.paddingTop) + point.y) * scale;
  const hit = elementAt(x, y);
  if (hit !== frame)
    throw notYet(hit ? `in a frame that is covered by ${mention(hit)}` : "in a frame that is out of view");
  return { x, y };
}
