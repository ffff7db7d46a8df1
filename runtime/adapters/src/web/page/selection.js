// Selects some text in a field or among an element's text.

import { closest, textNodes } from "./dom.js";
import { notYet } from "./outcome.js";
import { sightOfText } from "./visibility.js";

/** Where the text is, which must be in one place. Any white space fits any other. @param {string} whole @param {string} wanted */
function placeOf(whole, wanted) {
  const words = wanted.trim().split(/\s+/);
  const pattern = new RegExp(words.map((word) => word.replace(/[^\w]/g, "\\$&")).join("\\s+"), "g");
  const found = words[0] ? [...whole.matchAll(pattern)] : [];
  if (found.length !== 1)
    throw notYet(found.length ? `showing that text ${found.length} times` : "not showing that text");
  return [found[0].index, found[0].index + found[0][0].length];
}

/** From the start of the first text to the end of the last, or else all. @param {string} whole @param {string[]} ends */
function rangeOf(whole, [first, last]) {
  if (first === undefined) {
    if (!whole.trim()) throw notYet("showing no text");
    return [whole.length - whole.trimStart().length, whole.trimEnd().length];
  }
  const [start, end] = placeOf(whole, first);
  return [start, last === undefined ? end : start + placeOf(whole.slice(start), last)[1]];
}

/** @param {Element} element @param {string[]} ends */
export function selectText(element, ends) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    const [start, end] = rangeOf(element.value, ends);
    element.focus();
    return element.setSelectionRange(start, end);
  }
  const isShown = (/** @type {[Text, Element]} */ [text, holder]) =>
    !text.data.trim() || sightOfText(text, holder) !== "hidden";
  const texts = [...textNodes(element)].filter(isShown).map(([text]) => text);
  texts.sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
  const [start, end] = rangeOf(texts.map((text) => text.data).join(""), ends);
  /** @param {number} place @param {boolean} isEnd @returns {[Text, number]} */
  const boundary = (place, isEnd) => {
    for (const text of texts) {
      if (place < text.length + Number(isEnd)) return [text, place];
      place -= text.length;
    }
    throw notYet("not showing that text");
  };
  const from = boundary(start, false);
  const editor = closest(from[0].parentElement, (outer) => outer.hasAttribute("contenteditable"));
  if (editor instanceof HTMLElement) editor.focus();
  getSelection()?.setBaseAndExtent(...from, ...boundary(end, true));
}
