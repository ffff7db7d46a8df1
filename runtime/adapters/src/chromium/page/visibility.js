// Whether a person could see an element, and whether it is in front.

import { childrenOf, closest, encloses, labelsOf, queryAll } from "./dom.js";

/** @param {Element} element @returns {boolean} */
export function hasBox(element) {
  if (!element.checkVisibility({ visibilityProperty: true })) {
    if (getComputedStyle(element).display !== "contents") return false;
    return [...childrenOf(element)].some((child) =>
      child instanceof Element ? hasBox(child) : hasArea(rectOfText(child)),
    );
  }
  return hasArea(element.getBoundingClientRect());
}

/** @param {DOMRect} rect */
export const hasArea = (rect) => rect.width > 0 && rect.height > 0;

/** @param {Node} node @returns {DOMRect} */
export function rectOfText(node) {
  const range = document.createRange();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/** Pages hide these and draw their label instead. @param {Element} element */
export function isOftenRestyled(element) {
  return element instanceof HTMLInputElement && ["checkbox", "radio", "file"].includes(element.type);
}

/** What a person sees of an element: itself, its label, or an option's list. @param {Element} element @returns {Element} */
export function standIn(element) {
  if (element instanceof HTMLOptionElement && !hasBox(element)) return element.closest("select") ?? element;
  if (!isOftenRestyled(element)) return element;
  const { width, height, right } = element.getBoundingClientRect();
  return hasBox(element) && width > 2 && height > 2 && right > -scrollX
    ? element
    : (labelsOf(element).find(hasBox) ?? element);
}

/** @param {Element} element @returns {boolean} */
export function isShown(element) {
  return !(element instanceof HTMLOptionElement && element.hidden) && hasBox(standIn(element));
}

/** The modal dialog in front, native or not. @returns {Element | undefined} */
export function openModal() {
  const modals = queryAll("dialog:modal, [aria-modal=true]").filter(hasBox);
  const isInFront = (/** @type {Element} */ modal) => {
    const { top, bottom, left, right } = modal.getBoundingClientRect();
    return (
      bottom > 0 &&
      right > 0 &&
      top < innerHeight &&
      left < innerWidth &&
      modal.checkVisibility({ opacityProperty: true })
    );
  };
  return modals.findLast(isInFront);
}

/** @param {Element} element */
export function isSetAside(element) {
  return element.hasAttribute("inert") || element.getAttribute("aria-hidden") === "true";
}

/** @param {DOMRect} rect */
export const isOffPage = (rect) =>
  rect.bottom + scrollY < -1000 || (rect.right + scrollX <= 0 && document.dir !== "rtl");

/**
 * Whether it is rendered but not what a person would mean: behind a dialog, transparent, or off the page.
 * @param {Element} element @param {Element | undefined} modal
 */
export function isBehind(element, modal) {
  const seen = standIn(element);
  return (
    (modal !== undefined && !encloses(modal, element)) ||
    closest(element, isSetAside) !== null ||
    isOffPage(seen.getBoundingClientRect()) ||
    (!isOftenRestyled(seen) &&
      hasBox(seen) &&
      getComputedStyle(seen).display !== "contents" &&
      !seen.checkVisibility({ opacityProperty: true }))
  );
}
