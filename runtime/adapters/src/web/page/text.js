// Text as it is rendered, and the part of it that is visible.

import { childrenOf, descendants, parentOf, styleOf } from "./dom.js";
import { isVisible, sightOfText } from "./visibility.js";

const WITHOUT_TEXT = ["iframe", "title", "desc", "style", "script", "video", "canvas"];

/** Whether CSS has changed the capitals of any text since this was last reset. */
let hasRecased = false;

/** @param {string} text */
export const collapse = (text) =>
  text
    .replace(/[\u200b\u00ad]/g, "")
    .replace(/\s+/g, " ")
    .trim();

/** @param {string} text @param {number} limit */
export const shorten = (text, limit) => (text.length > limit ? `${text.slice(0, limit - 1)}…` : text);

/** Whether text flows through it with no break. @param {CSSStyleDeclaration} style */
export const isInline = (style) => style.display === "inline" || style.display === "contents";

/** @param {string} text @param {string} transform */
export function recase(text, transform) {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize" ? text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (first) => first.toUpperCase()) : text;
}

/** What a form control shows in place of children, if it is one. @param {Element} element @returns {string | null} */
export function fieldText(element) {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (element instanceof HTMLOptionElement) return element.label;
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (!(element instanceof HTMLInputElement)) return null;
  if (element.type === "file") return [...(element.files ?? [])].map((file) => file.name).join(", ");
  if (element.type === "password") return "•".repeat(element.value.length);
  return ["checkbox", "radio", "range", "color", "image"].includes(element.type) ? "" : element.value;
}

/**
 * @param {Element} root
 * @param {object} [options]
 * @param {boolean} [options.capitals] apply `text-transform`
 * @param {boolean} [options.fields] include what the fields inside show
 * @param {boolean} [options.onlyVisible] leave out what is rendered but cannot be seen, as a screen reader's text is
 * @returns {string}
 */
export function textOf(root, { capitals = false, fields = false, onlyVisible = false } = {}) {
  /** @param {Element} element @returns {string} */
  const visit = (element) => {
    const style = styleOf(element);
    if (style.display === "none" || element.localName === "noscript") return "";
    /** @param {string} text */
    const shown = (text) => {
      if (style.visibility !== "visible") return "";
      const recased = capitals ? recase(text, style.textTransform) : text;
      hasRecased ||= recased !== text;
      return recased;
    };
    const own = fieldText(element);
    if (own !== null) {
      const isButton = element instanceof HTMLInputElement && ["button", "submit", "reset"].includes(element.type);
      const counts = (element === root || fields || isButton) && (!onlyVisible || isVisible(element));
      return counts ? ` ${shown(own)} ` : " ";
    }
    if (style.contentVisibility === "hidden" || WITHOUT_TEXT.includes(element.localName)) return "";
    let text = "";
    for (const child of childrenOf(element)) {
      if (child instanceof Element) text += visit(child);
      if (!(child instanceof Text)) continue;
      if (!onlyVisible || !child.data.trim() || sightOfText(child, element) === "visible") text += shown(child.data);
    }
    return isInline(style) && element.localName !== "br" ? text : ` ${text} `;
  };
  return collapse(visit(root));
}

/** As shown, and then as spelt if that differs. @param {Element} element @returns {string[]} */
export function spellings(element, onlyVisible = false) {
  hasRecased = false;
  const shown = textOf(element, { capitals: true, onlyVisible });
  return hasRecased ? [...new Set([shown, textOf(element, { onlyVisible })])] : [shown];
}

/** Each run of text below an element, with the element that holds it. @param {Element} root @returns {Generator<[string, Element]>} */
export function* runsOf(root) {
  for (const child of childrenOf(root)) {
    if (child instanceof Text) {
      const text = collapse(child.data);
      if (text && styleOf(root).visibility === "visible") yield [text, parentOf(child) ?? root];
    } else if (
      child instanceof Element &&
      fieldText(child) === null &&
      !(child instanceof SVGElement) &&
      styleOf(child).display !== "none"
    ) {
      yield* runsOf(child);
    }
  }
}

const UNSPACED = /[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]/u;

/** The same rule as `find_whole` on the Rust side. @param {string} text @param {string} part */
function hasWholeWords(text, part) {
  const isLetter = (/** @type {string | undefined} */ sign) =>
    sign !== undefined && /[\p{L}\p{N}]/u.test(sign) && !UNSPACED.test(sign);
  /** @param {number} edge @param {number} step */
  const continues = (edge, step) =>
    isLetter(text[edge]) &&
    (isLetter(text[edge + step]) || ("@._-+".includes(text[edge + step] ?? " ") && isLetter(text[edge + 2 * step])));
  for (let at = text.indexOf(part); part && at >= 0; at = text.indexOf(part, at + 1)) {
    if (!continues(at, -1) && !continues(at + part.length - 1, 1)) return true;
  }
  return false;
}

/** 2 when some part of it says exactly this, 1 when it has the words, else 0. @param {Element} root @param {string} wanted */
export function closeness(root, wanted) {
  const texts = (/** @type {Element} */ element) =>
    [false, true].map((capitals) => textOf(element, { capitals, fields: true, onlyVisible: true }));
  const whole = texts(root);
  if (!whole.some((text) => hasWholeWords(text, wanted))) return 0;
  const isExact = (/** @type {Element} */ element) =>
    !(element instanceof HTMLOptionElement) && isVisible(element) && texts(element).includes(wanted);
  return [...runsOf(root)].some(([text]) => text === wanted) || [...descendants(root)].some(isExact) ? 2 : 1;
}
