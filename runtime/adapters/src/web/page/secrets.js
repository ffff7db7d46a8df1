// Finds where secrets are on show, so that a screenshot can cover them.

import { childrenOf, queryAll } from "./dom.js";
import { fieldText } from "./text.js";
import { rounded } from "./looks.js";
import { hasArea, rectOfText } from "./visibility.js";

/** A page may recase a value, or space it out as it does a card number. @param {string} text */
const squeezed = (text) => text.toLowerCase().replace(/[\s\-./()]/g, "");

/** @param {string[]} secrets @returns {(text: string | null) => boolean} */
export function showsOneOf(secrets) {
  const wanted = secrets.map((secret) => squeezed(secret) || secret);
  return (text) => {
    const letters = squeezed(text ?? "");
    return wanted.some((secret) => letters.includes(secret));
  };
}

/** The innermost elements that show a secret. @param {string[]} secrets @param {boolean} withFrames @returns {Element[]} */
export function secretHolders(secrets, withFrames) {
  const shows = showsOneOf(secrets);
  return queryAll("body, body *, :host *").filter((element) => {
    if (element.localName === "iframe") return withFrames;
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return shows(element.value);
    const inner = [...childrenOf(element)];
    const isOwn =
      inner.some((child) => child instanceof Text && shows(child.data)) ||
      !inner.some((child) => shows(child.textContent));
    return shows(fieldText(element) ?? element.textContent) && isOwn;
  });
}

/** @param {string[]} secrets @param {boolean} withFrames whether a frame shows one, so that all frames are covered @returns {number[][]} */
export function secretBoxes(secrets, withFrames) {
  return secretHolders(secrets, withFrames)
    .flatMap((element) => [element.getBoundingClientRect(), rectOfText(element)])
    .filter(hasArea)
    .map(rounded);
}
