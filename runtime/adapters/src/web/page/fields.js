// Gets fields ready for keys, and sets the ones that have a native picker instead.

import { coverOf, ensureUsable, obstruction, scrollTo } from "./aim.js";
import { closest, elementAt, encloses, focused } from "./dom.js";
import { mention } from "./names.js";
import { impossible, notYet } from "./outcome.js";
import { roleOf, setOf } from "./roles.js";
import { standIn } from "./standins.js";
import { controlIn, isReadonly, isTextField, takesText, valueOf } from "./states.js";
import { collapse } from "./text.js";

/** What each picker takes. Their keys depend on the locale, so they are set as the picker itself would set them. @type {Record<string, string | undefined>} */
const PICKER_FORMATS = {
  date: "2031-03-09",
  time: "14:30",
  "datetime-local": "2031-03-09T14:30",
  month: "2031-03",
  week: "2031-W10",
  color: "#336699",
  range: "a number in its range",
};
const DIALOG_ROLES = setOf("dialog alertdialog");

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Whether a bar that stays in place, or the edge of a scroller, hides the top or the bottom of it. @param {Element} element */
function isPartlyCovered(element) {
  const { left, width, top, bottom } = element.getBoundingClientRect();
  const staysInPlace = (/** @type {Element} */ outer) =>
    /fixed|sticky/.test(getComputedStyle(outer).position) && !encloses(outer, element);
  return [top + 1, bottom - 1].some((y) => {
    const hit = elementAt(left + width / 2, y);
    return hit === null || (!encloses(element, hit) && (encloses(hit, element) || closest(hit, staysInPlace) !== null));
  });
}

/** The browser scrolls a covered field as soon as it gets a key, and a page may drop the text then. @param {Element} field */
function scrollClear(field) {
  const seen = standIn(field);
  if (window !== top) scrollTo(seen, "nearest");
  if (isPartlyCovered(seen))
    scrollTo(seen, seen.getBoundingClientRect().height < innerHeight / 2 ? "center" : "nearest");
}

/** A floating label or a list of suggestions does not keep a keyboard from a field, but a dialog or a veil does. @param {Element} element */
export function ensureReachable(element) {
  ensureUsable(element, true);
  scrollClear(element);
  const isVeil = (/** @type {Element} */ outer) => {
    const { width, height } = outer.getBoundingClientRect();
    return (
      !encloses(outer, element) &&
      (width * height > 0.6 * innerWidth * innerHeight ||
        outer.matches(":modal,[aria-modal=true]") ||
        (DIALOG_ROLES.has(roleOf(outer)) && width > innerWidth / 2))
    );
  };
  if (closest(coverOf(element), isVeil) || closest(element, (outer) => outer.hasAttribute("inert")))
    throw notYet(obstruction(element));
}

/** @param {Element} element */
export function focus(element) {
  ensureReachable(element);
  if (encloses(element, focused())) return;
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus({ preventScroll: true });
  ensureUsable(element, true);
  const holder = focused();
  if (!encloses(element, holder))
    throw notYet(
      holder && holder !== document.body
        ? `not taking the focus, which is on ${mention(holder)}`
        : "not able to take the focus",
    );
}

/** Selects what the field holds, and gives it. @param {Element} field @returns {string} */
export function selectContent(field) {
  if (isTextField(field)) field.select();
  else getSelection()?.selectAllChildren(field);
  return valueOf(field) ?? "";
}

/** The field to send keys to, or null when its picker has been set. @param {Element} element @param {string} text @returns {Element | null} */
export function readyForTyping(element, text) {
  const field = controlIn(element, takesText);
  if (!field)
    throw element instanceof HTMLSelectElement || element.role === "slider"
      ? impossible(`${mention(element)} is a ${element.role === "slider" ? "slider" : "list"}; write \`Select … in\``)
      : notYet("not a field that takes text");
  if (field instanceof HTMLInputElement && text.includes("\n"))
    throw impossible(`${mention(field)} holds one line; to send it, add \`Press "Enter"\``);
  if (field instanceof HTMLInputElement && field.type === "number" && Number.isNaN(Number(text)))
    throw impossible(`${mention(field)} takes only a number`);
  // Some pages lift `readonly` on focus, to keep autofill away.
  focus(field);
  if (isReadonly(field)) throw notYet("read-only");
  const format = field instanceof HTMLInputElement ? PICKER_FORMATS[field.type] : undefined;
  if (!format || !(field instanceof HTMLInputElement)) return field;
  const before = field.value;
  field.value = text;
  if (text && (field.type === "range" || field.type === "color" ? field.value !== text.toLowerCase() : !field.value)) {
    field.value = before;
    const { min = "", max = "", step = "" } = field;
    const range = `a number from ${min || 0} to ${max || 100}, in steps of ${step || 1}`;
    throw impossible(`${mention(field)} takes ${field.type === "range" ? range : `a value like ${format}`}`);
  }
  announceChange(field);
  return null;
}

/**
 * @param {Element} element
 * @param {{by: "label" | "value", is: string} | {by: "index", is: number} | {by: "all"}} choice
 * @param {boolean} selected
 * @returns {string[]} the values that are then selected
 */
export function choose(element, choice, selected) {
  if (!(element instanceof HTMLSelectElement)) throw impossible(`${mention(element)} is not a select`);
  ensureReachable(element);
  if (!selected && !element.multiple)
    throw impossible(`${mention(element)} always has one option selected; select another instead`);
  const all = [...element.options];
  const options = all.filter((option, index) => {
    if (choice.by === "all") return true;
    return choice.by === "index"
      ? index === choice.is
      : choice.by === "value"
        ? option.value === choice.is
        : collapse(option.label) === collapse(choice.is);
  });
  if (choice.by !== "all") {
    const offered = all
      .slice(0, 12)
      .map((option) => `'${choice.by === "value" ? option.value : collapse(option.label)}'`)
      .join(", ");
    if (!options.length)
      throw notYet(
        `without that option; it has ${offered || "none"}${all.length > 12 ? ` and ${all.length - 12} more` : ""}`,
      );
    if (new Set(options.map((option) => option.value)).size > 1)
      throw notYet(`offering ${options.length} options like that; select one by its value`);
    if (options[0].matches(":disabled")) throw notYet("offering that option only disabled");
    options.length = 1;
  }
  if (options.some((option) => option.selected !== selected)) {
    element.focus({ preventScroll: true });
    for (const option of options) option.selected = selected;
    announceChange(element);
  }
  return [...element.selectedOptions].map((option) => option.value);
}

/** As pressing the form's default button would, with its validation. @param {Element} element */
export function submit(element) {
  const owner = /** @type {{form?: unknown}} */ (element).form;
  const form =
    element instanceof HTMLFormElement
      ? element
      : (owner ?? closest(element, (outer) => outer instanceof HTMLFormElement));
  if (!(form instanceof HTMLFormElement)) throw impossible(`${mention(element)} is not in a form`);
  ensureReachable(element);
  const fields = [...form.querySelectorAll("button,input,select,textarea")];
  const isSubmitter = (/** @type {Element} */ field) =>
    (field instanceof HTMLButtonElement || field instanceof HTMLInputElement) &&
    ["submit", "image"].includes(field.type);
  const submitter = /** @type {HTMLButtonElement | undefined} */ ([element, ...fields].find(isSubmitter));
  if (submitter?.matches(":disabled")) throw notYet(`held back: ${mention(submitter)} is disabled`);
  const invalid =
    form.noValidate || submitter?.formNoValidate ? undefined : fields.find((field) => field.matches(":invalid"));
  if (invalid)
    throw notYet(`held back by ${mention(invalid)}: ${/** @type {HTMLInputElement} */ (invalid).validationMessage}`);
  HTMLFormElement.prototype.requestSubmit.call(form, submitter);
}

/** The file input that an element stands for, if it has one. @param {Element} element @param {number} count @returns {Element | null} */
export function fileInput(element, count) {
  const takesFiles = (/** @type {Element | null} */ it) => it instanceof HTMLInputElement && it.type === "file";
  let input = controlIn(element, takesFiles);
  if (!input) {
    // A transparent input may lie over the button that stands for it.
    scrollTo(element, "nearest");
    input = [coverOf(element)].find(takesFiles) ?? null;
  }
  if (!(input instanceof HTMLInputElement)) return null;
  ensureReachable(element);
  if (input.matches(":disabled")) throw notYet("disabled");
  if (count > 1 && !input.multiple) throw impossible(`${mention(input)} takes one file`);
  return input;
}
