// Reads one element's states and text.

import { closest, encloses, focused, shadowOf } from "./dom.js";
import { nameOf } from "./names.js";
import { roleOf } from "./roles.js";
import { splitRows } from "./rows.js";
import {
  CHECKABLE_ROLES,
  checkedState,
  expandedState,
  isDisabled,
  isInvalid,
  isPassword,
  isSelected,
  valueOf,
} from "./states.js";
import { displayOf, editorOf } from "./standins.js";
import { collapse, spellings } from "./text.js";
import { rounded } from "./looks.js";
import { isVisible } from "./visibility.js";

/** @import { PartsOf } from "./rows.js" */

/** @param {Element} element @param {PartsOf} partsOf @returns {string[]} */
function shownText(element, partsOf) {
  if (isPassword(element) || editorOf(element)) return [collapse(valueOf(element) ?? "")];
  const parts = partsOf(element).map((part) => spellings(part, true));
  if (!parts.length) return spellings(displayOf(element), true);
  const whole = (/** @type {number} */ spelling) => collapse(parts.map((part) => part.at(spelling)).join(" "));
  return [...new Set([whole(0), whole(-1)])];
}

/** The signs with which the element's language writes numbers, if it has one. @param {Element} element */
function notationOf(element) {
  const language = closest(element, (outer) => outer.hasAttribute("lang"))?.getAttribute("lang") ?? "";
  try {
    const [known] = Intl.NumberFormat.supportedLocalesOf(language.replace("_", "-"));
    const parts = new Intl.NumberFormat(known, { numberingSystem: "latn" }).formatToParts(1234567.5);
    const sign = (/** @type {string} */ type) => parts.find((part) => part.type === type)?.value[0];
    return known ? { decimal: sign("decimal"), group: sign("group") } : null;
  } catch {
    return null;
  }
}

/**
 * @param {Element} element
 * @param {{text: boolean, notation: boolean, attribute: string | null, style: string | null}} probe
 * @param {PartsOf} partsOf
 */
export function read(element, { text, notation, attribute, style }, partsOf = splitRows()) {
  const role = roleOf(element);
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  const checked = checkedState(control);
  const list = role === "option" ? closest(element, (outer) => roleOf(outer) === "listbox") : element;
  const isUnset = attribute === "name" && !element.hasAttribute("name");
  return {
    tag: element.localName,
    role,
    text: text ? shownText(element, partsOf) : [],
    value: valueOf(control),
    // `should have a name` asks for the accessible one where there is no attribute.
    attribute: attribute === null ? null : isUnset ? nameOf(element) || null : element.getAttribute(attribute),
    style:
      style === null
        ? null
        : getComputedStyle(element)
            .getPropertyValue(style.replace(/(?<!^--.*)[A-Z]/g, (capital) => `-${capital.toLowerCase()}`))
            .trim(),
    visible: isVisible(element),
    disabled: isDisabled(control),
    checked,
    checkable: checked !== null || CHECKABLE_ROLES.has(roleOf(control)),
    selected: isSelected(element) || (role === "radio" && checked === true),
    expanded: expandedState(element),
    invalid: isInvalid(control),
    readonly: control.matches("[readonly], [aria-readonly=true]"),
    required: control.matches(":required, [aria-required=true]"),
    focused: element === focused() || (shadowOf(element) !== undefined && encloses(element, focused())),
    multiple:
      (element instanceof HTMLSelectElement && element.multiple) ||
      list?.getAttribute("aria-multiselectable") === "true",
    password: isPassword(element),
    rect: rounded(element.getBoundingClientRect()),
    notation: notation ? notationOf(element) : null,
  };
}
