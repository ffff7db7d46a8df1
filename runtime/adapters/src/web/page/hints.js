// What a person can see of an element that its name and its value do not say. Only snapshots show these.

import { rectOf } from "./visibility.js";

/** @param {string} colour as it is computed @returns {string | undefined} nothing for one that is not painted */
function inHex(colour) {
  const [red, green, blue, alpha = 1] = colour.startsWith("rgb") ? (colour.match(/[\d.]+/g) ?? []).map(Number) : [];
  if (red === undefined || alpha < 0.5) return undefined;
  return `#${[red, green, blue].map((channel) => Math.round(channel).toString(16).padStart(2, "0")).join("")}`;
}

/** @param {Element} element @returns {Record<string, string | null | undefined>} */
function limitsOf(element) {
  const isRange = element instanceof HTMLInputElement && element.type === "range";
  const stated = (/** @type {string} */ end) => element.getAttribute(end) ?? element.getAttribute(`aria-value${end}`);
  return { min: stated("min") ?? (isRange ? "0" : null), max: stated("max") ?? (isRange ? "100" : null) };
}

/** The middle of a shape, counted from its drawing's top left corner. @param {SVGElement} shape */
function placeOf(shape) {
  if (!shape.ownerSVGElement) return undefined;
  const { x, y, width, height } = rectOf(shape);
  const drawing = rectOf(shape.ownerSVGElement);
  return `${Math.round(x + width / 2 - drawing.x)},${Math.round(y + height / 2 - drawing.y)}`;
}

/** @param {Element} element @param {CSSStyleDeclaration} style @returns {string[][]} */
export function hintsOf(element, style) {
  /** @type {Record<string, string | null | undefined>} */
  let hints = {};
  if (element instanceof SVGGeometryElement || element instanceof SVGTextElement) {
    hints = { colour: inHex(style.fill) ?? inHex(style.stroke), at: placeOf(element) };
  } else if (element.matches("input, [role=slider], [role=spinbutton]")) {
    hints = limitsOf(element);
  } else if (!element.firstChild) {
    hints = { colour: inHex(style.backgroundColor) };
  }
  return Object.entries(hints).flatMap(([name, value]) => (value ? [[name, value]] : []));
}
