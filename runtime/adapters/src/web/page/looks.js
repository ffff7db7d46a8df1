// How a node looks, beyond its box: what a person goes by to tell a title from a value, and a card from the page.

import * as State from "./bits.js";
import { descendants, styleOf } from "./dom.js";
import { LARGEST, shapeOf } from "./shapes.js";
import { mayBeRevealed, rectOfText } from "./visibility.js";

/** @typedef {import("./tree.js").TreeNode} TreeNode */

const MOST_PARTS = 12;
/** Out of 255. A colour whose channels are closer together than this is a grey. */
const LEAST_CHROMA = 48;
/** A background is paler than a text of the same colour. */
const LEAST_CHROMA_OF_A_BACKGROUND = 20;

/** @param {DOMRect} rect */
export const rounded = ({ x, y, width, height }) =>
  [x, y, width, height].map((length) => Math.round(length * 100) / 100);

/** `undefined` for a grey, and for what is mostly transparent. @param {string} colour as it is computed */
function hueOf(colour, least = LEAST_CHROMA) {
  const [red, green, blue, alpha = 1] = colour.startsWith("rgb") ? (colour.match(/[\d.]+/g) ?? []).map(Number) : [];
  const chroma = Math.max(red, green, blue) - Math.min(red, green, blue);
  if (!(chroma >= least) || alpha < 0.5) return undefined;
  const angle = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue);
  return Math.round((angle * 180) / Math.PI + 360) % 360;
}

/** @param {Element} element */
const mayBeAnIcon = (element) =>
  element instanceof SVGSVGElement || (!element.firstElementChild && !(element instanceof SVGElement));

/** What the first icon in a small control draws. @param {Element} control */
export function shapeIn(control) {
  let seen = 0;
  for (const part of descendants(control)) {
    const shape = mayBeAnIcon(part) && mayBeRevealed(part) ? shapeOf(part, styleOf(part)) : undefined;
    if (shape || ++seen > MOST_PARTS) return shape;
  }
}

/** @param {Element} element @param {TreeNode} node @param {CSSStyleDeclaration} style */
export function addLooks(element, node, style) {
  const { backgroundColor, position } = style;
  const isFilled = !backgroundColor.startsWith("rgba") || !backgroundColor.endsWith(", 0)");
  const isFramed = () => style.borderLeftWidth !== "0px" && style.borderTopWidth !== "0px";
  if (isFilled || isFramed() || style.boxShadow !== "none") node.states |= State.BOXED;
  if (position === "fixed" || position === "absolute") node.states |= State.FLOATING;
  if (isFilled) node.hue = hueOf(backgroundColor, LEAST_CHROMA_OF_A_BACKGROUND);
  const isSmall = Math.max(node.rect?.[2] ?? 0, node.rect?.[3] ?? 0) <= LARGEST;
  if (isSmall && mayBeAnIcon(element)) node.shape = shapeOf(element, style);
  if (node.shape) node.hue ??= hueOf(style.color);
}

/** @param {Element | Text} text @param {TreeNode} node @param {CSSStyleDeclaration} style that of its element */
export function addTextLooks(text, node, style) {
  node.ink = rounded(rectOfText(text));
  node.size = parseFloat(style.fontSize);
  node.hue ??= hueOf(style.color);
  if (Number(style.fontWeight) >= 500) node.states |= State.BOLD;
}
