// Pages hide a native control and draw their own in its place. A person sees, and uses, what stands in for it.

import { childrenOf, encloses, labelsOf, parentOf, styleOf } from "./dom.js";
import { FAINTEST, paints, sightOfBox } from "./visibility.js";

/** How many wrappers may lie between a control and what is drawn for it. */
const DEEPEST_WRAPPING = 3;
/** An editor keeps the field that takes its keys no wider than a caret. */
const CARET_PX = 4;
const SMALLEST_EDITOR_PX = 12;
/** How much taller than a transparent field the box that is drawn for it may be. */
const PADDING_PX = 24;

/** @param {Element} element */
export function isOftenRestyled(element) {
  return element instanceof HTMLInputElement && ["checkbox", "radio", "file"].includes(element.type);
}

/** @param {Element} element */
const isOwnOpacityNil = (element) => Number(styleOf(element).opacity) < FAINTEST;

/** Nearest first, and never a whole form or page. @param {Element} element @returns {Generator<Element>} */
function* wrappersOf(element) {
  let wrapper = parentOf(element);
  for (let depth = 0; wrapper && depth < DEEPEST_WRAPPING && !wrapper.matches("form, body"); depth++) {
    yield wrapper;
    wrapper = parentOf(wrapper);
  }
}

/** Whether it is where an editor takes keys, out of sight. @param {Element} element */
function isKeyCatcher(element) {
  const hasEditContext = element instanceof HTMLElement && Boolean(element.editContext);
  if (!hasEditContext && !(element instanceof HTMLTextAreaElement)) return false;
  if (!element.checkVisibility({ visibilityProperty: true }) || element.ariaHidden === "true") return false;
  if (!/absolute|fixed/.test(styleOf(element).position)) return false;
  if (hasEditContext) return true;
  const shell = element.parentElement?.childElementCount === 1 ? element.parentElement : element;
  const isNarrow = (/** @type {Element} */ part) => part.getBoundingClientRect().width <= CARET_PX;
  return isNarrow(element) || isNarrow(shell) || isOwnOpacityNil(element);
}

/** The editor that draws its own text, and takes its keys through this element. @param {Element} element */
export function editorOf(element) {
  if (!isKeyCatcher(element)) return undefined;
  const editor = [...wrappersOf(element)].find((wrapper) => {
    const { width, height } = wrapper.getBoundingClientRect();
    return width >= SMALLEST_EDITOR_PX && height >= SMALLEST_EDITOR_PX;
  });
  // Among other fields, it is a trap for robots.
  const otherFields = [...(editor?.querySelectorAll("input, select") ?? [])];
  return otherFields.some((field) => sightOfBox(field) === "visible") ? undefined : editor;
}

/** Whether the wrapper shows something where the transparent control lies. @param {Element} wrapper @param {Element} control */
function drawsInPlaceOf(wrapper, control) {
  const own = control.getBoundingClientRect();
  const around = wrapper.getBoundingClientRect();
  const others = [...childrenOf(wrapper)].filter((child) => child instanceof Element && !encloses(child, control));
  const drawn = /** @type {Element[]} */ (others).filter((other) => sightOfBox(other) === "visible");
  // A list shows its choice beside the field, which it may shrink or move away.
  if (control.role === "combobox") return drawn.length > 0 || paints(wrapper) || Boolean(wrapper.textContent.trim());
  const overlaps = (/** @type {Element} */ other) => {
    const { left, right, top, bottom } = other.getBoundingClientRect();
    return left < own.right && right > own.left && top < own.bottom && bottom > own.top;
  };
  const isSnug = around.height <= own.height + PADDING_PX && around.width <= 2 * own.width + PADDING_PX;
  return drawn.some(overlaps) || (isSnug && paints(wrapper));
}

/** What a person sees of an element: itself, an option's list, a label, an editor or a drawn control. @param {Element} element @returns {Element} */
export function standIn(element) {
  if (element instanceof HTMLOptionElement) {
    return sightOfBox(element) === "hidden" ? (element.closest("select") ?? element) : element;
  }
  const isField = element instanceof HTMLInputElement || element instanceof HTMLSelectElement;
  if (!isField) return editorOf(element) ?? element;
  const { width, height } = element.getBoundingClientRect();
  if (sightOfBox(element) === "visible" && Math.min(width, height) > 2) return element;
  const label = isOftenRestyled(element) && labelsOf(element).find((own) => sightOfBox(own) !== "hidden");
  if (label) return label;
  // A drawn slider keeps the input that takes its keys inside its thumb.
  const isRange = element.type === "range" && element.checkVisibility({ visibilityProperty: true });
  const thumb = isRange && [...wrappersOf(element)].find((it) => sightOfBox(it) === "visible" && paints(it));
  if (thumb && !isOwnOpacityNil(element)) return thumb;
  if (!isOwnOpacityNil(element) || !element.checkVisibility({ visibilityProperty: true })) return element;
  // What hides the wrapper hides the control too, whatever is drawn farther out.
  for (const wrapper of wrappersOf(element)) {
    const isCollapsed = sightOfBox(wrapper) === "hidden" && styleOf(wrapper).overflow !== "visible";
    if (isCollapsed || isOwnOpacityNil(wrapper)) break;
    if (drawsInPlaceOf(wrapper, element)) return wrapper;
  }
  return element;
}

/** The editor or drawn list that shows the field's content, or else the field. @param {Element} field */
export function displayOf(field) {
  return field.role === "combobox" || editorOf(field) ? standIn(field) : field;
}

/** The parts of the page on which a press works the element. @param {Element} element @returns {Element[]} */
export function surfacesOf(element) {
  return [...new Set([element, displayOf(element), ...(isOftenRestyled(element) ? labelsOf(element) : [])])];
}
