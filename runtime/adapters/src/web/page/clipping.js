// Whether scrolling could bring a box into view, past every ancestor that clips it.

import { askHooks, closest, parentOf, styleOf } from "./dom.js";

/**
 * @typedef {[start: number, end: number]} Span
 * @typedef {{x: Span, y: Span}} Area
 * @typedef {object} Axis one direction of a box that clips, in the viewport's coordinates
 * @property {Span} shown what it shows now
 * @property {Span} content all that scrolling it could show
 * @property {string} overflow
 * @typedef {{clipper: Element | null, isFixed: boolean, isAbsolute: boolean}} Placement
 *   the nearest ancestor that clips an element or, where there is none, how it is placed in the viewport
 */

/** What is cut down to this is meant for screen readers, or is the edge of the next slide. */
export const SLIVER_PX = 1;
const NEVER_CLIP = /^(inline|contents|table-row|table-row-group|table-header-group|table-footer-group)$/;
const HOLD_FIXED_BOXES = ["transform", "translate", "scale", "rotate", "perspective", "filter", "backdrop-filter"];

/** @type {Map<Element, Placement>} */
const placements = new Map();
/** The viewport's are under null. @type {Map<Element | null, {x: Axis, y: Axis}>} */
const axes = new Map();

export function forgetClips() {
  placements.clear();
  axes.clear();
}

/** The root's overflow applies to the viewport, and so does the body's if the root has none. */
function viewportOverflowSource() {
  const root = document.documentElement;
  return styleOf(root).overflow === "visible" ? (document.body ?? root) : root;
}

/** @param {CSSStyleDeclaration} style */
const containsPaint = (style) => /paint|strict|content/.test(style.contain);

/** @param {Element} element */
function clipsContent(element) {
  const style = styleOf(element);
  if (style.overflow === "visible" && !containsPaint(style)) return false;
  if (element instanceof SVGElement) return element instanceof SVGSVGElement && !element.ownerSVGElement;
  return (
    !NEVER_CLIP.test(style.display) && element !== document.documentElement && element !== viewportOverflowSource()
  );
}

/** @param {Element} element */
function holdsFixedBoxes(element) {
  const style = styleOf(element);
  return (
    HOLD_FIXED_BOXES.some((property) => style.getPropertyValue(property) !== "none") ||
    /paint|layout|strict|content/.test(style.contain) ||
    style.willChange.includes("transform")
  );
}

/** A positioned box escapes the ancestors between itself and this one. @param {Element} element @param {string} position */
function containingBlock(element, position) {
  if (position !== "absolute" && position !== "fixed") return parentOf(element);
  if (element.matches(":modal, :popover-open")) return null;
  const isPositioned = (/** @type {Element} */ outer) => styleOf(outer).position !== "static";
  return closest(
    parentOf(element),
    (outer) => (position === "absolute" && isPositioned(outer)) || holdsFixedBoxes(outer),
  );
}

/** @param {Element} element @returns {Placement} */
function placementOf(element) {
  let placement = placements.get(element);
  if (placement) return placement;
  const { position } = styleOf(element);
  const block = containingBlock(element, position);
  if (!block) placement = { clipper: null, isFixed: position === "fixed", isAbsolute: false };
  else if (clipsContent(block)) placement = { clipper: block, isFixed: false, isAbsolute: false };
  else placement = placementOf(block);
  if (position === "absolute") placement = { ...placement, isAbsolute: true };
  placements.set(element, placement);
  return placement;
}

/**
 * @param {number} start @param {number} length
 * @param {{offset: number, extent: number, isReversed: boolean}} scroll a reversed axis starts at its far end
 * @param {string} overflow @returns {Axis}
 */
function axis(start, length, { offset, extent, isReversed }, overflow) {
  const first = isReversed || offset < 0 ? start + length - offset - extent : start - offset;
  return { shown: [start, start + length], content: [first, first + extent], overflow };
}

/** @param {Element | null} clipper null for the viewport @returns {{x: Axis, y: Axis}} */
function measure(clipper) {
  const scroller = clipper ?? document.scrollingElement ?? document.documentElement;
  const style = getComputedStyle(clipper ?? viewportOverflowSource());
  const box = clipper?.getBoundingClientRect();
  const isScaled = box && clipper instanceof HTMLElement && clipper.offsetWidth > 0 && clipper.offsetHeight > 0;
  const scaleX = isScaled ? box.width / clipper.offsetWidth : 1;
  const scaleY = isScaled ? box.height / clipper.offsetHeight : 1;
  const flow = clipper && style.display.includes("flex") ? style.flexDirection : "";
  const { direction, writingMode } = getComputedStyle(clipper ?? document.body ?? scroller);
  const overflow = (/** @type {string} */ stated) => {
    if (stated !== "visible") return stated;
    if (!clipper) return "auto";
    return containsPaint(style) ? "clip" : stated;
  };
  const horizontal = {
    offset: scroller.scrollLeft * scaleX,
    extent: scroller.scrollWidth * scaleX,
    isReversed: (direction === "rtl") !== (flow === "row-reverse") || writingMode === "vertical-rl",
  };
  const vertical = {
    offset: scroller.scrollTop * scaleY,
    extent: scroller.scrollHeight * scaleY,
    isReversed: flow === "column-reverse",
  };
  const left = box ? box.left + scroller.clientLeft * scaleX : 0;
  const top = box ? box.top + scroller.clientTop * scaleY : 0;
  return {
    x: axis(left, clipper ? clipper.clientWidth * scaleX : innerWidth, horizontal, overflow(style.overflowX)),
    y: axis(top, clipper ? clipper.clientHeight * scaleY : innerHeight, vertical, overflow(style.overflowY)),
  };
}

/** @param {Element | null} clipper */
function axesOf(clipper) {
  const known = axes.get(clipper) ?? measure(clipper);
  axes.set(clipper, known);
  return known;
}

/** Null if no more than a sliver is left. @param {Span} span @param {Span} window @returns {Span | null} */
function cutTo([start, end], [first, last]) {
  const left = Math.min(end, last) - Math.max(start, first);
  const wasThin = end - start <= 2 * SLIVER_PX;
  return left > SLIVER_PX || (wasThin && left > 0) ? [Math.max(start, first), Math.min(end, last)] : null;
}

/** Where the span could be brought to, or null. @param {Span} span @param {Axis} axis @param {() => boolean} scrollsAnyway */
function bringIn(span, { shown, content, overflow }, scrollsAnyway) {
  if (overflow === "visible") return span;
  const inView = cutTo(span, shown);
  if (inView || shown[1] - shown[0] <= SLIVER_PX || !cutTo(span, content)) return inView;
  return overflow === "auto" || overflow === "scroll" || (overflow === "hidden" && scrollsAnyway()) ? shown : null;
}

/** A table whose headings stay in view scrolls them sideways by script, along with its rows. @param {Element} box */
function holdsOnlyHeadings(box) {
  return Boolean(box.querySelector("th,[role=columnheader]")) && !box.querySelector("td,[role=cell],[role=gridcell]");
}

/**
 * @param {Element} element
 * @param {DOMRect} rect the element's own box, or that of some text in it
 * @param {boolean} isContent it is text, which the element itself may clip
 */
export function isWithinReach(element, rect, isContent) {
  /** @type {Span | null} */
  let x = [rect.left, rect.right];
  /** @type {Span | null} */
  let y = [rect.top, rect.bottom];
  let placement = placementOf(element);
  let clipper = isContent && clipsContent(element) ? element : placement.clipper;
  while (clipper) {
    const box = clipper;
    const takesWheel = () => askHooks("takes-wheel", box);
    x = bringIn(x, axesOf(box).x, () => takesWheel() || holdsOnlyHeadings(box));
    y = bringIn(y, axesOf(box).y, takesWheel);
    if (!x || !y) return false;
    placement = placementOf(box);
    clipper = placement.clipper;
  }
  const viewport = axesOf(null);
  if (placement.isFixed) return cutTo(x, viewport.x.shown) !== null && cutTo(y, viewport.y.shown) !== null;
  // A page locks its scrolling while a dialog is open. That does not hide the rest of its ordinary content.
  const isOnlyLocked = () => !placement.isAbsolute;
  return bringIn(x, viewport.x, () => false) !== null && bringIn(y, viewport.y, isOnlyLocked) !== null;
}

/** @param {string} length in pixels or per cent @param {number} whole */
const pixels = (length, whole) => (length.endsWith("%") ? (parseFloat(length) * whole) / 100 : parseFloat(length));

/** Whether its `clip` or `clip-path` leaves nothing of it. @param {Element} element @param {CSSStyleDeclaration} style */
export function isMaskedOut(element, { clip, clipPath, position }) {
  if (clip.startsWith("rect") && (position === "absolute" || position === "fixed")) {
    const [top, right, bottom, left] = clip.slice("rect(".length).split(",").map(parseFloat);
    if (right - left <= SLIVER_PX || bottom - top <= SLIVER_PX) return true;
  }
  const [, shape, parameters] = /^(\w+)\((.*)\)/.exec(clipPath) ?? [];
  if (!shape) return false;
  const { width, height } = element.getBoundingClientRect();
  if (shape === "circle" || shape === "ellipse") return parseFloat(parameters) === 0;
  if (shape === "inset") {
    const [top, right = top, bottom = top, left = right] = parameters.split(" round ")[0].split(" ");
    return (
      pixels(left, width) + pixels(right, width) >= width || pixels(top, height) + pixels(bottom, height) >= height
    );
  }
  if (shape !== "polygon") return false;
  const corners = parameters.split(", ").map((corner) => corner.split(" "));
  const isFlat = (/** @type {number} */ side, /** @type {number} */ whole) =>
    corners.every((corner) => pixels(corner[side] ?? "", whole) === pixels(corners[0][side] ?? "", whole));
  return isFlat(0, width) || isFlat(1, height);
}
