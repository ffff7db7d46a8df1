// The one definition of visible: a person could see it after scrolling. States, text, sets, snapshots and typing all
// ask here.

import { SLIVER_PX, forgetClips, isMaskedOut, isWithinReach } from "./clipping.js";
import { childrenOf, closest, parentOf, styleOf } from "./dom.js";
import { CONTROL_ROLES, roleOf, setOf } from "./roles.js";
import { standIn } from "./standins.js";

/**
 * `transparent` is hidden too, but only by its opacity. Pointing at it or scrolling to it may bring it out.
 * @typedef {"visible" | "transparent" | "hidden"} Sight
 */

export const FAINTEST = 0.02;
const DRAWN_BY_THE_BROWSER = "img,svg,video,canvas,iframe,object,embed,input,select,textarea,progress,meter";
/** These keep their place in a table or a list, whatever can be seen in them. */
const PARTS_OF_A_WHOLE = setOf("row cell gridcell columnheader rowheader listitem");
const NO_COLOUR = /^rgba\(.*, 0\)$|\/ 0\)$/;

/** @type {Map<Node, Sight>} */
const sights = new Map();
/** The opacity with which each element is drawn, or -1 where a mask leaves nothing of it. @type {Map<Element, number>} */
const strengths = new Map();
/** @type {Map<Node, DOMRect> | null} */
let rects = null;
/** @type {Map<Node, DOMRect> | null} */
let textRects = null;
const measuringRange = new Range();
let isFrameHidden = false;

/** Only the document around a frame can tell, so the driver says so with each call. @param {boolean} isHidden */
export function setFrameHidden(isHidden) {
  isFrameHidden = isHidden;
}

/** What has been worked out holds until the page scrolls, or its scripts run again. */
export function forgetSights() {
  sights.clear();
  strengths.clear();
  forgetClips();
}

/** @param {DOMRect} rect */
export const hasArea = (rect) => rect.width > 0 && rect.height > 0;

/** @param {Node} node @returns {DOMRect} */
export function rectOfText(node) {
  let rect = textRects?.get(node);
  if (rect) return rect;
  measuringRange.selectNodeContents(node);
  rect = measuringRange.getBoundingClientRect();
  textRects?.set(node, rect);
  return rect;
}

/** Measures each box once during a look that moves nothing. @template T @param {() => T} look */
export function measuringOnce(look) {
  rects = new Map();
  textRects = new Map();
  try {
    return look();
  } finally {
    rects = textRects = null;
  }
}

/** A level line has no height of its own, so a shape's box includes its stroke. @param {Element} element */
export function rectOf(element) {
  const rect = rects?.get(element) ?? element.getBoundingClientRect();
  rects?.set(element, rect);
  if (!(element instanceof SVGGeometryElement) || hasArea(rect)) return rect;
  const { stroke, strokeWidth } = styleOf(element);
  const width = stroke === "none" || rect.width + rect.height === 0 ? 0 : parseFloat(strokeWidth);
  return new DOMRect(rect.x - width / 2, rect.y - width / 2, rect.width + width, rect.height + width);
}

/** Whether it shows its back, which is not drawn, as the far side of a card does. @param {Element} element @param {CSSStyleDeclaration} style */
function isTurnedAway(element, style) {
  if (style.backfaceVisibility !== "hidden") return false;
  let turn = new DOMMatrix(style.transform);
  for (let outer = parentOf(element); outer; outer = parentOf(outer)) {
    const { transform, transformStyle } = styleOf(outer);
    if (transformStyle !== "preserve-3d") break;
    turn = new DOMMatrix(transform).multiply(turn);
  }
  return turn.inverse().m33 < 0;
}

/** @param {Element} element @returns {number} */
function strengthOf(element) {
  let strength = strengths.get(element);
  if (strength !== undefined) return strength;
  if (strengths.size === 0) queueMicrotask(forgetSights);
  const style = styleOf(element);
  const isInTopLayer = style.position !== "static" && element.matches(":modal, :popover-open");
  const parent = isInTopLayer ? null : parentOf(element);
  strength = parent ? strengthOf(parent) : 1;
  if (strength < 0 || isMaskedOut(element, style) || isTurnedAway(element, style)) strength = -1;
  else if (style.display !== "contents") {
    strength *= Number(style.opacity) * Number(/opacity\(([\d.]+)\)/.exec(style.filter)?.[1] ?? 1);
  }
  strengths.set(element, strength);
  return strength;
}

/** @param {Element} element @param {DOMRect} rect @param {boolean} isText @returns {Sight} */
function sightOfRect(element, rect, isText) {
  const strength = strengthOf(element);
  const isSpeck = rect.width <= SLIVER_PX && rect.height <= SLIVER_PX;
  if (isFrameHidden || strength < 0 || isSpeck || !hasArea(rect)) return "hidden";
  if (!isWithinReach(element, rect, isText)) return "hidden";
  return strength < FAINTEST ? "transparent" : "visible";
}

/** Of its own box, whatever it holds and whatever stands in for it. @param {Element} element @returns {Sight} */
export function sightOfBox(element) {
  if (!element.checkVisibility({ visibilityProperty: true })) return "hidden";
  return sightOfRect(element, rectOf(element), false);
}

/** @param {Element} holder @param {CSSStyleDeclaration} style */
function hasNoInk(holder, style) {
  if (holder instanceof SVGElement || !NO_COLOUR.test(style.webkitTextFillColor)) return false;
  const isFilledByBackground = closest(holder, (outer) => styleOf(outer).backgroundClip.includes("text"));
  return !isFilledByBackground && style.textShadow === "none" && style.webkitTextStrokeWidth === "0px";
}

/** @param {Text} text @param {Element} holder @returns {Sight} */
export function sightOfText(text, holder) {
  const known = sights.get(text);
  if (known) return known;
  const style = styleOf(holder);
  if (style.visibility !== "visible") return "hidden";
  let sight = sightOfRect(holder, rectOfText(text), true);
  if (sight === "visible" && hasNoInk(holder, style)) sight = "transparent";
  sights.set(text, sight);
  return sight;
}

/** The best of its children's. @param {Element} element @returns {Sight} */
function sightOfContent(element) {
  /** @type {Sight} */
  let best = "hidden";
  for (const child of childrenOf(element)) {
    /** @type {Sight} */
    let sight = "hidden";
    if (child instanceof Element) sight = sightOf(child);
    else if (child instanceof Text && child.data.trim()) sight = sightOfText(child, element);
    if (sight === "visible") return sight;
    if (sight === "transparent") best = sight;
  }
  return best;
}

/** Whether it draws something of its own, apart from its children. @param {Element} element */
export function paints(element) {
  const { backgroundColor, backgroundImage, borderWidth, boxShadow } = styleOf(element);
  return (
    !NO_COLOUR.test(backgroundColor) ||
    backgroundImage !== "none" ||
    borderWidth !== "0px" ||
    boxShadow !== "none" ||
    ["::before", "::after"].some((pseudo) => getComputedStyle(element, pseudo).content !== "none")
  );
}

/** As [sightOf], without asking what stands in for it. @param {Element} element @returns {Sight} */
export function ownSight(element) {
  const { display, visibility, contentVisibility } = styleOf(element);
  if (display === "none" || visibility !== "visible") return "hidden";
  if (display === "contents") return sightOfContent(element);
  if (!element.checkVisibility()) return "hidden";
  const rect = rectOf(element);
  const sightInside = () => (contentVisibility === "hidden" ? "hidden" : sightOfContent(element));
  // A wrapper has no size when all that it holds is floated or positioned.
  if (!hasArea(rect)) return element.matches(DRAWN_BY_THE_BROWSER) ? "hidden" : sightInside();
  const sight = sightOfRect(element, rect, false);
  if (sight !== "visible" || element.matches(DRAWN_BY_THE_BROWSER)) return sight;
  const inside = sightInside();
  if (inside === "visible") return inside;
  // A bare box around a hidden message is no more to be seen than the message.
  const role = roleOf(element);
  const isBare = !CONTROL_ROLES.has(role) && !PARTS_OF_A_WHOLE.has(role) && Boolean(element.textContent.trim());
  return isBare && !paints(element) ? inside : "visible";
}

/** @param {Element} element @returns {Sight} */
export function sightOf(element) {
  let sight = sights.get(element);
  if (sight) return sight;
  if (sights.size === 0) queueMicrotask(forgetSights);
  const seen = standIn(element);
  if (element instanceof HTMLOptionElement && styleOf(element).display === "none") sight = "hidden";
  // The stand-in often wraps the element, so asking what it holds would come back here.
  else sight = seen === element ? ownSight(element) : sightOfStandIn(seen);
  sights.set(element, sight);
  return sight;
}

/** @param {Element} seen @returns {Sight} */
function sightOfStandIn(seen) {
  return seen instanceof HTMLSelectElement ? sightOf(seen) : sightOfBox(seen);
}

/** @param {Element} element */
export const isVisible = (element) => sightOf(element) === "visible";

/** Visible, or only transparent. @param {Element} element */
export const mayBeRevealed = (element) => sightOf(element) !== "hidden";
