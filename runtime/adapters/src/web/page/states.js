// The states and values of controls, native or ARIA.

import { closest, descendants } from "./dom.js";
import { editorText } from "./editors.js";
import { roleOf, setOf } from "./roles.js";
import { editorOf } from "./standins.js";
import { textOf } from "./text.js";
import { isVisible } from "./visibility.js";

const TAKES_NO_TEXT = setOf("button submit reset image file checkbox radio hidden");
export const CHECKABLE_ROLES = setOf("checkbox radio switch menuitemcheckbox menuitemradio");

/** @param {Element} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
export function isTextField(element) {
  return (
    element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && !TAKES_NO_TEXT.has(element.type))
  );
}

/** @param {Element} element @returns {element is HTMLElement} */
export function isEditingHost(element) {
  return (
    element instanceof HTMLElement &&
    element.hasAttribute("contenteditable") &&
    element.isContentEditable &&
    !element.parentElement?.isContentEditable
  );
}

/** @param {Element} element */
export const takesText = (element) => isTextField(element) || isEditingHost(element) || editorOf(element) !== undefined;

/** @param {Element} element */
export const isPassword = (element) => element instanceof HTMLInputElement && element.type === "password";

/** @param {Element} element */
export function isDisabled(element) {
  const isNative = (/** @type {Element} */ outer) => outer.localName !== "fieldset" && outer.matches(":disabled");
  const stated = closest(element, (outer) => outer.hasAttribute("aria-disabled"));
  return (
    element.matches(":disabled") ||
    closest(element, isNative) !== null ||
    stated?.getAttribute("aria-disabled") === "true"
  );
}

/** @param {Element} element */
export function isReadonly(element) {
  return (isTextField(element) && element.readOnly) || element.getAttribute("aria-readonly") === "true";
}

/** Null for what cannot be ticked, and for a mixed state. @param {Element} element @returns {boolean | null} */
export function checkedState(element) {
  if (element instanceof HTMLInputElement && ["checkbox", "radio"].includes(element.type))
    return element.indeterminate ? null : element.checked;
  const stated = element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed");
  if (stated === null) return element.hasAttribute("role") && CHECKABLE_ROLES.has(roleOf(element)) ? false : null;
  return stated === "mixed" ? null : stated === "true";
}

/** Null for what does not open and close. @param {Element} element @returns {boolean | null} */
export function expandedState(element) {
  const details = element.localName === "summary" ? element.parentElement : element;
  const stated = element.getAttribute("aria-expanded");
  return stated !== null ? stated === "true" : details instanceof HTMLDetailsElement ? details.open : null;
}

/** @param {Element} element */
export const isInvalid = (element) =>
  element.matches("[aria-invalid]:not([aria-invalid=false],[aria-invalid='']), :user-invalid");

/** @param {Element} element */
export function isSelected(element) {
  return element instanceof HTMLOptionElement ? element.selected : element.getAttribute("aria-selected") === "true";
}

/** Null for what has no value. @param {Element} element @returns {string | null} */
export function valueOf(element) {
  const editor = editorOf(element);
  if (editor) return editorText(editor);
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.value).join(", ");
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  return isEditingHost(element)
    ? textOf(element)
    : (element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow"));
}

/**
 * The control that an element stands for: itself, the one that it labels, or the only one that it wraps.
 * @param {Element} element @param {(element: Element) => boolean} isWanted @returns {Element | null}
 */
export function controlIn(element, isWanted) {
  if (isWanted(element)) return element;
  if (element instanceof HTMLLabelElement && element.control && isWanted(element.control)) return element.control;
  const inside = [...descendants(element)].filter(isWanted);
  const shown = inside.length > 1 ? inside.filter(isVisible) : inside;
  return shown.length === 1 ? shown[0] : null;
}
